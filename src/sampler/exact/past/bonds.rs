//! The heat bath on the bonds of a random-cluster law, run from all bonds closed and from all open.
//!
//! The law is a little more general than the usual one, so that it can carry fields. A cluster weighs q, the number of
//! spins that it may take. A bond may also lead to a *ghost*, and if open it narrows the cluster's choice to the few
//! spins that the ghost allows. Those sets are nested, so a cluster weighs as much as its narrowest.
//!
//! Opening a bond between clusters that weigh a and b divides the weight of the state by max(a, b). That can only fall as
//! other bonds open, so the chain is monotone: every run stays between those two.

use super::coupling::GrandCoupling;
use crate::numeric::Weight;
use crate::progress;
use crate::random::{Source, Stream};
use crate::sampler::search::TwoSidedSearch;

/// Updates between looks for a cancellation: some milliseconds.
const WORTH_A_CHECKPOINT: usize = 1 << 16;

/// In which of the two runs a bond is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Open {
    Neither,
    Upper,
    Both,
}

/// A bond, open at odds of p to w if that joins nothing new.
#[derive(Clone, Debug)]
pub(super) struct WeightedBond<W> {
    /// A vertex, and a vertex or a ghost. Ghost k is numbered k past the vertices.
    pub ends: [u32; 2],
    pub p: W,
    pub w: W,
}

/// A random-cluster law with ghosts.
#[derive(Clone, Debug)]
pub(super) struct GhostLaw<W = f64> {
    pub(super) bonds: Vec<WeightedBond<W>>,
    /// The weight of a cluster whose narrowest ghost is k. They increase from 1, and the last is q, for no ghost.
    pub(super) weights: Vec<W>,
    /// The bonds at `u` are `arcs[starts[u]..starts[u + 1]]`, each as its other end and its number.
    starts: Vec<u32>,
    arcs: Vec<[u32; 2]>,
}

/// The two runs, and work space for searches.
#[derive(Clone, Debug)]
pub(super) struct Sandwich {
    pub(super) open: Vec<Open>,
    search: TwoSidedSearch,
}

impl Sandwich {
    /// Whether each bond is open, once the runs have met.
    pub fn open(&self) -> impl Iterator<Item = bool> {
        self.open.iter().map(|&open| open == Open::Both)
    }
}

/// How a search from the two ends of a bond came out.
#[derive(PartialEq)]
enum Connection {
    /// The ends are joined, or each is joined to a ghost that is narrow enough.
    Joined,
    /// Not so, but a bond that is open in the upper run alone was in the way.
    Blocked,
    Apart,
}

impl<W: Weight> GhostLaw<W> {
    pub fn new(vertices: usize, bonds: Vec<WeightedBond<W>>, weights: Vec<W>) -> Self {
        let arcs = || {
            let both_ways = |(bond, number): (&WeightedBond<W>, u32)| {
                let [a, b] = bond.ends;
                [(a as usize, [b, number]), (b as usize, [a, number])]
            };
            bonds.iter().zip(0..bonds.len() as u32).flat_map(both_ways).filter(|arc| arc.0 < vertices)
        };
        let mut starts = vec![0; vertices + 1];
        arcs().for_each(|(from, _)| starts[from] += 1);
        (0..vertices).for_each(|u| starts[u + 1] += starts[u]);
        let mut sorted = vec![[0; 2]; starts[vertices] as usize];
        for (from, arc) in arcs() {
            starts[from] -= 1;
            sorted[starts[from] as usize] = arc;
        }
        Self { bonds, weights, starts, arcs: sorted }
    }

    pub(super) fn vertices(&self) -> usize {
        self.starts.len() - 1
    }

    /// Two runs that start as `open` says.
    pub(super) fn runs(&self, open: Vec<Open>) -> Sandwich {
        Sandwich { open, search: TwoSidedSearch::default() }
    }

    /// Redraws one bond in both runs.
    #[inline]
    pub(super) fn update<S: Source<Weight = W>>(&self, number: usize, runs: &mut Sandwich, source: &mut S) {
        let bond = &self.bonds[number];
        runs.open[number] = Open::Neither;
        runs.open[number] = match self.tolerance(bond, source) {
            None => Open::Neither,
            Some(ghost) if ghost + 1 == self.weights.len() => Open::Both,
            Some(ghost) => match self.search(bond.ends, ghost, Open::Both, runs) {
                Connection::Joined => Open::Both,
                Connection::Blocked
                    if self.search(bond.ends, ghost, Open::Upper, runs) == Connection::Joined =>
                {
                    Open::Upper
                }
                _ => Open::Neither,
            },
        };
    }

    /// Draws the last of the weights up to which two clusters may be for the bond to open between them. None if it
    /// stays closed even where it joins nothing new.
    ///
    /// Between clusters of which the heavier weighs x it opens with chance p/(p + wx), and towards a ghost that
    /// weighs c with chance pc/(pc + wx). Each coin below is the ratio of two such chances.
    #[inline]
    fn tolerance<S: Source<Weight = W>>(&self, bond: &WeightedBond<W>, source: &mut S) -> Option<usize> {
        source.odds(&bond.p, &bond.w).then(|| {
            let first = (bond.ends[1] as usize).saturating_sub(self.vertices());
            let p = bond.p.clone() * &self.weights[first];
            let passes = |pair: &&[W]| {
                let (lighter, heavier) = (bond.w.clone() * &pair[0], bond.w.clone() * &pair[1]);
                source.odds(&(lighter.clone() + &p), &(heavier - lighter))
            };
            first + self.weights[first..].windows(2).take_while(passes).count()
        })
    }

    /// Searches from both `ends`, over the bonds that are open in `run`, and as far as the ghosts up to `ghost`.
    fn search(&self, ends: [u32; 2], ghost: usize, run: Open, runs: &mut Sandwich) -> Connection {
        let (n, mut is_blocked) = (self.vertices(), [false; 2]);
        let arcs = |u: usize| {
            let own = &self.arcs[self.starts[u] as usize..self.starts[u + 1] as usize];
            own.iter().map(|&[v, bond]| (v as usize, bond as usize))
        };
        let passes = |side: usize, v: usize, bond: usize| {
            let state = runs.open[bond];
            is_blocked[side] |= state == Open::Upper;
            state >= run && v <= n + ghost
        };
        match runs.search.stranded(n, ends.map(|end| end as usize), |u| arcs(u).len(), arcs, passes) {
            None => Connection::Joined,
            Some(side) if is_blocked[side] => Connection::Blocked,
            Some(_) => Connection::Apart,
        }
    }
}

impl GrandCoupling for GhostLaw {
    type Bounds = Sandwich;

    fn updates(&self) -> usize {
        self.bonds.len()
    }

    fn everything(&self) -> Sandwich {
        self.runs(vec![Open::Upper; self.bonds.len()])
    }

    fn sweep(&self, runs: &mut Sandwich, stream: &mut Stream) {
        for number in 0..self.bonds.len() {
            self.update(number, runs, stream);
            if (number + 1).is_multiple_of(WORTH_A_CHECKPOINT) {
                progress::checkpoint();
            }
        }
    }

    fn has_met(&self, runs: &Sandwich) -> bool {
        !runs.open.contains(&Open::Upper)
    }
}
