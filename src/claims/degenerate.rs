//! Every claim on degenerate models. None of them is a counterexample, so a refutation is a false one.

use proptest::prelude::*;
use rayon::prelude::*;

use super::outcome::Outcome;
use super::{Effort, Verdict};
use crate::model::{Boundary, Case, Coupling, Graph, Model, search};
use crate::{Error, Result};

fn graph(q: usize, beta: f64, n: usize, edges: &[[usize; 2]], pins: &[(usize, usize)]) -> Result<Model> {
    Model::new(q, Coupling::from_beta(beta)?, Graph::new(n, edges.to_vec(), pins)?)
}

/// What each claim that is expected to hold gets wrong on `model`.
fn faults(model: &Model) -> Vec<String> {
    let claims: Vec<_> = super::all().filter(|claim| claim.expected == Verdict::Holds).collect();
    let fault = |claim: &&super::Claim| match claim.try_case(&Case::from(model.clone()), &Effort::default()) {
        Ok(Outcome::Refuted { reason, .. } | Outcome::Undefined(reason)) => Some(reason),
        Ok(Outcome::Holds { margin, .. }) if margin.is_nan() => Some("the margin is NaN".into()),
        Ok(_) | Err(Error::TooLarge(_)) => None,
        Err(error) => Some(error.to_string()),
    };
    claims
        .par_iter()
        .filter_map(|claim| Some(format!("{} on {model}: {}", claim.id, fault(claim)?)))
        .collect()
}

#[test]
fn entropy_decay_is_vacuous_where_one_step_forgets_all() {
    let claim = super::find("entropy-decay").unwrap();
    for q in 2..8 {
        let models = [
            graph(q, 1.0, 1, &[[0, 0]], &[]),
            graph(q, 1.0, 3, &[[1, 2]], &[(1, 0), (2, 0)]),
            graph(q, 1e-12, 2, &[[0, 1]], &[]),
            graph(q, 0.0, 2, &[[0, 1]], &[]),
        ];
        for model in models.map(Result::unwrap) {
            assert_eq!(claim.try_case(&model.into(), &Effort::default()), Ok(Outcome::Vacuous));
        }
    }
}

#[test]
fn no_claim_is_refuted_on_each_kind_of_degenerate_model() {
    let mut found = Vec::new();
    for (q, beta) in [2, 3, 5].into_iter().flat_map(|q| [0.0, 1e-9, 1.0].map(|beta| (q, beta))) {
        let models = [
            graph(q, beta, 1, &[], &[]),
            graph(q, beta, 2, &[], &[]),
            graph(q, beta, 1, &[[0, 0]], &[]),
            graph(q, beta, 1, &[[0, 0]; 3], &[]),
            graph(q, beta, 2, &[[0, 1]; 2], &[]),
            graph(q, beta, 2, &[[0, 1], [1, 1]], &[]),
            graph(q, beta, 2, &[[0, 1]; 3], &[(1, 1)]),
            graph(q, beta, 3, &[[1, 2]], &[(1, 0), (2, 1)]),
            Model::tree(1, 0, q, beta, Boundary::Free),
            Model::tree(2, 0, q, beta, Boundary::Wired),
            Model::tree(2, 0, q, beta, Boundary::Spins(vec![0, 1])),
            Model::tree(1, 1, q, beta, Boundary::Mono),
        ];
        found.extend(models.iter().flat_map(|model| faults(model.as_ref().unwrap())));
    }
    for boundary in [Boundary::Free, Boundary::Mono] {
        for beta in [0.0, 1e-9] {
            found.extend(faults(&Model::tree(2, 32, 2, beta, boundary.clone()).unwrap()));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn no_claim_is_refuted_on_random_degenerate_models() {
    // With so few vertices, most draws have a loop, a parallel edge or an isolated vertex.
    let edges = prop::collection::vec([0..4usize, 0..4], 0..4);
    let betas = prop::sample::select(vec![0.0, 1e-12, 1e-6, 0.003, 0.3, 1.0, 4.0, 25.0]);
    let parts = (1..4usize, prop::collection::vec(0..6usize, 0..3), 2..7usize, betas, edges);
    let models = parts.prop_filter_map("too many states", |(free, pins, q, beta, edges)| {
        let n = free + pins.len();
        let edges: Vec<_> = edges.into_iter().map(|ends| ends.map(|end| end % n)).collect();
        let pins: Vec<_> = (free..).zip(pins.into_iter().map(|spin| spin % q)).collect();
        graph(q, beta, n, &edges, &pins).ok().filter(|model| model.spin_states() <= Some(16))
    });
    let Effort { cases, seed, .. } = Effort::from_env().unwrap();
    let smallest = search(models, cases, seed, |model| Ok(faults(model).is_empty())).unwrap();
    assert_eq!(smallest.as_ref().map(faults), None);
}
