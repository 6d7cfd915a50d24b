//! How an estimate spends its steps: on how many replicas, and between which pairs of states.

use super::clusters::wolff_size;
use super::features::Features;
use super::runs::{External, Runs};
use super::sums;
use super::{BATCHES, LEAST_SAMPLES};
use crate::Result;
use crate::chain::{Chain, Sweep};
use crate::error::ensure;
use crate::model::{Model, Potts, Spin};
use crate::numeric::{Interval, Wide};
use crate::random::Seed;
use crate::sampler::{ExactSampler, Sampler, Start};

/// Vertices and edges that a built-in chain visits by default, and that an external one does, which may be interpreted.
const VISITS: (f64, f64) = (2e8, 4e7);
/// Likewise the most pairs of states.
const PAIRS: (f64, f64) = (100_000.0, 20_000.0);
/// The pairs of states that the choice of a lag leaves at least.
const LEAST_PAIRS: u64 = 2048;
/// Nanoseconds for the exact starts: what is spent freely, and the most by default.
const STARTS: (f64, f64) = (2e9, 6e10);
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

/// What makes the steps.
pub(crate) enum Mover<'a> {
    Chain(&'a Chain),
    External(&'a mut dyn External),
}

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
        Some(Chain::Sw) if model.complete_tree().is_some_and(|tree| !tree.is_wired()) => 1e11,
        Some(chain) if takes_single_steps(model, chain) => 2e9,
        Some(_) => VISITS.0,
        None => VISITS.1,
    };
    ensure!(
        visits / size(model) >= LEAST_SAMPLES as f64,
        TooLarge,
        "the model has {:.2} vertices and edges, too many to sample in a few seconds",
        Wide::from(size(model))
    );
    Ok(visits / size(model))
}

/// Exact samples to start from, where they may be costly.
struct Starts {
    potts: Potts,
    sampler: ExactSampler,
    /// One for each batch. The trials of lags begin from these, and so do the first replicas.
    first: Vec<Vec<Spin>>,
    references: Vec<Vec<Spin>>,
}

impl Starts {
    fn new(model: &Model, is_default: bool, seed: Seed) -> Result<Self> {
        let (sampler, potts) = (ExactSampler::new(model)?, model.potts()?);
        let cost = sampler.cost() * BATCHES as f64;
        ensure!(
            !is_default || cost <= STARTS.1,
            TooLarge,
            "the exact starts take about {:.0} s; ask for them by giving `samples`",
            cost / 1e9
        );
        let references =
            sampler.samples(if potts.has_negative() { REFERENCES } else { 0 }, seed.named("references"));
        Ok(Self { first: sampler.samples(BATCHES, seed.named("first")), references, potts, sampler })
    }

    fn draw(&self, count: usize, seed: Seed) -> Vec<Vec<Spin>> {
        self.first
            .iter()
            .cloned()
            .chain(self.sampler.samples(count - BATCHES, seed.named("starts")))
            .collect()
    }

    /// About the number of Wolff steps that visit the graph once.
    fn clusters_in_a_sweep(&self, seed: Seed) -> f64 {
        let mut source = seed.named("clusters").stream();
        let sizes = self.first.iter().map(|spins| wolff_size(&self.potts, spins, &mut source));
        (self.potts.graph().free().len() * BATCHES) as f64 / sizes.sum::<f64>()
    }
}

/// What has been measured.
#[derive(Clone, Copy)]
pub(super) struct Measured {
    /// As [`sums::least`] gives it.
    pub least: Option<(f64, [f64; 2])>,
    pub pairs: u64,
    pub lag: u64,
    /// Whether the runs leave it open that a longer lag would lower the rate.
    pub may_fall: bool,
}

impl Measured {
    /// 1 − ρ^(1/lag), where `ratio` is 1 − ρ.
    pub fn rate(&self, ratio: f64) -> f64 {
        -((-ratio.clamp(0.0, 1.0)).ln_1p() / self.lag as f64).exp_m1()
    }

    fn rates(&self) -> Option<(f64, [f64; 2])> {
        self.least.map(|(ratio, ends)| (self.rate(ratio), ends.map(|end| self.rate(end))))
    }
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
            (None, Some(chain)) if takes_single_steps(model, chain) => (sweeps, 500_000.0),
            (None, Some(chain)) => {
                let in_a_sweep = match (chain.sweep(model)?, &starts) {
                    (Sweep::Steps(steps), _) => Wide::from(&steps).to_f64(),
                    (Sweep::Clusters, Some(starts)) => starts.clusters_in_a_sweep(seed),
                    (Sweep::Clusters, None) => Starts::new(model, true, seed)?.clusters_in_a_sweep(seed),
                };
                // No step costs less than some visits do.
                (sweeps * in_a_sweep.min(size(model) / 4.0).max(1.0), PAIRS.0.min(sweeps))
            }
            (None, None) => (sweeps, PAIRS.1),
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
        // Such a tree has counts that follow its slowest mode, and a baseline needs a narrow interval at any one lag.
        let is_trusted = self.mover.chain().is_some_and(|chain| takes_single_steps(self.model, chain));
        let must_be_shown = is_trusted || self.mover.chain().is_none();
        while let Some((rate, [low, high])) = measured.rates().filter(|_| lag.is_none()) {
            let probe = (PROBE / -(-rate).ln_1p()) as u64;
            let longer = probe.max(2 * measured.lag).min(self.steps / LEAST_SAMPLES) / 2 * 2;
            let next = (longer >= 2 * measured.lag).then(|| self.measure_at(longer)).transpose()?;
            let Some((next, (lower, [its_low, its_high]))) =
                next.and_then(|next| Some((next, next.rates()?)))
            else {
                return Ok(Measured { may_fall: !is_trusted, ..measured });
            };
            let falls = rate - lower > (its_high - lower).hypot((high - low) / 2.0);
            let may_fall = its_low < (1.0 - MATTERS) * rate && !is_trusted;
            if !(falls || may_fall && !must_be_shown && longer <= probe.min(self.steps / LEAST_PAIRS)) {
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
            Some(starts) => (STARTS.0 / starts.sampler.cost()).min(4e7 / size),
            None if is_uniform_tree(self.model) => 3e8 / size / 8.0,
            // Some 60 sweeps of coupling from the past.
            None => STARTS.0 / (3000.0 * size),
        };
        let replicas =
            BATCHES * ((pairs as f64 / 8.0).min(affordable) / BATCHES as f64).clamp(1.0, 512.0) as usize;
        let (rounds, features, seed) = (pairs / replicas as u64, self.features(chain, pairs)?, self.seed);
        let batches = self.start(replicas, seed)?.measure(&features, rounds, lag)?;
        let least = sums::least(&batches, features.ridge());
        Ok(Measured { least, pairs: rounds * replicas as u64, lag, may_fall: false })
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
        let states = self.starts.as_ref().map(|starts| starts.draw(replicas, seed));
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
