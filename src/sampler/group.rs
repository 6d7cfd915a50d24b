//! What every sampler offers.

use crate::model::Spin;

/// What is recorded of one replica at one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observation {
    /// Of a chain on spins.
    Spins {
        /// The edges whose ends agree, the boundary's too.
        agreeing_edges: u64,
        /// The free vertices with spin 0.
        spin0_vertices: u64,
        /// The spin of the first free vertex.
        root_spin: Spin,
    },
    /// Of a chain on edge sets.
    Edges {
        /// The open edges.
        open_edges: u64,
    },
}

/// Replicas that move together, on streams of their own. Most groups are one replica.
pub(super) trait ReplicaGroup: Send + Sync {
    fn advance(&mut self, steps: u64);

    /// Fills in an observation for each replica in use.
    fn observe(&self, out: &mut [Observation]);

    /// Fills in the level counts of each replica in use, which start at 0. Only asked of spins on a tree.
    fn level_counts(&self, _out: &mut [u64]) {}

    fn free_spins(&self, _replica: usize) -> Option<Vec<Spin>> {
        None
    }

    fn open(&self, _replica: usize) -> Option<Vec<bool>> {
        None
    }
}
