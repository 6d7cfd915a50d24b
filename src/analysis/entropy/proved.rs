//! The share of the relative entropy that each chain surely loses in a step on a tree: part 6 of `docs/entropy.md`.

use crate::Result;
use crate::chain::Chain;
use crate::model::{Blocks, Model};
use crate::numeric::{Interval, Weight, Wide, sum};
use crate::tree::{Factorisation, Tree};

/// The tree whose factorisation serves `chain` on `model`, if there is one.
pub(crate) fn factorisation(model: &Model, chain: &Chain) -> Result<Option<Factorisation>> {
    let tree = match chain {
        Chain::Sw | Chain::ClusterSw | Chain::SingleEdge(_) => Tree::for_sw(model),
        Chain::Blocks(_) | Chain::RestrictedSw(_) => Tree::of(model).ok(),
        _ => None,
    };
    tree.map(|tree| Factorisation::of(&tree)).transpose()
}

/// The number of blocks that a step picks from, unless they are listed.
pub(crate) fn block_count(model: &Model, blocks: &Blocks) -> Option<Interval> {
    match blocks {
        Blocks::Sites | Blocks::Subtrees(_) => Some(Interval::from(&model.free_vertices())),
        _ => Some(Interval::whole(blocks.ell()? + 1)),
    }
}

/// What `chain` loses on the trees of `parts`, or 0. Only the size of `model` is used, by the chains that move one
/// vertex, edge or B(u,ℓ) at a time.
pub(crate) fn share(parts: &Factorisation, model: &Model, chain: &Chain) -> Wide {
    let by_vertices = || Interval::from(parts.vertex()) * Interval::from(parts.even_odd());
    let share = || match chain {
        Chain::Sw | Chain::ClusterSw => Some(by_vertices() / Interval::whole(2)),
        Chain::SingleEdge(_) => Some(Interval::from(parts.edges()) / Interval::from(&model.edges())),
        Chain::Blocks(blocks) => Some(
            Interval::from(parts.tiles(blocks.ell()?).max(parts.even_odd())) / block_count(model, blocks)?,
        ),
        Chain::RestrictedSw(blocks) => Some(by_vertices() / block_count(model, blocks)?),
        _ => None,
    };
    share().map_or(Wide::ZERO, |share| share.lower().max(Wide::ZERO))
}

/// What `chain` loses on `model`, or 0 if that is no tree.
pub(crate) fn share_on(model: &Model, chain: &Chain) -> Result<Wide> {
    Ok(factorisation(model, chain)?.map_or(Wide::ZERO, |parts| share(&parts, model, chain)))
}

/// An upper bound on ln(1/μ_min), the most relative entropy that a start has. On a uniform model it needs only the size.
pub(crate) fn most_entropy(model: &Model, chain: &Chain) -> Result<Interval> {
    let (q, coupling) = (Interval::from(model.q()), model.coupling());
    let (p, w, m) = (coupling.p::<Interval>(), coupling.w::<Interval>(), Interval::from(&model.edges()));
    let ln_states = Interval::from(&model.free_vertices()) * q.ln();
    Ok(if chain.moves_edges() {
        // Given all the others, an edge takes either state with at least this chance.
        -(p.min(w).min(p.min(q * w) / (p + q * w))).ln() * m
    } else if model.is_uniform() {
        ln_states - w.ln() * m
    } else {
        // No state weighs over 1, and none less than if it broke every edge and defied every field.
        let potts = model.potts()?;
        let least_field =
            |&u: &usize| (0..potts.q()).map(|spin| potts.field(u, spin)).fold(Interval::one(), Interval::min);
        let edges = (0..potts.graph().edges().len()).map(|edge| potts.w(edge));
        ln_states - sum(edges.chain(potts.graph().free().iter().map(least_field)).map(Interval::ln))
    })
}
