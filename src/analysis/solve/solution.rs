//! What each method finds, and the solution that is made of it.

use serde::Serialize;

use crate::Evidence;
use crate::model::Model;
use crate::numeric::{Interval, Weight, Wide, sum};

/// What one level of a recursion, or one step of SW, is taken to add to a relative error: some 50 roundings.
pub(super) const ROUNDING: f64 = 5e-15;

/// One count under μ and stationary SW.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The mean.
    pub mean: Wide,
    /// The variance.
    pub variance: Wide,
    /// The autocorrelation at lags 1, 2, and so on; 0 for a count that does not vary.
    pub autocorrelation: Vec<f64>,
    /// About the most that rounding has moved the mean.
    pub mean_error: Wide,
    /// Likewise for each autocorrelation. One that is smaller than this cannot be told from 0.
    pub autocorrelation_error: f64,
}

/// A number, and about the most that rounding has moved it.
#[derive(Clone, Copy)]
pub(super) struct Rounded {
    pub value: Wide,
    pub error: Wide,
}

impl Statistics {
    pub(super) fn new(mean: Rounded, variance: Wide, covariances: &[Rounded]) -> Self {
        let share = |part: Wide| if variance.is_zero() { 0.0 } else { (part / variance).to_f64() };
        Self {
            mean: mean.value,
            variance,
            autocorrelation: covariances.iter().map(|lagged| share(lagged.value)).collect(),
            mean_error: mean.error,
            autocorrelation_error: share(
                covariances.iter().map(|lagged| lagged.error).fold(Wide::ZERO, Wide::max),
            ),
        }
    }
}

/// How a [`Solution`] was summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SolveMethod {
    /// From the leaves of a uniform tree to its root.
    Recursion,
    /// By variable elimination.
    Elimination,
    /// State by state.
    Enumeration,
}

/// What one method finds.
pub(super) struct Totals {
    pub method: SolveMethod,
    /// The energy of a state of weight 1.
    pub floor: Wide,
    /// The mean energy above that.
    pub excess: Wide,
    /// The logarithm of the sum of the weights, in two parts that may cancel.
    pub log_weight: [Wide; 2],
    pub log_least_mass: Wide,
    pub root_marginal: Vec<Wide>,
    pub spin0: Statistics,
    pub agreeing: Statistics,
    pub relative_error: f64,
}

/// What [`solve`](super::solve) finds, in floating point.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// ln Z, where a state weighs e^(−βH) in the model's convention. In the paper's, an agreeing edge weighs 1 and
    /// any other w.
    pub log_z: Wide,
    /// The mean of H.
    pub energy: Wide,
    /// The law of the first free vertex.
    pub root_marginal: Vec<Wide>,
    /// That of `spin0`, which the JSON also has at its top.
    autocorrelation: Vec<f64>,
    /// ln μ_min.
    #[serde(rename = "log_mu_min")]
    pub log_least_mass: Wide,
    /// The number of free vertices with spin 0, which in the Ising convention is −1.
    #[serde(rename = "spin0_vertices")]
    pub spin0: Statistics,
    /// The number of agreeing edges.
    #[serde(rename = "agreeing_edges")]
    pub agreeing: Statistics,
    /// About the most that rounding has moved ln μ_min, the marginal and the variances, as a share of each.
    /// Like the other errors, it is an estimate from the model's size, and no proof.
    pub relative_error: f64,
    /// About the most that rounding has moved ln Z, whose terms may cancel.
    pub log_z_error: Wide,
    /// Likewise for the energy.
    pub energy_error: Wide,
    /// How the sums were taken.
    pub method: SolveMethod,
    /// Numerical: the sums are over all states, in floating point.
    pub evidence: Evidence,
}

impl Solution {
    pub(super) fn new(model: &Model, sums: Totals) -> Self {
        let rounded = |terms: &[Wide]| Rounded {
            value: sum(terms.iter().copied()),
            error: sum(terms.iter().map(|term| term.abs())) * Wide::from(sums.relative_error),
        };
        let log_z =
            rounded(&[sums.log_weight[0], sums.log_weight[1], -sums.floor * Wide::from(model.beta())]);
        let energy = rounded(&[sums.floor, sums.excess]);
        Self {
            log_z: log_z.value,
            energy: energy.value,
            root_marginal: sums.root_marginal,
            autocorrelation: sums.spin0.autocorrelation.clone(),
            log_least_mass: sums.log_least_mass,
            spin0: sums.spin0,
            agreeing: sums.agreeing,
            relative_error: sums.relative_error,
            log_z_error: log_z.error,
            energy_error: energy.error,
            method: sums.method,
            evidence: Evidence::Numerical,
        }
    }
}

/// The energy of a uniform model when all its edges agree.
pub(super) fn floor(model: &Model) -> Wide {
    let hamiltonian = model.hamiltonian();
    let each = hamiltonian.edge_energy(hamiltonian.common_coupling().unwrap_or(1.0), true);
    Interval::from(&model.edges()).midpoint() * Wide::from(each)
}

/// What an edge of a uniform model adds to that if its ends differ.
pub(super) fn penalty(model: &Model) -> f64 {
    model.hamiltonian().penalty(model.hamiltonian().common_coupling().unwrap_or(1.0))
}
