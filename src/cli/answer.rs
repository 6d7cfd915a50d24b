//! An answer of `swtree gap` for a person: on its own, or as a row of a table.

use super::output::{aligned, fields, widths};
use crate::analysis::{
    Answer, Family, Gap, Method, PerSweep, Proof, Question, Side, SlowestBoundary, Subject,
};
use crate::chain::Chain;
use crate::model::{Boundary, Shape};
use crate::numeric::{Figure, Wide};

type Line = (&'static str, Option<String>);

/// The answer on its own.
pub(super) fn text(answer: &Answer) -> String {
    if let matrix @ Subject::Matrix(_) = &answer.question.subject {
        return fields([("matrix", Some(matrix.to_string()))].into_iter().chain(gap_lines(&answer.gap)));
    }
    let (about, found) = match answer.model() {
        Some(model) => (("model", Some(model.to_string())), gap_lines(&answer.gap)),
        None => (("trees", Some(answer.question.subject.to_string())), bound_lines(&answer.gap)),
    };
    let about = [about].into_iter().chain(answer.slowest.iter().flat_map(search_lines)).collect();
    let per_sweep = answer.per_sweep.iter().flat_map(|per_sweep| {
        let [steps, gap] = sweep_cells(per_sweep);
        [("steps a sweep", Some(steps)), ("gap per sweep", Some(gap))]
    });
    let lines = [about, vec![("chain", Some(answer.question.chain_name()))], found].concat();
    fields(lines.into_iter().chain(per_sweep))
}

fn gap_lines(gap: &Gap) -> Vec<Line> {
    let digits = if gap.value.is_some() && gap.method != Method::Estimate { 14 } else { 7 };
    vec![
        (value_label(gap.side == Some(Side::Above), gap.method), gap.shown(10)),
        ("95% interval", interval(gap)),
        ("lag", gap.lag.filter(|&lag| lag > 1).map(|lag| format!("{lag} steps"))),
        (bounds_label(gap.method), gap.bounds.map(|bounds| format!("{bounds:.digits$}"))),
        ("residual", gap.residual.map(|residual| format!("{:.2}", Figure::AtMost(residual.into())))),
        ("proof", gap.proof.map(proof_text)),
        ("evidence", Some(format!("{} (method {})", evidence(gap), gap.method))),
        ("note", gap.note.clone()),
    ]
}

fn search_lines(slowest: &SlowestBoundary) -> Vec<Line> {
    let tried = slowest.tried;
    let searched = match slowest.exhaustive {
        true => format!("exhaustive: every boundary of spins up to symmetry, {tried} in all"),
        false => format!("not exhaustive: {tried} boundaries, from short patterns and a climb"),
    };
    vec![
        ("boundary", slowest.boundary().map(Boundary::to_string)),
        ("search", Some(searched)),
        ("ranked by", Some(slowest.ranking.to_string())),
    ]
}

fn bound_lines(bound: &Gap) -> Vec<Line> {
    vec![
        ("gap", Some(at_least(bound))),
        ("proof", bound.proof.map(proof_text)),
        ("evidence", Some(format!("{} (method {})", bound.evidence, route(bound)))),
        ("note", bound.note.clone()),
    ]
}

fn at_least(bound: &Gap) -> String {
    format!("at least {:.7}", Figure::AtLeast(bound.lower()))
}

fn route(bound: &Gap) -> String {
    bound.route.map_or("bounds".into(), |route| format!("bounds, by {route}"))
}

fn proof_text(proof: Proof) -> String {
    let (vm, gamma) = (Figure::AtMost(proof.vm), Figure::AtLeast(proof.gamma));
    format!("ℓ = {}, VM ≤ {vm:.4}, γ ≥ {gamma:.4}, so gap ≥ {:.4}", proof.ell, Figure::AtLeast(proof.bound()))
}

fn value_label(is_from_above: bool, method: Method) -> &'static str {
    match (method, is_from_above) {
        (Method::Estimate, true) => "gap, from above",
        (Method::Estimate, false) => "gap, estimated",
        _ => "gap",
    }
}

fn bounds_label(method: Method) -> &'static str {
    if method == Method::Estimate { "true gap within" } else { "within" }
}

fn interval(gap: &Gap) -> Option<String> {
    gap.confidence_interval().map(|interval| format!("{interval:.*}", interval.telling_digits()))
}

/// Elsewhere `statistical` means a false-alarm rate of 1e-6, so an estimate names its own level.
fn evidence(gap: &Gap) -> String {
    format!("{}{}", gap.evidence, if gap.interval.is_some() { " at 95%" } else { "" })
}

/// What follows a table about this row.
pub(super) fn footnote(answer: &Answer) -> Option<&String> {
    // The heading already says what the note of a plain estimate does.
    answer.gap.note.as_ref().filter(|_| !answer.gap.is_plain_estimate())
}

/// The columns of a table. Their widths are fixed before the first answer is known.
pub(super) struct Columns {
    heading: Vec<String>,
    widths: Vec<usize>,
    keys: Vec<Key>,
}

impl Columns {
    pub fn new(questions: &[Question]) -> Self {
        let method = questions.first().map_or(Method::Auto, |question| question.method);
        let is_from_above =
            questions.iter().all(|question| question.chain.as_ref().is_some_and(Chain::is_reversible));
        let is_search = questions.iter().any(|question| matches!(question.subject, Subject::Worst(_)));
        let varies = |key: Key| questions.iter().any(|question| key.of(question) != key.of(&questions[0]));
        let is_shown = |&key: &Key| match key {
            Key::Height => questions.iter().any(|question| key.of(question).is_some()),
            Key::Beta => true,
            Key::Q | Key::Chain => varies(key),
        };
        let keys: Vec<_> =
            [Key::Height, Key::Q, Key::Beta, Key::Chain].into_iter().filter(is_shown).collect();
        let mut heading: Vec<_> = keys.iter().map(|key| format!("{key:?}").to_lowercase()).collect();
        let rows: Vec<_> =
            questions.iter().map(|question| key_cells(&keys, question)).chain([heading.clone()]).collect();
        let has_sweeps = questions.iter().any(|question| question.per_sweep);
        let sweeps: &[_] = if has_sweeps { &[("steps a sweep", 13), ("gap per sweep", 20)] } else { &[] };
        let rest: &[_] = match method {
            Method::Estimate => &[
                (value_label(is_from_above, method), 15),
                ("95% interval", 22),
                (bounds_label(method), 22),
                ("evidence", 18),
            ],
            _ => &[(value_label(is_from_above, method), 14), (bounds_label(method), 28), ("evidence", 9)],
        };
        let last: &[_] =
            if is_search { &[("method", 9), ("searched", 11), ("boundary", 0)] } else { &[("method", 0)] };
        let (found, evidence) = rest.split_at(rest.len() - 1);
        let columns = [found, sweeps, evidence, last].concat();
        heading.extend(columns.iter().map(|column| column.0.to_string()));
        Self {
            heading,
            widths: widths(&rows).into_iter().chain(columns.iter().map(|column| column.1)).collect(),
            keys,
        }
    }

    pub fn has(&self, key: Key) -> bool {
        self.keys.contains(&key)
    }

    /// What a note or an error calls a row.
    pub fn name(&self, question: &Question) -> String {
        let (subject, chain) = (&question.subject, question.chain_name());
        if self.has(Key::Chain) { format!("{subject}, {chain}") } else { subject.to_string() }
    }

    pub fn heading(&self) -> String {
        aligned(&self.heading, &self.widths)
    }

    pub fn line(&self, answer: &Answer) -> String {
        let mut row = key_cells(&self.keys, &answer.question);
        let gap = &answer.gap;
        match answer.model() {
            Some(_) => row.extend(cells(gap, answer.per_sweep.as_ref())),
            None => row.extend(["-".into(), at_least(gap), gap.evidence.to_string(), route(gap)]),
        }
        if let Some(slowest) = &answer.slowest {
            row.push(format!("{}: {}", if slowest.exhaustive { "all" } else { "some" }, slowest.tried));
            row.extend(slowest.boundary().map(Boundary::to_string));
        }
        aligned(&row, &self.widths)
    }
}

/// A column that tells the rows of a table apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Key {
    Height,
    Q,
    Beta,
    Chain,
}

impl Key {
    fn of(self, question: &Question) -> Option<String> {
        Some(match (self, &question.subject) {
            (Self::Chain, _) => question.chain_name(),
            (_, Subject::Matrix(_)) => return None,
            (Self::Height, Subject::Family(family)) => {
                family.height.map_or(Family::ALL.into(), |height| height.to_string())
            }
            (Self::Q, Subject::Family(family)) => family.q.to_string(),
            (Self::Beta, Subject::Family(family)) => format!("{:?}", family.coupling.beta()),
            (Self::Height, Subject::One(model) | Subject::Worst(model)) => match model.shape() {
                Shape::Tree(tree) => tree.height().to_string(),
                Shape::Graph(_) => return None,
            },
            (Self::Q, Subject::One(model) | Subject::Worst(model)) => model.q().to_string(),
            (Self::Beta, Subject::One(model) | Subject::Worst(model)) => format!("{:?}", model.beta()),
        })
    }
}

fn key_cells(keys: &[Key], question: &Question) -> Vec<String> {
    keys.iter().map(|key| key.of(question).unwrap_or("-".into())).collect()
}

fn sweep_cells(per_sweep: &PerSweep) -> [String; 2] {
    let PerSweep { steps, gap, .. } = per_sweep;
    let is_whole =
        steps.to_f64() < 1e13 && (*steps - Wide::from(steps.to_f64().round())).abs() < 1e-13.into();
    let bounds = || gap.bounds.map(|bounds| format!("{bounds:.4}"));
    [
        if is_whole { format!("{:.0}", steps.to_f64()) } else { format!("{steps:.7}") },
        gap.shown(8).or_else(bounds).unwrap_or("-".into()),
    ]
}

fn cells(gap: &Gap, per_sweep: Option<&PerSweep>) -> Vec<String> {
    let within = |digits: usize| gap.bounds.map(|bounds| format!("{bounds:.digits$}"));
    let found = match gap.method {
        Method::Estimate => vec![gap.shown(8), interval(gap), within(4)],
        _ => vec![gap.shown(8), within(7)],
    };
    let found = found.into_iter().map(|cell| cell.unwrap_or("-".into()));
    found
        .chain(per_sweep.into_iter().flat_map(sweep_cells))
        .chain([evidence(gap), gap.method.to_string()])
        .collect()
}
