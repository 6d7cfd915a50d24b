//! The uniqueness and Kesten-Stigum thresholds of the d-ary tree.

use crate::error::ensure;
use crate::numeric::{Interval, Weight, sum};
use crate::{Result, limits};

/// Two critical values of β for arity d and q spins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholds {
    d: usize,
    q: usize,
}

impl Thresholds {
    /// Needs d ≥ 2 and q ≥ 2.
    pub fn new(d: usize, q: usize) -> Result<Self> {
        ensure!(d >= 2, Invalid, "thresholds need an arity of at least 2, not {d}");
        ensure!(q >= 2, Invalid, "spins need a whole q of at least 2, not {q}");
        ensure!(
            d <= limits::ARITY && q <= limits::Q,
            TooLarge,
            "the arity is at most {}, and q at most {}",
            limits::ARITY,
            limits::Q
        );
        Ok(Self { d, q })
    }

    /// (y − 1)(y^d + q − 1)/(y^d − y) at y = 1 + x. Its infimum is e^(β_u) − 1.
    fn height_at(&self, x: f64) -> f64 {
        let (d, ln_y) = (self.d as f64, x.ln_1p());
        x * (1.0 + (self.q - 1) as f64 * (-d * ln_y).exp()) / -((1.0 - d) * ln_y).exp_m1()
    }

    /// Where the height is least. It has one dip, exceeds x, and starts from q/(d − 1).
    fn dip(&self) -> f64 {
        let (mut low, mut high) = (0.0, self.q as f64 / (self.d - 1) as f64);
        for _ in 0..200 {
            let (left, right) = ((2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0);
            if self.height_at(left) <= self.height_at(right) { high = right } else { low = left }
        }
        high
    }

    /// β_u: below it the root forgets every boundary as the tree grows.
    pub fn uniqueness(&self) -> f64 {
        self.height_at(self.dip()).ln_1p()
    }

    /// The β with dθ² = 1. Above it the leaves of a free tree keep telling of the root.
    pub fn kesten_stigum(&self) -> f64 {
        (self.q as f64 / ((self.d as f64).sqrt() - 1.0)).ln_1p()
    }

    /// Whether e^(β_u) is certainly below `bound`, certainly above it, or too close to tell.
    pub(crate) fn uniqueness_is_below(&self, bound: Interval) -> Option<bool> {
        // The height is (y^d + q − 1)/(y + … + y^(d−1)), and both parts grow with y.
        let height = |y: Interval| {
            (y.power(self.d) + Interval::whole(self.q - 1)) / sum((1..self.d).map(|k| y.power(k)))
        };
        let bound = bound - Interval::one();
        if height((1.0 + self.dip()).into()).is_below(&bound) {
            return Some(true);
        }
        // Past this range the height is above y − 1, and so above the bound.
        let mut open = vec![Interval::new(1.0.into(), (bound + Interval::whole(2)).upper())];
        for _ in 0..1 << 20 {
            let Some(range) = open.pop() else { return Some(false) };
            if !bound.is_below(&height(range)) {
                open.extend([
                    Interval::new(range.lower(), range.midpoint()),
                    Interval::new(range.midpoint(), range.upper()),
                ]);
            }
        }
        None
    }
}
