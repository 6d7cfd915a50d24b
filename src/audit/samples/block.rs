//! A block of consecutive rows, scored on its own, so that blocks and their parts can go to different threads.

use std::ops::Range;

use super::fit::{Kept, Sieve};
use super::lanes::LANES;
use super::plan::Scheme;
use super::scores::{History, PROBE_COLUMNS, Scoring};
use crate::{parallel, progress};

/// Singles are summed over this many vertices, and then go into doubles.
const PART: usize = 1024;

pub(super) struct Block {
    /// Its rows in the whole file.
    pub rows: Range<usize>,
    /// By [`column`](super::scores::column).
    pub of_rows: Vec<[f64; LANES]>,
    pub of_probes: Vec<[f32; PROBE_COLUMNS]>,
    pub kept: Vec<Kept>,
}

impl Block {
    /// `states` has the state before these `rows`, and then theirs.
    pub fn score(plan: &Scheme, rows: Range<usize>, states: &[u8], sieve: Sieve) -> Self {
        let n = plan.graph.vertices();
        let mut histories = vec![[0; LANES + 1]; n];
        let row = |t: usize| &states[t.min(rows.len()) * n..][..n];
        parallel::for_each_chunk(&mut histories, PART, |first, histories| {
            transpose(std::array::from_fn(|t| &row(t)[first..]), histories);
        });
        let score = |part: usize| {
            progress::checkpoint();
            let vertices = part * PART..n.min((part + 1) * PART);
            Scoring::new(plan, &histories, vertices, rows.clone(), sieve).run()
        };
        let parts = parallel::map(0..n.div_ceil(PART), score);

        let of_probes = vec![[0.0; PROBE_COLUMNS]; plan.probes.len()];
        let of_rows = vec![[0.0; LANES]; parts[0].of_rows.len()];
        let (mut block, mut watches) =
            (Self { rows, of_rows, of_probes, kept: Vec::new() }, plan.watches.iter());
        for mut part in parts {
            for (sums, lanes) in block.of_rows.iter_mut().zip(part.of_rows) {
                sums.iter_mut().zip(lanes.0).for_each(|(sum, more)| *sum += f64::from(more));
            }
            for (seen, watch) in part.of_watches.into_iter().zip(&mut watches) {
                block.of_probes[watch.index].iter_mut().zip(seen).for_each(|(sum, more)| *sum += more);
            }
            block.kept.append(&mut part.kept);
        }
        block
    }
}

/// Turns the start of some rows into histories, eight vertices and eight rows at a time.
fn transpose(rows: [&[u8]; LANES + 1], histories: &mut [History]) {
    let (eights, rest) = histories.as_chunks_mut::<8>();
    for (u, history) in (8 * eights.len()..).zip(rest) {
        *history = rows.map(|row| row[u]);
    }
    for (i, histories) in eights.iter_mut().enumerate() {
        let eight = |t: usize| rows[t].as_chunks::<8>().0[i];
        histories.iter_mut().zip(eight(0)).for_each(|(history, before)| history[0] = before);
        for t in (1..=LANES).step_by(8) {
            let words = transposed(std::array::from_fn(|j| u64::from_le_bytes(eight(t + j))));
            for (history, word) in histories.iter_mut().zip(words) {
                history[t..][..8].copy_from_slice(&word.to_le_bytes());
            }
        }
    }
}

/// Transposes 8 × 8 bytes, by swapping the corners of ever smaller squares.
#[inline(always)]
fn transposed(mut words: [u64; 8]) -> [u64; 8] {
    for (side, mask) in [(4, 0x0000_0000_ffff_ffff), (2, 0x0000_ffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        for pair in 0..4 {
            let i = pair / side * 2 * side + pair % side;
            let swapped = (words[i] >> (8 * side) ^ words[i + side]) & mask;
            words[i] ^= swapped << (8 * side);
            words[i + side] ^= swapped;
        }
    }
    words
}
