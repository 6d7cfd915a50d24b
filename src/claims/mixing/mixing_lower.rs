//! Theorem 3: SW needs log n steps.

use crate::analysis::SampledRun;
use crate::claims::prelude::*;
use crate::error::ensure;
use crate::numeric::Natural;
use crate::sampler::Start;

pub(super) static CLAIM: Claim = Claim {
    id: "mixing-lower",
    result: "Theorem 3",
    statement: "From an all-equal start, the count of agreeing edges or of spin 0 tells step t from μ up to a t that grows linearly \
                in h. The rule, over three heights a third apart: each adds a step, and the second rise is at least a \
                quarter of the first.",
    rests_on: &["sampler-dynamics"],
    not_shown: "A ladder shows growth only where a step remembers enough: p(1 − 1/q) ≥ 0.3 and β ≤ 1.5.",
    listed: || {
        let trees = [
            (2, 20, 2, 1.1, Boundary::Mono),
            (2, 20, 2, 1.2, Boundary::Random(1)),
            (2, 20, 3, 1.5, Boundary::Free),
        ];
        trees
            .into_iter()
            .map(|(d, h, q, beta, boundary)| Ok(Model::tree(d, h, q, beta, boundary)?.into()))
            .collect()
    },
    check: |case, chance| check(&case.model, Start::Mono, chance),
    controls: &[("a sampler that is mixed at once", |chance| check(&ising(15)?, Start::Gibbs, chance))],
    ..Claim::USUAL
};

fn check(model: &Model, start: Start, chance: Chance) -> Result<Outcome> {
    let (tree, coupling) = (branching(model)?, model.coupling());
    let memory = coupling.p::<f64>() * (1.0 - 1.0 / model.spins()? as f64);
    assume!(!tree.is_wired() && memory >= 0.3 && coupling.beta() <= 1.5 + 1e-9 && tree.height() >= 15);
    ensure!(
        tree.vertices() < Natural::from(1u32 << 26),
        TooLarge,
        "this claim samples at most 2^26 vertices"
    );
    let told = |thirds: usize| {
        let height = tree.height() - thirds * (tree.height() / 3);
        let run = SampledRun::new(&at_height(model, height)?, start, chance.seed.child(thirds as u64))?;
        Ok::<_, crate::Error>(run.told_apart(chance.alpha.split(3)) as f64)
    };
    let (low, middle, high) = (told(2)?, told(1)?, told(0)?);
    let rule = |small, large, what| {
        Outcome::measured(
            Evidence::Statistical,
            small,
            large,
            format_args!("{what}, in {low}, {middle}, {high}"),
        )
    };
    let grows = rule(1.0, middle - low, "the first rung adds a step")
        .and(rule(1.0, high - middle, "the second rung adds a step"))
        .and(rule((middle - low) / 4.0, high - middle, "the second rise is a quarter of the first"));
    // In this domain the first step of a tall tree is far from μ by dozens of deviations.
    Ok(rule(1.0, high, "the first step is told from μ").and(grows.unless_loose()))
}
