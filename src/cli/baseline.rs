//! `swtree gap --baseline`: reruns a saved table and compares.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::gap::Question;
use super::output::{BAD, Context};
use crate::error::ensure;
use crate::model::read_text;
use crate::numeric::parse_rational;
use crate::{Error, Interval, Model, Result, Weight, Wide, limits, progress};

/// Rounding that differs between machines stays far below this share of a value.
const ROUNDING: f64 = 1e-9;
/// A bracket is a bound found by search, and only so many of its digits repeat.
const SEARCHED: f64 = 1e-4;

/// A row as `gap --json` writes it. Numbers that a double cannot hold are strings.
#[derive(Deserialize)]
struct Row {
    model: String,
    chain: String,
    method: String,
    seed: Value,
    samples: Option<u64>,
    gap: Option<Value>,
    lower: Option<Value>,
    upper: Option<Value>,
    residual: Option<f64>,
    interval: Option<[f64; 2]>,
}

fn typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn read(value: Option<&Value>) -> Result<Option<Wide>> {
    let wide = |value: &Value| {
        let text = typed(value);
        let (digits, tens) = text.split_once('e').unwrap_or((&text, "0"));
        let tens: i32 = tens.parse().map_err(|_| Error::Invalid(format!("{value} is not a number")))?;
        let (digits, scale) = (
            Wide::from(&parse_rational("a gap", digits)?),
            Wide::whole(10).power(tens.unsigned_abs() as usize),
        );
        Ok(if tens < 0 { digits / scale } else { digits * scale })
    };
    value.map(wide).transpose()
}

impl Row {
    fn new(row: &Value) -> Result<Self> {
        Self::deserialize(row).map_err(|error| Error::Invalid(format!("not a row of `gap --json`: {error}")))
    }

    fn question(&self) -> Result<Question> {
        let seed =
            typed(&self.seed).parse().map_err(|_| Error::Invalid("the seed is not a whole number".into()))?;
        let (model, chain, method) =
            (Model::from_toml(&self.model)?, self.chain.parse()?, self.method.parse()?);
        Ok(Question { model, chain, method, samples: self.samples, seed })
    }

    /// The gap, the lower bound and the upper bound, each widened to its stated accuracy.
    fn claims(&self) -> Result<[Option<Interval>; 3]> {
        let (gap, lower, upper) =
            (read(self.gap.as_ref())?, read(self.lower.as_ref())?, read(self.upper.as_ref())?);
        let around = |value: Wide, absolute: Wide, share: f64| {
            let error = absolute.abs() + value.abs() * Wide::from(share);
            Interval::new(value - error, value + error)
        };
        let width = lower.zip(upper).filter(|_| gap.is_some()).map(|(lower, upper)| upper - lower);
        let stated = width
            .or(self.residual.map(Wide::from))
            .or(self.interval.map(|[low, high]| ((high - low) / 2.0).into()));
        let share = if gap.is_some() { ROUNDING } else { SEARCHED };
        Ok([gap, lower, upper]
            .map(|value| value.map(|value| around(value, stated.unwrap_or_default(), share))))
    }

    fn describe(&self) -> String {
        let [gap, lower, upper] =
            [&self.gap, &self.lower, &self.upper].map(|value| value.as_ref().map(typed));
        let within = lower.zip(upper).map(|(lower, upper)| format!("in [{lower}, {upper}]"));
        let sampled = self.interval.map(|[low, high]| format!("in [{low:.4}, {high:.4}] at 95%"));
        [gap, within, sampled].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

fn load(path: &Path) -> Result<Vec<(Question, Row, Value)>> {
    let text = read_text(path)?;
    let saved: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::Invalid(error.to_string()))?;
    let rows = saved.get("rows").unwrap_or(&saved).as_array().cloned().unwrap_or_else(|| vec![saved]);
    ensure!(
        (1..=limits::ROWS).contains(&rows.len()),
        Invalid,
        "a baseline has from 1 to {} rows",
        limits::ROWS
    );
    let parse = |json: Value| {
        Row::new(&json).and_then(|row| row.claims().and(row.question()).map(|question| (question, row, json)))
    };
    rows.into_iter()
        .zip(1..)
        .map(|(json, number)| parse(json).map_err(|error| error.within(format_args!("row {number}"))))
        .collect()
}

/// Reruns the saved rows, or those of `models` if there are any. Returns whether none differs.
pub(super) fn run(path: &Path, models: &[Model], context: &Context) -> Result<bool> {
    let mut saved = load(path).map_err(|error| error.within(format_args!("{path:?}")))?;
    for model in models {
        ensure!(saved.iter().any(|row| row.0.model == *model), Invalid, "{path:?} has no row for {model}");
    }
    saved.retain(|row| models.is_empty() || models.contains(&row.0.model));
    let (mut rows, mut differences, mut text) = (Vec::new(), Vec::new(), String::new());
    for ((question, old, old_json), number) in saved.iter().zip(1..) {
        progress::report(|| format!("row {number} of {}", saved.len()));
        let json = question.json(&question.answer()?);
        let new = Row::new(&json)?;
        let agree = |pair: (Option<Interval>, Option<Interval>)| match pair {
            (Some(old), Some(new)) => old.overlaps(&new),
            (old, new) => old.is_none() && new.is_none(),
        };
        if !old.claims()?.into_iter().zip(new.claims()?).all(agree) {
            let Question { model, chain, method, .. } = question;
            text += &format!(
                "{BAD}differs{BAD:#}  {model}, {chain}, {method}\n  old  {}\n  new  {}\n",
                old.describe(),
                new.describe()
            );
            differences.push(json!({"row": number, "old": old_json, "new": json}));
        }
        rows.push(json);
    }
    text += &format!("{} of {} rows agree with the baseline.", rows.len() - differences.len(), rows.len());
    context.print(&json!({"differences": differences, "rows": rows}), &text).map(|()| differences.is_empty())
}
