//! Guesses why a sampler does not keep the Gibbs law, by finding the law that it does keep.
//!
//! A [slip](super::slips) is named only if it fits: the moves on small models must keep its law, and so must fresh runs
//! on larger ones.

use std::ops::RangeInclusive;

use super::slips::{Part, Slip};
use super::{Inquiry, fit, scope};
use crate::audit::client::{Client, Fault, Stop, Tested};
use crate::audit::experiments::Transitions;
use crate::audit::samples::{SampleAudit, SampleReport};
use crate::audit::subject::AuditedModel;
use crate::audit::{Audit, Feature, Test};
use crate::stats::Alpha;

/// The most runs on each small model.
const RUNS: usize = 12_000;
/// The most states of a small model that is used, and the most plain ones besides the one that failed.
const WITNESS_STATES: usize = 32;
const PLAIN_WITNESSES: usize = 4;
/// The rate at which a right guess is refuted on one model.
const MISFIT: f64 = 1e-3;
/// The most work of trying a guess on one model. A fault that took more to find gets no guess that its
/// own data suggest, since there would be no power to refute it.
const MOST_WORK: usize = 100_000_000;
/// The work of examining all models.
const SURVEY: usize = 60_000_000;
/// A model whose exact samples take longer than this many updates is examined only if it is the one that failed.
const COSTLIEST: f64 = 2e6;
/// The runs whose ends are searched for a wrong boundary, and their least steps.
const ENDS: RangeInclusive<usize> = 200..=4000;
const END_STEPS: usize = 8;

/// Small models: the culprit first if it is one, the largest few, and two with each feature.
fn witnesses<'a>(subjects: &'a [AuditedModel], culprit: &'a AuditedModel) -> Vec<&'a AuditedModel> {
    let few = || subjects.iter().rev().filter(|subject| (1..=WITNESS_STATES).contains(&subject.law.len()));
    let featured =
        Feature::ALL.map(|feature| few().filter(move |subject| feature.is_in(&subject.potts)).take(2));
    let plain = few().filter(|subject| subject.model.is_uniform() && subject.model != culprit.model);
    let mut chosen = Vec::from_iter(culprit.is_small().then_some(culprit));
    for subject in plain.take(PLAIN_WITNESSES).chain(featured.into_iter().flatten()) {
        if chosen.iter().all(|other| other.model != subject.model) {
            chosen.push(subject);
        }
    }
    chosen
}

impl Inquiry<'_, '_> {
    /// The likely cause of `fault`.
    pub(super) fn wrong_law(&mut self, fault: &Fault) -> Tested<Option<String>> {
        let witnesses = witnesses(self.subjects, self.culprit);
        let runs = RUNS.min(self.budget / 4 / witnesses.len().max(1));
        let measure = |client: &mut Client, subject, steps| -> Tested<Transitions> {
            let mut moves = Transitions::new(subject, steps);
            moves.explore(client, runs).map(|()| moves)
        };
        let single =
            witnesses.iter().map(|subject| measure(self.client, subject, 1)).collect::<Tested<Vec<_>>>()?;
        let is_right = fit::fits(&single, Slip::NONE);
        if let Some(&first) = witnesses.first().filter(|_| self.audit.starts) {
            let mut is_right_after =
                |steps| Ok::<_, Stop>(fit::fits(&[measure(self.client, first, steps)?], Slip::NONE));
            // One misfit could be chance.
            if is_right && fault.steps > 1 && !is_right_after(fault.steps)? && !is_right_after(fault.steps)? {
                return Ok(Some(
                    "one step is right, and several are not: something is carried from step to step".into(),
                ));
            } else if !fit::fits(&single[..1], Slip::NONE) && is_right_after(8)? {
                let cause = "the first step of a run is wrong, and later ones make up for it";
                return Ok(Some(format!(
                    "{cause}: look at seeding, at whether the starts are used, and at what else is set from them"
                )));
            }
        }
        // Runs in batches say nothing of a fault of seeding, and a law that is kept needs no other.
        if is_right && (fault.is_seeded || fault.test != Test::Stationarity) {
            return Ok(None);
        }
        if let Some(cause) = self.slip(fault, &single, is_right)? {
            return Ok(Some(cause));
        }
        let scope = self.survey()?;
        if scope.is_none()
            && let Some(cause) = self.neighbours(fault)?
        {
            return Ok(Some(cause));
        }
        let general = match is_right {
            false => Some("no other β, by any one factor, fits all the models, so look at the update itself"),
            true if scope.is_none()
                && !single.is_empty()
                && !self.culprit.is_small()
                && fault.hint.is_none() =>
            {
                Some(
                    "the small models look right, so look at what they lack: size, high degrees or many cycles",
                )
            }
            true => fault.hint.as_deref(),
        };
        let next = (scope.is_none() && (!is_right || !self.audit.starts)).then(|| self.next_step(fault.test));
        let parts = Vec::from_iter(general.into_iter().chain(scope.as_deref()).chain(next.as_deref()));
        Ok((!parts.is_empty()).then(|| parts.join("; ")))
    }

    /// The slip that fits, or a few that the models cannot tell apart.
    fn slip(&mut self, fault: &Fault, single: &[Transitions], is_right: bool) -> Tested<Option<String>> {
        let (culprit, asked) = (self.culprit, self.culprit.model.beta());
        let matters = |slip: &Slip| slip.law(&culprit.potts) != culprit.strengths;
        let named = Slip::named(culprit.model.is_ising()).filter(matters);
        let candidates: Vec<_> = match is_right {
            false => fit::candidates(single, named).into_iter().filter(matters).collect(),
            true if 2 * self.work > MOST_WORK || is_costly(culprit) => Vec::new(),
            true => named.filter(|&slip| fit::fits(single, slip)).collect(),
        };
        let mut kept: Vec<Slip> = Vec::new();
        for slip in candidates {
            let is_free = matches!(slip, Slip::Factor(_, _, None));
            let is_new =
                |other: &Slip| self.subjects.iter().any(|it| other.law(&it.potts) != slip.law(&it.potts));
            let is_wanted = kept.is_empty()
                || kept.len() < 3 && !is_free && (kept.iter().all(is_new) || self.subjects.len() == 1);
            if is_wanted && self.is_kept(slip)? {
                kept.push(slip);
            }
        }
        if kept.is_empty()
            && 2 * self.work <= MOST_WORK
            && let Some(slip) = self.drift(fault.steps)?
            && fit::fits(single, slip)
            && self.is_kept(slip)?
        {
            kept.push(slip);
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
        let steps = fault.steps.max(END_STEPS);
        let runs = (self.work / subject.size() / steps).clamp(*ENDS.start(), *ENDS.end());
        let starts = self.client.draw(subject, runs);
        let ends = self.client.ask(subject, steps, &starts)?;
        let report =
            SampleAudit { independent: true, alpha: Alpha::new(MISFIT)? }.of_rows(&subject.model, &ends);
        Ok(report.ok().and_then(SampleReport::wrong_neighbours))
    }

    /// Whether every model has the culprit's size.
    fn is_lone(&self) -> bool {
        self.subjects.iter().all(|subject| subject.size() == self.culprit.size())
    }

    /// An error in β that is too small for the small models, if the energy drifts. A relative error δ gives its change D
    /// over a run a mean of δ·E[D²]/2. That is only to first order, so each estimate is refined by what is left.
    fn drift(&mut self, steps: usize) -> Tested<Option<Slip>> {
        let (culprit, mut factor, mut noise) = (self.culprit, 1.0, 0.0);
        let runs = self.steps_in(culprit, self.effort() * self.work) / (steps + self.client.price(culprit));
        for runs in [runs / 16, runs / 4, runs] {
            let Ok(held) = culprit.held_to(&Slip::Factor(Part::All, factor, None).law(&culprit.potts)) else {
                return Ok(None);
            };
            let (mut sum, mut squares) = (0.0, f64::MIN_POSITIVE);
            let capacity = self.client.capacity(&held.potts, steps);
            for done in (0..runs).step_by(capacity) {
                let starts = self.client.draw(&held, capacity.min(runs - done));
                for (start, end) in starts.iter().zip(&self.client.ask(&held, steps, &starts)?) {
                    let change =
                        held.strengths.cost(&held.potts, start) - held.strengths.cost(&held.potts, end);
                    (sum, squares) = (sum + change, squares + change * change);
                }
            }
            (factor, noise) = (factor * (1.0 + (2.0 * sum / squares).clamp(-0.5, 0.5)), 2.0 / squares.sqrt());
        }
        Ok(((factor - 1.0).abs() > 3.0 * noise).then_some(Slip::Factor(Part::All, factor, None)))
    }

    /// Whether the sampler keeps the law of `slip` on the culprit, and on the smallest and the largest model that are
    /// not small.
    fn is_kept(&mut self, slip: Slip) -> Tested<bool> {
        let mut others = self.subjects.iter().filter(|it| !it.is_small() && !is_costly(it));
        let models = [(!self.culprit.is_small()).then_some(self.culprit), others.next(), others.next_back()];
        for (i, subject) in models.into_iter().enumerate().filter_map(|(i, subject)| Some((i, subject?))) {
            let is_culprit = i == 0;
            // A law without exact samples cannot be tried. That matters only where the fault was seen.
            let held = match subject.held_to(&slip.law(&subject.potts)) {
                Ok(_) if !is_culprit && subject.model == self.culprit.model => continue,
                Ok(held) => held,
                Err(_) if is_culprit => return Ok(false),
                Err(_) => continue,
            };
            let work = self.effort() * self.work;
            let work = if is_culprit { work } else { work.min(MOST_WORK / 8) };
            if self.hold(&held, work)?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The fault of stationarity that so much work finds on `subject`.
    fn hold(&mut self, subject: &AuditedModel, work: usize) -> Tested<Option<Fault>> {
        let budget = Some(self.steps_in(subject, work));
        self.examine(
            &Audit { budget, alpha: Alpha::new(MISFIT)?, ..self.audit.only(Test::Stationarity) },
            subject,
        )
    }

    fn steps_in(&self, subject: &AuditedModel, work: usize) -> usize {
        (work.min(MOST_WORK) / (subject.size() + 16)).min(self.effort() * self.budget)
    }

    /// How many times the work that found the fault a guess is tried with. At one size, many a fault is close to an
    /// error in β.
    fn effort(&self) -> usize {
        if self.is_lone() { 32 } else { 2 }
    }

    /// Examines every model with equal work, and says what those that fail have in common.
    fn survey(&mut self) -> Tested<Option<String>> {
        let (subjects, culprit) = (self.subjects, self.culprit);
        let work = (SURVEY / subjects.len()).min(self.work);
        // Where the culprit needs more work than that to fail, the passing of the others would mean nothing.
        if subjects.len() < 2 || self.hold(culprit, work)?.is_none() {
            return Ok(None);
        }
        let mut models = vec![(culprit, true)];
        for subject in subjects.iter().filter(|it| it.model != culprit.model && !is_costly(it)) {
            models.push((subject, self.hold(subject, work)?.is_some()));
        }
        Ok(scope::describe(&models))
    }
}

fn is_costly(subject: &AuditedModel) -> bool {
    subject.price().is_some_and(|sweeps| sweeps * subject.size() as f64 > COSTLIEST)
}
