//! The Gibbs law of a spin system whose graph has been built.

use std::sync::Arc;

use super::coupling::unabridged;
use super::{Coupling, Graph, Model, Spin};
use crate::numeric::{Product, Weight, powers, product, sum};
use crate::{Error, Result, limits};

/// μ(σ) ∝ e^(−βH(σ)), as a product of weights that are at most 1: one for each edge that is not satisfied, and one
/// for each vertex in a field. In the paper's model that is w^(edges whose ends differ).
///
/// Each weight is rounded once, to a double, and every result is for those values. A state lists the spin of every
/// vertex, pinned ones too.
///
/// States are numbered in base q by the spins of the free vertices, the first one most significant.
/// Cloning is cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Potts {
    q: usize,
    model: Model,
    graph: Arc<Graph>,
    /// The w of each edge, with the sign of its J. Empty if all edges have the model's coupling.
    bonds: Arc<[f64]>,
    /// q weights for each vertex, or for one that stands for all. Empty without a field.
    fields: Arc<[f64]>,
}

impl Potts {
    pub(super) fn new(q: usize, model: Model, graph: Arc<Graph>) -> Self {
        let (hamiltonian, beta) = (model.hamiltonian(), model.beta());
        let weight = |energy: f64| libm::exp(-beta * energy);
        let bond = |j: f64| weight(hamiltonian.penalty(j)) * if j < 0.0 { -1.0 } else { 1.0 };
        let edges = if model.edges_are_alike() { 0 } else { graph.edges().len() };
        let bonds = (0..edges).map(|edge| bond(hamiltonian.coupling(edge))).collect();
        let rows = if hamiltonian.has_fields() { hamiltonian.field_rows(q) } else { 0 };
        let fields = (0..rows).flat_map(|u| {
            let least = hamiltonian.least_vertex_energy(q, u);
            (0..q).map(move |spin| weight(hamiltonian.vertex_energy(q, u, spin) - least))
        });
        Self { q, bonds, fields: fields.collect(), model, graph }
    }

    /// The number of spins.
    #[inline]
    pub fn q(&self) -> usize {
        self.q
    }

    /// The coupling of every edge of a [uniform](Self::is_uniform) law. Ask [`Potts::w`] about an edge of any other.
    #[inline]
    pub fn coupling(&self) -> &Coupling {
        self.model.coupling()
    }

    /// The graph.
    #[inline]
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The model, with its graph built.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Whether all edges have one coupling J ≥ 0 and there is no field.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.model.is_uniform() && self.bonds.is_empty()
    }

    /// Whether some field is not 0.
    #[inline]
    pub fn has_fields(&self) -> bool {
        !self.fields.is_empty()
    }

    /// Whether some coupling is below 0.
    pub fn has_negative(&self) -> bool {
        self.bonds.iter().any(|&bond| bond < 0.0)
    }

    /// Whether the coupling of `edge` is below 0.
    #[inline]
    pub fn is_negative(&self, edge: usize) -> bool {
        self.bonds.get(edge).is_some_and(|&bond| bond < 0.0)
    }

    /// Whether `edge` is satisfied by the spins `a` and `b` at its ends: they agree, or, for J < 0, they differ.
    #[inline]
    pub fn is_satisfied(&self, edge: usize, a: Spin, b: Spin) -> bool {
        (a == b) != self.is_negative(edge)
    }

    /// The weight of `edge` when it is not satisfied: e^(−β|J|), or e^(−2β|J|) in the Ising convention.
    #[inline]
    pub fn w<W: Weight>(&self, edge: usize) -> W {
        let hamiltonian = self.model.hamiltonian();
        let root = || self.root_of_weight(hamiltonian.penalty(hamiltonian.coupling(edge)));
        self.bonds.get(edge).map_or_else(|| self.coupling().w(), |bond| unabridged(bond.abs(), root))
    }

    #[cold]
    fn root_of_weight(&self, energy: f64) -> f64 {
        libm::exp(-self.model.beta() * energy / 2.0)
    }

    /// 1 − w, the chance that SW keeps `edge` when it is satisfied.
    #[inline]
    pub fn p<W: Weight>(&self, edge: usize) -> W {
        match self.bonds.get(edge).map(|bond| bond.abs()) {
            None => self.coupling().p(),
            // Here doubles subtract exactly.
            Some(w) if w >= 0.5 => W::double(1.0 - w),
            Some(_) => W::one() - self.w::<W>(edge),
        }
    }

    /// The weight that the field at `vertex` gives `spin`, against 1 for the spin that it favours.
    ///
    /// # Panics
    /// In a field, if the vertex or the spin is out of range.
    #[inline]
    pub fn field<W: Weight>(&self, vertex: usize, spin: Spin) -> W {
        let weight = match self.fields.len() {
            0 => return W::one(),
            shared if shared == self.q => self.fields[spin],
            _ => self.fields[vertex * self.q..][..self.q][spin],
        };
        unabridged(weight, || {
            let (hamiltonian, q) = (self.model.hamiltonian(), self.q);
            self.root_of_weight(
                hamiltonian.vertex_energy(q, vertex, spin) - hamiltonian.least_vertex_energy(q, vertex),
            )
        })
    }

    /// The weight of a state, e^(−β·(its [energy](Self::energy) − the [floor](Self::energy_floor))).
    ///
    /// # Panics
    /// If `spins` does not list every vertex.
    pub fn weight<W: Weight>(&self, spins: &[Spin]) -> W {
        self.graph.check_state(spins);
        let edges = self.graph.edges().iter().enumerate();
        let broken = edges.filter(|&(edge, &[a, b])| !self.is_satisfied(edge, spins[a], spins[b]));
        let in_field = spins.iter().enumerate().take(if self.has_fields() { spins.len() } else { 0 });
        product(broken.map(|(edge, _)| self.w(edge)).chain(in_field.map(|(u, &spin)| self.field(u, spin))))
    }

    /// Writes q `weights` in proportion to the law of the spin at `vertex` given the other `spins`. However cold the
    /// law, they do not all underflow.
    ///
    /// # Panics
    /// If `spins` does not list every vertex.
    pub fn conditional<W: Weight>(&self, vertex: usize, spins: &[Spin], weights: &mut [W]) {
        let weigh = |spin| {
            let mut product = Product::one();
            product.multiply(self.field(vertex, spin));
            let broken =
                self.graph.incident(vertex).filter(|&(v, edge)| !self.is_satisfied(edge, spin, spins[v]));
            broken.for_each(|(_, edge)| product.multiply(self.w(edge)));
            product
        };
        Product::write_in_proportion(&(0..self.q).map(weigh).collect::<Vec<_>>(), weights);
    }

    /// H, in the model's convention.
    ///
    /// # Panics
    /// If `spins` does not list every vertex.
    pub fn energy(&self, spins: &[Spin]) -> f64 {
        self.graph.check_state(spins);
        let hamiltonian = self.model.hamiltonian();
        self.total(
            |j, [a, b]| hamiltonian.edge_energy(j, spins[a] == spins[b]),
            |u| hamiltonian.vertex_energy(self.q, u, spins[u]),
        )
    }

    /// The energy that a state would have if it satisfied every edge and followed every field.
    pub fn energy_floor(&self) -> f64 {
        let hamiltonian = self.model.hamiltonian();
        self.total(
            |j, _| hamiltonian.edge_energy(j, j >= 0.0),
            |u| hamiltonian.least_vertex_energy(self.q, u),
        )
    }

    fn total(&self, of_edge: impl Fn(f64, [usize; 2]) -> f64, of_vertex: impl Fn(usize) -> f64) -> f64 {
        let (hamiltonian, edges) = (self.model.hamiltonian(), self.graph.edges().iter().enumerate());
        let in_field = 0..if self.has_fields() { self.graph.vertices() } else { 0 };
        let terms = edges.map(|(edge, &ends)| of_edge(hamiltonian.coupling(edge), ends));
        terms.chain(in_field.map(of_vertex)).fold(0.0, |total, term| total + term)
    }

    /// qⁿ, if it fits a `usize`.
    pub fn state_count(&self) -> Option<usize> {
        self.q.checked_pow(self.graph.free().len().try_into().ok()?)
    }

    /// qⁿ, or a refusal if that is over `limit`.
    pub(crate) fn state_count_within(&self, limit: usize) -> Result<usize> {
        let (q, n, size) =
            (self.q, self.graph.free().len(), self.graph.vertices() + self.graph.edges().len());
        // Each state is written out and weighed in full.
        let limit = limit.min(limits::LISTING_WORK as usize / size);
        self.state_count().filter(|&count| count <= limit).ok_or_else(|| {
            Error::TooLarge(format!("the model has {q}^{n} states, and at most {limit} can be listed here"))
        })
    }

    /// The state numbered `index`. State 0 has spin 0 on every free vertex.
    ///
    /// # Panics
    /// If `index` is not below qⁿ.
    pub fn state(&self, mut index: usize) -> Vec<Spin> {
        let mut spins: Vec<_> = (0..self.graph.vertices()).map(|u| self.graph.pin(u).unwrap_or(0)).collect();
        for &u in self.graph.free().iter().rev() {
            (spins[u], index) = (index % self.q, index / self.q);
        }
        assert!(index == 0, "there are only {}^{} states", self.q, self.graph.free().len());
        spins
    }

    /// The number of the state `spins`.
    ///
    /// # Panics
    /// If `spins` does not list every vertex, if a free vertex's spin is not below q, or if the number does not fit
    /// a `usize`. It fits whenever [`Potts::state_count`] does.
    pub fn index(&self, spins: &[Spin]) -> usize {
        self.graph.check_state(spins);
        self.number(self.graph.free(), spins)
    }

    /// The spins of `vertices`, read as a number in base q.
    pub(crate) fn number(&self, vertices: &[usize], spins: &[Spin]) -> usize {
        let append = |index: usize, &u: &usize| {
            assert!(spins[u] < self.q, "spin {} is out of range for q = {}", spins[u], self.q);
            index.checked_mul(self.q)?.checked_add(spins[u])
        };
        vertices.iter().try_fold(0, append).expect("the number of this state does not fit a usize")
    }

    /// Every state, in order.
    pub fn states(&self) -> Result<impl Iterator<Item = Vec<Spin>>> {
        Ok((0..self.state_count_within(limits::LISTED_STATES)?).map(|index| self.state(index)))
    }

    /// The number of edges whose ends differ.
    ///
    /// # Panics
    /// If `spins` does not list every vertex.
    pub fn disagreeing(&self, spins: &[Spin]) -> usize {
        self.graph.edges().len() - self.graph.agreeing(spins)
    }

    /// The [`weight`](Self::weight) of every state, in order. In the paper's model their sum is Z.
    pub fn weights<W: Weight>(&self) -> Result<Vec<W>> {
        if !self.is_uniform() {
            return Ok(self.states()?.map(|spins| self.weight(&spins)).collect());
        }
        let counts: Vec<_> = self.states()?.map(|spins| self.disagreeing(&spins)).collect();
        let w = powers(&self.coupling().w::<W>(), counts.iter().copied().max().unwrap_or(0));
        Ok(counts.into_iter().map(|count| w[count].clone()).collect())
    }

    /// μ, state by state. Cold weights underflow in `f64`: ask for [`Wide`](crate::numeric::Wide) and convert.
    pub fn law<W: Weight>(&self) -> Result<Vec<W>> {
        let weights = self.weights::<W>()?;
        let z = sum(weights.iter().cloned());
        Ok(weights.into_iter().map(|weight| weight / &z).collect())
    }

    /// The law of the free vertices `inside`, given `spins` everywhere else. They keep their numbers.
    pub(crate) fn given(&self, inside: &[usize], spins: &[Spin]) -> Result<Self> {
        let pinned: Vec<_> = spins.iter().copied().enumerate().filter(|(u, _)| !inside.contains(u)).collect();
        let touches = |edge: &usize| self.graph.edges()[*edge].iter().any(|end| inside.contains(end));
        let kept: Vec<_> = (0..self.graph.edges().len()).filter(touches).collect();
        let graph =
            Graph::new(spins.len(), kept.iter().map(|&edge| self.graph.edges()[edge]).collect(), &pinned)?;
        // The edges that are left may be alike, and a common weight is rounded in another way.
        let bonds = kept.iter().filter_map(|&edge| self.bonds.get(edge).copied()).collect();
        let hamiltonian = self.model.hamiltonian().on_edges(kept);
        Ok(Self { bonds, ..self.model.with_parts(graph, hamiltonian)?.potts()? })
    }
}
