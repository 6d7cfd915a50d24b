//! Whether runs from equal starts are independent.
//!
//! If runs a, b and c are, then "a matches b but not c" and "a matches c but not b" are equally likely,
//! whatever the sampler's law. So a sampler with the wrong law is not blamed here.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::Test;
use super::client::{Client, Fault, Tested, count};
use super::subject::AuditedModel;
use crate::model::Spin;
use crate::stats::{Alpha, binomial};

/// The steps of a run.
const STEPS: [usize; 2] = [1, 2];
/// The most runs in a request. Every lag up to half of it is tested.
const RUNS: usize = 1024;
/// The ways in which two runs can match. The second sees shared bonds under independent colours.
const MATCHES: [&str; 2] = ["in the same state", "with the same agreeing edges"];

/// The counts of one sign test.
#[derive(Clone, Copy, Default)]
struct Signs {
    triples: usize,
    suspect: usize,
    control: usize,
    both: usize,
}

impl Signs {
    fn add(&mut self, a: u64, b: u64, c: u64) {
        self.triples += 1;
        self.suspect += usize::from(a == b);
        self.control += usize::from(a == c);
        self.both += usize::from(a == b && a == c);
    }

    fn ln_tail(&self) -> f64 {
        binomial::ln_tail(self.suspect + self.control - 2 * self.both, 0.5, self.suspect - self.both)
    }
}

/// The models that test independence, each with its part of the steps: two with pins and two without, of
/// different q where possible, and the largest. `weights` are the models' parts of the whole budget.
pub(super) fn witnesses<'a>(subjects: &'a [AuditedModel], weights: &[f64]) -> Vec<(&'a AuditedModel, f64)> {
    // With far fewer or far more than 12 states, a match between runs is too common or too rare to tell much.
    let mut order: Vec<_> = (0..subjects.len()).collect();
    order.sort_by_key(|&i| subjects[i].potts.state_count().map_or(usize::MAX, |states| states.abs_diff(12)));
    let mut chosen = vec![subjects.len() - 1];
    for pinned in [false, true] {
        let kind: Vec<_> =
            order.iter().copied().filter(|&i| subjects[i].model.has_pins() == pinned).collect();
        let other = kind.iter().find(|&&i| subjects[i].potts.q() != subjects[kind[0]].potts.q());
        chosen.extend(kind.first().into_iter().chain(other.or(kind.get(1))));
    }
    order.retain(|i| chosen.contains(i));
    // The best gets half, so that a small budget still makes long requests, which reach far lags.
    let total: f64 = order[1..].iter().map(|&i| weights[i]).sum();
    let first = if order.len() == 1 { 1.0 } else { 0.5 };
    let part = |i: usize| if i == order[0] { first } else { 0.5 * weights[i] / total };
    order.iter().map(|&i| (&subjects[i], part(i))).collect()
}

/// Spends at most `budget` steps on `subject`.
pub(super) fn test(client: &mut Client, subject: &AuditedModel, budget: usize, alpha: Alpha) -> Tested {
    let cost: usize = STEPS.iter().sum();
    let affordable = budget / (3 * cost);
    let runs = affordable.min(RUNS).min(client.capacity(&subject.potts, STEPS[1]).max(2));
    let blocks = if runs == 0 { 0 } else { budget / ((2 * runs + 1) * cost) };
    let alpha = alpha.split(blocks * STEPS.len() * MATCHES.len() * (runs / 2 + 1));
    let starts = vec![subject.potts.state(0); runs];
    // Lag 0 stands for the same place in two requests.
    let mut signs = STEPS.map(|_| MATCHES.map(|_| vec![Signs::default(); runs / 2 + 1]));
    for _ in 0..blocks {
        for (steps, signs) in STEPS.into_iter().zip(&mut signs) {
            let first = client.ask(subject, steps, &starts)?;
            // A request of another shape between the two, so that an answer printed twice is seen as such.
            client.ask(subject, steps, &starts[..1])?;
            let second = client.ask(subject, steps, &starts)?;
            for (kind, signs) in signs.iter_mut().enumerate() {
                let keys = |states: &[Vec<Spin>]| states.iter().map(|end| key(subject, kind, end)).collect();
                tally(signs, &[keys(&first), keys(&second)]);
                if let Some(lag) = signs.iter().position(|signs| alpha.rejects(signs.ln_tail())) {
                    let steps = client.form.burn_in.is_none().then_some(steps);
                    return Err(fault(subject, steps, MATCHES[kind], lag, signs).into());
                }
            }
        }
    }
    Ok(())
}

/// A number that is equal for runs that match. A collision only blunts the test.
fn key(subject: &AuditedModel, kind: usize, spins: &[Spin]) -> u64 {
    let agreeing = subject.potts.graph().edges().iter().map(|&[a, b]| spins[a] == spins[b]);
    match kind {
        0 => FixedState::default().hash_one(spins),
        _ => FixedState::default().hash_one(agreeing.collect::<Vec<_>>()),
    }
}

/// No run is in two triples of one lag, so the signs of a lag are independent.
fn tally(signs: &mut [Signs], [first, second]: &[Vec<u64>; 2]) {
    for (lag, signs) in signs.iter_mut().enumerate() {
        let apart = lag.max(1);
        for block in (0..first.len()).step_by(2 * apart) {
            for i in block..(block + apart).min(first.len() - apart) {
                signs.add(first[i], if lag == 0 { second[i] } else { first[i + lag] }, second[i + apart]);
            }
        }
    }
}

/// `steps` is `None` for a sampler that takes no start.
fn fault(subject: &AuditedModel, steps: Option<usize>, matching: &str, lag: usize, signs: &[Signs]) -> Fault {
    let pairs = match lag {
        0 => "runs at the same place in two requests".into(),
        1 => "neighbouring runs of a request".into(),
        _ => format!("runs {lag} apart in a request"),
    };
    let hint = match lag {
        0 => "the request's seed is not used",
        // A dependence between all runs may be seen first at any lag.
        _ if signs[1].ln_tail() < -5.0 => "runs share random numbers, or one leaks into the next",
        _ => "threads or blocks of runs share one random stream",
    };
    let Signs { triples, suspect, control, .. } = signs[lag];
    let after = steps.map_or(String::new(), |steps| format!("{} from {}, ", count(steps), subject.show(0)));
    let expected = format!("{after}{pairs} end {matching} as often as any others");
    let seen = format!("{suspect} of {triples} such pairs did, against {control} of {triples} others");
    Fault::new(Test::Independence, subject, steps.unwrap_or(1), expected, seen).hinting(Some(hint))
}
