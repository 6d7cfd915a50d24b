//! The chains that move one block at a time, and any other by its plain step.

use super::replica::{Counted, SpinKernel};
use super::source::BatchSource;
use super::sparse::{Messages, fits_doubles};
use crate::Result;
use crate::chain::{BlockDynamics, RestrictedSw, SpinChain, Step};
use crate::model::{Blocks, Potts, Spin};
use crate::numeric::Weight;

/// Block dynamics, or `scan`: by sparse messages where they apply, and otherwise by the plain redraw.
pub struct HeatBath {
    potts: Potts,
    plain: BlockDynamics,
    /// Of each vertex, whether sparse messages can redraw it.
    is_sparse: Vec<bool>,
    /// Whether a step takes every vertex in turn, and not a uniform block.
    is_scan: bool,
}

impl HeatBath {
    pub fn new(potts: &Potts, blocks: &Blocks, is_scan: bool) -> Result<Self> {
        // A listed block need not be a forest.
        let applies = !potts.has_fields() && !potts.has_negative() && !matches!(blocks, Blocks::Listed(_));
        let fits = |u| applies && (potts.graph().pin(u).is_some() || fits_doubles(potts, u));
        let is_sparse = (0..potts.graph().vertices()).map(fits).collect();
        Ok(Self {
            plain: BlockDynamics::new(potts.clone(), blocks)?,
            potts: potts.clone(),
            is_sparse,
            is_scan,
        })
    }

    /// Whether some block takes the plain redraw, which holds q weights for each vertex.
    pub fn is_dense(&self) -> bool {
        self.is_sparse.contains(&false)
    }
}

impl<W: Weight> SpinKernel<W> for HeatBath {
    type Cell = Spin;
    type Scratch = (Messages<W>, Vec<Spin>);

    fn advance(
        &self,
        state: &mut Counted,
        (messages, spare): &mut Self::Scratch,
        source: &mut impl BatchSource<Weight = W>,
        steps: u64,
    ) {
        let graph = self.potts.graph();
        let mut redraw = |block: &[usize], source: &mut _| match block.iter().all(|&u| self.is_sparse[u]) {
            true => messages.redraw(&self.potts, block, state, source),
            false => state.change(graph, block, spare, |spins| self.plain.redraw(block, spins, source)),
        };
        for _ in 0..steps {
            match self.is_scan {
                true => graph.free().chunks(1).for_each(|site| redraw(site, source)),
                false => redraw(&self.plain.pick(source), source),
            }
        }
        messages.shrink();
    }
}

/// SW on a block, by its plain step.
pub struct Restricted(pub Potts, pub RestrictedSw);

impl<W: Weight> SpinKernel<W> for Restricted {
    type Cell = Spin;
    type Scratch = Vec<Spin>;

    fn advance(
        &self,
        state: &mut Counted,
        spare: &mut Vec<Spin>,
        source: &mut impl BatchSource<Weight = W>,
        steps: u64,
    ) {
        for _ in 0..steps {
            let block = self.1.pick(source);
            state.change(self.0.graph(), &block, spare, |spins| self.1.redraw(&block, spins, source));
        }
    }
}

/// Any chain by its plain step, counted afresh after each run of steps.
pub struct PlainKernel(pub Potts, pub SpinChain);

impl<W: Weight> SpinKernel<W> for PlainKernel {
    type Cell = Spin;
    type Scratch = ();

    fn advance(
        &self,
        state: &mut Counted,
        (): &mut (),
        source: &mut impl BatchSource<Weight = W>,
        steps: u64,
    ) {
        (0..steps).for_each(|_| self.1.step(&mut state.spins, source));
        state.recount(self.0.graph());
    }
}
