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
//! | state a model: a tree, a lattice or a graph, with couplings and fields | [`Model`], [`model`] |
//! | ask about a built-in [`Chain`] | [`gap`], [`mixing_time`], [`solve`], and the rest of [`analysis`] |
//! | prove a gap at every height, or verify such a proof | [`proof`] |
//! | test a conjecture on random models | [`Models`], [`search`] |
//! | analyse a chain of your own | [`Step`], [`FiniteChain`] |
//! | sample | [`Sampler`], [`sampler::ExactSampler`] |
//! | test a sampler of your own | [`audit`] |
//! | check the paper's claims, or your own | [`claims`] |
//! | watch or cancel a long call | [`progress::Monitor`] |
//!
//! The default feature, `cli`, builds the program and its HTML report. The library needs neither.

#![warn(missing_docs)]

pub mod analysis;
pub mod audit;
pub mod chain;
pub mod claims;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod dense;
mod error;
mod evidence;
pub mod files;
pub mod limits;
mod matrix_free;
pub mod model;
pub mod numeric;
mod parallel;
pub mod progress;
pub mod proof;
pub mod random;
#[cfg(feature = "cli")]
mod report;
pub mod sampler;
pub mod stats;
pub mod tree;

pub use error::{Error, Result};
pub use evidence::Evidence;

// The names that most programs need. Each is described in its module.
#[doc(no_inline)]
pub use {
    analysis::{Embedding, Method, Thresholds, covariance, gap, mean, mixing_time, solve, spatial_mixing},
    chain::{Chain, Step, SwendsenWang},
    dense::{FiniteChain, Kernel},
    model::{Blocks, Boundary, Coupling, Graph, Model, Models, Potts, Spin, search},
    numeric::{Constant, Interval, Rational, Weight, Wide, ratio},
    random::{Seed, Source, Stream, outcomes},
    sampler::{Observation, Sampler, Start},
    tree::{Count, Observable},
};
