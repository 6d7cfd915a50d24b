//! A uniform tree of any height, by passes from the leaves to the root.

use super::solution::{ROUNDING, Rounded, SolveMethod, Statistics, Totals, floor, penalty};
use super::sparse::by_sparse_recursion;
use crate::model::Model;
use crate::numeric::{Interval, Wide};
use crate::tree::{Classes, Count, Gibbs, History, Moment, Origin};
use crate::{Result, limits, parallel};

/// Messages are better kept sparse from this many entries, which are the distinct subtrees times q.
const SPARSE_ENTRIES: usize = 1 << 18;
/// That also takes this many spins: with fewer, most occur under every vertex.
const SPARSE_SPINS: usize = 16;
/// Doubles miss a moment by about 1e-16 a vertex. So one that is below this, a vertex, has under ten digits, and is
/// computed again in more bits.
const FEW_DIGITS: f64 = 1e-6;
/// If that is refused, one above this still has six digits, and is kept.
const ENOUGH_DIGITS: f64 = 1e-10;

pub(super) fn by_recursion(model: &Model, lags: usize) -> Result<Totals> {
    let classes = Classes::new(model)?;
    // The sparse pass states an error that grows with the number of edges, so it does not suit a tall tree.
    let is_dense = classes.len() * classes.q() < SPARSE_ENTRIES || classes.q() < SPARSE_SPINS;
    if lags == 0 && !is_dense && model.edges() <= limits::RECURSION_BOUNDARY.into() {
        return Ok(by_sparse_recursion(model, &classes));
    }
    History::new(&classes, Origin::Stationary, lags)?;
    // Doubles miss a mean or a lagged covariance by about 1e-16 a vertex, unless all vertices of a level are
    // alike. Where a cold model leaves too few digits of `size`, more bits supply them.
    let has_alike_levels =
        !model.has_pins() || model.complete_tree().is_some_and(|tree| tree.has_alike_levels());
    // A message is raised to the power of the number of its equals, which multiplies its error.
    let equals =
        classes.iter().map(|class| class.children().map(|child| child.1).fold(class.pin_count(), usize::max));
    let relative_error = ROUNDING * (classes.height() + lags + equals.max().unwrap_or(0)) as f64;
    let vertices = Interval::from(&model.free_vertices()).upper();
    let mended = |moment: Moment, value: Wide, size: Wide| {
        let per_vertex = (size.abs() / vertices).to_f64();
        let error = size.abs() * Wide::from(relative_error);
        let rounded = Rounded {
            value,
            error: if has_alike_levels { error } else { error + vertices * Wide::from(ROUNDING) },
        };
        match (!has_alike_levels && per_vertex < FEW_DIGITS).then(|| moment.on(&classes)) {
            Some(Err(_)) if per_vertex > ENOUGH_DIGITS => Ok(rounded),
            Some(enclosed) => enclosed.map(|found| Rounded {
                value: found.midpoint(),
                error: error + (found.upper() - found.lower()),
            }),
            None => Ok(rounded),
        }
    };
    let statistics = |count: Count| {
        let at = |lag| {
            Ok(History::new(&classes, Origin::Stationary, lag)?
                .moments::<Wide>([&count.at(0), &count.at(lag)]))
        };
        let moments: Vec<_> = parallel::map(0..lags + 1, at).into_iter().collect::<Result<_>>()?;
        let (first, variance) = (count.at(0), moments[0].covariance);
        let lagged = |lag: usize| {
            mended(Moment::Covariance(&first, &count.at(lag)), moments[lag].covariance, variance)
        };
        let covariances = (1..=lags).map(lagged).collect::<Result<Vec<_>>>()?;
        let mean = mended(Moment::Mean(&first), moments[0].means[0], moments[0].means[0])?;
        Ok(Statistics::new(mean, variance, &covariances))
    };
    let (spin0, agreeing): (Result<_>, Result<_>) =
        parallel::join(|| statistics(Count::Spin0), || statistics(Count::Agreeing));
    let gibbs = Gibbs::<Wide>::new(&classes)?;
    let (log_z, log_least_mass) = parallel::join(|| gibbs.log_z(), || gibbs.log_least());
    Ok(Totals {
        method: SolveMethod::Recursion,
        floor: floor(model),
        excess: gibbs.disagreeing() * Wide::from(penalty(model)),
        log_weight: [log_z, Wide::ZERO],
        log_least_mass,
        root_marginal: gibbs.root_marginal(),
        spin0: spin0?,
        agreeing: agreeing?,
        relative_error,
    })
}
