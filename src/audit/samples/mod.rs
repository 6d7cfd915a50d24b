//! An audit of states that are already drawn, with no sampler to call. `docs/sample-files.md` is the manual.
//!
//! Under the Gibbs law, a spin given all the others has a law that its neighbours and its field fix. So anything that
//! depends on that spin, less its mean under this conditional law, has mean 0. Such *scores* are summed over the
//! vertices and rows, and tested. No partition function is needed, and the rows are read once.

mod arrays;
mod block;
mod fit;
mod judge;
mod lanes;
mod phase;
mod plan;
mod record;
mod report;
mod rows;
mod scores;
mod states;
mod wording;

use std::path::Path;

pub use num_traits::AsPrimitive;
pub use report::{SampleFinding, SampleReport, SampleTest, Validity};

use self::plan::Scheme;
use self::states::States;
use super::report::decimals;
use crate::error::ensure;
use crate::files::{Numbers, Table};
use crate::model::Model;
use crate::stats::Alpha;
use crate::{Error, Result};

/// The most times that rows are read again, at the β that last fitted them.
const FITS: usize = 4;

/// Tests whether rows of spins follow a model's Gibbs law.
///
/// A row lists every vertex, or only the free ones. Its spins are ±1, 0 to q − 1, or 1 to q.
///
/// ```
/// use swtree::audit::samples::SampleAudit;
/// use swtree::sampler::ExactSampler;
/// use swtree::{Boundary, Model};
///
/// let model = Model::tree(2, 3, 2, 1.0, Boundary::Mono)?;
/// let rows = ExactSampler::new(&model.with_beta(0.5)?)?.samples(500, 0);
/// let report = SampleAudit { independent: true, ..SampleAudit::default() }.of_rows(&model, &rows)?;
/// assert!(!report.passed() && (report.beta_fit.unwrap() - 0.5).abs() < 0.1);
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleAudit {
    /// Whether the rows are independent samples. By default they are one run of a chain, in order.
    pub independent: bool,
    /// The false-alarm rate.
    pub alpha: Alpha,
}

impl Default for SampleAudit {
    fn default() -> Self {
        Self { independent: false, alpha: Alpha::RUN }
    }
}

impl SampleAudit {
    /// Streams a file with a state a row, as `.npy` or as text.
    pub fn of_file(&self, model: &Model, path: impl AsRef<Path>) -> Result<SampleReport> {
        self.of_table(model, Table::open(path)?)
    }

    /// Likewise any table. Its columns go by their labels, if it has any.
    pub fn of_table(&self, model: &Model, table: Table) -> Result<SampleReport> {
        let plan = Scheme::new(model)?;
        table.read(|mut table| match table.array().map(|array| array.shape.clone()) {
            None => self.conclude(States::read(&plan, table, self.independent)?),
            Some(shape) => {
                let mut numbers = Numbers::new(table)?;
                self.of_shaped(&plan, &shape, &mut |row| numbers.read(row))
            }
        })
    }

    /// Takes the states one by one, as numbers of any type.
    pub fn of_rows<T: AsPrimitive<f64>>(
        &self,
        model: &Model,
        rows: impl IntoIterator<Item: AsRef<[T]>>,
    ) -> Result<SampleReport> {
        let mut rows = rows.into_iter();
        self.of_shaped(&Scheme::new(model)?, &[], &mut |row| Ok(copy(rows.next(), row)))
    }

    /// Takes an array whose last index runs fastest, as NumPy's does by default. Its first index counts the states, or
    /// else its first two count chains and draws, or else its last. On a lattice, its other sides may be the lattice's.
    pub fn of_array<T: AsPrimitive<f64>>(
        &self,
        model: &Model,
        shape: &[usize],
        values: &[T],
    ) -> Result<SampleReport> {
        let size = shape.iter().try_fold(1, |size: usize, &side| size.checked_mul(side));
        ensure!(
            size == Some(values.len()),
            Invalid,
            "{} numbers do not fill the shape {shape:?}",
            values.len()
        );
        let width = if shape.len() < 2 || values.is_empty() { values.len() } else { values.len() / shape[0] };
        let mut rows = values.chunks(width.max(1));
        self.of_shaped(&Scheme::new(model)?, shape, &mut |row| Ok(copy(rows.next(), row)))
    }

    /// Audits at the β that fits, for rows whose β is not known. `audit` reads them for a model, and is called a few
    /// times, since a fit from afar is rough. The β of `model` is only a first guess.
    pub fn at_fitted_beta(
        model: &Model,
        audit: impl Fn(&Model) -> Result<SampleReport>,
    ) -> Result<SampleReport> {
        let mut report = audit(model)?;
        for _ in 0..FITS {
            let unbounded = || Error::Invalid("no β was given, and these rows do not bound it".into());
            let (fit, [low, high]) = report.beta_fit.zip(report.beta_interval).ok_or_else(unbounded)?;
            ensure!(
                high >= 0.0,
                Invalid,
                "no β was given, and the one that fits is {fit:.4}: is the sign of the energy wrong?"
            );
            if (fit.max(0.0) - report.beta).abs() <= (high - low) / 20.0 {
                break;
            }
            let scale = 10f64.powi(decimals(high - fit) as i32);
            report = audit(&model.with_beta((fit.max(0.0) * scale).round() / scale)?)?;
        }
        report.tests.retain(|&test| test != SampleTest::Beta);
        report.notes.push("no β was given, so the one that fits is used".into());
        Ok(SampleReport { beta_sensitivity: None, validity: Validity::Asymptotic, ..report })
    }

    fn conclude(&self, states: States) -> Result<SampleReport> {
        let (record, notes) = states.finish()?;
        Ok(judge::judge(self, &record, notes))
    }
}

/// Puts the numbers that are `given` in `row`, and says whether there were any.
fn copy<T: AsPrimitive<f64>>(given: Option<impl AsRef<[T]>>, row: &mut Vec<f64>) -> bool {
    row.clear();
    given.map(|given| row.extend(given.as_ref().iter().map(|value| value.as_()))).is_some()
}
