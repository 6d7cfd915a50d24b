//! An audit of states that are already drawn, with no sampler to call. `docs/sample-files.md` is the manual.
//!
//! Under the Gibbs law, a spin given all the others has a law that its neighbours and its field fix. So anything that
//! depends on that spin, less its mean under this conditional law, has mean 0. Such *scores* are summed over the
//! vertices and rows, and tested. No partition function is needed, and the rows are read once.

mod block;
mod fit;
mod judge;
mod lanes;
mod plan;
mod record;
mod repeats;
mod report;
mod scores;
mod states;
mod wording;

use std::path::Path;

pub use num_traits::AsPrimitive;
pub use report::{SampleFinding, SampleReport, SampleTest, Validity};

use self::plan::Scheme;
use self::states::States;
use crate::Result;
use crate::error::ensure;
use crate::files::Table;
use crate::model::Model;
use crate::stats::Alpha;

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
        table.read(|table| self.conclude(States::read(&plan, table, self.independent)?))
    }

    /// Takes the states one by one, as numbers of any type.
    pub fn of_rows<T: AsPrimitive<f64>>(
        &self,
        model: &Model,
        rows: impl IntoIterator<Item: AsRef<[T]>>,
    ) -> Result<SampleReport> {
        self.of_numbers(model, None, rows)
    }

    /// Takes an array whose first index counts the states and whose last runs fastest, as NumPy's does by default. On
    /// a lattice, its other sides may be the lattice's.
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
        self.of_numbers(model, Some(shape), values.chunks(width.max(1)))
    }

    fn of_numbers<T: AsPrimitive<f64>>(
        &self,
        model: &Model,
        shape: Option<&[usize]>,
        rows: impl IntoIterator<Item: AsRef<[T]>>,
    ) -> Result<SampleReport> {
        let (plan, mut row) = (Scheme::new(model)?, Vec::new());
        let mut states = States::new(&plan, shape)?;
        for (given, number) in rows.into_iter().zip(1usize..) {
            row.clear();
            row.extend(given.as_ref().iter().map(|value| value.as_()));
            states.push(&row, &[]).map_err(|error| error.within(format_args!("row {number}")))?;
        }
        self.conclude(states)
    }

    fn conclude(&self, states: States) -> Result<SampleReport> {
        let (record, notes) = states.finish()?;
        Ok(judge::judge(self, &record, notes))
    }
}
