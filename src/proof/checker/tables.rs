//! The tables of one slab, and the pairs of cells that can merge.

use foldhash::HashMap;

use super::grid::{Grid, Index, Range};
use super::message::{Block, Responses, Steps};

/// A cell with its summary: at each pinned spin, the block and the range of c².
#[derive(Clone, Debug)]
pub struct Cell {
    pub index: Index,
    pub blocks: Vec<Block>,
    ranges: Vec<Range>,
}

/// The cells of one table.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub cells: Vec<Cell>,
    places: HashMap<Index, usize>,
}

impl Table {
    /// Puts a cell into the table of k children, in place of any with its index.
    pub fn insert(&mut self, grid: &Grid, k: usize, index: Index, blocks: Vec<Block>) {
        let cell = Cell { index, blocks, ranges: grid.region(k, index).vacuum };
        match *self.places.entry(index).or_insert(self.cells.len()) {
            place if place < self.cells.len() => self.cells[place] = cell,
            _ => self.cells.push(cell),
        }
    }

    /// The cell with this index.
    pub fn get(&self, index: Index) -> Option<&Cell> {
        self.places.get(&index).map(|&place| &self.cells[place])
    }

    /// The cells of this first table that can be the next child after the k of `cell`.
    pub fn partners<'a>(&'a self, k: usize, cell: &'a Cell) -> &'a [Cell] {
        match (cell.blocks.len(), k) {
            // Under `mono` all children are alike.
            (1, _) => {
                let child = self
                    .get([cell.index[0] / k as u32, 0, 0])
                    .filter(|_| cell.index[0].is_multiple_of(k as u32));
                child.map_or(&[], std::slice::from_ref)
            }
            // A merge is symmetric, so each pair is taken once.
            (_, 1) => &self.cells[self.places[&cell.index]..],
            _ => &self.cells,
        }
    }
}

impl Cell {
    /// The index of its merge with `child`, and the responses of that at each pinned spin.
    pub fn merge<'a>(
        &'a self,
        child: &'a Self,
        lambda: f64,
    ) -> (Index, impl Iterator<Item = Responses> + 'a) {
        let side = |cell: &'a Self| cell.blocks.iter().zip(cell.ranges.iter().copied());
        let index = std::array::from_fn(|a| self.index[a] + child.index[a]);
        (index, side(self).zip(side(child)).map(move |(x, y)| Steps::merge(lambda, x, y)))
    }
}
