//! What rests on what: for each result, its claims and all that their proofs use, drawn as a commit graph is.

use maud::{Markup, html};

use crate::claims::{self, Claim, Entry, Report};

/// Pixels from one row to the next, and from one lane to the next.
const ROW: usize = 26;
const LANE: usize = 15;

/// The claims on `result` and all that they rest on, each before those that it rests on.
fn rows(result: &str) -> Vec<&'static Claim> {
    fn visit(claim: &'static Claim, done: &mut Vec<&'static Claim>) {
        if done.iter().all(|other| other.id != claim.id) {
            claim.rests_on.iter().rev().flat_map(|id| claims::find(id)).for_each(|used| visit(used, done));
            done.push(claim);
        }
    }
    let mut done = Vec::new();
    claims::all().filter(|claim| claim.result == result).for_each(|claim| visit(claim, &mut done));
    done.reverse();
    done
}

/// The rows that row `i` rests on.
fn under<'a>(rows: &'a [&Claim], i: usize) -> impl Iterator<Item = usize> + 'a {
    (i + 1..rows.len()).filter(move |&j| rows[i].rests_on.contains(&rows[j].id))
}

/// A lane for each row: to the right of all that rest on it, and clear of every line that passes on its way down.
fn lanes(rows: &[&Claim]) -> Vec<usize> {
    let mut lanes: Vec<usize> = Vec::new();
    for j in 0..rows.len() {
        // A lane further left would also put the dot under the lines that turn in towards it.
        let passing = (0..j).filter(|&i| under(rows, i).any(|below| below >= j));
        lanes.push(passing.map(|i| lanes[i] + 1).max().unwrap_or(0));
    }
    lanes
}

fn entry_of<'a>(claim: &Claim, entries: &'a [Entry]) -> Option<&'a Entry> {
    entries.iter().find(|entry| entry.report.claim.id == claim.id)
}

/// The class that gives a verdict its colour.
pub(super) fn verdict_class(report: &Report) -> &'static str {
    match report.refuted {
        _ if !report.is_as_expected() => "unexpected",
        0 => "holds",
        _ => "refuted",
    }
}

fn class(entry: Option<&Entry>) -> &'static str {
    entry.map_or("absent", |entry| verdict_class(&entry.report))
}

fn map(result: &str, rows: &[&Claim], entries: &[Entry]) -> Markup {
    let lanes = lanes(rows);
    let at = |i: usize| (8 + LANE * lanes[i], ROW * i + ROW / 2);
    let (width, height) = (320, ROW * rows.len());
    html! {
        figure {
            h3 { (result) }
            svg viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height) {
                @for i in 0..rows.len() { @for j in under(rows, i) {
                    @let ((x, y), (to_x, to_y)) = (at(i), at(j));
                    path d=(format!("M{x} {y}V{}q0 8 8 8H{to_x}", to_y - 8)) {}
                } }
                @for (i, claim) in rows.iter().enumerate() {
                    @let ((x, y), entry) = (at(i), entry_of(claim, entries));
                    circle.(class(entry)) cx=(x) cy=(y) r="5" {
                        title { (entry.map_or("not run".into(), |entry| entry.report.verdict_in_full())) }
                    }
                    text x=(x + 11) y=(y + 5) {
                        @if entry.is_some() { a href={ "#" (claim.id) } { (claim.id) } } @else { (claim.id) }
                        @if claim.result != result && claim.result.starts_with("Theorem") { tspan dx="6" { (claim.result) } }
                    }
                }
            }
        }
    }
}

/// A drawing for each result of the paper, unless it rests on nothing or another's drawing holds it whole.
pub(super) fn all(entries: &[Entry]) -> Markup {
    let maps: Vec<_> = claims::results().into_iter().map(|result| (result, rows(result))).collect();
    let is_drawn = |(result, rows): &&(&str, Vec<&Claim>)| {
        let holds =
            |others: &[&Claim]| rows.iter().all(|claim| others.iter().any(|other| other.id == claim.id));
        rows.iter().any(|claim| !claim.rests_on.is_empty())
            && !maps.iter().any(|(other, others)| other != result && holds(others))
    };
    let key = [
        ("holds", "holds"),
        ("refuted", "refuted, as expected"),
        ("unexpected", "not as expected"),
        ("absent", "not in this run"),
    ];
    let classes: Vec<_> = maps
        .iter()
        .filter(is_drawn)
        .flat_map(|map| &map.1)
        .map(|claim| class(entry_of(claim, entries)))
        .collect();
    html! {
        p {
            "A line leads down from a claim, and turns right to each that its proof or its check uses. Lines that only cross \
             are not joined. Every claim is also checked on its own."
        }
        p { @for (class, meaning) in key.into_iter().filter(|key| classes.contains(&key.0)) {
            span.key { svg width="16" height="12" { circle.(class) cx="6" cy="6" r="5" {} } (meaning) } " "
        } }
        div.maps { @for (result, rows) in maps.iter().filter(is_drawn) { (map(result, rows, entries)) } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_goes_down_and_right_and_meets_no_other_dot() {
        for rows in claims::results().into_iter().map(rows) {
            let lanes = lanes(&rows);
            for (i, claim) in rows.iter().enumerate() {
                assert_eq!(under(&rows, i).count(), claim.rests_on.len(), "{}", claim.id);
                assert!(
                    under(&rows, i).all(|j| (i + 1..=j).all(|between| lanes[between] > lanes[i])),
                    "{}",
                    claim.id
                );
            }
        }
    }
}
