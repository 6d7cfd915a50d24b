//! Foundations.

pub(super) mod edwards_sokal;
mod ergodicity;
mod free_boundary;
mod mixing_vs_gap;
mod positivity;
mod reversibility;
mod sampler_kernel;
mod stationarity;

use super::Claim;

pub(super) const CLAIMS: &[&Claim] = &[
    &stationarity::CLAIM,
    &reversibility::CLAIM,
    &sampler_kernel::CLAIM,
    &ergodicity::CLAIM,
    &positivity::CLAIM,
    &edwards_sokal::CLAIM,
    &free_boundary::CLAIM,
    &mixing_vs_gap::CLAIM,
];
