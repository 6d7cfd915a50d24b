//! Edges in series act as one.

use super::joint::{embed, two_states, two_states_inside};
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "series-law",
    result: "Theorem 38",
    statement: "Replace each edge of G by a path of L edges, at the θ with θ̂ = θ^L. The wholly open paths follow G's \
                random-cluster law at θ̂, for real q ≥ 1; and for whole q, two successive stationary SW states of G's \
                vertices have the same joint law as on G.",
    rests_on: &["edwards-sokal"],
    drawn: Some(|| {
        let graphs = |edges| plain(Models::clusters().free().max_edges(edges).max_states(81));
        let with_legs = |(case, leg)| Case { ell: Some(leg), ..case };
        prop_oneof![3 => graphs(4), 1 => (graphs(2), Just(2)).prop_map(with_legs), 1 => (graphs(1), 3..5usize).prop_map(with_legs)].boxed()
    }),
    check: |case, _| check(case, |graph| Ok(graph.clone())),
    controls: &[("G with w off by one part in a million", |_| {
        check(&Model::tree(2, 1, 3, 1.2, Boundary::Free)?.into(), |graph| nudged(graph, 1_000_000))
    })],
    ..Claim::PAPER
};

fn check(case: &Case, compared: fn(&Model) -> Result<Model>) -> Result<Outcome> {
    let embedding = embed(case)?;
    let (graph, split) = (compared(embedding.embedded())?, embedding.subdivided()?);
    within(&split, &Chain::HEAT_BATH, 1 << 16)?;
    let (links, length) = (embedding.frame().links, 2 * embedding.frame().leg);
    let (mut merged, whole) = (vec![Rational::ZERO; 1 << links], (1 << length) - 1);
    for (set, mass) in split.random_cluster()?.law::<Rational>()?.into_iter().enumerate() {
        merged[(0..links)
            .filter(|edge| set >> (length * edge) & whole == whole)
            .map(|edge| 1 << edge)
            .sum::<usize>()] += mass;
    }
    let edges =
        Outcome::identity(merged == graph.random_cluster()?.law::<Rational>()?, "whole edges follow G's law");
    if graph.spins().is_err() {
        return Ok(edges);
    }
    Ok(edges.and(Outcome::identity(
        two_states(&graph)? == two_states_inside(&graph, &split, |_| true)?,
        "two states have G's joint law",
    )))
}
