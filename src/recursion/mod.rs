//! Sums over trees of any size, by one pass from the leaves to the root.

mod classes;
mod enclosed;
mod excess;
mod gibbs;
mod history;
mod observable;
mod posterior;
mod quantity;
#[cfg(test)]
mod tests;
mod variational;

pub(crate) use classes::{Class, Classes};
pub(crate) use enclosed::Moment;
pub(crate) use excess::Excess;
pub(crate) use gibbs::{Gibbs, GibbsSampler};
pub(crate) use history::{History, Origin};
pub use observable::{Count, Observable};
pub(crate) use posterior::{entropy_mixing, variance_mixing};
pub(crate) use variational::gap_from_above;
