//! Sums over trees of any size, by one pass from the leaves to the root.

mod classes;
mod gibbs;

pub(crate) use classes::{Class, Classes};
pub(crate) use gibbs::{Gibbs, GibbsSampler};
