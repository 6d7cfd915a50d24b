//! The last step: each chain loses its share of the entropy.

use super::search::{deep, fits_doubles, found_at_most, listed};
use crate::analysis::{least_share, least_sw_share, share_on};
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "entropy-decay",
    result: "Theorem 2",
    statement: "A step of SW loses the share δ = γ₁ε/2 of the relative entropy, at every height. The block dynamics, restricted \
                SW and the chains on edge sets lose the shares that follow from κ, ε and γ₁. On tiny trees a search over all \
                laws finds no less for any of them, and on tall ones a search over tilts of μ by per-level counts finds no less for SW.",
    rests_on: &["even-odd-entropy", "vertex-entropy"],
    proves: "For every d and q with d·tanh²(β/2) < 1, a step loses a fixed share of the entropy under every boundary, which gives O(log n).",
    shows: "No search, on small trees or tall ones, finds a law that loses less than the proved share.",
    not_shown: "That entropy mixing alone is enough: the proof here uses hypercontractivity, which is stronger.",
    listed,
    deep,
    drawn: Some(|| with_ell(Models::trees().max_states(16).max_edges(5))),
    check: |case, _| match within(&case.model, &Chain::Sw, 512) {
        Ok(()) => {
            Ok(every(chains(case, 512, 5)?, |chain| on_all_laws(&case.model, [&chain; 2], 1.0))?.aside())
        }
        Err(_) => on_tilts(&case.model, &case.model),
    },
    controls: &[
        ("the boundary `repeat:0,1` at β = 3, past Kesten-Stigum, held to the δ of β = 0.9", |_| {
            let model = Model::tree(2, 16, 2, 3.0, Boundary::Repeat(vec![0, 1]))?;
            on_tilts(&model, &model.with_beta(0.9)?)
        }),
        ("Glauber, held to the δ of SW", |_| {
            on_all_laws(&Model::tree(2, 2, 2, 0.1, Boundary::Mono)?, [&Chain::GLAUBER, &Chain::Sw], 1.0)
        }),
        ("δ, raised just past the tree of height 1", |_| {
            just_past(|factor| on_all_laws(&ising(1)?, [&Chain::Sw; 2], factor))
        }),
    ],
    ..Claim::PAPER
};

fn on_tilts(model: &Model, held_to: &Model) -> Result<Outcome> {
    let share = at_every_height(held_to, &Chain::Sw)?;
    assume!(share > Wide::ZERO);
    Ok(Outcome::measured(
        Evidence::Numerical,
        share.to_f64(),
        least_sw_share(&model.pinned())?,
        "a step of sw loses δ",
    ))
}

fn on_all_laws(model: &Model, [chain, held_to]: [&Chain; 2], factor: f64) -> Result<Outcome> {
    let share = share_on(model, held_to)?.to_f64();
    assume!(share > 0.0 && fits_doubles(model)?);
    Ok(found_at_most(
        share * factor,
        least_share(model, chain)?,
        format_args!("a step of {chain} loses its share"),
    ))
}
