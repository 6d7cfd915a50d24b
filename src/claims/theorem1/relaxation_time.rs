//! Theorem 1, run with numbers, against the gap itself.

use super::sw_vs_blocks::{gamma, pinned_tiles};
use crate::analysis::{Proof, sw_from_below};
use crate::claims::prelude::*;
use crate::tree::Classes;
use crate::tree::compressed::{self, Effort};

/// States up to which a tree is tiny, and its gap comes from the dense kernel.
const STATES: usize = 512;
/// A bracket need only be narrower than the room that the proof leaves.
const EFFORT: Effort = Effort { ratio: 1.08, seconds: 30.0, refining: 0.0, polishing: 0.0 };

pub(super) static CLAIM: Claim = Claim {
    id: "relaxation-time",
    result: "Theorem 1",
    statement: "If ℓ ≤ h and δ = 1 − 2(ℓ+1)·VM(ℓ) is positive, gap(`sw`) ≥ γδ/(2(ℓ+1)), where γ is that of the tiled \
                blocks. On tall trees the gap comes from the compressed kernel.",
    rests_on: &["vm-pvm", "tiled-gap", "sw-vs-blocks"],
    proves: "For every d and q with d·tanh²(β/2) < 1, under every boundary.",
    shows: "On tall trees the gap, certified from both sides, lies above the bound of the paper's proof.",
    not_shown: "Every d and q at once under a cold `mono`; `swtree prove` takes the d and q of your choice.",
    listed: || {
        trees(&[
            (2, 96, 2, 1.2, "mono"),
            (2, 48, 2, 0.6, "mono"),
            (2, 48, 2, 2.5, "mono"),
            (2, 32, 3, 0.9, "mono"),
            (3, 32, 2, 0.4, "mono"),
            (2, 48, 2, 0.9, "repeat:0,1"),
            (2, 7, 2, 0.7, "random:1"),
        ])
    },
    deep: || {
        trees(&[
            (2, 800, 2, 1.2, "mono"),
            (2, 200, 3, 2.0, "mono"),
            (2, 200, 2, 1.0, "repeat:0,0,1"),
            (2, 10, 2, 1.0, "random:2"),
        ])
    },
    drawn: Some(|| {
        let tall = complete((Just(2), 24..40usize, Just(2), betas(0.05, 4.0), Just(Boundary::Mono)));
        let mixed = complete((Just(2), 3..6usize, 2..4usize, betas(0.05, 1.0), boundaries()));
        prop_oneof![40 => plain(Models::trees().min_height(1)), 1 => tall, 2 => mixed].boxed()
    }),
    check: |case, _| check(&case.model),
    controls: &[
        ("the boundary `repeat:0,1` at β = 2.5, past Kesten-Stigum, held to the bound of β = 0.9", |_| {
            let model = Model::tree(2, 16, 2, 2.5, Boundary::Repeat(vec![0, 1]))?;
            proof(&model.with_beta(0.9)?)?
                .map_or(Ok(Outcome::Vacuous), |proof| compare(&model, &Chain::Sw, 1.0, &proof))
        }),
        ("Glauber in place of SW", |_| on_a_warm_tree(&Chain::GLAUBER, 1.0)),
        ("the bound, raised just past a tree of height 2", |_| {
            just_past(|factor| on_a_warm_tree(&Chain::Sw, factor))
        }),
    ],
    ..Claim::PAPER
};

/// The paper's proof at its best ℓ. With ℓ > h the tile is the whole tree, and the proof says nothing.
fn proof(model: &Model) -> Result<Option<Proof>> {
    let classes = Classes::new(model)?;
    Ok(sw_from_below(&classes)?.ok().filter(|proof| proof.ell <= classes.height()))
}

/// The gap by a route that owes nothing to the paper's proof.
fn true_gap(model: &Model, chain: &Chain) -> Result<Interval> {
    if *chain != Chain::Sw || within(model, chain, STATES).is_ok() {
        return gap_of(model, chain);
    }
    compressed::bracket_of(model, EFFORT)
}

/// That `factor` times the bound of `proof` is at most the gap of `chain`.
fn compare(model: &Model, chain: &Chain, factor: f64, proof: &Proof) -> Result<Outcome> {
    let bound = Interval::from(proof.bound()) * Interval::from(factor);
    Ok(Outcome::at_most(bound, true_gap(model, chain)?, format!("the proof's bound ≤ gap({chain})")))
}

fn on_a_warm_tree(chain: &Chain, factor: f64) -> Result<Outcome> {
    let model = Model::tree(2, 2, 2, 0.1, Boundary::Mono)?;
    proof(&model)?.map_or(Ok(Outcome::Vacuous), |proof| compare(&model, chain, factor, &proof))
}

fn check(model: &Model) -> Result<Outcome> {
    assume!(!model.coupling().is_zero());
    let Some(found) = proof(model)? else { return Ok(Outcome::Vacuous) };
    let is_under = compare(model, &Chain::Sw, 1.0, &found)?;
    if within(model, &Chain::Sw, STATES).is_ok() {
        let tiles = pinned_tiles(model, &Blocks::Tiled(found.ell).list(&*model.graph()?)?)?;
        let gamma = Outcome::at_most(found.gamma.into(), gamma(&tiles)?, "the γ used ≤ γ by brute force");
        return Ok(is_under.and(gamma.unless_refuted()).aside());
    }
    Ok(is_under)
}
