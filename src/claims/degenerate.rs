//! Every claim on degenerate models. None of them is a counterexample, so a refutation is a false one.

use proptest::prelude::*;

use super::outcome::Outcome;
use super::{Claim, Effort, Verdict};
use crate::model::{Boundary, Case, Coupling, Graph, Model, Models, search};
use crate::{Error, Result, parallel};

fn graph(q: usize, beta: f64, n: usize, edges: &[[usize; 2]], pins: &[(usize, usize)]) -> Result<Model> {
    Model::new(q, Coupling::from_beta(beta)?, Graph::new(n, edges.to_vec(), pins)?)
}

/// What a claim that is true gets wrong on `model`, if anything.
fn fault(claim: &Claim, model: &Model) -> Option<String> {
    let cause = match claim.try_case(&Case::from(model.clone()), &Effort::default()) {
        Ok(Outcome::Refuted { reason, .. } | Outcome::Undefined(reason)) => reason,
        Ok(Outcome::Holds { margin, .. }) if margin.is_nan() => "the margin is NaN".into(),
        Ok(_) | Err(Error::TooLarge(_)) => return None,
        Err(error) => error.to_string(),
    };
    Some(format!("{} on {model}: {cause}", claim.id))
}

fn faults(model: &Model) -> Vec<String> {
    let claims: Vec<_> = super::all().filter(|claim| claim.expected == Verdict::Holds).collect();
    parallel::map(claims.iter(), |claim| fault(claim, model)).into_iter().flatten().collect()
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
fn no_claim_is_refuted_on_very_cold_wide_or_tall_trees() {
    for (d, h, beta) in
        [(2, 1, 80.0), (2, 1, 400.0), (8, 0, 27.0), (20000, 0, 1.2), (2, 32, 1.1), (2, 15, 1.5)]
    {
        assert_eq!(faults(&Model::tree(d, h, 2, beta, Boundary::Mono).unwrap()), [""; 0]);
    }
}

#[test]
fn no_claim_about_all_heights_is_refuted_on_random_tall_trees() {
    let patterns = prop::collection::vec(0..2usize, 1..5).prop_map(Boundary::Repeat);
    let boundaries = prop_oneof![Just(Boundary::Mono), Just(Boundary::Free), patterns];
    let trees = (2..4usize, 24..33usize, 2..4usize, prop_oneof![0.0..1.4, 1.0..9.0], boundaries);
    let Effort { cases, seed, .. } = Effort::from_env().unwrap();
    let is_sound = |(d, height, q, beta, boundary): &(usize, usize, usize, f64, Boundary)| {
        let model = Model::tree(*d, *height, *q, *beta, boundary.clone())?;
        let ids = ["tiled-gap", "subtree-gap", "even-odd-entropy", "entropy-decay", "spatial-mixing"];
        Ok(ids.iter().all(|id| fault(super::find(id).unwrap(), &model).is_none()))
    };
    assert_eq!(search(trees, cases.div_ceil(10), seed, is_sound), Ok(None));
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

#[test]
fn on_a_general_system_only_the_foundations_speak_and_none_is_refuted() {
    let Effort { cases, seed, .. } = Effort::from_env().unwrap();
    let general = Models::systems().max_states(9).prop_filter("the paper's", |model| model.format() > 1);
    let is_sound = |model: &Model| {
        let mut others = super::CHAPTERS[1..].iter().flat_map(|chapter| chapter.1);
        let is_silent = |claim: &&Claim| {
            claim.try_case(&model.clone().into(), &Effort::default()) == Ok(Outcome::Vacuous)
        };
        Ok(others.all(is_silent) && faults(model).is_empty())
    };
    let smallest = search(general, cases.div_ceil(4), seed, is_sound).unwrap();
    assert_eq!(smallest.as_ref().map(|model| (model, faults(model))), None);
}
