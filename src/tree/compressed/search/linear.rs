//! Dense linear algebra in plain doubles. It only steers, so none of it needs an error bound.

use nalgebra::{DMatrix, DVector};

use crate::numeric::symmetric_eigen;

pub(super) type Matrix = DMatrix<f64>;

/// The matrix with these eigenvectors and eigenvalues.
pub(super) fn with_spectrum(values: &DVector<f64>, vectors: &Matrix) -> Matrix {
    vectors * Matrix::from_diagonal(values) * vectors.transpose()
}

/// The least that must be added to a symmetric matrix to make it positive semidefinite. Additions count for less
/// in the directions where the positive definite `room` is large.
pub(super) fn negative_part(matrix: &Matrix, room: &Matrix) -> Matrix {
    let (values, vectors) = symmetric_eigen(room);
    let [scale, inverse] =
        [1, -1].map(|power| with_spectrum(&values.map(|value| value.max(1e-4).powi(power)), &vectors));
    let (values, vectors) = symmetric_eigen(&(&inverse * matrix * &inverse));
    with_spectrum(&values.map(|value| (-value).max(0.0)), &(scale * vectors))
}

pub(super) fn side_by_side(parts: &[Matrix]) -> Matrix {
    let entries: Vec<_> = parts.iter().flatten().copied().collect();
    Matrix::from_vec(parts[0].nrows(), parts.iter().map(Matrix::ncols).sum(), entries)
}

/// The first `count` principal components of some columns: the left singular vectors, each times its singular
/// value. Those that rounding would hide are left out.
pub(super) fn principal(columns: &Matrix, count: usize) -> Matrix {
    let (squares, mixtures) = symmetric_eigen(&(columns.transpose() * columns));
    let kept = squares.iter().take(count).take_while(|&&square| square > 1e-14 * squares[0]).count();
    columns * mixtures.columns(0, kept)
}

/// `x` less its projection on some orthonormal columns.
pub(super) fn orthogonal_to(frame: &Matrix, x: &Matrix) -> Matrix {
    x - frame * (frame.transpose() * x)
}

/// A symmetric matrix with 0 in place of its action on some orthonormal columns.
pub(super) fn away_from(frame: &Matrix, matrix: &Matrix) -> Matrix {
    orthogonal_to(frame, &orthogonal_to(frame, matrix).transpose())
}

/// `matrix` plus a multiple of the identity.
pub(super) fn shifted(mut matrix: Matrix, shift: f64) -> Matrix {
    (0..matrix.nrows()).for_each(|i| matrix[(i, i)] += shift);
    matrix
}
