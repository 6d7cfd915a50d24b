//! Right samples pass, and raise false alarms no more often than is stated.

use rayon::prelude::*;
use swtree::audit::Verdict;
use swtree::audit::samples::Validity;
use swtree::sampler::ExactSampler;
use swtree::stats::Alpha;
use swtree::{Boundary, Graph};

use super::runs::{Law, Update};
use super::*;
use crate::share::share;

const UPDATES: [Update; 5] =
    [Update::Metropolis, Update::HeatBath, Update::Checkerboard, Update::Wolff, Update::Sw];

/// Each update on a torus that is hot, critical and cold, and some on other kinds of model.
fn right_runs(torus: &str) -> Vec<(Model, Update)> {
    let on_torus = [0.2, CRITICAL, 0.6].map(|beta| UPDATES.map(|update| (ising(torus, beta, 0.0), update)));
    // One vertex is isolated.
    let star = Graph::new(202, (1..201).map(|leaf| [0, leaf]).collect(), &[]).unwrap();
    let others = [
        (potts("triangular:7 open", 3, 0.6), Update::Sw),
        (potts("square:8", 10, 1.2), Update::HeatBath),
        (ising("cubic:4", 0.2, 0.3), Update::Metropolis),
        (glass("square:8", 0.8), Update::Metropolis),
        (Model::tree(2, 4, 3, 1.2, Boundary::Repeat(vec![0, 1, 2])).unwrap(), Update::HeatBath),
        (potts("chain:2", 2, 1.0).with_shape(star).unwrap(), Update::Wolff),
        (potts("chain:2", 2, 0.04).with_shape(Graph::complete(30).unwrap()).unwrap(), Update::Metropolis),
    ];
    on_torus.into_iter().flatten().chain(others).collect()
}

#[test]
fn right_runs_pass_from_a_random_start() {
    right_runs("square:24").par_iter().for_each(|(model, update)| {
        let report = of_run(model, &Law::of(model).run(*update, 3000, 0));
        assert!(report.passed() && report.validity == Validity::Asymptotic, "{model}, {update:?}: {report}");
        let (fit, [low, high]) = (report.beta_fit.unwrap(), report.beta_interval.unwrap());
        assert!((fit - model.beta()).abs() < 1.5 * (high - low), "{model}, {update:?}: {report}");
    });
}

#[test]
fn rows_that_are_far_less_than_a_sweep_apart_raise_no_alarm() {
    let model = ising("square:12", 0.3, 0.0);
    for update in [Update::Metropolis, Update::Wolff] {
        let report = of_run(&model, &Law { haste: 16, ..Law::of(&model) }.run(update, 6000, 0));
        assert!(report.passed() && report.autocorrelation_time.unwrap() > 3.0, "{update:?}: {report}");
    }
}

#[test]
fn exact_samples_pass_at_a_finite_sample_rate() {
    for model in [
        glass("square:5", 1.0),
        potts("square:4 open", 3, 1.0),
        ising("chain:25", 0.0, 0.0),
        ising("chain:1", 1.0, 0.4),
    ] {
        let report =
            independent().of_rows(&model, ExactSampler::new(&model).unwrap().samples(5000, 0)).unwrap();
        assert!(report.passed() && report.validity == Validity::FiniteSample, "{model}: {report}");
        assert_eq!(report.burn_in, 0);
        assert!(
            report.autocorrelation_time.is_some_and(|time| (0.25..1.0).contains(&time)),
            "{model}: {report}"
        );
    }
}

#[test]
fn the_autocorrelation_time_is_that_of_the_chain() {
    // On a free tree, SW multiplies the correlation of the energy by p(1 − 1/q) at each step.
    let (model, rho) =
        (Model::tree(2, 3, 3, 1.5, Boundary::Free).unwrap(), (1.0 - (-1.5f64).exp()) * 2.0 / 3.0);
    let time = of_run(&model, &Law::of(&model).run(Update::Sw, 50_000, 0)).autocorrelation_time.unwrap();
    assert!((time / (0.5 + rho / (1.0 - rho)) - 1.0).abs() < 0.2, "{time}");
}

/// Right runs that are too short, too slow or too cold to show anything.
fn weak_runs(seed: u64) -> Vec<(Model, Vec<Vec<u8>>, &'static str)> {
    let run =
        |model: Model, update, rows, doubt| (model.clone(), Law::of(&model).run(update, rows, seed), doubt);
    let frozen = ising("square:12", 2.0, 0.0);
    vec![
        run(ising("square:4", 0.3, 0.0), Update::HeatBath, 30, "too few rows are independent"),
        run(ising("square:48", 0.4, 0.0), Update::Wolff, 10, "hardly moves"),
        run(ising("square:128", 0.6, 0.0), Update::HeatBath, 40, "still drifting"),
        (
            frozen.clone(),
            Law { is_start_random: false, ..Law::of(&frozen) }.run(Update::HeatBath, 500, seed),
            "too few spins",
        ),
    ]
}

#[test]
fn a_run_without_power_is_inconclusive() {
    for (model, rows, doubt) in weak_runs(0) {
        let report = of_run(&model, &rows);
        assert!(
            report.verdict == Verdict::Inconclusive && report.doubt.as_ref().unwrap().contains(doubt),
            "{model}: {report}"
        );
    }
}

/// Prints how each kind of sample fared. `SWTREE_CASES` sets the seeds.
#[test]
#[ignore = "takes minutes"]
fn false_alarms_are_as_rare_as_stated() {
    let seeds: u64 = std::env::var("SWTREE_CASES").map_or(1000, |cases| cases.parse().unwrap());
    let tally = |name: String, model: &Model, independent, rows: &(dyn Fn(u64) -> Vec<Vec<u8>> + Sync)| {
        let outcomes = (0..seeds).into_par_iter().map(|seed| {
            let rows = rows(seed);
            let at = |alpha| SampleAudit { independent, alpha }.of_rows(model, &rows).unwrap();
            let loose = at(Alpha::new(0.1).unwrap());
            // What passes at the looser rate has no finding at the stricter.
            let is_alarm = loose.verdict == Verdict::Fail;
            assert!(
                !is_alarm || at(Alpha::RUN).findings.is_empty(),
                "{name}, seed {seed}: {}",
                at(Alpha::RUN)
            );
            let is_missed =
                loose.beta_interval.is_some_and(|[low, high]| !(low..=high).contains(&model.beta()));
            [is_alarm, loose.verdict == Verdict::Inconclusive, is_missed].map(u64::from)
        });
        let [alarms, doubts, misses] = outcomes.reduce(|| [0; 3], |a, b| [0, 1, 2].map(|i| a[i] + b[i]));
        println!(
            "{name}: {alarms} alarms at 0.1, {doubts} inconclusive, {misses} intervals miss, of {seeds}"
        );
        assert!(10 * alarms <= seeds, "{name}");
    };
    for (model, update) in share(right_runs("square:12")) {
        let law = Law::of(&model);
        tally(format!("{model}, {update:?}"), &model, false, &|seed| law.run(update, 1500, seed));
    }
    // Rows that are far less than a sweep apart, and a graph with parts that Wolff seldom visits.
    let torus = |beta| ising("square:12", beta, 0.0);
    let kept = torus(0.0)
        .graph()
        .unwrap()
        .edges()
        .iter()
        .copied()
        .filter(|[a, b]| (a * a + 3 * b) % 7 < 4)
        .collect();
    let diluted = torus(0.9).with_shape(Graph::new(144, kept, &[]).unwrap()).unwrap();
    for model in share([torus(0.2), torus(CRITICAL), torus(0.7), diluted]) {
        for update in [Update::Metropolis, Update::Wolff] {
            let law = Law { haste: 16, ..Law::of(&model) };
            tally(format!("{model}, {update:?} in haste"), &model, false, &|seed| {
                law.run(update, 3000, seed)
            });
        }
    }
    for model in
        share([glass("square:5", 1.0), ising("square:6", CRITICAL, 0.0), ising("square:6", 0.7, 0.0)])
    {
        let sampler = ExactSampler::new(&model).unwrap();
        let bytes = |spins: Vec<usize>| spins.into_iter().map(|spin| spin as u8).collect();
        tally(format!("{model}, exact"), &model, true, &|seed| {
            sampler.samples(4000, seed).into_iter().map(bytes).collect()
        });
    }
    for seed in share(0..seeds / 10) {
        weak_runs(seed).iter().for_each(|(model, rows, _)| {
            assert!(of_run(model, rows).findings.is_empty(), "{model}, seed {seed}")
        });
    }
}
