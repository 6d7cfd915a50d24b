//! Runs many claims side by side, and keeps what they found together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::{Claim, Effort, Finding, Report, Verdict, summary};
use crate::error::{ensure, within_reach};
use crate::model::Case;
use crate::numeric::serial::Whole;
use crate::{Evidence, Result, parallel, progress};

/// Checks the paper's claims called `ids`, or all of them if there is no id: on their own cases, or on one `case`.
///
/// ```
/// use swtree::claims::{Effort, check};
///
/// let run = check(&["tiling"], None, &Effort::default())?;
/// assert!(run.is_as_expected(), "{run}");
/// # Ok::<(), swtree::Error>(())
/// ```
///
/// # Errors
/// On an unknown id, and on a case that is too large for a claim that is named. With no id, the claims that do not
/// decide the case are only listed, and it is an error if none does.
pub fn check(ids: &[&str], case: Option<&Case>, effort: &Effort) -> Result<Run> {
    let claims = super::select(ids)?;
    match case {
        Some(case) if ids.is_empty() => Run::of_those_that_apply(&claims, case, effort),
        _ => Run::of(&claims, case, effort),
    }
}

/// What a run of several claims found. It prints as a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// What was and was not shown of each result of the paper.
    pub summary: Vec<Finding>,
    /// How hard it tried.
    #[serde(flatten)]
    pub effort: Effort,
    /// The claims that have a verdict.
    #[serde(rename = "claims")]
    pub entries: Vec<Entry>,
    /// The claims that did not decide the case given: the `undecided` ones, and then those whose domain or reach it
    /// lies outside.
    pub left_out: Vec<&'static str>,
    /// Those that took the case and could not decide it.
    pub undecided: Vec<&'static str>,
}

/// A claim's report, with the way to see it again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The report.
    pub report: Report,
    /// The shell command that repeats it. There is none for a claim of your own, or for a case that is in no file.
    pub replay: Option<String>,
    /// Where an unexpected counterexample was saved.
    pub file: Option<PathBuf>,
}

impl Entry {
    fn set_replay(&mut self, effort: &Effort, file: Option<&Path>) {
        let is_built_in = super::all().any(|claim| std::ptr::eq(claim, self.report.claim));
        self.replay = is_built_in.then(|| self.report.replay(effort, file));
    }
}

impl Run {
    /// Checks any `claims`, your own too: on their own cases, or on one `case`.
    pub fn of(claims: &[&'static Claim], case: Option<&Case>, effort: &Effort) -> Result<Self> {
        let check = |claim: &&'static Claim| match case {
            None => claim.run(effort),
            Some(case) => claim.run_on(case, effort).map_err(|error| error.within(claim.id)),
        };
        let reports = parallel::map(claims.iter(), check);
        let mut run = Self::new(reports.into_iter().collect::<Result<_>>()?, effort);
        if case.is_none() {
            run.entries.iter_mut().for_each(|entry| entry.set_replay(effort, None));
        }
        Ok(run)
    }

    fn of_those_that_apply(claims: &[&'static Claim], case: &Case, effort: &Effort) -> Result<Self> {
        let attempt = |claim: &&'static Claim| match within_reach(claim.tally_one(case, effort))? {
            Some(tally) if tally.decided() > 0 => claim.controlled(tally, effort).map(Some),
            tally => Ok(tally),
        };
        let attempts = parallel::map(claims.iter(), attempt);
        let (mut reports, mut undecided, mut outside) = (Vec::new(), Vec::new(), Vec::new());
        for (claim, attempt) in claims.iter().zip(attempts) {
            match attempt? {
                Some(report) if report.decided() > 0 => reports.push(report),
                Some(tally) if tally.undecided > 0 => undecided.push(claim.id),
                _ => outside.push(claim.id),
            }
        }
        ensure!(!reports.is_empty(), TooLarge, "no claim reaches this model; name one to see its limit");
        Ok(Self { left_out: [&undecided[..], &outside].concat(), undecided, ..Self::new(reports, effort) })
    }

    fn new(reports: Vec<Report>, effort: &Effort) -> Self {
        Self {
            summary: summary(&reports),
            effort: *effort,
            entries: reports.into_iter().map(|report| Entry { report, replay: None, file: None }).collect(),
            left_out: Vec::new(),
            undecided: Vec::new(),
        }
    }

    /// The report of each claim that has a verdict.
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.entries.iter().map(|entry| &entry.report)
    }

    /// Whether every verdict is the expected one and every control was caught.
    pub fn is_as_expected(&self) -> bool {
        self.reports().all(Report::is_as_expected)
    }

    /// Says which file holds the case that was given, so that the replays can name it.
    pub fn replay_from(&mut self, file: impl AsRef<Path>) {
        self.entries.iter_mut().for_each(|entry| entry.set_replay(&self.effort, Some(file.as_ref())));
    }

    /// Saves each unexpected counterexample in `folder`, as a model file. A cancelled job saves none.
    pub fn save_counterexamples(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        self.save_by(|case, id| case.save_counterexample(&folder, id).map(Some))
    }

    /// The same with a `save` of the caller's, which may give up on a file.
    pub(crate) fn save_by(&mut self, save: impl Fn(&Case, &str) -> Result<Option<PathBuf>>) -> Result<()> {
        progress::checkpoint();
        for entry in self.entries.iter_mut().filter(|entry| !entry.report.is_as_expected()) {
            if let Some(witness) = &entry.report.counterexample
                && let Some(file) = save(&witness.case, entry.report.claim.id)?
            {
                entry.set_replay(&self.effort, Some(&file));
                entry.file = Some(file);
            }
        }
        Ok(())
    }
}

/// How a report is serialised, alone or in an [`Entry`].
#[derive(Serialize)]
struct Written<'a> {
    id: &'a str,
    verdict: Verdict,
    expected: Verdict,
    evidence: Option<Evidence>,
    cases: usize,
    vacuous: usize,
    undecided: usize,
    tested: usize,
    refuted: usize,
    controls: usize,
    controls_caught: usize,
    by_evidence: &'a BTreeMap<Evidence, usize>,
    largest: Whole,
    range: String,
    tightest: Option<Tightest>,
    counterexample: Option<Counterexample<'a>>,
    replay: Option<&'a str>,
}

#[derive(Serialize)]
struct Tightest {
    case: String,
    /// `None` for an identity.
    margin: Option<f64>,
}

#[derive(Serialize)]
struct Counterexample<'a> {
    /// The text of a model file.
    case: String,
    reason: &'a str,
    file: Option<String>,
}

impl<'a> Written<'a> {
    fn new(report: &'a Report, replay: Option<&'a str>, file: Option<&Path>) -> Self {
        let Report { claim, verdict, expected, vacuous, undecided, tested, refuted, .. } = *report;
        Self {
            id: claim.id,
            verdict,
            expected,
            evidence: report.evidence(),
            cases: report.cases(),
            vacuous,
            undecided,
            tested,
            refuted,
            controls: claim.controls.len(),
            controls_caught: report.controls_caught(),
            by_evidence: &report.by_evidence,
            largest: Whole(report.largest.clone()),
            range: report.range(),
            tightest: report.tightest.as_ref().map(|(case, margin)| Tightest {
                case: case.to_string(),
                margin: margin.is_finite().then_some(*margin),
            }),
            counterexample: report.counterexample.as_ref().map(|witness| Counterexample {
                case: witness.case.to_toml(),
                reason: &witness.reason,
                file: file.map(|file| file.to_string_lossy().into()),
            }),
            replay,
        }
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Written::new(self, None, None).serialize(serializer)
    }
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Written::new(&self.report, self.replay.as_deref(), self.file.as_deref()).serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;
    use crate::Error;
    use crate::claims::{Outcome, cases_of};
    use crate::model::Models;
    use crate::progress::Monitor;

    #[test]
    fn a_counterexample_is_saved_unless_the_job_is_cancelled() {
        static MONITOR: LazyLock<Monitor> = LazyLock::new(Monitor::new);
        const FALSE: Claim = Claim {
            id: "false",
            drawn: Some(|| cases_of(Models::systems())),
            check: |_, _| Ok(Outcome::identity(false, "0 = 1")),
            ..Claim::USUAL
        };
        static CLAIMS: [Claim; 2] = [
            FALSE,
            Claim {
                check: |case, chance| {
                    MONITOR.cancel();
                    (FALSE.check)(case, chance)
                },
                ..FALSE
            },
        ];
        let saved = |claim: &'static Claim, monitor: &Monitor, afterwards: fn(&Monitor)| {
            let folder = tempfile::tempdir().unwrap();
            let ended = monitor.run(|| {
                let mut run = Run::of(&[claim], None, &Effort::new(3, 0)?)?;
                afterwards(monitor);
                run.save_counterexamples(&folder).map(|()| run.entries.remove(0).replay)
            });
            (ended, std::fs::read_dir(&folder).unwrap().count())
        };
        assert_eq!(saved(&CLAIMS[0], &Monitor::new(), |_| ()), (Ok(None), 1));
        assert_eq!(saved(&CLAIMS[0], &Monitor::new(), Monitor::cancel), (Err(Error::Cancelled), 0));
        assert_eq!(saved(&CLAIMS[1], &MONITOR, |_| ()), (Err(Error::Cancelled), 0));
    }
}
