//! A slow boundary at a given p. Longer paths imitate a larger complete graph at its critical coupling, where the heat
//! bath is slow to grow a large cluster. `docs/slow-boundary.md` has the proof.

use super::Embedding;
use super::counting::{connected, graphs};
use super::frame::{Frame, in_series};
use crate::error::ensure;
use crate::model::Coupling;
use crate::numeric::{Interval, Rational, Weight, Wide, sum};
use crate::{Result, parallel};

/// The most vertices of the complete graph. The work is their square.
const VERTICES: usize = 1 << 16;

/// The mass of the edge sets of the complete graph on `n` vertices that have no cluster of over `cap`, and the
/// stationary flow out of them under the heat bath on paths at `along` an edge, which act as edges at `coupling`.
pub(crate) fn largest_cluster(
    n: usize,
    cap: usize,
    q: &Rational,
    [coupling, along]: [&Coupling; 2],
) -> [Interval; 2] {
    let (each, connected) = (Wide::from(q), connected(&Wide::from(&coupling.v::<Rational>()), n));
    let (all, small) =
        parallel::join(|| graphs(&connected, &each, n)[n], || graphs(&connected[..=cap], &each, n));
    // Only a merge leaves the set, by one of the ij edges between two clusters of i and j vertices.
    let merges = |i: usize| {
        connected[i] * sum((cap + 1 - i..=cap.min(n - i)).map(|j| connected[j] * small[n - i - j]))
    };
    let merges = sum(parallel::map(1..cap + 1, merges)) * each * each;
    // Nothing is subtracted, and by induction a coefficient of degree k has met at most 8kn roundings.
    let error = Wide::whole(32 * (n + 2) * (n + 2)) * Wide::from(f64::EPSILON);
    let [mass, merges] = [small[n], merges].map(|total| Interval::around(total / all, total / all * error));
    let opens = coupling.theta(&Interval::from(q)) / Interval::whole(n * (n - 1));
    let closes = |coupling: &Coupling| Interval::one() - coupling.theta(&Interval::from(q));
    [mass, merges * opens * closes(along) / closes(coupling)]
}

/// A wiring of the binary tree at a given q and coupling, and how slow it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FixedP {
    /// N, the vertices of the complete graph.
    pub vertices: usize,
    pub height: usize,
    /// An upper bound on the gap of `rc-sw`. It may exceed 1.
    pub gap: Interval,
}

impl FixedP {
    /// With legs of `leg` edges. The graph has `share` of the size at which its two phases coexist.
    pub fn new(q: usize, coupling: &Coupling, leg: usize, share: f64) -> Result<Self> {
        let (real, one) = (Rational::from(q), Interval::one());
        ensure!(
            !coupling.is_zero() && (1..=64).contains(&leg),
            Unsupported,
            "paths need p > 0, and legs of 1 to 64 edges"
        );
        let imitated = in_series(coupling, &real, leg)?;
        let n = (share * Embedding::coexistence(q)? / imitated.beta()).round() as usize;
        ensure!(n >= 4, Unsupported, "these paths imitate a graph of under 4 vertices");
        ensure!(n <= VERTICES, TooLarge, "these paths imitate a graph of over {VERTICES} vertices");
        let frames = (1..).map(|stem| Frame { arity: 2, links: n * (n - 1) / 2, stem, leg });
        // The shortest stems with K ≤ e.
        let is_enough = |frame: &Frame| frame.leak(coupling, &(q as f64)) * (q - 1) as f64 <= q as f64;
        let frame = frames.take_while(|frame| frame.tree().is_ok()).find(is_enough);
        let frame =
            frame.ok_or_else(|| crate::Error::TooLarge("the stems would pass the greatest height".into()))?;

        let ([mass, flow], tree) = (largest_cluster(n, n / 4, &real, [&imitated, coupling]), frame.tree()?);
        let heat_bath = frame.slowdown(coupling, &real)? * flow / (mass * (one - mass));
        Ok(Self { vertices: n, height: tree.height(), gap: Interval::from(&tree.edges()) * heat_bath })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An independent program, in logarithms of doubles, gave these at q = 3 and β = 4·ln 2/N.
    fn agrees(n: usize, known: [f64; 2]) {
        let coupling = Coupling::from_beta(4.0 * 2f64.ln() / n as f64).unwrap();
        for (found, known) in largest_cluster(n, n / 4, &3.into(), [&coupling; 2]).into_iter().zip(known) {
            assert!(
                (found.midpoint().to_f64() / known - 1.0).abs() < 2e-8 && found.relative_width() < 1e-5,
                "{found}"
            );
        }
    }

    #[test]
    fn the_mass_and_the_flow_are_the_known_ones() {
        agrees(1000, [0.46467573, 9.9826051e-7]);
        agrees(4000, [0.47222127, 4.4685527e-9]);
    }

    #[test]
    #[ignore = "slow tier: a graph of 16,000 vertices"]
    fn so_they_are_on_the_largest_graph() {
        agrees(16_000, [0.47074253, 7.7180698e-16]);
    }
}
