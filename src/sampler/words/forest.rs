//! The two passes of a step, over a part of the tree that fits the cache.

use std::cell::RefCell;

use pulp::Arch;

use super::bits::{count, fold, is_wide, last_word, mark, spread};
use super::bundles::{Bundles, Slots};
use super::dice::Dice;
use super::layout::{LaneLayout, Level};
use crate::model::Spin;
use crate::random::vectorised;

/// What lies under the free vertices of a forest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floor {
    Nothing,
    /// Pins whose edges go in bundles.
    Bundles(Slots),
    /// Pins whose edges each have a state, held as one more level.
    Pins,
    /// The roots of other forests.
    Forests,
}

impl Floor {
    pub fn slots(self) -> Option<Slots> {
        if let Self::Bundles(slots) = self { Some(slots) } else { None }
    }
}

/// The spins of some subtrees, and what a step needs to know of them.
#[derive(Clone, Debug)]
pub struct Forest<D> {
    pub layout: LaneLayout,
    pub dice: D,
    floor: Floor,
    pub bundles: Option<Bundles>,
    pub arch: Arch,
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
        vectorised(
            arch,
            #[inline(always)]
            || pass(first, second),
        );
    });
}

/// One level of the pass down, given each plane's row of parents and the row that begins with their children.
#[inline(always)]
fn inherit_rows<'a>(
    planes: impl Iterator<Item = (&'a [u64], &'a mut [u64])>,
    bonds: &mut [u64],
    differ: &mut [u64],
) {
    let differ = &mut differ[..bonds.len()];
    differ.fill(0);
    for (parents, own) in planes {
        let copies = own
            .chunks_mut(parents.len())
            .zip(bonds.chunks(parents.len()))
            .zip(differ.chunks_mut(parents.len()));
        for ((own, open), differ) in copies {
            for (((own, open), differ), parent) in own.iter_mut().zip(open).zip(differ).zip(parents) {
                *own ^= (*own ^ parent) & open;
                *differ |= *own ^ parent;
            }
        }
    }
    bonds.iter_mut().zip(differ).for_each(|(agrees, differs)| *agrees = !*differs);
}

/// The same a word at a time, for parents that are few or end within a word.
#[inline(always)]
fn inherit_words(up: &Level, level: &Level, spins: &mut [u64], bonds: &mut [u64]) {
    let (mut cycle, words) = (up.cycle, bonds.len());
    for word in level.words.clone() {
        let (open, mut differs, mut first) = (bonds[word], 0, 0);
        while first < spins.len() {
            let parent = match cycle.whole_word() {
                Some(above) => spins[first + up.words.start + above].wrapping_mul(cycle.repeat),
                None => cycle.word(&spins[first + up.words.start..first + up.words.end]),
            };
            let own = &mut spins[first + word];
            *own ^= (*own ^ parent) & open;
            differs |= *own ^ parent;
            first += words;
        }
        bonds[word] = !differs;
        cycle.advance();
    }
    bonds[level.words.end - 1] &= last_word(level.width);
}

impl<D: Dice> Forest<D> {
    /// A forest with spin 0 everywhere and no open edge. It is ready to step after a [`fall`](Self::fall).
    pub fn new(layout: LaneLayout, floor: Floor, planes: usize, arch: Arch, dice: D) -> Self {
        let (spins, bonds) = (vec![0; planes * layout.words()], vec![0; layout.words()]);
        let (held, totals) = (vec![0; layout.levels[0].words.end], vec![0; 2 * layout.replicas]);
        let bundles = floor.slots().map(|slots| Bundles::new(slots, layout.last().width));
        Self { layout, dice, floor, bundles, arch, spins, bonds, held, totals }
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

    /// Gives one spin to every lane.
    pub fn fill(&mut self, spin: Spin) {
        for (plane, row) in self.spins.chunks_mut(self.bonds.len()).enumerate() {
            row.fill(if spin >> plane & 1 == 1 { !0 } else { 0 });
            self.layout.trim(row);
        }
    }

    /// Says whether the edge from a lane up is open.
    pub fn set_bond(&mut self, level: usize, lane: usize, is_open: bool) {
        let word = &mut self.bonds[self.layout.levels[level].words.start + lane / 64];
        *word = *word & !(1 << (lane % 64)) | u64::from(is_open) << (lane % 64);
    }

    /// Closes every edge, so that a [`fall`](Self::fall) only notes which agree.
    pub fn close(&mut self) {
        self.bonds.fill(0);
    }

    pub fn bond(&self, level: usize, lane: usize) -> bool {
        self.bonds[self.layout.levels[level].words.start + lane / 64] >> (lane % 64) & 1 == 1
    }

    /// Opens each agreeing edge with chance p.
    pub fn percolate(&mut self) {
        vectorised(
            self.arch,
            #[inline(always)]
            || self.dice.keep_edges(self.arch, &mut self.bonds),
        );
    }

    /// The pass up: draws a spin at the top of each cluster that reaches no pin.
    ///
    /// A lane is *held* if it joins its parent to a pin. `under` says that of the roots of the forests below.
    pub fn rise(&mut self, under: &[u64]) {
        let (arch, d, words) = (self.arch, self.layout.arity, self.bonds.len());
        with_rows(
            arch,
            words,
            #[inline(always)]
            |held, tops| {
                let last = self.layout.last();
                let pinned = &mut held[last.words.clone()];
                match self.floor {
                    Floor::Nothing | Floor::Bundles(_) => pinned.fill(0),
                    Floor::Pins => pinned.fill(!0),
                    Floor::Forests => fold(under, last.width, d, pinned),
                }
                if let Some(bundles) = &self.bundles {
                    for (bundle, (_, agreeing)) in bundles.agreeing().enumerate() {
                        let open = &mut tops[..pinned.len()];
                        open.copy_from_slice(agreeing);
                        self.dice.keep_bundles(arch, bundle, open);
                        pinned.iter_mut().zip(&*open).for_each(|(pinned, open)| *pinned |= open);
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
        let (roots, planes) = (layout.levels[0].words.end, self.spins.len() / words);
        with_rows(
            self.arch,
            words,
            #[inline(always)]
            |differ, _| {
                let (spins, bonds) = (&mut self.spins[..], &mut self.bonds[..]);
                if over.is_empty() {
                    bonds[..roots].fill(0);
                } else {
                    let parents =
                        over.chunks(over.len() / planes).map(|row| &row[layout.roots.start / 64..][..roots]);
                    inherit_rows(parents.zip(spins.chunks_mut(words)), &mut bonds[..roots], differ);
                    bonds[roots - 1] &= last_word(layout.levels[0].width);
                }
                for [up, level] in layout.levels.array_windows() {
                    if is_wide(up.width) {
                        let rows = spins.chunks_mut(words).map(|plane| {
                            let (above, own) = plane.split_at_mut(level.words.start);
                            (&above[up.words.start..], own)
                        });
                        inherit_rows(rows, &mut bonds[level.words.clone()], differ);
                    } else {
                        inherit_words(up, level, spins, bonds);
                    }
                }
                if let Some(bundles) = &mut self.bundles {
                    bundles.compare(&spins[layout.last().words.start..], words);
                }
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

    /// Brings [`totals`](Self::totals) up to date. `zero` has the planes of the spin that is counted as 0.
    pub fn tally(&mut self, zero: &[u64]) {
        with_rows(
            self.arch,
            self.bonds.len(),
            #[inline(always)]
            |zeros, _| {
                let free = self.layout.levels[self.free_levels() - 1].words.end;
                mark(&self.spins, self.bonds.len(), zero, &mut zeros[..free]);
                self.layout.trim(zeros);
                self.totals.fill(0);
                let (spin0, agreeing) = self.totals.split_at_mut(self.layout.replicas);
                count(&zeros[..free], 1, spin0);
                count(&self.bonds, 1, agreeing);
                let Some(bundles) = &self.bundles else { return };
                for (size, leaves) in bundles.agreeing() {
                    count(leaves, size as u64, agreeing);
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
                mark(&self.spins, self.bonds.len(), &[], zeros);
                layout.trim(zeros);
                let mut add = |place: usize, lanes: &[u64], weight: usize| {
                    let counts = &mut [0; 64][..layout.replicas];
                    count(lanes, weight as u64, counts);
                    let out = out[place..].iter_mut().step_by(2 * depths);
                    out.zip(counts).for_each(|(out, count)| *out += *count);
                };
                for (level, depth) in layout.levels.iter().zip(layout.depth..) {
                    if depth < depths {
                        add(depth, &zeros[level.words.clone()], 1);
                    }
                    if depth > 0 {
                        add(depths + depth - 1, &self.bonds[level.words.clone()], 1);
                    }
                }
                for (size, leaves) in self.bundles.iter().flat_map(Bundles::agreeing) {
                    add(2 * depths - 1, leaves, size);
                }
            },
        );
    }
}
