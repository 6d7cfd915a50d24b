//! The chains at scale: many replicas, or one very large model. `docs/samplers.md` has the methods.

mod bonds;
mod coupled;
mod coupling;
mod exact;
mod glauber;
mod graphs;
mod group;
mod heap;
mod method;
mod pins;
mod replicas;
mod search;
mod start;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod trace;
mod words;

pub(crate) use coupled::Couplings;
pub(crate) use coupling::coupling_time;
pub(crate) use exact::{AllStarts, Elimination, Factors, Semiring};
pub use exact::{ExactMethod, ExactSampler};
pub use group::Observation;
pub use replicas::Sampler;
pub use start::Start;
pub use trace::{States, Trace, Values};
