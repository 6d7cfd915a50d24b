//! Stationary runs of a built-in chain or of a user's sampler, and the sums over them.

use nalgebra::DMatrix;

use super::budget::BATCHES;
use super::features::Features;
use super::sums::Sums;
use crate::error::ensure;
use crate::model::{Model, Spin};
use crate::random::Seed;
use crate::sampler::Sampler;
use crate::{Result, progress};

/// Standard errors by which a count must drift for a sampler to be called wrong. If starts and ends can be exchanged,
/// Hoeffding's inequality puts the chance of that under 2e-9.
const DRIFT: f64 = 6.5;

/// Gives the state so many steps after each start.
pub(crate) type Advance<'a> = Box<dyn FnMut(usize, &[Vec<Spin>]) -> Result<Vec<Vec<Spin>>> + 'a>;

/// A sampler that is not built in.
pub(crate) trait External {
    /// Its steps on `model`, with the randomness of `seed`.
    fn seeded(&mut self, model: &Model, seed: Seed) -> Result<Advance<'_>>;
}

/// Replicas that started from exact samples.
pub(super) enum Runs<'a> {
    BuiltIn(Box<Sampler>),
    External { advance: Advance<'a>, states: Vec<Vec<Spin>> },
}

impl Runs<'_> {
    fn replicas(&self) -> usize {
        match self {
            Self::BuiltIn(sampler) => sampler.replicas(),
            Self::External { states, .. } => states.len(),
        }
    }

    fn advance(&mut self, steps: u64) -> Result<()> {
        match self {
            Self::BuiltIn(sampler) => sampler.advance(steps),
            Self::External { advance, states } => *states = advance(steps as usize, states)?,
        }
        Ok(())
    }

    /// A column of features for each replica.
    fn read(&mut self, features: &Features) -> DMatrix<f64> {
        let values = match (&mut *self, features) {
            (Self::BuiltIn(sampler), _) => features.read(sampler),
            (Self::External { states, .. }, Features::OfSpins(features)) => {
                crate::parallel::tabulate(states.len(), 1, |replica| features.of(&states[replica])).concat()
            }
            (Self::External { .. }, _) => unreachable!("an external sampler is read by its states"),
        };
        DMatrix::from_vec(values.len() / self.replicas(), self.replicas(), values)
    }

    /// The sums of each batch of replicas over `rounds` moves of `lag` steps.
    pub fn measure(&mut self, features: &Features, rounds: u64, lag: u64) -> Result<Vec<Sums>> {
        let mut before = self.read(features);
        // Measuring from a typical value keeps the sums of squares small.
        let origin = before.column(0).into_owned();
        let centre =
            |values: &mut DMatrix<f64>| values.column_iter_mut().for_each(|mut column| column -= &origin);
        centre(&mut before);
        let (first, each) = (before.clone(), self.replicas() / BATCHES);
        let mut batches = vec![Sums::zero(origin.len()); BATCHES];
        for round in 0..rounds {
            progress::report(|| format!("sampling: step {} of {}", round * lag, rounds * lag));
            self.advance(lag)?;
            let mut after = self.read(features);
            centre(&mut after);
            crate::parallel::for_each_mut(&mut batches, 1, |i, batch| {
                let [before, after] =
                    [&before, &after].map(|values| values.columns(i * each, each).into_owned());
                batch.record(before, after);
            });
            before = after;
        }
        // A sampler of the wrong law can forget its start very fast. The first two features are the two counts.
        let keeps_law = |count: usize| {
            let drifts = before.row(count) - first.row(count);
            drifts.sum().abs() <= DRIFT * drifts.norm()
        };
        ensure!(
            matches!(self, Self::BuiltIn(_)) || (0..2).all(keeps_law),
            Sampler,
            "the sampler drifts away from the Gibbs law, so it has no gap to estimate; an audit will say how"
        );
        Ok(batches)
    }
}
