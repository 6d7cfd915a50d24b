//! How entropy factorises on a tree, by constants that do not depend on its height. `docs/entropy.md` has the proofs,
//! in parts 3 to 5.

use super::rates::Rates;
use super::{Classes, Excess, Tree};
use crate::Result;
use crate::model::{Boundary, Coupling};
use crate::numeric::{Interval, Weight, Wide, sum};

/// The most levels of a tile. Only a coupling next to a threshold needs so many.
pub(crate) const DEEPEST_TILE: usize = 1 << 14;

/// Lower bounds on the shares of the relative entropy that parts of a tree see, each given all other spins.
#[derive(Clone, Debug)]
pub(crate) struct Factorisation {
    /// The most free children of a vertex.
    arity: usize,
    /// The most edges at a free vertex.
    degree: usize,
    /// `None` for every height.
    height: Option<usize>,
    q: usize,
    coupling: Coupling,
    edge: Rates,
}

impl Factorisation {
    /// For complete trees: of every height if none is given, and under every boundary of spins if none is.
    pub fn complete(
        arity: usize,
        height: Option<usize>,
        q: usize,
        coupling: &Coupling,
        boundary: Option<&Boundary>,
    ) -> Self {
        let edge = match boundary {
            Some(Boundary::Free) => Rates::one_colour_edge(q, coupling, Wide::ONE),
            Some(boundary) if boundary.is_one_colour() => {
                let excess = Excess::mono(arity, q, coupling).at_and_above(0);
                Rates::one_colour_edge(q, coupling, (Interval::one() + excess).lower().max(Wide::ONE))
            }
            _ => Rates::edge(coupling),
        };
        Self { arity, degree: arity + 1, height, q, coupling: coupling.clone(), edge }
    }

    pub fn of(tree: &Tree) -> Result<Self> {
        let (q, coupling, height) = (tree.spins()?, tree.coupling(), Some(tree.height()));
        if let Some(complete) = tree.complete_tree() {
            return Ok(Self::complete(complete.arity(), height, q, coupling, Some(complete.boundary())));
        }
        let (classes, mut arity, mut degree) = (Classes::new(tree)?, 0, 0);
        for class in classes.iter() {
            let children: usize = class.children().map(|child| child.1).sum();
            arity = arity.max(children);
            degree = degree.max(children + class.pin_count() + usize::from(class.depth > 0));
        }
        let edge = match classes.pinned_spins().len() {
            0 | 1 => Rates::one_colour_edge(q, coupling, Wide::ONE),
            _ => Rates::edge(coupling),
        };
        Ok(Self { arity, degree, height, q, coupling: coupling.clone(), edge })
    }

    /// The same for trees like these of every height.
    pub fn at_every_height(self) -> Self {
        Self { height: None, ..self }
    }

    /// Each ℓ from 1, with the rates from a vertex to the spins ℓ levels under it, for as long as they fall.
    pub fn rates(&self) -> impl Iterator<Item = (usize, Rates)> {
        let deepest = self.height.map_or(DEEPEST_TILE, |height| height.min(DEEPEST_TILE));
        let mut least = None;
        let falls = move |(_, rates): &(usize, Rates)| {
            let ceiling = least.replace(rates.clone());
            ceiling
                .is_none_or(|ceiling: Rates| rates.iter().zip(ceiling.iter()).any(|(new, old)| new.r < old.r))
        };
        (1..=deepest).zip(self.edge.by_distance(self.arity)).take_while(falls)
    }

    /// κ: what the ℓ + 1 tiled blocks see together, and so do the blocks B(u,ℓ).
    pub fn tiles(&self, ell: usize) -> Wide {
        match self.height {
            Some(height) if ell > height => Wide::ONE,
            // A rate across fewer levels holds across more.
            _ => self.rates().take(ell).last().map_or(Wide::ZERO, |(_, rates)| rates.tile_share(ell)),
        }
    }

    /// What the even and the odd levels see of all that the tiles of `ell` levels do.
    pub fn peeled(&self, ell: usize) -> Interval {
        let (one, w) = (Interval::one(), self.coupling.w::<Interval>());
        // 1 − r₁, which subtraction would lose in the cold.
        let lost = (Interval::whole(4) * w / (one + w).square()).power(self.arity);
        let cost = (one + (one - lost).max(Interval::zero()).sqrt()) / lost;
        let levels =
            (0..ell).map(|k| cost.power((k + 1).min(ell - 1)) * Interval::whole((ell + 1 - k).div_ceil(2)));
        one / sum(levels)
    }

    /// ε: what the even and the odd levels see together. It is 0 if the rates do not fall far enough.
    pub fn even_odd(&self) -> Wide {
        let whole_tree = self.height.filter(|&height| height < DEEPEST_TILE);
        let mut best = whole_tree.map_or(Wide::ZERO, |height| self.peeled(height + 1).lower());
        for (ell, share) in
            self.rates().map(|(ell, rates)| (ell, rates.tile_share(ell))).filter(|tile| !tile.1.is_zero())
        {
            // Deeper tiles cost more, so the search ends when even κ = 1 could not win.
            let peeled = self.peeled(ell);
            if peeled.lower() <= best {
                break;
            }
            best = best.max((peeled * Interval::from(share)).lower());
        }
        best
    }

    /// γ₁: the share of one vertex's entropy that its kept edges do not show, whatever its neighbours' spins.
    pub fn vertex(&self) -> Wide {
        let (one, others) = (Interval::one(), Interval::whole(self.q - 1));
        let (agreeing, weigh) =
            (one / self.coupling.w::<Interval>(), |heavy: Interval| (one + heavy / others).ln());
        let costs =
            (0..=self.degree / 2).map(|k| agreeing.power(k) * weigh(agreeing.power(self.degree - 2 * k)));
        (weigh(one) / costs.fold(Interval::zero(), Interval::max)).lower()
    }

    /// What the single edges see together of the entropy of an edge set.
    pub fn edges(&self) -> Wide {
        let (one, two, even_odd) = (Interval::one(), Interval::whole(2), Interval::from(self.even_odd()));
        let lightest = self.coupling.p::<Interval>().min(self.coupling.w());
        let star = (two + Interval::whole(self.q).ln() - Interval::whole(self.degree) * lightest.ln())
            / Interval::from(self.vertex());
        (one / (one + two * star / even_odd)).lower().max(Wide::ZERO)
    }
}
