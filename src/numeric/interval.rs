//! Enclosures with 53-bit ends, rounded outward.

use std::fmt;

use super::{Natural, Rational, Weight, Wide, sum};

/// A closed interval that holds a true value whatever the rounding.
///
/// Its predicates are true only when certain. An exact 0 stays exact under products and sums.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    lower: Wide,
    upper: Wide,
}

impl Interval {
    /// The numbers from `lower` to `upper`.
    #[inline]
    pub fn new(lower: Wide, upper: Wide) -> Self {
        Self { lower, upper }
    }

    #[inline(always)]
    fn outward(lower: Wide, upper: Wide) -> Self {
        Self { lower: lower.down(), upper: upper.up() }
    }

    /// The whole line, for a quotient by something that may be 0.
    pub(crate) fn everything() -> Self {
        Self::new(f64::NEG_INFINITY.into(), f64::INFINITY.into())
    }

    /// The lower end.
    #[inline]
    pub fn lower(&self) -> Wide {
        self.lower
    }

    /// The upper end.
    #[inline]
    pub fn upper(&self) -> Wide {
        self.upper
    }

    /// The middle, rounded.
    #[inline]
    pub fn midpoint(&self) -> Wide {
        (self.lower + self.upper) * Wide::from(0.5)
    }

    /// The largest absolute value inside.
    pub fn magnitude(&self) -> Wide {
        self.lower.abs().max(self.upper.abs())
    }

    /// Whether both ends are finite.
    pub fn is_finite(&self) -> bool {
        self.lower.is_finite() && self.upper.is_finite()
    }

    /// The width as a share of the magnitude.
    pub fn relative_width(&self) -> f64 {
        if !self.is_finite() {
            f64::INFINITY
        } else if self.is_zero() {
            0.0
        } else {
            ((self.upper - self.lower) / self.magnitude()).to_f64()
        }
    }

    /// Whether `value` lies inside.
    pub fn contains(&self, value: &Rational) -> bool {
        !self.is_finite() || (self.lower.to_rational() <= *value && *value <= self.upper.to_rational())
    }

    /// Whether every number here is below every number in `other`.
    pub fn is_below(&self, other: &Self) -> bool {
        self.upper < other.lower
    }

    /// Whether the two might hold the same number.
    pub fn overlaps(&self, other: &Self) -> bool {
        !self.is_below(other) && !other.is_below(self)
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.lower.min(other.lower), self.upper.max(other.upper))
    }

    /// What two enclosures of one number say together.
    pub fn meet(self, other: Self) -> Self {
        Self::new(self.lower.max(other.lower), self.upper.min(other.upper))
    }

    /// Encloses the larger of the two numbers.
    pub fn max(self, other: Self) -> Self {
        Self::new(self.lower.max(other.lower), self.upper.max(other.upper))
    }

    /// Encloses the smaller of the two numbers.
    pub fn min(self, other: Self) -> Self {
        Self::new(self.lower.min(other.lower), self.upper.min(other.upper))
    }

    /// The square, which is never negative.
    pub fn square(self) -> Self {
        (self * self).max(Self::zero())
    }

    /// The square root of a number known not to be negative.
    pub fn sqrt(self) -> Self {
        Self::outward(self.lower.max(Wide::ZERO).sqrt(), self.upper.sqrt())
    }

    /// The natural logarithm, by a series with a bounded tail: the platform's `ln` promises no error bound.
    pub fn ln(self) -> Self {
        if !self.is_finite() || self.lower <= Wide::ZERO {
            return Self::everything();
        }
        let at = |x: Wide| {
            let twos = (x * Wide::from(1.5)).exponent();
            ln_near_one(x.shifted(-twos).into()) + ln_near_one(2.0.into()) * Self::from(twos as f64)
        };
        Self::new(at(self.lower).lower, at(self.upper).upper)
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self::outward(self.lower + other.lower, self.upper + other.upper)
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        Self::outward(self.lower - other.upper, self.upper - other.lower)
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        if self.lower.is_negative() || other.lower.is_negative() {
            self.corners(other, |a, b| a * b)
        } else {
            Self::outward(self.lower * other.lower, self.upper * other.upper)
        }
    }

    #[inline]
    fn over(&self, other: &Self) -> Self {
        if other.lower > Wide::ZERO && !self.lower.is_negative() {
            Self::outward(self.lower / other.upper, self.upper / other.lower)
        } else if other.lower > Wide::ZERO || other.upper.is_negative() {
            self.corners(other, |a, b| a / b)
        } else {
            Self::everything()
        }
    }

    fn corners(&self, other: &Self, operation: impl Fn(Wide, Wide) -> Wide) -> Self {
        if !self.is_finite() || !other.is_finite() {
            return Self::everything();
        }
        let [a, b] = [self.lower, self.upper].map(|end| operation(end, other.lower));
        let [c, d] = [self.lower, self.upper].map(|end| operation(end, other.upper));
        Self::outward(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }
}

/// ln x = 2·atanh z with z = (x − 1)/(x + 1), for x from 1/2 to 2, where |z| ≤ 1/3.
fn ln_near_one(x: Interval) -> Interval {
    const TERMS: usize = 20;
    let z = (x - Interval::one()) / (x + Interval::one());
    let series = sum((0..TERMS).rev().map(|k| z.power(2 * k + 1) / Interval::whole(2 * k + 1)));
    let tail = z.power(2 * TERMS + 1).magnitude();
    (series + Interval::new(-tail, tail)) * Interval::whole(2)
}

operators!([] Interval);

impl std::ops::Neg for Interval {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.upper, -self.lower)
    }
}

impl From<Wide> for Interval {
    #[inline]
    fn from(point: Wide) -> Self {
        Self::new(point, point)
    }
}

impl From<f64> for Interval {
    #[inline]
    fn from(point: f64) -> Self {
        Wide::from(point).into()
    }
}

impl From<&Rational> for Interval {
    fn from(value: &Rational) -> Self {
        let nearest = Wide::from(value);
        if nearest.to_rational() == *value { nearest.into() } else { Self::outward(nearest, nearest) }
    }
}

impl From<&Natural> for Interval {
    fn from(value: &Natural) -> Self {
        Self::from(&Rational::from(value.clone()))
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(17);
        // Widened by half a printed digit, so that the printed ends still enclose.
        let slack = Wide::from(5.0 * 0.1f64.powi(digits as i32));
        let printed = |end: Wide, outward: Wide| {
            let text = format!("{end:.digits$}");
            let holds = end.is_finite()
                && end.exponent().abs() < 4096
                && Rational::from_str_decimal(&text)
                    .is_ok_and(|shown| (shown - end.to_rational()) * outward.to_rational() >= Rational::ZERO);
            if holds || !end.is_finite() || end.is_zero() {
                text
            } else {
                format!("{:.digits$}", end + outward * end.abs())
            }
        };
        write!(f, "[{}, {}]", printed(self.lower, -slack), printed(self.upper, slack))
    }
}

#[cfg(test)]
mod tests {
    use quickcheck::{Gen, QuickCheck};

    use super::*;
    use crate::numeric::ratio;

    #[test]
    fn operations_hold_the_exact_result_and_stay_narrow() {
        fn law(a: i32, b: u16, c: i32, d: u16) -> bool {
            let (x, y) = (ratio(a.into(), u64::from(b) + 1), ratio(c.into(), u64::from(d) + 1));
            let (i, j) = (Interval::from(&x), Interval::from(&y));
            (i + j).contains(&(&x + &y))
                && (i - j).contains(&(&x - &y))
                && (i * j).contains(&(&x * &y))
                && (i * j).relative_width() < 2e-15
                && (c == 0 || (i / j).contains(&(&x / &y)))
                && i.square().sqrt().contains(&if a < 0 { -x } else { x })
        }
        let mut checker = QuickCheck::new().rng(Gen::from_size_and_seed(100, 0)).tests(2000);
        checker.quickcheck(law as fn(i32, u16, i32, u16) -> bool);
    }

    #[test]
    fn logarithms_are_enclosed() {
        let ln_10 = Rational::from_str_decimal("2.302585092994045684017991454684364").unwrap();
        for tens in [-900, -1, 1, 22] {
            let ln = Interval::from(&ratio(10, 1).pow(tens)).ln();
            assert!(ln.contains(&(&ln_10 * Rational::from(tens))) && ln.relative_width() < 1e-14, "{ln}");
        }
    }

    #[test]
    fn printed_ends_still_enclose() {
        assert_eq!(format!("{:.3}", Interval::from(&ratio(2, 3))), "[0.663, 0.667]");
        assert_eq!(format!("{:.3}", Interval::from(0.5)), "[0.500, 0.500]");
    }
}
