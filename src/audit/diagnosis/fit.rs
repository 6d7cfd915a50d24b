//! Which law a sampler's moves on small models keep, by a χ² of their counts.

use nalgebra::{DMatrix, DVector};

use super::slips::{Part, Slip};
use crate::audit::experiments::Transitions;
use crate::audit::subject::AuditedModel;
use crate::stats::least;

/// A slip is named unless another beats it by five standard errors: rare moves make heavy tails.
const MARGIN: f64 = 25.0;

/// Those of `named` that fit the moves, the best first, and after them the free factors that do.
pub(super) fn candidates(moves: &[Transitions], named: impl Iterator<Item = Slip>) -> Vec<Slip> {
    let weigh = |slip| (slip, misfit(moves, slip));
    let best = |part| {
        let around = |middle: f64, step: f64, reach: i32| {
            let factors = (-reach..=reach).map(|i| middle + f64::from(i) * step);
            let misfits = factors.map(|factor| (factor, misfit(moves, Slip::Factor(part, factor, None))));
            least(misfits).map_or(1.0, |best| best.0)
        };
        weigh(Slip::Factor(part, around(around(1.5, 0.1, 35), 0.005, 20), None))
    };
    let mut all: Vec<_> = named.map(weigh).collect();
    all.sort_by(|a, b| a.1.total_cmp(&b.1));
    all.extend([Part::All, Part::Pins, Part::Fields, Part::Couplings].map(best));
    let least = all.iter().map(|it| it.1).fold(f64::INFINITY, f64::min);
    all.into_iter().filter(|it| it.1 <= tolerance(moves).min(least + MARGIN)).map(|it| it.0).collect()
}

pub(super) fn fits(moves: &[Transitions], slip: Slip) -> bool {
    misfit(moves, slip) <= tolerance(moves)
}

/// Five standard deviations past the mean of a χ² with a degree for each state.
fn tolerance(moves: &[Transitions]) -> f64 {
    let states = moves.iter().map(|moves| moves.counts.len()).sum::<usize>() as f64;
    states + 5.0 * (2.0 * states).sqrt()
}

/// How far the moves are from keeping the law ν of `slip`: the χ² of νP − ν.
fn misfit(moves: &[Transitions], slip: Slip) -> f64 {
    let of_model = |moves: &Transitions| {
        let (law, kernel) = (law(moves.subject, slip), moves.estimate());
        let runs = DVector::from_fn(law.len(), |x, _| moves.counts[x].iter().sum::<usize>().max(1) as f64);
        // Each row of P is an independent multinomial, and enters with the weight ν(x).
        let weights = law.component_mul(&law).component_div(&runs);
        let weighed = DMatrix::from_fn(law.len(), law.len(), |y, x| weights[x] * kernel[(x, y)]);
        // One run's worth of doubt in each entry, for moves that were never seen.
        let variances = weighed.column_sum().add_scalar(weights.component_div(&runs).sum());
        let covariance = DMatrix::from_diagonal(&variances) - weighed * &kernel;
        let residual = kernel.tr_mul(&law) - law;
        covariance.cholesky().map_or(f64::INFINITY, |factor| factor.solve(&residual).dot(&residual))
    };
    // A law that cannot be computed, such as that of 1/β at β = 0, fits nothing.
    Some(moves.iter().map(of_model).sum::<f64>()).filter(|misfit| !misfit.is_nan()).unwrap_or(f64::INFINITY)
}

fn law(subject: &AuditedModel, slip: Slip) -> DVector<f64> {
    let (model, strengths) = (&subject.potts, slip.law(&subject.potts));
    let costs = DVector::from_fn(subject.law.len(), |index, _| strengths.cost(model, &model.state(index)));
    let weights = (-&costs).add_scalar(costs.min()).map(f64::exp);
    weights.unscale(weights.sum())
}
