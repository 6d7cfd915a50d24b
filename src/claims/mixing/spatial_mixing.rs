//! Theorem 4: where variance mixing holds.

use super::decay::{Measure, decays, under_worst_pattern};
use crate::claims::prelude::*;
use crate::parallel;
use crate::tree::variance_mixing;

pub(super) static CLAIM: Claim = Claim {
    id: "spatial-mixing",
    result: "Theorem 4",
    statement: "Some ℓ under h/2 has 2(ℓ+1)·VM(ℓ) < 1, and on tall trees that VM(ℓ) levels off: (i) for any boundary when \
                β < max(β_u, ½·ln((√d + 1)/(√d − 1))), and (ii) for `mono` at any β. The listed cases reach past β_u at \
                d = 4, 6 and 9, and include the repeating patterns with the largest VM that a search finds.",
    rests_on: &["thresholds"],
    shows: "In its regimes some ℓ has 2(ℓ+1)·VM(ℓ) < 1, and that VM levels off with height",
    not_shown: "Spatial mixing where the ℓ needed is out of reach, as in part (i) from β = 1.8 at q = 10 \
                and from 1.6 at q = 20; and boundaries that the search missed.",
    listed: || {
        let named = trees(&[
            (4, 32, 2, 0.54, "free"),
            (4, 32, 2, 0.54, "repeat:0,1"),
            (6, 24, 2, 0.43, "repeat:0,1"),
            (9, 24, 3, 0.33, "repeat:0,1"),
            (2, 24, 5, 1.55, "repeat:0,1"),
            (2, 32, 10, 1.6, "repeat:0,1"),
            (2, 32, 20, 3.5, "mono"),
        ])?;
        let worst = worst_of(
            &[((4, 32, 2, 0.54), 2), ((2, 32, 2, 1.08), 3), ((2, 32, 3, 1.3), 3), ((2, 32, 5, 1.2), 2)],
            100,
        )?;
        Ok([named, worst].concat())
    },
    deep: || {
        let searched = [
            ((4, 64, 2, 0.548), 2),
            ((5, 64, 2, 0.48), 2),
            ((9, 48, 3, 0.34), 1),
            ((2, 96, 3, 1.33), 3),
            ((3, 64, 3, 0.8), 2),
            ((2, 64, 4, 1.3), 3),
            ((2, 64, 10, 1.4), 2),
        ];
        let named =
            trees(&[(2, 96, 3, 1.33, "mono"), (2, 48, 5, 1.62, "mono"), (2, 48, 20, 1.45, "repeat:0,1")])?;
        Ok([named, worst_of(&searched, 600)?].concat())
    },
    drawn: Some(|| {
        let patterns = proptest::collection::vec(0..2usize, 2..6).prop_map(Boundary::Repeat);
        let named = prop_oneof![Just(Boundary::Mono), Just(Boundary::Free), patterns];
        let warm = complete((2..4usize, 32..41usize, 2..5usize, betas(0.05, 1.4), named));
        let cold = complete((2..4usize, 32..41usize, 2..5usize, betas(1.0, 8.0), Just(Boundary::Mono)));
        let mixed = complete((
            Just(2),
            6..9usize,
            2..4usize,
            betas(0.05, 1.3),
            (0..1000u64).prop_map(Boundary::Random),
        ));
        prop_oneof![2 => warm, 1 => cold, 1 => mixed].boxed()
    }),
    check: |case, _| {
        assume!(is_in_regime(&case.model)?);
        decays(&case.model, &VM)
    },
    controls: &[("the free boundary at β = 2, past Kesten-Stigum", |_| {
        decays(&Model::tree(2, 20, 2, 2.0, Boundary::Free)?, &VM)
    })],
    ..Claim::PAPER
};

const VM: Measure = Measure {
    name: "VM",
    evidence: Evidence::Certified,
    of: |classes, ell| variance_mixing(classes, ell, 1.0),
};

type Tree = (usize, usize, usize, f64);

fn worst_of(trees: &[(Tree, usize)], budget: usize) -> Result<Vec<Case>> {
    parallel::map(trees.iter(), |&(tree, ell)| under_worst_pattern(tree, ell, budget)).into_iter().collect()
}
