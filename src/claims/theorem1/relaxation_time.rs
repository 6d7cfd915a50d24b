//! Theorem 1, run with numbers.

use super::sw_vs_blocks::{gamma, pinned_tiles};
use crate::analysis::sw_from_below;
use crate::claims::prelude::*;
use crate::recursion::{Classes, gap_from_above};

pub(super) static CLAIM: Claim = Claim {
    id: "relaxation-time",
    result: "Theorem 1",
    statement: "At any height, gap(`sw`) ≥ γδ/(2(ℓ+1)), where δ = 1 − 2(ℓ+1)·VM(ℓ) is positive and γ is that of the \
                tiled blocks. The bound stays under the gap on small trees, and under the variational upper bound \
                on tall ones.",
    rests_on: &["vm-pvm", "tiled-gap", "sw-vs-blocks"],
    not_shown: "On tall trees the gap itself is not known, only that the two bounds do not cross.",
    listed: || Ok(vec![ising(20)?.into(), ising(100)?.into()]),
    drawn: Some(|| {
        let even = prop_oneof![Just(Boundary::Mono), Just(Boundary::Free)];
        let tall = complete((2..4usize, 20..40usize, 2..4usize, betas(0.05, 4.0), even));
        let mixed = complete((
            Just(2),
            3..7usize,
            2..4usize,
            betas(0.05, 1.0),
            (0..1000u64).prop_map(Boundary::Random),
        ));
        prop_oneof![14 => plain(Models::trees().min_height(1)), 2 => tall, 1 => mixed].boxed()
    }),
    check: |case, _| check(&case.model, 1.0),
    controls: &[("the bound, raised just past the tree of height 2", |_| {
        just_past(|factor| check(&ising(2)?, factor))
    })],
    ..Claim::USUAL
};

fn check(model: &Model, factor: f64) -> Result<Outcome> {
    let classes = Classes::new(model)?;
    let Ok(proof) = sw_from_below(&classes)? else { return Ok(Outcome::Vacuous) };
    let (lower, upper) =
        (Interval::from(proof.bound()) * Interval::from(factor), gap_from_above(&classes)?.into());
    let bracket = Outcome::at_most(lower, upper, "the proof's bound ≤ the variational bound");
    if within(model, &Chain::Sw, 512).is_err() {
        return Ok(bracket);
    }
    let (gap, tiled) = (gap_of(model, &Chain::Sw)?, Blocks::Tiled(proof.ell).list(&*model.graph()?)?);
    Ok(bracket
        .and(Outcome::at_most(lower, gap, "the proof's bound ≤ the gap"))
        .and(Outcome::at_most(gap, upper, "the gap ≤ the variational bound").unless_refuted())
        .and(
            Outcome::at_most(
                proof.gamma.into(),
                gamma(&pinned_tiles(model, &tiled)?)?,
                "the γ used ≤ γ by brute force",
            )
            .unless_refuted(),
        ))
}
