//! Powers of a kernel in whole numbers: exact while they fit, so that ties are settled, and then rounded to any
//! number of bits.

use dashu::base::{BitTest, Gcd, UnsignedAbs};
use dashu::integer::IBig;

use super::orbits::Orbits;
use super::power::{Goal, Power};
use crate::dense::Kernel;
use crate::numeric::{Natural, Rational, common_denominator};
use crate::parallel;

/// Entries of a product that are worth a task of their own.
const ENTRIES_A_TASK: usize = 256;
/// Bits of a limb. The spare ones let 2¹⁶ products of limbs add up in 128 bits with no carry.
const LIMB: usize = 56;

/// Whole numbers over one denominator.
#[derive(Clone)]
struct Scaled {
    numerators: Vec<Natural>,
    denominator: Natural,
}

impl Scaled {
    fn new<'a>(fractions: impl Iterator<Item = &'a Rational> + Clone) -> Self {
        Self::over(common_denominator(fractions.clone()), fractions)
    }

    /// Rounds down, unless `denominator` is a common one.
    fn over<'a>(denominator: Natural, fractions: impl Iterator<Item = &'a Rational>) -> Self {
        let numerators = fractions.map(|x| x.numerator().unsigned_abs() * &denominator / x.denominator());
        Self { numerators: numerators.collect(), denominator }
    }

    /// The limbs of each numerator, least significant first.
    fn limbs(&self) -> Vec<Vec<u64>> {
        let limb = |bytes: &[u8]| bytes.iter().rev().fold(0, |limb, &byte| limb << 8 | u64::from(byte));
        self.numerators.iter().map(|x| x.to_le_bytes().chunks(LIMB / 8).map(limb).collect()).collect()
    }
}

/// Σ a·b over `pairs` of numbers in limbs, whose products have at most `limbs` of them.
fn dot<'a>(pairs: impl Iterator<Item = (&'a [u64], &'a [u64])>, limbs: usize) -> Natural {
    let mut sums = vec![0u128; limbs + 1];
    for (a, b) in pairs {
        for (i, &a) in a.iter().enumerate() {
            sums[i..].iter_mut().zip(b).for_each(|(sum, &b)| *sum += u128::from(a) * u128::from(b));
        }
    }
    let (mut carry, mut bytes) = (0, Vec::with_capacity(sums.len() * LIMB / 8));
    for sum in sums {
        carry = (carry >> LIMB) + sum;
        bytes.extend_from_slice(&carry.to_le_bytes()[..LIMB / 8]);
    }
    Natural::from_le_bytes(&bytes)
}

/// A kernel, with an entry for each orbit, and its law.
pub(super) struct Fractions {
    orbits: Orbits,
    entries: Vec<Rational>,
    law: Scaled,
}

impl Fractions {
    pub fn new(kernel: &Kernel<Rational>, law: &[Rational]) -> Self {
        let orbits = Orbits::new(law.len(), |x, y| (kernel.entry(x, y), &law[y]));
        let entries = orbits.pairs.iter().map(|&(x, y)| kernel.entry(x, y).clone()).collect();
        Self { orbits, entries, law: Scaled::new(law.iter()) }
    }

    /// About the word products in one product of powers. None if its sums would not fit their limbs.
    pub fn work(&self, bits: usize) -> Option<f64> {
        let (n, limbs) = (self.law.numerators.len(), bits / LIMB + 1);
        (n * limbs < 1 << 15).then(|| (self.orbits.pairs.len() * (n + 8) * (12 + limbs * limbs)) as f64)
    }

    /// The first power, kept to `bits` bits.
    pub fn rounded(&self, bits: usize) -> Wholes<'_> {
        // With couplings that differ, the common denominator can have millions of bits. It is never formed.
        let common = self.entries.iter().map(Rational::denominator).try_fold(Natural::ONE, |common, next| {
            Some(next / (&common).gcd(next) * common).filter(|common| common.bit_len() <= bits + 1)
        });
        let error = if common.is_some() { 0 } else { self.law.numerators.len() };
        let entries = Scaled::over(common.unwrap_or_else(|| Natural::ONE << bits), self.entries.iter());
        Wholes { entries, error: error.into(), bits, of: self }
    }
}

/// A power of the kernel.
pub(super) struct Wholes<'a> {
    entries: Scaled,
    /// In units of 2^−bits.
    error: Natural,
    bits: usize,
    of: &'a Fractions,
}

impl Wholes<'_> {
    /// Rounds down to `bits` binary places. Rows then sum to at most 1, so errors only add.
    fn trimmed(mut self) -> Self {
        let Scaled { numerators, denominator } = &mut self.entries;
        if denominator.bit_len() > self.bits + 1 {
            let excess = denominator.bit_len() - 1 - self.bits;
            match denominator.trailing_zeros() == Some(self.bits + excess) {
                true => numerators.iter_mut().for_each(|x| *x >>= excess),
                false => numerators.iter_mut().for_each(|x| *x = (&*x << self.bits) / &*denominator),
            }
            *denominator = Natural::ONE << self.bits;
            self.error += self.of.law.numerators.len();
        }
        self
    }
}

impl Power for Wholes<'_> {
    fn identity(&self) -> Self {
        let numerators = self.of.orbits.pairs.iter().map(|(x, y)| u8::from(x == y).into()).collect();
        Self { entries: Scaled { numerators, denominator: Natural::ONE }, error: Natural::ZERO, ..*self }
    }

    fn times(&self, other: &Self) -> Self {
        let (orbits, n) = (&self.of.orbits, self.of.law.numerators.len());
        let denominator = &self.entries.denominator * &other.entries.denominator;
        let ([left, right], limbs) =
            ([self, other].map(|side| side.entries.limbs()), denominator.bit_len() / LIMB + 1);
        let entry = |(x, y): (usize, usize)| {
            dot((0..n).map(|k| (&left[orbits.class(x, k)][..], &right[orbits.class(k, y)][..])), limbs)
        };
        let numerators = parallel::tabulate(orbits.pairs.len(), ENTRIES_A_TASK, |i| entry(orbits.pairs[i]));
        Self { entries: Scaled { numerators, denominator }, error: &self.error + &other.error, ..*self }
            .trimmed()
    }

    fn is_mixed(&self, goal: &Goal) -> Option<bool> {
        let (Fractions { orbits, law, .. }, entries) = (self.of, &self.entries);
        let total = &entries.denominator * goal.start.as_ref().map_or(1, |states| states.len());
        let scaled: Vec<_> = law.numerators.iter().map(|mass| IBig::from(mass * &total)).collect();
        let apart = |states: std::ops::Range<usize>| {
            let reached =
                |y| states.clone().map(|x| &entries.numerators[orbits.class(x, y)]).sum::<Natural>();
            let apart =
                |(y, mass): (usize, &IBig)| (IBig::from(reached(y) * &law.denominator) - mass).unsigned_abs();
            scaled.iter().enumerate().map(apart).sum::<Natural>()
        };
        let farthest =
            goal.start.clone().map(apart).or_else(|| orbits.rows().map(|x| apart(x..x + 1)).max())?;
        // The 1-norm, its error and 2ε, over one denominator.
        let unit = total * &law.denominator;
        let [norm, error] = [farthest << self.bits, &self.error * &unit].map(|x| x * goal.eps.denominator());
        let allowed = (goal.eps.numerator().unsigned_abs() * unit) << (self.bits + 1);
        if norm > &allowed + &error { Some(false) } else { (norm + error <= allowed).then_some(true) }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{MixingTime, bisect};
    use super::*;
    use crate::chain::Chain;
    use crate::model::{Models, search};
    use crate::numeric::ratio;

    #[test]
    fn too_few_bits_leave_a_bracket_and_never_a_wrong_time() {
        let kernel = Kernel::from_entries(2, [999, 1, 1, 999].map(|entry| ratio(entry, 1000)).to_vec());
        let (fractions, truth) =
            (Fractions::new(&kernel, &[ratio(1, 2), ratio(1, 2)]), Natural::from(347u16));
        let decided = (10..40).filter(|&bits| {
            let mut time = MixingTime::UNKNOWN;
            bisect(fractions.rounded(bits), &Goal::default(), 20, None, &mut time);
            assert!(
                time.lower <= truth && time.upper.as_ref().is_none_or(|upper| truth <= *upper),
                "{bits} bits"
            );
            time.steps().is_some()
        });
        assert!((10..25).contains(&decided.count()));
    }

    #[test]
    fn limbs_carry_at_their_largest() {
        let largest = (Natural::ONE << (4 * LIMB)) - Natural::ONE;
        let limbs = &Scaled { numerators: vec![largest.clone()], denominator: Natural::ONE }.limbs()[0][..];
        assert_eq!(dot(std::iter::repeat_n((limbs, limbs), 1 << 13), 8), largest.sqr() << 13);
    }

    #[test]
    fn a_power_on_orbits_is_the_power_in_fractions() {
        let same = search(Models::graphs().max_states(27), 40, 0, |model| {
            let kernel = Kernel::<Rational>::of_chain(model, &Chain::GLAUBER)?;
            let fractions = Fractions::new(&kernel, &model.potts()?.law()?);
            let first = fractions.rounded(1 << 14);
            let (cube, truth) =
                (first.times(&first).times(&first).entries, kernel.then(&kernel).then(&kernel));
            Ok(truth.pairs().all(|(x, y)| {
                let numerator = cube.numerators[fractions.orbits.class(x, y)].clone();
                Rational::from_parts(numerator.into(), cube.denominator.clone()) == *truth.entry(x, y)
            }))
        });
        assert_eq!(same, Ok(None));
    }
}
