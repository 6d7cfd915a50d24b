//! A tree with its pins, in depth-first order, so that a pass needs only one slot for each depth.

use crate::Result;
use crate::model::{Levels, Model, Spin};
use crate::sampler::heap::Heap;

/// A free vertex.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Its place among the free vertices of the model.
    pub place: u32,
    pub depth: u32,
    /// Where its bundles end. They begin where those of the node before end.
    end: u32,
}

/// The edges from a vertex to the pins of one spin.
///
/// A vertex agrees with only one bundle at a time, so its bundles can share their coins: each has those of the
/// one before, and some more. That makes a vertex come loose from all its pins at once.
#[derive(Clone, Copy, Debug)]
pub struct Bundle {
    pub spin: u32,
    /// The place in [`Walk::sizes`] of the number of further coins, if there are any.
    pub more: Option<u16>,
}

#[derive(Clone, Debug)]
pub struct Walk {
    pub nodes: Vec<Node>,
    bundles: Vec<Bundle>,
    /// The numbers of coins that are tossed as one. The first is 1.
    pub sizes: Vec<usize>,
    pub height: usize,
}

impl Walk {
    /// About the bytes for each vertex.
    pub const BYTES: usize = size_of::<Node>() + 2 * size_of::<Bundle>();

    /// Refuses a model that is not a tree. The caller has checked that its vertices fit in memory.
    pub fn new(model: &Model) -> Result<Self> {
        let (q, height) = (model.spins()?, model.height().ok_or_else(Levels::refusal)?);
        let mut walk = Self { nodes: Vec::new(), bundles: Vec::new(), sizes: vec![1], height };
        let mut own = Vec::new();
        if let Some(Heap { tree, arity, vertices, edges, .. }) = Heap::of(model) {
            let (mut pins, mut stack) = (tree.pins(q, 0..edges + 1 - vertices), vec![(0, 0)]);
            while let Some((u, depth)) = stack.pop() {
                match depth < height {
                    true => stack.extend((1..=arity).rev().map(|j| (arity * u + j, depth + 1))),
                    false => own.extend(pins.by_ref().take(arity)),
                }
                walk.push(u, depth, &mut own);
            }
        } else {
            let graph = model.graph()?;
            let (levels, mut stack) = (Levels::new(&graph)?, vec![(graph.free()[0], 0)]);
            while let Some((u, depth)) = stack.pop() {
                stack.extend(levels.children(u).iter().rev().map(|&child| (child, depth + 1)));
                own.extend(graph.neighbours(u).filter_map(|v| graph.pin(v)));
                walk.push(graph.free().partition_point(|&v| v < u), depth, &mut own);
            }
        }
        Ok(walk)
    }

    /// Adds a vertex, and takes its `pins`.
    fn push(&mut self, place: usize, depth: usize, pins: &mut Vec<Spin>) {
        pins.sort_unstable();
        let mut counts: Vec<_> = pins.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0])).collect();
        counts.sort_unstable();
        let mut tossed = 0;
        for (count, spin) in counts {
            let size = count - std::mem::replace(&mut tossed, count);
            if size > 0 && !self.sizes.contains(&size) {
                self.sizes.push(size);
            }
            let more = self.sizes.iter().position(|&known| known == size).map(|at| at as u16);
            self.bundles.push(Bundle { spin: spin as u32, more });
        }
        self.nodes.push(Node { place: place as u32, depth: depth as u32, end: self.bundles.len() as u32 });
        pins.clear();
    }

    /// The bundles of node `i`, smallest first.
    #[inline(always)]
    pub fn bundles(&self, i: usize) -> &[Bundle] {
        let first = i.checked_sub(1).map_or(0, |before| self.nodes[before].end);
        &self.bundles[first as usize..self.nodes[i].end as usize]
    }
}
