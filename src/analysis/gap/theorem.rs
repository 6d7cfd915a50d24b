//! The paper's proof of Theorem 1, run with numbers.

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::Result;
use crate::numeric::{Figure, Interval, Weight, Wide};

/// The numbers behind gap(SW) ≥ γδ/(2(ℓ+1)), where δ = 1 − 2(ℓ+1)·VM(ℓ).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proof {
    /// The depth of the tiles.
    pub ell: usize,
    /// An upper bound on VM(ℓ).
    pub vm: Wide,
    /// A lower bound on the gap of SW on a tile, whatever its neighbours' spins.
    pub gamma: Wide,
}

/// δ = 1 − 2(ℓ+1)·VM(ℓ), if that is surely positive.
pub(crate) fn delta(vm: impl Into<Interval>, ell: usize) -> Option<Interval> {
    Some(Interval::one() - Interval::whole(2 * (ell + 1)) * vm.into())
        .filter(|delta| delta.lower() > Wide::ZERO)
}

impl Proof {
    /// The lower bound on the gap.
    pub fn bound(&self) -> Wide {
        let bound = |delta| Interval::from(self.gamma) * delta / Interval::whole(2 * (self.ell + 1));
        delta(self.vm, self.ell).map_or(Wide::ZERO, |delta| bound(delta).lower())
    }
}

impl Serialize for Proof {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (vm, [gamma, lower]) = (Figure::AtMost(self.vm), [self.gamma, self.bound()].map(Figure::AtLeast));
        json!({"ell": self.ell, "vm": vm, "gamma": gamma, "lower": lower}).serialize(serializer)
    }
}

/// The best proof with tiles of up to `deepest` levels, or why there is none.
///
/// `vm` bounds VM(ℓ) from above, where that is in reach, and `gamma` bounds γ from below. `hope` is a cheap guess at γ,
/// given that of the best proof so far.
pub(super) fn best_proof(
    deepest: usize,
    mut vm: impl FnMut(usize) -> Result<Option<Wide>>,
    gamma: impl Fn(usize) -> Result<Wide>,
    hope: impl Fn(usize, Wide) -> Wide,
) -> Result<Result<Proof, String>> {
    let (mut best, mut last) = (None::<Proof>, None);
    for ell in 1..=deepest {
        // Deeper tiles are slower tiles, so the search ends when even δ = 1 could not win.
        if best.is_some_and(|best| hope(ell, best.gamma) / Wide::whole(2 * (ell + 1)) <= best.bound()) {
            break;
        }
        let Some(vm) = vm(ell)? else { break };
        last = Some((ell, Figure::AtMost(vm)));
        if delta(vm, ell).is_some() {
            let proof = Proof { ell, vm, gamma: gamma(ell)? };
            best = best.filter(|best| best.bound() >= proof.bound()).or(Some(proof));
        }
    }
    Ok(best.ok_or_else(|| match last {
        Some((ell, vm)) => format!("no ℓ in reach has 2(ℓ+1)·VM(ℓ) < 1; the last is VM({ell}) = {vm:.4}"),
        None => "VM(1) is out of reach".into(),
    }))
}
