//! Tests that hold at every sample size, and the false-alarm budget that they share. Nothing here knows
//! of spins.
//!
//! Each test returns ln p, where p is at most α with a chance of at most α when nothing is wrong.

mod alpha;
pub(crate) mod betting;
pub(crate) mod binomial;
pub(crate) mod catoni;
pub(crate) mod chernoff;
pub(crate) mod multinomial;

use statrs::distribution::{ContinuousCDF, StudentsT};

pub use alpha::Alpha;

/// The half-width, in standard errors, of Student's 95% interval. It is infinite with no degree of freedom.
pub(crate) fn student_95(degrees: usize) -> f64 {
    StudentsT::new(0.0, 1.0, degrees as f64).map_or(f64::INFINITY, |law| law.inverse_cdf(0.975))
}

/// ln of the mean of e^x over `logs`. A mean of e-values is an e-value.
fn ln_mean_exp(logs: &[f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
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
    fn a_mean_of_exponentials_does_not_overflow() {
        assert!((ln_mean_exp(&[1000.0, 1000.0 + 3f64.ln()]) - 1000.0 - 2f64.ln()).abs() < 1e-12);
        assert_eq!(ln_mean_exp(&[0.0, f64::INFINITY]), f64::INFINITY);
    }
}
