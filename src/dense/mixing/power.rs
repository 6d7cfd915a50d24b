//! What the search for a mixing time asks of a kernel's powers.

use std::ops::Range;

use crate::Result;
use crate::error::ensure;
use crate::numeric::{Rational, Wide, ratio};

/// When a chain counts as mixed.
#[derive(Clone, Debug)]
pub(crate) struct Goal {
    /// The total variation to come within.
    pub eps: Rational,
    /// The states that the start is uniform on. None is the worst start.
    pub start: Option<Range<usize>>,
}

impl Goal {
    /// From the worst start. Refuses a distance that is not between 0 and 1.
    pub fn within(eps: &Rational) -> Result<Self> {
        let in_range = Rational::ZERO < *eps && *eps < Rational::ONE;
        ensure!(in_range, Invalid, "eps must lie strictly between 0 and 1, not {:.6}", Wide::from(eps));
        Ok(Self { eps: eps.clone(), start: None })
    }
}

impl Default for Goal {
    fn default() -> Self {
        Self { eps: ratio(1, 4), start: None }
    }
}

/// A power of the kernel, with a bound on the error of each row in the 1-norm.
pub(super) trait Power: Sized {
    fn identity(&self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// Whether the goal is met, or `None` if the error hides the answer.
    fn is_mixed(&self, goal: &Goal) -> Option<bool>;
}
