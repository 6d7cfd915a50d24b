//! Entropy mixing, for a whole level at once.

use super::search::{fits_doubles, found_at_most, is_negligible, unless_lopsided};
use crate::claims::prelude::*;
use crate::dense::level_joints;

pub(super) static CLAIM: Claim = Claim {
    id: "em-parallel",
    result: "Theorem 2",
    statement: "Parallel EM(ℓ) = EM(ℓ): a search over functions of a whole level's far spins finds what the best \
                single vertex gives, and no more than a thousandth above it.",
    listed: || Ok(vec![two_legs()?, ising(2)?.into()]),
    drawn: Some(|| with_ell(Models::trees().min_height(2))),
    check: |case, _| {
        unless_lopsided(&case.model, every(ells(case), |ell| check(&case.model, &case.model, ell))?)
    },
    controls: &[("a level at β larger by one part in a hundred", |_| {
        check(&ising(2)?, &Model::tree(2, 2, 2, 1.212, Boundary::Mono)?, 1)
    })],
    ..Claim::PAPER
};

fn check(for_vertices: &Model, for_levels: &Model, ell: usize) -> Result<Outcome> {
    within(for_levels, &Chain::Sw, 256)?;
    assume!(fits_doubles(for_levels)?);
    let levels = level_joints(&for_levels.potts()?, ell)?;
    every(levels.iter().filter(|level| level.top.len() > 1), |level| {
        // Each vertex's best function, as a function of the whole level's far spins.
        let (values, mut stride, mut single, mut hints) =
            (level.joint.mass()[0].len(), 1, 0.0f64, Vec::new());
        let factors = level.by_vertex(&for_vertices.potts()?)?;
        for (found, g) in factors.iter().rev().map(|law| law.entropy_kept(Vec::new())) {
            hints.push((0..values).map(|y| g[y / stride % g.len()]).collect());
            (stride, single) = (stride * g.len(), largest([single, found]));
        }
        assume!(!is_negligible(single));
        let parallel = level.joint.entropy_kept(hints).0;
        let outcome = found_at_most(single, parallel, "EM ≤ parallel EM");
        Ok(aside_unless_product(
            outcome.and(found_at_most(parallel, 1.001 * single, "parallel EM ≤ EM")),
            &factors,
        ))
    })
}
