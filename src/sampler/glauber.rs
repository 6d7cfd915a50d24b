//! Glauber dynamics on complete trees, by a table of every neighbourhood: one random word a step, and no
//! branch that depends on the spins.

use std::sync::Arc;

use rand::Rng;

use super::group::{Observation, ReplicaGroup};
use super::heap::{Heap, first_at};
use crate::model::{Boundary, Spin};
use crate::numeric::{Natural, Rational};
use crate::random::{Bulk, invert};

/// Entries of the largest table, which takes some 30 ms to fill.
const ENTRIES: usize = 1 << 18;

/// One spin in one neighbourhood.
#[derive(Clone, Copy, Debug)]
struct SpinEntry {
    /// The first 32 binary digits of the chance of this spin or a lower one.
    threshold: u32,
    /// What the vertex adds to the agreeing edges, and to the vertices with spin 0.
    counts: [u16; 2],
}

/// What the replicas share. A neighbourhood is a parent and d children, read as a number in base q + 1,
/// where the digit q stands for no vertex.
#[derive(Debug)]
pub(super) struct HeatBathTable {
    q: usize,
    arity: usize,
    height: usize,
    vertices: usize,
    /// Whole numbers in proportion to w^(−k), for k agreeing edges.
    weights: Vec<Natural>,
    entries: Vec<SpinEntry>,
    /// The spins under the leaves; only d of them if all leaves have the same.
    boundary: Vec<u8>,
}

impl HeatBathTable {
    /// The cells of a replica, unless the table or the tree is too large for this method.
    pub fn cells(heap: Heap, q: usize) -> Option<usize> {
        let entries = (q + 1).checked_pow(heap.arity as u32 + 1)?.checked_mul(q)?;
        let has_alike_levels = matches!(heap.tree.boundary(), Boundary::Free | Boundary::Mono);
        let cells = if has_alike_levels {
            heap.vertices.checked_add(heap.arity + 1)
        } else {
            heap.edges.checked_add(2)
        };
        cells.filter(|_| entries <= ENTRIES && u32::try_from(heap.vertices).is_ok())
    }

    pub fn new(heap: Heap, q: usize, cells: usize) -> Self {
        let (d, w) = (heap.arity, heap.model.coupling().w::<Rational>());
        let (top, bottom) = (Natural::try_from(w.numerator().clone()).unwrap_or_default(), w.denominator());
        let weights = (0..=d + 1).map(|k| top.pow(d + 1 - k) * bottom.pow(k)).collect();
        let positions = cells - heap.vertices - 1;
        let mut boundary: Vec<_> = heap.tree.pins(q, 0..positions).map(|spin| spin as u8).collect();
        boundary.resize(positions, q as u8);
        let (height, vertices) = (heap.height, heap.vertices);
        let mut table = Self { q, arity: d, height, vertices, weights, entries: Vec::new(), boundary };
        for neighbourhood in 0..(q + 1).pow(d as u32 + 1) {
            let (agreeing, sums) = table.law(neighbourhood);
            table.entries.extend(agreeing.iter().zip(&sums).enumerate().map(|(spin, (&agreeing, sum))| {
                SpinEntry {
                    threshold: ((sum << 32) / &sums[q - 1]).try_into().unwrap_or(u32::MAX),
                    counts: [agreeing, (spin == 0).into()],
                }
            }));
        }
        table
    }

    /// For each spin, the neighbours that have it, and the weight of it and the lower spins together.
    fn law(&self, neighbourhood: usize) -> (Vec<u16>, Vec<Natural>) {
        let mut agreeing = vec![0; self.q + 1];
        (0..=self.arity).fold(neighbourhood, |rest, _| {
            agreeing[rest % (self.q + 1)] += 1;
            rest / (self.q + 1)
        });
        let sums = agreeing[..self.q].iter().scan(Natural::ZERO, |sum, &k| {
            *sum += &self.weights[usize::from(k)];
            Some(sum.clone())
        });
        let sums = sums.collect();
        (agreeing, sums)
    }

    /// The spin for a uniform number whose first 32 digits equal a threshold's: draws more until they decide.
    #[cold]
    fn break_tie(&self, neighbourhood: usize, digits: u32, rng: &mut impl Rng) -> Spin {
        let agreeing = self.law(neighbourhood).0;
        invert(agreeing[..self.q].iter().map(|&k| self.weights[usize::from(k)].clone().into()), digits, rng)
    }
}

/// One replica.
#[derive(Debug)]
pub(super) struct Glauber<R = Bulk> {
    table: Arc<HeatBathTable>,
    /// The root's missing parent, the vertices in order, and the table's boundary.
    cells: Vec<u8>,
    rng: R,
    agreeing: u64,
    spin0: u64,
}

impl<R: Rng + Send + Sync> Glauber<R> {
    pub fn new(table: Arc<HeatBathTable>, spins: &[Spin], rng: R) -> Self {
        let free = std::iter::once(&table.q).chain(spins).map(|&spin| spin as u8);
        let cells = free.chain(table.boundary.iter().copied()).collect();
        let mut counts = vec![0; 2 * (table.height + 1)];
        let mut replica = Self { table, cells, rng, agreeing: 0, spin0: 0 };
        replica.level_counts(&mut counts);
        let (spin0, agreeing) = counts.split_at(counts.len() / 2);
        (replica.spin0, replica.agreeing) = (spin0.iter().sum(), agreeing.iter().sum());
        replica
    }

    /// Takes d and q apart from the table, so that common ones can be constants.
    #[inline(always)]
    fn run(&mut self, d: usize, q: usize, steps: u64) {
        let (table, cells) = (&*self.table, &mut self.cells[..]);
        let (n, entries, mut counts) =
            (table.vertices as u32, &table.entries[..], [self.agreeing, self.spin0]);
        for _ in 0..steps {
            // Lemire's method on the low half of a word picks the vertex, and the high half picks its spin.
            let (u, digits) = loop {
                let word = self.rng.next_u64();
                let product = u64::from(word as u32) * u64::from(n);
                if product as u32 >= n || product as u32 >= n.wrapping_neg() % n {
                    break ((product >> 32) as usize, (word >> 32) as u32);
                }
            };
            let parent = usize::from(cells[u.div_ceil(d)]);
            let neighbourhood = children(cells, d, u)
                .iter()
                .fold(parent, |number, &child| number * (q + 1) + usize::from(child));
            let row = &entries[neighbourhood * q..][..q];
            let (mut new, mut tie) = (0, false);
            for entry in &row[..q - 1] {
                new += usize::from(entry.threshold < digits);
                tie |= entry.threshold == digits;
            }
            if tie {
                new = table.break_tie(neighbourhood, digits, &mut self.rng);
            }
            let old = usize::from(std::mem::replace(&mut cells[u + 1], new as u8));
            counts = std::array::from_fn(|i| {
                counts[i] + u64::from(row[new].counts[i]) - u64::from(row[old].counts[i])
            });
        }
        [self.agreeing, self.spin0] = counts;
    }
}

/// The cells under vertex `u`. Leaves whose own would lie past the end share the last d.
#[inline(always)]
fn children(cells: &[u8], d: usize, u: usize) -> &[u8] {
    &cells[(d * u + 2).min(cells.len() - d)..][..d]
}

impl<R: Rng + Send + Sync> ReplicaGroup for Glauber<R> {
    fn advance(&mut self, steps: u64) {
        match (self.table.arity, self.table.q) {
            (2, 2) => self.run(2, 2, steps),
            (2, q) => self.run(2, q, steps),
            (d, q) => self.run(d, q, steps),
        }
    }

    fn observe(&self, out: &mut [Observation]) {
        let root_spin = self.cells[1].into();
        out[0] = Observation::Spins { agreeing_edges: self.agreeing, spin0_vertices: self.spin0, root_spin };
    }

    fn level_counts(&self, out: &mut [u64]) {
        let (d, (spin0, agreeing)) = (self.table.arity, out.split_at_mut(self.table.height + 1));
        for depth in 0..=self.table.height {
            for u in first_at(d, depth)..first_at(d, depth + 1) {
                let spin = self.cells[u + 1];
                spin0[depth] += u64::from(spin == 0);
                agreeing[depth] +=
                    children(&self.cells, d, u).iter().filter(|&&child| child == spin).count() as u64;
            }
        }
    }

    fn free_spins(&self, _replica: usize) -> Option<Vec<Spin>> {
        Some(self.cells[1..=self.table.vertices].iter().map(|&spin| spin.into()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;
    use crate::numeric::{Weight, sum};
    use crate::sampler::start::with_pins;
    use crate::sampler::testing::Script;

    /// Just below and just above each exact threshold, the new spin is the one on that side.
    #[test]
    fn a_step_inverts_the_exact_conditional_law() {
        let shapes = [(1, 2, 3, 0.7), (2, 1, 2, 1.2), (2, 1, 3, 30.0), (3, 1, 2, 0.0), (2, 0, 10, 1.0)];
        for ((d, h, q, beta), boundary) in shapes.iter().flat_map(|&shape| {
            [Boundary::Free, Boundary::Mono, Boundary::Random(1)].map(|boundary| (shape, boundary))
        }) {
            let model = Model::tree(d, h, q, beta, boundary).unwrap();
            let (potts, heap) = (model.potts().unwrap(), Heap::of(&model).unwrap());
            let (n, w) = (heap.vertices, model.coupling().w::<Rational>());
            let table = Arc::new(HeatBathTable::new(heap, q, HeatBathTable::cells(heap, q).unwrap()));
            for (state, u) in
                potts.states().unwrap().flat_map(|state| (0..n).map(move |u| (state.clone(), u)))
            {
                let with = |spin: Spin| [&state[..u], &[spin], &state[u + 1..n]].concat();
                let weight = |spin: Spin| w.power(potts.disagreeing(&with_pins(potts.graph(), with(spin))));
                for below in 0..q - 1 {
                    let chance = sum((0..=below).map(weight)) / sum((0..q).map(weight));
                    let digits =
                        Natural::try_from((chance * Rational::from(Natural::ONE << 288)).floor()).unwrap();
                    for (digits, spin) in [(&digits - 1u8, below), (&digits + 1u8, below + 1)] {
                        let [first, rest @ ..] =
                            [256, 192, 128, 64, 0].map(|shift| (&digits >> shift) & u64::MAX);
                        let vertex = ((2 * u as u64 + 1) << 31) / n as u64;
                        let rng = Script::new([first << 32 | vertex].into_iter().chain(rest));
                        let mut replica = Glauber::new(table.clone(), &state[..n], rng);
                        replica.advance(1);
                        assert_eq!(replica.free_spins(0), Some(with(spin)), "{model}");
                    }
                }
            }
        }
    }

    #[test]
    fn the_draw_that_would_favour_a_vertex_is_rejected() {
        // 2³² is 1 more than a multiple of 3, and the draw 0 is the one too many.
        let model = Model::tree(2, 1, 2, 0.0, Boundary::Free).unwrap();
        let heap = Heap::of(&model).unwrap();
        let table = Arc::new(HeatBathTable::new(heap, 2, HeatBathTable::cells(heap, 2).unwrap()));
        let mut replica = Glauber::new(table, &[0; 3], Script::new([3 << 62, 3 << 62 | 0xaaaa_aaab]));
        replica.advance(1);
        assert_eq!(replica.free_spins(0), Some(vec![0, 0, 1]));
    }
}
