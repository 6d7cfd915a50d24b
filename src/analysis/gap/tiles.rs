//! γ: the least gap of SW on a tile, over all tiles and all spins of their neighbours.

use std::collections::BTreeSet;

use crate::Result;
use crate::chain::Chain;
use crate::dense::gap_of;
use crate::model::{Graph, Model, Spin};
use crate::numeric::{Interval, Weight, Wide, larger};
use crate::parallel;
use crate::tree::{Class, Classes};

/// States of a tile whose gap is certified. A larger one gets the bound w^(edges).
const STATES: f64 = 128.0;
/// Ways to pin the neighbours of one tile.
const PINNINGS: usize = 4096;
/// Distinct pinned tiles in all.
const TILES: usize = 20_000;

/// A tile up to the order of siblings.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Tile {
    pins: Vec<Spin>,
    /// Neighbours outside the tile that may have any spin.
    loose: usize,
    children: Vec<Tile>,
}

/// The vertices of the tile of `ell` levels under `class`, and the edges that touch them.
fn size(classes: &Classes, class: Class, ell: usize) -> [f64; 2] {
    class.children().fold(
        [1.0, (class.pin_count() + usize::from(class.depth > 0)) as f64],
        |total, (child, count)| {
            let part = if ell > 1 {
                size(classes, classes.class(class.depth + 1, child), ell - 1)
            } else {
                [0.0, 1.0]
            };
            [0, 1].map(|i| total[i] + count as f64 * part[i])
        },
    )
}

fn is_small(classes: &Classes, [vertices, edges]: [f64; 2]) -> bool {
    (classes.q() as f64).powf(vertices) <= STATES && edges <= 256.0
}

/// Every tile of the tiled blocks: ℓ levels under each vertex, and what can remain at the top.
fn tiles(classes: &Classes, ell: usize) -> impl Iterator<Item = (Class<'_>, usize)> {
    classes.iter().map(move |class| (class, ell)).chain((1..ell).map(|levels| (classes.class(0, 0), levels)))
}

/// w^edges: with that chance every edge closes, and the tile forgets its state.
fn floor(classes: &Classes, edges: f64) -> Wide {
    // Past e^(−100000) a bound says nothing, and its digits cost much to write out.
    if edges < 1e12 && edges * classes.coupling().beta() < 1e5 {
        classes.coupling().w::<Interval>().power(edges as usize).lower()
    } else {
        Wide::ZERO
    }
}

/// The least bound of the tiles that are too large to certify, if there are any.
pub(super) fn tile_floor(classes: &Classes, ell: usize) -> Option<Wide> {
    let sizes = tiles(classes, ell).map(|(class, levels)| size(classes, class, levels));
    sizes
        .filter(|&size| !is_small(classes, size))
        .map(|size| size[1])
        .reduce(larger)
        .map(|edges| floor(classes, edges))
}

impl Tile {
    fn new(classes: &Classes, class: Class, ell: usize) -> Self {
        let pins = class.pins().flat_map(|(spin, count)| std::iter::repeat_n(spin, count)).collect();
        let below = class.children().flat_map(|(child, count)| std::iter::repeat_n(child, count));
        match ell {
            1 => Self { pins, loose: below.count(), children: Vec::new() },
            _ => {
                let children =
                    below.map(|child| Self::new(classes, classes.class(class.depth + 1, child), ell - 1));
                Self { pins, loose: 0, children: children.collect() }.sorted()
            }
        }
    }

    fn sorted(mut self) -> Self {
        self.pins.sort_unstable();
        self.children.sort_unstable();
        self
    }

    fn total(&self, of: fn(&Self) -> usize) -> usize {
        of(self) + self.children.iter().map(|child| child.total(of)).sum::<usize>()
    }

    /// Names the spins in order of first appearance, which does not change the gap.
    fn renamed(&self, seen: &mut Vec<Spin>) -> Self {
        let mut name = |spin: &Spin| {
            seen.iter().position(|known| known == spin).unwrap_or_else(|| {
                seen.push(*spin);
                seen.len() - 1
            })
        };
        let pins = self.pins.iter().map(&mut name).collect();
        Self {
            pins,
            loose: self.loose,
            children: self.children.iter().map(|child| child.renamed(seen)).collect(),
        }
        .sorted()
    }

    /// Every way to pin the loose neighbours to spins below `palette`, unless there are too many.
    fn pinnings(&self, palette: usize) -> Option<BTreeSet<Self>> {
        let mut found = BTreeSet::from([Self { pins: self.pins.clone(), ..Self::default() }]);
        let spins =
            BTreeSet::from_iter((0..palette).map(|spin| Self { pins: vec![spin], ..Self::default() }));
        let child = |child: &Self| {
            Some(
                child
                    .pinnings(palette)?
                    .into_iter()
                    .map(|child| Self { children: vec![child], ..Self::default() })
                    .collect(),
            )
        };
        for options in std::iter::repeat_n(Some(spins), self.loose).chain(self.children.iter().map(child)) {
            let options = options.filter(|options| options.len() * found.len() <= 8 * PINNINGS)?;
            let joined = |a: &Self, b: &Self| Self {
                pins: [&a.pins[..], &b.pins].concat(),
                loose: 0,
                children: [&a.children[..], &b.children].concat(),
            };
            found = found.iter().flat_map(|a| options.iter().map(move |b| joined(a, b).sorted())).collect();
        }
        (found.len() <= PINNINGS).then_some(found)
    }

    /// Adds this tile's edges and pins, and returns its top vertex.
    fn build(
        &self,
        vertices: &mut usize,
        edges: &mut Vec<[usize; 2]>,
        pinned: &mut Vec<(usize, Spin)>,
    ) -> usize {
        let top = *vertices;
        *vertices += 1 + self.pins.len();
        for (vertex, &spin) in (top + 1..).zip(&self.pins) {
            edges.push([top, vertex]);
            pinned.push((vertex, spin));
        }
        for child in &self.children {
            let child = child.build(vertices, edges, pinned);
            edges.push([top, child]);
        }
        top
    }

    fn gap(&self, classes: &Classes) -> Result<Wide> {
        let (mut vertices, mut edges, mut pinned) = (0, Vec::new(), Vec::new());
        self.build(&mut vertices, &mut edges, &mut pinned);
        let model =
            Model::new(classes.q(), classes.coupling().clone(), Graph::new(vertices, edges, &pinned)?)?;
        Ok(gap_of(&model, &Chain::Sw)?.lower())
    }
}

/// A lower bound on γ for the tiles of `tiled:ℓ`, which include those of `subtree:ℓ`.
pub(crate) fn least_tile_gap(classes: &Classes, ell: usize) -> Result<Wide> {
    let mut least = tile_floor(classes, ell).unwrap_or(Wide::ONE);
    let small =
        tiles(classes, ell).filter(|&(class, levels)| is_small(classes, size(classes, class, levels)));
    let shapes = small.map(|(class, levels)| {
        let tile = Tile::new(classes, class, levels);
        Tile { loose: tile.loose + usize::from(class.depth > 0), ..tile }.renamed(&mut Vec::new())
    });
    let mut pinned = BTreeSet::new();
    for shape in shapes.collect::<BTreeSet<_>>() {
        // Neighbours can show no more spins than there are of them.
        let neighbours = shape.total(|tile| tile.pins.len() + tile.loose);
        match shape.pinnings(classes.q().min(neighbours)).filter(|_| pinned.len() < TILES) {
            Some(tiles) => pinned.extend(tiles.iter().map(|tile| tile.renamed(&mut Vec::new()))),
            None => {
                least =
                    least.min(floor(classes, (neighbours + shape.total(|tile| tile.children.len())) as f64))
            }
        }
    }
    let gaps: Result<Vec<_>> = parallel::map(pinned.iter(), |tile| tile.gap(classes)).into_iter().collect();
    Ok(gaps?.into_iter().fold(least, Wide::min))
}
