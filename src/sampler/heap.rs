//! A complete tree by arithmetic alone: vertex u has the children d·u + 1 to d·u + d.

use crate::model::{Boundary, CompleteTree, Model};

/// A model on a complete tree with no wiring but the one of all its boundary. Counts saturate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heap<'a> {
    pub model: &'a Model,
    pub tree: &'a CompleteTree,
    pub arity: usize,
    pub height: usize,
    /// The vertices above the boundary.
    pub vertices: usize,
    /// Edge i leads down to vertex i + 1, which is on the boundary from `vertices` on.
    pub edges: usize,
}

impl<'a> Heap<'a> {
    pub fn of(model: &'a Model) -> Option<Self> {
        let tree = model.complete_tree().filter(|tree| !matches!(tree.boundary(), Boundary::Wiring(_)))?;
        let (arity, height) = (tree.arity(), tree.height());
        let edges = tree.edges().try_into().unwrap_or(usize::MAX);
        Some(Self { model, tree, arity, height, vertices: first_at(arity, height + 1), edges })
    }
}

/// The first vertex at `depth`, which is the number of those above it.
pub(super) fn first_at(arity: usize, depth: usize) -> usize {
    match arity {
        1 => depth,
        d => d.checked_pow(depth as u32).map_or(usize::MAX, |width| (width - 1) / (d - 1)),
    }
}
