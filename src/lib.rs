//! Checks "The Swendsen-Wang Dynamics on Trees" by computation, and audits Potts and Ising samplers.
//!
//! ```
//! use swtree::{Boundary, Chain, Evidence, Method, Model, gap, mixing_time};
//!
//! // Arity 2, height 2, q = 2, β = 1.2.
//! let model = Model::tree(2, 2, 2, 1.2, Boundary::Mono)?;
//! let found = gap(&model, &Chain::Sw, Method::Auto, 0)?;
//! assert_eq!(found.evidence, Evidence::Certified);
//! assert_eq!(format!("{:.8}", found.value.unwrap()), "0.47252538");
//! assert_eq!(mixing_time(&model, &Chain::Sw, 0)?.steps(), Some(&4u8.into()));
//! # Ok::<(), swtree::Error>(())
//! ```
//!
//! | to | start at |
//! | --- | --- |
//! | state a model | [`Model`] |
//! | ask about a built-in [`Chain`] | [`gap`], [`mixing_time`], [`spatial_mixing`], [`solve`], [`Embedding`] |
//! | get a mixing time at any distance, or the curve of total variation | [`Mixing`] |
//! | bound a gap at every height, or under every boundary | [`uniform_gap`] |
//! | seek the boundary with the least gap | [`slowest_boundary`] |
//! | test a conjecture on random models | [`Models`], [`search`] |
//! | analyse a chain of your own | [`Step`], [`FiniteChain`] |
//! | sample | [`Sampler`] |
//! | test a sampler of your own | [`audit`] |
//! | check the paper's claims | [`claims`] |
//!
//! The default feature, `cli`, builds the program and its HTML report. The library needs neither.

#![warn(missing_docs)]

mod analysis;
pub mod audit;
mod chain;
pub mod claims;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compressed;
mod destination;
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
    Crossings, Curve, Embedding, Family, Gap, Method, Mixing, MixingReport, Proof, Ranking, Route,
    SlowBoundary, SlowestBoundary, Solution, SpatialMixing, Statistics, Thresholds, UniformGap, bracket_gap,
    covariance, estimate_gap, gap, mean, mixing_time, slowest_boundary, solve, spatial_mixing, uniform_gap,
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
