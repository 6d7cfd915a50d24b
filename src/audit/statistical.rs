//! The statistical audit, from its options to its report.

use std::time::Instant;

use super::client::{Client, Stop};
use super::diagnosis::Inquiry;
use super::experiments::Progress;
use super::message::in_batches;
use super::sequential::Sequential;
use super::{Audit, Auditee, Message, Reply, Report, Setting, Test, setting};
use crate::random::Seed;
use crate::{Error, Result};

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
        let mut client = Client::new(sampler, Seed::new(self.seed));
        client.deadline = self.max_time.and_then(|time| Instant::now().checked_add(time));
        let (subjects, unreached) = self.subjects()?;
        client.form = self.form(&subjects);
        let mut tests = Sequential::new(self, &subjects)?;
        let (fault, limit) = match tests.run(&mut client) {
            Ok(()) => (None, Setting::Budget),
            Err(Stop::Deadline) => (None, Setting::MaxTime),
            Err(Stop::Fault(fault)) => (Some(*fault), Setting::Budget),
            Err(Stop::Error(error)) => return Err(error),
        };
        let (steps, budget) = (if fault.is_some() { client.steps } else { tests.steps }, tests.budget());
        let finding =
            fault.map(|fault| Inquiry::finding(self, &subjects, &mut client, budget, fault)).transpose()?;

        let mut skipped = Vec::from_iter(self.skip.iter().map(|&test| (test, "as was asked".into())));
        skipped.extend(tests.unfinished(limit).into_iter().filter(|_| finding.is_none()));
        skipped.extend(unreached.first().map(|first| {
            (
                Test::Stationarity,
                format!("{} model(s) that no exact sampler reaches, such as {first}", unreached.len()),
            )
        }));
        let budget = (limit == Setting::MaxTime).then_some(steps.max(1));
        Ok(Report {
            beta_sensitivity: tests.beta_sensitivity().filter(|_| finding.is_none()),
            doubt: tests.doubt(limit).filter(|_| finding.is_none()),
            finding,
            alpha: self.alpha.value(),
            models: subjects.len(),
            moved: tests.models_with(Progress::Moved),
            arrived: tests.models_with(Progress::Arrived),
            steps,
            diagnosis_steps: client.steps - steps,
            budget,
            stopped: budget.map(|it| {
                format!("by {}; {} {it} repeats this run", limit.quoted(), Setting::Budget.quoted())
            }),
            tests: self.tests(),
            skipped,
            untried: setting::untried(self, &subjects),
        })
    }
}
