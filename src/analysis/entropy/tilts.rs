//! Shares of entropy from above at any height: a search among exponential tilts of the per-level counts.

use std::cell::Cell;
use std::f64::consts::FRAC_PI_4;

use super::climb::{compass, quasi_newton};
use crate::Result;
use crate::model::Model;
use crate::numeric::larger;
use crate::tree::{Classes, Markov};

/// Starts to climb from.
const CLIMBS: usize = 6;
/// Rounds of a climb among shapes, and of the last one, among all coefficients.
const ROUNDS: [usize; 2] = [40, 60];

/// A tilt by four numbers: the logarithm of its size, its angle between the spins and the edges, and the slope
/// and curvature of the logarithm of its profile over the levels.
type Shape = [f64; 4];

/// For each depth, the coefficients of the count of spin 0 and of the agreeing edges, one after the other. They
/// are in units of the count's deviation, which is about the root of the level's width.
fn coefficients(&[size, angle, slope, curvature]: &Shape, height: usize) -> Vec<f64> {
    let exponent = |depth: usize| {
        let x = depth as f64 / height.max(1) as f64 - 0.5;
        slope * x + curvature * x * x
    };
    let top = (0..=height).map(exponent).fold(f64::NEG_INFINITY, f64::max);
    let at =
        |depth| [angle.cos(), angle.sin()].map(|part| part * (size + exponent(depth) - top).min(50.0).exp());
    (0..=height).flat_map(at).collect()
}

/// The best of each size and profile, over eight angles. `reach` is the size that moves every spin.
fn starts(reach: f64, ratio: impl Fn(&Shape) -> f64) -> Vec<(f64, Shape)> {
    let sizes = [-reach / 2.0, -1.0, 2.0, reach / 2.0, reach - 1.0, reach + 1.0];
    // At the top, in the middle, the same coefficient on every level, and at the bottom.
    let profiles = [[-reach, 0.0], [0.0, -6.0], [reach, 0.0], [4.0 * reach, 0.0]];
    let best = |size, [slope, curvature]: [f64; 2]| {
        let shapes = (0..8).map(|eighths| [size, f64::from(eighths) * FRAC_PI_4, slope, curvature]);
        shapes.map(|shape| (ratio(&shape), shape)).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut starts: Vec<_> =
        sizes.into_iter().flat_map(|size| profiles.map(|profile| best(size, profile))).flatten().collect();
    starts.sort_by(|a, b| b.0.total_cmp(&a.0));
    starts
}

/// The least `lost`/Ent f found among tilts, or NaN if any ratio was. `lost` is given a law, its entropy and μ.
fn least_share(model: &Model, lost: fn(&Markov, f64, &Markov) -> f64) -> Result<f64> {
    let classes = &Classes::new(model)?;
    let gibbs = &Markov::gibbs(classes)?;
    let (h, units): (_, Vec<_>) =
        (classes.height(), classes.log2_widths().iter().map(|bits| (-bits / 2.0).exp2()).collect());
    // Past this a coefficient has all but fixed its spins or edges.
    let most = 4.0 + 3.0 * classes.coupling().beta();
    let law = |coefficients: &[f64]| {
        let level = |(pair, unit): (&[f64; 2], &f64)| pair.map(|value| (value * unit).clamp(-most, most));
        gibbs.tilted(&Vec::from_iter(coefficients.as_chunks().0.iter().zip(&units).map(level)))
    };
    let (least, is_defined) = (gibbs.least_entropy(), Cell::new(true));
    let ratio = |coefficients: &[f64]| {
        let tilted = law(coefficients);
        let entropy = tilted.entropy(gibbs);
        let ratio = if entropy < least {
            0.0
        } else {
            entropy / larger(lost(&tilted, entropy, gibbs), 1e-12 * entropy)
        };
        is_defined.set(is_defined.get() && !ratio.is_nan());
        ratio
    };
    let of_shape = |shape: &Shape| ratio(&coefficients(shape, h));
    let starts = starts(-units[h].ln(), of_shape);
    let climbs =
        starts[..CLIMBS].iter().map(|start| compass(start.1, [1.0, 0.3, 2.0, 2.0], ROUNDS[0], of_shape));
    let shaped = coefficients(&climbs.fold(starts[0], |a, b| if b.0 > a.0 { b } else { a }).1, h);
    let scales: Vec<_> = shaped.chunks(2).flat_map(|pair| [pair[0].hypot(pair[1]); 2]).collect();
    let best = quasi_newton(&shaped, &scales, ROUNDS[1], ratio).0;
    Ok(if is_defined.get() { best.recip() } else { f64::NAN })
}

/// From above, what the even and the odd levels see together.
pub(crate) fn least_even_odd_share(model: &Model) -> Result<f64> {
    least_share(model, |law, _, gibbs| law.local_entropy(gibbs))
}

/// From above, what a step of SW loses. The law after the step is seen only through the pairs along edges, which
/// hold no more than its entropy.
pub(crate) fn least_sw_share(model: &Model) -> Result<f64> {
    least_share(model, |law, entropy, gibbs| entropy - law.after_sw().entropy(gibbs))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Blocks, Boundary};
    use crate::tree::{block_gap_from_above, gap_from_above};

    /// The best tilts in the cold are far from f = 1. SciPy's L-BFGS-B, on a recursion of its own, found these.
    #[test]
    fn the_search_reaches_what_another_found_in_the_cold() {
        for (beta, height, known) in [(3.0, 10, 6.56), (3.0, 20, 6.78), (6.0, 10, 4.55)] {
            let found =
                least_even_odd_share(&Model::tree(2, height, 2, beta, Boundary::Mono).unwrap()).unwrap();
            assert!((found * known - 1.0).abs() < 0.01, "{found} against {known}");
        }
    }

    /// As f → 1 the ratios become those of variances, whose best per-level count an eigenproblem finds.
    #[test]
    fn the_search_reaches_what_the_best_count_gives_for_variances() {
        for (d, q, beta, boundary) in
            [(2, 2, 0.6, "free"), (2, 2, 3.0, "mono"), (2, 3, 1.2, "repeat:0,1"), (3, 2, 1.5, "mono")]
        {
            let model = Model::tree(d, 12, q, beta, boundary.parse().unwrap()).unwrap();
            let classes = Classes::new(&model).unwrap();
            let even_odd = block_gap_from_above(&classes, &Blocks::EvenOdd).unwrap().to_f64();
            let sw = 1.0 - (1.0 - gap_from_above(&classes).unwrap().to_f64()).powi(2);
            let (local, stepped) = (least_even_odd_share(&model).unwrap(), least_sw_share(&model).unwrap());
            assert!(
                0.99 * local < even_odd && 0.99 * stepped < sw,
                "{model}: {local}, {even_odd}; {stepped}, {sw}"
            );
        }
    }
}
