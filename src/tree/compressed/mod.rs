//! SW's gap on a tree of any height, from both sides, by compressing the kernel of each subtree.
//!
//! `checker` is all that a result rests on. `search` proposes, and `schedule` decides how hard to try.

mod checker;
mod schedule;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use schedule::{Effort, LEAST_GAP, bracket, project_once, projection_seconds};

use crate::Result;
use crate::model::Model;
use crate::numeric::Interval;
use crate::tree::{Classes, gap_from_above};

/// The [`bracket`] of a tree, starting from the bound of the per-level counts.
pub(crate) fn bracket_of(model: &Model, effort: Effort) -> Result<Interval> {
    let classes = Classes::new(model)?;
    bracket(&classes, gap_from_above(&classes)?, effort)
}
