//! Any small finite chain: its stationary law, gap and mixing time.

mod blur;
mod elimination;
mod exact_law;
mod rounding;
mod rows;
mod saved;

use std::fmt::Debug;
use std::hash::Hash;

use self::exact_law::{WorkLeft, exact_law};
use self::rows::NormalisedRows;
use super::mixing::{Goal, Powers};
use super::{Kernel, MixingTime, NumericalGap};
use crate::chain::Step;
use crate::error::ensure;
use crate::numeric::{Interval, Rational, Weight, Wide, sum};
use crate::{Error, Evidence, Result};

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
    matrix: Matrix,
    law: Vec<Rational>,
    /// Enclosures of the law, where `law` only comes near it.
    inexact: Option<Vec<Interval>>,
    /// A state that every other reaches.
    recurrent: usize,
    is_transposed: bool,
}

#[derive(Clone, Debug)]
enum Matrix {
    Fractions(Kernel<Rational>),
    Doubles(NormalisedRows),
}

impl PartialEq for FiniteChain {
    fn eq(&self, other: &Self) -> bool {
        self.kernel() == other.kernel() && self.note() == other.note()
    }
}

impl FiniteChain {
    /// The chain with this kernel. Refuses one with more than one stationary law.
    pub fn new(kernel: Kernel<Rational>) -> Result<Self> {
        let recurrent = recurrent_state(&kernel)?;
        let law = exact_law(&kernel, |x, y| kernel.entry(x, y).clone(), recurrent, WorkLeft::UNLIMITED);
        let law =
            law.ok_or_else(|| Error::TooLarge("the stationary law takes too long in fractions".into()))?;
        Ok(Self { matrix: Matrix::Fractions(kernel), law, inexact: None, recurrent, is_transposed: false })
    }

    /// The chain that `step` makes on `states`, found exactly by taking every branch of its code.
    pub fn of_step<C>(step: &C, states: impl IntoIterator<Item = C::State>) -> Result<Self>
    where
        C: Step<State: Clone + Ord + Hash + Debug>,
    {
        Self::new(Kernel::of_step(step, states)?)
    }

    /// The chain with these exact rows. Its law is exact too, which takes seconds from about 100 states if the
    /// rows are dense and not reversible.
    pub fn from_fractions(rows: impl IntoIterator<Item: AsRef<[Rational]>>) -> Result<Self> {
        let kernel = square(rows)?;
        for x in 0..kernel.states() {
            let row = kernel.row(x);
            ensure!(
                row.iter().all(|entry| *entry >= Rational::ZERO),
                Invalid,
                "row {x} has a negative entry"
            );
            let total = sum(row.iter().cloned());
            ensure!(total.is_one(), Invalid, "row {x} sums to {}, not 1", Wide::from(&total));
        }
        Self::new(kernel)
    }

    /// The chain with these rows, which may have been saved to as few as 8 decimals.
    ///
    /// A double that is the nearest to a simple fraction, as 0.1 and 1/3 are, is read as that fraction. Each
    /// row is divided by its sum, which may miss 1 by 5e-9 an entry. The law is exact where that takes only a
    /// moment, and is otherwise found in floating point. [`FiniteChain::note`] says what was done, and
    /// [`FiniteChain::evidence`] what the law is worth.
    ///
    /// ```
    /// use swtree::{Evidence, FiniteChain, ratio};
    ///
    /// let chain = FiniteChain::from_rows([[0.33333333; 3]; 3])?;
    /// assert_eq!(chain.evidence(), Evidence::Numerical);
    /// assert!(chain.note().unwrap().contains("divided by its sum"));
    /// assert!(chain.gap()?.contains(&ratio(1, 1)));
    /// # Ok::<(), swtree::Error>(())
    /// ```
    pub fn from_rows(rows: impl IntoIterator<Item: AsRef<[f64]>>) -> Result<Self> {
        let rows = NormalisedRows::new(square(rows)?, None);
        rows.check()?;
        Self::of_rows(rows)
    }

    fn of_rows(mut rows: NormalisedRows) -> Result<Self> {
        let recurrent = recurrent_state(rows.given())?;
        let budget = WorkLeft::for_states(rows.given().states());
        let (law, inexact) = match exact_law(rows.given(), |x, y| rows.fraction(x, y), recurrent, budget) {
            Some(law) => (law, None),
            None => {
                let bounds = elimination::enclosed_law(rows.given(), recurrent);
                (bounds.iter().map(|mass| mass.midpoint().to_rational()).collect(), Some(bounds))
            }
        };
        rows.notice_imbalance(&Vec::from_iter(law.iter().map(Wide::from)));
        Ok(Self { matrix: Matrix::Doubles(rows), law, inexact, recurrent, is_transposed: false })
    }

    /// The kernel. For rows of doubles it is made on the first call, at some microseconds an entry.
    pub fn kernel(&self) -> &Kernel<Rational> {
        match &self.matrix {
            Matrix::Fractions(kernel) => kernel,
            Matrix::Doubles(rows) => rows.kernel(),
        }
    }

    /// The stationary law. It is exact, except for large rows of doubles: see [`FiniteChain::evidence`].
    pub fn stationary(&self) -> &[Rational] {
        &self.law
    }

    /// Certified enclosures of the stationary law of [`FiniteChain::kernel`].
    pub fn stationary_bounds(&self) -> Vec<Interval> {
        self.inexact.clone().unwrap_or_else(|| self.law.iter().map(Interval::from).collect())
    }

    /// What stands behind [`FiniteChain::stationary`].
    ///
    /// | evidence | the law is |
    /// | --- | --- |
    /// | exact | that of the rows |
    /// | certified | the middle of [`FiniteChain::stationary_bounds`] |
    /// | numerical | that of rows that had lost digits, and so only near the law of the chain that was saved |
    pub fn evidence(&self) -> Evidence {
        self.at_best(if self.inexact.is_some() { Evidence::Certified } else { Evidence::Exact })
    }

    /// What was done to rows of doubles, where that is more than a double's own rounding.
    pub fn note(&self) -> Option<String> {
        let transposed = self
            .is_transposed
            .then(|| "the columns sum to 1 and the rows do not, so the matrix was transposed".into());
        let rounded = self.rounded().and_then(|rows| {
            let missed = format!(
                ": they miss a sum of 1 by up to {:.1e} and each was divided by its sum",
                rows.miss()
            );
            let missed = if rows.sum_to_one() { "" } else { &missed };
            Some(format!("the rows are taken as rounded to {}{missed}", rows.rounding?))
        });
        let inexact = self.inexact.as_ref().map(|bounds| {
            let width = bounds.iter().map(|mass| mass.relative_width().into()).fold(Wide::ZERO, Wide::max);
            format!("their stationary law was found in floating point, to a relative {width:.2}")
        });
        let notes = transposed.into_iter().chain(rounded).chain(inexact);
        notes.reduce(|first, second| format!("{first}; {second}"))
    }

    /// The rows, if they had lost digits.
    fn rounded(&self) -> Option<&NormalisedRows> {
        match &self.matrix {
            Matrix::Doubles(rows) if rows.rounding.is_some() => Some(rows),
            _ => None,
        }
    }

    pub(crate) fn is_rounded(&self) -> bool {
        self.rounded().is_some()
    }

    fn weights(&self) -> Vec<Wide> {
        self.law.iter().map(Wide::from).collect()
    }

    /// Whether detailed balance holds: exactly, or up to their rounding for rows given as doubles.
    pub fn is_reversible(&self) -> bool {
        self.check_reversible().is_ok()
    }

    fn check_reversible(&self) -> Result<()> {
        // A transient state has no mass, and so would balance with anything.
        let leaves = |x: usize, y: usize| x != y && !self.enclosed_entry(x, y).is_zero();
        let transient = self.law.iter().position(Rational::is_zero);
        let failure = transient.and_then(|x| Some((x, (0..self.law.len()).find(|&y| leaves(x, y))?)));
        let failure = failure.or_else(|| match &self.matrix {
            Matrix::Fractions(kernel) => kernel.irreversible(&self.law),
            Matrix::Doubles(rows) => rows.irreversible(&self.weights()),
        });
        failure.map_or(Ok(()), |(x, y)| Err(Error::NotReversible(x, y)))
    }

    fn enclosed_entry(&self, x: usize, y: usize) -> Interval {
        match &self.matrix {
            Matrix::Fractions(kernel) => kernel.entry(x, y).into(),
            Matrix::Doubles(rows) => rows.enclosed(x, y),
        }
    }

    /// A certified enclosure of the gap, 1 − max(|λ₂|, |λ_min|). Refuses a chain that is not reversible;
    /// [`FiniteChain::gap_report`] takes any.
    ///
    /// Doubles that balance only up to rounding are averaged with their time reversal, and the enclosure
    /// is of that reversible chain. If the rows had lost digits, it is widened to hold the gap of every
    /// chain that rounds to them.
    pub fn gap(&self) -> Result<Interval> {
        self.check_reversible()?;
        match &self.matrix {
            Matrix::Fractions(kernel) => Ok(kernel.enclosed().gap(&self.stationary_bounds())),
            Matrix::Doubles(rows) if rows.rounding.is_some() => self.rounded_gap(),
            Matrix::Doubles(rows) => {
                let (balanced, law) = self.balanced(rows);
                Ok(balanced.gap(&law))
            }
        }
    }

    /// The rows averaged with their time reversal, and the law of that.
    fn balanced(&self, rows: &NormalisedRows) -> (Kernel<Interval>, Vec<Interval>) {
        // Symmetric flows make a reversible chain whatever the weights, so their error costs no width.
        let weights: Vec<_> = self.law.iter().map(Interval::from).collect();
        let flow = |x: usize, y: usize| weights[x] * rows.enclosed(x, y) + weights[y] * rows.enclosed(y, x);
        Kernel::of_flows(weights.len(), flow)
    }

    /// The gap of any chain, reversible or not, in floating point: 1 less the second largest modulus of an eigenvalue.
    ///
    /// It is that of the rows as given: its error does not cover digits that they had lost.
    pub(crate) fn numerical_gap(&self) -> Result<NumericalGap> {
        self.enclosed().map(|entry| entry.midpoint()).numerical_gap(&self.weights())
    }

    pub(crate) fn enclosed(&self) -> Kernel<Interval> {
        Kernel::from_row_fn(self.law.len(), |x, row| {
            row.iter_mut().enumerate().for_each(|(y, entry)| *entry = self.enclosed_entry(x, y));
        })
    }

    /// The mixing time, for a reversible chain or not. Refuses a periodic chain, which never mixes.
    ///
    /// Without an exact law, a tie or a very slow chain may be left with two bounds. If the rows had lost
    /// digits, the bounds hold for every chain that rounds to them.
    pub fn mixing_time(&self) -> Result<MixingTime> {
        let time = self.powers().time(&Goal::default())?.0;
        Ok(MixingTime { evidence: self.at_best(time.evidence), ..time })
    }

    /// What `evidence` about these rows is worth for the chain that they were saved from.
    pub(crate) fn at_best(&self, evidence: Evidence) -> Evidence {
        if self.is_rounded() { Evidence::Numerical } else { evidence }
    }

    pub(crate) fn powers(&self) -> Powers<'_> {
        let kernel = self.enclosed();
        let exactly = || {
            ensure!(self.inexact.is_none(), TooLarge, "the stationary law is not known exactly");
            Ok((self.kernel().clone(), self.law.clone()))
        };
        let (aperiodic, law) = (kernel.check_aperiodic(self.recurrent), self.stationary_bounds());
        let powers =
            Powers { kernel, law, is_reversible: false, aperiodic, blur: None, exactly: Box::new(exactly) };
        self.rounded().into_iter().fold(powers, |powers, rows| powers.blurred(rows.blur()))
    }
}

impl Kernel<Interval> {
    /// The chain that moves in proportion to a symmetric `flow`, and the law under which it is reversible.
    fn of_flows(states: usize, flow: impl Fn(usize, usize) -> Interval + Sync) -> (Self, Vec<Interval>) {
        let totals: Vec<_> = (0..states).map(|x| sum((0..states).map(|y| flow(x, y)))).collect();
        let kernel = Self::from_row_fn(states, |x, row| {
            row.iter_mut().enumerate().for_each(|(y, entry)| *entry = flow(x, y) / totals[x]);
        });
        let total = sum(totals.iter().copied());
        (kernel, totals.into_iter().map(|mass| mass / total).collect())
    }
}

/// The rows as a matrix, whatever their sums.
fn square<W: Weight>(rows: impl IntoIterator<Item: AsRef<[W]>>) -> Result<Kernel<W>> {
    let rows: Vec<_> = rows.into_iter().collect();
    let n = rows.len();
    Kernel::<W>::check_size(n)?;
    let mut entries = Vec::with_capacity(n * n);
    for (x, row) in rows.iter().map(AsRef::as_ref).enumerate() {
        ensure!(row.len() == n, Invalid, "row {x} has {} entries, not {n}", row.len());
        entries.extend_from_slice(row);
    }
    Ok(Kernel::from_entries(n, entries))
}

/// A state that every other reaches. There is one exactly when the stationary law is unique.
fn recurrent_state<W: Weight>(kernel: &Kernel<W>) -> Result<usize> {
    // Moving to a state that cannot come back ends in a closed class.
    let mut recurrent = 0;
    let back = loop {
        let (ahead, back) = (kernel.distances(recurrent, true), kernel.distances(recurrent, false));
        match (0..kernel.states()).filter(|&x| back[x].is_none()).max_by_key(|&x| ahead[x]) {
            Some(x) if ahead[x].is_some() => recurrent = x,
            _ => break back,
        }
    };
    match back.iter().position(Option::is_none) {
        Some(apart) => {
            Err(Error::NotErgodic(format!("states {recurrent} and {apart} never reach each other")))
        }
        None => Ok(recurrent),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slight_drift_or_a_transient_state_is_not_reversible() {
        for drift in [1e-11, 1e-9, 1e-8, 1e-5] {
            let rows =
                [0, 1, 2].map(|x| [0, 1, 2].map(|y| [0.5, 0.25 + drift, 0.25 - drift][(y + 3 - x) % 3]));
            assert!(!FiniteChain::from_rows(rows).unwrap().is_reversible(), "{drift}");
        }
        assert_eq!(
            FiniteChain::from_rows([[0.5, 0.5], [0.0, 1.0]]).unwrap().gap(),
            Err(Error::NotReversible(0, 1))
        );
    }
}
