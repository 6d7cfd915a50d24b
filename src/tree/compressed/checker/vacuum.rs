//! The few numbers of a message that must be exact.
//!
//! An error in them would be multiplied by d at each level. So they have a recursion of their own, without
//! subtraction and with more bits than the 2¹⁰⁰⁰ leaves of the largest tree can use up.

use crate::model::{Coupling, Spin};
use crate::numeric::{Ball, Enclosure, Interval, Weight, Wide, sum};

type Exact = Ball<1200>;

/// The Gibbs weight of a subtree, up to a factor, by the spin of its top and by whether SW's percolation
/// then joins the top to a pin.
#[derive(Clone, Debug)]
pub(super) struct Vacuum {
    /// With the top's cluster unpinned, which is the same for every spin.
    unpinned: Exact,
    /// With it pinned.
    pinned: Vec<Exact>,
}

impl Vacuum {
    /// A vertex alone.
    pub fn vertex(q: usize) -> Self {
        Self { unpinned: Exact::one(), pinned: vec![Exact::zero(); q] }
    }

    /// A vertex with one edge, to a pin.
    pub fn pin(q: usize, spin: Spin, coupling: &Coupling) -> Self {
        let mut vacuum = Self { unpinned: coupling.w(), ..Self::vertex(q) };
        vacuum.pinned[spin] = coupling.p();
        vacuum
    }

    fn weight(&self, spin: Spin) -> Exact {
        self.pinned[spin].clone() + &self.unpinned
    }

    fn weights(&self) -> impl Iterator<Item = Exact> {
        (0..self.pinned.len()).map(|spin| self.weight(spin))
    }

    fn normalised(self) -> Self {
        let scale = Exact::from(Wide::ONE / sum(self.weights()).approx());
        let pinned = self.pinned.into_iter().map(|weight| weight * &scale).collect();
        Self { unpinned: self.unpinned * &scale, pinned }
    }

    /// The same for a new top, with an edge down to this one.
    pub fn lifted(&self, coupling: &Coupling) -> Self {
        let (p, w) = (coupling.p::<Exact>(), coupling.w::<Exact>());
        let pinned = self.pinned.iter().map(|weight| p.clone() * weight).collect();
        Self { unpinned: p * &self.unpinned + w * sum(self.weights()), pinned }.normalised()
    }

    /// The same for two subtrees that share their top.
    pub fn merged(&self, other: &Self) -> Self {
        let pinned = |spin| sum(self.ways_to_pin(other, spin));
        Self {
            unpinned: self.unpinned.clone() * &other.unpinned,
            pinned: (0..self.pinned.len()).map(pinned).collect(),
        }
        .normalised()
    }

    /// The weights with which a shared top is pinned through this subtree only, the other only, and both.
    fn ways_to_pin(&self, other: &Self, spin: Spin) -> [Exact; 3] {
        let (own, others) = (self.pinned[spin].clone(), other.pinned[spin].clone());
        [own.clone() * &other.unpinned, others.clone() * &self.unpinned, own * others]
    }

    /// The square roots of the chances of those three ways, or 0 where the top cannot be pinned to `spin`.
    pub fn shares(&self, other: &Self, spin: Spin) -> [Interval; 3] {
        let ways = self.ways_to_pin(other, spin).map(|way| way.enclosure());
        ways.map(|way| if way.is_zero() { way } else { (way / sum(ways)).sqrt() })
    }

    /// c and s: the square roots of the chances that the top's cluster is unpinned, and pinned, given `spin`.
    pub fn split(&self, spin: Spin) -> [Interval; 2] {
        let weight = self.weight(spin).enclosure();
        [self.unpinned.clone(), self.pinned[spin].clone()].map(|part| (part.enclosure() / weight).sqrt())
    }

    /// The law of the top's spin.
    pub fn law(&self) -> Vec<Interval> {
        let weights: Vec<_> = self.weights().map(|weight| weight.enclosure()).collect();
        let total = sum(weights.iter().copied());
        weights.into_iter().map(|weight| weight / total).collect()
    }
}
