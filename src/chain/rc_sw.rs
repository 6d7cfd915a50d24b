//! Swendsen-Wang on edge sets.

use super::Step;
use super::built_in::{BuiltIn, Eigenvalues};
use crate::error::ensure;
use crate::model::{Model, RandomCluster};
use crate::random::Source;
use crate::{Error, Result};

/// Colour the components uniformly, then keep each agreeing edge with probability p.
#[derive(Clone, Debug)]
pub struct ClusterSw {
    model: RandomCluster,
    q: usize,
}

impl ClusterSw {
    /// Refuses a q that is not whole.
    pub fn new(model: RandomCluster) -> Result<Self> {
        let q = model.whole_q().ok_or_else(|| Error::Unsupported("rc-sw needs a whole q".into()))?;
        Ok(Self { model, q })
    }
}

impl BuiltIn for ClusterSw {
    type Parameter = ();
    type Law = RandomCluster;

    const NAMES: &[&str] = &["rc-sw"];
    const EIGENVALUES: Eigenvalues = Eigenvalues::Positive;

    fn parse(words: &[&str]) -> Option<()> {
        (words == Self::NAMES).then_some(())
    }

    fn check((): &(), model: &Model) -> Result<()> {
        ensure!(model.q().is_int(), Unsupported, "rc-sw needs a whole q");
        Ok(())
    }

    fn build((): &(), law: RandomCluster) -> Result<Self> {
        Self::new(law)
    }
}

impl Step for ClusterSw {
    type State = Vec<bool>;

    fn step<S: Source>(&self, open: &mut Vec<bool>, source: &mut S) {
        self.model.check_state(open);
        let graph = self.model.graph();
        let mut clusters = self.model.clusters(|edge| open[edge]);
        let mut colour = vec![0u16; graph.vertices()];
        for u in 0..graph.vertices() {
            let first = clusters.find(u);
            colour[u] = if first == u { source.uniform(self.q) as u16 } else { colour[first] };
        }
        let (p, w) = (self.model.coupling().p(), self.model.coupling().w());
        for (open, &[a, b]) in open.iter_mut().zip(graph.edges()) {
            *open = colour[a] == colour[b] && source.odds(&p, &w);
        }
    }
}
