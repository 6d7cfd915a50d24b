//! Where to cut a tree into forests, and how its start gets there.
//!
//! Each part has its own stream and the cut depends on the model alone, so threads cannot change a result.

use std::ops::Range;

use pulp::Arch;

use super::bundles::Slots;
use super::dice::{Dice, FairDice, Odds, planes};
use super::forest::{Floor, Forest};
use super::layout::LaneLayout;
use super::tree::{Moves, PackedTree};
use crate::model::{Boundary, Spin};
use crate::parallel;
use crate::random::Seed;
use crate::sampler::heap::{Heap, first_at};
use crate::sampler::start::SpinStart;

/// Lanes in a slab: a row of them is 32 KiB.
const SLAB: usize = 1 << 18;
/// The fixed cost of a level, in the time of as many lanes.
const LEVEL_COST: usize = 128;

/// The fewest replicas that repay a word for each vertex.
pub const FEW: usize = 6;

/// How the replicas of a model are laid out.
#[derive(Clone, Debug)]
pub struct Packing<'a> {
    pub(super) heap: Heap<'a>,
    pub(super) odds: Odds,
    pub(super) q: usize,
    pub(super) moves: Moves,
    pub(super) floor: Floor,
    pub(super) slab: usize,
    pub(super) arch: Arch,
    /// The replicas that share a [`PackedTree`]: 1 or 64.
    pub replicas: usize,
}

impl<'a> Packing<'a> {
    /// The faster layout for so many `replicas` of `sw`, or of `rc-sw` if `edges`. None for a few paths, which
    /// would leave the words empty.
    pub fn new(heap: Heap<'a>, q: usize, replicas: usize, edges: bool) -> Option<Self> {
        let (n, levels) = (heap.vertices, heap.height + 1);
        let idle = replicas.wrapping_neg() % 64;
        let share = idle.saturating_mul(n) < (replicas - 1).saturating_mul(LEVEL_COST * levels);
        let floor = match heap.tree.boundary() {
            Boundary::Free => Floor::Nothing,
            // Each edge of `rc-sw` needs a coin of its own.
            _ if edges => Floor::Pins,
            Boundary::Mono | Boundary::Wired => Floor::Bundles(Slots::of_zeros(heap.arity)),
            _ => Floor::Bundles(Slots::of_any(heap.arity, q)),
        };
        (heap.arity > 1 || replicas >= FEW).then(|| Self {
            odds: Odds::new(q, heap.model.coupling(), floor.slots().into_iter().flat_map(Slots::sizes)),
            floor,
            moves: match heap.tree.is_wired() {
                _ if edges => Moves::Edges,
                true => Moves::WiredSpins,
                false => Moves::Spins,
            },
            replicas: if share { 64 } else { 1 },
            slab: SLAB,
            arch: Arch::new(),
            heap,
            q,
        })
    }

    /// The depths that have lanes.
    fn levels(&self) -> usize {
        self.heap.height + 1 + usize::from(self.floor == Floor::Pins)
    }

    /// The lanes of one replica at and under a vertex of `depth`.
    fn lanes_under(&self, depth: usize) -> usize {
        first_at(self.heap.arity, self.levels() - depth)
    }

    /// About the bytes of a [`PackedTree`]. The quarter is for the rows that join a wide crown to its slabs.
    pub fn bytes(&self) -> usize {
        let words = self.lanes_under(0).saturating_mul(self.replicas) / 64 + self.levels();
        let leaves = self.heap.arity.saturating_pow(self.heap.height as u32).saturating_mul(self.replicas);
        let bundles = self.floor.slots().map_or(0, |slots| slots.bytes(leaves));
        let rows = words.saturating_mul(8 * (planes(self.q) + 1)).saturating_add(bundles);
        rows.saturating_add(
            rows / 4 + 24 * self.levels() + size_of::<PackedTree<FairDice>>() + 16 * self.replicas,
        )
    }

    /// About the bytes of the start of a replica, if it is written out before it goes into words.
    pub fn start_bytes(&self) -> usize {
        let each = if self.moves == Moves::Spins { 0 } else { size_of::<Spin>() + self.heap.arity };
        self.heap.vertices.saturating_mul(each)
    }

    /// The tree of the given `replicas`. Lanes for any more are run too, and ignored.
    pub fn build(&self, start: &SpinStart, replicas: Range<usize>, seed: Seed) -> PackedTree<FairDice> {
        self.build_with(start, replicas, seed, |seed| FairDice(self.odds.clone(), seed.bulk()))
    }

    pub(super) fn build_with<D: Dice>(
        &self,
        start: &SpinStart,
        replicas: Range<usize>,
        seed: Seed,
        dice: impl Fn(Seed) -> D,
    ) -> PackedTree<D> {
        let (d, h, planes) = (self.heap.arity, self.heap.height, planes(self.q));
        let whole = d == 1 || h == 0 || self.lanes_under(0) * self.replicas <= self.slab;
        let cut =
            (!whole).then(|| (1..h).find(|&depth| 64 * self.lanes_under(depth) <= self.slab).unwrap_or(h));
        let forest = |piece: usize, depths, roots, floor| {
            let layout = LaneLayout::new(d, self.replicas, depths, roots);
            Forest::new(layout, floor, planes, self.arch, dice(seed.child(2 * piece as u64)))
        };
        let (mut crown, mut slabs) = match cut {
            None => (forest(0, 0..self.levels(), 0..self.replicas, self.floor), Vec::new()),
            Some(cut) => {
                let width = d.pow(cut as u32) * self.replicas;
                let each = 64 * (self.slab / (64 * self.lanes_under(cut))).max(1);
                let slabs = (0..width).step_by(each).zip(1..).map(|(root, piece)| {
                    forest(piece, cut..self.levels(), root..width.min(root + each), self.floor)
                });
                (forest(0, 0..cut, 0..self.replicas, Floor::Forests), slabs.collect())
            }
        };
        let load = |forest: &mut Forest<D>, crown: Option<&Forest<D>>, piece: usize| {
            self.load(forest, crown, start, replicas.clone(), seed.child(2 * piece as u64 + 1));
        };
        if self.moves == Moves::Spins {
            load(&mut crown, None, 0);
            parallel::for_each_mut(&mut slabs, 1, |i, slab| load(slab, Some(&crown), i + 1));
        }
        let mut tree = PackedTree::new(crown, slabs, self.q, h, self.moves);
        if self.moves == Moves::WiredSpins {
            let (n, mut stream) = (self.heap.vertices + 1, seed.stream());
            tree.start_wired(replicas.len(), |i| start.state(replicas.start + i, n, &mut stream));
        }
        tree
    }

    /// Writes the pins and the start into a new forest.
    fn load<D: Dice>(
        &self,
        forest: &mut Forest<D>,
        crown: Option<&Forest<D>>,
        start: &SpinStart,
        replicas: Range<usize>,
        seed: Seed,
    ) {
        let (layout, mut stream) = (forest.layout.clone(), seed.stream());
        let (d, levels) = (layout.arity, layout.levels.len());
        if let Some(bundles) = forest.bundles.as_mut().filter(|bundles| bundles.are_listed()) {
            let mut under = Vec::with_capacity(d);
            layout.visit(levels - 1..levels, |run| {
                let mut pins = self.heap.tree.pins(self.q, d * run.positions.start..d * run.positions.end);
                for lane in run.lanes() {
                    under.splice(.., pins.by_ref().take(d));
                    bundles.list(lane..lane + layout.replicas, &mut under);
                }
            });
        }
        if let SpinStart::All(spin) = start {
            return forest.fill(*spin);
        }
        layout.visit(0..levels, |run| {
            let depth = layout.depth + run.level;
            let first = first_at(layout.arity, depth);
            for (lane, position) in run.lanes().zip(run.positions.clone()) {
                for (lane, replica) in (lane..).zip(replicas.clone()) {
                    let parent = || match run.level.checked_sub(1) {
                        Some(up) => Some(forest.spin(up, lane % layout.levels[up].width)),
                        None => crown.map(|crown| {
                            crown.spin(depth - 1, (layout.roots.start + lane) % crown.layout.last().width)
                        }),
                    };
                    let spin =
                        start.on_tree(replica, first + position, [depth, position], parent, &mut stream);
                    forest.set_spin(run.level, lane, spin);
                }
            }
        });
    }
}
