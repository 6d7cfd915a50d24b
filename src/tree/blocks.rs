//! The gaps of the tiled and the subtree blocks from above, by a sum f of per-level counts of spins.
//!
//! Redrawing a set of levels has the Dirichlet form E Var(f | the other levels). That is at most Var(f − g) for any
//! g of those other levels, and a regression on their counts finds a good g. Doubles find f and g, and enclosures
//! evaluate them.

use nalgebra::{DMatrix, DVector};

use super::Classes;
use super::enclosed::{Moment, precisions};
use super::variational::Counts;
use crate::error::ensure;
use crate::model::Blocks;
use crate::numeric::{Interval, Weight, Wide, least_ratio};
use crate::{Error, Result, parallel};

/// The most levels of a tile. Each costs a pass over the tree.
const DEEPEST: usize = 16;
/// What is added to each variance, as a share of it, so that counts that all but repeat each other can be regressed on.
const RIDGE: f64 = 1e-12;

/// The map from the coefficients of f to those of f − g, for the best g among the counts that are `known`.
fn residual(covariance: &DMatrix<f64>, known: &[usize]) -> DMatrix<f64> {
    let mut among = covariance.select_rows(known).select_columns(known);
    (0..known.len()).for_each(|i| among[(i, i)] = among[(i, i)] * (1.0 + RIDGE) + f64::MIN_POSITIVE);
    let mut map = DMatrix::identity(covariance.nrows(), covariance.nrows());
    if let Some(fit) = among.cholesky().map(|factor| factor.solve(&covariance.select_rows(known))) {
        known.iter().zip(fit.row_iter()).for_each(|(&at, row)| map.set_row(at, &(map.row(at) - row)));
    }
    map
}

/// An upper bound on the gap of the block dynamics times the number of its blocks: ℓ + 1, or n.
pub(crate) fn block_gap_from_above(classes: &Classes, blocks: &Blocks) -> Result<Wide> {
    let ell =
        blocks.ell().ok_or_else(|| Error::Unsupported("there are no bounds for listed blocks".into()))?;
    ensure!(ell <= DEEPEST, TooLarge, "test functions take tiles of at most {DEEPEST} levels");
    precisions(classes, 0)?;
    let counts = Counts::new(classes);
    let (places, depths): (Vec<_>, Vec<_>) = counts.of_spins_at_one_depth().into_iter().unzip();
    let covariance = counts.form(0)?.select_rows(&places).select_columns(&places);

    // For an f that is a sum over vertices, the B(u,ℓ) at the depths of one class add up like one block. That is a tiled
    // block without what remains of a tile at the top.
    let is_tiled = matches!(blocks, Blocks::Tiled(_) | Blocks::EvenOdd);
    let of_block = |top: usize| {
        let is_outside = |depth: usize| (depth + 1) % (ell + 1) == top || (depth < top && !is_tiled);
        residual(&covariance, &Vec::from_iter((0..depths.len()).filter(|&i| is_outside(depths[i]))))
    };
    let residuals = parallel::map(0..ell + 1, of_block);
    let form: DMatrix<f64> = residuals.iter().map(|map| map.transpose() * &covariance * map).sum();
    // So cold that every variance underflows: the root's own count still gives a bound.
    let f = least_ratio(&-&covariance, &form)
        .unwrap_or_else(|| DVector::from_fn(depths.len(), |i, _| f64::from(depths[i] == 0)));

    let variance = |weights: DVector<f64>| {
        let mut coefficients = DVector::zeros(counts.len());
        places.iter().zip(&weights).for_each(|(&place, &weight)| coefficients[place] = weight);
        Moment::Variance(&counts.combined(&coefficients, 0)).on(classes)
    };
    let parts = parallel::map(residuals.iter(), |map| variance(map * &f));
    let total = parts.into_iter().try_fold(Interval::zero(), |total, part| Ok::<_, Error>(total + part?))?;
    let ratio = total / variance(f)?;
    Ok(if ratio.is_finite() { ratio.upper() } else { f64::INFINITY.into() })
}
