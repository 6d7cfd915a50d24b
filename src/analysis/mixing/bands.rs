//! Confidence bands from independent runs.
//!
//! A step or a threshold is chosen after the runs are seen, so one test would not do. But the k-th of R sorted
//! values has a known chance of lying past any quantile, whatever their law. So Clopper and Pearson's limit at
//! α/R for each k holds at every step, or every threshold, at once.

use super::bound::{Bound, Decay, Side};
use crate::Evidence;
use crate::numeric::Wide;
use crate::stats::{Alpha, binomial};

/// For each number of `runs` in which an event was seen, from 0 to all, the most that its chance can be. They hold
/// together at every member of a nested family of events, except with chance `alpha`.
pub(super) fn upper_limits(runs: usize, alpha: Alpha) -> Vec<f64> {
    let limit = |seen| {
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..24 {
            let middle = f64::midpoint(low, high);
            let is_excluded = alpha.split(runs).rejects(binomial::ln_lower_tail(runs, middle, seen));
            *if is_excluded { &mut high } else { &mut low } = middle;
        }
        high
    };
    (0..=runs).map(limit).collect()
}

/// The distance is at most the chance that a coupling has not met, which `times` bound from above.
///
/// A coupling `of_all` starts can begin afresh at any step, so its chances of not meeting multiply. That reaches
/// distances far below 1/R.
pub(crate) fn from_meetings(name: &str, times: &[Option<u64>], of_all: bool, alpha: Alpha) -> Bound {
    let (runs, mut met): (_, Vec<_>) =
        (times.len(), times.iter().flatten().map(|&time| time as usize).collect());
    met.sort_unstable();
    let (limits, mut left) = (upper_limits(runs, alpha), runs);
    let drop = |equal: &[usize]| {
        left -= equal.len();
        (equal[0].max(1), limits[left].ln())
    };
    let drops: Vec<_> = met.chunk_by(|a, b| a == b).map(drop).collect();
    let at = move |step: usize| {
        let ln_once =
            |step| drops[..drops.partition_point(|drop| drop.0 <= step)].last().map_or(0.0, |drop| drop.1);
        let repeated = drops
            .iter()
            .filter(|_| of_all)
            .map(|&(time, ln)| (step / time) as f64 * ln + ln_once(step % time));
        let twos = repeated.fold(ln_once(step), f64::min) / std::f64::consts::LN_2;
        Wide::from((twos - twos.floor()).exp2()).shifted(twos.floor() as i64)
    };
    Bound::new(
        Side::Upper,
        Evidence::Statistical,
        format!("{name}, in {runs} runs"),
        Decay::Stepwise(Box::new(at)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Seed, Source};

    #[test]
    fn the_limit_for_an_event_never_seen_has_a_closed_form() {
        let limits = upper_limits(128, Alpha::RUN);
        assert!((limits[0] - (1.0 - (1e-6f64 / 128.0).powf(1.0 / 128.0))).abs() < 1e-6);
        assert!(limits.is_sorted() && limits[128] == 1.0);
    }

    #[test]
    fn a_band_fails_at_some_step_no_more_often_than_it_says() {
        // Geometric times are the tight case for multiplying, and so slow a one has few ties.
        let (alpha, trials, mut source) = (Alpha::new(0.2).unwrap(), 1000, Seed::new(0).stream());
        let fails = |_: &usize| {
            let times: Vec<_> = (0..24).map(|_| (1..).find(|_| source.coin(&0.02))).collect();
            let band = from_meetings("", &times, true, alpha);
            (0..400).any(|step| band.at(step).to_f64() < 0.98f64.powi(step as i32))
        };
        let failures = (0..trials).filter(fails).count();
        assert!(!Alpha::RUN.rejects(binomial::ln_upper_tail(trials, 0.2, failures)), "{failures}");
        assert!(failures > 10, "{failures} failures show a needlessly wide band");
    }

    #[test]
    fn only_a_coupling_of_all_starts_multiplies() {
        let bound = |of_all| from_meetings("", &[Some(10); 128], of_all, Alpha::RUN).time(1e-3.into());
        assert_eq!([bound(true), bound(false)], [Some(40u8.into()), None]);
        assert_eq!(from_meetings("", &[None; 128], true, Alpha::RUN).time(0.99.into()), None);
    }
}
