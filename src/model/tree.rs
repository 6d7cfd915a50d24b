//! Complete trees and their boundaries, described without being built.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use rand::Rng;

use super::{Graph, Spin};
use crate::error::{ensure, excerpt};
use crate::numeric::Natural;
use crate::random::Seed;
use crate::{Error, Result, limits};

/// What lies under the leaves of a complete tree: d vertices under each, counted from the left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Boundary {
    /// No boundary vertices, and no edges to them.
    Free,
    /// All pinned to spin 0.
    Mono,
    /// Pinned to spins drawn from this seed: position i gets ⌊q·xᵢ/2⁶⁴⌋, where xᵢ is the i-th 64-bit
    /// word of ChaCha8 keyed by the seed's eight little-endian bytes and 24 zeros.
    Random(u64),
    /// Pinned to these spins.
    Spins(Vec<Spin>),
    /// Pinned to these spins, repeated from the left as far as the boundary goes.
    Repeat(Vec<Spin>),
    /// All joined into one free vertex.
    Wired,
    /// Each class of positions joined into one free vertex; every other position is a free vertex alone.
    Wiring(Vec<Vec<usize>>),
}

impl Boundary {
    /// Whether every pin has one spin, or SW moves as if it had.
    pub(crate) fn is_one_colour(&self) -> bool {
        match self {
            Self::Repeat(spins) | Self::Spins(spins) => spins.iter().all(|&spin| spin == spins[0]),
            boundary => matches!(boundary, Self::Mono | Self::Wired),
        }
    }
}

/// Reads spins that commas or spaces separate, with or without brackets.
fn spin_list(text: &str) -> Option<Vec<Spin>> {
    let words = text.trim().trim_matches(['[', ']']).trim().trim_end_matches(',').split(',');
    let spins = words.flat_map(|word| word.split_whitespace().chain(word.trim().is_empty().then_some("")));
    spins.map(|spin| spin.parse().ok()).collect()
}

impl FromStr for Boundary {
    type Err = Error;

    /// Reads `mono`, `wired`, `free`, `random:SEED`, `repeat:0,1` or a list such as `0,1,1,0`, in any case and
    /// spacing.
    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase();
        let boundary = match name.split_once(':') {
            Some((kind, seed)) if kind.trim() == "random" => seed.trim().parse().ok().map(Self::Random),
            Some((kind, pattern)) if kind.trim() == "repeat" => spin_list(pattern).map(Self::Repeat),
            _ if name == "mono" => Some(Self::Mono),
            _ if name == "free" => Some(Self::Free),
            _ if name == "wired" => Some(Self::Wired),
            _ => spin_list(&name).map(Self::Spins),
        };
        boundary.ok_or_else(|| {
            let shown = excerpt(text);
            Error::Invalid(format!(
                "boundary {shown:?} is not mono, wired, free, random:SEED, repeat:SPINS or a list of spins{}",
                if text.contains("-1") { "; the Ising spin -1 is written 0" } else { "" }
            ))
        })
    }
}

impl fmt::Display for Boundary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |spins: &[Spin]| spins.iter().map(Spin::to_string).collect::<Vec<_>>().join(",");
        match self {
            Self::Free => f.write_str("free"),
            Self::Mono => f.write_str("mono"),
            Self::Wired => f.write_str("wired"),
            Self::Random(seed) => write!(f, "random:{seed}"),
            Self::Spins(spins) => f.write_str(&listed(spins)),
            Self::Repeat(pattern) => write!(f, "repeat:{}", listed(pattern)),
            Self::Wiring(classes) => write!(f, "wiring of {} classes", classes.len()),
        }
    }
}

/// The complete tree of a given arity and height, with its boundary. Height 0 is one vertex.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompleteTree {
    arity: usize,
    height: usize,
    boundary: Boundary,
}

impl CompleteTree {
    /// Checks that the boundary fits the tree.
    pub fn new(arity: usize, height: usize, boundary: Boundary) -> Result<Self> {
        ensure!(arity >= 1, Invalid, "the arity must be at least 1");
        ensure!(arity <= limits::ARITY, TooLarge, "the arity is at most {}, not {arity}", limits::ARITY);
        let tallest = match arity {
            1 => limits::PATH_HEIGHT,
            _ => (limits::LOG2_LEAVES as f64 / (arity as f64).log2()) as usize,
        };
        ensure!(
            height <= tallest,
            TooLarge,
            "at arity {arity} the height is at most {tallest}, not {height}"
        );
        let tree = Self { arity, height, boundary };
        let size = tree.width(height + 1);
        let positions = size.map_or_else(|| format!("{arity}^{}", height + 1), |size| size.to_string());
        match &tree.boundary {
            Boundary::Spins(spins) => ensure!(
                size == Some(spins.len()),
                Invalid,
                "the boundary lists {} spins, but this tree has {positions} boundary positions",
                spins.len()
            ),
            Boundary::Repeat(pattern) => {
                ensure!(!pattern.is_empty(), Invalid, "the pattern to repeat is empty")
            }
            Boundary::Random(_) => ensure!(
                size.is_some_and(|size| size <= limits::BOUNDARY),
                TooLarge,
                "a random boundary has at most {} positions, not {positions}; mono, free and repeat reach any height",
                limits::BOUNDARY
            ),
            Boundary::Wiring(classes) => {
                let mut seen = foldhash::HashSet::default();
                for &position in classes.iter().flatten() {
                    let inside = size.is_none_or(|size| position < size);
                    ensure!(inside, Invalid, "wiring position {position} is outside 0..{positions}");
                    ensure!(
                        seen.insert(position),
                        Invalid,
                        "the wiring's classes overlap at position {position}"
                    );
                }
                ensure!(
                    classes.iter().all(|class| !class.is_empty()),
                    Invalid,
                    "a class of the wiring is empty"
                );
            }
            Boundary::Free | Boundary::Mono | Boundary::Wired => {}
        }
        Ok(tree)
    }

    /// d, the number of children of each vertex.
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// h, the depth of the leaves.
    pub fn height(&self) -> usize {
        self.height
    }

    /// What lies under the leaves.
    pub fn boundary(&self) -> &Boundary {
        &self.boundary
    }

    /// The number of vertices at `depth`, if it fits a `usize`. The boundary is at depth h + 1.
    pub fn width(&self, depth: usize) -> Option<usize> {
        self.arity.checked_pow(u32::try_from(depth).ok()?)
    }

    /// n, the number of vertices above the boundary.
    pub fn vertices(&self) -> Natural {
        match self.arity {
            1 => Natural::from(self.height + 1),
            d => (Natural::from(d).pow(self.height + 1) - Natural::ONE) / Natural::from(d - 1),
        }
    }

    /// The number of edges, the boundary's too.
    pub fn edges(&self) -> Natural {
        match self.boundary {
            Boundary::Free => self.vertices() - Natural::ONE,
            _ => self.vertices() * Natural::from(self.arity),
        }
    }

    /// The same tree under `mono`.
    pub(crate) fn mono(&self) -> Self {
        Self { arity: self.arity, height: self.height, boundary: Boundary::Mono }
    }

    /// Whether the boundary is `mono` or `free`, so that the vertices of a level are all alike.
    pub(crate) fn has_alike_levels(&self) -> bool {
        matches!(self.boundary, Boundary::Mono | Boundary::Free)
    }

    /// Whether the boundary joins vertices, which makes cycles.
    pub fn is_wired(&self) -> bool {
        matches!(self.boundary, Boundary::Wired | Boundary::Wiring(_))
    }

    /// The number of positions after which the pins repeat or end; 0 if there are none.
    pub(crate) fn period(&self) -> usize {
        let positions = self.width(self.height + 1).unwrap_or(usize::MAX);
        match &self.boundary {
            Boundary::Mono => 1,
            Boundary::Repeat(pattern) => pattern.len().min(positions),
            Boundary::Spins(_) | Boundary::Random(_) => positions,
            Boundary::Free | Boundary::Wired | Boundary::Wiring(_) => 0,
        }
    }

    /// The spins pinned at a range of boundary `positions`; none if the boundary has no pins. A list ends with
    /// the boundary, and the other kinds go on past it.
    pub fn pins(&self, q: usize, positions: Range<usize>) -> Box<dyn Iterator<Item = Spin> + '_> {
        match &self.boundary {
            Boundary::Mono => Box::new(positions.map(|_| 0)),
            Boundary::Spins(spins) => {
                Box::new(spins.iter().copied().skip(positions.start).take(positions.len()))
            }
            Boundary::Repeat(pattern) => Box::new(positions.map(|i| pattern[i % pattern.len()])),
            Boundary::Random(seed) => {
                let mut rng = Seed::new(*seed).rng();
                rng.set_word_pos(2 * positions.start as u128);
                Box::new(positions.map(move |_| ((u128::from(rng.next_u64()) * q as u128) >> 64) as Spin))
            }
            Boundary::Free | Boundary::Wired | Boundary::Wiring(_) => Box::new(std::iter::empty()),
        }
    }

    /// Builds the tree. Its vertices come first, breadth first, and edge i leads down to vertex or
    /// position i + 1. Then come the boundary's vertices; under a wiring, the classes before the rest.
    pub(crate) fn graph(&self, q: usize) -> Result<Graph> {
        ensure!(
            self.edges() < Natural::from(limits::GRAPH_SIZE),
            TooLarge,
            "this needs the tree built in memory, which takes at most {} edges; lower the height",
            limits::GRAPH_SIZE
        );
        let [n, m] = [self.vertices(), self.edges()].map(|count| usize::try_from(count).unwrap_or(0));
        let positions = m + 1 - n;
        let classes = match &self.boundary {
            Boundary::Wiring(classes) => classes.clone(),
            Boundary::Wired => vec![(0..positions).collect()],
            _ => Vec::new(),
        };
        let mut class_of = vec![None; positions];
        for (class, members) in classes.iter().enumerate() {
            members.iter().for_each(|&position| class_of[position] = Some((n + class) as u32));
        }
        let mut alone = n + classes.len()..;
        let below =
            class_of.into_iter().filter_map(|class| class.map(|c| c as usize).or_else(|| alone.next()));
        let edges = (1..n).chain(below).enumerate().map(|(i, child)| [i / self.arity, child]).collect();
        let pinned: Vec<_> = (n..).zip(self.pins(q, 0..positions)).collect();
        Graph::new(alone.start, edges, &pinned)
    }
}
