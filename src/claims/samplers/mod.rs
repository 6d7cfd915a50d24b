//! The fast samplers.

mod compare;
mod sampler_dynamics;
mod sampler_stationarity;

use super::Claim;

pub(super) const CLAIMS: &[&Claim] = &[&sampler_stationarity::CLAIM, &sampler_dynamics::CLAIM];
