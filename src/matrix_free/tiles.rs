//! Block dynamics and block-restricted SW: the mean over the blocks of a product over their tiles. The scan is
//! one such product, with a tile for each vertex.
//!
//! A tile's kernel moves only its own spins, and depends only on those of its neighbours. So the axes of
//! the vector are put in the order neighbours, others, tile, and a small kernel acts on each run of entries.

use super::bonds::{Bonds, End, place};
use super::edge_sets::{OnStates, step_seconds};
use super::operator::{Cost, Operator, Representation, amplitudes, transpose};
use crate::model::{Blocks, Graph};
use crate::numeric::{GRAIN, Lanczos};
use crate::{Result, parallel, progress};

/// SW on a tile of at most this many states is written out.
const DENSE_STATES: usize = 128;

/// What a step does to a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Move {
    HeatBath,
    Sw,
}

#[derive(Debug)]
pub(super) struct Tiles {
    bonds: Bonds,
    rule: Move,
    /// Each distinct block, with its chance.
    blocks: Vec<(Vec<Tile>, f64)>,
}

#[derive(Debug)]
struct Tile {
    inside: Vec<usize>,
    neighbours: Vec<usize>,
}

impl Tile {
    fn new(bonds: &Bonds, inside: Vec<usize>) -> Self {
        let touches = |v: usize| inside.iter().any(|&u| bonds.at(u).any(|bond| bond.to == End::Free(v)));
        Self {
            neighbours: (0..bonds.vertices).filter(|&v| !inside.contains(&v) && touches(v)).collect(),
            inside,
        }
    }
}

impl Tiles {
    /// On functions, a scan acts from its last vertex back.
    pub fn scan(bonds: &Bonds) -> Self {
        let tiles = (0..bonds.vertices).rev().map(|u| Tile::new(bonds, vec![u])).collect();
        Self { bonds: bonds.clone(), rule: Move::HeatBath, blocks: vec![(tiles, 1.0)] }
    }

    /// `None` where SW's weights in the fields would underflow.
    pub fn new(bonds: &Bonds, graph: &Graph, blocks: &Blocks, rule: Move) -> Result<Option<Self>> {
        if rule == Move::Sw && bonds.field_range() > Bonds::WIDEST_RANGE {
            return Ok(None);
        }
        let tile = |tile: Vec<usize>| Tile::new(bonds, tile.iter().map(|&u| place(graph, u)).collect());
        let mut all = blocks.list(graph)?;
        all.sort_unstable();
        let block = |copies: &[Vec<usize>]| {
            let tiles = Blocks::tiles(graph, &copies[0]).into_iter().map(tile).collect();
            (tiles, copies.len() as f64 / all.len() as f64)
        };
        Ok(Some(Self { bonds: bonds.clone(), rule, blocks: all.chunk_by(Vec::eq).map(block).collect() }))
    }

    /// What a tile adds to a run that moves so many `entries` in all.
    fn cost_of(&self, tile: &Tile, entries: f64) -> Cost {
        let q = self.bonds.q as f64;
        let (states, around) = (q.powi(tile.inside.len() as i32), q.powi(tile.neighbours.len() as i32));
        // Neighbours count as distinct pins for the most bonds, and as multisets of spins for the most kernels.
        let (mut bonds, mut kernels) = (0.0, 1.0);
        let apart = self.bonds.given(&tile.inside, |v| 2 * (self.bonds.q + v));
        for u in 0..tile.inside.len() {
            let pins = || apart.at(u).filter(|bond| !bond.joins_free_vertices());
            let signs = if pins().any(|bond| bond.is_negative) { 2.0 } else { 1.0 };
            bonds +=
                0.5 * (apart.at(u).count() - pins().count()) as f64 + (signs * q).min(pins().count() as f64);
            let loose = pins().filter_map(|bond| match bond.to {
                // At q = 2 a negative bond to a pin has become a positive one to the pin's odd twin.
                End::Pin(pin) if pin >= self.bonds.q => Some((bond.kind(), pin % 2)),
                _ => None,
            });
            let mut kinds: Vec<_> = loose.collect();
            kinds.sort_unstable();
            for alike in kinds.chunk_by(PartialEq::eq) {
                kernels *= (1..=alike.len()).map(|k| (q - 1.0 + k as f64) / k as f64).product::<f64>();
            }
        }
        let kernels = kernels.min(around);
        // The bytes of one kernel, and the seconds to build it and to apply it to one run.
        let (bytes, build, run) = match self.rule {
            Move::HeatBath => (8.0 * states, 0.0, 1e-9 * states),
            Move::Sw if states <= DENSE_STATES as f64 => {
                (8.0 * states * states, states * step_seconds(bonds), 3e-10 * states * states)
            }
            Move::Sw => (16.0 * states + 8.0 * bonds.exp2(), 0.0, step_seconds(bonds)),
        };
        // Each core at work on SW holds a vector over the sets of bonds; allow for four.
        let scratch = if self.rule == Move::Sw { 9.0 * bonds.exp2() * around.min(4.0) } else { 0.0 };
        Cost {
            bytes: 4.0 * around + kernels * (bytes + 32.0 * bonds + 128.0) + scratch,
            seconds: 1e-6 * around + kernels * build + entries * (run / states + 3e-9) / around.min(2.0),
        }
    }

    /// The kernel of `tile` for each state of its neighbours. Those that pin it alike share one.
    fn kernels(&self, tile: &Tile) -> TilePass {
        let (q, neighbours) = (self.bonds.q, &tile.neighbours);
        let (mut kernels, mut numbers) = (Vec::new(), foldhash::HashMap::default());
        let number = |state: usize| {
            let spin = |v| state / q.pow(neighbours.iter().filter(|&&later| later > v).count() as u32) % q;
            let bonds = self.bonds.given(&tile.inside, spin);
            let key: Vec<_> = bonds.list.iter().map(|bond| (bond.from, bond.to, bond.kind())).collect();
            *numbers.entry(key).or_insert_with(|| {
                progress::checkpoint();
                kernels.push(Local::new(&bonds, self.rule));
                kernels.len() as u32 - 1
            })
        };
        let kernel_of = (0..q.pow(neighbours.len() as u32)).map(number).collect();
        let others = (0..self.bonds.vertices).filter(|v| !neighbours.contains(v) && !tile.inside.contains(v));
        let axes = neighbours.iter().copied().chain(others).chain(tile.inside.iter().copied()).collect();
        TilePass { axes, states: q.pow(tile.inside.len() as u32), kernel_of, kernels }
    }
}

impl Representation for Tiles {
    fn cost(&self) -> Cost {
        let states = self.bonds.states();
        let entries = Cost::local_steps(self.blocks.len() as f64) * states;
        let vectors = Cost { bytes: 8.0 * (Lanczos::VECTORS + 2.0) * states, seconds: 2e-9 * entries };
        let tiles = self.blocks.iter().flat_map(|(tiles, _)| tiles).map(|tile| self.cost_of(tile, entries));
        tiles.fold(vectors, |a, b| Cost { bytes: a.bytes + b.bytes, seconds: a.seconds + b.seconds })
    }

    fn operator(&self) -> Result<Operator<'_>> {
        let passes =
            |(tiles, _): &(Vec<Tile>, f64)| tiles.iter().map(|tile| self.kernels(tile)).collect::<Vec<_>>();
        let blocks = parallel::map(self.blocks.iter(), passes);
        let log_weights = self.bonds.log_weights();
        let (q, natural) = (self.bonds.q, Vec::from_iter(0..self.bonds.vertices));
        let (mut moved, mut spare) = (vec![0.0; log_weights.len()], vec![0.0; log_weights.len()]);
        let kernel = move |x: &[f64], y: &mut [f64]| {
            y.fill(0.0);
            for (passes, (_, chance)) in blocks.iter().zip(&self.blocks) {
                let mut axes = None;
                for pass in passes {
                    progress::checkpoint();
                    let source = axes.map_or((x, &natural[..]), |axes| (&moved[..], axes));
                    transpose(q, source, (&mut spare, &pass.axes), |_, new| new);
                    pass.apply(&mut spare);
                    std::mem::swap(&mut moved, &mut spare);
                    axes = Some(&pass.axes[..]);
                }
                let source = axes.map_or((x, &natural[..]), |axes| (&moved[..], axes));
                transpose(q, source, (y, &natural), |old, new| old + chance * new);
            }
        };
        Ok(Operator::new(log_weights, kernel))
    }
}

/// The kernel of one tile, on the whole space.
struct TilePass {
    axes: Vec<usize>,
    states: usize,
    kernel_of: Vec<u32>,
    kernels: Vec<Local>,
}

impl TilePass {
    fn apply(&self, x: &mut [f64]) {
        let alike = x.len() / self.kernel_of.len();
        parallel::for_each_chunk(x, GRAIN.next_multiple_of(alike), |first, x| {
            let mut buffer = Vec::new();
            for (x, &kernel) in x.chunks_mut(alike).zip(&self.kernel_of[first / alike..]) {
                let kernel = &self.kernels[kernel as usize];
                x.chunks_exact_mut(self.states).for_each(|run| kernel.apply(run, &mut buffer));
            }
        });
    }
}

/// The symmetrised kernel of a tile whose neighbours are pinned.
enum Local {
    /// The projection on √μ.
    HeatBath(Vec<f64>),
    Sw(OnStates),
    Dense(Vec<f64>),
}

impl Local {
    fn new(bonds: &Bonds, rule: Move) -> Self {
        // SW on a lone vertex is a heat bath.
        if rule == Move::HeatBath || bonds.list.is_empty() {
            return Self::HeatBath(amplitudes(bonds.log_weights()));
        }
        let sw = OnStates::new(bonds);
        let n = sw.states();
        if n > DENSE_STATES {
            return Self::Sw(sw);
        }
        let (mut rows, mut buffer) =
            (Vec::from_iter((0..n * n).map(|i| f64::from(i / n == i % n))), Vec::new());
        rows.chunks_exact_mut(n).for_each(|row| sw.apply(row, &mut buffer));
        Self::Dense(rows)
    }

    #[inline]
    fn apply(&self, x: &mut [f64], buffer: &mut Vec<f64>) {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        match self {
            Self::HeatBath(amplitudes) => {
                let mean = dot(amplitudes, x);
                x.iter_mut().zip(amplitudes).for_each(|(entry, amplitude)| *entry = mean * amplitude);
            }
            Self::Sw(sw) => sw.apply(x, buffer),
            Self::Dense(rows) => {
                buffer.clear();
                buffer.extend(rows.chunks_exact(x.len()).map(|row| dot(row, x)));
                x.copy_from_slice(buffer);
            }
        }
    }
}
