//! Tables for one slab: summaries are raised until a level maps them into themselves.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::parallel;
use crate::progress::checkpoint;
use crate::proof::checker::certificate::{Row, Slab, lift_work};
use crate::proof::checker::grid::{Grid, Index, Range, Region, SPINS};
use crate::proof::checker::message::{Block, Lifted, Responses, Steps};
use crate::proof::checker::statement::Statement;
use crate::proof::checker::tables::{Cell, Table};

/// Summaries are rounded to a multiple of 1 over this, which keeps the file short.
const SCALE: f64 = 1e6;
/// About how many merges take as long as filing the needs of one cell.
const FILING: usize = 32;

/// What a cell must dominate, at each pinned spin.
type Needs = [Responses; SPINS];

/// Why an attempt found no tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// Some summary outgrew λ. A finer grid may do.
    Open,
    /// The work that was allowed is used up.
    Spent,
}

/// How fine an attempt is.
#[derive(Clone, Copy, Debug)]
pub struct Grain {
    /// Of a cell, in ln c².
    pub width: f64,
    /// How many times a cell is halved before it is lifted. That is slower than a finer grid, but makes a smaller file.
    pub halvings: usize,
}

/// One attempt on one slab.
struct Closure {
    steps: Steps,
    arity: usize,
    grid: Grid,
    grain: Grain,
}

/// Tables for this range of w. `work` is what it may spend, counted in merges.
pub fn close(statement: &Statement, w: Range, grain: Grain, work: &mut usize) -> Result<Slab, Failure> {
    // Plain arithmetic, so that every machine finds the same certificate.
    let ratio = if w[0] == 0.0 { 0.0 } else { short(1.0 / (1.0 + grain.width), f64::floor) };
    let (steps, arity) = (Steps::of(statement), statement.arity);
    let closure = Closure { steps, arity, grid: Grid::new(arity, steps.pinned, w, ratio), grain };
    let row =
        |cell: &Cell| (cell.index[..steps.pinned].into(), cell.blocks.iter().map(|it| it.summary).collect());
    let rows = |draft: Draft| {
        let mut rows: Vec<Row> = draft.table.cells.iter().map(row).collect();
        rows.sort_by(|x, y| x.0.cmp(&y.0));
        rows
    };
    Ok(Slab { w, ratio, tables: closure.drafts(work)?.into_iter().map(rows).collect() })
}

/// A table that is still growing.
#[derive(Default)]
struct Draft {
    table: Table,
    needs: HashMap<Index, Needs>,
    /// The cells whose consequences have yet to be drawn.
    raised: BTreeSet<Index>,
}

impl Closure {
    fn drafts(&self, work: &mut usize) -> Result<Vec<Draft>, Failure> {
        let mut spend =
            |amount: usize| work.checked_sub(amount).map(|left| *work = left).ok_or(Failure::Spent);
        let mut drafts = Vec::from_iter((0..self.arity).map(|_| Draft::default()));
        let mut needs = BTreeMap::new();
        for leaf in self.grid.leaves() {
            // A grid that ends above the pins is too fine.
            needs
                .extend(self.grid.cover(&leaf).ok_or(Failure::Spent)?.map(|index| (index, Needs::default())));
        }
        loop {
            spend(FILING * needs.len())?;
            self.raise(&mut drafts[0], 1, needs).ok_or(Failure::Open)?;
            if drafts[0].raised.is_empty() {
                return Ok(drafts);
            }
            for k in 1..self.arity {
                let fresh = Vec::from_iter(
                    drafts[0].raised.iter().filter_map(|&it| drafts[0].table.get(it)).cloned(),
                );
                let pairs = self.pairs(k, &drafts[k - 1], &drafts[0].table, &fresh);
                spend(pairs.iter().map(|pair| pair.1.len() + 1).sum())?;
                let needs = self.merges(&pairs);
                spend(FILING * needs.len())?;
                self.raise(&mut drafts[k], k + 1, needs).ok_or(Failure::Open)?;
            }
            let last = &drafts[self.arity - 1];
            spend((last.raised.len() * lift_work(self.steps.q, self.steps.pinned)) << self.grain.halvings)?;
            needs = self.lifts(last).ok_or(Failure::Open)?;
            drafts.iter_mut().for_each(|draft| draft.raised.clear());
        }
    }

    /// Each cell of k children, with the next children that it has not met since either was raised.
    fn pairs<'a>(
        &self,
        k: usize,
        left: &'a Draft,
        first: &'a Table,
        fresh: &'a [Cell],
    ) -> Vec<(&'a Cell, &'a [Cell])> {
        let partners = |cell: &'a Cell| {
            let all = first.partners(k, cell);
            if left.raised.contains(&cell.index) || all.len() <= fresh.len() { all } else { fresh }
        };
        left.table.cells.iter().map(|cell| (cell, partners(cell))).collect()
    }

    /// What these merges ask of the next table.
    fn merges(&self, pairs: &[(&Cell, &[Cell])]) -> BTreeMap<Index, Needs> {
        let (lambda, shares) = (self.steps.lambda.lo(), parallel::threads());
        gather(parallel::map(0..shares, |share| {
            let mut needs = HashMap::<Index, Needs>::default();
            for (cell, children) in pairs.iter().skip(share).step_by(shares) {
                checkpoint();
                for child in *children {
                    let (index, responses) = cell.merge(child, lambda);
                    join(needs.entry(index).or_default(), responses);
                }
            }
            Vec::from_iter(needs)
        }))
    }

    /// What the lifts of the raised cells of the last table ask of the first.
    fn lifts(&self, last: &Draft) -> Option<BTreeMap<Index, Needs>> {
        let found = parallel::map(last.raised.iter(), |&index| {
            checkpoint();
            let blocks = &last.table.get(index)?.blocks;
            let mut regions = vec![self.grid.region(self.arity, index)];
            for _ in 0..self.grain.halvings {
                regions = regions.iter().flat_map(Region::halves).collect();
            }
            let mut needs = Vec::new();
            for region in &regions {
                let message = self.steps.message(region, blocks);
                let lifted = message.is_fast().then(|| message.lift(region))??;
                let need = diagonal(&lifted);
                needs.extend(self.grid.cover(&lifted.vacuum)?.map(|index| (index, need)));
            }
            Some(needs)
        });
        Some(gather(found.into_iter().collect::<Option<_>>()?))
    }

    fn raise(&self, draft: &mut Draft, k: usize, needs: BTreeMap<Index, Needs>) -> Option<()> {
        for (index, new) in needs {
            let needs = draft.needs.entry(index).or_default();
            join(needs, new.into_iter());
            let needs = &needs[..self.steps.pinned];
            let suffices = |cell: &Cell| {
                needs.iter().zip(&cell.blocks).all(|(need, block)| need.exceed(&block.responses).is_none())
            };
            if !draft.table.get(index).is_some_and(suffices) {
                let blocks = needs.iter().map(|need| self.fit(need)).collect::<Option<_>>()?;
                draft.table.insert(&self.grid, k, index, blocks);
                draft.raised.insert(index);
            }
        }
        Some(())
    }

    /// The least admissible summary whose responses are a margin above these.
    fn fit(&self, need: &Responses) -> Option<Block> {
        let (lambda, kappa) = (self.steps.lambda.lo(), 1.0 - 1.0 / self.steps.q as f64);
        // With a margin a summary is raised only so often. This one costs a tenth of what the cell's width does.
        let above = |response: f64| response * (1.0 + self.grain.width / 10.0);
        let tilt = short(above(need.tilt).max(1.0 / SCALE), f64::ceil);
        let room = (tilt / above(need.frozen.max(need.free))).min(lambda - tilt);
        let u = short(((tilt / above(need.free) - room) / kappa).min(lambda - room - tilt), f64::floor);
        let pi = short(lambda - room - tilt - u, f64::ceil);
        self.steps.block([tilt, u, pi]).filter(|block| need.exceed(&block.responses).is_none())
    }
}

/// Responses whose free ones, as a diagonal matrix, are above the matrix of the lift (Gershgorin's bound, scaled).
fn diagonal(lifted: &Lifted) -> Needs {
    let spins = lifted.tilt.len();
    let size = |a, b| lifted.free.at(a, b).hi().max(-lifted.free.at(a, b).lo());
    let mut needs = Needs::default();
    for (a, need) in needs.iter_mut().enumerate().take(spins) {
        let free = (0..spins).map(|b| size(a, b) * (size(a, a) / size(b, b)).sqrt()).sum::<f64>();
        *need = Responses { tilt: lifted.tilt[a], frozen: lifted.frozen[a], free: free * (1.0 + 1e-9) };
    }
    needs
}

fn join(needs: &mut Needs, more: impl Iterator<Item = Responses>) {
    for (need, more) in needs.iter_mut().zip(more) {
        need.tilt = need.tilt.max(more.tilt);
        need.frozen = need.frozen.max(more.frozen);
        need.free = need.free.max(more.free);
    }
}

fn gather(found: Vec<Vec<(Index, Needs)>>) -> BTreeMap<Index, Needs> {
    let mut all = BTreeMap::new();
    for (index, needs) in found.into_iter().flatten() {
        join(all.entry(index).or_default(), needs.into_iter());
    }
    all
}

/// Rounded to the [`SCALE`], and to no less than 0.
fn short(x: f64, round: fn(f64) -> f64) -> f64 {
    round(x.max(0.0) * SCALE) / SCALE
}
