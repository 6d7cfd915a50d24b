//! The course of an audit: how its steps and its false-alarm rate are shared out, round by round.

use nalgebra::DMatrix;

use super::client::{Client, Tested};
use super::stationarity::{Pool, Series};
use super::subject::{SMALL, Subject};
use super::transitions::Transitions;
use super::{Audit, Test, forgetting, independence};
use crate::error::ensure;
use crate::stats::Alpha;
use crate::{Error, Result, progress};

/// The part of the budget that is spent by the end of each round.
const ROUNDS: [f64; 5] = [1.0 / 64.0, 1.0 / 16.0, 0.25, 0.5, 1.0];
/// The lengths of runs from μ, each with its part of a model's steps.
const LENGTHS: [(usize, f64); 3] = [(1, 0.76), (2, 0.12), (8, 0.12)];
/// The part of a small model's steps that start from uniform states.
const EXPLORED: f64 = 0.2;
/// The part of a witness's steps that have a request each.
const ALONE: f64 = 0.02;
/// The default budget apart from forgetting, in steps and in updates of a vertex or an edge.
const DEFAULT: (f64, f64) = (2e6, 6e7);

/// All that is gathered on one model.
struct Record<'a> {
    subject: &'a Subject,
    /// Its part of the steps.
    weight: f64,
    /// Whether the tests of seeding and of independence use it.
    witness: bool,
    /// The trials of forgetting that it may still get: one on suspicion and one at the end, or none.
    trials: usize,
    series: Vec<(Series<'a>, f64)>,
    /// Single steps from μ.
    balance: Transitions<'a>,
    /// Runs of one step and of two, from any start.
    moves: [Transitions<'a>; 2],
    explored: usize,
    kernel: Option<DMatrix<f64>>,
}

impl<'a> Record<'a> {
    fn new(subject: &'a Subject, witness: bool, audit: &Audit) -> Result<Self> {
        let (explored, alone) =
            (if subject.is_small() { EXPLORED } else { 0.0 }, if witness { ALONE } else { 0.0 });
        let series = LENGTHS
            .map(|(steps, part)| (Series::new(subject, steps, false), part * (1.0 - explored - alone)));
        let kernel =
            match audit.chain.as_ref().filter(|_| subject.is_small()).map(|chain| subject.kernel(chain)) {
                // Tiles and subtrees exist only on trees.
                None | Some(Err(Error::Unsupported(_))) => None,
                Some(kernel) => Some(kernel?),
            };
        Ok(Self {
            subject,
            // A run costs its model's size and some overhead. Large models get more time: they have the power.
            weight: if subject.law.is_empty() { 3.0 } else { 1.0 } / (subject.size() + 16) as f64,
            witness,
            trials: if forgetting::applies(subject, audit.mix_steps)? { 2 } else { 0 },
            series: series
                .into_iter()
                .chain(witness.then(|| (Series::new(subject, 1, true), alone)))
                .collect(),
            balance: Transitions::new(subject, 1),
            moves: [1, 2].map(|steps| Transitions::new(subject, steps)),
            explored: 0,
            kernel,
        })
    }

    /// Brings the steps spent on this model up to `budget`.
    fn gather(&mut self, client: &mut Client, budget: f64, pool: &mut Pool) -> Tested {
        let subject = self.subject;
        for (series, part) in &mut self.series {
            let runs = (budget * *part) as usize / series.steps - series.runs;
            let (requests, runs) = if series.alone { (runs, 1) } else { (1, runs) };
            for _ in 0..requests {
                client.run(
                    subject,
                    (runs, series.steps),
                    |source| subject.draw(source),
                    |starts, ends| {
                        series.observe(starts, ends, pool);
                        let counted = self.moves.iter_mut().chain([&mut self.balance]);
                        let counted = counted.filter(|moves| moves.steps == series.steps && !series.alone);
                        counted.for_each(|moves| moves.observe(starts, ends));
                    },
                )?;
            }
        }
        if subject.is_small() {
            let runs = (budget * EXPLORED) as usize - self.explored;
            self.moves[0].explore(client, runs)?;
            self.explored += runs;
        }
        Ok(())
    }
}

/// An audit, ready to run.
pub(super) struct Rounds<'a> {
    audit: &'a Audit,
    records: Vec<Record<'a>>,
    pool: Pool,
    /// The steps for independence, for the rounds proper, and those still left for forgetting.
    budgets: [usize; 3],
    /// The false-alarm rate of each test.
    alpha: Alpha,
    pub tests: Vec<Test>,
    pub skipped: Vec<(Test, String)>,
}

impl<'a> Rounds<'a> {
    /// `subjects` come smallest first, and the first to fail is blamed.
    pub fn new(audit: &'a Audit, subjects: &'a [Subject]) -> Result<Self> {
        let witnesses = witnesses(subjects);
        let records = subjects
            .iter()
            .enumerate()
            .map(|(i, subject)| Record::new(subject, witnesses.contains(&i), audit));
        let mut records = records.collect::<Result<Vec<_>>>()?;
        let total: f64 = records.iter().map(|record| record.weight).sum();
        records.iter_mut().for_each(|record| record.weight /= total);

        let mut tests = vec![Test::Validity, Test::Independence, Test::Stationarity];
        if audit.reversible {
            let small = subjects.iter().any(Subject::is_small);
            ensure!(
                small,
                Unsupported,
                "detailed balance is tested on models of at most {SMALL} states; add one"
            );
            tests.push(Test::Reversibility);
        }
        if let Some(chain) = &audit.chain {
            ensure!(
                records.iter().any(|record| record.kernel.is_some()),
                Unsupported,
                "the kernel is tested on models of at most {SMALL} states on which {chain} is defined; add one"
            );
            tests.push(Test::Kernel);
        }

        let trial = forgetting::RUNS * forgetting::cost(audit.mix_steps);
        let warm = records.iter().filter(|record| record.trials > 0).count();
        let size: f64 = records.iter().map(|record| record.weight * record.subject.size() as f64).sum();
        let (forgetting, rest) = match audit.budget {
            None => (2 * warm * trial, DEFAULT.0.min(DEFAULT.1 / size) as usize),
            Some(budget) if warm == 0 || budget / 2 < trial => (0, budget),
            Some(budget) => ((budget / 3).max(trial), budget - (budget / 3).max(trial)),
        };
        let skipped = match (warm, forgetting) {
            (0, _) => vec![(Test::Forgetting, "no model is both small and warm".into())],
            (_, 0) => vec![(Test::Forgetting, format!("it needs a budget of {}", 2 * trial))],
            _ => Vec::new(),
        };
        tests.extend(skipped.is_empty().then_some(Test::Forgetting));
        // Every other test relies on independence, so a small budget favours it.
        let independence = (rest / 16).max((rest / 4).min(20_000));
        // Validity raises no false alarm.
        let alpha = audit.alpha.split(tests.len() - 1);
        let budgets = [independence, rest - independence, forgetting];
        Ok(Self { audit, records, pool: Pool::default(), budgets, alpha, tests, skipped })
    }

    /// The steps that a right sampler will be asked for, at most.
    pub fn budget(&self) -> usize {
        self.budgets.iter().sum()
    }

    /// Runs to the end of the budget or to the first fault.
    pub fn run(&mut self, client: &mut Client) -> Tested {
        let (before, budget) = (client.steps, self.budget());
        let report =
            |steps: usize| progress::report(|| format!("audit: {} of {budget} steps", steps - before));
        // The first request is the easiest to read, for whoever is debugging the protocol.
        let first = self.records[0].subject;
        client.ask(first, 1, &[first.potts.state(0)])?;
        let witnesses: Vec<_> = self.records.iter().filter(|record| record.witness).collect();
        for record in &witnesses {
            report(client.steps);
            let (budget, alpha) =
                ((self.budgets[0] - 1) / witnesses.len(), self.alpha.split(witnesses.len()));
            independence::test(client, record.subject, budget, alpha)?;
        }
        for part in ROUNDS {
            for record in &mut self.records {
                report(client.steps);
                record.gather(client, part * record.weight * self.budgets[1] as f64, &mut self.pool)?;
            }
            self.test_counts()?;
            self.test_forgetting(client, part == 1.0, report)?;
        }
        Ok(())
    }

    pub fn beta_sensitivity(&self) -> Option<f64> {
        Some(self.pool.beta_sensitivity(self.alpha.split(2))).filter(|&error| error < 0.5)
    }

    fn test_counts(&self) -> Tested {
        let series = || self.records.iter().flat_map(|record| &record.series).map(|(series, _)| series);
        let alpha = self.alpha.split(2 * ROUNDS.len() * series().count());
        series().try_for_each(|series| series.test(alpha))?;
        self.pool.test(series(), self.alpha.split(2))?;

        let alpha = self.alpha.split(ROUNDS.len() * self.records.len());
        if self.audit.reversible {
            self.records.iter().try_for_each(|record| record.balance.test_balance(alpha))?;
        }
        for record in &self.records {
            if let (Some(chain), Some(kernel)) = (&self.audit.chain, &record.kernel) {
                record.moves.iter().try_for_each(|moves| moves.test_kernel(chain, kernel, alpha.split(2)))?;
            }
        }
        Ok(())
    }

    /// Before the `last` round only suspects are tried. In it, the rest of the budget is shared among as
    /// many models as it can pay for, the most suspect first.
    fn test_forgetting(&mut self, client: &mut Client, last: bool, report: impl Fn(usize)) -> Tested {
        let (steps, alpha) = (self.audit.mix_steps, self.alpha.split(2 * self.records.len()));
        let affordable = self.budgets[2] / forgetting::cost(steps);
        let open = self.records.iter_mut().filter(|record| record.trials > usize::from(!last));
        let aimed = open.map(|record| {
            (forgetting::Aim::new(record.subject, &record.moves[0].estimate(), steps).distance, record)
        });
        let (mut chosen, mut others): (Vec<_>, Vec<_>) = aimed.partition(|(distance, _)| *distance > 0.4);
        if last {
            others.sort_by(|a, b| b.0.total_cmp(&a.0));
            chosen.append(&mut others);
        }
        // An early guess may be wrong, so one trial is always kept for the end.
        chosen.truncate((affordable / forgetting::RUNS).saturating_sub(usize::from(!last)));
        let runs = if last { affordable / chosen.len().max(1) } else { forgetting::RUNS };
        for (_, record) in chosen {
            report(client.steps);
            record.trials -= 1;
            self.budgets[2] -= runs * forgetting::cost(steps);
            forgetting::test(client, &record.moves[0], steps, runs, alpha)?;
        }
        Ok(())
    }
}

/// Two models with different q, where possible, and about 12 states each: with far fewer or far more, a
/// match between runs is too common or too rare to tell much.
fn witnesses(subjects: &[Subject]) -> Vec<usize> {
    let mut order: Vec<_> = (0..subjects.len()).collect();
    order.sort_by_key(|&i| subjects[i].potts.state_count().map_or(usize::MAX, |states| states.abs_diff(12)));
    let other = order.iter().find(|&&i| subjects[i].potts.q() != subjects[order[0]].potts.q());
    order.first().into_iter().chain(other).copied().collect()
}
