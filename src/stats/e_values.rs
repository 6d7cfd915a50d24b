//! Testing by betting on e-values: independent outcomes that are never negative, and have mean 1.
//!
//! Wealth that is multiplied by 1 + κ(E − 1) at each outcome E, with κ in [0, 1], is a martingale, so Ville's
//! inequality lets it be read as often as one likes. No upper bound on E is needed. So E may be a mean of e-values
//! that depend on each other in any way, such as those along a run of a chain.

use super::{Bet, ln_mean_exp};

/// The stakes κ are 1, 1/2, … down to this many halvings.
const HALVINGS: usize = 8;
/// Added to the squares of the outcomes, for a rare one that has not been seen yet.
const UNSEEN: f64 = 0.1;

/// The mean wealth of bettors with stakes of every size.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bettors {
    ln_wealth: [f64; HALVINGS],
    /// The sums of the lengths, of length × (E − 1), and of the squares of that.
    length: f64,
    sum: f64,
    squares: f64,
}

impl Bettors {
    /// `e_value` is a mean of `length` others. That does not enter the bets, and only weighs it in the estimates below.
    pub fn settle(&mut self, e_value: f64, length: usize) {
        let (gain, length) = (e_value - 1.0, length as f64);
        self.length += length;
        self.sum += length * gain;
        self.squares += (length * gain).powi(2);
        for (ln_wealth, halvings) in self.ln_wealth.iter_mut().zip(0..) {
            *ln_wealth += (0.5f64.powi(halvings) * gain).ln_1p();
        }
    }

    pub fn standing(&self) -> Bet {
        // No stake is over 1, so a slight excess stands clear of the noise long before it has made anyone rich.
        let score = self.sum.max(0.0).powi(2) / (self.squares + UNSEEN) / 2.0;
        Bet {
            ln_tail: -ln_mean_exp(&self.ln_wealth),
            hindsight: self.ln_wealth.into_iter().fold(score, f64::max),
        }
    }

    /// The mean of E − 1.
    pub fn excess(&self) -> f64 {
        self.sum / self.length.max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Alpha;

    fn after(outcomes: impl IntoIterator<Item = f64>) -> Bettors {
        let mut bettors = Bettors::default();
        outcomes.into_iter().for_each(|outcome| bettors.settle(outcome, 1));
        bettors
    }

    #[test]
    fn a_fair_game_keeps_every_bettors_mean_wealth() {
        let game = [(0.0, 0.5), (0.5, 0.4), (8.0, 0.1)];
        let rounds = || game.iter().flat_map(|a| game.map(|b| (after([a.0, b.0]), a.1 * b.1)));
        for stake in 0..HALVINGS {
            let mean: f64 = rounds().map(|(bettors, chance)| chance * bettors.ln_wealth[stake].exp()).sum();
            assert!((mean - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn a_small_steady_excess_is_shown_and_a_shortfall_is_not() {
        let around = |mean: f64| after((0..4000).map(|i| mean + if i % 2 == 0 { 0.05 } else { -0.05 }));
        let [high, fair, low] = [1.006, 1.0, 0.9].map(|mean| around(mean).standing());
        assert!(Alpha::RUN.rejects(high.ln_tail) && high.hindsight > 24.0);
        assert!([fair, low].iter().all(|bet| bet.ln_tail > 0.0 && bet.hindsight < 1e-9));
        assert!(after([1.0, f64::NAN]).standing().ln_tail.is_nan());
    }
}
