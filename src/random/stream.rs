//! ChaCha8: one seed, and a stream for each piece of work.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{BAD_WEIGHTS, Bulk, Source};
use crate::numeric::{Natural, Rational};

/// With more spins than this, one step of a large model takes seconds, so each choice looks for a cancellation.
pub(crate) const MANY_OPTIONS: usize = 1024;

/// The root of a tree of independent streams.
///
/// Each piece of work derives its own seed from its name or number, so no result depends on which
/// thread ran what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed([u8; 32]);

impl Seed {
    /// The seed that users know by `number`.
    pub fn new(number: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&number.to_le_bytes());
        Self(key)
    }

    /// The seed of piece `index`. Any `index` but `u64::MAX` is independent of this seed's own stream.
    pub fn child(self, index: u64) -> Self {
        let mut rng = self.rng();
        rng.set_stream(index.wrapping_add(1));
        let mut key = [0; 32];
        rng.fill_bytes(&mut key);
        Self(key)
    }

    /// The seed of the piece called `name`.
    pub fn named(self, name: &str) -> Self {
        name.bytes().fold(self.child(1 << 63), |seed, byte| seed.child(byte.into()))
    }

    /// This seed's own generator.
    pub fn rng(self) -> ChaCha8Rng {
        ChaCha8Rng::from_seed(self.0)
    }

    /// The same words in another order, and faster. Use only one of the two.
    pub(crate) fn bulk(self) -> Bulk {
        Bulk::new(self.0)
    }

    /// This seed's own generator, as a [`Source`].
    pub fn stream(self) -> Stream {
        Stream(self.rng())
    }
}

impl From<u64> for Seed {
    fn from(number: u64) -> Self {
        Self::new(number)
    }
}

/// A [`Source`] that samples, from ChaCha8 or any other generator.
///
/// Uniform choices have no modulo bias, and a weighted choice keeps the relative accuracy of its weights:
/// a chance of 1e-300 is neither lost nor rounded up to 2⁻⁵³.
#[derive(Clone, Debug)]
pub struct Stream<R = ChaCha8Rng>(pub R);

impl<R: Rng> Stream<R> {
    /// True with probability exactly `p`, by comparing random digits with those of p until they differ.
    #[inline]
    fn below(&mut self, mut p: f64) -> bool {
        loop {
            p *= 4294967296.0;
            let (digit, draw) = (p as u64, u64::from(self.0.next_u32()));
            if draw != digit {
                return draw < digit;
            }
            p -= digit as f64;
        }
    }
}

impl<R: Rng> Source for Stream<R> {
    type Weight = f64;

    #[inline]
    fn uniform(&mut self, n: usize) -> usize {
        assert!(n > 0, "a random choice needs an option");
        // Lemire's method: the low half of the product shows the few draws that would bias the high half.
        let n = n as u64;
        loop {
            let product = u128::from(self.0.next_u64()) * u128::from(n);
            if product as u64 >= n || product as u64 >= n.wrapping_neg().checked_rem(n).unwrap_or(0) {
                return (product >> 64) as usize;
            }
        }
    }

    #[inline]
    fn weighted(&mut self, weights: &[f64]) -> usize {
        if weights.len() > MANY_OPTIONS {
            crate::progress::checkpoint();
        }
        let is_sound =
            weights.iter().all(|&weight| weight >= 0.0) && weights.iter().any(|&weight| weight > 0.0);
        assert!(is_sound, "{BAD_WEIGHTS}");
        // Halving by coins keeps small weights, which a running total would absorb.
        let (mut first, mut weights) = (0, weights);
        while weights.len() > 1 {
            let (left, right) = weights.split_at(weights.len() / 2);
            let goes_right = self.odds(&right.iter().sum(), &left.iter().sum());
            first += usize::from(goes_right) * left.len();
            weights = if goes_right { right } else { left };
        }
        first
    }

    #[inline]
    fn odds(&mut self, yes: &f64, no: &f64) -> bool {
        let (least, total) = (yes.min(*no), yes + no);
        // A NaN, which `min` drops, stays in the total.
        assert!(total > 0.0 && total.is_finite(), "{BAD_WEIGHTS}");
        self.below(least / total) == (yes <= no)
    }
}

/// The index of `weights` that a uniform number falls in, given its first 32 binary `digits`. It draws as many more as
/// decide that exactly, so a sampler need only tell the clear cases.
#[cold]
pub(crate) fn invert(weights: impl Iterator<Item = Rational>, digits: u32, rng: &mut impl Rng) -> usize {
    let (mut sums, mut total) = (Vec::new(), Rational::ZERO);
    for weight in weights {
        assert!(weight >= Rational::ZERO, "{BAD_WEIGHTS}");
        total += weight;
        sums.push(total.clone());
    }
    assert!(total > Rational::ZERO, "{BAD_WEIGHTS}");
    let mut width = total / (Natural::ONE << 32);
    let mut low = &width * Natural::from(digits);
    loop {
        width = width / (Natural::ONE << 64);
        low += &width * Natural::from(rng.next_u64());
        let index = sums.partition_point(|sum| *sum <= low);
        if &low + &width <= sums[index] {
            return index;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_get_different_streams_and_a_seed_repeats() {
        let first = |seed: Seed| seed.rng().next_u64();
        let root = Seed::new(0);
        let draws =
            [root, root.child(0), root.child(1), root.named("a"), root.named("b"), Seed::new(1)].map(first);
        assert_eq!(draws.iter().collect::<std::collections::HashSet<_>>().len(), draws.len());
        assert_eq!(first(root.named("a")), draws[3]);
    }

    #[test]
    fn choices_follow_their_weights() {
        let (mut stream, draws) = (Seed::new(0).stream(), 1_000_000);
        let weights = [1.0, 0.0, 2.0, 4.0, 3.0];
        let (mut weighted, mut uniform) = ([0; 5], [0; 5]);
        for _ in 0..draws {
            weighted[stream.weighted(&weights)] += 1;
            uniform[stream.uniform(5)] += 1;
        }
        // Hoeffding's bound, at 1e-10 a cell.
        let allowed = ((2e10f64).ln() / (2.0 * f64::from(draws))).sqrt();
        for i in 0..5 {
            assert!((f64::from(weighted[i]) / f64::from(draws) - weights[i] / 10.0).abs() < allowed);
            assert!((f64::from(uniform[i]) / f64::from(draws) - 0.2).abs() < allowed);
        }
        assert_eq!(weighted[1], 0);
    }
}
