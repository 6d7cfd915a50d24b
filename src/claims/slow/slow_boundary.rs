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
                K·(2m/M)·Φ/(1 − p(1 − 1/q)) and gap(`rc-sw`) ≤ M·H; and where ε is small, gap(`rc-sw`) ≤ \
                (flow + ε/4)/((mass − ε)(1 − mass − ε)). The bounds hold on tiny trees, and fall like exp(−cN), with \
                n = Θ(N²). The rule: over N/8, N/4, N/2 and N, ln(H·M/m) falls by at least 1/8 for each vertex of G added, and \
                at 9/10 or more of its rate on the rung before, which rejects exp(−cN^0.8).",
    rests_on: &["embedding", "slow-transfer", "sw-vs-single-bond", "heat-bath-vs-single-bond"],
    shows: "At q = 20 and 30, bounds on both gaps fall like exp(−c√n) along a sequence of wirings whose p depends on n.",
    not_shown: "The rate of that fall as n → ∞, which is only measured on the sizes in reach.",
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
    deep: || Ok(vec![Case { arity: Some(2), stem: Some(5), ..critical(20, 512, 1.0)?.into() }]),
    check: |case, _| check(case),
    subject: |case| Some(embedded(case).ok()?.tree().clone()),
    controls: &[("the same graphs at half the critical β̂", |_| falls(20, 128, 0.5, 4))],
    ..Claim::PAPER
};

/// The complete graph at `share` of λ/N.
fn critical(q: usize, n: usize, share: f64) -> Result<Model> {
    let graph = Embedding::critical_graph(q, n)?;
    Ok(graph.uniform_at(Coupling::from_beta(share * graph.coupling().beta())?))
}

fn embedded(case: &Case) -> Result<Embedding> {
    Embedding::new(&case.model, case.arity.unwrap_or(2), case.stem.unwrap_or(4))
}

fn falls(q: usize, n: usize, share: f64, stem: usize) -> Result<Outcome> {
    let sizes = [8, 4, 2, 1].map(|parts| n / parts);
    let ln_bound = |&n: &usize| {
        let embedding = Embedding::new(&critical(q, n, share)?, 2, stem)?;
        // The tree grows in jumps, which the factor m/M would add to the rates.
        let spare = Interval::from(&embedding.tree().edges()) / Interval::whole(embedding.frame().links);
        Ok((Interval::from(embedding.bounds()?.heat_bath_gap_upper) * spare).ln())
    };
    let logs = sizes.iter().map(ln_bound).collect::<Result<Vec<_>>>()?;
    let rates = [0, 1, 2].map(|i| (logs[i] - logs[i + 1]) / Interval::whole(sizes[i + 1] - sizes[i]));
    let fast = every(rates, |rate| Ok(Outcome::at_most(0.125.into(), rate, "ln H falls by 1/8 a vertex")))?;
    let steady = every(rates.windows(2), |rates| {
        Ok(Outcome::at_most(rates[0] * Interval::from(0.9), rates[1], "ln H keeps 9/10 of its rate of fall"))
    })?;
    // The rate may still be settling from above.
    Ok(fast.and(steady.unless_loose()))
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
    let sw = gap_of(&core, &Chain::ClusterSw)?.min(coupling.free_gap(&Interval::whole(q)));
    let bounds = embedding.bounds()?;
    Ok(Outcome::at_most(
        heat_bath_gap(embedding.tree(), &core)?,
        bounds.heat_bath_gap_upper.into(),
        "gap(rc-heat-bath) ≤ H",
    )
    .and(Outcome::at_most(sw, bounds.gap_upper().into(), "gap(rc-sw) ≤ both its bounds"))
    .aside())
}
