//! The least message on a subspace that dominates a large one, or nearly the least.

use super::linear::{Matrix, away_from, negative_part, shifted};
use crate::numeric::{Cholesky, MatrixBall, Wide};
use crate::tree::compressed::checker::{Message, Proposal, Summary, Target, embeddings};

/// The least X with large + margin − λ ≤ W(X − λ)Wᵀ: a Schur complement at λ, if what W drops lies below λ.
fn schur_complement(large: &MatrixBall, w: &Matrix, lambda: f64, margin: f64) -> Option<Matrix> {
    // Adding WWᵀ to both sides makes them definite, so that the inequality can be inverted.
    let factor = Cholesky::new(shifted(w * w.transpose() - large.centre(), lambda - margin))?;
    let inverse = Cholesky::new(w.transpose() * factor.solve(w.clone()))?;
    Some(shifted(-inverse.solve(Matrix::identity(w.ncols(), w.ncols())), lambda + 1.0))
}

/// 1 − Z, block by block, off the grounds.
fn headroom(message: &Message) -> Matrix {
    let frozen = MatrixBall::block_diagonal((0..message.blocks.len()).map(|spin| message.frozen(spin)));
    shifted(-away_from(message.grounds().centre(), frozen.centre()), 1.0)
}

/// Makes P⊥ and U⊥ positive definite, and lowers neither S nor Z.
///
/// The repairs go where Z has most headroom. Those states are fast, so that raising them costs little.
fn make_admissible(summary: &mut Summary, large: &Message, target: &Target, margin: f64) {
    let small = large.replaced(summary);
    let room = headroom(&small);
    for &spin in &target.pinned_spins {
        let rows = small.rows(spin);
        let moved = negative_part(&summary.pinned[spin], &room.view_range(rows.clone(), rows.clone()).into());
        let mut unpinned = summary.unpinned.view_range_mut(rows.clone(), rows);
        unpinned -= &moved;
        summary.pinned[spin] += shifted(moved, margin);
    }
    summary.unpinned += shifted(negative_part(&summary.unpinned, &room), margin);
}

/// A proposal with these `tilts` and `columns`. Its inequalities should hold with room for what the
/// checker's rounding is likely to take, times `caution`.
pub(super) fn majorant(
    large: &Message,
    target: &Target,
    (tilts, columns): (Vec<Wide>, Vec<Matrix>),
    caution: f64,
) -> Option<Proposal> {
    let (q, w) = (large.blocks.len() as f64, embeddings(large, &tilts, &columns)?);
    let mut summary = Summary::bare(tilts, w.iter().map(|w| w.centre().ncols()));
    let (bare, whole) = (large.replaced(&summary), MatrixBall::block_diagonal(w.iter().cloned()));
    let rounding =
        1e-11 + 1e-15 * (large.size() as f64).powi(2) + 8.0 * (large.unpinned.radius() + whole.radius());
    let margin = caution * (rounding + 1e-8 * (1.0 - target.lambda));

    // S = P + U/q and Z = P + diag U give P and U. Where Z need not be bounded, P stays 0.
    let closed = schur_complement(&large.closed(), whole.centre(), target.lambda, margin)?;
    summary.unpinned = away_from(bare.grounds().centre(), &(closed - bare.closed().centre())) * q;
    for &spin in &target.pinned_spins {
        let rows = bare.rows(spin);
        let frozen = schur_complement(&large.frozen(spin), w[spin].centre(), target.lambda, margin)?;
        let frozen = away_from(&Matrix::identity(rows.len(), 1), &(frozen - bare.frozen(spin).centre()));
        let mut unpinned = summary.unpinned.view_range_mut(rows.clone(), rows);
        summary.pinned[spin] = (&unpinned - &frozen) / (q - 1.0);
        unpinned.copy_from(&(frozen - &summary.pinned[spin]));
    }
    make_admissible(&mut summary, large, target, margin);
    Some(Proposal { summary, columns })
}
