//! The choice of the fastest method that applies, and the memory that each needs.

mod graphs;
mod trees;

use std::ops::Range;

use super::glauber::HeatBathTable;
use super::group::ReplicaGroup;
use super::heap::Heap;
use super::start::{SpinStart, Start};
use super::words::Packing;
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::{Blocks, Model, Spin};
use crate::random::Seed;
use crate::{Result, limits, parallel, progress};

/// Bytes of a group's generator and bookkeeping.
const GROUP_BYTES: usize = 2048;
const SPIN_BYTES: usize = size_of::<Spin>();
/// Nanoseconds of work between reports of progress, and of observing one replica.
const WORTH_A_REPORT: usize = 50_000_000;
const ROW_COST: usize = 30;
/// Spins of all the replicas, past which drawing them is a wait that a user notices.
const SLOW_START: usize = 1 << 24;

/// Refuses `count` groups of `each` bytes, with `shared` bytes besides, if they would not fit.
pub(super) fn check_memory(count: usize, each: usize, shared: usize) -> Result<()> {
    let (each, room) = (each.saturating_add(GROUP_BYTES), limits::MEMORY.saturating_sub(shared));
    let limit = limits::MEMORY >> 30;
    ensure!(
        each <= room,
        TooLarge,
        "sampling this model needs over {limit} GiB; take a smaller model or lower q"
    );
    ensure!(
        count <= room / each,
        TooLarge,
        "the replicas need over {limit} GiB; take fewer, or a smaller model"
    );
    Ok(())
}

/// The replicas of a job, started.
pub(super) struct Groups {
    pub all: Vec<Box<dyn ReplicaGroup>>,
    /// The replicas in each group but the last.
    pub size: usize,
    /// Roughly the nanoseconds of one step of one group. It only decides how work is shared out.
    pub cost: u64,
    pub steps_between_reports: u64,
}

/// A chain to run. The sizes saturate, and are small once the memory has been checked.
pub(super) struct Job<'a> {
    pub model: &'a Model,
    pub chain: &'a Chain,
    seed: Seed,
    pub replicas: usize,
    /// The free vertices.
    pub n: usize,
    /// The edges.
    m: usize,
}

/// Prepares a start, which is put off until the memory is known to suffice.
pub(super) type Prepare<'a> = &'a dyn Fn() -> Result<SpinStart<'a>>;

impl<'a> Job<'a> {
    pub fn new(model: &'a Model, chain: &'a Chain, replicas: usize, seed: Seed) -> Result<Self> {
        chain.check(model)?;
        ensure!(replicas > 0, Invalid, "a sampler needs at least one replica");
        let [n, m] =
            [model.free_vertices(), model.edges()].map(|count| count.try_into().unwrap_or(usize::MAX));
        Ok(Self { model, chain, seed, replicas, n, m })
    }

    pub fn on_spins(&self, start: Prepare) -> Result<Groups> {
        let q = self.model.spins()?;
        match (self.chain, Heap::of(self.model)) {
            (Chain::Sw, Some(heap)) if let Some(plan) = Packing::new(heap, q, self.replicas, false) => {
                self.by_words(&plan, start)
            }
            (Chain::Blocks(Blocks::Sites), Some(heap))
                if !heap.tree.is_wired()
                    && let Some(cells) = HeatBathTable::cells(heap, q) =>
            {
                self.by_table(heap, q, cells, start)
            }
            _ => self.spins_on_graph(start),
        }
    }

    pub fn on_edges(&self, start: Start) -> Result<Groups> {
        match (self.chain, Heap::of(self.model), self.model.spins()) {
            (Chain::SingleEdge(rule), Some(heap), _) => self.by_routes(heap, *rule, start),
            (Chain::ClusterSw, Some(heap), Ok(q))
                if let Some(plan) = Packing::new(heap, q, self.replicas, true) =>
            {
                self.edges_by_words(&plan, start)
            }
            _ => self.edges_on_graph(start),
        }
    }

    /// Makes each `group` from the numbers of its replicas and a seed of its own.
    fn build<G: ReplicaGroup + 'static>(
        &self,
        size: usize,
        cost: usize,
        group: impl Fn(Range<usize>, Seed) -> G + Sync,
    ) -> Groups {
        if self.n.saturating_mul(self.replicas) > SLOW_START {
            progress::report(|| "drawing the start".into());
        }
        let all = parallel::tabulate(self.replicas.div_ceil(size), 1, |i| -> Box<dyn ReplicaGroup> {
            progress::checkpoint();
            Box::new(group(i * size..self.replicas.min((i + 1) * size), self.seed.child(i as u64)))
        });
        // In a field, every draw weighs all q spins.
        let weighed =
            if self.model.hamiltonian().has_fields() { self.model.spins().unwrap_or(2) / 2 } else { 1 };
        let steps_between_reports =
            WORTH_A_REPORT.div_ceil(cost * weighed * all.len() + ROW_COST * self.replicas) as u64;
        Groups { all, size, cost: cost as u64, steps_between_reports }
    }
}
