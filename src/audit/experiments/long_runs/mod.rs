//! Small biases on large models, by long runs from exact samples.
//!
//! Under a right sampler every state of such a run has the Gibbs law. So the mean of an [e-value](identities) along
//! the run is an e-value too, whatever the correlations, and those of different runs are independent. The mean has
//! far less noise than one state, and a bias that a step adds only slowly has time to build up.

mod identities;
mod moments;
mod torus;

use identities::{IDENTITIES, Identities, Identity, Reading};

use super::{Batch, Experiment, FEWEST_RUNS, Pools, Stride, USUAL_STRIDE};
use crate::audit::Test;
use crate::audit::client::{Client, Fault, Tested, count};
use crate::audit::message::written;
use crate::audit::subject::AuditedModel;
use crate::stats::Bet;
use crate::stats::e_values::Bettors;

/// The most spins of a model that gets long runs: reading a state takes time in proportion to q.
const SPINS: usize = 64;
/// A bias under this many standard deviations is small.
const SLIGHT: f64 = 0.05;
/// The fewest readings of a run. Each run is one bet, so it is longer only to take as long as its start did.
const READINGS: usize = 16;
/// The specific heat of a vertex on the critical torus of side 10. It grows as the logarithm of the side.
const CRITICAL: f64 = 1.25;
/// Cluster moves at a critical point show the flaws of a generator, slightly. They need this many times their share.
const CRITICAL_NEED: usize = 5;
/// A stride of cluster moves changes over this many times the spins that a sweep does.
const CLUSTERS: f64 = 3.0;
/// Steps that are far less than a sweep need up to this many times their share.
const SMALL_STEPS_NEED: usize = 40;

/// The bets on each identity and in each direction, of one model or of all together.
#[derive(Default)]
pub(in crate::audit) struct Bets([Bettors; 2 * IDENTITIES.len()]);

impl Bets {
    pub fn standing(&self) -> Vec<Bet> {
        self.0.iter().map(Bettors::standing).collect()
    }
}

fn is_critical(identities: &Identities) -> bool {
    identities.specific_heat().is_some_and(|heat| heat > CRITICAL)
}

/// The long runs on one model.
pub(in crate::audit) struct LongRuns<'a> {
    subject: &'a AuditedModel,
    identities: Identities<'a>,
    bets: Bets,
    stride: Stride,
    runs: usize,
    /// The steps of each of the last runs.
    steps: usize,
}

impl<'a> LongRuns<'a> {
    /// A model whose visits are tallied state by state needs none. A sample without a start is a run of one step.
    pub fn new(subject: &'a AuditedModel, takes_starts: bool) -> Option<Self> {
        let identities =
            (subject.law.is_empty() && subject.potts.q() <= SPINS).then(|| Identities::new(subject))?;
        // A flawed generator ties each step to the last. A reading cuts that tie, since other runs' steps come between.
        let stride = if is_critical(&identities) { USUAL_STRIDE } else { 2 };
        let stride = Stride::new(if takes_starts { stride } else { 1 });
        Some(Self { subject, identities, bets: Bets::default(), stride, runs: 0, steps: 0 })
    }
}

impl Experiment for LongRuns<'_> {
    fn batch(&self, client: &Client) -> Option<Batch> {
        let stride = self.stride.steps;
        let steps = if stride == 1 {
            1
        } else {
            stride * READINGS.max(client.price(self.subject) / stride.min(USUAL_STRIDE))
        };
        Some(Batch { runs: client.doubling(self.subject, self.runs / 2, stride), steps, price: 0 })
    }

    fn run(&mut self, client: &mut Client, Batch { runs, steps, .. }: Batch, pools: &mut Pools) -> Tested {
        let (subject, readings) = (self.subject, steps / self.stride.steps);
        let mut states =
            if steps == 1 { vec![subject.potts.state(0); runs] } else { client.draw(subject, runs) };
        let mut totals = vec![Reading::default(); runs];
        for _ in 0..readings {
            let ends = client.ask(subject, self.stride.steps, &states)?;
            self.stride.observe(subject, &states, &ends);
            ends.iter().zip(&mut totals).for_each(|(state, total)| self.identities.read(state, total));
            states = ends;
        }
        for values in totals {
            for bets in [&mut self.bets, &mut pools.long] {
                let each = bets.0.iter_mut().zip(values.as_flattened());
                each.for_each(|(bettors, sum)| bettors.settle(sum / readings as f64, readings));
            }
        }
        (self.runs, self.steps) = (self.runs + runs, steps);
        if readings > 1 {
            self.stride.adapt(subject);
        }
        Ok(())
    }

    fn bets(&self) -> Vec<Bet> {
        self.bets.standing()
    }

    fn need(&self) -> f64 {
        let Stride { steps, changed, due } = self.stride;
        match steps > 1 && is_critical(&self.identities) && changed as f64 > CLUSTERS * due {
            _ if self.runs < FEWEST_RUNS => f64::INFINITY,
            true => CRITICAL_NEED as f64,
            false => (1 + steps.saturating_sub(USUAL_STRIDE)).min(SMALL_STEPS_NEED) as f64,
        }
    }

    fn fault(&self, bet: usize) -> Fault {
        let (identity, is_high) = (IDENTITIES[bet / 2], bet.is_multiple_of(2));
        let expected = match identity {
            Identity::Energy => "the energy has its exact mean".into(),
            Identity::Variance => "the energy has its exact variance".into(),
            Identity::LocalEnergy => {
                "the energy of a spin has its conditional mean, given the neighbours".into()
            }
            Identity::LocalZeros => format!(
                "the chance of spin {} is its conditional chance, given the neighbours",
                written(&self.subject.asked, 0)
            ),
        };
        // The bets on energies are on minus the energy, which rises with β.
        let is_energy = matches!(identity, Identity::Energy | Identity::LocalEnergy);
        // To first order an e-value exceeds 1 by its tilt times the bias.
        let excess = self.bets.0[bet].excess().ln_1p();
        let (bias, way) =
            (excess / self.identities.tilt(identity), if is_high != is_energy { "high" } else { "low" });
        let (runs, steps) = (self.runs, self.steps);
        let (expected, seen) = match steps {
            1 => (expected, format!("it was too {way} in {runs} samples")),
            _ => (
                format!("throughout a run from a sample of the Gibbs law, {expected}"),
                format!("it was too {way} in {runs} runs, the last of {}", count(steps)),
            ),
        };
        let hint = (bias < SLIGHT).then(|| {
            format!(
                "the bias is only {bias:.3} standard deviations of one state: look at the random number generator, \
                 and at events that are rare"
            )
        });
        Fault::new(Test::Stationarity, self.subject, self.stride.steps, expected, seen).hinting(hint)
    }
}
