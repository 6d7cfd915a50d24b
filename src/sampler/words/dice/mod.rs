//! Exact coins and uniform spins, 64 at a time.
//!
//! Either takes many rounds of random words to settle all 64 lanes, but few to settle most. So a word gets
//! those few, and its unsettled lanes are dealt values from a reserve that was made the long way.

#[cfg(test)]
mod tests;

use std::array::from_fn;

use pulp::Arch;

use super::bits::{Row, blend, deposit, extract, padded, window};
use crate::limits;
use crate::model::Coupling;
use crate::numeric::{Natural, Rational};
use crate::random::{Bulk, ROW, VectorRng};

/// Binary digits of a chance. Any double has fewer, and 128 more absorb the rounding in a power.
const DIGITS: usize = 1280;
/// Digits that are compared before a word turns to the reserve.
const QUICK_DIGITS: usize = 3;
/// Bit planes of the largest q.
pub(super) const PLANES: usize = planes(limits::Q);

/// The bits in a spin.
pub const fn planes(q: usize) -> usize {
    q.next_power_of_two().ilog2() as usize
}

/// The random choices of a step, each made for all the lanes that are set in a row.
pub trait Dice: Send + Sync {
    /// Keeps each lane with chance p.
    fn keep_edges(&mut self, arch: Arch, lanes: &mut [u64]);

    /// Keeps each lane with the chance of keeping any edge of the bundle with this number.
    fn keep_bundles(&mut self, arch: Arch, bundle: usize, lanes: &mut [u64]);

    /// Gives each lane a uniform spin. The planes of `spins` start `stride` words apart.
    fn recolour(&mut self, arch: Arch, lanes: &[u64], spins: &mut [u64], stride: usize);
}

/// Words in each plane of a reserve, and one to spare, since 64 lanes lie across two words.
const RESERVE: usize = ROW + 1;

/// The lanes of a reserve that are not yet dealt.
#[derive(Clone, Copy, Debug, Default)]
struct Left {
    from: usize,
    to: usize,
}

impl Left {
    /// The first of as many lanes as `lanes` has. If too few are left they are dropped, and `refill` says how many it drew.
    #[inline(always)]
    fn claim(&mut self, lanes: u64, refill: impl FnOnce() -> usize) -> usize {
        let wanted = lanes.count_ones() as usize;
        if self.from + wanted > self.to {
            *self = Self { from: 0, to: refill() };
        }
        self.from += wanted;
        self.from - wanted
    }
}

/// A coin that compares random digits with those of its chance until they differ.
#[derive(Clone, Debug)]
pub struct Coin {
    /// The chance times 2^DIGITS, most significant word first.
    digits: [u64; DIGITS / 64],
    /// Tosses that start after the quick digits.
    reserve: [u64; RESERVE],
    left: Left,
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
        let digits = from_fn(|i| (&chance >> (DIGITS - 64 * (i + 1))) & u64::MAX);
        Self { digits, reserve: [0; RESERVE], left: Left::default() }
    }

    /// Draws digit `i` for the `tied` lanes, removes those that it settles, and adds the heads among them.
    #[inline(always)]
    fn compare(digits: &[u64], i: usize, tied: &mut Row, heads: &mut Row, rng: &mut impl VectorRng) {
        let (digit, drawn) = ((digits[i / 64] >> (63 - i % 64) & 1).wrapping_neg(), rng.row());
        for word in 0..ROW {
            let settled = tied[word] & (drawn[word] ^ digit);
            tied[word] ^= settled;
            heads[word] |= settled & digit;
        }
    }

    /// Keeps the lanes that toss heads.
    #[inline(always)]
    pub fn thin(&mut self, arch: Arch, lanes: &mut [u64], rng: &mut impl VectorRng) {
        let (digits, reserve, mut left) = (&self.digits, &mut self.reserve, self.left);
        for lanes in lanes.chunks_mut(ROW) {
            let (mut tied, mut heads) = (padded(lanes), [0; ROW]);
            if !any(&tied) {
                continue;
            }
            for i in 0..QUICK_DIGITS {
                Self::compare(digits, i, &mut tied, &mut heads, rng);
            }
            for ((lanes, tied), heads) in lanes.iter_mut().zip(&tied).zip(&heads) {
                let at = left.claim(
                    *tied,
                    #[inline(always)]
                    || {
                        let (mut tied, mut heads, mut i) = ([!0; ROW], [0; ROW], QUICK_DIGITS);
                        while any(&tied) && i < DIGITS {
                            Self::compare(digits, i, &mut tied, &mut heads, rng);
                            i += 1;
                        }
                        reserve[..ROW].copy_from_slice(&heads);
                        64 * ROW
                    },
                );
                *lanes = heads | deposit(arch, window(reserve, at), *tied);
            }
        }
        self.left = left;
    }
}

/// A die with q faces, which rejects the values of its bit planes from q up.
#[derive(Clone, Debug)]
pub struct Die {
    q: usize,
    /// The planes of accepted spins.
    reserve: Vec<[u64; RESERVE]>,
    left: Left,
}

impl Die {
    pub fn new(q: usize) -> Self {
        Self { q, reserve: vec![[0; RESERVE]; planes(q)], left: Left::default() }
    }

    /// Draws each plane of `spins` afresh, and returns the lanes that are rejected.
    #[inline(always)]
    fn attempt(q: usize, spins: &mut [Row], rng: &mut impl VectorRng) -> Row {
        let mut above = [0; ROW];
        for (bit, plane) in spins.iter_mut().enumerate() {
            *plane = rng.row();
            let most = ((q - 1) as u64 >> bit & 1).wrapping_neg();
            above = from_fn(|i| above[i] & plane[i] | !most & (above[i] | plane[i]));
        }
        above
    }

    /// Fills `reserve` with the accepted spins of a row, end to end, and returns their number. It is at least 64.
    #[inline(always)]
    fn refill<const MOST: usize>(
        q: usize,
        arch: Arch,
        reserve: &mut [[u64; RESERVE]],
        rng: &mut impl VectorRng,
    ) -> usize {
        let drawn = &mut [[0; ROW]; MOST][..reserve.len()];
        loop {
            let mut filled = 0;
            reserve.fill([0; RESERVE]);
            for (i, rejected) in Self::attempt(q, drawn, rng).into_iter().enumerate() {
                for (plane, drawn) in reserve.iter_mut().zip(&*drawn) {
                    let accepted = u128::from(extract(arch, drawn[i], !rejected)) << (filled % 64);
                    plane[filled / 64] |= accepted as u64;
                    plane[filled / 64 + 1] = (accepted >> 64) as u64;
                }
                filled += rejected.count_zeros() as usize;
            }
            if filled >= 64 {
                return filled;
            }
        }
    }

    /// Gives each of `lanes` a uniform spin. The planes of `spins` start `stride` words apart.
    #[inline(always)]
    pub fn roll(
        &mut self,
        arch: Arch,
        lanes: &[u64],
        spins: &mut [u64],
        stride: usize,
        rng: &mut impl VectorRng,
    ) {
        match planes(self.q) {
            _ if self.q.is_power_of_two() => {
                for plane in spins.chunks_mut(stride) {
                    for (words, lanes) in plane.chunks_mut(ROW).zip(lanes.chunks(ROW)) {
                        blend_row(words, &rng.row(), lanes);
                    }
                }
            }
            // A constant number of planes keeps them in registers.
            2 => self.roll_rejecting::<2>(2, arch, lanes, spins, stride, rng),
            3 => self.roll_rejecting::<3>(3, arch, lanes, spins, stride, rng),
            4 => self.roll_rejecting::<4>(4, arch, lanes, spins, stride, rng),
            planes => self.roll_rejecting::<PLANES>(planes, arch, lanes, spins, stride, rng),
        }
    }

    #[inline(always)]
    fn roll_rejecting<const MOST: usize>(
        &mut self,
        planes: usize,
        arch: Arch,
        lanes: &[u64],
        spins: &mut [u64],
        stride: usize,
        rng: &mut impl VectorRng,
    ) {
        let (q, reserve, mut left) = (self.q, &mut self.reserve[..planes], self.left);
        let drawn = &mut [[0; ROW]; MOST][..planes];
        for (lanes, first) in lanes.chunks(ROW).zip((0..).step_by(ROW)) {
            let rejected = Self::attempt(q, drawn, rng);
            for (i, (lanes, rejected)) in lanes.iter().zip(&rejected).enumerate() {
                let at = left.claim(
                    lanes & rejected,
                    #[inline(always)]
                    || Self::refill::<MOST>(q, arch, reserve, rng),
                );
                for plane in 0..planes {
                    let word = &mut spins[plane * stride + first + i];
                    let instead = deposit(arch, window(&reserve[plane], at), lanes & rejected);
                    *word = *word & !lanes | drawn[plane][i] & lanes & !rejected | instead;
                }
            }
        }
        self.left = left;
    }
}

#[inline(always)]
fn any(row: &Row) -> bool {
    row.iter().fold(0, |any, word| any | word) != 0
}

/// Copies the lanes of `from` that are set in `mask`, which is at most a row.
#[inline(always)]
fn blend_row(to: &mut [u64], from: &Row, mask: &[u64]) {
    match (to.first_chunk_mut::<ROW>(), mask.first_chunk::<ROW>()) {
        (Some(to), Some(mask)) => *to = from_fn(|i| to[i] ^ (to[i] ^ from[i]) & mask[i]),
        _ => blend(to, from, mask),
    }
}

/// The chances of a model, ready to be given a generator.
#[derive(Clone, Debug)]
pub struct Odds {
    edge: Coin,
    bundles: Vec<Coin>,
    die: Die,
}

impl Odds {
    /// `bundles` has the number of edges in each.
    pub fn new(q: usize, coupling: &Coupling, bundles: impl IntoIterator<Item = usize>) -> Self {
        let (w, die) = (coupling.w(), Die::new(q));
        let bundles = bundles.into_iter().map(|size| Coin::any_of(size, &w)).collect();
        Self { edge: Coin::any_of(1, &w), bundles, die }
    }
}

/// The [`Dice`] that sample.
#[derive(Clone, Debug)]
pub struct FairDice(pub Odds, pub Bulk);

impl Dice for FairDice {
    #[inline(always)]
    fn keep_edges(&mut self, arch: Arch, lanes: &mut [u64]) {
        self.0.edge.thin(arch, lanes, &mut self.1);
    }

    #[inline(always)]
    fn keep_bundles(&mut self, arch: Arch, bundle: usize, lanes: &mut [u64]) {
        self.0.bundles[bundle].thin(arch, lanes, &mut self.1);
    }

    #[inline(always)]
    fn recolour(&mut self, arch: Arch, lanes: &[u64], spins: &mut [u64], stride: usize) {
        self.0.die.roll(arch, lanes, spins, stride, &mut self.1);
    }
}
