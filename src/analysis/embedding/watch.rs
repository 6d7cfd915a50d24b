//! The slow boundary at work: steps of `rc-sw` until the tree changes phase.

use serde::Serialize;

use super::Embedding;
use crate::analysis::mixing::Counts;
use crate::chain::{ClusterSw, Step};
use crate::error::within_reach;
use crate::random::Seed;
use crate::sampler::Start;
use crate::stats::Alpha;
use crate::{Result, parallel, progress};

/// Odd, so that the median is one of the runs.
const RUNS: usize = 9;

/// Median steps over a few runs; `None` where most runs did not get there, or the tree is too large to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Crossings {
    /// From no open edge, until one cluster holds most of G's vertices.
    pub from_empty: Option<u64>,
    /// From all edges open, until none does.
    pub from_full: Option<u64>,
    /// On the same tree, wired: until its counts are typical, from the empty start.
    pub wired_from_empty: Option<u64>,
    /// Likewise from the full start.
    pub wired_from_full: Option<u64>,
}

impl Embedding {
    /// Runs `rc-sw` on the tree from both ends, for at most `patience` steps a run.
    pub fn watch(&self, patience: u64, seed: impl Into<Seed>) -> Result<Crossings> {
        let (core, seed) = (self.core()?.random_cluster()?, seed.into());
        let (chain, classes) = (ClusterSw::new(core.clone())?, self.parts().2.len());
        let is_ordered = |open: &[bool]| {
            // A cluster is named by its least vertex, and G's come first.
            let (mut clusters, mut sizes) = (core.clusters(|edge| open[edge]), vec![0; classes]);
            (0..classes).for_each(|class| sizes[clusters.find(class)] += 1);
            sizes.iter().any(|size| 2 * size > classes)
        };
        let crossing = |full: bool| {
            let run = |index: usize| {
                let (mut open, mut stream) =
                    (vec![full; core.edges()], seed.child(full.into()).child(index as u64).stream());
                let crossed = |step: &u64| {
                    if step.is_multiple_of(256) {
                        progress::report(|| format!("run {} of {RUNS}: step {step}", index + 1));
                    }
                    chain.step(&mut open, &mut stream);
                    is_ordered(&open) != full
                };
                (1..=patience).find(crossed).unwrap_or(u64::MAX)
            };
            let mut times = parallel::map(0..RUNS, run);
            times.sort_unstable();
            Some(times[RUNS / 2]).filter(|&time| time < u64::MAX)
        };
        // Colouring the empty start gives uniform spins, and the full start equal ones.
        let wired = self.wired()?;
        let settling = |start: Start| -> Result<_> {
            let run = Counts::new(&wired)
                .and_then(|counts| counts.watch(start, 3.0, RUNS, seed.named("wired"), Alpha::RUN));
            Ok(within_reach(run)?
                .filter(|run| run.settled.is_finite())
                .map(|run| run.settled.ceil().max(1.0) as u64))
        };
        Ok(Crossings {
            from_empty: crossing(false),
            from_full: crossing(true),
            wired_from_empty: settling(Start::Random)?,
            wired_from_full: settling(Start::Mono)?,
        })
    }
}
