//! The strength of an edge.

use std::fmt;

use crate::error::{ensure, excerpt};
use crate::numeric::{Constant, Interval, Rational, Weight, Wide, exp_to_double};
use crate::{Error, Result};

/// The weight w = e^(−β) = 1 − p of an edge whose ends differ, with 0 < w ≤ 1.
///
/// Both w and p are exact. Neither is ever recovered from the other in floating point, where p rounds
/// to 1 at β = 38.
#[derive(Clone, Debug)]
pub struct Coupling {
    w: Constant,
    p: Constant,
    /// The β that was asked for, kept to be shown and written back.
    given_beta: Option<f64>,
}

impl Coupling {
    /// Rounds once, to the double nearest e^(−β). All results are for that value.
    pub fn from_beta(beta: f64) -> Result<Self> {
        ensure!(beta >= 0.0, Invalid, "beta must be a number that is at least 0, not {beta}");
        let w: Wide = unabridged(exp_to_double(-beta), || exp_to_double(-beta / 2.0));
        ensure!(w.to_f64() > 0.0, TooLarge, "beta = {beta:?} rounds e^(-beta) to 0; the limit is 745");
        Ok(Self { given_beta: Some(beta.abs()), ..Self::from_p(Rational::ONE - w.to_rational())? })
    }

    /// Reads β as a user types it.
    pub(crate) fn parse_beta(text: &str) -> Result<Self> {
        let refusal =
            |_| Error::Invalid(format!("beta must be a number such as 1.2, not {:?}", excerpt(text)));
        Self::from_beta(text.trim().parse().map_err(refusal)?)
    }

    /// Takes p exactly.
    pub fn from_p(p: Rational) -> Result<Self> {
        let shown = Wide::from(&p);
        ensure!(
            Rational::ZERO <= p && p < Rational::ONE,
            Invalid,
            "p must be at least 0 and below 1, not {shown:.6}"
        );
        let (w, p) = (Constant::new(Rational::ONE - &p), Constant::new(p));
        ensure!(
            w.get::<f64>() > 0.0 && (p.get::<f64>() > 0.0 || shown.is_zero()),
            TooLarge,
            "p is within 5e-324 of 0 or 1, closer than a double can hold"
        );
        Ok(Self { w, p, given_beta: None })
    }

    /// Takes v = p/(1 − p) exactly.
    pub(crate) fn from_v(v: &Rational) -> Result<Self> {
        Self::from_p(v / (v + Rational::ONE))
    }

    /// w = e^(−β).
    #[inline]
    pub fn w<W: Weight>(&self) -> W {
        self.w.get()
    }

    /// p = 1 − w, the chance that SW keeps an agreeing edge.
    #[inline]
    pub fn p<W: Weight>(&self) -> W {
        self.p.get()
    }

    /// w + p/q, which is 1 − p(1 − 1/q): the gap of SW on any free tree with an edge.
    pub(crate) fn free_gap<W: Weight>(&self, q: &W) -> W {
        self.w::<W>() + self.p::<W>() / q
    }

    /// v = p/w.
    pub fn v<W: Weight>(&self) -> W {
        self.p::<W>() / self.w::<W>()
    }

    /// θ = v/(q + v), the correlation along an edge of a free tree.
    pub fn theta<W: Weight>(&self, q: &W) -> W {
        self.p::<W>() / (self.w::<W>() * q + self.p::<W>())
    }

    /// (1 − w)/(1 + w) = tanh(β/2): the most total variation between the laws of a spin given two spins of a neighbour.
    pub(crate) fn dobrushin(&self) -> Interval {
        self.p::<Interval>() / (Interval::one() + self.w::<Interval>())
    }

    /// β, as given or else rounded.
    pub fn beta(&self) -> f64 {
        self.given_beta.unwrap_or_else(|| self.v::<Wide>().ln_1p().to_f64())
    }

    /// The β that this coupling was made from, if it was.
    pub(crate) fn given_beta(&self) -> Option<f64> {
        self.given_beta
    }

    /// Whether β = 0.
    pub fn is_zero(&self) -> bool {
        self.p.exact().is_zero()
    }
}

impl PartialEq for Coupling {
    fn eq(&self, other: &Self) -> bool {
        self.w == other.w
    }
}

impl fmt::Display for Coupling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.given_beta {
            Some(beta) => write!(f, "β = {beta:?}"),
            None => write!(f, "p = {}", self.p.exact()),
        }
    }
}

/// A `weight` with all its digits. The least doubles have few, so there it is the square of its `root`.
#[inline]
pub(super) fn unabridged<W: Weight>(weight: f64, root: impl FnOnce() -> f64) -> W {
    if weight >= f64::MIN_POSITIVE { W::double(weight) } else { W::double(root()).power(2) }
}
