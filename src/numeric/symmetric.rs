//! Certified extreme eigenvalues of a symmetric matrix.

use nalgebra::{DMatrix, DVector, DVectorView};

use super::cholesky::{Cholesky, roundings};
use super::eigen::jittered;
use super::{Interval, Lanczos, Noise, ROWS_A_TASK, Weight, Wide, larger};
use crate::parallel;

/// Entries this much smaller than the unit count as error, which keeps slow subnormals out of the sums.
const NEGLIGIBLE: f64 = 1e-60;
/// The size past which Lanczos guesses the top eigenvalue sooner than a full, cubic solve.
const DIRECT_SIZE: usize = 400;
/// More than underflow can take from a quadratic form in a unit vector.
const UNDERFLOW: f64 = 1e-200;

/// A symmetric matrix, known to within `radius` of `unit`·`centre` in the spectral norm.
pub(crate) struct Symmetric {
    centre: DMatrix<f64>,
    radius: f64,
    unit: Wide,
}

/// The largest eigenvalue, and a unit vector near its eigenspace.
pub(crate) struct Top {
    pub value: Interval,
    pub vector: DVector<f64>,
}

impl Symmetric {
    /// Reads `entry(i, j)` for i ≥ j. `size` is about that of the largest entries.
    pub fn new(n: usize, size: Wide, entry: impl Fn(usize, usize) -> Interval + Sync) -> Self {
        let twos = if size.is_zero() { 0 } else { size.exponent() };
        let (mut centre, mut squares) = (DMatrix::zeros(n, n), vec![0.0; n]);
        let fill = |j: usize, column: &mut [f64]| {
            let squares = (j..n).map(|i| {
                let entry = entry(i, j);
                let [lower, upper] = [entry.lower(), entry.upper()].map(|end| end.shifted(-twos).to_f64());
                column[i] = Some((lower + upper) / 2.0).filter(|mid| mid.abs() > NEGLIGIBLE).unwrap_or(0.0);
                (larger(upper - column[i], column[i] - lower) + NEGLIGIBLE).powi(2)
            });
            squares.sum::<f64>()
        };
        let mut columns = Vec::from_iter(centre.as_mut_slice().chunks_mut(n).zip(&mut squares));
        parallel::for_each_mut(&mut columns, ROWS_A_TASK, |j, (column, squares)| **squares = fill(j, column));
        centre.fill_upper_triangle_with_lower_triangle();
        // The Frobenius norm bounds the spectral norm, and 2.02 covers both triangles and this sum's rounding.
        Self { centre, radius: (2.02 * squares.iter().sum::<f64>()).sqrt(), unit: Wide::ONE.shifted(twos) }
    }

    /// The matrix with its sign changed.
    pub fn negated(self) -> Self {
        Self { centre: -self.centre, ..self }
    }

    fn enclose(&self, centre: Interval) -> Interval {
        (centre + Interval::around(Wide::ZERO, self.radius.into())) * Interval::from(self.unit)
    }

    /// If `shift`·I − centre factors: the factor, and the bound on the centre's eigenvalues that it proves.
    fn ceiling(&self, shift: f64) -> Option<(Cholesky, Wide)> {
        let mut shifted = -&self.centre;
        (0..shifted.nrows()).for_each(|i| shifted[(i, i)] += shift);
        let diagonal_error = roundings(1) * shifted.diagonal().amax();
        let factor = Cholesky::new(shifted)?;
        let bound = Interval::from(shift) + Interval::from(factor.error()) + Interval::from(diagonal_error);
        Some((factor, bound.upper()))
    }

    /// An upper bound near `guess` on every eigenvalue, if the guess is high enough.
    pub fn bound_near(&self, guess: Wide) -> Option<Wide> {
        let (_, bound) = self.ceiling((guess / self.unit).to_f64())?;
        Some(self.enclose(bound.into()).upper())
    }

    /// Encloses the largest eigenvalue: from above by a factorisation, from below by a Rayleigh quotient.
    pub fn top(&self) -> Top {
        let n = self.centre.nrows();
        let mut vector = DVector::from_vec(Noise(0).vector(n));
        if !self.radius.is_finite() {
            return Top { value: Interval::everything(), vector };
        }
        // The guess only steers: a poor one costs width, never truth.
        let guess = self.guess();
        let least_margin =
            8.0 * f64::EPSILON * (n as f64).sqrt() * larger(self.centre.amax(), guess.abs()) + NEGLIGIBLE;
        let margins = std::iter::successors(Some(least_margin), |margin| Some(8.0 * margin)).take(100);
        let Some((factor, upper)) = margins.into_iter().find_map(|margin| self.ceiling(guess + margin))
        else {
            return Top { value: Interval::everything(), vector };
        };
        (0..3).for_each(|_| factor.inverse_iteration(&mut vector));

        let sizes = vector.abs();
        let spread: f64 =
            self.centre.column_iter().zip(&sizes).map(|(column, x)| column.abs().dot(&sizes) * x).sum();
        let within = |value: f64, error: f64| Interval::around(value.into(), error.into());
        let form = within(vector.dot(&(&self.centre * &vector)), roundings(2 * n + 2) * spread + UNDERFLOW);
        let rayleigh = form / within(vector.norm_squared(), roundings(n + 1));
        Top { value: self.enclose(Interval::new(rayleigh.lower(), upper)), vector }
    }

    fn guess(&self) -> f64 {
        let (n, size) = (self.centre.nrows(), self.centre.norm());
        // Shifted and scaled into [0, 2/3], the largest eigenvalue is the spectral radius.
        let apply = |x: &[f64], image: &mut [f64]| {
            parallel::for_each_mut(image, ROWS_A_TASK, |j, image| {
                *image = (self.centre.column(j).dot(&DVectorView::from(x)) / size + x[j]) / 3.0;
            });
        };
        let lanczos = Lanczos { dimension: n, deflated: None, floor: 0.0, noise: Noise(0) };
        let iterated = (n > DIRECT_SIZE && size > 0.0).then(|| lanczos.radius(apply).ok()).flatten();
        iterated.map_or_else(
            || jittered(&self.centre).symmetric_eigenvalues().iter().copied().fold(f64::NEG_INFINITY, larger),
            |ritz| (3.0 * ritz.radius - 1.0) * size,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::{Rational, ratio};

    /// Reflects a diagonal matrix in the vector (1, 2, …, n), which keeps its spectrum.
    fn with_spectrum(values: &[Rational]) -> Symmetric {
        let n = values.len();
        let norm = Rational::from((1..=n).map(|i| i * i).sum::<usize>());
        let mixed =
            (0..n).fold(Rational::ZERO, |total, k| total + &values[k] * Rational::from((k + 1) * (k + 1)));
        Symmetric::new(n, Wide::ONE, |i, j| {
            let outer = Rational::from(2 * (i + 1) * (j + 1)) / &norm;
            let own = if i == j { values[i].clone() } else { Rational::ZERO };
            Interval::from(&(own + outer * (ratio(2, 1) * &mixed / &norm - &values[i] - &values[j])))
        })
    }

    #[test]
    fn both_ends_are_enclosed_narrowly_even_when_repeated() {
        for n in [2, 3, 10, 70, 410] {
            let values: Vec<_> = (0..n).map(|i| ratio((i % 7).min(5) - 2, 3)).collect();
            let (most, least) = (values.iter().max().unwrap(), values.iter().min().unwrap());
            let matrix = with_spectrum(&values);
            let top = matrix.top().value;
            assert!(top.contains(most) && top.upper() - top.lower() < 1e-10.into(), "{top}");
            assert_eq!(matrix.bound_near(Wide::from(most) - Wide::from(1e-9)), None);
            assert!(matrix.negated().top().value.contains(&-least));
        }
    }

    #[test]
    fn matrices_of_rank_one_have_a_narrow_top() {
        for (n, light) in (10..70).flat_map(|n| [1.0, 1e-22, 1e-44].map(|light| (n, light))) {
            // A few heavy states among lighter ones, as in a cold chain's Green's function.
            let factor = |i: usize| Interval::from([0.7, 0.3 * light, -0.3 * light][i % 7 % 3]);
            let top = Symmetric::new(n, Wide::ONE, |i, j| factor(i) * factor(j)).top().value;
            let exact = crate::numeric::sum((0..n).map(|i| factor(i).square()));
            assert!(top.overlaps(&exact) && top.relative_width() < 1e-11, "{top} at {n}, {light}");
        }
    }

    #[test]
    fn an_undefined_entry_gives_no_bound() {
        let matrix = Symmetric::new(3, Wide::ONE, |i, j| if i + j == 3 { f64::NAN } else { 0.1 }.into());
        assert_eq!(matrix.top().value, Interval::everything());
        assert!(matrix.bound_near(Wide::ONE).is_none_or(|bound| !bound.is_finite()));
    }

    #[test]
    fn wide_entries_widen_the_enclosure() {
        let top = Symmetric::new(2, Wide::ONE, |_, _| Interval::new(0.25.into(), 0.5.into())).top().value;
        assert!(top.contains(&ratio(1, 2)) && top.contains(&ratio(1, 1)) && !top.contains(&ratio(2, 1)));
    }
}
