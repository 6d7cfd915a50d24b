//! Theorem 4: where entropy mixing holds.

use super::decay::{Measure, decays, mixed, warmer};
use crate::claims::prelude::*;
use crate::tree::{Rates, entropy_mixing};

pub(super) static CLAIM: Claim = Claim {
    id: "entropy-mixing",
    result: "Theorem 4",
    statement: "EM(ℓ) ≤ (1 + rt)/(1 + t), where r is the rate across ℓ levels up to t. In the regimes of `spatial-mixing` that has \
                2(ℓ+1)·EM(ℓ) < 1 at some ℓ, for every height. A search on the tree finds no larger EM(1) or EM(2).",
    rests_on: &["hypercontractivity", "em-vs-vm"],
    listed: || {
        trees(&[
            (2, 24, 2, 1.7, "repeat:0,1"),
            (2, 32, 2, 1.5, "mono"),
            (2, 48, 2, 3.0, "mono"),
            (2, 32, 3, 1.6, "mono"),
            (2, 32, 3, 6.0, "mono"),
            (2, 24, 3, 1.5, "repeat:0,1"),
            (4, 24, 2, 0.54, "repeat:0,1"),
        ])
    },
    deep: || trees(&[(2, 48, 2, 1.2, "mono"), (4, 32, 3, 2.0, "mono"), (3, 32, 2, 1.2, "mono")]),
    check: |case, _| {
        assume!(is_in_regime(&case.model)?);
        decays(&case.model, &case.model, &EM)
    },
    controls: &[
        ("a tree at β = 0.51, held to the rates of β = 0.5", |_| warmer(&EM)),
        ("the boundary `repeat:0,1` past Kesten-Stigum, held to the rates of `mono`", |_| mixed(&EM)),
    ],
    ..Claim::PAPER
};

const EM: Measure = Measure {
    name: "EM",
    evidence: Evidence::Numerical,
    of: |classes, ell| Ok(entropy_mixing(classes, ell, 20.0)?.into()),
    bound: Rates::entropy_kept,
};
