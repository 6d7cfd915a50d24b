//! A whole tree: a crown, and the slabs that hang from it.

use super::dice::{Dice, planes};
use super::forest::Forest;
use crate::model::Spin;
use crate::parallel;
use crate::sampler::group::{Observation, ReplicaGroup};
use crate::sampler::heap::first_at;

/// The chain that a [`PackedTree`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moves {
    Spins,
    /// `sw` on a wired tree. Less the spin of the wired vertex, the spins move as they do under `mono`, and that spin is
    /// uniform afresh at each step.
    WiredSpins,
    /// `rc-sw`, which takes the two halves of a step in the other order.
    Edges,
}

/// One replica of a tree, or 64 side by side.
#[derive(Clone, Debug)]
pub struct PackedTree<D> {
    crown: Forest<D>,
    slabs: Vec<Forest<D>>,
    /// For the roots of all slabs: whether each is held, and the planes of its parent's spin.
    held: Vec<u64>,
    parents: Vec<u64>,
    height: usize,
    q: usize,
    moves: Moves,
    /// On a wired tree, the planes of the stored spin that stands for 0. Otherwise empty.
    zero: Vec<u64>,
}

impl<D: Dice> PackedTree<D> {
    /// Joins forests that hold their start.
    pub(super) fn new(
        crown: Forest<D>,
        slabs: Vec<Forest<D>>,
        q: usize,
        height: usize,
        moves: Moves,
    ) -> Self {
        let words = slabs.last().map_or(0, |slab| slab.layout.roots.end.div_ceil(64));
        let (held, parents) = (vec![0; words], vec![0; planes(q) * words]);
        let zero = vec![0; if moves == Moves::WiredSpins { planes(q) } else { 0 }];
        let mut tree = Self { crown, slabs, held, parents, height, q, moves, zero };
        tree.fall(true);
        tree
    }

    /// Starts the first `replicas` of a wired tree, whose spins are all 0, from the states that `start` gives.
    pub fn start_wired(&mut self, replicas: usize, mut start: impl FnMut(usize) -> Vec<Spin>) {
        let q = self.q;
        for replica in 0..replicas {
            let spins = start(replica);
            let zero = (q - spins[spins.len() - 1]) % q;
            self.zero
                .iter_mut()
                .enumerate()
                .for_each(|(bit, plane)| *plane |= (zero as u64 >> bit & 1) << replica);
            self.write(|forest, level, lane, u| {
                forest.set_spin(level, lane + replica, (spins[u] + zero) % q)
            });
        }
        self.widen_zero();
        std::iter::once(&mut self.crown).chain(&mut self.slabs).for_each(Forest::close);
        self.fall(true);
    }

    /// Starts the first `replicas` of `rc-sw` from the edge sets that `start` gives.
    pub fn start_edges(&mut self, replicas: usize, mut start: impl FnMut() -> Vec<bool>) {
        for replica in 0..replicas {
            let open = start();
            self.write(|forest, level, lane, u| forest.set_bond(level, lane + replica, u > 0 && open[u - 1]));
        }
        std::iter::once(&mut self.crown).chain(&mut self.slabs).for_each(|forest| forest.tally(&[]));
    }

    /// Visits each vertex that has lanes, as its forest, level, first lane and number.
    fn write(&mut self, mut visit: impl FnMut(&mut Forest<D>, usize, usize, usize)) {
        for forest in std::iter::once(&mut self.crown).chain(&mut self.slabs) {
            let layout = forest.layout.clone();
            layout.vertices(layout.levels.len(), |level, lane, u| visit(forest, level, lane, u));
        }
    }

    /// A replica that has the words to itself has the same zero in every lane.
    fn widen_zero(&mut self) {
        if self.crown.layout.replicas == 1 {
            self.zero.iter_mut().for_each(|plane| *plane = (*plane & 1).wrapping_neg());
        }
    }

    /// The spin of `replica` that is stored as `stored`.
    #[inline]
    fn shown(&self, stored: Spin, replica: usize) -> Spin {
        let zero = self.zero.iter().rev().fold(0, |zero, plane| 2 * zero + (plane >> replica & 1) as Spin);
        if stored >= zero { stored - zero } else { stored + self.q - zero }
    }

    pub(super) fn forests(&self) -> impl Iterator<Item = &Forest<D>> {
        std::iter::once(&self.crown).chain(&self.slabs)
    }

    fn rise(&mut self) {
        if self.moves == Moves::WiredSpins {
            self.crown.dice.recolour(self.crown.arch, &[!0], &mut self.zero, 1);
            self.widen_zero();
        }
        let rise = |forest: &mut Forest<D>, under: &[u64]| {
            if self.moves != Moves::Edges {
                forest.percolate();
            }
            forest.rise(under);
        };
        parallel::for_each_mut(&mut self.slabs, 1, |_, slab| rise(slab, &[]));
        for slab in &self.slabs {
            self.held[slab.layout.roots.start / 64..][..slab.held().len()].copy_from_slice(slab.held());
        }
        rise(&mut self.crown, &self.held);
    }

    /// Counting here, if `tally` asks, finds each slab still in the cache.
    fn fall(&mut self, tally: bool) {
        let fall = |forest: &mut Forest<D>, parents: &[u64]| {
            forest.fall(parents);
            if self.moves == Moves::Edges {
                forest.percolate();
            }
            if tally {
                forest.tally(&self.zero);
            }
        };
        fall(&mut self.crown, &[]);
        if !self.slabs.is_empty() {
            self.crown.hand_down(&mut self.parents);
            parallel::for_each_mut(&mut self.slabs, 1, |_, slab| fall(slab, &self.parents));
        }
    }
}

impl<D: Dice> ReplicaGroup for PackedTree<D> {
    fn advance(&mut self, steps: u64) {
        for left in (0..steps).rev() {
            self.rise();
            self.fall(left == 0);
        }
    }

    fn observe(&self, out: &mut [Observation]) {
        for (replica, out) in out.iter_mut().enumerate() {
            let totals = self.forests().map(|forest| forest.totals(replica));
            let [spin0_vertices, agreeing_edges] = totals.fold([0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
            let is_hub_0 = self.moves == Moves::WiredSpins && self.shown(0, replica) == 0;
            *out = match self.moves {
                Moves::Edges => Observation::Edges { open_edges: agreeing_edges },
                _ => Observation::Spins {
                    agreeing_edges,
                    spin0_vertices: spin0_vertices + u64::from(is_hub_0),
                    root_spin: self.shown(self.crown.spin(0, replica), replica),
                },
            };
        }
    }

    fn level_counts(&self, out: &mut [u64]) {
        self.forests().for_each(|forest| forest.count_levels(self.height + 1, out));
    }

    fn free_spins(&self, replica: usize) -> Option<Vec<Spin>> {
        let vertices = first_at(self.crown.layout.arity, self.height + 1);
        let mut spins = vec![self.shown(0, replica); vertices + usize::from(self.moves == Moves::WiredSpins)];
        for forest in self.forests() {
            forest.layout.vertices(forest.free_levels(), |level, lane, u| {
                spins[u] = self.shown(forest.spin(level, lane + replica), replica);
            });
        }
        Some(spins)
    }

    fn open(&self, replica: usize) -> Option<Vec<bool>> {
        let bottom = &self.slabs.last().unwrap_or(&self.crown).layout;
        let mut above = vec![false; first_at(bottom.arity, bottom.depth + bottom.levels.len())];
        for forest in self.forests() {
            let layout = &forest.layout;
            layout.vertices(layout.levels.len(), |level, lane, u| {
                above[u] = forest.bond(level, lane + replica)
            });
        }
        Some(above.split_off(1))
    }
}
