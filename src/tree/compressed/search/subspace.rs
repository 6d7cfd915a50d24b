//! Which states of a message to keep: a rational Krylov subspace, ranked by principal components.
//!
//! The rest of the tree reaches a subtree through its tilts. From there, an eigenvector near λ spreads by the
//! resolvents of S and Z at λ. A state that is never reached costs nothing to drop, however slow it is, provided
//! that it lies below λ. Most are such: the differences between the modes of two equal children.

use super::largest_block;
use super::linear::{Matrix, away_from, orthogonal_to, principal, shifted, side_by_side, with_spectrum};
use crate::numeric::{Cholesky, Weight, symmetric_eigen};
use crate::random::{Seed, Source};
use crate::tree::compressed::checker::{Message, Target, column};

/// Applications of the resolvents.
const ROUNDS: usize = 4;
/// The weight of each round against the one before.
const DECAY: f64 = 0.55;
/// The weight of a mode above λ against a tilt.
const SLOW: f64 = 0.1;
/// The resolvents keep this far from a pole, as a share of λ(1 − λ).
const CLEARANCE: f64 = 0.01;

/// States of one block beside its ground and tilt, the most useful first.
pub(super) struct Ranked {
    /// The ground, and the direction of the tilt if there is one.
    frame: Matrix,
    states: Matrix,
    /// How many modes lie above λ. They cannot be dropped, so they come on top of a size.
    slow: usize,
    /// The most states that the block may keep.
    room: usize,
}

impl Ranked {
    /// Orthonormal columns for a block of `size` states, the ground and the tilt among them, and the slow modes.
    pub fn columns(&self, size: usize) -> Matrix {
        let first = self.frame.ncols();
        let count = (size + self.slow).min(self.room).saturating_sub(first).min(self.states.ncols());
        let basis = side_by_side(&[self.frame.clone(), self.states.columns(0, count).into()]).qr().q();
        basis.columns(first, count).into()
    }
}

/// The resolvent of S off the grounds, at λ or else just above the spectrum.
struct Resolvent {
    factor: Cholesky,
    pole: f64,
    /// Modes above λ, the slowest first.
    slow: Matrix,
}

impl Resolvent {
    fn new(closed: &Matrix, lambda: f64, most_slow: usize) -> Option<Self> {
        let at = |raises: i32| {
            let pole = 1.0 - (1.0 - lambda) / (1.0 + CLEARANCE * lambda * 4f64.powi(raises));
            let pole = if raises < 30 { pole } else { 2.0 };
            Some((raises, pole, Cholesky::new(shifted(-closed, pole))?))
        };
        let ((raises, pole, factor), n) = ((0..=30).find_map(at)?, closed.nrows());
        if raises == 0 && most_slow > 0 && Cholesky::new(shifted(-closed, lambda)).is_some() {
            return Some(Self { factor, pole, slow: Matrix::zeros(n, 0) });
        }
        let mut stream = Seed::new(0).stream();
        let start = Matrix::from_fn(n, (most_slow + 2).min(n), |_, _| stream.uniform(1 << 20) as f64 - 5e5);
        let basis = (0..8).fold(start, |basis, _| factor.solve(basis).qr().q());
        let (values, mixtures) = symmetric_eigen(&(basis.transpose() * closed * &basis));
        let count = values.iter().take(most_slow).filter(|&&value| value > lambda).count();
        Some(Self { factor, pole, slow: basis * mixtures.columns(0, count) })
    }
}

/// Ranks the states of each block, for about `size` of them to be kept, and `most_slow` slow modes at most.
pub(super) fn ranked(
    message: &Message,
    target: &Target,
    size: usize,
    most_slow: usize,
) -> Option<Vec<Ranked>> {
    let (lambda, spins) = (target.lambda, 0..message.blocks.len());
    let closed =
        Resolvent::new(&away_from(message.grounds().centre(), message.closed().centre()), lambda, most_slow)?;
    // Both filters are (x + λ/2)/|pole − x|: a resolvent, less most of its constant term.
    let filter = |x: f64| (x + lambda / 2.0) / (lambda - x).abs().max(CLEARANCE * lambda * (1.0 - lambda));

    let (mut ranked, mut frozen, mut round) = (Vec::new(), Vec::new(), Vec::new());
    for (spin, block) in message.blocks.iter().enumerate() {
        let (n, length) = (block.ground.len(), block.tilt_length());
        let ground = column(&block.ground).centre().clone();
        let direction = block
            .tilt
            .iter()
            .filter(|_| !length.is_zero())
            .map(|&entry| (entry / length).midpoint().to_f64());
        let tilt = Matrix::from_iterator(n, usize::from(!length.is_zero()), direction);
        let mut slow = Matrix::from(closed.slow.rows_range(message.rows(spin)));
        frozen.push(target.pinned_spins.contains(&spin).then(|| {
            let (values, vectors) = symmetric_eigen(&away_from(&ground, message.frozen(spin).centre()));
            let count = values.iter().take(most_slow).filter(|&&value| value > lambda).count();
            slow = side_by_side(&[slow.clone(), vectors.columns(0, count).into()]);
            with_spectrum(&values.map(filter), &vectors)
        }));
        let slow = principal(&slow, most_slow);
        let room = n.min(largest_block(message.blocks.len()));
        let seeds = side_by_side(&[tilt.clone(), &slow * SLOW]);
        ranked.push(Ranked {
            frame: side_by_side(&[ground, tilt]),
            states: seeds.clone(),
            slow: slow.ncols(),
            room,
        });
        round.push(seeds);
    }

    for number in 1..=ROUNDS {
        // The rest of the tree weighs each block on its own, so each is a source of its own.
        let (mut sources, mut first) =
            (Matrix::zeros(message.size(), round.iter().map(Matrix::ncols).sum()), 0);
        for (spin, states) in round.iter().enumerate() {
            sources.view_mut((message.rows(spin).start, first), states.shape()).copy_from(states);
            first += states.ncols();
        }
        let spread = closed.factor.solve(sources.clone()) * (closed.pole + lambda / 2.0) - sources;
        let next = |spin: usize| {
            let mut parts = vec![spread.rows_range(message.rows(spin)).into()];
            parts.extend(frozen[spin].iter().map(|frozen| frozen * &round[spin]));
            principal(&side_by_side(&parts), size.div_ceil(2) + ranked[spin].slow + 1)
        };
        round = spins.clone().map(next).collect();
        let total = round.iter().map(Matrix::norm_squared).sum::<f64>().sqrt().max(1e-300);
        for (states, ranked) in round.iter_mut().zip(&mut ranked) {
            *states *= DECAY.powi(number as i32) / total;
            ranked.states = side_by_side(&[ranked.states.clone(), states.clone()]);
        }
    }
    for Ranked { frame, states, .. } in &mut ranked {
        let floor = 1e-9 * states.norm();
        let found = principal(&orthogonal_to(frame, states), usize::MAX);
        *states =
            found.columns(0, found.column_iter().take_while(|state| state.norm() > floor).count()).into();
    }
    Some(ranked)
}
