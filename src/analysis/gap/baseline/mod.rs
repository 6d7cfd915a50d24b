//! Saved tables of gaps, and their comparison with a rerun.

mod change;
mod numbers;

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

pub use change::Change;
use change::change;
use numbers::Numbers;

use super::{Answer, Family, Gap, Method, Question, Subject};
use crate::error::ensure;
use crate::files::read_text;
use crate::model::Model;
use crate::{Error, Result, limits, progress};

/// An [`Answer`] as it was serialised.
#[derive(Clone, Debug, Deserialize)]
struct Row {
    /// A row about a family of trees has no model, and no seed.
    model: Option<String>,
    chain: String,
    method: String,
    /// A number, or a string if it is large.
    seed: Option<Value>,
    samples: Option<u64>,
    width: Option<f64>,
    #[serde(flatten)]
    numbers: Numbers,
    per_sweep: Option<Numbers>,
}

fn not_a_row(why: impl fmt::Display) -> Error {
    Error::Invalid(format!("not a row of a table of gaps: {why}"))
}

impl Row {
    /// What reruns this row, which was read from `json`. A search is not repeated: its row has the model found.
    fn question(&self, json: &Value) -> Result<Question> {
        let (subject, seed) = match &self.model {
            Some(model) => (
                Subject::One(Model::from_toml(model)?),
                self.seed.as_ref().and_then(|seed| seed.to_string().trim_matches('"').parse().ok()),
            ),
            None if json.get("arity").is_some() => {
                (Subject::Family(Family::deserialize(json).map_err(not_a_row)?), Some(0))
            }
            None => return Err(not_a_row("missing field `model`")),
        };
        let seed = seed.ok_or_else(|| Error::Invalid("the seed is not a whole number".into()))?;
        let question = match self.chain == Question::EXTERNAL {
            true => Question::of_sampler(subject),
            false => Question::new(subject, self.chain.parse()?),
        };
        let method = self.method.parse()?;
        Ok(Question {
            method,
            samples: self.samples,
            // Estimates at different lags measure different things.
            lag: (method == Method::Estimate).then_some(self.numbers.lag.unwrap_or(1)),
            width: self.width,
            per_sweep: self.per_sweep.is_some(),
            seed,
            ..question
        })
    }
}

#[derive(Clone, Debug)]
struct Saved {
    question: Question,
    row: Row,
    json: Value,
}

/// A saved table of gaps: one serialised [`Answer`], a list of them, or an object with such a list as `rows`.
///
/// ```
/// use swtree::analysis::{Baseline, Question};
/// use swtree::{Boundary, Chain, Model};
///
/// let answer = Question::new(Model::tree(2, 1, 2, 1.2, Boundary::Mono)?, Chain::Sw).answer()?;
/// let saved = serde_json::to_string(&[answer]).unwrap();
/// assert!(Baseline::from_json(&saved)?.compare()?.agrees());
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Baseline {
    rows: Vec<Saved>,
    /// All that was read.
    whole: Value,
}

impl Baseline {
    /// Reads a file of JSON.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read_text(path)
            .and_then(|text| Self::from_json(&text))
            .map_err(|error| error.within(format_args!("{path:?}")))
    }

    /// Reads JSON, and checks every row before any is rerun.
    pub fn from_json(text: &str) -> Result<Self> {
        let saved: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Error::Invalid(error.to_string()))?;
        let rows =
            saved.get("rows").unwrap_or(&saved).as_array().cloned().unwrap_or_else(|| vec![saved.clone()]);
        ensure!(
            (1..=limits::ROWS).contains(&rows.len()),
            Invalid,
            "a baseline has from 1 to {} rows",
            limits::ROWS
        );
        let parse = |json: Value| {
            let row = Row::deserialize(&json).map_err(not_a_row)?;
            Ok(Saved { question: row.question(&json)?, row, json })
        };
        let numbered =
            |(json, number)| parse(json).map_err(|error: Error| error.within(format_args!("row {number}")));
        Ok(Self { rows: rows.into_iter().zip(1..).map(numbered).collect::<Result<_>>()?, whole: saved })
    }

    /// Keeps the rows of `subjects`, or all rows if none is named.
    pub fn select(mut self, subjects: &[Subject]) -> Result<Self> {
        for subject in subjects {
            let is_search = matches!(subject, Subject::Worst(_));
            ensure!(
                !is_search,
                Invalid,
                "a baseline reruns the boundary that was found; name that, or give no model"
            );
            let is_saved = self.questions().any(|question| question.subject == *subject);
            ensure!(is_saved, Invalid, "the baseline has no row for {subject}");
        }
        self.rows.retain(|saved| subjects.is_empty() || subjects.contains(&saved.question.subject));
        Ok(self)
    }

    /// What reruns each row.
    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.rows.iter().map(|saved| &saved.question)
    }

    /// Refuses to rerun rows about a user's sampler without one, and to take one that no row is about.
    pub(crate) fn check_sampler(&self, is_given: bool) -> Result<()> {
        match (self.questions().any(Question::is_external), is_given) {
            (true, false) => Err(Error::Invalid(
                "the baseline measured a sampler of your own, which must be given again: a table names no command".into(),
            )),
            (false, true) => Err(Error::Invalid(
                "the baseline has only built-in chains, so the sampler would not be run; save its own estimate first".into(),
            )),
            _ => Ok(()),
        }
    }

    /// The JSON that was read, with the rerun in place of each row that has changed. Rows that agree stay as they were,
    /// so that small changes cannot add up unseen.
    pub fn accepting(&self, comparison: &Comparison) -> String {
        let mut whole = self.whole.clone();
        let rows = if whole.get("rows").is_some() { &mut whole["rows"] } else { &mut whole };
        let rows = match rows {
            Value::Array(rows) => &mut rows[..],
            row => std::slice::from_mut(row),
        };
        for row in rows {
            let rerun = comparison.rows.iter().find(|rerun| rerun.saved == *row && rerun.is_news());
            // What a search tried is not in the rerun, and stays.
            if let (Some(Value::Object(new)), Value::Object(row)) =
                (rerun.map(|rerun| json!(rerun.answer)), row)
            {
                row.extend(new);
            }
        }
        format!("{whole:#}\n")
    }

    /// Reruns every row. Rows about a user's sampler need [`Baseline::compare_with`].
    pub fn compare(&self) -> Result<Comparison> {
        self.check_sampler(false)?;
        self.compare_by(Question::answer, |_| Ok(()))
    }

    /// Reruns every row by `answer`, and tells `hear` of each as soon as it is done.
    pub fn compare_by(
        &self,
        mut answer: impl FnMut(&Question) -> Result<Answer>,
        mut hear: impl FnMut(&Rerun) -> Result<()>,
    ) -> Result<Comparison> {
        let rerun = |(Saved { question, row, json }, number): (&Saved, usize)| {
            progress::report(|| format!("row {number} of {}", self.rows.len()));
            let answer = answer(question)?;
            let compare = |old: &Numbers, new: &Gap, unit: &str| {
                let new = Numbers::new(new, &question.subject);
                (change(old, &new, question), [old, &new].map(|numbers| format!("{numbers}{unit}")))
            };
            let (mut change, mut numbers) = compare(&row.numbers, &answer.gap, "");
            if let (Change::None, Some(old), Some(new)) = (change, &row.per_sweep, &answer.per_sweep) {
                (change, numbers) = compare(old, &new.gap, " per sweep");
            }
            let rerun = Rerun { saved: json.clone(), answer, change, numbers };
            hear(&rerun).map(|()| rerun)
        };
        Ok(Comparison { rows: self.rows.iter().zip(1..).map(rerun).collect::<Result<_>>()? })
    }
}

/// A saved row beside its rerun.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rerun {
    saved: Value,
    /// The rerun.
    pub answer: Answer,
    /// How it compares.
    pub change: Change,
    /// What the saved row and the rerun say of the gap, for a person.
    pub numbers: [String; 2],
}

impl Rerun {
    /// Whether it has a new value to take the place of the saved one.
    pub fn is_news(&self) -> bool {
        !matches!(self.change, Change::None | Change::Inconclusive)
    }
}

/// A [`Baseline`] beside its rerun. Serialised, it is a baseline again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// Each row that was rerun.
    pub rows: Vec<Rerun>,
}

impl Comparison {
    /// Whether no row [fails](Change::is_failure).
    pub fn agrees(&self) -> bool {
        !self.rows.iter().any(|rerun| rerun.change.is_failure())
    }

    /// The rows that changed so, with their numbers from 1.
    fn with(&self, is_such: impl Fn(Change) -> bool) -> impl Iterator<Item = (&Rerun, usize)> {
        self.rows.iter().zip(1..).filter(move |(rerun, _)| is_such(rerun.change))
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pair = |(rerun, number): (&Rerun, usize)| json!({"row": number, "change": rerun.change, "old": rerun.saved, "new": rerun.answer});
        let differences = Value::from_iter(self.with(Change::is_failure).map(pair));
        let [tighter, faster] = [Change::Tighter, Change::Faster]
            .map(|kind| Value::from_iter(self.with(|change| change == kind).map(pair)));
        let rows: Vec<_> = self.rows.iter().map(|rerun| &rerun.answer).collect();
        json!({"differences": differences, "tighter": tighter, "faster": faster, "rows": rows})
            .serialize(serializer)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, failures) = (self.rows.len(), self.with(Change::is_failure).count());
        write!(f, "{} of {rows} rows agree with the baseline.", rows - failures)?;
        for (kind, news) in [
            (Change::Tighter, "The bounds are now tighter"),
            (Change::Faster, "The sampler now mixes faster"),
            (Change::Slower, "The sampler now mixes more slowly"),
            (Change::Inconclusive, "More samples are needed to rule out a sampler twice as slow"),
        ] {
            match self.with(|change| change == kind).count() {
                0 => {}
                count if kind.is_failure() => write!(f, " {news} in {count} of the {rows}.")?,
                count => write!(f, " {news} in {count} of them.")?,
            }
        }
        Ok(())
    }
}
