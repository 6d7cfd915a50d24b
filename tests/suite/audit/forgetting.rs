//! Forgetting on models of every size and temperature, and runs with too little power.

use rand::RngExt;
use swtree::audit::{Audit, Auditee, Report, Test, Verdict, from_fn};
use swtree::stats::Alpha;
use swtree::{Boundary, Coupling, Model, Models, Potts, Spin, search};

use crate::audit::samplers::*;

fn tree(height: usize, q: usize, beta: f64, boundary: Boundary) -> Model {
    Model::tree(2, height, q, beta, boundary).unwrap()
}

fn audit(model: &Model, budget: Option<usize>, sampler: impl Auditee) -> Report {
    Audit { models: vec![model.clone()], budget, ..Audit::default() }.run(sampler).unwrap()
}

fn idle() -> impl Auditee {
    from_fn(|_, _, _| {})
}

#[track_caller]
fn assert_remembers(report: &Report) {
    assert_eq!(report.finding.as_ref().map(|finding| finding.test), Some(Test::Forgetting), "{report}");
}

#[test]
fn returning_the_starts_fails_at_every_size_temperature_and_budget() {
    let star: Vec<_> = (1..=200).map(|leaf| [0, leaf]).collect();
    let models = [
        torus(4, 0.0),
        torus(4, 0.88),
        torus(4, 700.0),
        tree(0, 2, 1.0, Boundary::Free),
        tree(1, 3, 9.0, Boundary::Mono),
        tree(5, 1000, 20.0, Boundary::Free),
        tree(9, 3, 1.2, Boundary::Random(1)),
        tree(12, 2, 3.0, Boundary::Mono),
        model(2, 1.0, &star, &(1..=200).map(|leaf| (leaf, 0)).collect::<Vec<_>>()),
    ];
    for budget in [Some(1000), Some(40_000), None] {
        assert_remembers(&Audit { budget, ..Audit::default() }.run(idle()).unwrap());
        models.iter().for_each(|model| assert_remembers(&audit(model, budget, idle())));
    }
}

#[test]
fn on_random_graphs_it_never_passes_and_right_chains_never_fail() {
    let sound = |model: &Model| {
        let verdict = |report: Report| report.verdict();
        let right =
            [sw, wolff, random_gibbs, random_metropolis].map(|step| audit(model, Some(3000), from_fn(step)));
        Ok(verdict(audit(model, Some(3000), idle())) != Verdict::Pass
            && !right.map(verdict).contains(&Verdict::Fail))
    };
    assert_eq!(search(Models::graphs().max_states(4096), 60, 0, sound), Ok(None));
}

#[test]
fn a_budget_too_small_to_see_every_vertex_move_says_so() {
    let says_so = |report: Report| report.skipped.iter().any(|(_, why)| why.contains("never seen to change"));
    assert!(says_so(audit(&torus(12, 0.4), Some(1000), from_fn(random_gibbs))));
    assert!(!says_so(audit(&torus(12, 0.4), Some(1000), from_fn(gibbs_sweep))));
}

/// A sweep in a fixed order can quench a cold model into one phase, where random orders find either.
#[test]
fn a_sweep_that_always_falls_into_the_same_trap_is_no_fault() {
    for seed in [347, 415, 911] {
        Audit { seed, budget: Some(300_000), ..Audit::default() }
            .run(from_fn(gibbs_sweep))
            .unwrap()
            .assert_passed();
    }
    let backward = |model: &Potts, spins: &mut [Spin], rng: &mut _| {
        model.graph().free().iter().rev().for_each(|&u| gibbs_at(u, model, spins, rng));
    };
    // Few steps to forget, and a high rate, make trials cheap enough for this budget.
    let options =
        Audit { mix_steps: 50, budget: Some(40_000), alpha: Alpha::new(1e-4).unwrap(), ..Audit::default() };
    let sound = |(model, beta): &(Model, f64)| {
        let models = vec![model.uniform_at(Coupling::from_beta(*beta)?)];
        let audit = Audit { models, ..options.clone() };
        let findings =
            [audit.run(from_fn(gibbs_sweep))?, audit.run(from_fn(backward))?].map(|report| report.finding);
        Ok(findings.iter().flatten().all(|finding| finding.test != Test::Forgetting))
    };
    let cases = std::env::var("SWTREE_CASES").map_or(100, |cases| cases.parse().unwrap());
    let cold = (Models::graphs().max_states(1 << 14), proptest::sample::select(vec![2.0, 4.0, 30.0]));
    assert_eq!(search(cold, cases, 0, sound), Ok(None));
}

#[test]
fn a_sampler_that_stands_still_only_on_large_models_fails() {
    let sampler = from_fn(|model, spins, rng| {
        if spins.len() < 100 {
            sw(model, spins, rng);
        }
    });
    let report = Audit { budget: Some(100_000), ..Audit::default() }.run(sampler).unwrap();
    assert_remembers(&report);
    assert!(report.finding.unwrap().model.graph().unwrap().vertices() >= 100);
}

#[test]
fn samplers_that_move_and_yet_remember_fail() {
    let (warm, budget) = (torus(4, 0.4), Some(1_500_000));
    let relabels = from_fn(|_, spins, _| spins.iter_mut().for_each(|spin| *spin = 1 - *spin));
    assert_remembers(&audit(&warm, budget, relabels));
    // Kawasaki's exchanges keep the Gibbs law, and the number of each spin.
    let exchanges = || {
        from_fn(|model, spins, rng| {
            let (a, b, before) =
                (any_free(model, rng), any_free(model, rng), model.disagreeing(spins) as i32);
            spins.swap(a, b);
            if rng.random::<f64>()
                >= model.coupling().w::<f64>().powi(model.disagreeing(spins) as i32 - before)
            {
                spins.swap(a, b);
            }
        })
    };
    assert_remembers(&audit(&warm, budget, exchanges()));
    let report = Audit { skip: vec![Test::Forgetting], budget: Some(100_000), ..Audit::default() }
        .run(exchanges())
        .unwrap();
    assert!(report.passed() && report.to_string().contains("skipped   forgetting"), "{report}");
    let one_row = from_fn(|model, spins, rng| (0..4).for_each(|u| gibbs_at(u, model, spins, rng)));
    assert_remembers(&audit(&warm, budget, one_row));
}

fn assert_slow_right_chains_pass(model: &Model) {
    for step in [random_gibbs, random_metropolis, wolff] {
        audit(model, None, from_fn(step)).assert_passed();
    }
}

#[test]
fn slow_right_chains_pass_on_a_cold_model() {
    assert_slow_right_chains_pass(&torus(4, 2.0));
}

#[test]
#[ignore = "slow: a calibration"]
fn slow_right_chains_pass_on_colder_and_larger_models() {
    [torus(4, 6.0), tree(6, 2, 3.0, Boundary::Free), tree(6, 3, 2.0, Boundary::Random(2))]
        .iter()
        .for_each(assert_slow_right_chains_pass);
}

#[test]
#[ignore = "slow: a calibration"]
fn the_default_budget_has_power_on_the_largest_tree() {
    let largest = tree(15, 2, 1.2, Boundary::Free);
    let report = audit(&largest, None, from_fn(sw));
    assert!(report.passed() && report.arrived == 1 && report.beta_sensitivity < Some(0.05), "{report}");
    let error = 1.5 * report.beta_sensitivity.unwrap();
    assert!(audit(&largest, None, sw_with(|beta| (1.0 + error) * beta)).finding.is_some());
    let finding = audit(&largest, None, sw_with(|beta| 2.0 * beta)).finding.unwrap();
    assert!(finding.test == Test::Stationarity && !finding.cause.unwrap_or_default().contains('%'));
}

#[test]
fn a_run_with_too_little_power_is_inconclusive() {
    let doubt = |report: Report| {
        assert!(report.verdict() == Verdict::Inconclusive && !report.passed(), "{report}");
        report.doubt.unwrap()
    };
    let few = Audit { budget: Some(1000), ..Audit::default() };
    assert!(doubt(few.run(from_fn(random_gibbs)).unwrap()).contains("50% in β"));
    let balance =
        Audit { reversible: true, skip: vec![Test::Stationarity, Test::Forgetting], budget: Some(1), ..few };
    assert!(doubt(balance.run(from_fn(sw)).unwrap()).contains("too few runs"));
    // Between opposite pins at this β, SW itself returns its starts. Gibbs does not.
    let frozen = model(2, 700.0, &[[0, 1], [0, 2]], &[(1, 0), (2, 1)]);
    assert!(doubt(audit(&frozen, Some(60_000), from_fn(sw))).contains("leave a start"));
    audit(&frozen, Some(60_000), from_fn(random_gibbs)).assert_passed();
    // At β = 0 there is no relative error in β to catch.
    let hot = model(2, 0.0, &[[0, 1]], &[]);
    assert!(doubt(audit(&hot, Some(1000), from_fn(sw))).contains("too few"));
    audit(&hot, Some(60_000), from_fn(sw)).assert_passed();
}
