//! What is modelled: graphs, trees and their boundaries, the Potts and random-cluster laws, and the
//! file that stores them.

mod blocks;
mod case;
mod cluster;
mod coupling;
mod description;
mod file;
mod graph;
mod instances;
mod levels;
mod potts;
mod tree;
mod union_find;

pub use blocks::Blocks;
pub(crate) use blocks::Cover;
pub use case::Case;
pub use cluster::RandomCluster;
pub use coupling::Coupling;
pub use description::{Model, Shape};
#[cfg(feature = "cli")]
pub(crate) use file::read_text;
pub use graph::{Graph, Spin};
pub use instances::{Models, search};
pub(crate) use instances::{runner, smallest};
pub(crate) use levels::Levels;
pub use potts::Potts;
pub use tree::{Boundary, CompleteTree};
pub(crate) use union_find::UnionFind;
