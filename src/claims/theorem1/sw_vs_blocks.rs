//! SW is at least as fast as any block dynamics, up to its speed on one tile.

use std::collections::BTreeSet;

use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "sw-vs-blocks",
    result: "Theorem 1",
    statement: "For any blocks that cover the tree, gap(`sw`) ≥ gap(block-restricted SW) ≥ γ·gap(block dynamics). \
                Here γ is the least gap of `sw` on one component of a block, over all pinnings of its neighbours, \
                and γ ≥ w^(the most edges that touch a component).",
    rests_on: &["positivity"],
    drawn: Some(|| {
        with_blocks(plain(prop_oneof![3 => Models::trees().max_states(27), 1 => Models::trees()]))
    }),
    check: |case, _| match &case.blocks {
        Some(blocks) => check(&case.model, &Blocks::Listed(blocks.clone()), 1.0),
        None => every(ells(case), |ell| check(&case.model, &Blocks::Tiled(ell), 1.0)),
    },
    controls: &[("the bounds, raised just past even-odd blocks on the tree of height 1", |_| {
        just_past(|factor| check(&ising(1)?, &Blocks::EvenOdd, factor))
    })],
    ..Claim::USUAL
};

/// γ by brute force, and the most edges that touch a tile.
pub(super) fn gamma(model: &Model, blocks: &[Vec<usize>]) -> Result<(Interval, usize)> {
    let potts = model.potts()?;
    let (graph, mut gamma, mut edges) = (potts.graph(), Interval::one(), 0);
    for tile in blocks.iter().flat_map(|block| Blocks::tiles(graph, block)).collect::<BTreeSet<_>>() {
        let around: Vec<_> =
            tile.iter().flat_map(|&u| graph.neighbours(u)).filter(|v| !tile.contains(v)).collect();
        let mut seen = BTreeSet::new();
        for spins in
            potts.states()?.filter(|spins| seen.insert(around.iter().map(|&v| spins[v]).collect::<Vec<_>>()))
        {
            let pinned = potts.given(&tile, &spins)?;
            gamma = gamma.min(gap_of(&Model::from(&pinned), &Chain::Sw)?);
            edges = edges.max(pinned.graph().edges().len());
        }
    }
    Ok((gamma, edges))
}

fn check(model: &Model, family: &Blocks, factor: f64) -> Result<Outcome> {
    within(model, &Chain::Sw, 512)?;
    let graph = model.graph()?;
    let blocks = family.list(&graph)?;
    assume!(
        model.height().is_some() && blocks.iter().any(|block| (1..graph.free().len()).contains(&block.len()))
    );
    let (gamma, edges) = gamma(model, &blocks)?;
    let (restricted, heat_bath) = (Chain::RestrictedSw(family.clone()), Chain::Blocks(family.clone()));
    let compare = |slow: &Chain, by: Interval, fast: &Chain| {
        let by = by * Interval::from(factor);
        let what = format!("gap({fast}) is at least {:.6} of gap({slow})", by.midpoint());
        Outcome::at_most(gap_of(model, slow)? * by, gap_of(model, fast)?, what).or_exactly(|| {
            let exact = if by.contains(&Rational::ONE) { Rational::ONE } else { by.upper().to_rational() };
            let [fast, slow] = [fast, slow].map(|chain| Kernel::of_chain(model, chain));
            Ok(within(model, &Chain::Sw, 32).is_ok()
                && fast?.dominates(&slow?, &exact, &law_of(model, &Chain::Sw)?))
        })
    };
    Ok(compare(&restricted, Interval::one(), &Chain::Sw)?.and(compare(&heat_bath, gamma, &restricted)?).and(
        Outcome::at_most(
            model.coupling().w::<Interval>().power(edges) * Interval::from(factor),
            gamma,
            "γ ≥ w^edges",
        ),
    ))
}
