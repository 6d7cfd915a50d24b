//! The bounds found for one question, and the best that they say together.

use std::cmp::Reverse;
use std::ops::Range;

use super::bound::Decay;
use super::{Bound, CURVE_END, Side};
use crate::dense::{Goal, MixingTime, Powers};
use crate::error::ensure;
use crate::numeric::{Interval, Natural, Weight, Wide};
use crate::sampler::Start;
use crate::{Evidence, Result, limits, progress};

/// Products of entries to spend on the powers behind a curve: about a minute.
const DENSE_WORK: f64 = 2e12;
const DENSE: &str = "powers of the kernel";

#[derive(Clone, Copy, Debug)]
pub(super) enum Wanted {
    /// The time at this distance.
    Time(Interval),
    /// The curve, perhaps to a given step.
    Curve(Option<usize>),
}

impl Wanted {
    pub fn curve(steps: Option<usize>) -> Result<Self> {
        ensure!(steps <= Some(limits::ROWS), TooLarge, "a curve has at most {} steps", limits::ROWS);
        Ok(Self::Curve(steps))
    }
}

/// What has been found so far.
pub(super) struct Found {
    wanted: Wanted,
    pub bounds: Vec<Bound>,
    /// The time that the dense kernel gave.
    pub dense: Option<MixingTime>,
    /// Whether a dense kernel has covered all that is wanted.
    is_covered: bool,
    pub one_start: Option<(Start, Bound)>,
    pub notes: Vec<String>,
}

impl Found {
    pub fn new(wanted: Wanted) -> Self {
        Self {
            wanted,
            bounds: Vec::new(),
            dense: None,
            is_covered: false,
            one_start: None,
            notes: Vec::new(),
        }
    }

    pub fn eps(&self) -> Interval {
        if let Wanted::Time(eps) = self.wanted { eps } else { CURVE_END.into() }
    }

    /// The best bound on the time, with its evidence and method. Among equals the evidence decides.
    pub fn best_time(&self, side: Side) -> (Option<Natural>, Evidence, Option<String>) {
        let dense = self.dense.clone().and_then(|time| {
            Some((if side == Side::Lower { time.lower } else { time.upper? }, time.evidence, DENSE))
        });
        let own = self.bounds.iter().filter(|bound| bound.side == side);
        let all = own
            .filter_map(|bound| Some((bound.time(self.eps())?, bound.evidence, &*bound.method)))
            .chain(dense);
        let best = match side {
            Side::Lower => all.max_by_key(|(steps, evidence, _)| (steps.clone(), *evidence)),
            Side::Upper => all.min_by_key(|(steps, evidence, _)| (steps.clone(), Reverse(*evidence))),
        };
        best.map_or((None, Evidence::Certified, None), |(steps, evidence, by)| {
            (Some(steps), evidence, Some(by.into()))
        })
    }

    /// The best bound on the distance after `step` steps, with its evidence.
    pub fn best_distance(&self, side: Side, step: usize) -> (Wide, Evidence) {
        let trivial = (if side == Side::Lower { Wide::ZERO } else { Wide::ONE }, Evidence::Exact);
        let own = self.bounds.iter().filter(|bound| bound.side == side);
        own.map(|bound| (bound.at(step), bound.evidence)).fold(trivial, |best, next| {
            let is_tighter = if side == Side::Lower { next.0 > best.0 } else { next.0 < best.0 };
            if is_tighter || (next.0 == best.0 && next.1 > best.1) { next } else { best }
        })
    }

    /// Whether a `lower` bound would add nothing.
    pub fn covers(&self, lower: &Bound) -> bool {
        let is_known = |steps| Some(steps) <= self.best_time(Side::Lower).0;
        matches!(self.wanted, Wanted::Time(eps) if lower.time(eps).is_some_and(is_known))
    }

    /// Whether no further method could add anything.
    pub fn is_settled(&self) -> bool {
        match self.wanted {
            _ if self.is_covered => true,
            Wanted::Time(_) => {
                Some(self.best_time(Side::Lower).0.unwrap_or_default()) == self.best_time(Side::Upper).0
            }
            Wanted::Curve(_) => self.best_distance(Side::Upper, 1).0.is_zero(),
        }
    }

    /// Adds the time under a dense kernel.
    pub fn add_time(&mut self, powers: &Powers, goal: &Goal) -> Result<()> {
        let (time, why) = powers.time(goal)?;
        self.dense = Some(time);
        self.notes.extend(why);
        Ok(())
    }

    /// Adds the distances under a dense kernel, for as long as they are wanted. If it is the kernel of the model's
    /// tree, each side has a delay.
    pub fn add_powers(&mut self, powers: &Powers, start: Option<Range<usize>>, delays: Option<[isize; 2]>) {
        let (n, mut distances, is_own, delays) =
            (powers.states(), Vec::new(), delays.is_none(), delays.unwrap_or_default());
        let affordable = (DENSE_WORK / (n as f64).powi(if start.is_some() { 2 } else { 3 })) as usize;
        let each = powers.distances(start);
        for (step, [lower, upper]) in each.enumerate().take(affordable.min(limits::ROWS) + 1) {
            progress::report(|| format!("distance after {step} steps"));
            // The tree's step 0 does not see a wired boundary's spin.
            let upper = if is_own || step > 0 { upper } else { 1.0 };
            distances.push([lower, upper]);
            // Once the lower end is 0, rounding is all that is left.
            let (is_spent, is_under) = (lower == 0.0 && step > 0, Wide::from(upper) < self.eps().lower());
            self.is_covered = match self.wanted {
                Wanted::Time(_) => is_under,
                Wanted::Curve(None) => is_under || step == limits::ROWS,
                Wanted::Curve(Some(last)) => is_spent || step as isize + delays[0] >= last as isize,
            };
            if self.is_covered || is_spent {
                break;
            }
        }
        if distances.len() > affordable && !self.is_covered {
            self.notes.push(format!("powers of {n} states stop at step {affordable}, after about a minute"));
        }
        for (i, side) in [Side::Lower, Side::Upper].into_iter().enumerate() {
            let decay = Decay::listed(side, distances.iter().map(|ends| ends[i]).collect());
            self.bounds.push(Bound::new(side, Evidence::Certified, DENSE, decay).delayed(delays[i]));
        }
    }
}
