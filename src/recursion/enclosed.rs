//! Moments under stationary SW with every rounding accounted for.

use super::{Classes, History, Observable, Origin};
use crate::Result;
use crate::error::ensure;
use crate::numeric::{Enclosure, Interval, Refinable, refine};

/// Entry updates, at 256 bits, to spend on one moment: about a minute.
const WORK: f64 = 4e7;

/// A number to enclose.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Moment<'a> {
    Mean(&'a Observable),
    Variance(&'a Observable),
    Covariance(&'a Observable, &'a Observable),
}

impl Moment<'_> {
    fn pair(&self) -> [&Observable; 2] {
        match *self {
            Self::Mean(x) | Self::Variance(x) => [x, x],
            Self::Covariance(x, y) => [x, y],
        }
    }

    fn steps(&self) -> usize {
        self.pair()[0].steps().max(self.pair()[1].steps())
    }

    /// Raises the precision until the enclosure is narrow, or more would take too long.
    pub fn on(self, classes: &Classes) -> Result<Interval> {
        let (least, most) = precisions(classes, self.steps())?;
        Ok(refine(&(self, classes), least, most)?[0])
    }
}

impl Refinable for (Moment<'_>, &Classes) {
    fn enclose<W: Enclosure>(&self) -> Result<Vec<Interval>> {
        let (moment, classes) = self;
        let found = History::new(classes, Origin::Stationary, moment.steps())?.moments::<W>(moment.pair());
        Ok(vec![
            if matches!(moment, Moment::Mean(_)) { &found.means[0] } else { &found.covariance }.enclosure(),
        ])
    }
}

/// The least and the most bits to enclose a moment over `steps` with, if the least is affordable.
pub(super) fn precisions(classes: &Classes, steps: usize) -> Result<(usize, usize)> {
    // Enclosures widen by a few bits a level, and more where it branches widely.
    let least = 7 * classes.height() + 2 * classes.log2_widths()[classes.height()] as usize;
    let most = (256.0 * (WORK / History::work(classes, steps)).powf(0.7)).min(16384.0) as usize;
    ensure!(
        most >= least.max(256),
        TooLarge,
        "enclosing a moment on this tree takes too long; lower q or the height"
    );
    Ok((least, most))
}
