//! What the claims about the slow boundary share.

use std::collections::BTreeMap;

use crate::analysis::Embedding;
use crate::claims::prelude::*;
use crate::error::ensure;

/// Small graphs with an arity, a stem and a leg, whose trees have at most `edges` edges above wired vertices.
pub(super) fn embeddings(models: Models, edges: usize) -> proptest::strategy::BoxedStrategy<Case> {
    let case = |(model, arity, stem, leg): (Model, usize, usize, usize)| Case {
        ell: Some(leg),
        arity: Some(arity),
        stem: Some(stem),
        ..model.into()
    };
    let fits = move |case: &Case| {
        embed(case).and_then(|tree| tree.core()).is_ok_and(|core| core.edges() <= edges.into())
    };
    (models.free(), 2..4usize, 1..4usize, prop_oneof![3 => Just(1), 1 => 2..4usize])
        .prop_map(case)
        .prop_filter("the tree is too large", fits)
        .boxed()
}

/// The case's graph in its tree. The case's coupling is the tree's, so that v̂ is rational too, and its ℓ is the length
/// of a leg.
pub(super) fn embed(case: &Case) -> Result<Embedding> {
    ensure!(case.model.edges() <= 6u8.into(), TooLarge, "this claim embeds at most 6 edges");
    Embedding::at(&case.model, case.arity.unwrap_or(2), case.stem.unwrap_or(1), case.ell.unwrap_or(1))
}

/// The joint law of two successive stationary SW states of a graph, from its kernel.
pub(super) fn two_states(graph: &Model) -> Result<Vec<Rational>> {
    within(graph, &Chain::Sw, 256)?;
    let (kernel, law) =
        (Kernel::<Rational>::of_chain(graph, &Chain::Sw)?, law_of::<Rational>(graph, &Chain::Sw)?);
    Ok(kernel.pairs().map(|(x, y)| &law[x] * kernel.entry(x, y)).collect())
}

/// The same law for the vertices of `graph` inside `host`, where they come first, given that the edge set
/// between the two states is `allowed`. Each state colours the clusters of that set independently.
pub(super) fn two_states_inside(
    graph: &Model,
    host: &Model,
    allowed: impl Fn(usize) -> bool,
) -> Result<Vec<Rational>> {
    within(host, &Chain::HEAT_BATH, 1 << 16)?;
    let (potts, clusters) = (graph.potts()?, host.random_cluster()?);
    let mut partitions = BTreeMap::<Vec<usize>, Rational>::new();
    for (set, mass) in clusters.law::<Rational>()?.into_iter().enumerate().filter(|(set, _)| allowed(*set)) {
        let mut joined = clusters.clusters(|edge| set >> edge & 1 == 1);
        *partitions.entry((0..potts.graph().vertices()).map(|u| joined.find(u)).collect()).or_default() +=
            mass;
    }
    let (states, total): (Vec<_>, _) = (potts.states()?.collect(), sum(partitions.values().cloned()));
    let mut joint = vec![Rational::ZERO; states.len().pow(2)];
    for (first, mass) in partitions {
        let fitting: Vec<_> = (0..states.len())
            .filter(|&x| first.iter().zip(&states[x]).all(|(&u, &spin)| states[x][u] == spin))
            .collect();
        let each = mass / &total / Rational::from(fitting.len().pow(2));
        fitting.iter().for_each(|x| fitting.iter().for_each(|y| joint[x * states.len() + y] += &each));
    }
    Ok(joint)
}
