//! Rows of bits, one to a lane. Only this file knows that a row need not end with its last word, whose
//! spare bits are always 0.

use pulp::Arch;

/// The lanes in use in the last word of a row of `width` lanes.
#[inline(always)]
pub fn last_word(width: usize) -> u64 {
    !0 >> (width.wrapping_neg() % 64)
}

/// Fills `to` with `copies` copies of the `width` lanes of `from`, end to end.
#[inline(always)]
pub fn spread(from: &[u64], width: usize, copies: usize, to: &mut [u64]) {
    if let [word] = to {
        *word = (0..copies).fold(0, |word, copy| word | from[0] << (copy * width));
    } else if width.is_multiple_of(64) {
        to.chunks_mut(from.len()).for_each(|copy| copy.copy_from_slice(from));
    } else {
        to.fill(0);
        for copy in 0..copies {
            let (to, shift) = (&mut to[copy * width / 64..], copy * width % 64);
            to.iter_mut().zip(from).for_each(|(to, from)| *to |= from << shift);
            to[1..].iter_mut().zip(from).for_each(|(to, from)| *to |= from >> 1 >> (63 - shift));
        }
    }
}

/// Fills `to` with the OR of the `parts` runs of `width` lanes that make up `from`.
#[inline(always)]
pub fn fold(from: &[u64], width: usize, parts: usize, to: &mut [u64]) {
    if let [word] = from {
        to[0] = (0..parts).fold(0, |any, part| any | word >> (part * width));
    } else {
        to.fill(0);
        for part in 0..parts {
            let (from, shift) = (&from[part * width / 64..], part * width % 64);
            to.iter_mut().zip(from).for_each(|(to, from)| *to |= from >> shift);
            if shift != 0 {
                to.iter_mut().zip(&from[1..]).for_each(|(to, from)| *to |= from << (64 - shift));
            }
        }
    }
    to[to.len() - 1] &= last_word(width);
}

/// Copies the lanes of `from` that are set in `mask`.
#[inline(always)]
pub fn blend(to: &mut [u64], from: &[u64], mask: &[u64]) {
    let blend = |to: &mut u64, from: u64, mask: u64| *to ^= (*to ^ from) & mask;
    match to {
        // Most levels of a small tree are one word, which is done sooner than a vector loop is begun.
        [to] => blend(to, from[0], mask[0]),
        _ => to.iter_mut().zip(from).zip(mask).for_each(|((to, &from), &mask)| blend(to, from, mask)),
    }
}

/// Adds `weight` to a count for each set bit: to the only count, or to that of its place among 64.
#[inline(always)]
pub fn count(words: &[u64], weight: u64, counts: &mut [u64]) {
    if let [count] = counts {
        *count += weight * words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
        return;
    }
    // Byte j of sum i counts place 8j + i, and holds 255.
    for words in words.chunks(255) {
        let mut sums = [0u64; 8];
        for word in words {
            sums.iter_mut().zip(0..8).for_each(|(sum, i)| *sum += word >> i & 0x0101_0101_0101_0101);
        }
        for (counts, j) in counts.as_chunks_mut::<8>().0.iter_mut().zip(0..8) {
            counts.iter_mut().zip(sums).for_each(|(count, sum)| *count += weight * (sum >> (8 * j) & 255));
        }
    }
}

/// Deals the low bits of `bits`, in order, to the places set in `places`.
#[inline(always)]
pub fn deposit(arch: Arch, mut bits: u64, mut places: u64) -> u64 {
    match arch {
        // SAFETY: both tokens are proof that the processor has BMI2.
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) | Arch::V4(_) => unsafe { std::arch::x86_64::_pdep_u64(bits, places) },
        _ => {
            let mut dealt = 0;
            while places != 0 {
                dealt |= (bits & 1) << places.trailing_zeros();
                (bits, places) = (bits >> 1, places & (places - 1));
            }
            dealt
        }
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
    use rand::Rng;

    use super::*;
    use crate::random::Seed;

    fn bit(row: &[u64], lane: usize) -> bool {
        row[lane / 64] >> (lane % 64) & 1 == 1
    }

    fn row(width: usize, mut lane: impl FnMut(usize) -> bool) -> Vec<u64> {
        let mut row = vec![0; width.div_ceil(64)];
        (0..width).for_each(|i| row[i / 64] |= u64::from(lane(i)) << (i % 64));
        row
    }

    #[test]
    fn spread_and_fold_work_at_every_alignment() {
        let mut rng = Seed::new(0).rng();
        for (width, d) in (1..200).flat_map(|width| [1, 2, 3, 7, 65].map(|d| (width, d))) {
            let parents = row(width, |_| rng.next_u32().is_multiple_of(2));
            let children = row(width * d, |_| (rng.next_u32() as usize).is_multiple_of(d + 1));
            let (mut down, mut up) = (vec![!0; children.len()], vec![!0; parents.len()]);
            spread(&parents, width, d, &mut down);
            fold(&children, width, d, &mut up);
            assert_eq!(down, row(width * d, |i| bit(&parents, i % width)));
            assert_eq!(up, row(width, |i| (0..d).any(|j| bit(&children, j * width + i))));
        }
    }

    #[test]
    fn counts_do_not_overflow_their_bytes() {
        let mut rng = Seed::new(0).rng();
        let words: Vec<_> = (0..1000).map(|_| rng.next_u64() | 1 << 9).collect();
        let (mut places, mut total) = ([1; 64], [1]);
        count(&words, 3, &mut places);
        count(&words, 3, &mut total);
        let expected = std::array::from_fn(|i| 1 + words.iter().map(|word| 3 * (word >> i & 1)).sum::<u64>());
        assert_eq!(places, expected);
        assert_eq!(total[0] + 63, expected.iter().sum::<u64>());
    }

    #[test]
    fn every_instruction_set_deposits_alike() {
        let mut rng = Seed::new(0).rng();
        assert_eq!(deposit(Arch::Scalar, 0b1_1101, 0b1101_0100), 0b1100_0100);
        for places in [0, !0].into_iter().chain((0..100).map(|i| Seed::new(i).rng().next_u64())) {
            let bits = rng.next_u64();
            assert!(
                archs()
                    .into_iter()
                    .all(|arch| deposit(arch, bits, places) == deposit(Arch::Scalar, bits, places))
            );
        }
    }
}
