//! Swendsen-Wang on spins, whole or restricted to a block.

use std::borrow::Cow;

use super::built_in::{BuiltIn, Eigenvalues};
use super::{BlockDynamics, Step, Sweep, cluster};
use crate::Result;
use crate::model::{Blocks, Cover, Model, Potts, Spin, UnionFind};
use crate::numeric::{Product, Weight};
use crate::random::Source;

/// Keep each agreeing edge with probability p, then give each component without a pinned vertex a
/// uniform spin.
///
/// On a general system each satisfied edge is kept with its own p, and a component is shifted modulo q, with the
/// weight that the fields give the result. A negative coupling needs q = 2, and otherwise the step panics.
#[derive(Clone, Debug)]
pub struct SwendsenWang(pub Potts);

impl BuiltIn for SwendsenWang {
    type Parameter = ();
    type Law = Potts;

    const NAMES: &[&str] = &["sw"];
    const EIGENVALUES: Eigenvalues = Eigenvalues::Positive;

    fn parse(words: &[&str]) -> Option<()> {
        (words == Self::NAMES).then_some(())
    }

    fn check((): &(), model: &Model) -> Result<()> {
        cluster::check(model)
    }

    fn build((): &(), law: Potts) -> Result<Self> {
        cluster::check(law.model()).map(|()| Self(law))
    }
}

impl Step for SwendsenWang {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        percolate_and_recolour(&self.0, self.0.graph().free(), spins, source);
    }
}

/// Pick a block uniformly, percolate as SW does, and recolour only the components wholly inside it.
#[derive(Clone, Debug)]
pub struct RestrictedSw {
    model: Potts,
    cover: Cover,
}

impl RestrictedSw {
    /// Refuses blocks that do not fit or do not cover the model, and a negative coupling unless q = 2.
    pub fn new(model: Potts, blocks: &Blocks) -> Result<Self> {
        cluster::check(model.model())?;
        Ok(Self { cover: blocks.cover(model.graph())?, model })
    }

    /// A uniform block.
    pub(crate) fn pick(&self, source: &mut impl Source) -> Cow<'_, [usize]> {
        let graph = self.model.graph();
        self.cover.block(graph, source.uniform(self.cover.len(graph)))
    }

    /// Moves a block that was picked, in time proportional to the edges that touch it. No other edge can matter.
    pub(crate) fn redraw<S: Source>(&self, block: &[usize], spins: &mut [Spin], source: &mut S) {
        if matches!(self.cover, Cover::Tiled(..)) {
            // Such a block is most of the graph, whose edges are quicker taken in order.
            return percolate_and_recolour(&self.model, block, spins, source);
        }
        // The vertex of name i is marked by adding i·q to its spin. The rest have the name 0, and cannot move.
        let (q, mut clusters) = (self.model.q(), UnionFind::new(block.len() + 1));
        block.iter().zip(1..).for_each(|(&u, i)| spins[u] += i * q);
        for (&u, i) in block.iter().zip(1..) {
            for (v, edge) in self.model.graph().incident(u) {
                let (name, spin) = (spins[v] / q, spins[v] % q);
                if name < i && cluster::opens(&self.model, edge, [spins[u] - i * q, spin], source) {
                    clusters.join(i, name);
                }
            }
        }
        block.iter().zip(1..).for_each(|(&u, i)| spins[u] -= i * q);
        shift_clusters(&self.model, block, clusters, spins, source);
    }
}

impl BuiltIn for RestrictedSw {
    type Parameter = Blocks;
    type Law = Potts;

    const NAMES: &[&str] = &["sw:BLOCKS (such as sw:tiled:2)"];
    const EIGENVALUES: Eigenvalues = Eigenvalues::Positive;

    fn parse(words: &[&str]) -> Option<Blocks> {
        BlockDynamics::parse(words.strip_prefix(SwendsenWang::NAMES)?)
    }

    fn name(blocks: &Blocks) -> String {
        format!("sw:{blocks}")
    }

    fn check(blocks: &Blocks, model: &Model) -> Result<()> {
        cluster::check(model)?;
        BlockDynamics::check(blocks, model)
    }

    fn sweep(blocks: &Blocks, model: &Model) -> Result<Sweep> {
        BlockDynamics::sweep(blocks, model)
    }

    fn build(blocks: &Blocks, law: Potts) -> Result<Self> {
        Self::new(law, blocks)
    }
}

impl Step for RestrictedSw {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        self.model.graph().check_state(spins);
        self.redraw(&self.pick(source), spins, source);
    }
}

fn percolate_and_recolour<S: Source>(model: &Potts, movable: &[usize], spins: &mut [Spin], source: &mut S) {
    model.graph().check_state(spins);
    // Vertices that cannot move share the name 0, so a cluster is frozen exactly when its least name is 0.
    let mut name = vec![0u32; spins.len()];
    movable.iter().zip(1..).for_each(|(&u, i)| name[u] = i);
    let mut clusters = UnionFind::new(movable.len() + 1);
    if !model.is_uniform() {
        for (edge, &[a, b]) in model.graph().edges().iter().enumerate() {
            if name[a] != name[b] && cluster::opens(model, edge, [spins[a], spins[b]], source) {
                clusters.join(name[a] as usize, name[b] as usize);
            }
        }
        return shift_clusters(model, movable, clusters, spins, source);
    }
    let (p, w) = (model.coupling().p(), model.coupling().w());
    for &[a, b] in model.graph().edges() {
        if spins[a] == spins[b] && name[a] != name[b] && source.odds(&p, &w) {
            clusters.join(name[a] as usize, name[b] as usize);
        }
    }
    for (&u, i) in movable.iter().zip(1..) {
        match clusters.find(i) {
            0 => {}
            first if first == i => spins[u] = source.uniform(model.q()),
            first => spins[u] = spins[movable[first - 1]],
        }
    }
}

/// Shifts each cluster but the frozen one, by the heat bath on its fields.
fn shift_clusters<S: Source>(
    model: &Potts,
    movable: &[usize],
    mut clusters: UnionFind,
    spins: &mut [Spin],
    source: &mut S,
) {
    // Each cluster as a linked list from its least name, which 0 ends.
    let mut next = vec![0u32; movable.len() + 1];
    for i in 1..=movable.len() {
        let first = clusters.find(i);
        if first != i {
            next[i] = std::mem::replace(&mut next[first], i as u32);
        }
    }
    let q = model.q();
    let (mut products, mut weights) =
        (Vec::new(), vec![S::Weight::zero(); if model.has_fields() { q } else { 0 }]);
    for first in (1..=movable.len()).filter(|&i| clusters.find(i) == i) {
        let names = std::iter::successors(Some(first), |&i| Some(next[i] as usize).filter(|&next| next > 0));
        let members = names.map(|i| movable[i - 1]);
        let shift = if model.has_fields() {
            products.clear();
            products.extend(
                (0..q).map(|shift| cluster::fields(model, members.clone().map(|u| (u, spins[u])), shift)),
            );
            Product::write_in_proportion(&products, &mut weights);
            source.weighted(&weights)
        } else {
            source.uniform(q)
        };
        members.for_each(|u| spins[u] = cluster::shifted(spins[u], shift, q));
    }
}
