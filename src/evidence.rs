//! How much a result can be trusted.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The kind of evidence behind a result, ordered from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// A test with a stated false-alarm rate.
    Statistical,
    /// Floating point with a residual, or an optimum found by search.
    Numerical,
    /// An enclosure that accounts for every rounding error.
    Certified,
    /// Equality or order in rationals.
    Exact,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Statistical => "statistical",
            Self::Numerical => "numerical",
            Self::Certified => "certified",
            Self::Exact => "exact",
        })
    }
}
