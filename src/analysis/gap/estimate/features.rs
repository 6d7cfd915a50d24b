//! The functions of a state among which the slowest combination is sought. They only steer: with poor ones an estimate
//! lies further above the gap.

use super::budget::is_uniform_tree;
use super::clusters::cluster_sizes;
use crate::Result;
use crate::model::{Graph, Levels, Model, Potts, RandomCluster, Spin};
use crate::numeric::larger;
use crate::sampler::{Observation, Sampler};
use crate::tree::Count;

/// The most indicators of vertices, and of edges, to use.
const INDICATORS: usize = 256;
/// Pairs of states for each indicator, with fewer of which the indicators add more noise than they explain.
const PAIRS_EACH: usize = 100;
/// Moves that the fit adds to each feature.
const RIDGE: f64 = 10.0;
/// The most spins whose shares are features one by one.
const SPINS: usize = 8;
/// The edges of strongest coupling that are watched on a large graph.
const STRONG_EDGES: usize = 16;
/// The most depths of a tree that are told apart in a state that is read whole.
const DEPTHS: usize = 32;

/// What is read of each replica.
pub(super) enum Features {
    /// What [`Sampler::observe`] counts.
    Totals,
    /// What [`Sampler::level_counts`] does.
    Levels(usize),
    /// One for each edge of a random-cluster model.
    OpenEdges(usize),
    /// The sizes of the clusters of this graph, and those indicators for so many of its edges.
    Clusters(Box<RandomCluster>, usize),
    /// Functions of the whole state.
    OfSpins(Box<OfSpins>),
}

impl Features {
    /// For a chain on edge sets, when `pairs` pairs of states will be seen.
    pub fn on_edges(model: &Model, pairs: usize) -> Result<Self> {
        let few = usize::try_from(model.edges()).ok().filter(|&m| m <= INDICATORS);
        Ok(match is_uniform_tree(model) {
            true => few.map_or(Self::Totals, Self::OpenEdges),
            false => Self::Clusters(
                model.random_cluster()?.into(),
                few.filter(|m| m * PAIRS_EACH <= pairs).unwrap_or(0),
            ),
        })
    }

    /// For a built-in chain on a uniform tree, which may be too large for its states to be read.
    pub fn on_tree(model: &Model) -> Result<Self> {
        // Under mono or free all vertices of a level are alike, and counts do as well with far less noise.
        let is_level = model.complete_tree().is_some_and(|tree| tree.has_alike_levels());
        if !is_level && is_small(model)? {
            return Ok(Self::OfSpins(OfSpins::new(model.potts()?).with_all_indicators().into()));
        }
        Ok(model.height().filter(|&h| h < INDICATORS).map_or(Self::Totals, |h| Self::Levels(2 * (h + 1))))
    }

    /// For any model, when `pairs` pairs of states will be seen. `samples` are exact, and independent of the runs.
    pub fn on_graph(potts: &Potts, samples: &[Vec<Spin>], pairs: usize) -> Result<Self> {
        let mut features = OfSpins::new(potts.clone());
        features.patterns = [potts.state(0)].into();
        if potts.has_negative() {
            // The order of a frustrated system has no name, but shows in the overlap with any one sample.
            features.patterns.extend([staggered(potts)].into_iter().chain(samples.iter().cloned()));
        }
        features.levels = Levels::new(potts.graph()).ok().filter(|levels| levels.height() < DEPTHS);
        let local = match is_small(potts.model())? {
            true => features.clone().with_all_indicators(),
            false => features.clone().with_strong_edges(),
        };
        let is_affordable =
            local.len().checked_sub(features.len()).is_some_and(|added| added * PAIRS_EACH <= pairs);
        Ok(Self::OfSpins(Box::new(if is_affordable { local } else { features })))
    }

    /// The ridge that the fit needs. Functions of one total are nearly dependent, and a combination of them may differ
    /// from 0 on a few rare states alone, where it can look slow by accident.
    pub fn ridge(&self) -> f64 {
        match self {
            Self::OfSpins(features) if !features.patterns.is_empty() => RIDGE,
            Self::Clusters(..) => RIDGE,
            _ => 0.0,
        }
    }

    /// The features of one replica after another.
    pub fn read(&self, sampler: &mut Sampler) -> Vec<f64> {
        let (replicas, mut values) = (0..sampler.replicas(), Vec::new());
        match self {
            Self::Totals => values.extend(sampler.observe().iter().flat_map(|seen| match *seen {
                Observation::Spins { agreeing_edges, spin0_vertices, .. } => {
                    [agreeing_edges as f64, spin0_vertices as f64]
                }
                Observation::Edges { open_edges } => [open_edges as f64, 0.0],
            })),
            Self::Levels(len) => {
                let mut counts = Vec::with_capacity(len * replicas.len());
                sampler.level_counts(&mut counts);
                values.extend(counts.into_iter().map(|count| count as f64));
            }
            Self::OpenEdges(len) => {
                values.reserve(len * replicas.len());
                values.extend(replicas.filter_map(|replica| sampler.open(replica)).flatten().map(f64::from));
            }
            Self::Clusters(law, edges) => {
                let of = |replica| sampler.open(replica).map(|open| of_clusters(law.graph(), &open, *edges));
                values
                    .extend(crate::parallel::tabulate(replicas.len(), 1, of).into_iter().flatten().flatten());
            }
            Self::OfSpins(features) => {
                let of = |replica| sampler.state(replica).map(|spins| features.of(&spins));
                values
                    .extend(crate::parallel::tabulate(replicas.len(), 1, of).into_iter().flatten().flatten());
            }
        }
        values
    }
}

/// Whether each vertex and spin can have an indicator.
fn is_small(model: &Model) -> Result<bool> {
    Ok(model.free_vertices() * model.spins()? <= INDICATORS.into()
        && model.edges() <= (16 * INDICATORS).into())
}

/// Functions of an edge set, with an indicator for each of the first `edges`.
fn of_clusters(graph: &Graph, open: &[bool], edges: usize) -> Vec<f64> {
    let sizes = cluster_sizes(graph, open.iter().copied());
    let count = open.iter().filter(|&&open| open).count() as f64;
    let clusters = sizes.iter().filter(|&&size| size > 0.0).count() as f64;
    let (largest, squares) =
        (sizes.iter().copied().fold(0.0, larger), sizes.iter().map(|size| size * size).sum());
    let totals = [count, count * count, clusters, largest, squares];
    totals.into_iter().chain(open[..edges].iter().map(|&open| f64::from(open))).collect()
}

/// A state that satisfies a spanning forest of the edges: the checkerboard, on a square antiferromagnet.
fn staggered(potts: &Potts) -> Vec<Spin> {
    let graph = potts.graph();
    let (mut spins, mut queue) = (vec![None; graph.vertices()], std::collections::VecDeque::new());
    for first in 0..graph.vertices() {
        queue.push_back((first, false));
        while let Some((u, spin)) = queue.pop_front() {
            if spins[u].is_none() {
                spins[u] = Some(usize::from(spin));
                queue.extend(graph.incident(u).map(|(v, edge)| (v, spin != potts.is_negative(edge))));
            }
        }
    }
    spins.into_iter().flatten().collect()
}

/// Functions of a state that lists every vertex.
#[derive(Clone)]
pub(super) struct OfSpins {
    potts: Potts,
    /// Each has an indicator for each of the first `spins` spins.
    vertices: Vec<usize>,
    spins: usize,
    /// Each has an indicator that its ends agree.
    edges: Vec<[usize; 2]>,
    /// States from which order parameters are measured. With any, the energy is a feature too.
    patterns: Vec<Vec<Spin>>,
    /// With these, the two counts at each depth are.
    levels: Option<Levels>,
}

impl OfSpins {
    fn new(potts: Potts) -> Self {
        Self { potts, vertices: Vec::new(), spins: 0, edges: Vec::new(), patterns: Vec::new(), levels: None }
    }

    /// The edges between two free vertices. An edge to a pin would repeat a vertex's indicator.
    fn inner_edges(&self) -> impl Iterator<Item = (usize, [usize; 2])> {
        let graph = self.potts.graph();
        let edges = graph.edges().iter().copied().enumerate();
        edges.filter(|&(_, [a, b])| a != b && graph.pin(a).is_none() && graph.pin(b).is_none())
    }

    fn with_all_indicators(self) -> Self {
        let edges = self.inner_edges().map(|edge| edge.1).take(INDICATORS).collect();
        Self {
            vertices: self.potts.graph().free().into(),
            spins: self.potts.q() - 1,
            edges,
            levels: None,
            ..self
        }
    }

    /// Where couplings differ, the slowest mode may sit on one strong edge, which no sum over the graph would see.
    fn with_strong_edges(self) -> Self {
        let hamiltonian = self.potts.model().hamiltonian();
        let mut edges: Vec<_> =
            self.inner_edges().filter(|_| hamiltonian.common_coupling().is_none()).collect();
        edges.sort_by(|a, b| hamiltonian.coupling(b.0).abs().total_cmp(&hamiltonian.coupling(a.0).abs()));
        let edges: Vec<_> = edges.into_iter().map(|edge| edge.1).take(STRONG_EDGES).collect();
        Self { vertices: edges.concat(), spins: (self.potts.q() - 1).min(2), edges, ..self }
    }

    fn len(&self) -> usize {
        self.of(&self.potts.state(0)).len()
    }

    pub fn of(&self, spins: &[Spin]) -> Vec<f64> {
        let (graph, mut values) = (self.potts.graph(), Vec::new());
        if !self.patterns.is_empty() {
            let [agreeing, spin0] = [Count::Agreeing, Count::Spin0].map(|count| count.of(graph, spins));
            // A chain that mostly flips one spin, as Wolff does when hot, mostly changes the parity.
            values.extend([agreeing, spin0, spin0 % 2].map(|count| count as f64));
            values.extend((!self.potts.is_uniform()).then(|| self.potts.energy(spins)));
        }
        for pattern in &self.patterns {
            order_parameters(graph, self.potts.q(), pattern, spins, &mut values);
        }
        if let Some(levels) = &self.levels {
            let mut counts = vec![0; 2 * (levels.height() + 1)];
            Count::by_level(graph, levels, |u| spins[u], &mut counts);
            values.extend(counts.into_iter().map(|count| count as f64));
        }
        values.extend(
            self.vertices.iter().flat_map(|&u| (0..self.spins).map(move |s| f64::from(spins[u] == s))),
        );
        values.extend(self.edges.iter().map(|&[a, b]| f64::from(spins[a] == spins[b])));
        values
    }
}

/// Functions of the shares of the free vertices at each spin, counted from the spin that `pattern` has there.
///
/// Local chains are slow to change which spin leads. Cluster chains forget that at once, and are slow to change by how
/// much it leads.
fn order_parameters(graph: &Graph, q: usize, pattern: &[Spin], spins: &[Spin], values: &mut Vec<f64>) {
    let mut shares = vec![0.0; q];
    for &u in graph.free() {
        shares[spins[u] + if spins[u] < pattern[u] { q } else { 0 } - pattern[u]] += 1.0;
    }
    shares.iter_mut().for_each(|share| *share /= graph.free().len() as f64);
    let spread: f64 = shares.iter().map(|share| (share - 1.0 / q as f64).powi(2)).sum();
    values.extend([spread.sqrt(), spread, spread * spread]);
    // From the share itself to nearly the indicator of the leading spin.
    let largest = shares.iter().copied().fold(0.0, larger);
    for sharpness in [1, 4, 32] {
        let weights = || shares.iter().map(|share| (share / largest).powi(sharpness));
        let total: f64 = weights().sum();
        values.extend(weights().take(SPINS.min(q - 1)).map(|weight| weight / total));
    }
}
