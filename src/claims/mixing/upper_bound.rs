//! What the claims of a mixing time from above share: the proved bound, against what is sure from below.

use crate::analysis::{Bound, from_distance, from_share, from_slow_mode};
use crate::claims::prelude::*;
use crate::dense::mixing_time_of;

/// States up to which the mixing time itself is found.
const STATES: usize = 128;

/// What a bound says of the mixing time.
pub(super) fn time(bound: Option<Bound>) -> Option<Interval> {
    bound?.time(0.25.into()).map(|steps| Interval::from(&steps))
}

/// Whether `chain` on `model` keeps to the bound that a loss of `share` gives.
pub(super) fn keeps_to(model: &Model, chain: &Chain, share: Wide) -> Result<Outcome> {
    let Some(upper) = time(from_share(model, chain, share)?) else {
        return Ok(Outcome::Undecided("no share of the entropy is known to be lost".into()));
    };
    let what = format!("the mixing time of {chain} is at most ⌈ln(8·ln(1/μ_min))/δ⌉");
    if within(model, chain, STATES).is_ok() {
        return Ok(
            Outcome::at_most(Interval::from(&mixing_time_of(model, chain)?.lower), upper, what).aside()
        );
    }
    let by_distance = from_distance(model).filter(|_| *chain == Chain::Sw);
    let lower = [from_slow_mode(model, chain)?, by_distance].into_iter().filter_map(time);
    Ok(Outcome::at_most(largest_enclosed(lower), upper, what))
}
