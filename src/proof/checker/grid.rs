//! The cells of a slab: which vacuums each stands for, and which of them cover a given range.

use super::affine::Affine;

/// The least and the most of a number, both included.
pub type Range = [f64; 2];

/// The most spins that pins may have.
pub const SPINS: usize = 3;

/// A cell's index at each pinned spin, and 0 at the others.
pub type Index = [u32; SPINS];

/// A box of temperatures and vacuums.
#[derive(Clone, Debug)]
pub struct Region {
    /// The weight w = e^(−β).
    pub w: Range,
    /// At each pinned spin, the chance c² that the top is not joined to a pin.
    pub vacuum: Vec<Range>,
    /// Whether the cold lemma holds here.
    pub is_cold: bool,
}

impl Region {
    /// Two regions that make up this one, cut across the side whose ends have the largest ratio.
    pub fn halves(&self) -> [Self; 2] {
        [1, 0].map(|end| {
            let mut half = self.clone();
            let sides = std::iter::once(&mut half.w).chain(&mut half.vacuum);
            if let Some(side) = sides.min_by(|x, y| (x[0] / x[1]).total_cmp(&(y[0] / y[1]))) {
                side[end] = side[0].midpoint(side[1]);
            }
            half
        })
    }
}

/// In the table of k merged children, index i stands for c² from ratio^(i + k) to ratio^i.
///
/// A merge multiplies the c², so it adds the indices, and loses nothing to the grid.
#[derive(Clone, Debug)]
pub struct Grid {
    w: Range,
    pinned: usize,
    is_cold: bool,
    /// Encloses ratio^i, for each i that a table may use.
    powers: Vec<Range>,
    /// Encloses the c² of k merged children, whatever they are.
    reach: Vec<Range>,
}

impl Grid {
    /// The most cells along one spin in the first table.
    pub const CELLS: usize = 1024;

    /// The grid of a slab. One that starts at w = 0 relies on the cold lemma, which the caller has checked.
    pub fn new(arity: usize, pinned: usize, w: Range, ratio: f64) -> Self {
        let powers_of = |base: f64, count| {
            let powers = std::iter::successors(Some(Affine::of(1.0)), move |&x| Some(x * Affine::of(base)));
            powers.take(count + 1).map(|x| [x.lo().max(0.0), x.hi().min(1.0)])
        };
        let is_cold = w[0] == 0.0;
        let most = if is_cold { 2.0 * w[1] } else { 1.0 };
        let reach =
            powers_of(w[0], arity).zip(powers_of(most, arity)).map(|(lo, hi)| [lo[0], hi[1]]).collect();
        Self { w, pinned, is_cold, powers: powers_of(ratio, arity * Self::CELLS).collect(), reach }
    }

    /// The c² of one index in the table of k children.
    pub fn range(&self, k: usize, index: u32) -> Range {
        let (i, [least, most]) = (index as usize, self.reach[k]);
        let hi = self.powers[i][1].clamp(least, most);
        [self.powers[i + k][0].clamp(least, hi), hi]
    }

    /// All that a cell of the table of k children stands for.
    pub fn region(&self, k: usize, index: Index) -> Region {
        let vacuum = index[..self.pinned].iter().map(|&i| self.range(k, i)).collect();
        Region { w: self.w, vacuum, is_cold: self.is_cold }
    }

    /// Cells of the first table that together hold every c² of one child in these ranges, if the grid has them.
    pub fn cover(&self, vacuum: &[Range]) -> Option<impl Iterator<Item = Index> + use<>> {
        let mut spans = [[0; 2]; SPINS];
        // In the cold the ratio is 0, so the first cell holds everything.
        for (span, &[lo, hi]) in spans.iter_mut().zip(vacuum).filter(|_| !self.is_cold) {
            let lo = (lo <= hi).then_some(lo.max(self.w[0]))?;
            let ends = &self.powers[1..=Self::CELLS];
            let first = ends.iter().position(|end| end[0] < hi)?;
            *span = [first, first.max(ends.iter().position(|end| end[1] <= lo)?)];
        }
        let along = move |a: usize| spans[a][0] as u32..=spans[a][1] as u32;
        Some(along(0).flat_map(move |i| along(1).flat_map(move |j| along(2).map(move |k| [i, j, k]))))
    }

    /// The vacuums that a child can have without a subtree: a pin of each spin, and under any boundary none at all.
    pub fn leaves(&self) -> Vec<Vec<Range>> {
        let kinds = if self.pinned == 1 { 1 } else { self.pinned + 1 };
        let leaf = |pin| (0..self.pinned).map(|a| if a == pin { self.w } else { [1.0; 2] }).collect();
        (0..kinds).map(leaf).collect()
    }
}
