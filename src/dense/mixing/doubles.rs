//! Powers of a kernel in doubles.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::power::{Goal, Power};
use crate::dense::Kernel;
use crate::dense::modulus::times;
use crate::numeric::{Interval, roundings};

/// Entries up to this go to 0, since their products would soon be slow subnormals. The errors allow for them.
const NEGLIGIBLE: f64 = 1e-100;

/// The laws after some steps, a column for each start.
pub(super) struct Doubles {
    columns: DMatrix<f64>,
    error: f64,
    law: Arc<(Vec<f64>, f64)>,
}

/// The nearest doubles, and their distance from the truth in the 1-norm. Tiny ones go to 0, for speed.
fn rounded(row: &[Interval]) -> (Vec<f64>, f64) {
    let nearest =
        row.iter().map(|entry| Some(entry.upper().to_f64()).filter(|&x| x > NEGLIGIBLE).unwrap_or(0.0));
    let width: f64 =
        row.iter().map(|entry| (entry.upper() - entry.lower()).to_f64() + 10.0 * NEGLIGIBLE).sum();
    (nearest.collect(), 1.01 * width)
}

impl Doubles {
    /// The rows and the law have so much error of their own.
    pub fn new(kernel: &Kernel<Interval>, law: &[Interval], [row_blur, law_blur]: [f64; 2]) -> Self {
        let n = kernel.states();
        let (rows, errors): (Vec<_>, Vec<_>) = (0..n).map(|x| rounded(kernel.row(x))).unzip();
        let error = errors.into_iter().max_by(f64::total_cmp).unwrap_or(0.0) + row_blur;
        let (law, law_error) = rounded(law);
        Self {
            columns: DMatrix::from_vec(n, n, rows.concat()),
            error,
            law: (law, law_error + law_blur).into(),
        }
    }

    /// The one law that follows from a start that is uniform on `states`.
    fn averaged(&self, states: Range<usize>) -> Self {
        let mean = self.columns.columns(states.start, states.len()).column_sum() / states.len() as f64;
        Self {
            columns: DMatrix::from_column_slice(mean.len(), 1, mean.as_slice()),
            error: self.error + 2.0 * roundings(states.len() + 1) * (1.0 + self.error),
            law: self.law.clone(),
        }
    }

    /// The two ends of the greatest total variation between a column and the law.
    fn distance(&self) -> [f64; 2] {
        let (law, law_error) = &*self.law;
        let farthest = |from: &[f64]| {
            let apart = |column: &[f64]| column.iter().zip(from).map(|(a, b)| (a - b).abs()).sum::<f64>();
            let columns = self.columns.as_slice().chunks(law.len());
            columns.map(|column| (apart(column), column)).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let error = self.error + 3.0 * roundings(law.len() + 4);
        let Some((apart, column)) = farthest(law).filter(|it| (it.0 + error).is_finite()) else {
            return [0.0, 1.0];
        };
        // Whatever the law is, one of two columns is as far from it as half the distance between them.
        let half = farthest(column).map_or(0.0, |other| other.0 / 2.0);
        [(apart - law_error).max(half) - error, apart + law_error + error]
            .map(|end| (end / 2.0).clamp(0.0, 1.0))
    }

    /// The distance at each power of this kernel, from the 0th on.
    pub fn distances(self, start: Option<Range<usize>>) -> impl Iterator<Item = [f64; 2]> {
        let mut power = start.map_or_else(|| self.identity(), |states| self.identity().averaged(states));
        (0..).map(move |step: usize| {
            if step > 0 {
                power = power.times(&self);
            }
            power.distance()
        })
    }
}

impl Power for Doubles {
    fn identity(&self) -> Self {
        let n = self.columns.nrows();
        Self { columns: DMatrix::identity(n, n), error: 0.0, law: self.law.clone() }
    }

    fn times(&self, other: &Self) -> Self {
        let n = self.columns.nrows();
        let mut columns = times(&other.columns, &self.columns);
        columns.apply(|entry| *entry = if *entry <= NEGLIGIBLE { 0.0 } else { *entry });
        let inherited = self.error + other.error + self.error * other.error;
        Self {
            columns,
            error: (inherited + roundings(n + 1) * (1.0 + inherited)) * (1.0 + 1e-9),
            law: self.law.clone(),
        }
    }

    fn is_mixed(&self, goal: &Goal) -> Option<bool> {
        let distance = goal.start.clone().map_or_else(|| self.distance(), |x| self.averaged(x).distance());
        let ([lower, upper], eps) = (distance.map(Interval::from), Interval::from(&goal.eps));
        if eps.is_below(&lower) { Some(false) } else { upper.is_below(&eps).then_some(true) }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{MixingTime, bisect};
    use super::*;
    use crate::numeric::{Rational, ratio};

    /// Two states that swap with chance 1/`odds`, in doubles alone.
    fn in_doubles(odds: u64, doublings: usize) -> MixingTime {
        let [stay, swap] = [Rational::ONE - ratio(1, odds), ratio(1, odds)].each_ref().map(Interval::from);
        let (kernel, mut known) =
            (Kernel::from_entries(2, vec![stay, swap, swap, stay]), MixingTime::UNKNOWN);
        bisect(
            Doubles::new(&kernel, &[0.5.into(); 2], [0.0; 2]),
            &Goal::default(),
            doublings,
            None,
            &mut known,
        );
        known
    }

    #[test]
    fn doubles_decide_long_times_and_stop_when_told() {
        assert_eq!(in_doubles(1_000_000, 64).steps(), Some(&346_574u32.into()));
        let cut_short = in_doubles(1000, 3);
        assert_eq!((cut_short.lower, cut_short.upper), (9u8.into(), None));
        assert!(rounded(&[Interval::from(1e-120)]).1 >= 1e-120);
    }
}
