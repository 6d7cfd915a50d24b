//! One side of the total variation, at every step. Mixing times and curves are both read from these.

use crate::Evidence;
use crate::numeric::{Interval, Natural, Weight, Wide, larger, smaller};

/// The last step at which a [`Decay::Stepwise`] is searched.
const LAST_STEP: usize = 1 << 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Lower,
    Upper,
}

impl Side {
    /// The end of an enclosure that is still a bound on this side.
    pub fn end(self, enclosure: Interval) -> Wide {
        if self == Self::Lower { enclosure.lower() } else { enclosure.upper() }
    }
}

/// A function of the step that does not grow.
pub(super) enum Decay {
    /// e^(ln_scale − rate·t), which reaches times of any size.
    Geometric {
        ln_scale: Interval,
        rate: Wide,
    },
    Stepwise(Box<dyn Fn(usize) -> Wide + Send + Sync>),
}

impl Decay {
    /// e^`ln_scale`·λᵗ from one side. λ is `kept` and 1 − λ is `lost`, since either may be tiny.
    pub fn geometric(side: Side, ln_scale: Interval, [kept, lost]: [Interval; 2]) -> Self {
        let rate = match side {
            Side::Lower if kept.lower() > Wide::ZERO => (lost / kept).upper().min((-kept.ln()).upper()),
            Side::Upper if kept.upper() > Wide::ZERO => {
                lost.lower().max((-Interval::from(kept.upper()).ln()).lower()).max(Wide::ZERO)
            }
            _ => return Self::listed(side, vec![side.end(exp(ln_scale)).to_f64(), 0.0]),
        };
        Self::Geometric { ln_scale, rate }
    }

    /// Bounds at steps 0, 1, 2, …. The distance never grows, so a lower one holds at every earlier step too, and
    /// an upper one at every later step.
    pub fn listed(side: Side, mut bounds: Vec<f64>) -> Self {
        match side {
            Side::Lower => {
                bounds.push(0.0);
                (1..bounds.len()).rev().for_each(|t| bounds[t - 1] = larger(bounds[t - 1], bounds[t]));
            }
            Side::Upper => (1..bounds.len()).for_each(|t| bounds[t] = smaller(bounds[t], bounds[t - 1])),
        }
        Self::Stepwise(Box::new(move |step| bounds.get(step).or(bounds.last()).map_or(1.0, |&x| x).into()))
    }
}

/// Encloses e^x for x ≤ 0, and 1 past that, to about six digits: 1 + y ≤ e^y ≤ 1/(1 − y), squared 30 times.
pub(super) fn exp(x: Interval) -> Interval {
    let (one, least) = (Interval::one(), Wide::from(-1e4));
    let small = |x: Wide| Interval::from(x.max(least).min(Wide::ZERO).shifted(-30));
    let lower = if x.lower() > least { (one + small(x.lower())).power(1 << 30).lower() } else { Wide::ZERO };
    Interval::new(lower, (one / (one - small(x.upper()))).power(1 << 30).upper().min(Wide::ONE))
}

/// A bound on the total variation at every step.
pub(crate) struct Bound {
    pub side: Side,
    pub evidence: Evidence,
    /// Where it comes from, as in "at most 40, by …".
    pub method: String,
    decay: Decay,
    delay: isize,
}

impl Bound {
    pub(super) fn new(side: Side, evidence: Evidence, method: impl Into<String>, decay: Decay) -> Self {
        Self { side, evidence, method: method.into(), decay, delay: 0 }
    }

    /// The same bound, `steps` later.
    pub(super) fn delayed(self, steps: isize) -> Self {
        Self { delay: self.delay + steps, ..self }
    }

    pub fn at(&self, step: usize) -> Wide {
        match (&self.decay, step.checked_add_signed(-self.delay)) {
            (_, None) => Wide::ONE,
            // A NaN bounds nothing.
            (Decay::Stepwise(at), Some(step)) => {
                self.side.end(Interval::from(at(step))).max(Wide::ZERO).min(Wide::ONE)
            }
            (Decay::Geometric { ln_scale, rate }, Some(step)) => {
                self.side.end(exp(*ln_scale - Interval::from(*rate) * Interval::whole(step)))
            }
        }
    }

    /// What it says of the mixing time at total variation `eps`.
    pub fn time(&self, eps: Interval) -> Option<Natural> {
        match &self.decay {
            Decay::Geometric { ln_scale, rate } => {
                let steps = self.side.end((*ln_scale - eps.ln()) / Interval::from(*rate));
                // A time is written out in full, so one past 2^200000 is none.
                (steps.is_finite() && steps.exponent() < 200_000).then(|| {
                    (steps.to_rational().ceil().max(0.into()) + self.delay).try_into().unwrap_or_default()
                })
            }
            Decay::Stepwise(_) => {
                let level = if self.side == Side::Lower { eps.upper() } else { eps.lower() };
                first(|step| self.at(step) <= level).map(Natural::from)
            }
        }
    }
}

/// A step at which `holds` and at whose predecessor it does not, by doubling and halving.
pub(super) fn first(holds: impl Fn(usize) -> bool) -> Option<usize> {
    let doubled = std::iter::successors(Some(0), |&step| (step < LAST_STEP).then_some((2 * step).max(1)));
    let mut high = doubled.into_iter().find(|&step| holds(step))?;
    let mut low = high / 2;
    while high - low > 1 {
        let middle = low.midpoint(high);
        *if holds(middle) { &mut high } else { &mut low } = middle;
    }
    Some(high)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::ratio;

    fn bound(side: Side, decay: Decay) -> Bound {
        Bound::new(side, Evidence::Certified, "", decay)
    }

    #[test]
    fn exp_is_enclosed_and_narrow() {
        for x in [0.0, -1e-20, -0.3, -5.0, -40.0] {
            let found = exp(x.into());
            assert!(found.overlaps(&f64::exp(x).into()) && found.relative_width() < 1e-5, "{x}: {found}");
        }
        assert!(exp((-1e300).into()).upper() > Wide::ZERO && exp(9.0.into()).upper() == Wide::ONE);
    }

    #[test]
    fn both_sides_of_a_geometric_decay_cross_at_the_same_step() {
        // 0.9^13 = 0.254 and 0.9^14 = 0.229.
        let (factor, quarter) = ([9, 1].map(|tenths| Interval::from(&ratio(tenths, 10))), 0.25.into());
        for side in [Side::Lower, Side::Upper] {
            let bound = bound(side, Decay::geometric(side, Interval::zero(), factor));
            assert_eq!(bound.time(quarter), Some(14u8.into()));
            assert!((bound.at(13).to_f64() / 0.9f64.powi(13) - 1.0).abs() < 1e-5);
            assert_eq!(bound.delayed(-1).time(quarter), Some(13u8.into()));
        }
    }

    #[test]
    fn a_list_is_filled_in_from_the_side_that_is_sure() {
        let [lower, upper] =
            [Side::Lower, Side::Upper].map(|side| bound(side, Decay::listed(side, vec![0.9, 0.2, 0.4])));
        assert_eq!([0, 1, 2, 9].map(|t| lower.at(t).to_f64()), [0.9, 0.4, 0.4, 0.0]);
        assert_eq!([0, 1, 2, 9].map(|t| upper.at(t).to_f64()), [0.9, 0.2, 0.2, 0.2]);
        assert_eq!([lower.time(0.25.into()), upper.time(0.1.into())], [Some(3u8.into()), None]);
        assert_eq!(upper.delayed(1).time(0.25.into()), Some(2u8.into()));
    }
}
