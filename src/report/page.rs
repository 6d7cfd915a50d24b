//! The page. Maud escapes all text; only our own style sheet and charts go in as they are.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{map, plots};
use crate::Result;
use crate::claims::{CHAPTERS, Entry, Finding, Report, Run};

/// The paper. The page loads nothing from there.
const PAPER: &str = "https://arxiv.org/abs/2007.08068";

/// Text in which `backticks` mark code.
fn prose(text: &str) -> Markup {
    html! {
        @for (i, part) in text.split('`').enumerate() {
            @if i % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// The same, with each name of a claim on the page made a link.
fn linked(text: &str, entries: &[Entry]) -> Markup {
    html! {
        @for (i, part) in text.split('`').enumerate() {
            @if i % 2 == 0 { (part) }
            @else if entries.iter().any(|entry| entry.report.claim.id == part) { a href={ "#" (part) } { (part) } }
            @else { code { (part) } }
        }
    }
}

fn finding(finding: &Finding, entries: &[Entry]) -> Markup {
    html! {
        section.finding {
            h3 { (finding.result) }
            p.gist { (prose(finding.says)) }
            dl { @for part in finding.parts() { dt { (part.0) } dd { (linked(&part.1, entries)) } } }
        }
    }
}

fn introduction() -> Markup {
    html! {
        p.lead {
            "What this run showed, and what it did not, of " a href=(PAPER) { "The Swendsen-Wang Dynamics on Trees" }
            " by Blanca, Chen, Štefankovič and Vigoda (Random Structures and Algorithms 62, 2023; arXiv 2007.08068)."
        }
        p {
            "The statements are this project's finite rendering, made without the paper's displayed theorems; none is a \
             quotation. A claim that holds has held on the cases tried, which proves nothing about all trees. What is \
             called proved has a verified certificate, or a proof that the manual writes out."
        }
    }
}

const TERMS: [(&str, &str); 10] = [
    (
        "SW",
        "The Swendsen-Wang chain. It keeps each edge whose ends agree with probability p = 1 − e^(−β), and gives each cluster without a pinned vertex a new spin, one of q.",
    ),
    ("The tree", "Each vertex has d children, down to height h, which makes n vertices."),
    (
        "Boundary",
        "Pinned spins under the leaves: all 0 for `mono`, a pattern for `repeat`, drawn for `random`, and none for `free`. A wiring joins boundary vertices to each other instead.",
    ),
    (
        "Gap",
        "1 less the second largest modulus of an eigenvalue. The mixing time is the first step at which every start is within ¼ of the stationary law in total variation.",
    ),
    (
        "VM(ℓ), EM(ℓ)",
        "The share of a variance, or of an entropy, that passes between a vertex and the spins ℓ levels under it. Variance or entropy mixing means that it is small. δ is 1 − 2(ℓ+1)·VM(ℓ).",
    ),
    (
        "Thresholds",
        "Below the uniqueness threshold β_u, no boundary sways the root of a tall tree. Below the reconstruction threshold, a typical one does not. The Kesten-Stigum threshold, dθ² = 1, is an upper bound on that. Here w = 1 − p, and θ = p/(p + qw) is the correlation along an edge.",
    ),
    (
        "Other chains",
        "Glauber dynamics redraws one vertex, and block dynamics a set of them. `rc-sw` and the heat bath are SW and Glauber on the open edges: the random-cluster model.",
    ),
    (
        "Tilt",
        "The Gibbs law, reweighted by the exponential of some counts. Tilts are the laws on which entropy is tried on tall trees.",
    ),
    (
        "Cases",
        "A case is vacuous if the premise is false, and undecided if it was neither proved nor refuted. The margin is the room by which it holds. A control is a false variant of a claim, which the same code must reject.",
    ),
    (
        "Evidence",
        "Exact is in rationals; certified accounts for all rounding; numerical is floating point or a search; statistical is a test on samples. A claim is headed by its weakest.",
    ),
];

fn verdict(report: &Report) -> Markup {
    let kind = map::verdict_class(report);
    html! {
        span.verdict.(kind) { (report.verdict_in_full()) }
        @if kind == "refuted" { " " span.result { "as\u{a0}expected" } }
    }
}

fn claim(Entry { report, replay, .. }: &Entry, entries: &[Entry]) -> Markup {
    // The cases of a claim about formulas are models only in form.
    let (claim, has_trees) = (report.claim, !report.largest.is_zero());
    let decided: Vec<_> =
        report.by_evidence.iter().rev().map(|(evidence, count)| format!("{count} {evidence}")).collect();
    html! {
        article id=(claim.id) {
            header { h3 { (claim.id) } (verdict(report)) span.result { (claim.result) } }
            p { (prose(claim.statement)) }
            dl {
                dt { "Evidence" }
                dd {
                    @if decided.is_empty() { "none" } @else { "Cases: " (decided.join(", ")) }
                    "; " (report.vacuous) " vacuous, " (report.undecided) " undecided. "
                    (report.tested) " put the result to the test"
                    @if has_trees { ", on up to " (report.size()) " vertices: " (prose(&report.range())) } "."
                }
                @if !claim.rests_on.is_empty() {
                    dt { "Rests on" }
                    dd { @for (i, id) in claim.rests_on.iter().enumerate() {
                        @if i > 0 { ", " }
                        @if entries.iter().any(|entry| entry.report.claim.id == *id) { a href={ "#" (id) } { (id) } } @else { (id) }
                    } }
                }
                @if let Some(witness) = &report.counterexample {
                    dt { "Counterexample" }
                    dd { (witness.reason) ". " (report.refuted) " cases fail" @if has_trees { "; the smallest is " (witness.case) } "." }
                }
                @if let Some(witness) = &report.unsettled {
                    dt { "An undecided case" }
                    dd { (witness.case) ": " (witness.reason) "." }
                }
                @if let Some((case, margin)) = report.tightest.as_ref().filter(|_| has_trees) {
                    dt { "Tightest case" }
                    dd { @if margin.is_finite() { (case) " (margin: " (report.closeness()) ")" } @else { "None is tighter than another: each is decided exactly." } }
                }
                dt { "Controls" }
                dd { @for control in claim.controls() {
                    div { (if report.controls_missed.contains(&control) { "Missed: " } else { "Caught: " }) (prose(control)) "." }
                } }
                @if !claim.not_shown.is_empty() { dt { "Not shown" } dd { (prose(claim.not_shown)) } }
                @if let Some(replay) = replay { dt { "Replay" } dd { code.command { (replay) } } }
            }
        }
    }
}

/// The whole page for `entries`, with plots made at the same seed.
pub(super) fn page(Run { entries, effort, summary, .. }: &Run) -> Result<String> {
    let charts = plots::all(effort.seed)?
        .into_iter()
        .map(|chart| Ok((chart.svg()?, chart)))
        .collect::<Result<Vec<_>>>()?;
    let as_expected = entries.iter().filter(|entry| entry.report.is_as_expected()).count();
    let undecided: usize = entries.iter().map(|entry| entry.report.undecided).sum();
    let chapters = CHAPTERS.iter().map(|(title, claims)| {
        (
            title,
            entries
                .iter()
                .filter(|entry| claims.iter().any(|claim| claim.id == entry.report.claim.id))
                .collect::<Vec<_>>(),
        )
    });
    let chapters: Vec<_> = chapters.filter(|chapter| !chapter.1.is_empty()).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "swtree: the Swendsen-Wang dynamics on trees, checked" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "The Swendsen-Wang dynamics on trees, checked" }
                (introduction())
                p.lead {
                    strong { (as_expected) " of " (entries.len()) " claims came out as expected" }
                    " (undecided cases: " (undecided) "), at seed " (effort.seed) @if effort.deep { " in a deep run" }
                    ", with swtree " (env!("CARGO_PKG_VERSION")) "."
                    @for Entry { report, .. } in entries.iter().filter(|entry| map::verdict_class(&entry.report) != "holds") {
                        br; a href={ "#" (report.claim.id) } { (report.claim.result) } ": " (verdict(report))
                    }
                }
                details {
                    summary { "Terms" }
                    dl { @for (term, meaning) in TERMS { dt { (term) } dd { (prose(meaning)) } } }
                }
                nav { @for (id, title) in [("results", "Results"), ("plots", "Plots"), ("rests-on", "What rests on what"), ("verdicts", "Verdicts")] {
                    a href={ "#" (id) } { (title) }
                } }
                h2 #results { "The paper's results" }
                @if summary.is_empty() { p { "No claim of this run bears on one directly." } }
                @for own in summary { (finding(own, entries)) }
                h2 #plots { "Plots" }
                p { "Every point was computed for this page. A shaded band lies between a lower and an upper bound." }
                div.plots { @for (svg, chart) in &charts {
                    figure { h3 { (chart.title) } div role="img" aria-label=(chart.title) { (PreEscaped(svg)) } figcaption { (prose(&chart.caption)) } }
                } }
                h2 #rests-on { "What rests on what" }
                (map::all(entries))
                h2 #verdicts { "Verdicts" }
                div.overview { @for (title, entries) in &chapters { table {
                    caption { (title) }
                    @for Entry { report, .. } in entries { tr {
                        td { a href={ "#" (report.claim.id) } { (report.claim.id) } }
                        td { (verdict(report)) }
                        td.evidence { @if let Some(evidence) = report.evidence() { (evidence) } }
                    } }
                } } }
                @for (title, own) in &chapters {
                    h2 { (title) }
                    @for entry in own { (claim(entry, entries)) }
                }
            }
        }
    };
    Ok(page.into_string())
}
