//! The options of the statistical audit.

use std::collections::HashSet;
use std::time::Duration;

use swtree::audit::{Audit, Auditee, Request, Test, from_fn};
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
    assert!(report.to_string().contains("long runs to test the whole law"), "{report}");
    assert!(
        Audit { budget: None, max_vertices: Some(4), ..small() }.run(from_fn(sw)).unwrap().skipped.is_empty()
    );
}

#[test]
fn every_request_has_the_runs_that_were_asked_for() {
    for (runs, starts) in [(1, true), (48, true), (7, false)] {
        let audit = Audit {
            runs: Some(runs),
            starts,
            mix_steps: 40,
            max_vertices: Some(64),
            budget: Some(20_000 * runs.min(8)),
            ..small()
        };
        for factor in [1.0, 2.0] {
            let mut steps = 0;
            let sampler = |request: &Request| {
                assert_eq!(request.runs.unwrap_or(request.starts.len()), runs);
                steps += runs * if starts { request.steps } else { 1 };
                sw_with(|beta| factor * beta).answer(request)
            };
            let audit =
                Audit { max_vertices: if starts { audit.max_vertices } else { Some(3) }, ..audit.clone() };
            let report = audit.run(sampler).unwrap();
            assert!(
                report.passed() == (factor == 1.0) && report.steps + report.diagnosis_steps == steps,
                "{report}"
            );
        }
    }
}

#[test]
fn an_audit_that_the_clock_stops_is_repeated_by_the_budget_that_it_names() {
    let run = |audit: Audit| {
        let mut seeds = Vec::new();
        let report = audit.run(|request: &Request| {
            seeds.push(request.seed);
            // Whatever the machine, the time is up by then.
            if seeds.len() == 1500 {
                std::thread::sleep(audit.max_time.unwrap_or_default());
            }
            from_fn(sw).answer(request)
        });
        (report.unwrap(), seeds)
    };
    let (stopped, all) = run(Audit { max_time: Some(Duration::from_secs(1)), ..Audit::default() });
    assert!(
        all.len() <= 1500 && stopped.to_string().contains(&format!("`budget` {}", stopped.budget.unwrap()))
    );
    let (again, seeds) = run(Audit { budget: stopped.budget, ..Audit::default() });
    assert!(seeds.iter().zip(&all).all(|(a, b)| a == b) && again.budget.is_none());
    // A model on which nothing has moved yet is run past any budget.
    if stopped.moved == stopped.models {
        assert_eq!((again.steps, again.beta_sensitivity), (stopped.steps, stopped.beta_sensitivity));
    }
    let (at_once, _) = run(Audit { max_time: Some(Duration::ZERO), ..Audit::default() });
    assert!(at_once.doubt.unwrap().ends_with("raise `max_time`"));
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
        (Audit { runs: Some(0), ..small() }, "runs of a request"),
        (Audit { runs: Some(10_000), ..with(10) }, "runs of a request"),
        (Audit { skip: vec![Test::Validity], ..small() }, "cannot be skipped"),
        (
            Audit { skip: vec![Test::Independence, Test::Stationarity, Test::Forgetting], ..small() },
            "is skipped",
        ),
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
