//! Tests of anyone's Potts or Ising sampler. `docs/audit.md` is the manual.
//!
//! [`ExactAudit`] takes a [`Step`](crate::chain::Step), and checks it in rationals on every branch of its code.
//!
//! [`Audit`] is statistical, and takes any [`Auditee`]: a Rust function of an ordinary generator, or a
//! [`Process`] in any language.
//!
//! ```
//! use rand::RngExt;
//! use swtree::audit::{self, Audit, Test};
//!
//! // Metropolis at one site, but with the Ising convention for β.
//! let sampler = audit::from_fn(|model, spins, rng| {
//!     let (graph, beta) = (model.graph(), 2.0 * model.coupling().beta());
//!     let u = graph.free()[rng.random_range(0..graph.free().len())];
//!     let new = rng.random_range(0..model.q());
//!     let agreeing = |spin| graph.neighbours(u).filter(|&v| spins[v] == spin).count() as f64;
//!     if rng.random::<f64>() < (beta * (agreeing(new) - agreeing(spins[u]))).exp() {
//!         spins[u] = new;
//!     }
//! });
//! let finding = Audit::default().run(sampler)?.finding.unwrap();
//! assert_eq!(finding.test, Test::Stationarity);
//! assert!(finding.cause.unwrap().starts_with("behaves like β = 1.80, twice the 0.90 asked for"));
//! # Ok::<(), swtree::Error>(())
//! ```

mod auditee;
mod client;
mod colouring;
mod diagnosis;
mod driver;
mod exact;
mod experiments;
mod feature;
mod gap;
mod message;
mod options;
mod plan;
mod process;
mod report;
pub mod samples;
mod seeds;
mod sequential;
mod setting;
mod statistical;
mod strengths;
mod subject;
mod suite;
mod validity;

pub use auditee::{Auditee, Request, from_fn, from_step, with_energies};
pub use driver::Driver;
pub use exact::ExactAudit;
pub use feature::Feature;
pub use message::{Fields, Geometry, Message, Reply, in_batches};
pub use options::Audit;
pub use process::{Group, Process};
pub use report::{Counterexample, Finding, Report, Test, Verdict};
pub use setting::{Setting, Untried};
pub use suite::Lattices;
