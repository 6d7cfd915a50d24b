//! `swtree prove` and `swtree verify`.

use std::path::PathBuf;

use serde_json::json;

use super::output::{Context, fields};
use super::saving;
use crate::Result;
use crate::files::destination::Destination;
use crate::proof::{Certificate, Judgement, Statement};

/// Prove that the gap of SW is at least some number, at every height and over a range of temperatures
///
/// It searches for a certificate, verifies it, and writes it as a file that `swtree verify` checks again. If it
/// finds none it writes nothing, and ends with status 1.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  swtree prove -d 2 -q 2 --boundary mono --beta all --gap 1/3 --out mono.json
  swtree prove -d 2 -q 2 --boundary any --beta 0..0.6 --gap 0.3 --out any.json")]
pub(super) struct Prove {
    /// The children of a vertex
    #[arg(short = 'd', long, value_name = "D", allow_hyphen_values = true)]
    arity: usize,
    /// The number of spins
    #[arg(short, long, allow_hyphen_values = true)]
    q: usize,
    /// mono: complete trees under a boundary of one spin. any: every tree with at most D children a vertex, and any pins
    #[arg(long, default_value = "mono")]
    boundary: String,
    /// One value, A..B for the whole interval, A.. for one without end, or all
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    beta: String,
    /// The gap to be proved, as a decimal or a fraction
    #[arg(long, value_name = "G", allow_hyphen_values = true)]
    gap: String,
    /// Write the certificate; - is standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// Check certificates, and print the theorem that each proves
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  swtree verify fixtures/proofs/*.json")]
pub(super) struct Verify {
    /// Files that `swtree prove` wrote
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

fn text(judgement: &Judgement, file: Option<&PathBuf>) -> String {
    fields([
        ("file", file.map(|file| format!("{file:?}"))),
        ("verdict", Some(judgement.verdict.into())),
        ("statement", Some(judgement.statement.clone())),
        ("reason", judgement.reason.clone()),
    ])
}

impl Prove {
    pub fn run(&self, context: &Context) -> Result<bool> {
        let statement = Statement::parse(self.arity, self.q, &self.boundary, &self.beta, &self.gap)?;
        let out = saving::open(self.out.as_ref(), [], context)?;
        let piped = out.as_ref().is_some_and(Destination::is_stdout);
        let (judgement, certificate) = Judgement::of_search(&statement)?;
        if let Some((out, certificate)) = out.zip(certificate) {
            out.write(&certificate.to_json())?;
        }
        let text = text(&judgement, self.out.as_ref().filter(|_| judgement.is_proved() && !piped));
        if piped { saving::aside(&text) } else { context.print(&judgement, &text) }?;
        Ok(judgement.is_proved())
    }
}

impl Verify {
    pub fn run(&self, context: &Context) -> Result<bool> {
        // A damaged file is refused before any time is spent on the others.
        let certificates = self.files.iter().map(Certificate::load).collect::<Result<Vec<_>>>()?;
        let judgements = Vec::from_iter(certificates.iter().map(Judgement::of));
        let (mut rows, mut texts) = (Vec::new(), Vec::new());
        for (judgement, file) in judgements.iter().zip(&self.files) {
            let mut row = json!(judgement);
            row["file"] = file.to_string_lossy().into();
            rows.push(row);
            texts.push(text(judgement, Some(file)));
        }
        let whole = if rows.len() == 1 { rows.remove(0) } else { json!({ "rows": rows }) };
        context.print(&whole, &texts.join("\n\n"))?;
        Ok(judgements.iter().all(Judgement::is_proved))
    }
}
