//! SW on any tree with pins: where to root it, and what it costs.

use super::subtree::{DENSE_STATES, Law, SubtreeKernel, Vertex, log_weights};
use crate::Result;
use crate::matrix_free::bonds::{Bonds, End};
use crate::matrix_free::operator::{Cost, Operator, Representation, transpose};
use crate::model::UnionFind;
use crate::numeric::Lanczos;

/// A vertex and what hangs from it.
#[derive(Debug)]
pub(in crate::matrix_free) struct TreeKernel {
    vertex: usize,
    pub(super) law: Law,
    /// The strength of the bond to the pins of each spin.
    pub(super) pins: Vec<f64>,
    pub(super) children: Vec<Self>,
}

impl TreeKernel {
    /// The tree that the free vertices form, if they do. Work grows by q + 1 with each level, and the kernel does
    /// not depend on the root, so the cheapest root is taken.
    pub fn new(bonds: &Bonds) -> Option<Self> {
        Self::rootings(bonds).min_by(|a, b| a.work().total_cmp(&b.work()))
    }

    /// The tree from each of its vertices.
    pub(super) fn rootings(bonds: &Bonds) -> impl Iterator<Item = Self> {
        let (n, mut joined) = (bonds.vertices, UnionFind::new(bonds.vertices));
        let acyclic = bonds.list.iter().all(|bond| match bond.to {
            End::Free(to) => joined.join(bond.from, to),
            End::Pin(_) => true,
        });
        let is_small_tree = acyclic && joined.count() == 1 && bonds.q.checked_pow(n as u32).is_some();
        let roots = if is_small_tree && !bonds.has_fields() && !bonds.has_negative() { 0..n } else { 0..0 };
        roots.map(|root| Self::hung(bonds, root, root, 0.0))
    }

    fn hung(bonds: &Bonds, vertex: usize, parent: usize, strength: f64) -> Self {
        let mut tree =
            Self { vertex, law: Law::new(bonds.q, strength), pins: vec![0.0; bonds.q], children: Vec::new() };
        for bond in bonds.at(vertex) {
            match bond.to {
                End::Pin(spin) => tree.pins[spin] = bond.strength,
                End::Free(child) if child != parent => {
                    tree.children.push(Self::hung(bonds, child, vertex, bond.strength))
                }
                End::Free(_) => {}
            }
        }
        tree
    }

    /// The vertices in the order of a vector's axes, the slowest first.
    fn axes(&self) -> Vec<usize> {
        [self.vertex].into_iter().chain(self.children.iter().flat_map(Self::axes)).collect()
    }

    pub(super) fn states(&self) -> f64 {
        self.law.q as f64 * self.children.iter().map(Self::states).product::<f64>()
    }

    /// The work of all children, for each entry of a vector.
    fn work(&self) -> f64 {
        let q = self.law.q as f64;
        // A child with nearly all the states leaves too few columns to fill the registers and the cores.
        let idle = |child: &Self| (32.0 * q * child.states() / self.states()).clamp(1.0, 4.0);
        self.children.iter().map(|child| child.work_as_child() * idle(child)).sum()
    }

    fn work_as_child(&self) -> f64 {
        SubtreeKernel::work(
            self.law.q as f64,
            self.states(),
            self.children.iter().map(Self::work_as_child).sum(),
        )
    }

    /// A bound on the bytes of the matrices written out below this vertex.
    fn written_out(&self) -> f64 {
        let q = self.law.q as f64;
        let own =
            if self.law.q <= DENSE_STATES { 16.0 * (q * q + q) * (DENSE_STATES as f64).powi(2) } else { 0.0 };
        self.children.iter().map(|child| own + child.written_out()).sum()
    }

    fn with_children<T>(&self, build: impl Fn(Law, &[f64], &[&SubtreeKernel]) -> T) -> T {
        let children: Vec<_> = self.children.iter().map(Self::subtree).collect();
        build(self.law, &self.pins, &children.iter().collect::<Vec<_>>())
    }

    pub(super) fn subtree(&self) -> SubtreeKernel {
        self.with_children(SubtreeKernel::above)
    }
}

/// The cost of a run on a root with `states` states, whose children take `work` for each entry.
pub(super) fn cost_at_root(q: usize, states: f64, work: f64) -> Cost {
    // Two buffers hold a vector each, and strips in cache take a small share.
    let q = q as f64;
    let step = states * (1.2e-11 * (q + 1.0) * (work + 1.0) + 2e-9) + 3e-8 * q * q;
    Cost { bytes: 8.0 * (Lanczos::VECTORS + 2.25) * states, seconds: Cost::SW_STEPS * step }
}

impl Representation for TreeKernel {
    fn cost(&self) -> Cost {
        let cost = cost_at_root(self.law.q, self.states(), self.work());
        Cost { bytes: cost.bytes + self.written_out(), ..cost }
    }

    fn operator(&self) -> Result<Operator<'_>> {
        let (root, log_weights) = self.with_children(|law, pins, children| {
            (Vertex::new(law, pins, children), log_weights(law, pins, children))
        });
        Ok(Operator::new(log_weights, root.into_kernel()))
    }

    fn in_order(&self, vector: Vec<f64>) -> Vec<f64> {
        let (axes, mut ordered) = (self.axes(), vec![0.0; vector.len()]);
        transpose(self.law.q, (&vector, &axes), (&mut ordered, &Vec::from_iter(0..axes.len())), |_, new| new);
        ordered
    }
}
