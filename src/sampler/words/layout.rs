//! Which lane holds which vertex.

use std::ops::Range;

use super::bits::{Cycle, last_word};
use crate::sampler::heap::first_at;

/// The lanes of one depth.
#[derive(Clone, Debug)]
pub struct Level {
    pub width: usize,
    pub words: Range<usize>,
    /// Reads this level as its children see it.
    pub cycle: Cycle,
}

/// A run of levels under some roots of one depth.
///
/// Child j of lane i is lane j·width + i of the next level. So the whole of a depth, whose top level has a
/// lane for each replica, has them side by side at each vertex, and its vertices in the order of their
/// positions written backwards in base d.
#[derive(Clone, Debug)]
pub struct LaneLayout {
    pub arity: usize,
    /// 1 or 64.
    pub replicas: usize,
    /// The depth of the roots.
    pub depth: usize,
    /// The lanes that the roots have in the whole of that depth.
    pub roots: Range<usize>,
    pub levels: Vec<Level>,
}

/// The descendants of one root at one level, which are neighbours in the tree.
#[derive(Clone, Debug)]
pub struct Descendants<'a> {
    pub level: usize,
    /// Their positions at their depth, counted from the left.
    pub positions: Range<usize>,
    backwards: &'a [usize],
    root_lane: usize,
    roots: usize,
}

impl Descendants<'_> {
    /// The lane of each vertex in the first replica, from left to right.
    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        self.backwards.iter().map(|offset| offset * self.roots + self.root_lane)
    }
}

impl LaneLayout {
    pub fn new(arity: usize, replicas: usize, depths: Range<usize>, roots: Range<usize>) -> Self {
        let mut levels = Vec::<Level>::with_capacity(depths.len());
        for _ in depths.clone() {
            let (width, start) =
                levels.last().map_or((roots.len(), 0), |up| (up.width * arity, up.words.end));
            levels.push(Level { width, words: start..start + width.div_ceil(64), cycle: Cycle::new(width) });
        }
        Self { arity, replicas, depth: depths.start, roots, levels }
    }

    #[inline(always)]
    pub fn last(&self) -> &Level {
        &self.levels[self.levels.len() - 1]
    }

    /// The words in a row that covers every level.
    #[inline(always)]
    pub fn words(&self) -> usize {
        self.last().words.end
    }

    /// Clears the bits of `row` that are no lane's.
    #[inline(always)]
    pub fn trim(&self, row: &mut [u64]) {
        self.levels.iter().for_each(|level| row[level.words.end - 1] &= last_word(level.width));
    }

    /// Visits the vertices of the first `levels`: the level, the first lane and the number of each.
    pub fn vertices(&self, levels: usize, mut visit: impl FnMut(usize, usize, usize)) {
        self.visit(0..levels, |run| {
            let first = first_at(self.arity, self.depth + run.level);
            run.lanes().zip(run.positions.clone()).for_each(|(lane, at)| visit(run.level, lane, first + at));
        });
    }

    /// Visits every vertex of `levels`, parents first.
    pub fn visit(&self, levels: Range<usize>, mut visit: impl FnMut(Descendants)) {
        let (d, roots) = (self.arity, self.roots.len());
        let position = |lane: usize| {
            (0..self.depth).fold((0, lane / self.replicas), |(to, from), _| (to * d + from % d, from / d)).0
        };
        // Writing backwards is its own inverse, so one table leads from lanes to positions and back.
        let mut backwards = vec![0];
        for level in 0..levels.end {
            if level > 0 {
                let above = backwards.len();
                backwards.iter_mut().for_each(|offset| *offset *= d);
                for child in 1..d {
                    backwards.extend_from_within(..above);
                    backwards[child * above..].iter_mut().for_each(|offset| *offset += child);
                }
            }
            for root_lane in (0..roots).step_by(self.replicas).filter(|_| level >= levels.start) {
                let first = position(self.roots.start + root_lane) * backwards.len();
                let positions = first..first + backwards.len();
                visit(Descendants { level, positions, backwards: &backwards, root_lane, roots });
            }
        }
    }
}
