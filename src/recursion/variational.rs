//! SW's gap from above: the Dirichlet form over the variance, for the best sum of per-level counts.
//!
//! Doubles find the coefficients. Enclosures then evaluate that one function, so the bound is rigorous
//! however well the search went.

use nalgebra::DMatrix;

use super::enclosed::{Moment, precisions};
use super::history::Factors;
use super::quantity::{Quantity, Table};
use super::{Classes, Count, History, Origin};
use crate::Result;

use crate::numeric::{Interval, Weight, Wide, least_ratio};

/// Covariance updates to spend on the search: a few seconds.
const SEARCH_WORK: f64 = 4e9;

/// The Dirichlet form and the covariance of the counts of spin 0 and of agreeing edges at each of
/// `depths`, in that order within a depth. Each count is multiplied by `scale` of its depth.
fn level_forms(
    classes: &Classes,
    depths: &[usize],
    scale: impl Fn(usize) -> f64 + Sync,
) -> Result<[DMatrix<f64>; 2]> {
    // Over one step each count is replaced by its change, whose covariance is twice the Dirichlet form.
    let matrix = |steps: usize| {
        let term = |depth: usize, kind: usize, value: f64| {
            let place = depths.iter().position(|&listed| listed == depth).filter(|_| value != 0.0);
            let moments = place
                .map_or_else(Table::default, |place| Table::constant(2 * place + kind, value * scale(depth)));
            Quantity { weight: Wide::ONE, moments }
        };
        let sign = |step: usize| if step == 0 { 1.0 } else { -1.0 };
        let (_, table) = History::new(classes, Origin::Stationary, steps)?.sum(&Factors {
            vertex: &|depth, spins| {
                term(depth, 0, (0..=steps).filter(|&step| spins[step] == 0).map(sign).sum())
            },
            edge: &|depth, step| term(depth, 1, sign(step)),
        });
        Ok(DMatrix::from_fn(2 * depths.len(), 2 * depths.len(), |i, j| {
            table.covariance(i, j) / (steps + 1) as f64
        }))
    };
    let (dirichlet, covariance): (Result<_>, Result<_>) = rayon::join(|| matrix(1), || matrix(0));
    Ok([dirichlet?, covariance?])
}

/// The coefficients, depth by depth, of spin 0 and of agreeing edges.
fn best_coefficients(classes: &Classes) -> Result<[Vec<f64>; 2]> {
    let h = classes.height();
    // Counts at depth k are about as large as the number of vertices there; powers of two divide exactly.
    let scales: Vec<_> =
        classes.log2_widths().iter().map(|bits| (-(bits.min(1000.0) / 2.0).round()).exp2()).collect();
    // If all depths are too much work, keep both ends. Deepest come first, since they are met first.
    let affordable = (SEARCH_WORK / History::work(classes, 1)).sqrt().clamp(2.0, 160.0) as usize;
    let depths: Vec<_> =
        (0..=h).rev().filter(|&depth| depth.min(h - depth) < affordable.div_ceil(2)).collect();
    let [dirichlet, covariance] = level_forms(classes, &depths, |depth| scales[depth])?;
    let mut coefficients = [vec![0.0; h + 1], vec![0.0; h + 1]];
    match least_ratio(&dirichlet, &covariance) {
        Some(best) => {
            for (i, weight) in best.iter().enumerate() {
                coefficients[i % 2][depths[i / 2]] = weight * scales[depths[i / 2]];
            }
        }
        // So cold that every variance underflows: the root's own terms still give a bound.
        None => coefficients.iter_mut().for_each(|kind| kind[0] = 1.0),
    }
    Ok(coefficients)
}

/// A rigorous upper bound on the gap of SW.
pub(crate) fn gap_from_above(classes: &Classes) -> Result<Wide> {
    precisions(classes, 1)?;
    let [spins, edges] = best_coefficients(classes)?;
    let at =
        |step| Count::Spin0.by_depth(step, spins.clone()) + Count::Agreeing.by_depth(step, edges.clone());
    let dirichlet = Moment::Variance(&(at(0) - at(1))).on(classes)? / Interval::whole(2);
    let ratio = dirichlet / Moment::Variance(&at(0)).on(classes)?;
    Ok(if ratio.is_finite() { ratio.upper().min(Wide::ONE) } else { Wide::ONE })
}
