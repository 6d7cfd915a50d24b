//! Theorems on the gap of SW at every height, from certificates that anyone can check.
//!
//! [`prove`] searches for a [`Certificate`], and is not trusted. [`Certificate::verify`] is small, and makes a
//! [`Theorem`] of it. `docs/proof.md` has the proof, and `docs/certificates.md` the file.
//!
//! ```
//! use swtree::proof::{Certificate, Statement, Trees, prove};
//! use swtree::ratio;
//!
//! let statement = Statement::new(2, 2, Trees::Mono, "0..1".parse()?, &ratio(2, 5))?;
//! let text = prove(&statement)?.expect("the gap is above 0.44 there").to_json();
//! let theorem = Certificate::from_json(&text)?.verify().expect("it is the file that was written");
//! assert!(theorem.to_string().starts_with("At q = 2 and every β from 0 to 1, the gap of SW is at least 2/5 on"));
//! # Ok::<(), swtree::Error>(())
//! ```

mod checker;
mod file;
mod search;
#[cfg(test)]
mod tests;

use std::str::FromStr;

pub use checker::certificate::Certificate;
use checker::statement::Fraction;
pub use checker::statement::{Statement, Temperatures, Trees};
pub use checker::{Rejection, Theorem};
pub use file::shipped;
use serde::Serialize;

use crate::error::excerpt;
use crate::numeric::{Rational, parse_rational, ratio};
use crate::{Error, Result};

/// Searches for a certificate. One that is returned has been verified.
///
/// # Errors
/// If the certificate would be past a limit. A search that finds none is no error, and says where it ended.
pub fn prove(statement: &Statement) -> Result<Result<Certificate, Rejection>> {
    let found = search::certificate(&statement.checked()?)?;
    Ok(found.and_then(|certificate| certificate.verify().map(|_| certificate)))
}

/// The largest gap that is proved in some seconds for these trees, at every β within a rounding of this one.
pub(crate) fn best_gap(arity: usize, q: usize, trees: Trees, beta: f64) -> Result<Option<Rational>> {
    // A model's w is the double nearest e^(−β), or its β is rounded from an exact p.
    let slack = 1e-12 * (1.0 + beta);
    let beta = Temperatures { from: (beta - slack).max(0.0), to: Some(beta + slack) };
    let found = search::best(&Statement::new(arity, q, trees, beta, &ratio(1, 2))?)?;
    Ok(found.and_then(|certificate| certificate.verify().ok()).map(|theorem| theorem.statement().gap()))
}

impl Statement {
    /// That the gap is at least `gap` on these trees of this arity, at this q and these temperatures.
    pub fn new(arity: usize, q: usize, trees: Trees, beta: Temperatures, gap: &Rational) -> Result<Self> {
        let is_proper = Rational::ZERO < *gap && *gap < Rational::ONE;
        let parts = u64::try_from(gap.numerator()).ok().zip(u64::try_from(gap.denominator()).ok());
        let (above, below) = match parts {
            None if is_proper => {
                return Err(Error::TooLarge("the gap has over 19 digits; give fewer".into()));
            }
            parts => parts.unwrap_or_default(),
        };
        Self { arity, q, boundary: trees, gap: Fraction(above, below), beta }.checked()
    }

    /// The same from the words of the command line, such as `mono`, `0..1.2` and `1/3`.
    pub fn parse(arity: usize, q: usize, trees: &str, beta: &str, gap: &str) -> Result<Self> {
        Self::new(arity, q, trees.parse()?, beta.parse()?, &parse_rational("the gap", gap)?)
    }

    /// The lower bound on the gap.
    pub fn gap(&self) -> Rational {
        Rational::from(self.gap.0) / Rational::from(self.gap.1.max(1))
    }
}

/// Reads one β, a range `A..B`, a range `A..` without end, or `all`.
impl FromStr for Temperatures {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let range = if text.trim().eq_ignore_ascii_case("all") { "0.." } else { text.trim() };
        let (from, to) = range.split_once("..").unwrap_or((range, range));
        let number = |part: &str| part.trim().parse::<f64>().ok();
        // In `0...5` the third dot could belong to either end.
        let ends = number(from)
            .zip(number(if to.is_empty() { "inf" } else { to }))
            .filter(|_| !range.contains("..."));
        let refusal =
            || format!("beta must be a number, a range such as 0..1.2, or all, not {:?}", excerpt(text));
        let (from, to) = ends.ok_or_else(|| Error::Invalid(refusal()))?;
        Ok(Self { from, to: (to != f64::INFINITY).then_some(to) })
    }
}

/// What the program and the Python package say of a search or a certificate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Judgement {
    /// `proved` or `rejected`.
    pub verdict: &'static str,
    /// The theorem in words, or for a rejection that there is none.
    pub statement: String,
    /// The cell and the inequality that failed, or where the search ended.
    pub reason: Option<String>,
    /// What was to be proved.
    #[serde(flatten)]
    pub claimed: Statement,
}

impl Judgement {
    /// Verifies a certificate.
    pub fn of(certificate: &Certificate) -> Self {
        Self::new(certificate.statement, certificate.verify().err())
    }

    /// Searches for a certificate, and gives that too.
    pub fn of_search(statement: &Statement) -> Result<(Self, Option<Certificate>)> {
        let found = prove(statement)?;
        Ok((Self::new(*statement, found.as_ref().err().cloned()), found.ok()))
    }

    fn new(claimed: Statement, rejection: Option<Rejection>) -> Self {
        let (verdict, opening) =
            if rejection.is_none() { ("proved", "") } else { ("rejected", "Not proved: ") };
        let reason = rejection.map(|rejection| rejection.to_string());
        Self { verdict, statement: format!("{opening}{claimed}"), reason, claimed }
    }

    /// Whether the statement is a theorem.
    pub fn is_proved(&self) -> bool {
        self.reason.is_none()
    }
}
