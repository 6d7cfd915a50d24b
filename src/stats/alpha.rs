//! The false-alarm budget.

use crate::Result;
use crate::error::ensure;

/// The chance with which a test may raise a false alarm. Tests that share one split it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Alpha(f64);

impl Alpha {
    /// The budget of a whole run, 1e-6.
    pub const RUN: Self = Self(1e-6);

    /// Refuses a rate outside (0, 1).
    pub fn new(rate: f64) -> Result<Self> {
        ensure!(rate > 0.0 && rate < 1.0, Invalid, "alpha must lie strictly between 0 and 1, not {rate:?}");
        Ok(Self(rate))
    }

    /// The share of each of `tests` tests.
    #[must_use]
    pub fn split(self, tests: usize) -> Self {
        Self(self.0 / tests.max(1) as f64)
    }

    /// The rate.
    pub fn value(self) -> f64 {
        self.0
    }

    /// Whether a p-value, given by its logarithm, raises the alarm. NaN does, so that it cannot pass unseen.
    pub fn rejects(self, ln_p: f64) -> bool {
        ln_p.is_nan() || ln_p <= self.0.ln()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_add_up_and_bad_rates_are_refused() {
        let share = Alpha::new(0.5).unwrap().split(4);
        assert_eq!((share.value(), share.split(0)), (0.125, share));
        assert!(share.rejects(0.12f64.ln()) && !share.rejects(0.13f64.ln()) && share.rejects(f64::NAN));
        assert!([0.0, 1.0, -0.1, f64::NAN].iter().all(|&rate| Alpha::new(rate).is_err()));
    }
}
