//! The same remark, in this convention for β.

use super::uniqueness_remark::{check, pairs_in_range};
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "uniqueness-remark-corrected",
    result: "A remark in the introduction",
    statement: "β_u < ln((√d + 1)/(√d − 1)) whenever q ≤ 2(√d + 1). The ½ belongs to the Ising convention for β.",
    shows: "Without its factor ½, the remark's bound on β_u is true",
    not_shown: "Arities past 40.",
    listed: pairs_in_range,
    check: |case, _| check(&case.model, |bound| bound),
    subject: |_| None,
    controls: &[("the remark with its ½, at d = q = 2", |_| check(&ising(0)?, Interval::sqrt))],
    ..Claim::USUAL
};
