//! All that a theorem rests on. `docs/proof.md` shows why its checks suffice, and names them as they are named here.
//!
//! Read it in this order: `statement`, `certificate`, this file, `grid`, `tables`, `message`, `affine`. Of the rest
//! of the crate it uses the error type, the limits, and a way to share work among threads and to cancel it.

pub(super) mod affine;
pub(super) mod certificate;
pub(super) mod grid;
pub(super) mod message;
pub(super) mod statement;
pub(super) mod tables;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use affine::Affine;
use certificate::{Certificate, Slab, lift_work};
use grid::{Grid, Index, Range, Region};
use message::Steps;
use statement::{Statement, Temperatures, Trees};
use tables::{Cell, Table};

use crate::progress::{checkpoint, report};
use crate::{limits, parallel};

/// How many times a cell may be halved before an inequality counts as failed.
const HALVINGS: usize = 8;

/// A statement whose certificate has been verified. Nothing else makes one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Theorem(Statement);

impl Theorem {
    /// What was proved.
    pub fn statement(&self) -> &Statement {
        &self.0
    }
}

impl fmt::Display for Theorem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Why a statement is not proved. It may still be true.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Rejection(pub(super) String);

impl Certificate {
    /// Checks every inequality of every cell. A rejection names the first that fails.
    pub fn verify(&self) -> Result<Theorem, Rejection> {
        covers(&self.slabs, self.statement.beta).map_err(Rejection)?;
        let spare = AtomicUsize::new(limits::PROOF_WORK);
        for (number, slab) in (1..).zip(&self.slabs) {
            report(|| format!("verifying slab {number} of {}", self.slabs.len()));
            let place =
                |why| Rejection(format!("in slab {number}, of w from {} to {}, {why}", slab.w[0], slab.w[1]));
            Induction::new(&self.statement, slab, &spare)
                .and_then(|induction| induction.check())
                .map_err(place)?;
        }
        Ok(Theorem(self.statement))
    }
}

/// Check C: the slabs leave out no w = e^(−β).
fn covers(slabs: &[Slab], beta: Temperatures) -> Result<(), String> {
    let [mut reached, hottest] = weights(beta);
    for Slab { w, .. } in slabs {
        if w[0] <= reached {
            if hottest <= w[1] {
                return Ok(());
            }
            reached = reached.max(w[1]);
        }
    }
    Err(format!("check C fails: no slab holds the w = e^(−β) just above {reached}"))
}

/// Encloses e^(−β) over a range.
pub(super) fn weights(Temperatures { from, to }: Temperatures) -> Range {
    // For x ≥ 0, e^(−x) is at most x³/6 under 1 − x + x²/2. Sixteen squarings take x = β/2¹⁶ to β.
    let exp = |beta: f64| {
        let x = Affine::between(beta, beta) / Affine::of(65536.0);
        let rest = Affine::between(0.0, (x * x * x / Affine::of(6.0)).hi());
        (0..16).fold(Affine::of(1.0) - x + x * x * Affine::of(0.5) - rest, |power, _| power * power)
    };
    // Past β = 100 it is enough to know that w is between 0 and e^(−100).
    [to.filter(|&to| to <= 100.0).map_or(0.0, |to| exp(to).lo().max(0.0)), exp(from.min(100.0)).hi().min(1.0)]
}

/// The induction on the height, for the temperatures of one slab.
struct Induction<'a> {
    steps: Steps,
    grid: Grid,
    tables: Vec<Table>,
    /// The work that halving may still take, in all slabs together.
    spare: &'a AtomicUsize,
}

impl<'a> Induction<'a> {
    /// Checks K and A.
    fn new(
        statement: &Statement,
        &Slab { w, ratio, ref tables }: &Slab,
        spare: &'a AtomicUsize,
    ) -> Result<Self, String> {
        if w[0] == 0.0 && !(ratio == 0.0 && is_cold(statement, w[1])) {
            return Err("check K fails: a slab from w = 0 needs mono, d ≥ 2, 4qw < 1 and a ratio of 0".into());
        }
        let (steps, grid) = (Steps::of(statement), Grid::new(statement.arity, statement.pinned(), w, ratio));
        let mut induction = Self { steps, grid, tables: vec![Table::default(); tables.len()], spare };
        for (k, rows) in (1..).zip(tables) {
            for (index, summary) in rows {
                let index = std::array::from_fn(|a| index.get(a).copied().unwrap_or(0));
                let blocks = summary.iter().map(|&summary| steps.block(summary)).collect::<Option<_>>();
                let blocks =
                    blocks.ok_or_else(|| format!("{} fails inequality A", induction.name(k, index)))?;
                induction.tables[k - 1].insert(&induction.grid, k, index, blocks);
            }
        }
        Ok(induction)
    }

    fn check(&self) -> Result<(), String> {
        for leaf in self.grid.leaves() {
            self.cells_at(&leaf).map_err(|why| format!("check B fails: a pin or a missing child {why}"))?;
        }
        for (k, table) in (1..).zip(&self.tables) {
            let step = |cell: &Cell| {
                checkpoint();
                let checked = match k < self.tables.len() {
                    true => self.merges(k, cell),
                    false => self.lift_by_halves(cell, &self.grid.region(k, cell.index), HALVINGS),
                };
                checked.map_err(|why| format!("{} {why}", self.name(k, cell.index)))
            };
            parallel::map(table.cells.iter(), step).into_iter().collect::<Result<(), _>>()?;
        }
        Ok(())
    }

    /// Inequalities M1 to M3, for k children and each that can come next.
    fn merges(&self, k: usize, cell: &Cell) -> Result<(), String> {
        let lambda = self.steps.lambda.lo();
        for child in self.tables[0].partners(k, cell) {
            let (index, responses) = cell.merge(child, lambda);
            let fault = |what: &str| {
                format!(
                    "merged with {} lands in {}, {what}",
                    self.name(1, child.index),
                    self.name(k + 1, index)
                )
            };
            let target = self.tables[k].get(index).ok_or_else(|| fault("which is missing"))?;
            if let Some(name) =
                responses.zip(&target.blocks).find_map(|(own, block)| own.exceed(&block.responses))
            {
                return Err(fault(&format!("and fails inequality {name}")));
            }
        }
        Ok(())
    }

    fn lift_by_halves(&self, cell: &Cell, region: &Region, halvings: usize) -> Result<(), String> {
        let cost = 2 * lift_work(self.steps.q, self.steps.pinned);
        let pay = || self.spare.fetch_update(Relaxed, Relaxed, |spare| spare.checked_sub(cost)).is_ok();
        match self.lift(cell, region) {
            Err(_) if halvings > 0 && pay() => {
                region.halves().iter().try_for_each(|half| self.lift_by_halves(cell, half, halvings - 1))
            }
            checked => checked,
        }
    }

    /// Inequalities R and L0 to L3, on a part of a cell of the last table.
    fn lift(&self, cell: &Cell, region: &Region) -> Result<(), String> {
        let message = self.steps.message(region, &cell.blocks);
        if !message.is_fast() {
            return Err("fails inequality R, at the root".into());
        }
        let lifted = message.lift(region).ok_or("fails inequality L0, once lifted")?;
        for target in self.cells_at(&lifted.vacuum).map_err(|why| format!("once lifted {why}"))? {
            if let Some(name) = lifted.exceeds(&target.blocks) {
                return Err(format!(
                    "once lifted lands in {}, and fails inequality {name}",
                    self.name(1, target.index)
                ));
            }
        }
        Ok(())
    }

    /// The cells of the first table that cover these vacuums.
    fn cells_at(&self, vacuum: &[Range]) -> Result<Vec<&Cell>, String> {
        let missing = |index| format!("lands in {}, which is missing", self.name(1, index));
        let cover = self.grid.cover(vacuum).ok_or("lands off the grid")?;
        cover.map(|index| self.tables[0].get(index).ok_or_else(|| missing(index))).collect()
    }

    fn name(&self, k: usize, index: Index) -> String {
        format!("cell {:?} of table {k}", &index[..self.steps.pinned])
    }
}

/// Whether the cold lemma holds from 0 to this w.
pub(super) fn is_cold(statement: &Statement, w: f64) -> bool {
    statement.boundary == Trees::Mono && statement.arity >= 2 && (4 * statement.q) as f64 * w < 1.0
}
