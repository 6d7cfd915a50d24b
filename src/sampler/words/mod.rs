//! Swendsen-Wang on uniform trees, 64 vertices or replicas to a machine word.
//!
//! A tree needs no union-find: one pass up finds the clusters that reach a pin, and one pass down hands
//! each other cluster the spin drawn at its top. With spins as bit planes and siblings a level's width
//! apart, both passes are word-wide logic. This is a second implementation of
//! [`SwendsenWang`](crate::chain::SwendsenWang), which the tests tie to the first coin by coin.

mod bits;
mod bundles;
mod dice;
mod forest;
mod irregular;
mod layout;
mod plan;
#[cfg(test)]
mod tests;
mod tree;

pub(super) use dice::{Coin, Die, FairDice, Odds, planes};
pub(super) use irregular::{Irregular, Nodes};
pub(super) use plan::{FEW, Packing};
