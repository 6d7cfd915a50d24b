//! The Schur form of a small real matrix, with its eigenvalues in order of falling modulus.

use nalgebra::{Complex, ComplexField, DMatrix, DVector, Hessenberg};

use super::{jittered, symmetric_eigen};
use crate::Result;
use crate::error::ensure;

/// QR steps that one eigenvalue may take.
const STEPS: usize = 300;
/// An entry of T, and a distance between eigenvalues, that rounding alone may cause in a matrix of norm about 1.
const ROUNDED_ENTRY: f64 = 1e-13;
const ROUNDED_DISTANCE: f64 = 1e-15;
/// Imaginary parts up to this are taken for rounding, which moves a double eigenvalue by some 1e-8.
const NEARLY_REAL: f64 = 1e-7;
/// The same for a sum of eigenvalues.
const NEARLY_REAL_SUM: f64 = 1e-6;

/// A matrix as Q T Qᴴ, with Q unitary and T upper triangular.
pub(super) struct Schur {
    pub q: DMatrix<Complex<f64>>,
    t: DMatrix<Complex<f64>>,
    is_symmetric: bool,
}

impl Schur {
    /// If the matrix `is_symmetric`, then Q is real and T diagonal.
    pub fn new(matrix: &DMatrix<f64>, is_symmetric: bool) -> Result<Self> {
        ensure!(
            matrix.iter().all(|entry| entry.is_finite()),
            Unsupported,
            "a matrix has a number that is not finite"
        );
        let (n, complex) = (matrix.nrows(), |real: DMatrix<f64>| real.map(Complex::from));
        if is_symmetric {
            let (eigenvalues, eigenvectors) = symmetric_eigen(matrix);
            let mut order = Vec::from_iter(0..n);
            order.sort_by(|&i, &j| eigenvalues[j].abs().total_cmp(&eigenvalues[i].abs()));
            let t = DMatrix::from_diagonal(&eigenvalues.select_rows(&order));
            return Ok(Self { q: complex(eigenvectors.select_columns(&order)), t: complex(t), is_symmetric });
        }
        let (q, t) = Hessenberg::new(jittered(matrix)).unpack();
        let mut form = Self { q: complex(q), t: complex(t), is_symmetric };
        form.triangulate(f64::EPSILON * matrix.norm())?;
        for end in 1..n {
            for k in (0..end).rev() {
                if form.value(k).modulus() >= form.value(k + 1).modulus() {
                    break;
                }
                // The eigenvector of the lower eigenvalue goes first, which swaps the two.
                form.rotate(k, form.t[(k, k + 1)], form.value(k + 1) - form.value(k));
                form.t[(k + 1, k)] = 0.0.into();
            }
        }
        Ok(form)
    }

    /// The QR algorithm with Wilkinson's shift, on a Hessenberg matrix.
    fn triangulate(&mut self, negligible: f64) -> Result<()> {
        for last in (1..self.t.nrows()).rev() {
            for step in 1.. {
                let first = (1..=last).rfind(|&k| self.t[(k, k - 1)].modulus() <= negligible).unwrap_or(0);
                if first > 0 {
                    self.t[(first, first - 1)] = 0.0.into();
                }
                if first == last {
                    break;
                }
                ensure!(step <= STEPS, Unsupported, "the QR algorithm did not converge");
                let (corner, below) = (self.value(last), self.t[(last, last - 1)]);
                let half = (self.value(last - 1) - corner) * 0.5;
                let root = ComplexField::sqrt(half * half + below * self.t[(last - 1, last)]);
                let nearer =
                    if (half + root).modulus() < (half - root).modulus() { half + root } else { half - root };
                // An odd shift now and then breaks the cycles that a permutation would cause.
                let shift = corner + if step % 10 == 0 { below * Complex::new(0.6, 0.4) } else { nearer };
                self.rotate(first, self.value(first) - shift, self.t[(first + 1, first)]);
                for k in first + 1..last {
                    self.rotate(k, self.t[(k, k - 1)], self.t[(k + 1, k - 1)]);
                    self.t[(k + 1, k - 1)] = 0.0.into();
                }
            }
        }
        Ok(())
    }

    /// Turns basis vectors k and k + 1 so that the first points along (x, y).
    fn rotate(&mut self, k: usize, x: Complex<f64>, y: Complex<f64>) {
        let (n, length) = (self.t.nrows(), x.modulus().hypot(y.modulus()));
        if length < f64::MIN_POSITIVE {
            return;
        }
        let (c, s) = (x / length, y / length);
        let t = self.t.as_mut_slice();
        for column in t.chunks_exact_mut(n).skip(k.saturating_sub(1)) {
            let (a, b) = (column[k], column[k + 1]);
            (column[k], column[k + 1]) = (c.conj() * a + s.conj() * b, c * b - s * a);
        }
        for matrix in [t, self.q.as_mut_slice()] {
            let (left, right) = matrix[k * n..].split_at_mut(n);
            left.iter_mut()
                .zip(right)
                .for_each(|(a, b)| (*a, *b) = (*a * c + *b * s, *b * c.conj() - *a * s.conj()));
        }
    }

    /// Eigenvalue number `k`.
    pub fn value(&self, k: usize) -> Complex<f64> {
        self.t[(k, k)]
    }

    /// A unit eigenvector for eigenvalue number `k`.
    pub fn vector(&self, k: usize) -> DVector<Complex<f64>> {
        &self.q * self.substitute(k, &mut (0..k).rev(), &|i, j| self.t[(i, j)])
    }

    /// Likewise for the transpose.
    pub fn left_vector(&self, k: usize) -> DVector<Complex<f64>> {
        (&self.q * self.substitute(k, &mut (k + 1..self.t.nrows()), &|i, j| self.t[(j, i)]).conjugate())
            .conjugate()
    }

    /// An eigenvector of T or its transpose, which has this `entry`, by substitution through these `rows`.
    fn substitute(
        &self,
        k: usize,
        rows: &mut dyn Iterator<Item = usize>,
        entry: &dyn Fn(usize, usize) -> Complex<f64>,
    ) -> DVector<Complex<f64>> {
        let mut y = DVector::zeros(self.t.nrows());
        y[k] = 1.0.into();
        for i in rows.filter(|_| !self.is_symmetric) {
            let coupling: Complex<f64> = (i.min(k)..=i.max(k)).map(|j| entry(i, j) * y[j]).sum();
            // Copies of one eigenvalue are coupled only by rounding, and get independent vectors.
            let distance =
                Some(self.value(k) - self.value(i)).filter(|distance| distance.modulus() > ROUNDED_DISTANCE);
            y[i] = if coupling.modulus() > ROUNDED_ENTRY {
                coupling / distance.unwrap_or(ROUNDED_DISTANCE.into())
            } else {
                0.0.into()
            };
            y.normalize_mut();
        }
        y
    }

    /// A real orthonormal basis of the span of the first `count` columns of Q. There is none if those split a
    /// conjugate pair.
    pub fn real_basis(&self, count: usize) -> Option<DMatrix<f64>> {
        let columns = self.q.columns(0, count);
        if self.is_symmetric {
            return Some(columns.map(|entry| entry.re));
        }
        if (0..count).map(|k| self.value(k).im).sum::<f64>().abs() > NEARLY_REAL_SUM {
            return None;
        }
        let projection = columns * columns.adjoint();
        projection.iter().all(|entry| entry.im.abs() <= NEARLY_REAL).then(|| {
            let (eigenvalues, eigenvectors) = symmetric_eigen(&projection.map(|entry| entry.re));
            eigenvectors
                .select_columns(&Vec::from_iter((0..eigenvalues.len()).filter(|&i| eigenvalues[i] > 0.5)))
        })
    }
}
