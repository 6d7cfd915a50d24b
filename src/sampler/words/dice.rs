//! Exact coins and uniform spins, 64 at a time.
//!
//! Either takes many rounds of random words to settle all 64 lanes, but few to settle most. So a word gets
//! those few, and its unsettled lanes are dealt values from a reserve that was made the long way.

use pulp::Arch;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::bits::deposit;
use crate::limits;
use crate::model::Coupling;
use crate::numeric::{Natural, Rational};

/// Binary digits of a chance. Any double has fewer, and 128 more absorb the rounding in a power.
const DIGITS: usize = 1280;
/// Digits that are compared before a word turns to the reserve.
const QUICK_DIGITS: usize = 3;
/// Bit planes of the largest q.
const PLANES: usize = planes(limits::Q);

/// The bits in a spin.
pub const fn planes(q: usize) -> usize {
    q.next_power_of_two().ilog2() as usize
}

/// The random choices of a step, each made for all the lanes that are set in a row.
pub trait Dice: Send + Sync {
    /// Keeps each lane with chance p.
    fn keep_edges(&mut self, arch: Arch, lanes: &mut [u64]);

    /// Keeps each lane with chance 1 − w^d, that of keeping any of d edges.
    fn keep_bundles(&mut self, arch: Arch, lanes: &mut [u64]);

    /// Gives each lane a uniform spin. The planes of `spins` start `stride` words apart.
    fn recolour(&mut self, arch: Arch, lanes: &[u64], spins: &mut [u64], stride: usize);
}

/// A coin that compares random digits with those of its chance until they differ.
#[derive(Clone, Debug)]
pub struct Coin {
    /// The chance times 2^DIGITS, most significant word first.
    digits: [u64; DIGITS / 64],
    /// Tosses that start after the quick digits, in the low `left` bits.
    reserve: u64,
    left: u32,
}

impl Coin {
    /// The coin with chance 1 − wᵏ.
    pub fn any_of(k: usize, w: &Rational) -> Self {
        let one = Natural::ONE << DIGITS;
        let w = Natural::try_from((w * Rational::from(one.clone())).ceil()).unwrap_or_default();
        // Products round up, so the chance stays below 1 and its digits hold it.
        let times = |a: &Natural, b: &Natural| (a * b + &one - Natural::ONE) >> DIGITS;
        let power = (0..=k.ilog2()).rev().fold(one.clone(), |power, bit| {
            let square = times(&power, &power);
            if k >> bit & 1 == 1 { times(&square, &w) } else { square }
        });
        let chance = &one - power;
        let digits = std::array::from_fn(|i| (&chance >> (DIGITS - 64 * (i + 1))) & u64::MAX);
        Self { digits, reserve: 0, left: 0 }
    }

    /// Draws digit `i` for the `tied` lanes, removes those that it settles, and returns the heads among them.
    #[inline(always)]
    fn compare(&self, i: usize, tied: &mut u64, rng: &mut impl Rng) -> u64 {
        let digit = (self.digits[i / 64] >> (63 - i % 64) & 1).wrapping_neg();
        let settled = *tied & (rng.next_u64() ^ digit);
        *tied ^= settled;
        settled & digit
    }

    /// Keeps the lanes that toss heads.
    #[inline(always)]
    pub fn thin(&mut self, arch: Arch, lanes: &mut [u64], rng: &mut impl Rng) {
        let (mut reserve, mut left) = (self.reserve, self.left);
        for word in lanes {
            let (mut tied, mut heads) = (*word, 0);
            for i in 0..QUICK_DIGITS {
                heads |= self.compare(i, &mut tied, rng);
            }
            let wanted = tied.count_ones();
            if left < wanted {
                (reserve, left) = (self.toss_late_digits(rng), 64);
            }
            *word = heads | deposit(arch, reserve, tied);
            (reserve, left) = (reserve.unbounded_shr(wanted), left - wanted);
        }
        (self.reserve, self.left) = (reserve, left);
    }

    #[inline(always)]
    fn toss_late_digits(&self, rng: &mut impl Rng) -> u64 {
        let (mut tied, mut heads, mut i) = (!0, 0, QUICK_DIGITS);
        while tied != 0 && i < DIGITS {
            heads |= self.compare(i, &mut tied, rng);
            i += 1;
        }
        heads
    }
}

/// A die with q faces, which rejects the values of its bit planes from q up.
#[derive(Clone, Debug)]
pub struct Die {
    q: usize,
    /// Accepted spins, in the low `left` bits of each plane.
    reserve: [u64; PLANES],
    left: u32,
}

impl Die {
    pub fn new(q: usize) -> Self {
        Self { q, reserve: [0; PLANES], left: 0 }
    }

    /// Draws each plane of `spins` afresh, and returns the lanes that are rejected.
    #[inline(always)]
    fn attempt(q: usize, spins: &mut [u64], rng: &mut impl Rng) -> u64 {
        let mut above = 0;
        for (bit, plane) in spins.iter_mut().enumerate() {
            *plane = rng.next_u64();
            above = if (q - 1) >> bit & 1 == 1 { above & *plane } else { above | *plane };
        }
        above
    }

    /// Gives each of `lanes` a uniform spin. The planes of `spins` start `stride` words apart.
    #[inline(always)]
    pub fn roll(&mut self, arch: Arch, lanes: &[u64], spins: &mut [u64], stride: usize, rng: &mut impl Rng) {
        match planes(self.q) {
            _ if self.q.is_power_of_two() => {
                for plane in spins.chunks_mut(stride) {
                    for (word, lanes) in plane.iter_mut().zip(lanes) {
                        *word ^= (*word ^ rng.next_u64()) & lanes;
                    }
                }
            }
            // A constant number of planes keeps them in registers.
            2 => self.roll_rejecting(2, arch, lanes, spins, stride, rng),
            3 => self.roll_rejecting(3, arch, lanes, spins, stride, rng),
            4 => self.roll_rejecting(4, arch, lanes, spins, stride, rng),
            planes => self.roll_rejecting(planes, arch, lanes, spins, stride, rng),
        }
    }

    #[inline(always)]
    fn roll_rejecting(
        &mut self,
        planes: usize,
        arch: Arch,
        lanes: &[u64],
        spins: &mut [u64],
        stride: usize,
        rng: &mut impl Rng,
    ) {
        let (reserve, drawn, again) =
            (&mut self.reserve[..planes], &mut [0; PLANES][..planes], &mut [0; PLANES][..planes]);
        for (i, &lanes) in lanes.iter().enumerate() {
            let rejected = lanes & Self::attempt(self.q, drawn, rng);
            let wanted = rejected.count_ones();
            if self.left < wanted {
                let mut missing = !0;
                while missing != 0 {
                    let rejected = Self::attempt(self.q, again, rng);
                    reserve
                        .iter_mut()
                        .zip(&*again)
                        .for_each(|(plane, again)| *plane ^= (*plane ^ again) & missing);
                    missing &= rejected;
                }
                self.left = 64;
            }
            for plane in 0..planes {
                let (word, rolled) = (
                    &mut spins[plane * stride + i],
                    drawn[plane] & !rejected | deposit(arch, reserve[plane], rejected),
                );
                *word ^= (*word ^ rolled) & lanes;
                reserve[plane] = reserve[plane].unbounded_shr(wanted);
            }
            self.left -= wanted;
        }
    }
}

/// The chances of a model, ready to be given a generator.
#[derive(Clone, Debug)]
pub struct Odds {
    edge: Coin,
    bundle: Coin,
    die: Die,
}

impl Odds {
    pub fn new(q: usize, coupling: &Coupling, arity: usize) -> Self {
        let (w, die) = (coupling.w(), Die::new(q));
        Self { edge: Coin::any_of(1, &w), bundle: Coin::any_of(arity, &w), die }
    }
}

/// The [`Dice`] that sample.
#[derive(Clone, Debug)]
pub struct FairDice(pub Odds, pub ChaCha8Rng);

impl Dice for FairDice {
    #[inline(always)]
    fn keep_edges(&mut self, arch: Arch, lanes: &mut [u64]) {
        self.0.edge.thin(arch, lanes, &mut self.1);
    }

    #[inline(always)]
    fn keep_bundles(&mut self, arch: Arch, lanes: &mut [u64]) {
        self.0.bundle.thin(arch, lanes, &mut self.1);
    }

    #[inline(always)]
    fn recolour(&mut self, arch: Arch, lanes: &[u64], spins: &mut [u64], stride: usize) {
        self.0.die.roll(arch, lanes, spins, stride, &mut self.1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::ratio;
    use crate::sampler::testing::Script;
    use crate::sampler::words::bits::archs;

    /// The binary digits of `chance`, by doubling.
    fn digits(mut chance: Rational) -> Vec<bool> {
        let next = |_| {
            chance *= Rational::from(2);
            let digit = chance >= Rational::ONE;
            chance -= Rational::from(u8::from(digit));
            digit
        };
        (0..1200).map(next).collect()
    }

    fn word(lane: impl Fn(usize) -> bool) -> u64 {
        (0..64).map(|i| u64::from(lane(i)) << i).sum()
    }

    #[test]
    fn a_toss_is_heads_exactly_when_its_uniform_is_below_the_chance() {
        let betas = [0.0, 1e-9, 1.2, 40.0, 700.0].map(Coupling::from_beta);
        let couplings =
            betas.into_iter().chain([ratio(5, 7), ratio(1, 2)].map(Coupling::from_p)).map(Result::unwrap);
        let coins = couplings.flat_map(|coupling| {
            let [binary, wide] = [2, 5].map(|d| Odds::new(2, &coupling, d));
            [(binary.edge, 1), (binary.bundle, 2), (wide.bundle, 5)]
                .map(|(coin, k)| (coin, k, coupling.w::<Rational>()))
        });
        for (coin, k, w) in coins {
            let digits = digits(Rational::ONE - w.pow(k));
            // The uniform of lane i follows the chance up to digit `first + i`, so is below it if that is a 1.
            for first in (3..1100).step_by(64).chain([0]) {
                // Lanes that the quick digits settle take nothing from the reserve, which shifts the others.
                let settled =
                    |i: usize| if i < QUICK_DIGITS { 0 } else { QUICK_DIGITS.saturating_sub(first) };
                let parts = |i: usize, lane: usize| i == first + lane + settled(i);
                let mut rng = Script::new((0..1200).map(|i| word(|lane| digits[i] != parts(i, lane))));
                let mut lanes = [!0];
                coin.clone().thin(Arch::new(), &mut lanes, &mut rng);
                assert_eq!(
                    lanes[0],
                    word(|lane| digits[first + lane]),
                    "w = {w}, k = {k}, from digit {first}"
                );
            }
        }
    }

    #[test]
    fn each_toss_of_the_reserve_is_used_once() {
        // At a chance of 1/16, three zeros tie, and the fourth digit gives heads if it is 0 too.
        let (first, second, tied) = (0x0123_4567_89ab_cdef_u64, 0xfedc_ba98_7654_3210_u64, [0; 3]);
        let script = [&tied[..], &[!first, !0], &tied, &tied, &[!second, !0], &tied].concat();
        for arch in archs() {
            let (mut coin, mut rng) = (Coin::any_of(1, &ratio(15, 16)), Script::new(script.clone()));
            let mut lanes = [0xffff_0000, 0xff_ffff_ffff, 0xfff, 0xff00];
            lanes.chunks_mut(1).for_each(|lanes| coin.thin(arch, lanes, &mut rng));
            assert_eq!(lanes, [0xcdef_0000, 0x23_4567_89ab, 0x210, 0x4300]);
        }
    }

    #[test]
    fn the_die_rejects_exactly_the_values_from_q_up() {
        let values = [0, 1, 2, 3, 4, 5].map(|plane| word(|lane| lane >> plane & 1 == 1));
        for q in 2..=64 {
            let mut spins = vec![0; planes(q)];
            let rejected = Die::attempt(q, &mut spins, &mut Script::new(values));
            assert_eq!(rejected, word(|lane| lane % q.next_power_of_two() >= q));
            assert_eq!(spins, values[..planes(q)]);
        }
    }

    #[test]
    fn rejected_lanes_take_successive_spins_of_the_reserve() {
        // Every lane first rolls a 3. The reserve is 1, 2, 3, 0, 0, …, and its 3 is rolled again as a 2.
        let mut rng = Script::new([!0, !0, 0b101, 0b110, 0, !0, !0, !0]);
        let mut spins = [0b1000, 0, 0, 0];
        Die::new(3).roll(Arch::new(), &[0b101, 0b11], &mut spins, 2, &mut rng);
        assert_eq!(spins, [0b1001, 0, 0b100, 0b01]);
    }
}
