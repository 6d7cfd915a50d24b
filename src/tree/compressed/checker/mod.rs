//! All that the certificate rests on. `docs/compressed-kernel.md` has the proof, in the same letters.

mod above;
mod below;
mod message;
mod pass;
mod summary;
mod vacuum;

pub(super) use above::{Proposal, Proposer, Target, embeddings, gap_from_below};
pub(super) use below::gap_from_above;
pub(super) use message::{Message, column};
pub(super) use pass::Step;
pub(super) use summary::Summary;
