//! Enclosures hold the truth, and they are narrow.

use proptest::prop_oneof;
use swtree::{
    Boundary, Chain, Interval, Kernel, Method, Model, Models, Rational, Wide, gap, mixing_time, ratio,
};

use super::holds;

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
fn gaps_on_cold_free_trees_are_narrow() {
    let chains = ["glauber", "even-odd", "tiled:2", "sw", "sw:glauber", "sw:even-odd", "rc-heat-bath"];
    let shapes =
        [(1, 1, 17), (1, 1, 11), (1, 2, 6), (2, 1, 5), (3, 1, 3), (1, 4, 3), (2, 2, 2), (6, 1, 2), (1, 5, 2)];
    let betas = prop_oneof![5.0..120.0, 5.0..745.0];
    holds((0..shapes.len(), betas, 0..chains.len()), 400, |&(shape, beta, chain)| {
        let (arity, height, q) = shapes[shape];
        let model = Model::tree(arity, height, q, beta, Boundary::Free)?;
        let found = gap(&model, &chains[chain].parse()?, Method::Certified, 0)?;
        Ok(found.value.is_some() && found.bounds.unwrap().relative_width() < 1e-8)
    });
}

#[test]
fn glauber_on_a_cold_edge_has_the_gap_of_its_formula() {
    holds((2..18usize, 1.0..745.0), 100, |&(q, beta)| {
        let model = Model::tree(1, 1, q, beta, Boundary::Free)?;
        let (w, q) = (model.coupling().w::<Rational>(), Rational::from(q));
        let exact = &q * &w / (Rational::ONE + (q - Rational::ONE) * w) / ratio(2, 1);
        let bounds = certified(&model, &Chain::GLAUBER)?;
        Ok(bounds.contains(&exact) && bounds.relative_width() < 1e-8)
    });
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
    for name in chains {
        let chain: Chain = name.parse().unwrap();
        // How often the chain applied, and how often each end came within a factor of the gap.
        let (mut cases, mut close_below, mut close_above) = (0, 0, 0);
        holds(Models::trees().max_states(32).max_edges(7), 60, |model| {
            if chain.check(model).is_err() {
                return Ok(true);
            }
            let (bracket, exact) =
                (gap(model, &chain, Method::Bounds, 0)?.bounds.unwrap(), certified(model, &chain)?);
            cases += 1;
            close_below += usize::from(bracket.lower() * Wide::from(1e4) >= exact.upper());
            close_above += usize::from(bracket.upper() < Wide::ONE.min(exact.lower() * Wide::from(10.0)));
            Ok(bracket.overlaps(&exact) && exact.relative_width() < 1e-8)
        });
        // The bracket [0, 1] holds every gap, so both ends must often say something.
        println!("{name}: of {cases} cases, {close_below} are close from below and {close_above} from above");
        assert!(cases >= 20 && 4 * close_below >= cases && 4 * close_above >= cases, "{name}");
    }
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
