//! The audit's side of the conversation: seeds, batches, the count of steps, and the test of validity.

use rand::Rng;

use super::auditee::RequestForm;
use super::message::misbehaved;
use super::seeds::Seeds;
use super::subject::{AuditedModel, show, size};
use super::validity::{invalid, wrong_energy};
use super::{Auditee, Request, Test};
use crate::model::{Model, Potts, Spin};
use crate::random::{Seed, Stream};
use crate::{Error, Result, progress};

/// Spins in one request, which bounds its memory.
const REQUEST_SPINS: usize = 1 << 16;
/// Updates of a vertex or an edge in one request, which bounds the wait for its answer.
const REQUEST_WORK: usize = 1 << 19;
/// The most steps that a sample without a start is reckoned to take, in sizing a request.
const BURN_IN_WEIGHT: usize = 16;

/// What a test has to say against a sampler.
#[derive(Debug)]
pub(super) struct Fault {
    pub test: Test,
    pub model: Model,
    pub expected: String,
    pub seen: String,
    /// What the test itself can tell of the cause.
    pub hint: Option<String>,
    /// The steps of the runs that showed it.
    pub steps: usize,
    /// The relative error in β that would explain it, if the test can tell.
    pub beta_error: Option<f64>,
    /// Whether those runs had a request each.
    pub is_alone: bool,
}

impl Fault {
    /// A fault of runs of `steps` steps, with no word of its cause.
    pub fn new(test: Test, subject: &AuditedModel, steps: usize, expected: String, seen: String) -> Self {
        let model = subject.model.clone();
        Self { test, model, expected, seen, hint: None, steps, beta_error: None, is_alone: false }
    }

    pub fn hinting(self, hint: Option<impl Into<String>>) -> Self {
        Self { hint: hint.map(Into::into), ..self }
    }
}

/// Why an audit ends early.
#[derive(Debug)]
pub(super) enum Stop {
    Fault(Box<Fault>),
    Error(Error),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub(super) type Tested<T = ()> = Result<T, Stop>;

pub(super) struct Client<'a> {
    sampler: &'a mut dyn Auditee,
    source: Stream,
    seeds: Seeds,
    pub form: RequestForm,
    /// The sampler's steps so far.
    pub steps: usize,
    /// The same, each weighed by its model's size, and the like for costly exact samples.
    pub work: usize,
}

impl<'a> Client<'a> {
    pub fn new(sampler: &'a mut dyn Auditee, seed: Seed) -> Self {
        let (source, seeds, form) = (seed.stream(), Seeds::default(), RequestForm::default());
        Self { sampler, source, seeds, form, steps: 0, work: 0 }
    }

    /// Goes on as a new client would, except that no request's seed is used twice.
    pub fn reseed(&mut self, seed: Seed) {
        self.source = seed.stream();
        self.seeds.restart();
    }

    /// The audit's own randomness.
    pub fn source(&mut self) -> &mut Stream {
        &mut self.source
    }

    /// The most runs that one request should hold.
    pub fn capacity(&self, model: &Potts, steps: usize) -> usize {
        let steps = self.form.burn_in.map_or(steps, |steps| steps.min(BURN_IN_WEIGHT)).max(1);
        (REQUEST_SPINS / model.graph().vertices()).min(REQUEST_WORK / size(model) / steps).max(1)
    }

    /// Makes one request, and checks only the shape of the answer. There are energies if the form asks for them.
    pub fn exchange(
        &mut self,
        model: &Potts,
        steps: usize,
        starts: &[Vec<Spin>],
    ) -> Result<(Vec<Vec<Spin>>, Vec<f64>)> {
        progress::checkpoint();
        let (runs, RequestForm { with, energies, burn_in }) = (starts.len(), &self.form);
        let seed = self.seeds.take(runs, self.source.0.next_u32());
        let (request, spent) = match *burn_in {
            Some(steps) => (Request { model, steps, seed, starts: &[], runs: Some(runs), with }, runs),
            None => (Request { model, steps, seed, starts, runs: None, with }, steps * runs),
        };
        let (states, reported) = match energies {
            true => self.sampler.answer_with_energies(&request)?,
            false => (self.sampler.answer(&request)?, Vec::new()),
        };
        request.check_shape(&states, energies.then_some(&reported)).map_err(misbehaved)?;
        self.steps += spent;
        self.work += spent * size(model);
        Ok((states, reported))
    }

    /// Makes one request, and tests each state on its own.
    pub fn ask(
        &mut self,
        subject: &AuditedModel,
        steps: usize,
        starts: &[Vec<Spin>],
    ) -> Tested<Vec<Vec<Spin>>> {
        let model = &subject.asked;
        let (states, reported) = self.exchange(model, steps, starts)?;
        for (start, end) in starts.iter().zip(&states) {
            if let Some((expected, mut seen, hint)) = invalid(model, end) {
                if self.form.burn_in.is_none() {
                    seen += &format!(", {} from {}", count(steps), show(model, start));
                }
                return Err(Fault::new(Test::Validity, subject, steps, expected, seen).hinting(hint).into());
            }
        }
        match wrong_energy(model, &states, &reported) {
            Some((expected, seen)) => Err(Fault::new(Test::Energy, subject, steps, expected, seen).into()),
            None => Ok(states),
        }
    }

    /// Independent exact samples. Costly ones count as work.
    pub fn draw(&mut self, subject: &AuditedModel, count: usize) -> Vec<Vec<Spin>> {
        self.work += count * subject.price().unwrap_or(0.0) as usize * subject.size();
        subject.draw(count, &mut self.source)
    }

    /// Makes `runs` runs from states drawn by `start`, and hands each batch of starts and ends to `observe`.
    pub fn run(
        &mut self,
        subject: &AuditedModel,
        (runs, steps): (usize, usize),
        mut start: impl FnMut(&mut Stream) -> Vec<Spin>,
        mut observe: impl FnMut(&[Vec<Spin>], &[Vec<Spin>]),
    ) -> Tested {
        let capacity = self.capacity(&subject.potts, steps);
        for done in (0..runs).step_by(capacity) {
            let starts: Vec<_> = (0..capacity.min(runs - done)).map(|_| start(&mut self.source)).collect();
            observe(&starts, &self.ask(subject, steps, &starts)?);
        }
        Ok(())
    }
}

/// "1 step", "2 steps".
pub(super) fn count(steps: usize) -> String {
    format!("{steps} step{}", if steps == 1 { "" } else { "s" })
}

/// "31 of 200 runs (0.155)".
pub(super) fn share(hits: usize, runs: usize) -> String {
    format!("{hits} of {runs} runs ({})", chance(hits as f64 / runs as f64))
}

/// A probability, to about four digits.
pub(super) fn chance(p: f64) -> String {
    if p > 0.0 && p < 0.001 { format!("{p:.2e}") } else { format!("{p:.4}") }
}
