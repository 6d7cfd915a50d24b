//! Any small finite chain: its stationary law, gap and mixing time.

use std::fmt::Debug;
use std::hash::Hash;

use dashu::base::Abs;

use super::mixing::{Exactly, mixing_time};
use super::{Kernel, MixingTime};
use crate::chain::Step;
use crate::error::ensure;
use crate::numeric::{Interval, Rational, Wide, ratio, sum};
use crate::{Error, Result};

/// How far rows given as doubles may miss a sum of 1, or detailed balance, by rounding.
fn rounding() -> Rational {
    ratio(1, 1 << 40)
}

/// A chain of your own, from a [`Step`] or from plain rows, with its one stationary law.
///
/// ```
/// use swtree::{FiniteChain, ratio};
///
/// let chain = FiniteChain::from_rows([[0.999, 0.001], [0.001, 0.999]])?;
/// assert_eq!(chain.stationary(), [ratio(1, 2), ratio(1, 2)]);
/// assert!(chain.gap()?.contains(&ratio(1, 500)));
/// assert_eq!(chain.mixing_time()?.steps(), Some(&347u32.into()));
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FiniteChain {
    kernel: Kernel<Rational>,
    law: Vec<Rational>,
    /// A state that every other reaches.
    recurrent: usize,
    /// Whether the rows were doubles, which can only be reversible up to their rounding.
    from_doubles: bool,
}

impl FiniteChain {
    /// The chain with this kernel. Refuses one with more than one stationary law.
    pub fn new(kernel: Kernel<Rational>) -> Result<Self> {
        // Moving to a state that cannot come back ends in a closed class.
        let mut recurrent = 0;
        let back = loop {
            let (ahead, back) = (kernel.distances(recurrent, true), kernel.distances(recurrent, false));
            match (0..kernel.states()).filter(|&x| back[x].is_none()).max_by_key(|&x| ahead[x]) {
                Some(x) if ahead[x].is_some() => recurrent = x,
                _ => break back,
            }
        };
        if let Some(apart) = back.iter().position(Option::is_none) {
            return Err(Error::NotErgodic(format!("states {recurrent} and {apart} never reach each other")));
        }
        let law = balanced_law(&kernel, recurrent).unwrap_or_else(|| eliminated_law(&kernel, recurrent));
        let total = sum(law.iter().cloned());
        Ok(Self {
            law: law.into_iter().map(|mass| mass / &total).collect(),
            kernel,
            recurrent,
            from_doubles: false,
        })
    }

    /// The chain that `step` makes on `states`, found exactly by taking every branch of its code.
    pub fn of_step<C>(step: &C, states: impl IntoIterator<Item = C::State>) -> Result<Self>
    where
        C: Step<State: Clone + Ord + Hash + Debug>,
    {
        Self::new(Kernel::of_step(step, states)?)
    }

    /// The chain with these exact rows.
    pub fn from_fractions(rows: impl IntoIterator<Item: AsRef<[Rational]>>) -> Result<Self> {
        let rows: Vec<_> = rows.into_iter().collect();
        Kernel::<Rational>::check_size(rows.len())?;
        for (x, row) in rows.iter().map(AsRef::as_ref).enumerate() {
            ensure!(
                row.len() == rows.len(),
                Invalid,
                "row {x} has {} entries, not {}",
                row.len(),
                rows.len()
            );
            ensure!(
                row.iter().all(|entry| *entry >= Rational::ZERO),
                Invalid,
                "row {x} has a negative entry"
            );
            let total = sum(row.iter().cloned());
            ensure!(total.is_one(), Invalid, "row {x} sums to {}, not 1", Wide::from(&total));
        }
        Self::new(Kernel::from_entries(
            rows.len(),
            rows.iter().flat_map(|row| row.as_ref().to_vec()).collect(),
        ))
    }

    /// The chain with these rows. A double that is the nearest to a simple fraction, as 0.1 and 1/3 are, is
    /// read as that fraction. The largest entry of a row takes up what rounding leaves over.
    pub fn from_rows(rows: impl IntoIterator<Item: AsRef<[f64]>>) -> Result<Self> {
        let fraction = |&entry: &f64| {
            ensure!(entry.is_finite(), Invalid, "a row holds {entry}");
            let simple = Rational::simplest_from_f64(entry)
                .filter(|simple| *simple.denominator() <= 1_000_000u32.into());
            Ok(simple.unwrap_or_else(|| Wide::from(entry).to_rational()))
        };
        let read = |row: &[f64]| {
            let mut row = row.iter().map(fraction).collect::<Result<Vec<_>>>()?;
            let missing = Rational::ONE - sum(row.iter().cloned());
            if let Some(largest) = row.iter_mut().max().filter(|_| missing.clone().abs() <= rounding()) {
                *largest += missing;
            }
            Ok(row)
        };
        let rows = rows.into_iter().map(|row| read(row.as_ref())).collect::<Result<Vec<_>>>()?;
        Ok(Self { from_doubles: true, ..Self::from_fractions(rows)? })
    }

    /// The kernel.
    pub fn kernel(&self) -> &Kernel<Rational> {
        &self.kernel
    }

    /// The stationary law.
    pub fn stationary(&self) -> &[Rational] {
        &self.law
    }

    /// Whether detailed balance holds: exactly, or up to rounding for rows given as doubles.
    pub fn is_reversible(&self) -> bool {
        self.check_reversible().is_ok()
    }

    fn flow(&self, x: usize, y: usize) -> Rational {
        &self.law[x] * self.kernel.entry(x, y)
    }

    fn check_reversible(&self) -> Result<()> {
        let allowed = if self.from_doubles { rounding() } else { Rational::ZERO };
        let fails = |&(x, y): &(usize, usize)| {
            let transient = self.law[x].is_zero() && x != y && !self.kernel.entry(x, y).is_zero();
            transient || (self.flow(x, y) - self.flow(y, x)).abs() > &allowed * self.flow(x, y)
        };
        self.kernel.pairs().find(fails).map_or(Ok(()), |(x, y)| Err(Error::NotReversible(x, y)))
    }

    fn enclosed_law(&self) -> Vec<Interval> {
        self.law.iter().map(Interval::from).collect()
    }

    /// A certified enclosure of the gap, 1 − max(|λ₂|, |λ_min|). Refuses a chain that is not reversible.
    ///
    /// Doubles that balance only up to rounding are averaged with their time reversal, and the enclosure
    /// is of that reversible chain.
    pub fn gap(&self) -> Result<Interval> {
        self.check_reversible()?;
        let balanced = Kernel::from_row_fn(self.kernel.states(), |x, row| {
            for (y, entry) in row.iter_mut().enumerate() {
                *entry = Interval::from(&((self.flow(x, y) + self.flow(y, x)) / ratio(2, 1) / &self.law[x]));
            }
        });
        Ok(balanced.gap(&self.enclosed_law()))
    }

    /// The mixing time, for a reversible chain or not. Refuses a periodic chain, which never mixes.
    pub fn mixing_time(&self) -> Result<MixingTime> {
        self.kernel.check_aperiodic(self.recurrent)?;
        let exact = || Ok(Some(Exactly { kernel: self.kernel.clone(), law: self.law.clone(), digits: 0 }));
        mixing_time(&self.kernel.enclosed(), &self.enclosed_law(), exact)
    }
}

/// The weights that detailed balance gives, if they are stationary. This is quadratic, not cubic.
fn balanced_law(kernel: &Kernel<Rational>, start: usize) -> Option<Vec<Rational>> {
    let mut law = vec![Rational::ZERO; kernel.states()];
    law[start] = Rational::ONE;
    let mut reached = vec![start];
    while let Some(x) = reached.pop() {
        for y in 0..kernel.states() {
            if law[y].is_zero() && !kernel.entry(x, y).is_zero() {
                law[y] =
                    &law[x] * kernel.entry(x, y) / Some(kernel.entry(y, x)).filter(|back| !back.is_zero())?;
                reached.push(y);
            }
        }
    }
    kernel.unbalanced(&law).is_none().then_some(law)
}

/// The stationary weights, by watching the chain on ever fewer states, down to `last`.
fn eliminated_law(kernel: &Kernel<Rational>, last: usize) -> Vec<Rational> {
    let n = kernel.states();
    let mut order: Vec<_> = (0..n).collect();
    order.swap(0, last);
    let mut rows: Vec<Vec<_>> =
        order.iter().map(|&x| order.iter().map(|&y| kernel.entry(x, y).clone()).collect()).collect();
    for k in (1..n).rev() {
        let (earlier, rest) = rows.split_at_mut(k);
        let leaving = sum(rest[0][..k].iter().cloned());
        for row in earlier.iter_mut().filter(|row| !row[k].is_zero()) {
            row[k] /= &leaving;
            let visits = row[k].clone();
            row.iter_mut().zip(&rest[0][..k]).for_each(|(entry, onward)| *entry += &visits * onward);
        }
    }
    let mut law = vec![Rational::ONE];
    (1..n).for_each(|k| law.push(sum(law.iter().zip(&rows).map(|(mass, row)| mass * &row[k]))));
    law.swap(0, last);
    law
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detailed_balance_and_elimination_find_the_same_law() {
        let chain = FiniteChain::from_rows([[0.5, 0.5, 0.0], [0.1, 0.6, 0.3], [0.0, 0.2, 0.8]]).unwrap();
        assert_eq!(balanced_law(chain.kernel(), 1), Some(eliminated_law(chain.kernel(), 1)));
    }

    #[test]
    fn a_slight_drift_or_a_transient_state_is_not_reversible() {
        let drift = 1e-9;
        let rows = [0, 1, 2].map(|x| [0, 1, 2].map(|y| [0.5, 0.25 + drift, 0.25 - drift][(y + 3 - x) % 3]));
        assert!(!FiniteChain::from_rows(rows).unwrap().is_reversible());
        assert_eq!(
            FiniteChain::from_rows([[0.5, 0.5], [0.0, 1.0]]).unwrap().gap(),
            Err(Error::NotReversible(0, 1))
        );
    }
}
