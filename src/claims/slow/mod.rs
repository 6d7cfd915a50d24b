//! The slow boundary.

mod embedding;
mod joint;
mod largest_cluster;
mod series_law;
mod slow_at_fixed_p;
mod slow_boundary;
mod slow_transfer;

use super::Claim;

pub(super) const CLAIMS: &[&Claim] = &[
    &series_law::CLAIM,
    &embedding::CLAIM,
    &slow_transfer::CLAIM,
    &slow_boundary::CLAIM,
    &largest_cluster::CLAIM,
    &slow_at_fixed_p::CLAIM,
];
