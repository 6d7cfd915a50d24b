//! The experiments of an audit, and how they share its false-alarm rate and its steps.

use super::experiments::{
    Balance, Experiment, Goals, Independence, LongRuns, NamedKernel, ShortRuns, WholeLaw,
};
use super::subject::{AuditedModel, SMALL};
use super::{Audit, Test};
use crate::Result;
use crate::error::ensure;
use crate::stats::Alpha;

/// A part of the false-alarm rate. The experiments that draw on one share it equally.
#[derive(Clone, Copy, PartialEq, strum::VariantArray)]
pub(super) enum Account {
    Independence,
    ShortRuns,
    SeededRuns,
    LongRuns,
    Balance,
    Kernel,
    WholeLaw,
    Goals,
}

impl Account {
    /// The only place where the rate is split. Each account has an equal part. Half of that is for its experiments
    /// one by one, and half for the bets that they pool.
    pub fn rate(self, audit: &Audit) -> Alpha {
        audit.alpha.split(2 * <Self as strum::VariantArray>::VARIANTS.len())
    }

    pub fn test(self) -> Test {
        match self {
            Self::Independence => Test::Independence,
            Self::ShortRuns | Self::SeededRuns | Self::LongRuns => Test::Stationarity,
            Self::Balance => Test::Reversibility,
            Self::Kernel => Test::Kernel,
            Self::WholeLaw | Self::Goals => Test::Forgetting,
        }
    }
}

/// The default budget: the most steps, and the most updates of a vertex or an edge. No rate rests on what follows.
struct Allowance {
    steps: f64,
    work: f64,
    /// The part of a large model's steps that go to long runs.
    long: f64,
}

const GRAPHS: Allowance = Allowance { steps: 2e6, work: 7e7, long: 0.2 };
/// Code for lattices is often written on arrays, where a request costs more than an update.
const LATTICES: Allowance = Allowance { steps: 5e5, work: 2e8, long: 0.75 };
/// A sample without a start may take many sweeps.
const SAMPLES: Allowance = Allowance { steps: 6e4, work: 4e6, long: 0.2 };
/// The lengths of short runs, each with its part of their steps. The longest grows for a sampler of small steps.
const LENGTHS: [(usize, f64); 3] = [(1, 0.76), (2, 0.12), (8, 0.12)];
/// Beside a model's runs from exact samples, the steps of those that have a request each,
const SEEDED: f64 = 1.0 / 256.0;
/// of each kind of goal,
const GOALS: f64 = 0.1;
/// and of the test of detailed balance, or of a kernel.
const MOVES: f64 = 0.5;
/// Beside those runs on all models, the steps of the test of independence, and of that of the whole law.
const INDEPENDENCE: f64 = 0.08;
const WHOLE_LAW: f64 = 0.3;
/// How many times the steps of another lattice the largest gets. Some faults need its size, and are slight even there.
const LARGEST: f64 = 8.0;

pub(super) struct Planned<'a> {
    pub experiment: Box<dyn Experiment + 'a>,
    pub account: Account,
    /// Its steps in the default budget.
    pub share: f64,
}

/// The experiments on `subjects`, which come smallest first.
pub(super) fn plan<'a>(audit: &'a Audit, subjects: &'a [AuditedModel]) -> Result<Vec<Planned<'a>>> {
    let parts = |weight: &dyn Fn(&AuditedModel) -> f64| {
        let total: f64 = subjects.iter().map(weight).sum();
        Vec::from_iter(subjects.iter().map(|subject| weight(subject) / total))
    };
    let by_time = parts(&AuditedModel::weight);
    let largest = subjects.last().map(AuditedModel::size);
    let (allowance, weights) = match subjects.iter().all(|subject| subject.model.lattice().is_some()) {
        _ if !audit.starts => (SAMPLES, by_time.clone()),
        true => (LATTICES, parts(&|it| if Some(it.size()) == largest { LARGEST } else { 1.0 })),
        false => (GRAPHS, by_time.clone()),
    };
    let size: f64 = subjects.iter().zip(&weights).map(|(subject, part)| part * subject.size() as f64).sum();
    let (steps, tests, mut all) = (allowance.steps.min(allowance.work / size), audit.tests(), Vec::new());
    let mut add = |account: Account, part: f64, experiment: Box<dyn Experiment + 'a>| {
        all.extend(tests.contains(&account.test()).then_some(Planned {
            experiment,
            account,
            share: part * steps,
        }));
    };

    for (subject, part) in Independence::witnesses(subjects) {
        add(Account::Independence, INDEPENDENCE * part, Box::new(Independence::new(subject, audit.starts)));
    }
    let mut warm = Vec::new();
    for ((subject, weight), time) in subjects.iter().zip(weights).zip(by_time) {
        let long = LongRuns::new(subject, audit.starts);
        let short = weight * if long.is_some() { 1.0 - allowance.long } else { 1.0 };
        for &(steps, part) in if audit.starts { &LENGTHS[..] } else { &[(1, 1.0)] } {
            add(Account::ShortRuns, short * part, Box::new(ShortRuns::new(subject, steps, audit.starts)));
        }
        add(Account::SeededRuns, time * SEEDED, Box::new(ShortRuns::seeded(subject, audit.starts)));
        if let Some(long) = long {
            add(Account::LongRuns, weight * allowance.long, Box::new(long));
        }
        if subject.is_small() {
            add(Account::Balance, weight * MOVES, Box::new(Balance::new(subject)));
            let kernel = audit.chain.as_ref().map(|chain| NamedKernel::new(subject, chain)).transpose()?;
            if let Some(kernel) = kernel.flatten() {
                add(Account::Kernel, weight * MOVES, Box::new(kernel));
            }
        }
        if tests.contains(&Test::Forgetting) {
            for goals in Goals::all(subject, audit.mix_steps) {
                add(Account::Goals, weight * GOALS, Box::new(goals));
            }
            warm.extend(WholeLaw::new(subject, audit.mix_steps)?);
        }
    }
    let part = WHOLE_LAW / warm.len() as f64;
    warm.into_iter().for_each(|whole| add(Account::WholeLaw, part, Box::new(whole)));

    for test in [Test::Reversibility, Test::Kernel].into_iter().filter(|test| tests.contains(test)) {
        let defined = if test == Test::Kernel { " on which the chain is defined" } else { "" };
        let is_planned = all.iter().any(|planned| planned.account.test() == test);
        ensure!(
            is_planned,
            Unsupported,
            "{test} is tested on models of at most {SMALL} states{defined}; add one"
        );
    }
    Ok(all)
}
