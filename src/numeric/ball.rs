//! Enclosures of many bits, for recursions whose rounding errors multiply with every level.

use dashu::base::{BitTest, UnsignedAbs};
use dashu::integer::IBig;

use super::{Constant, Interval, Weight, Wide};
use crate::Result;

/// The numbers within `radius` of `mantissa`·2^`exponent`, with the mantissa cut to `BITS` bits.
#[derive(Clone, Debug)]
pub(crate) struct Ball<const BITS: usize> {
    mantissa: IBig,
    exponent: i64,
    radius: Wide,
}

/// Makes up for the few roundings to nearest in the formula for a radius.
fn padded(radius: Wide) -> Wide {
    radius * Wide::from(1.0 + 16.0 * f64::EPSILON)
}

impl<const BITS: usize> Ball<BITS> {
    fn new(mantissa: IBig, exponent: i64, radius: Wide) -> Self {
        let excess = mantissa.bit_len().saturating_sub(BITS);
        let exponent = exponent + excess as i64;
        let lost = if excess > 0 { Wide::ONE.shifted(exponent) } else { Wide::ZERO };
        // A ball that has lost all its digits can grow past any exponent, so it ends as the whole line.
        let radius = if radius.exponent() > 1 << 40 { f64::INFINITY.into() } else { padded(radius + lost) };
        Self { mantissa: mantissa >> excess, exponent, radius }
    }

    fn exactly(mantissa: IBig) -> Self {
        Self { mantissa, exponent: 0, radius: Wide::ZERO }
    }

    /// Encloses the absolute value of the centre, from its leading words.
    fn size(&self) -> Interval {
        let (size, words) = match self.mantissa.as_sign_words().1 {
            [] => return Interval::zero(),
            [only] => (*only as f64, 0),
            [rest @ .., low, high] => (*high as f64 * 2f64.powi(WORD as i32) + *low as f64, rest.len()),
        };
        let size = Wide::from(size).shifted(self.exponent + (WORD * words) as i64);
        let error = Wide::from(if WORD == 64 { 2.0 * f64::EPSILON } else { 1e-9 }) * size;
        Interval::new(size - error, size + error)
    }

    /// The exponent of the leading bit.
    fn top(&self) -> i64 {
        self.exponent + self.mantissa.bit_len() as i64
    }

    fn plus(&self, other: &Self) -> Self {
        let radius = self.radius + other.radius;
        let first_leads = other.mantissa.is_zero() || (!self.mantissa.is_zero() && self.top() > other.top());
        let (large, small) = if first_leads { (self, other) } else { (other, self) };
        if small.mantissa.is_zero() || large.top() - small.top() > BITS as i64 {
            return Self::new(large.mantissa.clone(), large.exponent, radius + small.size().upper());
        }
        let (high, low) = if self.exponent > other.exponent { (self, other) } else { (other, self) };
        Self::new(
            (&high.mantissa << (high.exponent - low.exponent) as usize) + &low.mantissa,
            low.exponent,
            radius,
        )
    }

    fn minus(&self, other: &Self) -> Self {
        self.plus(&Self { mantissa: -&other.mantissa, ..*other })
    }

    fn times(&self, other: &Self) -> Self {
        let radius = self.size().upper() * other.radius + (other.size().upper() + other.radius) * self.radius;
        Self::new(&self.mantissa * &other.mantissa, self.exponent + other.exponent, radius)
    }

    fn over(&self, other: &Self) -> Self {
        let least = (other.size().lower() - other.radius).down();
        if least > Wide::ZERO {
            let shift = (BITS + other.mantissa.bit_len()).saturating_sub(self.mantissa.bit_len());
            let exponent = self.exponent - other.exponent - shift as i64;
            let quotient = self.size().upper() / other.size().lower();
            let lost = if self.mantissa.is_zero() { Wide::ZERO } else { Wide::ONE.shifted(exponent) };
            let radius = (self.radius + quotient * other.radius) / least + lost;
            Self::new((&self.mantissa << shift) / &other.mantissa, exponent, radius)
        } else {
            Self { radius: f64::INFINITY.into(), ..Self::zero() }
        }
    }
}

const WORD: usize = dashu::integer::Word::BITS as usize;

operators!([const BITS: usize] Ball<BITS>);

impl<const BITS: usize> Weight for Ball<BITS> {
    fn whole(n: usize) -> Self {
        Self::exactly(n.into())
    }
    fn of(constant: &Constant) -> Self {
        let exact = constant.exact();
        Self::exactly(exact.numerator().clone()) / Self::exactly(exact.denominator().clone().into())
    }
    fn is_zero(&self) -> bool {
        self.mantissa.is_zero() && self.radius.is_zero()
    }
    fn approx(&self) -> Wide {
        let size = self.size().midpoint();
        if self.mantissa < IBig::ZERO { -size } else { size }
    }
}

/// A float type: it holds any [`Wide`] exactly, and can say where its value lies.
pub(crate) trait Enclosure: Weight + From<Wide> {
    /// Where the value lies. For a plain float, that is the float itself.
    fn enclosure(&self) -> Interval;
}

impl Enclosure for Wide {
    fn enclosure(&self) -> Interval {
        (*self).into()
    }
}

impl Enclosure for Interval {
    fn enclosure(&self) -> Interval {
        *self
    }
}

impl<const BITS: usize> From<Wide> for Ball<BITS> {
    fn from(value: Wide) -> Self {
        let (whole, exponent) = value.parts();
        Self { exponent, ..Self::exactly(whole.into()) }
    }
}

impl<const BITS: usize> Enclosure for Ball<BITS> {
    fn enclosure(&self) -> Interval {
        if !self.radius.is_finite() {
            return Interval::everything();
        }
        let size = Interval::from(&(&self.mantissa).unsigned_abs())
            * Interval::from(Wide::ONE.shifted(self.exponent));
        let centre = if self.mantissa < IBig::ZERO { -size } else { size };
        centre + Interval::new(-self.radius, self.radius)
    }
}

/// A computation that can run at any precision.
pub(crate) trait Refinable {
    /// The enclosures that come out when working in `W`.
    fn enclose<W: Enclosure>(&self) -> Result<Vec<Interval>>;
}

/// The relative width at which [`refine`] stops, since more bits would change no digit that matters.
const NARROW: f64 = 1e-10;
/// The bits that [`refine`] can work with.
pub(crate) const PRECISIONS: [usize; 5] = [53, 256, 1024, 4096, 16384];

/// Runs `job` from `least_bits` up, until every result is narrow or the next precision passes `most_bits`.
pub(crate) fn refine(job: &impl Refinable, least_bits: usize, most_bits: usize) -> Result<Vec<Interval>> {
    type Run<J> = fn(&J) -> Result<Vec<Interval>>;
    let runs: [Run<_>; 5] = [
        Refinable::enclose::<Interval>,
        Refinable::enclose::<Ball<{ PRECISIONS[1] }>>,
        Refinable::enclose::<Ball<{ PRECISIONS[2] }>>,
        Refinable::enclose::<Ball<{ PRECISIONS[3] }>>,
        Refinable::enclose::<Ball<{ PRECISIONS[4] }>>,
    ];
    let last = PRECISIONS.iter().rposition(|&bits| bits <= most_bits).unwrap_or(0);
    let first = PRECISIONS.iter().position(|&bits| bits >= least_bits).unwrap_or(last).min(last);
    for run in &runs[first..last] {
        let results = run(job)?;
        if results.iter().all(|result| result.relative_width() < NARROW) {
            return Ok(results);
        }
    }
    runs[last](job)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::numeric::{Rational, ratio};

    fn mixture<W: Weight>(terms: &[Rational]) -> W {
        let [a, b, c] = [0, 1, 2].map(|i| Constant::new(terms[i].clone()).get::<W>());
        ((a.clone() + &b) * &c - a.clone() * &c).power(3) / (c.power(2) + W::one()) - a / W::whole(7)
    }

    fn terms() -> impl Strategy<Value = Vec<Rational>> {
        let term =
            (any::<i64>(), 1..u64::MAX, -40..40isize).prop_map(|(a, b, e)| ratio(a, b) * ratio(3, 1).pow(e));
        prop::collection::vec(term, 3)
    }

    proptest! {
        #[test]
        fn balls_hold_the_truth_at_any_precision_and_get_narrow(terms in terms()) {
            let truth: Rational = mixture(&terms);
            prop_assert!(mixture::<Ball<8>>(&terms).enclosure().contains(&truth));
            prop_assert!(mixture::<Ball<40>>(&terms).enclosure().contains(&truth));
            let fine = mixture::<Ball<1024>>(&terms).enclosure();
            prop_assert!(fine.contains(&truth) && fine.relative_width() < 1e-14);
        }
    }
}
