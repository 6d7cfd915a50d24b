//! Binary numbers in decimal, rounded exactly and in a chosen direction.

use std::f64::consts::LN_10;
use std::fmt;

use dashu::base::UnsignedAbs;
use dashu::float::{FBig, round::mode::HalfAway};
use dashu::integer::IBig;

use super::{Natural, Rational, Wide, ratio};

/// Past 2 to this power, or its inverse, a number is too long to write as a fraction.
const EXACT_EXPONENT: i64 = 1 << 13;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RoundingMode {
    Down,
    Nearest,
    Up,
}

/// `value` to so many significant `digits`.
pub(super) fn decimal(value: Wide, digits: usize, rounding: RoundingMode) -> String {
    if value.is_finite() && value != Wide::ZERO {
        Decimal::new(value, digits.max(1), rounding).to_string()
    } else {
        value.to_f64().abs().copysign(if value.is_negative() { -1.0 } else { 1.0 }).to_string()
    }
}

/// A number other than 0.
struct Decimal {
    significand: IBig,
    /// The power of ten of the first digit.
    lead: isize,
}

impl Decimal {
    fn new(value: Wide, digits: usize, rounding: RoundingMode) -> Self {
        let ten = |power: isize| ratio(10, 1).pow(power);
        let (fraction, tens) = in_tens(value, digits, rounding);
        let length = |whole: &IBig| whole.unsigned_abs().ilog(&Natural::from(10u8)) as isize + 1;
        // The logarithm may miss the first digit by a place, so the digits are counted.
        let guess = (Wide::from(&fraction).abs().ln() / LN_10).floor() as isize;
        let lead = guess - 3 + length(&(&fraction * ten(2 - guess)).trunc());
        let scaled = fraction * ten(digits as isize - 1 - lead);
        let significand = match rounding {
            RoundingMode::Down => scaled.floor(),
            RoundingMode::Nearest => scaled.round(),
            RoundingMode::Up => scaled.ceil(),
        };
        // Rounding may carry, as from 9.99 to 10.0.
        match length(&significand) > digits as isize {
            true => Self { significand: significand / 10, lead: lead + tens + 1 },
            false => Self { significand, lead: lead + tens },
        }
    }
}

/// A fraction and a power of ten whose product is `value`, or a hair from it on the side of `rounding`.
fn in_tens(value: Wide, digits: usize, rounding: RoundingMode) -> (Rational, isize) {
    if value.exponent().abs() <= EXACT_EXPONENT {
        return (value.to_rational(), 0);
    }
    let (whole, exponent) = value.parts();
    let binary = FBig::<HalfAway>::from_parts(whole.into(), exponent as isize);
    let converted = binary.with_base_and_precision::<10>(digits + 40).value();
    let (significand, tens) = converted.into_repr().into_parts();
    let hair = Rational::from((&significand).unsigned_abs()) / ratio(10, 1).pow(digits as isize + 20);
    let fraction = Rational::from(significand);
    match rounding {
        RoundingMode::Down => (fraction - hair, tens),
        RoundingMode::Nearest => (fraction, tens),
        RoundingMode::Up => (fraction + hair, tens),
    }
}

impl fmt::Display for Decimal {
    /// Plain from 1e-4 to 1e9, unless that would need zeros that are no digits of the number.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.significand < IBig::ZERO { "-" } else { "" };
        let digits = (&self.significand).unsigned_abs().to_string();
        let pointed = |at: usize| match digits.split_at(at) {
            (whole, "") => whole.to_string(),
            (whole, rest) => format!("{whole}.{rest}"),
        };
        match self.lead {
            lead @ -4..0 => write!(f, "{sign}0.{}{digits}", "0".repeat(lead.unsigned_abs() - 1)),
            lead @ 0..9 if (lead as usize) < digits.len() => {
                write!(f, "{sign}{}", pointed(lead as usize + 1))
            }
            lead => write!(f, "{sign}{}e{lead}", pointed(1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const WAYS: [RoundingMode; 3] = [RoundingMode::Down, RoundingMode::Nearest, RoundingMode::Up];

    proptest! {
        #[test]
        fn rounding_goes_the_right_way_by_less_than_a_digit(
            mantissa in prop_oneof![0.5..2.0f64, -2.0..-0.5f64],
            exponent in prop_oneof![-40..40i64, -9000..9000i64, -30_000..-8000i64],
            digits in 1..20usize,
        ) {
            let value = Wide::from(mantissa).shifted(exponent);
            let [down, nearest, up] =
                WAYS.map(|way| Rational::from_str_decimal(&decimal(value, digits, way)).unwrap());
            let exact = value.to_rational();
            prop_assert!(down <= exact && exact <= up);
            prop_assert!((&up - &down) * ratio(10, 1).pow(digits as isize - 1) <= value.abs().to_rational());
            let (below, above) = (&exact - &down, &up - &exact);
            prop_assert!((nearest == down && below <= above) || (nearest == up && above <= below));
        }
    }

    #[test]
    fn every_digit_shown_is_significant() {
        for (value, digits, shown) in [
            (0.1, 17, ["0.10000000000000000", "0.10000000000000001", "0.10000000000000001"]),
            (0.99996, 4, ["0.9999", "1.000", "1.000"]),
            (-9.96e-5, 2, ["-0.00010", "-0.00010", "-9.9e-5"]),
            (1000.0, 4, ["1000"; 3]),
            (123_456.0, 3, ["1.23e5", "1.23e5", "1.24e5"]),
            (-0.0, 3, ["0"; 3]),
            (f64::NEG_INFINITY, 3, ["-inf"; 3]),
            (f64::NAN, 3, ["NaN"; 3]),
        ] {
            assert_eq!(WAYS.map(|way| decimal(value.into(), digits, way)), shown);
        }
    }
}
