//! GVM of independent pairs.

use crate::claims::prelude::*;
use crate::error::ensure;
use crate::exact::Joint;

pub(super) static CLAIM: Claim = Claim {
    id: "gvm-product",
    result: "Theorem 1",
    statement: "The ε of a product of joint laws is the largest of their ε.",
    rests_on: &["gvm-spectral"],
    drawn: Some(|| with_pairs(Models::graphs().max_states(32), 2)),
    check: |case, _| check(case, &case.model),
    controls: &[("a product of laws with w off by one part in a million", |_| {
        check(&ising(1)?.into(), &nudged(&ising(1)?, 1_000_000)?)
    })],
    ..Claim::USUAL
};

fn check(case: &Case, multiplied: &Model) -> Result<Outcome> {
    within(&case.model, &Chain::Sw, 4096)?;
    let laws = |model: &Model| {
        pairs(case).iter().map(|[x, y]| Joint::of_spins(&model.potts()?, x, y)).collect::<Result<Vec<_>>>()
    };
    let factors = laws(&case.model)?;
    let size: f64 = factors.iter().map(|law| law.mass().len().max(law.mass()[0].len()) as f64).product();
    ensure!(size <= 64.0, TooLarge, "this claim takes a product of at most 64 values a side");
    let Some(product) = laws(multiplied)?.into_iter().reduce(|a, b| a.product(&b)) else {
        return Ok(Outcome::Vacuous);
    };
    let largest = largest_enclosed(factors.iter().map(Joint::gvm));
    assume!(factors.len() > 1 && !largest.is_zero());
    // A Kronecker product's eigenvalues are the products of its factors', all of which lie in [0, 1].
    let factorises = product.walk() == Kernel::in_parallel(factors.iter().map(Joint::walk));
    Ok(Outcome::equal(product.gvm(), largest, "ε is the largest of the factors'")
        .unless_refuted()
        .and(Outcome::identity(factorises, "the product's walk is the Kronecker product of the walks")))
}
