//! Exact samples of a uniform tree, whose equal subtrees share their work.

use std::sync::Arc;

use crate::Result;
use crate::model::{CompleteTree, Graph, Levels, Model, Spin};
use crate::random::{Source, Stream};
use crate::sampler::heap::first_at;
use crate::tree::{Classes, GibbsSampler};

/// How the vertices of the tree are found.
#[derive(Clone, Debug)]
enum Traversal {
    /// By arithmetic, with no graph.
    Complete(CompleteTree),
    /// Likewise for `mono`, which is a wired tree once every spin is turned by the same uniform amount.
    Wired(CompleteTree),
    Irregular(Arc<Graph>, Levels),
}

/// A pass from the root down.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct Recursion {
    q: usize,
    gibbs: GibbsSampler,
    layout: Traversal,
}

impl Recursion {
    /// Refuses a model that is not a uniform tree, plain or `wired`.
    pub fn new(model: &Model) -> Result<Self> {
        let gibbs = GibbsSampler::new(Classes::new(&model.pinned())?)?;
        let layout = match model.complete_tree() {
            Some(tree) if tree.is_wired() => Traversal::Wired(tree.clone()),
            Some(tree) => Traversal::Complete(tree.clone()),
            None => {
                let graph = model.graph()?;
                let levels = Levels::new(&graph)?;
                Traversal::Irregular(graph, levels)
            }
        };
        Ok(Self { q: model.spins()?, gibbs, layout })
    }

    /// Draws one vertex of a complete tree at a time, for samplers that hold no list of spins.
    #[inline]
    pub fn vertex_by_vertex(&self) -> &GibbsSampler {
        &self.gibbs
    }

    /// The spins of the free vertices alone: the pins of a complete tree may outnumber them by far.
    pub fn draw_free(&self, source: &mut Stream) -> Vec<Spin> {
        match &self.layout {
            Traversal::Complete(tree) => self.above_boundary(tree, source),
            Traversal::Wired(tree) => {
                let (spins, turn) = (self.above_boundary(tree, source), source.uniform(self.q));
                spins.into_iter().chain([0]).map(|spin| (spin + turn) % self.q).collect()
            }
            Traversal::Irregular(graph, levels) => {
                let spins = self.gibbs.sample(graph, levels, source);
                graph.free().iter().map(|&u| spins[u]).collect()
            }
        }
    }

    pub fn draw(&self, source: &mut Stream) -> Vec<Spin> {
        match &self.layout {
            Traversal::Complete(tree) => {
                let mut spins = self.above_boundary(tree, source);
                spins.extend(tree.pins(self.q, 0..tree.width(tree.height() + 1).unwrap_or(0)));
                spins
            }
            Traversal::Wired(_) => self.draw_free(source),
            Traversal::Irregular(graph, levels) => self.gibbs.sample(graph, levels, source),
        }
    }

    fn above_boundary(&self, tree: &CompleteTree, source: &mut Stream) -> Vec<Spin> {
        let d = tree.arity();
        let mut spins = Vec::with_capacity(first_at(d, tree.height() + 1) + 1);
        for depth in 0..=tree.height() {
            for (position, u) in (first_at(d, depth)..first_at(d, depth + 1)).enumerate() {
                let parent = u.checked_sub(1).map(|edge| spins[edge / d]);
                spins.push(self.gibbs.draw(depth, position, parent, source));
            }
        }
        spins
    }
}
