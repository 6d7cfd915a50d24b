//! The library, through its public surface.

mod enclosures;
mod files;
mod large_trees;
mod misuse;
mod mixing;
mod monitors;
mod own_chains;
mod rounded;
mod snapshots;
mod systems;

/// Asserts a law on random values of a strategy, and shows a smallest value on which it fails.
fn holds<S: proptest::strategy::Strategy>(
    strategy: S,
    cases: usize,
    law: impl FnMut(&S::Value) -> swtree::Result<bool>,
) {
    if let Some(value) = swtree::search(strategy, cases, 0, law).unwrap() {
        panic!("fails on {value:?}");
    }
}
