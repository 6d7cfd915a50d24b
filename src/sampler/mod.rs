//! The chains at scale: many replicas, or one tree of a billion vertices. `docs/samplers.md` has the methods.

mod bonds;
mod coupling;
mod glauber;
mod group;
mod heap;
mod plain;
mod replicas;
mod start;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use coupling::coupling_time;
pub use group::Observation;
pub use replicas::Sampler;
pub use start::Start;
