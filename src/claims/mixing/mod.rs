//! Mixing time and thresholds.

mod all_boundaries;
mod decay;
mod entropy_mixing;
mod mixing_lower;
mod mixing_upper;
mod spatial_mixing;
mod thresholds;
mod uniqueness_remark;
mod uniqueness_remark_corrected;
mod up_to_reconstruction;
mod upper_bound;
mod wired_mixing;

use super::Claim;

pub(super) const CLAIMS: &[&Claim] = &[
    &mixing_lower::CLAIM,
    &mixing_upper::CLAIM,
    &thresholds::CLAIM,
    &spatial_mixing::CLAIM,
    &entropy_mixing::CLAIM,
    &all_boundaries::CLAIM,
    &up_to_reconstruction::CLAIM,
    &uniqueness_remark::CLAIM,
    &uniqueness_remark_corrected::CLAIM,
    &wired_mixing::CLAIM,
];
