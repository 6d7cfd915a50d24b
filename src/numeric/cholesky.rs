//! A floating-point Cholesky factorisation as a proof.

use nalgebra::{DMatrix, DVector};

use super::{larger, smaller};

const PANEL: usize = 64;

/// An upper bound on the relative error after `count` roundings, γ in Higham's notation, with room to
/// spare for the rounding of the bound itself.
pub(crate) fn roundings(count: usize) -> f64 {
    1.01 * count as f64 * f64::EPSILON / 2.0
}

/// The computed factor L of a symmetric matrix A.
///
/// If the factorisation runs to its end, then A + E = LLᵀ with |E| ≤ γₙ₊₁·|L||Lᵀ| entry by entry, in
/// whatever order the sums were taken (Demmel 1989). So no eigenvalue of A is below −‖E‖.
pub(crate) struct Cholesky(DMatrix<f64>);

impl Cholesky {
    /// Factors the lower triangle of `a`, unless a pivot fails to be positive.
    pub fn new(mut a: DMatrix<f64>) -> Option<Self> {
        let n = a.nrows();
        for first in (0..n).step_by(PANEL) {
            let width = PANEL.min(n - first);
            let (done, mut panel) = a.columns_range_pair_mut(..first, first..first + width);
            let (done, mut panel) = (done.rows_range(first..), panel.rows_range_mut(first..));
            if first > 0 {
                panel.gemm(-1.0, &done, &done.rows(0, width).transpose(), 1.0);
            }
            for j in 0..width {
                for k in 0..j {
                    let (earlier, mut column) = panel.columns_range_pair_mut(k, j);
                    column.rows_range_mut(j..).axpy(-earlier[j], &earlier.rows_range(j..), 1.0);
                }
                let pivot = Some(panel[(j, j)]).filter(|&pivot| pivot > 1e-100)?.sqrt();
                panel.view_range_mut(j + 1.., j).unscale_mut(pivot);
                panel[(j, j)] = pivot;
            }
        }
        a.fill_upper_triangle(0.0, 1);
        Some(Self(a))
    }

    /// A bound on ‖E‖: the lesser of the trace and the largest row sum of |L||Lᵀ|, and a term for underflow.
    pub fn error(&self) -> f64 {
        let n = self.0.nrows();
        let mut row_sums = DVector::zeros(n);
        for column in self.0.column_iter() {
            let column = column.abs();
            row_sums.axpy(column.sum(), &column, 1.0);
        }
        roundings(n + 1) * smaller(row_sums.iter().copied().fold(0.0, larger), self.0.norm_squared()) + 1e-200
    }

    /// A⁻¹X, with no bound on its error.
    pub fn solve(&self, mut x: DMatrix<f64>) -> DMatrix<f64> {
        self.0.solve_lower_triangular_unchecked_mut(&mut x);
        self.0.tr_solve_lower_triangular_unchecked_mut(&mut x);
        x
    }

    /// Replaces `x` by the unit vector along A⁻¹x.
    pub fn inverse_iteration(&self, x: &mut DVector<f64>) {
        self.0.solve_lower_triangular_unchecked_mut(x);
        x.normalize_mut();
        self.0.tr_solve_lower_triangular_unchecked_mut(x);
        x.normalize_mut();
    }
}
