//! How an estimate spends its steps: on how many replicas, and between which pairs of states.

use super::budget::{BATCHES, LEAST_SAMPLES, default_sweeps, is_uniform_tree, size, takes_single_steps};
use super::clusters::wolff_size;
use super::features::Features;
use super::runs::{External, Runs};
use super::sums;
use crate::Result;
use crate::chain::{Chain, Sweep};
use crate::error::ensure;
use crate::model::{Model, Potts, Spin};
use crate::numeric::Wide;
use crate::random::Seed;
use crate::sampler::{ExactSampler, Sampler, Start};

/// The most pairs of states by default, of a built-in chain and of a user's sampler. Each costs a reading of features.
const BUILT_IN_PAIRS: f64 = 100_000.0;
const EXTERNAL_PAIRS: f64 = 20_000.0;
/// The most steps by default where the first lag is 1. A longer lag gets no more, so trying one costs no more.
const SINGLE_STEPS: f64 = 500_000.0;
/// The pairs of states that the choice of a lag leaves at least.
const LEAST_PAIRS: u64 = 2048;
/// Nanoseconds for the exact starts: what is spent freely, and the most by default.
const QUICK_STARTS: f64 = 2e9;
const SLOW_STARTS: f64 = 6e10;
/// Exact samples of a frustrated system with which the overlap is measured.
const REFERENCES: usize = 2;
/// Moves of each replica in a trial of a lag.
const TRIAL_ROUNDS: u64 = 16;
/// A lag is long enough once the autocorrelation has fallen by this much, in its logarithm. Longer ones leave less
/// of the fast modes in the estimate, and fewer pairs.
const DECAY: f64 = 0.4;
/// Likewise for the longer lag that it is checked against. Past this, little of the autocorrelation stands above the noise.
const PROBE: f64 = 2.0;
/// The share by which a longer lag must be able to lower the rate, to matter.
const MATTERS: f64 = 0.1;
/// The ratio of an interval's ends, under which a longer lag is worth taking on a mere doubt.
const SHARP: f64 = 1.5;
/// What crossings between phases may add to the ratio, times the number of pairs, when none was seen. Each adds 2, and
/// a mean of 3.7 still shows none in 2.5% of runs.
const UNSEEN: f64 = 7.4;

/// What makes the steps.
pub(crate) enum Mover<'a> {
    Chain(&'a Chain),
    External(&'a mut dyn External),
}

/// Exact samples to start from, where they may be costly.
struct Starts {
    potts: Potts,
    sampler: ExactSampler,
    /// One for each batch. The trials of lags begin from these, and so do the first replicas.
    first: Vec<Vec<Spin>>,
    /// Those of the other replicas, which every lag uses again.
    rest: Vec<Vec<Spin>>,
    references: Vec<Vec<Spin>>,
}

impl Starts {
    fn new(model: &Model, is_default: bool, seed: Seed) -> Result<Self> {
        let (sampler, potts) = (ExactSampler::new(model)?, model.potts()?);
        let cost = sampler.cost() * BATCHES as f64;
        ensure!(
            !is_default || cost <= SLOW_STARTS,
            TooLarge,
            "the exact starts take about {:.0} s; ask for them by giving `samples`",
            cost / 1e9
        );
        let references =
            sampler.samples(if potts.has_negative() { REFERENCES } else { 0 }, seed.named("references"));
        let first = sampler.samples(BATCHES, seed.named("first"));
        Ok(Self { first, rest: Vec::new(), references, potts, sampler })
    }

    fn draw(&mut self, count: usize, seed: Seed) -> Vec<Vec<Spin>> {
        if BATCHES + self.rest.len() < count {
            self.rest = self.sampler.samples(count - BATCHES, seed.named("starts"));
        }
        self.first.iter().chain(&self.rest).take(count).cloned().collect()
    }

    /// About the number of Wolff steps that visit the graph once.
    fn clusters_in_a_sweep(&self, seed: Seed) -> f64 {
        let mut source = seed.named("clusters").stream();
        let sizes = self.first.iter().map(|spins| wolff_size(&self.potts, spins, &mut source));
        (self.potts.graph().free().len() * BATCHES) as f64 / sizes.sum::<f64>()
    }
}

/// 1 − ρ^(1/lag), for the largest autocorrelation ρ that the runs show.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub value: f64,
    /// At 95%. It starts at 0 unless the rate is resolved.
    pub interval: [f64; 2],
    /// Whether crossings that went unseen could be only a small part of the value.
    pub is_resolved: bool,
}

impl Rate {
    /// From 1 − ρ and its interval, to which crossings may add `unseen`.
    fn new((ratio, [low, high]): (f64, [f64; 2]), unseen: f64, lag: u64) -> Self {
        let rate = |ratio: f64| -((-ratio.clamp(0.0, 1.0)).ln_1p() / lag as f64).exp_m1();
        let is_resolved = ratio >= 4.0 * unseen;
        let interval = [if is_resolved { low } else { 0.0 }, high + unseen].map(rate);
        Self { value: rate(ratio), interval, is_resolved }
    }

    /// Whether it lies under `other` by more than the two intervals allow.
    fn is_below(self, other: Self) -> bool {
        let [low, high] = other.interval;
        other.value - self.value > (self.interval[1] - self.value).hypot((high - low) / 2.0)
    }
}

/// What has been measured.
#[derive(Clone, Copy)]
pub(super) struct Measured {
    /// None if the runs hardly moved.
    pub rate: Option<Rate>,
    pub pairs: u64,
    pub lag: u64,
    /// Whether the runs leave it open that a longer lag would lower the rate.
    pub may_fall: bool,
}

/// Runs that are about to be made.
pub(super) struct Plan<'a> {
    model: &'a Model,
    mover: Mover<'a>,
    /// None where a [`Sampler`] draws its own.
    starts: Option<Starts>,
    /// Over all replicas.
    steps: u64,
    most_pairs: u64,
    seed: Seed,
}

impl<'a> Plan<'a> {
    pub fn new(model: &'a Model, mover: Mover<'a>, samples: Option<u64>, seed: Seed) -> Result<Self> {
        let chain = mover.chain();
        let sweeps = samples.map_or_else(|| default_sweeps(model, chain), |_| Ok(0.0))?;
        let draws_its_own = chain.is_some_and(|chain| chain.moves_edges() || is_uniform_tree(model));
        let starts = (!draws_its_own).then(|| Starts::new(model, samples.is_none(), seed)).transpose()?;
        let (steps, most_pairs) = match (samples, chain) {
            (Some(samples), _) => (samples as f64, f64::INFINITY),
            (None, Some(chain)) if takes_single_steps(model, chain) => {
                (sweeps.min(SINGLE_STEPS), f64::INFINITY)
            }
            (None, Some(chain)) => {
                let in_a_sweep = match (chain.sweep(model)?, &starts) {
                    (Sweep::Steps(steps), _) => Wide::from(&steps).to_f64(),
                    (Sweep::Clusters, Some(starts)) => starts.clusters_in_a_sweep(seed),
                    (Sweep::Clusters, None) => Starts::new(model, true, seed)?.clusters_in_a_sweep(seed),
                };
                // No step costs less than some visits do.
                (sweeps * in_a_sweep.min(size(model) / 4.0).max(1.0), BUILT_IN_PAIRS.min(sweeps))
            }
            (None, None) => (sweeps, EXTERNAL_PAIRS),
        };
        Ok(Self { model, mover, starts, steps: steps as u64, most_pairs: most_pairs as u64, seed })
    }

    /// Makes the runs, with pairs of states `lag` steps apart. The result at a lag is the same whether it was given or
    /// chosen.
    ///
    /// Fast modes weigh less in the rate as the lag grows. So unless it is given, it is lengthened until a longer one
    /// is shown to make little difference, or has too much noise to show anything.
    pub fn measure(mut self, lag: Option<u64>) -> Result<Measured> {
        let first = lag.map_or_else(|| self.choose_lag(), Ok)?;
        let mut measured = self.measure_at(first)?;
        // A longer lag has a wider interval. That is not worth it on a mere doubt where the counts follow the slowest
        // mode, or where a baseline needs a narrow one.
        let needs_a_fall = self.mover.chain().is_none_or(|chain| takes_single_steps(self.model, chain));
        while let Some(rate) = measured.rate.filter(|_| lag.is_none()) {
            let probe = (PROBE / -(-rate.value).ln_1p()) as u64;
            let longer = probe.max(2 * measured.lag).min(self.steps / LEAST_SAMPLES) / 2 * 2;
            let next = (longer >= 2 * measured.lag).then(|| self.measure_at(longer)).transpose()?;
            let Some(next @ Measured { rate: Some(later), .. }) = next else {
                return Ok(Measured { may_fall: true, ..measured });
            };
            let may_fall = later.interval[0] < (1.0 - MATTERS) * rate.value;
            let is_sharp = longer <= probe && later.interval[1] < SHARP * later.interval[0];
            if !(later.is_below(rate) || may_fall && is_sharp && !needs_a_fall) {
                return Ok(Measured { may_fall, ..measured });
            }
            measured = next;
        }
        Ok(measured)
    }

    fn measure_at(&mut self, lag: u64) -> Result<Measured> {
        let pairs = self.most_pairs.min(self.steps / lag);
        ensure!(
            pairs >= LEAST_SAMPLES / 2,
            Invalid,
            "a `lag` of {lag} needs `samples` of at least {}",
            lag.saturating_mul(LEAST_SAMPLES / 2)
        );
        let (size, chain) = (size(self.model), self.mover.chain());
        let affordable = match &self.starts {
            Some(starts) => (QUICK_STARTS / starts.sampler.cost()).min(4e7 / size),
            None if is_uniform_tree(self.model) => 3e8 / size / 8.0,
            // Some 60 sweeps of coupling from the past.
            None => QUICK_STARTS / (3000.0 * size),
        };
        let replicas =
            BATCHES * ((pairs as f64 / 8.0).min(affordable) / BATCHES as f64).clamp(1.0, 512.0) as usize;
        let (rounds, features, seed) = (pairs / replicas as u64, self.features(chain, pairs)?, self.seed);
        let batches = self.start(replicas, seed)?.measure(&features, rounds, lag)?;
        let pairs = rounds * replicas as u64;
        // On a tree, certified bounds guard against what single steps miss.
        let is_guarded = lag == 1 && chain.is_some_and(|chain| takes_single_steps(self.model, chain));
        let unseen = if is_guarded { 0.0 } else { UNSEEN / pairs as f64 };
        let rate = sums::least(&batches, features.ridge()).map(|least| Rate::new(least, unseen, lag));
        Ok(Measured { rate, pairs, lag, may_fall: false })
    }

    /// The first power of 2 at which trial runs have forgotten a good part of their slowest feature.
    ///
    /// It is even unless the chain is positive. Then an eigenvalue near −1, as Wolff has in the cold, shows as slow.
    fn choose_lag(&mut self) -> Result<u64> {
        let (chain, seed) = (self.mover.chain(), self.seed.named("trial"));
        if chain.is_some_and(|chain| takes_single_steps(self.model, chain)) {
            return Ok(1);
        }
        let mut lag = if chain.is_some_and(Chain::is_positive) { 1 } else { 2 };
        let longest = 1 << (self.steps / LEAST_PAIRS).max(lag).ilog2();
        let features = self.features(chain, 0)?;
        let mut runs = self.start(BATCHES, seed)?;
        while lag < longest {
            let decay = -(-sums::roughly_least(&runs.measure(&features, TRIAL_ROUNDS, lag)?)).ln_1p();
            if decay >= DECAY {
                break;
            }
            lag = longest.min(lag * ((DECAY / decay).clamp(2.0, 8.0) as u64).next_power_of_two());
        }
        Ok(lag)
    }

    fn features(&self, chain: Option<&Chain>, pairs: u64) -> Result<Features> {
        match &self.starts {
            Some(starts) => Features::on_graph(&starts.potts, &starts.references, pairs as usize),
            None if chain.is_some_and(Chain::moves_edges) => Features::on_edges(self.model, pairs as usize),
            None => Features::on_tree(self.model),
        }
    }

    fn start(&mut self, replicas: usize, seed: Seed) -> Result<Runs<'_>> {
        let states = self.starts.as_mut().map(|starts| starts.draw(replicas, self.seed));
        match (&mut self.mover, states) {
            (Mover::Chain(chain), None) => {
                Sampler::new(self.model, chain, replicas, Start::Gibbs, seed).map(Box::new).map(Runs::BuiltIn)
            }
            (Mover::Chain(chain), Some(states)) => {
                Sampler::from_states(self.model, chain, &states, seed).map(Box::new).map(Runs::BuiltIn)
            }
            (Mover::External(sampler), states) => Ok(Runs::External {
                advance: sampler.seeded(self.model, seed)?,
                states: states.unwrap_or_default(),
            }),
        }
    }
}

impl<'a> Mover<'a> {
    pub(super) fn chain(&self) -> Option<&'a Chain> {
        match self {
            Self::Chain(chain) => Some(chain),
            Self::External(_) => None,
        }
    }
}
