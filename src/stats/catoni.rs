//! Catoni's test of a mean, which needs only the variance and yet has nearly Gaussian power.

use std::f64::consts::LN_2;

/// The −ln p at which the test is sharpest: about a run's budget, split over a few hundred tests.
const SHARPEST_AT: f64 = 20.0;

/// ln of a two-sided p-value for independent `samples` of the given mean and at most the given variance.
///
/// With ψ(x) = ln(1 + x + x²/2), made odd, e^(±ψ(λ(X − mean))) has mean at most 1 + λ²·variance/2.
pub(crate) fn ln_tail(samples: &[f64], mean: f64, variance: f64) -> f64 {
    if mean.is_nan() || variance.is_nan() {
        return f64::NAN;
    }
    if variance <= 0.0 || samples.is_empty() {
        return if samples.iter().all(|&x| x == mean) { 0.0 } else { f64::NEG_INFINITY };
    }
    let n = samples.len() as f64;
    let lambda = (2.0 * SHARPEST_AT / n).sqrt() / variance.sqrt();
    let psi = |x: f64| (x.abs() + x * x / 2.0).ln_1p().copysign(x);
    let total: f64 = samples.iter().map(|x| psi(lambda * (x - mean))).sum();
    (LN_2 + n * (SHARPEST_AT / n).ln_1p() - total.abs()).clamp(f64::NEG_INFINITY, 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::binomial;

    #[test]
    fn coins_are_never_rejected_more_often_than_the_exact_test_allows() {
        for (p, k) in (0..=500).flat_map(|k| [(0.001, k), (0.3, k)]) {
            let samples: Vec<_> = (0..500).map(|i| f64::from(i < k)).collect();
            assert!(ln_tail(&samples, p, p * (1.0 - p)) >= binomial::ln_tail(500, p, k) - 1e-9, "{p} {k}");
        }
    }

    #[test]
    fn a_shift_of_seven_standard_errors_shows_on_either_side() {
        let samples: Vec<_> = (0..10_000).map(|i| if i % 2 == 0 { 3.0 } else { 7.0 }).collect();
        for mean in [4.86, 5.14] {
            assert!((ln_tail(&samples, mean, 4.0) - (LN_2 + 20.0 - 7.0 * 40f64.sqrt())).abs() < 0.2);
        }
        assert_eq!(ln_tail(&samples, 5.0, 4.0), 0.0);
        assert_eq!([ln_tail(&[1.0], 1.0, 0.0), ln_tail(&[2.0], 1.0, 0.0)], [0.0, f64::NEG_INFINITY]);
    }
}
