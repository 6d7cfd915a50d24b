//! Maxima and minima that keep a NaN.
//!
//! `f64::max` and `f64::min` drop one, and so turn a failed computation into a plausible number.

/// The larger of the two, or NaN if either is.
#[inline]
pub(crate) fn larger(a: f64, b: f64) -> f64 {
    if b > a || b.is_nan() { b } else { a }
}

/// The smaller of the two, or NaN if either is.
#[inline]
pub(crate) fn smaller(a: f64, b: f64) -> f64 {
    -larger(-a, -b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Wide;

    #[test]
    fn a_nan_on_either_side_is_kept() {
        assert_eq!(
            [larger(1.0, 2.0), larger(2.0, 1.0), smaller(1.0, 2.0), smaller(2.0, 1.0)],
            [2.0, 2.0, 1.0, 1.0]
        );
        for (a, b) in [(f64::NAN, 1.0), (1.0, f64::NAN), (f64::INFINITY, f64::NAN)] {
            assert!(larger(a, b).is_nan() && smaller(a, b).is_nan());
            assert!(Wide::from(a).max(b.into()).is_nan() && Wide::from(a).min(b.into()).is_nan());
        }
    }
}
