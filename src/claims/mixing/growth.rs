//! Ladders of six heights, and the rule by which a time is said to grow like log n.

use crate::analysis::{from_meetings, from_slow_mode};
use crate::claims::prelude::*;
use crate::sampler::Couplings;

const RUNGS: usize = 6;

/// Equally spaced heights that end at `top` and start at `lowest` or a little above. None if they do not fit.
pub(super) fn rungs(lowest: usize, top: usize) -> Option<[usize; RUNGS]> {
    let step = top.checked_sub(lowest).map(|span| span / (RUNGS - 1)).filter(|&step| step > 0)?;
    Some(std::array::from_fn(|i| top - step * (RUNGS - 1 - i)))
}

/// log n, up to a constant factor and a small constant term.
pub(super) fn levels(height: usize) -> f64 {
    (height + 1) as f64
}

/// The side from which a time is bounded, named by the nearest growth that the bound excludes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Wrong {
    LogSquared,
    RootLog,
}

/// The least-squares slope of `ys` on `xs`, and what the line leaves over.
fn fit(xs: [f64; RUNGS], ys: [f64; RUNGS]) -> (f64, [f64; RUNGS]) {
    let [xs, ys] =
        [xs, ys].map(|values| values.map(|value| value - values.iter().sum::<f64>() / RUNGS as f64));
    let slope = dot(xs, ys) / dot(xs, xs);
    (slope, std::array::from_fn(|i| ys[i] - slope * xs[i]))
}

fn dot(a: [f64; RUNGS], b: [f64; RUNGS]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Whether `times` rise by a step or more, and bend at most half as much as the `wrong` growth does for the same
/// rise. The bend is 0 for a + b·log n and 1 for a + b·wrong, whatever a and b: a ratio of two times would be fooled
/// by the constant.
pub(super) fn is_linear(what: &str, wrong: Wrong, heights: [usize; RUNGS], times: [f64; RUNGS]) -> Outcome {
    let xs = heights.map(levels);
    let (name, power) = if wrong == Wrong::LogSquared { ("log² n", 2.0) } else { ("√(log n)", 0.5) };
    let ((slope, left), (wrong_slope, wrong_left)) = (fit(xs, times), fit(xs, xs.map(|x| x.powf(power))));
    let (rise, bend) = (
        slope * (xs[RUNGS - 1] - xs[0]),
        dot(left, wrong_left) / dot(wrong_left, wrong_left) * wrong_slope / slope,
    );
    let seen = format!("{what}, {times:.2?} at the heights {heights:?},");
    let rises = Outcome::measured(Evidence::Statistical, 1.0, rise, format_args!("{seen} rises by a step"));
    let bends = format_args!("{seen} bends at most half as much as {name}");
    rises.and(Outcome::measured(Evidence::Statistical, if bend < 0.0 { 0.0 } else { bend }, 0.5, bends))
}

/// The mean of the meeting `times`, if every run met. Four times the true mean bounds the mixing time.
pub(super) fn mean(times: &[Option<u64>]) -> Option<f64> {
    Some(times.iter().copied().sum::<Option<u64>>()? as f64 / times.len() as f64)
}

/// Runs of the bounding chain on `tree`: 128, or on a small tree as many as cost about the same as a large one's.
pub(super) fn meetings(tree: &Model, chance: Chance) -> Result<Vec<Option<u64>>> {
    let (n, height) =
        (usize::try_from(tree.free_vertices()).unwrap_or(usize::MAX), tree.height().unwrap_or(0));
    let runs = Some(((1 << 21) / n).clamp(128, 1024));
    Couplings { tree, runs, seed: chance.seed.named("meetings").child(height as u64) }.of_all_starts()
}

/// The upper bound on the mixing time that meeting `times` give. It takes half of the case's false alarms.
pub(super) fn upper_bound(times: &[Option<u64>], chance: Chance) -> Option<Interval> {
    from_meetings("", times, true, chance.alpha.split(2))
        .time(0.25.into())
        .map(|steps| Interval::from(&steps))
}

/// Whether SW on the tree `model` mixes in O(log n), up to its height. Only rigorous bounds refute: if the lower one
/// at the top is past the upper one at the lowest rung, scaled by log² n. `judge` gets the verdict of the rule, which
/// may fail only because the coupling is loose.
pub(super) fn sw_is_fast(model: &Model, chance: Chance, judge: fn(Outcome) -> Outcome) -> Result<Outcome> {
    let Some(heights) = rungs(1, branching(model)?.height()) else { return Ok(Outcome::Vacuous) };
    let slow = from_slow_mode(model)?.and_then(|bound| bound.time(0.25.into()));
    let mut means = [0.0; RUNGS];
    // After the lowest rung comes the top, so that a tree out of reach is refused at once.
    for rung in std::iter::once(0).chain((1..RUNGS).rev()) {
        let (height, found) = (heights[rung], &mut means[rung]);
        let times = meetings(&at_height(model, height)?, chance)?;
        if let (Some(lower), Some(upper), true) = (&slow, upper_bound(&times, chance), height == heights[0]) {
            let scale = (levels(heights[RUNGS - 1]) / levels(height)).powi(2);
            let [lower, allowed] =
                [Interval::from(lower), upper * Interval::from(scale)].map(|x| x.midpoint().to_f64());
            let what = "the mixing time grows more slowly than log² n";
            if let refuted @ Outcome::Refuted { .. } =
                Outcome::measured(Evidence::Statistical, lower, allowed, what)
            {
                return Ok(refuted);
            }
        }
        let Some(mean) = mean(&times) else {
            return Ok(Outcome::Undecided(format!(
                "the bounding chain did not always meet at height {height}"
            )));
        };
        *found = mean;
    }
    Ok(judge(is_linear("the mean time for all starts to meet", Wrong::LogSquared, heights, means)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdicts on a + b·growth(log n), over ladders like those of the claims and constants of both signs.
    fn verdicts(wrong: Wrong, growth: fn(f64) -> f64) -> impl Iterator<Item = bool> {
        let ladders =
            [(1, 6), (1, 11), (1, 16), (5, 20), (5, 25)].map(|(lowest, top)| rungs(lowest, top).unwrap());
        let cases = ladders
            .into_iter()
            .flat_map(|heights| [(0.0, 4.0), (50.0, 3.0), (-5.0, 9.0)].map(|ab| (heights, ab)));
        cases.map(move |(heights, (a, b))| {
            let times = heights.map(|height| a + b * growth(levels(height)));
            matches!(is_linear("x", wrong, heights, times), Outcome::Holds { .. })
        })
    }

    #[test]
    fn from_above_log_squared_is_rejected_and_log_is_not() {
        for right in [|x| x, f64::sqrt, |x: f64| x.powf(1.3)] {
            assert!(verdicts(Wrong::LogSquared, right).all(|holds| holds));
        }
        for wrong in [|x| x * x, |x: f64| x.powf(1.6), |x: f64| (x / 4.0).exp2(), f64::exp2, |_| f64::NAN] {
            assert!(verdicts(Wrong::LogSquared, wrong).all(|holds| !holds));
        }
    }

    #[test]
    fn from_below_root_log_is_rejected_and_log_is_not() {
        for right in [|x| x, |x| x * x, |x: f64| x.powf(0.85)] {
            assert!(verdicts(Wrong::RootLog, right).all(|holds| holds));
        }
        for wrong in
            [f64::sqrt, |x: f64| x.powf(0.7), f64::ln, |_| 3.0, |x: f64| -x, |x| x / 1000.0, |_| f64::NAN]
        {
            assert!(verdicts(Wrong::RootLog, wrong).all(|holds| !holds));
        }
    }

    #[test]
    fn a_ladder_has_six_distinct_heights_or_none() {
        assert_eq!([rungs(1, 17), rungs(5, 9), rungs(5, 2)], [Some([2, 5, 8, 11, 14, 17]), None, None]);
    }
}
