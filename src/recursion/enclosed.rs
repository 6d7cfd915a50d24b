//! Covariances under stationary SW with every rounding accounted for.

use super::{Classes, History, Observable, Origin};
use crate::Result;
use crate::error::ensure;
use crate::numeric::{Enclosure, Interval, Refinable, refine};

/// Entry updates, at 256 bits, to spend on one covariance: about a minute.
const WORK: f64 = 4e7;

struct Covariances<'a>(&'a Classes, &'a [[&'a Observable; 2]]);

fn steps(pair: &[&Observable; 2]) -> usize {
    pair[0].steps().max(pair[1].steps())
}

impl Refinable for Covariances<'_> {
    fn enclose<W: Enclosure>(&self) -> Result<Vec<Interval>> {
        let covariance = |pair: &[&Observable; 2]| {
            Ok(History::new(self.0, Origin::Stationary, steps(pair))?
                .moments::<W>(*pair)
                .covariance
                .enclosure())
        };
        self.1.iter().map(covariance).collect()
    }
}

/// The least and the most bits to enclose a covariance over `steps` with, if the least is affordable.
pub(super) fn precisions(classes: &Classes, steps: usize) -> Result<(usize, usize)> {
    // Enclosures widen by a few bits a level.
    let least = 7 * classes.height() + 2 * classes.log2_widths()[classes.height()] as usize;
    let most = (256.0 * (WORK / History::work(classes, steps)).powf(0.7)).min(16384.0) as usize;
    ensure!(
        most >= least.max(256),
        TooLarge,
        "enclosing a covariance on this tree takes too long; lower q or the height"
    );
    Ok((least, most))
}

/// Encloses the covariance of each pair.
pub(crate) fn covariances(classes: &Classes, pairs: &[[&Observable; 2]]) -> Result<Vec<Interval>> {
    let (least, most) = precisions(classes, pairs.iter().map(steps).max().unwrap_or(0))?;
    refine(&Covariances(classes, pairs), least, most)
}

/// Encloses the variance of `observable`.
pub(crate) fn variance(classes: &Classes, observable: &Observable) -> Result<Interval> {
    Ok(covariances(classes, &[[observable; 2]])?[0])
}
