//! The Gibbs law, and the exact moments of counts under SW.

mod elimination;
mod enumeration;
mod recursion;
mod solution;
mod sparse;
mod summary;
#[cfg(test)]
mod tests;

use elimination::by_elimination;
use enumeration::by_enumeration;
use recursion::by_recursion;
pub use solution::{Solution, SolveMethod, Statistics};

use crate::chain::Chain;
use crate::error::ensure;
use crate::model::{Model, Spin};
use crate::numeric::Wide;
use crate::sampler::Elimination;
use crate::tree::{Classes, History, Observable, Origin, Tree};
use crate::{Error, Result, limits};

/// Solves a uniform tree of any size by recursion, and any other model of small width by variable elimination.
///
/// `lags` asks for as many autocorrelations under SW. Those need a uniform tree, or few enough states for a kernel.
///
/// ```
/// use swtree::model::{Hamiltonian, Lattice};
/// use swtree::{Boundary, Coupling, Model, solve};
///
/// let solution = solve(&Model::tree(2, 40, 3, 1.2, Boundary::Mono)?, 1)?;
/// assert!((solution.spin0.autocorrelation[0] - 0.715335).abs() < 1e-6);
///
/// let torus = Model::new(2, Coupling::from_beta(0.44)?, "square:6".parse::<Lattice>()?)?;
/// let energy = solve(&torus.with_hamiltonian(Hamiltonian::ISING)?, 0)?.energy;
/// assert_eq!(format!("{energy:.8}"), "-54.480204");
/// # Ok::<(), swtree::Error>(())
/// ```
pub fn solve(model: &Model, lags: usize) -> Result<Solution> {
    ensure!(lags <= limits::LAGS, TooLarge, "there are at most {} lags, not {lags}", limits::LAGS);
    model.spins()?;
    let has_kernel = model.spin_states().is_some_and(|states| states <= limits::DENSE_STATES);
    let sums = match (Tree::of(model).is_ok(), lags) {
        (true, _) => match by_recursion(model, lags) {
            // The recursion's cost grows fast with the lag, and a kernel's does not.
            Err(Error::TooLarge(_)) if has_kernel => by_enumeration(model, lags),
            sums => sums,
        },
        (false, 0) => by_elimination(model).map_err(|error| match error {
            Error::TooLarge(cause) => {
                Error::TooLarge(format!("{cause}; means can be estimated from samples"))
            }
            other => other,
        }),
        (false, _) => {
            ensure!(
                has_kernel,
                TooLarge,
                "lags need a uniform tree or at most {} states, not {}{}",
                limits::DENSE_STATES,
                Chain::Sw.describe_states(model),
                if Elimination::new(model).is_ok() { "; without lags it is in reach" } else { "" }
            );
            by_enumeration(model, lags)
        }
    };
    Ok(Solution::new(model, sums?))
}

fn moments(model: &Model, start: Option<&[Spin]>, pair: [&Observable; 2]) -> Result<[Wide; 2]> {
    let classes = start.map_or_else(|| Classes::new(model), |start| Classes::with_start(model, start))?;
    let origin = start.map_or(Origin::Stationary, |_| Origin::Fixed(0));
    let found = History::new(&classes, origin, pair[0].steps().max(pair[1].steps()))?.moments::<Wide>(pair);
    Ok([found.means[0], found.covariance])
}

/// The mean of `observable` along a run of SW on a tree, from `start` or else from μ.
///
/// ```
/// use swtree::{Boundary, Count, Model, mean};
///
/// let model = Model::tree(2, 10, 2, 1.2, Boundary::Free)?;
/// let all_zero = model.potts()?.state(0);
/// assert!((mean(&model, Some(&all_zero), &Count::Spin0.at(1))?.to_f64() - 1023.5).abs() < 1e-9);
/// # Ok::<(), swtree::Error>(())
/// ```
pub fn mean(model: &Model, start: Option<&[Spin]>, observable: &Observable) -> Result<Wide> {
    Ok(moments(model, start, [observable; 2])?[0])
}

/// The covariance of two observables along a run of SW on a tree, from `start` or else from μ.
/// Rounding moves it by about 1e-16 a vertex.
pub fn covariance(model: &Model, start: Option<&[Spin]>, pair: [&Observable; 2]) -> Result<Wide> {
    Ok(moments(model, start, pair)?[1])
}
