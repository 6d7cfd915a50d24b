//! The gap of a chain that is given by its transition matrix.

use super::{Gap, Method};
use crate::dense::FiniteChain;
use crate::error::within_reach;
use crate::numeric::Wide;
use crate::{Evidence, Result};

impl FiniteChain {
    /// The gap, with the best evidence that the matrix allows: certified if it is reversible and has all its digits,
    /// and otherwise numerical, with its error as [`Gap::residual`]. If it had lost digits, the bounds hold for every
    /// chain that rounds to it.
    ///
    /// ```
    /// use swtree::{Evidence, FiniteChain, ratio};
    ///
    /// // The eigenvalues are 1 and −0.9, and it is their size that counts.
    /// let found = FiniteChain::from_rows([[0.05, 0.95], [0.95, 0.05]])?.gap_report()?;
    /// assert!(found.evidence == Evidence::Certified && found.bounds.unwrap().contains(&ratio(1, 10)));
    ///
    /// // A drift round a triangle, with the eigenvalues 1 and (1 ± i√3)/4.
    /// let found = FiniteChain::from_rows([[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], [0.5, 0.0, 0.5]])?.gap_report()?;
    /// assert!(found.evidence == Evidence::Numerical && (found.value.unwrap().to_f64() - 0.5).abs() < 1e-12);
    /// # Ok::<(), swtree::Error>(())
    /// ```
    pub fn gap_report(&self) -> Result<Gap> {
        let reversible = self.is_reversible();
        let (method, range, residual) = match (self.is_rounded(), reversible) {
            (false, true) => (Method::Certified, self.gap()?, None),
            (true, _) => {
                let range = self.rounded_gap()?;
                (Method::Bounds, range, Some((range.upper() - range.midpoint()).to_f64()))
            }
            (false, false) => self.numerical_gap().map(|it| (Method::Arnoldi, it.range(), Some(it.error)))?,
        };
        let (value, bounds) = (range.value(), (method != Method::Arnoldi).then_some(range));
        let remark = match (value, bounds) {
            (None, None) => Some(format!(
                "the second eigenvalue is so sensitive to rounding that the gap is only known to be about {range:.3}; the mixing time is not affected"
            )),
            (None, _) if !reversible && range.lower() == Wide::ZERO => within_reach(self.numerical_gap())?
                .map(|it| {
                    format!(
                        "the bounds are too wide to give the gap a value; the rows as saved have about {:.3}",
                        it.range()
                    )
                }),
            (None, _) => Some("the bounds are too wide to give the gap a value".into()),
            _ => (!reversible)
                .then(|| "the chain is not reversible, so its gap need not bound its mixing time".into()),
        };
        Ok(Gap {
            value,
            bounds,
            residual,
            note: self.note().into_iter().chain(remark).reduce(|all, next| all + "; " + &next),
            ..Gap::new(method, if residual.is_some() { Evidence::Numerical } else { Evidence::Certified })
        })
    }
}
