//! Finds what the checker is shown. It only steers: a poor choice costs width, never truth.

mod linear;
mod majorant;
mod size;
mod subspace;

use std::sync::atomic::{AtomicU64, Ordering};

pub(super) use size::{largest_block, pass_seconds};

use super::checker::{Message, Proposal, Proposer, Step, Target};
use crate::progress;
use linear::Matrix;
use majorant::majorant;
use size::{microseconds, size_after};
use subspace::ranked;

/// Subspaces to try on a message before giving up, each larger and with more margin.
const ATTEMPTS: usize = 6;

/// The search for one pass over the tree.
pub(super) struct Search {
    target: Target,
    /// The states that a block keeps after a lift.
    size: usize,
    /// The seconds after which to give up.
    allowance: f64,
    /// Microseconds of one core, estimated from the sizes met so far.
    spent: AtomicU64,
}

impl Search {
    pub fn new(target: Target, size: usize, allowance: f64) -> Self {
        Self { target, size, allowance, spent: 0.into() }
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn seconds(&self) -> f64 {
        self.spent.load(Ordering::Relaxed) as f64 / 1e6
    }

    /// Counts a `share` of the work of compressing `message`.
    fn charge(&self, message: &Message, share: f64) {
        let work = share * microseconds(message.blocks.len(), message.size());
        self.spent.fetch_add(work as u64, Ordering::Relaxed);
    }

    fn is_large(&self, message: &Message, step: Step) -> bool {
        self.charge(message, 0.2);
        let size = size_after(message.blocks.len(), self.size, step);
        message.blocks.iter().any(|block| block.ground.len() > size)
    }

    /// The columns to project `message` on, if it is large.
    pub fn subspace(&self, message: &Message, step: Step) -> Option<Vec<Matrix>> {
        self.is_large(message, step).then(|| {
            progress::report(|| format!("projecting on {} states a spin", self.size));
            self.charge(message, 0.8);
            let size = size_after(message.blocks.len(), self.size, step);
            match ranked(message, &self.target, size, 2) {
                Some(ranked) => ranked.iter().map(|block| block.columns(size)).collect(),
                None => message.blocks.iter().map(|block| Matrix::zeros(block.ground.len(), 0)).collect(),
            }
        })
    }

    /// Whether a spin that no pin has is so rare that its states hardly matter.
    fn is_cold(&self, message: &Message) -> bool {
        let rare = |spin: usize| message.chance_of(spin).upper() < 1e-4.into();
        (0..message.blocks.len()).any(|spin| !self.target.pinned_spins.contains(&spin) && rare(spin))
    }

    /// The columns of each attempt at a majorant of `message`, with its caution.
    fn attempts(&self, message: &Message, step: Step) -> impl Iterator<Item = (Vec<Matrix>, f64)> {
        let size = size_after(message.blocks.len(), self.size, step);
        // One message that has swollen with slow modes must not take the allowance of a whole pass many times over.
        let affordable = (1e6 * self.allowance / microseconds(message.blocks.len(), message.size())) as usize;
        let ranked = (affordable > 0).then(|| ranked(message, &self.target, size, 2 * size)).flatten();
        let is_cold = self.is_cold(message);
        (0..ATTEMPTS).filter(move |&attempt| attempt != 1 || is_cold).take(affordable).filter_map(
            move |attempt| {
                self.charge(message, if attempt == 0 { 0.8 } else { 0.5 });
                // At a spin that no pin has, a dropped state lies far below λ, and a kept one may be raised past Z = 1.
                // In the deep cold it lies within a rounding of 1, so the second attempt keeps none.
                let (keeps_none, growth) = (attempt == 1, attempt.saturating_sub(1));
                let size = |spin| match self.target.pinned_spins.contains(&spin) {
                    true => size + growth * size.div_ceil(4),
                    false if keeps_none => 1,
                    false => (3 * size).div_ceil(5),
                };
                let columns =
                    ranked.as_ref()?.iter().enumerate().map(|(spin, block)| block.columns(size(spin)));
                Some((columns.collect(), 4f64.powi(growth as i32)))
            },
        )
    }
}

impl Proposer for Search {
    fn proposals(&self, message: &Message, step: Step) -> Option<impl Iterator<Item = Proposal>> {
        let proposal = |(columns, caution)| {
            let tilts = message.blocks.iter().map(|block| block.tilt_length().upper()).collect();
            majorant(message, &self.target, (tilts, columns), caution)
        };
        self.is_large(message, step).then(|| self.attempts(message, step).filter_map(proposal))
    }

    fn goes_on(&self, level: usize) -> bool {
        let (gap, size) = (1.0 - self.target.lambda, self.size);
        progress::report(|| {
            format!("certifying a gap of {gap:.4e} with {size} states a spin, at level {level}")
        });
        self.seconds() < self.allowance
    }
}
