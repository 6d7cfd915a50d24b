//! `swtree gap`.

use std::ffi::OsString;
use std::path::PathBuf;

use serde_json::json;

use super::answer::{self, Columns, Key};
use super::audit::{TIMEOUT, spawn};
use super::baseline;
use super::matrix;
use super::model::ModelArgs;
use super::output::Context;
use super::table::{Table, csv_line};
use crate::analysis::{Method, Question, Subject};
use crate::audit::Process;
use crate::chain::Chain;
use crate::error::ensure;
use crate::{Error, Result, limits, progress};

/// Find, bound or estimate the spectral gap of a chain
///
/// --height, -q, --beta and --p take lists and ranges, such as 1,2,4..8 or 0.1..3:0.1, and then give a row for
/// each. A range includes both its ends. --chain takes a list too.
///
/// --height all gives a lower bound that holds at every height, and --boundary any one that holds under every
/// boundary of spins. --boundary worst searches for the boundary with the least gap.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  swtree gap -d 2 --height 2 -q 2 --beta 1.2 --chain sw
  swtree gap --ising --lattice square:4 --beta 0.44 --chain sw,wolff,glauber,scan --per-sweep
  swtree gap -d 2 --height 50 -q 2 --beta 0.1..3:0.1 --csv
  swtree gap -d 2 --height 30 -q 3 --beta 1.2 --boundary repeat:0,1 --width 1.01
  swtree gap -d 2 --height all -q 3 --beta 1.2 --boundary any
  swtree gap -d 2 --height 3 -q 2 --beta 1.2 --boundary worst
  swtree gap -d 2 --height 4..8 -q 3 --beta 1 --method estimate --json > gaps.json
  swtree gap --baseline gaps.json
  swtree gap --ising --lattice square:8 --beta 0.44 --method estimate --json -- python3 sampler.py > own.json
  swtree gap --baseline own.json -- python3 sampler.py")]
pub(super) struct Args {
    /// sw, wolff, glauber, scan, even-odd, tiled:L, subtree:L, sw:BLOCKS, rc-sw, rc-heat-bath or rc-single-bond
    #[arg(long, default_value = "sw", value_delimiter = ',')]
    chain: Vec<Chain>,
    /// Also give the gap times the steps in which each vertex or edge is updated once on average
    #[arg(long, conflicts_with_all = ["baseline", "matrix"])]
    per_sweep: bool,
    /// auto, certified, formula, lanczos, arnoldi, bounds or estimate; auto is the strongest that takes about a minute
    #[arg(long, default_value = "auto")]
    method: Method,
    /// The steps, over all replicas, behind an estimate [default: a few seconds' worth]
    #[arg(long, value_name = "N", allow_hyphen_values = true, conflicts_with = "baseline")]
    samples: Option<u64>,
    /// The steps between the states that an estimate compares [default: chosen by trial runs]
    #[arg(long, value_name = "K", allow_hyphen_values = true, conflicts_with_all = ["baseline", "matrix"])]
    lag: Option<u64>,
    /// Bracket SW's gap, and spend up to some minutes for an upper bound within R times the lower, as in 1.001
    #[arg(long, value_name = "R", allow_hyphen_values = true, conflicts_with_all = ["baseline", "samples"])]
    width: Option<f64>,
    /// The most boundaries that --boundary worst tries [default: under a minute's worth]
    #[arg(long, value_name = "N", allow_hyphen_values = true, conflicts_with = "baseline")]
    tries: Option<usize>,
    /// Print CSV
    #[arg(long, conflicts_with_all = ["json", "baseline"])]
    csv: bool,
    /// Rerun the rows of a saved --json output, and exit with 1 where they differ beyond their accuracy
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the new values of the rows that have changed into the baseline
    #[arg(long, requires = "baseline")]
    accept: bool,
    #[arg(long, value_name = "FILE", help = matrix::HELP)]
    #[arg(conflicts_with_all = ["chain", "method", "samples", "width", "tries", "csv", "baseline"])]
    matrix: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    /// The seconds to wait for one answer of COMMAND
    #[arg(long, value_name = "S", default_value_t = TIMEOUT, allow_negative_numbers = true, requires = "command")]
    timeout: f64,
    /// A sampler of your own that speaks the protocol of `swtree audit`; its gap is estimated, in its own steps
    #[arg(last = true, conflicts_with_all = ["chain", "matrix"])]
    command: Vec<OsString>,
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

/// What a search for the worst boundary adds to them.
const CSV_SEARCH: [&str; 4] = ["boundary", "exhaustive", "tried", "ranked_by"];

/// What gaps per sweep add.
const CSV_SWEEP: [&str; 4] = ["per_sweep/steps", "per_sweep/gap", "per_sweep/lower", "per_sweep/upper"];

/// Prints each row as soon as it is known, and for a person the notes at the end.
fn tabulate(
    args: &Args,
    questions: &[Question],
    mut sampler: Option<Process>,
    context: &Context,
) -> Result<()> {
    let is_search = questions.iter().any(|question| matches!(question.subject, Subject::Worst(_)));
    let (columns, count) = (Columns::new(questions), questions.len());
    let optional =
        [(is_search, &CSV_SEARCH[..]), (columns.has(Key::Q), &["q"]), (args.per_sweep, &CSV_SWEEP)];
    let mut csv = CSV.to_vec();
    csv.extend(optional.into_iter().filter(|columns| columns.0).flat_map(|columns| columns.1));
    let heading = match args.csv {
        true => csv.join(",").replace("/0", "_low").replace("/1", "_high").replace('/', "_"),
        false => columns.heading(),
    };
    let (table, mut notes) = (Table::new(context, heading)?, Vec::new());
    for (question, row) in questions.iter().zip(1..) {
        progress::report(|| format!("row {row} of {count}"));
        let answer = question
            .answer_either(sampler.as_mut())
            .map_err(|error| if count > 1 { error.within(columns.name(question)) } else { error })?;
        let json = json!(answer);
        let line = if args.csv { csv_line(&csv, &json) } else { columns.line(&answer) };
        if !table.row(&json, &line)? {
            return Ok(());
        }
        notes.extend(
            answer::footnote(&answer)
                .filter(|_| !args.csv)
                .map(|note| format!("{}: {note}", columns.name(question))),
        );
    }
    table.finish()?;
    notes.iter().try_for_each(|note| context.say(note))
}

/// Puts a message of the library in the words of the command line: a setting in backticks becomes its flag.
fn with_flags(error: Error) -> Error {
    let respell = |cause: String| {
        let is_setting = |part: &str| {
            matches!(
                part.split(' ').next(),
                Some("method" | "samples" | "lag" | "width" | "tries" | "boundary" | "per-sweep")
            )
        };
        let settings = cause.split('`').skip(1).step_by(2).filter(|part| is_setting(part));
        settings.fold(cause.replace("a table of gaps", "`gap --json`"), |text, setting| {
            text.replace(&format!("`{setting}`"), &format!("--{setting}"))
        })
    };
    match error {
        Error::Invalid(cause) => Error::Invalid(respell(cause)),
        Error::Unsupported(cause) => Error::Unsupported(respell(cause)),
        Error::TooLarge(cause) => Error::TooLarge(respell(cause)),
        other => other,
    }
}

fn ask(args: &Args, context: &Context) -> Result<bool> {
    if let Some(path) = &args.matrix {
        let answer = Question::of_matrix(matrix::load(path, &args.model)?).answer()?;
        return context.print(&answer, &answer::text(&answer)).map(|()| true);
    }
    let subjects =
        if args.baseline.is_some() && !args.model.is_given() { Vec::new() } else { args.model.subjects()? };
    let is_external = !args.command.is_empty();
    let sampler = is_external.then_some(|| spawn(&args.command, args.timeout));
    if let Some(path) = &args.baseline {
        return baseline::run(path, &subjects, sampler, args.accept, context);
    }
    let method = if is_external && args.method == Method::Auto { Method::Estimate } else { args.method };
    let Args { lag, samples, width, tries, per_sweep, .. } = *args;
    let question = |subject: &Subject, chain: &Chain| Question {
        per_sweep,
        chain: (!is_external).then(|| chain.clone()),
        method,
        samples,
        lag,
        width,
        tries,
        seed: context.seed,
        ..Question::new(subject.clone(), chain.clone())
    };
    ensure!(
        subjects.len() * args.chain.len() <= limits::ROWS,
        TooLarge,
        "a table has at most {} rows",
        limits::ROWS
    );
    let questions =
        subjects.iter().flat_map(|subject| args.chain.iter().map(|chain| question(subject, chain)));
    let questions: Vec<_> = questions.collect();
    questions.iter().try_for_each(Question::check)?;
    let mut sampler = sampler.map(|start| start()).transpose()?;
    match &questions[..] {
        [question] if !args.csv => {
            let answer = question.answer_either(sampler.as_mut())?;
            context.print(&answer, &answer::text(&answer))?;
        }
        questions => tabulate(args, questions, sampler, context)?,
    }
    Ok(true)
}

pub(super) fn run(args: &Args, context: &Context) -> Result<bool> {
    ask(args, context).map_err(with_flags)
}
