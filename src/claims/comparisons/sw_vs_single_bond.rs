//! Ullrich's comparison, with the factor m that the Efron-Stein inequality gives in place of his 8m·ln m.

use super::faster::is_faster;
use crate::claims::prelude::*;

/// Up to which ties are settled, by elimination in rationals. Every forest ties with the factor m.
const STATES: usize = 16;

pub(super) static CLAIM: Claim = Claim {
    id: "sw-vs-single-bond",
    result: "Ullrich's comparison",
    statement: "With m edges and a whole q, gap(`rc-single-bond`) ≤ gap(`rc-sw`) ≤ m·gap(`rc-single-bond`).",
    rests_on: &["positivity"],
    drawn: Some(|| plain(Models::clusters().whole_q().max_edges(7))),
    check: |case, _| check(&case.model, &Chain::ClusterSw, Rational::ONE),
    controls: &[
        ("Glauber on spins in place of `rc-sw`, on a cold free tree", |_| {
            check(&Model::tree(3, 1, 2, 4.0, Boundary::Free)?, &Chain::GLAUBER, Rational::ONE)
        }),
        ("the factor m, which a free tree attains, lowered by one part in a million", |_| {
            check(&Model::tree(2, 1, 3, 1.2, Boundary::Free)?, &Chain::ClusterSw, ratio(1_000_001, 1_000_000))
        }),
    ],
    ..Claim::PAPER
};

fn check(model: &Model, sw: &Chain, factor: Rational) -> Result<Outcome> {
    sw.check(model)?;
    let from_below = is_faster(model, sw, &Chain::SINGLE_BOND, Rational::ONE, STATES)?;
    Ok(from_below.and(is_faster(
        model,
        &Chain::SINGLE_BOND,
        sw,
        factor / Rational::from(model.edges()),
        STATES,
    )?))
}
