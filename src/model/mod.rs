//! What is modelled: trees, lattices and graphs, their couplings and fields, the Potts and random-cluster
//! laws, and the file that stores them.
//!
//! A [`Model`] is a statement, and may be far too large to build. [`Potts`] and [`RandomCluster`] are built from it.
//! A *state* of a spin system always lists the [`Spin`] of every vertex, pinned ones too.

mod blocks;
mod case;
mod cluster;
mod coupling;
mod description;
mod draft;
mod edge_list;
mod file;
mod graph;
mod hamiltonian;
mod instances;
mod lattice;
mod levels;
mod potts;
mod shape;
mod tree;
mod union_find;

pub use blocks::Blocks;
pub(crate) use blocks::Cover;
pub use case::Case;
pub use cluster::RandomCluster;
pub use coupling::Coupling;
pub use description::Model;
pub use draft::Draft;
pub use edge_list::{BothWays, EdgeList, FirstLine, Layout, Loops};
pub use graph::{Graph, Spin};
pub use hamiltonian::{Hamiltonian, Terms};
pub use instances::{Models, search};
pub(crate) use instances::{runner, smallest};
pub use lattice::{Lattice, LatticeKind};
pub(crate) use levels::Levels;
pub use potts::Potts;
pub use shape::Shape;
pub use tree::{Boundary, CompleteTree};
pub(crate) use union_find::UnionFind;
