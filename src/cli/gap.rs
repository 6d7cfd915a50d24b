//! `swtree gap`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::baseline;
use super::model::ModelArgs;
use super::output::{Context, columns, ends, fields, number, whole};
use crate::error::ensure;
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
            "interval": gap.interval,
            "residual": gap.residual,
            "proof": gap.proof.map(|proof| json!({"ell": proof.ell, "vm": number(proof.vm), "gamma": number(proof.gamma)})),
            "note": gap.note,
            "height": self.model.height().or(self.model.complete_tree().map(|tree| tree.height())),
            "beta": self.model.coupling().beta(),
            "chain": self.chain.to_string(),
            "seed": whole(&self.seed.into()),
            "samples": self.samples,
            "model": self.model.to_toml(),
        })
    }

    fn text(&self, gap: &Gap) -> String {
        let digits = if gap.interval.is_some() { 4 } else { 10 };
        let proof =
            gap.proof.map(|proof| format!("ℓ = {}, VM = {:.4}, γ = {:.4}", proof.ell, proof.vm, proof.gamma));
        fields([
            ("model", Some(self.model.to_string())),
            ("chain", Some(self.chain.to_string())),
            ("gap", gap.value.map(|value| format!("{value:.digits$}"))),
            (
                "within",
                gap.bounds.map(|bounds| format!("{bounds:.*}", if gap.value.is_some() { 14 } else { 7 })),
            ),
            ("95% interval", gap.interval.map(|[low, high]| format!("[{low:.4}, {high:.4}]"))),
            ("residual", gap.residual.map(|residual| format!("{residual:.1e}"))),
            ("proof", proof),
            ("evidence", Some(format!("{} (method {})", gap.evidence, gap.method))),
            ("note", gap.note.clone()),
        ])
    }
}

fn csv(rows: &[Value]) -> String {
    const COLUMNS: [&str; 10] = [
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
    ];
    // Every cell is a number or a word of ours, so none needs quoting.
    let cell = |row: &Value, name: &str| match row.pointer(&format!("/{name}")) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
    };
    let heading = COLUMNS.join(",").replace("/0", "_low").replace("/1", "_high");
    rows.iter().fold(heading, |text, row| text + "\n" + &COLUMNS.map(|name| cell(row, name)).join(","))
}

fn table(answers: &[(Question, Gap)]) -> String {
    let mut rows = vec![["height", "beta", "gap", "within", "evidence", "method"].map(String::from).to_vec()];
    rows.extend(answers.iter().map(|(Question { model, .. }, gap)| {
        let sampled = gap.interval.map(|[low, high]| format!("[{low:.4}, {high:.4}] at 95%"));
        vec![
            model.complete_tree().map_or(0, |tree| tree.height()).to_string(),
            model.coupling().beta().to_string(),
            gap.value
                .map_or("-".into(), |value| format!("{value:.*}", if sampled.is_some() { 4 } else { 8 })),
            gap.bounds.map(|bounds| format!("{bounds:.7}")).or(sampled).unwrap_or("-".into()),
            gap.evidence.to_string(),
            gap.method.to_string(),
        ]
    }));
    let notes = answers.iter().filter_map(|(question, gap)| Some((&question.model, gap.note.as_ref()?)));
    let notes = notes.map(|(model, note)| {
        if answers[0].0.method == Method::Estimate { note.clone() } else { format!("{model}: {note}") }
    });
    let mut notes: Vec<_> = notes.collect();
    notes.dedup();
    notes.iter().fold(columns(&rows), |text, note| text + "\n" + note)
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
    let count = models.len();
    let answer = |(model, row): (Model, usize)| {
        progress::report(|| format!("row {row} of {count}"));
        let question = Question {
            model,
            chain: args.chain.clone(),
            method: args.method,
            samples: args.samples,
            seed: context.seed,
        };
        let gap = question
            .answer()
            .map_err(|error| if count > 1 { error.within(&question.model) } else { error })?;
        Ok((question, gap))
    };
    let answers = models.into_iter().zip(1..).map(answer).collect::<Result<Vec<_>>>()?;
    let rows: Vec<_> = answers.iter().map(|(question, gap)| question.json(gap)).collect();
    match &answers[..] {
        _ if args.csv => context.say(&csv(&rows)),
        [(question, gap)] => context.print(&rows[0], &question.text(gap)),
        _ => context.print(&json!({"rows": rows}), &table(&answers)),
    }
    .map(|()| true)
}
