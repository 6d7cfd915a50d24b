//! The slow boundary.

mod embedding;
mod joint;
mod series_law;
mod slow_boundary;
mod slow_transfer;

use super::Claim;

pub(super) const CLAIMS: &[&Claim] =
    &[&series_law::CLAIM, &embedding::CLAIM, &slow_transfer::CLAIM, &slow_boundary::CLAIM];
