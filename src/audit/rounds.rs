//! The course of an audit: how its steps and its false-alarm rate are shared out, round by round.

use nalgebra::DMatrix;

use super::approach::{Approach, Progress};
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
/// The steps that have a request each: their part of the budget, and their greatest number. Requests are
/// dear, and only so many get [scattered](super::seeds::SCATTERED) seeds.
const ALONE: (f64, f64) = (1.0 / 32.0, 7000.0);
/// The relative error in β that a pass must have had the power to catch.
const GROSS: f64 = 0.5;
/// The most that the default budget grows to reach that power.
const OVERTIME: f64 = 8.0;
/// The runs, and the spins in them, that a pass needs where no law depends on β, so that β measures no power.
const ENOUGH: (usize, usize) = (100, 10_000);
/// The default budget apart from forgetting, in steps and in updates of a vertex or an edge.
const DEFAULT: (f64, f64) = (2e6, 6e7);

/// All that is gathered on one model.
struct Record<'a> {
    subject: &'a Subject,
    /// Its part of the steps.
    weight: f64,
    /// The trials of forgetting that it may still get: one on suspicion and one at the end, or none.
    trials: usize,
    progress: Progress,
    series: Vec<(Series<'a>, f64)>,
    /// Single steps from μ.
    balance: Transitions<'a>,
    /// Runs of one step and of two, from any start.
    moves: [Transitions<'a>; 2],
    explored: usize,
    kernel: Option<DMatrix<f64>>,
}

impl<'a> Record<'a> {
    fn new(subject: &'a Subject, audit: &Audit) -> Result<Self> {
        let explored = if subject.is_small() { EXPLORED } else { 0.0 };
        let series =
            LENGTHS.map(|(steps, part)| (Series::new(subject, steps, false), part * (1.0 - explored)));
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
            trials: if forgetting::applies(subject, audit.mix_steps)? { 2 } else { 0 },
            progress: Progress::default(),
            series: series.into_iter().chain([(Series::new(subject, 1, true), 1.0)]).collect(),
            balance: Transitions::new(subject, 1),
            moves: [1, 2].map(|steps| Transitions::new(subject, steps)),
            explored: 0,
            kernel,
        })
    }

    /// Brings the steps spent on this model up to `budgets`: those in batches, and those alone.
    fn gather(&mut self, client: &mut Client, budgets: [f64; 2], pools: &mut [Pool; 2]) -> Tested {
        let subject = self.subject;
        for (series, part) in &mut self.series {
            let (budget, pool) = (budgets[usize::from(series.alone)], &mut pools[usize::from(series.alone)]);
            let runs = ((budget * *part) as usize / series.steps).saturating_sub(series.runs);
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
            let runs = ((budgets[0] * EXPLORED) as usize).saturating_sub(self.explored);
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
    /// The runs in batches, and those alone: a fault of seeding would be lost among the former.
    pools: [Pool; 2],
    /// The steps for independence, for the rounds proper, and those still left for forgetting in full.
    budgets: [usize; 3],
    /// The false-alarm rate of each test.
    alpha: Alpha,
    pub tests: Vec<Test>,
    pub skipped: Vec<(Test, String)>,
}

impl<'a> Rounds<'a> {
    /// `subjects` come smallest first, and the first to fail is blamed.
    pub fn new(audit: &'a Audit, subjects: &'a [Subject]) -> Result<Self> {
        let records = subjects.iter().map(|subject| Record::new(subject, audit));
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
        let why = match (warm, forgetting) {
            (0, _) => Some("no model is both small and warm".into()),
            (_, 0) => Some(format!("it needs a budget of {}", 2 * trial)),
            _ => None,
        };
        let skipped =
            Vec::from_iter(why.map(|why: String| (Test::Forgetting, format!("of the whole law, as {why}"))));
        tests.push(Test::Forgetting);
        // Every other test relies on independence, so a small budget favours it.
        let independence = (rest / 16).max((rest / 4).min(20_000));
        // Validity raises no false alarm.
        let alpha = audit.alpha.split(tests.len() - 1);
        let budgets = [independence, rest - independence, forgetting];
        Ok(Self { audit, records, pools: Default::default(), budgets, alpha, tests, skipped })
    }

    /// The steps that a right sampler will be asked for, unless it is very slow.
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
        let witnesses = witnesses(&self.records);
        for &(subject, part) in &witnesses {
            report(client.steps);
            let budget = (part * (self.budgets[0] - 1) as f64) as usize;
            independence::test(client, subject, budget, self.alpha.split(witnesses.len()))?;
        }
        let mut budget = self.budgets[1] as f64;
        for part in ROUNDS {
            // The last round gets what forgetting leaves.
            if part == 1.0 {
                self.test_forgetting(client, true, report)?;
                let before = client.steps;
                self.test_approach(client, report)?;
                budget -= (client.steps - before) as f64;
            }
            self.gather(client, part, budget, report)?;
            self.test_counts()?;
            if part < 0.5 {
                self.test_forgetting(client, false, report)?;
            }
        }
        // The default budget doubles for a slow sampler, while that could still give it the power for a pass.
        let mut part = 1.0;
        while self.audit.budget.is_none() && (GROSS..GROSS * OVERTIME / part).contains(&self.detectable()) {
            part *= 2.0;
            progress::report(|| format!("audit: too little power; going on to {part} times the budget"));
            self.gather(client, part, budget, |_| {})?;
            self.test_pools()?;
        }
        Ok(())
    }

    /// Brings the steps of the rounds up to `part` of `budget`.
    fn gather(&mut self, client: &mut Client, part: f64, budget: f64, report: impl Fn(usize)) -> Tested {
        let alone = (ALONE.0 * budget).min(ALONE.1);
        let budgets = [part * (budget - alone), part.min(1.0) * alone];
        self.records.iter_mut().try_for_each(|record| {
            report(client.steps);
            record.gather(client, budgets.map(|steps| record.weight * steps), &mut self.pools)
        })
    }

    /// The relative error in β that would have been caught.
    fn detectable(&self) -> f64 {
        self.pools[0].beta_sensitivity(self.alpha.split(2))
    }

    pub fn beta_sensitivity(&self) -> Option<f64> {
        Some(self.detectable()).filter(|&error| error < GROSS)
    }

    /// The models on which the sampler was seen to make just this progress from far-apart starts.
    pub fn models_with(&self, progress: Progress) -> usize {
        self.records.iter().filter(|record| record.progress == progress).count()
    }

    /// Why a run that found nothing is no pass, if it is not.
    pub fn doubt(&self) -> Option<String> {
        let runs = |record: &Record| record.series.iter().map(|(series, _)| series.runs).sum::<usize>();
        let spins = |record: &Record| runs(record) * record.subject.potts.graph().free().len();
        let total = |of: &dyn Fn(&Record) -> usize| self.records.iter().map(of).sum::<usize>();
        let doubt = if self.models_with(Progress::Stuck) == self.records.len() {
            "the sampler was never seen to leave a start, but a right one may be as slow here; add a warmer model"
        } else if self.beta_sensitivity().is_some() {
            return None;
        } else if self.records.iter().any(|record| record.subject.depends_on_beta()) {
            "an error of 50% in β could have been missed; raise --budget"
        } else if total(&runs) < ENOUGH.0 || total(&spins) < ENOUGH.1 {
            "too few states were seen; raise --budget"
        } else {
            return None;
        };
        Some(doubt.into())
    }

    fn series(&self) -> impl Iterator<Item = &Series<'a>> {
        self.records.iter().flat_map(|record| &record.series).map(|(series, _)| series)
    }

    /// These are martingales, so they may be read any number of times.
    fn test_pools(&self) -> Tested {
        self.pools[0].test(self.series().filter(|series| !series.alone), self.alpha.split(2))?;
        self.pools[1].test(self.series().filter(|series| series.alone), self.alpha.split(4))
    }

    fn test_counts(&self) -> Tested {
        let alpha = self.alpha.split(4 * ROUNDS.len() * self.series().count());
        self.series().try_for_each(|series| series.test(alpha))?;
        self.test_pools()?;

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

    /// Forgetting as counts show it, on every model. It may take a quarter of the rounds' steps.
    fn test_approach(&mut self, client: &mut Client, report: impl Fn(usize)) -> Tested {
        let (models, allowance) = (self.records.len(), self.budgets[1] / 4);
        let (limit, alpha) = (client.steps + allowance, self.alpha.split(2 * models));
        for record in &mut self.records {
            report(client.steps);
            let mut approach = Approach::new(record.subject, self.audit.mix_steps, alpha, client.source());
            approach.screen(client, limit.min(client.steps + allowance / (2 * models)))?;
            approach.test(client, limit)?;
            record.progress = approach.progress();
        }
        Ok(())
    }

    /// Until the `last` time only suspects are tried. Then the rest of the budget is shared among as
    /// many models as it can pay for, the most suspect first.
    fn test_forgetting(&mut self, client: &mut Client, last: bool, report: impl Fn(usize)) -> Tested {
        let (steps, alpha) = (self.audit.mix_steps, self.alpha.split(4 * self.records.len()));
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

/// The models that test independence, each with its part of the steps: two with pins and two without, of
/// different q where possible, and the largest.
fn witnesses<'a>(records: &[Record<'a>]) -> Vec<(&'a Subject, f64)> {
    let subject = |i: usize| records[i].subject;
    // With far fewer or far more than 12 states, a match between runs is too common or too rare to tell much.
    let mut order: Vec<_> = (0..records.len()).collect();
    order.sort_by_key(|&i| subject(i).potts.state_count().map_or(usize::MAX, |states| states.abs_diff(12)));
    let mut chosen = vec![records.len() - 1];
    for pinned in [false, true] {
        let kind: Vec<_> = order.iter().copied().filter(|&i| subject(i).model.has_pins() == pinned).collect();
        let other = kind.iter().find(|&&i| subject(i).potts.q() != subject(kind[0]).potts.q());
        chosen.extend(kind.first().into_iter().chain(other.or(kind.get(1))));
    }
    order.retain(|i| chosen.contains(i));
    // The best gets half, so that a small budget still makes long requests, which reach far lags.
    let total: f64 = order[1..].iter().map(|&i| records[i].weight).sum();
    let first = if order.len() == 1 { 1.0 } else { 0.5 };
    let part = |i: usize| if i == order[0] { first } else { 0.5 * records[i].weight / total };
    order.iter().map(|&i| (subject(i), part(i))).collect()
}
