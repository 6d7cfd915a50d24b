//! A lower bound on the gap that holds at every height, under every boundary, or both.

mod family;
#[cfg(test)]
mod ingredients;
mod proof;
#[cfg(test)]
mod tests;

use std::fmt;

pub use family::Family;

use super::{Gap, Method, Proof, formula};
use crate::chain::Chain;
use crate::model::Boundary;
use crate::numeric::{Interval, Wide};
use crate::proof::{Trees, best_gap};
use crate::{Error, Evidence, Result};

/// The argument behind a bound for a whole [`Family`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Route {
    /// SW's gap on every free tree with an edge, and on a path with one pin.
    Formula,
    /// A [certificate](crate::proof), found and verified.
    Certificate,
    /// The paper's proof, with VM enclosed over the messages of all heights.
    Messages(Proof),
    /// The paper's proof, with VM bounded by percolation.
    Percolation(Proof),
    /// A tree of a given height is one tile.
    Tile,
    /// The share of the entropy that a step loses, which the gap is at least.
    Entropy,
}

impl Route {
    /// The numbers that the paper's proof ran on, if it did.
    fn proof(&self) -> Option<Proof> {
        match *self {
            Self::Messages(proof) | Self::Percolation(proof) => Some(proof),
            _ => None,
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Formula => "formula",
            Self::Certificate => "certificate",
            Self::Messages(_) => "messages",
            Self::Percolation(_) => "percolation",
            Self::Tile => "tile",
            Self::Entropy => "entropy",
        })
    }
}

/// A route's bound, or why it has none.
type Attempt = Result<(Wide, Route), String>;

fn by_certificate(family: &Family) -> Result<Attempt> {
    let trees = if family.is_mono() { Trees::Mono } else { Trees::Any };
    Ok(match best_gap(family.arity, family.q, trees, family.coupling.beta()) {
        Err(Error::TooLarge(why)) => Err(why),
        found => found?
            .map(|gap| (Interval::from(&gap).lower(), Route::Certificate))
            .ok_or("no certificate is in reach".into()),
    })
}

/// The paper's proof alone, under every boundary.
pub(crate) fn proved_by_percolation(family: &Family) -> Result<Attempt> {
    Ok(proof::by_percolation(family, &proof::TileGaps::new(family)?))
}

/// Every route to the gap of SW that applies to the family.
fn sw(family: &Family) -> Result<Vec<Attempt>> {
    // On a free tree the differences along the edges move independently, and one pin does not change that. The one tree
    // without an edge has a gap of 1.
    if family.boundary == Some(Boundary::Free) || (family.arity == 1 && family.is_mono()) {
        let gap = formula(&family.tree(1, Boundary::Free)?, &Chain::Sw)?.bounds;
        return Ok(Vec::from_iter(gap.map(|gap| Ok((gap.lower(), Route::Formula)))));
    }
    let tiles = proof::TileGaps::new(family)?;
    let mut attempts = vec![by_certificate(family)?];
    if family.is_mono() {
        attempts.push(proof::by_messages(family, &tiles)?);
    }
    attempts.push(proof::by_percolation(family, &tiles));
    attempts.extend(family.height.map(|height| tiles.of_whole_tree(height)));
    Ok(attempts)
}

/// A lower bound on the gap of `chain` that holds for every tree of `family`. It is 0 if no route gives one.
///
/// It is for `sw`, `rc-sw`, `even-odd` and `tiled:L`. Where it is positive at every height, Theorem 1 is proved
/// for that arity, q and coupling.
///
/// ```
/// use swtree::analysis::{Family, uniform_gap};
/// use swtree::{Boundary, Chain, Coupling};
///
/// let coupling = Coupling::from_beta(0.6)?;
/// let any = Family { arity: 2, height: None, q: 2, coupling, boundary: None };
/// let mono = Family { boundary: Some(Boundary::Mono), ..any.clone() };
/// assert!(uniform_gap(&mono, &Chain::Sw)?.lower().to_f64() > 0.57);
/// assert!(uniform_gap(&any, &Chain::Sw)?.lower().to_f64() > 0.4);
/// # Ok::<(), swtree::Error>(())
/// ```
pub fn uniform_gap(family: &Family, chain: &Chain) -> Result<Gap> {
    let share = family.share(chain)?;
    let mut attempts = match chain {
        Chain::Blocks(blocks) => proof::tiled(family, blocks.ell().unwrap_or(1))?,
        _ => sw(family)?,
    };
    attempts.extend((share > Wide::ZERO).then_some(Ok((share, Route::Entropy))));
    let best = attempts.iter().flatten().reduce(|best, next| if next.0 > best.0 { next } else { best });
    let proofs = attempts.iter().flatten().filter_map(|attempt| attempt.1.proof());
    let reasons: Vec<_> = attempts.iter().filter_map(|attempt| attempt.clone().err()).collect();
    Ok(Gap {
        bounds: Some(Interval::new(best.map_or(Wide::ZERO, |best| best.0), Wide::ONE)),
        route: best.map(|best| best.1),
        proof: proofs.reduce(|best, next| if next.bound() > best.bound() { next } else { best }),
        note: best.is_none().then(|| format!("the lower bound is 0 because {}", reasons.join(", and "))),
        ..Gap::new(Method::Bounds, Evidence::Certified)
    })
}
