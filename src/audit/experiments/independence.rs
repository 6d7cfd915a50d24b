//! Whether runs from equal starts are independent.
//!
//! If runs a, b and c are, and have one law, then "a matches b but not c" and "a matches c but not b" are equally likely,
//! whatever the sampler's law. So a sampler with the wrong law is not blamed here.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{Batch, Experiment, FEWEST_RUNS, Pools};
use crate::audit::Test;
use crate::audit::client::{Client, Fault, Tested, count};
use crate::audit::subject::AuditedModel;
use crate::model::Spin;
use crate::stats::{Bet, multinomial};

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

    /// The triples in which only the suspect matched, and only the control.
    fn coin(&self) -> [usize; 2] {
        [self.suspect - self.both, self.control - self.both]
    }
}

pub(in crate::audit) struct Independence<'a> {
    subject: &'a AuditedModel,
    /// By length, way of matching, and lag. Lag 0 stands for the same place in two requests.
    signs: [[Vec<Signs>; MATCHES.len()]; STEPS.len()],
    runs: usize,
    takes_starts: bool,
}

impl<'a> Independence<'a> {
    pub fn new(subject: &'a AuditedModel, takes_starts: bool) -> Self {
        let signs = STEPS.map(|_| MATCHES.map(|_| vec![Signs::default(); RUNS / 2 + 1]));
        Self { subject, signs, runs: 0, takes_starts }
    }

    /// The models that test independence, the best first, each with its part of the steps: two with pins and two without,
    /// of different q where possible, and the largest.
    pub fn witnesses(subjects: &'a [AuditedModel]) -> Vec<(&'a AuditedModel, f64)> {
        // With far fewer or far more than 12 states, a match between runs is too common or too rare to tell much.
        let mut order: Vec<_> = (0..subjects.len()).collect();
        order.sort_by_key(|&i| {
            subjects[i].potts.state_count().map_or(usize::MAX, |states| states.abs_diff(12))
        });
        let mut chosen = vec![subjects.len() - 1];
        for pinned in [false, true] {
            let kind: Vec<_> =
                order.iter().copied().filter(|&i| subjects[i].model.has_pins() == pinned).collect();
            let other = kind.iter().find(|&&i| subjects[i].potts.q() != subjects[kind[0]].potts.q());
            chosen.extend(kind.first().into_iter().chain(other.or(kind.get(1))));
        }
        order.retain(|i| chosen.contains(i));
        // The best gets half, so that a small budget still makes long requests, which reach far lags.
        let total: f64 = order[1..].iter().map(|&i| subjects[i].weight()).sum();
        let first = if order.len() == 1 { 1.0 } else { 0.5 };
        let part = |i: usize| if i == order[0] { first } else { 0.5 * subjects[i].weight() / total };
        order.iter().map(|&i| (&subjects[i], part(i))).collect()
    }
}

fn worst_lag(signs: &[Signs]) -> (usize, Bet) {
    multinomial::unfairest_coin(signs.iter().map(Signs::coin).enumerate())
}

impl Experiment for Independence<'_> {
    fn batch(&self, client: &Client) -> Option<Batch> {
        let runs = client.doubling(self.subject, self.runs, STEPS[1]).clamp(2, RUNS);
        let steps = if self.takes_starts { STEPS.iter().sum() } else { STEPS.len() };
        Some(Batch { runs, steps: 2 * steps, price: 0 })
    }

    fn run(&mut self, client: &mut Client, batch: Batch, _: &mut Pools) -> Tested {
        let (subject, starts) = (self.subject, vec![self.subject.potts.state(0); batch.runs]);
        for (steps, signs) in STEPS.into_iter().zip(&mut self.signs) {
            let requests = [client.ask(subject, steps, &starts)?, client.ask(subject, steps, &starts)?];
            for (kind, signs) in signs.iter_mut().enumerate() {
                tally(
                    signs,
                    &requests.each_ref().map(|ends| ends.iter().map(|end| key(subject, kind, end)).collect()),
                );
            }
        }
        self.runs += batch.runs;
        Ok(())
    }

    fn need(&self) -> f64 {
        if self.runs < FEWEST_RUNS { f64::INFINITY } else { 1.0 }
    }

    fn bets(&self) -> Vec<Bet> {
        self.signs.as_flattened().iter().map(|signs| worst_lag(signs).1).collect()
    }

    fn fault(&self, bet: usize) -> Fault {
        let (steps, matching) = (STEPS[bet / MATCHES.len()], MATCHES[bet % MATCHES.len()]);
        let signs = &self.signs.as_flattened()[bet];
        // A dependence between all runs may be seen first at any lag, and then shows between neighbours too.
        let (lag, _) = worst_lag(signs);
        let lag = if lag > 1 && worst_lag(&signs[1..2]).1.hindsight > 5.0 { 1 } else { lag };
        let (pairs, hint) = match lag {
            0 => ("runs at the same place in two requests".into(), "the request's seed is not used"),
            1 => (
                "neighbouring runs of a request".into(),
                "runs share random numbers, or one leaks into the next",
            ),
            _ => (
                format!("runs {lag} apart in a request"),
                "threads or blocks of runs share one random stream",
            ),
        };
        let Signs { triples, suspect, control, .. } = signs[lag];
        let after = self.takes_starts.then(|| format!("{} from {}, ", count(steps), self.subject.show(0)));
        let expected = format!("{}{pairs} end {matching} as often as any others", after.unwrap_or_default());
        let seen = format!("{suspect} of {triples} such pairs did, against {control} of {triples} others");
        Fault::new(Test::Independence, self.subject, steps, expected, seen).hinting(Some(hint))
    }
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
    for (lag, signs) in signs.iter_mut().enumerate().take(first.len()) {
        let apart = lag.max(1);
        for block in (0..first.len()).step_by(2 * apart) {
            for i in block..(block + apart).min(first.len() - apart) {
                signs.add(first[i], if lag == 0 { second[i] } else { first[i + lag] }, second[i + apart]);
            }
        }
    }
}
