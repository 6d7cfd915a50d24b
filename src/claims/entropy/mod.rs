//! Entropy.

mod climb;
mod em_parallel;
mod em_vs_vm;
mod entropy_decay;
mod even_odd_entropy;
mod log_sobolev;
mod search;
mod tilts;

use super::Claim;

pub(super) const CLAIMS: &[&Claim] = &[
    &em_vs_vm::CLAIM,
    &em_parallel::CLAIM,
    &even_odd_entropy::CLAIM,
    &entropy_decay::CLAIM,
    &log_sobolev::CLAIM,
];
