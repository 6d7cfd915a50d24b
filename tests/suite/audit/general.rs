//! Right samplers pass with every option, and requests hold what the options promise.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::{Value, json};
use swtree::audit::{
    Audit, Feature, Lattices, Message, Reply, Report, Setting, Test, from_fn, with_energies,
};
use swtree::stats::Alpha;
use swtree::{Error, Model};

use crate::audit::systems::*;
use crate::share::share;

fn everything(base: Audit, budget: usize) -> Audit {
    Audit { with: Feature::ALL.to_vec(), energies: true, budget: Some(budget), ..base }
}

fn open(lattices: &str) -> Audit {
    Audit { lattices: Some(Lattices { periodic: false, ..lattices.parse().unwrap() }), ..Audit::default() }
}

/// One of six right samplers, on models that suit it.
fn right(which: u64, options: impl Fn(Audit) -> Audit) -> Report {
    let graphs = Audit { max_vertices: Some(64), ..Audit::default() };
    let (base, step): (_, Step) = match which % 6 {
        0 => (ising("triangular:2,3,5"), metropolis),
        1 => (graphs, heat_bath),
        2 => (ising("square:2,4,6x4,8"), checkerboard),
        3 => (Audit { ising: true, ..graphs }, wolff),
        4 => (open("cubic:2,3"), sw),
        _ => return audit_of(&options(ising("chain:2,3,4")), |message| reply(message, tempering(12))),
    };
    audit_step(&options(base), step)
}

#[test]
fn right_samplers_pass_with_every_option() {
    (0..6).for_each(|which| right(which, |base| everything(base, 60_000)).assert_passed());
}

#[test]
fn a_right_sampler_without_starts_passes() {
    let audit = Audit { starts: false, mix_steps: 30, ..everything(ising("square:2,4"), 4000) };
    let both: Step = |system, spins, rng| [sw, heat_bath].iter().for_each(|step| step(system, spins, rng));
    let report = audit_of(&audit, |message| {
        assert!(message.starts.is_none() && message.steps == 30);
        reply(message, stepping(both))
    });
    assert!(report.passed() && !report.tests.contains(&Test::Forgetting) && report.steps <= 4000, "{report}");
}

#[test]
#[ignore = "takes minutes"]
fn right_samplers_pass_on_every_kind_of_lattice_at_the_default_budget() {
    let cases = ["chain", "square", "triangular", "cubic"].map(|kind| {
        [(kind, ising(kind), sw as Step), (kind, ising(kind), metropolis), (kind, open(kind), heat_bath)]
    });
    for (kind, base, step) in share(cases.into_iter().flatten()) {
        let report = audit_step(&Audit { budget: None, ..everything(base, 0) }, step);
        println!("{kind}: {report}");
        report.assert_passed();
    }
}

/// `SWTREE_CASES` seeds, by default 1,000.
fn seeds() -> Vec<u64> {
    (0..std::env::var("SWTREE_CASES").map_or(1000, |cases| cases.parse().unwrap())).collect()
}

/// How many of the `seeds` fail a right sampler.
fn false_alarms(seeds: &[u64], alpha: Alpha) -> usize {
    let fails = |&&seed: &&u64| {
        right(seed, |base| Audit { seed, alpha, ..everything(base, 60_000) }).finding.is_some()
    };
    let alarms = seeds.par_iter().filter(fails).count();
    println!("{alarms} false alarms in {} seeds", seeds.len());
    alarms
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_seeds_raise_no_false_alarm() {
    assert_eq!(false_alarms(&share(seeds()), Alpha::RUN), 0);
}

#[test]
#[ignore = "takes minutes"]
fn a_large_false_alarm_rate_is_kept_too() {
    let seeds = share(seeds());
    assert!(10 * false_alarms(&seeds, Alpha::new(0.1).unwrap()) <= seeds.len());
}

/// Every request of a short audit, as JSON, with its starts cut to one.
fn requests(audit: Audit) -> Vec<Value> {
    let all = RefCell::new(Vec::new());
    let _ = audit_of(&Audit { budget: Some(4000), ..audit }, |message| {
        let mut short = message.clone();
        short.starts.iter_mut().for_each(|starts| starts.truncate(1));
        all.borrow_mut().push(json!(short));
        reply(message, stepping(heat_bath))
    });
    all.into_inner()
}

#[test]
fn keys_come_only_when_asked_for_and_then_with_every_request() {
    let graphs = Audit { max_vertices: Some(5), ..Audit::default() };
    let with = |feature| Audit { with: vec![feature], ..graphs.clone() };
    for (audit, more) in [
        (graphs.clone(), "starts"),
        (with(Feature::Parallel), "starts"),
        (with(Feature::Negative), "starts couplings"),
        (with(Feature::Fields), "starts fields"),
        (Audit { starts: false, mix_steps: 20, ..graphs.clone() }, "runs"),
        (ising("square:2,3"), "starts ising lattice"),
    ] {
        let expected: BTreeSet<_> =
            "q beta vertices edges pinned steps seed".split(' ').chain(more.split(' ')).collect();
        for request in requests(audit) {
            assert_eq!(
                request.as_object().unwrap().keys().map(String::as_str).collect::<BTreeSet<_>>(),
                expected
            );
            assert!(request["vertices"].as_u64() <= Some(9));
        }
    }
}

#[test]
fn the_default_lattices_have_odd_and_even_sides_and_the_critical_beta() {
    let all = requests(ising("square"));
    let sides: BTreeSet<_> =
        all.iter().map(|request| request["lattice"]["size"][0].as_u64().unwrap()).collect();
    assert!(sides.iter().eq(&[2, 3, 4, 5, 6, 8, 11, 16]));
    let largest = json!({"kind": "square", "size": [16, 16], "periodic": true});
    let is_critical = |request: &Value| (request["beta"].as_f64().unwrap() - 0.440_686_793_5).abs() < 1e-9;
    assert!(all.iter().any(|request| request["lattice"] == largest && is_critical(request)));
    assert!(
        all.iter().flat_map(|request| request["starts"][0].as_array().unwrap()).all(|s| *s == 1 || *s == -1)
    );
}

#[test]
fn a_pass_says_what_was_not_tried() {
    let audit = Audit { with: vec![Feature::Negative], budget: Some(20_000), ..ising("square:2,4") };
    let report = audit_step(&audit, heat_bath);
    let untried: Vec<_> = report.untried.iter().map(|it| it.setting).collect();
    let features = [Feature::Couplings, Feature::Field, Feature::Fields, Feature::Ties].map(Setting::With);
    assert_eq!(untried, [&[Setting::Lattices], &features[..], &[Setting::Energies]].concat());
    let text = report.spelled(|setting| format!("<{setting}>")).to_string();
    assert!(
        text.contains("not tried odd sides") && text.contains("<with: field>") && !text.contains('`'),
        "{text}"
    );
}

#[test]
fn an_error_of_the_function_comes_out_as_it_is_and_ends_the_calls() {
    #[derive(Debug, PartialEq)]
    enum Own {
        Interrupted(usize),
        Library(Error),
    }
    impl From<Error> for Own {
        fn from(error: Error) -> Self {
            Self::Library(error)
        }
    }
    // The sampler is wrong, so the later calls come while its finding is shrunk and explained.
    let audit = Audit { budget: Some(20_000), ..ising("square:2,4") };
    let run = |fatal: usize| {
        let mut calls = 0;
        let outcome = audit.run_batches(|message| {
            calls += 1;
            let run = stepping(|system, spins, rng| heat_bath(&system.scaled(2.0), spins, rng));
            if calls == fatal { Err(Own::Interrupted(calls)) } else { Ok(reply(message, run)) }
        });
        (calls, outcome.err())
    };
    let (calls, _) = run(0);
    for fatal in [1, calls / 2, calls - 1, calls] {
        assert_eq!(run(fatal), (fatal, Some(Own::Interrupted(fatal))));
    }
    let silent = |message: &Message| Ok(Reply { energies: None, ..reply(message, stepping(sw)) });
    let refusal = Audit { energies: true, ..audit.clone() }.run_batches::<Own>(silent).unwrap_err();
    assert!(matches!(refusal, Own::Library(Error::Sampler(why)) if why.contains("without \"energies\"")));
}

#[test]
fn a_rust_sampler_reports_its_energies_through_a_function() {
    let audit = Audit { energies: true, max_vertices: Some(5), budget: Some(20_000), ..Audit::default() };
    let sampler = || from_fn(crate::audit::samplers::sw);
    assert!(matches!(audit.run(sampler()), Err(Error::Unsupported(_))));
    audit
        .run(with_energies(sampler(), |model, spins| model.disagreeing(spins) as f64))
        .unwrap()
        .assert_passed();
    let finding = audit.run(with_energies(sampler(), |_, _| f64::NAN)).unwrap().finding;
    assert_eq!(finding.map(|finding| finding.test), Some(Test::Energy));
}

#[test]
fn options_that_contradict_each_other_are_refused() {
    let models = vec![Model::tree(2, 1, 2, 1.0, swtree::Boundary::Free).unwrap()];
    let given = Audit { models, ..Audit::default() };
    for (audit, why) in [
        (Audit { q: vec![3], ..ising("square") }, "q = 2, not 3"),
        (Audit { max_vertices: Some(3), ..ising("square") }, "than the 3 allowed"),
        (Audit { max_vertices: Some(1), ..Audit::default() }, "than the 1 allowed"),
        (Audit { max_vertices: Some(2), ..given.clone() }, "than the 2 allowed"),
        (Audit { ising: true, ..given.clone() }, "not in the Ising convention"),
        (Audit { lattices: ising("chain").lattices, ..given.clone() }, "no lattice"),
        (Audit { starts: false, reversible: true, ..given }, "takes no start"),
        (ising("square:4,1000"), "at most"),
    ] {
        let refusal = audit.run_batches::<Error>(|_| panic!("a request was made")).unwrap_err().to_string();
        assert!(refusal.contains(why), "{refusal}");
    }
}
