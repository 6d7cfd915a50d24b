//! A small model state by state, with SW's kernel for the lags.

use super::solution::{ROUNDING, Rounded, SolveMethod, Statistics, Totals};
use crate::Result;
use crate::chain::Chain;
use crate::dense::Kernel;
use crate::model::Model;
use crate::numeric::{Weight, Wide, sum};
use crate::tree::Count;

pub(super) fn by_enumeration(model: &Model, lags: usize) -> Result<Totals> {
    let potts = model.potts()?;
    let (weights, law) = (potts.weights::<Wide>()?, potts.law::<Wide>()?);
    let kernel = (lags > 0).then(|| Kernel::<Wide>::of_chain(model, &Chain::Sw)).transpose()?;
    let top = (0..law.len()).reduce(|best, x| if law[x] > law[best] { x } else { best }).unwrap_or(0);
    let relative_error = ROUNDING * ((law.len() as f64).sqrt() + (lags + potts.graph().edges().len()) as f64);
    let statistics = |count: Count| -> Result<_> {
        // Measuring from the likeliest state keeps a cold variance from cancelling.
        let base = Wide::whole(count.of(potts.graph(), &potts.state(top)));
        let values: Vec<_> =
            potts.states()?.map(|spins| Wide::whole(count.of(potts.graph(), &spins)) - base).collect();
        let shift = sum(law.iter().zip(&values).map(|(&mass, &value)| mass * value));
        let signed: Vec<_> = law.iter().zip(&values).map(|(&mass, &value)| mass * (value - shift)).collect();
        let pushed =
            std::iter::successors(Some(signed), |signed| kernel.as_ref().map(|kernel| kernel.push(signed)));
        let covariance =
            |signed: Vec<Wide>| sum(signed.into_iter().zip(&values).map(|(mass, &value)| mass * value));
        let covariances: Vec<_> = pushed.take(lags + 1).map(covariance).collect();
        let rounded = |value: Wide, size: Wide| Rounded { value, error: size * Wide::from(relative_error) };
        // The sums are of squares about the likeliest state, and their errors go by that size.
        let size = covariances[0] + shift * shift;
        let lagged: Vec<_> = covariances[1..].iter().map(|&value| rounded(value, size)).collect();
        Ok(Statistics::new(rounded(base + shift, base + shift.abs()), covariances[0], &lagged))
    };
    let others = sum((0..law.len()).filter(|&x| x != top).map(|x| weights[x])) / weights[top];
    let floor = potts.energy_floor();
    let excess =
        potts.states()?.zip(&law).map(|(spins, &mass)| mass * Wide::from(potts.energy(&spins) - floor));
    Ok(Totals {
        method: SolveMethod::Enumeration,
        floor: floor.into(),
        excess: sum(excess),
        log_weight: [weights[top].ln().into(), others.ln_1p()],
        log_least_mass: law.iter().copied().fold(Wide::ONE, Wide::min).ln().into(),
        root_marginal: law.chunks(law.len() / potts.q()).map(|part| sum(part.iter().copied())).collect(),
        spin0: statistics(Count::Spin0)?,
        agreeing: statistics(Count::Agreeing)?,
        relative_error,
    })
}
