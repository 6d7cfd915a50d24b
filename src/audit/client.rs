//! The audit's side of the conversation: seeds, batches, the count of steps, and the test of validity.

use rand::Rng;

use super::seeds::Seeds;
use super::subject::{Subject, show};
use super::{Auditee, Request, Test};
use crate::Error;
use crate::model::{Model, Spin};
use crate::random::{Seed, Stream};

/// Spins in one request, which bounds its memory.
const REQUEST_SPINS: usize = 1 << 16;
/// Updates of a vertex or an edge in one request, which bounds the wait for its answer.
const REQUEST_WORK: usize = 1 << 19;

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
}

impl Fault {
    /// A fault of runs of `steps` steps, with no word of its cause.
    pub fn new(test: Test, subject: &Subject, steps: usize, expected: String, seen: String) -> Self {
        Self { test, model: subject.model.clone(), expected, seen, hint: None, steps, beta_error: None }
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
    /// The sampler's steps so far.
    pub steps: usize,
    /// The same, each weighed by its model's size.
    pub work: usize,
}

impl<'a> Client<'a> {
    pub fn new(sampler: &'a mut dyn Auditee, seed: Seed) -> Self {
        Self { sampler, source: seed.stream(), seeds: Seeds::default(), steps: 0, work: 0 }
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

    /// The most starts that one request should hold.
    pub fn capacity(subject: &Subject, steps: usize) -> usize {
        (REQUEST_SPINS / subject.potts.graph().vertices()).min(REQUEST_WORK / subject.size() / steps).max(1)
    }

    /// Makes one request.
    pub fn ask(&mut self, subject: &Subject, steps: usize, starts: &[Vec<Spin>]) -> Tested<Vec<Vec<Spin>>> {
        let seed = self.seeds.take(starts.len(), self.source.0.next_u32());
        let request = Request { model: &subject.potts, steps, seed, starts };
        let states = self.sampler.answer(&request)?;
        request.check_shape(&states).map_err(|what| Error::Sampler(format!("the sampler {what}")))?;
        self.steps += steps * starts.len();
        self.work += steps * starts.len() * subject.size();
        starts.iter().zip(&states).try_for_each(|(start, end)| validate(subject, steps, start, end))?;
        Ok(states)
    }

    /// Makes `runs` runs from states drawn by `start`, and hands each batch of starts and ends to `observe`.
    pub fn run(
        &mut self,
        subject: &Subject,
        (runs, steps): (usize, usize),
        mut start: impl FnMut(&mut Stream) -> Vec<Spin>,
        mut observe: impl FnMut(&[Vec<Spin>], &[Vec<Spin>]),
    ) -> Tested {
        let capacity = Self::capacity(subject, steps);
        for done in (0..runs).step_by(capacity) {
            let starts: Vec<_> = (0..capacity.min(runs - done)).map(|_| start(&mut self.source)).collect();
            observe(&starts, &self.ask(subject, steps, &starts)?);
        }
        Ok(())
    }
}

fn validate(subject: &Subject, steps: usize, start: &[Spin], end: &[Spin]) -> Tested {
    let (q, graph) = (subject.potts.q(), subject.potts.graph());
    let wrong = |u: usize| end[u] >= q || graph.pin(u).is_some_and(|pin| pin != end[u]);
    let Some(u) = (0..end.len()).find(|&u| wrong(u)) else { return Ok(()) };
    let expected = match graph.pin(u) {
        Some(pin) => format!("vertex {u} is pinned, and keeps spin {pin}"),
        None => format!("every spin lies between 0 and {}", q - 1),
    };
    let spin = end[u].cast_signed();
    let hint = match spin {
        -1 => Some("spins are numbered from 0, so an Ising spin s = ±1 is (s + 1)/2"),
        _ if end[u] == q => Some("spins are numbered from 0 to q − 1, not from 1 to q"),
        _ if end[u] < q => Some("a pinned vertex is updated, alone or with its cluster"),
        _ => None,
    };
    let seen = format!("vertex {u} has spin {spin} in {}, {} from {}", show(end), count(steps), show(start));
    Err(Fault::new(Test::Validity, subject, steps, expected, seen).hinting(hint).into())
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
