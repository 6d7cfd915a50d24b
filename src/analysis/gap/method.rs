//! The ways to find a gap, by name.

use strum::{Display, VariantArray};

use crate::error::from_name;

/// A way to find a gap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// The strongest that answers in about a minute, judged by the model's size.
    #[default]
    Auto,
    /// An enclosure from the dense kernel.
    Certified,
    /// 1 − p(1 − 1/q), for SW on a free tree.
    Formula,
    /// Lanczos iteration without the matrix.
    Lanczos,
    /// Its counterpart for a chain that is not reversible. Either name gives the iteration that suits the chain.
    Arnoldi,
    /// A rigorous bracket on a tree of any height.
    Bounds,
    /// The variational bound, from samples.
    Estimate,
}

from_name!(Method, "method");
