//! SW as a product over the shifts.
//!
//! A step from σ to σ′ shifts each vertex by some k modulo q, and no cluster holds two shifts. So the entry of the
//! symmetrised kernel is a product, over the patches of σ and the k, of one table's entry for the vertices of that
//! patch that were shifted by k. A row is then a Kronecker product over the patches, and is never written out.

use super::patches::{Patch, Patches, STATES_A_TASK, bits};
use crate::matrix_free::bonds::Bonds;
use crate::matrix_free::operator::{Cost, Operator, Representation};
use crate::model::Spin;
use crate::numeric::{Lanczos, vectorised};
use crate::{Result, parallel, progress};

#[derive(Debug)]
pub(in crate::matrix_free) struct VertexSets(Patches);

impl VertexSets {
    pub fn new(bonds: &Bonds) -> Option<Self> {
        Patches::new(bonds).map(Self)
    }

    /// The shifts that need tables of their own.
    fn shifts(&self) -> usize {
        if self.0.bonds.is_symmetric() { 1 } else { self.0.bonds.q }
    }

    /// For each patch, the weight of the ways to split it into clusters that are all shifted by `shift`.
    fn table(&self, connecting: &[f64], spin: Spin, shift: usize) -> Vec<f64> {
        let (patches, q) = (&self.0, self.0.bonds.q);
        // The geometric mean of the chances that a cluster is shifted so, and that it is shifted back.
        let chance = |patch: Patch| {
            if patches.bonds.is_symmetric() {
                return 1.0 / q as f64;
            }
            let [[field, loose], [shifted_field, shifted_loose]] = [0, shift].map(|k| patches.logs(patch, k));
            let total: f64 = (0..q).map(|k| patches.logs(patch, k)[0].exp()).sum();
            let pinned = if shift == 0 { -loose.exp_m1() } else { 0.0 };
            (0.5 * (field + loose + shifted_field + shifted_loose)).exp() / total + pinned
        };
        let clusters =
            patches.tabulate(spin, |patch, _| match connecting[patches.index(patch, patch.members)] {
                0.0 => 0.0,
                weight => weight * chance(patch),
            });
        patches.tabulate(spin, |patch, table| {
            let (all, adjacency, at) =
                (patch.members, patches.adjacency(patch), |set| patches.index(patch, set));
            let first = adjacency.component(all);
            if first != all {
                return table[at(first)] * table[at(all ^ first)];
            }
            let mut sum = 0.0;
            adjacency.each_connected(all, |cluster| sum += clusters[at(cluster)] * table[at(all ^ cluster)]);
            sum
        })
    }

    /// For each state, the first one that has the same row and column.
    fn representatives(&self, states: usize) -> Vec<usize> {
        let (q, n) = (self.0.bonds.q, self.0.bonds.vertices);
        let renamed = |state: usize| {
            let mut seen = Vec::new();
            (0..n as u32).rev().map(|bit| state / q.pow(bit) % q).fold(0, |renamed, spin| {
                let name = seen.iter().position(|&known| known == spin).unwrap_or(seen.len());
                seen.extend((name == seen.len()).then_some(spin));
                q * renamed + name
            })
        };
        let mut representatives = Vec::from_iter(0..states);
        if self.0.bonds.is_symmetric() {
            parallel::for_each_mut(&mut representatives, STATES_A_TASK, |_, state| *state = renamed(*state));
        }
        representatives
    }
}

impl Representation for VertexSets {
    fn cost(&self) -> Cost {
        let Self(patches) = self;
        let (states, q, n) = (patches.bonds.states(), patches.bonds.q as f64, patches.bonds.vertices as i32);
        let renamings: f64 = (0..n.min(3)).map(|k| (q - f64::from(k)).max(1.0)).product();
        let entries = states * states / if patches.bonds.is_symmetric() { q * renamings } else { 1.0 };
        // The seconds of an entry of the kernel, and of a table.
        let (entry, table) = match (patches.is_frustrated(), patches.bonds.q) {
            (true, _) => (2.4e-9, 1.5e-10 * 5f64.powi(n)),
            (false, 2) => (6e-11, 1e-9 * 3f64.powi(n)),
            (false, 3) => (1.5e-10, 1e-9 * 3f64.powi(n)),
            _ => (1e-9 * q.sqrt(), 1e-9 * 3f64.powi(n) + 1e-8 * q * 2f64.powi(n)),
        };
        let tables = (patches.spins() * self.shifts()) as f64;
        Cost {
            bytes: 8.0 * (tables + 2.5) * patches.len() as f64 + 8.0 * (Lanczos::VECTORS + 8.0) * states,
            seconds: 0.6 * Cost::SW_STEPS * (entries * entry + 2e-7 * states)
                + (tables + 1.0) * (table + 1e-4),
        }
    }

    fn operator(&self) -> Result<Operator<'_>> {
        let Self(patches) = self;
        let bonds = &patches.bonds;
        let connecting = patches.connecting_bonds(&patches.all_bonds());
        let of_spin = |spin| (0..self.shifts()).map(|shift| self.table(&connecting, spin, shift)).collect();
        let rows = UnscaledKernel { patches, tables: (0..patches.spins()).map(of_spin).collect() };

        // The odds of a bond stand for its chance over w, and each side of the step pays √w of that back.
        let inner = |number: usize, is_satisfied| match bonds.list[number] {
            bond if is_satisfied && bond.joins_free_vertices() => bond.strength,
            _ => 0.0,
        };
        let damping: Vec<_> =
            bonds.tabulate(inner, |_, _| 0.0).iter().map(|sum: &f64| (-0.5 * sum).exp()).collect();
        let representatives = self.representatives(damping.len());
        let distinct: Vec<_> = (0..damping.len()).filter(|&state| representatives[state] == state).collect();
        // A representative has spin 0 at the first vertex.
        let columns = damping.len() / if bonds.is_symmetric() { bonds.q } else { 1 };
        let apply = move |x: &[f64], y: &mut [f64]| {
            let mut merged = vec![0.0; columns];
            (0..x.len()).for_each(|state| merged[representatives[state]] += damping[state] * x[state]);
            let products = match bonds.q {
                2 if columns >= 8 => rows.times::<8>(&distinct, &merged),
                3 if columns >= 9 => rows.times::<9>(&distinct, &merged),
                _ => rows.times::<1>(&distinct, &merged),
            };
            distinct.iter().zip(products).for_each(|(&state, product)| y[state] = damping[state] * product);
            (0..y.len()).for_each(|state| y[state] = y[representatives[state]]);
        };
        Ok(Operator::new(bonds.log_weights(), apply))
    }
}

/// The kernel but for its factors √w.
struct UnscaledKernel<'a> {
    patches: &'a Patches,
    /// By spin, then by shift. Where all are alike there is one.
    tables: Vec<Vec<Vec<f64>>>,
}

/// Part of a row, on `L` columns side by side that differ in the spins of the last few vertices.
#[derive(Clone, Copy)]
struct RowTerm<const L: usize> {
    factors: [f64; L],
    /// What the part adds to the number of the group of columns.
    offset: usize,
}

/// Buffers that serve row after row.
#[derive(Default)]
struct Scratch<const L: usize> {
    patches: Vec<Patch>,
    inner: Vec<RowTerm<L>>,
    outer: Vec<RowTerm<L>>,
    next: Vec<RowTerm<L>>,
    /// For each shift and column, the place in that shift's table.
    places: Vec<[usize; L]>,
}

impl UnscaledKernel<'_> {
    /// The product of each of the `rows` with `x`, which may stop short at the columns with a first spin of 0.
    fn times<const L: usize>(&self, rows: &[usize], x: &[f64]) -> Vec<f64> {
        let product = |scratch: &mut Scratch<L>, state: usize| {
            progress::checkpoint();
            vectorised(
                #[inline(always)]
                || self.row_times(state, x.as_chunks().0, scratch),
            )
        };
        let mut products = vec![0.0; rows.len()];
        parallel::for_each_with(&mut products, STATES_A_TASK, |i, y, scratch| *y = product(scratch, rows[i]));
        products
    }

    #[inline(always)]
    fn row_times<const L: usize>(&self, state: usize, x: &[[f64; L]], scratch: &mut Scratch<L>) -> f64 {
        let Scratch { patches, inner, outer, next, places } = scratch;
        self.patches.split(state, patches);
        // The largest patch makes the inner loop, and the others together the outer one.
        patches.sort_unstable_by_key(|patch| patch.members.count_zeros());
        outer.clear();
        outer.push(RowTerm { factors: [1.0; L], offset: 0 });
        for &patch in &patches[1..] {
            self.terms(patch, x.len(), places, inner);
            next.clear();
            for (a, b) in outer.iter().flat_map(|a| inner.iter().map(move |b| (a, b))) {
                let factors = std::array::from_fn(|i| a.factors[i] * b.factors[i]);
                next.push(RowTerm { factors, offset: a.offset + b.offset });
            }
            std::mem::swap(outer, next);
        }
        self.terms(patches[0], x.len(), places, inner);

        let mut totals = [0.0; L];
        let (groups, rest) = outer.as_chunks::<4>();
        for group in groups {
            add_products(&mut totals, group, inner, x);
        }
        for &term in rest {
            add_products(&mut totals, &[term], inner, x);
        }
        totals.iter().sum()
    }

    /// Lists the factor of `patch` for each way to give it new spins that leads to one of so many `groups`.
    #[inline(always)]
    fn terms<const L: usize>(
        &self,
        patch: Patch,
        groups: usize,
        places: &mut Vec<[usize; L]>,
        terms: &mut Vec<RowTerm<L>>,
    ) {
        // L tells q, and so lets the compiler unroll the loops over it.
        let q = match L {
            8 => 2,
            9 => 3,
            _ => self.patches.bonds.q,
        };
        let tables = &self.tables[patch.spin % self.tables.len()];
        let shift_to = |bit: usize, spin: Spin| (spin + q - patch.spin_at(bit)) % q;
        let low = L.ilog(q) as usize;
        places.clear();
        places.resize(q, [0; L]);
        let places = &mut places[..q];
        // Each other member counts through the spins, like the wheel of an odometer.
        let (mut wheels, mut count) = ([Wheel::default(); 32], 0);
        for bit in bits(patch.members) {
            let step = self.patches.index(patch, 1 << bit);
            if bit < low {
                for i in 0..L {
                    places[shift_to(bit, (0..bit).fold(i, |rest, _| rest / q) % q)][i] += step;
                }
                continue;
            }
            let (shift, stride) = (shift_to(bit, 0), q.pow((bit - low) as u32));
            places[shift].iter_mut().for_each(|place| *place += step);
            wheels[count] = Wheel { spin: 0, shift, step, stride };
            count += usize::from(stride < groups);
        }
        terms.clear();
        let mut offset = 0;
        'terms: loop {
            let mut factors = [1.0; L];
            for (shift, places) in places.iter().enumerate() {
                let table = &tables[shift.min(tables.len() - 1)][..];
                (0..L).for_each(|i| factors[i] *= table[places[i]]);
            }
            terms.push(RowTerm { factors, offset });
            for wheel in &mut wheels[..count] {
                let shift = if wheel.shift + 1 == q { 0 } else { wheel.shift + 1 };
                places[wheel.shift].iter_mut().for_each(|place| *place -= wheel.step);
                places[shift].iter_mut().for_each(|place| *place += wheel.step);
                (wheel.shift, wheel.spin, offset) = (shift, wheel.spin + 1, offset + wheel.stride);
                if wheel.spin < q {
                    continue 'terms;
                }
                (wheel.spin, offset) = (0, offset - q * wheel.stride);
            }
            return;
        }
    }
}

/// A vertex's new spin and its shift, and what it counts in a table and among the groups of columns.
#[derive(Clone, Copy, Default)]
struct Wheel {
    spin: Spin,
    shift: usize,
    step: usize,
    stride: usize,
}

/// Adds the product of `x` with the Kronecker product of `outer` and `inner`. Sums for `N` outer terms run side by
/// side, so that none waits for its last addition.
#[inline(always)]
fn add_products<const L: usize, const N: usize>(
    totals: &mut [f64; L],
    outer: &[RowTerm<L>; N],
    inner: &[RowTerm<L>],
    x: &[[f64; L]],
) {
    let mut sums = [[0.0; L]; N];
    for term in inner {
        for (sums, outer) in sums.iter_mut().zip(outer) {
            let x = &x[outer.offset + term.offset];
            (0..L).for_each(|i| sums[i] += term.factors[i] * x[i]);
        }
    }
    for (sums, outer) in sums.iter().zip(outer) {
        (0..L).for_each(|i| totals[i] += outer.factors[i] * sums[i]);
    }
}
