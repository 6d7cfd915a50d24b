//! Plain chains with small steps, which set the pace that a right sampler must keep.
//!
//! A step picks one vertex, and does nothing if that is pinned. Where any of them is stuck, being stuck is no fault.

use crate::audit::subject::AuditedModel;
use crate::chain::{Chain, Step, Wolff};
use crate::model::Spin;
use crate::progress;
use crate::random::{Source, Stream};

/// The steps of a plain chain that K steps of the sampler must match.
pub(super) const PLAIN_STEPS: usize = 20;
/// The runs of each chain from which a chance is estimated.
const RUNS: usize = 16;
/// So many proposals at one vertex follow its neighbours about as surely as heat bath, which would take time in
/// proportion to q.
const REPEATS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Plain {
    /// Metropolis, with a uniform proposal, at a random vertex,
    Random,
    /// [`REPEATS`] times at each vertex in turn,
    Forward,
    /// and at each in the reverse order.
    Backward,
    /// The cluster of a random vertex, which gets a uniform spin.
    Cluster,
}

impl Plain {
    fn run(
        self,
        subject: &AuditedModel,
        wolff: &Wolff,
        spins: &mut Vec<Spin>,
        steps: usize,
        source: &mut Stream,
    ) {
        let (model, n) = (&subject.potts, spins.len());
        let repeats = if matches!(self, Self::Forward | Self::Backward) { REPEATS } else { 1 };
        for t in (0..steps * repeats).map(|proposal| proposal / repeats) {
            let u = match self {
                Self::Random | Self::Cluster => source.uniform(n),
                Self::Forward => t % n,
                Self::Backward => n - 1 - t % n,
            };
            let new = source.uniform(model.q());
            if model.graph().pin(u).is_some() || new == spins[u] {
                continue;
            } else if self == Self::Cluster {
                wolff.step(spins, source);
                continue;
            }
            let gain = |spin| subject.strengths.gain(model, u, spin, spins);
            let loss = gain(spins[u]) - gain(new);
            if loss <= 0.0 || source.coin(&(-loss).exp()) {
                spins[u] = new;
            }
        }
    }
}

/// The share of some runs from `start` that end in `event`, for each plain chain that is defined on the model.
pub(super) fn chances<'a>(
    subject: &'a AuditedModel,
    start: &'a [Spin],
    steps: usize,
    event: impl Fn(&[Spin]) -> bool + 'a,
    source: &'a mut Stream,
) -> impl Iterator<Item = f64> + 'a {
    let (wolff, clusters) = (Wolff(subject.potts.clone()), Chain::Wolff.check(&subject.model).ok());
    let chains =
        [Plain::Random, Plain::Forward, Plain::Backward].into_iter().chain(clusters.map(|()| Plain::Cluster));
    chains.map(move |chain| {
        let hits = (0..RUNS).filter(|_| {
            progress::checkpoint();
            let mut spins = start.to_vec();
            chain.run(subject, &wolff, &mut spins, steps, source);
            event(&spins)
        });
        hits.count() as f64 / RUNS as f64
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::{Audit, Feature, Request};

    #[test]
    fn each_is_a_right_sampler() {
        let with = vec![Feature::Negative, Feature::Fields];
        let audit = Audit { budget: Some(100_000), with, max_vertices: Some(7), ..Audit::default() };
        let subjects = audit.subjects().unwrap().0;
        for chain in [Plain::Random, Plain::Forward, Plain::Backward, Plain::Cluster] {
            let sampler = |request: &Request| {
                let subject = subjects.iter().find(|subject| subject.potts == *request.model).unwrap();
                let (wolff, mut source) = (Wolff(subject.potts.clone()), Stream(request.rng()));
                let mut states = request.starts.to_vec();
                states
                    .iter_mut()
                    .for_each(|spins| chain.run(subject, &wolff, spins, request.steps, &mut source));
                Ok(states)
            };
            audit.run(sampler).unwrap().assert_passed();
        }
    }
}
