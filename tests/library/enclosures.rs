//! Enclosures hold the truth, and they are narrow.

use swtree::{
    Boundary, Chain, Interval, Kernel, Method, Model, Models, Rational, Wide, gap, mixing_time, ratio,
};

use crate::holds;

fn certified(model: &Model, chain: &Chain) -> swtree::Result<Interval> {
    Ok(gap(model, chain, Method::Certified, 0)?.bounds.unwrap())
}

/// Whether every eigenvalue but the top one is at most 1 − `gap`, by exact elimination on
/// μ(x)·(I − P − gap·(I − Π))(x, y).
fn has_gap_at_least(kernel: &Kernel<Rational>, law: &[Rational], gap: &Rational) -> bool {
    let n = law.len();
    let entry = |x: usize, y: usize| {
        let unit = Rational::from(u8::from(x == y));
        &law[x] * (&unit - kernel.entry(x, y) - gap * (&unit - &law[y]))
    };
    // Constants are in the kernel of that form, so one state can be left out.
    let mut rows: Vec<Vec<_>> = (1..n).map(|x| (1..n).map(|y| entry(x, y)).collect()).collect();
    while let Some(last) = rows.pop() {
        let pivot = &last[rows.len()];
        if *pivot <= Rational::ZERO {
            return false;
        }
        for (row, lead) in rows.iter_mut().zip(&last) {
            row.iter_mut().zip(&last).for_each(|(entry, other)| *entry -= lead * other / pivot);
        }
    }
    true
}

#[test]
fn exact_elimination_confirms_both_ends() {
    holds(Models::graphs().max_states(9), 150, |model| {
        let law = model.potts()?.law()?;
        let confirmed = |chain: &Chain| -> swtree::Result<bool> {
            let (bounds, kernel) = (certified(model, chain)?, Kernel::of_chain(model, chain)?);
            // The elimination is strict, so the lower end moves down by far less than one rounding.
            let lower = bounds.lower().to_rational() * (Rational::ONE - ratio(1, 1 << 62));
            Ok(bounds.relative_width() < 1e-9
                && has_gap_at_least(&kernel, &law, &lower)
                && !has_gap_at_least(&kernel, &law, &bounds.upper().to_rational()))
        };
        Ok(confirmed(&Chain::Sw)? && confirmed(&Chain::GLAUBER)?)
    });
}

#[test]
fn tiny_gaps_keep_their_digits_on_128_states() {
    for beta in [5.0, 20.0, 35.0, 69.0, 300.0, 745.0] {
        let bounds =
            certified(&Model::tree(2, 2, 2, beta, Boundary::Free).unwrap(), &Chain::GLAUBER).unwrap();
        assert!(bounds.relative_width() < 1e-8 && bounds.upper().ln() < -beta, "{bounds} at β = {beta}");
    }
}

#[test]
fn a_gap_on_2187_states_is_narrow() {
    let model = Model::tree(2, 2, 3, 1.2, Boundary::Free).unwrap();
    let (bounds, p) = (certified(&model, &Chain::Sw).unwrap(), model.coupling().p::<Rational>());
    assert!(
        bounds.contains(&(Rational::ONE - p * ratio(2, 3))) && bounds.relative_width() < 1e-9,
        "{bounds}"
    );
}

#[test]
fn brackets_hold_the_gap_of_every_chain() {
    let chains = [
        "sw",
        "glauber",
        "even-odd",
        "tiled:2",
        "subtree:2",
        "sw:tiled:1",
        "sw:glauber",
        "rc-sw",
        "rc-heat-bath",
        "rc-single-bond",
    ];
    holds((Models::trees().max_states(32).max_edges(7), 0..chains.len()), 500, |(model, which)| {
        let chain: Chain = chains[*which].parse()?;
        if chain.check(model).is_err() {
            return Ok(true);
        }
        Ok(gap(model, &chain, Method::Bounds, 0)?.bounds.unwrap().overlaps(&certified(model, &chain)?))
    });
}

#[test]
fn mixing_times_agree_with_exact_powers() {
    holds(Models::graphs().max_states(8), 150, |model| {
        let (kernel, law) =
            (Kernel::<Rational>::of_chain(model, &Chain::GLAUBER)?, model.potts()?.law::<Rational>()?);
        let is_mixed = |power: Kernel<Rational>| {
            let excess = |x| {
                power
                    .row(x)
                    .iter()
                    .zip(&law)
                    .map(|(a, b)| (a - b).max(Rational::ZERO))
                    .fold(Rational::ZERO, |a, b| a + b)
            };
            (0..law.len()).all(|x| excess(x) <= ratio(1, 4))
        };
        let first = std::iter::successors(Some(kernel.clone()), |power| Some(power.then(&kernel)))
            .take(12)
            .position(is_mixed);
        let time = mixing_time(model, &Chain::GLAUBER, 0)?;
        Ok(time
            .steps()
            .is_some_and(|steps| first.map_or(*steps > 12u8.into(), |first| *steps == (first + 1).into())))
    });
}

#[test]
fn a_cold_mixing_time_is_exact_past_what_a_double_holds() {
    let model = Model::tree(2, 1, 2, 100.0, Boundary::Free).unwrap();
    let steps = Interval::from(mixing_time(&model, &Chain::GLAUBER, 0).unwrap().steps().unwrap());
    // With one slow mode between two equal wells, the distance is ½·e^(−gap·t).
    let product = steps.midpoint() * certified(&model, &Chain::GLAUBER).unwrap().midpoint();
    assert!((product / Wide::from(std::f64::consts::LN_2) - Wide::ONE).abs() < Wide::from(1e-9), "{product}");
}
