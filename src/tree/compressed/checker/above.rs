//! λ₂ from above: each message gives way to a small one that dominates it.

use nalgebra::DMatrix;

use super::message::{Message, column};
use super::pass::{Pass, Step};
use super::summary::Summary;
use crate::model::Spin;
use crate::numeric::{Interval, MatrixBall, Weight, Wide};
use crate::tree::Classes;

/// The bound to be shown.
#[derive(Clone, Debug)]
pub(in crate::tree::compressed) struct Target {
    pub lambda: f64,
    /// The spins at which a cluster may be frozen: those of the tree's pins, and any more.
    pub pinned_spins: Vec<Spin>,
}

/// A small message, and for each block the columns of its embedding in the large one.
#[derive(Clone, Debug)]
pub(in crate::tree::compressed) struct Proposal {
    pub summary: Summary,
    pub columns: Vec<DMatrix<f64>>,
}

/// The search, as the checker sees it. Nothing that it says is believed.
pub(in crate::tree::compressed) trait Proposer: Sync {
    /// What might replace `message`, to be tried in order; `None` to keep it as it is.
    fn proposals(&self, message: &Message, step: Step) -> Option<impl Iterator<Item = Proposal>>;

    /// Whether to go on to another `level`, counted from the leaves.
    fn goes_on(&self, _level: usize) -> bool {
        true
    }
}

/// W, block by block, with the tilts of a small message going to those of `large`. It is `None` if a small tilt
/// is too short for a contraction to do that.
pub(in crate::tree::compressed) fn embeddings(
    large: &Message,
    tilts: &[Wide],
    columns: &[DMatrix<f64>],
) -> Option<Vec<MatrixBall>> {
    let embedding = |spin: Spin| {
        let (block, &tilt, columns) = (&large.blocks[spin], tilts.get(spin)?, columns.get(spin)?);
        let length = block.tilt_length();
        let fits = length.upper() <= tilt && length.is_zero() == tilt.is_zero();
        (fits && columns.nrows() == block.ground.len())
            .then(|| block.embedding(length / Interval::from(tilt), columns))
    };
    (0..large.blocks.len()).map(embedding).collect()
}

/// Whether a matrix that sends `grounds` exactly to 0 is positive semidefinite.
fn is_positive_off(grounds: &MatrixBall, matrix: &MatrixBall) -> bool {
    (matrix + &grounds.gram()).is_positive()
}

impl Target {
    /// Whether the proof applies to a tree with `pins`.
    fn suits(&self, pins: &[Spin]) -> bool {
        self.lambda >= 0.0 && pins.iter().all(|spin| self.pinned_spins.contains(spin))
    }

    /// Whether the small message may stand in the context of others: P ≥ 0, U ≥ 0 and Z ≤ 1, with P = 0 at
    /// all but the pinned spins.
    fn is_admissible(&self, summary: &Summary, small: &Message) -> bool {
        let (pinned, unpinned) = summary.excitations();
        let block_is = |spin: Spin| {
            let ground = column(&small.blocks[spin].ground);
            let headroom = &MatrixBall::identity(ground.centre().nrows()) - &small.frozen(spin);
            let pinned = match self.pinned_spins.contains(&spin) {
                true => is_positive_off(&ground, &pinned[spin]),
                false => summary.pinned[spin].iter().all(|&entry| entry == 0.0),
            };
            pinned && is_positive_off(&ground, &headroom)
        };
        is_positive_off(&small.grounds(), &unpinned) && (0..small.blocks.len()).all(block_is)
    }

    /// Whether large − λ ≤ W(small − λ)Wᵀ. The two sides agree on the `grounds` by construction.
    fn is_below(&self, large: &MatrixBall, small: &MatrixBall, w: &MatrixBall, grounds: &MatrixBall) -> bool {
        let lowered =
            |x: &MatrixBall| x - &MatrixBall::identity(x.centre().nrows()).scaled(self.lambda.into());
        is_positive_off(grounds, &(&w.around(&lowered(small)) - &lowered(large)))
    }

    /// The proposed message, if putting it in place of `large` cannot bring an eigenvalue down past λ.
    pub fn accept(&self, large: &Message, Proposal { summary, columns }: &Proposal) -> Option<Message> {
        let w = embeddings(large, &summary.tilts, columns)?;
        let small =
            summary.has_sizes(w.iter().map(|w| w.centre().ncols())).then(|| large.replaced(summary))?;
        let frozen_is_below = |&spin: &Spin| {
            self.is_below(
                &large.frozen(spin),
                &small.frozen(spin),
                &w[spin],
                &column(&large.blocks[spin].ground),
            )
        };
        let holds = self.is_admissible(summary, &small)
            && self.pinned_spins.iter().all(frozen_is_below)
            && self.is_below(
                &large.closed(),
                &small.closed(),
                &MatrixBall::block_diagonal(w),
                &large.grounds(),
            );
        holds.then_some(small)
    }

    /// `message` itself, or the first proposal for it that is accepted.
    fn compress(&self, message: Message, step: Step, proposer: &impl Proposer) -> Option<Message> {
        let proposals = proposer.proposals(&message, step);
        let accepted = proposals.map(|mut proposals| proposals.find_map(|it| self.accept(&message, &it)));
        accepted.unwrap_or(Some(message))
    }
}

/// A lower bound on the gap of SW, at most 1 − λ, if every message finds an accepted proposal.
pub(in crate::tree::compressed) fn gap_from_below(
    classes: &Classes,
    target: &Target,
    proposer: &impl Proposer,
) -> Option<Wide> {
    target.suits(&classes.pinned_spins()).then_some(())?;
    let compress = |[message]: [Message; 1], step| Some([target.compress(message, step, proposer)?]);
    let [root] = Pass { coupling: classes.coupling(), compress: &compress }
        .root(classes, |depth| proposer.goes_on(classes.height() - depth))?;
    Some((Interval::one() - root.deflated().top_eigenvalue().max(target.lambda.into())).lower())
}
