//! The options of the statistical audit.

use std::collections::HashSet;

use swtree::audit::{Audit, Auditee, Request, from_fn};
use swtree::model::{Hamiltonian, Terms};
use swtree::{Boundary, Chain, Coupling, Error, Graph, Model};

use crate::audit::samplers::{model, sw, sw_with};

fn small() -> Audit {
    Audit { budget: Some(60_000), ..Audit::default() }
}

#[test]
fn requests_keep_to_the_options_and_the_budget_and_never_repeat_a_seed() {
    let (mut seeds, mut spins, mut steps) = (HashSet::new(), HashSet::new(), 0);
    let sampler = |request: &Request| {
        assert!(seeds.insert(request.seed) && request.model.graph().pinned().count() == 0);
        spins.insert(request.model.q());
        steps += request.steps * request.starts.len();
        from_fn(sw).answer(request)
    };
    let report = Audit { q: vec![3, 5], pinned: false, ..small() }.run(sampler).unwrap();
    assert!(report.passed() && report.steps == steps && (55_000..=60_000).contains(&steps), "{report}");
    assert_eq!(spins, HashSet::from([3, 5]));
}

#[test]
fn a_seed_fixes_the_report() {
    let run = |seed| Audit { seed, ..small() }.run(sw_with(|beta| 1.5 * beta)).unwrap().to_string();
    assert!(run(1) == run(1) && run(1) != run(2));
}

#[test]
fn a_test_that_cannot_run_is_named() {
    let report = Audit { budget: Some(40_000), ..small() }.run(from_fn(sw)).unwrap();
    assert!(report.passed() && report.steps <= 40_000, "{report}");
    assert!(report.to_string().contains("of the whole law, as it needs a budget of 51328"), "{report}");
    assert!(Audit { budget: Some(51_328), ..small() }.run(from_fn(sw)).unwrap().skipped.is_empty());
}

#[test]
fn extreme_models_are_audited() {
    let tree = |height, q, beta, boundary| Model::tree(2, height, q, beta, boundary).unwrap();
    let models = [
        tree(1, 2, 700.0, Boundary::Spins(vec![0, 1, 1, 1])),
        tree(5, 3, 700.0, Boundary::Random(1)),
        tree(5, 3, 0.0, Boundary::Free),
        tree(1, 3, 1.0, Boundary::Wired),
        tree(0, 2, 1.0, Boundary::Free),
        Model::new(2, Coupling::from_beta(0.2).unwrap(), Graph::complete(7).unwrap()).unwrap(),
        tree(0, 5000, 1.0, Boundary::Mono),
        model(3, 1.0, &[[0, 0], [0, 1], [0, 1], [2, 3]], &[(2, 0), (3, 1)]),
    ];
    for model in models {
        let report = Audit { models: vec![model], ..small() }.run(from_fn(sw)).unwrap();
        assert!(report.finding.is_none() && report.steps > 50_000, "{report}");
    }
}

#[test]
fn options_that_do_not_fit_are_refused_before_any_request() {
    let refusal =
        |audit: Audit| audit.run(|_: &Request| panic!("a request was made")).unwrap_err().to_string();
    let with =
        |height| Audit { models: vec![Model::tree(2, height, 2, 1.0, Boundary::Mono).unwrap()], ..small() };
    let frustrated = Model::new(2, Coupling::from_beta(3.0).unwrap(), Graph::complete(40).unwrap()).unwrap();
    let frustrated =
        frustrated.with_hamiltonian(Hamiltonian { couplings: Terms::Same(-1.0), ..Hamiltonian::POTTS });
    for (audit, why) in [
        (Audit { budget: Some(0), ..small() }, "budget"),
        (Audit { mix_steps: 0, ..small() }, "forget"),
        (Audit { mix_steps: usize::MAX, ..small() }, "forget"),
        (Audit { q: vec![1], ..small() }, "at least 2"),
        (Audit { chain: Some(Chain::ClusterSw), ..small() }, "edge sets"),
        (Audit { q: vec![3], ..with(1) }, "not among"),
        (Audit { pinned: false, ..with(1) }, "pins"),
        (Audit { reversible: true, ..with(4) }, "128 states"),
        (Audit { chain: Some(Chain::Sw), ..with(4) }, "128 states"),
        (with(60), "at most"),
        (Audit { models: vec![frustrated.unwrap()], ..small() }, "out of reach"),
    ] {
        let refusal = refusal(audit);
        assert!(refusal.contains(why), "{refusal}");
    }
}

#[test]
fn an_answer_of_the_wrong_shape_is_an_error_in_process_too() {
    assert!(matches!(small().run(|_: &Request| Ok(vec![vec![0]])), Err(Error::Sampler(_))));
}

#[test]
fn seeds_do_not_repeat_while_a_finding_is_shrunk_and_its_steps_are_counted_apart() {
    let (mut seeds, mut steps) = (HashSet::new(), 0);
    let sampler = |request: &Request| {
        assert!(seeds.insert(request.seed));
        steps += request.steps * request.starts.len();
        sw_with(|beta| 2.0 * beta).answer(request)
    };
    let report = small().run(sampler).unwrap();
    assert!(report.diagnosis_steps > 0 && report.steps + report.diagnosis_steps == steps);
}

#[test]
fn a_model_on_which_sw_itself_is_slow_is_not_warm() {
    let models = vec![model(2, 9.0, &[[0, 1], [0, 2]], &[(1, 0), (2, 1)])];
    let report = Audit { models, ..small() }.run(from_fn(sw)).unwrap();
    assert!(report.finding.is_none() && report.skipped[0].1.contains("small and warm"), "{report}");
}
