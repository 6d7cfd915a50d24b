//! The families of blocks that block dynamics pick from.

use std::borrow::Cow;
use std::fmt;

use super::{Graph, Levels, UnionFind};
use crate::error::ensure;
use crate::{Result, limits};

/// A family of blocks that covers the free vertices. Empty and repeated blocks are kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blocks {
    /// Each free vertex alone: Glauber dynamics.
    Sites,
    /// The two parities of level.
    EvenOdd,
    /// The ℓ + 1 tiled blocks: block j leaves out the levels i ≡ j + 1 (mod ℓ + 1).
    Tiled(usize),
    /// B(u, ℓ) for each vertex u.
    Subtrees(usize),
    /// These sets of free vertices.
    Listed(Vec<Vec<usize>>),
}

/// [`Blocks`] laid on a graph. Blocks with a vertex each are made on demand.
#[derive(Clone, Debug)]
pub(crate) enum Cover {
    Sites,
    Subtrees(Levels, usize),
    Tiled(Levels, usize),
    Listed(Vec<Vec<usize>>),
}

impl Blocks {
    /// ℓ, for the families that have one.
    pub(crate) fn ell(&self) -> Option<usize> {
        match self {
            Self::Sites | Self::EvenOdd => Some(1),
            Self::Tiled(ell) | Self::Subtrees(ell) => Some(*ell),
            Self::Listed(_) => None,
        }
    }

    /// Refuses an ℓ of 0 or past the limit.
    pub(crate) fn check_ell(ell: usize) -> Result<usize> {
        ensure!(ell >= 1, Invalid, "ell must be at least 1");
        ensure!(ell <= limits::ELL, TooLarge, "ell is at most {}, not {ell}", limits::ELL);
        Ok(ell)
    }

    pub(crate) fn cover(&self, graph: &Graph) -> Result<Cover> {
        Ok(match self {
            Self::Sites => Cover::Sites,
            Self::EvenOdd => Cover::Tiled(Levels::new(graph)?, 1),
            Self::Tiled(ell) => Cover::Tiled(Levels::new(graph)?, Self::check_ell(*ell)?),
            Self::Subtrees(ell) => Cover::Subtrees(Levels::new(graph)?, Self::check_ell(*ell)?),
            Self::Listed(blocks) => {
                let mut last_block = vec![None; graph.vertices()];
                for (i, block) in blocks.iter().enumerate() {
                    for &u in block {
                        let is_free = u < graph.vertices() && graph.pin(u).is_none();
                        ensure!(is_free, Invalid, "block vertex {u} is not a free vertex");
                        ensure!(
                            last_block[u].replace(i) != Some(i),
                            Invalid,
                            "a block lists vertex {u} twice"
                        );
                    }
                }
                for &u in graph.free() {
                    ensure!(last_block[u].is_some(), Invalid, "no block covers vertex {u}");
                }
                Cover::Listed(blocks.clone())
            }
        })
    }

    /// The blocks on `graph`, each in increasing order.
    pub fn list(&self, graph: &Graph) -> Result<Vec<Vec<usize>>> {
        let cover = self.cover(graph)?;
        let mut blocks: Vec<_> = (0..cover.len(graph)).map(|i| cover.block(graph, i).into_owned()).collect();
        blocks.iter_mut().for_each(|block| block.sort_unstable());
        Ok(blocks)
    }

    /// The tiles of `block`: its connected components, each in the block's order.
    ///
    /// # Panics
    /// If `block` names a vertex that the graph does not have.
    pub fn tiles(graph: &Graph, block: &[usize]) -> Vec<Vec<usize>> {
        let place: foldhash::HashMap<_, _> = block.iter().copied().zip(0..).collect();
        let place = &place;
        let links = block
            .iter()
            .zip(0..)
            .flat_map(|(&u, i)| graph.neighbours(u).filter_map(move |v| Some([i, *place.get(&v)?])));
        let mut sets = UnionFind::of(block.len(), links);
        let mut tiles = vec![Vec::new(); block.len()];
        block.iter().enumerate().for_each(|(i, &u)| tiles[sets.find(i)].push(u));
        tiles.retain(|tile| !tile.is_empty());
        tiles
    }
}

impl Cover {
    /// The number of blocks.
    pub fn len(&self, graph: &Graph) -> usize {
        match self {
            Self::Sites | Self::Subtrees(..) => graph.free().len(),
            Self::Tiled(_, ell) => ell + 1,
            Self::Listed(blocks) => blocks.len(),
        }
    }

    /// Block number `index`, from 0. In a tree, parents come before their children.
    pub fn block<'a>(&'a self, graph: &'a Graph, index: usize) -> Cow<'a, [usize]> {
        match self {
            Self::Sites => graph.free()[index..=index].into(),
            Self::Subtrees(levels, ell) => levels.ball(graph.free()[index], *ell).into(),
            Self::Listed(blocks) => blocks[index].as_slice().into(),
            Self::Tiled(levels, ell) => {
                let (j, h) = (index + 1, levels.height());
                let kept = (0..=h).filter(|depth| (h + 1 - depth) % (ell + 1) != (j + 1) % (ell + 1));
                kept.flat_map(|depth| levels.at_depth(depth)).copied().collect()
            }
        }
    }

    /// The tree that the blocks were cut from, if they were.
    pub fn levels(&self) -> Option<&Levels> {
        match self {
            Self::Subtrees(levels, _) | Self::Tiled(levels, _) => Some(levels),
            Self::Sites | Self::Listed(_) => None,
        }
    }
}

impl fmt::Display for Blocks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sites => f.write_str("glauber"),
            Self::EvenOdd => f.write_str("even-odd"),
            Self::Tiled(ell) => write!(f, "tiled:{ell}"),
            Self::Subtrees(ell) => write!(f, "subtree:{ell}"),
            Self::Listed(blocks) => write!(f, "blocks {blocks:?}"),
        }
    }
}
