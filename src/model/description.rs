//! A model as users state it: q, a coupling, and a shape that may be far too large to build.

use std::fmt;
use std::sync::Arc;

use super::{Boundary, CompleteTree, Coupling, Graph, Levels, Potts, RandomCluster};
use crate::error::ensure;
use crate::numeric::{Natural, Rational, Wide};
use crate::{Error, Result, limits};

/// The graph of a [`Model`].
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A complete tree of any height.
    Tree(CompleteTree),
    /// Any multigraph. An irregular tree is recognised as one.
    Graph(Arc<Graph>),
}

impl From<CompleteTree> for Shape {
    fn from(tree: CompleteTree) -> Self {
        Self::Tree(tree)
    }
}

impl From<Graph> for Shape {
    fn from(graph: Graph) -> Self {
        Self::Graph(Arc::new(graph))
    }
}

/// A shape with q and a coupling. It stands for a [`Potts`] law, a [`RandomCluster`] law, or both.
///
/// ```
/// use swtree::{Boundary, Model};
///
/// let model = Model::tree(2, 1, 3, 0.9, Boundary::Spins(vec![0, 1, 2, 2]))?;
/// assert_eq!(model.potts()?.state_count(), Some(27));
/// assert!(Model::tree(2, 1, 2, 0.9, Boundary::Spins(vec![0, 1, 2, 2])).is_err());
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Model {
    q: Rational,
    coupling: Coupling,
    shape: Shape,
}

impl Model {
    /// Checks that q is positive and that every pinned spin is below it.
    pub fn new(q: impl Into<Rational>, coupling: Coupling, shape: impl Into<Shape>) -> Result<Self> {
        let model = Self { q: Self::check_q(q.into())?, coupling, shape: shape.into() };
        let (q, shown) = (&model.q, shown(&model.q));
        let largest = match &model.shape {
            Shape::Graph(graph) => graph.pinned().map(|pin| pin.1).max(),
            Shape::Tree(tree) => match tree.boundary() {
                Boundary::Spins(spins) | Boundary::Repeat(spins) => spins.iter().copied().max(),
                Boundary::Random(_) => model.spins().map(|_| None)?,
                _ => None,
            },
        };
        if let Some(spin) = largest {
            ensure!(Rational::from(spin) < *q, Invalid, "pinned spin {spin} is out of range for q = {shown}");
        }
        Ok(model)
    }

    /// The complete tree of the given arity and height, with `q` spins at inverse temperature `beta`.
    pub fn tree(arity: usize, height: usize, q: usize, beta: f64, boundary: Boundary) -> Result<Self> {
        Self::new(q, Coupling::from_beta(beta)?, CompleteTree::new(arity, height, boundary)?)
    }

    /// q, which may be any positive fraction for a random-cluster law.
    pub fn q(&self) -> &Rational {
        &self.q
    }

    pub(super) fn check_q(q: Rational) -> Result<Rational> {
        ensure!(q > Rational::ZERO, Invalid, "q must be positive, not {}", shown(&q));
        let in_range = q <= limits::Q.into() && &q * Rational::from(limits::Q) >= Rational::ONE;
        ensure!(in_range, TooLarge, "q must lie between 1/{0} and {0}, not {1}", limits::Q, shown(&q));
        Ok(q)
    }

    /// q as a number of spins: whole, and at least 2.
    pub fn spins(&self) -> Result<usize> {
        let whole = usize::try_from(self.q.numerator()).ok().filter(|&q| self.q.is_int() && q >= 2);
        whole.ok_or_else(|| {
            Error::Invalid(format!("spins need a whole q of at least 2, not {}", shown(&self.q)))
        })
    }

    /// The coupling.
    pub fn coupling(&self) -> &Coupling {
        &self.coupling
    }

    /// The shape.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The complete tree, if that is the shape.
    pub fn complete_tree(&self) -> Option<&CompleteTree> {
        match &self.shape {
            Shape::Tree(tree) => Some(tree),
            Shape::Graph(_) => None,
        }
    }

    /// The same model at another coupling.
    pub fn with_coupling(&self, coupling: Coupling) -> Self {
        Self { coupling, ..self.clone() }
    }

    /// The same q and coupling on another shape.
    pub fn with_shape(&self, shape: impl Into<Shape>) -> Result<Self> {
        Self::new(self.q.clone(), self.coupling.clone(), shape)
    }

    /// n, the number of free vertices. Each class of a wiring is one.
    pub fn free_vertices(&self) -> Natural {
        match &self.shape {
            Shape::Graph(graph) => graph.free().len().into(),
            Shape::Tree(tree) => match tree.boundary() {
                Boundary::Wired => tree.vertices() + Natural::ONE,
                Boundary::Wiring(classes) => {
                    tree.edges() + Natural::ONE - classes.iter().map(|class| class.len() - 1).sum::<usize>()
                }
                _ => tree.vertices(),
            },
        }
    }

    /// The number of edges.
    pub fn edges(&self) -> Natural {
        match &self.shape {
            Shape::Graph(graph) => graph.edges().len().into(),
            Shape::Tree(tree) => tree.edges(),
        }
    }

    /// qⁿ, the number of spin states, if q is whole and the number fits a `usize`. Nothing is built.
    pub fn spin_states(&self) -> Option<usize> {
        self.spins().ok()?.checked_pow(self.free_vertices().try_into().ok()?)
    }

    /// 2^m, the number of edge sets, if it fits a `usize`. Nothing is built.
    pub fn edge_states(&self) -> Option<usize> {
        2usize.checked_pow(self.edges().try_into().ok()?)
    }

    /// h, the greatest depth, if the free vertices form a tree.
    pub fn height(&self) -> Option<usize> {
        match &self.shape {
            Shape::Tree(tree) => (!tree.is_wired()).then_some(tree.height()),
            Shape::Graph(graph) => Levels::new(graph).ok().map(|levels| levels.height()),
        }
    }

    /// Whether some vertex is pinned.
    pub fn has_pins(&self) -> bool {
        match &self.shape {
            Shape::Tree(tree) => !tree.is_wired() && *tree.boundary() != Boundary::Free,
            Shape::Graph(graph) => graph.free().len() < graph.vertices(),
        }
    }

    /// Builds the graph.
    pub fn graph(&self) -> Result<Arc<Graph>> {
        match &self.shape {
            Shape::Graph(graph) => Ok(graph.clone()),
            Shape::Tree(tree) => tree.graph(self.spins().unwrap_or(1)).map(Arc::new),
        }
    }

    /// Builds the Potts law.
    pub fn potts(&self) -> Result<Potts> {
        Ok(Potts::new(self.spins()?, self.coupling.clone(), self.graph()?))
    }

    /// Builds the random-cluster law. Equal pins count as one wired class; unequal pins are refused.
    pub fn random_cluster(&self) -> Result<RandomCluster> {
        RandomCluster::new(self.q.clone(), self.coupling.clone(), &*self.graph()?)
    }
}

/// A fraction short enough for a message.
fn shown(q: &Rational) -> String {
    Some(q.to_string()).filter(|q| q.len() < 20).unwrap_or_else(|| format!("{:.6}", Wide::from(q)))
}

impl From<&Potts> for Model {
    fn from(potts: &Potts) -> Self {
        Self {
            q: potts.q().into(),
            coupling: potts.coupling().clone(),
            shape: Shape::Graph(potts.shared_graph()),
        }
    }
}

impl fmt::Display for Model {
    /// One line for a person. Long lists are summed up; the model file has them whole.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.shape {
            Shape::Tree(tree) => {
                write!(f, "d = {}, h = {}, ", tree.arity(), tree.height())?;
                match tree.boundary() {
                    Boundary::Spins(spins) if spins.len() > 32 => write!(f, "{} listed spins", spins.len())?,
                    Boundary::Repeat(spins) if spins.len() > 32 => {
                        write!(f, "{} repeated spins", spins.len())?
                    }
                    Boundary::Wiring(classes) if classes.concat().len() <= 16 => {
                        write!(f, "wiring {classes:?}")?
                    }
                    boundary => write!(f, "{boundary}")?,
                }
            }
            Shape::Graph(graph) if graph.edges().len().max(graph.vertices()) > 16 => {
                write!(f, "{} vertices, {} edges", graph.vertices(), graph.edges().len())?;
            }
            Shape::Graph(graph) => {
                let edges: Vec<_> = graph.edges().iter().map(|[a, b]| format!("{a}-{b}")).collect();
                write!(f, "vertices 0..{}, edges [{}]", graph.vertices(), edges.join(" "))?;
                let pins: Vec<_> = graph.pinned().map(|(vertex, spin)| format!("{vertex}={spin}")).collect();
                if !pins.is_empty() {
                    write!(f, ", pinned [{}]", pins.join(" "))?;
                }
            }
        }
        write!(f, ", q = {}, {}", self.q, self.coupling)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({self})")
    }
}
