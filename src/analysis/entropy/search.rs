//! The search over all laws for the one that a step of a small chain brings least near.

use crate::Result;
use crate::chain::Chain;
use crate::dense::{Kernel, law_of};
use crate::error::ensure;
use crate::model::Model;
use crate::numeric::{Contraction, Wide, tilts};

/// The most states. A step of the search costs their square.
const STATES: usize = 512;

/// Functions along the slowest eigenfunction of `chain`, where ratios of entropies become ratios of variances.
pub(crate) fn along_slowest_mode(model: &Model, chain: &Chain) -> Result<Vec<Vec<f64>>> {
    Ok(tilts(&Kernel::of_chain(model, chain)?.slowest_mode(&law_of(model, chain)?)))
}

/// Whether the masses, and the product of any two, fit a double.
pub(crate) fn fits_doubles(law: &[Wide]) -> bool {
    law.iter().all(|&mass| mass > Wide::from(1e-140))
}

/// The least share found to be lost. Rounding is counted against it, so the true one is no larger.
pub(crate) fn least_share(model: &Model, chain: &Chain) -> Result<f64> {
    let fits = chain.state_count(model).is_some_and(|states| states <= STATES);
    ensure!(fits, TooLarge, "a search over all laws takes at most {STATES} states");
    let (kernel, law) = (Kernel::<Wide>::of_chain(model, chain)?, law_of::<Wide>(model, chain)?);
    ensure!(fits_doubles(&law), TooLarge, "some states are too rare for a search in doubles");
    let step = (0..law.len()).map(|x| kernel.row(x).iter().map(|entry| entry.to_f64()).enumerate().collect());
    let hints = if chain.is_reversible() { along_slowest_mode(model, chain)? } else { Vec::new() };
    let law = law.iter().map(|mass| mass.to_f64()).collect();
    Ok(1.0 - Contraction::new(law, vec![step.collect()]).search(hints).0)
}
