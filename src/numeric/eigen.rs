//! Eigenvalues in plain doubles: nalgebra's solver, and the one place that makes up for its faults.

use nalgebra::{DMatrix, DVector};

use super::Noise;

/// Far more QR steps for each row than a matrix that converges takes.
const QR_STEPS: usize = 100;
/// Sweeps of Jacobi's rotations. Each squares what is left off the diagonal.
const SWEEPS: usize = 3;

/// The eigenvalues of a symmetric matrix from the largest down, and orthonormal eigenvectors as columns. The
/// eigenvalues are NaN if an entry is not finite.
///
/// nalgebra's vectors can lose half their digits, so Jacobi's rotations polish them.
pub(crate) fn symmetric_eigen(matrix: &DMatrix<f64>) -> (DVector<f64>, DMatrix<f64>) {
    let (n, is_sound) = (matrix.nrows(), !matrix.is_empty() && matrix.iter().all(|entry| entry.is_finite()));
    let Some(rough) =
        is_sound.then(|| jittered(matrix).try_symmetric_eigen(f64::EPSILON, QR_STEPS * n)).flatten()
    else {
        return (DVector::repeat(n, f64::NAN), DMatrix::identity(n, n));
    };
    let mut vectors = rough.eigenvectors;
    let mut form = vectors.transpose() * matrix * &vectors;
    form.fill_upper_triangle_with_lower_triangle();
    let negligible = f64::EPSILON * form.amax();
    for (i, j) in (0..SWEEPS).flat_map(|_| (0..n).flat_map(|i| (0..i).map(move |j| (i, j)))) {
        if form[(i, j)].abs() > negligible {
            let (sin, cos) = (0.5 * (2.0 * form[(i, j)] / (form[(i, i)] - form[(j, j)])).atan()).sin_cos();
            let turn = |matrix: &mut DMatrix<f64>, a: (usize, usize), b: (usize, usize)| {
                (matrix[a], matrix[b]) =
                    (cos * matrix[a] + sin * matrix[b], cos * matrix[b] - sin * matrix[a]);
            };
            (0..n).for_each(|k| turn(&mut vectors, (k, i), (k, j)));
            (0..n).for_each(|k| turn(&mut form, (k, i), (k, j)));
            (0..n).for_each(|k| turn(&mut form, (i, k), (j, k)));
        }
    }
    let mut order = Vec::from_iter(0..n);
    order.sort_by(|&i, &j| form[(j, j)].total_cmp(&form[(i, i)]));
    (form.diagonal().select_rows(&order), vectors.select_columns(&order))
}

/// A square matrix moved by less than one rounding of its largest entry in each row, and so made generic. nalgebra's
/// symmetric routines read only its lower triangle.
///
/// On a matrix that is nearly of low rank, each Householder step leaves a remainder some 1e-16 of the one before.
/// Their squares soon underflow, and nalgebra's eigenvalues come out NaN. Noise keeps the remainders up.
pub(crate) fn jittered(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    let n = matrix.nrows();
    let size = f64::EPSILON * matrix.amax() / (n as f64).sqrt();
    DMatrix::from_vec(n, n, Noise(1).vector(n * n)) * size + matrix
}
