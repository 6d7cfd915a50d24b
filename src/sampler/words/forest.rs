//! The two passes of a step, over a part of the tree that fits the cache.

use std::cell::RefCell;
use std::ops::Range;

use pulp::Arch;

use super::bits::{blend, count, fold, last_word, spread};
use super::dice::Dice;
use super::layout::Layout;
use crate::model::Spin;

/// What lies under the free vertices of a forest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floor {
    Nothing,
    /// Pins of spin 0, which need no lanes.
    Zeros,
    /// Any pins, held as one more level.
    Pins,
    /// The roots of other forests.
    Forests,
}

/// The spins of some subtrees, and what a step needs to know of them.
#[derive(Clone, Debug)]
pub struct Forest<D> {
    pub layout: Layout,
    pub dice: D,
    floor: Floor,
    arch: Arch,
    /// A row for each bit of a spin.
    spins: Vec<u64>,
    /// Of the edge from each lane up: between steps whether it agrees, and between passes whether it is open.
    bonds: Vec<u64>,
    /// Which roots the last `rise` found held.
    held: Vec<u64>,
    /// The vertices with spin 0 in each replica, and then the agreeing edges, as of the last `tally`.
    totals: Vec<u64>,
}

/// Runs `pass` with two rows of `words` words to work in, compiled for the vector instructions of `arch`.
#[inline(always)]
fn with_rows(arch: Arch, words: usize, pass: impl FnOnce(&mut [u64], &mut [u64])) {
    // Rows that belong to the thread stay in its cache, and halve the memory of a large tree.
    thread_local!(static ROWS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) });
    ROWS.with_borrow_mut(|rows| {
        rows.resize(rows.len().max(2 * words), 0);
        let (first, second) = rows[..2 * words].split_at_mut(words);
        arch.dispatch(
            #[inline(always)]
            || pass(first, second),
        );
    });
}

impl<D: Dice> Forest<D> {
    /// A forest with spin 0 everywhere and no open edge. It is ready to step after a [`fall`](Self::fall).
    pub fn new(layout: Layout, floor: Floor, planes: usize, arch: Arch, dice: D) -> Self {
        let (spins, bonds) = (vec![0; planes * layout.words()], vec![0; layout.words()]);
        let (held, totals) = (vec![0; layout.levels[0].words.end], vec![0; 2 * layout.replicas]);
        Self { layout, dice, floor, arch, spins, bonds, held, totals }
    }

    /// The number of levels that hold free vertices.
    #[inline(always)]
    pub fn free_levels(&self) -> usize {
        self.layout.levels.len() - usize::from(self.floor == Floor::Pins)
    }

    #[inline]
    pub fn spin(&self, level: usize, lane: usize) -> Spin {
        let words = self.spins[self.layout.levels[level].words.start + lane / 64..].iter();
        let planes = words.step_by(self.bonds.len()).enumerate();
        planes.fold(0, |spin, (plane, word)| spin | ((word >> (lane % 64) & 1) as Spin) << plane)
    }

    /// Gives its spin to a lane that still has spin 0.
    #[inline]
    pub fn set_spin(&mut self, level: usize, lane: usize, spin: Spin) {
        let words = self.spins[self.layout.levels[level].words.start + lane / 64..].iter_mut();
        let planes = words.step_by(self.bonds.len()).enumerate();
        planes.for_each(|(plane, word)| *word |= (spin as u64 >> plane & 1) << (lane % 64));
    }

    /// Marks the lanes of `words` that have spin 0, and the spare bits too.
    #[inline(always)]
    fn mark_zeros(&self, words: Range<usize>, marks: &mut [u64]) {
        marks.fill(!0);
        for plane in self.spins.chunks(self.bonds.len()) {
            marks.iter_mut().zip(&plane[words.clone()]).for_each(|(mark, bit)| *mark &= !bit);
        }
    }

    /// The pass up: opens edges, and draws a spin at the top of each cluster that reaches no pin.
    ///
    /// A lane is *held* if it joins its parent to a pin. `under` says that of the roots of the forests below.
    pub fn rise(&mut self, under: &[u64]) {
        let (arch, d, words) = (self.arch, self.layout.arity, self.bonds.len());
        with_rows(
            arch,
            words,
            #[inline(always)]
            |held, tops| {
                self.dice.keep_edges(arch, &mut self.bonds);
                let last = self.layout.last();
                let pinned = &mut held[last.words.clone()];
                match self.floor {
                    Floor::Nothing => pinned.fill(0),
                    Floor::Pins => pinned.fill(!0),
                    Floor::Forests => fold(under, last.width, d, pinned),
                    Floor::Zeros => {
                        self.mark_zeros(last.words.clone(), pinned);
                        pinned[pinned.len() - 1] &= last_word(last.width);
                        self.dice.keep_bundles(arch, pinned);
                    }
                }
                for (i, level) in self.layout.levels.iter().enumerate().rev() {
                    let (above, own) = held[..level.words.end].split_at_mut(level.words.start);
                    let edges = tops[level.words.clone()].iter_mut().zip(&self.bonds[level.words.clone()]);
                    for (pinned, (top, open)) in own.iter_mut().zip(edges) {
                        (*pinned, *top) = (*pinned & open, !(*pinned | open));
                    }
                    if let Some(up) = self.layout.levels[..i].last() {
                        fold(own, up.width, d, &mut above[up.words.clone()]);
                    }
                }
                self.held.copy_from_slice(&held[self.layout.levels[0].words.clone()]);
                self.layout.trim(tops);
                let free = self.layout.levels[self.free_levels() - 1].words.end;
                self.dice.recolour(arch, &tops[..free], &mut self.spins, words);
            },
        );
    }

    /// Which roots the last [`rise`](Self::rise) found held.
    pub fn held(&self) -> &[u64] {
        &self.held
    }

    /// The pass down: copies spins over open edges, and notes which edges now agree.
    ///
    /// `over` has the planes of the parents' spins for the whole depth of the roots, unless that is 0.
    pub fn fall(&mut self, over: &[u64]) {
        let (layout, words) = (&self.layout, self.bonds.len());
        let (roots, stride) = (layout.levels[0].words.end, over.len() / (self.spins.len() / words));
        with_rows(
            self.arch,
            words,
            #[inline(always)]
            |parents, differ| {
                differ.fill(0);
                differ[..roots].fill(if over.is_empty() { !0 } else { 0 });
                for (plane, spins) in self.spins.chunks_mut(words).enumerate() {
                    if !over.is_empty() {
                        parents[..roots]
                            .copy_from_slice(&over[plane * stride + layout.roots.start / 64..][..roots]);
                    }
                    for (i, level) in layout.levels.iter().enumerate() {
                        let (parents, open) =
                            (&mut parents[level.words.clone()], &self.bonds[level.words.clone()]);
                        if let Some(up) = layout.levels[..i].last() {
                            spread(&spins[up.words.clone()], up.width, layout.arity, parents);
                        }
                        blend(&mut spins[level.words.clone()], parents, open);
                    }
                    for ((differ, own), parent) in differ.iter_mut().zip(spins).zip(&*parents) {
                        *differ |= *own ^ parent;
                    }
                }
                self.bonds.iter_mut().zip(differ).for_each(|(agrees, differs)| *agrees = !*differs);
                layout.trim(&mut self.bonds);
            },
        );
    }

    /// Writes what the forests below take as `over` in their [`fall`](Self::fall).
    pub fn hand_down(&self, under: &mut [u64]) {
        let (last, planes) = (self.layout.last(), self.spins.chunks(self.bonds.len()));
        for (under, plane) in under.chunks_mut(under.len() / planes.len()).zip(planes) {
            spread(&plane[last.words.clone()], last.width, self.layout.arity, under);
        }
    }

    /// Brings [`totals`](Self::totals) up to date.
    pub fn tally(&mut self) {
        with_rows(
            self.arch,
            self.bonds.len(),
            #[inline(always)]
            |zeros, _| {
                self.mark_zeros(0..zeros.len(), zeros);
                self.layout.trim(zeros);
                let leaves = self.layout.levels[self.free_levels() - 1].words.clone();
                self.totals.fill(0);
                let (spin0, agreeing) = self.totals.split_at_mut(self.layout.replicas);
                count(&zeros[..leaves.end], 1, spin0);
                count(&self.bonds, 1, agreeing);
                if self.floor == Floor::Zeros {
                    count(&zeros[leaves], self.layout.arity as u64, agreeing);
                }
            },
        );
    }

    /// The vertices with spin 0 in `replica`, and the agreeing edges.
    #[inline]
    pub fn totals(&self, replica: usize) -> [u64; 2] {
        [self.totals[replica], self.totals[self.layout.replicas + replica]]
    }

    /// Adds this forest's share to the level counts of the replicas in use, of a tree with so many `depths`.
    pub fn count_levels(&self, depths: usize, out: &mut [u64]) {
        let layout = &self.layout;
        with_rows(
            self.arch,
            self.bonds.len(),
            #[inline(always)]
            |zeros, _| {
                self.mark_zeros(0..zeros.len(), zeros);
                layout.trim(zeros);
                for (level, depth) in layout.levels.iter().zip(layout.depth..) {
                    let (zeros, agreeing) = (&zeros[level.words.clone()], &self.bonds[level.words.clone()]);
                    let terms = [
                        (depth < depths).then_some((depth, zeros, 1)),
                        (depth > 0).then_some((depths + depth - 1, agreeing, 1)),
                        (depth + 1 == depths && self.floor == Floor::Zeros).then_some((
                            depths + depth,
                            zeros,
                            layout.arity,
                        )),
                    ];
                    for (place, lanes, weight) in terms.into_iter().flatten() {
                        let counts = &mut [0; 64][..layout.replicas];
                        count(lanes, weight as u64, counts);
                        out[place..]
                            .iter_mut()
                            .step_by(2 * depths)
                            .zip(counts)
                            .for_each(|(out, count)| *out += *count);
                    }
                }
            },
        );
    }
}
