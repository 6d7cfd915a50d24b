//! How far eigenvalues can move when a matrix N is changed by any E whose rows have a 1-norm of at most δ.
//!
//! Call a circle *clear* if δ‖(z − N)⁻¹‖ < 1 on it. No N + E has an eigenvalue there, so by continuity each has as many
//! inside as N has. For the resolvent, write N = Σ λ·v·w + R with the large eigenvalues in the sum. Each gives
//! ‖v‖‖w‖/|z − λ|, as in the Bauer-Fike theorem. The rest may be defective, and is bounded by its powers:
//! (z − R)⁻¹ = z⁻¹ Π (1 + (R/z)^(2^j)). All is in floating point.

use nalgebra::{Complex, ComplexField, DMatrix};

use super::larger;
use super::schur::Schur;
use crate::Result;

/// R has half the radius of the circles that matter, so its 64th power is lost in rounding beside them.
const SQUARINGS: usize = 7;

pub(crate) struct Pseudospectrum {
    /// The eigenvalues of N, by falling modulus.
    values: Vec<Complex<f64>>,
    /// ‖v‖‖w‖ for the large ones.
    conditions: Vec<f64>,
    /// The norm of the projection on the rest.
    projection: f64,
    /// ‖Rᵗ‖^(1/t) at t = 1, 2, 4, ….
    radii: Vec<f64>,
    delta: f64,
}

fn norm(matrix: &DMatrix<f64>) -> f64 {
    matrix.row_iter().map(|row| row.lp_norm(1)).fold(0.0, larger)
}

impl Pseudospectrum {
    /// Ready for the first `count` eigenvalues, of which there must be at least one.
    pub fn new(matrix: &DMatrix<f64>, delta: f64, count: usize) -> Result<Self> {
        let (n, form) = (matrix.nrows(), Schur::new(matrix, false)?);
        // The form is that of a matrix that is a few roundings away.
        let delta = delta + 16.0 * n as f64 * f64::EPSILON;
        let values = Vec::from_iter((0..n).map(|k| form.value(k)));
        let least = larger(values[count - 1].modulus() / 2.0, delta);
        let (mut rest, mut projection, mut conditions) =
            (matrix.clone(), DMatrix::identity(n, n), Vec::new());
        for (k, value) in values.iter().enumerate().take_while(|(_, value)| value.modulus() > least) {
            let (right, left) = (form.vector(k), form.left_vector(k));
            let term = &right * left.transpose() / left.dot(&right);
            conditions
                .push(term.row_iter().map(|row| row.iter().map(|it| it.modulus()).sum()).fold(0.0, larger));
            rest -= term.map(|entry| (entry * value).re);
            projection -= term.map(|entry| entry.re);
        }
        let (mut radii, mut log) = (Vec::new(), 0.0);
        for squarings in 0..SQUARINGS {
            let size = larger(norm(&rest), f64::MIN_POSITIVE);
            log += size.ln() / f64::from(1 << squarings);
            radii.push(log.exp());
            rest /= size;
            rest = &rest * &rest;
        }
        Ok(Self { values, conditions, projection: norm(&projection), radii, delta })
    }

    fn is_clear(&self, centre: Complex<f64>, radius: f64) -> bool {
        let each = self.values.iter().zip(&self.conditions);
        let large: f64 =
            each.map(|(value, condition)| condition / ((value - centre).modulus() - radius).abs()).sum();
        let least = (centre.modulus() - radius).abs();
        let powers =
            Vec::from_iter(self.radii.iter().zip(0..).map(|(radius, j)| (radius / least).powi(1 << j)));
        let (last, earlier) = (powers[SQUARINGS - 1], &powers[..SQUARINGS - 1]);
        let rest = earlier.iter().map(|power| 1.0 + power).product::<f64>() / (1.0 - last) / least;
        last < 1.0 && self.delta * (large + self.projection * rest) < 1.0
    }

    /// Nearly the least distance under `most` that `is_enough`, or else `most`.
    fn least(&self, most: f64, is_enough: impl Fn(f64) -> bool) -> f64 {
        let distances = std::iter::successors(Some(self.delta), |distance| Some(1.05 * distance));
        distances
            .take_while(|&distance| distance < most)
            .find(|&distance| is_enough(distance))
            .unwrap_or(most)
    }

    /// Bounds on the modulus of eigenvalue number `k` of any N + E that has none above 1.
    pub fn modulus(&self, k: usize) -> [f64; 2] {
        let (own, origin) = (self.values[k].modulus(), Complex::from(0.0));
        let down = self.least(own, |distance| self.is_clear(origin, own - distance));
        [own - down, own + self.least(1.0 - own, |distance| self.is_clear(origin, own + distance))]
    }

    /// A distance from eigenvalue number `k` within which each such N + E has one, and its k-th modulus too.
    pub fn error(&self, k: usize) -> f64 {
        let (own, [lower, upper]) = (self.values[k].modulus(), self.modulus(k));
        let moved =
            self.least(own + upper, |distance| distance < own && self.is_clear(self.values[k], distance));
        larger(moved, larger(own - lower, upper - own))
    }
}
