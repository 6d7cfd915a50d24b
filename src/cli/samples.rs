//! `swtree audit MODEL --samples FILE`: tests states that are already on disk.

use std::path::{Path, PathBuf};

use super::model::ModelArgs;
use super::output::Context;
use crate::Result;
use crate::audit::samples::SampleAudit;
use crate::error::ensure;
use crate::model::Model;
use crate::stats::Alpha;

/// The arguments of `audit` that are about a sampler that runs.
const OF_A_PROGRAM: [&str; 15] = [
    "command",
    "with",
    "no_pinned",
    "max_vertices",
    "energies",
    "no_starts",
    "reversible",
    "chain",
    "mix_steps",
    "budget",
    "max_time",
    "runs",
    "skip",
    "timeout",
    "out",
];

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// In place of a command: a file of the model's states, a row each, as .npy or text. With no --beta, it is fitted
    #[arg(long, value_name = "FILE", conflicts_with_all = OF_A_PROGRAM)]
    pub samples: Option<PathBuf>,
    /// Its rows are independent samples, and not one run of a chain
    #[arg(long, requires = "samples", conflicts_with = "command")]
    independent: bool,
}

impl Args {
    /// Returns whether the samples passed.
    pub fn run(&self, path: &Path, model: &ModelArgs, alpha: Alpha, context: &Context) -> Result<bool> {
        ensure!(model.model.len() <= 1, Invalid, "--samples takes one model");
        let audit = |model: &Model| SampleAudit { independent: self.independent, alpha }.of_file(model, path);
        let report = match model.model() {
            Ok(model) => audit(&model)?,
            // If a first guess at β mends the model, that is all it lacked.
            Err(error) => {
                let mut guessed = model.clone();
                guessed.law.beta.get_or_insert_with(|| "0.5".into());
                let guessed = guessed.model().map_err(|_| error)?;
                ensure!(
                    !path.exists() || path.is_file(),
                    Invalid,
                    "fitting β reads the states again, so give --beta or a plain file"
                );
                SampleAudit::at_fitted_beta(&guessed, audit)?
            }
        };
        context.print(&report, &report.to_string()).map(|()| report.passed())
    }
}
