//! Gaps at any height: from below by running the paper's proof with numbers, from above by test functions.
//! SW has closer routes too, in `sw`.

use super::theorem::{Proof, best_proof};
use super::tiles::{least_tile_gap, tile_floor};
use super::{Gap, Method, sw};
use crate::analysis::entropy::block_count;
use crate::chain::Chain;
use crate::error::within_reach;
use crate::model::{Blocks, Boundary, CompleteTree, Model};
use crate::numeric::{Interval, Weight, Wide};
use crate::tree::Tree;
use crate::tree::compressed::Effort;
use crate::tree::{
    Classes, Count, Factorisation, History, Moment, Rate, block_gap_from_above, gap_from_above,
    variance_mixing,
};
use crate::{Error, Evidence, Result, limits};

/// Depths of tile to try. Only paths get near it.
const DEEPEST: usize = 64;

/// An upper bound on VM(ℓ), if in reach. Up to ℓ = 3 it is worth waiting for.
fn vm_from_above(classes: &Classes, ell: usize) -> Result<Option<Wide>> {
    let seconds = if ell <= 3 { 40.0 } else { 2.0 / ell as f64 };
    Ok(within_reach(variance_mixing(classes, ell, seconds))?.map(|vm| vm.upper()))
}

/// The proof at the best ℓ in reach, or why there is none.
pub(crate) fn sw_from_below(classes: &Classes) -> Result<Result<Proof, String>> {
    best_proof(
        DEEPEST.min(classes.height() + 1),
        |ell| vm_from_above(classes, ell),
        |ell| least_tile_gap(classes, ell),
        |ell, gamma| tile_floor(classes, ell).unwrap_or(gamma),
    )
}

/// A bracket, and a note for each side that says nothing.
#[derive(Default)]
pub(super) struct Sides {
    pub lower: Wide,
    pub upper: Wide,
    pub proof: Option<Proof>,
    pub notes: Vec<String>,
}

/// ℓ, and the number of blocks.
fn block_counts(model: &Model, blocks: &Blocks) -> Result<(usize, Interval)> {
    let counts = blocks.ell().zip(block_count(model, blocks));
    counts.ok_or_else(|| Error::Unsupported("there are no bounds for listed blocks".into()))
}

fn blocks_from_above(model: &Model, classes: &Classes, blocks: &Blocks) -> Result<Wide> {
    // A function of the root's spin moves only when one of the root's blocks is picked.
    let (ell, count) = block_counts(model, blocks)?;
    let at_root = Wide::whole(if matches!(blocks, Blocks::Tiled(_)) { ell } else { 1 });
    let by_counts = within_reach(block_gap_from_above(classes, blocks))?.unwrap_or(at_root);
    let upper = (Interval::from(by_counts.min(at_root)) / count).upper().min(Wide::ONE);
    if *blocks != Blocks::Sites {
        return Ok(upper);
    }
    // A step changes the count of spin 0 by at most 1, so its Dirichlet form is at most 1/4. That goes on where the
    // count is too slow for doubles to regress.
    let spread = within_reach(Moment::Variance(&Count::Spin0.at(0)).on(classes))?;
    Ok(spread.map_or(upper, |spread| (Interval::from(0.25) / spread).upper().min(upper)))
}

/// A function of one edge moves only when that edge is picked.
fn single_edge_from_above(model: &Model) -> Wide {
    (Interval::one() / Interval::from(&model.edges())).upper().min(Wide::ONE)
}

/// An upper bound by test functions, for a chain that [`applies`].
pub(crate) fn from_above(model: &Model, chain: &Chain) -> Result<Wide> {
    match chain {
        Chain::SingleEdge(_) => Ok(single_edge_from_above(model)),
        // Wiring keeps the gap of SW, but not that of a block dynamics.
        Chain::Blocks(blocks) | Chain::RestrictedSw(blocks) => {
            blocks_from_above(model, &Classes::new(model)?, blocks)
        }
        _ => gap_from_above(&Classes::new(&model.pinned())?),
    }
}

/// The same, if it takes well under a second.
pub(super) fn quickly_from_above(model: &Model, chain: &Chain) -> Option<Wide> {
    let tree = Tree::for_sw(model).filter(|tree| tree.height() <= 64 && applies(model, chain))?;
    let has_alike_levels = tree.complete_tree().is_some_and(|tree| tree.has_alike_levels());
    let is_quick = || {
        (has_alike_levels || tree.edges() <= (1u32 << 16).into())
            && Classes::new(&tree).is_ok_and(|classes| History::work(&classes, 1) <= 1e5)
    };
    (matches!(chain, Chain::SingleEdge(_)) || is_quick()).then(|| from_above(model, chain).ok())?
}

/// Part 7 of `docs/entropy.md`: the factorisation holds for variances, and there VM(ℓ) itself is a rate.
fn blocks(model: &Model, chain: &Chain, blocks: &Blocks) -> Result<Sides> {
    let (classes, (ell, count)) = (Classes::new(model)?, block_counts(model, blocks)?);
    let parts = Factorisation::of(&Tree::of(model)?)?;
    let tiles = |ell: usize| {
        let vm = vm_from_above(&classes, ell)?;
        Ok::<_, Error>(vm.map(|vm| Interval::from(Rate::at_every_exponent(vm).tile_share(ell))))
    };
    let mut even_odd = Interval::from(parts.even_odd());
    for levels in 1..=DEEPEST.min(classes.height()) {
        // Deeper tiles cost more, so the search ends when even κ = 1 could not win.
        let peeled = parts.peeled(levels);
        let Some(tiles) = (if even_odd.is_below(&peeled) { tiles(levels)? } else { None }) else { break };
        even_odd = even_odd.max(tiles * peeled);
    }
    let tiles = tiles(ell)?.unwrap_or_default().max(parts.tiles(ell).into());
    let seen = match chain {
        Chain::RestrictedSw(_) => (tiles * Interval::from(least_tile_gap(&classes, ell)?))
            .max(even_odd * Interval::from(parts.vertex())),
        _ => tiles.max(even_odd),
    };
    let (lower, upper) =
        ((seen / count).lower().max(Wide::ZERO), blocks_from_above(model, &classes, blocks)?);
    let note =
        lower.is_zero().then(|| "the lower bound is 0 because no ℓ in reach has (ℓ+1)·VM(ℓ) < 1".into());
    Ok(Sides { lower, upper, proof: None, notes: Vec::from_iter(note) })
}

/// `sw-vs-single-bond` from below, and from above a function of one edge.
fn single_edge(model: &Model) -> Result<Sides> {
    let sw = sw::bracket(model, Effort { refining: 0.0, ..sw::USUAL })?;
    let lower = (Interval::from(sw.lower) / Interval::from(&model.edges())).lower();
    let notes = if lower.is_zero() { sw.notes } else { Vec::new() };
    Ok(Sides { lower, upper: single_edge_from_above(model), proof: None, notes })
}

/// Whether there are bounds for this kind of model and chain.
pub(super) fn applies(model: &Model, chain: &Chain) -> bool {
    match chain {
        Chain::Blocks(blocks) | Chain::RestrictedSw(blocks) => {
            blocks.ell().is_some() && Tree::of(model).is_ok()
        }
        _ => chain.is_positive() && Tree::for_sw(model).is_some(),
    }
}

/// Whether [`bracket`] would answer, judged without building anything.
pub(super) fn reaches(model: &Model, chain: &Chain) -> bool {
    let is_listed =
        |tree: &&CompleteTree| matches!(tree.boundary(), Boundary::Random(_) | Boundary::Spins(_));
    let positions =
        model.complete_tree().filter(is_listed).map_or(Some(0), |tree| tree.width(tree.height() + 1));
    applies(model, chain) && positions.is_some_and(|positions| positions <= limits::RECURSION_BOUNDARY)
}

pub(super) fn bracket(model: &Model, chain: &Chain) -> Result<Gap> {
    bracket_with(model, chain, sw::USUAL)
}

/// The bracket, with `effort` spent on it if the chain is SW.
pub(super) fn bracket_with(model: &Model, chain: &Chain, effort: Effort) -> Result<Gap> {
    model.require_uniform("a bracket on a tree")?;
    let refusal =
        || Error::Unsupported("bounds need a whole q and a tree that is pinned, free or wholly wired".into());
    let tree = Tree::for_sw(model).ok_or_else(refusal)?;
    let sides = match chain {
        Chain::Sw | Chain::ClusterSw => sw::bracket(&tree, effort)?,
        Chain::SingleEdge(_) => single_edge(&tree)?,
        Chain::Blocks(family) | Chain::RestrictedSw(family) => blocks(model, chain, family)?,
        _ => return Err(Error::Unsupported(format!("no bounds are known for {chain}"))),
    };
    Ok(Gap {
        bounds: Some(Interval::between(sides.lower, sides.upper)?),
        proof: sides.proof,
        note: (!sides.notes.is_empty()).then(|| sides.notes.join("; ")),
        ..Gap::new(Method::Bounds, Evidence::Certified)
    })
}
