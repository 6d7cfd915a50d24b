//! Swendsen-Wang on spins, whole or restricted to a block.

use super::Step;
use crate::Result;
use crate::model::{Blocks, Cover, Potts, Spin, UnionFind};
use crate::random::Source;

/// Keep each agreeing edge with probability p, then give each component without a pinned vertex a
/// uniform spin.
#[derive(Clone, Debug)]
pub struct SwendsenWang(pub Potts);

impl Step for SwendsenWang {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        percolate_and_recolour(&self.0, self.0.graph().free(), spins, source);
    }
}

/// Pick a block uniformly, percolate as SW does, and recolour only the components wholly inside it.
#[derive(Clone, Debug)]
pub struct RestrictedSw {
    model: Potts,
    cover: Cover,
}

impl RestrictedSw {
    /// Refuses blocks that do not fit or do not cover the model.
    pub fn new(model: Potts, blocks: &Blocks) -> Result<Self> {
        Ok(Self { cover: blocks.cover(model.graph())?, model })
    }
}

impl Step for RestrictedSw {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        let graph = self.model.graph();
        let block = self.cover.block(graph, source.uniform(self.cover.len(graph)));
        percolate_and_recolour(&self.model, &block, spins, source);
    }
}

fn percolate_and_recolour<S: Source>(model: &Potts, movable: &[usize], spins: &mut [Spin], source: &mut S) {
    model.graph().check_state(spins);
    let (p, w) = (model.coupling().p(), model.coupling().w());
    // Vertices that cannot move share the name 0, so a cluster is frozen exactly when its least name is 0.
    let mut name = vec![0u32; spins.len()];
    movable.iter().zip(1..).for_each(|(&u, i)| name[u] = i);
    let mut clusters = UnionFind::new(movable.len() + 1);
    for &[a, b] in model.graph().edges() {
        if spins[a] == spins[b] && name[a] != name[b] && source.odds(&p, &w) {
            clusters.join(name[a] as usize, name[b] as usize);
        }
    }
    for (&u, i) in movable.iter().zip(1..) {
        match clusters.find(i) {
            0 => {}
            first if first == i => spins[u] = source.uniform(model.q()),
            first => spins[u] = spins[movable[first - 1]],
        }
    }
}
