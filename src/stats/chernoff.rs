//! Chernoff's bound, from an exact generating function.

use std::f64::consts::LN_2;

/// The largest |λ| tried, which keeps e^λ well inside a double.
const STEEPEST: f64 = 32.0;
/// Calls of the generating function.
const CALLS: usize = 5;

/// ln of a two-sided bound on the chance that `samples` independent copies of X sum to something as far
/// out as `total`. `ln_mgf(λ)` is ln E e^(λX), and is called at most five times.
///
/// Every λ gives a valid bound, so `mean` and `variance` only guide the search.
pub(crate) fn ln_tail(
    total: f64,
    samples: usize,
    mean: f64,
    variance: f64,
    ln_mgf: impl Fn(f64) -> f64,
) -> f64 {
    if [total, mean, variance].iter().any(|value| value.is_nan()) {
        return f64::NAN;
    }
    let deviation = total / samples as f64 - mean;
    if samples == 0 || deviation == 0.0 {
        return 0.0;
    }
    let exponent = |lambda: f64| samples as f64 * ln_mgf(lambda) - lambda * total;
    let mut lambda = (deviation / variance.abs()).clamp(-STEEPEST, STEEPEST);
    let mut best = exponent(lambda);
    // The exponent is convex and 0 at 0. It falls short of the Gaussian's, −n·λ·deviation/2, where the tail
    // is heavier, and then the best λ is smaller.
    let heavy = best > -0.5 * samples as f64 * lambda * deviation;
    for _ in 1..CALLS {
        lambda = (lambda * if heavy { 0.5 } else { 2.0 }).clamp(-STEEPEST, STEEPEST);
        match exponent(lambda) {
            next if next < best || next.is_nan() => best = next,
            _ => break,
        }
    }
    (LN_2 + best).clamp(f64::NEG_INFINITY, 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::binomial;

    #[test]
    fn a_gaussian_gets_its_known_exponent() {
        for total in [260.0, 140.0] {
            let ln_p = ln_tail(total, 100, 2.0, 3.0, |lambda| 2.0 * lambda + 1.5 * lambda * lambda);
            assert!((ln_p - (LN_2 - 6.0)).abs() < 1e-9);
        }
        assert_eq!(ln_tail(200.0, 100, 2.0, 0.0, |lambda| 2.0 * lambda), 0.0);
        assert!(ln_tail(201.0, 100, 2.0, 0.0, |lambda| 2.0 * lambda) < -30.0);
    }

    #[test]
    fn a_binomial_tail_is_bounded_and_not_by_much() {
        for (p, k) in (0..=200).flat_map(|k| [(0.02, k), (0.5, k), (0.9, k)]) {
            let ln_mgf = |lambda: f64| (p * lambda.exp_m1()).ln_1p();
            let (bound, exact) =
                (ln_tail(k as f64, 200, p, p * (1.0 - p), ln_mgf), binomial::ln_tail(200, p, k));
            assert!(exact <= bound + 1e-9 && bound <= 0.75 * exact + 3.0, "{p} {k}: {bound} {exact}");
        }
    }
}
