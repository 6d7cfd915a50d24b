//! Checks "The Swendsen-Wang Dynamics on Trees" by computation.

#![warn(missing_docs)]

mod analysis;
pub mod audit;
mod chain;
pub mod claims;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
mod evidence;
mod exact;
pub mod limits;
mod model;
mod numeric;
mod progress;
mod random;
mod recursion;
#[cfg(feature = "cli")]
mod report;
mod sampler;
mod stats;

pub use analysis::{
    Crossings, Embedding, Gap, Method, Proof, SlowBoundary, Solution, SpatialMixing, Statistics, Thresholds,
    covariance, estimate_gap, gap, mean, mixing_time, solve, spatial_mixing,
};
pub use chain::{BlockDynamics, Chain, ClusterSw, EdgeRule, RestrictedSw, SingleEdge, Step, SwendsenWang};
pub use error::{Error, Result};
pub use evidence::Evidence;
pub use exact::{FiniteChain, Joint, Kernel, MixingTime, RitzGap};
pub use model::{
    Blocks, Boundary, Case, CompleteTree, Coupling, Graph, Model, Models, Potts, RandomCluster, Shape, Spin,
    search,
};
pub use numeric::{Constant, Interval, Natural, Rational, Weight, Wide, ratio};
pub use progress::on_progress;
pub use random::{Branches, Seed, Source, Stream, outcomes};
pub use recursion::{Count, Observable};
pub use sampler::{Observation, Sampler, Start};
pub use stats::Alpha;
