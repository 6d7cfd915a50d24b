//! The gap of a chain that is given by its transition matrix.

use serde::Serialize;

use crate::dense::FiniteChain;
use crate::error::within_reach;
use crate::numeric::{Interval, Wide, serial};
use crate::{Evidence, Result};

/// The gap of a [`FiniteChain`]: 1 less the second largest modulus of an eigenvalue.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MatrixGap {
    /// The gap. `None` if its enclosure or its error is too wide to give it a value.
    #[serde(rename = "gap")]
    pub value: Option<Wide>,
    /// Bounds, for a reversible chain, or for all chains that round to the matrix.
    #[serde(flatten, serialize_with = "serial::ends")]
    pub bounds: Option<Interval>,
    /// What stands behind the result.
    pub evidence: Evidence,
    /// For a numerical result, an estimate of its error.
    pub error: Option<f64>,
    /// The number of states.
    pub states: usize,
    /// Whether detailed balance holds.
    pub reversible: bool,
    /// What was done to the matrix, and what the value does not say.
    pub note: Option<String>,
}

impl FiniteChain {
    /// The gap, with the best evidence that the matrix allows: certified if it is reversible and has all its digits,
    /// and otherwise numerical.
    ///
    /// ```
    /// use swtree::{Evidence, FiniteChain, ratio};
    ///
    /// // The eigenvalues are 1 and −0.9, and it is their size that counts.
    /// let found = FiniteChain::from_rows([[0.05, 0.95], [0.95, 0.05]])?.gap_report()?;
    /// assert!(found.evidence == Evidence::Certified && found.bounds.unwrap().contains(&ratio(1, 10)));
    /// # Ok::<(), swtree::Error>(())
    /// ```
    pub fn gap_report(&self) -> Result<MatrixGap> {
        let reversible = self.is_reversible();
        let (range, error) = match (self.is_rounded(), reversible) {
            (false, true) => (self.gap()?, None),
            (true, _) => {
                self.rounded_gap().map(|range| (range, Some((range.upper() - range.midpoint()).to_f64())))?
            }
            (false, false) => self.numerical_gap().map(|it| (it.range(), Some(it.error)))?,
        };
        let (value, bounds) = (range.value(), (reversible || self.is_rounded()).then_some(range));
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
        Ok(MatrixGap {
            value,
            bounds,
            evidence: if error.is_some() { Evidence::Numerical } else { Evidence::Certified },
            error,
            states: self.stationary().len(),
            reversible,
            note: self.note().into_iter().chain(remark).reduce(|all, next| all + "; " + &next),
        })
    }
}
