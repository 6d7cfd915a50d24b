//! What an edge list may not say of itself, and so has to be told.

use strum::{Display, VariantArray};

use crate::error::{ensure, excerpt, from_name};
use crate::files::number;
use crate::{Error, Result};

/// What a header or an attribute may call a coupling, in any case.
const COUPLING: [&str; 8] = ["weight", "weights", "coupling", "couplings", "j_ij", "jij", "w", "j"];
/// What it may call a number that only tells the edges apart.
const KEY: [&str; 6] = ["", "key", "id", "index", "edge", "edge_id"];

/// Settles what has two readings. By default nothing is settled, and such a list is refused.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The two columns of vertices, and perhaps that of the coupling: by name, or by position from 1. The coupling
    /// may also be the name of an attribute.
    pub columns: Vec<String>,
    /// What the first line is.
    pub first_line: Option<FirstLine>,
    /// What a line `i i x` is.
    pub loops: Option<Loops>,
    /// How an edge counts if all are listed in both directions.
    pub both_ways: Option<BothWays>,
    /// Whether the numbers are for H = +Σ J·s·s′ + Σ h·s, as in max-cut and annealing instances.
    pub negate: bool,
}

/// The first line of an edge list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum FirstLine {
    /// An edge like the rest.
    Edge,
    /// The names of the columns.
    Header,
    /// The number of vertices, and perhaps that of the edges.
    Sizes,
}

/// A line `i i x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Loops {
    /// The field x at vertex i: on +1 in the Ising convention, and otherwise on spin 0.
    Fields,
    /// A loop with the coupling x, which changes no law.
    Edges,
}

/// An edge that is listed in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum BothWays {
    /// It is one edge.
    Once,
    /// It is two.
    Twice,
}

from_name!(FirstLine, "first line");
from_name!(Loops, "reading of loops");
from_name!(BothWays, "count");

pub(super) fn is_among(names: &[&str], name: &str) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub(super) fn is_coupling(name: &str) -> bool {
    is_among(&COUPLING, name)
}

pub(super) fn is_key(name: &str) -> bool {
    is_among(&KEY, name)
}

impl Layout {
    /// The coupling among the named cells or attributes of an edge. It has a coupling's name, or the one that was
    /// given, and no other number is passed over in its absence.
    pub(super) fn coupling(&self, attributes: &[(&str, &str)]) -> Result<Option<f64>> {
        let is_wanted = |name: &str| match &self.columns[..] {
            [] => is_coupling(name),
            given => given.get(2).is_some_and(|given| given == name),
        };
        let is_amount = |cell: &str| cell.contains(|c: char| c.is_ascii_digit()) && number(cell).is_some();
        let other = attributes
            .iter()
            .find(|(name, cell)| is_amount(cell) && !is_key(name) && self.columns.len() != 2);
        let mut wanted = attributes.iter().filter(|(name, _)| is_wanted(name));
        match (wanted.next(), wanted.next(), other) {
            (None, _, None) => Ok(None),
            (Some((_, cell)), None, _) => {
                let coupling = number(cell).filter(|coupling| coupling.is_finite());
                ensure!(
                    coupling.is_some(),
                    Invalid,
                    "a coupling must be a finite number, not {:?}",
                    excerpt(cell)
                );
                Ok(coupling)
            }
            (_, Some((name, _)), _) | (.., Some((name, _))) => Err(Error::Invalid(format!(
                "{:?} may or may not be a coupling; give --columns A,B for none, or A,B,NAME for one",
                excerpt(name)
            ))),
        }
    }
}
