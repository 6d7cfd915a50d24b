//! Guesses why a sampler does not keep the Gibbs law, by finding the law that it does keep.
//!
//! A [slip](slips) is named only if it fits: the moves on small models must keep its law, and so must fresh runs on
//! larger ones. The verdict is in before this runs, so its rules of thumb cannot raise a false alarm.

mod fit;
mod scope;
mod slips;

use slips::{Part, Slip};

use super::client::{Client, Fault, Stop, Tested};
use super::record::Record;
use super::samples::{SampleAudit, SampleReport};
use super::subject::AuditedModel;
use super::transitions::Transitions;
use super::{Feature, Test};
use crate::Result;
use crate::stats::Alpha;

/// The most runs on each small model.
const RUNS: usize = 12_000;
/// The most states of a small model that is used, and the most plain ones besides the one that failed.
const WITNESSES: (usize, usize) = (32, 4);
/// The rate at which a right guess is refuted on one model.
const MISFIT: f64 = 1e-3;
/// The least and the most work of trying a guess on one model. A fault that took more to find gets no guess that its
/// own data suggest, since there would be no power to refute it.
const WORK: (usize, usize) = (1_000_000, 100_000_000);
/// A guess is tried with this many times the work that found the fault: as a rule, and where no model of another size
/// can weigh in. At one size, many a fault is close to an error in β.
const EFFORTS: [usize; 2] = [2, 32];
/// The work of examining all models.
const SURVEY: usize = 60_000_000;
/// A model whose exact samples take longer than this many updates is examined only if it is the one that failed.
const COSTLIEST: f64 = 2e6;
/// The least and the most runs whose ends are searched for a wrong boundary, and their least steps.
const ENDS: (usize, usize, usize) = (200, 4000, 8);

/// What finding a fault took, and the audit's budget of steps.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub work: usize,
    pub budget: usize,
}

struct Inquiry<'a, 'b> {
    client: &'a mut Client<'b>,
    subjects: &'a [AuditedModel],
    culprit: &'a AuditedModel,
    effort: Effort,
}

/// The likely cause of `fault`, which `culprit` showed.
pub(super) fn explain(
    client: &mut Client,
    subjects: &[AuditedModel],
    culprit: &AuditedModel,
    fault: &Fault,
    effort: Effort,
) -> Tested<Option<String>> {
    let witnesses = witnesses(subjects, culprit);
    let runs = RUNS.min(effort.budget / 4 / witnesses.len().max(1));
    let measure = |client: &mut Client, subject, steps| -> Tested<Transitions> {
        let mut moves = Transitions::new(subject, steps);
        moves.explore(client, runs).map(|()| moves)
    };
    let single = witnesses.iter().map(|subject| measure(client, subject, 1)).collect::<Tested<Vec<_>>>()?;
    let right = |moves: &[Transitions]| fit::fits(moves, Slip::NONE);
    let (takes_starts, is_right) = (client.form.burn_in.is_none(), right(&single));
    let mut rows = single.iter().flat_map(|moves| &moves.counts);

    let Some(&first) = witnesses.first().filter(|_| takes_starts) else {
        return Inquiry { client, subjects, culprit, effort }.conclude(fault, &single, is_right);
    };
    // One misfit could be chance.
    let mut is_wrong_later = || Ok::<_, Stop>(!right(&[measure(client, first, fault.steps)?]));
    let cause = if is_right && fault.steps > 1 && is_wrong_later()? && is_wrong_later()? {
        "one step is right, and several are not: something is carried from step to step"
    } else if !is_right && rows.all(|row| row.iter().filter(|&&count| count > 0).count() <= 1) {
        "each start always leads to the same state: is the generator reset for every run?"
    } else if !right(&single[..1]) && right(&[measure(client, first, 8)?]) {
        "the first step of a run is wrong, and later ones make up for it: look at seeding, and at whether the starts are used"
    } else {
        return Inquiry { client, subjects, culprit, effort }.conclude(fault, &single, is_right);
    };
    Ok(Some(cause.into()))
}

/// Small models: the culprit first if it is one, the largest few, and two with each feature.
fn witnesses<'a>(subjects: &'a [AuditedModel], culprit: &'a AuditedModel) -> Vec<&'a AuditedModel> {
    let few = || subjects.iter().rev().filter(|subject| (1..=WITNESSES.0).contains(&subject.law.len()));
    let featured =
        Feature::ALL.map(|feature| few().filter(move |subject| feature.is_in(&subject.potts)).take(2));
    let plain = few().filter(|subject| subject.model.is_uniform() && subject.model != culprit.model);
    let mut chosen = Vec::from_iter(culprit.is_small().then_some(culprit));
    for subject in plain.take(WITNESSES.1).chain(featured.into_iter().flatten()) {
        if chosen.iter().all(|other| other.model != subject.model) {
            chosen.push(subject);
        }
    }
    chosen
}

impl Inquiry<'_, '_> {
    /// `single` holds single steps on small models, and `is_right` says whether they keep the Gibbs law.
    fn conclude(&mut self, fault: &Fault, single: &[Transitions], is_right: bool) -> Tested<Option<String>> {
        // Runs in batches say nothing of a fault of seeding, and a law that is kept needs no other.
        if is_right && (fault.is_alone || fault.test != Test::Stationarity) {
            return Ok(None);
        }
        if let Some(cause) = self.slip(fault, single, is_right)? {
            return Ok(Some(cause));
        }
        let scope = self.survey()?;
        if scope.is_none()
            && let Some(cause) = self.neighbours(fault)?
        {
            return Ok(Some(cause));
        }
        let general = match (is_right, &scope) {
            (false, _) => Some("no other β explains it, so look at the update itself"),
            (true, None) if !single.is_empty() && !self.culprit.is_small() && fault.hint.is_none() => Some(
                "the small models look right, so look at what they lack: size, high degrees or many cycles",
            ),
            (true, _) => fault.hint.as_deref(),
        };
        let parts: Vec<_> = general.into_iter().chain(scope.as_deref()).collect();
        Ok((!parts.is_empty()).then(|| parts.join("; ")))
    }

    /// The slip that fits, or a few that the models cannot tell apart.
    fn slip(&mut self, fault: &Fault, single: &[Transitions], is_right: bool) -> Tested<Option<String>> {
        let (culprit, asked) = (self.culprit, self.culprit.model.beta());
        let matters = |slip: &Slip| slip.law(&culprit.potts) != culprit.strengths;
        let named = Slip::named(culprit.model.is_ising()).filter(matters);
        let candidates: Vec<_> = match is_right {
            false => fit::candidates(single, named).into_iter().filter(matters).collect(),
            true if 2 * self.effort.work > WORK.1 || is_costly(culprit) => Vec::new(),
            true => named.filter(|&slip| fit::fits(single, slip)).collect(),
        };
        let mut kept: Vec<Slip> = Vec::new();
        for slip in candidates {
            let is_free = matches!(slip, Slip::Factor(_, _, None));
            let is_new =
                |other: &Slip| self.subjects.iter().any(|it| other.law(&it.potts) != slip.law(&it.potts));
            let is_wanted = kept.is_empty()
                || kept.len() < 3 && !is_free && (kept.iter().all(is_new) || self.subjects.len() == 1);
            if is_wanted && self.refute(slip)?.is_none() {
                kept.push(slip);
            }
        }
        // An error in β that is too small for the small models is read off the drift, and refined by what is left.
        let (mut factor, mut error) =
            (1.0, fault.beta_error.filter(|_| kept.is_empty() && 2 * self.effort.work <= WORK.1));
        for _ in 0..4 {
            let Some(change) = error.take().filter(|error| error.is_finite()) else { break };
            factor *= 1.0 + change.clamp(-0.5, 0.5);
            let slip = Slip::Factor(Part::All, factor, None);
            match self.refute(slip)? {
                None if fit::fits(single, slip) => kept.push(slip),
                refuted => error = refuted.flatten(),
            }
        }
        let causes: Vec<_> = kept.iter().map(|slip| slip.describe(asked)).collect();
        let reach = if self.is_lone() { " (no model of another size was tried)" } else { "" };
        Ok((!causes.is_empty()).then(|| causes.join("; or else ") + reach))
    }

    /// A wrong boundary or numbering of a lattice. Its law lies on another graph, so it is no slip, but the ends of runs show it.
    fn neighbours(&mut self, fault: &Fault) -> Tested<Option<String>> {
        // On the smallest lattices every site is at the boundary.
        let is_roomy =
            |it: &&AuditedModel| it.model.lattice().is_some() && it.law.is_empty() && !is_costly(it);
        let Some(subject) = [self.culprit].into_iter().chain(self.subjects).find(is_roomy) else {
            return Ok(None);
        };
        let steps = fault.steps.max(ENDS.2);
        let runs = (self.effort.work / subject.size() / steps).clamp(ENDS.0, ENDS.1);
        let (mut ends, start) = (Vec::new(), |source: &mut _| subject.draw(1, source).remove(0));
        self.client.run(subject, (runs, steps), start, |_, batch| ends.extend_from_slice(batch))?;
        let report =
            SampleAudit { independent: true, alpha: Alpha::new(MISFIT)? }.of_rows(&subject.model, &ends);
        Ok(report.ok().and_then(SampleReport::wrong_neighbours))
    }

    /// Whether every model has the culprit's size.
    fn is_lone(&self) -> bool {
        self.subjects.iter().all(|subject| subject.size() == self.culprit.size())
    }

    /// Holds the sampler to the law of `slip` on the culprit, and on the smallest and the largest model that are not
    /// small. If it fails, the result holds the further error in β that would explain that, if one would.
    fn refute(&mut self, slip: Slip) -> Tested<Option<Option<f64>>> {
        let mut others = self.subjects.iter().filter(|it| !it.is_small() && !is_costly(it));
        let models = [(!self.culprit.is_small()).then_some(self.culprit), others.next(), others.next_back()];
        for (i, subject) in models.into_iter().enumerate().filter_map(|(i, subject)| Some((i, subject?))) {
            let is_culprit = i == 0;
            // A law without exact samples cannot be tried. That matters only where the fault was seen.
            let held = match subject.held_to(&slip.law(&subject.potts)) {
                Ok(_) if !is_culprit && subject.model == self.culprit.model => continue,
                Ok(held) => held,
                Err(_) if is_culprit => return Ok(Some(None)),
                Err(_) => continue,
            };
            let work = (EFFORTS[usize::from(self.is_lone())] * self.effort.work).clamp(WORK.0, WORK.1);
            let work = if is_culprit { work } else { work.min(WORK.1 / 8) };
            if let Some(fault) = self.examine(&held, work)? {
                return Ok(Some(fault.beta_error));
            }
        }
        Ok(None)
    }

    fn examine(&mut self, subject: &AuditedModel, work: usize) -> Result<Option<Fault>> {
        let steps =
            (work / (subject.size() + 16)).min(EFFORTS[usize::from(self.is_lone())] * self.effort.budget);
        match Record::examine(self.client, subject, steps, Alpha::new(MISFIT)?) {
            Ok(()) => Ok(None),
            Err(Stop::Fault(fault)) => Ok(Some(*fault)),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    /// Examines every model with equal work, and says what those that fail have in common.
    fn survey(&mut self) -> Result<Option<String>> {
        let (subjects, culprit) = (self.subjects, self.culprit);
        let work = (SURVEY / subjects.len()).min(self.effort.work.max(WORK.0));
        // Where the culprit needs more work than that to fail, the passing of the others would mean nothing.
        if subjects.len() < 2 || self.examine(culprit, work)?.is_none() {
            return Ok(None);
        }
        let mut models = vec![(culprit, true)];
        for subject in subjects.iter().filter(|it| it.model != culprit.model && !is_costly(it)) {
            models.push((subject, self.examine(subject, work)?.is_some()));
        }
        Ok(scope::describe(&models))
    }
}

fn is_costly(subject: &AuditedModel) -> bool {
    subject.price().is_some_and(|sweeps| sweeps * subject.size() as f64 > COSTLIEST)
}
