//! Forgetting on a model of any size: from far-apart [starts], a run must meet some goal.
//!
//! A goal that one run meets is settled, and the runs double in length while goals stay open. Once the [plain] chains
//! often meet such a goal in a tenth of the steps, it goes to trial. The sampler is taken to meet it at least half as
//! often as the slowest of them, whose chance is ρ. So if r is that chain's share of hits in fresh runs, a bet that pays
//! 1 + r/2 for a miss, and nothing for a hit, has a mean of at most (1 + ρ/2)(1 − ρ/2) ≤ 1.

use super::plain::{self, PLAIN_STEPS};
use super::starts::{self, Event, Goal};
use super::{Batch, Experiment, Pools};
use crate::audit::client::{Client, Fault, Tested, count};
use crate::audit::subject::{AuditedModel, show};
use crate::audit::{Setting, Test};
use crate::random::Stream;
use crate::stats::Bet;

/// A trial is worth its runs if each plain chain meets the goal in this share of its own.
const OFTEN: f64 = 0.3;
/// Goals are given up at this many times K steps, unless the plain chains have not yet had a few sweeps.
const PATIENCE: usize = 64;
/// The goals that are open at once.
const WAVE: usize = 64;

/// What a sampler was seen to do on a model.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(in crate::audit) enum Progress {
    /// No count left its start.
    Stuck,
    /// Some count moved toward its mean.
    Moved,
    /// Each count that started at an extreme went most of the way.
    Arrived,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Counts,
    Vertices,
    Traps,
}

/// The runs of the first open goal that have all missed it, and the logarithm of the wealth that they have brought.
#[derive(Clone, Copy, Default)]
struct Trial {
    misses: usize,
    ln_wealth: f64,
}

pub(in crate::audit) struct Goals<'a> {
    subject: &'a AuditedModel,
    kind: Kind,
    /// They are drawn by the first batch.
    waiting: Option<Vec<Goal>>,
    open: Vec<Goal>,
    has_moved: bool,
    has_given_up: bool,
    mix_steps: usize,
    doublings: u32,
    trial: Option<Trial>,
    /// The j-th trial starts with a wealth of 1/(j(j + 1)), and these add up to 1.
    trials: usize,
}

impl<'a> Goals<'a> {
    pub fn all(subject: &'a AuditedModel, mix_steps: usize) -> [Self; 3] {
        [Kind::Counts, Kind::Vertices, Kind::Traps].map(|kind| Self {
            subject,
            kind,
            waiting: None,
            open: Vec::new(),
            has_moved: false,
            has_given_up: false,
            mix_steps,
            doublings: 0,
            trial: None,
            trials: 0,
        })
    }

    /// The steps of a run, from 1 through K to its multiples. A run is one request, since a sampler that goes through
    /// the vertices in a fixed order begins again with each.
    fn steps(&self) -> usize {
        self.mix_steps << self.doublings >> self.mix_steps.ilog2()
    }

    fn plain_steps(&self) -> usize {
        self.steps() * PLAIN_STEPS / self.mix_steps
    }

    /// Whether the plain chains have had so many sweeps before this length.
    fn is_past(&self, sweeps: usize) -> bool {
        self.plain_steps() >= 2 * (sweeps * self.subject.potts.graph().vertices()).max(PLAIN_STEPS)
    }

    fn chances<'b>(&'b self, goal: &'b Goal, source: &'b mut Stream) -> impl Iterator<Item = f64> + 'b {
        plain::chances(
            self.subject,
            &goal.start,
            self.plain_steps(),
            |end| goal.is_met(self.subject, end),
            source,
        )
    }

    /// Runs once for each open goal. If that settles little, one goes to trial or else the runs grow.
    fn screen(&mut self, client: &mut Client) -> Tested {
        let asked = |goals: &[Goal]| goals.iter().map(Goal::len).sum::<usize>();
        let (before, starts) =
            (asked(&self.open), Vec::from_iter(self.open.iter().map(|goal| goal.start.clone())));
        let ends = client.ask(self.subject, self.steps(), &starts)?;
        self.open =
            self.open.drain(..).zip(&ends).filter_map(|(goal, end)| goal.after(self.subject, end)).collect();
        self.has_moved |= asked(&self.open) < before;
        if 4 * asked(&self.open) <= 3 * before {
            return Ok(());
        }
        // Any order of the vertices must have had the time to come to each of them, and more than once.
        let least = if self.kind == Kind::Vertices { self.subject.potts.graph().vertices() / 2 } else { 0 };
        let is_due = self.plain_steps() >= least.max(PLAIN_STEPS);
        self.open.iter_mut().filter(|_| is_due).for_each(|goal| goal.narrow(self.subject, client.source()));
        let is_fair =
            |goal: &Goal| is_due && goal.is_owed && self.chances(goal, client.source()).all(|r| r >= OFTEN);
        if let Some(fair) = self.open.iter().position(is_fair) {
            self.open.swap(0, fair);
            (self.trial, self.trials) = (Some(Trial::default()), self.trials + 1);
        } else if self.steps() >= PATIENCE * self.mix_steps && self.is_past(2) {
            (self.open, self.has_given_up) = (Vec::new(), true);
        } else {
            self.doublings += 1;
        }
        Ok(())
    }

    fn try_first(&mut self, client: &mut Client, mut trial: Trial, runs: usize) -> Tested {
        let (subject, goal) = (self.subject, &self.open[0]);
        let ends = client.ask(subject, self.steps(), &vec![goal.start.clone(); runs])?;
        if let Some(end) = ends.iter().find(|end| goal.is_met(subject, end)) {
            let rest = self.open.remove(0).after(subject, end);
            self.open.extend(rest);
            (self.trial, self.has_moved) = (None, true);
            return Ok(());
        }
        for _ in 0..runs {
            trial.ln_wealth += (self.chances(goal, client.source()).fold(1.0, f64::min) / 2.0).ln_1p();
        }
        self.trial = Some(Trial { misses: trial.misses + runs, ..trial });
        Ok(())
    }
}

impl Experiment for Goals<'_> {
    fn batch(&self, client: &Client) -> Option<Batch> {
        let (steps, price) = (self.steps(), 0);
        // A trial needs some dozens of runs, and doubling would waste as many.
        let runs =
            self.trial.map_or(self.open.len(), |it| client.doubling(self.subject, it.misses / 4, steps));
        (runs > 0 || self.waiting.is_none()).then_some(Batch { runs, steps, price })
    }

    fn run(&mut self, client: &mut Client, batch: Batch, _: &mut Pools) -> Tested {
        match self.trial {
            Some(trial) => self.try_first(client, trial, batch.runs)?,
            None => self.screen(client)?,
        }
        let waiting = self.waiting.get_or_insert_with(|| match self.kind {
            Kind::Counts => starts::counts(self.subject, client.source()),
            Kind::Vertices => starts::vertices(self.subject, client.source()),
            Kind::Traps => starts::traps(self.subject, client.source()),
        });
        if self.open.is_empty() {
            (self.open, self.doublings) = (waiting.split_off(waiting.len().saturating_sub(WAVE)), 0);
        }
        Ok(())
    }

    fn bets(&self) -> Vec<Bet> {
        let (hindsight, j) = (self.trial.unwrap_or_default().ln_wealth, self.trials.max(1) as f64);
        vec![Bet { ln_tail: (j * (j + 1.0)).ln() - hindsight, hindsight }]
    }

    fn fault(&self, _: usize) -> Fault {
        let (subject, steps, goal) = (self.subject, self.steps(), &self.open[0]);
        let slow = format!("if the chain is only slow, raise {}", Setting::MixSteps.quoted());
        let (event, hint) = match goal.event {
            Event::Count { tally, from, change } => {
                let (way, bound) = if change > 0 { ("rises", "more") } else { ("falls", "less") };
                let (name, to, mean) = (subject.name(tally), from + change, subject.moments(tally).mean);
                let hint = match self.kind {
                    Kind::Traps => {
                        "this start is a trap, as when a sweep in a fixed order takes every free move"
                    }
                    _ if self.has_moved => {
                        "something is conserved, some vertices are never updated, or `steps` is not honoured"
                    }
                    _ => "no count ever moved toward its mean",
                };
                (
                    format!(
                        "{name} often {way} from {from} to {to} or {bound}, toward its mean of about {mean:.1}"
                    ),
                    hint.into(),
                )
            }
            Event::Change(ref all) => {
                let (event, which) = match all[..] {
                    [first, .., last] => (
                        format!("one of {} vertices", all.len()),
                        format!("{} vertices, from {first} to {last}, are", all.len()),
                    ),
                    _ => (format!("vertex {}", all[0]), format!("vertex {} is", all[0])),
                };
                let hint = format!(
                    "{which} never updated, as when a loop stops short or a random site misses part of the range"
                );
                (format!("{event} often leaves the spin that is least likely among its neighbours"), hint)
            }
        };
        let expected = format!("{} from {}, {event}", count(steps), show(&subject.potts, &goal.start));
        let seen = format!(
            "it did in none of {} runs, though it does in {} steps of Metropolis at one site or of Wolff, so the chain is \
             reducible, periodic, or slower than {steps} steps",
            self.trial.unwrap_or_default().misses,
            self.plain_steps(),
        );
        Fault::new(Test::Forgetting, subject, steps, expected, seen).hinting(Some(format!("{hint}; {slow}")))
    }

    fn need(&self) -> f64 {
        let sweeps = if self.kind == Kind::Vertices { 2 } else { 0 };
        if self.trial.is_some() || !self.is_past(sweeps) { f64::INFINITY } else { 1.0 }
    }

    /// No budget excuses a sampler, or a vertex on trial, that has not moved at all.
    fn is_urgent(&self) -> bool {
        match self.kind {
            Kind::Counts => !self.has_moved,
            Kind::Vertices => self.trial.is_some(),
            Kind::Traps => false,
        }
    }

    fn doubt(&self) -> Option<&'static str> {
        let is_open = self.kind == Kind::Vertices && !self.open.is_empty() && !self.is_past(2);
        let trial = self.trial.map(|_| "the end of a trial of a goal that no run has met");
        is_open.then_some("vertices that were never seen to change").or(trial)
    }

    fn progress(&self) -> Option<Progress> {
        (self.kind == Kind::Counts).then_some(match self.open.is_empty() && !self.has_given_up {
            _ if !self.has_moved => Progress::Stuck,
            true => Progress::Arrived,
            false => Progress::Moved,
        })
    }
}
