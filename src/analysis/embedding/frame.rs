//! The sizes of a tree that imitates a graph, and what follows from them alone.

use crate::Result;
use crate::model::{Boundary, CompleteTree, Coupling};
use crate::numeric::{Interval, Rational, Weight};

/// Each of the graph's `links` edges has a subtree of its own. There a *stem* leads down to a vertex, from which two
/// *legs* lead to the boundary. The legs are the path that stands in for the edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub arity: usize,
    /// m.
    pub links: usize,
    /// k, the edges of a stem.
    pub stem: usize,
    /// The edges of a leg: L/2.
    pub leg: usize,
}

/// The coupling of one edge that acts as a path of two legs does: θ̂ = θ^L.
pub(super) fn in_series(coupling: &Coupling, q: &Rational, leg: usize) -> Result<Coupling> {
    let theta = coupling.theta(q).power(2 * leg);
    Coupling::from_v(&(q * &theta / (Rational::ONE - theta)))
}

impl Frame {
    /// The tree, as yet without its wiring.
    pub(super) fn tree(&self) -> Result<CompleteTree> {
        let above = (0..).find(|&depth| self.arity.saturating_pow(depth) >= self.links).unwrap_or(0) as usize;
        CompleteTree::new(self.arity, (above + self.leg - 1).saturating_add(self.stem), Boundary::Wired)
    }

    /// Lm, the edges of all the paths.
    pub fn path_edges(&self) -> usize {
        2 * self.leg * self.links
    }

    /// ε = m·q·θ^k, a bound on the chance that some stem is wholly open.
    pub fn leak<W: Weight>(&self, coupling: &Coupling, q: &W) -> W {
        W::whole(self.links) * q * coupling.theta(q).power(self.stem)
    }

    /// K = (1 + (q − 1)θ^k)^m, the most by which the stems distort the law of the paths.
    pub fn distortion<W: Weight>(&self, coupling: &Coupling, q: &W) -> W {
        (W::one() + (q.clone() - W::one()) * coupling.theta(q).power(self.stem)).power(self.links)
    }

    /// The bound on the heat bath's gap on the tree, over that on the paths alone: K·Lm/M.
    pub fn slowdown(&self, coupling: &Coupling, q: &Rational) -> Result<Interval> {
        let share = Interval::whole(self.path_edges()) / Interval::from(&self.tree()?.edges());
        Ok(self.distortion(coupling, &Interval::from(q)) * share)
    }
}
