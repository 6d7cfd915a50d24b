//! Two copies of SW on the same randomness.

use super::meeting::{Apart, Coupled};
use super::shared::{SharedSource, lanes_of};
use super::walk::Walk;
use crate::model::Spin;
use crate::sampler::words::planes;

/// 64 runs of SW, one to a lane.
pub struct SwLanes<'a, S> {
    walk: &'a Walk,
    pub(super) shared: S,
    planes: usize,
    /// The bit planes of each node in turn.
    spins: Vec<u64>,
    /// Of the edge above each node: between steps whether it agrees, and between passes whether it is open.
    bonds: Vec<u64>,
    held: Vec<u64>,
}

/// The bytes for each vertex of one copy.
pub const fn bytes(q: usize) -> usize {
    8 * (planes(q) + 2)
}

impl<'a, S: SharedSource> SwLanes<'a, S> {
    /// `start` gives each lane in turn the spins of the free vertices.
    pub fn new(walk: &'a Walk, q: usize, shared: S, mut start: impl FnMut() -> Vec<Spin>) -> Self {
        let (n, planes) = (walk.nodes.len(), planes(q));
        let mut spins = vec![0; n * planes];
        for lane in 0..64 {
            let state = start();
            for (words, node) in spins.chunks_mut(planes).zip(&walk.nodes) {
                let spin = state[node.place as usize] as u64;
                words.iter_mut().enumerate().for_each(|(bit, word)| *word |= (spin >> bit & 1) << lane);
            }
        }
        let mut runs = Self { walk, shared, planes, spins, bonds: vec![0; n], held: vec![!0; n] };
        // With every vertex held, a pass down only notes which edges agree.
        runs.fall();
        runs
    }

    /// The pass up: opens edges, and finds the vertices that are joined to a pin under them.
    fn rise(&mut self) {
        let mut under = vec![0; self.walk.height + 2];
        for (i, node) in self.walk.nodes.iter().enumerate().rev() {
            let (depth, spins) = (node.depth as usize, &self.spins[i * self.planes..][..self.planes]);
            let mut held = std::mem::take(&mut under[depth + 1]);
            self.shared.bundles(self.walk, i, |spin, kept| held |= kept & lanes_of(spin, spins));
            self.bonds[i] &= if i == 0 { 0 } else { self.shared.edge(i) };
            under[depth] |= held & self.bonds[i];
            self.held[i] = held;
        }
    }

    /// The pass down: a vertex that is not held copies its parent over an open edge, or takes its own draw.
    fn fall(&mut self) {
        let mut path = vec![0; (self.walk.height + 2) * self.planes];
        for (i, (spins, node)) in self.spins.chunks_mut(self.planes).zip(&self.walk.nodes).enumerate() {
            let (parent, own) = path[node.depth as usize * self.planes..].split_at_mut(self.planes);
            let (held, open, mut differs) = (self.held[i], self.bonds[i], 0);
            for (bit, drawn) in self.shared.spin(i).iter().enumerate() {
                spins[bit] = held & spins[bit] | !held & (open & parent[bit] | !open & drawn);
                own[bit] = spins[bit];
                differs |= spins[bit] ^ parent[bit];
            }
            self.bonds[i] = !differs;
        }
    }

    pub(super) fn step(&mut self) {
        self.rise();
        self.fall();
    }

    /// The spins of the free vertices in `lane`.
    #[cfg(test)]
    pub(super) fn state(&self, lane: usize) -> Vec<Spin> {
        let mut state = vec![0; self.held.len()];
        for (words, node) in self.spins.chunks(self.planes).zip(&self.walk.nodes) {
            state[node.place as usize] =
                words.iter().rev().fold(0, |spin, word| 2 * spin + (word >> lane & 1) as Spin);
        }
        state
    }
}

/// The two must draw the same random numbers.
impl<S: SharedSource> Coupled for [SwLanes<'_, S>; 2] {
    fn step(&mut self) -> Apart {
        self.iter_mut().for_each(SwLanes::step);
        let ([first, second], mut apart) =
            (self.each_ref().map(|runs| runs.spins.chunks(runs.planes)), Apart::default());
        for (first, second) in first.zip(second) {
            apart.add(first.iter().zip(second).fold(0, |differs, (a, b)| differs | a ^ b));
        }
        apart
    }
}
