//! A double with an exponent that does not run out.

use std::cmp::Ordering;
use std::f64::consts::LN_2;
use std::fmt;

use dashu::base::{BitTest, UnsignedAbs};
use dashu::integer::IBig;

use super::decimal::{RoundingMode, decimal};
use super::{Natural, Rational};

/// A 53-bit float that neither overflows nor underflows: cold weights such as e^(−700·40) keep every digit.
///
/// Sums, products, quotients and square roots are rounded to nearest, as a double's are.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Wide {
    /// Zero, or of a size in [2^−256, 2^256), so one operation on two of them stays a normal double.
    mantissa: f64,
    /// Counts powers of 2^512. The coarse step keeps rescaling off the common path.
    scale: i64,
}

const fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

const STEP: i64 = 512;
const UP: f64 = two_to(STEP);
const DOWN: f64 = two_to(-STEP);
const LEAST: f64 = two_to(-STEP / 2);
const BOUND: f64 = two_to(STEP / 2);

impl Wide {
    /// 0.
    pub const ZERO: Self = Self { mantissa: 0.0, scale: 0 };
    /// 1.
    pub const ONE: Self = Self { mantissa: 1.0, scale: 0 };

    #[inline(always)]
    fn new(mantissa: f64, scale: i64) -> Self {
        if (LEAST..BOUND).contains(&mantissa.abs()) {
            Self { mantissa, scale }
        } else if mantissa == 0.0 {
            Self::ZERO
        } else {
            Self::rescaled(mantissa, scale)
        }
    }

    #[cold]
    fn rescaled(mantissa: f64, scale: i64) -> Self {
        if !mantissa.is_finite() {
            // Above every finite number, and far enough from the end of i64 to multiply.
            Self { mantissa, scale: 1 << 48 }
        } else if mantissa.abs() < LEAST {
            Self::new(mantissa * UP, scale - 1)
        } else {
            Self::new(mantissa * DOWN, scale + 1)
        }
    }

    /// This number times 2^`exponent`, exactly.
    #[inline]
    pub fn shifted(self, exponent: i64) -> Self {
        Self::new(self.mantissa * two_to(exponent.rem_euclid(STEP)), self.scale + exponent.div_euclid(STEP))
    }

    /// The whole number e with 2^e ≤ |self| < 2^(e+1), for a number other than 0.
    pub(crate) fn exponent(self) -> i64 {
        (self.mantissa.abs().to_bits() >> 52) as i64 - 1023 + self.scale * STEP
    }

    /// The nearest double: 0 or infinite outside its range.
    #[inline]
    pub fn to_f64(self) -> f64 {
        let factor = if self.scale > 0 { UP } else { DOWN };
        (0..self.scale.unsigned_abs().min(3)).fold(self.mantissa, |value, _| value * factor)
    }

    /// The same number as a double, if one holds it with all 53 bits.
    pub fn as_double(self) -> Option<f64> {
        Some(self.to_f64()).filter(|value| value.is_normal() || self.mantissa == 0.0)
    }

    /// Whether this is neither infinite nor undefined.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.mantissa.is_finite()
    }

    /// Whether this is undefined, as 0/0 is.
    #[inline]
    pub fn is_nan(self) -> bool {
        self.mantissa.is_nan()
    }

    /// Whether this is below 0.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.mantissa < 0.0
    }

    /// The absolute value.
    #[inline]
    pub fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    /// The larger of the two, or NaN if either is.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        if other > self || other.is_nan() { other } else { self }
    }

    /// The smaller of the two, or NaN if either is.
    #[inline]
    pub fn min(self, other: Self) -> Self {
        if other < self || other.is_nan() { other } else { self }
    }

    /// The square root.
    pub fn sqrt(self) -> Self {
        let mantissa = if self.scale % 2 == 0 { self.mantissa } else { self.mantissa * UP };
        Self::new(mantissa.sqrt(), self.scale.div_euclid(2))
    }

    /// The natural logarithm.
    pub fn ln(self) -> f64 {
        self.mantissa.ln() + (self.scale * STEP) as f64 * LN_2
    }

    /// ln(1 + self), accurate for tiny values too.
    pub fn ln_1p(self) -> Self {
        match self.scale.cmp(&0) {
            Ordering::Less => self,
            Ordering::Equal => self.mantissa.ln_1p().into(),
            Ordering::Greater => self.ln().into(),
        }
    }

    /// The next number up. A result of 0 is never rounded, so 0 stays.
    #[inline(always)]
    pub(crate) fn up(self) -> Self {
        if self.mantissa == 0.0 { self } else { Self::new(self.mantissa.next_up(), self.scale) }
    }

    /// The next number down; 0 stays.
    #[inline(always)]
    pub(crate) fn down(self) -> Self {
        -(-self).up()
    }

    /// A whole number m and an exponent e with self = m·2^e, for a finite number.
    pub(crate) fn parts(self) -> (i64, i64) {
        if self.mantissa == 0.0 {
            return (0, 0);
        }
        let exponent = self.exponent() - 52;
        (self.shifted(-exponent).mantissa as i64, exponent)
    }

    /// The same number as a fraction.
    ///
    /// # Panics
    /// If it is infinite or NaN.
    pub fn to_rational(self) -> Rational {
        assert!(self.is_finite(), "{self} is no fraction");
        let (whole, exponent) = self.parts();
        let [up, down] = [exponent, -exponent].map(|e| e.max(0) as usize);
        Rational::from_parts(IBig::from(whole) << up, Natural::ONE << down)
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        if self.scale == other.scale {
            return Self::new(self.mantissa + other.mantissa, self.scale);
        }
        let first_leads = other.mantissa == 0.0 || (self.mantissa != 0.0 && self.scale > other.scale);
        let (large, small) = if first_leads { (self, other) } else { (other, self) };
        if large.scale == small.scale + 1 {
            Self::new(large.mantissa + small.mantissa * DOWN, large.scale)
        } else {
            *large
        }
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&-*other)
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.scale + other.scale)
    }

    #[inline(always)]
    fn over(&self, other: &Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.scale - other.scale)
    }
}

operators!([] Wide);

impl std::ops::Neg for Wide {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }
}

impl PartialOrd for Wide {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if self.scale == other.scale {
            self.mantissa.partial_cmp(&other.mantissa)
        } else {
            (*self - *other).mantissa.partial_cmp(&0.0)
        }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl From<&Rational> for Wide {
    /// Rounds to nearest.
    fn from(value: &Rational) -> Self {
        let (top, bottom) = (value.numerator().unsigned_abs(), value.denominator());
        let shift = bottom.bit_len() as i64 - top.bit_len() as i64 + 64;
        let (top, bottom) = (top << shift.max(0) as usize, bottom << (-shift).max(0) as usize);
        let quotient = u128::try_from(&top / &bottom).unwrap_or(u128::MAX);
        // The last bit records a remainder, so that the conversion rounds the true quotient.
        let size = (quotient | u128::from(!(top % bottom).is_zero())) as f64;
        Self::from(if *value < Rational::ZERO { -size } else { size }).shifted(-shift)
    }
}

impl fmt::Display for Wide {
    /// The precision counts significant digits: 17 unless given.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = decimal(*self, f.precision().unwrap_or(17), RoundingMode::Nearest);
        write!(f, "{text:>0$}", f.width().unwrap_or(0))
    }
}

impl fmt::Debug for Wide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn wides() -> impl Strategy<Value = Wide> {
        (-2.0..2.0f64, prop_oneof![-3..3i64, 250..260i64, -1500..1500i64])
            .prop_map(|(mantissa, exponent)| Wide::from(mantissa).shifted(exponent))
    }

    proptest! {
        #[test]
        fn operations_round_the_exact_result_to_nearest(a in wides(), b in wides()) {
            let (x, y) = (a.to_rational(), b.to_rational());
            prop_assert_eq!(a + b, Wide::from(&(&x + &y)));
            prop_assert_eq!(a - b, Wide::from(&(&x - &y)));
            prop_assert_eq!(a * b, Wide::from(&(&x * &y)));
            prop_assert_eq!(a / b, Wide::from(&(&x / &y)));
            prop_assert_eq!(a.partial_cmp(&b), x.partial_cmp(&y));
            prop_assert_eq!(a.to_f64(), x.to_f64().value());
            prop_assert_eq!((a * a).sqrt(), a.abs());
        }
    }

    #[test]
    fn numbers_past_a_double_print_in_decimal() {
        let tiny = Wide::from(3e-300) * Wide::from(1e-300);
        assert_eq!(format!("{tiny:.4}"), "3.000e-600");
        assert_eq!(format!("{:.3}", Wide::from(0.047251)), "0.0473");
        assert_eq!(tiny.as_double(), None);
    }
}
