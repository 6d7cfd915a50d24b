//! Forgetting on a model of any size: from far-apart starts, counts must approach their exact means.
//!
//! How soon depends on the model, so the [plain chains](pace) set the pace. A goal that a run meets is
//! settled, and a right sampler meets most in a few short runs. Only the rest go to trial, on fresh runs.

use rand::seq::SliceRandom;

use super::client::{Client, Fault, Tested, count};
use super::pace::{self, PLAIN_STEPS, SHALLOW};
use super::subject::{AuditedModel, Tally, show};
use super::{Setting, Test};
use crate::model::{Potts, Spin};
use crate::random::{Source, Stream};
use crate::stats::Alpha;

/// The steps of the sampler and of the plain chains are multiplied by each of these in turn, for goals that take longer.
const PATIENCE: [usize; 3] = [1, 8, 64];
/// The sampler must meet a fair goal with this chance.
const CHANCE: f64 = 0.125;
/// The part of the way to its mean that a count must go for the far goal.
const FAR: f64 = 0.75;
/// A count that starts nearer than this to its mean has nowhere to go.
const APART: f64 = 0.25;

/// What a sampler was seen to do on a model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Progress {
    /// No count left its start.
    #[default]
    Stuck,
    /// Some count moved toward its mean.
    Moved,
    /// Each count that started at an extreme went most of the way.
    Arrived,
}

/// That a run changes a count by some amount in the direction of its mean.
#[derive(Clone, Copy, PartialEq)]
struct Goal {
    /// The number of the start.
    start: usize,
    tally: Tally,
    from: isize,
    /// The least change, with its sign.
    change: isize,
    /// Whether missing it can be a fault. Otherwise it is only watched.
    owed: bool,
}

impl Goal {
    fn is_met(&self, subject: &AuditedModel, end: &[Spin]) -> bool {
        let change = subject.count(self.tally, end) - self.from;
        change * self.change.signum() >= self.change.abs()
    }
}

pub(super) struct Approach<'a> {
    subject: &'a AuditedModel,
    starts: Vec<Vec<Spin>>,
    /// The goals that no run has met.
    open: Vec<Goal>,
    moved: bool,
    /// The number of the start that was found by a search, if any.
    trap: Option<usize>,
    mix_steps: usize,
    /// The rate of each trial, and of each reading of the plain chains.
    alpha: Alpha,
}

impl<'a> Approach<'a> {
    pub fn new(subject: &'a AuditedModel, mix_steps: usize, alpha: Alpha, source: &mut Stream) -> Self {
        let model = &subject.potts;
        let mut last = model.state(0);
        model.graph().free().iter().for_each(|&u| last[u] = model.q() - 1);
        let mut starts = vec![clashing(model, source)];
        starts
            .extend([model.state(0), last].into_iter().filter(|mono| *mono != starts[0]).collect::<Vec<_>>());
        let open: Vec<_> =
            starts.iter().zip(0..).flat_map(|(spins, start)| goals(subject, start, spins)).collect();
        // A trap may add one goal.
        let alpha = alpha.split((open.len() + 1) * (PATIENCE.len() + 1));
        Self { subject, starts, open, moved: false, trap: None, mix_steps, alpha }
    }

    pub fn progress(&self) -> Progress {
        match (self.moved, self.open.iter().all(|goal| Some(goal.start) == self.trap)) {
            (false, _) => Progress::Stuck,
            (true, false) => Progress::Moved,
            (true, true) => Progress::Arrived,
        }
    }

    /// Whether `steps` more leave the client within `limit`. A sampler that has not moved at all is pursued
    /// past it, since no budget may excuse that.
    fn affords(&self, client: &Client, steps: usize, limit: usize) -> bool {
        !self.moved || client.steps.saturating_add(steps) <= limit
    }

    /// Settles what it can with single runs that double in length.
    pub fn screen(&mut self, client: &mut Client, limit: usize) -> Tested {
        for steps in (0..=self.mix_steps.ilog2()).map(|doublings| 1 << doublings) {
            for start in 0..self.starts.len() {
                if self.open.iter().any(|goal| goal.start == start) && self.affords(client, steps, limit) {
                    self.run(client, start, 1, steps)?;
                }
            }
        }
        Ok(())
    }

    /// Where the states can be listed and none is a deep trap, looks for one from which the sampler never satisfies
    /// more edges, though there are too few. Fixed orders of updates leave such states. The search only picks a goal.
    pub fn seek_trap(&mut self, client: &mut Client, limit: usize) -> Tested {
        let subject = self.subject;
        let states = if is_shallow(subject) { subject.law.len() } else { 0 };
        let goal = |spins: &[Spin]| {
            let (start, from) = (self.starts.len(), subject.count(Tally::Satisfied, spins));
            let goal = Goal { start, tally: Tally::Satisfied, from, change: 1, owed: true };
            (subject.moments(goal.tally).mean - from as f64 >= APART).then_some(goal)
        };
        let all = (0..states).map(|index| subject.potts.state(index));
        let mut suspects: Vec<_> = all.filter_map(|spins| Some((goal(&spins)?, spins))).collect();
        suspects.shuffle(&mut client.source().0);
        for steps in (0..=self.mix_steps.ilog2()).map(|doublings| 1 << doublings) {
            suspects.truncate(limit.saturating_sub(client.steps) / (2 * steps));
            let (mut starts, mut ends) = (suspects.iter().map(|(_, spins)| spins.clone()), Vec::new());
            let start = |_: &mut Stream| starts.next().unwrap_or_default();
            client.run(subject, (suspects.len(), steps), start, |_, batch| ends.extend_from_slice(batch))?;
            let mut ends = ends.iter();
            suspects.retain(|(goal, _)| ends.next().is_some_and(|end| !goal.is_met(subject, end)));
        }
        if let Some((goal, spins)) = suspects.pop() {
            self.open.push(goal);
            self.starts.push(spins);
            self.trap = Some(goal.start);
        }
        Ok(())
    }

    /// Tries each open goal that the plain chains meet.
    pub fn test(&mut self, client: &mut Client, limit: usize) -> Tested {
        let runs = pace::trial_runs(CHANCE, self.alpha);
        for patience in PATIENCE {
            let steps = patience * self.mix_steps;
            for goal in self.open.clone() {
                if goal.owed
                    && self.open.contains(&goal)
                    && self.affords(client, runs * steps, limit)
                    && self.is_fair(&goal, patience * PLAIN_STEPS, client.source())
                    && self.misses(client, &goal, (runs, steps), limit)?
                {
                    return Err(self.fault(&goal, runs, patience).into());
                }
            }
        }
        Ok(())
    }

    fn run(&mut self, client: &mut Client, start: usize, runs: usize, steps: usize) -> Tested {
        let (subject, before, open) = (self.subject, self.open.len(), &mut self.open);
        let settle = |_: &[_], ends: &[Vec<Spin>]| {
            open.retain(|goal| goal.start != start || !ends.iter().any(|end| goal.is_met(subject, end)));
        };
        client.run(self.subject, (runs, steps), |_| self.starts[start].clone(), settle)?;
        self.moved |= self.open.len() < before;
        Ok(())
    }

    /// Whether each plain chain is shown to meet `goal` in `steps` steps with more than its chance.
    fn is_fair(&self, goal: &Goal, steps: usize, source: &mut Stream) -> bool {
        pace::is_kept(self.subject, self.alpha, source, |step, source| {
            let mut spins = self.starts[goal.start].clone();
            (0..steps).for_each(|_| step(&mut spins, source));
            goal.is_met(self.subject, &spins)
        })
    }

    /// Whether none of `runs` runs meets `goal`. They come in growing batches, as one hit ends the trial.
    fn misses(
        &mut self,
        client: &mut Client,
        goal: &Goal,
        (runs, steps): (usize, usize),
        limit: usize,
    ) -> Tested<bool> {
        let mut done = 0;
        while done < runs {
            let batch = done.clamp(1, runs - done);
            if !self.affords(client, (runs - done) * steps, limit) {
                return Ok(false);
            }
            self.run(client, goal.start, batch, steps)?;
            if !self.open.contains(goal) {
                return Ok(false);
            }
            done += batch;
        }
        Ok(true)
    }

    fn fault(&self, goal: &Goal, runs: usize, patience: usize) -> Fault {
        let (steps, mean) = (patience * self.mix_steps, self.subject.moments(goal.tally).mean);
        let (way, bound) = if goal.change > 0 { ("rises", "more") } else { ("falls", "less") };
        let expected = format!(
            "{} from {}, {} often {way} from {} to {} or {bound}, toward its mean of about {mean:.1}",
            count(steps),
            show(&self.subject.potts, &self.starts[goal.start]),
            self.subject.name(goal.tally),
            goal.from,
            goal.from + goal.change,
        );
        let seen = format!(
            "it did in none of {runs} runs, though it does in {} steps of Metropolis at one site or of Wolff, \
             so the chain is reducible, periodic, or slower than {} steps",
            patience * PLAIN_STEPS,
            self.mix_steps
        );
        let slow = format!("if the chain is only slow, raise {}", Setting::MixSteps.quoted());
        let hint = match self.moved {
            false => "no count ever left its start: are the starts returned untouched?".into(),
            true if self.trap == Some(goal.start) => {
                format!(
                    "this start is a trap, as when a sweep in a fixed order takes every free move; {slow}"
                )
            }
            true => format!(
                "something is conserved, some vertices are never updated, or `steps` is not honoured; {slow}"
            ),
        };
        Fault::new(Test::Forgetting, self.subject, steps, expected, seen).hinting(Some(hint))
    }
}

fn is_shallow(subject: &AuditedModel) -> bool {
    subject.potts.graph().free().iter().all(|&u| subject.strengths.steepness(&subject.potts, u) <= SHALLOW)
}

/// The goals from `spins`, which is start number `start`; start 0 is the clashing one.
///
/// In a cold model the order of a right chain's updates can decide which trap it falls into. So a goal is
/// set only for a count that starts at an extreme, which every chain leaves the same way. The far goal is
/// owed only where there are no deep traps, or no two spins to compete.
fn goals(subject: &AuditedModel, start: usize, spins: &[Spin]) -> Vec<Goal> {
    let (model, graph) = (&subject.potts, subject.potts.graph());
    let pins: Vec<_> = graph.pinned().map(|pin| pin.1).collect();
    let uncontested = start > 0 && model.is_uniform() && pins.windows(2).all(|pair| pair[0] == pair[1]);
    let (shallow, mut goals) = (is_shallow(subject), Vec::new());
    for tally in [Tally::Satisfied, Tally::Zeros] {
        let from = subject.count(tally, spins);
        let distance = subject.moments(tally).mean - from as f64;
        let extreme = match tally {
            Tally::Zeros => from == 0 || from == graph.free().len().cast_signed(),
            _ => from == graph.edges().len().cast_signed() || (start == 0 || from == 0) && distance > 0.0,
        };
        if extreme && distance.abs() >= APART {
            let near = Goal { start, tally, from, change: distance.signum() as isize, owed: true };
            let far = Goal { change: (FAR * distance) as isize, owed: shallow || uncontested, ..near };
            goals.push(near);
            goals.extend((far.change.abs() > 1).then_some(far));
        }
    }
    goals
}

/// A state with few satisfied edges, which even a cold chain leaves. In a random order, each vertex takes the
/// spin that satisfies the fewest edges among the first few from a random one on.
fn clashing(model: &Potts, source: &mut Stream) -> Vec<Spin> {
    let (graph, q) = (model.graph(), model.q());
    let mut spins: Vec<_> = (0..graph.vertices()).map(|u| graph.pin(u)).collect();
    let mut order = graph.free().to_vec();
    order.shuffle(&mut source.0);
    for u in order {
        let first = source.uniform(q);
        let around = |&spin: &Spin| {
            let edges = graph.incident(u);
            edges
                .filter(|&(v, edge)| spins[v].is_some_and(|other| model.is_satisfied(edge, spin, other)))
                .count()
        };
        spins[u] = (first..first + q.min(8)).map(|spin| spin % q).min_by_key(around);
    }
    spins.into_iter().flatten().collect()
}
