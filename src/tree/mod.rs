//! What needs the paper's [`Tree`]: sums over trees of any size by message passing, and the compressed kernel.

mod all_heights;
mod blocks;
mod classes;
pub(crate) mod compressed;
mod draws;
mod enclosed;
mod excess;
mod factorisation;
mod gibbs;
mod history;
mod markov;
mod observable;
mod percolation;
mod posterior;
mod quantity;
mod rates;
mod stepped;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tilt_tests;
mod two_colours;
mod uniform;
mod variational;

pub(crate) use all_heights::variance_mixing_at_all_heights;
pub(crate) use blocks::block_gap_from_above;
pub(crate) use classes::{Class, Classes};
pub(crate) use draws::GibbsSampler;
pub(crate) use enclosed::Moment;
pub(crate) use excess::Excess;
pub(crate) use factorisation::{DEEPEST_TILE, Factorisation};
pub(crate) use gibbs::Gibbs;
pub(crate) use history::{History, Origin};
pub(crate) use markov::Markov;
pub use observable::{Count, Observable};
pub(crate) use percolation::Percolation;
pub(crate) use posterior::{entropy_mixing, variance_mixing};
pub(crate) use rates::{Rate, Rates};
pub(crate) use two_colours::{TwoColours, sign_kept};
pub use uniform::Tree;
pub(crate) use variational::{best_coefficients, gap_from_above};
