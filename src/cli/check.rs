//! `swtree check`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::output::{BAD, Context, GOOD, HEADING, whole};
use super::saving;
use crate::claims::{self, Claim, Effort, Report, Verdict};
use crate::destination::Destination;
use crate::error::{ensure, within_reach};
use crate::report::{self, Entry};
use crate::{Case, Error, Result};

/// Check the paper's claims on random trees and boundaries
///
/// Prints a line a claim. `size` is the most free vertices of a decided case, and `margin` the share by
/// which the statement could be tightened in the case that came closest. A failure is shrunk and saved.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  swtree check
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

fn row(cells: [&str; 8], style: anstyle::Style) -> String {
    let [id, verdict, evidence, cases, vacuous, undecided, size, margin] = cells;
    format!(
        "{id:27} {style}{verdict:9}{style:#} {evidence:11} {cases:>5} {vacuous:>7} {undecided:>9} {size:>8} {margin:>8}"
    )
}

/// A claim's line, and under it whatever needs a reader's attention.
fn lines(Entry { report, replay, file }: &Entry) -> String {
    let evidence = report.evidence().map_or("-".into(), |evidence| evidence.to_string());
    let [cases, vacuous, undecided] =
        [report.cases(), report.vacuous, report.undecided].map(|count| count.to_string());
    let cells = [
        report.claim.id,
        &report.verdict.to_string(),
        &evidence,
        &cases,
        &vacuous,
        &undecided,
        &report.size(),
        &report.closeness(),
    ];
    let mut lines = vec![row(cells, if report.is_as_expected() { GOOD } else { BAD })];
    if let Some(witness) = &report.counterexample {
        let expected = if report.is_as_expected() { ", as expected" } else { "" };
        lines.push(format!("  fails in {} of them{expected}: {}", report.refuted, witness.reason));
        lines.extend((!report.is_as_expected()).then(|| format!("  smallest  {}", witness.case)));
    }
    if report.verdict == Verdict::Undecided {
        let unsettled =
            report.unsettled.as_ref().map(|witness| format!("{}: {}", witness.case, witness.reason));
        lines.extend(
            unsettled
                .or((report.decided() == 0)
                    .then(|| "every case is trivial or outside this claim's domain".into()))
                .map(|why| format!("  {why}")),
        );
    }
    lines.extend(report.controls_missed.iter().map(|control| format!("  missed its control: {control}")));
    lines.extend(file.iter().map(|file| format!("  saved as  {file:?}")));
    lines.extend((!report.is_as_expected()).then(|| format!("  replay    {replay}")));
    lines.join("\n")
}

fn as_json(Entry { report, replay, file }: &Entry) -> Value {
    let tightest = report.tightest.as_ref().map(
        |(case, margin)| json!({"case": case.to_string(), "margin": margin.is_finite().then_some(margin)}),
    );
    let counterexample = report.counterexample.as_ref().map(|witness| {
        json!({"case": witness.case.to_toml(), "reason": witness.reason, "file": file.as_ref().map(|file| file.to_string_lossy())})
    });
    json!({
        "id": report.claim.id,
        "verdict": report.verdict,
        "expected": report.expected,
        "evidence": report.evidence(),
        "cases": report.cases(),
        "vacuous": report.vacuous,
        "undecided": report.undecided,
        "refuted": report.refuted,
        "controls": report.claim.controls().count(),
        "controls_caught": report.controls_caught(),
        "by_evidence": report.by_evidence,
        "largest": whole(&report.largest),
        "tightest": tightest,
        "counterexample": counterexample,
        "replay": replay,
    })
}

impl Args {
    /// Saves an unexpected counterexample, and gives the command that repeats the result.
    fn entry(&self, report: Report, effort: &Effort) -> Entry {
        let unexpected =
            report.counterexample.as_ref().filter(|_| !report.is_as_expected() && self.model.is_none());
        let file = unexpected.and_then(|witness| {
            self.out.save(|folder| witness.case.save_counterexample(folder, report.claim.id))
        });
        Entry { replay: report.replay(effort, file.as_deref().or(self.model.as_deref())), report, file }
    }

    /// The report, unless the claim was not asked for by name and has nothing to say of the model.
    fn report(&self, claim: &'static Claim, case: Option<&Case>, effort: &Effort) -> Result<Option<Report>> {
        match case {
            None => claim.run(effort).map(Some),
            Some(case) if self.ids.is_empty() => {
                Ok(within_reach(claim.run_on(case, effort))?.filter(|report| report.decided() > 0))
            }
            Some(case) => claim.run_on(case, effort).map(Some).map_err(|error| error.within(claim.id)),
        }
    }
}

fn list(claims: &[&Claim], context: &Context) -> Result<()> {
    let json = claims
        .iter()
        .map(|c| json!({"id": c.id, "result": c.result, "statement": c.statement, "rests_on": c.rests_on}));
    let text = claims
        .iter()
        .map(|claim| format!("{HEADING}{}{HEADING:#} ({})\n  {}", claim.id, claim.result, claim.statement));
    context.print(&json!({"claims": json.collect::<Vec<_>>()}), &text.collect::<Vec<_>>().join("\n\n"))
}

pub(super) fn run(args: &Args, context: &Context) -> Result<bool> {
    let named = args.ids.iter().map(|id| claims::find(id)).collect::<Result<Vec<_>>>()?;
    let chosen: Vec<_> = claims::all()
        .filter(|claim| named.is_empty() || named.iter().any(|named| named.id == claim.id))
        .collect();
    if args.list {
        return list(&chosen, context).map(|()| true);
    }
    let (effort, case) =
        (Effort::new(args.cases, context.seed)?, args.model.as_ref().map(Case::load).transpose()?);
    args.out.check()?;
    let page = saving::open(args.html.as_ref(), args.model.as_ref(), context)?;
    let piped = page.as_ref().is_some_and(Destination::is_stdout);
    ensure!(!(piped && args.markdown), Invalid, "--html and --markdown cannot share standard output");
    let say = |text: &str| match (args.markdown, piped) {
        (true, _) => Ok(()),
        (_, true) => saving::aside(text),
        _ => context.say(text),
    };
    let (mut entries, mut left_out) = (Vec::new(), Vec::new());
    for claim in chosen {
        let Some(report) = args.report(claim, case.as_ref(), &effort)? else {
            left_out.push(claim.id);
            continue;
        };
        if entries.is_empty() {
            let heading = row(
                ["claim", "verdict", "evidence", "cases", "vacuous", "undecided", "size", "margin"],
                anstyle::Style::new(),
            );
            say(&format!("{HEADING}{heading}{HEADING:#}"))?;
        }
        let entry = args.entry(report, &effort);
        say(&lines(&entry))?;
        entries.push(entry);
    }
    if entries.is_empty() {
        return Err(Error::TooLarge("no claim reaches this model; name one to see its limit".into()));
    }
    if let Some(page) = page {
        page.write(&report::page(&entries, &effort)?)?;
    }

    let reports = || entries.iter().map(|entry| &entry.report);
    let as_expected = reports().filter(|report| report.is_as_expected()).count();
    let (caught, controls) = (
        reports().map(Report::controls_caught).sum::<usize>(),
        reports().flat_map(|r| r.claim.controls()).count(),
    );
    let mut text = format!(
        "\n{as_expected} of {} claims as expected, {caught} of {controls} controls caught, seed {}. \
         Finite cases prove no theorem about all trees.",
        entries.len(),
        effort.seed
    );
    if !left_out.is_empty() {
        text += &format!("\nThis model is outside the domain or the reach of: {}.", left_out.join(", "));
    }
    if args.markdown {
        text = claims::table(&reports().cloned().collect::<Vec<_>>()).trim_end().into();
    }
    let json = json!({"seed": whole(&effort.seed.into()), "claims": entries.iter().map(as_json).collect::<Vec<_>>(), "left_out": left_out});
    if piped { saving::aside(&text) } else { context.print(&json, &text) }
        .map(|()| as_expected == entries.len())
}
