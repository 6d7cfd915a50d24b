//! The Gibbs law, and the exact moments of counts under SW.

use rayon::prelude::*;

use crate::chain::Chain;
use crate::error::ensure;
use crate::exact::Kernel;
use crate::model::{Model, Potts, Spin};
use crate::numeric::{Interval, Weight, Wide, sum};
use crate::recursion::{Classes, Count, Gibbs, History, Moment, Observable, Origin};
use crate::{Result, limits};

/// One count under μ and stationary SW.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    /// The mean.
    pub mean: Wide,
    /// The variance.
    pub variance: Wide,
    /// The autocorrelation at lags 1, 2, and so on; 0 for a count that does not vary.
    pub autocorrelation: Vec<f64>,
}

impl Statistics {
    fn new(mean: Wide, covariances: Vec<Wide>) -> Self {
        let variance = covariances[0];
        let correlation =
            |&lagged: &Wide| if variance > Wide::ZERO { (lagged / variance).to_f64() } else { 0.0 };
        Self { mean, variance, autocorrelation: covariances[1..].iter().map(correlation).collect() }
    }
}

/// What [`solve`] finds, in floating point.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// ln Z, where an agreeing edge weighs 1 and any other w.
    pub log_z: Wide,
    /// ln μ_min.
    pub log_least_mass: Wide,
    /// The law of the first free vertex.
    pub root_marginal: Vec<Wide>,
    /// The number of free vertices with spin 0.
    pub spin0: Statistics,
    /// The number of agreeing edges.
    pub agreeing: Statistics,
}

/// Solves a tree of any size by recursion, or a small graph by enumeration, with `lags` lags of SW.
///
/// ```
/// use swtree::{Boundary, Model, solve};
///
/// let solution = solve(&Model::tree(2, 40, 3, 1.2, Boundary::Mono)?, 1)?;
/// assert!((solution.spin0.autocorrelation[0] - 0.715335).abs() < 1e-6);
/// # Ok::<(), swtree::Error>(())
/// ```
pub fn solve(model: &Model, lags: usize) -> Result<Solution> {
    ensure!(lags <= limits::LAGS, TooLarge, "there are at most {} lags, not {lags}", limits::LAGS);
    model.spins()?;
    let fits = |limit| model.spin_states().is_some_and(|states| states <= limit);
    if model.height().is_none() {
        let (states, limit) = (
            Chain::Sw.describe_states(model),
            if lags > 0 { limits::DENSE_STATES } else { limits::LISTED_STATES },
        );
        let advice = "a graph with a cycle or a wiring is solved by enumeration";
        ensure!(fits(limit), TooLarge, "{advice}, of at most {limit} states, not {states}");
        return by_enumeration(model, lags);
    }
    match by_recursion(model, lags) {
        // The recursion's cost grows fast with the lag, and a kernel's does not.
        Err(crate::Error::TooLarge(_)) if fits(limits::DENSE_STATES) => by_enumeration(model, lags),
        solution => solution,
    }
}

fn by_recursion(model: &Model, lags: usize) -> Result<Solution> {
    let classes = Classes::new(model)?;
    History::new(&classes, Origin::Stationary, lags)?;
    // Doubles miss a mean or a lagged covariance by about 1e-16 a vertex, unless all vertices of a level are
    // alike. Where a cold model leaves too few digits of `size`, more bits supply them.
    let is_even = !model.has_pins() || model.complete_tree().is_some_and(|tree| tree.is_even());
    let mended = |moment: Moment, rounded: Wide, size: Wide| {
        let per_vertex = (size.abs() / Interval::from(&model.free_vertices()).upper()).to_f64();
        match (!is_even && per_vertex < 1e-6).then(|| moment.on(&classes)) {
            Some(Err(_)) if per_vertex > 1e-10 => Ok(rounded),
            Some(enclosed) => enclosed.map(|enclosed| enclosed.midpoint()),
            None => Ok(rounded),
        }
    };
    let statistics = |count: Count| {
        let at = |lag| {
            Ok(History::new(&classes, Origin::Stationary, lag)?
                .moments::<Wide>([&count.at(0), &count.at(lag)]))
        };
        let moments: Vec<_> = (0..=lags).into_par_iter().map(at).collect::<Result<_>>()?;
        let (first, variance) = (count.at(0), moments[0].covariance);
        let lagged = |lag: usize| {
            mended(Moment::Covariance(&first, &count.at(lag)), moments[lag].covariance, variance)
        };
        let covariances =
            std::iter::once(Ok(variance)).chain((1..=lags).map(lagged)).collect::<Result<_>>()?;
        Ok(Statistics::new(
            mended(Moment::Mean(&first), moments[0].means[0], moments[0].means[0])?,
            covariances,
        ))
    };
    let (spin0, agreeing): (Result<_>, Result<_>) =
        rayon::join(|| statistics(Count::Spin0), || statistics(Count::Agreeing));
    let gibbs = Gibbs::<Wide>::new(&classes)?;
    let (log_z, log_least_mass) = rayon::join(|| gibbs.log_z(), || gibbs.log_least());
    Ok(Solution {
        log_z,
        log_least_mass,
        root_marginal: gibbs.root_marginal(),
        spin0: spin0?,
        agreeing: agreeing?,
    })
}

fn by_enumeration(model: &Model, lags: usize) -> Result<Solution> {
    let potts = model.potts()?;
    let (weights, law) = (potts.weights::<Wide>()?, potts.law::<Wide>()?);
    let kernel = (lags > 0).then(|| Kernel::<Wide>::of_chain(model, &Chain::Sw)).transpose()?;
    let top = (0..law.len()).reduce(|best, x| if law[x] > law[best] { x } else { best }).unwrap_or(0);
    let statistics = |count: &dyn Fn(&Potts, &[Spin]) -> usize| -> Result<_> {
        // Measuring from the likeliest state keeps a cold variance from cancelling.
        let base = Wide::whole(count(&potts, &potts.state(top)));
        let values: Vec<_> = potts.states()?.map(|spins| Wide::whole(count(&potts, &spins)) - base).collect();
        let shift = sum(law.iter().zip(&values).map(|(&mass, &value)| mass * value));
        let signed: Vec<_> = law.iter().zip(&values).map(|(&mass, &value)| mass * (value - shift)).collect();
        let pushed =
            std::iter::successors(Some(signed), |signed| kernel.as_ref().map(|kernel| kernel.push(signed)));
        let covariance =
            |signed: Vec<Wide>| sum(signed.into_iter().zip(&values).map(|(mass, &value)| mass * value));
        Ok(Statistics::new(base + shift, pushed.take(lags + 1).map(covariance).collect()))
    };
    let others = sum((0..law.len()).filter(|&x| x != top).map(|x| weights[x])) / weights[top];
    let ln_w = -model.coupling().v::<Wide>().ln_1p();
    Ok(Solution {
        log_z: ln_w * Wide::whole(potts.disagreeing(&potts.state(top))) + others.ln_1p(),
        log_least_mass: law.iter().copied().fold(Wide::ONE, Wide::min).ln().into(),
        root_marginal: law.chunks(law.len() / potts.q()).map(|part| sum(part.iter().copied())).collect(),
        spin0: statistics(&|potts, spins| potts.graph().free().iter().filter(|&&u| spins[u] == 0).count())?,
        agreeing: statistics(&|potts, spins| potts.graph().agreeing(spins))?,
    })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Models, search};

    #[test]
    fn recursion_and_enumeration_agree() {
        let numbers = |found: Solution| {
            let counts = [found.spin0, found.agreeing].map(|count| {
                [count.mean, count.variance]
                    .into_iter()
                    .chain(count.autocorrelation.into_iter().map(|r| (1.0 + r).into()))
            });
            let ends = [found.log_z - Wide::ONE, found.log_least_mass];
            counts.into_iter().flatten().chain(ends).chain(found.root_marginal).collect::<Vec<_>>()
        };
        let agree = |model: &Model| {
            let (fast, slow) = (numbers(by_recursion(model, 2)?), numbers(by_enumeration(model, 2)?));
            Ok(fast.into_iter().zip(slow).all(|(a, b)| (a - b).abs() <= b.abs() * Wide::from(1e-9)))
        };
        assert_eq!(search(Models::trees(), 300, 0, agree), Ok(None));
    }
}
