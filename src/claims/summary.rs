//! For each result of the paper, what a run showed and what it did not.

use std::fmt;

use serde::Serialize;

use super::{Report, Verdict};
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
    /// The theorems whose certificates were verified.
    pub proved: Vec<String>,
    /// The claims that failed, and where.
    pub refuted: Vec<String>,
    /// What held, at what sizes and by what evidence.
    pub shown: Vec<String>,
    /// What went undecided, was not run, or is beyond the claims.
    pub not_shown: Vec<String>,
}

impl Finding {
    /// What the result says, in a sentence of this project's own.
    pub fn gist(&self) -> &'static str {
        GISTS.iter().find(|gist| gist.0 == self.result).map_or("", |gist| gist.1)
    }

    /// The parts that have something to say, each under its label.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, String)> {
        let rest = [("Refuted", &self.refuted), ("Shown", &self.shown), ("Not shown", &self.not_shown)];
        let rest = rest
            .into_iter()
            .filter(|part| !part.1.is_empty())
            .map(|(label, sentences)| (label, sentences.join(" ")));
        self.proved.iter().map(|theorem| ("Proved", theorem.clone())).chain(rest)
    }

    fn new(result: &'static str, reports: &[&Report]) -> Self {
        let mut finding = Self { result, ..Self::default() };
        let mut steps = Vec::new();
        for &report in reports {
            let (id, shows) = (report.claim.id, report.claim.shows);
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
                    "`{id}` fails in {} of {} ({}{}): {}.",
                    report.refuted,
                    counted(report.cases(), "case"),
                    report.evidence().map_or(String::new(), |evidence| evidence.to_string()),
                    undecided(report.undecided),
                    witness.reason
                )),
                (Verdict::Holds, _) if report.tested == 0 => finding.not_shown.push(format!(
                    "`{id}` held only on formulas or tiny trees, which do not test the result."
                )),
                (Verdict::Holds, _) if shows.is_empty() => steps.push(report),
                (Verdict::Holds, _) => finding.shown.push(format!("{shows} ({}).", reach(report))),
                _ => finding.not_shown.push(format!("`{id}` is undecided.")),
            }
        }
        if finding.parts().next().is_none() {
            finding.not_shown.push("The result itself: only steps of its proof were checked.".into());
        }
        finding.shown.extend(support(&steps));
        let ran = |id| reports.iter().any(|report| report.claim.id == id);
        let left: Vec<_> = super::all().filter(|claim| claim.result == result && !ran(claim.id)).collect();
        if !left.is_empty() {
            finding
                .not_shown
                .push(format!("This run left out {}.", names(left.iter().map(|claim| claim.id))));
        }
        for limit in reports.iter().map(|report| report.claim.not_shown.to_string()) {
            if !limit.is_empty() && !finding.not_shown.contains(&limit) {
                finding.not_shown.push(limit);
            }
        }
        finding
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.result)?;
        self.parts().try_for_each(|(label, text)| write!(f, " {label}: {text}"))
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn undecided(count: usize) -> String {
    if count == 0 { String::new() } else { format!("; {count} undecided") }
}

fn names<'a>(ids: impl Iterator<Item = &'a str>) -> String {
    ids.map(|id| format!("`{id}`")).collect::<Vec<_>>().join(", ")
}

/// How far the cases went that put a claim to the test.
fn reach(report: &Report) -> String {
    let evidence = report.evidence().map_or(String::new(), |evidence| evidence.to_string());
    let sizes = match report.largest.is_zero() {
        true => String::new(),
        false => format!("; n up to {}, {}", report.size(), report.scope),
    };
    let cases = counted(report.tested, "case");
    format!("`{}`: {evidence}, {cases}{sizes}{}", report.claim.id, undecided(report.undecided))
}

/// The steps of a proof that held, each with its evidence and size.
fn support(steps: &[&Report]) -> Option<String> {
    let step = |report: &&Report| {
        let size =
            if report.largest.is_zero() { String::new() } else { format!(", n ≤ {}", report.size()) };
        Some(format!("`{}` ({}{size}{})", report.claim.id, report.evidence()?, undecided(report.undecided)))
    };
    let steps: Vec<_> = steps.iter().filter_map(step).collect();
    (!steps.is_empty()).then(|| format!("Supporting claims that hold: {}.", steps.join(", ")))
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
        shows: "It is so",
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
        let opening = "Theorem 1. Shown: It is so (`tall`: exact, 1 case; n up to 1023, h up to 9, d = 2, q = 2, \
                       β = 1.2, `mono`). Not shown: This run left out `gvm-spectral`,";
        assert!(holds.starts_with(opening) && holds.ends_with(". Paths."), "{holds}");
        assert!(undecided.starts_with("Theorem 1. Not shown: `tall` is undecided."), "{undecided}");
        assert!(refuted.starts_with("Theorem 1. Refuted: `tall` fails in 3 of 3 cases"), "{refuted}");
        let tiny = line(CLAIMS[0].run_on(&ising(1).unwrap().into(), &effort));
        assert!(!tiny.contains("It is so") && !refuted.contains("It is so"), "{tiny}");
    }
}
