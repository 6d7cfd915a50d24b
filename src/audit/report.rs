//! What an audit found.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Audit, Setting, Untried};
use crate::error::from_name;
use crate::model::Model;

/// The tests of an audit, in the order in which they are read.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Test {
    /// Spins lie in `0..q`, and pinned vertices keep theirs.
    Validity,
    /// The energies reported are those of the states.
    Energy,
    /// Runs are independent, within a request and between requests.
    Independence,
    /// The Gibbs law is preserved, over one step and several.
    Stationarity,
    /// Detailed balance holds.
    Reversibility,
    /// The steps are those of a named chain.
    Kernel,
    /// The start is forgotten, at an odd and an even number of steps.
    Forgetting,
    /// The chain is irreducible and aperiodic: the exact audit's counterpart of forgetting.
    Ergodicity,
}

from_name!(Test, "test");

/// A fault, on the smallest model that showed it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The test that failed.
    pub test: Test,
    /// Where it failed.
    #[serde(serialize_with = "as_file")]
    pub model: Model,
    /// What a right sampler does.
    pub expected: String,
    /// What this one did.
    pub seen: String,
    /// The likely cause, or else what to try next. It is a hint, with no stated error rate.
    pub cause: Option<String>,
    /// An audit that was seen to give this finding. It has this model alone, unless the fault showed only
    /// in the evidence of several.
    #[serde(skip)]
    pub replay: Audit,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { test, model, expected, seen, cause, .. } = self;
        write_fault(f, *test, model, expected, seen)?;
        cause.iter().try_for_each(|cause| write!(f, "\n  cause     {cause}"))
    }
}

/// A fault that the exact audit proved, on a smallest model.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Counterexample {
    /// The test that failed.
    pub test: Test,
    /// Where it failed.
    #[serde(serialize_with = "as_file")]
    pub model: Model,
    /// What a right step does.
    pub expected: String,
    /// What this one does.
    pub seen: String,
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_fault(f, self.test, &self.model, &self.expected, &self.seen)
    }
}

/// With the keys of a model file.
fn as_file<S: Serializer>(model: &Model, serializer: S) -> Result<S::Ok, S::Error> {
    toml::from_str::<serde_json::Value>(&model.to_toml()).ok().serialize(serializer)
}

fn write_fault(f: &mut fmt::Formatter, test: Test, model: &Model, expected: &str, seen: &str) -> fmt::Result {
    write!(f, "  test      {test}\n  model     {model}\n  expected  {expected}\n  seen      {seen}")
}

/// What a statistical audit concludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// Nothing was found, by a run with the power to find a gross fault.
    Pass,
    /// There is a finding.
    Fail,
    /// Nothing was found, but the run had too little power to be called a pass.
    Inconclusive,
}

impl Verdict {
    pub(super) fn new(has_finding: bool, doubt: Option<&str>) -> Self {
        match doubt {
            _ if has_finding => Self::Fail,
            Some(_) => Self::Inconclusive,
            None => Self::Pass,
        }
    }
}

/// The lines of a report that have a value, each under the last.
pub(super) fn write_lines<'a>(
    f: &mut fmt::Formatter,
    lines: impl IntoIterator<Item = (&'a str, Option<String>)>,
) -> fmt::Result {
    let mut lines = lines.into_iter().filter_map(|(label, value)| Some((label, value?)));
    lines.try_for_each(|(label, value)| write!(f, "\n  {label:9} {value}"))
}

/// "a, b, c", or nothing.
pub(super) fn list<T: ToString>(items: &[T]) -> Option<String> {
    (!items.is_empty()).then(|| Vec::from_iter(items.iter().map(T::to_string)).join(", "))
}

/// What a pass rules out, rounded up to two digits.
pub(super) fn power(beta_sensitivity: Option<f64>) -> String {
    beta_sensitivity.map_or("β is not tested".into(), |error| {
        let scale = 10f64.powi(decimals(100.0 * error) as i32);
        format!(
            "an error of {}% in β would have been caught 99 times in 100",
            (100.0 * error * scale).ceil() / scale
        )
    })
}

/// The decimals that show a number which is known to within `reach`.
pub(super) fn decimals(reach: f64) -> usize {
    (1.0 - reach.log10().floor()).clamp(0.0, 12.0) as usize
}

/// The outcome of a statistical audit. It is serialised with the keys that `docs/audit.md` lists.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "a report may hold a finding"]
#[non_exhaustive]
pub struct Report {
    /// The first clear fault, at which the audit stopped.
    pub finding: Option<Finding>,
    /// Why the verdict is [`Inconclusive`](Verdict::Inconclusive), if it is.
    pub doubt: Option<String>,
    /// The chance of a finding against a right sampler is at most this.
    pub alpha: f64,
    /// The number of models.
    pub models: usize,
    /// Those on which some count was seen to move from a far start toward its mean.
    pub moved: usize,
    /// Those on which each count that started at an extreme went three quarters of the way.
    pub arrived: usize,
    /// The sampler's steps up to the verdict.
    pub steps: usize,
    /// Its further steps, spent on shrinking and explaining the finding, or on runs that the clock cut off.
    pub diagnosis_steps: usize,
    /// If [`Audit::max_time`] ended the audit, the budget that repeats it.
    pub budget: Option<usize>,
    /// That, in words.
    pub(super) stopped: Option<String>,
    /// The tests that were asked for and had something to work with.
    pub tests: Vec<Test>,
    /// Those that had not, or ran only in part, each with the reason.
    pub skipped: Vec<(Test, String)>,
    /// After a pass, the relative error in β that would have been caught 99 times in 100, if that is under
    /// a half. It comes from this sampler's own moves, to first order in the error.
    pub beta_sensitivity: Option<f64>,
    /// The kinds of model, and the checks, that were not put to the sampler.
    pub untried: Vec<Untried>,
}

impl Report {
    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        Verdict::new(self.finding.is_some(), self.doubt.as_deref())
    }

    /// Whether nothing was found, by a run with enough power.
    pub fn passed(&self) -> bool {
        self.verdict() == Verdict::Pass
    }

    /// This report, with each option that it mentions written as `spell` has it, such as a flag or a keyword.
    /// Otherwise they are named as the fields of an [`Audit`].
    pub fn spelled(mut self, spell: impl Fn(&Setting) -> String) -> Self {
        let cause = self.finding.iter_mut().flat_map(|finding| &mut finding.cause);
        let options = self.untried.iter_mut().map(|untried| &mut untried.option);
        let reasons = self.skipped.iter_mut().map(|(_, reason)| reason);
        for text in self.doubt.iter_mut().chain(&mut self.stopped).chain(cause).chain(options).chain(reasons)
        {
            Setting::all().for_each(|setting| *text = text.replace(&setting.quoted(), &spell(&setting)));
        }
        self
    }

    /// For use in a test.
    ///
    /// # Panics
    /// Unless the verdict is a pass. The report is then printed.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.passed(), "{self}");
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Skipped<'a> {
            test: Test,
            reason: &'a str,
        }
        let skipped: Vec<_> =
            self.skipped.iter().map(|(test, reason)| Skipped { test: *test, reason }).collect();
        let mut fields = serializer.serialize_struct("Report", 15)?;
        fields.serialize_field("verdict", &self.verdict())?;
        fields.serialize_field("doubt", &self.doubt)?;
        fields.serialize_field("findings", self.finding.as_slice())?;
        fields.serialize_field("alpha", &self.alpha)?;
        fields.serialize_field("steps", &self.steps)?;
        fields.serialize_field("diagnosis_steps", &self.diagnosis_steps)?;
        fields.serialize_field("budget", &self.budget)?;
        fields.serialize_field("stopped", &self.stopped)?;
        fields.serialize_field("models", &self.models)?;
        fields.serialize_field("models_moved", &self.moved)?;
        fields.serialize_field("models_arrived", &self.arrived)?;
        fields.serialize_field("tests", &self.tests)?;
        fields.serialize_field("skipped", &skipped)?;
        fields.serialize_field("beta_sensitivity", &self.beta_sensitivity)?;
        fields.serialize_field("untried", &self.untried)?;
        fields.end()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { alpha, models, moved, arrived, steps, .. }, verdict) = (self, self.verdict());
        if let Some(finding) = &self.finding {
            return write!(f, "fail after {steps} steps, at a false-alarm rate of {alpha:e}\n{finding}");
        }
        let plural = if *models == 1 { "" } else { "s" };
        write!(
            f,
            "{verdict} after {steps} steps on {models} model{plural}, at a false-alarm rate of {alpha:e}"
        )?;
        write_lines(
            f,
            [
                ("because", self.doubt.clone()),
                ("stopped", self.stopped.clone()),
                ("tested", list(&self.tests)),
            ],
        )?;
        write_lines(f, self.skipped.iter().map(|(test, why)| ("skipped", Some(format!("{test}: {why}")))))?;
        let starts = format!(
            "counts moved toward their means on {moved} of {models}, and all went most of the way on {arrived}"
        );
        let power = self.passed().then(|| power(self.beta_sensitivity));
        write_lines(
            f,
            [("starts", self.tests.contains(&Test::Forgetting).then_some(starts)), ("power", power)],
        )?;
        let width = self.untried.iter().map(|untried| untried.what.chars().count()).max().unwrap_or(0);
        let lines =
            self.untried.iter().map(|Untried { what, option, .. }| Some(format!("{what:width$}  {option}")));
        write_lines(f, std::iter::once("not tried").chain(std::iter::repeat("")).zip(lines))
    }
}
