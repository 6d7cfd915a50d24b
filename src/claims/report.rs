//! The tally of a claim's cases.

use std::collections::BTreeMap;
use std::path::Path;

use super::outcome::Outcome;
use super::scope::Scope;
use super::{Claim, Effort, Verdict};
use crate::Evidence;
use crate::model::Case;
use crate::numeric::{Interval, Natural};
use crate::proof::Judgement;

/// A case worth showing, and why.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The case.
    pub case: Case,
    /// What failed, or could not be told.
    pub reason: String,
}

/// What a run of one claim found. Every count is of distinct cases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The claim.
    pub claim: &'static Claim,
    /// The verdict.
    pub verdict: Verdict,
    /// The verdict that a right program gives on these cases.
    pub expected: Verdict,
    /// The cases that were decided, by their evidence.
    pub by_evidence: BTreeMap<Evidence, usize>,
    /// How many of those failed.
    pub refuted: usize,
    /// Cases that were trivial, or had a false premise.
    pub vacuous: usize,
    /// Cases that could be neither proved nor refuted.
    pub undecided: usize,
    /// The decided cases that put the claim's result to the test. The others checked a formula or a tiny tree,
    /// and count towards neither `largest` nor `tightest`.
    pub tested: usize,
    /// The most free vertices of a tested case; 0 if none has a size.
    pub largest: Natural,
    /// The tested case that came closest to failing, with the share by which the statement could be tightened there.
    /// It is infinite for an identity.
    pub tightest: Option<(Case, f64)>,
    /// A smallest case that fails.
    pub counterexample: Option<Witness>,
    /// The first undecided case.
    pub unsettled: Option<Witness>,
    /// What became of each of the claim's certificates.
    pub proofs: Vec<Judgement>,
    /// The controls that were not refuted.
    pub controls_missed: Vec<&'static str>,
    pub(super) scope: Scope,
    /// Whether a case went undecided that no other can stand in for.
    pub(super) is_incomplete: bool,
}

impl Report {
    pub(super) fn new(claim: &'static Claim) -> Self {
        Self {
            claim,
            verdict: Verdict::Undecided,
            expected: claim.expected,
            by_evidence: BTreeMap::new(),
            refuted: 0,
            vacuous: 0,
            undecided: 0,
            tested: 0,
            largest: Natural::ZERO,
            tightest: None,
            counterexample: None,
            unsettled: None,
            proofs: Vec::new(),
            controls_missed: Vec::new(),
            scope: Scope::default(),
            is_incomplete: false,
        }
    }

    pub(super) fn record(&mut self, case: Case, outcome: Outcome) {
        if let Outcome::Holds { evidence, .. } | Outcome::Refuted { evidence, .. } = outcome {
            *self.by_evidence.entry(evidence).or_default() += 1;
            self.tested += 1;
            if let Some(model) = (self.claim.subject)(&case) {
                self.largest = model.free_vertices().max(self.largest.clone());
                self.scope.add(&model);
            }
        }
        match outcome {
            Outcome::Holds { margin, .. } if self.tightest.as_ref().is_none_or(|known| margin < known.1) => {
                self.tightest = Some((case, margin));
            }
            Outcome::Holds { .. } => {}
            Outcome::Agrees(evidence) => *self.by_evidence.entry(evidence).or_default() += 1,
            Outcome::Refuted { reason, .. } => {
                self.refuted += 1;
                self.counterexample.get_or_insert(Witness { case, reason });
            }
            Outcome::Undecided(reason) => {
                self.undecided += 1;
                self.unsettled.get_or_insert(Witness { case, reason });
            }
            Outcome::Undefined(reason) => {
                self.undecided += 1;
                self.is_incomplete = true;
                self.unsettled = Some(Witness { case, reason });
            }
            Outcome::Vacuous => self.vacuous += 1,
        }
    }

    /// Records a case that was chosen for what it tests, so that no drawn case can stand in for it.
    pub(super) fn record_listed(&mut self, case: Case, outcome: Outcome) {
        self.is_incomplete |= matches!(outcome, Outcome::Undecided(_) | Outcome::Vacuous);
        let vacuous = || Outcome::Undecided("this listed case is vacuous".into());
        self.record(case, if outcome == Outcome::Vacuous { vacuous() } else { outcome });
    }

    /// The verdict, with the count of undecided cases if there are any.
    pub fn verdict_in_full(&self) -> String {
        match self.undecided {
            0 => self.verdict.to_string(),
            count => format!("{} ({count} of {} undecided)", self.verdict, self.decided() + count),
        }
    }

    /// The number of cases that held or failed.
    pub fn decided(&self) -> usize {
        self.by_evidence.values().sum()
    }

    /// The number of cases tried: decided, vacuous or undecided.
    pub fn cases(&self) -> usize {
        self.decided() + self.vacuous + self.undecided
    }

    /// The weakest evidence of any decided case.
    pub fn evidence(&self) -> Option<Evidence> {
        self.by_evidence.keys().next().copied()
    }

    /// The number of controls that were refuted, as they must be.
    pub fn controls_caught(&self) -> usize {
        self.claim.controls.len() - self.controls_missed.len()
    }

    /// Whether the verdict is the expected one and every control was caught.
    pub fn is_as_expected(&self) -> bool {
        self.verdict == self.expected && self.controls_missed.is_empty()
    }

    /// The shell command that repeats this result: on the case in `file` if one is given, else on the claim's own.
    pub fn replay(&self, effort: &Effort, file: Option<&Path>) -> String {
        let mut words = ["swtree", "check", self.claim.id].map(String::from).to_vec();
        // With the `=`, a name that starts with a dash is still a value.
        let file = file.map(|file| file.to_string_lossy());
        words.extend(file.iter().flat_map(|file| {
            if file.starts_with('-') {
                vec![format!("--model={file}")]
            } else {
                vec!["--model".into(), file.to_string()]
            }
        }));
        words.extend(["--cases".into(), effort.cases.to_string(), "--seed".into(), effort.seed.to_string()]);
        words.extend((effort.deep && file.is_none()).then(|| "--deep".into()));
        // Only a NUL byte cannot be quoted, and no path holds one.
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }

    /// The most free vertices of a tested case, short enough for a table.
    pub fn size(&self) -> String {
        if self.largest.is_zero() {
            return "-".into();
        }
        u32::try_from(&self.largest)
            .map_or_else(|_| format!("{:.2}", Interval::from(&self.largest).upper()), |n| n.to_string())
    }

    /// The heights, parameters and boundaries of the tested cases. Not every combination of them need have been tried.
    pub fn range(&self) -> String {
        self.scope.to_string()
    }

    /// How close the tightest case came, in a word or a number.
    pub fn closeness(&self) -> String {
        match self.tightest.as_ref().map(|tightest| tightest.1) {
            None => "-".into(),
            Some(f64::INFINITY) => "identity".into(),
            Some(margin) if margin <= 0.0 => "tie".into(),
            Some(margin) if margin < 1e-3 => format!("{margin:.0e}"),
            Some(margin) => format!("{:.1}%", 100.0 * margin),
        }
    }
}
