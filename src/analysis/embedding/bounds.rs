//! Theorem 6 with numbers: a bottleneck of G bounds both gaps of the tree.

use super::Embedding;
use super::bottleneck::Bottleneck;
use crate::Result;
use crate::analysis::sw_from_below;
use crate::numeric::{Interval, Weight, Wide};
use crate::tree::Classes;

/// Certified bounds for a tree under the wiring of an [`Embedding`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlowBoundary {
    /// The mass of the bottleneck set of G.
    pub mass: Interval,
    /// The stationary flow out of it under SW on G.
    pub flow: Interval,
    /// An upper bound on the gap of `rc-heat-bath` on the tree.
    pub heat_bath_gap_upper: Wide,
    /// The theorem's upper bound on the gap of `rc-sw`, by way of the heat bath. It may exceed 1.
    pub by_comparison: Wide,
    /// The bound that holds where stems are rarely open.
    pub by_embedding: Option<Wide>,
}

impl SlowBoundary {
    /// The better bound on the gap of `rc-sw` on the tree.
    pub fn gap_upper(&self) -> Wide {
        self.by_embedding.unwrap_or(Wide::ONE).min(self.by_comparison).min(Wide::ONE)
    }
}

impl Embedding {
    /// Bounds the tree's gaps from above. G needs a whole q, and is complete or small.
    pub fn bounds(&self) -> Result<SlowBoundary> {
        let (q, one) = (Interval::whole(self.embedded.spins()?), Interval::one());
        let cut = Bottleneck::of(&self.embedded)?;
        let (coupling, m) = (self.tree.coupling(), Interval::from(&self.tree.edges()));
        let heat_bath =
            self.frame.slowdown(coupling, self.tree.q())? * cut.conductance() / coupling.free_gap(&q);
        let leak = self.frame.leak(coupling, &q);
        let direct = (cut.flow + leak / Interval::whole(4)) / ((cut.mass - leak) * (cut.rest - leak));
        Ok(SlowBoundary {
            mass: cut.mass,
            flow: cut.flow,
            heat_bath_gap_upper: heat_bath.min(one).upper(),
            by_comparison: (m * heat_bath).upper(),
            by_embedding: leak.is_below(&cut.mass.min(cut.rest)).then(|| direct.upper()),
        })
    }

    /// A certified lower bound on the gap of `rc-sw` on the same tree, wholly wired; 0 if the proof gives none.
    pub fn wired_gap_lower(&self) -> Result<Wide> {
        Ok(sw_from_below(&Classes::new(&self.wired()?)?)?.map_or(Wide::ZERO, |proof| proof.bound()))
    }
}
