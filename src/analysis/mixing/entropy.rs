//! The upper bound from the loss of entropy. By Pinsker's inequality a chain that loses the share δ a step is at most
//! √((1 − δ)ᵗ·ln(1/μ_min)/2) from its law.

use super::bound::{Bound, Decay, Side};
use crate::analysis::entropy::most_entropy;
use crate::chain::Chain;
use crate::model::Model;
use crate::numeric::{Interval, Weight, Wide};
use crate::{Evidence, Result};

/// The bound for a `chain` that loses `share`, unless that is 0.
pub(crate) fn from_share(model: &Model, chain: &Chain, share: Wide) -> Result<Option<Bound>> {
    if share.is_zero() {
        return Ok(None);
    }
    let (one, two, share) = (Interval::one(), Interval::whole(2), Interval::from(share));
    let kept = (one - share).max(Interval::zero()).sqrt();
    let ln_scale = (most_entropy(model, chain)? / two).ln() / two;
    let decay = Decay::geometric(Side::Upper, ln_scale, [kept, share / (one + kept)]);
    Ok(Some(Bound::new(Side::Upper, Evidence::Certified, "the loss of entropy", decay)))
}
