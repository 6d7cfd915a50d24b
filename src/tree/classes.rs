//! A tree with its equal subtrees shared, and the pass over it that every recursion uses.

use dashu::base::Gcd;
use foldhash::HashMap;

use super::Tree;
use crate::error::ensure;
use crate::model::{Boundary, CompleteTree, Coupling, Graph, Levels, Model, Shape, Spin};
use crate::numeric::Weight;
use crate::{Result, limits, parallel};

/// Bytes for each vertex and edge of a tree with no two subtrees alike, and of what is computed on it.
const IRREGULAR_BYTES: usize = 160;

/// Something under a vertex, and how many times it occurs there.
type Entry = (u32, u32);

/// Marks an entry as a pinned spin rather than a class of the next depth.
const PIN: u32 = 1 << 31;

/// Marks an entry as the spin that the vertex itself starts from.
const START: u32 = 1 << 30;

/// Classes at one depth from which a pass uses all threads.
const PARALLEL_WIDTH: usize = 64;

/// A set of vertices of one depth whose subtrees, pins included, are the same.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Class<'a> {
    pub depth: usize,
    /// Its number among the classes of its depth.
    pub index: usize,
    entries: &'a [Entry],
}

impl Class<'_> {
    /// The classes of the children, one depth down, each with its multiplicity.
    pub fn children(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.entries
            .iter()
            .filter(|entry| entry.0 < START)
            .map(|&(class, count)| (class as usize, count as usize))
    }

    /// The spins of the pinned neighbours, each with its multiplicity.
    pub fn pins(&self) -> impl Iterator<Item = (Spin, usize)> + Clone {
        self.entries
            .iter()
            .filter(|entry| entry.0 >= PIN)
            .map(|&(spin, count)| ((spin - PIN) as Spin, count as usize))
    }

    /// The spin that the vertex starts from, in classes that were made with a start.
    pub fn start(&self) -> Option<Spin> {
        self.entries
            .iter()
            .find(|entry| (START..PIN).contains(&entry.0))
            .map(|entry| (entry.0 - START) as Spin)
    }

    /// The number of edges to pinned neighbours.
    pub fn pin_count(&self) -> usize {
        self.pins().map(|pin| pin.1).sum()
    }

    /// The number of pinned neighbours with `spin`.
    pub fn pins_at(&self, spin: Spin) -> usize {
        self.pins().find(|pin| pin.0 == spin).map_or(0, |pin| pin.1)
    }
}

/// A Potts model on a tree, as its classes of equal subtrees.
///
/// `mono` and `free` have one class a depth, whatever the height, and a repeated pattern has no more than its
/// length. A random boundary shares its lowest
/// levels, where most vertices are.
#[derive(Clone, Debug)]
pub(crate) struct Classes {
    q: usize,
    coupling: Coupling,
    /// The classes, deepest first. Class i has `entries[ends[i]..ends[i + 1]]`.
    entries: Vec<Entry>,
    ends: Vec<usize>,
    /// Layer k, the k-th depth from the bottom, has the classes `layers[k]..layers[k + 1]`.
    layers: Vec<usize>,
    /// The class of each vertex, by layer and then breadth first, as far as the layer goes before it repeats.
    /// Empty under `mono` and `free`.
    members: Vec<u32>,
    member_starts: Vec<usize>,
    /// The edges between two pinned vertices: those that agree, and those that differ.
    fixed_edges: [usize; 2],
}

impl Classes {
    /// Refuses a model that is not a [`Tree`].
    pub fn new(model: &Model) -> Result<Self> {
        let mut classes = Self::empty(model)?;
        match model.shape() {
            Shape::Tree(tree) => classes.add_complete(tree)?,
            Shape::Graph(graph) => {
                model.check_room("a recursion over a listed tree", IRREGULAR_BYTES)?;
                classes.add_irregular(graph, None)?
            }
        }
        Ok(classes)
    }

    /// Classes whose subtrees also agree on `start`, a state of the model's graph.
    pub fn with_start(model: &Model, start: &[Spin]) -> Result<Self> {
        let (mut classes, graph) = (Self::empty(model)?, model.graph()?);
        let fits =
            |(u, &spin): (usize, &Spin)| spin < classes.q && graph.pin(u).is_none_or(|pin| pin == spin);
        let is_state = start.len() == graph.vertices() && start.iter().enumerate().all(fits);
        ensure!(
            is_state,
            Invalid,
            "a start gives each vertex a spin below q, and each pinned vertex its own"
        );
        classes.add_irregular(&graph, Some(start))?;
        Ok(classes)
    }

    fn empty(model: &Model) -> Result<Self> {
        Tree::check_law(model)?;
        Ok(Self {
            q: model.spins()?,
            coupling: model.coupling().clone(),
            entries: Vec::new(),
            ends: vec![0],
            layers: vec![0],
            members: Vec::new(),
            member_starts: vec![0],
            fixed_edges: [0; 2],
        })
    }

    fn add_complete(&mut self, tree: &CompleteTree) -> Result<()> {
        let d = tree.arity();
        match tree.boundary() {
            Boundary::Wired | Boundary::Wiring(_) => return Err(Levels::refusal()),
            Boundary::Free | Boundary::Mono => {
                let leaf = (*tree.boundary() == Boundary::Mono).then_some((PIN, d as u32));
                for entry in
                    std::iter::once(leaf).chain(std::iter::repeat_n(Some((0, d as u32)), tree.height()))
                {
                    self.entries.extend(entry);
                    self.ends.push(self.entries.len());
                    self.layers.push(self.layers.len());
                }
            }
            Boundary::Random(_) | Boundary::Spins(_) | Boundary::Repeat(_) => {
                // If a layer repeats after k vertices, the one above it does after k/gcd(k, d).
                let periods = (0..=tree.height()).rev().scan(tree.period(), |period, depth| {
                    *period = (*period / period.gcd(d)).min(tree.width(depth).unwrap_or(usize::MAX));
                    Some(*period)
                });
                let periods: Vec<_> = periods.collect();
                let positions = periods[0].saturating_mul(d);
                ensure!(
                    positions <= limits::RECURSION_BOUNDARY,
                    TooLarge,
                    "a recursion visits at most {} boundary positions, not {positions}; mono, free and a short repeat reach any height",
                    limits::RECURSION_BOUNDARY
                );
                ensure!(
                    periods.iter().sum::<usize>() * d <= 2 * limits::RECURSION_BOUNDARY,
                    TooLarge,
                    "a pattern of {} spins is too long for a recursion over {} levels",
                    tree.period(),
                    periods.len()
                );
                let mut pins = tree.pins(self.q, 0..positions).map(|spin| PIN + spin as u32);
                self.add_layer(periods[0], |_, _, under| under.extend(pins.by_ref().take(d)));
                for &period in &periods[1..] {
                    self.add_layer(period, |i, below, under| {
                        under.extend(below[i * d % below.len()..].iter().chain(below.iter().cycle()).take(d));
                    });
                }
            }
        }
        Ok(())
    }

    fn add_irregular(&mut self, graph: &Graph, start: Option<&[Spin]>) -> Result<()> {
        let levels = Levels::new(graph)?;
        for depth in (0..=levels.height()).rev() {
            let level = levels.at_depth(depth);
            let first_below = levels.rank(level[0]) + level.len();
            self.add_layer(level.len(), |i, below, under| {
                under.extend(start.map(|start| START + start[level[i]] as u32));
                under.extend(
                    levels.children(level[i]).iter().map(|&child| below[levels.rank(child) - first_below]),
                );
                under.extend(
                    graph.neighbours(level[i]).filter_map(|v| graph.pin(v)).map(|spin| PIN + spin as u32),
                );
            });
        }
        for &[a, b] in graph.edges() {
            if let (Some(a), Some(b)) = (graph.pin(a), graph.pin(b)) {
                self.fixed_edges[usize::from(a != b)] += 1;
            }
        }
        Ok(())
    }

    /// Adds the next depth up. `list` names what lies under vertex i, given the classes one depth down.
    fn add_layer(&mut self, width: usize, mut list: impl FnMut(usize, &[u32], &mut Vec<u32>)) {
        let below = self.member_starts[self.member_starts.len().saturating_sub(2)]..self.members.len();
        let mut known: HashMap<Box<[u32]>, u32> = HashMap::default();
        let mut under = Vec::new();
        self.members.reserve(width);
        for i in 0..width {
            under.clear();
            list(i, &self.members[below.clone()], &mut under);
            under.sort_unstable();
            let class = known.get(&under[..]).copied().unwrap_or_else(|| {
                self.entries.extend(under.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)));
                self.ends.push(self.entries.len());
                let class = known.len() as u32;
                known.insert(under[..].into(), class);
                class
            });
            self.members.push(class);
        }
        self.layers.push(self.ends.len() - 1);
        self.member_starts.push(self.members.len());
    }

    pub fn q(&self) -> usize {
        self.q
    }

    pub fn coupling(&self) -> &Coupling {
        &self.coupling
    }

    pub fn height(&self) -> usize {
        self.layers.len() - 2
    }

    /// The number of classes at all depths together.
    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

    /// The number of classes at `depth`.
    pub fn width(&self, depth: usize) -> usize {
        let layer = self.height() - depth;
        self.layers[layer + 1] - self.layers[layer]
    }

    /// The number of a class among those of all depths, deepest first.
    #[inline]
    pub fn id(&self, depth: usize, index: usize) -> usize {
        self.layers[self.height() - depth] + index
    }

    pub fn class(&self, depth: usize, index: usize) -> Class<'_> {
        let id = self.id(depth, index);
        Class { depth, index, entries: &self.entries[self.ends[id]..self.ends[id + 1]] }
    }

    /// Every class, deepest first.
    pub fn iter(&self) -> impl Iterator<Item = Class<'_>> {
        (0..=self.height())
            .rev()
            .flat_map(move |depth| (0..self.width(depth)).map(move |i| self.class(depth, i)))
    }

    /// The class of the `position`-th vertex at `depth`, counted breadth first.
    #[inline]
    pub fn member(&self, depth: usize, position: usize) -> usize {
        if self.members.is_empty() {
            return 0;
        }
        let layer = self.height() - depth;
        let period = &self.members[self.member_starts[layer]..self.member_starts[layer + 1]];
        *period.get(position).unwrap_or_else(|| &period[position % period.len()]) as usize
    }

    /// For each depth, log₂ of the most vertices that it can have. An enclosure widens by as many bits on its
    /// way up from there.
    pub fn log2_widths(&self) -> Vec<f64> {
        let children = |depth, index| self.class(depth, index).children().map(|child| child.1).sum::<usize>();
        let branching = (0..self.height())
            .map(|depth| (0..self.width(depth)).map(|i| children(depth, i)).max().unwrap_or(1));
        branching.fold(vec![0.0], |mut widths, most| {
            widths.push(widths[widths.len() - 1] + (most as f64).log2());
            widths
        })
    }

    /// The edges between two pinned vertices: those that agree, and those that differ.
    pub fn fixed_edges(&self) -> [usize; 2] {
        self.fixed_edges
    }

    /// The spins that some pin has, in increasing order. The others are alike by symmetry.
    pub fn pinned_spins(&self) -> Vec<Spin> {
        let spins: std::collections::BTreeSet<_> =
            self.entries.iter().filter_map(|e| e.0.checked_sub(PIN)).collect();
        spins.into_iter().map(|spin| spin as Spin).collect()
    }

    /// The weight of the edges to pinned neighbours when the vertex has `spin`.
    pub fn field<W: Weight>(&self, class: Class, spin: Spin) -> W {
        self.coupling.w::<W>().power(class.pin_count() - class.pins_at(spin))
    }

    /// The shared pass: gives each class the messages of the depth below, and returns the root's.
    /// It holds two depths at a time and uses no call stack.
    pub fn fold<M: Send + Sync>(&self, message: impl Fn(Class, &[M]) -> M + Sync) -> M {
        let mut below = Vec::new();
        for depth in (1..=self.height()).rev() {
            let of = |index| message(self.class(depth, index), &below);
            below = parallel::tabulate(self.width(depth), PARALLEL_WIDTH / 2, of);
        }
        message(self.class(0, 0), &below)
    }

    /// The same pass for messages that are costly and may fail. It asks `go_on` before each depth, and always
    /// finishes a depth, so that the work done does not depend on the threads.
    pub fn try_fold<M: Send + Sync>(
        &self,
        go_on: impl Fn(usize) -> bool,
        message: impl Fn(Class, &[M]) -> Option<M> + Sync,
    ) -> Option<M> {
        let mut below = Vec::new();
        for depth in (0..=self.height()).rev() {
            go_on(depth).then_some(())?;
            let of = |index| message(self.class(depth, index), &below);
            below = parallel::tabulate(self.width(depth), 1, of).into_iter().collect::<Option<_>>()?;
        }
        below.pop()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::search;

    fn classes(d: usize, height: usize, boundary: Boundary) -> Result<Classes> {
        Classes::new(&Model::tree(d, height, 3, 1.0, boundary)?)
    }

    #[test]
    fn a_pattern_gives_the_classes_of_its_spins_listed() {
        let trees = (1..5usize, 0..4usize, prop::collection::vec(0..3usize, 1..14));
        let same = |(d, height, pattern): &(usize, usize, Vec<Spin>)| {
            let spins = pattern.iter().copied().cycle().take(d.pow(*height as u32 + 1)).collect();
            let repeated = classes(*d, *height, Boundary::Repeat(pattern.clone()))?;
            let listed = classes(*d, *height, Boundary::Spins(spins))?;
            let mut vertices =
                (0..=*height).flat_map(|depth| (0..d.pow(depth as u32)).map(move |i| (depth, i)));
            Ok((&repeated.entries, &repeated.ends) == (&listed.entries, &listed.ends)
                && vertices.all(|(depth, i)| repeated.member(depth, i) == listed.member(depth, i)))
        };
        assert_eq!(search(trees, 500, 0, same), Ok(None));
    }

    #[test]
    fn a_pattern_costs_its_length_at_each_level() {
        let tall = classes(2, 900, Boundary::Repeat(vec![0, 1, 2, 2, 1])).unwrap();
        assert!(tall.members.len() <= 5 * 901 && tall.len() > 901);
    }
}
