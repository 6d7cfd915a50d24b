//! A lower bound from samples: how long some count tells step t from μ.
//!
//! The counts are the agreeing edges, the vertices with spin 0, and the sum of per-level counts that relaxes most
//! slowly. Their means and variances under μ are exact, so Cantelli's inequality bounds the mass of a far count.
//! Where runs are cheap, exact samples of μ bound it better.

use super::bands::upper_limits;
use super::bound::{Bound, Decay, Side};
use super::moments::ROUNDING;
use crate::chain::Chain;
use crate::error::{ensure, within_reach};
use crate::model::Model;
use crate::numeric::{Wide, larger};
use crate::random::Seed;
use crate::sampler::{Observation, Sampler, Start};
use crate::stats::Alpha;
use crate::tree::{Classes, Count, History, Observable, Origin, best_coefficients};
use crate::{Evidence, Result, progress};

/// The largest complete tree that is sampled, and the largest of any other, as powers of 2.
const LARGEST: [usize; 2] = [27, 20];
/// The runs behind a bound, and the rough nanoseconds that more of them may fill.
const RUNS: (usize, usize) = (48, 4096);
const QUICK_WORK: f64 = 4e8;
/// The rough nanoseconds after which runs are given up, unless they have had few steps.
const WORK: f64 = 2e10;
/// The runs from which as many exact samples say more than the variance does.
const MANY: usize = 512;
/// The deviations within which a pilot run has settled.
const NEAR: f64 = 3.0;

/// The law of a count under μ.
#[derive(Clone, Copy, Debug)]
struct Spread {
    mean: f64,
    deviation: f64,
    /// How far rounding may have moved either.
    margin: f64,
}

impl Spread {
    /// `size` is the same count with every weight made positive.
    fn new(classes: &Classes, count: &Observable, size: &Observable) -> Result<Self> {
        let history = History::new(classes, Origin::Stationary, 0)?;
        let found = history.moments::<Wide>([count; 2]);
        let margin = history.moments::<Wide>([size; 2]).means[0].to_f64().max(1.0) * ROUNDING;
        Ok(Self { mean: found.means[0].to_f64(), deviation: found.covariance.abs().sqrt().to_f64(), margin })
    }

    /// How many deviations `value` surely is above the mean, or below it.
    fn score(&self, value: f64) -> f64 {
        let score = ((value - self.mean).abs() - self.margin).max(0.0) / (self.deviation + self.margin);
        if score.is_nan() { 0.0 } else { score.copysign(value - self.mean) }
    }
}

/// The counts of SW on a tree.
pub(crate) struct Counts<'a> {
    tree: &'a Model,
    /// The weights of the slow count, in the order of [`Sampler::level_counts`]. Empty if it is out of reach.
    weights: Vec<f64>,
    spreads: Vec<Spread>,
    /// The rough nanoseconds of one step of one run.
    work: f64,
}

/// What the runs from one start showed.
pub(crate) struct Watched {
    pub start: Start,
    pub bound: Bound,
    /// The time, interpolated between steps, at which the median of every count was first near its mean. It bounds
    /// nothing. It is infinite if the runs were given up before that.
    pub settled: f64,
    /// The steps that were watched.
    pub steps: usize,
}

impl<'a> Counts<'a> {
    /// Refuses a tree that is too large to sample.
    pub fn new(tree: &'a Model) -> Result<Self> {
        let by_words = tree.complete_tree().is_some_and(|tree| tree.arity() > 1);
        let (largest, n) = (LARGEST[usize::from(!by_words)], tree.free_vertices());
        ensure!(
            n <= (1usize << largest).into(),
            TooLarge,
            "counts are sampled only up to 2^{largest} vertices"
        );
        let classes = Classes::new(tree)?;
        let plain = [Count::Agreeing, Count::Spin0].map(|count| count.at(0));
        let mut spreads =
            plain.iter().map(|count| Spread::new(&classes, count, count)).collect::<Result<Vec<_>>>()?;
        let slow = (classes.height() <= 100 && History::work(&classes, 1) <= 5e7)
            .then(|| within_reach(best_coefficients(&classes)))
            .transpose()?
            .flatten();
        if let Some(slow) = &slow {
            let sum = |of: fn(f64) -> f64| {
                let [spins, edges] = slow.each_ref().map(|weights| weights.iter().copied().map(of).collect());
                Count::Spin0.by_depth(0, spins) + Count::Agreeing.by_depth(0, edges)
            };
            spreads.push(Spread::new(&classes, &sum(|weight| weight), &sum(f64::abs))?);
        }
        // Pins that are not all alike take lanes of their own.
        let lanes =
            if tree.complete_tree().is_some_and(|tree| tree.has_alike_levels()) { n } else { tree.edges() };
        let each = if by_words { 0.5 * (classes.q() as f64).log2().ceil() } else { 30.0 };
        let work = each * lanes.to_f64().value() + 100.0 * (classes.height().min(100) + 2) as f64;
        Ok(Self { tree, weights: slow.map_or_else(Vec::new, |slow| slow.concat()), spreads, work })
    }

    /// For step 0, 1, 2, …: for each count, its scores in `runs` runs, in increasing order.
    fn scores(&self, start: Start, runs: usize, seed: Seed) -> Result<impl Iterator<Item = Vec<Vec<f64>>>> {
        let (mut sampler, mut levels) = (Sampler::new(self.tree, &Chain::Sw, runs, start, seed)?, Vec::new());
        Ok((0..).map(move |step: usize| {
            progress::report(|| format!("counts from the start `{start}`: step {step}"));
            sampler.advance(u64::from(step > 0));
            let mut values = vec![Vec::with_capacity(runs); self.spreads.len()];
            for seen in sampler.observe() {
                if let Observation::Spins { agreeing_edges, spin0_vertices, .. } = *seen {
                    values[0].push(agreeing_edges as f64);
                    values[1].push(spin0_vertices as f64);
                }
            }
            if let Some(slow) = values.get_mut(2) {
                sampler.level_counts(&mut levels);
                let weighed = |counts: &[u64]| {
                    counts.iter().zip(&self.weights).map(|(&x, w)| x as f64 * w).sum::<f64>()
                };
                slow.extend(levels.chunks(self.weights.len()).map(weighed));
            }
            for (values, spread) in values.iter_mut().zip(&self.spreads) {
                values.iter_mut().for_each(|value| *value = spread.score(*value));
                values.sort_unstable_by(f64::total_cmp);
            }
            values
        }))
    }

    /// As many runs as can quickly take so many `steps`.
    pub fn runs_for(&self, steps: f64) -> usize {
        ((QUICK_WORK / (self.work * steps)) as usize / 64 * 64).clamp(RUNS.0, RUNS.1)
    }

    /// For a count, a side ±1 and a score, at least the mass that μ has there and further out.
    ///
    /// Exact samples cost more than the runs do, and sharpen this only close to the mean. So they are not drawn for a
    /// caller to whom a count is already `near` further out.
    fn tails(
        &self,
        near: f64,
        runs: usize,
        seed: Seed,
        alpha: Alpha,
    ) -> Result<impl Fn(usize, f64, f64) -> f64> {
        let (mut samples, mut limits) = (None, Vec::new());
        if runs >= MANY && near <= NEAR {
            samples = self.scores(Start::Gibbs, runs, seed)?.next();
            limits = upper_limits(runs, alpha.split(2 * self.spreads.len()));
        }
        Ok(move |count: usize, side: f64, score: f64| {
            let further = |scores: &[f64]| match side > 0.0 {
                true => runs - scores.partition_point(|&other| other < score),
                false => scores.partition_point(|&other| other <= score),
            };
            let sampled = samples.as_ref().map_or(1.0, |samples| limits[further(&samples[count])]);
            sampled.min(1.0 / (1.0 + (side * score).max(0.0).powi(2)))
        })
    }

    /// Follows `runs` runs until their counts are within `near` deviations and no longer tell them from μ.
    pub fn watch(&self, start: Start, near: f64, runs: usize, seed: Seed, alpha: Alpha) -> Result<Watched> {
        let median = |scores: &Vec<f64>| f64::midpoint(scores[(runs - 1) / 2], scores[runs / 2]).abs();
        let (mut distances, mut limits, mut before, mut settled) =
            (Vec::new(), Vec::new(), None, f64::INFINITY);
        let (alpha, patience) =
            (alpha.split(2), (WORK / (runs.max(RUNS.0) as f64 * self.work)).clamp(40.0, 1e5) as usize);
        let tail = self.tails(near, runs, seed.named("stationary"), alpha)?;
        for (step, scores) in self.scores(start, runs, seed.named("runs"))?.take(patience).enumerate() {
            // Each step, count and side has a band over all thresholds. The first 32 steps share half the false
            // alarms, the next 32 a quarter, the next 64 an eighth, and so on.
            if step == 0 || (step >= 32 && step.is_power_of_two()) {
                let shares = if step == 0 { 64 } else { step * step / 8 };
                limits = upper_limits(runs, alpha.split(shares).split(2 * scores.len()));
            }
            let mut distance = 0.0;
            for (count, scores) in scores.iter().enumerate() {
                for (i, &score) in scores.iter().enumerate() {
                    for (side, nearer) in [(1.0, i), (-1.0, runs - 1 - i)] {
                        distance = larger(distance, 1.0 - limits[nearer] - tail(count, side, score));
                    }
                }
            }
            distances.push(distance);

            // In the cold every median can be its mean, and a ratio to so small a score would overflow.
            let far = scores.iter().map(median).fold(f64::MIN_POSITIVE, larger);
            let above = |score: f64| score.ln() - far.ln();
            let part = before.replace(far).map_or(0.0, |before| above(near) / above(before));
            if far <= near && settled.is_infinite() {
                settled = step as f64 - part;
            }
            if settled.is_finite() && distances[step] == 0.0 {
                break;
            }
        }
        let steps = distances.len();
        let method = format!("counts from the start `{start}`, in {runs} runs");
        let bound =
            Bound::new(Side::Lower, Evidence::Statistical, method, Decay::listed(Side::Lower, distances));
        Ok(Watched { start, bound, settled, steps })
    }

    /// The runs from `start`, or else from each of three starts, the slowest first. A few pilot runs rank the starts
    /// and fix the numbers of runs, and take no part in a bound. A very large or slow tree gets only the slowest.
    pub fn watch_from(&self, start: Option<Start>, seed: Seed, alpha: Alpha) -> Result<Vec<Watched>> {
        let starts = start.map_or(vec![Start::Wrong, Start::Mono, Start::Random], |start| vec![start]);
        let (few, mut pilots) = ((1e7 / self.work).clamp(2.0, 32.0) as usize, Vec::<Watched>::new());
        for (start, i) in starts.into_iter().zip(0..) {
            if pilots.iter().all(|pilot| pilot.settled.is_finite()) {
                pilots.push(self.watch(start, NEAR, few, seed.named("pilot").child(i), alpha)?);
            }
        }
        pilots.sort_by(|a, b| b.settled.total_cmp(&a.settled));
        if RUNS.0 as f64 * self.work * pilots[0].settled > WORK / 10.0 {
            pilots.truncate(1);
        }
        let watch = |(pilot, i): (&Watched, u64)| {
            let runs = self.runs_for((pilot.settled + 4.0) * if i == 0 { 1.0 } else { 4.0 });
            self.watch(pilot.start, NEAR, runs, seed.child(i), alpha.split(pilots.len()))
        };
        pilots.iter().zip(0..).map(watch).collect()
    }
}
