//! The stationary law in floating point, each mass to a certified relative accuracy.
//!
//! States are eliminated without a single subtraction (Grassmann, Taksar and Heyman). By the Markov chain
//! tree theorem a state's weight is a sum of products of k − 1 rates, so an elimination that leaves each rate
//! within 15 roundings moves no weight by more than 15(k − 1), however slow the chain.

use pulp::Arch;

use crate::dense::Kernel;
use crate::numeric::{Interval, Weight, Wide, roundings, sum};
use crate::{parallel, progress};

/// States eliminated together, so that their rows stay in the cache while every other row passes.
const PANEL: usize = 16;

/// A floating-point type to eliminate in.
trait Float: Weight + Copy + PartialOrd + From<f64> {
    /// A product above this has not underflowed.
    const LEAST: Self;
}

impl Float for f64 {
    const LEAST: Self = 1e-300;
}

impl Float for Wide {
    const LEAST: Self = Self::ZERO;
}

/// The sum of up to 2¹² terms within 12 roundings.
pub(super) fn pairwise_sum<W: Weight>(terms: &[W]) -> W {
    match terms.split_at(terms.len() / 2) {
        ([], rest) => sum(rest.iter().cloned()),
        (left, right) => pairwise_sum(left) + pairwise_sum(right),
    }
}

/// Encloses the law of the chain that moves from x in proportion to row x of `rates`, or to any row within one
/// rounding of it. Every state must reach `last`.
pub(super) fn enclosed_law(rates: &Kernel<f64>, last: usize) -> Vec<Interval> {
    let n = rates.states();
    // Doubles are many times faster, and only they can fail.
    let weights = weights::<f64>(rates, last).or_else(|| weights::<Wide>(rates, last)).unwrap_or_default();
    // Each size k costs 15(k − 1) roundings to eliminate and k + 14 to restore. The rates and their sums cost n + 14.
    let error = Interval::around(Wide::ONE, roundings(n * (8 * n + 32)).into());
    let mass = |(x, &weight): (usize, &Wide)| {
        Interval::from(weight * Wide::from(pairwise_sum(rates.row(x)))) * error
    };
    let masses: Vec<_> = weights.iter().enumerate().map(mass).collect();
    let total = sum(masses.iter().copied());
    masses.into_iter().map(|mass| mass / total).collect()
}

/// A state that has been eliminated.
struct Pivot<'a, F> {
    /// The chances of its next state among the earlier ones, so its own number is their count.
    chances: &'a [F],
    least_chance: F,
}

impl<F: Float> Pivot<'_, F> {
    /// Passes on what `row` sends to this state. Fails where a product could underflow.
    #[inline(always)]
    fn bypass(&self, row: &mut [F]) -> Option<()> {
        let link = row[self.chances.len()];
        if link.is_zero() {
            return Some(());
        }
        (link * self.least_chance > F::LEAST).then_some(())?;
        for (entry, &chance) in row.iter_mut().zip(self.chances) {
            *entry = *entry + link * chance;
        }
        Some(())
    }
}

/// The weights that the rates keep still in continuous time, unless `F` runs out of range.
fn weights<F: Float>(rates: &Kernel<f64>, last: usize) -> Option<Vec<Wide>> {
    let (n, arch) = (rates.states(), Arch::new());
    let mut order: Vec<_> = (0..n).collect();
    order.swap(0, last);
    let mut rows: Vec<Vec<F>> =
        parallel::map(order.iter(), |&x| order.iter().map(|&y| F::from(*rates.entry(x, y))).collect());
    let mut leaving = vec![F::one(); n];
    for end in (2..=n).rev().step_by(PANEL) {
        progress::report(|| format!("the stationary law: eliminating state {} of {n}", n - end + 1));
        let first = end.saturating_sub(PANEL).max(1);
        let (earlier, panel) = rows[..end].split_at_mut(first);
        let mut pivots: Vec<Pivot<F>> = Vec::new();
        for (k, row) in (first..end).zip(panel).rev() {
            pivots.iter().try_for_each(|pivot| pivot.bypass(row))?;
            leaving[k] = pairwise_sum(&row[..k]);
            row[..k].iter_mut().for_each(|rate| *rate = *rate / leaving[k]);
            let positive = row[..k].iter().copied().filter(|chance| !chance.is_zero());
            let least_chance =
                positive.fold(F::one(), |least, chance| if chance < least { chance } else { least });
            pivots.push(Pivot { chances: &row[..k], least_chance });
        }
        let bypass = |row: &mut Vec<F>| {
            arch.dispatch(
                #[inline(always)]
                || {
                    for pivot in &pivots {
                        pivot.bypass(row)?;
                    }
                    Some(())
                },
            )
        };
        let done = parallel::map(earlier.chunks_mut(PANEL), |rows| rows.iter_mut().try_for_each(&bypass));
        done.into_iter().collect::<Option<()>>()?;
    }
    // What flows into a state from the earlier ones flows out again.
    let (mut weights, mut inflow) = (Vec::with_capacity(n), vec![Wide::ZERO; n]);
    for (k, row) in rows.iter().enumerate() {
        let weight = if k == 0 { Wide::ONE } else { inflow[k] / leaving[k].approx() };
        (k + 1..n).for_each(|later| inflow[later] = inflow[later] + weight * row[later].approx());
        weights.push(weight);
    }
    weights.swap(0, last);
    Some(weights)
}

#[cfg(test)]
mod tests {
    use super::super::exact_law::{WorkLeft, exact_law};
    use super::*;
    use crate::random::{Seed, Source};

    #[test]
    fn enclosures_hold_the_exact_law_and_are_narrow() {
        let mut stream = Seed::new(0).stream();
        // The widest spread of exponents underflows in doubles.
        for (n, spread) in [(1, 1), (2, 1), (3, 1000), (9, 1000), (16, 1), (17, 60), (18, 4), (35, 2)] {
            let mut rate = |at: usize| match (at % n + 1) % n == at / n || stream.coin(&0.7) {
                true => (1 + stream.uniform(99)) as f64 / 128.0 * 0.5f64.powi(stream.uniform(spread) as i32),
                false => 0.0,
            };
            let rates = Kernel::from_entries(n, (0..n * n).map(&mut rate).collect());
            let fraction = |x, y| Wide::from(*rates.entry(x, y)).to_rational();
            let exact = exact_law(&rates, fraction, 0, WorkLeft::UNLIMITED).unwrap();
            let found = enclosed_law(&rates, n / 2);
            assert!(found.len() == n && found.iter().all(|mass| mass.relative_width() < 1e-11), "{n}");
            assert!(found.iter().zip(&exact).all(|(found, exact)| found.contains(exact)), "{n}");
        }
    }

    #[test]
    fn a_way_out_that_underflows_is_not_lost() {
        // State 1 gets back to 0 only through 2, by two moves of 1e-200 each.
        let rates = Kernel::from_entries(3, vec![0.0, 1.0, 0.0, 0.0, 1.0, 1e-200, 1e-200, 1.0, 0.0]);
        assert_eq!(weights::<f64>(&rates, 0), None);
        assert_eq!(format!("{:.6}", enclosed_law(&rates, 0)[0].value().unwrap()), "1.00000e-400");
    }
}
