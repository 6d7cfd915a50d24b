//! The cut on the largest cluster, carried over to paths.

use super::joint::embed;
use crate::analysis::largest_cluster;
use crate::claims::prelude::*;
use crate::error::ensure;
use crate::model::{Coupling, Graph};

pub(super) static CLAIM: Claim = Claim {
    id: "largest-cluster",
    result: "Theorem 6",
    statement: "Replace each edge of a complete graph by a path of L edges. The edge sets whose wholly open paths join no \
                more than c of its vertices have the mass that generating functions give for the graph at θ̂ = θ^L. Their \
                flow under the heat bath is the graph's, times (1 − θ)/(1 − θ̂).",
    rests_on: &["series-law"],
    listed: || {
        let case = |(n, leg, q, p)| of_paths(n, leg, q, p);
        let (three, cold) = (ratio(3, 1), ratio(3, 4));
        let parts = [
            (2, 5, three.clone(), cold.clone()),
            (3, 1, ratio(5, 2), ratio(1, 3)),
            (3, 2, three.clone(), cold.clone()),
            (4, 1, three, cold),
        ];
        parts.into_iter().map(case).collect()
    },
    check: |case, _| check(case, true),
    controls: &[("the graph's own flow, without the factor", |_| {
        check(&of_paths(3, 1, ratio(3, 1), ratio(3, 4))?, false)
    })],
    ..Claim::PAPER
};

fn of_paths(n: usize, leg: usize, q: Rational, p: Rational) -> Result<Case> {
    Ok(Case { ell: Some(leg), ..Model::new(q, Coupling::from_p(p)?, Graph::complete(n)?)?.into() })
}

fn check(case: &Case, has_factor: bool) -> Result<Outcome> {
    let embedding = embed(case)?;
    let (graph, frame) = (embedding.embedded(), embedding.frame());
    let (n, edges) = (graph.graph()?.vertices(), frame.path_edges());
    assume!(n >= 2 && *graph.graph()? == Graph::complete(n)?);
    ensure!(edges <= 12, TooLarge, "this claim takes at most 12 edges in all paths");
    let (clusters, law) =
        (graph.random_cluster()?, embedding.subdivided()?.random_cluster()?.law::<Rational>()?);
    let (length, whole) = (2 * frame.leg, (1 << (2 * frame.leg)) - 1);
    let largest = Vec::from_iter((0..law.len()).map(|set| {
        let mut joined = clusters.clusters(|edge| set >> (length * edge) & whole == whole);
        let roots: Vec<_> = (0..n).map(|u| joined.find(u)).collect();
        roots.iter().map(|root| roots.iter().filter(|&other| other == root).count()).max()
    }));
    every(1..n, |cap| {
        let inside = (0..law.len()).filter(|&set| largest[set] <= Some(cap));
        let moves = inside.clone().flat_map(|set| (0..edges).map(move |edge| (set, set ^ 1 << edge)));
        let flow = sum(moves
            .filter(|&(_, to)| largest[to] > Some(cap))
            .map(|(x, y)| &law[x] * &law[y] / (&law[x] + &law[y])));
        let along = if has_factor { case.model.coupling() } else { graph.coupling() };
        let counted = largest_cluster(n, cap, graph.q(), [graph.coupling(), along]);
        let exact = [sum(inside.map(|set| law[set].clone())), flow / Rational::from(edges)];
        let holds = counted
            .iter()
            .zip(&exact)
            .all(|(counted, exact)| counted.contains(exact) && counted.relative_width() < 1e-11);
        Ok(Outcome::identity(holds, "the counted mass and flow enclose the exact ones")
            .at_best(Evidence::Certified))
    })
}
