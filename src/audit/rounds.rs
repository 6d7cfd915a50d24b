//! The course of an audit: its tests, round by round, and how they share the false-alarm rate.

use super::approach::{Approach, Progress};
use super::budget::Budget;
use super::client::{Client, Tested};
use super::pursuit::{CONVICTION, Limit, Pursuit};
use super::record::{Pools, Record};
use super::stationarity::Series;
use super::subject::{AuditedModel, SMALL};
use super::{Audit, Setting, Test, forgetting, independence, stillness};
use crate::error::ensure;
use crate::stats::Alpha;
use crate::{Result, progress};

/// The relative error in β that a pass must have had the power to catch.
const GROSS: f64 = 0.5;
/// The most that the default budget grows to reach that power.
const OVERTIME: f64 = 8.0;
/// The pursuits after a round may take this many times the work so far: as a rule, and to prove a plain bias.
const PURSUIT: (usize, usize) = (4, 64);
/// In a budget that was given they may take a quarter of the rounds' steps, counted in this many portions. So the last
/// round has one of a few sizes that are known beforehand, as the tests at a fixed sample size need.
const PORTIONS: usize = 8;
/// The runs, and the spins in them, that a pass needs where no law depends on β, so that β measures no power.
const ENOUGH: (usize, usize) = (100, 10_000);
/// Stationarity's false-alarm rate is split by these: for the short runs of all models in batches, and alone; for
/// those of each model; for the long runs of all models, and of each; and for pursuits. The inverses add up to 1.
const SPLITS: [usize; 6] = [4, 8, 8, 8, 4, 8];

/// An audit, ready to run.
pub(super) struct Rounds<'a> {
    audit: &'a Audit,
    subjects: &'a [AuditedModel],
    records: Vec<Record<'a>>,
    /// The trials of forgetting that each model may still get: one on suspicion and one at the end, or none.
    trials: Vec<usize>,
    progress: Vec<Progress>,
    pools: Pools,
    budget: Budget,
    /// The false-alarm rate of each test.
    alpha: Alpha,
    pub tests: Vec<Test>,
    pub skipped: Vec<(Test, String)>,
}

impl<'a> Rounds<'a> {
    /// `subjects` come smallest first, and the first to fail is blamed.
    pub fn new(audit: &'a Audit, subjects: &'a [AuditedModel]) -> Result<Self> {
        let tests = [
            (Test::Validity, true),
            (Test::Energy, audit.energies),
            (Test::Independence, true),
            (Test::Stationarity, true),
            (Test::Reversibility, audit.reversible),
            (Test::Kernel, audit.chain.is_some()),
            (Test::Forgetting, audit.starts),
        ];
        let tests: Vec<_> = tests.into_iter().filter_map(|(test, is_used)| is_used.then_some(test)).collect();
        // Those that read each state on its own raise no false alarm.
        let alpha = audit.alpha.split(tests.iter().filter(|&&test| test >= Test::Independence).count());

        let long = alpha.split(SPLITS[4] * subjects.len());
        let mut records: Vec<_> =
            subjects.iter().map(|subject| Record::new(subject, audit.starts, long)).collect();
        ensure!(
            !audit.reversible || subjects.iter().any(AuditedModel::is_small),
            Unsupported,
            "detailed balance is tested on models of at most {SMALL} states; add one"
        );
        if let Some(chain) = &audit.chain {
            for record in records.iter_mut().filter(|record| record.subject.is_small()) {
                record.kernel = record.subject.kernel(chain)?;
            }
            ensure!(
                records.iter().any(|record| record.kernel.is_some()),
                Unsupported,
                "the kernel is tested on models of at most {SMALL} states on which {chain} is defined; add one"
            );
        }

        let trials =
            |subject| Ok(if audit.starts && forgetting::applies(subject, audit.mix_steps)? { 2 } else { 0 });
        let trials = subjects.iter().map(trials).collect::<Result<Vec<_>>>()?;
        let warm = trials.iter().filter(|&&trials| trials > 0).count();
        let budget = Budget::new(audit, subjects, warm);
        let why = match (warm, budget.forgetting) {
            _ if !audit.starts => None,
            (0, _) => Some("no model is both small and warm".into()),
            (_, 0) => Some(format!("it needs a budget of {}", 2 * forgetting::trial(audit.mix_steps))),
            _ => None,
        };
        let skipped =
            Vec::from_iter(why.map(|why: String| (Test::Forgetting, format!("of the whole law, as {why}"))));
        let (progress, pools) = (vec![Progress::Stuck; subjects.len()], Pools::default());
        Ok(Self { audit, subjects, records, trials, progress, pools, budget, alpha, tests, skipped })
    }

    /// The steps that a right sampler will be asked for, unless it is very slow.
    pub fn budget(&self) -> usize {
        self.budget.total()
    }

    /// Runs to the end of the budget or to the first fault.
    pub fn run(&mut self, client: &mut Client) -> Tested {
        let (before, work, total) = (client.steps, client.work, self.budget());
        let report =
            |steps: usize| progress::report(|| format!("audit: {} of {total} steps", steps - before));
        // The first request is the easiest to read, for whoever is debugging the protocol.
        client.ask(&self.subjects[0], 1, &[self.subjects[0].potts.state(0)])?;
        let witnesses = independence::witnesses(self.subjects, &self.budget.by_cost);
        for &(subject, part) in &witnesses {
            report(client.steps);
            let budget = (part * (self.budget.independence - 1) as f64) as usize;
            independence::test(client, subject, budget, self.alpha.split(witnesses.len()))?;
        }

        let (mut pursuit, is_default) =
            (Pursuit::new(self.alpha.split(SPLITS[5])), self.audit.budget.is_none());
        let (mut steps, mut pursued) = (self.budget.rounds, 0usize);
        for part in self.budget.parts.clone() {
            // The last round gets what forgetting leaves, and in a budget that was given, what pursuits do.
            if part == 1.0 {
                self.test_forgetting(client, true, report)?;
                let before = client.steps;
                self.test_approach(client, report)?;
                let portion = (steps / 4 / PORTIONS).max(1);
                let spent = (client.steps - before).min(if is_default { steps / 4 } else { steps });
                steps = steps.saturating_sub(spent + pursued.next_multiple_of(portion));
            }
            self.gather(client, part, steps, report)?;
            self.test_counts()?;
            if part < 0.5 {
                self.test_forgetting(client, false, report)?;
            }
            let (before, allowed) = (client.steps, |times: usize| client.work + times * (client.work - work));
            let room = match is_default {
                true => usize::MAX - before,
                false if part == 1.0 => 0,
                false => steps / 4 / PORTIONS * PORTIONS - pursued,
            };
            let limit =
                Limit { steps: before + room, work: allowed(PURSUIT.0), work_of_proof: allowed(PURSUIT.1) };
            pursuit.run(client, &mut self.records, &mut self.pools, (limit, part == 1.0))?;
            pursued += if is_default { 0 } else { client.steps - before };
        }
        for _ in 0..OVERTIME as usize {
            if is_default && self.detectable() >= GROSS {
                self.records
                    .iter_mut()
                    .try_for_each(|record| record.add_fuller_runs(client, &mut self.pools))?;
            }
        }
        // The default budget doubles for a slow sampler, while that could still give it the power for a pass.
        let mut part = 1.0;
        while is_default && (GROSS..GROSS * OVERTIME / part).contains(&self.detectable()) {
            part *= 2.0;
            progress::report(|| format!("audit: too little power; going on to {part} times the budget"));
            self.gather(client, part, steps, |_| {})?;
            self.test_pools()?;
        }
        self.test_pools()?;
        self.skipped.extend(self.unsettled());
        Ok(())
    }

    /// Says so if the budget ran out in a pursuit that would have gone on.
    fn unsettled(&self) -> Option<(Test, String)> {
        let mut scores =
            self.records.iter().filter_map(|it| Some((&it.subject.model, it.long.as_ref()?.score())));
        let (model, score) = scores.find(|&(_, score)| score >= CONVICTION)?;
        let why = format!("a closer look at {model}, where long runs are off by {score:.1} standard errors");
        Some((Test::Stationarity, format!("{why}; raise {}", Setting::Budget.quoted())))
    }

    /// Brings the steps of the rounds up to `part` of `steps`.
    fn gather(&mut self, client: &mut Client, part: f64, steps: usize, report: impl Fn(usize)) -> Tested {
        self.records.iter_mut().zip(self.budget.shares(part, steps)).try_for_each(|(record, share)| {
            report(client.steps);
            record.gather(client, share, &mut self.pools)
        })
    }

    /// The relative error in β that would have been caught.
    fn detectable(&self) -> f64 {
        self.pools.short[0].beta_sensitivity(self.alpha.split(SPLITS[0]))
    }

    pub fn beta_sensitivity(&self) -> Option<f64> {
        Some(self.detectable()).filter(|&error| error < GROSS)
    }

    /// The models on which the sampler was seen to make just this progress from far-apart starts.
    pub fn models_with(&self, progress: Progress) -> usize {
        self.progress.iter().filter(|&&made| made == progress).count()
    }

    /// Why a run that found nothing is no pass, if it is not.
    pub fn doubt(&self) -> Option<String> {
        let spins = |record: &Record| record.runs() * record.subject.potts.graph().free().len();
        let total = |of: &dyn Fn(&Record) -> usize| self.records.iter().map(of).sum::<usize>();
        let raise = |doubt: &str| Some(format!("{doubt}; raise {}", Setting::Budget.quoted()));
        if self.audit.starts && self.models_with(Progress::Stuck) == self.records.len() {
            let doubt = "the sampler was never seen to leave a start, but a right one may be as slow here";
            Some(format!("{doubt}; add a warmer model"))
        } else if self.beta_sensitivity().is_some() {
            None
        } else if self.subjects.iter().any(AuditedModel::depends_on_beta) {
            raise("an error of 50% in β could have been missed")
        } else if total(&|record| record.runs()) < ENOUGH.0 || total(&spins) < ENOUGH.1 {
            raise("too few states were seen")
        } else {
            None
        }
    }

    fn series(&self) -> impl Iterator<Item = &Series<'a>> {
        self.records.iter().flat_map(Record::series)
    }

    /// These are martingales, so they may be read any number of times.
    fn test_pools(&self) -> Tested {
        let Pools { short: [batched, alone], long } = &self.pools;
        batched.test(self.series().filter(|series| !series.alone), self.alpha.split(SPLITS[0]))?;
        alone.test(self.series().filter(|series| series.alone), self.alpha.split(SPLITS[1]))?;
        long.test(self.records.iter().flat_map(|record| &record.long), self.alpha.split(SPLITS[3]))
    }

    fn test_counts(&self) -> Tested {
        let rounds = self.budget.parts.len() + PORTIONS;
        let alpha = self.alpha.split(SPLITS[2] * rounds * self.series().count());
        self.series().try_for_each(|series| series.test(alpha))?;
        self.test_pools()?;

        let alpha = self.alpha.split(rounds * self.records.len());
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

    /// Forgetting as counts and single vertices show it, on every model.
    fn test_approach(&mut self, client: &mut Client, report: impl Fn(usize)) -> Tested {
        let (models, allowance) = (self.subjects.len(), self.budget.approach(self.audit.mix_steps));
        let (limit, alpha) = (client.steps + allowance, self.alpha.split(4 * models));
        for (subject, progress) in self.subjects.iter().zip(&mut self.progress).filter(|_| self.audit.starts)
        {
            report(client.steps);
            let mut approach = Approach::new(subject, self.audit.mix_steps, alpha, client.source());
            let own = |client: &Client| limit.min(client.steps + allowance / (2 * models));
            approach.screen(client, own(client))?;
            approach.seek_trap(client, own(client))?;
            approach.test(client, limit)?;
            *progress = approach.progress();
        }
        let limit = if self.audit.budget.is_some() { limit } else { usize::MAX };
        let mut doubtful = 0;
        for Record { subject, still, .. } in self.records.iter().filter(|_| self.audit.starts) {
            doubtful += stillness::test(client, subject, still, (self.audit.mix_steps, limit), alpha)?;
        }
        let why = format!(
            "of {doubtful} vertices that were never seen to change; raise {}",
            Setting::Budget.quoted()
        );
        self.skipped.extend((doubtful > 0).then_some((Test::Forgetting, why)));
        Ok(())
    }

    /// Until the `last` time only suspects are tried. Then the rest of the budget is shared among as
    /// many models as it can pay for, the most suspect first.
    fn test_forgetting(&mut self, client: &mut Client, last: bool, report: impl Fn(usize)) -> Tested {
        let (steps, alpha) = (self.audit.mix_steps, self.alpha.split(4 * self.records.len()));
        let affordable = self.budget.forgetting / forgetting::cost(steps);
        let open =
            self.records.iter().zip(&mut self.trials).filter(|(_, trials)| **trials > usize::from(!last));
        let aimed = open.map(|(record, trials)| {
            (
                forgetting::Aim::new(record.subject, &record.moves[0].estimate(), steps).distance,
                record,
                trials,
            )
        });
        let (mut chosen, mut others): (Vec<_>, Vec<_>) = aimed.partition(|(distance, ..)| *distance > 0.4);
        if last {
            others.sort_by(|a, b| b.0.total_cmp(&a.0));
            chosen.append(&mut others);
        }
        // An early guess may be wrong, so one trial is always kept for the end.
        chosen.truncate((affordable / forgetting::RUNS).saturating_sub(usize::from(!last)));
        let runs = if last { affordable / chosen.len().max(1) } else { forgetting::RUNS };
        for (_, record, trials) in chosen {
            report(client.steps);
            *trials -= 1;
            self.budget.forgetting -= runs * forgetting::cost(steps);
            forgetting::test(client, &record.moves[0], steps, runs, alpha)?;
        }
        Ok(())
    }
}
