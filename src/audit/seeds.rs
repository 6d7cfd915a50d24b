//! The seeds of requests. A sampler may seed run i with seed + i, so each request gets a range to itself.

use std::collections::BTreeMap;

use foldhash::HashSet;

/// Ranges stay apart modulo this, for samplers whose generator takes a signed seed.
const SPACE: u32 = 1 << 31;
/// The requests of one run, and those of several, that are placed at random. Later ones are packed, so that
/// the largest budget fits: these 2¹⁴ ranges waste under 2¹⁶ seeds each, and leave over 10⁹.
const SCATTERED: usize = 1 << 13;

#[derive(Default)]
pub(super) struct Seeds {
    /// The end of each range of this audit, by its start.
    ranges: BTreeMap<u32, u32>,
    /// The requests so far of one run, and of several.
    requests: [usize; 2],
    /// The end of the last packed range.
    packed: u32,
    /// The start of every range, those of earlier audits too.
    given: HashSet<u32>,
}

impl Seeds {
    /// Begins another audit of the same sampler. It must get the seeds that it would get alone, for that is
    /// its replay, so it avoids only the very seeds given before.
    pub fn restart(&mut self) {
        *self = Self { given: std::mem::take(&mut self.given), ..Self::default() };
    }

    /// How many more requests of so many runs will be placed at random.
    pub fn scattered(&self, runs: usize) -> usize {
        SCATTERED.saturating_sub(self.requests[usize::from(runs > 1)])
    }

    /// The seed of a request of `runs` runs, at most 2¹⁶, from a `random` word.
    pub fn take(&mut self, runs: usize, random: u32) -> u32 {
        let (length, requests) = (runs.max(1) as u32, &mut self.requests[usize::from(runs > 1)]);
        *requests += 1;
        let scattered = *requests <= SCATTERED;
        let mut start = if scattered { random % SPACE } else { self.packed };
        loop {
            start = match self.ranges.range(..start + length).next_back() {
                _ if start + length > SPACE => 0,
                Some((_, &end)) if end > start => end,
                _ if !self.given.insert(start | random & SPACE) => start + 1,
                _ => break,
            };
        }
        self.ranges.insert(start, start + length);
        if !scattered {
            self.packed = start + length;
        }
        start | random & SPACE
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::limits;
    use crate::random::Seed;

    #[test]
    fn the_largest_budget_fits_in_ranges_that_stay_apart() {
        let (mut seeds, mut rng) = (Seeds::default(), Seed::new(0).rng());
        let (mut ranges, mut runs) = (Vec::new(), 0);
        // Short requests come first, where they do most to break up the space.
        let lengths =
            [1, 2].repeat(SCATTERED).into_iter().chain([1 << 16, 1, 300, 1 << 16].into_iter().cycle());
        for length in lengths {
            let seed = seeds.take(length, rng.next_u32());
            assert!(seed.checked_add(length as u32 - 1).is_some());
            ranges.push((seed % SPACE, seed % SPACE + length as u32));
            runs += length;
            if runs > limits::AUDIT_BUDGET {
                break;
            }
        }
        ranges.sort_unstable();
        assert!(ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0) && ranges[ranges.len() - 1].1 <= SPACE);
    }

    #[test]
    fn a_clash_moves_a_range_and_a_later_audit_repeats_no_seed() {
        let mut seeds = Seeds::default();
        let taken =
            [(10, 100), (10, 95), (1, SPACE + 109), (10, SPACE - 5)].map(|(runs, at)| seeds.take(runs, at));
        assert_eq!(taken, [100, 110, SPACE + 120, 0]);
        seeds.restart();
        assert_eq!([seeds.take(1, 105), seeds.take(1, 100)], [105, 101]);
    }
}
