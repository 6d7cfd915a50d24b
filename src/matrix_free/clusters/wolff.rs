//! Wolff's update: from each state, a sum over the connected sets of its satisfied bonds.
//!
//! Such a set is the cluster if it holds the first vertex, its kept bonds connect it, and those that leave it are
//! dropped.

use super::patches::{Patch, Patches, STATES_A_TASK, Set, bits, in_base};
use crate::matrix_free::bonds::Bonds;
use crate::matrix_free::operator::{Cost, Operator, Representation, amplitudes, entries};
use crate::numeric::Lanczos;
use crate::{Result, parallel, progress};

/// Lanczos steps that the chain tends to take.
const STEPS: f64 = 120.0;
/// Connected sets that are counted for a cost. Past that, all sets are taken to be connected.
const COUNTED_VERTICES: usize = 24;

#[derive(Debug)]
pub(in crate::matrix_free) struct Wolff {
    patches: Patches,
    /// About the number of pairs of a state and a set that can be its cluster.
    clusters: f64,
}

impl Wolff {
    pub fn new(bonds: &Bonds) -> Option<Self> {
        let (patches, n, q) = (Patches::new(bonds)?, bonds.vertices, bonds.q as f64);
        let mut counts = vec![0.0; n + 1];
        let mut clusters = q * (q + 1.0).powi(n as i32);
        if n <= COUNTED_VERTICES {
            let graph = patches.graph();
            (0..n).for_each(|lowest| {
                graph
                    .each_connected((1 << n) - (1 << lowest), |set| counts[set.count_ones() as usize] += 1.0);
            });
            clusters = counts.iter().rev().zip(1..).map(|(count, free)| count * q.powi(free)).sum();
        }
        // A frustrated set is connected under several patterns of spins.
        Some(Self { clusters: clusters * if patches.is_frustrated() { 2.0 } else { 1.0 }, patches })
    }

    /// Visits each set of `patch` that can be the cluster, with the weight of all bonds in the rest of the patch over
    /// that of all bonds in the whole. That makes the weight of the cluster's own bonds a chance.
    #[inline(always)]
    fn each_cluster(&self, patch: Patch, all_bonds: &[f64], mut visit: impl FnMut(Set, f64)) {
        let (adjacency, at) = (self.patches.adjacency(patch), |set| self.patches.index(patch, set));
        let scale = all_bonds[at(patch.members)].recip();
        for lowest in bits(patch.members) {
            adjacency.each_connected(patch.members >> lowest << lowest, |set| {
                visit(set, scale * all_bonds[at(patch.members ^ set)]);
            });
        }
    }

    /// The stationary mean of the number of free vertices in the cluster.
    pub fn mean_size(&self) -> f64 {
        let (patches, all_bonds) = (&self.patches, self.patches.all_bonds());
        let (connecting, roots) =
            (patches.connecting_bonds(&all_bonds), amplitudes(patches.bonds.log_weights()));
        let square = |state: usize, parts: &mut Vec<Patch>| {
            progress::checkpoint();
            let mut sum = 0.0;
            patches.split(state, parts);
            for &patch in &*parts {
                self.each_cluster(patch, &all_bonds, |set, rest| {
                    sum += rest * connecting[patches.index(patch, set)] * f64::from(set.count_ones().pow(2));
                });
            }
            roots[state] * roots[state] * sum
        };
        let mut squares = vec![0.0; roots.len()];
        parallel::for_each_with(&mut squares, STATES_A_TASK, |state, y, parts| *y = square(state, parts));
        squares.iter().sum::<f64>() / patches.bonds.vertices as f64
    }

    /// The shifts that need tables of their own.
    fn shifts(&self) -> usize {
        if self.patches.bonds.has_fields() { self.patches.bonds.q - 1 } else { 1 }
    }
}

impl Representation for Wolff {
    fn cost(&self) -> Cost {
        let (patches, bonds) = (&self.patches, &self.patches.bonds);
        let (q, n, tables) =
            (bonds.q as f64, bonds.vertices as f64, (patches.spins() * self.shifts()) as f64);
        let (each, table) = match patches.is_frustrated() {
            true => (1e-8, 1.5e-10 * 5f64.powf(n)),
            false => (1e-9 * q, 2e-9 * self.clusters + tables * 2e-8 * n * n.exp2()),
        };
        Cost {
            bytes: 8.0 * (tables + 3.5) * patches.len() as f64
                + 8.0 * (Lanczos::VECTORS + 2.0) * bonds.states(),
            seconds: STEPS * (each * self.clusters + 4e-8 * bonds.states()) + table + 1e-4 * tables,
        }
    }

    fn operator(&self) -> Result<Operator<'_>> {
        let (patches, all_bonds) = (&self.patches, self.patches.all_bonds());
        let (q, n, connecting) =
            (patches.bonds.q, patches.bonds.vertices, patches.connecting_bonds(&all_bonds));
        // The weight of a cluster's bonds, times the chances that it is picked, meets no pin, and takes this shift.
        let table = |spin, shift| {
            patches.tabulate(spin, |patch, _| match connecting[patches.index(patch, patch.members)] {
                0.0 => 0.0,
                weight => {
                    let [[field, loose], [shifted, _]] = [0, shift].map(|shift| patches.logs(patch, shift));
                    let picked = f64::from(patch.members.count_ones()) / (n * (q - 1)) as f64;
                    weight * picked * (loose + (shifted - field).min(0.0)).exp()
                }
            })
        };
        let of_spin = |spin| (1..=self.shifts()).map(|shift| table(spin, shift)).collect();
        let tables: Vec<Vec<_>> = (0..patches.spins()).map(of_spin).collect();
        let places = if q == 2 { Vec::new() } else { in_base(q, n) };

        let amplitudes = amplitudes(patches.bonds.log_weights());
        let roots = amplitudes.clone();
        let apply = move |x: &[f64], y: &mut [f64]| {
            let f = entries(x, |state, x| x / roots[state]);
            parallel::for_each_with(y, STATES_A_TASK, |state, y, parts| {
                progress::checkpoint();
                // Summing the changes of f leaves out the chance to stay.
                let (own, mut change) = (f[state], 0.0);
                patches.split(state, parts);
                for &patch in &*parts {
                    let tables = &tables[patch.spin % tables.len()];
                    if q == 2 {
                        let table = &tables[0];
                        self.each_cluster(patch, &all_bonds, |set, rest| {
                            change += rest * table[patches.index(patch, set)] * (f[state ^ set] - own);
                        });
                        continue;
                    }
                    self.each_cluster(patch, &all_bonds, |set, rest| {
                        let others = state - patch.spin * places[set];
                        for (spin, table) in
                            (patch.spin + 1..q).chain(0..patch.spin).zip(tables.iter().cycle())
                        {
                            change += rest * table[set] * (f[others + spin * places[set]] - own);
                        }
                    });
                }
                *y = roots[state] * (own + change);
            });
        };
        Ok(Operator { amplitudes, apply: Box::new(apply) })
    }
}
