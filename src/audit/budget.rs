//! How an audit's steps are shared among its models, its tests and its rounds.

use super::record::Share;
use super::subject::AuditedModel;
use super::{Audit, forgetting};

/// What the default budget allows, apart from forgetting.
struct Allowance {
    steps: f64,
    /// Updates of a vertex or an edge.
    work: f64,
    /// Steps that have a request each. Only so many get [scattered](super::seeds::SCATTERED) seeds.
    alone: f64,
    /// Trials of forgetting in full.
    trials: usize,
}

const GRAPHS: Allowance = Allowance { steps: 2e6, work: 7e7, alone: 7000.0, trials: 24 };
/// Code for lattices is often written on arrays, where a request costs more than an update. Most of this work is in
/// long runs, whose states cross the pipe less often.
const LATTICES: Allowance = Allowance { steps: 4e5, work: 1.2e8, alone: 2000.0, trials: 4 };
/// A sample without a start may take many sweeps.
const SAMPLES: Allowance = Allowance { steps: 6e4, work: 4e6, alone: 1000.0, trials: 0 };
/// The part of the steps that have a request each.
const ALONE: f64 = 1.0 / 32.0;
/// How many times the steps of another lattice the largest gets. Some faults need its size, and are slight even there.
const LARGEST: f64 = 6.0;

pub(super) struct Budget {
    pub independence: usize,
    /// The steps of the rounds proper.
    pub rounds: usize,
    /// The steps still left for forgetting in full.
    pub forgetting: usize,
    /// Each model's part of the steps.
    weights: Vec<f64>,
    /// The part of the rounds' steps that is spent by the end of each.
    pub parts: Vec<f64>,
    /// Its part where models get equal time, as in the test of independence and the runs that have a request each.
    pub by_cost: Vec<f64>,
    alone: f64,
    is_default: bool,
}

impl Budget {
    /// `warm` is the number of models on which forgetting in full can be tested.
    pub fn new(audit: &Audit, subjects: &[AuditedModel], warm: usize) -> Self {
        // A run costs its model's size and some overhead. Large models get more time: they have the power.
        let by_cost =
            normalised(subjects, |it| if it.law.is_empty() { 3.0 } else { 1.0 } / (it.size() + 16) as f64);
        let are_lattices = subjects.iter().all(|subject| subject.model.lattice().is_some());
        let largest = subjects.last().map(AuditedModel::size);
        let (allowance, weights) = match (audit.starts, are_lattices) {
            (false, _) => (SAMPLES, by_cost.clone()),
            (true, true) => {
                (LATTICES, normalised(subjects, |it| if Some(it.size()) == largest { LARGEST } else { 1.0 }))
            }
            (true, false) => (GRAPHS, by_cost.clone()),
        };
        let size: f64 =
            subjects.iter().zip(&weights).map(|(subject, part)| part * subject.size() as f64).sum();
        let default = allowance.steps.min(allowance.work / size) as usize;
        let trial = forgetting::trial(audit.mix_steps);
        let (forgetting, rest) = match audit.budget {
            None => ((2 * warm).min(allowance.trials) * trial, default),
            Some(budget) if warm == 0 || budget / 2 < trial => (0, budget),
            Some(budget) => ((budget / 3).max(trial), budget - (budget / 3).max(trial)),
        };
        // Every other test relies on independence, so a small budget favours it. It comes first, so a large one does
        // not let it hold up the rest.
        let independence = (rest / 16).min(default / 4).max((rest / 4).min(20_000));

        // However large the budget, the first rounds are short.
        let mut parts = vec![1.0, 0.5];
        let mut part = 0.25;
        while part * rest as f64 > default as f64 / 2.0 {
            parts.push(part);
            part /= 2.0;
        }
        parts.extend([part, part / 4.0, part / 16.0]);
        parts.reverse();
        let (rounds, alone, is_default) = (rest - independence, allowance.alone, audit.budget.is_none());
        Self { independence, rounds, forgetting, weights, parts, by_cost, alone, is_default }
    }

    /// The steps that a right sampler will be asked for, unless it is very slow.
    pub fn total(&self) -> usize {
        self.independence + self.rounds + self.forgetting
    }

    /// The steps within which goals of forgetting are pursued. The default has room for a few trials.
    pub fn approach(&self, mix_steps: usize) -> usize {
        (self.rounds / 4).max(if self.is_default { 500 * mix_steps } else { 0 })
    }

    /// The share of each model in `part` of `steps`.
    pub fn shares(&self, part: f64, steps: usize) -> impl Iterator<Item = Share> {
        let alone = (ALONE * steps as f64).min(self.alone);
        // The runs alone come early, as they would in a default budget.
        let early = (part * steps as f64 * ALONE).min(alone);
        self.weights.iter().zip(&self.by_cost).map(move |(weight, by_cost)| Share {
            batched: weight * part * (steps as f64 - alone),
            alone: by_cost * early,
            part,
            is_elastic: self.is_default,
        })
    }
}

fn normalised(subjects: &[AuditedModel], weight: impl Fn(&AuditedModel) -> f64) -> Vec<f64> {
    let total: f64 = subjects.iter().map(&weight).sum();
    subjects.iter().map(|subject| weight(subject) / total).collect()
}
