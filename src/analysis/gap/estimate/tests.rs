//! Estimates against exact gaps.

use super::*;
use crate::analysis::{Baseline, Change, Question, estimate_gap};
use crate::audit::{Auditee, from_fn};
use crate::chain::Step;
use crate::dense::{gap_of, numerical_gap_of};
use crate::model::{Boundary, Coupling, Graph, Hamiltonian, Lattice, Potts, Terms};
use crate::random::{Source, Stream};
use crate::stats::{Alpha, binomial};

fn ising(lattice: &str, beta: f64, coupling: f64, field: f64) -> Model {
    let model =
        Model::new(2, Coupling::from_beta(beta).unwrap(), lattice.parse::<Lattice>().unwrap()).unwrap();
    let (couplings, fields) = (Terms::Same(coupling), Terms::Same(field));
    model.with_hamiltonian(Hamiltonian { ising: true, couplings, fields }).unwrap()
}

fn disordered() -> Model {
    let graph = Graph::new(5, vec![[0, 1], [1, 2], [2, 0], [2, 3], [3, 4]], &[(4, 1)]).unwrap();
    let (couplings, fields) = (Terms::Each(vec![0.4, 2.5, 0.9, 0.3, 1.1]), Terms::Same(-0.4));
    let model = Model::new(3, Coupling::from_beta(1.0).unwrap(), graph).unwrap();
    model.with_hamiltonian(Hamiltonian { ising: false, couplings, fields }).unwrap()
}

/// The last has its gap from an eigenvalue near −1.
fn cases() -> [(Model, Chain); 7] {
    [
        (ising("square:2x3", 0.44, 1.0, 0.0), Chain::Sw),
        (ising("square:2x3", 0.3, 1.0, 0.0), Chain::GLAUBER),
        (ising("triangular:2x3", 0.4, -1.0, 0.3), Chain::GLAUBER),
        (disordered(), Chain::Sw),
        (disordered(), Chain::Wolff),
        (ising("chain:6", 0.8, 1.0, 0.0), Chain::ClusterSw),
        (ising("square:2x3", 0.6, 1.0, 0.0), Chain::Wolff),
    ]
}

/// Whether the intervals of so many seeds miss the exact gap no more often than a 95% interval may.
fn covers(model: &Model, chain: &Chain, samples: u64, seeds: u64) -> bool {
    let exact = gap_of(model, chain).unwrap().midpoint().to_f64();
    let interval = |seed| estimate_gap(model, chain, Some(samples), seed).unwrap().interval.unwrap();
    let intervals: Vec<_> = (0..seeds).map(interval).collect();
    let misses = intervals.iter().filter(|[low, high]| !(low..=high).contains(&&exact)).count();
    println!("{chain} on {model}: gap {exact:.4}, missed by {misses} of {seeds} intervals");
    intervals.iter().all(|[low, high]| *high < 2.0 * low)
        && !Alpha::RUN.split(100).rejects(binomial::ln_upper_tail(seeds as usize, 0.05, misses))
}

#[test]
fn intervals_hold_the_gaps_of_small_systems() {
    for (model, chain) in cases() {
        assert!(covers(&model, &chain, 40_000, 7), "{chain} on {model}");
    }
}

#[test]
#[ignore = "slow tier: a calibration"]
fn intervals_hold_them_95_times_in_100() {
    for (model, chain) in cases() {
        assert!(covers(&model, &chain, 60_000, 200), "{chain} on {model}");
    }
}

#[test]
fn the_sampled_size_of_wolffs_cluster_is_the_exact_one() {
    for model in [disordered(), ising("triangular:2x3", 0.4, -1.0, 0.3)] {
        let steps = crate::dense::steps_per_sweep(&model, &Chain::Wolff).unwrap().midpoint().to_f64();
        let [size, error] = sampled_wolff_size(&model).unwrap();
        let exact = model.graph().unwrap().free().len() as f64 / steps;
        // Four times a 95% half-width is missed once in 10⁸.
        assert!((size - exact).abs() < 4.0 * error && error < 0.01 * size, "{size} ± {error}, not {exact}");
    }
}

#[test]
fn a_chain_that_is_not_reversible_claims_no_side() {
    let model = ising("square:2x3", 0.3, 1.0, 0.1);
    let (found, exact) = (
        estimate_gap(&model, &Chain::Scan, Some(40_000), 0).unwrap(),
        numerical_gap_of(&model, &Chain::Scan).unwrap().gap,
    );
    assert!((found.value.unwrap().to_f64() / exact - 1.0).abs() < 0.2, "{found:?} against {exact}");
    assert_eq!((found.side, found.bounds), (Some(Side::Either), None));
}

#[test]
fn runs_that_see_no_crossing_give_only_an_upper_end() {
    let model = ising("square:3", 0.6, 1.0, 0.0);
    let found = estimate_gap(&model, &Chain::GLAUBER, Some(40_000), 0).unwrap();
    let [low, high] = found.interval.unwrap();
    assert_eq!((low, found.value), (0.0, None));
    assert!(gap_of(&model, &Chain::GLAUBER).unwrap().upper().to_f64() < high && high < 1e-3);
}

#[test]
fn on_a_tree_a_longer_lag_takes_no_more_steps_than_the_first() {
    let model = Model::tree(2, 3, 2, 3.0, Boundary::Random(1)).unwrap();
    let steps = |lag| {
        let plan = Plan::new(&model, Mover::Chain(&Chain::Sw), None, Seed::new(0)).unwrap();
        plan.measure(Some(lag)).unwrap().pairs * lag
    };
    // The pairs are rounded down to whole rounds of all the replicas.
    assert!(steps(64) < 2 * steps(1));
}

#[test]
fn on_a_tree_an_estimate_says_when_its_lag_may_still_matter() {
    let model = Model::tree(2, 3, 2, 1.2, Boundary::Mono).unwrap();
    let note = |samples| estimate_gap(&model, &Chain::Sw, Some(samples), 0).unwrap().note.unwrap();
    assert_eq!([1000, 200_000].map(|samples| note(samples).contains("may still matter")), [true, false]);
}

/// A sampler whose step is `times` steps of `chain`, each made with probability `chance`.
fn sampler(chain: Chain, times: usize, chance: f64) -> impl Auditee {
    let mut built = None;
    from_fn(move |potts: &Potts, spins, rng| {
        let step = built.get_or_insert_with(|| chain.on_spins(potts.clone()).unwrap());
        let (mut state, mut source) = (spins.to_vec(), Stream(rng));
        for _ in 0..times {
            if source.coin(&chance) {
                step.step(&mut state, &mut source);
            }
        }
        spins.copy_from_slice(&state);
    })
}

fn saved(model: &Model, samples: u64, sampler: &mut impl Auditee) -> String {
    let question = Question { samples: Some(samples), ..Question::of_sampler(model.clone()) };
    serde_json::to_string(&question.answer_with(sampler).unwrap()).unwrap()
}

#[test]
fn a_baseline_notices_a_sampler_that_is_twice_as_slow() {
    let model = ising("square:3", 0.3, 1.0, 0.1);
    // The scan is not reversible, and Wolff is not positive.
    for chain in [Chain::Sw, Chain::Wolff, Chain::Scan] {
        let text = saved(&model, 30_000, &mut sampler(chain.clone(), 1, 1.0));
        let change = |text: &str, times, chance| {
            let baseline = Baseline::from_json(text).unwrap();
            let comparison = baseline.compare_with(&mut sampler(chain.clone(), times, chance)).unwrap();
            (comparison.rows[0].change, baseline.accepting(&comparison))
        };
        // On other randomness, as after a harmless change of the code.
        assert_eq!(change(&text.replace("\"seed\":0", "\"seed\":1"), 1, 1.0).0, Change::None, "{chain}");
        assert_eq!(change(&text, 2, 1.0).0, Change::Faster, "{chain}");
        let (slower, accepted) = change(&text, 1, 0.5);
        assert_eq!([slower, change(&accepted, 1, 0.5).0], [Change::Slower, Change::None], "{chain}");
    }
}

#[test]
fn a_baseline_without_power_is_no_pass() {
    // These runs are shorter than its relaxation time.
    let (model, mut slow) = (ising("square:3", 0.3, 1.0, 0.0), sampler(Chain::GLAUBER, 1, 1.0));
    let baseline = Baseline::from_json(&saved(&model, 3000, &mut slow)).unwrap();
    let comparison = baseline.compare_with(&mut slow).unwrap();
    assert!(comparison.rows[0].change == Change::Inconclusive && !comparison.agrees(), "{comparison:?}");
    assert!(matches!(baseline.compare(), Err(Error::Invalid(cause)) if cause.contains("given again")));
}

#[test]
fn a_sampler_of_another_law_has_no_gap() {
    let mut noise = from_fn(|_: &Potts, spins, rng| spins.fill_with(|| Stream(&mut *rng).uniform(2)));
    let question = Question { samples: Some(8000), ..Question::of_sampler(ising("square:3", 0.4, 1.0, 0.0)) };
    assert!(
        matches!(question.answer_with(&mut noise), Err(Error::Sampler(cause)) if cause.contains("drifts"))
    );
}
