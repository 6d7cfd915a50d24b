//! How much an estimate samples, and on which models it can afford more.

use crate::Result;
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::Model;
use crate::numeric::{Interval, Wide};

/// Independent groups of replicas, whose spread gives the interval.
pub(super) const BATCHES: usize = 32;
pub(super) const LEAST_SAMPLES: u64 = 8 * BATCHES as u64;

/// The vertices and edges that a sweep visits.
pub(super) fn size(model: &Model) -> f64 {
    Interval::from(&(model.edges() + model.free_vertices())).upper().to_f64()
}

/// Whether the model is the paper's kind of tree, perhaps wired. There counts by level follow the slowest mode well,
/// and exact starts cost little.
pub(super) fn is_uniform_tree(model: &Model) -> bool {
    model.complete_tree().is_some() || (model.is_uniform() && model.height().is_some())
}

/// Whether pairs of states are a single step apart unless another lag is asked for.
pub(super) fn takes_single_steps(model: &Model, chain: &Chain) -> bool {
    is_uniform_tree(model) && chain.is_positive()
}

/// The sweeps that take a few seconds, if those are enough.
pub(super) fn default_sweeps(model: &Model, chain: Option<&Chain>) -> Result<f64> {
    let visits = match chain {
        // The word-parallel sampler.
        Some(Chain::Sw) if model.complete_tree().is_some_and(|tree| !tree.is_wired()) => 1e11,
        Some(chain) if takes_single_steps(model, chain) => 2e9,
        Some(_) => 2e8,
        // A user's sampler may be interpreted.
        None => 4e7,
    };
    ensure!(
        visits / size(model) >= LEAST_SAMPLES as f64,
        TooLarge,
        "the model has {:.2} vertices and edges, too many to sample in a few seconds",
        Wide::from(size(model))
    );
    Ok(visits / size(model))
}
