//! Each kernel against the plain step, on every branch and in rationals.

use std::collections::BTreeMap;

use super::{any_state, graph, run, with_couplings};
use crate::Result;
use crate::chain::{Chain, ClusterSw, EdgeRule, RestrictedSw, SingleEdge, Step};
use crate::model::{Blocks, Boundary, Graph, Levels, Model, Models, Potts, search};
use crate::numeric::{Rational, ratio};
use crate::random::outcomes;
use crate::sampler::graphs::sites::FEW_SPINS;
use crate::sampler::graphs::*;

/// From three states, the kernel's step has exactly the law of the plain one, and keeps the counts.
fn assert_tied(kernel: &impl SpinKernel<Rational>, potts: &Potts, chain: &Chain) -> Result<()> {
    let plain = chain.on_spins(potts.clone())?;
    for start in [potts.state(0), any_state(potts, 1), any_state(potts, 2)] {
        let fast = outcomes::<Rational, _>(|source| run(kernel, potts.graph(), &start, source, 1));
        let expected = outcomes::<Rational, _>(|source| {
            let mut spins = start.clone();
            plain.step(&mut spins, source);
            spins
        });
        assert!(fast? == expected?, "{chain} on {} from {start:?}", potts.model());
    }
    Ok(())
}

/// Ties every kernel that applies to `model`, and names them.
fn tie_all(model: &Model, tied: &mut BTreeMap<String, usize>) -> Result<()> {
    let potts = model.potts()?;
    let chains = ["sw", "wolff", "glauber", "scan", "even-odd", "tiled:2", "subtree:3", "sw:glauber"];
    for chain in
        chains.map(|name| name.parse::<Chain>().unwrap()).iter().filter(|chain| chain.check(model).is_ok())
    {
        let is_scan = *chain == Chain::Scan;
        let mut note = |kernel: &str| *tied.entry(format!("{chain} by {kernel}")).or_default() += 1;
        if is_scan || *chain == Chain::GLAUBER {
            if let Some(sites) = Sites::<TwoSpins<_>>::new(&potts, is_scan).filter(|_| potts.q() == 2) {
                assert_tied(&sites, &potts, chain)?;
                note("tables");
            }
            if let Some(sites) = Sites::<ManySpins<_>>::new(&potts, is_scan) {
                assert_tied(&sites, &potts, chain)?;
                note(if potts.q() > FEW_SPINS { "neighbours" } else { "spins" });
            }
        }
        match chain {
            Chain::Sw => {
                assert_tied(
                    &Clusters::new(potts.clone(), Levels::new(potts.graph()).ok().as_ref()),
                    &potts,
                    chain,
                )?;
                note(if potts.has_fields() { "chords, in a field" } else { "chords" });
            }
            Chain::Wolff => {
                assert_tied(&OneCluster::new(&potts).unwrap(), &potts, chain)?;
                note("quads");
            }
            Chain::RestrictedSw(blocks) => {
                assert_tied(
                    &Restricted(potts.clone(), RestrictedSw::new(potts.clone(), blocks)?),
                    &potts,
                    chain,
                )?;
            }
            _ => {
                let blocks = if let Chain::Blocks(blocks) = chain { blocks } else { &Blocks::Sites };
                let kernel = HeatBath::new(&potts, blocks, is_scan)?;
                assert_tied(&kernel, &potts, chain)?;
                note(if kernel.is_dense() { "the plain redraw" } else { "sparse messages" });
            }
        }
    }
    Ok(())
}

#[test]
fn every_kernel_has_exactly_the_law_of_the_plain_step() {
    let hub = [[0, 1], [0, 2], [2, 0], [0, 3], [0, 4], [5, 0], [1, 1], [3, 4]];
    let path = graph(3, 6, &[[3, 1], [0, 3], [2, 1], [0, 4], [5, 3]], &[(2, 1), (4, 1), (5, 2)]);
    let chosen = [
        // A vertex with three quads, a doubled edge, a loop and an edge between pins; then with couplings of both signs.
        graph(2, 6, &hub, &[(3, 0), (4, 0), (5, 1)]),
        with_couplings(
            graph(2, 6, &hub, &[(3, 0), (4, 0), (5, 1)]),
            &[1.0, -0.5, 2.0, -1.0, 0.0, 1.0, -1.0, -2.0],
        ),
        // A tree whose numbers do not go down it, and in whose messages a spin comes twice.
        path.clone(),
        with_couplings(path, &[0.5, 2.0, 0.0, 1.0, 3.0]),
        graph(3, 4, &[[0, 2], [1, 2], [1, 3], [0, 3]], &[]),
        // Spins too many to weigh one by one, at a vertex with one quad and at a vertex with two.
        graph(7, 5, &[[0, 1], [0, 2], [0, 3], [0, 4]], &[(1, 0), (2, 5), (3, 5), (4, 5)]),
        with_couplings(
            graph(7, 4, &[[0, 1], [0, 2], [2, 0], [0, 3]], &[(2, 0), (3, 4)]),
            &[0.5, 1.0, 2.0, 3.0],
        ),
    ];
    let tied = std::cell::RefCell::new(BTreeMap::new());
    let tie = |model: &Model| tie_all(model, &mut tied.borrow_mut()).map(|()| true);
    assert!(chosen.iter().all(|model| tie(model) == Ok(true)));
    assert_eq!(search(Models::systems().max_states(9).max_edges(5), 30, 0, tie), Ok(None));
    assert_eq!(search(Models::trees().max_states(9).max_edges(5), 10, 0, tie), Ok(None));
    let tied = tied.into_inner();
    assert!(tied.len() == 19 && tied.values().all(|&count| count >= 2), "{tied:?}");
}

#[test]
fn the_kernels_on_edges_have_exactly_the_law_of_the_plain_step() {
    fn assert_tied(
        kernel: &impl EdgeKernel,
        plain: &impl Step<State = Vec<bool>>,
        start: &[bool],
        model: &Model,
    ) -> Result<()> {
        let count_of = |open: &[bool]| open.iter().filter(|&&open| open).count();
        let fast = outcomes::<Rational, _>(|source| {
            let (mut open, mut count) = (start.to_vec(), count_of(start));
            kernel.advance(&mut open, &mut count, &mut Default::default(), source, 1);
            assert_eq!(count, count_of(&open));
            open
        });
        let expected = outcomes::<Rational, _>(|source| {
            let mut open = start.to_vec();
            plain.step(&mut open, source);
            open
        });
        assert!(fast? == expected?, "{model} from {start:?}");
        Ok(())
    }
    let tie = |model: &Model| {
        let law = model.random_cluster()?;
        for start in law.states()? {
            for rule in [EdgeRule::HeatBath, EdgeRule::SingleBond] {
                if let Ok(plain) = SingleEdge::new(law.clone(), rule) {
                    assert_tied(&OneEdge::new(law.clone(), rule), &plain, &start, model)?;
                }
            }
            if model.spins().is_ok_and(|q| q <= 3) && law.edges() <= 3 {
                assert_tied(&ClusterEdges::new(model)?, &ClusterSw::new(law.clone())?, &start, model)?;
            }
        }
        Ok(true)
    };
    let triangle = graph(2, 3, &[[0, 1], [1, 2], [2, 0]], &[]);
    let repelling =
        Model::new(ratio(1, 3), triangle.coupling().clone(), Graph::complete(3).unwrap()).unwrap();
    let wired = graph(3, 4, &[[0, 1], [1, 2], [3, 0]], &[(2, 1), (3, 1)]);
    assert!([triangle, repelling, wired].iter().all(|model| tie(model) == Ok(true)));
    assert_eq!(search(Models::clusters().max_edges(4), 20, 0, tie), Ok(None));
}

#[test]
fn odds_past_a_double_are_left_to_the_plain_redraw() {
    for (beta, is_dense) in [(200.0, false), (240.0, true)] {
        let potts = Model::tree(2, 1, 2, beta, Boundary::Mono).unwrap().potts().unwrap();
        assert_eq!(Sites::<TwoSpins<f64>>::new(&potts, false).is_none(), is_dense);
        assert_eq!(HeatBath::new(&potts, &Blocks::EvenOdd, false).unwrap().is_dense(), is_dense);
    }
}
