//! For each result of the paper, what a run showed and what it did not.

use std::fmt;

use serde::Serialize;

use super::{Claim, Report, Verdict};
use crate::proof::Judgement;

const GISTS: [(&str, &str); 11] = [
    ("Theorem 1", "Under variance mixing, the gap of SW stays away from 0 however tall the tree."),
    ("Theorem 2", "Under entropy mixing, SW mixes in O(log n) steps."),
    ("Theorem 3", "At every β and under every boundary, SW needs Ω(log n) steps."),
    (
        "Theorem 4",
        "SW mixes in O(log n) steps under every boundary when β is small enough, and under `mono` at every β.",
    ),
    ("Theorem 6", "On edge sets, some wiring of the boundary makes both SW and the heat bath slow."),
    (
        "Theorem 10",
        "Under variance mixing, redrawing tiled blocks of levels has a gap that stays away from 0.",
    ),
    ("Theorem 38", "A wiring can carry the slow mixing of any graph over to a tree."),
    (
        "Log-Sobolev constant",
        "The log-Sobolev constant of SW is Θ(1/n), even where its gap stays away from 0.",
    ),
    (
        "An expectation in the introduction",
        "SW should be fast under every boundary up to the reconstruction threshold.",
    ),
    (
        "A remark in the introduction",
        "When q ≤ 2(√d + 1), the uniqueness threshold β_u lies below ½·ln((√d + 1)/(√d − 1)).",
    ),
    (
        "The wired tree",
        "With the whole boundary wired together, the chains on edge sets are fast at every p.",
    ),
];

/// What a run found of one result of the paper. Each entry is a sentence, in which backticks mark names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The result, such as "Theorem 1".
    pub result: &'static str,
    /// What it says.
    pub says: &'static str,
    /// The theorems whose certificates were verified, and those with a written proof whose steps held.
    pub proved: Vec<String>,
    /// The claims that failed, and where.
    pub refuted: Vec<String>,
    /// What held on cases.
    pub shown: Vec<String>,
    /// What is open: undecided, not run, or beyond the claims.
    pub not_shown: Vec<String>,
}

impl Finding {
    /// Each sentence under its label.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, String)> {
        let parts = [
            ("Proved", &self.proved),
            ("Refuted", &self.refuted),
            ("Shown", &self.shown),
            ("Open", &self.not_shown),
        ];
        parts
            .into_iter()
            .flat_map(|(label, sentences)| sentences.iter().map(move |sentence| (label, sentence.clone())))
    }

    fn new(result: &'static str, reports: &[&Report]) -> Self {
        let says = GISTS.iter().find(|gist| gist.0 == result).map_or("", |gist| gist.1);
        let mut finding = Self { result, says, ..Self::default() };
        // A step that fails takes the written proof with it.
        let is_sound = reports.iter().all(|report| report.is_as_expected());
        let said = |sentence: &str| (!sentence.is_empty()).then(|| sentence.to_string());
        for &report in reports {
            let Claim { id, proves, shows, not_shown, .. } = *report.claim;
            for Judgement { statement, reason, .. } in &report.proofs {
                match reason {
                    None => finding.proved.push(statement.clone()),
                    Some(reason) => {
                        finding.not_shown.push(format!("{statement} Its certificate is rejected: {reason}."))
                    }
                }
            }
            match (report.verdict, &report.counterexample) {
                (Verdict::Refuted, Some(witness)) => finding.refuted.push(format!(
                    "`{id}` fails in {} of {} cases: {}.",
                    report.refuted,
                    report.cases(),
                    witness.reason
                )),
                (Verdict::Holds, _) if report.tested == 0 => finding.not_shown.push(format!(
                    "`{id}` held only on formulas or tiny trees, which do not test the result."
                )),
                (Verdict::Holds, _) => {
                    finding.proved.extend(said(proves).filter(|_| is_sound));
                    finding.shown.extend(said(shows));
                }
                _ => finding.not_shown.push(format!("`{id}` is undecided.")),
            }
            finding.not_shown.extend(said(not_shown).filter(|_| !shows.is_empty()));
        }
        let ran = |id| reports.iter().any(|report| report.claim.id == id);
        let left = super::all().filter(|claim| claim.result == result && !ran(claim.id));
        let left: Vec<_> = left.map(|claim| format!("`{}`", claim.id)).collect();
        finding
            .not_shown
            .extend((!left.is_empty()).then(|| format!("This run left out {}.", left.join(", "))));
        finding
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.result)?;
        self.parts().try_for_each(|(label, text)| write!(f, " {label}: {text}"))
    }
}

/// The results of the paper that some claim bears on: the theorems by number, then the rest.
pub(crate) fn results() -> Vec<&'static str> {
    let number = |result: &str| result.strip_prefix("Theorem ")?.parse::<usize>().ok();
    // Definitions and borrowed lemmas are no results of the paper, and none of their claims shows one.
    let of_paper = super::all().filter(|claim| !claim.shows.is_empty() || number(claim.result).is_some());
    let mut results = Vec::new();
    for claim in of_paper {
        if !results.contains(&claim.result) {
            results.push(claim.result);
        }
    }
    results.sort_by_key(|result| number(result).unwrap_or(usize::MAX));
    results
}

/// A finding for each result of the paper that `reports` bear on: the theorems by number, then the rest.
pub fn summary<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Vec<Finding> {
    let reports: Vec<_> = reports.into_iter().collect();
    let finding = |result| {
        let own: Vec<_> = reports.iter().copied().filter(|report| report.claim.result == result).collect();
        (!own.is_empty()).then(|| Finding::new(result, &own))
    };
    results().into_iter().filter_map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims::cases::ising;
    use crate::claims::outcome::Outcome;
    use crate::claims::{Claim, Effort};

    const TALL: Claim = Claim {
        id: "tall",
        result: "Theorem 1",
        proves: "It must be so.",
        shows: "It is so.",
        not_shown: "Paths.",
        listed: || Ok(vec![ising(1)?.into(), ising(9)?.into(), ising(30)?.into()]),
        check: |case, _| {
            Ok(if case.model.height() == Some(9) {
                Outcome::exactly(None)
            } else {
                Outcome::exactly(None).aside()
            })
        },
        ..Claim::USUAL
    };

    fn line(report: crate::Result<Report>) -> String {
        summary([&report.unwrap()])[0].to_string()
    }

    #[test]
    fn a_line_says_no_more_than_what_ran() {
        static CLAIMS: [Claim; 3] = [
            TALL,
            Claim { check: |_, _| Ok(Outcome::Undecided("?".into())), ..TALL },
            Claim { check: |_, _| Ok(Outcome::identity(false, "0 = 1")), ..TALL },
        ];
        let effort = Effort::default();
        let [holds, undecided, refuted] = CLAIMS.each_ref().map(|claim| line(claim.run(&effort)));
        let opening = "Theorem 1. Proved: It must be so. Shown: It is so. Open: Paths. Open: This run left out `gvm-spectral`,";
        assert!(holds.starts_with(opening), "{holds}");
        assert!(undecided.starts_with("Theorem 1. Open: `tall` is undecided."), "{undecided}");
        assert!(refuted.starts_with("Theorem 1. Refuted: `tall` fails in 3 of 3 cases"), "{refuted}");
        let tiny = line(CLAIMS[0].run_on(&ising(1).unwrap().into(), &effort));
        assert!([tiny, refuted, undecided].iter().all(|line| !line.contains(" so.")));
    }
}
