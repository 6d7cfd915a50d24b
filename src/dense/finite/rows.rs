//! Rows of doubles as users have them: computed in floating point, and perhaps saved to a few decimals.

use std::sync::OnceLock;

use super::elimination::pairwise_sum;
use super::rounding::Rounding;
use crate::dense::Kernel;
use crate::error::ensure;
use crate::numeric::{Interval, Rational, Wide, larger, ratio, roundings, sum};
use crate::{Result, parallel};

/// The share by which rows computed in doubles may miss a sum of 1, or detailed balance.
const ROUNDING: f64 = 1.0 / (1u64 << 40) as f64;
/// The fewest decimals to which rows may have been saved, unless a file shows it.
const DECIMALS: i32 = 8;
/// The largest denominator of a simple fraction.
const SIMPLE: f64 = 1e6;
/// Pairs of states that the search for balancing weights may look at, over all its passes: some seconds.
const BALANCING_WORK: usize = 1 << 28;

/// The chain that moves in proportion to each row of a matrix of doubles.
#[derive(Clone, Debug)]
pub(super) struct NormalisedRows {
    given: Kernel<f64>,
    sums: Vec<f64>,
    /// What the entries went through, if they show it or their file did.
    pub rounding: Option<Rounding>,
    kernel: OnceLock<Kernel<Rational>>,
}

impl NormalisedRows {
    pub fn new(given: Kernel<f64>, rounding: Option<Rounding>) -> Self {
        let sums = (0..given.states()).map(|x| pairwise_sum(given.row(x))).collect();
        let mut rows = Self { given, sums, rounding, kernel: OnceLock::new() };
        if rounding.is_none() && rows.miss() > ROUNDING {
            rows.rounding = Rounding::decimal(&rows.given).or(Some(Rounding::within(rows.miss())));
        }
        rows
    }

    /// Refuses rows that are no laws, even allowing for rounding to [`DECIMALS`] places.
    pub fn check(&self) -> Result<()> {
        let n = self.given.states();
        for (x, &total) in self.sums.iter().enumerate() {
            for &entry in self.given.row(x) {
                ensure!(entry.is_finite(), Invalid, "a row holds {entry}");
                ensure!(entry >= 0.0, Invalid, "row {x} has a negative entry");
            }
            ensure!(
                (total - 1.0).abs() <= n as f64 * (0.5 / 10f64.powi(DECIMALS) + f64::EPSILON) + ROUNDING,
                Invalid,
                "row {x} sums to {:.12}, further from 1 than rounding to {DECIMALS} decimals explains",
                Wide::from(total)
            );
        }
        Ok(())
    }

    /// The doubles themselves, whose rows need not sum to 1.
    pub fn given(&self) -> &Kernel<f64> {
        &self.given
    }

    /// The most by which a row misses a sum of 1.
    pub fn miss(&self) -> f64 {
        self.sums.iter().map(|total| (total - 1.0).abs()).fold(0.0, larger)
    }

    /// Whether they do, as nearly as doubles can be expected to.
    pub fn sum_to_one(&self) -> bool {
        self.miss() <= ROUNDING
    }

    /// A given entry, as the fraction that it stands for.
    pub fn fraction(&self, x: usize, y: usize) -> Rational {
        let entry = *self.given.entry(x, y);
        simple_fraction(entry).unwrap_or_else(|| Wide::from(entry).to_rational())
    }

    /// The chain in fractions.
    pub fn kernel(&self) -> &Kernel<Rational> {
        // Threads are kept out: one that waited here for them could be handed a task that asks again.
        self.kernel.get_or_init(|| {
            let n = self.given.states();
            let row = |x: usize| {
                let row: Vec<_> = (0..n).map(|y| self.fraction(x, y)).collect();
                let total = sum(row.iter().cloned());
                row.into_iter().map(move |entry| entry / &total)
            };
            Kernel::from_entries(n, (0..n).flat_map(row).collect())
        })
    }

    /// Encloses P(x, y): 1 rounding from the entry's fraction, 13 from the row's sum, and 1 from dividing.
    pub fn enclosed(&self, x: usize, y: usize) -> Interval {
        let chance = Wide::from(*self.given.entry(x, y)) / Wide::from(self.sums[x]);
        Interval::around(chance, chance * Wide::from(roundings(15)))
    }

    /// Notices rounding that left the sums at 1, from rows that balance under `law` only up to it.
    pub fn notice_imbalance(&mut self, law: &[Wide]) {
        if self.rounding.is_none() && self.unbalanced_pair(law).is_some() {
            let is_fine = |rounding: &Rounding| rounding.places().is_some_and(|places| places >= DECIMALS);
            let found = Rounding::decimal(&self.given).filter(is_fine);
            self.rounding = found.filter(|rounding| self.can_balance(law, rounding));
        }
    }

    /// A pair at which detailed balance fails, unless rounding explains every failure.
    pub fn irreversible(&self, law: &[Wide]) -> Option<(usize, usize)> {
        self.unbalanced_pair(law).filter(|_| !self.rounding.is_some_and(|it| self.can_balance(law, &it)))
    }

    /// How far P(x, y) may be from the chance that was meant: by rounding, and by the division by the row's sum.
    pub fn radius(&self, x: usize, y: usize) -> f64 {
        let entry = *self.given.entry(x, y);
        self.rounding
            .map_or(0.0, |rounding| rounding.radius(entry) + entry * (1.0 / self.sums[x] - 1.0).abs())
    }

    /// The most of that in one row, in sum.
    pub fn blur(&self) -> f64 {
        let n = self.given.states();
        parallel::map(0..n, |x| (0..n).map(|y| self.radius(x, y)).sum()).into_iter().fold(0.0, larger)
    }

    /// The law with each row's sum divided out, so that it weighs the entries as given.
    fn weights(&self, law: &[Wide]) -> Vec<Wide> {
        law.iter().zip(&self.sums).map(|(&mass, &total)| mass / Wide::from(total)).collect()
    }

    fn unbalanced_pair(&self, law: &[Wide]) -> Option<(usize, usize)> {
        let weights = self.weights(law);
        let flow = |x: usize, y: usize| weights[x] * Wide::from(*self.given.entry(x, y));
        // An entry that has underflowed is known only to a few of the least doubles.
        let (share, least) = (Wide::from(ROUNDING), Wide::from(2e-323));
        let balances = |x: usize, y: usize| {
            (flow(x, y) - flow(y, x)).abs() <= flow(x, y) * share + (weights[x] + weights[y]) * least
        };
        self.given.pairs().find(|&(x, y)| x < y && !balances(x, y))
    }

    /// Whether some weights near `law` balance some rows that round to these.
    ///
    /// Each pair of states limits the ratio of two weights, so this is Bellman-Ford: lower a weight that is
    /// too high, until none is. Weights that keep sinking show a cycle with a drift.
    fn can_balance(&self, law: &[Wide], rounding: &Rounding) -> bool {
        let (n, start, slack) =
            (self.given.states(), self.weights(law), self.given.map(|&it| rounding.radius(it)));
        let mut weights = start.clone();
        for pass in 0..(BALANCING_WORK / (n * n)).min(n + 1) {
            let mut settled = true;
            for x in (0..n).map(|x| if pass % 2 == 0 { x } else { n - 1 - x }) {
                for y in (0..n).filter(|&y| self.given.entry(x, y) > slack.entry(x, y)) {
                    let most = (self.given.entry(y, x) + slack.entry(y, x))
                        / (self.given.entry(x, y) - slack.entry(x, y));
                    if weights[x] > weights[y] * Wide::from(most) {
                        (weights[x], settled) = (weights[y] * Wide::from(most), false);
                    }
                }
                if weights[x] + weights[x] < start[x] {
                    return false;
                }
            }
            if settled {
                return true;
            }
        }
        false
    }

    /// How far the eigenvalues of any matrix that rounds to these rows are from those of `kernel`, which is
    /// reversible under `law`.
    ///
    /// Scaled by √law the kernel is symmetric. Any change E to a symmetric matrix moves its eigenvalues, suitably
    /// matched, by at most √2 times the Frobenius norm of E (Kahan, "Spectra of nearly Hermitian matrices").
    pub fn distance(&self, kernel: &Kernel<Interval>, law: &[Interval]) -> Wide {
        let n = self.given.states();
        let apart =
            |x, y| (self.enclosed(x, y) - kernel.entry(x, y)).magnitude() + Wide::from(self.radius(x, y));
        let row = |x: usize| sum((0..n).map(|y| Interval::from(apart(x, y)).square() * law[x] / law[y]));
        let squares = sum(parallel::map(0..n, row));
        (squares + squares).sqrt().upper()
    }
}

/// The simple fraction to which `value` is the nearest double, if there is one. It is so close that it must be a
/// convergent of the continued fraction.
fn simple_fraction(value: f64) -> Option<Rational> {
    let (mut rest, mut before, mut last) = (value, [0.0, 1.0], [1.0, 0.0]);
    loop {
        let whole = rest.floor();
        let [top, bottom] = [0, 1].map(|i| whole * last[i] + before[i]);
        (bottom <= SIMPLE).then_some(())?;
        if top / bottom == value {
            return Some(ratio(top as i64, bottom as u64));
        }
        (rest, before, last) = (1.0 / (rest - whole), last, [top, bottom]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn simple_fractions_are_recognised_and_their_neighbours_are_not(
            bottom in prop_oneof![1..100u64, 1..=1_000_000u64],
            share in 0.0..=1.0f64,
        ) {
            let top = (share * bottom as f64).round();
            let value = top / bottom as f64;
            prop_assert_eq!(simple_fraction(value), Some(ratio(top as i64, bottom)));
            prop_assert_eq!(simple_fraction(value.next_up()), None);
        }
    }
}
