//! SW on any small graph, by sums over its sets of bonds. Bond e is bit e of a set.
//!
//! The symmetrised kernel is Bᵀ D B. B takes a state to each set A of its satisfied bonds that may be kept, with a
//! factor √p for each bond kept, √w for each one dropped, and the root of the state's weight in the fields. D divides
//! by the weight in the fields of all states that satisfy A.

use super::bonds::{Bonds, End};
use super::operator::{Cost, Operator, Representation, entries, update};
use crate::numeric::{GRAIN, Lanczos, larger, vectorised};
use crate::{Result, parallel, progress};

/// Stands for the number of components of a set that joins unequal pins.
const CONFLICT: u8 = u8::MAX;

/// For each set of at most 32 `edges`, its components without a pin. Vertices on no edge are not counted.
pub(super) fn component_counts(edges: &[[End; 2]]) -> Vec<u8> {
    /// Decides the last edge first. Each component is labelled by its greatest vertex, and pins come last.
    fn fill(counts: &mut [u8], edges: &[[usize; 2]], labels: &[u8; 64], free: u8, count: u8) {
        let Some((&[a, b], rest)) = edges.split_last() else { return counts[0] = count };
        let (closed, open) = counts.split_at_mut(counts.len() / 2);
        let (low, high) = (labels[a].min(labels[b]), labels[a].max(labels[b]));
        fill(closed, rest, labels, free, count);
        if low == high {
            open.copy_from_slice(closed);
        } else if low < free {
            fill(open, rest, &labels.map(|label| if label == low { high } else { label }), free, count - 1);
        }
    }
    let mut ends = edges.concat();
    ends.sort_unstable();
    ends.dedup();
    let free = ends.partition_point(|end| matches!(end, End::Free(_))) as u8;
    let edges: Vec<_> = edges.iter().map(|edge| edge.map(|end| ends.partition_point(|&e| e < end))).collect();
    let mut counts = vec![CONFLICT; 1 << edges.len()];
    fill(&mut counts, &edges, &std::array::from_fn(|vertex| vertex as u8), free, free);
    counts
}

/// A 2 × 2 matrix on the entries without and with one bond.
type Butterfly = [[f64; 2]; 2];

/// Applies the Kronecker product of `butterflies`, depth first so that most passes stay in cache.
fn transform(x: &mut [f64], butterflies: &[Butterfly]) {
    #[inline(always)]
    fn pass(without: &mut [f64], with: &mut [f64], [[a, b], [c, d]]: Butterfly) {
        without.iter_mut().zip(with).for_each(|(x, y)| (*x, *y) = (a * *x + b * *y, c * *x + d * *y));
    }
    #[inline(always)]
    fn passes(x: &mut [f64], half: usize, butterfly: Butterfly) {
        for pair in x.chunks_exact_mut(2 * half) {
            let (without, with) = pair.split_at_mut(half);
            pass(without, with, butterfly);
        }
    }
    match butterflies.split_last() {
        Some((&last, rest)) if x.len() > GRAIN => {
            progress::checkpoint();
            let (without, with) = x.split_at_mut(x.len() / 2);
            parallel::join(|| transform(without, rest), || transform(with, rest));
            parallel::for_each(without.chunks_mut(GRAIN).zip(with.chunks_mut(GRAIN)), |(x, y)| {
                pass(x, y, last)
            });
        }
        _ => vectorised(
            #[inline(always)]
            || {
                for (bond, &butterfly) in butterflies.iter().enumerate() {
                    // Short loops are quick only if the compiler knows their length.
                    match bond {
                        0 => passes(x, 1, butterfly),
                        1 => passes(x, 2, butterfly),
                        2 => passes(x, 4, butterfly),
                        3 => passes(x, 8, butterfly),
                        4 => passes(x, 16, butterfly),
                        _ => passes(x, 1 << bond, butterfly),
                    }
                }
            },
        ),
    }
}

/// The part of Bᵀ D B that acts on vectors over the sets of satisfied bonds.
#[derive(Debug)]
struct PercolationMatrix {
    keep: Vec<Butterfly>,
    restore: Vec<Butterfly>,
    /// D.
    shares: Vec<f64>,
}

impl PercolationMatrix {
    /// `weights` are those of the states that satisfy at least each set.
    fn new(bonds: &Bonds, mut weights: Vec<f64>) -> Self {
        let roots = |strength: f64| ((-0.5 * strength).exp(), (-(-strength).exp_m1()).sqrt());
        let (keep, restore) = (bonds.list.iter().map(|bond| roots(bond.strength)))
            .map(|(w, p)| ([[1.0, w], [0.0, p]], [[1.0, 0.0], [w, p]]))
            .unzip();
        update(&mut weights, |_, weight| if weight > 0.0 { weight.recip() } else { 0.0 });
        Self { keep, restore, shares: weights }
    }

    fn apply(&self, x: &mut [f64]) {
        transform(x, &self.keep);
        update(x, |set, entry| entry * self.shares[set]);
        transform(x, &self.restore);
    }
}

/// Seconds of one core for one step on this many bonds.
pub(super) fn step_seconds(bonds: f64) -> f64 {
    bonds.exp2() * (bonds + 10.0) * 3e-10
}

/// Bᵀ D B, on vectors over the states.
#[derive(Debug)]
pub(super) struct OnStates {
    percolation: PercolationMatrix,
    /// For each state, its satisfied bonds and the root of its weight in the fields.
    states: Vec<(usize, f64)>,
}

impl OnStates {
    pub fn new(bonds: &Bonds) -> Self {
        let satisfied = bonds.tabulate(|number, is_satisfied| usize::from(is_satisfied) << number, |_, _| 0);
        let fields = bonds.tabulate(|_, _| 0.0, |vertex, spin| bonds.field(vertex, spin));
        let states: Vec<_> =
            satisfied.into_iter().zip(fields.into_iter().map(|log: f64| (0.5 * log).exp())).collect();
        let mut weights = vec![0.0; 1 << bonds.list.len()];
        states.iter().for_each(|&(set, root)| weights[set] += root * root);
        transform(&mut weights, &vec![[[1.0, 1.0], [0.0, 1.0]]; bonds.list.len()]);
        Self { percolation: PercolationMatrix::new(bonds, weights), states }
    }

    pub fn states(&self) -> usize {
        self.states.len()
    }

    pub fn apply(&self, x: &mut [f64], buffer: &mut Vec<f64>) {
        buffer.clear();
        buffer.resize(self.percolation.shares.len(), 0.0);
        x.iter().zip(&self.states).for_each(|(entry, &(set, root))| buffer[set] += root * entry);
        self.percolation.apply(buffer);
        x.iter_mut().zip(&self.states).for_each(|(entry, &(set, root))| *entry = root * buffer[set]);
    }
}

/// SW on the states of any system with few bonds.
#[derive(Debug)]
pub(super) struct EdgeSets(Bonds);

impl EdgeSets {
    /// `None` where the weights in the fields would underflow.
    pub fn new(bonds: &Bonds) -> Option<Self> {
        (bonds.field_range() <= Bonds::WIDEST_RANGE).then(|| Self(bonds.clone()))
    }
}

impl Representation for EdgeSets {
    fn cost(&self) -> Cost {
        let (bonds, states) = (self.0.list.len() as f64, self.0.states());
        Cost {
            bytes: 16.0 * bonds.exp2() + 8.0 * (Lanczos::VECTORS + 2.0) * states,
            seconds: Cost::SW_STEPS * (step_seconds(bonds) / 2.0 + 6e-9 * states),
        }
    }

    fn operator(&self) -> Result<Operator<'_>> {
        let (sw, mut buffer) = (OnStates::new(&self.0), Vec::new());
        Ok(Operator::new(self.0.log_weights(), move |x, y| {
            y.copy_from_slice(x);
            sw.apply(y, &mut buffer);
        }))
    }
}

/// SW, and so `rc-sw`, at any q. States with the same satisfied bonds have equal rows, so they merge into one with no
/// loss of spectrum.
#[derive(Debug)]
pub(super) struct Merged(Bonds);

impl Merged {
    /// `None` unless the states that satisfy a set can be counted by its components.
    pub fn new(bonds: &Bonds) -> Option<Self> {
        (!bonds.has_fields() && !bonds.has_negative()).then(|| Self(bonds.clone()))
    }
}

impl Representation for Merged {
    fn cost(&self) -> Cost {
        let bonds = self.0.list.len() as f64;
        let bytes = 8.0 * (Lanczos::VECTORS + 2.0) * bonds.exp2();
        Cost { bytes, seconds: Cost::SW_STEPS * (step_seconds(bonds) + 4e-9 * bonds.exp2()) / 2.0 }
    }

    fn operator(&self) -> Result<Operator<'_>> {
        let (q, bonds) = (self.0.q as f64, &self.0.list);
        let edges: Vec<_> = bonds.iter().map(|bond| [End::Free(bond.from), bond.to]).collect();
        let at_least = |count: u8| if count == CONFLICT { 0.0 } else { q.powi(count.into()) };
        let mut merged = entries(&component_counts(&edges), |_, count| at_least(count));
        let percolation = PercolationMatrix::new(&self.0, merged.clone());
        // From the states that agree on at least a set to those that agree on just it, by Möbius inversion.
        // Every partial result is a count too, so doubles are exact up to 2⁵³ states.
        transform(&mut merged, &vec![[[1.0, -1.0], [0.0, 1.0]]; bonds.len()]);
        update(&mut merged, |_, states| larger(states, 0.0).sqrt());

        let mut log_weights = Vec::with_capacity(merged.len());
        log_weights.push(0.0);
        for bond in bonds {
            (0..log_weights.len()).for_each(|set| log_weights.push(log_weights[set] + bond.strength));
        }
        update(&mut log_weights, |set, log| log + 2.0 * merged[set].ln());
        Ok(Operator::new(log_weights, move |x, y| {
            update(y, |set, _| merged[set] * x[set]);
            percolation.apply(y);
            update(y, |set, entry| merged[set] * entry);
        }))
    }

    fn is_on_states(&self) -> bool {
        false
    }
}
