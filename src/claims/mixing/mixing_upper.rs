//! Theorems 2 and 4: log n steps are enough.

use super::upper_bound::keeps_to;
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "mixing-upper",
    result: "Theorem 4",
    statement: "In the regimes of `spatial-mixing` there is a δ > 0 for every height, and `sw` mixes in ⌈ln(8·ln(1/μ_min))/δ⌉ steps, \
                which is O(log n). That is compared with the mixing time on tiny trees, and on tall ones with the lower bounds \
                from the slowest per-level count and from distant leaves.",
    rests_on: &["entropy-decay", "entropy-mixing", "mixing-vs-gap"],
    proves: "Under every boundary, for every d and q, when d·tanh²(β/2) < 1; and under `mono` at each d, q and β that is listed here or for which `swtree entropy --height all` gives a share.",
    shows: "No exact mixing time and no lower bound exceeds the proved bound, from hot to cold and past uniqueness.",
    not_shown: "All β at once under `mono`; and, for large q, the β between that bound and the uniqueness threshold.",
    listed: || {
        trees(&[
            (2, 8, 2, 0.7, "random:1"),
            (2, 40, 2, 0.3, "free"),
            (2, 40, 2, 1.2, "repeat:0,1"),
            (2, 40, 2, 1.7, "repeat:0,1"),
            (2, 24, 3, 1.5, "repeat:0,1"),
            (2, 40, 2, 1.0986, "mono"),
            (2, 40, 2, 6.0, "mono"),
            (2, 24, 3, 1.35, "mono"),
            (2, 24, 3, 6.0, "mono"),
        ])
    },
    deep: || {
        trees(&[
            (2, 1000, 2, 0.6, "mono"),
            (2, 400, 2, 1.5, "repeat:0,1"),
            (2, 400, 3, 1.7, "repeat:0,1"),
            (4, 100, 5, 3.0, "mono"),
        ])
    },
    drawn: Some(|| complete((2..4usize, 0..2usize, 2..4usize, betas(0.05, 3.0), boundaries()))),
    check: |case, _| {
        let model = &case.model;
        assume!(!branching(model)?.is_wired() && !model.coupling().is_zero() && is_in_regime(model)?);
        keeps_to(model, &Chain::Sw, at_every_height(model, &Chain::Sw)?)
    },
    controls: &[
        (
            "the boundary `repeat:0,1` at β = 3, whose mixing time is a power of n, held to the δ of β = 1.2",
            |_| {
                let model = Model::tree(2, 40, 2, 3.0, Boundary::Repeat(vec![0, 1]))?;
                keeps_to(&model, &Chain::Sw, at_every_height(&model.with_beta(1.2)?, &Chain::Sw)?)
            },
        ),
        ("Glauber, held to the δ of SW", |_| {
            let model = Model::tree(2, 12, 2, 0.6, Boundary::Mono)?;
            keeps_to(&model, &Chain::GLAUBER, at_every_height(&model, &Chain::Sw)?)
        }),
    ],
    ..Claim::PAPER
};
