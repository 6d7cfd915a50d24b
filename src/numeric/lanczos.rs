//! The spectral radius of a symmetric contraction that is known only by its action on vectors.
//!
//! The three-term recurrence runs without reorthogonalisation. Lost orthogonality only repeats Ritz values
//! that have converged, and we stop at the first.

use super::{Noise, dot, stretches, sweep};
use crate::error::ensure;
use crate::{Error, Result, limits, progress};

/// No residual below this is asked for: rounding could keep it from coming.
const LEAST_RESIDUAL: f64 = 1e-15;
/// The chance that a random start hides an eigenvalue above the floor.
const MISS: f64 = 1e-6;
/// The residual that is asked for, as a share of the gap.
const RELATIVE_RESIDUAL: f64 = 1e-10;
/// The same in fewer than `CHEAP_DIMENSION` dimensions, where more steps cost little.
const CHEAP_RELATIVE_RESIDUAL: f64 = 1e-13;
const CHEAP_DIMENSION: usize = 1 << 20;
/// Halvings that take [−2, 2] below the spacing of doubles near 1.
const BISECTIONS: usize = 56;

/// An estimate of the spectral radius from below.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Ritz {
    pub radius: f64,
    /// Some eigenvalue has a modulus within this of `radius`, rounding apart.
    pub residual: f64,
    pub iterations: usize,
}

/// One run of the Lanczos iteration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanczos<'a> {
    pub dimension: usize,
    /// A unit eigenvector to leave out.
    pub deflated: Option<&'a [f64]>,
    /// The run may end unconverged once it is clear that the radius is below this.
    pub floor: f64,
    pub noise: Noise,
}

impl Lanczos<'_> {
    /// Vectors that a run holds, the deflated one too.
    pub const VECTORS: f64 = 4.0;

    /// The largest modulus of an eigenvalue of the operator that `apply` writes to its second argument.
    pub fn radius(self, mut apply: impl FnMut(&[f64], &mut [f64])) -> Result<Ritz> {
        if self.dimension <= usize::from(self.deflated.is_some()) {
            return Ok(Ritz::default());
        }
        let known =
            |first: usize, len: usize| self.deflated.map_or(&[][..], |vector| &vector[first..][..len]);
        // Lanczos vectors are stored unscaled, beside their norms, which saves a pass.
        let (mut current, mut norm) = self.start();
        let (mut previous, mut previous_norm) = (vec![0.0; self.dimension], f64::INFINITY);
        let mut image = vec![0.0; self.dimension];
        let mut matrix = Tridiagonal::default();
        for iterations in 1..=limits::LANCZOS_ITERATIONS {
            apply(&current, &mut image);
            let (scale, back) = (norm.recip(), norm / previous_norm);
            let [along, leak, drift] = stretches(&mut previous, 0, &|first, next| {
                let (current, known) = (&current[first..][..next.len()], known(first, next.len()));
                next.iter_mut()
                    .zip(&image[first..])
                    .for_each(|(next, image)| *next = scale * image - back * *next);
                [scale * dot(current, next), dot(known, next), scale * dot(known, current)]
            });
            let alpha = along - leak * drift;
            let (along, leak) = (alpha * scale, leak - alpha * drift);
            let [square] = stretches(&mut previous, 0, &|first, next| {
                let known = known(first, next.len());
                next.iter_mut().zip(&current[first..]).for_each(|(next, current)| *next -= along * current);
                next.iter_mut().zip(known).for_each(|(next, known)| *next -= leak * known);
                [dot(next, next)]
            });
            std::mem::swap(&mut previous, &mut current);
            (previous_norm, norm) = (norm, square.sqrt());
            ensure!((alpha + norm).is_finite(), Unsupported, "Lanczos met a number that is not finite");
            matrix.0.push((alpha, norm));

            let ends = [matrix.clone(), matrix.negated()];
            let [top, bottom] = ends.each_ref().map(Tridiagonal::top);
            let [(radius, end), (other_radius, other_end)] = if top >= bottom {
                [(top, &ends[0]), (bottom, &ends[1])]
            } else {
                [(bottom, &ends[1]), (top, &ends[0])]
            };
            let (gap, residual) = (1.0 - radius, end.residual(radius));
            ensure!(
                gap >= limits::LANCZOS_GAP,
                TooLarge,
                "the gap is below {:e}, where Lanczos in doubles loses its digits",
                limits::LANCZOS_GAP
            );
            progress::report(|| format!("Lanczos step {iterations}: gap {gap:.9}, residual {residual:.1e}"));
            let unseen = MISS * MISS / self.dimension as f64;
            let settled = radius < self.floor && ends.iter().all(|end| end.mass_above(self.floor) < unseen);
            // The other end may be slower to converge, and still overtake this one.
            let is_ahead = || {
                other_end.residual(other_radius) <= self.tolerance(gap)
                    || other_end.mass_above(radius) < unseen
            };
            if settled || residual <= self.tolerance(gap) && is_ahead() {
                return Ok(Ritz { radius, residual, iterations });
            }
        }
        Err(Error::TooLarge(format!(
            "Lanczos did not converge in {} steps: the slowest modes lie too close together",
            limits::LANCZOS_ITERATIONS
        )))
    }

    /// The residual at which to stop. An eigenvalue at ε above the one found stays hidden with a chance of
    /// about residual/ε, and trees have many such near ties. So this is far below the error that is allowed,
    /// and further still where steps are cheap.
    fn tolerance(&self, gap: f64) -> f64 {
        let share =
            if self.dimension < CHEAP_DIMENSION { CHEAP_RELATIVE_RESIDUAL } else { RELATIVE_RESIDUAL };
        LEAST_RESIDUAL.max(gap * share)
    }

    /// A random vector orthogonal to the deflated one, and its norm.
    fn start(&self) -> (Vec<f64>, f64) {
        let known = |i: usize| self.deflated.map_or(0.0, |vector| vector[i]);
        let mut start = self.noise.vector(self.dimension);
        let [leak] = sweep(&mut start, 0, &|i, entry| [known(i) * *entry]);
        let [square] = sweep(&mut start, 0, &|i, entry| {
            *entry -= leak * known(i);
            [*entry * *entry]
        });
        (start, square.sqrt())
    }
}

/// The pairs (α, β) of the recurrence. The last β lies outside the matrix, and couples it to the next vector.
#[derive(Clone, Debug, Default)]
struct Tridiagonal(Vec<(f64, f64)>);

impl Tridiagonal {
    /// A matrix with the opposite spectrum.
    fn negated(&self) -> Self {
        Self(self.0.iter().map(|&(alpha, beta)| (-alpha, beta)).collect())
    }

    /// The pivots of `shift` − T, all positive exactly when `shift` is above the spectrum.
    fn pivots(&self, shift: f64) -> impl Iterator<Item = f64> {
        self.0.iter().scan(0.0, move |fill, &(alpha, beta)| {
            let pivot = shift - alpha - *fill;
            *fill = beta * beta / pivot;
            Some(pivot)
        })
    }

    /// The largest eigenvalue, by bisection, rounded up so that its pivots are positive.
    fn top(&self) -> f64 {
        let (mut low, mut high) = (-2.0, 2.0);
        for _ in 0..BISECTIONS {
            let middle = 0.5 * (low + high);
            *(if self.pivots(middle).all(|pivot| pivot > 0.0) { &mut high } else { &mut low }) = middle;
        }
        high
    }

    /// The residual of the Ritz pair at `top`: the last β times the last entry of the eigenvector. Inverse
    /// iteration adds only positive terms here, so even a tiny entry is accurate.
    fn residual(&self, top: f64) -> f64 {
        let pivots: Vec<_> = self.pivots(top).collect();
        let last = pivots.len() - 1;
        let mut vector = vec![0.0; last + 1];
        vector[0] = 1.0;
        for _ in 0..2 {
            (0..last).for_each(|k| vector[k + 1] += vector[k] * self.0[k].1 / pivots[k]);
            vector[last] /= pivots[last];
            (0..last).rev().for_each(|k| vector[k] = (vector[k] + self.0[k].1 * vector[k + 1]) / pivots[k]);
        }
        self.0[last].1 * vector[last] / vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt()
    }

    /// A bound on the squared length of the start's part in eigenvalues from `level` up, for a level above
    /// every Ritz value: 1/Σ pₖ(level)², with pₖ the Lanczos polynomials (Chebyshev-Markov-Stieltjes).
    fn mass_above(&self, level: f64) -> f64 {
        let values = self.pivots(level).zip(&self.0).scan(1.0, |value, (pivot, &(_, beta))| {
            *value *= pivot / beta;
            Some(*value * *value)
        });
        (1.0 + values.sum::<f64>()).recip()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs on a diagonal matrix whose first eigenvector is deflated.
    fn run(spectrum: &[f64], floor: f64) -> Result<Ritz> {
        let first: Vec<_> = (0..spectrum.len()).map(|i| f64::from(i == 0)).collect();
        Lanczos { dimension: spectrum.len(), deflated: Some(&first), floor, noise: Noise(0) }
            .radius(|x, y| (0..x.len()).for_each(|i| y[i] = spectrum[i] * x[i]))
    }

    /// `leading`, then 999 eigenvalues spread over [0, ½).
    fn with_bulk(leading: &[f64]) -> Vec<f64> {
        leading.iter().copied().chain((0..999).map(|i| f64::from(i) / 1998.0)).collect()
    }

    #[test]
    fn finds_the_largest_modulus() {
        for (spectrum, radius) in [
            (vec![1.0], 0.0),
            (vec![1.0, 0.3], 0.3),
            (vec![1.0, 0.0, 0.0, 0.0], 0.0),
            (vec![1.0, 0.1, -0.9], 0.9),
            (with_bulk(&[1.0, 0.6, 0.6, 0.6]), 0.6),
            (with_bulk(&[1.0, 0.6, -0.61]), 0.61),
            (with_bulk(&[1.0, 0.6, 0.6 - 1e-6]), 0.6),
            (with_bulk(&[1.0, 0.6, 0.6 - 1e-10]), 0.6),
            (with_bulk(&[1.0, 1.0 - 1e-6, 1.0 - 2e-6]), 1.0 - 1e-6),
        ] {
            let ritz = run(&spectrum, 0.0).unwrap();
            assert!((ritz.radius - radius).abs() <= ritz.residual + 2e-15, "{ritz:?} for {radius}");
            assert!(ritz.residual <= 1e-13 && ritz.iterations < 150, "{ritz:?}");
        }
    }

    #[test]
    fn a_crowded_end_overtakes_a_lone_eigenvalue_that_converged_first() {
        let crowd = (0..2000).map(|i| -0.900_01 + f64::from(i) * 1e-4);
        let spectrum: Vec<_> = [1.0, 0.9].into_iter().chain(crowd).collect();
        assert!((run(&spectrum, 0.0).unwrap().radius - 0.900_01).abs() < 1e-12);
    }

    #[test]
    fn residual_is_that_of_the_ritz_vector() {
        // [[0, 2/5], [2/5, 3/5]] has the eigenvalue 4/5 at (1, 2)/√5.
        let matrix = Tridiagonal(vec![(0.0, 0.4), (0.6, 0.1)]);
        assert!((matrix.top() - 0.8).abs() < 1e-15 && (matrix.negated().top() - 0.2).abs() < 1e-15);
        assert!((matrix.residual(matrix.top()) - 0.2 / 5f64.sqrt()).abs() < 1e-15);
        // At 1 the polynomials are 1, 5/2 and 6.
        assert!((matrix.mass_above(1.0) - 1.0 / 43.25).abs() < 1e-15);
    }

    #[test]
    fn a_floor_ends_the_run_only_if_nothing_is_above_it() {
        let bulk = with_bulk(&[1.0]);
        assert!(4 * run(&bulk, 0.6).unwrap().iterations < run(&bulk, 0.0).unwrap().iterations);
        for outlier in [0.6001, -0.6001] {
            assert!((run(&with_bulk(&[1.0, outlier]), 0.6).unwrap().radius - 0.6001).abs() < 1e-12);
        }
    }

    #[test]
    fn a_nan_is_named_and_not_taken_for_a_small_gap() {
        assert!(matches!(run(&with_bulk(&[1.0, f64::NAN]), 0.0), Err(Error::Unsupported(_))));
    }

    #[test]
    fn refuses_a_gap_that_doubles_cannot_resolve() {
        for second in [1.0, 1.0 - 1e-9] {
            assert!(matches!(run(&with_bulk(&[1.0, second]), 0.0), Err(Error::TooLarge(_))));
        }
    }
}
