//! The randomness that coupled copies share: a coin for each edge, and a spin for each vertex, which a cluster
//! takes from its top. What is drawn never depends on the state, so equal seeds couple any number of copies.

use pulp::Arch;

use super::walk::Walk;
use crate::model::{Coupling, Spin};
use crate::random::{Bulk, Seed, vectorised};
use crate::sampler::words::{Coin, Die, planes};

/// Words that are drawn at a time.
const BATCH: usize = 256;

/// The choices of a step, a lane for each of 64 runs.
pub trait SharedSource {
    /// Whether the edge above `node` is kept, if it agrees.
    fn edge(&mut self, node: usize) -> u64;

    /// Whether any of some further edges from `node` to pins is kept. `size` is a place in [`Walk::sizes`].
    fn pins(&mut self, node: usize, size: usize) -> u64;

    /// The bit planes of the spin that `node` draws.
    fn spin(&mut self, node: usize) -> &[u64];

    /// Calls `held` with the spin of each bundle of `node`, and the lanes in which the bundle keeps an edge.
    #[inline(always)]
    fn bundles(&mut self, walk: &Walk, node: usize, mut held: impl FnMut(Spin, u64)) {
        let mut kept = 0;
        for bundle in walk.bundles(node) {
            kept |= bundle.more.map_or(0, |size| self.pins(node, size.into()));
            held(bundle.spin as Spin, kept);
        }
    }
}

/// The lanes in which `planes` spell `spin`.
#[inline(always)]
pub fn lanes_of(spin: Spin, planes: &[u64]) -> u64 {
    let spelt = |(bit, plane): (usize, &u64)| if spin >> bit & 1 == 1 { *plane } else { !plane };
    planes.iter().enumerate().map(spelt).fold(!0, |all, lanes| all & lanes)
}

/// The [`SharedSource`] that samples.
#[derive(Clone, Debug)]
pub struct SharedStream {
    arch: Arch,
    rng: Bulk,
    /// For each size, its coin and the tosses not yet used.
    coins: Vec<(Coin, Vec<u64>)>,
    die: Die,
    planes: usize,
    /// Spin after spin, of which the first `left` words are not yet used.
    spins: Vec<u64>,
    left: usize,
}

impl SharedStream {
    pub fn new(walk: &Walk, q: usize, coupling: &Coupling, seed: Seed) -> Self {
        let coins = walk.sizes.iter().map(|&size| (Coin::any_of(size, &coupling.w()), Vec::new())).collect();
        let (die, planes) = (Die::new(q), planes(q));
        Self { arch: Arch::new(), rng: seed.bulk(), coins, die, planes, spins: Vec::new(), left: 0 }
    }

    #[cold]
    fn toss(&mut self, size: usize) {
        let Self { arch, rng, coins, .. } = self;
        let (coin, tosses) = &mut coins[size];
        tosses.resize(BATCH, !0);
        vectorised(
            *arch,
            #[inline(always)]
            || coin.thin(*arch, tosses, rng),
        );
    }

    #[cold]
    fn roll(&mut self) {
        let Self { arch, rng, die, planes, spins, left, .. } = self;
        let mut rows = vec![0; *planes * BATCH];
        vectorised(
            *arch,
            #[inline(always)]
            || die.roll(*arch, &[!0; BATCH], &mut rows, BATCH, rng),
        );
        spins.clear();
        (0..BATCH).for_each(|i| spins.extend((0..*planes).map(|plane| rows[plane * BATCH + i])));
        *left = spins.len();
    }
}

impl SharedSource for SharedStream {
    #[inline(always)]
    fn edge(&mut self, node: usize) -> u64 {
        self.pins(node, 0)
    }

    #[inline(always)]
    fn pins(&mut self, _: usize, size: usize) -> u64 {
        if self.coins[size].1.is_empty() {
            self.toss(size);
        }
        self.coins[size].1.pop().unwrap_or_default()
    }

    #[inline(always)]
    fn spin(&mut self, _: usize) -> &[u64] {
        if self.left == 0 {
            self.roll();
        }
        self.left -= self.planes;
        &self.spins[self.left..][..self.planes]
    }
}
