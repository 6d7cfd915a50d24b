//! Theorem 6: a boundary under which both chains are exponentially slow.

use super::slow_transfer::heat_bath_gap;
use crate::analysis::Embedding;
use crate::claims::prelude::*;
use crate::model::Coupling;

pub(super) static CLAIM: Claim = Claim {
    id: "slow-boundary",
    result: "Theorem 6",
    statement: "Embed the complete graph on N vertices at q ≥ 3 and β̂ = λ/N, λ = 2(q − 1)·ln(q − 1)/(q − 2). With Φ the \
                conductance of the states in which one spin has a majority, gap(`rc-heat-bath`) ≤ H = \
                K·(2m/M)·Φ/(1 − p(1 − 1/q)) and gap(`rc-sw`) ≤ 8M·ln M·H; and where ε is small, gap(`rc-sw`) ≤ \
                (flow + ε/4)/((mass − ε)(1 − mass − ε)). The bounds hold on tiny trees, and fall like exp(−cN), with \
                n = Θ(N²). The rule: over N/4, N/2, 3N/4 and N, each step divides H by at least e^(N/32).",
    rests_on: &["embedding", "slow-transfer", "sw-vs-single-bond", "heat-bath-vs-single-bond"],
    shows: "Under a wiring that imitates the complete graph on N vertices, upper bounds on both gaps fall like \
            exp(−c√n); p depends on N, so this is a sequence of trees at different p",
    not_shown: "Slowness at one fixed p. Small q: at q = 3 the bottleneck needs N far past what is in reach.",
    listed: || {
        let case = |model: Model, stem| Case { arity: Some(2), stem: Some(stem), ..model.into() };
        let path = Model::tree(2, 1, 3, 2.0, Boundary::Free)?;
        Ok(vec![
            case(critical(3, 2, 1.0)?, 5),
            case(path, 1),
            case(critical(30, 128, 1.0)?, 4),
            case(critical(20, 256, 1.0)?, 4),
        ])
    },
    check: |case, _| check(case),
    subject: |case| Some(embedded(case).ok()?.tree().clone()),
    controls: &[("the same graphs at half the critical β̂", |_| falls(20, 128, 0.5, 4))],
    ..Claim::USUAL
};

/// The complete graph at `share` of λ/N.
fn critical(q: usize, n: usize, share: f64) -> Result<Model> {
    let graph = Embedding::critical_graph(q, n)?;
    Ok(graph.with_coupling(Coupling::from_beta(share * graph.coupling().beta())?))
}

fn embedded(case: &Case) -> Result<Embedding> {
    Embedding::new(&case.model, case.arity.unwrap_or(2), case.stem.unwrap_or(4))
}

fn falls(q: usize, n: usize, share: f64, stem: usize) -> Result<Outcome> {
    let bound = |quarters: usize| {
        Ok(Embedding::new(&critical(q, n * quarters / 4, share)?, 2, stem)?.bounds()?.heat_bath_gap_upper)
    };
    let bounds = (1..=4).map(bound).collect::<Result<Vec<Wide>>>()?;
    let drop = Interval::from((n as f64 / 32.0).exp());
    every(bounds.windows(2), |pair| {
        Ok(Outcome::at_most(Interval::from(pair[1]) * drop, pair[0].into(), "H falls by e^(N/32)"))
    })
}

fn check(case: &Case) -> Result<Outcome> {
    let (model, arity, stem) = (&case.model, case.arity.unwrap_or(2), case.stem.unwrap_or(4));
    let (q, n) = (model.spins()?, usize::try_from(model.free_vertices()).unwrap_or(usize::MAX));
    assume!(q >= 3);
    if (64..=crate::limits::COMPLETE_GRAPH).contains(&n) && q >= 20 && *model == critical(q, n, 1.0)? {
        // Shorter stems leave K too large, and other arities let the tree grow in jumps.
        assume!(arity == 2 && stem >= 4);
        return falls(q, n, 1.0, stem);
    }
    assume!(model.edges() <= 2u8.into());
    let embedding = embedded(case)?;
    let (core, coupling) = (embedding.core()?, embedding.tree().coupling());
    // The tree's other edges move as those of a free tree do.
    let sw = gap_of(&core, &Chain::ClusterSw)?
        .min(coupling.w::<Interval>() + coupling.p::<Interval>() / Interval::whole(q));
    let bounds = embedding.bounds()?;
    Ok(Outcome::at_most(
        heat_bath_gap(embedding.tree(), &core)?,
        bounds.heat_bath_gap_upper.into(),
        "gap(rc-heat-bath) ≤ H",
    )
    .and(Outcome::at_most(sw, bounds.gap_upper().into(), "gap(rc-sw) ≤ both its bounds"))
    .aside())
}
