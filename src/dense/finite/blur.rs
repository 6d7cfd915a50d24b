//! What is true of the eigenvalues of every matrix that rounds to some saved rows.

use nalgebra::DMatrix;

use super::FiniteChain;
use super::rows::NormalisedRows;
use crate::numeric::{Interval, Pseudospectrum, Weight, Wide, larger};
use crate::{Result, limits};

impl FiniteChain {
    /// Holds the gap of every such matrix, reversible or not. It is from 0 to 1 if the rows are not rounded.
    pub(crate) fn rounded_gap(&self) -> Result<Interval> {
        let mut gap = Interval::new(Wide::ZERO, Wide::ONE);
        let Some(rows) = self.rounded() else { return Ok(gap) };
        if self.is_reversible() {
            let (kernel, law) = self.balanced(rows);
            gap = gap.meet(kernel.gap(&law) + Interval::around(Wide::ZERO, rows.distance(&kernel, &law)));
        }
        let moduli = self.pseudospectrum(rows, 1)?.map(|found| found.modulus(0).map(Interval::from));
        Ok(moduli.map_or(gap, |[lower, upper]| gap.meet(Interval::one() - lower.hull(upper))))
    }

    /// How far the first `count` eigenvalues after 1 may be from those of any such matrix.
    pub(crate) fn rounded_error(&self, count: usize) -> Result<f64> {
        let Some(rows) = self.rounded().filter(|_| count > 0) else { return Ok(0.0) };
        let all = self
            .is_reversible()
            .then(|| self.balanced(rows))
            .map(|(kernel, law)| rows.distance(&kernel, &law));
        let each =
            self.pseudospectrum(rows, count)?.map(|it| (0..count).map(|k| it.error(k)).fold(0.0, larger));
        Ok(all.map_or(2.0, Wide::to_f64).min(each.unwrap_or(2.0)))
    }

    /// That of P less its limit, which has 0 in place of the eigenvalue 1.
    fn pseudospectrum(&self, rows: &NormalisedRows, count: usize) -> Result<Option<Pseudospectrum>> {
        let (n, law) = (self.law.len(), self.weights());
        let deflated = || DMatrix::from_fn(n, n, |x, y| (rows.enclosed(x, y).midpoint() - law[y]).to_f64());
        (n <= limits::ROUNDED_STATES)
            .then(|| Pseudospectrum::new(&deflated(), rows.blur(), count))
            .transpose()
    }
}
