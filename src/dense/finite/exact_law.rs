//! The stationary law in fractions, which grow with every state that is eliminated.

use std::collections::BTreeMap;

use dashu::base::BitTest;

use crate::dense::Kernel;
use crate::numeric::{Rational, Weight};

/// The work that is left, in rough nanoseconds. It is judged by the sizes of the numbers, never by the clock.
pub(super) struct WorkLeft(u64);

impl WorkLeft {
    pub const UNLIMITED: Self = Self(u64::MAX);

    /// A tenth of a second, and for many states about what floating point would take.
    pub fn for_states(states: usize) -> Self {
        Self(100_000_000 + 50 * (states as u64).pow(2))
    }

    /// Pays for the operation that gave `result`.
    fn pay(&mut self, result: Rational) -> Option<Rational> {
        let words = (result.numerator().bit_len() + result.denominator().bit_len()) as u64 / 64;
        self.0 = self.0.checked_sub(300 + 300 * words + 5 * words * words)?;
        Some(result)
    }

    fn sum(&mut self, terms: impl IntoIterator<Item = Rational>) -> Option<Rational> {
        terms.into_iter().try_fold(Rational::ZERO, |total, term| self.pay(total + term))
    }
}

/// The law of the chain that moves from x in proportion to `rate(x, ·)`, unless the budget runs out.
///
/// `support` is 0 exactly where the rates are, and every state must reach `recurrent`.
pub(super) fn exact_law<W: Weight>(
    support: &Kernel<W>,
    rate: impl Fn(usize, usize) -> Rational,
    recurrent: usize,
    mut budget: WorkLeft,
) -> Option<Vec<Rational>> {
    let rates = Rates { support, rate };
    let weights =
        rates.balanced(recurrent, &mut budget).or_else(|| rates.eliminated(recurrent, &mut budget))?;
    // The weights are stationary in continuous time, where a state is left as fast as its rates add up.
    let mass = |(x, weight): (usize, Rational)| {
        let total = budget.sum(rates.moves(x).map(|y| (rates.rate)(x, y)))?;
        budget.pay(weight * total)
    };
    let masses = weights.into_iter().enumerate().map(mass).collect::<Option<Vec<_>>>()?;
    let total = budget.sum(masses.iter().cloned())?;
    masses.into_iter().map(|mass| budget.pay(mass / &total)).collect()
}

struct Rates<'a, W, F> {
    support: &'a Kernel<W>,
    rate: F,
}

impl<W: Weight, F: Fn(usize, usize) -> Rational> Rates<'_, W, F> {
    fn moves(&self, x: usize) -> impl Iterator<Item = usize> {
        (0..self.support.states()).filter(move |&y| !self.support.entry(x, y).is_zero())
    }

    /// The weights that detailed balance gives, if it holds. This is quadratic, not cubic.
    fn balanced(&self, start: usize, budget: &mut WorkLeft) -> Option<Vec<Rational>> {
        let mut weights = vec![Rational::ZERO; self.support.states()];
        weights[start] = Rational::ONE;
        let mut reached = vec![start];
        while let Some(x) = reached.pop() {
            for y in self.moves(x) {
                let back = Some((self.rate)(y, x)).filter(|back| !back.is_zero())?;
                let weight = budget.pay((self.rate)(x, y) / back * &weights[x])?;
                if weights[y].is_zero() {
                    weights[y] = weight;
                    reached.push(y);
                } else if weights[y] != weight {
                    return None;
                }
            }
        }
        Some(weights)
    }

    /// The stationary weights, by watching the chain on ever fewer states, down to `last`.
    fn eliminated(&self, last: usize, budget: &mut WorkLeft) -> Option<Vec<Rational>> {
        let n = self.support.states();
        let swapped = |x: usize| {
            if x == last {
                0
            } else if x == 0 {
                last
            } else {
                x
            }
        };
        let row =
            |x: usize| self.moves(x).map(|y| Some((swapped(y), budget.pay((self.rate)(x, y))?))).collect();
        let mut rows: Vec<BTreeMap<_, _>> = (0..n).map(swapped).map(row).collect::<Option<_>>()?;
        for k in (1..n).rev() {
            let (earlier, rest) = rows.split_at_mut(k);
            let leaving = budget.sum(rest[0].range(..k).map(|(_, rate)| rate.clone()))?;
            for row in earlier {
                let Some(visits) = row.get(&k).map(|rate| rate / &leaving) else { continue };
                for (&y, onward) in rest[0].range(..k) {
                    let entry = row.entry(y).or_insert(Rational::ZERO);
                    *entry = budget.pay(&visits * onward + &*entry)?;
                }
                row.insert(k, visits);
            }
        }
        let mut weights = vec![Rational::ONE];
        for k in 1..n {
            let arrivals = weights.iter().zip(&rows).filter_map(|(weight, row)| Some(weight * row.get(&k)?));
            weights.push(budget.sum(arrivals)?);
        }
        weights.swap(0, last);
        Some(weights)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::ratio;

    #[test]
    fn detailed_balance_and_elimination_find_the_same_law() {
        let kernel =
            Kernel::from_entries(3, [5, 5, 0, 1, 6, 3, 0, 2, 8].map(|tenths| ratio(tenths, 10)).to_vec());
        let rates = Rates { support: &kernel, rate: |x, y| kernel.entry(x, y).clone() };
        let (expected, mut budget) = (vec![ratio(1, 5), ratio(1, 1), ratio(3, 2)], WorkLeft::UNLIMITED);
        assert_eq!(rates.balanced(1, &mut budget), Some(expected.clone()));
        assert_eq!(rates.eliminated(1, &mut budget), Some(expected));
        assert_eq!(rates.eliminated(1, &mut WorkLeft(1000)), None);
    }
}
