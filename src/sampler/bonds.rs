//! The single-edge chains on wired and free trees, in O(h) a step.

use super::group::{Observation, ReplicaGroup};
use super::heap::Heap;
use crate::Result;
use crate::chain::EdgeRule;
use crate::model::{Boundary, CompleteTree, Model};
use crate::random::{Source, Stream};

/// An edge set on a complete tree whose boundary, if it has one, is a single vertex.
///
/// Every cycle passes through that vertex, so the ends of an edge are joined without it exactly when each
/// reaches the boundary without it.
#[derive(Clone, Debug)]
pub(super) struct TreeConnectivity {
    arity: usize,
    open: Vec<bool>,
    /// For each vertex, how many of its edges start an open path straight down to the boundary.
    routes: Vec<u32>,
}

impl TreeConnectivity {
    pub fn bytes(heap: Heap) -> usize {
        heap.vertices.saturating_mul(size_of::<u32>()).saturating_add(heap.edges)
    }

    pub fn new(heap: Heap, open: Vec<bool>) -> Self {
        let mut bonds = Self { arity: heap.arity, open, routes: vec![0; heap.vertices] };
        for edge in (0..heap.edges).rev() {
            bonds.routes[edge / heap.arity] += u32::from(bonds.is_route(edge));
        }
        bonds
    }

    /// Whether the lower end of `edge` is on the boundary or has a route to it.
    #[inline]
    fn is_grounded(&self, edge: usize) -> bool {
        self.routes.get(edge + 1).is_none_or(|&routes| routes > 0)
    }

    #[inline]
    fn is_route(&self, edge: usize) -> bool {
        self.open[edge] && self.is_grounded(edge)
    }

    #[inline]
    pub fn is_open(&self, edge: usize) -> bool {
        self.open[edge]
    }

    /// Whether the ends of `edge` are joined without it.
    #[inline]
    pub fn bypasses(&self, mut edge: usize) -> bool {
        if !self.is_grounded(edge) {
            return false;
        }
        loop {
            let upper = edge / self.arity;
            if self.routes[upper] > u32::from(self.is_route(edge)) {
                return true;
            }
            match upper.checked_sub(1) {
                Some(above) if self.open[above] => edge = above,
                _ => return false,
            }
        }
    }

    #[inline]
    pub fn set(&mut self, mut edge: usize, open: bool) {
        if std::mem::replace(&mut self.open[edge], open) == open || !self.is_grounded(edge) {
            return;
        }
        // The change climbs as long as it makes a vertex's first route or breaks its last.
        loop {
            let upper = edge / self.arity;
            let routes = &mut self.routes[upper];
            *routes = if open { *routes + 1 } else { *routes - 1 };
            match upper.checked_sub(1) {
                Some(above) if *routes == u32::from(open) && self.open[above] => edge = above,
                _ => return,
            }
        }
    }
}

/// The odds of an [`EdgeRule`] on one model.
#[derive(Clone, Copy, Debug)]
pub(super) struct EdgeOdds {
    rule: EdgeRule,
    p: f64,
    /// The weight of "closed" when the ends are apart, and when they are joined.
    against: [f64; 2],
}

impl EdgeOdds {
    pub fn new(model: &Model, rule: EdgeRule) -> Result<Self> {
        // The odds do not depend on the graph, which need not be built.
        let one_edge = model.with_shape(CompleteTree::new(1, 0, Boundary::Wired)?)?.random_cluster()?;
        let against = [false, true].map(|joined| rule.against(&one_edge, joined));
        Ok(Self { rule, p: model.coupling().p(), against })
    }
}

/// One replica. It makes the same random choices as [`SingleEdge`](crate::chain::SingleEdge).
#[derive(Debug)]
pub(super) struct TreeEdges {
    bonds: TreeConnectivity,
    odds: EdgeOdds,
    stream: Stream,
    count: usize,
}

impl TreeEdges {
    pub fn new(heap: Heap, odds: EdgeOdds, open: Vec<bool>, stream: Stream) -> Self {
        let count = open.iter().filter(|&&open| open).count();
        Self { bonds: TreeConnectivity::new(heap, open), odds, stream, count }
    }
}

impl ReplicaGroup for TreeEdges {
    fn advance(&mut self, steps: u64) {
        for _ in 0..steps {
            let edge = self.stream.uniform(self.bonds.open.len());
            let was_open = self.bonds.is_open(edge);
            let joined = (was_open && self.odds.rule == EdgeRule::SingleBond) || self.bonds.bypasses(edge);
            let open = self.stream.odds(&self.odds.p, &self.odds.against[usize::from(joined)]);
            self.bonds.set(edge, open);
            self.count = self.count + usize::from(open) - usize::from(was_open);
        }
    }

    fn observe(&self, out: &mut [Observation]) {
        out[0] = Observation::Edges { open_edges: self.count as u64 };
    }

    fn open(&self, _replica: usize) -> Option<Vec<bool>> {
        Some(self.bonds.open.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::{SingleEdge, Step};
    use crate::model::Coupling;
    use crate::numeric::ratio;
    use crate::random::Seed;

    #[test]
    fn the_plain_step_goes_the_same_way_on_the_same_stream() {
        for (d, h) in [(1, 5), (2, 1), (2, 4), (3, 2)] {
            for boundary in [Boundary::Wired, Boundary::Mono, Boundary::Free] {
                for rule in [EdgeRule::HeatBath, EdgeRule::SingleBond] {
                    let tree = CompleteTree::new(d, h, boundary.clone()).unwrap();
                    let model =
                        Model::new(ratio(7, 2), Coupling::from_p(ratio(3, 4)).unwrap(), tree).unwrap();
                    let (heap, odds) = (Heap::of(&model).unwrap(), EdgeOdds::new(&model, rule).unwrap());
                    let plain = SingleEdge::new(model.random_cluster().unwrap(), rule).unwrap();
                    let mut stream = Seed::new(0).stream();
                    let mut open: Vec<_> = (0..heap.edges).map(|_| stream.coin(&0.7)).collect();
                    let mut fast = TreeEdges::new(heap, odds, open.clone(), stream.clone());
                    for _ in 0..3000 {
                        plain.step(&mut open, &mut stream);
                        fast.advance(1);
                        assert_eq!(fast.bonds.open, open, "{model}, {rule:?}");
                    }
                }
            }
        }
    }
}
