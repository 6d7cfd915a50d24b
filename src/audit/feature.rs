//! What a model may have beyond the paper's, and the variants of a model that have it.

use foldhash::HashSet;

use super::strengths::Strengths;
use crate::Result;
use crate::error::from_name;
use crate::model::{Graph, Hamiltonian, Model, Potts, Terms};

/// A kind of model that an audit uses only when asked. It parses from, and prints as, its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Feature {
    /// Couplings below 0.
    Negative,
    /// Couplings that differ by edge.
    Couplings,
    /// One field on all vertices.
    Field,
    /// Fields that differ by vertex.
    Fields,
    /// Parallel edges.
    Parallel,
    /// A spin that feels no force, so that every move of it is a tie. On a lattice that is β = 0.
    Ties,
}

impl Feature {
    /// Every feature.
    pub const ALL: [Self; 6] =
        [Self::Negative, Self::Couplings, Self::Field, Self::Fields, Self::Parallel, Self::Ties];

    /// What a model with it has.
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::Negative => "negative couplings",
            Self::Couplings => "couplings that differ by edge",
            Self::Field => "a field",
            Self::Fields => "fields that differ by vertex",
            Self::Parallel => "parallel edges",
            Self::Ties => "a spin that feels no force",
        }
    }

    pub(super) fn is_in(self, potts: &Potts) -> bool {
        let hamiltonian = potts.model().hamiltonian();
        match self {
            Self::Negative => hamiltonian.has_negative(),
            Self::Couplings => hamiltonian.common_coupling().is_none(),
            Self::Field => hamiltonian.has_fields(),
            Self::Fields => {
                let rows = hamiltonian.fields.values().chunks(hamiltonian.fields_per_vertex(potts.q()));
                rows.clone().zip(rows.skip(1)).any(|(a, b)| a != b)
            }
            Self::Parallel => {
                let mut seen = HashSet::default();
                !potts.graph().edges().iter().all(|&[a, b]| seen.insert([a.min(b), a.max(b)]))
            }
            Self::Ties => {
                let strengths = Strengths::of(potts);
                potts.graph().free().iter().any(|&u| strengths.steepness(potts, u) == 0.0)
            }
        }
    }
}

/// Each of `features` alone, and then all together but for ties, which may leave no force at all.
pub(super) fn combinations(features: &[Feature]) -> Vec<Vec<Feature>> {
    let all: Vec<_> = Feature::ALL.into_iter().filter(|feature| features.contains(feature)).collect();
    let forces = Vec::from_iter(all.iter().copied().filter(|&feature| feature != Feature::Ties));
    all.iter().map(|&feature| vec![feature]).chain((forces.len() > 1).then_some(forces)).collect()
}

/// Term `index` of a sequence in [0, 1] with no period, so that no slip of an index goes unseen. Sixteenths are
/// exact in any float.
fn scattered(index: usize, step: f64) -> f64 {
    (16.0 * (0.7 + index as f64 * step).fract()).round() / 16.0
}

/// `model` with `features`, in its own convention. An odd `variant` has other values than an even one.
///
/// A pinned vertex gets no field, so a model with pins cannot have one field on all, and gives `None`. A lattice
/// keeps its edges.
pub(super) fn vary(model: &Model, features: &[Feature], variant: usize) -> Result<Option<Model>> {
    let has = |feature| features.contains(&feature);
    let (mut model, q, ising) = (model.clone(), model.spins()?, model.is_ising());
    if model.lattice().is_some() {
        model = if has(Feature::Ties) { model.with_beta(0.0)? } else { model };
    } else if has(Feature::Parallel) || has(Feature::Ties) {
        let graph = model.graph()?;
        let again = graph.edges().iter().step_by(3).map(|&[a, b]| [b, a]).filter(|_| has(Feature::Parallel));
        let edges = graph.edges().iter().copied().chain(again).collect();
        // A vertex with no edge feels no force.
        let vertices = graph.vertices() + usize::from(has(Feature::Ties));
        model = model.with_shape(Graph::new(vertices, edges, &graph.pinned().collect::<Vec<_>>())?)?;
    }
    let (graph, golden, root) = (model.graph()?, 0.618_034, std::f64::consts::SQRT_2);
    let sign = |edge| if has(Feature::Negative) && scattered(edge, root) < 0.5 { -1.0 } else { 1.0 };
    let couplings = match (has(Feature::Couplings), has(Feature::Negative)) {
        (true, _) => {
            let coupling = |edge| sign(edge) * (0.375 + scattered(edge, golden));
            Terms::Each((0..graph.edges().len()).map(coupling).collect())
        }
        (false, true) => Terms::Same([-1.0, -0.75][variant % 2]),
        (false, false) => Terms::Same(1.0),
    };
    let fields = if has(Feature::Fields) {
        let each = model.hamiltonian().fields_per_vertex(q);
        let field = |i| graph.pin(i / each).map_or(2.0 * scattered(i + 2, golden) - 1.125, |_| 0.0);
        Terms::Each((0..each * graph.vertices()).map(field).collect())
    } else if has(Feature::Field) && model.has_pins() {
        return Ok(None);
    } else {
        Terms::Same(if has(Feature::Field) { [0.75, -0.5][variant % 2] } else { 0.0 })
    };
    model.with_hamiltonian(Hamiltonian { ising, couplings, fields }).map(Some)
}

from_name!(Feature, "kind of model");
