//! The same remark, in this convention for β.

use super::uniqueness_remark::{check, compare, pairs_in_range};
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "uniqueness-remark-corrected",
    result: "A remark in the introduction",
    statement: "β_u < ln((√d + 1)/(√d − 1)) whenever q ≤ 2(√d + 1). The ½ belongs to the Ising convention for β.",
    shows: "Without its factor ½, the remark's bound on β_u is true.",
    not_shown: "Arities past 40.",
    listed: pairs_in_range,
    check: |case, _| check(&case.model, |bound| bound),
    subject: |_| None,
    controls: &[
        ("d = 2 and q = 10, outside the remark's range", |_| {
            compare(&Model::tree(2, 0, 10, 1.0, Boundary::Free)?, |bound| bound)
        }),
        ("the remark with its ½, at d = q = 2", |_| check(&ising(0)?, Interval::sqrt)),
    ],
    ..Claim::PAPER
};
