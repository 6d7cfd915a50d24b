//! A model under audit, with its exact law.

use nalgebra::DMatrix;
use rand::RngExt;

use crate::chain::Chain;
use crate::error::ensure;
use crate::exact::Kernel;
use crate::model::{Levels, Model, Potts, Spin};
use crate::numeric::{Natural, Wide};
use crate::random::Stream;
use crate::recursion::{Classes, GibbsSampler};
use crate::{Result, limits};

/// States of a small model: one on which every transition is counted.
pub(super) const SMALL: usize = 128;
/// States of a model whose visits are counted state by state.
const TALLIED: usize = 4096;

/// Where exact samples come from.
enum Draws {
    /// The law's running totals.
    Listed(Vec<f64>),
    Tree(Box<GibbsSampler>, Levels),
}

pub(super) struct Subject {
    pub model: Model,
    pub potts: Potts,
    /// μ, if its states are few enough to be tallied, and else empty.
    pub law: Vec<f64>,
    draws: Draws,
}

impl Subject {
    pub fn new(model: &Model) -> Result<Self> {
        ensure!(
            model.free_vertices().max(model.edges()) <= Natural::from(limits::AUDIT_SIZE),
            TooLarge,
            "an audited model has at most {} free vertices and as many edges",
            limits::AUDIT_SIZE
        );
        let potts = model.potts()?;
        let tallied = potts.state_count().is_some_and(|states| states <= TALLIED);
        let (law, draws) = match Levels::new(potts.graph()) {
            Ok(levels) if !tallied => {
                let sampler = GibbsSampler::new(Classes::new(&Model::from(&potts))?)?;
                (Vec::new(), Draws::Tree(Box::new(sampler), levels))
            }
            _ => {
                let law: Vec<_> = potts.law::<Wide>()?.into_iter().map(Wide::to_f64).collect();
                let totals = law.iter().scan(0.0, |total, chance| {
                    *total += chance;
                    Some(*total)
                });
                let draws = Draws::Listed(totals.collect());
                (if tallied { law } else { Vec::new() }, draws)
            }
        };
        Ok(Self { model: model.clone(), potts, law, draws })
    }

    /// Vertices and edges: the work of one sweep.
    pub fn size(&self) -> usize {
        self.potts.graph().vertices() + self.potts.graph().edges().len()
    }

    pub fn is_small(&self) -> bool {
        (1..=SMALL).contains(&self.law.len())
    }

    /// An exact sample of μ.
    pub fn draw(&self, source: &mut Stream) -> Vec<Spin> {
        match &self.draws {
            Draws::Tree(sampler, levels) => sampler.sample(self.potts.graph(), levels, source),
            Draws::Listed(totals) => {
                let point = source.0.random::<f64>() * totals[totals.len() - 1];
                self.potts.state(totals.partition_point(|&total| total <= point).min(totals.len() - 1))
            }
        }
    }

    /// The kernel of `chain` on a small model.
    pub fn kernel(&self, chain: &Chain) -> Result<DMatrix<f64>> {
        let kernel = Kernel::<Wide>::of_chain(&self.model, chain)?;
        Ok(DMatrix::from_fn(self.law.len(), self.law.len(), |x, y| kernel.entry(x, y).to_f64()))
    }

    /// The state numbered `index`, as a sampler would list it.
    pub fn show(&self, index: usize) -> String {
        show(&self.potts.state(index))
    }
}

/// A state for a person, cut short if long. A spin that came as a negative number shows as one.
pub(super) fn show(spins: &[Spin]) -> String {
    let shown: Vec<_> = spins.iter().take(16).map(|spin| spin.cast_signed().to_string()).collect();
    format!("[{}{}]", shown.join(", "), if spins.len() > shown.len() { ", …" } else { "" })
}
