//! Shrinking by structure: drop a vertex, an edge or a level, lower q, simplify p.

use proptest::strategy::ValueTree;

use super::Models;
use crate::Result;
use crate::model::{Boundary, CompleteTree, Coupling, Graph, Model, Shape};
use crate::numeric::{Natural, Rational, ratio};

/// The models in `family` that are one simplification from `model`, the boldest first.
pub(super) fn smaller(model: &Model, family: &Models) -> Vec<Model> {
    let shapes = match model.shape() {
        Shape::Tree(tree) => smaller_trees(model, tree),
        Shape::Graph(graph) => smaller_graphs(graph),
    };
    let qs = [2, 3, 4, 5].map(Rational::from).into_iter().filter(|q| q < model.q() || !model.q().is_int());
    let p = model.coupling().p::<Rational>();
    let ps = [ratio(1, 2), ratio(2, 3), ratio(1, 3), ratio(3, 4), ratio(9, 10), ratio(1, 10), ratio(99, 100)];
    let ps = ps.into_iter().take_while(|simple| *simple != p);
    (shapes.into_iter().map(|shape| model.with_shape(shape?)))
        .chain(qs.map(|q| Model::new(q, model.coupling().clone(), model.shape().clone())))
        .chain(ps.map(|p| Ok(model.with_coupling(Coupling::from_p(p)?))))
        .filter_map(|candidate| candidate.ok().filter(|candidate| family.admits(candidate)))
        .collect()
}

fn smaller_trees(model: &Model, tree: &CompleteTree) -> Vec<Result<Shape>> {
    let (d, h) = (tree.arity(), tree.height());
    let resized = |d: usize, h: usize| {
        let positions = d.saturating_pow(h as u32 + 1);
        let boundary = match tree.boundary() {
            Boundary::Spins(spins) => Boundary::Spins(spins.iter().copied().take(positions).collect()),
            Boundary::Wiring(classes) => Boundary::Wiring(
                classes.iter().filter(|class| class.iter().all(|&i| i < positions)).cloned().collect(),
            ),
            named => named.clone(),
        };
        CompleteTree::new(d, h, boundary)
    };
    let mut trees = vec![resized(d - 1, h)];
    trees.extend(h.checked_sub(1).map(|h| resized(d, h)));
    let plainer = [Boundary::Free, Boundary::Mono].into_iter().take_while(|plain| plain != tree.boundary());
    trees.extend(plainer.map(|boundary| CompleteTree::new(d, h, boundary)));
    let mut shapes: Vec<_> = trees.into_iter().map(|tree| tree.map(Shape::from)).collect();
    if tree.edges() < Natural::from(256u16) {
        shapes.extend(model.graph().iter().flat_map(|graph| smaller_graphs(graph)));
    }
    shapes
}

fn smaller_graphs(graph: &Graph) -> Vec<Result<Shape>> {
    let (edges, pins): (_, Vec<_>) = (graph.edges(), graph.pinned().collect());
    let without_vertex = (0..graph.vertices()).rev().map(|gone| {
        let rename = |u: usize| u - usize::from(u > gone);
        let edges = edges.iter().filter(|ends| !ends.contains(&gone)).map(|ends| ends.map(rename));
        let pins: Vec<_> =
            pins.iter().filter(|pin| pin.0 != gone).map(|&(u, spin)| (rename(u), spin)).collect();
        Graph::new(graph.vertices() - 1, edges.collect(), &pins)
    });
    let without_edge = (0..edges.len())
        .map(|gone| Graph::new(graph.vertices(), [&edges[..gone], &edges[gone + 1..]].concat(), &pins));
    let lower_pin =
        (0..pins.len()).flat_map(|i| (0..pins[i].1.min(2)).map(move |spin| (i, spin))).map(|(i, spin)| {
            let mut pins = pins.clone();
            pins[i].1 = spin;
            Graph::new(graph.vertices(), edges.to_vec(), &pins)
        });
    without_vertex.chain(without_edge).chain(lower_pin).map(|graph| graph.map(Shape::from)).collect()
}

/// Greedy descent: take the first smaller model that still fails, until none does.
#[derive(Clone, Debug)]
pub struct Shrinking {
    family: Models,
    failing: Model,
    trial: Option<Model>,
    untried: Option<std::vec::IntoIter<Model>>,
}

impl Shrinking {
    pub(super) fn new(model: Model, family: Models) -> Self {
        Self { family, failing: model, trial: None, untried: None }
    }
}

impl ValueTree for Shrinking {
    type Value = Model;

    fn current(&self) -> Model {
        self.trial.as_ref().unwrap_or(&self.failing).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(failing) = self.trial.take() {
            (self.failing, self.untried) = (failing, None);
        }
        self.trial =
            self.untried.get_or_insert_with(|| smaller(&self.failing, &self.family).into_iter()).next();
        self.trial.is_some()
    }

    fn complicate(&mut self) -> bool {
        // The trial passed. Going back to the last failure is a change, and `simplify` then tries the next.
        self.trial.take().is_some()
    }
}
