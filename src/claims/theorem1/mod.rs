//! The proof of Theorem 1.

mod gvm_product;
mod gvm_spectral;
mod proved_gap;
mod relaxation_time;
mod sw_vs_blocks;
mod tiled_gap;
mod tiling;
mod vm_pvm;

use super::Claim;

pub(super) const CLAIMS: &[&Claim] = &[
    &gvm_spectral::CLAIM,
    &gvm_product::CLAIM,
    &vm_pvm::CLAIM,
    &tiling::CLAIM,
    &tiled_gap::CLAIM,
    &sw_vs_blocks::CLAIM,
    &relaxation_time::CLAIM,
    &proved_gap::CLAIM,
];
