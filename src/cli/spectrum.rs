//! `swtree spectrum`.

use std::path::PathBuf;

use super::model::ModelArgs;
use super::output::{Context, aligned, fields, widths};
use super::{matrix, saving};
use crate::Result;
use crate::analysis::{Mode, Spectrum, spectrum};
use crate::chain::Chain;
use crate::files::destination::Destination;

/// Find the eigenvalues of largest modulus of a chain, and save its slowest modes for NumPy
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  swtree spectrum -d 2 --height 2 -q 2 --beta 1.2
  swtree spectrum --ising --lattice square:3 --beta 0.44 --chain wolff --top 10 --out modes.npz
  swtree spectrum --matrix kernel.npy")]
pub(super) struct Args {
    /// Any one chain that `gap` takes
    #[arg(long, default_value = "sw")]
    chain: Chain,
    /// How many eigenvalues, the first of which is 1
    #[arg(long, value_name = "K", default_value_t = 6, allow_hyphen_values = true)]
    top: usize,
    /// Write the eigenvalues, their modes, the states, their law and, if it is small, the kernel as .npz
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[arg(long, value_name = "FILE", help = matrix::HELP, conflicts_with = "chain")]
    matrix: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
}

/// A row for each eigenvalue, to the decimals that the error leaves.
fn table(found: &Spectrum) -> String {
    let decimals = (-(10.0 * found.error).log10()).clamp(1.0, 10.0) as usize;
    // What rounds to 0 gets no sign.
    let number =
        |x: f64| format!("{:.decimals$}", if x.abs() < 0.5 * 0.1f64.powi(decimals as i32) { 0.0 } else { x });
    let row = |(mode, k): (&Mode, usize)| {
        let [real, imaginary] = mode.eigenvalue;
        let sign = if imaginary < 0.0 { '-' } else { '+' };
        let turn =
            if imaginary == 0.0 { String::new() } else { format!(" {sign} {}i", number(imaginary.abs())) };
        vec![k.to_string(), format!("{:>1$}{turn}", number(real), decimals + 3), number(mode.modulus())]
    };
    let heading = ["k", " eigenvalue", "modulus"].map(String::from).to_vec();
    let rows: Vec<_> = [heading].into_iter().chain(found.modes.iter().zip(1..).map(row)).collect();
    let widths = widths(&rows);
    rows.iter().map(|row| aligned(row, &widths)).collect::<Vec<_>>().join("\n")
}

pub(super) fn run(args: &Args, context: &Context) -> Result<()> {
    let out = saving::open(args.out.as_ref(), args.model.files().chain(&args.matrix), context)?;
    let piped = out.as_ref().is_some_and(Destination::is_stdout);
    let (model, found) = match &args.matrix {
        Some(path) => (None, matrix::load(path, &args.model)?.spectrum(args.top, context.seed)?),
        None => {
            let model = args.model.model()?;
            (Some(model.to_string()), spectrum(&model, &args.chain, args.top, context.seed)?)
        }
    };
    if let Some(out) = out {
        out.write_by(&|sink| found.write_npz(sink))?;
    }
    let balance = if found.reversible { "reversible" } else { "not reversible" };
    let about = fields([
        ("model", model.clone()),
        ("chain", model.map(|_| args.chain.to_string())),
        ("states", Some(format!("{}, {balance}", found.stationary.len()))),
        ("evidence", Some(format!("{} (error about {:.0e})", found.evidence, found.error))),
        ("note", found.note.clone()),
    ]);
    let text = format!("{about}\n\n{}", table(&found));
    if piped { saving::aside(&text) } else { context.print(&found, &text) }
}
