//! What one case shows, and the comparisons that claims are written in.

use std::fmt::Display;

use crate::numeric::{Interval, Weight, Wide};
use crate::{Evidence, Result};

/// Enclosures this narrow that overlap count as equal, on numerical evidence.
const NARROW: f64 = 1e-8;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Outcome {
    /// `margin` is the share by which the statement could be tightened; 0 for a tie or an identity.
    Holds {
        evidence: Evidence,
        margin: f64,
    },
    Refuted {
        evidence: Evidence,
        reason: String,
    },
    Undecided(String),
    /// A premise is false, or the case is trivial or outside the claim's domain.
    Vacuous,
}

impl Outcome {
    /// A statement decided in rationals. `failure` says where it fails, if it does.
    pub fn exactly(failure: Option<String>) -> Self {
        let evidence = Evidence::Exact;
        failure.map_or(Self::Holds { evidence, margin: f64::INFINITY }, |reason| Self::Refuted {
            evidence,
            reason,
        })
    }

    /// An identity decided in rationals.
    pub fn identity(holds: bool, what: impl Display) -> Self {
        Self::exactly((!holds).then(|| format!("it is false that {what}")))
    }

    /// `small` ≤ `large`, from enclosures.
    pub fn at_most(small: Interval, large: Interval, what: impl Display) -> Self {
        if small.upper() <= large.lower() {
            let margin = if large.is_zero() { 0.0 } else { 1.0 - (small.upper() / large.lower()).to_f64() };
            return Self::Holds { evidence: Evidence::Certified, margin };
        }
        Self::equal(small, large, what)
    }

    /// `left` = `right`. Enclosures can refute that, but never prove it.
    pub fn equal(left: Interval, right: Interval, what: impl Display) -> Self {
        if !left.overlaps(&right) {
            let reason =
                format!("it is false that {what}: {:.9} against {:.9}", left.midpoint(), right.midpoint());
            Self::Refuted { evidence: Evidence::Certified, reason }
        } else if left.hull(right).relative_width() < NARROW {
            Self::Holds { evidence: Evidence::Numerical, margin: 0.0 }
        } else {
            Self::Undecided(format!("{left:.9} and {right:.9} are too wide to tell whether {what}"))
        }
    }

    /// `small` ≤ `large`, for values that are no enclosures: from a search, a rule or a sample.
    pub fn measured(evidence: Evidence, small: f64, large: f64, what: impl Display) -> Self {
        match small <= large {
            _ if small.is_nan() || large.is_nan() => {
                Self::Undecided(format!("doubles cannot tell whether {what}"))
            }
            true => Self::Holds { evidence, margin: if large > 0.0 { 1.0 - small / large } else { 0.0 } },
            false => {
                let [small, large] = [small, large].map(Wide::from);
                Self::Refuted {
                    evidence,
                    reason: format!("it is false that {what}: {small:.9} against {large:.9}"),
                }
            }
        }
    }

    /// Settles a tie in rationals, if `proof` goes through.
    pub fn or_exactly(self, proof: impl FnOnce() -> Result<bool>) -> Result<Self> {
        let is_tie = matches!(self, Self::Holds { evidence: Evidence::Numerical, .. } | Self::Undecided(_));
        Ok(if is_tie && proof()? { Self::Holds { evidence: Evidence::Exact, margin: 0.0 } } else { self })
    }

    /// Keeps only a refutation: a cross-check that adds nothing to the evidence when it agrees.
    pub fn unless_refuted(self) -> Self {
        if self.is_refuted() { self } else { Self::Vacuous }
    }

    /// For a comparison of bounds that may be loose: its failure shows nothing.
    pub fn unless_loose(self) -> Self {
        if let Self::Refuted { reason, .. } = self {
            Self::Undecided(format!("{reason}, but the bounds may be loose"))
        } else {
            self
        }
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self, Self::Refuted { .. })
    }

    /// Both statements, on the weaker evidence and the smaller margin.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Holds { evidence: a, margin: x }, Self::Holds { evidence: b, margin: y }) => {
                Self::Holds { evidence: a.min(b), margin: x.min(y) }
            }
            (refuted @ Self::Refuted { .. }, _) | (_, refuted @ Self::Refuted { .. }) => refuted,
            (undecided @ Self::Undecided(_), _) | (_, undecided @ Self::Undecided(_)) => undecided,
            (Self::Vacuous, only) | (only, Self::Vacuous) => only,
        }
    }
}

/// The statement for each of `items`.
pub(super) fn every<T>(
    items: impl IntoIterator<Item = T>,
    check: impl FnMut(T) -> Result<Outcome>,
) -> Result<Outcome> {
    items.into_iter().map(check).try_fold(Outcome::Vacuous, |all, next| Ok(all.and(next?)))
}

/// A control for an inequality: `check` with its small side multiplied by one part in a million more than
/// the case's own margin allows.
pub(super) fn just_past(check: impl Fn(f64) -> Result<Outcome>) -> Result<Outcome> {
    match check(1.0)? {
        Outcome::Holds { margin, .. } => check((1.0 + 1e-6) / (1.0 - margin)),
        _ => Ok(Outcome::Undecided("the control's own case does not hold".into())),
    }
}

/// Leaves a check with a vacuous outcome unless the premise holds.
macro_rules! assume {
    ($premise:expr) => {
        match $premise {
            true => {}
            false => return Ok(Outcome::Vacuous),
        }
    };
}
pub(super) use assume;
