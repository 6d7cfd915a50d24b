//! The gap of a chain that need not be reversible: 1 less the second largest modulus of an eigenvalue.
//!
//! That modulus is the spectral radius of P less its limit. The QR algorithm finds it for a small matrix, and
//! Arnoldi's iteration for a large one. Where either stalls the matrix is squared, and the radius
//! is in any case the limit of ‖Aᵗ‖^(1/t) (Gelfand's formula).

use nalgebra::{DMatrix, DMatrixViewMut, Schur};

use super::{Kernel, law_of};
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::Model;
use crate::numeric::{Arnoldi, Interval, Noise, Weight, Wide, error_from_shift, jittered, larger, multiply};
use crate::{Result, limits, parallel, progress};

/// Columns of a product that one thread takes: enough to repay its own packing of the left factor.
const COLUMNS_A_TASK: usize = 512;
/// The size up to which all eigenvalues are found.
const SMALL: usize = 160;
/// A gap below this is read from a power of the kernel, where it is larger.
const LEAST_GAP: f64 = 1e-4;
/// The relative change that is made to the matrix to see what rounding does: some thousand roundings.
const NOISE: f64 = 1e-12;
/// Multiplications to spend on squaring a kernel: some minutes at most.
const WORK: f64 = 4e12;
/// Entries of a power below this go to 0, since their products would be slow subnormals.
const NEGLIGIBLE: f64 = 1e-150;
/// Squarings between two tries of Arnoldi's iteration, since a try that fails is costly.
const SQUARINGS_A_TRY: i32 = 6;

/// A gap found in floating point: 1 less the second largest modulus of an eigenvalue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NumericalGap {
    /// The gap. It is 0 for a periodic chain.
    pub gap: f64,
    /// The residual of a symmetric iteration. Otherwise an estimate: how far the gap moves under far more than
    /// rounding. That is large where the eigenvalue is repeated and defective, and so very sensitive.
    pub error: f64,
}

impl NumericalGap {
    /// The gap, give or take its error.
    pub(crate) fn range(&self) -> Interval {
        Interval::around(self.gap.into(), self.error.into()).meet(Interval::new(Wide::ZERO, Wide::ONE))
    }
}

/// The gap of any built-in chain, from its dense kernel.
pub(crate) fn numerical_gap_of(model: &Model, chain: &Chain) -> Result<NumericalGap> {
    Kernel::<Wide>::of_chain(model, chain)?.numerical_gap(&law_of(model, chain)?)
}

impl Kernel<Wide> {
    /// The gap of a chain with one stationary law. The closed class and each transient class are taken apart, since
    /// together they make eigenvalues far more sensitive than they are alone.
    pub(super) fn numerical_gap(&self, law: &[Wide]) -> Result<NumericalGap> {
        let mut least = NumericalGap { gap: 1.0, error: 0.0 };
        for class in self.communicating_classes() {
            let (n, is_closed) = (class.len(), !law[class[0]].is_zero());
            if is_closed && self.check_aperiodic(class[0]).is_err() {
                return Ok(NumericalGap { gap: 0.0, error: 0.0 });
            }
            // State n takes whatever leaves a transient class.
            let size = n + usize::from(!is_closed);
            let mut columns = DMatrix::zeros(size, size);
            for (i, &x) in class.iter().enumerate() {
                for (y, chance) in self.row(x).iter().enumerate().filter(|(_, chance)| !chance.is_zero()) {
                    columns[(class.binary_search(&y).unwrap_or(n), i)] += chance.to_f64();
                }
            }
            let found = if is_closed {
                let roots: Vec<_> = class.iter().map(|&x| law[x].sqrt()).collect();
                // In this basis the matrix has norm at most 1, however uneven the law.
                gap(columns, |y, x, chance| ((Wide::from(chance) / roots[y] - roots[y]) * roots[x]).to_f64())?
            } else {
                columns[(n, n)] = 1.0;
                gap(columns, |y, _, chance| if y < n { chance } else { 0.0 })?
            };
            let lowest = (found.gap - found.error).min(least.gap - least.error);
            least = if found.gap < least.gap { found } else { least };
            least.error = larger(least.error, least.gap - lowest);
        }
        Ok(least)
    }
}

/// The gap of the kernel whose laws after a step are `columns`. `deflate` maps an entry of any power, with its row and
/// column, to that of a matrix with the same eigenvalues but for 1.
fn gap(mut columns: DMatrix<f64>, deflate: impl Fn(usize, usize, f64) -> f64) -> Result<NumericalGap> {
    let (n, mut squarings) = (columns.nrows(), 0);
    loop {
        let deflated = columns.map_with_location(&deflate);
        let rate = -log_radius(&deflated)?;
        if rate >= LEAST_GAP * if squarings == 0 { 1.0 } else { 10.0 } {
            let again = -log_radius(&moved(&deflated))?;
            let [gap, again] = [rate, again].map(|rate| -(-rate * 0.5f64.powi(squarings)).exp_m1());
            let error = gap * error_from_shift((1.0 - again / gap).abs(), n) + NOISE * gap / rate.min(1.0);
            return Ok(NumericalGap { gap, error: error.min(1.0) });
        }
        // Powers of a kernel are sums of positive terms, so its rare moves keep their digits while they add up.
        let more = (100.0 * LEAST_GAP / larger(rate, NOISE)).log2() as i32;
        let (work, least) = (f64::from(squarings + more) * (n as f64).powi(3), limits::NUMERICAL_GAP);
        let below = 10.0 * LEAST_GAP * 0.5f64.powi(squarings);
        ensure!(
            below > least,
            TooLarge,
            "the gap is below {least:e}, the least that is found without reversibility"
        );
        ensure!(
            work <= WORK,
            TooLarge,
            "the gap is below {below:.0e}, which on {n} states takes too long to resolve"
        );
        for _ in 0..more {
            squarings += 1;
            progress::report(|| format!("a tiny gap: the kernel to the power 2^{squarings}"));
            columns = squared(&columns);
            columns.column_iter_mut().for_each(|mut column| column /= column.sum());
        }
    }
}

/// The matrix with each entry moved at random, by about [`NOISE`] times itself and as much again in each row.
fn moved(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    let noise = DMatrix::from_vec(matrix.nrows(), matrix.ncols(), Noise(2).vector(matrix.len()));
    matrix.zip_map(&noise, |entry, noise| entry + NOISE * (entry + 1.0 / matrix.nrows() as f64) * noise)
}

fn squared(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    times(matrix, matrix)
}

/// The product of a square matrix and another, on every thread.
pub(super) fn times(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    let n = left.nrows();
    let mut product = DMatrix::zeros(n, right.ncols());
    parallel::for_each_chunk(product.as_mut_slice(), COLUMNS_A_TASK * n, |first, out| {
        progress::checkpoint();
        let width = out.len() / n;
        DMatrixViewMut::from_slice(out, n, width).gemm(1.0, left, &right.columns(first / n, width), 0.0);
    });
    product
}

/// The logarithm of the spectral radius.
fn log_radius(matrix: &DMatrix<f64>) -> Result<f64> {
    let (n, mut power, mut log) = (matrix.nrows(), matrix.clone(), 0.0);
    for squarings in 0..60 {
        let (norm, share) = (power.norm(), 0.5f64.powi(squarings));
        if norm == 0.0 {
            return Ok(f64::NEG_INFINITY);
        }
        log += share * norm.ln();
        power.apply(|entry| {
            *entry = Some(*entry / norm).filter(|entry| entry.abs() > NEGLIGIBLE).unwrap_or(0.0)
        });
        // Both methods stall where many eigenvalues have nearly the top modulus. Squaring draws them apart.
        let rest = match n > SMALL {
            true if squarings % SQUARINGS_A_TRY == 0 => by_arnoldi(&power),
            true => None,
            false => by_qr(&power),
        };
        if let Some(rest) = rest {
            return Ok(log + share * rest);
        }
        let work = f64::from(squarings + 1) * (n as f64).powi(3);
        ensure!(
            work <= WORK,
            TooLarge,
            "the eigenvalues of {n} states lie too close together to resolve in minutes"
        );
        power = squared(&power);
    }
    Ok(log)
}

/// The logarithm of the spectral radius of a matrix of norm 1, if the QR algorithm converges. No order or
/// vector is wanted, so nalgebra's real Schur form serves, at under half the cost of our complex one.
fn by_qr(matrix: &DMatrix<f64>) -> Option<f64> {
    let schur = Schur::try_new(jittered(matrix), f64::EPSILON, 30 * matrix.nrows())?;
    let moduli = schur.complex_eigenvalues().map(|value| value.re.hypot(value.im));
    Some(moduli.iter().copied().fold(0.0, larger).ln()).filter(|log| !log.is_nan())
}

/// The same, if Arnoldi's iteration converges.
fn by_arnoldi(matrix: &DMatrix<f64>) -> Option<f64> {
    // The iteration leaves out one vector, so it is given a last coordinate that the matrix does not have.
    let n = matrix.nrows();
    let deflated: Vec<_> = (0..=n).map(|i| f64::from(i == n)).collect();
    let apply = |x: &[f64], image: &mut [f64]| multiply(matrix.as_slice(), &x[..n], &mut image[..n]);
    let found = Arnoldi { deflated: &deflated, is_symmetric: false, noise: Noise(0) }.radius(apply);
    Some(found.ok()?.radius.ln())
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use crate::dense::FiniteChain;

    /// The gap of these rows, which must be within its stated error of `truth`, and that error.
    #[track_caller]
    fn error_on(n: usize, entry: impl Fn(usize, usize) -> f64, truth: f64) -> f64 {
        let rows = (0..n).map(|x| (0..n).map(|y| entry(x, y)).collect::<Vec<_>>());
        let found = FiniteChain::from_rows(rows).unwrap().numerical_gap().unwrap();
        assert!((found.gap - truth).abs() <= found.error, "{found:?} against {truth:e} on {n} states");
        found.error
    }

    #[test]
    fn a_drift_round_a_ring_has_the_gap_of_its_first_fourier_mode() {
        for (n, moves) in [(3, 0.5), (7, 1.0), (7, 1e-9), (5, 1e-200), (200, 0.25)] {
            // |1 − a + a·ω|² = 1 − 2a(1 − a)(1 − cos(2π/n)).
            let loss = 4.0 * moves * (1.0 - moves) * (TAU / 2.0 / n as f64).sin().powi(2);
            let truth = loss / (1.0 + (1.0 - loss).sqrt());
            let entry = |x, y| [1.0 - moves, moves, 0.0][usize::min((y + n - x) % n, 2)];
            assert!(error_on(n, entry, truth) <= 1e-7 * truth);
        }
    }

    #[test]
    fn a_line_of_transient_states_keeps_its_digits() {
        let entry = |x, y| if x == 39 { f64::from(y == x) } else { 0.5 * f64::from(y == x || y == x + 1) };
        assert!(error_on(40, entry, 0.5) < 1e-10);
    }

    #[test]
    fn a_defective_eigenvalue_comes_with_a_large_error() {
        // A shift register forgets its start in 5 steps, so its other eigenvalues are all 0.
        let entry = |x: usize, y: usize| f64::from(y / 2 == x % 16) * [0.3, 0.7][y % 2];
        assert!(error_on(32, entry, 1.0) > 1e-6);
        // So does a winning streak that is capped, in n steps. Rounding takes its eigenvalues almost to ½.
        for n in [4, 10, 20, 50, 100, 200] {
            error_on(n, |x, y| 0.5 * f64::from(y == 0) + 0.5 * f64::from(y == usize::min(x + 1, n - 1)), 1.0);
        }
    }
}
