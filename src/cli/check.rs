//! `swtree check`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::output::{BAD, Context, GOOD, HEADING};
use super::saving;
use crate::claims::{self, Claim, Effort, Tone};
use crate::error::ensure;
use crate::files::destination::Destination;
use crate::model::Case;
use crate::{Error, Result};

/// Check the paper's claims on random trees and boundaries
///
/// Prints what is proved, shown and open of each result of the paper, then a line a claim. `tested` counts the
/// cases that put the result to the test. Among those, `size` is the most free vertices, and `margin` the
/// share by which the statement could be tightened in the closest. A failure is shrunk and saved.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  swtree check
  swtree check --deep
  swtree check vm-pvm tiled-gap --cases 1000 --seed 7
  swtree check stationarity --model my-tree.toml
  swtree check --html report.html")]
pub(super) struct Args {
    /// The claims to check [default: all]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// The distinct cases, not counting vacuous ones, to decide for each claim that draws them
    #[arg(long, value_name = "N", default_value_t = Effort::default().cases, allow_hyphen_values = true)]
    cases: usize,
    /// Also try the taller trees and wider searches, which take minutes
    #[arg(long, conflicts_with = "model")]
    deep: bool,
    /// Check this model alone. Without an ID, that is each claim that applies to it
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Also write a page with the claims and plots; - is standard output
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    out: saving::Folder,
    /// List the claims with their statements, and check nothing
    #[arg(long, conflicts_with_all = ["model", "html", "markdown"])]
    list: bool,
    /// Print the results as a Markdown page
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

fn paint(tone: Tone, text: &str) -> String {
    let style = match tone {
        Tone::Heading => HEADING,
        Tone::Good => GOOD,
        Tone::Bad => BAD,
    };
    format!("{style}{text}{style:#}")
}

fn list(claims: Vec<&Claim>, context: &Context) -> Result<()> {
    let text: Vec<_> = claims
        .iter()
        .map(|claim| format!("{} ({})\n  {}", paint(Tone::Heading, claim.id), claim.result, claim.statement))
        .collect();
    context.print(&BTreeMap::from([("claims", claims)]), &text.join("\n\n"))
}

pub(super) fn run(args: &Args, context: &Context) -> Result<bool> {
    let ids: Vec<_> = args.ids.iter().map(String::as_str).collect();
    let chosen = claims::select(&ids)
        .map_err(|error| Error::Invalid(format!("{error}; `swtree check --list` names them all")))?;
    if args.list {
        return list(chosen, context).map(|()| true);
    }
    let (effort, case) = (
        Effort::new(args.cases, context.seed)?.deep(args.deep),
        args.model.as_ref().map(Case::load).transpose()?,
    );
    args.out.check()?;
    let page = saving::open(args.html.as_ref(), args.model.as_ref(), context)?;
    let piped = page.as_ref().is_some_and(Destination::is_stdout);
    ensure!(!(piped && args.markdown), Invalid, "--html and --markdown cannot share standard output");

    let mut run = claims::check(&ids, case.as_ref(), &effort)?;
    match &args.model {
        Some(file) => run.replay_from(file),
        None => run.save_by(|case, id| Ok(args.out.save(|folder| case.save_counterexample(folder, id))))?,
    }
    if let Some(page) = page {
        page.write(&run.html()?)?;
    }
    let text = match args.markdown {
        true => claims::table(&run.reports().cloned().collect::<Vec<_>>()).trim_end().into(),
        false => run.text(paint),
    };
    if piped { saving::aside(&text) } else { context.print(&run, &text) }.map(|()| run.is_as_expected())
}
