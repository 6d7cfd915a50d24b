//! The one way to print a number with its accuracy.

use std::fmt;

use super::decimal::{RoundingMode, decimal};
use super::{Interval, Wide};

/// A number and what is known of it. It prints no digit that this does not support, and never more
/// significant digits than the precision: 10 unless given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Figure {
    /// A number in a bracket or an enclosure. It prints as the digits that the two ends share, or as the
    /// ends themselves if they share fewer than two.
    Within(Interval),
    /// An upper bound, rounded up.
    AtMost(Wide),
    /// A lower bound, rounded down.
    AtLeast(Wide),
}

impl Figure {
    /// A number that is within `error` of `value`.
    pub fn near(value: impl Into<Wide>, error: impl Into<Wide>) -> Self {
        Self::Within(Interval::around(value.into(), error.into()))
    }

    /// An enclosure as a result gives it: its value, its lower end and its upper end.
    pub fn value_and_ends(enclosure: Option<Interval>) -> [Option<Self>; 3] {
        let figures = |within: Interval| {
            [Self::Within(within), Self::AtLeast(within.lower()), Self::AtMost(within.upper())]
        };
        enclosure.map_or([None; 3], |within| figures(within).map(Some))
    }
}

impl Interval {
    /// The longest decimal, of 2 to `most` significant digits, to which every number inside rounds.
    pub(crate) fn shared_digits(&self, most: usize) -> Option<String> {
        (most.min(2)..=most).rev().find_map(|digits| {
            let [lower, upper] =
                [self.lower(), self.upper()].map(|end| decimal(end, digits, RoundingMode::Nearest));
            (lower == upper).then_some(lower)
        })
    }

    /// The significant digits at which the ends show the first two digits of the width, and at least 3.
    pub(crate) fn telling_digits(&self) -> usize {
        (2.0 - self.relative_width().log10()).ceil().clamp(3.0, 17.0) as usize
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = f.precision().unwrap_or(10);
        let text = match *self {
            Self::AtMost(bound) => decimal(bound, most, RoundingMode::Up),
            Self::AtLeast(bound) => decimal(bound, most, RoundingMode::Down),
            Self::Within(ends)
                if ends.is_finite() && ends.lower().is_negative() && ends.upper() > Wide::ZERO =>
            {
                format!("0 ± {:.1}", Self::AtMost(ends.magnitude()))
            }
            Self::Within(ends) => ends
                .shared_digits(most)
                .unwrap_or_else(|| format!("{ends:.*}", ends.telling_digits().min(most))),
        };
        write!(f, "{text:>0$}", f.width().unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_digit_is_printed_that_the_ends_do_not_share() {
        for (lower, upper, shown) in [
            (0.441_896_12, 0.441_896_19, "0.441896"),
            (0.25 - 1e-15, 0.25 + 1e-15, "0.2500000000"),
            (0.1499, 0.1501, "0.150"),
            (123_411.0, 123_422.0, "1.234e5"),
            (0.06, 0.14, "[0.0599, 0.141]"),
            (0.0, 1.1e-13, "[0, 1.10e-13]"),
            (-1e-17, 2.5e-17, "0 ± 3e-17"),
            (0.0, 0.0, "0"),
            (5.0, f64::INFINITY, "[5.00, inf]"),
        ] {
            assert_eq!(Figure::Within(Interval::new(lower.into(), upper.into())).to_string(), shown);
        }
        assert_eq!(Figure::near(f64::NAN, 0.0).to_string(), "[-inf, inf]");
    }

    #[test]
    fn a_printed_bound_is_still_a_bound() {
        let third = Wide::from(1.0 / 3.0);
        assert_eq!(
            format!("{:.4} {:.4}", Figure::AtLeast(third + third), Figure::AtMost(third)),
            "0.6666 0.3334"
        );
    }
}
