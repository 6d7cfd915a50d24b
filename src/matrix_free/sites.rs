//! Glauber dynamics and the scan, from √μ alone.
//!
//! The states that differ only at one vertex form a *fibre*. Redrawing that vertex projects each fibre of a vector
//! on the same fibre of √μ. Glauber dynamics is the mean of these projections, and the scan is their product.

use super::bonds::Bonds;
use super::operator::{Cost, Operator, Representation, amplitudes, update};
use crate::numeric::{GRAIN, Lanczos, vectorised};
use crate::{Result, parallel};

/// Fibres that are projected side by side.
const ABREAST: usize = 8;

#[derive(Debug)]
pub(super) struct SiteUpdates {
    bonds: Bonds,
    is_scan: bool,
}

impl SiteUpdates {
    /// `None` where μ would underflow.
    pub fn new(bonds: &Bonds, is_scan: bool) -> Option<Self> {
        (bonds.range() <= Bonds::WIDEST_RANGE).then(|| Self { bonds: bonds.clone(), is_scan })
    }
}

impl Representation for SiteUpdates {
    fn cost(&self) -> Cost {
        let (states, n) = (self.bonds.states(), self.bonds.vertices as f64);
        let steps = if self.is_scan { 3.0 * Cost::SW_STEPS } else { Cost::local_steps(n) };
        Cost {
            bytes: 8.0 * (Lanczos::VECTORS + 1.0) * states,
            seconds: steps * states * (n + 12.0) * 2.5e-10,
        }
    }

    fn operator(&self) -> Result<Operator<'_>> {
        let amplitudes = amplitudes(self.bonds.log_weights());
        let (roots, q, n) = (amplitudes.clone(), self.bonds.q, self.bonds.vertices as f64);
        let apply = move |x: &[f64], y: &mut [f64]| {
            if self.is_scan {
                y.copy_from_slice(x);
                each_site(q, Part { roots: &roots, source: None }, y);
            } else {
                y.fill(0.0);
                each_site(q, Part { roots: &roots, source: Some(x) }, y);
                update(y, |_, sum| sum / n);
            }
        };
        Ok(Operator { amplitudes, apply: Box::new(apply) })
    }
}

/// √μ on some states, and the vector whose projections are added up there. Without one, each is made in place.
#[derive(Clone, Copy)]
struct Part<'a> {
    roots: &'a [f64],
    source: Option<&'a [f64]>,
}

impl Part<'_> {
    #[inline(always)]
    fn from(self, state: usize) -> Self {
        Self { roots: &self.roots[state..], source: self.source.map(|x| &x[state..]) }
    }

    /// Projects `N` fibres that start side by side, and whose entries lie `stride` apart here and `y_stride` in `y`.
    #[inline(always)]
    fn project<const N: usize>(self, q: usize, stride: usize, y: &mut [f64], y_stride: usize) {
        let take =
            |entries: &[f64], at: usize| -> [f64; N] { entries[at..at + N].try_into().unwrap_or([0.0; N]) };
        let (mut dots, mut norms) = ([0.0; N], [0.0; N]);
        for spin in 0..q {
            let roots = take(self.roots, spin * stride);
            let x = self.source.map_or_else(|| take(y, spin * y_stride), |x| take(x, spin * stride));
            for i in 0..N {
                dots[i] += roots[i] * x[i];
                norms[i] += roots[i] * roots[i];
            }
        }
        let means: [f64; N] = std::array::from_fn(|i| dots[i] / norms[i]);
        for spin in 0..q {
            let (roots, y) = (take(self.roots, spin * stride), &mut y[spin * y_stride..][..N]);
            for i in 0..N {
                y[i] = roots[i] * means[i] + if self.source.is_some() { y[i] } else { 0.0 };
            }
        }
    }

    /// Likewise for any number of fibres.
    #[inline(always)]
    fn project_all(self, q: usize, fibres: usize, stride: usize, y: &mut [f64], y_stride: usize) {
        let whole = fibres - fibres % ABREAST;
        for i in (0..whole).step_by(ABREAST) {
            self.from(i).project::<ABREAST>(q, stride, &mut y[i..], y_stride);
        }
        for i in whole..fibres {
            self.from(i).project::<1>(q, stride, &mut y[i..], y_stride);
        }
    }
}

/// Takes the vertices from the last to the first, as a scan acts on functions. Depth first, most passes stay in cache.
fn each_site(q: usize, part: Part, y: &mut [f64]) {
    let stride = y.len() / q;
    if y.len() <= GRAIN || stride <= 1 {
        // With q known, the compiler unrolls a fibre.
        return vectorised(
            #[inline(always)]
            || if q == 2 { each_site_in_cache(2, part, y) } else { each_site_in_cache(q, part, y) },
        );
    }
    parallel::for_each_chunk(y, stride, |first, y| each_site(q, part.from(first), y));

    // A task takes the same stretch of each spin's part of `y`, and works on a copy in which they are adjacent.
    let width = (GRAIN / 4 / q).next_multiple_of(ABREAST).max(ABREAST);
    let mut tasks: Vec<_> = (0..stride.div_ceil(width)).map(|_| Vec::with_capacity(q)).collect();
    for y in y.chunks_mut(stride) {
        tasks.iter_mut().zip(y.chunks_mut(width)).for_each(|(task, stretch)| task.push(stretch));
    }
    parallel::for_each_with(&mut tasks, 1, |task, stretches, copy: &mut Vec<f64>| {
        let fibres = stretches[0].len();
        copy.clear();
        stretches.iter().for_each(|stretch| copy.extend_from_slice(stretch));
        vectorised(
            #[inline(always)]
            || part.from(task * width).project_all(q, fibres, stride, copy, fibres),
        );
        stretches.iter_mut().zip(copy.chunks(fibres)).for_each(|(stretch, new)| stretch.copy_from_slice(new));
    });
}

#[inline(always)]
fn each_site_in_cache(q: usize, part: Part, y: &mut [f64]) {
    let mut stride = 1;
    while stride < y.len() {
        for (block, y) in y.chunks_exact_mut(q * stride).enumerate() {
            part.from(block * q * stride).project_all(q, stride, stride, y, stride);
        }
        stride *= q;
    }
}
