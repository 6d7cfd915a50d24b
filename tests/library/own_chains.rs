//! Users' own chains, and the faults that analysers of chains really have.

use swtree::{Error, FiniteChain, Rational, Source, Step, Weight, ratio};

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
