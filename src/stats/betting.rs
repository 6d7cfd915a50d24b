//! Testing by betting that bounded outcomes have mean 0.
//!
//! Wealth that is multiplied by 1 + λD at each outcome D is then a martingale, and by Ville's inequality
//! it ever reaches 1/α with a chance of at most α. So it may be read as often as one likes.

use super::{Alpha, Bet, ln_mean_exp, minimum};

/// The stakes are ±1, ±1/2, … down to this many halvings.
const HALVINGS: usize = 14;
/// The most of its wealth that one outcome can take from a bettor.
const LARGEST_LOSS: f64 = 0.9;
/// The standard normal's 99% point.
const NORMAL_99: f64 = 2.3264;

/// The two bettors who stake λ and −λ.
#[derive(Clone, Copy, Debug, Default)]
struct OppositeBets {
    ln_wealth: [f64; 2],
    /// Σ λD² and Σ λ²D², for the stakes really placed.
    moments: [f64; 2],
}

/// The mean wealth of bettors with stakes of every size and both signs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wealth {
    pairs: [OppositeBets; HALVINGS],
    sum: f64,
    squares: f64,
}

impl Wealth {
    /// Settles `times` bets that came out at `outcome`, whose size was known beforehand not to pass `bound`.
    pub fn settle(&mut self, outcome: f64, times: usize, bound: f64) {
        let times = times as f64;
        self.sum += times * outcome;
        self.squares += times * outcome * outcome;
        for (pair, halvings) in self.pairs.iter_mut().zip(0..) {
            let gain = minimum([0.5f64.powi(halvings), LARGEST_LOSS / bound]) * outcome;
            pair.ln_wealth[0] += times * gain.ln_1p();
            pair.ln_wealth[1] += times * (-gain).ln_1p();
            pair.moments[0] += times * gain * outcome;
            pair.moments[1] += times * gain * gain;
        }
    }

    pub fn standing(&self) -> Bet {
        let ln_tail = -ln_mean_exp(self.pairs.map(|pair| pair.ln_wealth).as_flattened());
        // It might have had either sign.
        Bet { ln_tail, hindsight: self.sum * self.drift() / 2.0 - 2f64.ln() }
    }

    /// The drift seen, Σ D / Σ D².
    pub fn drift(&self) -> f64 {
        if self.squares == 0.0 { 0.0 } else { self.sum / self.squares }
    }

    /// A [`drift`](Self::drift) that the best bettor alone would have exposed 99 times in 100, by the normal
    /// approximation. It is infinite if every outcome was 0.
    pub fn detectable_drift(&self, alpha: Alpha) -> f64 {
        let needed = (2.0 * HALVINGS as f64).ln() - alpha.value().ln();
        let drifts = self.pairs.iter().map(|&OppositeBets { moments: [slope, variance], .. }| {
            (needed + variance / 2.0 + NORMAL_99 * variance.sqrt()) / slope
        });
        minimum(drifts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::binomial;

    fn after(outcomes: [(f64, usize); 2], bound: f64) -> Wealth {
        let mut wealth = Wealth::default();
        outcomes.iter().for_each(|&(outcome, times)| wealth.settle(outcome, times, bound));
        wealth
    }

    #[test]
    fn a_fair_game_keeps_every_bettors_mean_wealth() {
        // Two rounds of a game that pays 3 one time in four, and else takes 1.
        let games = [(2, 1.0 / 16.0), (1, 6.0 / 16.0), (0, 9.0 / 16.0)];
        for (pair, side) in (0..HALVINGS).flat_map(|pair| [(pair, 0), (pair, 1)]) {
            let wealth = |wins| after([(3.0, wins), (-1.0, 2 - wins)], 3.0).pairs[pair].ln_wealth[side].exp();
            let mean: f64 = games.iter().map(|&(wins, chance)| chance * wealth(wins)).sum();
            assert!((mean - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn the_detectable_drift_is_detected_99_times_in_100() {
        let n = 100_000;
        for bound in [1.0, 100.0] {
            let coins = |heads| after([(1.0, heads), (-1.0, n - heads)], bound);
            let drift = coins(n / 2).detectable_drift(Alpha::RUN);
            let least =
                (n / 2..n).find(|&heads| Alpha::RUN.rejects(coins(heads).standing().ln_tail)).unwrap();
            let power = |drift: f64| binomial::ln_upper_tail(n, (1.0 + drift) / 2.0, least).exp();
            assert!(power(0.9 * drift) < 0.99 && 0.989 < power(drift), "{}", power(drift));
            assert!(Alpha::RUN.rejects(binomial::ln_tail(n, 0.5, least)));
            assert!(Alpha::RUN.rejects(coins(n - least).standing().ln_tail));
        }
        assert_eq!(after([(2.0, 3), (-2.0, 1)], 2.0).drift(), 0.25);
        assert_eq!(Wealth::default().detectable_drift(Alpha::RUN), f64::INFINITY);
    }
}
