//! What the entropy claims share: small laws in doubles, and how far a search is trusted.

use crate::analysis::{self, along_slowest_mode};
use crate::claims::prelude::*;
use crate::numeric::{Channel, Contraction};

/// Doubles lose about this much of a ratio of entropies near f = 1, where the suprema often lie.
pub(super) const ROUNDING: f64 = 1e-7;

/// Tall trees in the regimes of Theorem 4: from hot to cold, near β_u, and past it under a mixed boundary.
pub(super) fn listed() -> Result<Vec<Case>> {
    trees(&[
        (2, 24, 2, 0.3, "free"),
        (2, 24, 2, 1.5, "repeat:0,1"),
        (2, 24, 2, 1.1, "mono"),
        (2, 24, 2, 3.0, "mono"),
        (2, 16, 3, 1.5, "repeat:0,1"),
        (2, 16, 3, 1.5, "mono"),
        (4, 12, 2, 0.54, "repeat:0,1"),
    ])
}

pub(super) fn deep() -> Result<Vec<Case>> {
    trees(&[
        (2, 80, 2, 0.6, "free"),
        (2, 80, 2, 1.7, "repeat:0,0,1"),
        (2, 80, 2, 6.0, "mono"),
        (2, 80, 3, 1.36, "mono"),
        (2, 80, 3, 4.0, "mono"),
        (2, 80, 5, 1.5, "repeat:0,1"),
        (2, 80, 7, 2.2, "mono"),
        (3, 48, 2, 0.8, "mono"),
        (3, 48, 3, 0.8, "repeat:0,1,2"),
    ])
}

/// Whether a value is too small for a search to tell from rounding. NaN is not: it must reach a comparison.
pub(super) fn is_negligible(value: f64) -> bool {
    value <= 100.0 * ROUNDING
}

pub(super) fn doubles(exact: &[Rational]) -> Vec<f64> {
    exact.iter().map(|value| value.to_f64().value()).collect()
}

pub(super) fn fits_doubles(model: &Model) -> Result<bool> {
    Ok(analysis::fits_doubles(&model.potts()?.law()?))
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

/// The least Σ E Ent_B f/Ent f that a search over all f finds, summed over `blocks`.
pub(super) fn seen_together(model: &Model, blocks: &Blocks) -> Result<f64> {
    let potts = model.potts()?;
    let outside = |block: &Vec<usize>| {
        let rest: Vec<_> = potts.graph().free().iter().copied().filter(|u| !block.contains(u)).collect();
        Ok(partition(potts.states()?.map(|spins| potts.number(&rest, &spins))))
    };
    let views = blocks.list(potts.graph())?.iter().map(outside).collect::<Result<Vec<_>>>()?;
    let hints = along_slowest_mode(model, &Chain::Blocks(blocks.clone()))?;
    Ok(views.len() as f64 - Contraction::new(doubles(&potts.law()?), views).search(hints).0)
}

/// A search's value against another number, with room for [`ROUNDING`].
pub(super) fn found_at_most(small: f64, large: f64, what: impl std::fmt::Display) -> Outcome {
    Outcome::measured(Evidence::Numerical, small, large + ROUNDING, what)
}
