//! The sizes of clusters, as samples show them.

use super::budget::{BATCHES, size};
use crate::chain::Chain;
use crate::model::{Graph, Model, Potts, Spin, UnionFind};
use crate::random::{Seed, Source, Stream};
use crate::sampler::{Sampler, Start};
use crate::stats::student_95;
use crate::{Result, progress};

/// Vertices and edges that the runs for a mean size visit, and the least and the most steps of each.
const VISITS: f64 = 5e7;
const STEPS: (f64, f64) = (8.0, 2000.0);

/// The free vertices in the cluster that each vertex names, or 0, when the `open` edges are those that join.
pub(super) fn cluster_sizes(graph: &Graph, open: impl Iterator<Item = bool>) -> Vec<f64> {
    let (n, edges) = (graph.vertices(), graph.edges().iter().zip(open).filter(|edge| edge.1));
    let (mut clusters, mut sizes) = (UnionFind::of(n, edges.map(|edge| *edge.0)), vec![0.0; n]);
    graph.free().iter().for_each(|&u| sizes[clusters.find(u)] += 1.0);
    sizes
}

/// An unbiased estimate of the size of Wolff's cluster at `spins`: that of a uniform free vertex, in one percolation.
pub(super) fn wolff_size(potts: &Potts, spins: &[Spin], source: &mut Stream) -> f64 {
    let graph = potts.graph();
    let open = graph.edges().iter().enumerate().map(|(edge, &[a, b])| {
        graph.pin(a).or(graph.pin(b)).is_none()
            && potts.is_satisfied(edge, spins[a], spins[b])
            && source.coin(&potts.p(edge))
    });
    cluster_sizes(graph, open).iter().map(|size| size * size).sum::<f64>() / graph.free().len() as f64
}

/// The stationary mean of that size along runs of SW, and the half-width of its 95% interval.
pub(in crate::analysis::gap) fn sampled_wolff_size(model: &Model) -> Result<[f64; 2]> {
    let (potts, seed) = (model.potts()?, Seed::new(0).named("wolff's size"));
    let steps = (VISITS / size(model) / BATCHES as f64).clamp(STEPS.0, STEPS.1).round();
    let mut sampler = Sampler::new(model, &Chain::Sw, BATCHES, Start::Gibbs, seed)?;
    let mut runs: Vec<_> =
        (0..BATCHES as u64).map(|run| (0.0, seed.named("bonds").child(run).stream())).collect();
    for step in 0..steps as u64 {
        progress::report(|| format!("measuring clusters: step {step} of {steps}"));
        crate::parallel::for_each_mut(&mut runs, 1, |run, (mean, source)| {
            *mean += sampler.state(run).map_or(f64::NAN, |spins| wolff_size(&potts, &spins, source)) / steps;
        });
        sampler.step();
    }
    let mean = runs.iter().map(|run| run.0).sum::<f64>() / BATCHES as f64;
    let variance =
        runs.iter().map(|run| (run.0 - mean).powi(2)).sum::<f64>() / (BATCHES * (BATCHES - 1)) as f64;
    Ok([mean, student_95(BATCHES - 1) * variance.sqrt()])
}
