//! Lower bounds on SW's mixing time: how long the number of agreeing edges tells step t from μ.

use crate::chain::Chain;
use crate::error::within_reach;
use crate::model::Model;
use crate::numeric::{Natural, Weight, Wide};
use crate::random::Seed;
use crate::recursion::{Classes, Count, History, Origin};
use crate::sampler::{Observation, Sampler, Start};
use crate::stats::{Alpha, binomial};
use crate::{Evidence, Result, progress};

const REPLICAS: usize = 40;
/// Entry updates to spend on the exact moments of one step count.
const EXACT_WORK: f64 = 2e7;
/// Steps after which a run is given up.
const PATIENCE: usize = 2000;

/// The mean and standard deviation of the number of agreeing edges after `steps` steps.
fn moments(classes: &Classes, origin: Origin, steps: usize) -> Result<[Wide; 2]> {
    let found = History::new(classes, origin, steps)?.moments::<Wide>([&Count::Agreeing.at(steps); 2]);
    Ok([found.means[0], found.covariance.max(Wide::ZERO).sqrt()])
}

/// Replicas of SW on a tree, seen through their agreeing edges in standard deviations of μ.
pub(crate) struct SampledRun {
    sampler: Sampler,
    stationary: [f64; 2],
}

impl SampledRun {
    pub fn new(tree: &Model, start: Start, seed: Seed) -> Result<Self> {
        Self::on(tree, &Classes::new(tree)?, start, seed)
    }

    fn on(tree: &Model, classes: &Classes, start: Start, seed: Seed) -> Result<Self> {
        let stationary = moments(classes, Origin::Stationary, 0)?.map(Wide::to_f64);
        Ok(Self { sampler: Sampler::new(tree, &Chain::Sw, REPLICAS, start, seed)?, stationary })
    }

    /// Takes `steps` steps, and gives each replica's distance from the stationary mean.
    pub fn after(&mut self, steps: u64) -> Vec<f64> {
        self.sampler.advance(steps);
        let [mean, deviation] = self.stationary;
        let standardised = |seen: &Observation| match *seen {
            Observation::Spins { agreeing_edges: count, .. } | Observation::Edges { open_edges: count } => {
                // The margin covers the rounding of the mean, which matters where the deviation is near 0.
                (count as f64 - mean) / (deviation + 1e-9 * mean.max(1.0))
            }
        };
        self.sampler.observe().iter().map(standardised).collect()
    }
}

/// The number of steps for which a run, given step by step by `next`, is shown to be over ¼ from μ.
///
/// By Cantelli's inequality μ is 2 deviations above its mean with chance at most 1/5. The tests stop at the
/// first failure, so only one of them can be the first false alarm, and `alpha` is not split.
pub(crate) fn told_apart(mut next: impl FnMut() -> Vec<f64>, alpha: Alpha) -> usize {
    let is_far = |step: &usize| {
        progress::report(|| format!("step {step} is still far from stationary"));
        let distances = next();
        let high = distances.iter().filter(|&&distance| distance >= 2.0).count();
        alpha.rejects(binomial::ln_upper_tail(distances.len(), 0.2 + 0.25, high))
    };
    (0..PATIENCE).take_while(is_far).count()
}

/// The first step at which half the replicas are within 2 deviations of the stationary mean. It is what
/// one sees of a run; it bounds nothing.
pub(crate) fn settling_time(mut next: impl FnMut() -> Vec<f64>) -> Option<usize> {
    (1..PATIENCE).find(|_| {
        let distances = next();
        2 * distances.iter().filter(|distance| distance.abs() < 2.0).count() >= distances.len()
    })
}

/// A lower bound on the mixing time of SW on `tree`, from exact moments or, if that is better, from samples.
pub(super) fn lower_bound(tree: &Model, seed: Seed) -> Result<(usize, Evidence)> {
    let classes = Classes::new(tree)?;
    let [mean, deviation] = moments(&classes, Origin::Stationary, 0)?;
    let affordable = (0..).take_while(|&steps| History::work(&classes, steps) <= EXACT_WORK).count();
    // Laws whose means are Δ apart have total variation at least Δ²/(Δ² + (σ + σ')²).
    let is_far = |spin, steps| {
        moments(&classes, Origin::Fixed(spin), steps).is_ok_and(|[own, spread]| {
            ((own - mean).abs() - mean * Wide::from(1e-9)) * Wide::whole(3).sqrt() > spread + deviation
        })
    };
    let exact = (0..affordable).take_while(|&steps| is_far(1, steps) || is_far(0, steps)).count();
    let word_parallel = tree.complete_tree().is_some_and(|tree| tree.arity() > 1);
    let small = tree.free_vertices() <= Natural::from(if word_parallel { 1u32 << 27 } else { 1 << 20 });
    let run = if small { within_reach(SampledRun::on(tree, &classes, Start::Mono, seed))? } else { None };
    let sampled = run.map_or(0, |mut run| 1 + told_apart(|| run.after(1), Alpha::RUN));
    // With a free vertex some state has mass at most ½, so step 0 is never mixed.
    Ok(if sampled > exact.max(1) {
        (sampled, Evidence::Statistical)
    } else {
        (exact.max(1), Evidence::Numerical)
    })
}
