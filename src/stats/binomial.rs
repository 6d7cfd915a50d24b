//! Exact tails of the number X of successes in n trials of chance p.

use statrs::function::factorial::ln_binomial;

/// ln P(X ≥ k).
#[cfg(test)]
pub(crate) fn ln_upper_tail(n: usize, p: f64, k: usize) -> f64 {
    let p = p.clamp(0.0, 1.0);
    ln_at_least(n, [p.ln(), (-p).ln_1p()], k)
}

/// ln P(X ≤ k).
pub(crate) fn ln_lower_tail(n: usize, p: f64, k: usize) -> f64 {
    let p = p.clamp(0.0, 1.0);
    ln_at_least(n, [(-p).ln_1p(), p.ln()], n.saturating_sub(k))
}

/// ln of twice the smaller tail at k: a two-sided p-value.
#[cfg(test)]
pub(crate) fn ln_tail(n: usize, p: f64, k: usize) -> f64 {
    let ln_p = if k as f64 > n as f64 * p { ln_upper_tail(n, p, k) } else { ln_lower_tail(n, p, k) };
    (2f64.ln() + ln_p).clamp(f64::NEG_INFINITY, 0.0)
}

/// The chances come as logarithms, so that neither is recovered from the other.
fn ln_at_least(n: usize, [ln_yes, ln_no]: [f64; 2], k: usize) -> f64 {
    if ln_yes.is_nan() {
        return f64::NAN;
    }
    if k > n || (k > 0 && ln_yes == f64::NEG_INFINITY) {
        return f64::NEG_INFINITY;
    }
    if k == 0 || ln_no == f64::NEG_INFINITY {
        return 0.0;
    }
    // Terms fall away from the mean, so the sum always runs over the far side.
    let odds = (ln_yes - ln_no).exp();
    let ratio = |i: usize| odds * (n - i) as f64 / (i + 1) as f64;
    if ratio(k - 1) > 1.0 && ratio(k) > 1.0 {
        return (-ln_at_least(n, [ln_no, ln_yes], n - k + 1).exp()).ln_1p();
    }
    let (mut term, mut total) = (1.0, 1.0);
    for i in k..n {
        term *= ratio(i);
        total += term;
        if term < total * f64::EPSILON {
            break;
        }
    }
    ln_binomial(n as u64, k as u64) + k as f64 * ln_yes + (n - k) as f64 * ln_no + total.ln()
}

#[cfg(test)]
mod tests {
    use std::f64::consts::LN_2;

    use super::*;

    #[test]
    fn tails_match_pascals_triangle() {
        for p in [0.0, 1e-9, 0.03, 0.5, 0.77, 1.0] {
            let mut law = vec![1.0];
            for n in 0..30 {
                for k in 0..=n {
                    let (upper, lower): (f64, f64) = (law[k..].iter().sum(), law[..=k].iter().sum());
                    assert!((ln_upper_tail(n, p, k).exp() - upper).abs() <= 1e-10 * upper, "{n} {p} {k}");
                    assert!((ln_lower_tail(n, p, k).exp() - lower).abs() <= 1e-10 * lower, "{n} {p} {k}");
                    let both = (2.0 * upper.min(lower)).min(1.0);
                    assert!((ln_tail(n, p, k).exp() - both).abs() <= 1e-10 * both, "{n} {p} {k}");
                }
                assert_eq!(ln_upper_tail(n, p, n + 1), f64::NEG_INFINITY);
                law.push(0.0);
                (1..law.len()).rev().for_each(|k| law[k] = law[k] * (1.0 - p) + law[k - 1] * p);
                law[0] *= 1.0 - p;
            }
        }
    }

    #[test]
    fn far_tails_and_large_counts_stay_accurate() {
        assert!((ln_upper_tail(1_000_000, 0.5, 1_000_000) / (1e6 * LN_2) + 1.0).abs() < 1e-12);
        assert!((ln_lower_tail(10_000_001, 0.5, 5_000_000) + LN_2).abs() < 1e-6);
        assert!(ln_upper_tail(1_000_000, 0.5, 1000).abs() < 1e-12);
        assert!((ln_upper_tail(10, 1e-300, 1) - 1e-299f64.ln()).abs() < 1e-9);
    }
}
