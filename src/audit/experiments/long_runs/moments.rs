//! E-values for the mean and the variance of the energy, where ln Z is known at every β.
//!
//! With z the energy in standard deviations below its mean, 1 ± λz and 1 ± λ(z² − 1) have mean 1. Far out they are
//! negative, so they are cut off at 0, and divided by Chernoff's bound on the mean that they then have. A likelihood
//! ratio would need no cut, but it mixes the two moments, and in a real fault their biases can cancel.

use std::f64::consts::E;

/// The step of the differences of ln Z, in standard deviations, and more than the error that it leaves in a moment.
const DIFFERENCES: (f64, f64) = (1e-3, 1e-4);
/// The most that the cut may add to the mean of z, or of z². A bias under this is not seen.
const CUT: f64 = 2e-3;

/// One e-value's λ, and the bound on its mean.
#[derive(Clone, Copy)]
struct Bet {
    stake: f64,
    mean: f64,
}

pub(super) struct Moments {
    /// Those of βH.
    mean: f64,
    pub deviation: f64,
    bets: [Bet; 2],
}

impl Moments {
    /// `ln_z` takes a positive factor on β. There is no result for a law too narrow or too skewed to bet on.
    pub fn new(ln_z: impl Fn(f64) -> f64) -> Option<Self> {
        let differences = |step: f64| {
            let [below, at, above] = [1.0 - step, 1.0, 1.0 + step].map(&ln_z);
            ((below - above) / (2.0 * step), (below - 2.0 * at + above).sqrt() / step)
        };
        let rough = Some(differences(0.01).1).filter(|&deviation| deviation >= 1.0)?;
        let (mean, deviation) = differences(DIFFERENCES.0 / rough);
        // The means of (|z| − reach)₊ and (z² − reach²)₊, by x₊ ≤ e^(tx − 1)/t and x₊² ≤ 4e^(tx − 2)/t².
        let tails = |reach: f64| {
            let t = reach.min(0.9 * deviation);
            let mgf = |t: f64| (ln_z(1.0 + t / deviation) - ln_z(1.0) + t * mean / deviation).exp();
            let linear = (mgf(t) + mgf(-t)) * (-t * reach).exp() / (E * t);
            [linear, linear * (2.0 * reach + 4.0 / (E * t))]
        };
        let bet = |moment: usize| {
            let reach =
                (12..80).map(|quarters| f64::from(quarters) / 4.0).find(|&it| tails(it)[moment] <= CUT)?;
            let stake = 1.0 / [reach, reach * reach - 1.0][moment];
            Some(Bet { stake, mean: 1.0 + stake * (tails(reach)[moment] + DIFFERENCES.1) })
        };
        Some(Self { mean, deviation, bets: [bet(0)?, bet(1)?] })
    }

    /// For z and for z², the e-value that grows if it is too high, and the one that grows if it is too low.
    pub fn e_values(&self, cost: f64) -> [[f64; 2]; 2] {
        let z = (self.mean - cost) / self.deviation;
        let both = |bet: Bet, x: f64| [x, -x].map(|x| (1.0 + bet.stake * x).max(0.0) / bet.mean);
        [both(self.bets[0], z), both(self.bets[1], z * z - 1.0)]
    }

    /// The standard deviations of those e-values, were z normal.
    pub fn tilts(&self) -> [f64; 2] {
        [self.bets[0].stake, self.bets[1].stake * 2f64.sqrt()]
    }
}
