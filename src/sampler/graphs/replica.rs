//! One replica of a chain on spins, which keeps its counts as it moves.

use std::sync::Arc;

use super::source::{BatchSource, BatchStream};
use crate::model::{Graph, Levels, Potts, Spin};
use crate::numeric::Weight;
use crate::random::Seed;
use crate::sampler::group::{Observation, ReplicaGroup};
use crate::sampler::start::with_pins;
use crate::sampler::words::Coin;
use crate::tree::Count;

/// A chain's step, prepared for one model with weights in `W`.
pub trait SpinKernel<W: Weight>: Send + Sync {
    /// What holds a spin. The narrower it is, the more of them stay in the cache.
    type Cell: Copy + Default + Into<Spin> + TryFrom<Spin> + Send + Sync;
    /// What a replica keeps for it between steps.
    type Scratch: Default + Send + Sync;

    fn advance(
        &self,
        state: &mut Counted<Self::Cell>,
        scratch: &mut Self::Scratch,
        source: &mut impl BatchSource<Weight = W>,
        steps: u64,
    );

    /// The cell of a vertex.
    fn place(&self, vertex: usize) -> usize {
        vertex
    }

    /// Puts a state into cells.
    fn write(&self, graph: &Graph, spins: Vec<Spin>) -> Counted<Self::Cell> {
        let (Counted { spins, agreeing, spin0 }, mut cells) =
            (Counted::new(graph, spins), vec![Default::default(); graph.vertices()]);
        spins
            .into_iter()
            .enumerate()
            .for_each(|(u, spin)| cells[self.place(u)] = spin.try_into().unwrap_or_default());
        Counted { spins: cells, agreeing, spin0 }
    }

    fn read(&self, state: &Counted<Self::Cell>, vertex: usize) -> Spin {
        state.spins[self.place(vertex)].into()
    }
}

/// The place of each vertex, if the free ones come first, in this `order`.
pub fn places(graph: &Graph, order: &[usize]) -> Vec<u32> {
    let mut places = vec![0; graph.vertices()];
    order
        .iter()
        .copied()
        .chain(graph.pinned().map(|pin| pin.0))
        .zip(0..)
        .for_each(|(u, place)| places[u] = place);
    places
}

/// A state with its counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counted<C = Spin> {
    pub spins: Vec<C>,
    pub agreeing: usize,
    /// Of the free vertices.
    pub spin0: usize,
}

impl Counted {
    pub fn new(graph: &Graph, spins: Vec<Spin>) -> Self {
        let mut state = Self { spins, agreeing: 0, spin0: 0 };
        state.recount(graph);
        state
    }

    pub fn recount(&mut self, graph: &Graph) {
        [self.agreeing, self.spin0] =
            [Count::Agreeing, Count::Spin0].map(|count| count.of(graph, &self.spins));
    }

    /// Gives `u` a `new` spin. It may be a mark, from q up, that no neighbour has.
    #[inline]
    pub fn set(&mut self, graph: &Graph, u: usize, new: Spin) {
        let old = std::mem::replace(&mut self.spins[u], new);
        for v in graph.neighbours(u) {
            self.agreeing =
                self.agreeing + usize::from(self.spins[v] == new) - usize::from(self.spins[v] == old);
        }
        self.spin0 = self.spin0 + usize::from(new == 0) - usize::from(old == 0);
    }

    /// Lets `redraw` change the spins of `block`, and counts in time proportional to the block. `spare` is work space.
    pub fn change(
        &mut self,
        graph: &Graph,
        block: &[usize],
        spare: &mut Vec<Spin>,
        redraw: impl FnOnce(&mut [Spin]),
    ) {
        if 4 * block.len() > self.spins.len() {
            redraw(&mut self.spins);
            return self.recount(graph);
        }
        spare.clear();
        spare.extend(block.iter().map(|&u| self.spins[u]));
        redraw(&mut self.spins);
        // Back to the old spins, to make the changes one at a time: an edge inside then counts once.
        block.iter().zip(&mut *spare).for_each(|(&u, other)| std::mem::swap(&mut self.spins[u], other));
        block.iter().zip(&*spare).for_each(|(&u, &new)| self.set(graph, u, new));
    }
}

/// What the replicas share.
pub struct Shared<K> {
    kernel: K,
    potts: Potts,
    levels: Option<Levels>,
    coin: Option<Coin>,
}

impl<K> Shared<K> {
    /// `levels` are those of the graph, if it is a tree.
    pub fn new(kernel: K, potts: Potts, levels: Option<Levels>) -> Arc<Self> {
        Arc::new(Self { kernel, coin: BatchStream::coin_of(&potts), potts, levels })
    }
}

pub struct Replica<K: SpinKernel<f64>> {
    shared: Arc<Shared<K>>,
    state: Counted<K::Cell>,
    scratch: K::Scratch,
    source: BatchStream,
}

impl<K: SpinKernel<f64>> Replica<K> {
    /// Starts from the spins of the `free` vertices.
    pub fn new(shared: Arc<Shared<K>>, free: Vec<Spin>, seed: Seed) -> Self {
        let graph = shared.potts.graph();
        let (state, source) =
            (shared.kernel.write(graph, with_pins(graph, free)), BatchStream::new(shared.coin.clone(), seed));
        Self { shared, state, scratch: K::Scratch::default(), source }
    }

    #[inline]
    fn spin(&self, vertex: usize) -> Spin {
        self.shared.kernel.read(&self.state, vertex)
    }
}

impl<K: SpinKernel<f64>> ReplicaGroup for Replica<K> {
    fn advance(&mut self, steps: u64) {
        self.shared.kernel.advance(&mut self.state, &mut self.scratch, &mut self.source, steps);
    }

    fn observe(&self, out: &mut [Observation]) {
        out[0] = Observation::Spins {
            agreeing_edges: self.state.agreeing as u64,
            spin0_vertices: self.state.spin0 as u64,
            root_spin: self.spin(self.shared.potts.graph().free()[0]),
        };
    }

    fn level_counts(&self, out: &mut [u64]) {
        if let Some(levels) = &self.shared.levels {
            Count::by_level(self.shared.potts.graph(), levels, |u| self.spin(u), out);
        }
    }

    fn free_spins(&self, _replica: usize) -> Option<Vec<Spin>> {
        Some(self.shared.potts.graph().free().iter().map(|&u| self.spin(u)).collect())
    }
}
