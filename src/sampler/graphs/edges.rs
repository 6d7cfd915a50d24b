//! The chains on edge sets.

use std::sync::Arc;

use super::clusters::{Clusters, Labels, NO_EDGE};
use super::source::{BatchSource, BatchStream};
use crate::Result;
use crate::chain::{EdgeChain, EdgeRule, Step};
use crate::model::{Levels, Model, RandomCluster};
use crate::numeric::{Constant, Rational};
use crate::sampler::group::{Observation, ReplicaGroup};
use crate::sampler::search::TwoSidedSearch;
use crate::sampler::words::Coin;

/// The step of a chain on edge sets, prepared for one model.
pub trait EdgeKernel: Send + Sync {
    /// What a replica keeps for it between steps.
    type Scratch: Default + Send + Sync;

    /// Moves `open`, and keeps its `count`.
    fn advance(
        &self,
        open: &mut Vec<bool>,
        count: &mut usize,
        scratch: &mut Self::Scratch,
        source: &mut impl BatchSource,
        steps: u64,
    );
}

fn count_of(open: &[bool]) -> usize {
    open.iter().filter(|&&open| open).count()
}

impl EdgeKernel for EdgeChain {
    type Scratch = ();

    fn advance(
        &self,
        open: &mut Vec<bool>,
        count: &mut usize,
        (): &mut (),
        source: &mut impl BatchSource,
        steps: u64,
    ) {
        (0..steps).for_each(|_| self.step(open, source));
        *count = count_of(open);
    }
}

/// `rc-sw`: the two halves of a step of `sw`, in the other order.
pub struct ClusterEdges(pub Clusters);

impl ClusterEdges {
    /// Refuses a q that is no number of spins.
    pub fn new(model: &Model) -> Result<Self> {
        let potts = model.with_shape(model.random_cluster()?.graph().clone())?.potts()?;
        let levels = Levels::new(potts.graph()).ok();
        Ok(Self(Clusters::new(potts, levels.as_ref())))
    }

    pub fn coin(&self) -> Option<Coin> {
        BatchStream::coin_of(&self.0.potts)
    }
}

impl EdgeKernel for ClusterEdges {
    type Scratch = (Vec<u16>, Labels);

    fn advance(
        &self,
        open: &mut Vec<bool>,
        count: &mut usize,
        (spins, labels): &mut Self::Scratch,
        source: &mut impl BatchSource,
        steps: u64,
    ) {
        let (clusters, lanes) =
            (&self.0, || self.0.edges.iter().enumerate().filter(|&(_, &edge)| edge != NO_EDGE));
        if spins.is_empty() {
            // The ends of an open edge agree from here on, so a shift colours the clusters uniformly.
            (*spins, labels.bonds) =
                (vec![0; clusters.potts.graph().vertices()], vec![0; clusters.edges.len() / 64]);
            lanes().for_each(|(lane, &edge)| {
                labels.bonds[lane / 64] |= u64::from(open[edge as usize]) << (lane % 64)
            });
        }
        for _ in 0..steps {
            clusters.shift(spins, labels, source);
            clusters.compare(spins, &mut labels.bonds);
            clusters.percolate(&mut labels.bonds, source);
        }
        lanes()
            .for_each(|(lane, &edge)| open[edge as usize] = labels.bonds[lane / 64] >> (lane % 64) & 1 == 1);
        *count = labels.bonds.iter().map(|word| word.count_ones() as usize).sum();
    }
}

/// `rc-heat-bath` and `rc-single-bond`. The coin comes first, and mostly decides alone. Otherwise a search does.
pub struct OneEdge {
    law: RandomCluster,
    rule: EdgeRule,
    /// Whether the graph has no cycle, so that no search can succeed.
    is_forest: bool,
    /// Whether joined ends make the edge more likely, as for q ≥ 1.
    is_attractive: bool,
    /// The weight of "closed" against p, in the case that favours "open".
    against: Constant,
    /// The odds that an edge which opens in that case opens in the other too.
    either: [Constant; 2],
}

impl OneEdge {
    pub fn new(law: RandomCluster, rule: EdgeRule) -> Self {
        let [apart, joined] = [false, true].map(|joined| rule.against::<Rational>(&law, joined));
        let is_attractive = joined <= apart;
        let [least, most] = if is_attractive { [joined, apart] } else { [apart, joined] };
        let either = [law.coupling().p::<Rational>() + &least, most - &least].map(Constant::new);
        let is_forest = law.clusters(|_| true).count() + law.edges() == law.graph().vertices();
        Self { law, rule, is_forest, is_attractive, against: Constant::new(least), either }
    }
}

impl EdgeKernel for OneEdge {
    type Scratch = TwoSidedSearch;

    fn advance(
        &self,
        open: &mut Vec<bool>,
        count: &mut usize,
        search: &mut TwoSidedSearch,
        source: &mut impl BatchSource,
        steps: u64,
    ) {
        for _ in 0..steps {
            let edge = source.uniform(open.len());
            let was_open = open[edge];
            let mut is_joined = || {
                (was_open && self.rule == EdgeRule::SingleBond)
                    || (!self.is_forest && search.bypasses(&self.law, open, edge))
            };
            let opens = source.odds(&self.law.coupling().p(), &self.against.get())
                && (source.odds(&self.either[0].get(), &self.either[1].get())
                    || is_joined() == self.is_attractive);
            open[edge] = opens;
            *count = *count + usize::from(opens) - usize::from(was_open);
        }
    }
}

pub struct EdgeReplica<K: EdgeKernel> {
    kernel: Arc<K>,
    open: Vec<bool>,
    count: usize,
    scratch: K::Scratch,
    source: BatchStream,
}

impl<K: EdgeKernel> EdgeReplica<K> {
    pub fn new(kernel: Arc<K>, open: Vec<bool>, source: BatchStream) -> Self {
        Self { kernel, count: count_of(&open), open, scratch: K::Scratch::default(), source }
    }
}

impl<K: EdgeKernel> ReplicaGroup for EdgeReplica<K> {
    fn advance(&mut self, steps: u64) {
        self.kernel.advance(&mut self.open, &mut self.count, &mut self.scratch, &mut self.source, steps);
    }

    fn observe(&self, out: &mut [Observation]) {
        out[0] = Observation::Edges { open_edges: self.count as u64 };
    }

    fn open(&self, _replica: usize) -> Option<Vec<bool>> {
        Some(self.open.clone())
    }
}
