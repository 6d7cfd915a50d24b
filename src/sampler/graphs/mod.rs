//! The chains on a graph that has been built: any couplings, fields and pins, one replica at a time.
//!
//! Each [`SpinKernel`] is written against a [`BatchSource`], as a plain step is against a [`Source`](crate::random::Source). So
//! the tests take every branch of the very code that samples, and compare its law with the plain step's in rationals.

mod blocks;
mod clusters;
mod edges;
mod quads;
mod replica;
mod sites;
mod source;
mod sparse;
#[cfg(test)]
mod tests;
mod wolff;

pub(super) use blocks::{HeatBath, PlainKernel, Restricted};
pub(super) use clusters::Clusters;
pub(super) use edges::{ClusterEdges, EdgeKernel, EdgeReplica, OneEdge};
pub(super) use replica::{Replica, Shared, SpinKernel};
pub(super) use sites::{ManySpins, Sites, TwoSpins};
pub(super) use source::BatchStream;
pub(super) use wolff::OneCluster;
