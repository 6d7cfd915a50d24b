//! The three methods against each other, against enclosures, and against closed forms.

use super::solution::Totals;
use super::*;
use crate::model::{Boundary, Coupling, Graph, Hamiltonian, Lattice, Models, Terms, search};
use crate::numeric::Interval;
use crate::tree::{Count, Moment};

/// Whether each moment is within its stated error of a certified enclosure.
fn errors_hold(model: &Model, found: &Solution) -> Result<bool> {
    let classes = Classes::new(model)?;
    // A covariance of exactly 0 never gets a small relative width, so the bits are capped and its width is checked.
    let bits = if classes.height() > 100 { 4096 } else { 1024 };
    let enclosed =
        |moment: Moment| Ok::<_, crate::Error>(crate::numeric::refine(&(moment, &classes), 256, bits)?[0]);
    let mut all_hold = true;
    for (count, of) in [(Count::Spin0, &found.spin0), (Count::Agreeing, &found.agreeing)] {
        let (first, variance) = (count.at(0), enclosed(Moment::Variance(&count.at(0)))?);
        all_hold &= Interval::around(of.mean, of.mean_error).overlaps(&enclosed(Moment::Mean(&first))?)
            && Interval::around(of.variance, of.variance * Wide::from(found.relative_error))
                .overlaps(&variance);
        for (&value, lag) in of.autocorrelation.iter().zip(1..) {
            let exact = enclosed(Moment::Covariance(&first, &count.at(lag)))? / variance;
            all_hold &= Interval::around(value.into(), of.autocorrelation_error.into()).overlaps(&exact);
            all_hold &= variance.lower() <= Wide::ZERO || exact.upper() - exact.lower() < 1e-9.into();
        }
        all_hold &= of.autocorrelation_error < 1e-8 && of.mean_error <= of.mean * Wide::from(1e-8);
    }
    Ok(all_hold && found.relative_error < 1e-10)
}

#[test]
fn the_stated_errors_cover_the_true_ones() {
    let all = |model: &Model| {
        let all = [by_recursion(model, 2)?, by_enumeration(model, 2)?, by_elimination(model)?];
        all.into_iter()
            .try_fold(true, |held, sums| Ok(held && errors_hold(model, &Solution::new(model, sums))?))
    };
    assert_eq!(search(Models::trees().max_states(32), 100, 0, all), Ok(None));
    for (arity, height, boundary) in
        [(2, 60, "mono"), (2, 60, "free"), (1000, 3, "mono"), (2, 7, "random:1"), (1, 200, "free")]
    {
        for beta in [0.0, 1e-12, 0.003, 0.7, 1.39, 8.0, 30.0] {
            let model = Model::tree(arity, height, 3, beta, boundary.parse().unwrap()).unwrap();
            let found = solve(&model, 1).unwrap();
            assert_eq!(errors_hold(&model, &found), Ok(true), "{model}: {found:?}");
        }
    }
}

/// Whether two methods give the same, each to 1e-9 of itself or to the errors that it states.
fn agree(model: &Model, sums: [Totals; 2]) -> bool {
    let [a, b] = sums.map(|sums| Solution::new(model, sums));
    let numbers = |found: &Solution| {
        let counts = [&found.spin0, &found.agreeing].map(|count| {
            [count.mean, count.variance]
                .into_iter()
                .chain(count.autocorrelation.iter().map(|r| (1.0 + r).into()))
        });
        let others = found.root_marginal.iter().copied().chain([found.log_least_mass]);
        counts.into_iter().flatten().chain(others).collect::<Vec<_>>()
    };
    numbers(&a).into_iter().zip(numbers(&b)).all(|(a, b)| (a - b).abs() <= b.abs() * Wide::from(1e-9))
        && (a.log_z - b.log_z).abs() <= a.log_z_error + b.log_z_error
        && (a.energy - b.energy).abs() <= a.energy_error + b.energy_error
}

#[test]
fn recursion_and_enumeration_agree() {
    let in_both_conventions = |model: &Model| {
        let ising = Hamiltonian { couplings: Terms::Same(0.7), ..Hamiltonian::ISING };
        let mut models = [model.clone()].into_iter().chain(model.with_hamiltonian(ising));
        models.try_fold(true, |held, model| {
            Ok(held && agree(&model, [by_recursion(&model, 2)?, by_enumeration(&model, 2)?]))
        })
    };
    assert_eq!(search(Models::trees(), 300, 0, in_both_conventions), Ok(None));
}

#[test]
fn elimination_and_enumeration_agree() {
    let both = |model: &Model| Ok(agree(model, [by_elimination(model)?, by_enumeration(model, 0)?]));
    for models in [Models::graphs(), Models::systems()] {
        assert_eq!(search(models.max_states(256), 300, 0, both), Ok(None));
    }
}

#[test]
fn elimination_and_recursion_agree_on_large_trees_however_cold() {
    for beta in [0.0, 1.0, 40.0, 700.0] {
        for boundary in ["mono", "random:1"] {
            let model = Model::tree(2, 6, 3, beta, boundary.parse().unwrap()).unwrap();
            assert!(
                agree(&model, [by_elimination(&model).unwrap(), by_recursion(&model, 0).unwrap()]),
                "{model}"
            );
        }
    }
}

#[test]
fn sparse_messages_give_what_full_ones_do() {
    let both = |model: &Model| {
        Ok(agree(model, [sparse::by_sparse_recursion(model, &Classes::new(model)?), by_recursion(model, 0)?]))
    };
    assert_eq!(search(Models::trees().max_states(256), 100, 0, both), Ok(None));
    for beta in [0.0, 3.0, 300.0] {
        assert_eq!(both(&Model::tree(3, 3, 30, beta, Boundary::Random(1)).unwrap()), Ok(true), "{beta}");
    }
}

#[test]
fn the_energy_of_a_tall_cold_tree_keeps_its_digits() {
    let energy =
        |boundary| solve(&Model::tree(2, 200, 3, 60.0, boundary).unwrap(), 0).unwrap().energy.to_f64();
    // Edges of a free tree are independent. Under `mono` each vertex but the root is a droplet with three edges.
    let (vertices, w) = (2f64.powi(201), (-60f64).exp());
    assert!((energy(Boundary::Free) / (vertices * 2.0 * w) - 1.0).abs() < 1e-12);
    assert!((energy(Boundary::Mono) / (4.0 * w * w + vertices * 6.0 * w.powi(3)) - 1.0).abs() < 1e-12);
}

/// ln Z of the Ising torus of side `side`, by Kaufman's formula.
fn kaufman(side: u32, beta: f64) -> f64 {
    let (n, twice) = (f64::from(side), 2.0 * beta);
    let gamma = |k: u32| match k {
        0 => twice + beta.tanh().ln(),
        k => (twice.cosh() / twice.tanh() - (std::f64::consts::PI * f64::from(k) / n).cos()).acosh(),
    };
    let product = |first, of: fn(f64) -> f64| {
        (0..side).map(|r| 2.0 * of(n / 2.0 * gamma(2 * r + first))).product::<f64>()
    };
    let four: f64 =
        [0, 1].into_iter().flat_map(|first| [product(first, f64::cosh), product(first, f64::sinh)]).sum();
    (four / 2.0).ln() + n * n / 2.0 * (2.0 * twice.sinh()).ln()
}

#[test]
fn a_torus_past_enumeration_matches_its_closed_form() {
    for (side, beta) in [(6, 0.3), (7, 0.6)] {
        let lattice: Lattice = format!("square:{side}").parse().unwrap();
        let torus = Model::new(2, Coupling::from_beta(beta).unwrap(), lattice).unwrap();
        let found = solve(&torus.with_hamiltonian(Hamiltonian::ISING).unwrap(), 0).unwrap();
        let slope = (kaufman(side, beta + 1e-5) - kaufman(side, beta - 1e-5)) / 2e-5;
        assert!((found.log_z.to_f64() - kaufman(side, beta)).abs() < 1e-11);
        assert!((found.energy.to_f64() + slope).abs() < 1e-6);
    }
}

#[test]
fn a_width_past_the_limit_is_refused() {
    let at = |graph: Graph| solve(&Model::new(2, Coupling::from_beta(1.0).unwrap(), graph).unwrap(), 0);
    for graph in [Graph::complete(40).unwrap(), "square:64".parse::<Lattice>().unwrap().into()] {
        assert!(matches!(at(graph), Err(Error::TooLarge(cause)) if cause.contains("width of at most 22")));
    }
}
