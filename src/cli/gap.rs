//! `swtree gap`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::baseline;
use super::model::ModelArgs;
use super::output::{Context, aligned, at_least, at_most, ends, fields, number, whole, widths};
use super::table::Table;
use crate::error::ensure;
use crate::numeric::Figure;
use crate::{Chain, Gap, Method, Model, Result, estimate_gap, gap, progress};

/// Find, bound or estimate the spectral gap of a chain
///
/// --height, --beta and --p take lists and ranges, such as 1,2,4..8 or 0.1..3:0.1, and then give a row for
/// each. A range includes both its ends.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  swtree gap -d 2 --height 2 -q 2 --beta 1.2 --chain sw
  swtree gap -d 2 --height 50 -q 2 --beta 0.1..3:0.1 --csv
  swtree gap -d 2 --height 4..8 -q 3 --beta 1 --method estimate --json > gaps.json
  swtree gap --baseline gaps.json")]
pub(super) struct Args {
    /// sw, glauber, even-odd, tiled:L, subtree:L, sw:BLOCKS, rc-sw, rc-heat-bath or rc-single-bond
    #[arg(long, default_value = "sw")]
    chain: Chain,
    /// auto, certified, formula, lanczos, bounds or estimate; auto is the strongest that takes about a minute
    #[arg(long, default_value = "auto")]
    method: Method,
    /// The steps, over all replicas, behind an estimate [default: a few seconds' worth]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    samples: Option<u64>,
    /// Print CSV
    #[arg(long, conflicts_with_all = ["json", "baseline"])]
    csv: bool,
    /// Rerun the rows of a saved --json output, and exit with 1 where they differ beyond their accuracy
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
}

/// Everything that fixes a row.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Question {
    pub model: Model,
    pub chain: Chain,
    pub method: Method,
    pub samples: Option<u64>,
    pub seed: u64,
}

impl Question {
    pub fn answer(&self) -> Result<Gap> {
        match self.method {
            Method::Estimate => estimate_gap(&self.model, &self.chain, self.samples, self.seed),
            method => gap(&self.model, &self.chain, method, self.seed),
        }
    }

    pub fn json(&self, gap: &Gap) -> Value {
        let [lower, upper] = gap.bounds.map(ends).unwrap_or_default();
        json!({
            "gap": gap.value.map(number),
            "lower": lower,
            "upper": upper,
            "evidence": gap.evidence,
            "method": gap.method.to_string(),
            "side": gap.interval.map(|_| "from above"),
            "interval": gap.interval,
            "confidence": gap.interval.map(|_| 0.95),
            "residual": gap.residual,
            "proof": gap.proof.map(|proof| json!({"ell": proof.ell, "vm": at_most(proof.vm), "gamma": at_least(proof.gamma)})),
            "note": gap.note,
            "height": self.model.height().or(self.model.complete_tree().map(|tree| tree.height())),
            "beta": self.model.coupling().beta(),
            "chain": self.chain.to_string(),
            "seed": whole(&self.seed.into()),
            "samples": self.samples,
            "model": self.model.to_toml(),
            "revision": baseline::REVISION,
        })
    }

    fn text(&self, gap: &Gap) -> String {
        let proof = gap.proof.map(|proof| {
            let (vm, gamma) = (Figure::AtMost(proof.vm), Figure::AtLeast(proof.gamma));
            format!("ℓ = {}, VM ≤ {vm:.4}, γ ≥ {gamma:.4}", proof.ell)
        });
        let is_estimate = gap.method == Method::Estimate;
        let digits = if gap.value.is_some() && !is_estimate { 14 } else { 7 };
        fields([
            ("model", Some(self.model.to_string())),
            ("chain", Some(self.chain.to_string())),
            (value_label(gap.method), gap.shown(10)),
            ("95% interval", interval(gap)),
            (bounds_label(gap.method), gap.bounds.map(|bounds| format!("{bounds:.digits$}"))),
            ("residual", gap.residual.map(|residual| format!("{:.2}", Figure::AtMost(residual.into())))),
            ("proof", proof),
            ("evidence", Some(format!("{} (method {})", evidence(gap), gap.method))),
            ("note", gap.note.clone()),
        ])
    }

    /// The cells that tell the rows of a table apart.
    fn key(&self) -> Vec<String> {
        let height = self.model.complete_tree().map_or(0, |tree| tree.height());
        vec![height.to_string(), format!("{:?}", self.model.coupling().beta())]
    }
}

fn value_label(method: Method) -> &'static str {
    if method == Method::Estimate { "gap, from above" } else { "gap" }
}

fn bounds_label(method: Method) -> &'static str {
    if method == Method::Estimate { "true gap within" } else { "within" }
}

fn interval(gap: &Gap) -> Option<String> {
    gap.confidence_interval().map(|interval| format!("{interval:.*}", interval.telling_digits()))
}

/// Elsewhere `statistical` means a false-alarm rate of 1e-6, so an estimate names its own level.
fn evidence(gap: &Gap) -> String {
    format!("{}{}", gap.evidence, if gap.interval.is_some() { " at 95%" } else { "" })
}

/// The columns of CSV, as places in a row of JSON.
const CSV: [&str; 13] = [
    "height",
    "beta",
    "chain",
    "gap",
    "lower",
    "upper",
    "interval/0",
    "interval/1",
    "evidence",
    "method",
    "side",
    "confidence",
    "note",
];

fn csv_line(row: &Value) -> String {
    let cell = |name: &str| match row.pointer(&format!("/{name}")) {
        None | Some(Value::Null) => String::new(),
        // Every text is ours, and none holds a quotation mark.
        Some(Value::String(text)) if text.contains(',') => format!("\"{text}\""),
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
    };
    CSV.map(cell).join(",")
}

/// The columns of a table for a person. Their widths are fixed before the first answer is known.
struct Columns {
    method: Method,
    heading: Vec<String>,
    widths: Vec<usize>,
}

impl Columns {
    fn new(method: Method, questions: &[Question]) -> Self {
        let mut heading = vec!["height".to_string(), "beta".to_string()];
        let keys: Vec<_> = questions.iter().map(Question::key).chain([heading.clone()]).collect();
        let rest: &[_] = match method {
            Method::Estimate => &[
                (value_label(method), 15),
                ("95% interval", 22),
                (bounds_label(method), 22),
                ("evidence", 18),
            ],
            _ => &[(value_label(method), 14), (bounds_label(method), 28), ("evidence", 9)],
        };
        heading.extend(rest.iter().map(|column| column.0).chain(["method"]).map(String::from));
        let widths = widths(&keys).into_iter().chain(rest.iter().map(|column| column.1)).chain([0]).collect();
        Self { method, heading, widths }
    }

    fn line(&self, question: &Question, gap: &Gap) -> String {
        let within = |digits: usize| gap.bounds.map(|bounds| format!("{bounds:.digits$}"));
        let found = match self.method {
            Method::Estimate => vec![gap.shown(8), interval(gap), within(4)],
            _ => vec![gap.shown(8), within(7)],
        };
        let mut row = question.key();
        row.extend(found.into_iter().map(|cell| cell.unwrap_or("-".into())));
        row.extend([evidence(gap), gap.method.to_string()]);
        aligned(&row, &self.widths)
    }
}

/// Prints each row as soon as it is known, and for a person the notes at the end.
fn tabulate(args: &Args, questions: &[Question], context: &Context) -> Result<()> {
    let (columns, count) = (Columns::new(args.method, questions), questions.len());
    let heading = match args.csv {
        true => CSV.join(",").replace("/0", "_low").replace("/1", "_high"),
        false => aligned(&columns.heading, &columns.widths),
    };
    let (table, mut notes) = (Table::new(context, heading)?, Vec::new());
    for (question, row) in questions.iter().zip(1..) {
        progress::report(|| format!("row {row} of {count}"));
        let gap = question
            .answer()
            .map_err(|error| if count > 1 { error.within(&question.model) } else { error })?;
        let json = question.json(&gap);
        if !table.row(&json, &if args.csv { csv_line(&json) } else { columns.line(question, &gap) })? {
            return Ok(());
        }
        // The heading already says what the note of a plain estimate does.
        let note = gap.note.filter(|_| !args.csv && (gap.interval.is_none() || gap.bounds.is_some()));
        notes.extend(note.map(|note| format!("{}: {note}", question.model)));
    }
    table.finish()?;
    notes.iter().try_for_each(|note| context.say(note))
}

pub(super) fn run(args: &Args, context: &Context) -> Result<bool> {
    ensure!(
        args.samples.is_none() || args.method == Method::Estimate,
        Invalid,
        "--samples is for --method estimate"
    );
    let models =
        if args.baseline.is_some() && !args.model.is_given() { Vec::new() } else { args.model.models()? };
    if let Some(path) = &args.baseline {
        return baseline::run(path, &models, context);
    }
    let (method, samples, seed) = (args.method, args.samples, context.seed);
    let question = |model| Question { model, chain: args.chain.clone(), method, samples, seed };
    match &models.into_iter().map(question).collect::<Vec<_>>()[..] {
        [question] if !args.csv => {
            let gap = question.answer()?;
            context.print(&question.json(&gap), &question.text(&gap))?;
        }
        questions => tabulate(args, questions, context)?,
    }
    Ok(true)
}
