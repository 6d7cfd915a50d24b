//! A whole tree, cut into a crown and the slabs that hang from it.
//!
//! Each part has its own stream and the cut depends on the model alone, so threads cannot change a result.

use pulp::Arch;

use super::dice::{Dice, FairDice, Odds, planes};
use super::forest::{Floor, Forest};
use super::layout::Layout;
use crate::model::{Boundary, Spin};
use crate::random::Seed;
use crate::sampler::group::{Group, Observation, for_each};
use crate::sampler::heap::{Heap, first_at};
use crate::sampler::start::SpinStart;

/// Lanes in a slab: a row of them is 32 KiB.
const SLAB: usize = 1 << 18;
/// The fixed cost of a level, in the time of as many lanes.
const LEVEL_COST: usize = 128;

/// How the replicas of a model are laid out.
#[derive(Clone, Debug)]
pub struct Plan<'a> {
    pub(super) heap: Heap<'a>,
    pub(super) odds: Odds,
    pub(super) q: usize,
    pub(super) slab: usize,
    pub(super) arch: Arch,
    /// The replicas that share a [`Tree`]: 1 or 64.
    pub replicas: usize,
}

impl<'a> Plan<'a> {
    /// The faster layout for so many `replicas`. None for a few paths, which would leave the words empty.
    pub fn new(heap: Heap<'a>, q: usize, replicas: usize) -> Option<Self> {
        let (n, levels) = (heap.vertices, heap.height + 1);
        let idle = replicas.wrapping_neg() % 64;
        let share = idle.saturating_mul(n) < (replicas - 1).saturating_mul(LEVEL_COST * levels);
        (heap.arity > 1 || replicas >= 4).then(|| Self {
            odds: Odds::new(q, heap.model.coupling(), heap.arity),
            replicas: if share { 64 } else { 1 },
            slab: SLAB,
            arch: Arch::new(),
            heap,
            q,
        })
    }

    fn floor(&self) -> Floor {
        match self.heap.tree.boundary() {
            Boundary::Free => Floor::Nothing,
            Boundary::Mono => Floor::Zeros,
            _ => Floor::Pins,
        }
    }

    /// The depths that have lanes.
    fn levels(&self) -> usize {
        self.heap.height + 1 + usize::from(self.floor() == Floor::Pins)
    }

    /// The lanes of one replica at and under a vertex of `depth`.
    fn lanes_under(&self, depth: usize) -> usize {
        first_at(self.heap.arity, self.levels() - depth)
    }

    /// About the bytes of a [`Tree`]. The quarter is for the rows that join a wide crown to its slabs.
    pub fn bytes(&self) -> usize {
        let words = self.lanes_under(0).saturating_mul(self.replicas) / 64 + self.levels();
        let rows = words.saturating_mul(8 * (planes(self.q) + 1));
        rows.saturating_add(rows / 4 + 24 * self.levels() + size_of::<Tree<FairDice>>() + 16 * self.replicas)
    }

    /// The tree of the replicas from `first` on, of which there are `count`.
    pub fn build(&self, start: &SpinStart, first: usize, count: usize, seed: Seed) -> Tree<FairDice> {
        self.build_with(start, first, count, seed, |seed| FairDice(self.odds.clone(), seed.rng()))
    }

    pub(super) fn build_with<D: Dice>(
        &self,
        start: &SpinStart,
        first: usize,
        count: usize,
        seed: Seed,
        dice: impl Fn(Seed) -> D,
    ) -> Tree<D> {
        let (d, h, planes) = (self.heap.arity, self.heap.height, planes(self.q));
        let whole = d == 1 || h == 0 || self.lanes_under(0) * self.replicas <= self.slab;
        let cut =
            (!whole).then(|| (1..h).find(|&depth| 64 * self.lanes_under(depth) <= self.slab).unwrap_or(h));
        let forest = |piece: usize, depths, roots, floor| {
            let layout = Layout::new(d, self.replicas, depths, roots);
            Forest::new(layout, floor, planes, self.arch, dice(seed.child(2 * piece as u64)))
        };
        let (crown, slabs) = match cut {
            None => (forest(0, 0..self.levels(), 0..self.replicas, self.floor()), Vec::new()),
            Some(cut) => {
                let width = d.pow(cut as u32) * self.replicas;
                let each = 64 * (self.slab / (64 * self.lanes_under(cut))).max(1);
                let slabs = (0..width).step_by(each).zip(1..).map(|(root, piece)| {
                    forest(piece, cut..self.levels(), root..width.min(root + each), self.floor())
                });
                (forest(0, 0..cut, 0..self.replicas, Floor::Forests), slabs.collect())
            }
        };
        let seam = slabs.last().map_or(0, |slab: &Forest<D>| slab.layout.roots.end.div_ceil(64));
        let (held, parents) = (vec![0; seam], vec![0; planes * seam]);
        let mut tree = Tree { crown, slabs, held, parents, height: h, vertices: self.heap.vertices };

        let load = |forest: &mut Forest<D>, crown: Option<&Forest<D>>, piece: usize| {
            self.load(forest, crown, start, first..first + count, seed.child(2 * piece as u64 + 1));
        };
        load(&mut tree.crown, None, 0);
        for_each(&mut tree.slabs, 1, |i, slab| load(slab, Some(&tree.crown), i + 1));
        tree.fall(true);
        tree
    }

    /// Writes the pins and the start into a new forest.
    fn load<D: Dice>(
        &self,
        forest: &mut Forest<D>,
        crown: Option<&Forest<D>>,
        start: &SpinStart,
        replicas: std::ops::Range<usize>,
        seed: Seed,
    ) {
        let (layout, free, mut stream) = (forest.layout.clone(), forest.free_levels(), seed.stream());
        let zeros = if matches!(start, SpinStart::Mono) { free } else { 0 };
        layout.visit(zeros..layout.levels.len(), |run| {
            if run.level == free {
                for (lane, pin) in run.lanes().zip(self.heap.tree.pins(self.q, run.positions.clone())) {
                    (lane..lane + replicas.len()).for_each(|lane| forest.set_spin(free, lane, pin));
                }
                return;
            }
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

/// One replica of a tree, or 64 side by side.
#[derive(Clone, Debug)]
pub struct Tree<D> {
    crown: Forest<D>,
    slabs: Vec<Forest<D>>,
    /// For the roots of all slabs: whether each is held, and the planes of its parent's spin.
    held: Vec<u64>,
    parents: Vec<u64>,
    height: usize,
    vertices: usize,
}

impl<D: Dice> Tree<D> {
    pub(super) fn forests(&self) -> impl Iterator<Item = &Forest<D>> {
        std::iter::once(&self.crown).chain(&self.slabs)
    }

    fn rise(&mut self) {
        for_each(&mut self.slabs, 1, |_, slab| slab.rise(&[]));
        for slab in &self.slabs {
            self.held[slab.layout.roots.start / 64..][..slab.held().len()].copy_from_slice(slab.held());
        }
        self.crown.rise(&self.held);
    }

    /// Counting here, if `tally` asks, finds each slab still in the cache.
    fn fall(&mut self, tally: bool) {
        let fall = |forest: &mut Forest<D>, parents: &[u64]| {
            forest.fall(parents);
            if tally {
                forest.tally();
            }
        };
        fall(&mut self.crown, &[]);
        if !self.slabs.is_empty() {
            self.crown.hand_down(&mut self.parents);
            for_each(&mut self.slabs, 1, |_, slab| fall(slab, &self.parents));
        }
    }
}

impl<D: Dice> Group for Tree<D> {
    fn advance(&mut self, steps: u64) {
        for left in (0..steps).rev() {
            self.rise();
            self.fall(left == 0);
        }
    }

    fn observe(&self, out: &mut [Observation]) {
        for (replica, out) in out.iter_mut().enumerate() {
            let totals = self.forests().map(|forest| forest.totals(replica));
            let [spin0_vertices, agreeing_edges] = totals.fold([0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
            *out =
                Observation::Spins { agreeing_edges, spin0_vertices, root_spin: self.crown.spin(0, replica) };
        }
    }

    fn level_counts(&self, out: &mut [u64]) {
        let (replicas, depths) = (self.crown.layout.replicas, self.height + 1);
        let mut counts = vec![0; 2 * depths * replicas];
        let (spin0, agreeing) = counts.split_at_mut(depths * replicas);
        self.forests().for_each(|forest| forest.count_levels(spin0, agreeing));
        for (replica, out) in out.chunks_mut(2 * depths).enumerate() {
            out.iter_mut().zip(counts.chunks(replicas)).for_each(|(out, counts)| *out = counts[replica]);
        }
    }

    fn spins(&self, replica: usize) -> Option<Vec<Spin>> {
        let mut spins = vec![0; self.vertices];
        for forest in self.forests() {
            let layout = &forest.layout;
            layout.visit(0..forest.free_levels(), |run| {
                let level = &mut spins[first_at(layout.arity, layout.depth + run.level)..];
                for (spin, lane) in level[run.positions.clone()].iter_mut().zip(run.lanes()) {
                    *spin = forest.spin(run.level, lane + replica);
                }
            });
        }
        Some(spins)
    }
}
