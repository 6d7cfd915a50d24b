//! The dynamics, one a file. Each step is written once, against a [`Source`].

#[macro_use]
mod dispatch;

mod block;
mod built_in;
mod cluster;
mod forest;
mod list;
mod rc_edge;
mod rc_sw;
mod scan;
mod sw;
mod wolff;

pub use block::BlockDynamics;
pub use built_in::Sweep;
pub use list::Chain;
pub(crate) use list::{EdgeChain, SpinChain};
pub use rc_edge::{EdgeRule, SingleEdge};
pub use rc_sw::ClusterSw;
pub use scan::Scan;
pub use sw::{RestrictedSw, SwendsenWang};
pub use wolff::Wolff;

use crate::random::Source;

/// One step of a Markov chain.
///
/// Take all randomness from `source` and all probabilities in `S::Weight`. The same code then samples,
/// given a [`Stream`](crate::random::Stream), and yields its exact kernel, given to [`Kernel::of_step`](crate::dense::Kernel::of_step).
pub trait Step {
    /// What the chain moves.
    type State;

    /// Moves `state` by one step.
    ///
    /// # Panics
    /// A built-in chain panics unless `state` has an entry for every vertex, pinned ones too, or for every edge.
    /// It does not look for a spin out of range or a pin that has moved.
    fn step<S: Source>(&self, state: &mut Self::State, source: &mut S);
}
