//! Spatial mixing gives the subtree blocks a gap.

use crate::claims::block_gap::{self, STATES, kappa, on_tall_tree, too_cold};
use crate::claims::prelude::*;
use crate::tree::{Classes, variance_mixing};

pub(super) static CLAIM: Claim = Claim {
    id: "subtree-gap",
    result: "After Martinelli, Sinclair and Weitz",
    statement: "If ℓ ≤ h and r = VM(ℓ) is under 1/(ℓ+1), then n·gap(`subtree:ℓ`) ≥ κ = (√(1 − r) − √(ℓr))². For ℓ = 1 this is Glauber. \
                On tall trees it is compared with the upper bound from the best per-level count.",
    rests_on: &["vm-pvm"],
    not_shown: "The gap itself, except on tiny trees.",
    listed: block_gap::listed,
    deep: block_gap::deep,
    drawn: Some(|| with_ell(Models::trees().min_height(1).max_states(128))),
    check: |case, _| match within(&case.model, &Chain::Sw, STATES) {
        Ok(()) => Ok(every(ells(case), |ell| check(&case.model, ell, 1.0))?.aside()),
        Err(_) => every(ells(case), |ell| on_tall_tree(&case.model, &case.model, &Blocks::Subtrees(ell))),
    },
    controls: &[
        ("the boundary `repeat:0,1` past Kesten-Stigum, held to the κ of β = 1", |_| {
            too_cold(Boundary::Repeat(vec![0, 1]), &Blocks::Subtrees(2))
        }),
        ("the bound, raised just past Glauber on the tree of height 2", |_| {
            just_past(|factor| check(&Model::tree(2, 2, 2, 0.4, Boundary::Mono)?, 1, factor))
        }),
    ],
    ..Claim::PAPER
};

fn check(model: &Model, ell: usize, factor: f64) -> Result<Outcome> {
    let Some(share) = kappa(variance_mixing(&Classes::new(model)?, ell, 10.0)?, ell) else {
        return Ok(Outcome::Vacuous);
    };
    let scaled =
        gap_of(model, &Chain::Blocks(Blocks::Subtrees(ell)))? * Interval::from(&model.free_vertices());
    Ok(Outcome::at_most(share * Interval::from(factor), scaled, format_args!("κ ≤ n·gap(subtree:{ell})")))
}
