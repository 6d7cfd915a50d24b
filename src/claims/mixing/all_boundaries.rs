//! The percolation bound on VM, against the boundaries that come nearest to it.

use crate::analysis::worst_boundary;
use crate::claims::prelude::*;
use crate::model::Coupling;
use crate::tree::{Classes, Percolation, variance_mixing};

/// Boundaries tried in a case.
const TRIES: usize = 40;

pub(super) static CLAIM: Claim = Claim {
    id: "all-boundaries",
    result: "Theorem 4",
    statement: "Under every boundary, for every q and at every height, VM(ℓ) is at most the chance that percolation \
                at η = tanh²(β/2) reaches depth ℓ. A case is the boundary with the largest VM among 40 that a search \
                tries: all of them on the smallest trees, and otherwise the short patterns and a climb from the best.",
    listed: || {
        cases(&[
            (2, 2, 2, 1.2, 1),
            (2, 2, 2, 1.2, 2),
            (2, 8, 2, 0.3, 3),
            (2, 20, 3, 1.76, 2),
            (4, 6, 3, 1.05, 1),
        ])
    },
    deep: || {
        cases(&[
            (2, 40, 3, 1.76, 3),
            (2, 8, 2, 1.7, 4),
            (3, 8, 3, 1.3, 2),
            (6, 6, 5, 0.85, 1),
            (2, 100, 8, 2.5, 1),
        ])
    },
    drawn: Some(|| {
        let shapes = prop_oneof![(Just(2), 1..3usize), (3..5usize, Just(1))];
        let case = |((d, ell), more, q, beta)| cases(&[(d, ell + more, q, beta, ell)]).ok()?.pop();
        (shapes, 0..4usize, 2..5usize, betas(0.05, 3.0)).prop_filter_map("no such tree", case).boxed()
    }),
    check: |case, chance| {
        let percolation = Percolation::any_boundary(branching(&case.model)?.arity(), case.model.coupling());
        check(case, percolation, chance)
    },
    controls: &[
        ("the free tree's η, which pinned boundaries exceed", |chance| {
            let model = Model::tree(4, 3, 8, 1.5, Boundary::Mono)?;
            let percolation = Percolation::free(4, 8, model.coupling());
            check(&Case { ell: Some(1), ..model.into() }, percolation, chance)
        }),
        ("a tree at β = 0.51, held to the percolation of β = 0.5", |chance| {
            let model = Model::tree(2, 4, 2, 0.51, Boundary::Mono)?;
            let percolation = Percolation::any_boundary(2, &Coupling::from_beta(0.5)?);
            check(&Case { ell: Some(2), ..model.into() }, percolation, chance)
        }),
    ],
    ..Claim::PAPER
};

/// Each d, h, q and β with its ℓ. The search replaces the boundary.
fn cases(listed: &[(usize, usize, usize, f64, usize)]) -> Result<Vec<Case>> {
    let case = |&(d, h, q, beta, ell)| {
        Ok(Case { ell: Some(ell), ..Model::tree(d, h, q, beta, Boundary::Repeat(vec![0, 1]))?.into() })
    };
    listed.iter().map(case).collect()
}

fn check(case: &Case, percolation: Percolation, chance: Chance) -> Result<Outcome> {
    assume!(!case.model.coupling().is_zero());
    let ell = case.ell.unwrap_or(1);
    assume!(ell <= branching(&case.model)?.height());
    let vm = |model: &Model| variance_mixing(&Classes::new(model)?, ell, 20.0);
    let worst = worst_boundary(&case.model, TRIES, chance.seed, |model| Ok(vm(model)?.upper()))?;
    let what = format!("VM({ell}) is under the percolation bound on {}", worst.model);
    Ok(Outcome::at_most(vm(&worst.model)?, percolation.reach(ell), what))
}
