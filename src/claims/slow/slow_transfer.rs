//! Theorem 38: the tree is as slow as the graph inside it.

use super::joint::{embed, embeddings};
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "slow-transfer",
    result: "Theorem 38",
    statement: "On the tree, the law of the Lm edges of the paths has a density against that of G_L (G with paths for edges) \
                that varies by a factor of at most K = (1 + (q − 1)θ^k)^m. Hence gap(`rc-heat-bath` on the tree) ≤ \
                K·(Lm/M)·gap(`rc-heat-bath` on G_L), for real q ≥ 1.",
    rests_on: &["series-law"],
    proves: "The heat bath on the tree is no faster than on the graph inside it, up to an explicit factor.",
    shows: "That holds exactly on small graphs.",
    drawn: Some(|| embeddings(Models::clusters().max_edges(2), 8)),
    check: |case, _| check(case, case, 1.0),
    subject: |case| embed(case).ok()?.core().ok(),
    controls: &[
        ("a tree with stems of one edge, held to the K of stems of six", |_| {
            check(&double_edge(1)?, &double_edge(6)?, 1.0)
        }),
        ("the bound, lowered just past a double edge", |_| {
            just_past(|factor| check(&double_edge(1)?, &double_edge(1)?, factor))
        }),
    ],
    ..Claim::PAPER
};

fn double_edge(stem: usize) -> Result<Case> {
    Ok(Case {
        stem: Some(stem),
        ..ising(0)?.with_shape(crate::model::Graph::new(2, vec![[0, 1]; 2], &[])?)?.into()
    })
}

/// The heat bath's gap on a tree. Its other edges are each redrawn on their own, at the rate 1/M.
pub(super) fn heat_bath_gap(tree: &Model, core: &Model) -> Result<Interval> {
    let on_core = gap_of(core, &Chain::HEAT_BATH)? * Interval::from(&core.edges());
    Ok(on_core.min(Interval::one()) / Interval::from(&tree.edges()))
}

fn check(case: &Case, bounded_as: &Case, factor: f64) -> Result<Outcome> {
    let (embedding, bounds) = (embed(case)?, embed(bounded_as)?);
    assume!(!case.model.q().is_one());
    let (core, split) = (embedding.core()?, embedding.subdivided()?);
    let on_tree = heat_bath_gap(embedding.tree(), &core)? * Interval::from(factor);
    let on_split = split.random_cluster()?.law::<Rational>()?;
    let mut density = vec![Rational::ZERO; on_split.len()];
    for (set, mass) in core.random_cluster()?.law::<Rational>()?.into_iter().enumerate() {
        density[set % on_split.len()] += mass / &on_split[set % on_split.len()];
    }
    let most = bounds.frame().distortion(core.coupling(), core.q());
    let bounded =
        density.iter().min().is_some_and(|least| density.iter().all(|value| *value <= &most * least));
    Ok(Outcome::identity(bounded, "the density varies by at most K").and(Outcome::at_most(
        on_tree,
        embedding.frame().slowdown(core.coupling(), core.q())? * gap_of(&split, &Chain::HEAT_BATH)?,
        "the tree's gap ≤ K·(Lm/M)·gap on G_L",
    )))
}
