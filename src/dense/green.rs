//! 1 − λ₂ to full relative accuracy, however small.
//!
//! Its inverse is the *largest* eigenvalue of the chain's Green's function, which absolute errors do not
//! harm. That function comes from eliminating one state at a time in the network of conductances
//! μ(x)P(x,y), without a single subtraction. `docs/methods.md` gives the error analysis.

use super::Kernel;
use crate::numeric::{Interval, ROWS_A_TASK, Symmetric, Weight, Wide, larger, roundings, sum};
use crate::{parallel, progress};

/// Encloses 1 − λ₂ for a chain that is reversible under `law`.
pub(super) fn least_eigenvalue(kernel: &Kernel<Interval>, law: &[Interval]) -> Interval {
    let n = kernel.states();
    // The heaviest state is the ground, which keeps the projection below from cancelling.
    let ground =
        (0..n).reduce(|best, x| if law[x].upper() > law[best].upper() { x } else { best }).unwrap_or(0);
    let mut order: Vec<_> = (0..n).collect();
    order.swap(0, ground);
    let law: Vec<_> = order.iter().map(|&x| law[x]).collect();
    let mut input_error: f64 = 0.0;
    let mut conductance = |i: usize, j: usize| {
        let exact = law[i] * *kernel.entry(order[i], order[j]);
        input_error = larger(input_error, exact.relative_width());
        exact.upper()
    };
    let mut rows: Vec<Vec<Wide>> = (0..n).map(|i| (0..i).map(|j| conductance(i, j)).collect()).collect();

    // Eliminate from the last state down. Row k becomes the chances of its next state among those left.
    let mut degrees = vec![Wide::ZERO; n];
    for k in (1..n).rev() {
        progress::report(|| format!("a tiny gap: eliminating state {} of {n}", n - k));
        let (earlier, rest) = rows.split_at_mut(k);
        degrees[k] = sum(rest[0].iter().copied());
        if degrees[k].is_zero() {
            return Interval::zero();
        }
        let chances: Vec<_> = rest[0].iter().map(|&link| link / degrees[k]).collect();
        parallel::for_each_mut(earlier, ROWS_A_TASK, |j, row| {
            let link = rest[0][j];
            if !link.is_zero() {
                row.iter_mut().zip(&chances).for_each(|(entry, &chance)| *entry = *entry + link * chance);
            }
        });
        rest[0] = chances;
    }
    let mut green = vec![vec![Wide::ZERO; n]; n];
    for k in 1..n {
        progress::report(|| format!("a tiny gap: restoring state {k} of {n}"));
        let average =
            |values: &[Wide]| sum(rows[k].iter().zip(values).map(|(&chance, &value)| chance * value));
        let column = parallel::tabulate(k, ROWS_A_TASK, |j| average(&green[j]));
        (0..k).for_each(|j| (green[k][j], green[j][k]) = (column[j], column[j]));
        green[k][k] = Wide::ONE / degrees[k] + average(&column);
    }

    let around_one = |error: f64| Interval::around(Wide::ONE, error.into());
    let entry_error = around_one(roundings(n * (4 * n + 8)));
    let entry = |i: usize, j: usize| Interval::from(green[i][j]) * entry_error;
    let means: Vec<_> = (0..n).map(|i| sum((0..n).map(|j| entry(i, j) * law[j]))).collect();
    let mean = sum(means.iter().zip(&law).map(|(&mean, &mass)| mean * mass));
    let roots: Vec<_> = law.iter().map(|mass| mass.sqrt()).collect();
    let size = (0..n).map(|i| green[i][i] * law[i].upper()).fold(Wide::ZERO, Wide::max);
    let centred =
        Symmetric::new(n, size, |i, j| (entry(i, j) - means[i] - means[j] + mean) * roots[i] * roots[j]);
    around_one(roundings(n * (n + 4))) * around_one(1.01 * input_error) / centred.top().value
}
