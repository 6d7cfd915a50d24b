//! Each bound against the exact curve, on models small enough to have one.

use proptest::prelude::*;

use super::methods::states_of;
use super::*;
use crate::Evidence;
use crate::model::{Blocks, Boundary, Coupling, Hamiltonian, Lattice, Models, Terms, search};
use crate::stats::Alpha;

const STEPS: usize = 30;

fn starts(chain: &Chain) -> [Option<Start>; 4] {
    [
        None,
        Some(Start::Mono),
        Some(Start::Random),
        Some(if chain.moves_edges() { Start::Empty } else { Start::Wrong }),
    ]
}

pub(super) fn exact(model: &Model, chain: &Chain, start: Option<Start>) -> Result<Vec<[f64; 2]>> {
    let powers = Powers::new(model, chain)?;
    Ok(powers.distances(start.map(|start| states_of(chain, start, powers.states()))).take(STEPS).collect())
}

/// Asserts that `bound` holds the curve, and that its time is on the right side of the curve's.
pub(super) fn assert_holds(bound: &Bound, exact: &[[f64; 2]], case: &str) {
    for (step, &[lower, upper]) in exact.iter().enumerate() {
        let found = bound.at(step).to_f64();
        let holds = if bound.side == Side::Lower { found <= upper } else { lower <= found };
        assert!(
            holds,
            "{case}: {:?} by {} is {found} at step {step}, against {lower}",
            bound.side, bound.method
        );
    }
    for eps in [0.9, 0.25, 0.01] {
        let Some(time) = bound.time(eps.into()) else { continue };
        let holds = |(step, &[lower, upper]): (usize, &[f64; 2])| match bound.side {
            Side::Lower => time <= step.into() || upper > eps,
            Side::Upper => time > step.into() || lower <= eps,
        };
        assert!(exact.iter().enumerate().all(holds), "{case}: {time} at {eps}, by {}", bound.method);
    }
}

/// Everything that would be gathered if the dense kernel did not fit, checked against it.
fn gathered(model: &Model, chain: &Chain, start: Option<Start>) -> Result<Found> {
    let (mut found, case) = (Found::new(Wanted::Curve(Some(STEPS))), format!("{model}, {chain}, {start:?}"));
    found.gather(&Mixing { model, chain, start, seed: Seed::new(0) })?;
    let curve = exact(model, chain, start)?;
    found.bounds.iter().for_each(|bound| assert_holds(bound, &curve, &case));
    Ok(found)
}

#[test]
fn every_bound_for_sw_holds_the_exact_curve() {
    let mut methods = std::collections::BTreeSet::new();
    let trees = Models::trees().max_states(128).prop_filter("slow", |model| model.coupling().beta() < 3.0);
    let holds = |(model, which): &(Model, usize)| {
        let start = starts(&Chain::Sw)[*which];
        let found = gathered(model, &Chain::Sw, start)?;
        methods.extend(
            found.bounds.iter().filter_map(|bound| bound.method.split([',', '`']).next().map(String::from)),
        );
        Ok(true)
    };
    assert_eq!(search((trees, 0..4usize), 40, 0, holds), Ok(None));
    for method in [
        "the bounding chain",
        "the coupling with an exact sample",
        "counts from the start ",
        "the independent edges",
    ] {
        assert!(methods.contains(method), "{method} was never tried");
    }
}

#[test]
fn sampled_bounds_are_near_the_exact_time() {
    for (q, height, beta, boundary) in
        [(2, 2, 1.2, Boundary::Mono), (2, 2, 2.0, Boundary::Repeat(vec![0, 1])), (4, 1, 2.5, Boundary::Mono)]
    {
        let model = Model::tree(2, height, q, beta, boundary).unwrap();
        let found = gathered(&model, &Chain::Sw, None).unwrap();
        let truth = usize::try_from(mixing_time(&model, &Chain::Sw, 0).unwrap().lower).unwrap();
        let sampled = |side| {
            let own = found
                .bounds
                .iter()
                .filter(|bound| bound.side == side && bound.evidence == Evidence::Statistical);
            own.max_by_key(|bound| bound.time(0.25.into())).unwrap()
        };
        for bound in [Side::Lower, Side::Upper].map(sampled) {
            let time = usize::try_from(bound.time(0.25.into()).unwrap()).unwrap();
            assert!(
                truth <= 3 * time && time <= 6 * truth,
                "{model}: {time} by {}, for {truth}",
                bound.method
            );
        }
    }
}

#[test]
fn bounds_carry_over_to_wired_trees_and_to_edges() {
    for (d, height, q, beta) in [(2, 1, 2, 1.5), (2, 1, 3, 0.1), (3, 0, 4, 2.0), (1, 3, 2, 1.0)] {
        for boundary in [Boundary::Wired, Boundary::Free, Boundary::Repeat(vec![1])] {
            let model = Model::tree(d, height, q, beta, boundary).unwrap();
            let sampled = |chain: &Chain| *chain == Chain::Sw && model.has_pins();
            for chain in [Chain::Sw, Chain::ClusterSw]
                .into_iter()
                .filter(|chain| chain.check(&model).is_ok() && !sampled(chain))
            {
                for start in starts(&chain) {
                    assert!(
                        gathered(&model, &chain, start)
                            .unwrap()
                            .bounds
                            .iter()
                            .any(|bound| bound.side == Side::Upper)
                    );
                }
            }
        }
    }
}

#[test]
fn exact_moments_hold_the_exact_curve() {
    for (q, beta, boundary) in [(6, 3.0, Boundary::Mono), (7, 1.0, Boundary::Repeat(vec![0, 6]))] {
        let model = Model::tree(2, 1, q, beta, boundary).unwrap();
        for start in [None, Some(Start::Mono)] {
            let bound = moments::bound(&model, start).unwrap();
            assert_holds(&bound, &exact(&model, &Chain::Sw, start).unwrap(), "moments");
            assert!(bound.at(1) > 0.005.into());
        }
    }
}

#[test]
fn path_coupling_and_the_gap_hold_for_every_chain() {
    let blocks = [Blocks::Sites, Blocks::EvenOdd, Blocks::Tiled(2), Blocks::Subtrees(2)];
    let mut chains =
        vec![Chain::Sw, Chain::Wolff, Chain::Scan, Chain::ClusterSw, Chain::HEAT_BATH, Chain::SINGLE_BOND];
    chains.extend(
        blocks.into_iter().flat_map(|blocks| [Chain::Blocks(blocks.clone()), Chain::RestrictedSw(blocks)]),
    );
    let mut contracting = 0;
    let holds = |(model, beta): &(Model, f64)| {
        let model = model.uniform_at(Coupling::from_beta(*beta)?);
        for chain in chains.iter().filter(|chain| chain.check(&model).is_ok()) {
            if chain.state_count(&model).is_some_and(|states| states <= 64) {
                let (curve, case) = (exact(&model, chain, None)?, format!("{model}, {chain}"));
                let bound = contraction::bound(&model, chain).inspect(|_| contracting += 1);
                spectral::from_gap(&model, chain)?
                    .iter()
                    .chain(&bound)
                    .for_each(|bound| assert_holds(bound, &curve, &case));
            }
        }
        Ok(true)
    };
    let betas = prop::sample::select(vec![0.0, 1e-3, 0.05, 0.15, 0.5, 3.0]);
    assert_eq!(search((Models::graphs().max_states(32), betas), 120, 0, holds), Ok(None));
    assert!(contracting > 100, "{contracting}");
}

#[test]
fn the_monotone_coupling_holds_the_exact_curve() {
    let model = Model::tree(2, 1, 3, 1.5, Boundary::Wired).unwrap();
    let found = gathered(&model, &Chain::HEAT_BATH, None).unwrap();
    assert!(
        found.bounds.iter().any(|bound| bound.evidence == Evidence::Statistical && bound.at(60) < 0.5.into())
    );
}

#[test]
fn no_bound_of_the_uniform_tree_reaches_a_general_system() {
    let (mut methods, mut contracting) = (std::collections::BTreeSet::new(), 0);
    let chains: Vec<Chain> =
        "sw wolff scan glauber even-odd sw:subtree:2".split(' ').map(|name| name.parse().unwrap()).collect();
    let holds = |(model, beta, which): &(Model, f64, usize)| {
        let model = model.with_beta(*beta)?;
        for chain in chains.iter().filter(|chain| chain.check(&model).is_ok() && !model.is_uniform()) {
            let start = starts(chain)[*which];
            // A dense time keeps the runs out, which have a test of their own.
            let mut found = Found::new(Wanted::Curve(Some(STEPS)));
            found.dense = Some(MixingTime { lower: 0u8.into(), upper: None, evidence: Evidence::Certified });
            found.gather(&Mixing { model: &model, chain, start, seed: Seed::new(0) })?;
            let (curve, case) = (exact(&model, chain, start)?, format!("{model}, {chain}, {start:?}"));
            found.bounds.iter().for_each(|bound| assert_holds(bound, &curve, &case));
            contracting += found.bounds.iter().filter(|bound| bound.method == "path coupling").count();
            methods.extend(found.bounds.into_iter().map(|bound| bound.method));
        }
        Ok(true)
    };
    let betas = prop::sample::select(vec![0.0, 1e-3, 0.05, 0.15, 0.5, 3.0]);
    assert_eq!(search((Models::systems().max_states(27), betas, 0..4usize), 120, 0, holds), Ok(None));
    assert_eq!(Vec::from_iter(methods), ["path coupling", "the distance at the start", "the gap"]);
    assert!(contracting > 100, "{contracting}");
}

#[test]
fn a_periodic_chain_is_refused_and_a_cold_one_is_exact() {
    let coins = Model::tree(2, 1, 2, 0.0, Boundary::Free).unwrap();
    assert!(matches!(mixing_time(&coins, &Chain::Wolff, 0), Err(crate::Error::NotErgodic(_))));
    // On one edge, a start of equal spins keeps pᵗ/2 of its distance under Wolff, and θ^(2t − 1)/2 under a scan.
    let (edge, w) = (Model::tree(1, 1, 2, 60.0, Boundary::Free).unwrap(), f64::exp(-60.0));
    for (chain, rate) in [(Chain::Wolff, w), (Chain::Scan, 4.0 * w)] {
        let steps = mixing_time(&edge, &chain, 0).unwrap().steps().unwrap().to_f64().value();
        assert!((steps * rate / std::f64::consts::LN_2 - 1.0).abs() < 1e-12, "{chain}: {steps}");
    }
}

#[test]
fn the_bounding_chain_of_the_heat_bath_holds_the_exact_curve_and_comes_near_it() {
    let triangle = "triangular:2x2".parse::<Lattice>().unwrap();
    for (q, beta, j) in [(2, 0.5, 1.0), (2, 0.2, -1.0), (3, 0.2, -1.0)] {
        let hamiltonian = Hamiltonian { ising: false, couplings: Terms::Same(j), fields: Terms::Same(0.5) };
        let model = Model::new(q, Coupling::from_beta(beta).unwrap(), triangle).unwrap();
        let model = model.with_hamiltonian(hamiltonian).unwrap();
        for chain in [Chain::GLAUBER, Chain::Scan] {
            let found = gathered(&model, &chain, None).unwrap();
            let bound =
                found.bounds.iter().find(|bound| bound.method.starts_with("the bounding chain")).unwrap();
            let (time, truth) =
                (bound.time(0.25.into()).unwrap(), mixing_time(&model, &chain, 0).unwrap().lower);
            assert!(truth <= time && time <= &truth * 6u8, "{chain} on {model}: {time} for {truth}");
        }
    }
}

#[test]
fn counts_settle_at_a_finite_time_where_the_stationary_state_is_all_but_frozen() {
    let tree = Model::tree(2, 5, 2, 10.0, Boundary::Mono).unwrap();
    let counts = Counts::new(&tree).unwrap();
    let [frozen, random] = [Start::Mono, Start::Random]
        .map(|start| counts.watch(start, 6.0, 256, Seed::new(0), Alpha::RUN).unwrap());
    let shown = random.bound.time(0.25.into()).unwrap().to_f64().value();
    assert_eq!(frozen.settled, 0.0);
    assert!(1.0 < random.settled && random.settled <= shown, "{} against {shown}", random.settled);
}
