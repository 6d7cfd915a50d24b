//! Small biases on large models, by long runs from exact samples.
//!
//! Under a right sampler every state of such a run has the Gibbs law. So the mean of an [e-value](identities) along
//! the run is an e-value too, whatever the correlations, and those of different runs are independent. The mean has
//! far less noise than one state, and a bias that a step adds only slowly has time to build up.

mod identities;
mod moments;
mod torus;

use identities::{IDENTITIES, Identities, Identity, Reading};

use super::Test;
use super::client::{Client, Fault, Tested, count};
use super::message::written;
use super::subject::AuditedModel;
use crate::model::Spin;
use crate::stats::e_values::Bettors;
use crate::stats::{Alpha, least};

/// The most spins of a model that gets long runs: reading a state takes time in proportion to q.
const SPINS: usize = 64;
/// A bias under this many standard deviations is small.
const SLIGHT: f64 = 0.05;
/// No run is shortened to fewer readings than this, since its exact start would cost more than its steps.
const BRIEF: usize = 32;
/// The specific heat of a vertex on the critical torus of side 10. It grows as the logarithm of the side.
const CRITICAL: f64 = 1.25;

/// The bets on each identity and in each direction, of one model or of all together.
#[derive(Default)]
pub(super) struct Bets([[Bettors; 2]; IDENTITIES.len()]);

impl Bets {
    fn all(&self) -> &[Bettors] {
        self.0.as_flattened()
    }

    fn settle(&mut self, e_values: &[f64], readings: usize) {
        let all = self.0.as_flattened_mut().iter_mut();
        all.zip(e_values).for_each(|(bettors, &value)| bettors.settle(value, readings));
    }

    /// The number of a bet that has won.
    fn winner(&self, alpha: Alpha) -> Option<usize> {
        self.all().iter().position(|bettors| alpha.split(self.all().len()).rejects(bettors.ln_tail()))
    }

    /// Tests the bets of all models together, and blames the model that gave the most evidence.
    pub fn test<'a>(&self, models: impl Iterator<Item = &'a LongRuns<'a>>, alpha: Alpha) -> Tested {
        let Some(bet) = self.winner(alpha) else { return Ok(()) };
        least(models.map(|runs| (runs, runs.bets.all()[bet].ln_tail()))).map_or(Ok(()), |(runs, _)| {
            let mut fault = runs.fault(bet);
            fault.seen += ", and the evidence is that of all models together";
            Err(fault.into())
        })
    }
}

/// How a run is read: `readings` times, every `stride` steps.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    pub readings: usize,
    pub stride: usize,
}

impl Schedule {
    pub fn steps(self) -> usize {
        self.readings * self.stride
    }
}

/// The long runs on one model.
pub(super) struct LongRuns<'a> {
    subject: &'a AuditedModel,
    identities: Identities<'a>,
    bets: Bets,
    /// The false-alarm rate of this model's bets, however often they are read.
    alpha: Alpha,
    pub runs: usize,
    /// Those of all runs together.
    pub readings: usize,
    /// That of the last runs.
    pub schedule: Schedule,
    /// The sum over runs of each identity's mean slope.
    slopes: [f64; IDENTITIES.len()],
}

impl<'a> LongRuns<'a> {
    /// A model whose visits are tallied state by state needs none.
    pub fn new(subject: &'a AuditedModel, alpha: Alpha) -> Option<Self> {
        (subject.law.is_empty() && subject.potts.q() <= SPINS).then(|| Self {
            subject,
            identities: Identities::new(subject),
            bets: Bets::default(),
            alpha,
            runs: 0,
            readings: 0,
            schedule: Schedule { readings: 1, stride: 1 },
            slopes: Default::default(),
        })
    }

    /// Adds and tests `runs` runs. They use up `spare`, which holds independent exact samples, before any is drawn.
    pub fn extend(
        &mut self,
        client: &mut Client,
        (runs, schedule): (usize, Schedule),
        spare: &mut Vec<Vec<Spin>>,
        pool: &mut Bets,
    ) -> Tested {
        let (subject, capacity) = (self.subject, client.capacity(&self.subject.potts, schedule.stride));
        for done in (0..runs).step_by(capacity) {
            let batch = capacity.min(runs - done);
            let mut states = spare.split_off(spare.len().saturating_sub(batch));
            match client.form.burn_in {
                Some(_) => states.resize(batch, subject.potts.state(0)),
                None => states.append(&mut client.draw(subject, batch - states.len())),
            }
            let mut totals = vec![Reading::default(); batch];
            for _ in 0..schedule.readings {
                states = client.ask(subject, schedule.stride, &states)?;
                states.iter().zip(&mut totals).for_each(|(state, total)| self.identities.read(state, total));
            }
            for Reading { values, slopes } in totals {
                let mean = |sum: f64| sum / schedule.readings as f64;
                let e_values = values.map(|pair| pair.map(mean));
                self.bets.settle(e_values.as_flattened(), schedule.readings);
                pool.settle(e_values.as_flattened(), schedule.readings);
                self.slopes.iter_mut().zip(slopes).for_each(|(total, slope)| *total += mean(slope));
            }
            (self.runs, self.schedule) = (self.runs + batch, schedule);
            self.readings += batch * schedule.readings;
            if let Some(bet) = self.bets.winner(self.alpha) {
                return Err(self.fault(bet).into());
            }
        }
        Ok(())
    }

    /// The largest bias seen, in standard errors.
    pub fn score(&self) -> f64 {
        self.bets.all().iter().map(Bettors::score).fold(0.0, f64::max)
    }

    /// The schedule on which further runs would prove that bias soonest. Each run is one bet, so once the bias
    /// stands clear of a run's noise, more runs are worth more than longer ones.
    pub fn schedule_of_proof(&self) -> Schedule {
        let suspect = self.bets.all().iter().max_by(|a, b| a.score().total_cmp(&b.score()));
        let ample = suspect.map_or(0.0, Bettors::ample_length) as usize;
        Schedule { readings: ample.max(BRIEF).min(self.schedule.readings), ..self.schedule }
    }

    /// Whether the model is so near a critical point that its specific heat is the sharpest test.
    pub fn is_critical(&self) -> bool {
        self.identities.specific_heat().is_some_and(|heat| heat > CRITICAL)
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
        let excess = self.bets.all()[bet].excess().ln_1p();
        let (bias, way) =
            (excess / self.identities.tilt(identity), if is_high != is_energy { "high" } else { "low" });
        let (runs, steps) = (self.runs, self.schedule.steps());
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
        let error = excess * runs as f64 / self.slopes[bet / 2];
        let beta_error = is_energy.then_some(if is_high { error } else { -error });
        let fault = Fault::new(Test::Stationarity, self.subject, self.schedule.stride, expected, seen);
        Fault { beta_error, ..fault.hinting(hint) }
    }
}
