//! The least ratio of two quadratic forms.

use nalgebra::{DMatrix, DVector};

use super::{CLEAR_OF_UNDERFLOW, symmetric_eigen};

/// Directions with less than this share of their parts' variance are lost to rounding.
const ALMOST_NO_VARIANCE: f64 = 1e-11;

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
    let (variances, axes) = symmetric_eigen(&standard(covariance));
    let varying = axes.column_iter().zip(&variances).filter(|axis| *axis.1 > ALMOST_NO_VARIANCE);
    let varying = Vec::from_iter(varying.map(|(axis, variance)| axis / variance.sqrt()));
    let whitening = (!varying.is_empty()).then(|| DMatrix::from_columns(&varying))?;
    let (ratios, modes) = symmetric_eigen(&(whitening.transpose() * standard(form) * &whitening));
    let best = ratios[0].is_finite().then(|| whitening * modes.column(varying.len() - 1))?;
    let mut x = DVector::zeros(form.nrows());
    kept.iter().enumerate().for_each(|(i, &at)| x[at] = best[i] * scale[i]);
    Some(x)
}
