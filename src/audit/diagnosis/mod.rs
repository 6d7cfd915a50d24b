//! From a fault to a finding that helps to fix it: the smallest model that shows it, and its cause or a next step.
//!
//! The verdict is in before this runs, so its rules of thumb cannot raise a false alarm.

mod energies;
mod fit;
mod law;
mod scope;
mod slips;

use super::client::{Client, Fault, Stop, Tested};
use super::experiments::Independence;
use super::sequential::Sequential;
use super::subject::AuditedModel;
use super::{Audit, Finding, Setting, Test};
use crate::model::{Potts, Spin};
use crate::random::{Seed, Source, Stream};
use crate::{Result, progress};

/// The most steps, and the most work, in which a smaller model is asked to show a fault too.
const SHRINK_STEPS: usize = 20_000;
const SHRINK_WORK: usize = 2_000_000;
/// A gross fault is found at once, but telling its cause from others takes at least this much work.
const LEAST_WORK: usize = 1_000_000;
/// A fault that took more work than this to find is not sought again on its model alone.
const REPLAY_WORK: usize = 200_000_000;
/// The starts from which a sampler is asked whether it draws at all, and the runs from each.
const STARTS: usize = 16;
const REPEATS: usize = 4;

pub(super) struct Inquiry<'a, 'b> {
    audit: &'a Audit,
    subjects: &'a [AuditedModel],
    client: &'a mut Client<'b>,
    /// The model that failed.
    culprit: &'a AuditedModel,
    /// What finding the fault took, and the audit's budget of steps.
    work: usize,
    budget: usize,
}

/// The result of a step that may be cut short, by the clock or by another fault, without loss to the finding.
fn if_finished<T>(outcome: Tested<Option<T>>) -> Result<Option<T>> {
    match outcome {
        Err(Stop::Error(error)) => Err(error),
        outcome => Ok(outcome.ok().flatten()),
    }
}

impl<'a, 'b> Inquiry<'a, 'b> {
    pub fn finding(
        audit: &'a Audit,
        subjects: &'a [AuditedModel],
        client: &'a mut Client<'b>,
        budget: usize,
        fault: Fault,
    ) -> Result<Finding> {
        progress::report(|| {
            format!("audit: {} fails; looking for the smallest model and the cause", fault.test)
        });
        let of = |fault: &Fault| {
            subjects.iter().find(|subject| subject.model == fault.model).unwrap_or(&subjects[0])
        };
        let mut inquiry =
            Self { audit, subjects, culprit: of(&fault), work: client.work.max(LEAST_WORK), budget, client };
        let whole = Audit { max_time: None, ..audit.clone() };
        let (mut fault, replay) = if_finished(inquiry.shrink(fault.test))?.unwrap_or((fault, whole));
        inquiry.culprit = of(&fault);
        inquiry.client.reseed(Seed::new(audit.seed).named("diagnosis"));
        let cause = if_finished(inquiry.cause(&mut fault))?;
        let Fault { test, model, expected, seen, hint, .. } = fault;
        let cause = Some(cause.or(hint).unwrap_or_else(|| inquiry.next_step(test)));
        Ok(Finding { test, model, expected, seen, cause, replay })
    }

    /// The fault that `audit` finds on `subject` alone.
    fn examine(&mut self, audit: &Audit, subject: &AuditedModel) -> Tested<Option<Fault>> {
        // A model to which a test does not apply is refused, and passed over.
        let Ok(mut tests) = Sequential::new(audit, std::slice::from_ref(subject)) else { return Ok(None) };
        match tests.run(self.client) {
            Err(Stop::Fault(fault)) => Ok(Some(*fault)),
            outcome => outcome.map(|()| None),
        }
    }

    /// Audits one model at a time, from the smallest up to the one that failed, until the same test fails. So the audit
    /// that replays a finding is the one that made it. Every later test relies on independence, which is tried first.
    fn shrink(&mut self, test: Test) -> Tested<Option<(Fault, Audit)>> {
        let Self { audit, subjects, culprit, work, budget, .. } = *self;
        let brief = |subject: &AuditedModel| SHRINK_STEPS.min(SHRINK_WORK / subject.size());
        let is_doubted = test > Test::Independence && audit.tests().contains(&Test::Independence);
        let witnesses = [Independence::witnesses(subjects)[0].0, culprit].into_iter().filter(|_| is_doubted);
        let mut tries = Vec::from_iter(witnesses.map(|it| (it, Test::Independence, brief(it) / 2)));
        // A trial of forgetting takes many steps, and costly exact samples are kept for the model that failed.
        let smaller = subjects.iter().take_while(|it| it.model != culprit.model && test != Test::Forgetting);
        tries.extend(
            smaller
                .filter(|it| it.price().is_none())
                .map(|it| (it, test, brief(it).min(budget / subjects.len()))),
        );
        if subjects.len() > 1 && work <= REPLAY_WORK {
            tries.push((culprit, test, (2 * work / culprit.size()).max(2 * brief(culprit))));
        }
        for ((subject, test, steps), number) in tries.into_iter().zip(1..) {
            let audit = Audit {
                models: vec![subject.model.clone()],
                lattices: None,
                with: self.client.form.with.clone(),
                budget: Some(steps.clamp(1, budget.max(1))),
                max_time: None,
                seed: audit.seed.wrapping_add(number),
                // A state is tested on its own by any experiment.
                ..if test >= Test::Independence { audit.only(test) } else { audit.clone() }
            };
            self.client.reseed(Seed::new(audit.seed));
            if let Some(found) = self.examine(&audit, subject)?.filter(|found| found.test == test) {
                return Ok(Some((found, audit)));
            }
        }
        Ok(None)
    }

    fn cause(&mut self, fault: &mut Fault) -> Tested<Option<String>> {
        match fault.test {
            Test::Validity | Test::Independence => Ok(None),
            Test::Energy => energies::explain(self.client, self.subjects, self.culprit),
            _ => match self.lack_of_chance(fault)? {
                None if fault.test != Test::Forgetting => self.wrong_law(fault),
                cause => Ok(cause.map(Into::into)),
            },
        }
    }

    /// The cause, if every run from one start has the same end. Samples that are all equal are not independent, though
    /// no test that is blind to their law can tell.
    fn lack_of_chance(&mut self, fault: &mut Fault) -> Tested<Option<&'static str>> {
        let starts = Vec::from_iter((0..STARTS).map(|_| uniform(&self.culprit.potts, self.client.source())));
        let starts = Vec::from_iter(starts.into_iter().flat_map(|start| vec![start; REPEATS]));
        let mut is_idle = true;
        for steps in [1, fault.steps.min(self.audit.mix_steps)] {
            let ends = self.client.ask(self.culprit, steps, &starts)?;
            let alike = if self.audit.starts { REPEATS } else { ends.len() };
            if ends.chunks(alike).any(|all| all.iter().any(|end| *end != all[0])) {
                return Ok(None);
            }
            is_idle &= ends == starts;
        }
        Ok(Some(if !self.audit.starts {
            fault.test = Test::Independence;
            "all samples are the same state: is the generator given the same seed for each?"
        } else if is_idle {
            "no single step ever changed the state, nor did longer runs: are the starts returned untouched?"
        } else {
            "each start always leads to the same state: is the generator reset for every run?"
        }))
    }

    /// What to try, where nothing points to a cause.
    fn next_step(&self, test: Test) -> String {
        let (steps, vertices) = (Setting::MixSteps.quoted(), Setting::MaxVertices.quoted());
        match test {
            Test::Energy => {
                "no common formula gives these energies; add up those of this state by hand, edge by edge"
                    .into()
            }
            _ if !self.audit.starts => format!(
                "the runs behind the samples may be too short to forget where they began, so raise {steps}; if that does \
                 not help, audit the step itself, with starts"
            ),
            _ => format!(
                "if more than the spins is kept, as in tempering, that must be at equilibrium and independent of the \
                 start; else audit each kind of move alone, on models as small as {vertices} can make them"
            ),
        }
    }
}

fn uniform(model: &Potts, source: &mut Stream) -> Vec<Spin> {
    let mut spins = model.state(0);
    model.graph().free().iter().for_each(|&u| spins[u] = source.uniform(model.q()));
    spins
}
