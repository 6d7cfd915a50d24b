//! SW on a tree with no field, as sums of Kronecker products.

mod root;
mod rotate;
mod shallow;
mod subtree;
mod symmetry;

pub(super) use root::TreeKernel;
pub(super) use shallow::Shallow;
pub(super) use symmetry::Sectors;
