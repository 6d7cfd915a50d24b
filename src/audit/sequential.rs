//! The one loop of an audit: run the experiment that is furthest behind, and see whether a bet has won.
//!
//! The order of the runs does not depend on the budget, until a batch does not fit in it. So an audit that the clock has
//! stopped is repeated by a budget of the steps that it took.

use super::client::{Client, Stop, Tested};
use super::experiments::{Batch, Pools, Progress};
use super::plan::{Account, Planned, plan};
use super::subject::AuditedModel;
use super::{Audit, Setting, Test};
use crate::stats::{Alpha, Bet, least};
use crate::{Result, progress};

/// The relative error in β that a pass must have had the power to catch.
const GROSS: f64 = 0.5;
/// No suspicion, and no lack of power, earns an experiment more than this many times its share.
const MOST_FAVOUR: f64 = 64.0;
/// The runs, and the spins in them, that a pass needs where no law depends on β, so that β measures no power.
const ENOUGH_RUNS: usize = 100;
const ENOUGH_SPINS: usize = 10_000;

struct Entry<'a> {
    planned: Planned<'a>,
    /// The false-alarm rate of its own bets.
    alpha: Alpha,
    /// Its steps so far, with the price of its starts.
    spent: usize,
    runs: usize,
    /// The factor on its share that its evidence has earned.
    favour: f64,
}

/// An audit, ready to run.
pub(super) struct Sequential<'a> {
    audit: &'a Audit,
    subjects: &'a [AuditedModel],
    entries: Vec<Entry<'a>>,
    pools: Pools,
    /// The sampler's steps in the batches that were finished.
    pub steps: usize,
}

/// The number of a bet that has won, among `bets` that share `alpha`.
fn winner(bets: &[Bet], alpha: Alpha) -> Option<usize> {
    let best = least(bets.iter().map(|bet| bet.ln_tail).enumerate());
    best.filter(|&(_, ln_tail)| alpha.split(bets.len()).rejects(ln_tail)).map(|(bet, _)| bet)
}

impl<'a> Sequential<'a> {
    pub fn new(audit: &'a Audit, subjects: &'a [AuditedModel]) -> Result<Self> {
        let all = plan(audit, subjects)?;
        let accounts = Vec::from_iter(all.iter().map(|planned| planned.account));
        let entry = |planned: Planned<'a>| {
            let sharing = accounts.iter().filter(|&&account| account == planned.account).count();
            Entry {
                alpha: planned.account.rate(audit).split(sharing),
                planned,
                spent: 0,
                runs: 0,
                favour: 1.0,
            }
        };
        Ok(Self {
            audit,
            subjects,
            entries: all.into_iter().map(entry).collect(),
            pools: Pools::default(),
            steps: 0,
        })
    }

    /// Runs to the end of the budget, to the client's deadline, or to the first fault.
    pub fn run(&mut self, client: &mut Client) -> Tested {
        let before = client.steps;
        // The first request is the easiest to read, for whoever is debugging the protocol.
        client.ask(&self.subjects[0], 1, &[self.subjects[0].potts.state(0)])?;
        self.steps = client.steps - before;
        while let Some((chosen, batch)) = self.next(client) {
            progress::report(|| format!("audit: {} steps of the sampler", client.steps));
            let Entry { planned: Planned { experiment, account, .. }, alpha, spent, runs, favour } =
                &mut self.entries[chosen];
            experiment.run(client, batch, &mut self.pools)?;
            *spent += client.steps_of(batch) + batch.runs * batch.price;
            (*runs, self.steps) = (*runs + batch.runs, client.steps - before);

            let (bets, account) = (experiment.bets(), *account);
            if let Some(bet) = winner(&bets, *alpha) {
                return Err(experiment.fault(bet).into());
            }
            let hindsight = bets.iter().map(|bet| bet.hindsight).fold(0.0, f64::max);
            *favour = (hindsight.exp() / bets.len() as f64).clamp(1.0, MOST_FAVOUR);
            self.test_pool(account)?;
        }
        Ok(())
    }

    /// The experiment that will have had the least part of its share after its next batch, if the budget allows one.
    fn next(&self, client: &Client) -> Option<(usize, Batch)> {
        let lacks_power = self.doubt_of_beta().is_some();
        let open = self.entries.iter().enumerate().filter_map(|(i, Entry { planned, spent, favour, .. })| {
            let (experiment, batch) = (&planned.experiment, planned.experiment.batch(client)?);
            let steps = client.steps_of(batch);
            let part = (spent + steps + batch.runs * batch.price) as f64 / (planned.share * favour);
            let gives_power = lacks_power && planned.account == Account::ShortRuns;
            let need = experiment.need().max(if gives_power { MOST_FAVOUR } else { 1.0 });
            // What it needs beyond its share comes when all have had theirs, and ends the default budget.
            let turn = if experiment.is_urgent() {
                0.0
            } else if part <= 1.0 {
                part
            } else {
                1.0 + part / need
            };
            let is_allowed = self.audit.budget.map_or(part <= need, |budget| self.steps + steps <= budget);
            (is_allowed || experiment.is_urgent()).then_some(((i, batch), turn))
        });
        least(open).map(|(chosen, _)| chosen)
    }

    /// A pooled bet that has won is laid to the experiment whose own bet has gained the most.
    fn test_pool(&self, account: Account) -> Tested {
        let bets = match account {
            Account::ShortRuns => self.pools.short.standing(),
            Account::SeededRuns => self.pools.seeded.standing(),
            Account::LongRuns => self.pools.long.standing(),
            _ => Vec::new(),
        };
        let Some(bet) = winner(&bets, account.rate(self.audit)) else { return Ok(()) };
        let members = self.planned().filter(|it| it.account == account).map(|it| &it.experiment);
        least(members.map(|it| (it, -it.bets()[bet].hindsight))).map_or(Ok(()), |(blamed, _)| {
            let mut fault = blamed.fault(bet);
            fault.seen += ", and the evidence is that of all such runs together";
            Err(Stop::from(fault))
        })
    }

    fn planned(&self) -> impl Iterator<Item = &Planned<'a>> {
        self.entries.iter().map(|entry| &entry.planned)
    }

    /// About the steps that a right sampler is asked for.
    pub fn budget(&self) -> usize {
        self.audit.budget.unwrap_or(self.planned().map(|planned| planned.share).sum::<f64>() as usize)
    }

    /// The relative error in β that would have been caught, unless it is gross.
    pub fn beta_sensitivity(&self) -> Option<f64> {
        Some(self.pools.short.beta_sensitivity(Account::ShortRuns.rate(self.audit))).filter(|&it| it < GROSS)
    }

    /// The models on which the sampler was seen to make at least this progress from far-apart starts.
    pub fn models_with(&self, progress: Progress) -> usize {
        self.planned().filter(|planned| planned.experiment.progress() >= Some(progress)).count()
    }

    fn doubt_of_beta(&self) -> Option<&'static str> {
        let (runs, spins) = (self.pools.short.runs, self.pools.short.spins);
        if !self.audit.tests().contains(&Test::Stationarity) || self.beta_sensitivity().is_some() {
            None
        } else if self.subjects.iter().any(AuditedModel::depends_on_beta) {
            Some("an error of 50% in β could have been missed")
        } else {
            (runs < ENOUGH_RUNS || spins < ENOUGH_SPINS).then_some("too few states were seen")
        }
    }

    /// Why a run that found nothing is no pass, if it is not. `limit` is what ended it.
    pub fn doubt(&self, limit: Setting) -> Option<String> {
        let is_still =
            self.audit.tests().contains(&Test::Forgetting) && self.models_with(Progress::Moved) == 0;
        let still = "the sampler was never seen to leave a start, but a right one may be as slow here";
        // The power in β says nothing of detailed balance or a kernel, nor of independence where that is all.
        let last = self.audit.tests().into_iter().rfind(|&test| test != Test::Forgetting);
        let runs =
            self.entries.iter().filter(|it| Some(it.planned.account.test()) == last).map(|it| it.runs).sum();
        let is_thin =
            last != Some(Test::Stationarity) && last >= Some(Test::Independence) && ENOUGH_RUNS > runs;
        let why = self
            .doubt_of_beta()
            .or(is_thin.then_some("too few runs were made"))
            .or(is_still.then_some(still));
        match limit {
            Setting::Budget if is_still => Some(format!("{still}; add a warmer model")),
            _ => why.map(|why| format!("{why}; raise {}", limit.quoted())),
        }
    }

    /// What the experiments have left in doubt. `limit` is what ended them.
    pub fn unfinished(&self, limit: Setting) -> Vec<(Test, String)> {
        let doubt = |Entry { planned, favour, .. }: &Entry| {
            let suspect = (*favour == MOST_FAVOUR).then_some("a closer look at runs that seem off");
            Some((planned.account.test(), planned.experiment.doubt().or(suspect)?))
        };
        let mut doubts = Vec::from_iter(self.entries.iter().filter_map(doubt));
        doubts.sort_unstable();
        let worded = doubts.chunk_by(|a, b| a == b).map(|equal| {
            (equal[0].0, format!("{}, in {} case(s); raise {}", equal[0].1, equal.len(), limit.quoted()))
        });
        let is_cold = self.audit.tests().contains(&Test::Forgetting)
            && self.planned().all(|planned| planned.account != Account::WholeLaw);
        let cold =
            is_cold.then(|| (Test::Forgetting, "the whole law, as no model is both small and warm".into()));
        cold.into_iter().chain(worded).collect()
    }
}
