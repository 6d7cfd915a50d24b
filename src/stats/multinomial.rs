//! Whether counts of independent draws fit a law.

use std::f64::consts::LN_2;

use statrs::function::gamma::ln_gamma;

use super::{binomial, least, ln_mean_exp, minimum};

/// The cell whose count is least likely, with ln of its own two-sided p-value.
pub(crate) fn worst_cell(counts: &[usize], law: &[f64]) -> (usize, f64) {
    let n = counts.iter().sum();
    let tails = counts.iter().zip(law).map(|(&count, &p)| binomial::ln_tail(n, p, count));
    least(tails.enumerate()).unwrap_or((0, 0.0))
}

/// ln of a p-value that sees both one bad cell and a small error spread over many.
pub(crate) fn ln_tail(counts: &[usize], law: &[f64]) -> f64 {
    let by_cell = worst_cell(counts, law).1 + (law.len() as f64).ln();
    minimum([0.0, LN_2 + by_cell, LN_2 - ln_likelihood_ratio(counts, law)])
}

/// The likelihood of the counts under Dirichlet priors centred on `law`, from loose to tight, against
/// that under `law` itself. The ratio has mean 1, so by Markov's inequality its inverse is a p-value.
fn ln_likelihood_ratio(counts: &[usize], law: &[f64]) -> f64 {
    let n: usize = counts.iter().sum();
    // ln of a(a + 1)…(a + k − 1)/aᵏ.
    let rising = |a: f64, k: usize| match k {
        _ if k > 0 && a <= 0.0 => f64::INFINITY,
        0 | 1 => 0.0,
        _ => ln_gamma(a + k as f64) - ln_gamma(a + 1.0) - (k - 1) as f64 * a.ln(),
    };
    let ratios = [1.0 / 64.0, 1.0 / 16.0, 0.25, 1.0, 4.0].map(|tightness| {
        let mass = tightness * n as f64;
        counts.iter().zip(law).map(|(&k, p)| rising(mass * p, k)).sum::<f64>() - rising(mass, n)
    });
    ln_mean_exp(&ratios)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likelihood_ratio_has_mean_one() {
        let (law, n) = ([0.2, 0.7, 0.1], 7);
        let mut mean = 0.0;
        for mut draws in 0..3usize.pow(n) {
            let (mut counts, mut chance) = ([0; 3], 1.0);
            for _ in 0..n {
                counts[draws % 3] += 1;
                chance *= law[draws % 3];
                draws /= 3;
            }
            mean += chance * ln_likelihood_ratio(&counts, &law).exp();
        }
        assert!((mean - 1.0).abs() < 1e-9, "{mean}");
    }

    #[test]
    fn one_bad_cell_and_a_spread_error_both_show() {
        let law = [0.01; 100];
        assert_eq!(ln_tail(&[1000; 100], &law), 0.0);
        let spread: Vec<_> = (0..100).map(|i| if i % 2 == 0 { 1060 } else { 940 }).collect();
        assert!(worst_cell(&spread, &law).1 > -5.0 && ln_tail(&spread, &law) < -50.0);
        let mut one = [1000; 100];
        one[17] = 750;
        let (cell, ln_p) = worst_cell(&one, &law);
        assert!(cell == 17 && (ln_tail(&one, &law) - ln_p - 200f64.ln()).abs() < 1e-9);
        assert_eq!(ln_tail(&[5, 1], &[1.0, 0.0]), f64::NEG_INFINITY);
        assert_eq!(ln_tail(&[0, 0], &[0.5, 0.5]), 0.0);
    }
}
