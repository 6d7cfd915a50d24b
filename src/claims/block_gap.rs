//! What `tiled-gap` and `subtree-gap` share: the gap of a block dynamics, times its number of blocks, is at
//! least κ at every height.

use super::prelude::*;
use crate::tree::{Classes, Rate, block_gap_from_above, variance_mixing};

/// States up to which the gap itself is found.
pub(super) const STATES: usize = 4096;

/// Tall trees, each with an ℓ at which κ is positive.
pub(super) fn listed() -> Result<Vec<Case>> {
    at_ells(&[
        (1, (2, 128, 2, 0.6, "free")),
        (2, (2, 48, 2, 1.0, "mono")),
        (3, (2, 48, 2, 1.2, "mono")),
        (1, (2, 48, 2, 2.5, "mono")),
        (2, (2, 48, 3, 1.0, "repeat:0,1")),
        (2, (2, 48, 3, 2.0, "mono")),
        (2, (3, 32, 2, 0.7, "repeat:0,1")),
    ])
}

pub(super) fn deep() -> Result<Vec<Case>> {
    at_ells(&[
        (3, (2, 256, 2, 1.1, "mono")),
        (3, (2, 128, 2, 1.05, "repeat:0,0,1")),
        (2, (2, 128, 5, 1.2, "repeat:0,1")),
        (2, (3, 128, 2, 0.7, "free")),
        (1, (4, 128, 3, 0.5, "repeat:0,1,2")),
    ])
}

type Tree<'a> = (usize, usize, usize, f64, &'a str);

fn at_ells(cases: &[(usize, Tree)]) -> Result<Vec<Case>> {
    cases.iter().map(|&(ell, tree)| Ok(Case { ell: Some(ell), ..trees(&[tree])?.remove(0) })).collect()
}

/// κ = (√(1 − VM) − √(ℓ·VM))², if (ℓ+1)·VM < 1.
pub(super) fn kappa(vm: Interval, ell: usize) -> Option<Interval> {
    Some(Rate::at_every_exponent(vm.upper()).tile_share(ell))
        .filter(|share| !share.is_zero())
        .map(Interval::from)
}

/// The claim on a tree too large for the gap itself, with the κ of `held_to`. A test function that grew slower with the
/// height would refute it.
pub(super) fn on_tall_tree(model: &Model, held_to: &Model, blocks: &Blocks) -> Result<Outcome> {
    let ell = blocks.ell().unwrap_or(1);
    let Some(share) = kappa(variance_mixing(&Classes::new(held_to)?, ell, 2.0)?, ell) else {
        return Ok(Outcome::Vacuous);
    };
    let upper = block_gap_from_above(&Classes::new(model)?, blocks)?;
    assume!(upper.is_finite());
    Ok(Outcome::at_most(
        share,
        upper.into(),
        format_args!("κ ≤ the upper bound on the scaled gap of {blocks}"),
    ))
}

/// A tree past Kesten-Stigum, held to the κ of a warm one.
pub(super) fn too_cold(boundary: Boundary, blocks: &Blocks) -> Result<Outcome> {
    let model = Model::tree(2, 48, 2, 2.0, boundary)?;
    on_tall_tree(&model, &model.with_beta(1.0)?, blocks)
}
