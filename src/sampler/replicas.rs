//! Independent replicas of a chain, each run by the fastest method that applies.

use std::fmt;
use std::sync::Arc;

use super::bonds::{EdgeOdds, TreeEdges};
use super::glauber::{Glauber, Table};
use super::group::{Group, Observation, for_each};
use super::heap::{Heap, first_at};
use super::plain::{PlainEdges, PlainSpins, SpinRules};
use super::start::{EdgeStart, SpinStart, Start};
use super::words::Plan;
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::{Blocks, Model, Spin};
use crate::random::Seed;
use crate::{Result, limits, progress};

/// Nanoseconds of work that repay waking a thread.
const WORTH_A_THREAD: u64 = 50_000;
/// Nanoseconds of work between reports of progress.
const WORTH_A_REPORT: u64 = 500_000_000;
/// Bytes of a replica's generator and bookkeeping.
const REPLICA_BYTES: usize = 512;
/// Bytes for each vertex and edge of a built graph, with its levels and a plain step's work space.
const GRAPH_BYTES: usize = 56;

/// Independent replicas of a chain on a model. The seed fixes every state, whatever the threads or the
/// processor, and however the steps are split among calls.
///
/// ```
/// use swtree::{Boundary, Chain, Model, Observation, Sampler, Seed, Start};
///
/// let model = Model::tree(2, 15, 3, 1.2, Boundary::Mono)?;
/// let mut sampler = Sampler::new(&model, &Chain::Sw, 4, Start::Gibbs, Seed::new(0))?;
/// sampler.advance(10);
/// let spins = sampler.spins(3).unwrap();
/// assert!(matches!(sampler.observe()[3], Observation::Spins { root_spin, .. } if root_spin == spins[0]));
/// # Ok::<(), swtree::Error>(())
/// ```
pub struct Sampler {
    groups: Vec<Box<dyn Group>>,
    /// The replicas in each group but the last.
    group_size: usize,
    /// Roughly the nanoseconds of one step of one group. It only decides how work is shared out.
    cost: u64,
    /// The level counts of one replica.
    counts: usize,
    observations: Vec<Observation>,
}

/// Refuses `count` things of `each` bytes, with `shared` bytes besides, if they would not fit.
pub(super) fn check_memory(count: usize, each: usize, shared: usize) -> Result<()> {
    let (room, limit) = (limits::MEMORY.saturating_sub(shared), limits::MEMORY >> 30);
    ensure!(each <= room, TooLarge, "one replica of this model needs over {limit} GiB; lower the height");
    ensure!(
        count <= room / each,
        TooLarge,
        "the replicas need over {limit} GiB; lower their number or the height"
    );
    Ok(())
}

/// The free vertices and the edges, saturating.
fn size(model: &Model) -> [usize; 2] {
    [model.free_vertices(), model.edges()].map(|count| count.try_into().unwrap_or(usize::MAX))
}

impl Sampler {
    /// Starts `replicas` copies of `chain`, each from its own draw of `start`.
    ///
    /// # Errors
    /// If the chain or the start does not apply to the model, or the replicas would not fit in memory.
    pub fn new(model: &Model, chain: &Chain, replicas: usize, start: Start, seed: Seed) -> Result<Self> {
        chain.check(model)?;
        ensure!(replicas > 0, Invalid, "a sampler needs at least one replica");
        match chain.moves_edges() {
            true => Self::on_edges(model, chain, replicas, start, seed),
            false => Self::on_spins(model, chain, replicas, || SpinStart::new(model, start), seed),
        }
    }

    /// Starts a replica of a chain on spins from each of `starts`, which list the free vertices only.
    ///
    /// # Errors
    /// As [`new`](Self::new), and if a start is not a state of the model.
    pub fn from_states(model: &Model, chain: &Chain, starts: &[Vec<Spin>], seed: Seed) -> Result<Self> {
        chain.check(model)?;
        ensure!(!chain.moves_edges(), Unsupported, "{chain} moves edge sets, not spins");
        ensure!(!starts.is_empty(), Invalid, "a sampler needs at least one replica");
        Self::on_spins(model, chain, starts.len(), || SpinStart::given(model, starts), seed)
    }

    /// `start` is put off until the memory is known to suffice.
    fn on_spins<'a>(
        model: &Model,
        chain: &Chain,
        replicas: usize,
        start: impl FnOnce() -> Result<SpinStart<'a>>,
        seed: Seed,
    ) -> Result<Self> {
        let (q, [n, m]) = (model.spins()?, size(model));
        let heap = Heap::of(model).filter(|heap| !heap.tree.is_wired());
        let words = heap.filter(|_| *chain == Chain::Sw).and_then(|heap| Plan::new(heap, q, replicas));
        let table =
            heap.filter(|_| *chain == Chain::GLAUBER).and_then(|heap| Some((heap, Table::cells(heap, q)?)));
        let sampler = if let Some(plan) = words {
            let size = plan.replicas;
            check_memory(
                replicas.div_ceil(size),
                plan.bytes().saturating_add(size * size_of::<Observation>()),
                0,
            )?;
            let start = start()?;
            Self::of_groups(replicas, size, 200 + n * size / 2, seed, |first, seed| {
                plan.build(&start, first, size.min(replicas - first), seed)
            })
        } else if let Some((heap, cells)) = table {
            check_memory(replicas, cells + REPLICA_BYTES, cells + n * size_of::<Spin>())?;
            let (start, table) = (start()?, Arc::new(Table::new(heap, q, cells)));
            Self::of_groups(replicas, 1, 5, seed, |replica, seed| {
                let mut stream = seed.stream();
                Glauber::new(table.clone(), &start.state(replica, n, &mut stream), stream.0)
            })
        } else {
            let vertices = model
                .complete_tree()
                .map_or_else(|| model.graph().map(|g| g.vertices()), |_| Ok(n.max(m)))?;
            // A block is redrawn from q weights at each of its vertices.
            let block = match chain {
                Chain::Blocks(Blocks::Sites | Blocks::Listed(_)) => 1,
                Chain::Blocks(Blocks::Subtrees(ell)) => {
                    heap.map_or(n, |heap| n.min(first_at(heap.arity, *ell)))
                }
                _ => n,
            };
            let weights = if matches!(chain, Chain::Blocks(_)) { block.saturating_mul(8 * q) } else { 0 };
            let shared = vertices.max(m).saturating_mul(GRAPH_BYTES).saturating_add(weights);
            check_memory(
                replicas,
                vertices.saturating_mul(size_of::<Spin>()).saturating_add(REPLICA_BYTES),
                shared,
            )?;
            let (start, rules) = (start()?, Arc::new(SpinRules::new(model, chain)?));
            Self::of_groups(replicas, 1, 100 + 30 * block, seed, |replica, seed| {
                let mut stream = seed.stream();
                PlainSpins::new(rules.clone(), start.state(replica, n, &mut stream), stream)
            })
        };
        Ok(Self { counts: model.height().map_or(0, |h| 2 * (h + 1)), ..sampler })
    }

    fn on_edges(model: &Model, chain: &Chain, replicas: usize, start: Start, seed: Seed) -> Result<Self> {
        let [n, m] = size(model);
        let each = m.saturating_add(REPLICA_BYTES);
        if let (Chain::SingleEdge(rule), Some(heap)) = (chain, Heap::of(model)) {
            check_memory(
                replicas,
                each.saturating_add(n.saturating_mul(4)),
                n.saturating_mul(size_of::<Spin>()),
            )?;
            let (start, odds) = (EdgeStart::new(model, start)?, EdgeOdds::new(model, *rule)?);
            return Ok(Self::of_groups(replicas, 1, 30, seed, |_, seed| {
                let mut stream = seed.stream();
                TreeEdges::new(heap, odds, start.state(m, &mut stream), stream)
            }));
        }
        check_memory(replicas, each, n.max(m).saturating_mul(GRAPH_BYTES))?;
        let (start, chain) =
            (EdgeStart::new(model, start)?, Arc::new(chain.on_edges(model.random_cluster()?)?));
        Ok(Self::of_groups(replicas, 1, 100 + 10 * m, seed, |_, seed| {
            let mut stream = seed.stream();
            PlainEdges::new(chain.clone(), start.state(m, &mut stream), stream)
        }))
    }

    /// Builds each group from the number of its first replica and its own seed.
    fn of_groups<G: Group + 'static>(
        replicas: usize,
        group_size: usize,
        cost: usize,
        seed: Seed,
        build: impl Fn(usize, Seed) -> G + Sync,
    ) -> Self {
        progress::report(|| "drawing the start".into());
        let mut groups: Vec<Option<Box<dyn Group>>> =
            (0..replicas.div_ceil(group_size)).map(|_| None).collect();
        for_each(&mut groups, 1, |i, group| {
            *group = Some(Box::new(build(i * group_size, seed.child(i as u64))))
        });
        Self {
            groups: groups.into_iter().flatten().collect(),
            group_size,
            cost: cost as u64,
            counts: 0,
            observations: vec![Observation::Edges { open_edges: 0 }; replicas],
        }
    }

    /// The number of replicas.
    pub fn replicas(&self) -> usize {
        self.observations.len()
    }

    /// Moves every replica by one step.
    #[inline]
    pub fn step(&mut self) {
        self.run(1);
    }

    /// Moves every replica by `steps` steps. This is faster than as many calls of [`step`](Self::step).
    pub fn advance(&mut self, steps: u64) {
        let cost = self.cost * self.groups.len() as u64;
        let mut left = steps;
        while left.saturating_mul(cost) > WORTH_A_REPORT && left > 1 {
            let batch = (WORTH_A_REPORT / cost).max(1);
            self.run(batch);
            left -= batch;
            progress::report(|| format!("step {} of {steps}", steps - left));
        }
        self.run(left);
    }

    #[inline]
    fn run(&mut self, steps: u64) {
        if let [group] = &mut self.groups[..] {
            return group.advance(steps);
        }
        let least = WORTH_A_THREAD.div_ceil((steps * self.cost).max(1));
        for_each(&mut self.groups, least as usize, |_, group| group.advance(steps));
    }

    /// The present observation of each replica. The steps keep these counts, so no state is read.
    #[inline]
    pub fn observe(&mut self) -> &[Observation] {
        for (group, out) in self.groups.iter().zip(self.observations.chunks_mut(self.group_size)) {
            group.observe(out);
        }
        &self.observations
    }

    /// Replaces `out` by 2(h + 1) numbers for each replica in turn: for each depth the free vertices with
    /// spin 0, and then for each depth the agreeing edges that go down from it, to children and to pins.
    ///
    /// `out` is left empty unless the chain moves spins on a tree.
    pub fn level_counts(&mut self, out: &mut Vec<u64>) {
        out.clear();
        out.resize(self.counts * self.replicas(), 0);
        for (group, out) in self.groups.iter().zip(out.chunks_mut((self.counts * self.group_size).max(1))) {
            group.level_counts(out);
        }
    }

    /// The spins of the free vertices of `replica`, in order. None if the chain moves edge sets, or there is
    /// no such replica.
    pub fn spins(&self, replica: usize) -> Option<Vec<Spin>> {
        self.group(replica)?.spins(replica % self.group_size)
    }

    /// Whether each edge of `replica` is open. None if the chain moves spins, or there is no such replica.
    pub fn open(&self, replica: usize) -> Option<Vec<bool>> {
        self.group(replica)?.open()
    }

    fn group(&self, replica: usize) -> Option<&dyn Group> {
        (replica < self.replicas()).then(|| &*self.groups[replica / self.group_size])
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("replicas", &self.replicas()).finish_non_exhaustive()
    }
}
