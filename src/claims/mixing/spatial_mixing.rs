//! Theorem 4: where the spatial mixing conditions hold.

use super::thresholds::kesten_stigum_floor;
use crate::analysis::{Thresholds, delta};
use crate::claims::prelude::*;
use crate::error::within_reach;
use crate::recursion::{Classes, entropy_mixing, variance_mixing};

pub(super) static CLAIM: Claim = Claim {
    id: "spatial-mixing",
    result: "Theorem 4",
    statement: "Some ℓ has 2(ℓ+1)·VM(ℓ) < 1 at each of the heights h/2, 3h/4 and h, with h at least 2ℓ + 2, and the EM \
                found falls from ℓ = 1 to 2: for any boundary when β < max(β_u, ½·ln((√d + 1)/(√d − 1))), and for \
                `mono` at any β.",
    rests_on: &["thresholds"],
    not_shown: "Cases whose ℓ is out of reach, near the thresholds, are counted as undecided.",
    drawn: Some(|| {
        let even = complete((
            2..4usize,
            12..30usize,
            2..5usize,
            betas(0.05, 1.4),
            prop_oneof![Just(Boundary::Mono), Just(Boundary::Free)],
        ));
        let cold = complete((2..4usize, 12..30usize, 2..5usize, betas(1.0, 8.0), Just(Boundary::Mono)));
        let mixed = complete((
            Just(2),
            6..9usize,
            2..4usize,
            betas(0.05, 1.3),
            (0..1000u64).prop_map(Boundary::Random),
        ));
        prop_oneof![even, cold, mixed].boxed()
    }),
    check: |case, _| {
        let (tree, model) = (branching(&case.model)?, &case.model);
        let root = (tree.arity() as f64).sqrt();
        let warm = Thresholds::new(tree.arity(), model.spins()?)?
            .uniqueness()
            .max(((root + 1.0) / (root - 1.0)).ln() / 2.0);
        assume!(*tree.boundary() == Boundary::Mono || model.coupling().beta() < warm);
        check(model)
    },
    controls: &[("the free boundary at β = 2, past Kesten-Stigum", |_| {
        check(&Model::tree(2, 20, 2, 2.0, Boundary::Free)?)
    })],
    ..Claim::USUAL
};

fn check(model: &Model) -> Result<Outcome> {
    let tree = branching(model)?;
    assume!(tree.height() >= 4);
    let ladder = [2, 3, 4].map(|quarters| Classes::new(&at_height(model, tree.height() * quarters / 4)?));
    let ladder = ladder.into_iter().collect::<Result<Vec<_>>>()?;
    let mut tried = 0;
    for ell in 1..tree.height() / 2 {
        let values = ladder.iter().rev().map(|classes| within_reach(variance_mixing(classes, ell, 0.25)));
        let Some(values) = values.collect::<Result<Option<Vec<_>>>>()? else { break };
        let vm = largest_enclosed(values);
        if delta(vm, ell).is_some() {
            let [near, far] = [1, 2].map(|ell| entropy_mixing(&ladder[0], ell, 100.0).map(Wide::to_f64));
            return Ok(Outcome::at_most(
                vm * Interval::whole(2 * (ell + 1)),
                Interval::one(),
                "2(ℓ+1)·VM(ℓ) < 1",
            )
            .and(Outcome::measured(Evidence::Numerical, far?, near?, "EM(2) ≤ EM(1)")));
        }
        tried = ell;
    }
    // Only a floor under VM can rule out every ℓ that was not tried.
    let floor = kesten_stigum_floor(model, tree.arity()).filter(|_| !model.has_pins());
    let beyond = floor.map(|floor| {
        Outcome::at_most(
            floor * Interval::whole(2 * (tried + 2)),
            Interval::one(),
            "some ℓ has 2(ℓ+1)·VM(ℓ) < 1",
        )
    });
    Ok(beyond
        .filter(Outcome::is_refuted)
        .unwrap_or_else(|| Outcome::Undecided(format!("the ℓ needed is past {tried}"))))
}
