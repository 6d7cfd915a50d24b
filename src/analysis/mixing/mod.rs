//! Mixing times and curves of total variation: exact where the kernel fits, and otherwise the best of every
//! bound that applies. `docs/mixing.md` has the methods.

mod bands;
mod bound;
mod contraction;
mod counts;
mod distinguish;
mod entropy;
mod found;
mod free;
mod islands;
mod locality;
mod methods;
mod moments;
mod results;
mod spectral;
#[cfg(test)]
mod tests;

use std::ops::Range;

use bands::from_meetings;
pub(crate) use bound::Bound;
use bound::Side;
pub(super) use counts::Counts;
pub(crate) use entropy::from_share;
use found::{Found, Wanted};
pub(crate) use locality::{Leaf, arrivals, from_distance};
pub use results::{Curve, MixingQuestion, MixingReport};
pub(crate) use spectral::from_slow_mode;

use crate::Result;
use crate::chain::Chain;
use crate::dense::{FiniteChain, Goal, MixingTime, Powers};
use crate::error::within_reach;
use crate::model::Model;
use crate::numeric::{Interval, Rational, ratio};
use crate::random::Seed;
use crate::sampler::Start;

/// The total variation at which a curve ends, unless it is given a number of steps.
const CURVE_END: f64 = 1e-3;

/// A question about how fast a chain forgets its start. Whatever is sampled for one answer is wrong with chance
/// at most 1e-6, at all steps together.
///
/// ```
/// use swtree::analysis::Mixing;
/// use swtree::{Boundary, Chain, Model, Start, ratio};
///
/// let model = Model::tree(2, 8, 2, 1.2, Boundary::Mono)?;
/// let found = Mixing::new(&model, &Chain::Sw).time(&ratio(1, 10))?;
/// assert!(found.time.lower >= 6u8.into() && found.time.upper.unwrap() <= 40u8.into());
///
/// let curve = Mixing::new(&model, &Chain::Sw).start(Start::Wrong).curve(Some(40))?;
/// assert!(curve.distances[2][0] > 0.9 && curve.distances[40][1] < 0.05);
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Mixing<'a> {
    model: &'a Model,
    chain: &'a Chain,
    start: Option<Start>,
    seed: Seed,
}

impl<'a> Mixing<'a> {
    /// Asks about the worst start, with seed 0.
    pub fn new(model: &'a Model, chain: &'a Chain) -> Self {
        Self { model, chain, start: None, seed: Seed::new(0) }
    }

    /// Asks about this start only.
    #[must_use]
    pub fn start(self, start: Start) -> Self {
        Self { start: Some(start), ..self }
    }

    /// The seed of the sampled bounds.
    #[must_use]
    pub fn seed(self, seed: impl Into<Seed>) -> Self {
        Self { seed: seed.into(), ..self }
    }

    /// The least step at which the total variation is at most `eps`, or bounds on it.
    ///
    /// # Errors
    /// If `eps` is not between 0 and 1, if the chain or the start does not apply, if the chain is periodic,
    /// or if no method applies.
    pub fn time(&self, eps: &Rational) -> Result<MixingReport> {
        let (goal, mut found) = (Goal::within(eps)?, Found::new(Wanted::Time(Interval::from(eps))));
        if let Some(powers) = self.powers()? {
            found.add_time(&powers, &Goal { start: self.states(&powers), ..goal })?;
        }
        found.gather(self)?;
        Ok(MixingReport::new(found, eps, self.question()))
    }

    /// The total variation at steps 0 to `steps`. By default the curve goes on until it is surely under 0.001. If
    /// that takes over [`ROWS`](crate::limits::ROWS) steps, it goes twice as far as the lower bound is above 0.001, or as far as the
    /// upper one falls.
    ///
    /// # Errors
    /// As [`time`](Self::time), and if `steps` is over [`ROWS`](crate::limits::ROWS).
    pub fn curve(&self, steps: Option<usize>) -> Result<Curve> {
        let mut found = Found::new(Wanted::curve(steps)?);
        if let Some(powers) = self.powers()? {
            found.add_powers(&powers, self.states(&powers), None);
        }
        found.gather(self)?;
        Ok(Curve::new(found, steps, self.question()))
    }

    fn question(&self) -> MixingQuestion {
        MixingQuestion::new(self.model, self.chain, self.start)
    }

    fn states(&self, powers: &Powers) -> Option<Range<usize>> {
        self.start.map(|start| methods::states_of(self.chain, start, powers.states()))
    }

    /// Checks the question, and builds the dense kernel if that fits and is of use.
    fn powers(&self) -> Result<Option<Powers<'a>>> {
        self.chain.check(self.model)?;
        self.start.map_or(Ok(()), |start| start.check(self.chain))?;
        if self.start == Some(Start::Gibbs) {
            Ok(None)
        } else {
            within_reach(Powers::new(self.model, self.chain))
        }
    }
}

impl FiniteChain {
    /// The mixing time at total variation `eps`, from the worst start, with notes on what was done.
    pub fn mixing_report(&self, eps: &Rational) -> Result<MixingReport> {
        let (goal, mut found) = (Goal::within(eps)?, Found::new(Wanted::Time(Interval::from(eps))));
        found.notes.extend(self.note());
        found.add_time(&self.powers(), &goal)?;
        let mut report = MixingReport::new(found, eps, MixingQuestion::default());
        report.time.evidence = self.at_best(report.time.evidence);
        Ok(report)
    }

    /// The total variation from the worst start, as for [`Mixing::curve`].
    ///
    /// ```
    /// use swtree::FiniteChain;
    ///
    /// let curve = FiniteChain::from_rows([[0.75, 0.25], [0.25, 0.75]])?.curve(Some(3))?;
    /// assert!(curve.distances[3].iter().all(|end| (end - 1.0 / 16.0).abs() < 1e-12));
    /// # Ok::<(), swtree::Error>(())
    /// ```
    pub fn curve(&self, steps: Option<usize>) -> Result<Curve> {
        let mut found = Found::new(Wanted::curve(steps)?);
        found.notes.extend(self.note());
        found.add_powers(&self.powers(), None, None);
        let curve = Curve::new(found, steps, MixingQuestion::default());
        Ok(Curve { evidence: self.at_best(curve.evidence), ..curve })
    }
}

/// The mixing time of `chain` on `model`, or bounds on it. Only sampled bounds use the seed, and they
/// are wrong with chance at most 1e-6. [`Mixing`] takes another distance or a start, and gives curves.
pub fn mixing_time(model: &Model, chain: &Chain, seed: impl Into<Seed>) -> Result<MixingTime> {
    Ok(Mixing::new(model, chain).seed(seed).time(&ratio(1, 4))?.time)
}
