//! Theorems 2 and 4: log n steps are enough.

use crate::analysis::{free_tree_bracket, mixing_from_gap};
use crate::claims::prelude::*;
use crate::exact::{MixingTime, mixing_time_of};
use crate::numeric::Natural;

pub(super) static CLAIM: Claim = Claim {
    id: "mixing-upper",
    result: "Theorem 4",
    statement: "On free trees the mixing time of `sw` grows linearly in h. The rule: its certified upper bound, over \
                h, is at height 4h at most 1.5 times what it is at h; and the bracket holds the exact time on small trees. \
                With a boundary, only the bound from the gap is rigorous, and by the same rule it is O(n).",
    rests_on: &["free-boundary", "relaxation-time", "mixing-vs-gap"],
    not_shown: "O(log n) under a boundary: there the rigorous bound is O(n).",
    listed: || {
        [0.4, 1.2, 3.0]
            .into_iter()
            .map(|beta| Ok(Model::tree(2, 40, 2, beta, Boundary::Mono)?.into()))
            .collect()
    },
    drawn: Some(|| complete((2..6usize, 32..400usize, 2..7usize, betas(0.05, 10.0), Just(Boundary::Free)))),
    check: |case, _| check(&case.model, |_| 1),
    controls: &[("SW whose edges each move only once in h steps", |_| {
        check(&Model::tree(2, 64, 2, 1.2, Boundary::Free)?, |height| height)
    })],
    ..Claim::USUAL
};

/// The bracket for a free tree whose edges each take an SW step with chance 1/`laziness`.
fn free_bracket(model: &Model, laziness: usize) -> MixingTime {
    let (one, coupling) = (Interval::one(), model.coupling());
    let gap = coupling.w::<Interval>() + coupling.p::<Interval>() / Interval::from(model.q());
    free_tree_bracket(model, one - gap / Interval::whole(laziness))
}

fn check(model: &Model, laziness: fn(usize) -> usize) -> Result<Outcome> {
    let tree = branching(model)?;
    assume!(tree.is_even() && tree.height() >= 32 && model.spins().is_ok());
    let scaled = |height: usize| {
        let model = at_height(model, height)?;
        let (bound, scale) = match model.has_pins() {
            true => (mixing_from_gap(&model, &Chain::Sw)?.and_then(|time| time.upper), model.free_vertices()),
            false => (free_bracket(&model, laziness(height)).upper, Natural::from(height)),
        };
        Ok::<_, crate::Error>(bound.map(|bound| Interval::from(&bound) / Interval::from(&scale)))
    };
    let (Some(low), Some(high)) = (scaled(tree.height() / 4)?, scaled(tree.height())?) else {
        return Ok(Outcome::Undecided("the gap has no lower bound in reach".into()));
    };
    let small = (1..=2).map(|height| at_height(model, height)).collect::<Result<Vec<_>>>()?;
    let held = every(
        small.iter().filter(|small| !small.has_pins() && within(small, &Chain::Sw, 128).is_ok()),
        |small| {
            let (bracket, time) = (free_bracket(small, 1), mixing_time_of(small, &Chain::Sw)?);
            let inside = Some(&bracket.lower) <= time.upper.as_ref()
                && bracket.upper.is_none_or(|upper| time.lower <= upper);
            Ok(Outcome::identity(inside, "the bracket holds the exact mixing time").unless_refuted())
        },
    )?;
    let rule = Outcome::at_most(high, low * Interval::from(1.5), "the scaled bound grows by at most half");
    Ok(if model.has_pins() { rule.unless_loose() } else { rule }.and(held))
}
