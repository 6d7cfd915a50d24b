//! The search for the boundary with the least gap.

use std::cmp::Reverse;
use std::fmt;

use crate::analysis::worst_boundary;
use crate::chain::Chain;
use crate::error::{ensure, within_reach};
use crate::exact::{gap_of, operator::Plan};
use crate::model::{Boundary, CompleteTree, Model};
use crate::numeric::Wide;
use crate::random::Seed;
use crate::recursion::{Classes, History, gap_from_above};
use crate::{Error, Result, limits};

/// The seconds of one core that a search takes, unless its tries are given.
const SECONDS: f64 = 40.0;
/// The fewest tries of such a search.
const FEWEST: usize = 16;
/// States up to which a dense kernel is quicker than Lanczos.
const DENSE: usize = 128;

/// What a search compares boundaries by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ranking {
    /// The gap, from the dense kernel.
    Certified,
    /// The gap, by Lanczos iteration.
    Lanczos,
    /// The bound from above by the per-level counts.
    Counts,
}

impl fmt::Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Certified => "the certified gap",
            Self::Lanczos => "the gap by Lanczos",
            Self::Counts => "an upper bound on the gap, from the per-level counts",
        })
    }
}

impl Ranking {
    /// The best that is quick enough, with about the seconds of one try.
    fn choose(mixed: &Model, chain: &Chain) -> Result<(Self, f64)> {
        if let Some(states) = chain.state_count(mixed).filter(|&states| states <= DENSE) {
            return Ok((Self::Certified, 1e-3 + 2e-6 * (states * states) as f64));
        }
        let is_sw = *chain == Chain::Sw;
        let seconds = within_reach(Plan::new(mixed, chain))?.map(|plan| 2.0 * plan.seconds());
        if let Some(seconds) = seconds.filter(|&seconds| seconds <= if is_sw { 0.25 } else { 4.0 }) {
            return Ok((Self::Lanczos, seconds + 1e-3));
        }
        ensure!(is_sw, TooLarge, "on a tree this large, the worst boundary is sought only for sw");
        let classes = Classes::new(mixed)?;
        let levels = (classes.height() + 1) as f64;
        Ok((Self::Counts, History::work(&classes, 1) * 1e-6 * (2.0 + levels / 5.0)))
    }

    fn of(self, model: &Model, chain: &Chain, seed: Seed) -> Result<Wide> {
        match self {
            Self::Certified => Ok(gap_of(model, chain)?.upper()),
            Self::Lanczos => match within_reach(Plan::new(model, chain)?.gap(seed))? {
                Some(found) => Ok(found.gap.into()),
                // A gap too small for Lanczos is the very one that is sought.
                None => Ok(super::rigorous(model, chain)?
                    .and_then(|gap| gap.bounds)
                    .map_or(Wide::ZERO, |bounds| bounds.upper())),
            },
            Self::Counts => gap_from_above(&Classes::new(model)?),
        }
    }
}

/// The slowest boundary that a search found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlowestBoundary {
    /// The model under that boundary.
    pub model: Model,
    /// The boundaries that were compared.
    pub tried: usize,
    /// Whether those were all boundaries of spins, up to swapping subtrees and renaming spins.
    pub exhaustive: bool,
    /// What they were compared by.
    pub ranking: Ranking,
}

/// Seeks the boundary of spins under which `chain` has the least gap on the complete tree of `model`, whose own
/// boundary is ignored. It tries at most `tries` boundaries; by default as many as take under a minute.
///
/// ```
/// use swtree::{Boundary, Chain, Model, slowest_boundary};
///
/// let found = slowest_boundary(&Model::tree(2, 2, 2, 1.2, Boundary::Mono)?, &Chain::Sw, None, 0)?;
/// assert!(found.exhaustive && found.tried == 13);
/// # Ok::<(), swtree::Error>(())
/// ```
pub fn slowest_boundary(
    model: &Model,
    chain: &Chain,
    tries: Option<usize>,
    seed: u64,
) -> Result<SlowestBoundary> {
    let refusal = || Error::Unsupported("the search for a worst boundary needs a complete tree".into());
    let (tree, q) = (model.complete_tree().ok_or_else(refusal)?, model.spins()?);
    ensure!(!chain.moves_edges(), Unsupported, "{chain} does not run under unequal pins; use sw");
    ensure!(tries <= Some(limits::TRIES), TooLarge, "a search tries at most {} boundaries", limits::TRIES);
    // A pattern about as dear as those of the search: 32 spins with few symmetries.
    let pattern = (0..32usize).map(|i| (i * i / 5) % q.min(3)).collect();
    let mixed =
        model.with_shape(CompleteTree::new(tree.arity(), tree.height(), Boundary::Repeat(pattern))?)?;
    chain.check(&mixed)?;
    let (ranking, seconds) = Ranking::choose(&mixed, chain)?;
    let tries = tries.unwrap_or(((SECONDS / seconds) as usize).clamp(FEWEST, limits::TRIES));
    let seed = Seed::new(seed);
    let worst = worst_boundary(model, tries, seed, |model| ranking.of(model, chain, seed).map(Reverse))?;
    Ok(SlowestBoundary {
        model: worst.model,
        tried: worst.tried - worst.refused,
        exhaustive: worst.exhaustive,
        ranking,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::{Method, gap};

    fn value(model: &Model, chain: &Chain) -> f64 {
        gap(model, chain, Method::Certified, 0).unwrap().value.unwrap().to_f64()
    }

    #[test]
    fn an_exhaustive_search_finds_the_least_gap_of_all_boundaries() {
        let models = [
            (2, 1, 3, 1.9, Chain::Sw),
            (2, 2, 2, 1.2, Chain::Sw),
            (2, 1, 2, 25.0, Chain::GLAUBER),
            (1, 4, 3, 2.0, Chain::Sw),
        ];
        for (d, h, q, beta, chain) in models {
            let tree = |boundary| Model::tree(d, h, q, beta, boundary).unwrap();
            let positions = d.pow(h as u32 + 1) as u32;
            let spins = |code: usize| (0..positions).map(|i| code / q.pow(i) % q).collect();
            let gaps = (0..q.pow(positions)).map(|code| value(&tree(Boundary::Spins(spins(code))), &chain));
            let found = slowest_boundary(&tree(Boundary::Free), &chain, None, 0).unwrap();
            let excess = value(&found.model, &chain) / gaps.fold(1.0, f64::min) - 1.0;
            assert!(found.exhaustive && excess.abs() < 1e-8, "{found:?}");
        }
    }

    #[test]
    fn on_a_tall_tree_it_finds_the_two_colours_and_does_not_claim_to_be_exhaustive() {
        let found =
            slowest_boundary(&Model::tree(2, 24, 3, 2.1, Boundary::Mono).unwrap(), &Chain::Sw, Some(12), 0)
                .unwrap();
        let upper = |model: &Model| gap_from_above(&Classes::new(model).unwrap()).unwrap();
        let two_colours = Model::tree(2, 24, 3, 2.1, Boundary::Repeat(vec![0, 1])).unwrap();
        assert!(!found.exhaustive && found.tried == 12);
        assert!(upper(&found.model) <= upper(&two_colours) * Wide::from(1.001), "{found:?}");
    }
}
