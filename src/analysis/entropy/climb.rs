//! Two ways uphill. Each returns the best value that it saw, with its point, so neither can overstate a maximum.

use nalgebra::{DMatrix, DVector};

/// A compass search, for a few numbers far from their best: each one's step doubles when it gains, and else turns
/// back and shrinks.
pub(super) fn compass<const N: usize>(
    mut point: [f64; N],
    mut steps: [f64; N],
    rounds: usize,
    value: impl Fn(&[f64; N]) -> f64,
) -> (f64, [f64; N]) {
    let mut best = value(&point);
    for i in (0..N).cycle().take(rounds * N) {
        let mut trial = point;
        trial[i] += steps[i];
        match value(&trial) {
            found if found > best => (best, point, steps[i]) = (found, trial, 2.0 * steps[i]),
            _ => steps[i] *= -0.6,
        }
    }
    (best, point)
}

/// BFGS on the logarithm of a positive value, by forward differences, for many numbers near their best. Each moves
/// in units of its `scales`.
pub(super) fn quasi_newton(
    start: &[f64],
    scales: &[f64],
    rounds: usize,
    value: impl Fn(&[f64]) -> f64,
) -> (f64, Vec<f64>) {
    const NUDGE: f64 = 1e-4;
    let n = start.len();
    let point = |x: &DVector<f64>| Vec::from_iter((0..n).map(|i| start[i] + scales[i] * x[i]));
    let gradient = |x: &DVector<f64>, here: f64| {
        DVector::from_fn(n, |i, _| {
            let mut nudged = point(x);
            nudged[i] += NUDGE * scales[i];
            // At the edge of the domain the value drops to 0, which is no slope.
            Some((value(&nudged) / here).ln() / NUDGE).filter(|slope| slope.is_finite()).unwrap_or(0.0)
        })
    };
    let (mut x, mut best, mut inverse) = (DVector::zeros(n), value(start), DMatrix::identity(n, n));
    let mut slope = gradient(&x, best);
    for _ in 0..rounds {
        let direction = &inverse * &slope;
        let mut trials = (0..8)
            .map(|shrinks| &direction * 0.3f64.powi(shrinks))
            .map(|step| (value(&point(&(&x + &step))), step));
        let Some((found, step)) = trials.find(|trial| trial.0 > best * (1.0 + 1e-7)) else { break };
        (best, x) = (found, x + &step);
        let next = gradient(&x, best);
        let change = std::mem::replace(&mut slope, next) - &slope;
        let (curvature, bent) = (step.dot(&change), &inverse * &change);
        if curvature > 0.0 {
            inverse += &step * step.transpose() * ((1.0 + change.dot(&bent) / curvature) / curvature)
                - (&bent * step.transpose() + &step * bent.transpose()) / curvature;
        }
    }
    (best, point(&x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_reach_the_top_of_a_ridge() {
        let ridge = |x: &[f64]| 3.0 / (1.0 + (x[0] - 1.0).powi(2) + 4.0 * (x[0] - x[1]).powi(2));
        let (by_compass, top) = compass([-2.0, 3.0], [1.0; 2], 100, |x| ridge(x));
        let (by_newton, other) = quasi_newton(&[0.5, 0.0], &[1.0; 2], 30, ridge);
        assert_eq!([by_compass, by_newton], [ridge(&top), ridge(&other)]);
        assert!(by_compass > 2.999 && by_newton > 2.999, "{by_compass}, {by_newton}");
    }
}
