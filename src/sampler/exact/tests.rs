//! The exact sampler against enumeration.

use super::*;
use crate::model::{Coupling, Graph, Hamiltonian, Lattice, Models, Terms, search};
use crate::numeric::{Rational, Wide, sum};
use crate::random::outcomes;
use crate::sampler::testing::on_threads;
use crate::stats::{Alpha, multinomial};

pub(super) fn lattice(name: &str, q: usize, beta: f64) -> Model {
    let lattice: Lattice = name.trim_start_matches("open ").parse().unwrap();
    Model::new(q, Coupling::from_beta(beta).unwrap(), lattice.periodic(!name.starts_with("open"))).unwrap()
}

pub(super) fn with(model: Model, coupling: f64, field: f64) -> Model {
    let (couplings, fields) = (Terms::Same(coupling), Terms::Same(field));
    model.with_hamiltonian(Hamiltonian { ising: false, couplings, fields }).unwrap()
}

/// Whether a test at a share of the false-alarm budget tells `samples` from the Gibbs law.
pub(super) fn is_rejected(model: &Model, samples: &[Vec<Spin>]) -> bool {
    let potts = model.potts().unwrap();
    let law: Vec<_> = potts.law::<Wide>().unwrap().into_iter().map(Wide::to_f64).collect();
    let mut counts = vec![0; law.len()];
    samples.iter().for_each(|spins| counts[potts.index(spins)] += 1);
    let keeps_pins = |spins: &Vec<Spin>| potts.state(potts.index(spins)) == *spins;
    !samples.iter().all(keeps_pins)
        || Alpha::RUN.split(1000).rejects(multinomial::standing(&counts, &law).ln_tail)
}

#[test]
fn elimination_draws_the_gibbs_law_exactly() {
    let is_gibbs = |model: &Model| {
        let (potts, plan) = (model.potts()?, Elimination::new(model)?);
        let z = sum(plan.sums::<Rational>(&potts)?);
        let conditionals = Conditionals::<Rational>::rounded_by(plan, |x| x)?;
        let drawn = outcomes(|source| conditionals.draw(source))?;
        Ok(z == sum(potts.weights()?) && drawn.into_iter().eq(potts.states()?.zip(potts.law()?)))
    };
    for models in [Models::graphs(), Models::systems()] {
        assert_eq!(search(models, 60, 0, is_gibbs), Ok(None));
    }
}

#[test]
fn large_tables_sum_as_enumeration_does_on_any_threads() {
    // Its first table is split among threads.
    let graph = Model::new(2, Coupling::from_beta(0.3).unwrap(), Graph::complete(15).unwrap()).unwrap();
    let couplings = Terms::Each((0..105).map(|edge| f64::from(edge % 11) / 5.0 - 1.0).collect());
    let model =
        graph.with_hamiltonian(Hamiltonian { couplings, fields: Terms::Same(0.2), ising: true }).unwrap();
    let (potts, plan) = (model.potts().unwrap(), Elimination::new(&model).unwrap());
    let [one, three] = [1, 3].map(|threads| on_threads(threads, || plan.sums::<f64>(&potts).unwrap()));
    let weights = potts.weights::<f64>().unwrap();
    for (found, half) in one.iter().zip(weights.chunks(1 << 14)) {
        assert!((found / half.iter().sum::<f64>() - 1.0).abs() < 1e-11);
    }
    assert_eq!(one, three);
}

#[test]
fn orders_cost_no_more_than_a_transfer_matrix() {
    for (name, width) in [
        ("chain:500", 2),
        ("square:8", 16),
        ("open square:12", 12),
        ("open square:40x5", 5),
        ("square:3x40", 7),
        ("open cubic:3x20x3", 9),
        ("open triangular:9", 10),
    ] {
        let model = lattice(name, 2, 1.0);
        let each = |model: &Model| {
            Elimination::new(model).unwrap().terms() / model.graph().unwrap().vertices() as f64
        };
        assert!(each(&model) <= f64::from(2 << width), "{name}");
        // The same graph with its vertices shuffled, as an edge list may have them.
        let (graph, n) = (model.graph().unwrap(), model.graph().unwrap().vertices());
        let edges = graph.edges().iter().map(|ends| ends.map(|u| (u * 77 + n / 3) % n)).collect();
        let shuffled = model.with_shape(Graph::new(n, edges, &[]).unwrap()).unwrap();
        assert!(each(&shuffled) <= f64::from(4 << width), "{name}, shuffled");
    }
}

#[test]
fn every_method_follows_the_law_in_doubles() {
    let (wired, mixed) = ("wired".parse().unwrap(), "2,0,1,1".parse().unwrap());
    let cases = [
        (Model::tree(2, 1, 2, 0.8, wired).unwrap(), ExactMethod::Recursion),
        (Model::tree(2, 1, 3, 0.8, mixed).unwrap(), ExactMethod::Recursion),
        (with(lattice("square:2", 3, 0.5), -1.0, 0.6), ExactMethod::Elimination),
    ];
    for (model, method) in cases {
        let sampler = ExactSampler::new(&model).unwrap();
        assert_eq!(sampler.method(), method);
        let samples = sampler.samples(20_000, 0);
        assert!(!is_rejected(&model, &samples), "{model}");
        assert!(is_rejected(&model.with_beta(1.2 * model.beta()).unwrap(), &samples), "{model}");
    }
}

#[test]
fn the_cold_neither_overflows_nor_underflows() {
    // Every state of the triangular antiferromagnet breaks a third of the edges or more, so each weighs e^(−11200).
    let frustrated = with(lattice("triangular:4", 2, 700.0), -1.0, 0.0);
    let graph = frustrated.graph().unwrap();
    let samples = ExactSampler::new(&frustrated).unwrap().samples(50, 0);
    assert!(
        samples.iter().all(|spins| graph.agreeing(spins) == 16) && samples.iter().any(|x| *x != samples[0])
    );
    for model in [lattice("square:6", 3, 745.0), with(lattice("square:6", 2, 700.0), 1.0, 1.0)] {
        let spins = ExactSampler::by(&model, ExactMethod::FromThePast).unwrap().samples(1, 0).remove(0);
        assert_eq!(spins, [spins[0]; 36]);
    }
}

#[test]
fn samples_do_not_depend_on_threads() {
    let draw = || ExactSampler::new(&lattice("square:12", 2, 0.88)).unwrap().samples(4, 7);
    assert_eq!(on_threads(1, draw), on_threads(3, draw));
}

#[test]
fn a_wide_cold_frustrated_model_is_refused() {
    let refusal = ExactSampler::new(&with(lattice("triangular:30", 2, 3.0), -1.0, 0.0)).unwrap_err();
    assert!(
        matches!(&refusal, Error::TooLarge(cause) if cause.contains("width") && cause.contains("conflict"))
    );
    let hot = ExactSampler::new(&with(lattice("triangular:30", 2, 0.2), -1.0, 0.0));
    assert_eq!(hot.map(|sampler| sampler.method()), Ok(ExactMethod::FromThePast));
}
