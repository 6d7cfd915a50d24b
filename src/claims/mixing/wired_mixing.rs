//! The wired tree is fast at every p.

use crate::analysis::{SampledRun, coupling_bound, settling_time};
use crate::claims::prelude::*;
use crate::error::ensure;
use crate::model::{CompleteTree, Coupling};
use crate::numeric::Natural;
use crate::sampler::{Start, coupling_time};

pub(super) static CLAIM: Claim = Claim {
    id: "wired-mixing",
    result: "The wired tree",
    statement: "Wired, at every p and whole q ≥ 2, `rc-sw` mixes in O(log n) steps and `rc-heat-bath` in O(n log n). The \
                rule: from a third of the height to the whole, the time over its scale at most doubles. For the heat bath \
                the time is a bound by monotone coupling, at half those heights. For `rc-sw` it is the steps until the \
                agreeing edges look typical, from the empty and the full start.",
    rests_on: &["edwards-sokal", "sampler-dynamics"],
    not_shown: "For `rc-sw` this watches one statistic settle, which bounds no mixing time.",
    listed: || {
        let tree = |(q, p)| {
            Ok(Model::new(q, Coupling::from_p(p)?, CompleteTree::new(2, 15, Boundary::Wired)?)?.into())
        };
        [(2, ratio(1, 2)), (2, ratio(4, 5)), (3, ratio(3, 5)), (3, ratio(9, 10))]
            .into_iter()
            .map(tree)
            .collect()
    },
    check: |case, chance| Ok(sw(&case.model, |_| 1, chance)?.and(heat_bath(&case.model, |_| 1, chance)?)),
    controls: &[
        ("`rc-sw` that moves only once in h² steps", |chance| {
            sw(&ising(12)?, |height| height * height, chance)
        }),
        ("a heat bath that moves only once in h² steps", |chance| {
            heat_bath(&ising(12)?, |height| height * height, chance)
        }),
    ],
    ..Claim::USUAL
};

/// Applies the rule to `scaled`, the time over its scale, on trees pinned all round.
fn at_most_doubles(
    model: &Model,
    what: &str,
    scaled: impl Fn(&dyn Fn(usize) -> Result<Model>, usize) -> Result<Option<f64>>,
) -> Result<Outcome> {
    let tree = branching(model)?;
    assume!(
        matches!(tree.boundary(), Boundary::Wired | Boundary::Mono)
            && tree.height() >= 12
            && model.spins().is_ok()
    );
    ensure!(
        tree.vertices() < Natural::from(1u32 << 24),
        TooLarge,
        "this claim samples at most 2^24 vertices"
    );
    let pinned = |height| model.with_shape(CompleteTree::new(tree.arity(), height, Boundary::Mono)?);
    Ok(match (scaled(&pinned, tree.height() / 3)?, scaled(&pinned, tree.height())?) {
        (Some(low), Some(high)) => {
            Outcome::measured(Evidence::Statistical, high, 2.0 * low, format_args!("{what} at most doubles"))
        }
        _ => Outcome::Undecided(format!("{what} was not reached")),
    })
}

fn sw(model: &Model, laziness: fn(usize) -> usize, chance: Chance) -> Result<Outcome> {
    at_most_doubles(model, "the settling time over h", |tree, height| {
        // Colouring the empty start gives uniform spins, and the full start equal ones.
        let mut slowest = Some(0);
        for (start, stream) in [(Start::Random, 0), (Start::Mono, 1)] {
            let mut run =
                SampledRun::new(&tree(height)?, start, chance.seed.child(2 * height as u64 + stream))?;
            slowest = slowest.zip(settling_time(|| run.after(1))).map(|(a, b)| a.max(b));
        }
        // One more step draws the edges.
        Ok(slowest.map(|steps| ((steps + 1) * laziness(height)) as f64 / height as f64))
    })
}

fn heat_bath(model: &Model, laziness: fn(usize) -> usize, chance: Chance) -> Result<Outcome> {
    at_most_doubles(model, "the coupling bound over m ln m", |tree, height| {
        let (tree, seed) = (tree(height / 2 + 1)?, chance.seed.named("coupling").child(height as u64));
        let m = Interval::from(&tree.edges()).upper().to_f64();
        let bound = coupling_bound(|seed| coupling_time(&tree, seed, 1 << 26), seed, chance.alpha.split(2))?;
        Ok(bound.map(|steps| steps as f64 * laziness(height) as f64 / (m * m.ln())))
    })
}
