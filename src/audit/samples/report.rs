//! What an audit of samples found.

use std::fmt;

use serde::Serialize;

use crate::Evidence;
use crate::audit::Verdict;
use crate::audit::report::{decimals, list, power, write_lines};

pub(super) const OTHER_ORDER: &str = "the sides may be in the other order: site (x, y) is vertex x + Lx·y";

/// The tests of an audit of samples. From `Beta` to `Pair`, each compares spins with their conditional laws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum SampleTest {
    /// Pinned vertices keep their spins.
    Validity,
    /// No unlikely state comes again, and independent rows are in random order.
    Independence,
    /// The energy of each spin, over all vertices.
    Beta,
    /// The part of it that is due to edges, if there are fields too.
    Couplings,
    /// The part that is due to fields, and the count of each spin.
    Field,
    /// How often spins take their likelier values.
    Chances,
    /// The pairs that face each other across the boundary of a lattice.
    Boundary,
    /// Each vertex on its own.
    Vertex,
    /// Each edge on its own, and on a small graph every other pair too.
    Pair,
    /// The energy and the magnetisation, beside those of exact samples.
    Phase,
}

/// When the false-alarm rate holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Validity {
    /// For any number of independent rows.
    FiniteSample,
    /// As a run grows long beside its autocorrelation time, which is estimated from the run itself.
    Asymptotic,
}

/// A way in which the rows do not follow the model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SampleFinding {
    /// The test that failed.
    pub test: SampleTest,
    /// What right samples do.
    pub expected: String,
    /// What these do.
    pub seen: String,
    /// The likely cause. It is a hint, with no stated error rate.
    pub cause: Option<String>,
}

/// The outcome of an audit of samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[must_use = "a report may hold a finding"]
#[non_exhaustive]
pub struct SampleReport {
    /// The verdict.
    pub verdict: Verdict,
    /// Why it is [`Inconclusive`](Verdict::Inconclusive), if it is.
    pub doubt: Option<String>,
    /// The tests that failed, with the most telling first.
    pub findings: Vec<SampleFinding>,
    /// The chance of a finding against right samples is at most this.
    pub alpha: f64,
    /// Always statistical.
    pub evidence: Evidence,
    /// When `alpha` holds.
    pub validity: Validity,
    /// The states that were read.
    pub samples: usize,
    /// Those at the start of a run that were left out.
    pub burn_in: usize,
    /// The vertices of the model.
    pub vertices: usize,
    /// The model's β.
    pub beta: f64,
    /// The β that fits best, by pseudo-likelihood. `None` if the rows do not bound it.
    pub beta_fit: Option<f64>,
    /// A 95% interval for it, by the normal approximation, if all else in the model is right.
    pub beta_interval: Option<[f64; 2]>,
    /// After a pass, about the relative error in β that would have been caught 99 times in 100, if that is under a half.
    pub beta_sensitivity: Option<f64>,
    /// The energy's integrated autocorrelation time, in rows. Independent rows have ½.
    pub autocorrelation_time: Option<f64>,
    /// That of the count of spin 0.
    pub magnetisation_time: Option<f64>,
    /// The tests that apply to the model.
    pub tests: Vec<SampleTest>,
    /// How the rows were read, and what else bears on the result.
    pub notes: Vec<String>,
    /// What no such audit can find.
    pub cannot_see: &'static str,
}

impl SampleReport {
    /// Whether nothing was found, in rows with the power to show a gross fault.
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    /// The cause, if it lies in a lattice's boundary or in the order of its sides.
    pub(in crate::audit) fn wrong_neighbours(self) -> Option<String> {
        let first = self.findings.into_iter().next()?;
        first.cause.filter(|cause| first.test == SampleTest::Boundary || cause.starts_with(OTHER_ORDER))
    }

    fn lines(&self) -> Vec<(&'static str, Option<String>)> {
        let first = self.findings.first();
        let mut others: Vec<_> = self.findings.iter().map(|finding| finding.test).collect();
        others.retain(|&test| first.is_some_and(|first| first.test != test));
        others.dedup();
        let fit = self.beta_fit.zip(self.beta_interval).map(|(fit, [low, high])| {
            let (digits, beta) = (decimals(high - fit), self.beta);
            format!("β = {fit:.digits$}, from {low:.digits$} to {high:.digits$} at 95% (asymptotic); the model has {beta}")
        });
        let times =
            [("the energy", self.autocorrelation_time), ("the magnetisation", self.magnetisation_time)];
        let times =
            times.into_iter().filter_map(|(name, time)| Some(format!("{:.1} rows for {name}", time?)));
        let validity = match self.validity {
            Validity::FiniteSample => "at any number of independent rows",
            Validity::Asymptotic => "only asymptotically, since the rows are one correlated run",
        };
        vec![
            ("because", self.doubt.clone()),
            ("test", first.map(|finding| finding.test.to_string())),
            ("expected", first.map(|finding| finding.expected.clone())),
            ("seen", first.map(|finding| finding.seen.clone())),
            ("cause", first.and_then(|finding| finding.cause.clone())),
            ("also", list(&others)),
            ("tested", list(&self.tests).filter(|_| self.passed())),
            ("fit", fit),
            ("power", self.passed().then(|| power(self.beta_sensitivity))),
            (
                "burn-in",
                (self.burn_in > 0).then(|| format!("the first {} states are left out", self.burn_in)),
            ),
            ("τ_int", list(&Vec::from_iter(times))),
            ("evidence", Some(format!("{}: the rate holds {validity}", self.evidence))),
            ("limit", first.is_none().then(|| self.cannot_see.into())),
        ]
    }
}

impl fmt::Display for SampleReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { verdict, samples, vertices, alpha, .. } = self;
        let plural = if *samples == 1 { "" } else { "s" };
        write!(
            f,
            "{verdict} on {samples} state{plural} of {vertices} spins, at a false-alarm rate of {alpha:e}"
        )?;
        write_lines(
            f,
            self.lines().into_iter().chain(self.notes.iter().map(|note| ("note", Some(note.clone())))),
        )
    }
}
