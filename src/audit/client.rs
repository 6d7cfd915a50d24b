//! The audit's side of the conversation: seeds, batches, the count of steps, and the test of validity.

use std::time::Instant;

use rand::Rng;

use super::auditee::RequestForm;
use super::experiments::Batch;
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
    /// Whether those runs had a request each.
    pub is_seeded: bool,
}

impl Fault {
    /// A fault of runs of `steps` steps, with no word of its cause.
    pub fn new(test: Test, subject: &AuditedModel, steps: usize, expected: String, seen: String) -> Self {
        let model = subject.model.clone();
        Self { test, model, expected, seen, hint: None, steps, is_seeded: false }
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
    Deadline,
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
    pub seeds: Seeds,
    pub form: RequestForm,
    /// No request is made after it.
    pub deadline: Option<Instant>,
    /// The sampler's steps so far.
    pub steps: usize,
    /// The same, each weighed by its model's size, and the like for costly exact samples.
    pub work: usize,
}

impl<'a> Client<'a> {
    pub fn new(sampler: &'a mut dyn Auditee, seed: Seed) -> Self {
        let (source, seeds, form) = (seed.stream(), Seeds::default(), RequestForm::default());
        Self { sampler, source, seeds, form, deadline: None, steps: 0, work: 0 }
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
        let most = (REQUEST_SPINS / model.graph().vertices()).min(REQUEST_WORK / size(model) / steps);
        self.form.runs.unwrap_or(most.max(1))
    }

    /// The runs of a request that doubles those `done`, as far as one can.
    pub fn doubling(&self, subject: &AuditedModel, done: usize, steps: usize) -> usize {
        self.form.runs.unwrap_or(done.clamp(1, self.capacity(&subject.potts, steps)))
    }

    /// The sampler's steps in `batch`, with those of the runs that only fill a request.
    pub fn steps_of(&self, batch: Batch) -> usize {
        batch.runs.next_multiple_of(self.form.runs.unwrap_or(1)) * batch.steps
    }

    /// The steps that take as long as an exact sample, if they are many.
    pub fn price(&self, subject: &AuditedModel) -> usize {
        subject.price().unwrap_or(0.0) as usize / self.form.burn_in.unwrap_or(1)
    }

    /// Makes one request, and checks only the shape of the answer. There are energies if the form asks for them.
    pub fn exchange(
        &mut self,
        model: &Potts,
        steps: usize,
        starts: &[Vec<Spin>],
    ) -> Result<(Vec<Vec<Spin>>, Vec<f64>)> {
        progress::checkpoint();
        let RequestForm { with, energies, burn_in, runs } = &self.form;
        let (wanted, runs) = (starts.len(), runs.unwrap_or(starts.len()));
        let filled =
            Vec::from_iter(starts.iter().cycle().take(if runs > wanted { runs } else { 0 }).cloned());
        let starts = if runs > wanted { &filled } else { starts };
        let seed = self.seeds.take(runs, self.source.0.next_u32());
        let (request, spent) = match *burn_in {
            Some(steps) => (Request { model, steps, seed, starts: &[], runs: Some(runs), with }, runs),
            None => (Request { model, steps, seed, starts, runs: None, with }, steps * runs),
        };
        let (mut states, reported) = match energies {
            true => self.sampler.answer_with_energies(&request)?,
            false => (self.sampler.answer(&request)?, Vec::new()),
        };
        request.check_shape(&states, energies.then_some(&reported)).map_err(misbehaved)?;
        self.steps += spent;
        self.work += spent * size(model);
        states.truncate(wanted);
        Ok((states, reported))
    }

    /// The end of a run from each of `starts`, in as many requests as that takes. Each state is tested on its own.
    pub fn ask(
        &mut self,
        subject: &AuditedModel,
        steps: usize,
        starts: &[Vec<Spin>],
    ) -> Tested<Vec<Vec<Spin>>> {
        let (model, mut ends) = (&subject.asked, Vec::with_capacity(starts.len()));
        for starts in starts.chunks(self.capacity(model, steps)) {
            if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Stop::Deadline);
            }
            let (mut states, reported) = self.exchange(model, steps, starts)?;
            for (start, end) in starts.iter().zip(&states) {
                if let Some((expected, mut seen, hint)) = invalid(model, end) {
                    if self.form.burn_in.is_none() {
                        seen += &format!(", {} from {}", count(steps), show(model, start));
                    }
                    return Err(Fault::new(Test::Validity, subject, steps, expected, seen)
                        .hinting(Some(hint))
                        .into());
                }
            }
            if let Some((expected, seen)) = wrong_energy(model, &states, &reported) {
                return Err(Fault::new(Test::Energy, subject, steps, expected, seen).into());
            }
            ends.append(&mut states);
        }
        Ok(ends)
    }

    /// Independent exact samples. Costly ones count as work.
    pub fn draw(&mut self, subject: &AuditedModel, count: usize) -> Vec<Vec<Spin>> {
        self.work += count * subject.price().unwrap_or(0.0) as usize * subject.size();
        subject.draw(count, &mut self.source)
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
