//! Whether a rerun says what its saved row does.

use std::f64::consts::{LN_2, SQRT_2};

use serde::Serialize;

use super::numbers::Numbers;
use crate::analysis::gap::{Method, Question, Subject};
use crate::numeric::Wide;

/// Rounding that differs between machines stays far below this share of a value.
const ROUNDING: f64 = 1e-9;
/// A bracket is a bound found by search, and only so many of its digits repeat.
const SEARCHED: f64 = 1e-4;
/// The share by which a certificate, with its two states a spin, may prove less than an induction with five.
const TWO_STATES: f64 = 0.1;
/// Standard errors by which two estimates of a user's sampler must differ. Chance does that once in 30,000 runs.
const NOTICED: f64 = 4.0;
/// Likewise the least difference of their logarithms.
const WORTH_NOTICING: f64 = 0.1;

/// How a rerun compares with its saved row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Change {
    /// They agree within the accuracy of the rerun.
    None,
    /// Its bounds lie inside the saved ones.
    Tighter,
    /// They cannot both be right, or the rerun knows less.
    Differs,
    /// A user's sampler mixes more slowly than it did.
    Slower,
    /// It mixes faster.
    Faster,
    /// The runs were too short to show whether it has become twice as slow.
    Inconclusive,
}

impl Change {
    /// Whether a check that guards the saved row should fail.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Differs | Self::Slower | Self::Inconclusive)
    }
}

pub(super) fn change(old: &Numbers, new: &Numbers, question: &Question) -> Change {
    if question.is_external() {
        return of_sampler(old, new).unwrap_or(Change::Differs);
    }
    // An estimate that was saved without a lag had fewer features on a graph with cycles, and may lie higher.
    let had_fewer_features = old.lag.is_none()
        && matches!(&question.subject, Subject::One(model) if model.height().is_none() && model.complete_tree().is_none());
    let is_near = |old: Option<Wide>, new| new >= old.map(|old| old * Wide::from(1.0 - TWO_STATES));
    match [false, true].map(|may_narrow| agree(old, new, question.method, may_narrow)) {
        [true, _] => Change::None,
        [_, true] => Change::Tighter,
        _ if had_fewer_features && new.lag.is_some() && new.gap() < old.gap() => Change::Tighter,
        _ if old.is_by_induction() && is_near(old.lower, new.lower) => Change::None,
        _ => Change::Differs,
    }
}

/// Compares two estimates that share no randomness, as a changed sampler does not with its former self. None unless both
/// are estimates.
fn of_sampler(old: &Numbers, new: &Numbers) -> Option<Change> {
    let size = |row: &Numbers| row.gap().or(Some(row.interval?[1].into()));
    let (fall, [low, high]) = ((size(old)? / size(new)?).ln(), new.interval?);
    if old.interval?[0] <= 0.0 || low <= 0.0 {
        // One of the two is only a bound from above.
        return Some(match () {
            () if old.interval?[0] > 0.0 && fall > LN_2 => Change::Slower,
            () if low > 0.0 && fall < -LN_2 => Change::Faster,
            () => Change::Inconclusive,
        });
    }
    // An interval spans four standard errors or more. The two runs are alike, so the rerun's serves for both.
    let error = SQRT_2 * (high / low).ln() / 4.0;
    let noticed = WORTH_NOTICING.max(NOTICED * error);
    fall.is_finite().then_some(match () {
        () if fall > noticed => Change::Slower,
        () if fall < -noticed => Change::Faster,
        // A pass must rule out a factor of 2.
        () if fall + NOTICED * error >= LN_2 => Change::Inconclusive,
        () => Change::None,
    })
}

/// Whether a saved row says what its rerun by `method` does.
///
/// Every allowance comes from the rerun. One taken from the saved row would grow with the edit that it
/// should notice. With `may_narrow` a saved bracket may know less than the rerun, but not otherwise.
fn agree(old: &Numbers, new: &Numbers, method: Method, may_narrow: bool) -> bool {
    let is_enclosure = matches!(method, Method::Certified | Method::Formula);
    let width = new.upper.zip(new.lower).map_or(Wide::ZERO, |(upper, lower)| upper - lower);
    // Both runs' accuracies together, as the two are alike.
    let accuracy = match (new.interval, new.residual) {
        (Some([low, high]), _) => Wide::from(high - low),
        (None, Some(residual)) => Wide::from(2.0 * residual),
        (None, None) => width + width,
    };
    let close = |old: Option<Wide>, new: Option<Wide>, absolute: Wide, share: f64| match (old, new) {
        (Some(old), Some(new)) => (old - new).abs() <= absolute + new.abs() * Wide::from(2.0 * share),
        (old, new) => old.is_none() && new.is_none(),
    };
    let same_value = |old, new| close(old, new, accuracy, ROUNDING);
    let same_end = |old, new| match is_enclosure {
        true => same_value(old, new),
        false => close(old, new, Wide::ZERO, SEARCHED),
    };
    let in_order =
        |low: Option<Wide>, high: Option<Wide>| low.zip(high).is_none_or(|(low, high)| low <= high);
    let may_narrow = may_narrow && !is_enclosure;
    let sampled = |numbers: &Numbers, end: usize| numbers.interval.map(|ends| Wide::from(ends[end]));
    same_value(old.gap(), new.gap())
        && (0..2).all(|end| same_value(sampled(old, end), sampled(new, end)))
        && (same_end(old.lower, new.lower) || (may_narrow && new.lower.is_some() && in_order(old.lower, new.lower)))
        && (same_end(old.upper, new.upper) || (may_narrow && new.upper.is_some() && in_order(new.upper, old.upper)))
        // Rigorous bounds on one number must meet, however close they are.
        && in_order(old.lower, old.upper)
        && in_order(old.lower, new.upper)
        && in_order(new.lower, old.upper)
}
