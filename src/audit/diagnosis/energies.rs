//! What a sampler reports in place of the energies of its states.

use foldhash::HashSet;

use super::uniform;
use crate::audit::client::{Client, Tested};
use crate::audit::subject::AuditedModel;
use crate::audit::validity::slack;
use crate::model::{Potts, Spin};

/// The runs on each model from which a cause is read.
const RUNS: usize = 32;

/// One state's reported energy, and what it may have been made of.
struct Point {
    reported: f64,
    /// The true energy of the edges, and that of the fields.
    edges: f64,
    fields: f64,
    /// The true energy of the run's start.
    start: f64,
    /// The edges' energy in the other convention, and with every coupling taken as positive.
    other: f64,
    unsigned: f64,
    beta: f64,
    vertices: f64,
    slack: f64,
}

impl Point {
    fn new(model: &Potts, start: &[Spin], end: &[Spin], reported: f64) -> Self {
        let (graph, hamiltonian) = (model.graph(), model.model().hamiltonian());
        let sum = |of: &dyn Fn(f64, bool) -> f64| -> f64 {
            let edges = graph.edges().iter().enumerate();
            edges.map(|(edge, &[a, b])| of(hamiltonian.coupling(edge), end[a] == end[b])).sum()
        };
        let edges = sum(&|j, agree| hamiltonian.edge_energy(j, agree));
        Self {
            reported,
            edges,
            fields: model.energy(end) - edges,
            start: model.energy(start),
            other: sum(&|j, agree| match (agree, hamiltonian.ising) {
                (false, _) => j,
                (true, true) => 0.0,
                (true, false) => -j,
            }),
            unsigned: sum(&|j, agree| hamiltonian.edge_energy(j.abs(), agree)),
            beta: model.model().beta(),
            vertices: graph.vertices() as f64,
            slack: slack(model),
        }
    }

    fn energy(&self) -> f64 {
        self.edges + self.fields
    }
}

type Formula = fn(&Point) -> f64;

/// What is commonly reported in place of H.
const SLIPS: [(Formula, &str); 12] = [
    (
        |at| 2.0 * at.energy(),
        "are twice the true ones, a factor of 2: is each edge counted from both its ends?",
    ),
    (|at| at.energy() / 2.0, "are half the true ones, a factor of 0.5: is a sum over edges halved again?"),
    (|at| -at.energy(), "have the wrong sign, a factor of −1"),
    (|at| at.energy() / at.vertices, "are divided by the number of vertices; H is the total"),
    (|at| at.energy() * at.beta, "are multiplied by β"),
    (|at| at.start, "are those of the starts"),
    (|at| at.edges, "leave out the field"),
    (|at| at.edges - at.fields, "have the field with the wrong sign"),
    (|at| 2.0 * at.edges + at.fields, "count the edges twice, a factor of 2, and the field once"),
    (
        |at| at.edges + at.fields / 2.0,
        "have half the field's part: only the edges are counted from both ends",
    ),
    (|at| at.unsigned + at.fields, "take the couplings without their sign"),
    (
        |at| at.other + at.fields,
        "are in the other convention: Ising's −J·s·s′ against Potts's J·[the ends differ]",
    ),
];

/// The formula that gives every energy reported on `culprit`, and on a few other models, if there is one.
pub(super) fn explain(
    client: &mut Client,
    subjects: &[AuditedModel],
    culprit: &AuditedModel,
) -> Tested<Option<String>> {
    let in_field = subjects.iter().rfind(|subject| subject.potts.has_fields());
    let others = [subjects.get(subjects.len() / 2), subjects.last(), in_field];
    let mut models = Vec::new();
    for subject in [culprit].into_iter().chain(others.into_iter().flatten()) {
        let (model, mut points) = (&subject.potts, Vec::new());
        let starts = Vec::from_iter((0..RUNS).map(|_| uniform(model, client.source())));
        for starts in starts.chunks(client.capacity(model, 1)) {
            let (ends, reported) = client.exchange(model, 1, starts)?;
            if ends.iter().flatten().any(|&spin| spin >= model.q()) {
                return Ok(None);
            }
            points.extend((0..starts.len()).map(|i| Point::new(model, &starts[i], &ends[i], reported[i])));
        }
        models.push(points);
    }
    let everywhere = formula(&models);
    let here = || formula(&models[..1]).map(|formula| format!("on this model, {formula}"));
    Ok(everywhere.or_else(here))
}

/// `models` holds the points of each model, the culprit's first.
fn formula(models: &[Vec<Point>]) -> Option<String> {
    let fits = |points: &[Point], formula: &dyn Fn(&Point) -> f64| {
        points.iter().all(|at| (at.reported - formula(at)).abs() <= 4.0 * at.slack)
    };
    let all_fit = |formula: &dyn Fn(&Point) -> f64| models.iter().all(|points| fits(points, formula));
    if all_fit(&Point::energy) {
        return None;
    }
    if let Some((_, what)) = SLIPS.iter().find(|(formula, _)| all_fit(formula)) {
        return Some(format!("the energies {what}"));
    }
    // One factor for all models, through the two points of one that lie farthest apart, and a constant for each.
    let ends = |points: &'_ [Point]| {
        let by_energy = |a: &&Point, b: &&Point| a.energy().total_cmp(&b.energy());
        let (low, high) = (points.iter().min_by(by_energy)?, points.iter().max_by(by_energy)?);
        Some((high.energy() - low.energy(), high.reported - low.reported))
    };
    let (run, rise) = models.iter().filter_map(|points| ends(points)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let factor = rise / run;
    // A line through two energies always fits.
    let is_tested =
        |points: &Vec<Point>| points.iter().map(|at| at.energy().to_bits()).collect::<HashSet<_>>().len() > 2;
    if !models.iter().any(is_tested) {
        return None;
    }
    let constant = |points: &[Point]| points[0].reported - factor * points[0].energy();
    let short = |value: f64| (value * 1e4).round() / 1e4;
    let is_affine = models.iter().all(|points| fits(points, &|at| factor * at.energy() + constant(points)));
    is_affine.then(|| match (short(factor), short(constant(&models[0]))) {
        (1.0, constant) => format!("the energies are off by a constant, which is {constant} here"),
        (factor, 0.0) => format!("the energies are the true ones times a factor of {factor}"),
        (factor, constant) => {
            format!("the energies are the true ones times a factor of {factor}, plus a constant of {constant} here")
        }
    })
}
