//! Runs a claim: its controls, its listed cases, and drawn ones until enough are decided.

use std::collections::HashSet;

use proptest::strategy::{Strategy, ValueTree};
use serde::Serialize;

use super::claim::{Chance, Control};
use super::outcome::{Outcome, assume};
use super::{Claim, Report, Verdict, Witness};
use crate::error::ensure;
use crate::model::{Case, runner, smallest};
use crate::numeric::serial;
use crate::proof::Judgement;
use crate::random::Seed;
use crate::stats::Alpha;
use crate::{Error, Result, limits, parallel, progress};

/// Cases that may be drawn for each one that is wanted.
const DRAWS: usize = 40;

/// How hard to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Effort {
    /// The distinct, decided cases wanted of each claim that draws them.
    #[serde(skip)]
    pub(crate) cases: usize,
    /// The seed of everything random.
    #[serde(serialize_with = "serial::whole")]
    pub(crate) seed: u64,
    /// Whether the slow cases run too.
    pub(crate) deep: bool,
}

impl Default for Effort {
    fn default() -> Self {
        Self { cases: 100, seed: 0, deep: false }
    }
}

impl Effort {
    /// Refuses a number of cases that is 0 or past the limit.
    pub fn new(cases: usize, seed: u64) -> Result<Self> {
        ensure!(cases >= 1, Invalid, "the number of cases must be at least 1");
        ensure!(cases <= limits::CASES, TooLarge, "the number of cases is at most {}", limits::CASES);
        Ok(Self { cases, seed, deep: false })
    }

    /// The same effort, with or without the taller trees and wider searches that a usual run leaves out.
    #[must_use]
    pub fn deep(self, deep: bool) -> Self {
        Self { deep, ..self }
    }

    /// The default, changed by the environment variables `SWTREE_CASES`, `SWTREE_SEED` and `SWTREE_DEEP`.
    pub fn from_env() -> Result<Self> {
        fn read<T: std::str::FromStr>(name: &str, default: T) -> Result<T> {
            let refusal = |_| Error::Invalid(format!("{name} must be a whole number"));
            std::env::var(name).map_or(Ok(default), |text| text.trim().parse().map_err(refusal))
        }
        let default = Self::default();
        let effort = Self::new(read("SWTREE_CASES", default.cases)?, read("SWTREE_SEED", default.seed)?)?;
        Ok(effort.deep(read("SWTREE_DEEP", 0u64)? > 0))
    }
}

impl Claim {
    /// A case's randomness depends on the seed and the case alone, so that a replay repeats it.
    fn chance(&self, effort: &Effort, case: &str) -> Chance {
        let seed = Seed::new(effort.seed).named(self.id).named(case);
        Chance { seed, alpha: Alpha::RUN.split(super::all().count()).split(DRAWS * effort.cases + 400) }
    }

    pub(super) fn try_case(&self, case: &Case, effort: &Effort) -> Result<Outcome> {
        progress::checkpoint();
        let model = &case.model;
        assume!((self.domain)(model));
        let name = format!("{} {} {}", model.q(), model.coupling().w::<f64>(), model.edges());
        match (self.check)(case, self.chance(effort, &name)) {
            Ok(Outcome::Holds { .. } | Outcome::Agrees(_)) if model.coupling().is_zero() => {
                Ok(Outcome::Vacuous)
            }
            Err(Error::Unsupported(_)) => Ok(Outcome::Vacuous),
            Err(Error::Invalid(_)) if model.spins().is_err() => Ok(Outcome::Vacuous),
            outcome => outcome,
        }
    }

    fn try_all(&self, cases: &[Case], effort: &Effort) -> Vec<Outcome> {
        let settle =
            |case| self.try_case(case, effort).unwrap_or_else(|error| Outcome::Undecided(error.to_string()));
        parallel::map(cases.iter(), settle)
    }

    /// Runs `tally` beside the controls, and gives the verdict. `tally` also says how many cases it wanted.
    fn conclude(
        &self,
        effort: &Effort,
        tally: impl FnOnce() -> Result<(Report, usize)> + Send,
    ) -> Result<Report> {
        progress::report(|| format!("checking {}", self.id));
        let caught = |(name, control): &Control| Ok(control(self.chance(effort, name))?.is_refuted());
        let (caught, tally) = parallel::join(
            || Result::<Vec<_>>::from_iter(parallel::map(self.controls.iter(), caught)),
            tally,
        );
        let (mut report, wanted) = tally?;
        report.controls_missed =
            self.controls().zip(caught?).filter(|control| !control.1).map(|control| control.0).collect();
        if report.refuted > 0 {
            report.verdict = Verdict::Refuted;
        } else if report.decided() >= wanted && !report.is_incomplete && report.controls_missed.is_empty() {
            report.verdict = Verdict::Holds;
        }
        Ok(report)
    }

    /// Checks the claim on its own cases. A drawn case that fails is shrunk.
    pub fn run(&'static self, effort: &Effort) -> Result<Report> {
        self.conclude(effort, || self.tally(effort))
    }

    fn tally(&'static self, effort: &Effort) -> Result<(Report, usize)> {
        let (mut report, mut listed) = (Report::new(self), (self.listed)()?);
        if effort.deep {
            listed.extend((self.deep)()?);
        }
        report.proofs = (self.certificates)().iter().map(Judgement::of).collect();
        report.is_incomplete |= !report.proofs.iter().all(Judgement::is_proved);
        let mut seen: HashSet<_> = listed.iter().map(Case::to_toml).collect();
        self.try_all(&listed, effort)
            .into_iter()
            .zip(listed)
            .for_each(|(outcome, case)| report.record_listed(case, outcome));
        let wanted = report.decided() + if self.drawn.is_some() { effort.cases } else { 0 };

        let (mut runner, mut draws) = (runner(Seed::new(effort.seed).named(self.id)), DRAWS * effort.cases);
        while let Some(strategy) =
            self.drawn.filter(|_| report.decided() < wanted && report.refuted == 0 && draws > 0)
        {
            progress::report(|| format!("checking {}: {} of {wanted} cases", self.id, report.decided()));
            let (strategy, batch) = (strategy(), (wanted - report.decided()).min(draws).min(256));
            draws -= batch;
            let mut trees: Vec<_> = (0..batch).filter_map(|_| strategy.new_tree(&mut runner).ok()).collect();
            trees.retain(|tree| seen.insert(tree.current().to_toml()));
            let cases: Vec<_> = trees.iter().map(ValueTree::current).collect();
            for (outcome, tree) in self.try_all(&cases, effort).into_iter().zip(trees) {
                let is_first_failure = outcome.is_refuted() && report.refuted == 0;
                report.record(tree.current(), outcome);
                if is_first_failure {
                    let case = smallest(tree, |case| {
                        self.try_case(case, effort).is_ok_and(|outcome| outcome.is_refuted())
                    });
                    if let Ok(Outcome::Refuted { reason, .. }) = self.try_case(&case, effort) {
                        report.counterexample = Some(Witness { case, reason });
                    }
                }
            }
        }
        report.is_incomplete |= report.tested == 0;
        Ok((report, wanted))
    }

    /// Checks the claim on one case of your own. Refuses one that is too large for it.
    pub fn run_on(&'static self, case: &Case, effort: &Effort) -> Result<Report> {
        self.controlled(self.tally_one(case, effort)?, effort)
    }

    /// The tally of one case, which has no verdict until it is [`controlled`](Self::controlled).
    pub(super) fn tally_one(&'static self, case: &Case, effort: &Effort) -> Result<Report> {
        let mut report = Report::new(self);
        report.record(case.clone(), self.try_case(case, effort)?);
        // A false statement need not fail on every case.
        if report.refuted == 0 {
            report.expected = Verdict::Holds;
        }
        Ok(report)
    }

    pub(super) fn controlled(&self, tally: Report, effort: &Effort) -> Result<Report> {
        self.conclude(effort, || Ok((tally, 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Evidence;
    use crate::claims::cases::{ising, plain};
    use crate::model::Models;

    const TRIVIAL: Claim = Claim {
        drawn: Some(|| plain(Models::trees())),
        check: |_, _| Ok(Outcome::exactly(None)),
        controls: &[("false", |_| Ok(Outcome::identity(false, "0 = 1")))],
        ..Claim::USUAL
    };

    #[test]
    fn a_false_claim_is_shrunk_saved_and_replayed() {
        static FALSE: Claim = Claim {
            check: |case, _| Ok(Outcome::identity(case.model.height() < Some(2), "trees are short")),
            ..TRIVIAL
        };
        let (effort, folder) = (Effort::default(), tempfile::tempdir().unwrap());
        let witness = FALSE.run(&effort).unwrap().counterexample.unwrap();
        assert_eq!(witness.case.model.spin_states(), Some(8));
        let saved = Case::load(witness.case.save_counterexample(&folder, "false").unwrap()).unwrap();
        assert_eq!(FALSE.run_on(&saved, &effort).unwrap().verdict, Verdict::Refuted);
    }

    fn on_tall(case: &Case, outcome: Outcome) -> Result<Outcome> {
        Ok(if case.model.height() == Some(30) { outcome } else { Outcome::exactly(None) })
    }

    const LISTED: Claim = Claim { listed: || Ok(vec![ising(30)?.into()]), ..TRIVIAL };

    #[test]
    fn no_draw_stands_in_for_a_listed_case_or_a_nan() {
        static CLAIMS: [Claim; 4] = [
            Claim { check: |case, _| on_tall(case, Outcome::Undecided("?".into())), ..LISTED },
            Claim { check: |case, _| on_tall(case, Outcome::Vacuous), ..LISTED },
            Claim { check: |_, _| Err(Error::TooLarge("?".into())), drawn: None, ..LISTED },
            Claim {
                check: |case, _| {
                    Ok(if case.model.has_pins() { Outcome::undefined("?") } else { Outcome::exactly(None) })
                },
                ..TRIVIAL
            },
        ];
        let reports = CLAIMS.each_ref().map(|claim| claim.run(&Effort::new(9, 0).unwrap()).unwrap());
        assert!(reports.iter().all(|report| report.verdict == Verdict::Undecided && report.undecided > 0));
        assert_eq!(reports[0].verdict_in_full(), "undecided (1 of 10 undecided)");
    }

    #[test]
    fn only_a_deep_run_tries_the_deep_cases_and_its_replay_is_deep() {
        static DEEP: Claim = Claim {
            deep: LISTED.listed,
            check: |case, _| on_tall(case, Outcome::identity(false, "0 = 1")),
            ..TRIVIAL
        };
        for (deep, verdict) in [(false, Verdict::Holds), (true, Verdict::Refuted)] {
            let effort = Effort::default().deep(deep);
            let report = DEEP.run(&effort).unwrap();
            assert_eq!((report.verdict, report.replay(&effort, None).ends_with("--deep")), (verdict, deep));
        }
    }

    #[test]
    fn a_case_set_aside_gives_no_size_no_margin_and_alone_no_verdict() {
        static CLAIMS: [Claim; 2] = [
            Claim {
                check: |case, _| on_tall(case, Outcome::measured(Evidence::Numerical, 1.0, 1.0, "?").aside()),
                ..LISTED
            },
            Claim { check: |_, _| Ok(Outcome::exactly(None).aside()), ..LISTED },
        ];
        let [mixed, alone] = CLAIMS.each_ref().map(|claim| claim.run(&Effort::default()).unwrap());
        assert_eq!((mixed.verdict, mixed.decided(), mixed.tested), (Verdict::Holds, 101, 100));
        assert!(mixed.largest < 10u8.into() && mixed.closeness() == "identity");
        assert_eq!(mixed.evidence(), Some(Evidence::Numerical));
        assert_eq!((alone.verdict, alone.size()), (Verdict::Undecided, "-".into()));
    }

    #[test]
    fn a_rejected_certificate_leaves_a_claim_undecided_and_is_not_called_proved() {
        static CLAIM: Claim = Claim {
            result: "Theorem 1",
            certificates: || {
                let raised = crate::proof::shipped()[0].to_json().replacen("1/3", "1/2", 1);
                vec![crate::proof::Certificate::from_json(&raised).unwrap()].leak()
            },
            ..TRIVIAL
        };
        let report = CLAIM.run(&Effort::new(5, 0).unwrap()).unwrap();
        let finding = crate::claims::summary([&report]).remove(0);
        assert!(report.verdict == Verdict::Undecided && finding.proved.is_empty());
        assert!(finding.not_shown[0].contains("fails inequality"), "{finding}");
    }

    #[test]
    fn vacuous_cases_or_a_missed_control_leave_a_claim_undecided() {
        static CLAIMS: [Claim; 3] = [
            TRIVIAL,
            Claim { check: |_, _| Ok(Outcome::Vacuous), ..TRIVIAL },
            Claim { controls: &[("true", |_| Ok(Outcome::exactly(None)))], ..TRIVIAL },
        ];
        let verdicts = CLAIMS.each_ref().map(|claim| claim.run(&Effort::new(5, 0).unwrap()).unwrap().verdict);
        assert_eq!(verdicts, [Verdict::Holds, Verdict::Undecided, Verdict::Undecided]);
    }
}
