//! Where the root remembers its boundary.

use crate::analysis::Thresholds;
use crate::claims::prelude::*;
use crate::recursion::{Classes, Gibbs, variance_mixing};

pub(super) static CLAIM: Claim = Claim {
    id: "thresholds",
    result: "Thresholds",
    statement: "Let e^(β_u) = 1 + the infimum over y > 1 of (y − 1)(y^d + q − 1)/(y^d − y). Below β_u the root forgets \
                `mono` as h grows, and above it does not: its bias at the greatest height in reach is under, or over, \
                half of that at a quarter of the height. Where κ = dθ² > 1, VM(ℓ) of free trees stays above \
                d(κ − 1)/((d − 1)κ).",
    not_shown: "β within 2% of β_u, where the limit is too slow to see.",
    drawn: Some(|| {
        let near_threshold = |(d, q, percent): (usize, usize, u32)| {
            let beta = Thresholds::new(d, q).map_or(0.0, |at| at.uniqueness() * f64::from(percent) / 100.0);
            (d, 8, q, beta, Boundary::Mono)
        };
        complete((2..7usize, 2..7usize, prop_oneof![50..98u32, 103..300u32]).prop_map(near_threshold))
    }),
    check: |case, _| check(&case.model, 1.0),
    controls: &[
        ("a threshold 5% too high", |_| check(&Model::tree(2, 8, 3, 1.36, Boundary::Mono)?, 1.05)),
        ("a threshold 5% too low", |_| check(&Model::tree(2, 8, 3, 1.32, Boundary::Mono)?, 0.95)),
    ],
    ..Claim::USUAL
};

/// The share of the root's variance that the count of a spin at any depth keeps, if dθ² > 1.
pub(super) fn kesten_stigum_floor(model: &Model, arity: usize) -> Option<Interval> {
    let (d, one) = (Interval::whole(arity), Interval::one());
    let kappa = d * model.coupling().theta(&Interval::from(model.q())).square();
    one.is_below(&kappa).then(|| d * (kappa - one) / ((d - one) * kappa))
}

fn check(model: &Model, factor: f64) -> Result<Outcome> {
    let (d, q, beta) = (branching(model)?.arity(), model.spins()?, model.coupling().beta());
    let threshold = Thresholds::new(d, q)?.uniqueness() * factor;
    assume!((beta / threshold - 1.0).abs() > 0.02);
    let tree = |height, boundary| {
        Classes::new(&model.with_shape(crate::model::CompleteTree::new(d, height, boundary)?)?)
    };
    let bias = |height: usize| {
        let root = Gibbs::<Wide>::new(&tree(height, Boundary::Mono)?)?.root_marginal();
        Ok::<_, crate::Error>((root[0] - root[1]).to_f64())
    };
    let tallest = (999.0 / (d as f64).log2()) as usize;
    // A bias of 1e-12 is forgotten, to the accuracy of the recursion.
    let (late, cut) = (bias(tallest)?, bias(tallest / 4)? / 2.0 + 1e-12);
    let uniqueness = match beta < threshold {
        true => Outcome::measured(Evidence::Numerical, late, cut, "the root forgets mono below β_u"),
        false => Outcome::measured(Evidence::Numerical, cut, late, "the root remembers mono above β_u"),
    };
    let floor = every(kesten_stigum_floor(model, d), |floor| {
        let free = tree(3, Boundary::Free)?;
        let in_reach = (1..=3).map_while(|ell| variance_mixing(&free, ell, 0.02).ok());
        every(in_reach, |vm| Ok(Outcome::at_most(floor, vm, "VM stays above its floor past Kesten-Stigum")))
    })?;
    Ok(uniqueness.and(floor))
}
