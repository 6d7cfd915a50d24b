//! Spatial mixing gives the tiled blocks a gap.

use crate::analysis::delta;
use crate::claims::prelude::*;
use crate::exact::level_joints;

pub(super) static CLAIM: Claim = Claim {
    id: "tiled-gap",
    result: "Theorem 10",
    statement: "If δ = 1 − 2(ℓ+1)·PVM(ℓ) is positive, the gap of `tiled:ℓ` is at least δ/(2(ℓ+1)).",
    rests_on: &["tiling"],
    not_shown: "Tall trees.",
    drawn: Some(|| with_ell(Models::trees().min_height(1).max_states(128))),
    check: |case, _| every(ells(case), |ell| check(&case.model, ell, 1.0)),
    controls: &[("the bound, raised just past the binary tree of height 2", |_| {
        just_past(|factor| check(&Model::tree(2, 2, 2, 0.4, Boundary::Mono)?, 1, factor))
    })],
    ..Claim::USUAL
};

fn check(model: &Model, ell: usize, factor: f64) -> Result<Outcome> {
    within(model, &Chain::Sw, 4096)?;
    let levels = level_joints(&model.potts()?, ell)?;
    let pvm = pvm(&levels);
    let Some(delta) = delta(pvm, ell) else { return Ok(Outcome::Vacuous) };
    let bound = delta / Interval::whole(2 * (ell + 1)) * Interval::from(factor);
    Ok(Outcome::at_most(
        bound,
        gap_of(model, &Chain::Blocks(Blocks::Tiled(ell)))?,
        format_args!("δ/(2(ℓ+1)) ≤ gap(tiled:{ell})"),
    ))
}
