//! The second step: the tiles factorise entropy.

use super::search::{fits_doubles, found_at_most, seen_together};
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "tile-entropy",
    result: "Theorem 2",
    statement: "Σ E Ent_B f ≥ κ·Ent f, summed over the tiled blocks or over all B(u,ℓ), where κ = (1 − r)/(1 + rt) − ℓ/t for \
                the rate r across ℓ levels. A search over all f finds no less.",
    rests_on: &["hypercontractivity", "tiling"],
    listed: || trees(&[(2, 2, 2, 0.1, "free"), (2, 2, 2, 0.9, "repeat:0,1"), (1, 4, 2, 2.0, "mono")]),
    drawn: Some(|| with_ell(Models::trees().min_height(1).max_states(16))),
    check: |case, _| every(ells(case), |ell| check(&case.model, [ell; 2], 1.0)),
    controls: &[
        ("tiles of one level, held to the κ of three", |_| {
            check(&Model::tree(1, 3, 2, 0.5, Boundary::Free)?, [1, 3], 1.0)
        }),
        ("κ, raised just past a free edge", |_| {
            just_past(|factor| check(&Model::tree(1, 1, 2, 0.5, Boundary::Free)?, [1; 2], factor))
        }),
    ],
    ..Claim::PAPER
};

fn check(model: &Model, [ell, held_to]: [usize; 2], factor: f64) -> Result<Outcome> {
    within(model, &Chain::Sw, 256)?;
    let share = parts(model)?.tiles(held_to).to_f64();
    assume!(share > 0.0 && fits_doubles(model)?);
    every([Blocks::Tiled(ell), Blocks::Subtrees(ell)], |blocks| {
        Ok(found_at_most(
            share * factor,
            seen_together(model, &blocks)?,
            format_args!("the blocks of {blocks} see κ"),
        ))
    })
}
