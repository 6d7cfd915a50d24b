//! Gaps at any height: from below by running the paper's proof with numbers, from above by test functions.
//! SW has closer routes too, in `sw`.

use super::theorem::{Proof, best_proof, delta};
use super::tiles::{least_tile_gap, tile_floor};
use super::{Gap, Method, sw};
use crate::chain::{Chain, ullrich_factor};
use crate::error::within_reach;
use crate::model::{Blocks, Boundary, CompleteTree, Model};
use crate::numeric::{Figure, Interval, Weight, Wide};
use crate::tree::Tree;
use crate::tree::compressed::Effort;
use crate::tree::{Classes, Count, History, Moment, gap_from_above, variance_mixing};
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

/// ℓ, the number of blocks, and how many of them hold the root.
fn block_counts(model: &Model, blocks: &Blocks) -> Result<(usize, Interval, usize)> {
    let ell =
        blocks.ell().ok_or_else(|| Error::Unsupported("there are no bounds for listed blocks".into()))?;
    Ok(match blocks {
        Blocks::Sites | Blocks::Subtrees(_) => (ell, Interval::from(&model.free_vertices()), 1),
        _ => (ell, Interval::whole(ell + 1), ell),
    })
}

fn blocks_from_above(model: &Model, classes: &Classes, blocks: &Blocks) -> Result<Wide> {
    // A function of the root's spin moves only when one of the root's blocks is picked.
    let (_, count, at_root) = block_counts(model, blocks)?;
    let by_root = (Interval::whole(at_root) / count).upper().min(Wide::ONE);
    if *blocks != Blocks::Sites {
        return Ok(by_root);
    }
    // A step changes the count of spin 0 by at most 1, so its Dirichlet form is at most 1/4.
    let spread = within_reach(Moment::Variance(&Count::Spin0.at(0)).on(classes))?;
    Ok(spread.map_or(by_root, |spread| (Interval::from(0.25) / spread).upper().min(by_root)))
}

/// A function of one edge moves only when that edge is picked.
fn single_edge_from_above(model: &Model) -> Wide {
    (Interval::one() / Interval::from(&model.edges())).upper().min(Wide::ONE)
}

/// An upper bound by test functions, if it takes well under a second.
pub(super) fn quickly_from_above(model: &Model, chain: &Chain) -> Option<Wide> {
    let tree = Tree::for_sw(model).filter(|tree| tree.height() <= 64)?;
    let has_alike_levels = tree.complete_tree().is_some_and(|tree| tree.has_alike_levels());
    let classes =
        (has_alike_levels || tree.edges() <= (1u32 << 16).into()).then(|| Classes::new(&tree).ok())?;
    let classes = classes.filter(|classes| History::work(classes, 1) <= 1e5);
    match chain {
        Chain::Sw | Chain::ClusterSw => gap_from_above(&classes?).ok(),
        Chain::SingleEdge(_) => Some(single_edge_from_above(&tree)),
        // Wiring keeps the gap of SW, but not that of a block dynamics.
        Chain::Blocks(blocks) | Chain::RestrictedSw(blocks) => {
            model.height().and_then(|_| blocks_from_above(model, &classes?, blocks).ok())
        }
        _ => None,
    }
}

fn blocks(model: &Model, classes: &Classes, blocks: &Blocks, restricted: bool) -> Result<Sides> {
    let (ell, count, _) = block_counts(model, blocks)?;
    let mut sides = Sides { upper: blocks_from_above(model, classes, blocks)?, ..Sides::default() };
    match vm_from_above(classes, ell)?.map(|vm| (vm, delta(vm, ell))) {
        Some((_, Some(delta))) => {
            let gamma = if restricted { least_tile_gap(classes, ell)? } else { Wide::ONE };
            sides.lower = (Interval::from(gamma) * delta / count / Interval::whole(2)).lower();
        }
        Some((vm, None)) => sides.notes.push(format!(
            "the lower bound is 0 because VM({ell}) = {:.4} is not below 1/{}",
            Figure::AtMost(vm),
            2 * (ell + 1)
        )),
        None => sides.notes.push(format!("the lower bound is 0 because VM({ell}) is out of reach")),
    }
    Ok(sides)
}

/// Ullrich's comparison from below, and from above a function of one edge.
fn single_edge(model: &Model) -> Result<Sides> {
    let m = Interval::from(&model.edges());
    let mut sides = Sides { upper: single_edge_from_above(model), ..Sides::default() };
    if m.upper() < Wide::from(3.0) {
        sides.notes.push("the lower bound is 0 because it needs 3 edges".into());
        return Ok(sides);
    }
    let sw = sw::bracket(model, Effort { refining: 0.0, ..sw::USUAL })?;
    sides.lower = (Interval::from(sw.lower) / ullrich_factor(m)).lower();
    sides.notes.extend(sw.notes.into_iter().filter(|_| sw.lower.is_zero()));
    Ok(sides)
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
        Chain::Blocks(family) => blocks(model, &Classes::new(model)?, family, false)?,
        Chain::RestrictedSw(family) => blocks(model, &Classes::new(model)?, family, true)?,
        _ => return Err(Error::Unsupported(format!("no bounds are known for {chain}"))),
    };
    Ok(Gap {
        bounds: Some(Interval::between(sides.lower, sides.upper)?),
        proof: sides.proof,
        note: (!sides.notes.is_empty()).then(|| sides.notes.join("; ")),
        ..Gap::new(Method::Bounds, Evidence::Certified)
    })
}
