//! Finite multigraphs with pinned vertices.

use std::sync::OnceLock;

use super::Lattice;
use crate::error::ensure;
use crate::{Result, limits};

/// A spin, in `0..q`.
pub type Spin = usize;

/// A multigraph in which some vertices are pinned to a spin and at least one is free.
#[derive(Clone, Debug)]
pub struct Graph {
    edges: Vec<[usize; 2]>,
    pins: Vec<Option<u32>>,
    free: Vec<usize>,
    /// The neighbours of `u` are `adjacent[starts[u]..starts[u + 1]]`.
    starts: Vec<u32>,
    adjacent: Vec<u32>,
    /// The edge behind each entry of `adjacent`. Uniform models never ask for it.
    adjacent_edges: OnceLock<Vec<u32>>,
    lattice: Option<Lattice>,
    /// The name of each vertex, unless their numbers say as much.
    names: Vec<String>,
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        (&self.edges, &self.pins, self.lattice) == (&other.edges, &other.pins, other.lattice)
    }
}

impl From<Lattice> for Graph {
    fn from(lattice: Lattice) -> Self {
        Self { lattice: Some(lattice), ..Self::linked(lattice.edges(), vec![None; lattice.vertices()]) }
    }
}

impl Graph {
    /// A graph on `0..vertices`, with `pinned` as pairs of a vertex and its spin. Loops and parallel
    /// edges are allowed.
    pub fn new(vertices: usize, edges: Vec<[usize; 2]>, pinned: &[(usize, Spin)]) -> Result<Self> {
        ensure!(
            vertices.max(edges.len()) <= limits::GRAPH_SIZE,
            TooLarge,
            "a graph has at most {} vertices and as many edges",
            limits::GRAPH_SIZE
        );
        for &[a, b] in &edges {
            ensure!(a.max(b) < vertices, Invalid, "edge [{a}, {b}] names a vertex outside 0..{vertices}");
        }
        let mut pins = vec![None; vertices];
        for &(vertex, spin) in pinned {
            ensure!(vertex < vertices, Invalid, "pinned vertex {vertex} is outside 0..{vertices}");
            ensure!(spin < limits::Q, Invalid, "pinned spin {spin} is out of range");
            ensure!(pins[vertex].replace(spin as u32).is_none(), Invalid, "vertex {vertex} is pinned twice");
        }
        ensure!(pins.contains(&None), Invalid, "the graph needs at least one free vertex");
        Ok(Self::linked(edges, pins))
    }

    /// Lists the neighbours of each vertex, in the order of the edges.
    fn linked(edges: Vec<[usize; 2]>, pins: Vec<Option<u32>>) -> Self {
        let vertices = pins.len();
        let free = (0..vertices).filter(|&u| pins[u].is_none()).collect();
        let arcs = || edges.iter().filter(|[a, b]| a != b).flat_map(|&[a, b]| [(a, b), (b, a)]);
        let mut starts = vec![0u32; vertices + 1];
        arcs().for_each(|(from, _)| starts[from] += 1);
        (0..vertices).for_each(|u| starts[u + 1] += starts[u]);
        let mut adjacent = vec![0; starts[vertices] as usize];
        for (from, to) in arcs().rev() {
            starts[from] -= 1;
            adjacent[starts[from] as usize] = to as u32;
        }
        Self {
            edges,
            pins,
            free,
            starts,
            adjacent,
            adjacent_edges: OnceLock::new(),
            lattice: None,
            names: Vec::new(),
        }
    }

    /// Keeps the names by which the columns of samples may be labelled. Whole numbers in order need no keeping.
    pub(super) fn named(self, names: &[String]) -> Self {
        let numbers: Option<Vec<i64>> = names.iter().map(|name| name.parse().ok()).collect();
        if numbers.is_some_and(|numbers| numbers.is_sorted()) {
            self
        } else {
            Self { names: names.into(), ..self }
        }
    }

    /// The names of the vertices, or none.
    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    /// The complete graph on `n` free vertices.
    pub fn complete(n: usize) -> Result<Self> {
        ensure!(
            n.saturating_mul(n) / 2 <= limits::GRAPH_SIZE,
            TooLarge,
            "the complete graph on {n} vertices is too large"
        );
        Self::new(n, (0..n).flat_map(|a| (a + 1..n).map(move |b| [a, b])).collect(), &[])
    }

    /// The number of vertices, pinned ones too.
    pub fn vertices(&self) -> usize {
        self.pins.len()
    }

    /// The edges, in the order given.
    pub fn edges(&self) -> &[[usize; 2]] {
        &self.edges
    }

    /// The free vertices, in increasing order.
    pub fn free(&self) -> &[usize] {
        &self.free
    }

    /// The spin that `vertex` is pinned to, if any.
    ///
    /// # Panics
    /// If the graph has no such vertex.
    #[inline]
    pub fn pin(&self, vertex: usize) -> Option<Spin> {
        self.pins[vertex].map(|spin| spin as Spin)
    }

    /// The pinned vertices with their spins.
    pub fn pinned(&self) -> impl Iterator<Item = (usize, Spin)> {
        (0..self.vertices()).filter_map(|u| Some((u, self.pin(u)?)))
    }

    /// The other end of each edge at `vertex`. Loops are left out, since they always agree.
    ///
    /// # Panics
    /// If the graph has no such vertex.
    #[inline]
    pub fn neighbours(&self, vertex: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.adjacent[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
            .iter()
            .map(|&u| u as usize)
    }

    /// The [`neighbours`](Self::neighbours) of `vertex`, each with the number of the edge that leads to it.
    ///
    /// # Panics
    /// If the graph has no such vertex.
    #[inline]
    pub fn incident(&self, vertex: usize) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        let edges = self.adjacent_edges.get_or_init(|| {
            let (mut next, mut numbers) = (self.starts.clone(), vec![0; self.adjacent.len()]);
            for (ends, edge) in self.edges.iter().zip(0..).filter(|([a, b], _)| a != b) {
                for &end in ends {
                    numbers[next[end] as usize] = edge;
                    next[end] += 1;
                }
            }
            numbers
        });
        self.neighbours(vertex).zip(edges[self.starts[vertex] as usize..].iter().map(|&edge| edge as usize))
    }

    /// The lattice that this graph was made from, if it was.
    pub fn lattice(&self) -> Option<&Lattice> {
        self.lattice.as_ref()
    }

    /// The number of edges whose ends have the same spin in `spins`.
    ///
    /// # Panics
    /// If `spins` does not list every vertex, pinned ones too.
    pub fn agreeing(&self, spins: &[Spin]) -> usize {
        self.check_state(spins);
        self.edges.iter().filter(|&&[a, b]| spins[a] == spins[b]).count()
    }

    /// Panics unless `spins` has an entry for each vertex.
    #[inline]
    #[track_caller]
    pub(crate) fn check_state(&self, spins: &[Spin]) {
        assert!(
            spins.len() == self.vertices(),
            "a state lists {} spins for {} vertices",
            spins.len(),
            self.vertices()
        );
    }
}
