//! Bounds from the gap. With λ = 1 − gap, any chain is at least λᵗ/2 from its law, and a reversible one at most
//! λᵗ/(2√μ_min). Both need the largest modulus, so they hold for a chain that is not positive too.

use super::bound::{Bound, Decay, Side};
use crate::analysis::entropy::most_entropy;
use crate::analysis::gap::{enclosure, from_above};
use crate::chain::Chain;
use crate::error::within_reach;
use crate::model::Model;
use crate::numeric::{Interval, Weight, Wide};
use crate::{Evidence, Result};

/// An upper bound on ln(1/√μ_min).
pub(super) fn ln_scale(model: &Model, chain: &Chain) -> Result<Interval> {
    Ok(most_entropy(model, chain)? / Interval::whole(2))
}

fn bound(side: Side, ln_scale: Interval, gap: Wide, evidence: Evidence) -> Option<Bound> {
    let (gap, ln_2) = (Interval::from(gap), Interval::whole(2).ln());
    let decay = || Decay::geometric(side, ln_scale - ln_2, [Interval::one() - gap, gap]);
    (gap.lower() > Wide::ZERO).then(|| Bound::new(side, evidence, "the gap", decay()))
}

/// Both sides, as far as the gap is in reach. The lower one is for the worst start.
pub(super) fn from_gap(model: &Model, chain: &Chain) -> Result<Vec<Bound>> {
    let Some((gap, evidence)) = enclosure(model, chain)? else { return Ok(Vec::new()) };
    let mut bounds = Vec::from_iter(bound(Side::Lower, Interval::zero(), gap.upper(), evidence));
    if chain.is_reversible() {
        bounds.extend(bound(Side::Upper, ln_scale(model, chain)?, gap.lower(), evidence));
    }
    Ok(bounds)
}

/// The lower side for a chain whose gap is at most `gap`.
pub(super) fn at_least(gap: Wide) -> Option<Bound> {
    bound(Side::Lower, Interval::zero(), gap, Evidence::Certified)
}

/// The lower side alone on a tree, from a test function, which is cheap.
pub(crate) fn from_slow_mode(tree: &Model, chain: &Chain) -> Result<Option<Bound>> {
    Ok(within_reach(from_above(tree, chain))?.and_then(at_least))
}
