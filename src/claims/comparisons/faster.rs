//! What the comparisons of chains on edges share.

use crate::claims::prelude::*;

/// Whether the gap of `fast` is at least `by` times that of `slow`. Up to `states`, a tie is settled on the
/// Dirichlet forms, in rationals.
pub(super) fn is_faster(
    model: &Model,
    fast: &Chain,
    slow: &Chain,
    by: Rational,
    states: usize,
) -> Result<Outcome> {
    let what = format!("gap({fast}) is at least {:.6} of gap({slow})", Wide::from(&by));
    Outcome::at_most(gap_of(model, slow)? * Interval::from(&by), gap_of(model, fast)?, what).or_exactly(
        || {
            let kernel = |chain| Kernel::of_chain(model, chain);
            Ok(within(model, fast, states).is_ok()
                && kernel(fast)?.dominates(&kernel(slow)?, &by, &law_of(model, fast)?))
        },
    )
}
