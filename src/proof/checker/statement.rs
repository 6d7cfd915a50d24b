//! What a certificate is to prove.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{ensure, excerpt, from_name};
use crate::{Error, Result, limits};

/// The trees of a [`Statement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Trees {
    /// The complete trees of every height, with the whole boundary pinned to one spin.
    Mono,
    /// Every finite tree with at most `arity` children a vertex, with any of its vertices pinned to any spins.
    Any,
}

from_name!(Trees, "boundary");

/// Every β from one number to another, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Temperatures {
    /// The least β.
    pub from: f64,
    /// The largest, or `None` if there is no end.
    pub to: Option<f64>,
}

/// A fraction, which a file holds as a string such as `"1/3"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Fraction(pub u64, pub u64);

impl TryFrom<String> for Fraction {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let parts = text.split_once('/').and_then(|(a, b)| Some(Self(a.parse().ok()?, b.parse().ok()?)));
        parts.ok_or_else(|| Error::Invalid(format!("{:?} is not a fraction such as 1/3", excerpt(&text))))
    }
}

impl From<Fraction> for String {
    fn from(Fraction(numerator, denominator): Fraction) -> Self {
        format!("{numerator}/{denominator}")
    }
}

/// That the gap of SW is at least some number, on a whole family of trees and a whole range of temperatures.
///
/// It prints as a sentence. It is a theorem once a [`Certificate`](crate::proof::Certificate) of it has been verified.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub(crate) arity: usize,
    pub(crate) q: usize,
    pub(crate) boundary: Trees,
    pub(crate) gap: Fraction,
    pub(crate) beta: Temperatures,
}

impl Statement {
    /// Refuses a statement that means nothing, or is past a limit.
    pub(crate) fn checked(self) -> Result<Self> {
        let Self { arity, q, boundary, gap, beta: Temperatures { from, to } } = self;
        ensure!(arity >= 1 && q >= 2, Invalid, "the arity must be at least 1, and q at least 2");
        ensure!(0 < gap.0 && gap.0 < gap.1, Invalid, "the gap must be above 0 and below 1");
        let is_ordered = 0.0 <= from && from.is_finite() && to.is_none_or(|to| from <= to && to.is_finite());
        ensure!(is_ordered, Invalid, "the range of β must start at 0 or above, and end no lower");
        let most_q = if boundary == Trees::Mono { limits::PROOF_Q } else { super::grid::SPINS };
        ensure!(q <= most_q, TooLarge, "under {boundary} a certificate has a q of at most {most_q}");
        let most_arity = limits::PROOF_ARITY;
        ensure!(arity <= most_arity, TooLarge, "a certificate has an arity of at most {most_arity}");
        Ok(self)
    }

    /// How many spins the pins may have.
    pub(crate) fn pinned(&self) -> usize {
        if self.boundary == Trees::Mono { 1 } else { self.q }
    }
}

impl fmt::Display for Temperatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.from, self.to) {
            (from, None) => write!(f, "every β ≥ {from}"),
            (from, Some(to)) if from == to => write!(f, "β = {to}"),
            (from, Some(to)) => write!(f, "every β from {from} to {to}"),
        }
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { arity, q, boundary, gap, beta } = *self;
        write!(f, "At q = {q} and {beta}, the gap of SW is at least {} on ", String::from(gap))?;
        let children = if arity == 1 { "child" } else { "children" };
        match boundary {
            Trees::Mono => {
                write!(
                    f,
                    "the complete tree of arity {arity} and every height, with its whole boundary pinned to one spin."
                )
            }
            Trees::Any => write!(
                f,
                "every finite rooted tree with at most {arity} {children} a vertex, whichever vertices are pinned, to whatever spins."
            ),
        }
    }
}
