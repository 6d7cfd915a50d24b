//! The least ratio of two quadratic forms.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::CLEAR_OF_UNDERFLOW;
use super::symmetric::jittered;

/// Directions with less than this share of their parts' variance are lost to rounding.
const ALMOST_NO_VARIANCE: f64 = 1e-11;
/// Far more QR steps than any matrix that converges takes. The cap only keeps one that does not from hanging.
const QR_STEPS: usize = 1 << 20;

/// The x that makes xᵀ·`form`·x least against xᵀ·`covariance`·x, if anything varies.
pub(crate) fn least_ratio(form: &DMatrix<f64>, covariance: &DMatrix<f64>) -> Option<DVector<f64>> {
    let usable = |&i: &usize| {
        covariance[(i, i)] > CLEAR_OF_UNDERFLOW && (covariance[(i, i)] + form[(i, i)]).is_finite()
    };
    let kept: Vec<_> = (0..form.nrows()).filter(usable).collect();
    let scale: Vec<_> = kept.iter().map(|&i| covariance[(i, i)].sqrt().recip()).collect();
    let standard = |matrix: &DMatrix<f64>| {
        DMatrix::from_fn(kept.len(), kept.len(), |i, j| matrix[(kept[i], kept[j])] * scale[i] * scale[j])
    };
    let solve = |matrix: DMatrix<f64>| {
        let attempt = |matrix: DMatrix<f64>| {
            let found = SymmetricEigen::try_new(matrix, f64::EPSILON, QR_STEPS)?;
            found.eigenvalues.iter().chain(&found.eigenvectors).all(|x| x.is_finite()).then_some(found)
        };
        let sound = !matrix.is_empty() && matrix.iter().all(|entry| entry.is_finite());
        // Noise is the last resort, as it would swamp the small entries of a graded matrix.
        sound.then(|| attempt(matrix.clone()).or_else(|| attempt(jittered(&matrix)))).flatten()
    };
    let axes = solve(standard(covariance))?;
    let varying =
        axes.eigenvectors.column_iter().zip(&axes.eigenvalues).filter(|axis| *axis.1 > ALMOST_NO_VARIANCE);
    let whitening =
        DMatrix::from_columns(&varying.map(|(axis, variance)| axis / variance.sqrt()).collect::<Vec<_>>());
    let modes = solve(whitening.transpose() * standard(form) * &whitening)?;
    let best = whitening * modes.eigenvectors.column(modes.eigenvalues.imin());
    let mut x = DVector::zeros(form.nrows());
    kept.iter().enumerate().for_each(|(i, &at)| x[at] = best[i] * scale[i]);
    Some(x)
}
