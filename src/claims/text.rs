//! A run as plain text: the summary, a line a claim, and the totals.

use std::fmt;

use super::{Entry, Finding, Report, Run, Verdict};

/// The parts of the text that a terminal may colour.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Tone {
    Heading,
    Good,
    Bad,
}

type Paint = fn(Tone, &str) -> String;

fn row(cells: [&str; 9], style: impl Fn(&str) -> String) -> String {
    let [id, verdict, evidence, cases, vacuous, undecided, tested, size, margin] = cells;
    let verdict = style(&format!("{verdict:9}"));
    format!(
        "{id:27} {verdict} {evidence:11} {cases:>5} {vacuous:>7} {undecided:>9} {tested:>6} {size:>8} {margin:>8}"
    )
}

/// A result of the paper, wrapped to the width of the table.
fn paragraph(finding: &Finding, paint: Paint) -> String {
    const WIDTH: usize = 100;
    let mut text = paint(Tone::Heading, finding.result);
    for (label, part) in [("Says", finding.says.into())]
        .into_iter()
        .filter(|_| !finding.says.is_empty())
        .chain(finding.parts())
    {
        let mut line = format!("  {:8}", label.to_lowercase());
        for word in part.replace('`', "").split(' ') {
            if line.chars().count() + word.chars().count() >= WIDTH {
                text += &format!("\n{}", std::mem::replace(&mut line, " ".repeat(10)));
            }
            line += &format!(" {word}");
        }
        text += &format!("\n{line}");
    }
    text
}

/// A claim's line, and under it whatever needs a reader's attention.
fn lines(Entry { report, replay, file }: &Entry, paint: Paint) -> String {
    let evidence = report.evidence().map_or("-".into(), |evidence| evidence.to_string());
    let [cases, vacuous, undecided, tested] =
        [report.cases(), report.vacuous, report.undecided, report.tested].map(|count| count.to_string());
    let cells = [
        report.claim.id,
        &report.verdict.to_string(),
        &evidence,
        &cases,
        &vacuous,
        &undecided,
        &tested,
        &report.size(),
        &report.closeness(),
    ];
    let mut lines = vec![row(cells, |verdict| {
        paint(if report.is_as_expected() { Tone::Good } else { Tone::Bad }, verdict)
    })];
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
    lines.extend(
        replay.iter().filter(|_| !report.is_as_expected()).map(|replay| format!("  replay    {replay}")),
    );
    lines.join("\n")
}

impl Run {
    pub(crate) fn text(&self, paint: Paint) -> String {
        let heading =
            ["claim", "verdict", "evidence", "cases", "vacuous", "undecided", "tested", "size", "margin"];
        let mut text: String =
            self.summary.iter().map(|finding| paragraph(finding, paint) + "\n\n").collect();
        text += &(paint(Tone::Heading, &row(heading, str::to_string)) + "\n");
        text.extend(self.entries.iter().map(|entry| lines(entry, paint) + "\n"));
        let total = |count: fn(&Report) -> usize| self.reports().map(count).sum::<usize>();
        text += &format!(
            "\n{} of {} claims as expected, {} of {} controls caught, undecided cases: {}, seed {}.\n\
             What is proved has a certificate ({} verified) or a proof in the manual. What is shown rests on finite cases.",
            total(|report| report.is_as_expected().into()),
            self.entries.len(),
            total(Report::controls_caught),
            total(|report| report.claim.controls().count()),
            total(|report| report.undecided),
            self.effort.seed,
            total(|report| report.proofs.iter().filter(|proof| proof.is_proved()).count())
        );
        let outside = &self.left_out[self.undecided.len()..];
        for (why, ids) in [
            ("Undecided on this model", &self.undecided[..]),
            ("This model is outside the domain or the reach of", outside),
        ] {
            if !ids.is_empty() {
                text += &format!("\n{why}: {}.", ids.join(", "));
            }
        }
        text
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(|_, text| text.into()))
    }
}
