//! The two single-edge chains.

use super::faster::is_faster;
use crate::claims::prelude::*;

/// Up to which ties are settled. These two kernels are ordered entry by entry, which is quick to see.
const STATES: usize = 512;

pub(super) static CLAIM: Claim = Claim {
    id: "heat-bath-vs-single-bond",
    result: "Ullrich's comparison",
    statement: "For real q ≥ 1, (1 − p(1 − 1/q))·gap(`rc-heat-bath`) ≤ gap(`rc-single-bond`) ≤ gap(`rc-heat-bath`).",
    rests_on: &["positivity"],
    drawn: Some(|| plain(Models::clusters().max_edges(7))),
    check: |case, _| check(&case.model, &Chain::SINGLE_BOND, Rational::ONE),
    controls: &[
        ("`rc-sw` in place of the single bond", |_| check(&ising(1)?, &Chain::ClusterSw, Rational::ONE)),
        ("the lower bound, which a free tree attains, raised by one part in a million", |_| {
            check(
                &Model::tree(2, 1, 3, 1.2, Boundary::Free)?,
                &Chain::SINGLE_BOND,
                ratio(1_000_001, 1_000_000),
            )
        }),
    ],
    ..Claim::PAPER
};

fn check(model: &Model, bond: &Chain, factor: Rational) -> Result<Outcome> {
    bond.check(model)?;
    let share = model.coupling().free_gap(model.q());
    let from_below = is_faster(model, bond, &Chain::HEAT_BATH, share * factor, STATES)?;
    Ok(from_below.and(is_faster(model, &Chain::HEAT_BATH, bond, Rational::ONE, STATES)?))
}
