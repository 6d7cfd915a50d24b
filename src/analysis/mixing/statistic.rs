//! Lower bounds on SW's mixing time: how long a count tells step t from μ.

use crate::chain::Chain;
use crate::error::within_reach;
use crate::model::{Boundary, Model};
use crate::numeric::{Natural, Weight, Wide};
use crate::random::Seed;
use crate::recursion::{Classes, Count, History, Origin};
use crate::sampler::{Observation, Sampler, Start};
use crate::stats::{Alpha, binomial};
use crate::{Evidence, Result, progress};

const REPLICAS: usize = 40;
/// Entry updates to spend on the exact moments of one step count.
const EXACT_WORK: f64 = 1e7;
/// Steps after which a run is given up.
const PATIENCE: usize = 2000;
/// Standard deviations past which a count is far. By Chebyshev's inequality, μ has one of two counts that
/// far with chance under 1/5.
const FAR: f64 = 3.2;
const COUNTS: [Count; 2] = [Count::Agreeing, Count::Spin0];

/// The mean and standard deviation of `count` after `steps` steps. The deviation has a margin for the
/// rounding of the mean, which matters on tall or cold trees.
fn moments(classes: &Classes, origin: Origin, count: Count, steps: usize) -> Result<[Wide; 2]> {
    let found = History::new(classes, origin, steps)?.moments::<Wide>([&count.at(steps); 2]);
    let margin = found.means[0].max(Wide::ONE) * Wide::from(1e-10);
    Ok([found.means[0], found.covariance.max(Wide::ZERO).sqrt() + margin])
}

fn stationary(classes: &Classes) -> Result<[[Wide; 2]; 2]> {
    let [agreeing, spin0] = COUNTS.map(|count| moments(classes, Origin::Stationary, count, 0));
    Ok([agreeing?, spin0?])
}

/// Replicas of SW on a tree, seen through their counts of agreeing edges and of spin 0.
pub(crate) struct SampledRun {
    sampler: Sampler,
    stationary: [[Wide; 2]; 2],
}

impl SampledRun {
    pub fn new(tree: &Model, start: Start, seed: Seed) -> Result<Self> {
        Self::against(stationary(&Classes::new(tree)?)?, tree, start, seed)
    }

    fn against(stationary: [[Wide; 2]; 2], tree: &Model, start: Start, seed: Seed) -> Result<Self> {
        Ok(Self { sampler: Sampler::new(tree, &Chain::Sw, REPLICAS, start, seed)?, stationary })
    }

    /// Takes a step, and counts the replicas that are far from the stationary means.
    fn step(&mut self) -> usize {
        self.sampler.step();
        let is_far = |seen: &&Observation| match **seen {
            Observation::Spins { agreeing_edges, spin0_vertices, .. } => {
                let mut counts = [agreeing_edges, spin0_vertices].into_iter().zip(self.stationary);
                counts.any(|(count, [mean, deviation])| {
                    (Wide::from(count as f64) - mean).abs() >= deviation * Wide::from(FAR)
                })
            }
            Observation::Edges { .. } => false,
        };
        self.sampler.observe().iter().filter(is_far).count()
    }

    /// The number of steps for which the run is shown to be over ¼ from μ. The tests stop at the first that
    /// shows nothing, so only one of them can be the first false alarm, and `alpha` is not split.
    pub fn told_apart(mut self, alpha: Alpha) -> usize {
        let is_far = |step: &usize| {
            progress::report(|| format!("step {step} is still far from stationary"));
            alpha.rejects(binomial::ln_upper_tail(REPLICAS, 0.2 + 0.25, self.step()))
        };
        (0..PATIENCE).take_while(is_far).count()
    }

    /// The first step at which at most half the replicas are far. It is what one sees of a run; it bounds nothing.
    pub fn settling_time(mut self) -> Option<usize> {
        (1..PATIENCE).find(|_| 2 * self.step() <= REPLICAS)
    }
}

/// A lower bound on the mixing time of SW on `tree`, from exact moments or, if that is better, from samples.
pub(super) fn lower_bound(tree: &Model, seed: Seed) -> Result<(usize, Evidence)> {
    let classes = Classes::new(tree)?;
    let stationary = stationary(&classes)?;
    let affordable = (0..).take_while(|&steps| History::work(&classes, steps) <= EXACT_WORK).count();
    // Laws whose means are Δ apart have total variation at least Δ²/(Δ² + (σ + σ')²).
    let is_far = |&steps: &usize| {
        [(0, 1), (1, 1), (1, 0), (0, 0)].into_iter().any(|(which, spin): (usize, _)| {
            let [mean, deviation] = stationary[which];
            let found = moments(&classes, Origin::Fixed(spin), COUNTS[which], steps);
            found.is_ok_and(|[own, spread]| (own - mean).abs() * Wide::whole(3).sqrt() > spread + deviation)
        })
    };
    // Distance never grows, so the last step that is far settles all before it. Step 0 always is.
    let exact = 1 + (1..affordable).rfind(is_far).unwrap_or(0);
    let word_parallel = tree.complete_tree().is_some_and(|tree| tree.arity() > 1);
    let small = tree.free_vertices() <= Natural::from(if word_parallel { 1u32 << 27 } else { 1 << 20 });
    // Under mono the all-equal start is nearly typical in the cold, and a random one is not.
    let is_mono = tree.complete_tree().is_some_and(|tree| *tree.boundary() == Boundary::Mono);
    let mut sampled = 0;
    for start in
        [Start::Mono, Start::Random].into_iter().take(if small { 1 + usize::from(is_mono) } else { 0 })
    {
        let run = within_reach(SampledRun::against(stationary, tree, start, seed))?;
        sampled = sampled.max(run.map_or(0, |run| 1 + run.told_apart(Alpha::RUN.split(2))));
    }
    Ok(if sampled > exact { (sampled, Evidence::Statistical) } else { (exact, Evidence::Numerical) })
}
