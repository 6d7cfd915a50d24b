//! What the operators have in common.

use std::fmt::Debug;

use crate::numeric::{GRAIN, Lanczos, Noise, Ritz, larger, sweep};
use crate::{Result, parallel};

/// Writes the image of its first argument to its second.
type Action<'a> = dyn FnMut(&[f64], &mut [f64]) + 'a;

/// The matrix √μ(x) P(x,y) / √μ(y), known by its action. It is symmetric if the chain is reversible.
pub(super) struct Operator<'a> {
    /// √μ, the eigenvector of the eigenvalue 1.
    pub amplitudes: Vec<f64>,
    pub apply: Box<Action<'a>>,
}

impl<'a> Operator<'a> {
    /// Takes ln μ up to a constant.
    pub fn new(log_weights: Vec<f64>, apply: impl FnMut(&[f64], &mut [f64]) + 'a) -> Self {
        Self { amplitudes: amplitudes(log_weights), apply: Box::new(apply) }
    }

    /// The spectral radius away from √μ, of a symmetric operator.
    pub fn second_eigenvalue(self, noise: Noise) -> Result<Ritz> {
        let top = &self.amplitudes;
        Lanczos { dimension: top.len(), deflated: Some(top), floor: 0.0, noise }.radius(self.apply)
    }
}

/// One way to apply a chain's kernel. It holds only a description until it is asked for its operator.
pub(super) trait Representation: Debug + Send + Sync {
    fn cost(&self) -> Cost;

    fn operator(&self) -> Result<Operator<'_>>;

    fn second_eigenvalue(&self, noise: Noise) -> Result<Ritz> {
        self.operator()?.second_eigenvalue(noise)
    }

    /// Whether a vector has an entry for each state. If not, the operator only has the chain's gap.
    fn is_on_states(&self) -> bool {
        true
    }

    /// Puts the entries of a vector in the order of the states' numbers.
    fn in_order(&self, vector: Vec<f64>) -> Vec<f64> {
        vector
    }
}

/// What a Lanczos run takes, judged by sizes alone.
///
/// The factors in each operator's formula are rough seconds for an entry or an operation. They choose among operators
/// with one spectrum and forecast the wait, so a poor one costs time, never truth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cost {
    pub bytes: f64,
    /// On two cores.
    pub seconds: f64,
}

impl Cost {
    /// Lanczos steps that SW tends to take.
    pub const SW_STEPS: f64 = 60.0;

    /// Likewise for a chain that moves one of so many `parts` a step, which squeezes its spectrum.
    pub fn local_steps(parts: f64) -> f64 {
        Self::SW_STEPS * parts.sqrt()
    }
}

/// Replaces each entry by a function of its index and value, on all cores.
pub(super) fn update(entries: &mut [f64], new: impl Fn(usize, f64) -> f64 + Sync) {
    sweep(entries, 0, &|i, entry| {
        *entry = new(i, *entry);
        []
    });
}

/// The vector of a function of each index and item, on all cores.
pub(super) fn entries<T: Copy + Sync>(items: &[T], entry: impl Fn(usize, T) -> f64 + Sync) -> Vec<f64> {
    let mut entries = vec![0.0; items.len()];
    update(&mut entries, |i, _| entry(i, items[i]));
    entries
}

/// √μ, from ln μ up to a constant. Weights that underflow beside the largest do no harm.
pub(super) fn amplitudes(mut log_weights: Vec<f64>) -> Vec<f64> {
    let largest = log_weights.iter().copied().fold(f64::MIN, larger);
    let [total] = sweep(&mut log_weights, 0, &|_, entry| {
        *entry = (0.5 * (*entry - largest)).exp();
        [*entry * *entry]
    });
    let scale = total.sqrt().recip();
    update(&mut log_weights, |_, amplitude| amplitude * scale);
    log_weights
}

/// Blends `x` into `y`. Each comes with the vertices of its axes, slowest first.
pub(super) fn transpose(
    q: usize,
    (x, from): (&[f64], &[usize]),
    (y, to): (&mut [f64], &[usize]),
    blend: impl Fn(f64, f64) -> f64 + Sync,
) {
    let offsets = |axes: &[usize]| {
        axes.iter().fold(vec![0], |offsets, axis| {
            let stride = q.pow(from.iter().rev().take_while(|&other| other != axis).count() as u32);
            offsets.iter().flat_map(|offset| (0..q).map(move |spin| offset + spin * stride)).collect()
        })
    };
    let (slow, fast) = to.split_at(to.len() / 2);
    let (slow, fast): (Vec<usize>, Vec<usize>) = (offsets(slow), offsets(fast));
    parallel::for_each_chunk(y, GRAIN.next_multiple_of(fast.len()), |first, y| {
        for (y, start) in y.chunks_mut(fast.len()).zip(&slow[first / fast.len()..]) {
            y.iter_mut().zip(&fast).for_each(|(entry, offset)| *entry = blend(*entry, x[start + offset]));
        }
    });
}
