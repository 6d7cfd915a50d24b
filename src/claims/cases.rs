//! Cases that several claims share.

use proptest::prelude::*;

use super::outcome::Outcome;
use crate::analysis::{Thresholds, factorisation, share};
use crate::chain::Chain;
use crate::dense::Joint;
use crate::error::ensure;
use crate::model::{
    Blocks, Boundary, Case, CompleteTree, Coupling, Graph, Hamiltonian, Model, Models, Terms,
};
use crate::numeric::{Rational, Wide, ratio};
use crate::tree::{Factorisation, Tree};
use crate::{Error, Result, limits};

/// A case of each of `models`, for [`Claim::drawn`](super::Claim::drawn).
pub fn plain(models: impl Strategy<Value = Model> + 'static) -> BoxedStrategy<Case> {
    models.prop_map(Case::from).boxed()
}

/// Each model with an ℓ from 1 to 3, and not past its height.
pub(super) fn with_ell(models: impl Strategy<Value = Model> + 'static) -> BoxedStrategy<Case> {
    let case = |(model, ell): (Model, usize)| Case {
        ell: Some(1 + ell % model.height().unwrap_or(1).clamp(1, 3)),
        ..model.into()
    };
    (models, 0..6usize).prop_map(case).boxed()
}

fn free_vertices(model: &Model) -> Vec<usize> {
    model.graph().map(|graph| graph.free().to_vec()).unwrap_or_default()
}

/// Each model with blocks that cover it, which may overlap, repeat or be empty.
pub(super) fn with_blocks(cases: BoxedStrategy<Case>) -> BoxedStrategy<Case> {
    let case = |(case, masks): (Case, Vec<u16>)| {
        let (free, mut blocks) = (free_vertices(&case.model), vec![Vec::new(); masks.len()]);
        for (i, &u) in free.iter().enumerate() {
            let chosen: Vec<_> =
                (0..masks.len()).filter(|&block| masks[block] >> (i % 16) & 1 == 1).collect();
            let fallback = chosen.is_empty().then_some(i % masks.len());
            chosen.into_iter().chain(fallback).for_each(|block| blocks[block].push(u));
        }
        Case { blocks: Some(blocks), ..case }
    };
    (cases, prop::collection::vec(any::<u16>(), 1..5)).prop_map(case).boxed()
}

/// Each model with `pairs` pairs (X, Y) of disjoint sets of free vertices, of at most six states each.
pub(super) fn with_pairs(models: Models, pairs: usize) -> BoxedStrategy<Case> {
    let case = |(model, picks): (Model, Vec<[usize; 4]>)| {
        let split = |picks: &[usize; 4]| {
            let (mut left, mut sides) = (free_vertices(&model), [Vec::new(), Vec::new()]);
            for (i, pick) in
                picks.iter().enumerate().take(if model.spins() == Ok(2) { 2 + picks[0] % 3 } else { 2 })
            {
                sides[i % 2].extend(pick.checked_rem(left.len()).map(|place| left.remove(place)));
            }
            sides
        };
        Case { blocks: Some(picks.iter().flat_map(split).collect()), ..model.into() }
    };
    (models, prop::collection::vec([0..60usize, 0..60, 0..60, 0..60], pairs)).prop_map(case).boxed()
}

/// Models for claims about every chain: the paper's, general systems and random-cluster models, with an ℓ and blocks.
pub(super) fn for_every_chain(states: usize) -> BoxedStrategy<Case> {
    let edges = states.ilog2() as usize;
    let potts = prop_oneof![Models::trees().max_states(states), Models::graphs().max_states(states)];
    let clusters = Models::clusters().max_edges(edges.min(6)).max_states(states);
    // Their weights are long fractions.
    let systems = Models::systems().max_states(states.min(27));
    prop_oneof![3 => with_blocks(with_ell(potts)), 2 => with_blocks(with_ell(systems)), 1 => plain(clusters)]
        .boxed()
}

/// A complete tree, for a strategy whose ranges are all valid.
pub(super) fn complete(
    parts: impl Strategy<Value = (usize, usize, usize, f64, Boundary)> + 'static,
) -> BoxedStrategy<Case> {
    plain(parts.prop_filter_map("no such tree", |(d, h, q, beta, boundary)| {
        Model::tree(d, h, q, beta, boundary).ok()
    }))
}

/// `mono`, `free` or a random boundary.
pub(super) fn boundaries() -> impl Strategy<Value = Boundary> {
    prop_oneof![Just(Boundary::Mono), Just(Boundary::Free), (0..1000u64).prop_map(Boundary::Random)]
}

/// β in hundredths.
pub(super) fn betas(least: f64, most: f64) -> impl Strategy<Value = f64> {
    ((100.0 * least) as u32..=(100.0 * most) as u32).prop_map(|hundredths| f64::from(hundredths) / 100.0)
}

/// The binary Ising tree of the given height at β = 1.2, under `mono`.
pub(super) fn ising(height: usize) -> Result<Model> {
    Model::tree(2, height, 2, 1.2, Boundary::Mono)
}

/// Complete trees from their arity, height, q, β and boundary.
pub(super) fn trees(parts: &[(usize, usize, usize, f64, &str)]) -> Result<Vec<Case>> {
    parts
        .iter()
        .map(|&(d, h, q, beta, boundary)| Ok(Model::tree(d, h, q, beta, boundary.parse()?)?.into()))
        .collect()
}

/// The same model with w smaller by one part in `parts`.
pub(super) fn nudged(model: &Model, parts: u64) -> Result<Model> {
    let coupling = model.coupling();
    Ok(model
        .uniform_at(Coupling::from_p(coupling.p::<Rational>() + coupling.w::<Rational>() * ratio(1, parts))?))
}

/// A frustrated triangle in uneven fields, with an edge to a pin.
pub(super) fn frustrated() -> Result<Model> {
    let graph = Graph::new(4, vec![[0, 1], [1, 2], [2, 0], [2, 3]], &[(3, 1)])?;
    let [couplings, fields] =
        [[1.0, 0.5, -0.75, 0.25], [0.5, -0.25, 0.125, 0.0]].map(|terms| Terms::Each(terms.into()));
    Model::new(2, Coupling::from_beta(0.6)?, graph)?.with_hamiltonian(Hamiltonian {
        ising: true,
        couplings,
        fields,
    })
}

/// The same model with every field stronger by one part in a million.
pub(super) fn in_stronger_fields(model: &Model) -> Result<Model> {
    let mut hamiltonian = model.hamiltonian().clone();
    hamiltonian.fields = Terms::Each(hamiltonian.fields.values().iter().map(|h| h * (1.0 + 1e-6)).collect());
    model.with_hamiltonian(hamiltonian)
}

/// The smallest tree with a level that is a product, at q = 3: two legs of two vertices, which end at unequal pins.
pub(super) fn two_legs() -> Result<Case> {
    let graph = Graph::new(7, vec![[0, 1], [0, 2], [1, 3], [2, 4], [3, 5], [4, 6]], &[(5, 0), (6, 1)])?;
    Ok(Case { ell: Some(1), ..Model::new(3, Coupling::from_p(ratio(2, 3))?, graph)?.into() })
}

/// A level with far spins under one vertex only is that vertex by definition, and tests nothing.
pub(super) fn aside_unless_product(outcome: Outcome, factors: &[Joint]) -> Outcome {
    if factors.iter().filter(|law| law.mass()[0].len() > 1).count() > 1 { outcome } else { outcome.aside() }
}

/// The model's complete tree, which a claim about growth with height needs.
pub(super) fn branching(model: &Model) -> Result<&CompleteTree> {
    let tree = model.complete_tree().filter(|tree| tree.arity() >= 2);
    tree.ok_or_else(|| Error::Unsupported("this claim is about complete trees of arity 2 or more".into()))
}

/// Whether the model lies where spatial mixing is claimed: (i) under any boundary while
/// β < max(β_u, ln((√d + 1)/(√d − 1))), and (ii) under `mono` at any β.
pub(super) fn is_in_regime(model: &Model) -> Result<bool> {
    let tree = branching(model)?;
    let thresholds = Thresholds::new(tree.arity(), model.spins()?)?;
    Ok(*tree.boundary() == Boundary::Mono
        || model.beta() < thresholds.uniqueness().max(thresholds.percolation()))
}

/// How entropy factorises on the model, which must be a tree.
pub(super) fn parts(model: &Model) -> Result<Factorisation> {
    Factorisation::of(&Tree::of(model)?)
}

/// The share of the entropy that `chain` loses on the model, by constants that hold at every height.
pub(super) fn at_every_height(model: &Model, chain: &Chain) -> Result<Wide> {
    Ok(factorisation(model, chain)?.map_or(Wide::ZERO, |parts| share(&parts.at_every_height(), model, chain)))
}

/// The case's ℓ, or else 1 to 3; without those past the height, which are trivial.
pub(super) fn ells(case: &Case) -> impl Iterator<Item = usize> {
    let height = case.model.height().unwrap_or(0);
    case.ell.map_or(1..=3, |ell| ell..=ell).filter(move |&ell| ell <= height)
}

/// The case's pairs of vertex sets, or else the first free vertex with the last and with the second.
pub(super) fn pairs(case: &Case) -> Vec<[Vec<usize>; 2]> {
    let free = free_vertices(&case.model);
    let usual =
        [0, free.len().saturating_sub(1), 0, 1].map(|i| free.get(i).into_iter().copied().collect()).to_vec();
    case.blocks.as_ref().filter(|sets| sets.len() % 2 == 0).unwrap_or(&usual).as_chunks().0.to_vec()
}

/// Refuses a model on which `chain` does not apply or has over `most` states.
pub(super) fn within(model: &Model, chain: &Chain, most: usize) -> Result<()> {
    chain.check(model)?;
    // In a field each cluster brings a denominator of its own, and fractions grow far faster.
    let most = if model.hamiltonian().has_fields() { most.min(64) } else { most };
    let fits = chain.state_count(model).is_some_and(|states| states <= most);
    ensure!(fits, TooLarge, "this claim takes at most {most} states, not {}", chain.describe_states(model));
    ensure!(
        model.edges() <= limits::EXACT_EDGES.into(),
        TooLarge,
        "this claim takes at most {} edges",
        limits::EXACT_EDGES
    );
    Ok(())
}

/// Every chain that applies to the case and has at most `most` states. Beside spin chains, those on edges
/// come along only up to `most_edges`.
pub(super) fn chains(case: &Case, most: usize, most_edges: usize) -> Result<Vec<Chain>> {
    let listed = case.blocks.clone().map(Blocks::Listed);
    let restricted = Chain::RestrictedSw(listed.clone().unwrap_or(Blocks::Sites));
    let families = ells(case).flat_map(|ell| [Blocks::Tiled(ell), Blocks::Subtrees(ell)]).chain(listed);
    // A name without a parameter is a chain, so a new one is checked as soon as it is listed.
    let (on_edges, on_spins): (Vec<_>, Vec<_>) =
        Chain::names().filter_map(|name| name.parse().ok()).partition(Chain::moves_edges);
    let on_spins = on_spins.into_iter().chain(families.map(Chain::Blocks)).chain([restricted]);
    let mut chains: Vec<_> = on_spins.filter(|chain| within(&case.model, chain, most).is_ok()).collect();
    let most_edge_sets = if chains.is_empty() { most } else { 1 << most_edges };
    chains.extend(on_edges.into_iter().filter(|chain| within(&case.model, chain, most_edge_sets).is_ok()));
    if chains.is_empty() {
        within(
            &case.model,
            if case.model.spins().is_ok() { &Chain::GLAUBER } else { &Chain::HEAT_BATH },
            most,
        )?;
    }
    Ok(chains)
}
