//! What the entropy claims share: small laws in doubles, and how far a search is trusted.

use crate::claims::prelude::*;
use crate::numeric::{Channel, tilts};

/// Doubles lose about this much of a ratio of entropies near f = 1, where the suprema often lie.
pub(super) const ROUNDING: f64 = 1e-7;

/// What no claim about Theorem 2 shows.
pub(super) const FROM_BELOW: &str = "An upper bound on any entropy constant: a search finds each from below. On tall trees \
    it tries only functions that treat a level's vertices alike.";

/// Whether a value is too small for a search to tell from rounding. NaN is not: it must reach a comparison.
pub(super) fn is_negligible(value: f64) -> bool {
    value <= 100.0 * ROUNDING
}

pub(super) fn doubles(exact: &[Rational]) -> Vec<f64> {
    exact.iter().map(|value| value.to_f64().value()).collect()
}

/// Whether the law's masses, and the product of any two, fit a double.
pub(super) fn fits_doubles(model: &Model) -> Result<bool> {
    Ok(model.potts()?.law::<Wide>()?.into_iter().all(|mass| mass > Wide::from(1e-140)))
}

/// A search that falls short refutes nothing on a lopsided law, where rounding keeps it from f near 1.
pub(super) fn unless_lopsided(model: &Model, outcome: Outcome) -> Result<Outcome> {
    let lopsided =
        outcome.is_refuted() && model.potts()?.law::<Wide>()?.into_iter().any(|mass| mass < Wide::from(1e-7));
    Ok(if lopsided { outcome.unless_loose() } else { outcome })
}

/// The view that shows only the class of each value, numbering the classes as they appear.
pub(super) fn partition<T: Ord>(classes: impl Iterator<Item = T>) -> Channel {
    let mut names = std::collections::BTreeMap::new();
    let mut name = |class: T| {
        let next = names.len();
        *names.entry(class).or_insert(next)
    };
    classes.map(|class| vec![(name(class), 1.0)]).collect()
}

/// Functions along the slowest eigenfunction of `chain`, where ratios of entropies become ratios of variances.
pub(super) fn along_slowest_mode(model: &Model, chain: &Chain) -> Result<Vec<Vec<f64>>> {
    Ok(tilts(&Kernel::of_chain(model, chain)?.slowest_mode(&law_of(model, chain)?)))
}

/// A search's value against another number, with room for [`ROUNDING`].
pub(super) fn found_at_most(small: f64, large: f64, what: impl std::fmt::Display) -> Outcome {
    Outcome::measured(Evidence::Numerical, small, large + ROUNDING, what)
}
