//! Right samplers pass.

use rand::RngExt;
use rayon::prelude::*;
use swtree::Chain;
use swtree::audit::{Audit, Auditee, Request, Test, from_fn};

use crate::audit::samplers::*;
use crate::share::share;

fn quick() -> Audit {
    Audit { budget: Some(300_000), ..Audit::default() }
}

fn as_chain(name: &str) -> Audit {
    Audit { reversible: true, chain: Some(name.parse().unwrap()), ..quick() }
}

#[test]
fn sw_passes_every_test_and_the_report_says_how_sharp_it_was() {
    let report = Audit { budget: None, ..as_chain("sw") }.run(from_fn(sw)).unwrap();
    report.assert_passed();
    assert!(report.tests.len() == 6 && report.skipped.is_empty() && report.diagnosis_steps == 0);
    assert!(report.beta_sensitivity.unwrap() < 0.02, "{report}");
}

#[test]
#[ignore = "slow: a calibration"]
fn the_default_budget_catches_an_error_past_the_one_that_it_names() {
    let report = Audit { budget: None, ..as_chain("sw") }.run(from_fn(sw)).unwrap();
    let error = report.beta_sensitivity.unwrap();
    // At the error itself, one seed in 100 may miss.
    for sign in [1.0, -1.0] {
        let finding =
            Audit::default().run(sw_with(|beta| beta * (1.0 + 1.5 * sign * error))).unwrap().finding;
        assert_eq!(finding.map(|finding| finding.test), Some(Test::Stationarity));
    }
}

#[test]
fn samplers_that_are_not_sw_or_not_reversible_pass() {
    let reversible = Audit { reversible: true, ..quick() };
    reversible.run(from_fn(wolff)).unwrap().assert_passed();
    reversible.run(from_fn(random_metropolis)).unwrap().assert_passed();
    as_chain("glauber").run(from_fn(random_gibbs)).unwrap().assert_passed();
    quick().run(from_fn(gibbs_sweep)).unwrap().assert_passed();
}

#[test]
fn seeding_each_run_with_the_seed_plus_its_number_is_no_fault() {
    // At the second seed, ranges drawn without regard to each other once made such a sampler fail.
    for seed in [0, 242_847] {
        let mut ranges = Vec::new();
        let sampler = |request: &Request| {
            ranges.push((u64::from(request.seed), u64::from(request.seed) + request.starts.len() as u64));
            seeded_by(|seed, run| seed + run).answer(request)
        };
        Audit { seed, ..Audit::default() }.run(sampler).unwrap().assert_passed();
        ranges.sort_unstable();
        assert!(
            ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0) && ranges[ranges.len() - 1].1 <= 1 << 32
        );
    }
}

/// As with dwave-samplers 1.8.0, whose first draws are biased at small seeds, and fair at random ones.
#[test]
fn runs_that_have_a_request_each_never_get_seeds_that_follow_each_other() {
    let sampler = |request: &Request| {
        let is_poor = request.seed % (1 << 31) < 1 << 16 && request.starts.len() == 1;
        sw_with(|beta| if is_poor { 0.0 } else { beta }).answer(request)
    };
    let models = vec![model(2, 0.9, &[[0, 1]], &[])];
    Audit { models, budget: Some(4_000_000), ..Audit::default() }.run(sampler).unwrap().assert_passed();
}

#[test]
fn a_slow_sampler_passes_once_it_is_given_more_steps() {
    let lazy = || {
        from_fn(|model, spins, rng| {
            if rng.random_range(0..1000) == 0 {
                sw(model, spins, rng);
            }
        })
    };
    let audit = Audit { models: vec![model(2, 0.9, &[[0, 1]], &[])], ..Audit::default() };
    assert!(audit.run(lazy()).unwrap().finding.unwrap().cause.unwrap().contains("raise `mix_steps`"));
    Audit { mix_steps: 10_000, ..audit }.run(lazy()).unwrap().assert_passed();
}

#[test]
fn samplers_that_barely_forget_the_small_models_in_time_pass_on_the_large_ones_too() {
    let lazy = |step: fn(&_, &mut _, &mut _), wait| {
        from_fn(move |model, spins, rng| {
            if rng.random_range(0..wait) == 0 {
                step(model, spins, rng);
            }
        })
    };
    for sampler in [lazy(sw, 25), lazy(random_gibbs, 3), lazy(wolff, 4)] {
        Audit::default().run(sampler).unwrap().assert_passed();
    }
}

#[test]
#[ignore = "slow tier: a calibration"]
fn each_kind_of_step_rules_out_a_few_percent() {
    for step in [gibbs_sweep, sw, wolff, random_gibbs] {
        let report = Audit::default().run(from_fn(step)).unwrap();
        println!("{report}");
        assert!(report.passed() && report.beta_sensitivity.unwrap() < 0.03);
    }
}

/// The seeds at which a right sampler fails: one of four in turn, with every test that it should pass.
fn false_alarms(seeds: impl IntoParallelIterator<Item = u64>, base: &Audit) -> Vec<u64> {
    let fails = |&seed: &u64| {
        let audit = |chain, reversible| Audit { seed, chain, reversible, ..base.clone() };
        let report = match seed % 4 {
            0 => audit(Some(Chain::Sw), true).run(from_fn(sw)),
            1 => audit(None, true).run(from_fn(wolff)),
            2 => audit(Some(Chain::GLAUBER), true).run(from_fn(random_gibbs)),
            _ => audit(None, false).run(from_fn(gibbs_sweep)),
        };
        report.unwrap().finding.is_some()
    };
    seeds.into_par_iter().filter(fails).collect()
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_seeds_raise_no_false_alarm() {
    assert_eq!(false_alarms(share(0..1000), &quick()), [0u64; 0]);
}

/// No run could see a rate of 1e-6 exceeded, but one of 0.1 can be.
#[test]
#[ignore = "takes a minute"]
fn a_large_false_alarm_rate_is_kept_too() {
    let base = Audit { alpha: swtree::stats::Alpha::new(0.1).unwrap(), budget: Some(60_000), ..quick() };
    let seeds = share(0..1000);
    let alarms = false_alarms(seeds.clone(), &base).len();
    println!("{alarms} false alarms");
    // At a rate of 0.1, Chernoff's bound puts 160 or more of 1,000 below 1e-7.
    assert!(1000 * alarms < 160 * seeds.len());
}

#[test]
#[ignore = "takes a minute"]
fn the_error_that_a_pass_names_is_caught_as_often_as_it_says() {
    let error = quick().run(from_fn(sw)).unwrap().beta_sensitivity.unwrap();
    let missed = |&seed: &u64| {
        let factor = if seed % 2 == 0 { 1.0 + error } else { 1.0 - error };
        Audit { seed, ..quick() }.run(sw_with(|beta| factor * beta)).unwrap().finding.is_none()
    };
    let seeds = share(0..300);
    let misses = seeds.clone().into_par_iter().filter(missed).count();
    println!("{misses} misses of an error of {error}");
    // At a rate of 0.01, 16 or more of 300 have a chance below 1e-6.
    assert!(300 * misses < 16 * seeds.len());
}
