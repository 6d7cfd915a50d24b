//! What the claims about VM and EM share: a bound that falls far enough, and the tree's own value under it.

use crate::analysis::delta;
use crate::claims::prelude::*;
use crate::error::within_reach;
use crate::tree::{Classes, Rates};

/// The distances at which the tree's own value is found.
const MEASURED: usize = 2;

/// VM or EM.
pub(super) struct Measure {
    pub name: &'static str,
    pub evidence: Evidence,
    /// Its value at an ℓ. Refuses one that is out of reach.
    pub of: fn(&Classes, usize) -> Result<Interval>,
    pub bound: fn(&Rates) -> Wide,
}

/// Whether the bound for trees like `held_to` has 2(ℓ+1)·ε(ℓ) < 1 at some ℓ, and `model` keeps under it.
pub(super) fn decays(
    model: &Model,
    held_to: &Model,
    Measure { name, evidence, of, bound }: &Measure,
) -> Result<Outcome> {
    let (parts, classes) = (parts(held_to)?.at_every_height(), Classes::new(model)?);
    if !parts.rates().any(|(ell, rates)| delta(bound(&rates), ell).is_some()) {
        return Ok(Outcome::Undecided(format!("no ℓ is known to have 2(ℓ+1)·{name}(ℓ) < 1")));
    }
    every(parts.rates().take(MEASURED.min(classes.height())), |(ell, rates)| {
        let Some(kept) = within_reach(of(&classes, ell))? else { return Ok(Outcome::Vacuous) };
        Ok(Outcome::at_most(kept, bound(&rates).into(), format_args!("{name}({ell}) is under its bound"))
            .at_best(*evidence))
    })
}

/// Two trees outside the bounds that they are held to.
pub(super) fn warmer(measure: &Measure) -> Result<Outcome> {
    let model = Model::tree(2, 8, 2, 0.51, Boundary::Free)?;
    decays(&model, &model.with_beta(0.5)?, measure)
}

pub(super) fn mixed(measure: &Measure) -> Result<Outcome> {
    let [model, held_to] =
        [Boundary::Repeat(vec![0, 1]), Boundary::Mono].map(|boundary| Model::tree(2, 8, 2, 2.0, boundary));
    decays(&model?, &held_to?, measure)
}
