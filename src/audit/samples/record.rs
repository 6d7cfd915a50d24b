//! All that is kept of the rows, in memory that is bounded whatever their number.

use super::block::Block;
use super::fit::Neighbourhoods;
use super::lanes::LANES;
use super::plan::Scheme;
use super::rows::{REMEMBERED, Row};
use super::scores::{PROBE_COLUMNS, column};
use crate::stats::series::{Bins, Series};
use crate::{parallel, progress};

/// The most spins, and blocks, that wait to be scored together. One block always does.
const BATCH: (usize, usize) = (1 << 21, 256);
/// The columns whose autocorrelation time is wanted, for which their squares are summed too.
const TIMED: [usize; 3] = [column::GAIN, column::SPIN0, column::score(0)[0]];

pub(super) struct Record<'a> {
    pub plan: &'a Scheme,
    pub rows: usize,
    /// The last state that was scored, or at first the first state, and then those that wait.
    waiting: Vec<u8>,
    columns: usize,
    of_rows: Bins<f64>,
    of_probes: Bins<f32>,
    pub neighbourhoods: Neighbourhoods,
    pub remembered: Vec<Row>,
    pins: Vec<(usize, usize)>,
    /// The first row in which a pinned vertex has another spin, with the vertex and that spin.
    pub moved_pin: Option<[usize; 3]>,
}

impl<'a> Record<'a> {
    pub fn new(plan: &'a Scheme) -> Self {
        let bins = ((1 << 22) / plan.probes.len()).clamp(16, 64) * 2;
        Self {
            plan,
            rows: 0,
            waiting: Vec::new(),
            columns: column::score(plan.directions.len())[0],
            of_rows: Bins::new(4096, 1),
            of_probes: Bins::new(bins, LANES),
            neighbourhoods: Neighbourhoods::new(plan.q),
            remembered: Vec::new(),
            pins: plan.graph.pinned().collect(),
            moved_pin: None,
        }
    }

    pub fn push(&mut self, state: &[u8]) {
        let moved = || self.pins.iter().find(|&&(u, spin)| usize::from(state[u]) != spin);
        self.moved_pin = self.moved_pin.or_else(|| moved().map(|&(u, _)| [self.rows, u, state[u].into()]));
        self.waiting.extend_from_slice(state);
        if self.rows == 0 {
            self.waiting.extend_from_slice(state);
        }
        self.rows += 1;
        if self.rows.is_multiple_of(LANES * (BATCH.0 / LANES / state.len()).clamp(1, BATCH.1)) {
            self.flush();
        }
    }

    /// Scores the states that wait. A block that is not full must be the last.
    pub fn flush(&mut self) {
        let (plan, n) = (self.plan, self.plan.graph.vertices());
        let Some(waiting) = (self.waiting.len() / n).checked_sub(1) else { return };
        let first = self.rows - waiting;
        let sieve = self.neighbourhoods.thin(self.rows.div_ceil(LANES) * plan.graph.free().len());
        let score = |t: usize| {
            Block::score(plan, first + t..self.rows.min(first + t + LANES), &self.waiting[t * n..], sieve)
        };
        let blocks = parallel::map((0..waiting).step_by(LANES), score);
        let (mut states, mut values) = (self.waiting.chunks_exact(n).skip(1), Vec::new());
        for Block { rows, of_rows, of_probes, kept } in blocks {
            self.of_probes.add(of_probes.as_flattened(), rows.len());
            self.neighbourhoods.keep(kept);
            for ((t, row), state) in rows.enumerate().zip(&mut states) {
                values.clear();
                values.extend(of_rows.iter().map(|sums| sums[t]));
                values.extend(TIMED.map(|column| of_rows[column][t].powi(2)));
                self.of_rows.add(&values, 1);
                self.remembered.extend((row < REMEMBERED).then(|| Row::new(state, plan.q, &values)));
            }
        }
        self.waiting.drain(..waiting * n);
        progress::report(|| format!("state {}", self.rows));
    }

    /// A [`column`], from row `start` on.
    pub fn series(&self, column: usize, start: usize) -> Series {
        self.of_rows.column(column, start)
    }

    /// The autocorrelation times of the energy, of the count of spin 0, and of the score of β.
    pub fn times(&self, start: usize) -> [Option<f64>; 3] {
        let squares = |i| self.series(self.columns + i, start).total();
        [0, 1, 2].map(|i| self.series(TIMED[i], start).autocorrelation_time(squares(i)))
    }

    /// A probe's score, its variance, and its changes.
    pub fn probe(&self, index: usize, start: usize) -> [Series; PROBE_COLUMNS] {
        std::array::from_fn(|i| self.of_probes.column(PROBE_COLUMNS * index + i, start))
    }
}
