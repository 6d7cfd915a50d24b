//! Swendsen-Wang on any graph, by a spanning forest and its chords.
//!
//! Over the open edges of a forest a vertex takes its parent's label, with no search and no branch. Only the chords need
//! a union-find, and a tree has none. Edges are bits, so that their coins are tossed a word at a time.

use pulp::Arch;

use super::replica::{Counted, SpinKernel, places};
use super::source::{BatchSource, set_bits};
use crate::model::{Levels, Potts};
use crate::numeric::{Product, Weight};
use crate::progress;
use crate::random::MANY_OPTIONS;
use crate::random::vectorised;

/// The edges of a model, in three runs that each begin a word. The *links* lead from each free vertex to
/// its parent, parents first. The *chords* join other free vertices, and the *anchors* lead from one to a pin.
pub struct Clusters {
    pub(super) potts: Potts,
    /// Vertices go by their places, and the link of a vertex is the lane of that number.
    places: Vec<u32>,
    /// The far end of each lane, and the near end of those after the links.
    far: Vec<[u32; 64]>,
    near: Vec<[u32; 64]>,
    /// The edge of each lane. The link of a root, and a spare lane, have `NO_EDGE`.
    pub(super) edges: Vec<u32>,
    /// For each word, the lanes that have an edge, and those of a negative coupling.
    kinds: Vec<[u64; 2]>,
    /// The words at which the chords and the anchors begin.
    chords: usize,
    anchors: usize,
    /// The edges between pins that agree.
    fixed: usize,
}

pub(super) const NO_EDGE: u32 = u32::MAX;

/// Work space.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// Of each lane: between steps whether it is satisfied, and within one whether it is open.
    pub(super) bonds: Vec<u64>,
    /// For each vertex an earlier one of its cluster, or itself if it is the first.
    up: Vec<u32>,
    shifts: Vec<u16>,
}

impl Clusters {
    /// `levels` are those of the graph, if it is a tree.
    pub fn new(potts: Potts, levels: Option<&Levels>) -> Self {
        let graph = potts.graph();
        let is_free = |u: usize| graph.pin(u).is_none();
        // Off a tree the parent is the nearest earlier neighbour, so the rows of a lattice are the paths of the forest.
        let mut links: Vec<_> = (0..graph.vertices() as u32).map(|u| ([u, u], NO_EDGE)).collect();
        let (mut chords, mut anchors, mut fixed) = (Vec::new(), Vec::new(), 0);
        for (&[a, b], edge) in graph.edges().iter().zip(0..) {
            let is_below = |a: usize, b: usize| levels.map_or(a > b, |levels| levels.parent(a) == Some(b));
            let [own, other] = if is_free(a) && (!is_free(b) || is_below(a, b)) { [a, b] } else { [b, a] };
            let (mut lane, link) = (([own as u32, other as u32], edge), &mut links[own]);
            match (is_free(own), is_free(other)) {
                (false, _) => fixed += usize::from(graph.pin(a) == graph.pin(b)),
                (true, false) => anchors.push(lane),
                (true, true) => {
                    if a != b && (link.1 == NO_EDGE || link.0[1] < other as u32) {
                        std::mem::swap(link, &mut lane);
                    }
                    chords.extend((lane.1 != NO_EDGE).then_some(lane));
                }
            }
        }
        chords.sort_by_key(|chord| chord.0[0]);
        let order = levels.map_or(graph.free(), Levels::order);
        let (mut lanes, mut starts) = (order.iter().map(|&u| links[u]).collect::<Vec<_>>(), [0; 3]);
        for (start, run) in starts.iter_mut().zip([chords, anchors, Vec::new()]) {
            *start = lanes.len().div_ceil(64);
            lanes.resize(64 * *start, ([order[0] as u32; 2], NO_EDGE));
            lanes.extend(run);
        }
        let (places, edges) = (places(graph, order), lanes.iter().map(|lane| lane.1).collect::<Vec<_>>());
        let ends = |side: usize, first: usize| {
            lanes.as_chunks::<64>().0[first..]
                .iter()
                .map(|lanes| lanes.map(|lane| places[lane.0[side] as usize]))
                .collect()
        };
        let (near, far) = (ends(0, starts[0]), ends(1, 0));
        let word = |edges: &[u32], holds: &dyn Fn(usize) -> bool| {
            edges
                .iter()
                .rev()
                .fold(0, |word, &edge| word << 1 | u64::from(edge != NO_EDGE && holds(edge as usize)))
        };
        let kinds = edges
            .chunks(64)
            .map(|edges| [word(edges, &|_| true), word(edges, &|edge| potts.is_negative(edge))]);
        Self {
            kinds: kinds.collect(),
            potts,
            places,
            far,
            near,
            edges,
            chords: starts[0],
            anchors: starts[1],
            fixed,
        }
    }

    /// Notes the satisfied edges, and returns the number that agree.
    pub(super) fn compare(&self, spins: &[u16], bonds: &mut Vec<u64>) -> usize {
        bonds.resize(self.far.len(), 0);
        vectorised(
            Arch::new(),
            #[inline(always)]
            || {
                let (mut agreeing, mut ends) = (self.fixed, [[0; 64]; 2]);
                for (word, (bonds, [used, negative])) in bonds.iter_mut().zip(&self.kinds).enumerate() {
                    // Whole eights, so that a tiny graph pays for few spare lanes.
                    let eights = 8 - used.leading_zeros() as usize / 8;
                    gather(spins, &self.far[word], eights, &mut ends[0]);
                    match word.checked_sub(self.chords) {
                        Some(word) => gather(spins, &self.near[word], eights, &mut ends[1]),
                        None => match spins[64 * word..].first_chunk() {
                            Some(own) => ends[1] = *own,
                            None => ends[1][..spins.len() % 64].copy_from_slice(&spins[64 * word..]),
                        },
                    }
                    let agree = used
                        & (0..64)
                            .fold(0, |word, lane| word | u64::from(ends[0][lane] == ends[1][lane]) << lane);
                    agreeing += agree.count_ones() as usize;
                    *bonds = agree ^ negative;
                }
                agreeing
            },
        )
    }

    /// Opens each satisfied edge with its chance.
    pub(super) fn percolate(&self, bonds: &mut [u64], source: &mut impl BatchSource) {
        source.thin(&self.potts, bonds, |lane| self.edges[lane] as usize);
    }

    /// Shifts each cluster of open edges that has no pin. Returns the free vertices of spin 0.
    pub(super) fn shift(
        &self,
        spins: &mut [u16],
        labels: &mut Labels,
        source: &mut impl BatchSource,
    ) -> usize {
        let (q, free) = (self.potts.q(), self.potts.graph().free().len());
        labels.up.resize(64 * self.chords, 0);
        labels.shifts.resize(free, 0);
        vectorised(
            Arch::new(),
            #[inline(always)]
            || {
                let (up, shifts) = (self.label(&labels.bonds, &mut labels.up), &mut labels.shifts[..]);
                match self.potts.has_fields() {
                    true => self.follow_fields(spins, up, shifts, source),
                    false => source.fill(q, shifts),
                }
                for (near, &open) in
                    self.near[self.anchors - self.chords..].iter().zip(&labels.bonds[self.anchors..])
                {
                    set_bits(open).for_each(|lane| shifts[up[near[lane % 64] as usize] as usize] = 0);
                }
                for (u, &above) in up.iter().enumerate() {
                    shifts[u] = shifts[above as usize];
                }
                let mut spin0 = 0u32;
                for (spin, &shift) in spins.iter_mut().zip(&*shifts) {
                    let sum = u32::from(*spin) + u32::from(shift);
                    *spin = sum.min(sum.wrapping_sub(q as u32)) as u16;
                    spin0 += u32::from(*spin == 0);
                }
                spin0 as usize
            },
        )
    }

    /// Points each free vertex at an earlier one of its cluster, and the first at itself. Where there are pins or fields,
    /// all point straight at the first.
    #[inline(always)]
    fn label<'a>(&self, bonds: &[u64], up: &'a mut [u32]) -> &'a [u32] {
        for (((own, parents), &open), first) in
            up.as_chunks_mut::<64>().0.iter_mut().zip(&self.far).zip(bonds).zip((0..).step_by(64))
        {
            for lane in 0..64 {
                own[lane] = if open >> lane & 1 == 1 { parents[lane] } else { first + lane as u32 };
            }
        }
        let up = &mut up[..self.potts.graph().free().len()];
        if self.chords < self.anchors {
            resolve(up);
        }
        let (mut pairs, mut last) = ([[0; 2]; 64], [0; 2]);
        for (word, near) in (self.chords..self.anchors).zip(&self.near) {
            // Neighbouring chords of a lattice often join the same two paths, and are dropped without a branch.
            let (far, mut count) = (&self.far[word], 0);
            for lane in set_bits(bonds[word]) {
                let pair = [near, far].map(|ends| up[ends[lane % 64] as usize]);
                pairs[count % 64] = pair;
                count += usize::from((pair[0] != pair[1]) & (pair != last));
                last = pair;
            }
            pairs[..count].iter().for_each(|&pair| join(up, pair));
        }
        if self.anchors < self.far.len() || self.potts.has_fields() {
            resolve(up);
        }
        up
    }

    /// Draws the shift of the first vertex of each cluster, with the weight that the fields give the result.
    fn follow_fields<S: BatchSource>(
        &self,
        spins: &[u16],
        firsts: &[u32],
        shifts: &mut [u16],
        source: &mut S,
    ) {
        let q = self.potts.q();
        // The clusters in order, and for each first vertex the number of its own.
        let (mut clusters, mut numbers, mut count) = (vec![0; firsts.len()], vec![0; firsts.len()], 0);
        for (&first, u) in firsts.iter().zip(0..) {
            (clusters[count], numbers[u as usize]) = (u, count as u32);
            count += usize::from(first == u);
        }
        let (mut products, mut weights) = (vec![Product::one(); count * q], vec![S::Weight::zero(); q]);
        for &vertex in self.potts.graph().free() {
            if q > MANY_OPTIONS {
                progress::checkpoint();
            }
            let u = self.places[vertex] as usize;
            let own = &mut products[numbers[firsts[u] as usize] as usize * q..][..q];
            for (product, sum) in own.iter_mut().zip(usize::from(spins[u])..) {
                product.multiply(self.potts.field(vertex, sum.min(sum.wrapping_sub(q))));
            }
        }
        for (products, first) in products.chunks(q).zip(clusters) {
            Product::write_in_proportion(products, &mut weights);
            shifts[first as usize] = source.weighted(&weights) as u16;
        }
    }
}

/// Reads the spins at so many `eights` of `places`.
#[inline(always)]
fn gather(spins: &[u16], places: &[u32; 64], eights: usize, into: &mut [u16; 64]) {
    for (into, places) in into.as_chunks_mut::<8>().0.iter_mut().zip(places.as_chunks::<8>().0).take(eights) {
        into.iter_mut().zip(places).for_each(|(spin, &place)| *spin = spins[place as usize]);
    }
}

/// Points each vertex straight at the one that its pointers lead to.
#[inline(always)]
fn resolve(up: &mut [u32]) {
    for u in 0..up.len() {
        up[u] = up[up[u] as usize];
    }
}

/// The first vertex of the cluster of `u`. Most lie two steps up or less, which are taken without a branch.
#[inline(always)]
fn first(up: &mut [u32], u: u32) -> u32 {
    let mut top = up[up[u as usize] as usize];
    while up[top as usize] != top {
        let above = up[up[top as usize] as usize];
        (up[top as usize], top) = (above, above);
    }
    top
}

#[inline(always)]
fn join(up: &mut [u32], ends: [u32; 2]) {
    let [a, b] = [first(up, ends[0]), first(up, ends[1])];
    for u in [a, b, ends[0], ends[1]] {
        up[u as usize] = a.min(b);
    }
}

impl<W: Weight> SpinKernel<W> for Clusters {
    type Cell = u16;
    type Scratch = Labels;

    fn advance(
        &self,
        state: &mut Counted<u16>,
        labels: &mut Labels,
        source: &mut impl BatchSource<Weight = W>,
        steps: u64,
    ) {
        if labels.bonds.is_empty() {
            self.compare(&state.spins, &mut labels.bonds);
        }
        for _ in 0..steps {
            self.percolate(&mut labels.bonds, source);
            state.spin0 = self.shift(&mut state.spins, labels, source);
            state.agreeing = self.compare(&state.spins, &mut labels.bonds);
        }
    }

    fn place(&self, vertex: usize) -> usize {
        self.places[vertex] as usize
    }
}
