//! The statistical audit, and the way from a fault to a finding that helps to fix it.

use super::approach::Progress;
use super::client::{Client, Fault, Stop};
use super::diagnosis::{self, Effort};
use super::message::in_batches;
use super::rounds::Rounds;
use super::subject::AuditedModel;
use super::{Audit, Auditee, Finding, Message, Reply, Report, Test, energies, forgetting, setting};
use crate::model::Model;
use crate::random::Seed;
use crate::{Error, Result, limits, progress};

/// The steps given to each smaller model, to see whether it shows a fault too, and the most work.
const SHRINK: (usize, usize) = (20_000, 2_000_000);
/// A fault that took more work than this to find is not sought again on its model alone.
const REPLAY_WORK: usize = 200_000_000;

impl Audit {
    /// Tests `sampler`, stopping at the first clear fault.
    ///
    /// # Errors
    /// On options that do not fit together, and [`Error::Sampler`] if the sampler breaks the protocol. An error of
    /// the sampler's own comes out as it is. A sampler that is merely wrong gives a [`Report`] with a finding.
    pub fn run(&self, mut sampler: impl Auditee) -> Result<Report> {
        self.run_on(&mut sampler)
    }

    /// [`run`](Self::run), for a function that answers the protocol's requests in the same process.
    ///
    /// ```
    /// use swtree::audit::{Audit, Reply, Test};
    ///
    /// let audit = Audit { ising: true, lattices: Some("square:4".parse()?), budget: Some(1000), ..Audit::default() };
    /// let report = audit.run_batches(|message| {
    ///     Ok::<_, swtree::Error>(Reply { states: message.starts.clone().unwrap(), energies: None })
    /// })?;
    /// assert_eq!(report.finding.unwrap().test, Test::Forgetting);
    /// # Ok::<(), swtree::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also the first error of `answer`, as it is. The function is not called after that.
    pub fn run_batches<E: From<Error>>(
        &self,
        answer: impl FnMut(&Message) -> Result<Reply, E>,
    ) -> Result<Report, E> {
        in_batches(answer, |sampler| self.run_on(sampler))
    }

    fn run_on(&self, sampler: &mut dyn Auditee) -> Result<Report> {
        let (subjects, unreached) = self.subjects()?;
        let mut rounds = Rounds::new(self, &subjects)?;
        let mut client = Client::new(sampler, Seed::new(self.seed));
        client.form = self.form(&subjects);
        let fault = fault_of(rounds.run(&mut client))?;
        let (steps, effort) = (client.steps, Effort { work: client.work, budget: rounds.budget() });
        let mut follow_up = FollowUp { audit: self, subjects: &subjects, client, effort };
        let finding = fault.map(|fault| follow_up.finding(fault)).transpose()?;
        rounds.skipped.extend(left_out(&unreached));
        Ok(Report {
            beta_sensitivity: rounds.beta_sensitivity().filter(|_| finding.is_none()),
            doubt: rounds.doubt().filter(|_| finding.is_none()),
            finding,
            alpha: self.alpha.value(),
            models: subjects.len(),
            moved: subjects.len() - rounds.models_with(Progress::Stuck),
            arrived: rounds.models_with(Progress::Arrived),
            steps,
            diagnosis_steps: follow_up.client.steps - steps,
            tests: rounds.tests,
            skipped: rounds.skipped,
            untried: setting::untried(self, &subjects),
        })
    }
}

fn left_out(models: &[Model]) -> Option<(Test, String)> {
    let (first, count) = (models.first()?, models.len());
    Some((Test::Stationarity, format!("on {count} model(s) that no exact sampler reaches, such as {first}")))
}

fn fault_of(outcome: Result<(), Stop>) -> Result<Option<Fault>> {
    match outcome {
        Ok(()) => Ok(None),
        Err(Stop::Fault(fault)) => Ok(Some(*fault)),
        Err(Stop::Error(error)) => Err(error),
    }
}

/// The work that follows a verdict of failure.
struct FollowUp<'a> {
    audit: &'a Audit,
    subjects: &'a [AuditedModel],
    client: Client<'a>,
    effort: Effort,
}

impl FollowUp<'_> {
    fn finding(&mut self, fault: Fault) -> Result<Finding> {
        progress::report(|| {
            format!("audit: {} fails; looking for the smallest model and the cause", fault.test)
        });
        let (fault, replay) = self.shrink(&fault)?.unwrap_or((fault, self.audit.clone()));
        let Self { subjects, client, effort, .. } = self;
        client.reseed(Seed::new(self.audit.seed).named("diagnosis"));
        let explained = match (fault.test, subjects.iter().find(|subject| subject.model == fault.model)) {
            (Test::Energy, Some(culprit)) => energies::explain(client, subjects, culprit),
            (Test::Stationarity | Test::Reversibility | Test::Kernel, Some(culprit)) => {
                diagnosis::explain(client, subjects, culprit, &fault, *effort)
            }
            _ => Ok(None),
        };
        let cause = match explained {
            Err(Stop::Error(error)) => return Err(error),
            explained => explained.ok().flatten(),
        };
        let Fault { test, model, expected, seen, hint, .. } = fault;
        Ok(Finding { test, model, expected, seen, cause: cause.or(hint), replay })
    }

    /// Audits one model at a time, from the smallest up to the one that failed, until the same test fails.
    /// So the audit that replays a finding is the one that made it.
    fn shrink(&mut self, fault: &Fault) -> Result<Option<(Fault, Audit)>> {
        let Effort { work, budget: whole } = self.effort;
        for (subject, number) in self.subjects.iter().zip(1..).filter(|_| self.subjects.len() > 1) {
            let (culprit, size) = (subject.model == fault.model, subject.size());
            let budget = match (fault.test, culprit) {
                // A trial of forgetting takes many steps, and the audit has already tried the smaller models.
                (Test::Forgetting, false) => continue,
                (Test::Forgetting, true) => 8 * forgetting::trial(self.audit.mix_steps),
                (_, true) if work > REPLAY_WORK => break,
                (_, true) => (work / size).max(2 * SHRINK.0.min(SHRINK.1 / size)),
                // Exact samples that are costly are kept for the model that failed.
                (_, false) if subject.price().is_some() => continue,
                (_, false) => SHRINK.0.min(SHRINK.1 / size).min(whole / self.subjects.len()),
            };
            let audit = Audit {
                models: vec![subject.model.clone()],
                lattices: None,
                with: self.client.form.with.clone(),
                budget: Some(budget.min(whole).max(limits::AUDIT_BUDGET.0)),
                reversible: fault.test == Test::Reversibility,
                chain: self.audit.chain.clone().filter(|_| fault.test == Test::Kernel),
                seed: self.audit.seed.wrapping_add(number),
                ..self.audit.clone()
            };
            // A model to which the failed test does not apply is refused, and passed over.
            if let Ok(mut rounds) = Rounds::new(&audit, std::slice::from_ref(subject)) {
                self.client.reseed(Seed::new(audit.seed));
                let found = fault_of(rounds.run(&mut self.client))?;
                if let Some(found) = found.filter(|found| found.test == fault.test) {
                    return Ok(Some((found, audit)));
                }
            }
            if culprit {
                break;
            }
        }
        Ok(None)
    }
}
