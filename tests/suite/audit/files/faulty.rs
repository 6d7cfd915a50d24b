//! Faulty samples fail, and the first finding names the fault.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use swtree::audit::Verdict;
use swtree::audit::samples::SampleTest;
use swtree::sampler::ExactSampler;
use swtree::{Boundary, Seed};

use super::runs::{Law, Update};
use super::*;

#[track_caller]
fn assert_finds(report: &SampleReport, test: SampleTest, words: &str) {
    let is_named =
        report.findings.first().is_some_and(|first| first.test == test) && report.to_string().contains(words);
    assert!(report.verdict == Verdict::Fail && is_named, "wanted {test} and {words:?}: {report}");
}

#[test]
fn three_thousand_sweeps_of_the_24_torus_show_an_error_of_3_percent() {
    let cases = [
        (CRITICAL, 1.03, Update::Metropolis),
        (CRITICAL, 0.97, Update::HeatBath),
        (0.3, 1.03, Update::Checkerboard),
        (CRITICAL, 1.03, Update::Wolff),
        (CRITICAL, 0.97, Update::Sw),
    ];
    cases.into_par_iter().for_each(|(beta, factor, update)| {
        let rows = Law::of(&ising("square:24", factor * beta, 0.0)).run(update, 3000, 0);
        let report = of_run(&ising("square:24", beta, 0.0), &rows);
        assert_finds(&report, SampleTest::Beta, "behaves like β");
        assert!((report.beta_fit.unwrap() / beta - factor).abs() < 0.015, "{report}");
    });
}

#[test]
#[ignore = "a minute"]
fn that_error_is_caught_from_every_update() {
    for update in [Update::Metropolis, Update::HeatBath, Update::Checkerboard, Update::Wolff, Update::Sw] {
        for factor in [0.97, 1.03] {
            let (model, law) =
                (ising("square:24", CRITICAL, 0.0), Law::of(&ising("square:24", factor * CRITICAL, 0.0)));
            let is_caught =
                |&seed: &u64| of_run(&model, &law.run(update, 3000, seed)).verdict == Verdict::Fail;
            let caught = (0..20).into_par_iter().filter(is_caught).count();
            println!("{update:?} at {factor} β: caught {caught} of 20");
            assert!(caught >= 18, "{update:?}");
        }
    }
}

/// Prints the power that the manual states. A field of 0.02 is there to show where it ends.
#[test]
#[ignore = "ten seconds"]
fn other_faults_of_that_torus_are_caught() {
    let torus = |beta, field| ising("square:24", beta, field);
    let without_bond = |beta: f64| Law::of(&torus(beta, 0.0)).with_bond(40, 41, -2.0 * beta);
    for (fault, beta, law, least) in [
        ("a missing bond", CRITICAL, without_bond(CRITICAL), 18),
        ("a missing bond", 0.3, without_bond(0.3), 18),
        ("an open boundary", CRITICAL, Law::of(&ising("square:24 open", CRITICAL, 0.0)), 20),
        ("a field of 0.05", CRITICAL, Law::of(&torus(CRITICAL, 0.05)), 14),
        ("a field of 0.05", 0.3, Law::of(&torus(0.3, 0.05)), 18),
        ("a field of 0.02", 0.3, Law::of(&torus(0.3, 0.02)), 0),
    ] {
        let runs = (0..10).flat_map(|seed| {
            [Update::Checkerboard, Update::HeatBath].map(|update| law.run(update, 3000, seed))
        });
        let caught = runs.filter(|rows| of_run(&torus(beta, 0.0), rows).verdict == Verdict::Fail).count();
        println!("{fault} at β = {beta}: caught {caught} of 20");
        assert!(caught >= least, "{fault}");
    }
}

#[test]
fn a_wrong_law_is_named() {
    let (torus, open, in_field) =
        (ising("square:12", 0.35, 0.0), ising("square:12 open", 0.35, 0.0), ising("square:12", 0.2, 0.2));
    let (small, disordered) = (potts("chain:9 open", 3, 0.8), glass("square:8", 0.5));
    let mut shifted = Law::of(&disordered);
    shifted.fields.rotate_left(1);
    let mut one_field = Law::of(&torus);
    one_field.fields[77][0] = 1.5;
    let cases = [
        (&torus, Law::of(&potts("square:12", 2, 0.35)), SampleTest::Beta, "half the 0.35 asked for"),
        (&small, Law::of(&small.with_beta(1.6).unwrap()), SampleTest::Beta, "twice the 0.8 asked for"),
        (&torus, Law::of(&ising("square:12", 0.35, 0.1)), SampleTest::Field, "field on +1 were stronger"),
        (&in_field, Law::of(&ising("square:12", 0.2, -0.2)), SampleTest::Field, "the fields act weaker"),
        (&in_field, Law::of(&ising("square:12", 0.2, 0.3)), SampleTest::Field, "the fields act stronger"),
        (&disordered, shifted, SampleTest::Field, "their order"),
        (&torus, one_field, SampleTest::Vertex, "weaker at vertex 77"),
        (&torus, Law::of(&open), SampleTest::Boundary, "where the model's is periodic"),
        (&open, Law::of(&torus), SampleTest::Boundary, "may wrap round"),
        (&torus, Law::of(&torus).with_bond(40, 41, -0.7), SampleTest::Pair, "edge 40-41 may be missing"),
        (
            &small,
            Law::of(&small).with_bond(2, 6, 0.8),
            SampleTest::Pair,
            "an edge 2-6, which the model lacks",
        ),
    ];
    cases.par_iter().for_each(|(model, law, test, words)| {
        assert_finds(&of_run(model, &law.run(Update::HeatBath, 4000, 0)), *test, words)
    });
}

#[test]
fn a_far_beta_is_fitted_within_its_interval() {
    let rows = Law::of(&ising("square:16", 0.3, 0.0)).run(Update::HeatBath, 3000, 0);
    for stated in [0.0, 0.15, 0.6, 3.0] {
        let report = of_run(&ising("square:16", stated, 0.0), &rows);
        let (fit, [low, high]) = (report.beta_fit.unwrap(), report.beta_interval.unwrap());
        assert!(
            report.verdict == Verdict::Fail && (fit - 0.3).abs() < high - low && high - low < 0.06,
            "{report}"
        );
    }
}

#[test]
fn rows_that_are_not_independent_are_found_out() {
    let model = ising("square:20", 0.2, 0.0);
    let run = Law::of(&model).run(Update::HeatBath, 600, 0);
    let (doubled, copied) = (
        run.iter().flat_map(|row| [row.clone(), row.clone()]).collect::<Vec<_>>(),
        [&run[..], &run[..]].concat(),
    );
    assert_finds(
        &independent().of_rows(&model, &doubled).unwrap(),
        SampleTest::Independence,
        "written twice",
    );
    assert_finds(
        &independent().of_rows(&model, &run).unwrap(),
        SampleTest::Independence,
        "one run of a chain",
    );
    assert_finds(&of_run(&model, &copied), SampleTest::Independence, "a seed is used again");
    // A chain may stay put, but one that always does shows nothing.
    assert!(of_run(&model, &doubled).passed());
    assert_eq!(of_run(&model, &vec![run[99].clone(); 600]).verdict, Verdict::Inconclusive);
    // Updating all spins at once ends in a checkerboard that flips for ever.
    let flipping: Vec<_> =
        (0..600).map(|t| (0..400).map(|u| ((t + u + u / 20) % 2) as u8).collect()).collect();
    assert_eq!(of_run(&model, &flipping).findings[0].test, SampleTest::Beta);
}

#[test]
fn a_vertex_that_is_skipped_or_a_pin_that_moves_does_not_pass() {
    let (torus, tree) = (ising("square:8", 0.2, 0.0), Model::tree(2, 2, 2, 1.0, Boundary::Mono).unwrap());
    let report =
        of_run(&torus, &Law { free: (0..63).collect(), ..Law::of(&torus) }.run(Update::HeatBath, 2000, 0));
    assert!(!report.passed() && report.to_string().contains("vertex 63"), "{report}");
    let mut rows = ExactSampler::new(&tree).unwrap().samples(100, 0);
    rows[41][14] = 1;
    assert_finds(&independent().of_rows(&tree, &rows).unwrap(), SampleTest::Validity, "spin 1 in state 42");
}

#[test]
fn copies_of_exact_samples_are_found_in_any_order() {
    let model = ising("square:8", CRITICAL, 0.0);
    let rows = ExactSampler::new(&model).unwrap().samples(1000, 0);
    assert!(independent().of_rows(&model, &rows).unwrap().passed());
    let mut shuffled = [&rows[..]; 4].concat();
    shuffled.shuffle(&mut Seed::new(0).rng());
    let twice = rows.iter().flat_map(|row| [row.clone(), row.clone()]).collect();
    for copies in [[&rows[..]; 4].concat(), shuffled, twice, vec![rows[0].clone(); 2000]] {
        assert_finds(&independent().of_rows(&model, &copies).unwrap(), SampleTest::Independence, "cause");
    }
    let colder = ExactSampler::new(&model.with_beta(0.8).unwrap()).unwrap().samples(1000, 0);
    let report = independent().of_rows(&model.with_beta(0.2).unwrap(), colder).unwrap();
    assert_finds(&report, SampleTest::Beta, "behaves like β");
}

#[test]
fn a_run_in_the_wrong_phase_fails_and_one_in_a_symmetric_phase_is_told_so() {
    let run = |model: &Model, spin| {
        let law = Law { start: vec![spin; 256], is_start_random: false, ..Law::of(model) };
        of_run(model, &law.run(Update::HeatBath, 2000, 0))
    };
    let in_field = ising("square:16", 0.6, 0.0125);
    assert_finds(&run(&in_field, 0), SampleTest::Phase, "rare or metastable phase");
    let [usual, symmetric] = [run(&in_field, 1), run(&ising("square:16", 0.6, 0.0), 0)];
    assert!(
        [&usual, &symmetric].iter().all(|it| it.passed() && it.tests.contains(&SampleTest::Phase)),
        "{usual}"
    );
    assert!(symmetric.to_string().contains("up to that symmetry") && !usual.to_string().contains("symmetry"));
    // Each row is right within its phase, and the two phases are equally common.
    let small = ising("square:8", 0.6, 0.05);
    let rows = ExactSampler::new(&small).unwrap().samples(8000, 0);
    let (plus, minus): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.iter().sum::<usize>() > 32);
    let mut even = [&plus[..minus.len()], &minus].concat();
    even.shuffle(&mut Seed::new(0).rng());
    assert_finds(&independent().of_rows(&small, &even).unwrap(), SampleTest::Phase, "wrong weights");
}
