//! How long copies of SW on a tree take to meet, when they share their randomness. A word holds one vertex of
//! 64 independent runs, so any tree is word-parallel. `docs/mixing.md` has the method.

mod bounding;
mod copies;
mod meeting;
mod shared;
#[cfg(test)]
mod tests;
mod walk;

use bounding::Bounding;
use copies::SwLanes;
use meeting::meet;
use shared::SharedStream;
use walk::Walk;

use super::start::{SpinStart, Start};
use super::words::planes;
use crate::error::ensure;
use crate::model::Model;
use crate::random::Seed;
use crate::{Result, limits, parallel};

// Work is counted in rough nanoseconds, from sizes alone, so that no result depends on the clock.

/// The work of one step of all runs that a small tree fills with more runs.
const STEP_WORK: usize = 4_000_000;
/// The work after which runs are given up, unless they have had fewer than `LEAST_STEPS`.
const WORK: usize = 30_000_000_000;
const LEAST_STEPS: usize = 256;
/// The steps after which runs are given up, however little work they were.
const MOST_STEPS: usize = 1 << 20;
/// The work of a step beside that of its vertices, which matters on a tiny tree.
const STEP_OVERHEAD: usize = 200;
/// The work of one step past which a tree is refused.
const LARGEST_STEP: usize = 1_600_000_000;
/// The numbers of spins that the bounding chain is compiled for.
const ROOMS: [usize; 7] = [2, 3, 4, 6, 8, 12, 20];

/// Couplings of SW on a tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Couplings<'a> {
    pub tree: &'a Model,
    /// The runs wanted. By default there are from 128 to 4,096, by the size of the tree.
    pub runs: Option<usize>,
    pub seed: Seed,
}

impl Couplings<'_> {
    /// The steps after which all starts had met, in each run.
    pub fn of_all_starts(self) -> Result<Vec<Option<u64>>> {
        let (q, most) = (self.tree.spins()?, ROOMS[ROOMS.len() - 1]);
        ensure!(q <= most, TooLarge, "the bounding chain takes at most {most} spins");
        let room = ROOMS.into_iter().find(|&room| q <= room).unwrap_or(most);
        let meet = match room {
            2 => Self::bound::<2>,
            3 => Self::bound::<3>,
            4 => Self::bound::<4>,
            6 => Self::bound::<6>,
            8 => Self::bound::<8>,
            12 => Self::bound::<12>,
            _ => Self::bound::<20>,
        };
        let (groups, cap) = self.plan(bounding::bytes(room), 10 + 6 * room * room, "the bounding chain")?;
        let walk = Walk::new(self.tree)?;
        let group = |group| meet(&walk, q, self.shared(&walk, q, group), cap);
        Ok(parallel::map(0..groups, group).concat())
    }

    fn bound<const Q: usize>(walk: &Walk, q: usize, shared: SharedStream, cap: usize) -> [Option<u64>; 64] {
        meet(Bounding::<_, Q>::new(walk, q, shared), cap)
    }

    /// The steps after which `start` had met an exact sample, in each run.
    pub fn with_a_sample(self, start: Start) -> Result<Vec<Option<u64>>> {
        let q = self.tree.spins()?;
        let (groups, cap) = self.plan(
            2 * copies::bytes(q) + size_of::<usize>(),
            30 + 15 * planes(q),
            "coupling with an exact sample",
        )?;
        let starts = [SpinStart::new(self.tree, start)?, SpinStart::new(self.tree, Start::Gibbs)?];
        let walk = Walk::new(self.tree)?;
        let group = |group: usize| {
            let (shared, mut stream) =
                (self.shared(&walk, q, group), self.seed.child(2 * group as u64 + 1).stream());
            let copy = |start: &SpinStart| {
                SwLanes::new(&walk, q, shared.clone(), || start.state(0, walk.nodes.len(), &mut stream))
            };
            meet(starts.each_ref().map(copy), cap)
        };
        Ok(parallel::map(0..groups, group).concat())
    }

    fn shared(&self, walk: &Walk, q: usize, group: usize) -> SharedStream {
        SharedStream::new(walk, q, self.tree.coupling(), self.seed.child(2 * group as u64))
    }

    /// The groups of 64 runs and the steps that they may take, from the `bytes` and `work` of a vertex of one.
    fn plan(&self, bytes: usize, work: usize, what: &str) -> Result<(usize, usize)> {
        let size = |count| usize::try_from(count).unwrap_or(usize::MAX);
        let (n, m) = (size(self.tree.free_vertices()), size(self.tree.edges()));
        let work = n.saturating_mul(work).saturating_add(STEP_OVERHEAD);
        let groups = self.runs.map_or((STEP_WORK / work).clamp(2, 64), |runs| runs.div_ceil(64));
        // A pass also keeps a vertex's worth for each depth.
        let slots = n.saturating_add(self.tree.height().unwrap_or(0));
        let memory = slots.saturating_mul(groups * bytes + Walk::BYTES);
        ensure!(
            memory <= limits::MEMORY
                && work.saturating_mul(groups) <= LARGEST_STEP
                && m <= limits::BOUNDARY / 8,
            TooLarge,
            "the tree is too large for {what}"
        );
        Ok((groups, (WORK / (groups * work)).clamp(LEAST_STEPS, MOST_STEPS)))
    }
}
