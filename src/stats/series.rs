//! Long series in bounded memory, and what their correlations mean for a sum.

use std::ops::AddAssign;

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::beta::ln_beta;
use statrs::function::factorial::ln_binomial;

/// With fewer bins, too few lags are seen to tell an autocorrelation time.
const FEWEST_BINS: usize = 8;
/// A variance below this share of the mean square is what rounding leaves of a constant series.
const ROUNDED_VARIANCE: f64 = 1e-12;

/// Sums of some columns over consecutive rows. When there are too many bins, neighbours merge.
pub(crate) struct Bins<T> {
    sums: Vec<Vec<T>>,
    most: usize,
    /// The rows of a bin. The last may have fewer.
    width: usize,
    rows: usize,
}

impl<T: Copy + AddAssign + Into<f64>> Bins<T> {
    /// At most `most` bins, an even number, of at least `width` rows.
    pub fn new(most: usize, width: usize) -> Self {
        Self { sums: Vec::new(), most, width, rows: 0 }
    }

    /// Adds the sums over some `rows`, which must not straddle two bins.
    pub fn add(&mut self, values: &[T], rows: usize) {
        let merge = |sums: &mut [T], more: &[T]| sums.iter_mut().zip(more).for_each(|(sum, &x)| *sum += x);
        if self.rows == self.most * self.width {
            let mut halves = std::mem::take(&mut self.sums).into_iter();
            while let Some((mut first, second)) = halves.next().zip(halves.next()) {
                merge(&mut first, &second);
                self.sums.push(first);
            }
            self.width *= 2;
        }
        match self.sums.get_mut(self.rows / self.width) {
            Some(sums) => merge(sums, values),
            None => self.sums.push(values.to_vec()),
        }
        self.rows += rows;
    }

    /// One column, in the bins that begin at row `start` or later.
    pub fn column(&self, column: usize, start: usize) -> Series {
        let skipped = start.div_ceil(self.width);
        let sums = self.sums.iter().skip(skipped).map(|sums| sums[column].into()).collect();
        Series { sums, width: self.width, rows: self.rows.saturating_sub(skipped * self.width) }
    }
}

/// One series, summed in bins.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    sums: Vec<f64>,
    width: usize,
    pub rows: usize,
}

/// The variance of a sum, estimated by batch means.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Batches {
    pub variance: f64,
    pub degrees: usize,
}

impl Batches {
    /// ln of the two-sided p-value of Student's test that the mean is 0. It holds only for long batches.
    pub fn ln_tail(self, sum: f64) -> f64 {
        let t = sum.abs() / self.variance.max(f64::MIN_POSITIVE).sqrt();
        StudentsT::new(0.0, 1.0, self.degrees as f64).map_or(0.0, |law| (2.0 * law.sf(t.min(1e100))).ln())
    }
}

impl Series {
    pub fn total(&self) -> f64 {
        self.sums.iter().sum()
    }

    /// The series of the sums with `other`, which has the same bins.
    pub fn plus(mut self, other: Self) -> Self {
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, more)| *sum += more);
        self
    }

    fn full_bins(&self) -> &[f64] {
        &self.sums[..self.rows / self.width]
    }

    /// From batches of at least `length` rows, if there are `fewest` of them.
    pub fn batches(&self, length: f64, fewest: usize) -> Option<Batches> {
        let bins = ((length / self.width as f64).ceil() as usize).max(1);
        let count = Some(self.full_bins().len() / bins).filter(|&count| count >= fewest.max(2))?;
        let mean = self.total() / self.rows as f64;
        let deviation = |batch: usize| {
            let [start, end] = [batch, batch + 1].map(|batch| batch * self.sums.len() / count);
            let rows = (end * self.width).min(self.rows) - start * self.width;
            self.sums[start..end].iter().sum::<f64>() - rows as f64 * mean
        };
        let squares: f64 = (0..count).map(|batch| deviation(batch).powi(2)).sum();
        Some(Batches { variance: squares * count as f64 / (count - 1) as f64, degrees: count - 1 })
    }

    /// The integrated autocorrelation time ½ + ρ₁ + ρ₂ + …, in rows, by Geyer's initial monotone sequence. `squares` is
    /// the sum of the squares of the rows. `None` if the series is constant or very short.
    pub fn autocorrelation_time(&self, squares: f64) -> Option<f64> {
        let (bins, rows) = (self.full_bins(), self.rows as f64);
        let variance = squares / rows - (self.total() / rows).powi(2);
        (bins.len() >= FEWEST_BINS && variance > ROUNDED_VARIANCE * squares / rows).then_some(())?;
        let centre = mean(bins);
        let centred: Vec<_> = bins.iter().map(|sum| sum - centre).collect();
        let at = |lag: usize| {
            centred.iter().zip(&centred[lag..]).map(|(a, b)| a * b).sum::<f64>() / bins.len() as f64
        };
        let pairs = (0..bins.len() / 2).map(|i| at(2 * i) + at(2 * i + 1)).take_while(|&pair| pair > 0.0);
        let falling = pairs.scan(f64::INFINITY, |least, pair| {
            *least = pair.min(*least);
            Some(*least)
        });
        let time = ((falling.sum::<f64>() - at(0) / 2.0) / self.width as f64 / variance).max(0.0);
        // The sequence ends at the first dip, as that between interleaved runs. Long batches see past it, with more noise.
        let long = self.batches(rows / 17.0, 8).map(|batches| batches.variance / rows / variance / 2.0);
        Some(long.filter(|&long| long > 3.0 * time).unwrap_or(time))
    }

    /// The rows to drop as burn-in: twice those before the series first meets the median of its second half, and at
    /// most half of all.
    pub fn burn_in(&self) -> usize {
        let bins = self.full_bins();
        let Some(level) = median(&bins[bins.len() / 2..]) else { return 0 };
        let met = bins.iter().position(|sum| (sum - level) * (bins[0] - level) <= 0.0).unwrap_or(0);
        (2 * met).min(bins.len() / 2) * self.width
    }

    /// The mean of the last twentieth of the rows, less that of the first.
    pub fn drift(&self) -> f64 {
        let bins = self.full_bins();
        let part = bins.len().div_ceil(20);
        (mean(&bins[bins.len() - part..]) - mean(&bins[..part])) / self.width as f64
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

fn median(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| *values.to_vec().select_nth_unstable_by(values.len() / 2, f64::total_cmp).1)
}

/// A test of runs above and below the median: ln of a p-value for `values` being in random order, and how often they
/// cross the median, as a share of what a random order would give.
///
/// In random order, all C(n, k) patterns of k highs are equally likely. So the chance of the pattern under any other
/// law, here a Markov chain with uniform priors, times C(n, k), is an e-value.
pub(crate) fn runs_test(values: &[f64]) -> (f64, f64) {
    let Some(level) = median(values) else { return (0.0, 1.0) };
    // Ties go to the smaller side.
    let count = |side| values.iter().filter(|value| value.total_cmp(&level) == side).count();
    let ties_are_high = count(std::cmp::Ordering::Greater) < count(std::cmp::Ordering::Less);
    let sides: Vec<_> =
        values.iter().map(|&x| usize::from(x > level || ties_are_high && x == level)).collect();
    let mut moves = [[0.0; 2]; 2];
    sides.windows(2).for_each(|pair| moves[pair[0]][pair[1]] += 1.0);
    let (n, highs) = (sides.len(), sides.iter().sum::<usize>());
    let markov: f64 = moves.iter().map(|[to_low, to_high]| ln_beta(to_low + 1.0, to_high + 1.0)).sum();
    let ln_e = markov - 2f64.ln() + ln_binomial(n as u64, highs as u64);
    ((-ln_e).min(0.0), (moves[0][1] + moves[1][0]) * n as f64 / (2 * highs * (n - highs)).max(1) as f64)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::Seed;

    /// An autoregressive series with the correlation `rho`, from `start`, and its squares.
    fn autoregressive(rho: f64, start: f64, rows: usize) -> Bins<f64> {
        let (mut bins, mut rng, mut x) = (Bins::new(4096, 1), Seed::new(0).rng(), start);
        for _ in 0..rows {
            bins.add(&[x, x * x], 1);
            x = rho * x + rng.random_range(-1.0..1.0);
        }
        bins
    }

    #[test]
    fn the_time_and_the_variance_are_those_of_an_autoregression() {
        for rho in [0.0, 0.9] {
            let bins = autoregressive(rho, 0.0, 100_001);
            let series = bins.column(0, 0);
            let time = series.autocorrelation_time(bins.column(1, 0).total()).unwrap();
            assert!((time / (0.5 + rho / (1.0 - rho)) - 1.0).abs() < 0.2, "{time}");
            let variance = series.batches(200.0, 8).unwrap().variance / 100_001.0;
            assert!((variance * 3.0 * (1.0 - rho) * (1.0 - rho) - 1.0).abs() < 0.3, "{variance}");
            assert!(series.batches(20_000.0, 8).is_none());
        }
    }

    #[test]
    fn interleaved_runs_are_not_taken_for_independent_rows() {
        let (mut bins, mut rng, mut runs) = (Bins::new(4096, 1), Seed::new(0).rng(), [0.0; 16]);
        for row in 0..4096 {
            let x: &mut f64 = &mut runs[row % 16];
            *x = 0.95 * *x + rng.random_range(-1.0..1.0);
            bins.add(&[*x, *x * *x], 1);
        }
        assert!(bins.column(0, 0).autocorrelation_time(bins.column(1, 0).total()).unwrap() > 2.0);
    }

    #[test]
    fn burn_in_outlasts_a_far_start() {
        let bins = autoregressive(0.9, 1e6, 3000);
        let start = bins.column(0, 0).burn_in();
        assert!((200..500).contains(&start), "{start}");
        assert!(bins.column(0, 0).drift() < -1e4 && bins.column(0, start).drift().abs() < 3.0);
    }

    #[test]
    fn the_test_of_runs_keeps_its_level_on_every_order() {
        let patterns = (0..1u32 << 16).filter(|bits| bits.count_ones() == 8);
        let tails: Vec<_> = patterns
            .map(|bits| {
                runs_test(&[0; 16].iter().zip(0..).map(|(_, i)| f64::from(bits >> i & 1)).collect::<Vec<_>>())
                    .0
            })
            .collect();
        for alpha in [0.5f64, 0.1, 0.02] {
            let alarms = tails.iter().filter(|&&tail| tail <= alpha.ln()).count();
            assert!(alarms > 0 && alarms as f64 <= alpha * tails.len() as f64, "{alarms} at {alpha}");
        }
    }
}
