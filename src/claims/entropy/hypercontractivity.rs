//! The first step of Theorem 2's proof: the rates.

use super::search::{doubles, fits_doubles, found_at_most, partition};
use crate::claims::prelude::*;
use crate::dense::vertex_joints;
use crate::numeric::{Channel, Contraction};

pub(super) static CLAIM: Claim = Claim {
    id: "hypercontractivity",
    result: "Theorem 2",
    statement: "Let X be the spin of a vertex, Y the spins ℓ or more levels under it, and r their rate up to t. Then \
                Ent E[f | X]/(1 + rt) + Ent E[f | Y]·t/(1 + t) ≤ Ent f. A search over all f finds no more, at t = ½, 4 and 32.",
    listed: || {
        let parts = [
            (2, 2, 2, 1.2, "repeat:0,1"),
            (2, 1, 2, 3.0, "mono"),
            (2, 1, 3, 2.0, "mono"),
            (3, 1, 2, 0.5, "free"),
        ];
        trees(&parts)
    },
    drawn: Some(|| with_ell(Models::trees().min_height(1).max_states(16))),
    check: |case, _| every(ells(case), |ell| check(&case.model, &case.model, ell)),
    controls: &[
        ("a free edge at β = 1.01, held to the rate of β = 1", |_| {
            check(
                &Model::tree(1, 1, 2, 1.01, Boundary::Free)?,
                &Model::tree(1, 1, 2, 1.0, Boundary::Free)?,
                1,
            )
        }),
        ("the boundary `repeat:0,1`, held to the rates of `mono`", |_| {
            check(
                &Model::tree(2, 1, 2, 3.0, Boundary::Repeat(vec![0, 1]))?,
                &Model::tree(2, 1, 2, 3.0, Boundary::Mono)?,
                1,
            )
        }),
    ],
    ..Claim::PAPER
};

/// The view that shows what `view` does with chance `weight`, and else nothing. It keeps that share of the entropy.
fn sometimes(view: &Channel, weight: f64) -> Channel {
    view.iter().map(|row| vec![(row[0].0 + 1, weight), (0, 1.0 - weight)]).collect()
}

fn check(model: &Model, held_to: &Model, ell: usize) -> Result<Outcome> {
    within(model, &Chain::Sw, 256)?;
    assume!(fits_doubles(model)?);
    let Some((_, rates)) = parts(held_to)?.rates().take(ell).last() else { return Ok(Outcome::Vacuous) };
    every(vertex_joints(&model.potts()?, ell)?, |law| {
        let (law, columns) = (doubles(&law.joint.mass().concat()), law.joint.mass()[0].len());
        let views = [
            partition((0..law.len()).map(|cell| cell / columns)),
            partition((0..law.len()).map(|cell| cell % columns)),
        ];
        every([0.5, 4.0, 32.0], |t: f64| {
            let r = rates.at(t.recip().into()).upper().to_f64();
            let weighted =
                vec![sometimes(&views[0], 1.0 / (1.0 + r * t)), sometimes(&views[1], t / (1.0 + t))];
            let found = Contraction::new(law.clone(), weighted).search(Vec::new()).0;
            Ok(found_at_most(
                found,
                1.0,
                format_args!("the rate across {ell} levels is {r:.6} up to t = {t}"),
            ))
        })
    })
}
