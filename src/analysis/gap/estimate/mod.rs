//! The variational bound on a gap, estimated from stationary runs.
//!
//! Under a reversible chain no function has an autocorrelation ρ above (1 − gap)^k at lag k. So 1 − ρ^(1/k) lies above
//! the gap for every function, and the runs are searched for the one that makes it least.

mod budget;
mod clusters;
mod features;
mod plan;
mod runs;
mod sums;
#[cfg(test)]
mod tests;

use serde::Serialize;

use budget::{LEAST_SAMPLES, default_sweeps, is_uniform_tree, size};
pub(super) use clusters::sampled_wolff_size;
use plan::{Measured, Mover, Plan, Rate};
pub(crate) use runs::{Advance, External};

use super::bracket::quickly_from_above;
use super::{Gap, Method, certified, formula, smallest_equal};
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::Model;
use crate::numeric::{Figure, Interval, Wide};
use crate::random::Seed;
use crate::sampler::{Sampler, Start};
use crate::{Error, Evidence, Result};

const MOST_SAMPLES: u64 = 1_000_000_000_000;
/// States whose gap is certified beside an estimate, as a check on it.
const QUICK_STATES: usize = 1024;
/// The vertices and edges that a trial of an estimate visits, and its most steps.
const QUICK_VISITS: f64 = 2e7;
const QUICK_SAMPLES: u64 = 50_000;
/// The logarithm of the ratio of an interval's ends, at which a halved gap is eight standard errors from the saved one.
const GUARDING: f64 = 0.25;
/// The most that the default grows for a user's sampler.
const GROWTH: u64 = 32;

/// On which side of the gap the quantity lies that an estimate measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Side {
    /// The chain is reversible.
    #[serde(rename = "from above")]
    Above,
    /// The sampler is a user's, and may not be reversible.
    #[serde(rename = "from above if reversible")]
    AboveIfReversible,
    /// The chain is not reversible. The rate at which its slowest feature is forgotten tends to be near its gap, and
    /// bounds nothing.
    #[serde(rename = "either side")]
    Either,
}

impl Side {
    fn note(self, lag: u64) -> String {
        let rate = format!("1 − ρ^(1/{lag}), for the largest autocorrelation ρ that was found at lag {lag}");
        match self {
            Self::Above => {
                "this estimates the gap from above: it is the variational bound as samples show it".into()
            }
            Self::AboveIfReversible => {
                format!("this is {rate}: above the gap if the sampler is reversible, and else on either side")
            }
            Self::Either => {
                format!("this is {rate}: the chain is not reversible, so its gap may lie on either side")
            }
        }
    }
}

pub(super) fn check(samples: Option<u64>, lag: Option<u64>) -> Result<()> {
    if let Some(samples) = samples {
        ensure!(
            (LEAST_SAMPLES..=MOST_SAMPLES).contains(&samples),
            TooLarge,
            "an estimate takes from {LEAST_SAMPLES} to {MOST_SAMPLES:e} samples, not {samples}"
        );
    }
    ensure!(lag != Some(0), Invalid, "a `lag` is at least 1");
    Ok(())
}

/// Whether an estimate answers, as far as a moment's work can tell: by a short one, or on a large ferromagnet by its size.
pub(super) fn answers(model: &Model, chain: &Chain) -> bool {
    let samples = (QUICK_VISITS / size(model)) as u64;
    let trial = || {
        Plan::new(model, Mover::Chain(chain), Some(samples.min(QUICK_SAMPLES)), Seed::new(0))?
            .measure(Some(2))
    };
    let starts = || Sampler::new(model, chain, 1, Start::Gibbs, Seed::new(0)).is_ok();
    default_sweeps(model, Some(chain)).is_ok()
        && match samples >= 4 * LEAST_SAMPLES {
            true => trial().is_ok_and(|measured| measured.rate.is_some()),
            false if is_uniform_tree(model) => starts(),
            false => model.is_uniform() && model.spins().is_ok(),
        }
}

/// Rigorous bounds on the gap, if they cost less than the runs do.
fn quick_bounds(model: &Model, chain: &Chain) -> Option<Interval> {
    let is_small =
        chain.is_reversible() && smallest_equal(model, chain).2.is_some_and(|states| states <= QUICK_STATES);
    match formula(model, chain).ok().or_else(|| is_small.then(|| certified(model, chain).ok())?) {
        Some(found) => found.bounds,
        None => quickly_from_above(model, chain).map(|upper| Interval::new(Wide::ZERO, upper)),
    }
}

/// What it means that rigorous `bounds` lie under the interval.
fn missed(bounds: Interval, [low, high]: [f64; 2]) -> String {
    // Chance seldom moves an interval by its own width.
    let how = match bounds.upper() < (low - (high - low)).into() {
        true => "has missed a rare slow mode or one that its counts cannot follow",
        false => "is high by chance or because it has missed a rare slow mode",
    };
    format!("the estimate {how}: the gap is certified to be at most {:.4}", Figure::AtMost(bounds.upper()))
}

/// Estimates the gap of a user's sampler. By default the runs grow until a baseline could tell it from half of itself,
/// and the result then has the `samples` that give it again.
pub(super) fn of_sampler(
    model: &Model,
    sampler: &mut dyn External,
    mut samples: Option<u64>,
    lag: Option<u64>,
    seed: Seed,
) -> Result<(Gap, Option<u64>)> {
    let mut most = samples;
    loop {
        let measured = Plan::new(model, Mover::External(sampler), samples, seed)?.measure(lag)?;
        let steps = samples.unwrap_or(measured.pairs * measured.lag);
        let mut gap = judged(model, None, measured)?;
        let width = gap.interval.map_or(0.0, |[low, high]| (high / low).ln());
        let wanted = steps * (1.25 * (width / GUARDING).powi(2)).clamp(2.0, GROWTH as f64) as u64;
        let most = *most.get_or_insert(steps.max(default_sweeps(model, None).unwrap_or(0.0) as u64) * GROWTH);
        if width > GUARDING && 2 * steps <= most {
            samples = Some(wanted.min(most));
            continue;
        }
        if let Some(note) = gap.note.as_mut().filter(|_| width > 1.5 * GUARDING) {
            *note += &format!("; a baseline needs a narrower interval, from {wanted} samples or more");
        }
        return Ok((gap, samples));
    }
}

/// Estimates from about `samples` steps in all, at `lag`. Both are chosen unless given.
pub(super) fn estimate(
    model: &Model,
    chain: &Chain,
    samples: Option<u64>,
    lag: Option<u64>,
    seed: Seed,
) -> Result<Gap> {
    judged(model, Some(chain), Plan::new(model, Mover::Chain(chain), samples, seed)?.measure(lag)?)
}

/// The gap that the runs show, of a built-in `chain` or else of a user's.
fn judged(model: &Model, chain: Option<&Chain>, measured: Measured) -> Result<Gap> {
    let Measured { rate, lag, may_fall, .. } = measured;
    let Rate { value, interval, is_resolved } = rate.ok_or_else(|| {
        Error::Unsupported("the runs hardly moved, so there is nothing to estimate from".into())
    })?;
    let side = match chain {
        Some(chain) if chain.is_reversible() => Side::Above,
        Some(_) => Side::Either,
        None => Side::AboveIfReversible,
    };
    let bounds = chain
        .and_then(|chain| quick_bounds(model, chain))
        .filter(|bounds| bounds.upper() < interval[0].into());
    let note = match bounds {
        Some(bounds) => missed(bounds, interval),
        None if is_resolved && may_fall => {
            format!(
                "{}; the lag may still matter, and more samples would show whether a longer one lowers it",
                side.note(lag)
            )
        }
        None if is_resolved => side.note(lag),
        None => format!(
            "the runs were too short to see their slowest feature relax, so there is only an upper end; they show {:.2}, and more samples would say more",
            Wide::from(value)
        ),
    };
    Ok(Gap {
        value: is_resolved.then(|| value.into()),
        side: Some(side),
        interval: Some(interval),
        lag: Some(lag),
        bounds,
        note: Some(note),
        ..Gap::new(Method::Estimate, Evidence::Statistical)
    })
}
