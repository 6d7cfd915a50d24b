//! What a certificate holds. `docs/certificates.md` defines the file.

use serde::{Deserialize, Serialize};

use super::grid::{Grid, Range};
use super::statement::Statement;
use crate::error::ensure;
use crate::{Error, Result, limits};

/// The version of the format.
pub(crate) const FORMAT: u64 = 1;

/// T, u and π at one pinned spin.
pub type Summary = [f64; 3];

/// A cell's index and its summary, each at every pinned spin.
pub type Row = (Vec<u32>, Vec<Summary>);

/// The tables that serve one range of temperatures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slab {
    /// The range of w = e^(−β).
    pub w: Range,
    /// Of the grid.
    pub ratio: f64,
    /// For 1, 2, …, `arity` merged children.
    pub tables: Vec<Vec<Row>>,
}

/// A statement, with what is offered as its proof. Nothing in it is believed until it is [verified](Self::verify).
#[derive(Clone, Debug, PartialEq)]
pub struct Certificate {
    pub(crate) statement: Statement,
    /// From the coldest to the hottest.
    pub(crate) slabs: Vec<Slab>,
}

impl Certificate {
    /// Reads the text of a file. It refuses one that is damaged, or would take too long to verify.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        #[derive(Deserialize)]
        struct Slabs {
            slabs: Vec<Slab>,
        }
        let damaged = |error| Error::Invalid(format!("not a certificate: {error}"));
        let Version { format } = serde_json::from_str(text).map_err(damaged)?;
        ensure!(
            format == FORMAT,
            Unsupported,
            "this version reads certificates of format {FORMAT}, not {format}"
        );
        let statement = serde_json::from_str(text).map_err(damaged)?;
        Self::new(statement, serde_json::from_str::<Slabs>(text).map_err(damaged)?.slabs)
    }

    /// Checks the shape of the tables, and none of the mathematics.
    pub(crate) fn new(statement: Statement, slabs: Vec<Slab>) -> Result<Self> {
        let (Statement { arity, q, .. }, pinned) = (statement.checked()?, statement.pinned());
        let mut work = 0.0;
        for (number, Slab { w, ratio, tables }) in (1..).zip(&slabs) {
            ensure!(
                0.0 <= w[0] && w[0] < w[1] && w[1] <= 1.0,
                Invalid,
                "slab {number} needs 0 ≤ w₀ < w₁ ≤ 1"
            );
            ensure!((0.0..1.0).contains(ratio), Invalid, "slab {number} needs a ratio from 0 to under 1");
            ensure!(tables.len() == arity, Invalid, "slab {number} needs {arity} tables");
            for (k, table) in (1..).zip(tables) {
                let fits = |(index, summary): &Row| {
                    [index.len(), summary.len()] == [pinned; 2]
                        && index.iter().all(|&i| i as usize <= k * (Grid::CELLS - 1))
                };
                ensure!(
                    table.iter().all(fits),
                    Invalid,
                    "table {k} of slab {number} has a row that fits no cell"
                );
                let is_sorted = table.is_sorted_by(|row, next| row.0 < next.0);
                ensure!(is_sorted, Invalid, "table {k} of slab {number} has a cell out of order, or twice");
                let partners = if pinned == 1 { 1 } else { tables[0].len() };
                let each = if k < arity { partners } else { lift_work(q, pinned) };
                work += Grid::CELLS as f64 + table.len() as f64 * each as f64;
            }
        }
        ensure!(work <= limits::PROOF_WORK as f64, TooLarge, "the certificate would take too long to verify");
        Ok(Self { statement, slabs })
    }
}

/// About how many merges take as long as one lift, which factors a matrix of q·(q + pinned) rows.
pub(crate) fn lift_work(q: usize, pinned: usize) -> usize {
    (q * (q + pinned) + 8).pow(3) / 16
}
