//! Theorem 6 at three spins and one p.

use crate::analysis::FixedP;
use crate::claims::prelude::*;
use crate::model::Coupling;

pub(super) static CLAIM: Claim = Claim {
    id: "slow-at-fixed-p",
    result: "Theorem 6",
    statement: "At q = 3 and p = ¾, paths of L edges imitate the complete graph on N ≈ 2^L·(4/3)·ln 2 vertices at its critical \
                coupling. With Φ the conductance of `largest-cluster` at c = N/4, gap(`rc-sw`) ≤ K·Lm·Φ. At L = 14 that is \
                under 1/50,000, where the wholly wired tree has a gap of at least 1/6.",
    rests_on: &["largest-cluster", "slow-transfer", "sw-vs-single-bond", "heat-bath-vs-single-bond"],
    proves: "At q = 3 and p = ¾, a wiring of the binary tree of height 61 brings the gap of `rc-sw` under 1/50,000.",
    listed: || Ok(vec![case(7)?]),
    deep: || Ok(vec![case(8)?]),
    check: |case, _| {
        assume!(case.ell >= Some(7) && case.model == self::case(7)?.model);
        check(case, 1.0)
    },
    subject: |_| None,
    controls: &[("a graph of a quarter of the size, which has one phase", |_| check(&case(7)?, 0.25))],
    ..Claim::PAPER
};

/// The model gives q and p, and ℓ is the length of a leg.
fn case(leg: usize) -> Result<Case> {
    let model = Model::tree(2, 0, 3, 1.0, Boundary::Wired)?.uniform_at(Coupling::from_p(ratio(3, 4))?);
    Ok(Case { ell: Some(leg), ..model.into() })
}

fn check(case: &Case, share: f64) -> Result<Outcome> {
    let FixedP { vertices, height, gap } =
        FixedP::new(3, case.model.coupling(), case.ell.unwrap_or(1), share)?;
    let what =
        format!("the bound on gap(rc-sw) from {vertices} vertices, at height {height}, is under 1/50,000");
    let is_as_told =
        Outcome::identity(case.ell != Some(7) || height == 61, "the height is 61").unless_refuted();
    Ok(Outcome::at_most(gap, Interval::from(&ratio(1, 50_000)), what).and(is_as_told))
}
