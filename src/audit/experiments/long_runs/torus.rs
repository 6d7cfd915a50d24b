//! The partition function of the Ising ferromagnet on a square torus, by Kaufman's formula (Phys. Rev. 76, 1232).

use std::f64::consts::{LN_2, PI};

/// ln Σ e^(−strength·[edges whose ends differ]) on the m × n torus. It is not finite at a strength of 0 or past 700.
pub(super) fn ln_partition([m, n]: [usize; 2], strength: f64) -> f64 {
    let gamma = |l: usize| match l {
        // This one changes its sign at the critical point.
        0 => strength + (strength / 2.0).tanh().ln(),
        _ => (strength.cosh() / strength.tanh() - (PI * l as f64 / n as f64).cos()).acosh(),
    };
    // Each of the four products, of 2 cosh x or 2 sinh x, is e^(Σ |x|) times a factor of modest size.
    let [even, odd] = [0, 1].map(|parity| {
        let xs = || (0..n).map(|r| m as f64 * gamma(2 * r + parity) / 2.0);
        let cosh: f64 = xs().map(|x| (-2.0 * x.abs()).exp().ln_1p()).sum();
        let sinh: f64 = xs().map(|x| -(-2.0 * x.abs()).exp_m1() * x.signum()).product();
        xs().map(f64::abs).sum::<f64>() + cosh + (sinh * (-cosh).exp()).ln_1p()
    });
    let sites = (m * n) as f64;
    sites / 2.0 * (2.0 * strength.sinh()).ln() - LN_2 + odd + (even - odd).exp().ln_1p() - sites * strength
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Coupling, Lattice, LatticeKind, Model};

    #[test]
    fn it_matches_enumeration_on_both_sides_of_the_critical_point() {
        for sides in [[2, 2], [2, 5], [3, 3], [4, 3]] {
            for beta in [0.01, 0.5, (1.0 + 2f64.sqrt()).ln(), 1.3, 30.0] {
                let torus = Lattice::new(LatticeKind::Square, &sides, true).unwrap();
                let potts =
                    Model::new(2, Coupling::from_beta(beta).unwrap(), torus).unwrap().potts().unwrap();
                let z: f64 = potts.weights::<f64>().unwrap().iter().sum();
                assert!((ln_partition(sides, beta) - z.ln()).abs() < 1e-11, "{sides:?} {beta}");
            }
        }
    }

    #[test]
    fn it_gives_the_known_energy_of_the_critical_torus_of_side_16() {
        let (critical, step) = ((1.0 + 2f64.sqrt()).ln(), 1e-6);
        let [below, above] = [-step, step].map(|step| ln_partition([16, 16], critical + step));
        let differing = (below - above) / (2.0 * step);
        assert!(((2.0 * differing - 512.0) / 256.0 + 1.453_064_9).abs() < 1e-7);
    }
}
