//! Starts that a right sampler leaves, each with the goal that shows it.

use rand::seq::SliceRandom;

use crate::audit::subject::{AuditedModel, Tally};
use crate::model::{Potts, Spin};
use crate::random::{Source, Stream};
use crate::stats::least;

/// The part of the way to its mean that a count must go for the far goal.
const FAR: f64 = 0.75;
/// A count that starts nearer than this to its mean has nowhere to go.
const APART: f64 = 0.25;
/// Where no spin can change βH by more than this, no state is a deep trap: any spin changes at odds of 1 in 150 or more.
const SHALLOW: f64 = 5.0;

#[derive(Clone)]
pub(super) enum Event {
    /// The count changes by at least this much, in this direction.
    Count { tally: Tally, from: isize, change: isize },
    /// One of these vertices has another spin than at the start.
    Change(Vec<usize>),
}

#[derive(Clone)]
pub(super) struct Goal {
    pub start: Vec<Spin>,
    pub event: Event,
    /// Whether missing it can be a fault. Otherwise it is only watched.
    pub is_owed: bool,
}

impl Goal {
    pub fn is_met(&self, subject: &AuditedModel, end: &[Spin]) -> bool {
        match self.event {
            Event::Count { tally, from, change } => {
                (subject.count(tally, end) - from) * change.signum() >= change.abs()
            }
            Event::Change(ref vertices) => vertices.iter().any(|&u| end[u] != self.start[u]),
        }
    }

    /// What is left of it after a run to `end`.
    pub fn after(self, subject: &AuditedModel, end: &[Spin]) -> Option<Self> {
        match &self.event {
            _ if !self.is_met(subject, end) => Some(self),
            Event::Count { .. } => None,
            Event::Change(all) => {
                still(subject, end.to_vec(), all.iter().copied().filter(|&u| end[u] == self.start[u]))
            }
        }
    }

    /// This goal, fit for a trial. Several unlikely spins can make a common neighbour follow them, and then rightly stay.
    /// So only one vertex is given its least likely spin, in a fresh sample.
    pub fn narrow(&mut self, subject: &AuditedModel, source: &mut Stream) {
        if let Event::Change(all) = &self.event
            && let Some(one) = still(subject, subject.draw(1, source).remove(0), all.iter().copied().take(1))
        {
            self.start = one.start;
        }
    }

    /// How many things it asks for.
    pub fn len(&self) -> usize {
        if let Event::Change(vertices) = &self.event { vertices.len() } else { 1 }
    }
}

fn is_loose(subject: &AuditedModel, u: usize) -> bool {
    subject.strengths.steepness(&subject.potts, u) <= SHALLOW
}

fn is_shallow(subject: &AuditedModel) -> bool {
    subject.potts.graph().free().iter().all(|&u| is_loose(subject, u))
}

/// From a clashing start and from those of one spin, the counts move toward their means, and go most of the way.
///
/// In a cold model the order of a right chain's updates can decide which trap it falls into. So a goal is set only for
/// a count that starts at an extreme, which every chain leaves the same way. The far goal is owed only where there are
/// no deep traps, or no two spins to compete.
pub(super) fn counts(subject: &AuditedModel, source: &mut Stream) -> Vec<Goal> {
    let (model, graph, mut goals) = (&subject.potts, subject.potts.graph(), Vec::new());
    let pins = Vec::from_iter(graph.pinned().map(|pin| pin.1));
    let is_uncontested = model.is_uniform() && pins.windows(2).all(|pair| pair[0] == pair[1]);
    let mono = |spin| Vec::from_iter((0..graph.vertices()).map(|u| graph.pin(u).unwrap_or(spin)));
    for (start, is_mono) in [(clashing(model, source), false), (mono(0), true), (mono(model.q() - 1), true)] {
        for tally in [Tally::Satisfied, Tally::Zeros] {
            let from = subject.count(tally, &start);
            let distance = subject.moments(tally).mean - from as f64;
            let is_extreme = match tally {
                Tally::Zeros => from == 0 || from == graph.free().len().cast_signed(),
                _ => from == graph.edges().len().cast_signed() || (!is_mono || from == 0) && distance > 0.0,
            };
            let goal = |change, is_owed| Goal {
                start: start.clone(),
                event: Event::Count { tally, from, change },
                is_owed,
            };
            if is_extreme && distance.abs() >= APART {
                let far = (FAR * distance) as isize;
                goals.push(goal(distance.signum() as isize, true));
                goals.extend(
                    (far.abs() > 1).then(|| goal(far, is_mono && is_uncontested || is_shallow(subject))),
                );
            }
        }
    }
    goals
}

/// From any state with too few satisfied edges, there come to be more. Fixed orders of updates leave states where they
/// never do. These are listed only where no state is a deep trap.
pub(super) fn traps(subject: &AuditedModel, source: &mut Stream) -> Vec<Goal> {
    let goal = |index| {
        let (start, tally) = (subject.potts.state(index), Tally::Satisfied);
        let from = subject.count(tally, &start);
        let goal = Goal { start, event: Event::Count { tally, from, change: 1 }, is_owed: true };
        (subject.moments(tally).mean - from as f64 >= APART).then_some(goal)
    };
    let mut goals =
        Vec::from_iter((0..if is_shallow(subject) { subject.law.len() } else { 0 }).filter_map(goal));
    goals.shuffle(&mut source.0);
    goals
}

/// Every vertex changes. A sampler that skips some keeps the law, and moves every count. A spin that is held firmly may
/// rightly never move, once its neighbours have followed it.
pub(super) fn vertices(subject: &AuditedModel, source: &mut Stream) -> Vec<Goal> {
    let loose = subject.potts.graph().free().iter().copied().filter(|&u| is_loose(subject, u));
    Vec::from_iter(still(subject, subject.draw(1, source).remove(0), loose))
}

/// The goal for `vertices`, if there are any. Each in turn is given the spin that is least likely among its neighbours.
fn still(
    subject: &AuditedModel,
    mut start: Vec<Spin>,
    vertices: impl Iterator<Item = usize>,
) -> Option<Goal> {
    let vertices = Vec::from_iter(vertices);
    for &u in &vertices {
        let gains = (0..subject.potts.q())
            .map(|spin| (spin, subject.strengths.gain(&subject.potts, u, spin, &start)));
        start[u] = least(gains).map_or(0, |worst| worst.0);
    }
    (!vertices.is_empty()).then_some(Goal { start, event: Event::Change(vertices), is_owed: true })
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
