//! The paper's proof, run on bounds for VM and γ that do not depend on the height.

use super::{Attempt, Family, Route};
use crate::Result;
use crate::analysis::Thresholds;
use crate::analysis::gap::theorem::{Proof, best_proof};
use crate::analysis::gap::tiles::least_tile_gap;
use crate::error::within_reach;
use crate::model::Boundary;
use crate::numeric::{Figure, Interval, Weight, Wide};
use crate::tree::{Classes, DEEPEST_TILE, Percolation, TwoColours, variance_mixing_at_all_heights};

/// The most levels of a tile whose gap is computed or whose VM is enclosed. Only paths get near it.
const DEEPEST_COMPUTED: usize = 8;

/// Lower bounds on γ: SW's least gap on a tile of at most ℓ levels, whatever the spins of its neighbours.
pub(super) struct TileGaps {
    /// For ℓ = 1, 2, ….
    computed: Vec<Wide>,
    /// What one more level costs at most, as a factor.
    pub(super) per_level: Interval,
}

impl TileGaps {
    pub fn new(family: &Family) -> Result<Self> {
        // Split a tile into its top and the rest. The two-block dynamics has the gap (1 − ρ)/2, where ρ² ≤ VM(1) is
        // their squared maximal correlation, and each component is a tile of fewer levels. Now use `sw-vs-blocks`.
        let correlation = Percolation::any_boundary(family.arity, &family.coupling).reach(1).sqrt();
        let per_level = ((Interval::one() - correlation) / Interval::whole(2)).max(Interval::zero());
        let mut gaps = Self { computed: Vec::new(), per_level };
        for ell in 1..=DEEPEST_COMPUTED {
            // This tree has every tile of ℓ levels: with a parent and without, and with any spins underneath.
            let least = least_tile_gap(&Classes::new(&family.tree(ell + 1, Boundary::Mono)?)?, ell)?;
            let lesser = gaps.computed.last().map_or(least, |&last| least.max(gaps.at(ell)).min(last));
            gaps.computed.push(lesser);
        }
        Ok(gaps)
    }

    pub fn at(&self, ell: usize) -> Wide {
        let known = ell.min(self.computed.len());
        match ell - known {
            0 => self.computed[known - 1],
            more => (Interval::from(self.computed[known - 1]) * self.per_level.power(more)).lower(),
        }
    }

    fn best_proof(&self, vm: impl FnMut(usize) -> Result<Option<Wide>>) -> Result<Result<Proof, String>> {
        best_proof(DEEPEST_TILE, vm, |ell| Ok(self.at(ell)), |ell, _| self.at(ell))
    }

    /// The whole tree is a tile of h + 1 levels.
    pub fn of_whole_tree(&self, height: usize) -> Attempt {
        let lower = (height < DEEPEST_TILE).then(|| self.at(height + 1));
        positive(lower.unwrap_or(Wide::ZERO), Route::Tile)
    }
}

fn positive(lower: Wide, route: Route) -> Attempt {
    match lower > Wide::ZERO {
        true => Ok((lower, route)),
        false => Err("the bound on the gap of a tile is too small to be of use".into()),
    }
}

/// An upper bound on VM(ℓ) under `mono` at every height, if in reach. Up to ℓ = 3 it is worth waiting for.
fn mono_vm(family: &Family, ell: usize) -> Result<Option<Wide>> {
    let (of_use, seconds) = (Wide::ONE / Wide::whole(2 * (ell + 1)), if ell <= 3 { 60.0 } else { 20.0 });
    let model = (family.arity, family.q, &family.coupling);
    match ell <= DEEPEST_COMPUTED {
        true => within_reach(variance_mixing_at_all_heights(model, ell, of_use, seconds)),
        false => Ok(None),
    }
}

pub(super) fn by_messages(family: &Family, tiles: &TileGaps) -> Result<Attempt> {
    let best = tiles.best_proof(|ell| mono_vm(family, ell))?;
    Ok(best.and_then(|proof| positive(proof.bound(), Route::Messages(proof))))
}

pub(super) fn by_percolation(family: &Family, tiles: &TileGaps) -> Attempt {
    let Family { arity: d, q, coupling, .. } = family;
    let percolation = Percolation::any_boundary(*d, coupling);
    let mut reaches = percolation.reaches().skip(1).map(|reach| reach.upper());
    if let Ok(Ok(proof)) = tiles.best_proof(|_| Ok(reaches.next())) {
        return positive(proof.bound(), Route::Percolation(proof));
    }
    let has_two_colours =
        family.boundary.as_ref().is_none_or(|boundary| *boundary == Boundary::Repeat(vec![0, 1]));
    if has_two_colours && TwoColours::above(1000, *d, *q, coupling).is_some_and(|levels| levels.is_slow()) {
        return Err("the gap does tend to 0 under repeat:0,1".into());
    }
    Err(match Thresholds::new(*d, *q) {
        Ok(thresholds) if !percolation.dies_out() => {
            format!(
                "the percolation bound on VM needs β < {:.7}",
                Figure::AtLeast(thresholds.percolation().into())
            )
        }
        _ => format!("the percolation bound on VM needs tiles of over {DEEPEST_TILE} levels"),
    })
}

/// The routes to the gap of `tiled:ℓ`, which redraws each tile whole, so that γ is 1.
pub(super) fn tiled(family: &Family, ell: usize) -> Result<Vec<Attempt>> {
    let attempt = |vm: Wide, route: fn(Proof) -> Route| {
        let proof = Proof { ell, vm, gamma: Wide::ONE };
        let (name, vm, parts) = (route(proof), Figure::AtMost(vm), 2 * (ell + 1));
        positive(proof.bound(), name)
            .map_err(|_| format!("VM({ell}) ≤ {vm:.4}, by {name}, is not below 1/{parts}"))
    };
    let percolation = match family.boundary {
        Some(Boundary::Free) => Percolation::free(family.arity, family.q, &family.coupling),
        _ => Percolation::any_boundary(family.arity, &family.coupling),
    };
    // No spin lies ℓ levels under a vertex of a shorter tree.
    let is_short = family.height.is_some_and(|height| height < ell);
    let reach = if is_short { Wide::ZERO } else { percolation.reach(ell).upper() };
    let by_messages = if family.is_mono() { mono_vm(family, ell)? } else { None };
    Ok(by_messages
        .map(|vm| attempt(vm, Route::Messages))
        .into_iter()
        .chain([attempt(reach, Route::Percolation)])
        .collect())
}
