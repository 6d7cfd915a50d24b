//! A row of a table of gaps: what is asked, and what was found.

use std::fmt;
use std::sync::Arc;

use dashu::base::UnsignedAbs;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::{
    External, Family, Gap, Method, PerSweep, SlowestBoundary, bracket_gap, estimate, estimate_at, gap,
    slowest_boundary, uniform_gap,
};
use crate::chain::Chain;
use crate::dense::FiniteChain;
use crate::error::ensure;
use crate::model::Model;
use crate::numeric::serial::Whole;
use crate::{Error, Result};

/// What a gap is asked of.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// One model.
    One(Model),
    /// Many trees at once, for a lower bound that holds on all.
    Family(Family),
    /// This model's tree, under the slowest boundary that a search finds.
    Worst(Model),
    /// A transition matrix, which is its own chain.
    Matrix(Arc<FiniteChain>),
}

impl Subject {
    /// The name of the boundary that a search finds.
    pub(crate) const WORST: &str = "worst";
}

impl From<Model> for Subject {
    fn from(model: Model) -> Self {
        Self::One(model)
    }
}

impl From<Family> for Subject {
    fn from(family: Family) -> Self {
        Self::Family(family)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(model) => model.fmt(f),
            Self::Family(family) => family.fmt(f),
            Self::Worst(model) => f.write_str(&model.to_string().replace("mono", Self::WORST)),
            Self::Matrix(matrix) => {
                let balance = if matrix.is_reversible() { "reversible" } else { "not reversible" };
                write!(f, "{0} by {0}, {balance}", matrix.stationary().len())
            }
        }
    }
}

/// Everything that fixes a row of a table of gaps.
///
/// ```
/// use swtree::analysis::Question;
/// use swtree::{Boundary, Chain, Method, Model};
///
/// let mut question = Question::new(Model::tree(2, 3, 2, 1.2, Boundary::Mono)?, Chain::Sw);
/// question.method = Method::Lanczos;
/// let answer = question.answer()?;
/// assert_eq!(format!("{:.8}", answer.gap.value.unwrap()), "0.45478726");
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// The model or models.
    pub subject: Subject,
    /// The built-in chain. A question about a [sampler](Self::of_sampler) or a [matrix](Self::of_matrix) has none.
    pub chain: Option<Chain>,
    /// The way to find the gap.
    pub method: Method,
    /// The steps behind an estimate, as for [`estimate_gap`](super::estimate_gap).
    pub samples: Option<u64>,
    /// The steps between the states that an estimate compares. By default trial runs choose it.
    pub lag: Option<u64>,
    /// The ratio of the ends of a bracket, as for [`bracket_gap`].
    pub width: Option<f64>,
    /// The most boundaries to try, as for [`slowest_boundary`].
    pub tries: Option<usize>,
    /// Whether to give the gap per sweep too.
    pub per_sweep: bool,
    /// The number of the seed. It is saved with the answer, so that a rerun can repeat it.
    pub seed: u64,
}

impl Question {
    /// What stands for the chain in a row about a user's sampler.
    pub(crate) const EXTERNAL: &str = "external";

    /// Asks for the gap of `chain` by [`Method::Auto`], with seed 0.
    pub fn new(subject: impl Into<Subject>, chain: Chain) -> Self {
        Self::about(subject.into(), Some(chain))
    }

    fn about(subject: Subject, chain: Option<Chain>) -> Self {
        Self {
            subject,
            chain,
            method: Method::Auto,
            samples: None,
            lag: None,
            width: None,
            tries: None,
            per_sweep: false,
            seed: 0,
        }
    }

    /// Asks for an estimate of the gap of a sampler that is not built in. [`Question::answer_with`] takes the sampler.
    pub fn of_sampler(subject: impl Into<Subject>) -> Self {
        Self { method: Method::Estimate, ..Self::about(subject.into(), None) }
    }

    /// Asks for the gap of a transition matrix.
    pub fn of_matrix(matrix: FiniteChain) -> Self {
        Self::about(Subject::Matrix(matrix.into()), None)
    }

    /// Whether it is about a sampler that is not built in.
    pub fn is_external(&self) -> bool {
        self.chain.is_none() && !matches!(self.subject, Subject::Matrix(_))
    }

    /// The name of the chain, or `external`.
    pub fn chain_name(&self) -> String {
        self.chain.as_ref().map_or(Self::EXTERNAL.into(), Chain::to_string)
    }

    /// Refuses settings that do not go together.
    pub(crate) fn check(&self) -> Result<()> {
        if let Subject::Matrix(_) = self.subject {
            let plain = Self { seed: self.seed, ..Self::about(self.subject.clone(), None) };
            ensure!(*self == plain, Unsupported, "a matrix takes no chain, and chooses its own method");
        }
        if self.is_external() {
            ensure!(
                !self.per_sweep,
                Unsupported,
                "a sampler of your own is measured in its steps, whose work is not known"
            );
            ensure!(
                self.method == Method::Estimate,
                Unsupported,
                "a sampler of your own takes only `method estimate`"
            );
            ensure!(
                matches!(self.subject, Subject::One(_)),
                Unsupported,
                "a sampler of your own is measured on one height and boundary at a time"
            );
        }
        ensure!(
            self.lag.is_none() || self.method == Method::Estimate,
            Invalid,
            "`lag` is for `method estimate`"
        );
        let is_bounds = matches!(self.method, Method::Auto | Method::Bounds);
        ensure!(
            self.samples.is_none() || self.method == Method::Estimate,
            Invalid,
            "`samples` is for `method estimate`"
        );
        ensure!(self.width.is_none() || is_bounds, Invalid, "`width` is for `method bounds`");
        ensure!(
            self.tries.is_none() || matches!(self.subject, Subject::Worst(_)),
            Invalid,
            "`tries` is for `boundary worst`"
        );
        if matches!(self.subject, Subject::Family(_)) {
            ensure!(!self.per_sweep, Unsupported, "all heights and any boundary have no gap `per-sweep`");
            ensure!(is_bounds, Unsupported, "all heights and any boundary take only `method bounds`");
            ensure!(
                self.width.is_none(),
                Unsupported,
                "all heights and any boundary have no upper bound, so no `width`"
            );
        }
        Ok(())
    }

    /// Does the work.
    pub fn answer(&self) -> Result<Answer> {
        self.check()?;
        let (gap, slowest) = match (&self.subject, &self.chain) {
            (Subject::Matrix(matrix), _) => (matrix.gap_report()?, None),
            (_, None) => {
                return Err(Error::Invalid("this is about a sampler of your own, and none was given".into()));
            }
            (Subject::One(model), Some(chain)) => (self.gap_of(model, chain)?, None),
            (Subject::Family(family), Some(chain)) => (uniform_gap(family, chain)?, None),
            (Subject::Worst(model), Some(chain)) => {
                let slowest = slowest_boundary(model, chain, self.tries, self.seed)?;
                (self.gap_of(&slowest.model, chain)?, Some(slowest))
            }
        };
        let mut answer = Answer { question: self.clone(), gap, slowest, per_sweep: None };
        let swept = answer.model().zip(self.chain.as_ref()).filter(|_| self.per_sweep);
        answer.per_sweep = swept.map(|(model, chain)| PerSweep::of(model, chain, &answer.gap)).transpose()?;
        Ok(answer)
    }

    /// Does the work on `sampler`, if the question is about one.
    pub(crate) fn answer_external(&self, sampler: &mut dyn External) -> Result<Answer> {
        self.check()?;
        let (None, Subject::One(model)) = (&self.chain, &self.subject) else {
            return Err(Error::Invalid("this question has its own chain, and needs no sampler".into()));
        };
        estimate::check(self.samples, self.lag)?;
        let (gap, samples) = estimate::of_sampler(model, sampler, self.samples, self.lag, self.seed.into())?;
        Ok(Answer { question: Self { samples, ..self.clone() }, gap, slowest: None, per_sweep: None })
    }

    fn gap_of(&self, model: &Model, chain: &Chain) -> Result<Gap> {
        match (self.method, self.width) {
            (_, Some(width)) => bracket_gap(model, chain, width),
            (Method::Estimate, _) => estimate_at(model, chain, self.samples, self.lag, self.seed.into()),
            (method, _) => gap(model, chain, method, self.seed),
        }
    }
}

/// A row of a table of gaps. Serialised, it holds all that a [`Baseline`](super::Baseline) needs to rerun it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// What was asked.
    pub question: Question,
    /// What was found.
    pub gap: Gap,
    /// The boundary that a search found, under which that is the gap.
    pub slowest: Option<SlowestBoundary>,
    /// The gap per sweep, if that was asked for.
    pub per_sweep: Option<PerSweep>,
}

impl Answer {
    /// The model whose gap it is, unless the subject is a family or a matrix.
    pub fn model(&self) -> Option<&Model> {
        match &self.question.subject {
            Subject::One(model) => Some(model),
            _ => self.slowest.as_ref().map(|slowest| &slowest.model),
        }
    }

    /// What it takes to ask again of `model`.
    fn settings(&self, model: &Model) -> Value {
        let Question { seed, samples, width, .. } = &self.question;
        json!({
            "height": model.height().or(model.complete_tree().map(|tree| tree.height())),
            "q": if model.q().is_int() { json!(Whole(model.q().numerator().unsigned_abs())) } else { json!(model.q().to_f64().value()) },
            "beta": model.beta(),
            "chain": self.question.chain_name(),
            "seed": Whole((*seed).into()),
            "samples": samples,
            "width": width,
            "model": model.to_toml(),
        })
    }
}

/// One flat object: the result, then the question, then what a search tried.
impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut parts = vec![json!(self.gap)];
        parts.extend(self.model().map(|model| self.settings(model)));
        if let Subject::Family(family) = &self.question.subject {
            let route = self.gap.route.map(|route| route.to_string());
            // No upper bound is sought for a family.
            parts.extend([
                json!({"upper": null, "route": route, "chain": self.question.chain_name()}),
                json!(family),
            ]);
        }
        if let Subject::Matrix(matrix) = &self.question.subject {
            let (states, reversible) = (matrix.stationary().len(), matrix.is_reversible());
            parts.push(json!({"error": self.gap.residual, "states": states, "reversible": reversible}));
        }
        parts.extend(self.slowest.as_ref().map(|slowest| json!(slowest)));
        parts.extend(self.per_sweep.as_ref().map(|per_sweep| json!({"per_sweep": per_sweep})));
        let fields = parts.iter().filter_map(Value::as_object).flat_map(Map::clone);
        Map::from_iter(fields).serialize(serializer)
    }
}
