//! The third step: entropy factorises over the even and the odd levels.

use super::search::{ROUNDING, deep, fits_doubles, found_at_most, listed, seen_together};
use crate::analysis::least_even_odd_share;
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "even-odd-entropy",
    result: "Theorem 2",
    statement: "E Ent_even f + E Ent_odd f ≥ ε·Ent f, with an ε > 0 that holds at every height. On tiny trees a search over all \
                f finds no less, and on tall ones a search over the exponentials of per-level counts.",
    rests_on: &["tile-entropy"],
    listed,
    deep,
    drawn: Some(|| plain(Models::trees().min_height(1).max_states(32))),
    check: |case, _| match within(&case.model, &Chain::Sw, 512) {
        Ok(()) => Ok(on_all_functions(&case.model, 1.0)?.aside()),
        Err(_) => on_tilts(&case.model, &case.model),
    },
    controls: &[
        ("the free tree at β = 3, past Kesten-Stigum, held to the ε of β = 1", |_| {
            let model = Model::tree(2, 16, 2, 3.0, Boundary::Free)?;
            on_tilts(&model, &model.with_beta(1.0)?)
        }),
        ("ε, raised just past the tree of height 1", |_| {
            just_past(|factor| on_all_functions(&ising(1)?, factor))
        }),
    ],
    ..Claim::PAPER
};

fn on_tilts(model: &Model, held_to: &Model) -> Result<Outcome> {
    let share = parts(held_to)?.at_every_height().even_odd();
    assume!(share > Wide::ZERO);
    let found = least_even_odd_share(model)? * (1.0 + ROUNDING);
    Ok(Outcome::measured(Evidence::Numerical, share.to_f64(), found, "the even and the odd levels see ε"))
}

fn on_all_functions(model: &Model, factor: f64) -> Result<Outcome> {
    assume!(fits_doubles(model)? && model.height() > Some(0));
    let (share, found) = (parts(model)?.even_odd().to_f64(), seen_together(model, &Blocks::EvenOdd)?);
    Ok(found_at_most(share * factor, found, "the even and the odd levels see ε"))
}
