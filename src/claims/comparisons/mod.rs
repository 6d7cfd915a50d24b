//! Other comparisons.

mod faster;
mod glauber_slowdown;
mod heat_bath_vs_single_bond;
mod subtree_gap;
mod sw_vs_single_bond;

use super::Claim;

pub(super) const CLAIMS: &[&Claim] = &[
    &sw_vs_single_bond::CLAIM,
    &heat_bath_vs_single_bond::CLAIM,
    &subtree_gap::CLAIM,
    &glauber_slowdown::CLAIM,
];
