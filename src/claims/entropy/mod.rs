//! Entropy.

mod em_parallel;
mod em_vs_vm;
mod entropy_decay;
mod even_odd_entropy;
mod hypercontractivity;
mod log_sobolev;
mod search;
mod tile_entropy;
mod vertex_entropy;

use super::Claim;

pub(super) const CLAIMS: &[&Claim] = &[
    &em_vs_vm::CLAIM,
    &em_parallel::CLAIM,
    &hypercontractivity::CLAIM,
    &tile_entropy::CLAIM,
    &even_odd_entropy::CLAIM,
    &vertex_entropy::CLAIM,
    &entropy_decay::CLAIM,
    &log_sobolev::CLAIM,
];
