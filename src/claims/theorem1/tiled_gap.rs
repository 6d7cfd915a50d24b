//! Spatial mixing gives the tiled blocks a gap.

use crate::claims::block_gap::{self, STATES, kappa, on_tall_tree, too_cold};
use crate::claims::prelude::*;
use crate::dense::level_joints;

pub(super) static CLAIM: Claim = Claim {
    id: "tiled-gap",
    result: "Theorem 10",
    statement: "If ℓ ≤ h and r = PVM(ℓ) is under 1/(ℓ+1), the gap of `tiled:ℓ` is at least κ/(ℓ+1), with κ = (√(1 − r) − √(ℓr))². \
                That is at least the paper's δ/(2(ℓ+1)), where δ = 1 − 2(ℓ+1)r. On tall trees it is compared with the upper bound \
                from the best per-level count.",
    rests_on: &["tiling", "vm-pvm"],
    proves: "On every tree, for every ℓ with (ℓ+1)·VM(ℓ) < 1.",
    shows: "Neither the gap on small trees nor a test function on tall ones falls below that bound.",
    listed: block_gap::listed,
    deep: block_gap::deep,
    drawn: Some(|| with_ell(Models::trees().min_height(1).max_states(128))),
    check: |case, _| match within(&case.model, &Chain::Sw, STATES) {
        Ok(()) => Ok(every(ells(case), |ell| check(&case.model, ell, Blocks::Tiled(ell), 1.0))?.aside()),
        Err(_) => every(ells(case), |ell| on_tall_tree(&case.model, &case.model, &Blocks::Tiled(ell))),
    },
    controls: &[
        ("the free tree past Kesten-Stigum, held to the κ of β = 1", |_| {
            too_cold(Boundary::Free, &Blocks::Tiled(2))
        }),
        ("Glauber in place of the tiled blocks", |_| check(&warm()?, 1, Blocks::Sites, 1.0)),
        ("the bound, raised just past the binary tree of height 2", |_| {
            just_past(|factor| check(&warm()?, 1, Blocks::Tiled(1), factor))
        }),
    ],
    ..Claim::PAPER
};

fn warm() -> Result<Model> {
    Model::tree(2, 2, 2, 0.4, Boundary::Mono)
}

fn check(model: &Model, ell: usize, blocks: Blocks, factor: f64) -> Result<Outcome> {
    let Some(share) = kappa(pvm(&level_joints(&model.potts()?, ell)?), ell) else {
        return Ok(Outcome::Vacuous);
    };
    let bound = share / Interval::whole(ell + 1) * Interval::from(factor);
    let what = format!("κ/(ℓ+1) ≤ gap({blocks})");
    Ok(Outcome::at_most(bound, gap_of(model, &Chain::Blocks(blocks))?, what))
}
