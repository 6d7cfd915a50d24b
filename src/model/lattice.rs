//! Chains, square, triangular and cubic lattices, periodic or open.

use std::fmt;
use std::str::FromStr;

use crate::error::{ensure, excerpt, from_name};
use crate::{Error, Result, limits};

/// A kind of [`Lattice`]. It parses from, and prints as, its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LatticeKind {
    /// Edges go to +x.
    Chain,
    /// Edges go to +x and +y.
    Square,
    /// Edges go to +x, +y and +x+y.
    Triangular,
    /// Edges go to +x, +y and +z.
    Cubic,
}

impl LatticeKind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Chain, Self::Square, Self::Triangular, Self::Cubic];

    /// The number of sides.
    pub fn dimension(self) -> usize {
        match self {
            Self::Chain => 1,
            Self::Square | Self::Triangular => 2,
            Self::Cubic => 3,
        }
    }

    /// Where the edges of a site go, in order.
    pub fn directions(self) -> &'static [[usize; 3]] {
        match self {
            Self::Chain => &[[1, 0, 0]],
            Self::Square => &[[1, 0, 0], [0, 1, 0]],
            Self::Triangular => &[[1, 0, 0], [0, 1, 0], [1, 1, 0]],
            Self::Cubic => &[[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        }
    }
}

from_name!(LatticeKind, "lattice");

/// A box of a lattice. The site (x, y, z) is vertex x + Lx·(y + Ly·z), and edges are listed vertex by vertex.
///
/// A periodic side of 2 has doubled edges, and one of 1 has loops.
///
/// ```
/// use swtree::model::{Lattice, LatticeKind};
///
/// assert_eq!("square:4".parse(), Lattice::new(LatticeKind::Square, &[4, 4], true));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lattice {
    kind: LatticeKind,
    /// Sides past the dimension are 1.
    sides: [usize; 3],
    is_periodic: bool,
}

impl Lattice {
    /// Takes a length for each side, or one for all.
    pub fn new(kind: LatticeKind, lengths: &[usize], is_periodic: bool) -> Result<Self> {
        let (dimension, given) = (kind.dimension(), lengths.len());
        ensure!(
            given == 1 || given == dimension,
            Invalid,
            "a {kind} lattice has dimension {dimension}, and this size has {given} sides"
        );
        ensure!(!lengths.contains(&0), Invalid, "a side of a lattice must be at least 1");
        let sides = [0, 1, 2].map(|axis| if axis < dimension { lengths[axis % given] } else { 1 });
        let edges = sides.into_iter().fold(kind.directions().len(), usize::saturating_mul);
        ensure!(edges <= limits::GRAPH_SIZE, TooLarge, "a lattice has at most {} edges", limits::GRAPH_SIZE);
        Ok(Self { kind, sides, is_periodic })
    }

    /// Reads a size such as `4` or `4x6`.
    pub(super) fn parse_sides(text: &str) -> Result<Vec<usize>> {
        let sides = text.split(['x', 'X', '×', '*']).map(|side| side.trim().parse());
        sides.collect::<Result<_, _>>().map_err(|_| {
            Error::Invalid(format!("the size of a lattice is as in 4 or 4x6, not {:?}", excerpt(text)))
        })
    }

    /// The same box, periodic or open.
    pub fn periodic(self, is_periodic: bool) -> Self {
        Self { is_periodic, ..self }
    }

    /// The kind.
    pub fn kind(&self) -> LatticeKind {
        self.kind
    }

    /// Lx, and Ly and Lz as far as the kind has them.
    pub fn sides(&self) -> &[usize] {
        &self.sides[..self.kind.dimension()]
    }

    /// Whether edges wrap round.
    pub fn is_periodic(&self) -> bool {
        self.is_periodic
    }

    /// The number of sites.
    pub fn vertices(&self) -> usize {
        self.sides.iter().product()
    }

    pub(super) fn edges(&self) -> Vec<[usize; 2]> {
        let [lx, ly, lz] = self.sides;
        let sites = (0..lz).flat_map(|z| (0..ly).flat_map(move |y| (0..lx).map(move |x| [x, y, z])));
        let ahead = |site: [usize; 3], direction: &[usize; 3]| {
            (0..3).rev().try_fold(0, |vertex, axis| {
                let (to, side) = (site[axis] + direction[axis], self.sides[axis]);
                Some(vertex * side + if to < side { to } else { self.is_periodic.then_some(0)? })
            })
        };
        let mut edges = Vec::with_capacity(self.vertices() * self.kind.directions().len());
        for (u, site) in sites.enumerate() {
            edges.extend(self.kind.directions().iter().filter_map(|step| Some([u, ahead(site, step)?])));
        }
        edges
    }
}

impl FromStr for Lattice {
    type Err = Error;

    /// Reads `chain:9`, `square:4x6`, `triangular:3x4` or `cubic:2x2x3`, as a periodic lattice.
    fn from_str(text: &str) -> Result<Self> {
        let (kind, size) = text.split_once(':').ok_or_else(|| {
            Error::Invalid(format!(
                "a lattice has a kind and a size, as in square:4x6, not {:?}",
                excerpt(text)
            ))
        })?;
        Self::new(kind.parse()?, &Self::parse_sides(size)?, true)
    }
}

impl fmt::Display for Lattice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides: Vec<_> = self.sides().iter().map(usize::to_string).collect();
        write!(f, "{}:{}{}", self.kind, sides.join("x"), if self.is_periodic { "" } else { ", open" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edges(text: &str, is_periodic: bool) -> Vec<[usize; 2]> {
        text.parse::<Lattice>().unwrap().periodic(is_periodic).edges()
    }

    #[test]
    fn edges_come_in_the_stated_order() {
        assert_eq!(edges("chain:2", true), [[0, 1], [1, 0]]);
        assert_eq!(edges("square:3x2", false), [[0, 1], [0, 3], [1, 2], [1, 4], [2, 5], [3, 4], [4, 5]]);
        assert_eq!(edges("triangular:2", false), [[0, 1], [0, 2], [0, 3], [1, 3], [2, 3]]);
        assert_eq!(edges("triangular:3x4", true)[33..], [[11, 9], [11, 2], [11, 0]]);
        assert_eq!(edges("cubic:2x3x4", true)[69..], [[23, 22], [23, 19], [23, 5]]);
    }

    #[test]
    fn a_size_is_read_as_typed_or_refused() {
        assert_eq!(" Square : 4 × 6".parse::<Lattice>().unwrap().to_string(), "square:4x6");
        for text in ["square", "square:", "square:0", "square:2x2x2", "hex:3", "chain:-1", "chain:2.5"] {
            assert!(matches!(text.parse::<Lattice>(), Err(Error::Invalid(_))), "{text}");
        }
        assert!(matches!("cubic:9999999999".parse::<Lattice>(), Err(Error::TooLarge(_))));
    }
}
