//! The random-cluster law.

use std::sync::Arc;

use super::{Coupling, Graph, Spin, UnionFind};
use crate::error::ensure;
use crate::numeric::{Constant, Rational, Weight, powers, sum};
use crate::{Error, Result, limits};

/// The law p^|A| (1−p)^(|E|−|A|) q^(components) on edge sets A, for any real q > 0.
///
/// A state says of each edge whether it is open, and is numbered with edge e as bit e. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct RandomCluster {
    q: Constant,
    coupling: Coupling,
    graph: Arc<Graph>,
}

impl RandomCluster {
    pub(super) fn new(q: Rational, coupling: Coupling, graph: &Graph) -> Result<Self> {
        Self::check_pins(graph.pinned().map(|pin| pin.1))?;
        let free = graph.free();
        let mut name = vec![free.len(); graph.vertices()];
        free.iter().enumerate().for_each(|(i, &u)| name[u] = i);
        let edges = graph.edges().iter().map(|ends| ends.map(|end| name[end])).collect();
        let graph = Graph::new(free.len() + usize::from(free.len() < graph.vertices()), edges, &[])?;
        Ok(Self { q: Constant::new(q), coupling, graph: Arc::new(graph) })
    }

    /// Refuses pins that differ.
    pub(crate) fn check_pins(mut pins: impl Iterator<Item = Spin>) -> Result<()> {
        let first = pins.next();
        ensure!(
            pins.all(|spin| Some(spin) == first),
            Unsupported,
            "a random-cluster model takes no pins, equal pins or a wiring, and these pins differ"
        );
        Ok(())
    }

    /// q.
    #[inline]
    pub fn q<W: Weight>(&self) -> W {
        self.q.get()
    }

    /// q, if it is whole.
    pub fn whole_q(&self) -> Option<usize> {
        usize::try_from(self.q.exact().numerator()).ok().filter(|_| self.q.exact().is_int())
    }

    /// The coupling.
    pub fn coupling(&self) -> &Coupling {
        &self.coupling
    }

    /// The graph, with each class of a wiring, and all pins, as one vertex. Edges keep their order.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// m, the number of edges.
    pub fn edges(&self) -> usize {
        self.graph.edges().len()
    }

    /// 2^m, or a refusal if that is over `limit`.
    pub(crate) fn state_count_within(&self, limit: usize) -> Result<usize> {
        let m = self.edges();
        2usize.checked_pow(m as u32).filter(|&count| count <= limit).ok_or_else(|| {
            Error::TooLarge(format!("the model has 2^{m} edge sets, and at most {limit} can be listed here"))
        })
    }

    /// The edge set numbered `index`.
    ///
    /// # Panics
    /// If `index` is not below 2^m.
    pub fn state(&self, index: usize) -> Vec<bool> {
        let m = self.edges();
        assert!(index.checked_ilog2().is_none_or(|top| (top as usize) < m), "there are only 2^{m} edge sets");
        (0..self.edges()).map(|edge| edge < usize::BITS as usize && index >> edge & 1 == 1).collect()
    }

    /// Panics unless `open` has an entry for each edge.
    #[inline]
    #[track_caller]
    pub(crate) fn check_state(&self, open: &[bool]) {
        assert!(open.len() == self.edges(), "a state lists {} of {} edges", open.len(), self.edges());
    }

    /// Every edge set, in order.
    pub fn states(&self) -> Result<impl Iterator<Item = Vec<bool>>> {
        Ok((0..self.state_count_within(limits::LISTED_STATES)?).map(|index| self.state(index)))
    }

    /// The clusters of the edges for which `is_open` holds.
    pub(crate) fn clusters(&self, is_open: impl Fn(usize) -> bool) -> UnionFind {
        let open = self.graph.edges().iter().enumerate().filter(|&(edge, _)| is_open(edge));
        UnionFind::of(self.graph.vertices(), open.map(|(_, &ends)| ends))
    }

    /// The number of components of every edge set, in order.
    pub(crate) fn component_counts(&self) -> Result<Vec<usize>> {
        let sets = 0..self.state_count_within(limits::LISTED_STATES)?;
        Ok(sets.map(|set| self.clusters(|edge| set >> edge & 1 == 1).count()).collect())
    }

    /// The law, edge set by edge set.
    pub fn law<W: Weight>(&self) -> Result<Vec<W>> {
        let counts = self.component_counts()?;
        let (v, q) =
            (powers(&self.coupling.v::<W>(), self.edges()), powers(&self.q::<W>(), self.graph.vertices()));
        let weights: Vec<_> =
            counts.iter().enumerate().map(|(set, &c)| v[set.count_ones() as usize].clone() * &q[c]).collect();
        let z = sum(weights.iter().cloned());
        Ok(weights.into_iter().map(|weight| weight / &z).collect())
    }
}
