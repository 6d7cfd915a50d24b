//! Sources of randomness. A step written against [`Source`] samples when given a [`Stream`], and yields
//! its exact law when given [`Branches`].

mod branches;
mod bulk;
mod stream;

pub use branches::{Branches, outcomes};
#[cfg(test)]
pub(crate) use bulk::archs;
pub(crate) use bulk::{Bulk, ROW, VectorRng, vectorised};
pub(crate) use stream::MANY_OPTIONS;
pub(crate) use stream::invert;
pub use stream::{Seed, Stream};

use crate::numeric::Weight;

const BAD_WEIGHTS: &str = "a random choice needs weights that are finite, not negative and not all 0";

/// The random choices that a step may make.
///
/// A choice needs an option, and weights that are finite, not negative and not all 0. Otherwise [`outcomes`]
/// returns an error, and a [`Stream`] panics, except that it takes a coin's chance past 0 or 1 as that end.
pub trait Source {
    /// The type in which this source takes probabilities.
    type Weight: Weight;

    /// One of `0..n`, each equally likely. `n` must be positive.
    fn uniform(&mut self, n: usize) -> usize;

    /// An index of `weights`, with a chance in proportion to its weight. Some weight must be positive.
    fn weighted(&mut self, weights: &[Self::Weight]) -> usize;

    /// True at odds of `yes` to `no`. Unlike [`coin`](Self::coin) it loses nothing when `no` is tiny.
    #[inline]
    fn odds(&mut self, yes: &Self::Weight, no: &Self::Weight) -> bool {
        self.weighted(&[no.clone(), yes.clone()]) == 1
    }

    /// True with probability `p`.
    #[inline]
    fn coin(&mut self, p: &Self::Weight) -> bool {
        self.odds(p, &(Self::Weight::one() - p))
    }
}
