//! 64 replicas of any tree, a word to a vertex: the same two passes, over a list of parents.

use std::sync::Arc;

use pulp::Arch;

use super::bits::count;
use super::dice::{Dice, planes};
use crate::model::{Graph, Levels, Spin};
use crate::random::vectorised;
use crate::sampler::group::{Observation, ReplicaGroup};

/// The free vertices of a tree, breadth first, and then a leaf for each edge to a pin, in the order of their parents.
#[derive(Debug)]
pub struct Nodes {
    /// The root is its own.
    parents: Vec<u32>,
    /// For each free vertex, its place among those of the graph.
    places: Vec<u32>,
    /// The spin of each of the other nodes.
    pins: Vec<Spin>,
    /// For each depth and the one after the last: its first vertex, and the first pin under it.
    starts: Vec<[usize; 2]>,
    /// The edges between pins that agree.
    fixed: u64,
}

impl Nodes {
    pub fn new(graph: &Graph, levels: &Levels) -> Self {
        let (order, mut place) = (levels.order(), vec![0; graph.vertices()]);
        graph.free().iter().zip(0..).for_each(|(&u, i)| place[u] = i);
        let mut parents: Vec<_> =
            order.iter().map(|&u| levels.parent(u).map_or(0, |up| levels.rank(up) as u32)).collect();
        let (mut pins, mut starts) = (Vec::new(), vec![[0, order.len()]]);
        for depth in 0..=levels.height() {
            for &u in levels.at_depth(depth) {
                pins.extend(graph.neighbours(u).filter_map(|v| graph.pin(v)));
                parents.resize(order.len() + pins.len(), levels.rank(u) as u32);
            }
            starts.push([starts[depth][0] + levels.at_depth(depth).len(), parents.len()]);
        }
        let fixed = graph
            .edges()
            .iter()
            .filter(|&&[a, b]| graph.pin(a).is_some() && graph.pin(a) == graph.pin(b))
            .count();
        Self { parents, places: order.iter().map(|&u| place[u]).collect(), pins, starts, fixed: fixed as u64 }
    }
}

#[derive(Debug)]
pub struct Irregular<D> {
    nodes: Arc<Nodes>,
    pub(super) dice: D,
    arch: Arch,
    /// A row for each bit of a spin.
    spins: Vec<u64>,
    /// Of the edge from each node up: between steps whether it agrees, and between passes whether it is open.
    bonds: Vec<u64>,
    /// Work space within a step. Between steps, the lanes of each free vertex that have spin 0.
    marks: Vec<u64>,
    /// The vertices with spin 0 in each replica, and the agreeing edges.
    totals: [[u64; 64]; 2],
}

impl<D: Dice> Irregular<D> {
    /// The bytes for each vertex and each edge to a pin.
    pub const fn bytes(q: usize) -> usize {
        8 * (planes(q) + 2)
    }

    /// Each of `starts` has the spins of the free vertices. The lanes after the last are run too, and ignored.
    pub fn new(nodes: Arc<Nodes>, q: usize, starts: impl Iterator<Item = Vec<Spin>>, dice: D) -> Self {
        let (words, free) = (nodes.parents.len(), nodes.places.len());
        let mut spins = vec![0; planes(q) * words];
        for (bit, plane) in spins.chunks_mut(words).enumerate() {
            plane[free..]
                .iter_mut()
                .zip(&nodes.pins)
                .for_each(|(word, &pin)| *word = (pin as u64 >> bit & 1).wrapping_neg());
        }
        for (lane, start) in starts.enumerate() {
            for (bit, plane) in spins.chunks_mut(words).enumerate() {
                plane
                    .iter_mut()
                    .zip(&nodes.places)
                    .for_each(|(word, &u)| *word |= (start[u as usize] as u64 >> bit & 1) << lane);
            }
        }
        let (bonds, marks) = (vec![0; words], vec![0; words]);
        let mut replicas = Self { nodes, dice, arch: Arch::new(), spins, bonds, marks, totals: [[0; 64]; 2] };
        replicas.fall();
        replicas.tally();
        replicas
    }

    /// The pass up: opens edges, and draws a spin at the top of each cluster that reaches no pin.
    #[inline(always)]
    fn rise(&mut self) {
        let (parents, free) = (&self.nodes.parents, self.nodes.places.len());
        self.dice.keep_edges(self.arch, &mut self.bonds);
        // A node's mark says whether it is joined to a pin below it, until it is visited, and then whether it is a top.
        let marks = &mut self.marks[..parents.len()];
        marks[..free].fill(0);
        marks[free..].fill(!0);
        for (node, (&parent, &open)) in parents.iter().zip(&self.bonds).enumerate().rev() {
            let pinned = marks[node];
            marks[parent as usize] |= pinned & open;
            marks[node] = !(pinned | open);
        }
        self.dice.recolour(self.arch, &marks[..free], &mut self.spins, parents.len());
    }

    /// The pass down: copies spins over open edges, and notes which edges now agree.
    #[inline(always)]
    fn fall(&mut self) {
        self.marks.fill(0);
        for plane in self.spins.chunks_mut(self.bonds.len()) {
            for (node, ((&parent, open), differs)) in
                self.nodes.parents.iter().zip(&self.bonds).zip(&mut self.marks).enumerate()
            {
                let above = plane[parent as usize];
                let apart = (plane[node] ^ above) & !open;
                (plane[node], *differs) = (above ^ apart, *differs | apart);
            }
        }
        self.bonds.iter_mut().zip(&self.marks).for_each(|(agrees, differs)| *agrees = !differs);
        self.bonds[0] = 0;
    }

    #[inline(always)]
    fn tally(&mut self) {
        let zeros = &mut self.marks[..self.nodes.places.len()];
        zeros.fill(!0);
        for plane in self.spins.chunks(self.bonds.len()) {
            zeros.iter_mut().zip(plane).for_each(|(zero, bit)| *zero &= !bit);
        }
        self.totals = [[0; 64], [self.nodes.fixed; 64]];
        count(zeros, 1, &mut self.totals[0]);
        count(&self.bonds, 1, &mut self.totals[1]);
    }

    fn spin(&self, node: usize, lane: usize) -> Spin {
        self.spins
            .chunks(self.bonds.len())
            .rev()
            .fold(0, |spin, plane| 2 * spin + (plane[node] >> lane & 1) as Spin)
    }
}

impl<D: Dice> ReplicaGroup for Irregular<D> {
    fn advance(&mut self, steps: u64) {
        vectorised(
            self.arch,
            #[inline(always)]
            || {
                for _ in 0..steps {
                    self.rise();
                    self.fall();
                }
                self.tally();
            },
        );
    }

    fn observe(&self, out: &mut [Observation]) {
        for (lane, out) in out.iter_mut().enumerate() {
            let [spin0_vertices, agreeing_edges] = [self.totals[0][lane], self.totals[1][lane]];
            *out = Observation::Spins { agreeing_edges, spin0_vertices, root_spin: self.spin(0, lane) };
        }
    }

    fn level_counts(&self, out: &mut [u64]) {
        let (starts, depths) = (&self.nodes.starts, self.nodes.starts.len() - 1);
        for (depth, [own, next]) in starts.array_windows().enumerate() {
            let (mut spin0, mut agreeing) = ([0; 64], [0; 64]);
            count(&self.marks[own[0]..next[0]], 1, &mut spin0);
            count(&self.bonds[next[0]..starts[depths.min(depth + 2)][0]], 1, &mut agreeing);
            count(&self.bonds[own[1]..next[1]], 1, &mut agreeing);
            for (lane, out) in out.chunks_mut(2 * depths).enumerate() {
                (out[depth], out[depths + depth]) = (spin0[lane], agreeing[lane]);
            }
        }
    }

    fn free_spins(&self, replica: usize) -> Option<Vec<Spin>> {
        let mut spins = vec![0; self.nodes.places.len()];
        self.nodes
            .places
            .iter()
            .enumerate()
            .for_each(|(node, &u)| spins[u as usize] = self.spin(node, replica));
        Some(spins)
    }
}
