//! Whether counts of independent draws fit a law, by likelihood ratios that may be read after any draw.

use std::f64::consts::LN_2;

use statrs::function::gamma::ln_gamma;

use super::{Bet, least, ln_mean_exp, minimum};

/// The priors weigh as much as 1, 4, 16, … draws, up to this many quadruplings.
const PRIORS: usize = 12;

/// ln of the likelihood ratio of the best chance against `p`, for these hits and misses.
fn surprise([hits, misses]: [usize; 2], p: f64) -> f64 {
    let n = (hits + misses) as f64;
    let term = |k: usize, p: f64| if k == 0 { 0.0 * p } else { k as f64 * (k as f64 / n / p).ln() };
    term(hits, p) + term(misses, 1.0 - p)
}

/// The most surprising of some events, each with its name, its hits and misses, and its chance. Each has an equal part
/// of the stake, and only that one's part is counted.
fn worst_event<T: Default>(events: impl Iterator<Item = (T, [usize; 2], f64)>) -> (T, Bet) {
    let mut count = 0.0f64;
    let worst =
        least(events.inspect(|_| count += 1.0).map(|(name, hits, p)| ((name, hits, p), -surprise(hits, p))));
    let ((name, hits, p), loss) = worst.unwrap_or_default();
    let ln_tail = count.max(1.0).ln() - ln_likelihood_ratio(&hits, &[p, 1.0 - p]);
    (name, Bet { ln_tail, hindsight: -loss - (2.0 * count.max(1.0)).ln() })
}

/// Of some named coins that should be fair, each with its heads and tails, the one that looks least so.
pub(crate) fn unfairest_coin<T: Default>(coins: impl Iterator<Item = (T, [usize; 2])>) -> (T, Bet) {
    worst_event(coins.map(|(name, sides)| (name, sides, 0.5)))
}

fn by_cell(counts: &[usize], law: &[f64]) -> (usize, Bet) {
    let n: usize = counts.iter().sum();
    worst_event(
        counts.iter().zip(law).enumerate().map(|(cell, (&k, &p))| (cell, [k, n - k], p.clamp(0.0, 1.0))),
    )
}

/// The cell whose count is least likely.
pub(crate) fn worst_cell(counts: &[usize], law: &[f64]) -> usize {
    by_cell(counts, law).0
}

/// Half of the stake is on one bad cell, and half on a small error spread over many.
pub(crate) fn standing(counts: &[usize], law: &[f64]) -> Bet {
    let (cell, spread) = (by_cell(counts, law).1, ln_likelihood_ratio(counts, law));
    Bet { ln_tail: LN_2 + minimum([cell.ln_tail, -spread]), hindsight: cell.hindsight.max(spread) }
}

/// The likelihood of the counts under Dirichlet priors centred on `law`, from loose to tight, against that under `law`
/// itself. Draw by draw, it is a martingale with mean 1.
fn ln_likelihood_ratio(counts: &[usize], law: &[f64]) -> f64 {
    let n: usize = counts.iter().sum();
    // ln of a(a + 1)…(a + k − 1)/aᵏ.
    let rising = |a: f64, k: usize| match k {
        _ if k > 0 && a <= 0.0 => f64::INFINITY,
        0 | 1 => 0.0 * a,
        _ => ln_gamma(a + k as f64) - ln_gamma(a + 1.0) - (k - 1) as f64 * a.ln(),
    };
    let ratios: [f64; PRIORS] = std::array::from_fn(|quadruplings| {
        let mass = f64::from(1 << (2 * quadruplings));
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
        assert!((mean - 1.0).abs() < 1e-7, "{mean}");
    }

    #[test]
    fn one_bad_cell_and_a_spread_error_both_show() {
        let (law, ln_tail) = ([0.01; 100], |counts: &[usize], law: &[f64]| standing(counts, law).ln_tail);
        assert!(ln_tail(&[1000; 100], &law) > 0.0 && ln_tail(&[0, 0], &[0.5, 0.5]) > 0.0);
        let spread: Vec<_> = (0..100).map(|i| if i % 2 == 0 { 1060 } else { 940 }).collect();
        assert!(by_cell(&spread, &law).1.ln_tail > 0.0 && ln_tail(&spread, &law) < -50.0);
        let mut one = [1000; 100];
        one[17] = 750;
        assert!(worst_cell(&one, &law) == 17 && ln_tail(&one, &law) < -22.0);
        assert_eq!(ln_tail(&[5, 1], &[1.0, 0.0]), f64::NEG_INFINITY);
    }
}
