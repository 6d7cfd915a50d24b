//! What the samplers' tests share.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::VecDeque;
use std::convert::Infallible;

use super::Observation;
use super::start::with_pins;
use crate::model::{Graph, Levels, Spin};
use crate::random::{ROW, Source, VectorRng};

/// A generator that gives the words it was told to.
#[derive(Debug)]
pub struct Script(VecDeque<u64>);

impl Script {
    pub fn new(words: impl IntoIterator<Item = u64>) -> Self {
        Self(words.into_iter().collect())
    }
}

impl rand::TryRng for Script {
    type Error = Infallible;

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0.pop_front().expect("the script has run out"))
    }

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        unreachable!("the samplers draw whole words")
    }

    fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        unreachable!("the samplers draw whole words")
    }
}

impl VectorRng for Script {
    fn row(&mut self) -> [u64; ROW] {
        std::array::from_fn(|_| rand::Rng::next_u64(self))
    }
}

/// The choices of one step, in the order in which the plain step asks for them.
#[derive(Debug, Default, PartialEq)]
pub struct Replay {
    pub coins: VecDeque<bool>,
    pub colours: VecDeque<Spin>,
}

impl Source for Replay {
    type Weight = f64;

    fn uniform(&mut self, _: usize) -> usize {
        self.colours.pop_front().expect("a colour for each cluster")
    }

    fn weighted(&mut self, _: &[f64]) -> usize {
        self.coins.pop_front().expect("a coin for each agreeing edge").into()
    }
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

pub fn observation_of(graph: &Graph, free: &[Spin]) -> Observation {
    Observation::Spins {
        agreeing_edges: graph.agreeing(&with_pins(graph, free.to_vec())) as u64,
        spin0_vertices: free.iter().filter(|&&spin| spin == 0).count() as u64,
        root_spin: free[0],
    }
}

pub fn level_counts_of(graph: &Graph, free: &[Spin]) -> Vec<u64> {
    let Ok(levels) = Levels::new(graph) else { return Vec::new() };
    let (spins, depths) = (with_pins(graph, free.to_vec()), levels.height() + 1);
    let (mut counts, mut depth_of) = (vec![0; 2 * depths], vec![depths; spins.len()]);
    (0..depths).for_each(|depth| levels.at_depth(depth).iter().for_each(|&u| depth_of[u] = depth));
    graph.free().iter().for_each(|&u| counts[depth_of[u]] += u64::from(spins[u] == 0));
    for &[a, b] in graph.edges() {
        if let Some(count) = counts.get_mut(depths + depth_of[a].min(depth_of[b])) {
            *count += u64::from(spins[a] == spins[b]);
        }
    }
    counts
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

/// The system's allocator, counting each thread's calls.
struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The allocations that this thread has made.
pub fn allocations() -> usize {
    ALLOCATIONS.get()
}
