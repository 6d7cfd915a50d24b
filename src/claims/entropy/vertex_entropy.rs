//! The fourth step: the edges that SW keeps hide a share of a vertex's entropy.

use proptest::collection::vec;

use super::search::{doubles, fits_doubles, found_at_most};
use crate::claims::foundations::edwards_sokal::joint;
use crate::claims::prelude::*;
use crate::error::ensure;
use crate::model::{Coupling, Graph};
use crate::numeric::Contraction;

pub(super) static CLAIM: Claim = Claim {
    id: "vertex-entropy",
    result: "Theorem 2",
    statement: "For one vertex among pinned neighbours, E Ent(f | the kept edges) ≥ γ₁·Ent f. A search over all f finds no less.",
    rests_on: &["edwards-sokal"],
    drawn: Some(|| {
        let star = |(q, beta, pins): (usize, f64, Vec<usize>)| {
            star(q, beta, &Vec::from_iter(pins.iter().map(|pin| pin % q))).ok()
        };
        plain((2..6usize, betas(0.05, 3.0), vec(0..60usize, 1..6)).prop_filter_map("no such vertex", star))
    }),
    check: |case, _| check(&case.model, 1.0),
    controls: &[("γ₁, raised by one part in ten thousand", |_| check(&star(2, 0.6, &[0; 3])?, 1.0001))],
    ..Claim::PAPER
};

fn star(q: usize, beta: f64, pins: &[usize]) -> Result<Model> {
    let (edges, pins) =
        ((1..=pins.len()).map(|pin| [0, pin]), Vec::from_iter((1..).zip(pins.iter().copied())));
    Model::new(q, Coupling::from_beta(beta)?, Graph::new(pins.len() + 1, edges.collect(), &pins)?)
}

fn check(model: &Model, factor: f64) -> Result<Outcome> {
    assume!(model.height() == Some(0));
    within(model, &Chain::Sw, 64)?;
    ensure!(model.edges() <= 8u8.into(), TooLarge, "this claim takes at most 8 edges");
    assume!(fits_doubles(model)?);
    let joint = joint(&model.potts()?)?;
    let law = joint.marginal();
    let given = |(row, mass): (&Vec<Rational>, &Rational)| {
        doubles(&Vec::from_iter(row.iter().map(|cell| cell / mass))).into_iter().enumerate().collect()
    };
    let kept = joint.mass().iter().zip(&law).map(given).collect();
    let shown = Contraction::new(doubles(&law), vec![kept]).search(Vec::new()).0;
    Ok(found_at_most(parts(model)?.vertex().to_f64() * factor, 1.0 - shown, "the kept edges hide γ₁"))
}
