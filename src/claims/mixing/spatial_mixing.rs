//! Theorem 4: where variance mixing holds.

use super::decay::{Measure, decays, mixed, warmer};
use crate::claims::prelude::*;
use crate::tree::{Rates, variance_mixing};

pub(super) static CLAIM: Claim = Claim {
    id: "spatial-mixing",
    result: "Theorem 4",
    statement: "VM(ℓ) is at most the rate across ℓ levels, and that has 2(ℓ+1)·VM(ℓ) < 1 at some ℓ, for every height: (i) under \
                any boundary when β < max(β_u, ln((√d + 1)/(√d − 1))), and (ii) under `mono` at any β. The tree's own VM(1) \
                and VM(2) are compared with the rates.",
    rests_on: &["hypercontractivity", "thresholds"],
    listed: || {
        trees(&[
            (2, 32, 2, 1.7, "repeat:0,1"),
            (4, 32, 2, 1.05, "free"),
            (6, 24, 2, 0.8, "repeat:0,1"),
            (9, 24, 3, 0.6, "repeat:0,1"),
            (2, 24, 5, 1.55, "repeat:0,1"),
            (2, 32, 10, 1.7, "repeat:0,1"),
            (2, 32, 20, 3.5, "mono"),
        ])
    },
    deep: || trees(&[(2, 96, 3, 1.33, "mono"), (2, 48, 5, 1.62, "mono"), (2, 48, 20, 1.76, "repeat:0,1")]),
    drawn: Some(|| {
        let patterns = proptest::collection::vec(0..2usize, 2..6).prop_map(Boundary::Repeat);
        let named = prop_oneof![Just(Boundary::Mono), Just(Boundary::Free), patterns];
        let warm = complete((2..4usize, 32..41usize, 2..5usize, betas(0.05, 1.7), named));
        let cold = complete((2..4usize, 32..41usize, 2..5usize, betas(1.0, 8.0), Just(Boundary::Mono)));
        let mixed = complete((
            Just(2),
            6..9usize,
            2..4usize,
            betas(0.05, 1.7),
            (0..1000u64).prop_map(Boundary::Random),
        ));
        prop_oneof![2 => warm, 1 => cold, 1 => mixed].boxed()
    }),
    check: |case, _| {
        assume!(is_in_regime(&case.model)?);
        decays(&case.model, &case.model, &VM)
    },
    controls: &[
        ("a tree at β = 0.51, held to the rates of β = 0.5", |_| warmer(&VM)),
        ("the boundary `repeat:0,1` past Kesten-Stigum, held to the rates of `mono`", |_| mixed(&VM)),
    ],
    ..Claim::PAPER
};

const VM: Measure = Measure {
    name: "VM",
    evidence: Evidence::Certified,
    of: |classes, ell| variance_mixing(classes, ell, 1.0),
    bound: Rates::variance_kept,
};
