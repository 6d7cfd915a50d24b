//! Tests that hold at every sample size, and the false-alarm budget that they share. Nothing here knows
//! of spins.
//!
//! Each test returns ln p, where p is at most α with a chance of at most α when nothing is wrong. A NaN
//! that goes in comes out, and [`Alpha::rejects`] it.

mod alpha;
pub(crate) mod bennett;
pub(crate) mod betting;
pub(crate) mod binomial;
pub(crate) mod catoni;
pub(crate) mod chernoff;
pub(crate) mod e_values;
pub(crate) mod multinomial;
pub(crate) mod series;

use statrs::distribution::{ContinuousCDF, StudentsT};

pub use alpha::Alpha;

/// How a bet stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bet {
    /// −ln of its wealth. That is ln of a p-value at any moment, even one that is chosen by the data.
    pub ln_tail: f64,
    /// About ln of the wealth that the best stake would have made. It is no evidence, and only says where to look.
    pub hindsight: f64,
}

/// The half-width, in standard errors, of Student's 95% interval. It is infinite with no degree of freedom.
pub(crate) fn student_95(degrees: usize) -> f64 {
    StudentsT::new(0.0, 1.0, degrees as f64).map_or(f64::INFINITY, |law| law.inverse_cdf(0.975))
}

/// The item with the least value, or one whose value is NaN: `min` and `total_cmp` would pass over that.
pub(crate) fn least<T>(items: impl IntoIterator<Item = (T, f64)>) -> Option<(T, f64)> {
    items.into_iter().reduce(|best, next| if next.1 < best.1 || next.1.is_nan() { next } else { best })
}

/// The least of `values`, or NaN if one is.
fn minimum(values: impl IntoIterator<Item = f64>) -> f64 {
    least(values.into_iter().map(|value| ((), value))).map_or(f64::INFINITY, |least| least.1)
}

/// ln of the mean of e^x over `logs`. A mean of e-values is an e-value.
fn ln_mean_exp(logs: &[f64]) -> f64 {
    let top = -minimum(logs.iter().map(|x| -x));
    match top.is_finite() {
        true => top + (logs.iter().map(|x| (x - top).exp()).sum::<f64>() / logs.len() as f64).ln(),
        false => top,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn students_interval_matches_its_closed_forms() {
        assert!((student_95(1) - (0.475 * std::f64::consts::PI).tan()).abs() < 1e-6);
        assert!((student_95(2) - 0.95 * (2.0f64 / (1.0 - 0.95 * 0.95)).sqrt()).abs() < 1e-6);
        assert!((student_95(100_000) - 1.96).abs() < 1e-3);
        assert_eq!(student_95(0), f64::INFINITY);
    }

    #[test]
    fn no_test_swallows_a_nan() {
        for nan in [f64::NAN, -f64::NAN] {
            let bets = |outcome, bound| {
                let mut wealth = betting::Wealth::default();
                wealth.settle(1.0, 5, 2.0);
                wealth.settle(outcome, 1, bound);
                [wealth.standing().ln_tail, wealth.detectable_drift(Alpha::RUN)]
            };
            let late = |lambda: f64| if lambda == 1.0 { 0.5 } else { nan };
            let results = [
                &bets(nan, 2.0)[..],
                &bets(1.0, nan),
                &[[nan, 0.5, 0.5], [0.5, nan, 0.5], [0.5, 0.5, nan]]
                    .map(|law| multinomial::standing(&[9, 0, 1], &law).ln_tail),
                &[multinomial::standing(&[0, 0], &[nan, 1.0]).ln_tail],
                &[0, 4, 5].map(|k| binomial::ln_upper_tail(4, nan, k)),
                &[0, 2, 4].map(|k| binomial::ln_tail(4, nan, k)),
                &[
                    catoni::ln_tail(&[nan], 0.0, 1.0),
                    catoni::ln_tail(&[], nan, 1.0),
                    catoni::ln_tail(&[], 0.0, nan),
                ],
                &[chernoff::ln_tail(10.0, 10, 0.0, 1.0, late), chernoff::ln_tail(0.0, 10, 0.0, nan, |_| 0.0)],
                &[
                    chernoff::ln_tail(nan, 10, 0.0, 1.0, |_| 0.0),
                    chernoff::ln_tail(0.0, 0, nan, 1.0, |_| 0.0),
                ],
                &[ln_mean_exp(&[nan, nan]), ln_mean_exp(&[nan, f64::INFINITY]), minimum([1.0, nan, 0.0])],
            ];
            assert!(results.concat().iter().all(|result| result.is_nan()), "{results:?}");
        }
    }

    #[test]
    fn a_mean_of_exponentials_does_not_overflow() {
        assert!((ln_mean_exp(&[1000.0, 1000.0 + 3f64.ln()]) - 1000.0 - 2f64.ln()).abs() < 1e-12);
        assert_eq!(ln_mean_exp(&[0.0, f64::INFINITY]), f64::INFINITY);
    }
}
