//! Ladders of heights, and the one rule by which a quantity is said to level off.

use super::outcome::{Outcome, assume, largest};
use crate::numeric::{Interval, Weight, Wide};
use crate::{Evidence, Result};

/// The least height of a ladder. Below it the lowest rung is too short to show a trend.
pub(super) const LADDER: usize = 24;
/// A rise may be this share of the one before. Rises that went on shrinking so would have a finite sum.
const SHRINK: f64 = 0.75;
/// A rise under this share of the value counts as none.
const FLAT: f64 = 0.01;

/// The rule of [`levels_off`], as the page of claims states it.
pub(crate) const LEVELS_OFF: &str = "A quantity levels off if, over the heights h/8, h/4, h/2 and h, with h at least 24, \
    each rise is at most 3/4 of the one before, or under 1% of the value. That rejects growth as slow as log h, unless \
    it adds under 1% a doubling. It is refuted if each of the last two rungs doubles it, and is otherwise undecided.";

/// Whether a positive quantity stays bounded as the height grows, by the rule in [`LEVELS_OFF`]. `at` encloses
/// it at a height. For something that must stay away from 0, such as a gap, give the inverse.
///
/// If `at` is only an upper bound on the quantity, its growth refutes nothing: add `unless_loose`.
pub(super) fn levels_off(
    evidence: Evidence,
    what: impl std::fmt::Display,
    height: usize,
    mut at: impl FnMut(usize) -> Result<Interval>,
) -> Result<Outcome> {
    assume!(height >= LADDER);
    let heights = [8, 4, 2, 1].map(|parts| height / parts);
    let values = heights.iter().map(|&height| at(height)).collect::<Result<Vec<_>>>()?;
    let what = format!("{what} levels off");
    let shown: Vec<_> = values.iter().map(|value| format!("{:.5}", value.midpoint())).collect();
    let seen = format!("{} at the heights {heights:?}", shown.join(", "));
    if !values.iter().all(|value| value.is_finite() && value.lower() > Wide::ZERO) {
        return Ok(Outcome::Undecided(format!("{seen} cannot tell whether {what}")));
    }
    if values[1..].windows(2).all(|pair| (pair[0] * Interval::whole(2)).is_below(&pair[1])) {
        return Ok(Outcome::Refuted { evidence, reason: format!("it is false that {what}: {seen}") });
    }
    let used = largest(values.windows(3).map(|rungs| {
        let allowed = ((rungs[1] - rungs[0]) * Interval::from(SHRINK)).max(rungs[1] * Interval::from(FLAT));
        ((rungs[2] - rungs[1]).upper() / allowed.lower()).to_f64()
    }));
    Ok(match used <= 1.0 {
        true => Outcome::Holds { evidence, margin: 1.0 - used },
        false => Outcome::Undecided(format!("{seen} do not show that {what}")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(height: usize, of: fn(f64) -> f64) -> Outcome {
        levels_off(Evidence::Numerical, "x", height, |height| Ok(of(height as f64).into())).unwrap()
    }

    #[test]
    fn bounded_quantities_hold_and_no_growth_does() {
        for height in [24, 48, 64, 400] {
            for bounded in [|_| 2.0, |h| 3.0 - 2.0 / h, |h| 1.0 + 1.0 / h, |h| 2.0 - 0.7f64.powf(h)] {
                assert!(matches!(judge(height, bounded), Outcome::Holds { .. }));
            }
            for slow in
                [f64::ln, |h: f64| 20.0 + h.ln(), |h: f64| h.powf(0.05), f64::sqrt, |h| 1.0 + 0.01 * h]
            {
                assert!(matches!(judge(height, slow), Outcome::Undecided(_)));
            }
            for fast in [|h: f64| h.powf(1.1), |h| 1.2f64.powf(h)] {
                assert!(judge(height, fast).is_refuted());
            }
        }
    }

    #[test]
    fn a_short_ladder_a_wide_enclosure_or_no_number_is_no_pass() {
        assert_eq!(judge(LADDER - 1, |_| 1.0), Outcome::Vacuous);
        for unusable in [|_| f64::NAN, |_| f64::INFINITY, |_| 0.0] {
            assert!(matches!(judge(32, unusable), Outcome::Undecided(_)));
        }
        let wide = levels_off(Evidence::Certified, "x", 32, |_| Ok(Interval::new(1.0.into(), 1.1.into())));
        assert!(matches!(wide, Ok(Outcome::Undecided(_))));
    }
}
