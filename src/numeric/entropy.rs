//! The search for a function that keeps most of its entropy under conditional expectations.

use super::{CLEAR_OF_UNDERFLOW, Wide, larger};

/// A climb ends at a step that gains less than this share.
const LEAST_GAIN: f64 = 1e-10;
/// The power iteration ends after so many steps, or once no entry moves by more than `SETTLED`. Its result is only
/// a start for the climbs, so it may be rough.
const POWER_STEPS: usize = 200;
const SETTLED: f64 = 1e-7;
/// The most values of a view whose likelihoods are starts, and the most points for which indicators are. Each start
/// costs a pass over the whole law.
const LIKELIHOOD_STARTS: usize = 64;
const INDICATOR_STARTS: usize = 256;

/// x ln x − x + 1, without the cancellation near x = 1.
fn divergence(x: f64) -> f64 {
    let t = x - 1.0;
    match x {
        0.0 => 1.0,
        _ if t.abs() < 1e-3 => t * t * (0.5 - t * (1.0 / 6.0 - t * (1.0 / 12.0 - t / 20.0))),
        _ => x * x.ln() - t,
    }
}

fn mean(law: &[f64], f: &[f64]) -> f64 {
    law.iter().zip(f).map(|(mass, value)| mass * value).sum()
}

/// Ent f = E f ln f − E f ln E f under `law`, for f ≥ 0.
pub(crate) fn entropy(law: &[f64], f: &[f64]) -> f64 {
    let mean = mean(law, f);
    law.iter().zip(f).map(|(mass, value)| mass * (mean * divergence(value / mean))).sum()
}

/// About the most that rounding moves the square root of an [`entropy`].
pub(crate) fn entropy_noise(law: &[f64], f: &[f64]) -> f64 {
    (8.0 + (law.len() as f64).sqrt()) * f64::EPSILON * mean(law, f).sqrt()
}

/// Positive functions along `direction`, from very near the constant 1 to far from it, on both sides.
pub(crate) fn tilts(direction: &[Wide]) -> Vec<Vec<f64>> {
    let largest = direction.iter().map(|value| value.abs()).fold(Wide::from(f64::MIN_POSITIVE), Wide::max);
    let tilt = |size: f64| direction.iter().map(|&value| (size * (value / largest).to_f64()).exp()).collect();
    [1e-4, -1e-4, 3e-3, -3e-3, 0.3, -0.3, 3.0, -3.0].map(tilt).to_vec()
}

/// A noisy view X of a variable Y: for each y, the pairs (x, P(X = x | Y = y)).
pub(crate) type Channel = Vec<Vec<(usize, f64)>>;

/// The ratio Σ Ent E[f | X] / Ent f, with a term for each of several views X of one variable Y.
///
/// With one view its supremum is the ε of entropy mixing. With two, it is 2 − 1/C for the best C in
/// Ent f ≤ C·(E Ent(f | X₁) + E Ent(f | X₂)).
pub(crate) struct Contraction {
    law: Vec<f64>,
    views: Vec<(Channel, Vec<f64>)>,
}

impl Contraction {
    /// `law` is that of Y, and must be positive.
    pub fn new(law: Vec<f64>, channels: Vec<Channel>) -> Self {
        let view = |channel: Channel| {
            let mut marginal =
                vec![0.0; channel.iter().flatten().map(|entry| entry.0 + 1).max().unwrap_or(0)];
            for (mass, row) in law.iter().zip(&channel) {
                row.iter().for_each(|&(x, chance)| marginal[x] += mass * chance);
            }
            (channel, marginal)
        };
        Self { views: channels.into_iter().map(view).collect(), law }
    }

    /// E[f | X] for each view.
    fn seen(&self, f: &[f64]) -> Vec<Vec<f64>> {
        let see = |(channel, marginal): &(Channel, Vec<f64>)| {
            let mut seen = vec![0.0; marginal.len()];
            for ((mass, value), row) in self.law.iter().zip(f).zip(channel) {
                row.iter().for_each(|&(x, chance)| seen[x] += mass * chance * value);
            }
            seen.iter().zip(marginal).map(|(seen, mass)| seen / larger(*mass, f64::MIN_POSITIVE)).collect()
        };
        self.views.iter().map(see).collect()
    }

    /// Σ E[g(X) | Y] over the views.
    fn pulled_back(&self, g: &[Vec<f64>]) -> Vec<f64> {
        let at = |y: usize| {
            self.views.iter().zip(g).flat_map(move |(view, g)| view.0[y].iter().map(|&(x, p)| p * g[x]))
        };
        (0..self.law.len()).map(|y| at(y).sum()).collect()
    }

    /// The ratio at `f`, less what rounding could have added: a search would otherwise seek out the noise.
    fn ratio(&self, f: &[f64]) -> f64 {
        let kept: f64 = self.views.iter().zip(self.seen(f)).map(|(view, seen)| entropy(&view.1, &seen)).sum();
        let (noise, size) = (entropy_noise(&self.law, f), mean(&self.law, f));
        let ratio = (larger(kept.sqrt() - 2.0 * noise, 0.0) / (entropy(&self.law, f).sqrt() + noise)).powi(2);
        // A function that cannot be judged shows nothing, and 0 is always a lower bound.
        if ratio.is_finite() && size > CLEAR_OF_UNDERFLOW { ratio } else { 0.0 }
    }

    /// Climbs from `f`. The next f is the exponential tilt that maximises a minorant, so no step goes down.
    fn climb(&self, mut f: Vec<f64>, steps: usize) -> (f64, Vec<f64>) {
        let mut ratio = self.ratio(&f);
        for _ in 0..if ratio > 0.0 { steps } else { 0 } {
            let logs: Vec<Vec<_>> = self
                .seen(&f)
                .iter()
                .map(|seen| seen.iter().map(|h| larger(*h, 1e-300).ln()).collect())
                .collect();
            let tilt = self.pulled_back(&logs);
            let top = tilt.iter().copied().fold(f64::NEG_INFINITY, larger);
            let next: Vec<_> = tilt.iter().map(|tilt| ((tilt - top) / ratio).exp()).collect();
            let better = self.ratio(&next);
            if better <= ratio * (1.0 + LEAST_GAIN) {
                break;
            }
            (ratio, f) = (better, next);
        }
        (ratio, f)
    }

    /// The direction in which the ratio is largest as f → 1, where entropy becomes variance.
    fn flattest(&self) -> Vec<f64> {
        let mut g: Vec<_> = (0..self.law.len()).map(|y| ((y * y + 1) as f64).sin()).collect();
        for _ in 0..POWER_STEPS {
            let next = self.pulled_back(&self.seen(&g));
            let centre = mean(&self.law, &next);
            let size = next.iter().map(|value| (value - centre).abs()).fold(f64::MIN_POSITIVE, larger);
            let next: Vec<_> = next.iter().map(|value| (value - centre) / size).collect();
            if std::mem::replace(&mut g, next).iter().zip(&g).all(|(old, new)| (old - new).abs() < SETTLED) {
                break;
            }
        }
        g
    }

    /// The largest ratio found, with the function that has it: a lower bound on the supremum.
    ///
    /// The search starts near f = 1 and far from it along the flattest direction, from the likelihood of
    /// each value of each view, from point indicators, and from `hints`.
    pub fn search(&self, hints: Vec<Vec<f64>>) -> (f64, Vec<f64>) {
        let (n, mut starts) = (self.law.len(), hints);
        starts.extend(tilts(&self.flattest().into_iter().map(Wide::from).collect::<Vec<_>>()));
        for (channel, marginal) in &self.views {
            let likelihood =
                |x| channel.iter().map(|row| row.iter().find(|e| e.0 == x).map_or(0.0, |e| e.1)).collect();
            starts.extend((0..marginal.len().min(LIKELIHOOD_STARTS)).map(likelihood));
        }
        starts.extend(
            (0..if n <= INDICATOR_STARTS { n } else { 0 })
                .map(|point| (0..n).map(|y| f64::from(y == point)).collect()),
        );
        // Short climbs from the most promising starts, then a long one from the best.
        let mut found: Vec<_> = starts.into_iter().map(|f| (self.ratio(&f), f)).collect();
        for (keep, steps) in [(12, 8), (3, 60), (1, 3000)] {
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            found = found.into_iter().take(keep).map(|(_, f)| self.climb(f, steps)).collect();
        }
        found.swap_remove(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_channels_reach_their_constants() {
        // A symmetric flip keeps (1 − 2δ)², only as f → 1; an erasure keeps what it does not erase.
        let flip = vec![vec![(0, 0.9), (1, 0.1)], vec![(0, 0.1), (1, 0.9)]];
        assert!((Contraction::new(vec![0.5, 0.5], vec![flip]).search(vec![]).0 - 0.64).abs() < SETTLED);
        // No function keeps more than all its entropy, however lopsided the law.
        let lopsided = Contraction::new(
            vec![1.0, 1e-40],
            vec![vec![vec![(0, 0.7), (1, 0.3)], vec![(0, 0.3), (1, 0.7)]]],
        );
        assert!(lopsided.search(vec![]).0 < 1.0);
        let erasure = vec![vec![(0, 0.7), (2, 0.3)], vec![(1, 0.7), (2, 0.3)]];
        assert!((Contraction::new(vec![0.2, 0.8], vec![erasure]).search(vec![]).0 - 0.7).abs() < SETTLED);
    }
}
