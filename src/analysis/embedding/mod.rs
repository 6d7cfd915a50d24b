//! The slow boundary: a wiring that makes a tree imitate any graph.

mod bottleneck;
mod bounds;
mod counting;
mod fixed_p;
mod frame;
mod report;
mod watch;

pub use bounds::SlowBoundary;
use dashu::base::SquareRoot;
pub(crate) use fixed_p::{FixedP, largest_cluster};
use frame::{Frame, in_series};
pub use report::EmbeddingReport;
pub use watch::Crossings;

use crate::error::ensure;
use crate::model::{Boundary, CompleteTree, Coupling, Graph, Model};
use crate::numeric::{Rational, Wide};
use crate::{Error, Result};

/// A graph G inside a wired tree. Each edge of G has a subtree of its own, in which one leaf has two
/// boundary children wired into the classes of the edge's ends. The *stem* leads from that leaf up.
#[derive(Clone, Debug)]
pub struct Embedding {
    embedded: Model,
    tree: Model,
    frame: Frame,
}

impl Embedding {
    /// Embeds the graph of `model` in a tree of the given arity, with stems of `stem` edges.
    ///
    /// The tree runs at the v with v̂ = v²/(q + 2v), where v̂ is the model's. If that v is irrational it is
    /// rounded once, and [`embedded`](Self::embedded) has the v̂ of the rounded value.
    pub fn new(model: &Model, arity: usize, stem: usize) -> Result<Self> {
        model.require_uniform("an embedding")?;
        let small = model.coupling().v::<Rational>();
        let square = &small * (&small + model.q());
        let whole_root =
            Rational::from_parts(square.numerator().clone().sqrt().into(), square.denominator().sqrt());
        let root =
            if whole_root.sqr() == square { whole_root } else { Wide::from(&square).sqrt().to_rational() };
        let v = if root.sqr() == square { small + root } else { Wide::from(&(small + root)).to_rational() };
        Self::at(&model.uniform_at(Coupling::from_v(&v)?), arity, stem, 1)
    }

    /// The same, for a model whose coupling is the tree's, with `leg` edges from the foot of a stem to each wired vertex.
    pub(crate) fn at(model: &Model, arity: usize, stem: usize, leg: usize) -> Result<Self> {
        ensure!(
            arity >= 2 && stem >= 1 && leg >= 1,
            Invalid,
            "an embedding needs an arity of at least 2 and a stem of at least 1"
        );
        ensure!(*model.q() >= Rational::ONE, Unsupported, "an embedding needs q of at least 1");
        ensure!(!model.coupling().is_zero(), Unsupported, "an embedding needs p > 0");
        ensure!(!model.has_pins(), Unsupported, "the graph to embed must have no pinned vertex");
        let graph = model.graph()?;
        let frame = Frame { arity, links: graph.edges().len(), stem, leg };
        let shape = frame.tree()?;
        let apart = shape
            .width(shape.height() + 1)
            .filter(|&positions| i64::try_from(positions).is_ok())
            .and(shape.width(stem + leg));
        let apart = apart.ok_or_else(|| {
            Error::TooLarge("the tree's boundary would pass 2^63 positions; shorten the stem".into())
        })?;
        let mut classes = vec![Vec::new(); graph.vertices()];
        for (edge, ends) in graph.edges().iter().enumerate() {
            (0..2).for_each(|side| classes[ends[side]].push(edge * apart + side * arity.pow(leg as u32 - 1)));
        }
        ensure!(
            classes.iter().all(|class| !class.is_empty()),
            Unsupported,
            "every vertex of the graph to embed needs an edge"
        );
        Ok(Self {
            embedded: model.uniform_at(in_series(model.coupling(), model.q(), leg)?),
            tree: model.with_shape(CompleteTree::new(arity, shape.height(), Boundary::Wiring(classes))?)?,
            frame,
        })
    }

    /// λ = 2(q − 1)·ln(q − 1)/(q − 2).
    fn coexistence(q: usize) -> Result<f64> {
        ensure!(q >= 3, Unsupported, "the two phases coexist only from q = 3 up");
        Ok(2.0 * (q - 1) as f64 * ((q - 1) as f64).ln() / (q - 2) as f64)
    }

    /// The complete graph on `n` vertices at β = λ/n, λ = 2(q − 1)·ln(q − 1)/(q − 2), where order and
    /// disorder coexist and SW is slow to pass between them.
    pub fn critical_graph(q: usize, n: usize) -> Result<Model> {
        Model::new(q, Coupling::from_beta(Self::coexistence(q)? / n as f64)?, Graph::complete(n)?)
    }

    /// The model that the tree imitates: the graph G, at the coupling v̂ that two edges of the tree make in series.
    pub fn embedded(&self) -> &Model {
        &self.embedded
    }

    /// The model that imitates it: the tree with its wiring, at the coupling v.
    pub fn tree(&self) -> &Model {
        &self.tree
    }

    /// The tree's arity, height and classes.
    fn parts(&self) -> (usize, usize, &[Vec<usize>]) {
        match self.tree.complete_tree().map(|tree| (tree.arity(), tree.height(), tree.boundary())) {
            Some((arity, height, Boundary::Wiring(classes))) => (arity, height, classes),
            _ => unreachable!("the constructor builds a tree with a wiring"),
        }
    }

    /// The tree's height.
    pub fn height(&self) -> usize {
        self.parts().1
    }

    /// The same tree with its whole boundary pinned, the counterpart in spins of the wired tree.
    fn wired(&self) -> Result<Model> {
        let (arity, height, _) = self.parts();
        self.tree.with_shape(CompleteTree::new(arity, height, Boundary::Mono)?)
    }

    pub(crate) fn frame(&self) -> Frame {
        self.frame
    }

    /// G with each edge in turn replaced by its two legs, at v. A leg's edges run from G's vertex to the middle.
    pub(crate) fn subdivided(&self) -> Result<Model> {
        let (graph, mut edges) = (self.embedded.graph()?, Vec::new());
        let mut vertices = graph.vertices() + self.frame.links;
        for (ends, middle) in graph.edges().iter().zip(graph.vertices()..) {
            for &end in ends {
                let leg: Vec<_> =
                    [end].into_iter().chain((vertices..).take(self.frame.leg - 1)).chain([middle]).collect();
                edges.extend(leg.windows(2).map(|step| [step[1], step[0]]));
                vertices += self.frame.leg - 1;
            }
        }
        self.tree.with_shape(Graph::new(vertices, edges, &[])?)
    }

    /// The part of the tree that lies above some wired vertex, read off the wiring itself. All other edges
    /// move on their own. G's vertices come first; so do the legs, and then the stems, one by one.
    pub(crate) fn core(&self) -> Result<Model> {
        let (arity, height, classes) = self.parts();
        let mut wired: Vec<_> = classes
            .iter()
            .zip(0..)
            .flat_map(|(class, name)| class.iter().map(move |&at| (at, name)))
            .collect();
        wired.sort_unstable();
        let mut names = foldhash::HashMap::default();
        let mut name = |depth: usize, index: usize| {
            let next = classes.len() + names.len();
            *names.entry((depth, index)).or_insert(next)
        };
        let (Frame { stem, leg, .. }, mut edges, mut level) = (self.frame, Vec::new(), Vec::new());
        let foot = height + 1 - leg;
        for (mut index, mut below) in wired {
            for depth in (foot..=height).rev() {
                index /= arity;
                let above = name(depth, index);
                edges.push([above, std::mem::replace(&mut below, above)]);
            }
            level.push(index);
        }
        level.dedup();
        let mut climb = |depth: usize, index: &mut usize| {
            edges.push([name(depth - 1, *index / arity), name(depth, *index)]);
            *index /= arity;
        };
        level
            .iter_mut()
            .for_each(|index| (foot - stem + 1..=foot).rev().for_each(|depth| climb(depth, index)));
        for depth in (1..=foot - stem).rev() {
            level.iter_mut().for_each(|index| climb(depth, index));
            level.dedup();
        }
        self.tree.with_shape(Graph::new(classes.len() + names.len(), edges, &[])?)
    }
}
