//! A model laid out for scoring, and the choice of what is scored.

use std::sync::Arc;

use crate::audit::colouring::colour_classes;
use crate::error::ensure;
use crate::model::{Graph, Lattice, Model};
use crate::{Result, limits};

/// The most vertices and pairs that are scored one by one. A larger graph has an evenly spread part of its own scored.
const PROBES: usize = 1 << 18;
/// Up to this many vertices, every pair is probed for an edge that the model lacks.
const ALL_PAIRS: usize = 32;

/// What a score over all vertices weighs a spin by. It is the derivative of the log pseudo-likelihood in one parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    /// All the energy that the spin saves.
    Beta,
    /// The part that its edges save.
    Couplings,
    /// The part that its field saves.
    Fields,
    /// Its own conditional chance.
    Chance,
    /// Whether it is this spin.
    Spin(u8),
}

/// An event at one place that has a score of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Probe {
    /// The vertex has this spin.
    Vertex(u32, u8),
    /// The two vertices agree.
    Pair(u32, u32),
}

/// A probe as one of its free vertices sees it. That vertex comes first in `probe`.
pub(super) struct Watch {
    pub probe: Probe,
    pub index: usize,
}

impl Watch {
    pub fn vertex(&self) -> usize {
        let (Probe::Vertex(u, _) | Probe::Pair(u, _)) = self.probe;
        u as usize
    }
}

/// Energies are held as *gains*, which are minus the energy over `unit`, so that singles can hold them.
pub(super) struct Scheme {
    pub model: Model,
    pub graph: Arc<Graph>,
    pub q: usize,
    /// The largest energy that one edge or field can make.
    pub unit: f64,
    /// What each edge gains when its ends agree.
    pub edge_gains: Vec<f32>,
    /// q gains for each vertex, or for one that stands for all.
    field_gains: Vec<f32>,
    /// The weight of each vertex in the scores of energy. It keeps a hub from setting `bound`.
    pub weights: Vec<f32>,
    /// No vertex adds more than this to a score of energy.
    pub bound: f64,
    /// The colours of a proper colouring of the free vertices. Those of one colour are independent given the rest.
    pub colours: usize,
    pub directions: Vec<Direction>,
    pub probes: Vec<Probe>,
    /// Sorted by vertex.
    pub watches: Vec<Watch>,
    /// One vertex in this many is probed, with its edges.
    pub stride: usize,
    /// The axes of a lattice, each with the probes of the pairs that face each other across its boundary.
    pub seams: Vec<(usize, Vec<usize>)>,
}

impl Scheme {
    pub fn new(model: &Model) -> Result<Self> {
        let q = model.spins()?;
        ensure!(q <= limits::SAMPLE_Q, TooLarge, "samples are audited up to q = {}", limits::SAMPLE_Q);
        let (graph, hamiltonian) = (model.graph()?, model.hamiltonian());
        let of_edge = |edge| {
            let j = hamiltonian.coupling(edge);
            hamiltonian.edge_energy(j, false) - hamiltonian.edge_energy(j, true)
        };
        let of_fields = (0..hamiltonian.field_rows(q)).flat_map(|u| {
            let least = hamiltonian.least_vertex_energy(q, u);
            (0..q).map(move |spin| least - hamiltonian.vertex_energy(q, u, spin))
        });
        let of_edges = (0..graph.edges().len()).map(of_edge);
        let unit = of_edges.clone().chain(of_fields.clone()).map(f64::abs).fold(0.0, f64::max);
        let unit = if unit > 0.0 { unit } else { 1.0 };
        let edge_gains = of_edges.map(|gain| (gain / unit) as f32).collect();
        let field_gains = of_fields.map(|gain| (gain / unit) as f32).collect();

        // Of two spins, one says all.
        let spins = (usize::from(q == 2)..q).map(|spin| spin as u8);
        let mut directions = vec![Direction::Beta, Direction::Chance];
        if hamiltonian.has_fields() {
            directions.extend([Direction::Couplings, Direction::Fields]);
        }
        directions.extend(spins.clone().map(Direction::Spin));

        let (probes, stride) = probes(&graph, &spins.collect::<Vec<_>>());
        let place = |pair| probes.binary_search(&pair).ok();
        let seams = graph.lattice().map(seams).into_iter().flatten();
        let mut plan = Self {
            seams: seams.map(|(axis, pairs)| (axis, pairs.into_iter().filter_map(place).collect())).collect(),
            watches: watches(&graph, &probes),
            colours: colour_classes(&graph).len(),
            model: model.clone(),
            weights: Vec::new(),
            bound: 1.0,
            graph,
            q,
            unit,
            edge_gains,
            field_gains,
            directions,
            probes,
            stride,
        };
        plan.weigh();
        Ok(plan)
    }

    /// The gain of each spin in the field at `u`. The best gains 0.
    #[inline(always)]
    pub fn fields(&self, u: usize) -> &[f32] {
        &self.field_gains[if self.field_gains.len() == self.q { 0 } else { u * self.q }..][..self.q]
    }

    /// β for gains.
    pub fn beta(&self) -> f64 {
        self.model.beta() * self.unit
    }

    fn weigh(&mut self) {
        let range = |u| {
            let edges: f64 =
                self.graph.incident(u).map(|(_, edge)| f64::from(self.edge_gains[edge].abs())).sum();
            edges - f64::from(self.fields(u).iter().copied().fold(0.0, f32::min))
        };
        let (ranges, free): (Vec<_>, _) =
            ((0..self.graph.vertices()).map(range).collect(), self.graph.free());
        let (sum, largest) =
            free.iter().fold((0.0, 0.0), |(sum, largest), &u| (sum + ranges[u], ranges[u].max(largest)));
        if largest > 0.0 {
            self.bound = largest.min(2.0 * sum / free.len() as f64);
        }
        self.weights = ranges.iter().map(|range| (self.bound / range.max(self.bound)) as f32).collect();
    }
}

fn pair(u: usize, v: usize) -> Probe {
    Probe::Pair(u.min(v) as u32, u.max(v) as u32)
}

/// The probes in order, and the stride between the vertices that have any.
fn probes(graph: &Graph, spins: &[u8]) -> (Vec<Probe>, usize) {
    let (n, free) = (graph.vertices(), graph.free());
    let wanted = free.len() * spins.len() + graph.edges().len();
    // A vertex that stands for others brings all its edges, and not only half of them.
    let stride = if wanted <= PROBES { 1 } else { (2 * wanted).div_ceil(PROBES) | 1 };
    let mut probes = Vec::new();
    for &u in free.iter().step_by(stride) {
        probes.extend(spins.iter().map(|&spin| Probe::Vertex(u as u32, spin)));
        probes.extend(graph.neighbours(u).take(PROBES).map(|v| pair(u, v)));
        probes.extend((0..if n <= ALL_PAIRS { n } else { 0 }).filter(|&v| v != u).map(|v| pair(u, v)));
    }
    probes.extend(graph.lattice().map(seams).into_iter().flatten().flat_map(|seam| seam.1));
    probes.sort_unstable();
    probes.dedup();
    (probes, stride)
}

/// For each axis, the pairs of sites at its two ends. A periodic lattice joins them, and an open one does not.
fn seams(lattice: &Lattice) -> Vec<(usize, Vec<Probe>)> {
    let sides = lattice.sides();
    let seam = |axis: usize| {
        let (step, side): (usize, _) = (sides[..axis].iter().product(), sides[axis]);
        let face = (0..lattice.vertices()).step_by(step * side).flat_map(|first| first..first + step);
        (axis, face.take(PROBES / 16).map(|u| pair(u, u + step * (side - 1))).collect())
    };
    (0..sides.len()).filter(|&axis| sides[axis] > 1).map(seam).collect()
}

fn watches(graph: &Graph, probes: &[Probe]) -> Vec<Watch> {
    let mut watches = Vec::new();
    for (index, &probe) in probes.iter().enumerate() {
        watches.push(Watch { probe, index });
        if let Probe::Pair(u, v) = probe {
            watches.push(Watch { probe: Probe::Pair(v, u), index });
        }
    }
    watches.retain(|watch| graph.pin(watch.vertex()).is_none());
    watches.sort_by_key(Watch::vertex);
    watches
}
