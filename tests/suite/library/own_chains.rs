//! Users' own chains, and the faults that analysers of chains really have.

use swtree::{Error, Evidence, FiniteChain, Interval, Rational, Seed, Source, Step, Weight, Wide, ratio};

#[test]
fn eigenvalues_are_ordered_by_size() {
    // The spectrum is 1, 0.1 and −0.9.
    let chain = FiniteChain::from_rows([[0.1, 0.9, 0.0], [0.5, 0.0, 0.5], [0.0, 0.9, 0.1]]).unwrap();
    let gap = chain.gap().unwrap();
    assert!(gap.contains(&ratio(1, 10)) && gap.relative_width() < 1e-10, "{gap}");
}

#[test]
fn a_nearly_periodic_chain_keeps_the_digits_of_its_gap() {
    let stay = ratio(1, 10).pow(40);
    let chain = FiniteChain::from_fractions([
        [stay.clone(), Rational::ONE - &stay],
        [Rational::ONE - &stay, stay.clone()],
    ])
    .unwrap();
    let gap = chain.gap().unwrap();
    assert!(gap.contains(&(stay * ratio(2, 1))) && gap.relative_width() < 1e-10, "{gap}");
}

#[test]
fn a_slow_coin_mixes_in_347_steps_and_a_tie_counts_as_mixed() {
    let steps = |flip: f64| {
        FiniteChain::from_rows([[1.0 - flip, flip], [flip, 1.0 - flip]]).unwrap().mixing_time().unwrap()
    };
    assert_eq!(steps(0.001).steps(), Some(&347u32.into()));
    assert_eq!(steps(0.25).steps(), Some(&1u32.into()));
    assert_eq!(steps(0.25 - 2f64.powi(-50)).steps(), Some(&2u32.into()));
}

#[test]
fn a_gap_is_refused_without_detailed_balance() {
    let drifting = FiniteChain::from_rows([[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], [0.25, 0.0, 0.75]]).unwrap();
    assert_eq!(drifting.stationary(), [ratio(1, 4), ratio(1, 4), ratio(1, 2)]);
    assert!(matches!(drifting.gap(), Err(Error::NotReversible(..))));
    assert_eq!(drifting.mixing_time().unwrap().steps(), Some(&2u32.into()));
}

#[test]
fn rows_computed_in_doubles_are_reversible_up_to_rounding() {
    let weights = [0.3f64, 1.1, 2.3].map(f64::exp);
    let row = |x: usize| {
        let mut row = weights.map(|weight| (weight / weights[x]).min(1.0) / 3.0);
        row[x] += 1.0 - row.iter().sum::<f64>();
        row
    };
    let chain = FiniteChain::from_rows([0, 1, 2].map(row)).unwrap();
    // The independence sampler's gap is the least ratio of proposal to target.
    let expected = weights.iter().sum::<f64>() / weights[2] / 3.0;
    assert!((chain.gap().unwrap().midpoint().to_f64() - expected).abs() < 1e-12);
}

/// Weights, and the rows of the independence sampler for them. Its gap is their mean over the largest.
fn independence_sampler(n: usize) -> (Vec<f64>, Vec<Vec<f64>>) {
    let weights: Vec<_> = (0..n).map(|x| (x as f64).sin().exp()).collect();
    let row = |x: usize| {
        let mut row: Vec<_> =
            weights.iter().map(|weight| (weight / weights[x]).min(1.0) / n as f64).collect();
        row[x] += 1.0 - row.iter().sum::<f64>();
        row
    };
    let rows = (0..n).map(row).collect();
    let total: f64 = weights.iter().sum();
    (weights.iter().map(|weight| weight / total).collect(), rows)
}

fn its_gap(law: &[f64]) -> f64 {
    1.0 / (law.len() as f64 * law.iter().copied().fold(0.0, f64::max))
}

fn saved(rows: &[Vec<f64>], decimals: usize) -> Vec<Vec<f64>> {
    rows.iter().map(|row| row.iter().map(|x| format!("{x:.decimals$}").parse().unwrap()).collect()).collect()
}

/// The largest relative error of the chain's stationary law.
fn error(chain: &FiniteChain, law: &[f64]) -> f64 {
    assert_eq!(chain.stationary().len(), law.len());
    let errors =
        chain.stationary().iter().zip(law).map(|(found, &mass)| Wide::from(found) / Wide::from(mass));
    errors.map(|share| (share - Wide::ONE).abs()).fold(Wide::ZERO, Wide::max).to_f64()
}

#[test]
fn dense_rows_of_doubles_get_a_certified_law_and_say_so() {
    let (law, rows) = independence_sampler(200);
    let chain = FiniteChain::from_rows(&rows).unwrap();
    assert_eq!(chain.evidence(), Evidence::Certified);
    assert!(chain.note().unwrap().contains("in floating point") && error(&chain, &law) < 1e-13);
    assert!(chain.stationary_bounds().iter().all(|mass| mass.relative_width() < 1e-9));
    let gap = chain.gap().unwrap();
    assert!(gap.relative_width() < 1e-9 && (gap.midpoint().to_f64() - its_gap(&law)).abs() < 1e-10, "{gap}");
    assert!(chain.mixing_time().unwrap().steps().is_some());
}

#[test]
fn the_law_of_dense_rows_without_balance_is_kept_by_a_step() {
    let mut stream = Seed::new(0).stream();
    let mut row = |_| {
        let row: Vec<_> = (0..150).map(|_| (stream.uniform(1 << 30) as f64).powi(3)).collect();
        let total: f64 = row.iter().sum();
        row.iter().map(|entry| entry / total).collect::<Vec<_>>()
    };
    let rows: Vec<_> = (0..150).map(&mut row).collect();
    for rows in [saved(&rows, 8), rows] {
        let chain = FiniteChain::from_rows(rows).unwrap();
        let law: Vec<_> = chain.stationary().iter().map(|mass| mass.to_f64().value()).collect();
        assert!(error(&chain, &chain.kernel().map(|entry| entry.to_f64().value()).push(&law)) < 1e-13);
        assert!(matches!(chain.gap(), Err(Error::NotReversible(..))));
    }
}

#[test]
fn rows_saved_to_eight_decimals_give_the_gap_of_the_chain_that_was_saved() {
    for (n, decimals) in [(3, 8), (4, 8), (7, 8), (40, 8), (200, 8), (40, 11)] {
        let (law, rows) = independence_sampler(n);
        let (whole, chain) =
            (FiniteChain::from_rows(&rows).unwrap(), FiniteChain::from_rows(saved(&rows, decimals)).unwrap());
        let unit = n as f64 / 10f64.powi(decimals as i32);
        assert!(chain.note().unwrap().contains(&format!("rounded to {decimals} decimals")), "{n}");
        assert!(chain.evidence() == Evidence::Numerical && error(&chain, &law) < 10.0 * unit, "{n}");
        let gap = chain.gap().unwrap();
        assert!(gap.overlaps(&Interval::from(its_gap(&law))) && gap.relative_width() < 10.0 * unit, "{gap}");
        let time = chain.mixing_time().unwrap();
        assert!(time.evidence == Evidence::Numerical && time.steps() == whole.mixing_time().unwrap().steps());
    }
}

#[test]
fn a_saved_sparse_chain_with_tiny_entries_is_still_reversible() {
    use swtree::{Boundary, Chain, Kernel, Method, Model, gap};

    for beta in [0.5, 2.0, 4.0] {
        let model = Model::tree(2, 2, 2, beta, Boundary::Random(1)).unwrap();
        let kernel = Kernel::<f64>::of_chain(&model, &Chain::GLAUBER).unwrap();
        let rows: Vec<_> = (0..kernel.states()).map(|x| kernel.row(x).to_vec()).collect();
        let found = FiniteChain::from_rows(saved(&rows, 8)).unwrap().gap().unwrap();
        let exact = gap(&model, &Chain::GLAUBER, Method::Certified, 0).unwrap().bounds.unwrap();
        assert!(
            found.hull(exact) == found && found.upper() - found.lower() < 1e-5.into(),
            "{found} at {beta}"
        );
    }
}

#[test]
fn rows_whose_entries_underflow_keep_their_law_and_their_balance() {
    let weight = |x: usize, y: usize| (-(x.abs_diff(y) as f64 / 2.0).powi(2)).exp();
    let totals: Vec<f64> = (0..80).map(|x| (0..80).map(|y| weight(x, y)).sum()).collect();
    let rows = (0..80).map(|x| (0..80).map(|y| weight(x, y) / totals[x]).collect::<Vec<_>>());
    let (chain, total) = (FiniteChain::from_rows(rows).unwrap(), totals.iter().sum::<f64>());
    assert!(error(&chain, &totals.iter().map(|own| own / total).collect::<Vec<_>>()) < 1e-13);
    assert!(chain.gap().unwrap().value().is_some());
}

#[test]
fn rows_that_are_right_as_typed_stay_exact() {
    let slow = FiniteChain::from_rows([[0.999_999_99, 1e-8], [1e-8, 0.999_999_99]]).unwrap();
    assert_eq!((slow.evidence(), slow.note()), (Evidence::Exact, None));
    assert!(slow.gap().unwrap().relative_width() < 1e-9);
    // A walk round a long ring, one way only.
    let ring = (0..600).map(|x| {
        (0..600).map(|y| [0.75, 0.25].get((y + 600 - x) % 600).map_or(0.0, |&p| p)).collect::<Vec<_>>()
    });
    let ring = FiniteChain::from_rows(ring).unwrap();
    assert!(ring.evidence() == Evidence::Exact && ring.stationary() == vec![ratio(1, 600); 600]);
}

#[test]
fn reducible_periodic_and_transient_chains_are_told_apart() {
    assert!(matches!(FiniteChain::from_rows([[1.0, 0.0], [0.0, 1.0]]), Err(Error::NotErgodic(_))));
    let periodic = FiniteChain::from_rows([[0.0, 1.0], [1.0, 0.0]]).unwrap();
    assert!(periodic.gap().unwrap().is_zero() && matches!(periodic.mixing_time(), Err(Error::NotErgodic(_))));
    let absorbed = FiniteChain::from_rows([[0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.0, 1.0]]).unwrap();
    assert_eq!(absorbed.stationary(), [0, 0, 1].map(Rational::from));
    assert!(!absorbed.is_reversible() && absorbed.mixing_time().unwrap().steps() == Some(&8u32.into()));
}

#[test]
fn bad_rows_are_named() {
    let cause = |rows: &[&[f64]]| FiniteChain::from_rows(rows).unwrap_err().to_string();
    assert_eq!(cause(&[]), "a chain needs a state");
    assert_eq!(cause(&[&[0.5, 0.5]]), "row 0 has 2 entries, not 1");
    assert_eq!(cause(&[&[f64::NAN]]), "a row holds NaN");
    assert_eq!(cause(&[&[1.5, -0.5], &[0.0, 1.0]]), "row 0 has a negative entry");
    assert!(cause(&[&[0.5]]).starts_with("row 0 sums to 0.5"));
    assert!(cause(&[&[0.5, 0.5], &[0.5, 0.500_000_02]]).starts_with("row 1 sums to 1.00000002"));
}

#[test]
fn a_step_that_leaves_its_states_is_refused() {
    struct Walk;
    impl Step for Walk {
        type State = usize;
        fn step<S: Source>(&self, state: &mut usize, source: &mut S) {
            *state = (*state + source.uniform(2)) % 4;
        }
    }
    assert_eq!(FiniteChain::of_step(&Walk, 0..4).unwrap().stationary(), vec![ratio(1, 4); 4]);
    assert_eq!(
        FiniteChain::of_step(&Walk, 0..3).unwrap_err().to_string(),
        "a step from 2 reached 3, which is not a state"
    );
}
