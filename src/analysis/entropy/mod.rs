//! The share of the relative entropy that one step loses: proved from below, and searched for from above.

mod climb;
mod proved;
mod search;
#[cfg(test)]
mod tests;
mod tilts;

pub(crate) use proved::{block_count, factorisation, most_entropy, share, share_on};
pub(crate) use search::{along_slowest_mode, fits_doubles, least_share};
use serde::{Serialize, Serializer};
use serde_json::json;
pub(crate) use tilts::{least_even_odd_share, least_sw_share};

use super::gap::{self, Subject};
use crate::chain::Chain;
use crate::error::within_reach;
use crate::model::{Boundary, Model};
use crate::numeric::{Figure, Interval, Weight, Wide};
use crate::tree::Tree;
use crate::{Error, Evidence, Result};

/// The height of the tree that bounds the share of all heights from above.
const WITNESS_HEIGHT: usize = 24;

/// One side of a share.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShareBound {
    /// The bound.
    pub share: Wide,
    /// What stands behind it.
    pub evidence: Evidence,
    /// The method, in words.
    pub by: &'static str,
}

impl ShareBound {
    fn new(share: Wide, evidence: Evidence, by: &'static str) -> Self {
        Self { share, evidence, by }
    }
}

/// The largest δ such that one step takes any law's relative entropy D to at most (1 − δ)·D.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntropyLoss {
    /// From below. It is 0 if no proof applies.
    pub lower: ShareBound,
    /// From above.
    pub upper: ShareBound,
    /// Certified bounds on the log-Sobolev constant, for one model and a chain without negative eigenvalues.
    pub log_sobolev: Option<Interval>,
}

impl Serialize for EntropyLoss {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { lower, upper, log_sobolev } = self;
        json!({
            "lower": Figure::AtLeast(lower.share),
            "upper": Figure::AtMost(upper.share),
            "evidence": {"lower": lower.evidence, "upper": upper.evidence},
            "lower_by": lower.by,
            "upper_by": upper.by,
            "log_sobolev_lower": log_sobolev.map(|ends| Figure::AtLeast(ends.lower())),
            "log_sobolev_upper": log_sobolev.map(|ends| Figure::AtMost(ends.upper())),
        })
        .serialize(serializer)
    }
}

/// Bounds on the log-Sobolev constant of a chain without negative eigenvalues, from bounds on its gap.
pub(crate) fn log_sobolev(model: &Model, chain: &Chain, gap: Interval) -> Result<Interval> {
    let two = Interval::whole(2);
    let ln_states = match chain.moves_edges() {
        true => Interval::from(&model.edges()) * two.ln(),
        false => Interval::from(&model.free_vertices()) * Interval::from(model.q()).ln(),
    };
    let lower = gap / (two + most_entropy(model, chain)?);
    Interval::between(lower.lower(), (gap / two).min(Interval::one() / ln_states).upper())
}

fn proved(share: Wide) -> ShareBound {
    let by = if share.is_zero() { "no proof" } else { "hypercontractivity" };
    ShareBound::new(share, Evidence::Certified, by)
}

fn of_model(model: &Model, chain: &Chain) -> Result<EntropyLoss> {
    chain.check(model)?;
    let (mut lower, gap) = (proved(share_on(model, chain)?), gap::enclosure(model, chain)?);
    let mut uppers = Vec::new();
    if let Some((gap, evidence)) = gap {
        let two = Interval::whole(2);
        let of_two_steps = |gap: Wide| Interval::from(gap) * (two - Interval::from(gap));
        uppers.push(ShareBound::new(of_two_steps(gap.upper()).upper(), evidence, "the gap"));
        let share = (of_two_steps(gap.lower()) / (two + most_entropy(model, chain)?)).lower();
        if chain.is_reversible() && share > lower.share {
            lower = ShareBound::new(share, evidence, "the gap");
        }
    }
    let tilted = Tree::for_sw(model).filter(|_| *chain == Chain::Sw).map(|tree| least_sw_share(&tree));
    let searches =
        [(Some(least_share(model, chain)), "a search over all laws"), (tilted, "a search over tilted laws")];
    for (found, by) in searches {
        let found = found.map(within_reach).transpose()?.flatten().filter(|share| share.is_finite());
        uppers.extend(found.map(|share| ShareBound::new(share.into(), Evidence::Numerical, by)));
    }
    let trivial = ShareBound::new(Wide::ONE, Evidence::Exact, "definition");
    let upper =
        uppers.into_iter().fold(trivial, |best, next| if next.share < best.share { next } else { best });
    if upper == trivial && lower.share.is_zero() {
        let states = chain.describe_states(model);
        return Err(Error::TooLarge(format!(
            "{chain} has {states} states here, and neither its gap nor a proof is in reach"
        )));
    }
    let certified = gap.filter(|gap| gap.1 >= Evidence::Certified && chain.is_positive());
    Ok(EntropyLoss {
        lower,
        upper,
        log_sobolev: certified.map(|gap| log_sobolev(model, chain, gap.0)).transpose()?,
    })
}

/// The share of the relative entropy that a step of `chain` loses, on a model or on every tree of a
/// [`Family`](super::Family). On trees the lower bound does not fall with the height.
///
/// ```
/// use swtree::analysis::entropy_loss;
/// use swtree::{Boundary, Chain, Model};
///
/// let tall = Model::tree(2, 12, 2, 0.6, Boundary::Repeat(vec![0, 1]))?;
/// let found = entropy_loss(tall, &Chain::Sw)?;
/// assert!(0.046 < found.lower.share.to_f64() && found.upper.share.to_f64() < 0.8);
/// # Ok::<(), swtree::Error>(())
/// ```
pub fn entropy_loss(subject: impl Into<Subject>, chain: &Chain) -> Result<EntropyLoss> {
    match subject.into() {
        Subject::One(model) => of_model(&model, chain),
        Subject::Family(family) => {
            let lower = proved(family.share(chain)?);
            let boundary = family.boundary.clone().unwrap_or(Boundary::Repeat(vec![0, 1]));
            // A random boundary has next to no equal subtrees to share.
            let witness = if matches!(boundary, Boundary::Random(_)) { 2 } else { WITNESS_HEIGHT };
            let member = family.tree(family.height.unwrap_or(witness), boundary)?;
            Ok(EntropyLoss { lower, upper: of_model(&member, chain)?.upper, log_sobolev: None })
        }
        _ => {
            Err(Error::Unsupported("the loss of entropy is for a model, all heights or any boundary".into()))
        }
    }
}
