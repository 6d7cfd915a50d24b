//! ChaCha8, sixteen blocks at a time, for the samplers that do little else than draw.
//!
//! The ChaCha crates stop at four blocks and 256-bit vectors, unless the whole program is built for one processor, and
//! then spend a good part of their time putting words in order. Here each block is a lane of whatever vectors the
//! processor has, and the words stay in the order in which the lanes hold them. That order is the same on every machine.

use std::convert::Infallible;

use pulp::Arch;
use rand::{Rng, TryRng};

/// Blocks that are made together.
const BLOCKS: usize = 16;
const WORDS: usize = 8 * BLOCKS;
/// Words in the widest vector.
pub const ROW: usize = 8;

/// A generator that can give a vector of words at once.
pub trait VectorRng: Rng {
    fn row(&mut self) -> [u64; ROW];
}

/// The bits of [`Seed::rng`](super::Seed::rng): of sixteen blocks the first 32 of each, then the next 32, and so on.
#[derive(Clone, Debug)]
pub struct Bulk {
    /// The halves of each word, low first.
    halves: [u32; 2 * WORDS],
    used: usize,
    key: [u32; 8],
    /// The next block.
    block: u64,
    arch: Arch,
}

impl Bulk {
    pub(super) fn new(key: [u8; 32]) -> Self {
        let key = std::array::from_fn(|i| u32::from_le_bytes(key.as_chunks().0[i]));
        Self { halves: [0; 2 * WORDS], used: WORDS, key, block: 0, arch: Arch::new() }
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self) {
        let (key, first, halves) = (self.key, self.block, &mut self.halves);
        vectorised(
            self.arch,
            #[inline(always)]
            move || {
                for lane in 0..BLOCKS {
                    // `first` is a multiple of 16, so nothing carries.
                    let block = block(key, [first as u32 | lane as u32, (first >> 32) as u32]);
                    for (i, half) in block.into_iter().enumerate() {
                        halves[BLOCKS * i + lane] = half;
                    }
                }
            },
        );
        (self.block, self.used) = (first + BLOCKS as u64, 0);
    }

    /// The next `N` words. Any fewer that are left of the sixteen blocks are dropped.
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> [u64; N] {
        let mut used = self.used;
        if used > WORDS - N {
            self.refill();
            used = 0;
        }
        self.used = used + N;
        let words = &self.halves.as_chunks::<2>().0[used..used + N];
        std::array::from_fn(|i| u64::from(words[i][0]) | u64::from(words[i][1]) << 32)
    }
}

/// Runs `work`, which must be inlined, compiled for the instructions of `arch`. The bound matters: a closure that is
/// not known to be called only once is reached through a shim, and is compiled for the plainest processor.
#[inline(always)]
pub fn vectorised<T>(arch: Arch, work: impl FnOnce() -> T) -> T {
    arch.dispatch(work)
}

/// The block of ChaCha8 at `counter`, with a nonce of 0 (Bernstein, "ChaCha, a variant of Salsa20"). It has no loop, so
/// that the compiler vectorises the one around it.
#[inline(always)]
fn block(key: [u32; 8], counter: [u32; 2]) -> [u32; 16] {
    let mut input = [0; 16];
    input[..4].copy_from_slice(&[0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574]);
    input[4..12].copy_from_slice(&key);
    input[12..14].copy_from_slice(&counter);
    let mixed = two_rounds(two_rounds(two_rounds(two_rounds(input))));
    std::array::from_fn(|i| mixed[i].wrapping_add(input[i]))
}

#[inline(always)]
fn two_rounds(mut x: [u32; 16]) -> [u32; 16] {
    quarter_round(&mut x, [0, 4, 8, 12]);
    quarter_round(&mut x, [1, 5, 9, 13]);
    quarter_round(&mut x, [2, 6, 10, 14]);
    quarter_round(&mut x, [3, 7, 11, 15]);
    quarter_round(&mut x, [0, 5, 10, 15]);
    quarter_round(&mut x, [1, 6, 11, 12]);
    quarter_round(&mut x, [2, 7, 8, 13]);
    quarter_round(&mut x, [3, 4, 9, 14]);
    x
}

#[inline(always)]
fn quarter_round(x: &mut [u32; 16], [a, b, c, d]: [usize; 4]) {
    for (sum, term, turned, bits) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
        x[sum] = x[sum].wrapping_add(x[term]);
        x[turned] = (x[turned] ^ x[sum]).rotate_left(bits);
    }
}

impl VectorRng for Bulk {
    #[inline(always)]
    fn row(&mut self) -> [u64; ROW] {
        self.take()
    }
}

impl TryRng for Bulk {
    type Error = Infallible;

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.take::<1>()[0])
    }

    #[inline(always)]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.next_u64() as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand::rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

/// Every instruction set that this processor has, the portable one first.
#[cfg(test)]
pub fn archs() -> Vec<Arch> {
    #[cfg(target_arch = "x86_64")]
    let middle = pulp::x86::V3::try_new().map(Arch::V3);
    #[cfg(not(target_arch = "x86_64"))]
    let middle = None;
    [Some(Arch::Scalar), middle, Some(Arch::new())].into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn the_words_are_those_of_rand_chacha_at_every_vector_width() {
        let seed = Seed::new(7).child(1);
        // The second start crosses from 32 bits of the counter to 33.
        for (arch, block) in archs().into_iter().flat_map(|arch| [(arch, 0), (arch, (1 << 32) - 16)]) {
            let (mut bulk, mut plain) = (Bulk { arch, block, ..seed.bulk() }, seed.rng());
            plain.set_word_pos(16 * u128::from(block));
            for by_rows in [false, true, false] {
                let blocks = [(); BLOCKS].map(|_| [(); 16].map(|_| u64::from(plain.next_u32())));
                let drawn: Vec<_> = match by_rows {
                    true => (0..WORDS / ROW).flat_map(|_| bulk.row()).collect(),
                    false => (0..WORDS).map(|_| bulk.next_u64()).collect(),
                };
                let half = |i: usize| blocks[i % BLOCKS][i / BLOCKS];
                assert_eq!(
                    drawn,
                    (0..WORDS).map(|i| half(2 * i) | half(2 * i + 1) << 32).collect::<Vec<_>>()
                );
            }
        }
    }
}
