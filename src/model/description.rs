//! A model as users state it: q, a temperature, an energy, and a shape that may be far too large to build.

use std::fmt;
use std::sync::Arc;

use super::{
    Boundary, CompleteTree, Coupling, Graph, Hamiltonian, Lattice, Potts, RandomCluster, Shape, Terms,
};
use crate::error::ensure;
use crate::numeric::{Rational, Wide};
use crate::{Error, Result, limits};

/// A shape with q, a temperature and a [`Hamiltonian`]. It stands for a [`Potts`] law, a [`RandomCluster`] law, or
/// both.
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
    /// e^(−β), for β as stated.
    temperature: Coupling,
    /// That of every edge, if they are alike and J ≥ 0.
    common: Option<Coupling>,
    hamiltonian: Arc<Hamiltonian>,
    is_uniform: bool,
    shape: Shape,
}

impl Model {
    /// The paper's model, with J = 1 and no field. Checks that q is positive and that every pinned spin is below it.
    pub fn new(q: impl Into<Rational>, coupling: Coupling, shape: impl Into<Shape>) -> Result<Self> {
        let model = Self::plain(Self::check_q(q.into())?, coupling, shape.into());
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

    fn plain(q: Rational, coupling: Coupling, shape: Shape) -> Self {
        let (common, hamiltonian) = (Some(coupling.clone()), Arc::default());
        Self { q, temperature: coupling, common, hamiltonian, is_uniform: true, shape }
    }

    pub(super) fn general(
        q: Rational,
        temperature: Coupling,
        shape: Shape,
        hamiltonian: Arc<Hamiltonian>,
    ) -> Result<Self> {
        if *hamiltonian == Hamiltonian::POTTS {
            return Self::new(q, temperature, shape);
        }
        let beta = temperature.beta();
        let temperature = if hamiltonian.ising { Coupling::from_beta(beta)? } else { temperature };
        let model = Self::new(q, temperature.clone(), shape)?;
        let j = hamiltonian.common_coupling().filter(|&j| j >= 0.0);
        let is_uniform = j.is_some() && !hamiltonian.has_fields();
        // A uniform random-cluster law may have any q.
        let needs_spins = !is_uniform || hamiltonian.ising || matches!(hamiltonian.fields, Terms::Each(_));
        let q = if needs_spins { model.spins()? } else { 2 };
        hamiltonian.check(q, [model.vertices(), model.edges()].map(|count| count.try_into().ok()), beta)?;
        let scaled =
            |penalty| if penalty == 1.0 { Ok(temperature) } else { Coupling::from_beta(beta * penalty) };
        let common = j.map(|j| hamiltonian.penalty(j)).map(scaled).transpose()?;
        Ok(Self { common, hamiltonian, is_uniform, ..model })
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

    /// The coupling of every edge of a [uniform](Self::is_uniform) model, with J and the convention taken into it.
    /// Where edges differ or J < 0 it only says β; ask [`Potts::w`] about an edge.
    pub fn coupling(&self) -> &Coupling {
        self.common.as_ref().unwrap_or(&self.temperature)
    }

    pub(super) fn edges_are_alike(&self) -> bool {
        self.common.is_some()
    }

    /// e^(−β) for β as it was stated.
    pub(crate) fn temperature(&self) -> &Coupling {
        &self.temperature
    }

    /// β, in the model's own convention.
    pub fn beta(&self) -> f64 {
        self.temperature.beta()
    }

    /// The couplings, the fields and the convention.
    pub fn hamiltonian(&self) -> &Hamiltonian {
        &self.hamiltonian
    }

    /// Whether β and energies are in the Ising convention.
    pub fn is_ising(&self) -> bool {
        self.hamiltonian.ising
    }

    /// Whether all edges have one coupling J ≥ 0 and there is no field, as in the paper.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.is_uniform
    }

    /// Refuses a model that is not uniform, on behalf of `what`.
    pub(crate) fn require_uniform(&self, what: impl fmt::Display) -> Result<()> {
        let fault = || match () {
            () if self.hamiltonian.has_negative() => "a coupling below 0",
            () if self.common.is_none() => "couplings that differ",
            () => "a field",
        };
        ensure!(
            self.is_uniform,
            Unsupported,
            "{what} needs one coupling J ≥ 0 on all edges and no field, and this model has {}",
            fault()
        );
        Ok(())
    }

    /// The shape.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The complete tree, if that is the shape and the model is uniform, so that subtrees differ only by their pins.
    pub fn complete_tree(&self) -> Option<&CompleteTree> {
        match &self.shape {
            Shape::Tree(tree) if self.is_uniform => Some(tree),
            _ => None,
        }
    }

    /// The lattice, if that is the shape.
    pub fn lattice(&self) -> Option<&Lattice> {
        match &self.shape {
            Shape::Graph(graph) => graph.lattice(),
            Shape::Tree(_) => None,
        }
    }

    /// The paper's model, with J = 1 and no field, on the same shape and q. [`Model::with_beta`] keeps the rest too.
    pub fn uniform_at(&self, coupling: Coupling) -> Self {
        Self::plain(self.q.clone(), coupling, self.shape.clone())
    }

    /// The same model at another β, in its own convention.
    pub fn with_beta(&self, beta: f64) -> Result<Self> {
        Self::general(
            self.q.clone(),
            Coupling::from_beta(beta)?,
            self.shape.clone(),
            self.hamiltonian.clone(),
        )
    }

    /// The same model on another shape.
    pub fn with_shape(&self, shape: impl Into<Shape>) -> Result<Self> {
        Self::general(self.q.clone(), self.temperature.clone(), shape.into(), self.hamiltonian.clone())
    }

    /// The same shape, q and β under another energy. Checks that the couplings and fields fit.
    pub fn with_hamiltonian(&self, hamiltonian: Hamiltonian) -> Result<Self> {
        self.with_parts(self.shape.clone(), hamiltonian)
    }

    pub(super) fn with_parts(&self, shape: impl Into<Shape>, hamiltonian: Hamiltonian) -> Result<Self> {
        Self::general(self.q.clone(), self.temperature.clone(), shape.into(), hamiltonian.into())
    }

    /// A uniform `wired` tree with its one class pinned, which makes it `mono`; any other model as it is.
    ///
    /// The two have the same law on edge sets, and the same law on spins up to a shift of all of them.
    pub(crate) fn pinned(&self) -> Self {
        match self.complete_tree().filter(|tree| *tree.boundary() == Boundary::Wired) {
            Some(tree) => Self::plain(self.q.clone(), self.coupling().clone(), tree.mono().into()),
            None => self.clone(),
        }
    }

    /// Refuses a method, before it starts, if its `bytes` for each vertex and edge would not fit in memory.
    pub(crate) fn check_room(&self, method: &str, bytes: usize) -> Result<()> {
        let (most, limit) = (limits::MEMORY / bytes, limits::MEMORY >> 30);
        let fits = self.vertices() + self.edges() <= most.into();
        ensure!(
            fits,
            TooLarge,
            "{method} takes at most {most} vertices and edges together, which is {limit} GiB"
        );
        Ok(())
    }

    /// Builds the graph.
    pub fn graph(&self) -> Result<Arc<Graph>> {
        match &self.shape {
            Shape::Graph(graph) => Ok(graph.clone()),
            Shape::Tree(tree) => match tree.graph(self.spins().unwrap_or(1)) {
                Err(large) if !self.is_uniform => Err(large.within("the model is not uniform")),
                graph => graph.map(Arc::new),
            },
        }
    }

    /// Builds the Potts law.
    pub fn potts(&self) -> Result<Potts> {
        let (q, graph) = (self.spins()?, self.graph()?);
        Ok(Potts::new(q, Self { shape: Shape::Graph(graph.clone()), ..self.clone() }, graph))
    }

    /// Builds the random-cluster law. Equal pins count as one wired class; unequal pins are refused.
    pub fn random_cluster(&self) -> Result<RandomCluster> {
        self.require_uniform("a random-cluster law")?;
        RandomCluster::new(self.q.clone(), self.coupling().clone(), &*self.graph()?)
    }
}

/// A fraction short enough for a message.
fn shown(q: &Rational) -> String {
    Some(q.to_string()).filter(|q| q.len() < 20).unwrap_or_else(|| format!("{:.6}", Wide::from(q)))
}

impl From<&Potts> for Model {
    fn from(potts: &Potts) -> Self {
        potts.model().clone()
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, q = {}, {}{}", self.shape, self.q, self.temperature, self.hamiltonian)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({self})")
    }
}
