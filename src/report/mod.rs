//! The HTML report: one page that needs no network.

mod chart;
mod page;
mod plots;

use std::path::PathBuf;

pub(crate) use page::page;

use crate::claims::Report;

/// A claim's report, with the way to see it again.
pub(crate) struct Entry {
    pub report: Report,
    /// The command that repeats the result.
    pub replay: String,
    /// Where an unexpected counterexample was saved.
    pub file: Option<PathBuf>,
}
