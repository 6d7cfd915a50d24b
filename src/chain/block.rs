//! Heat-bath block dynamics: Glauber, even-odd, tiled and subtree blocks.

use std::borrow::Cow;

use super::Step;
use crate::Result;
use crate::error::ensure;
use crate::model::{Blocks, Cover, Levels, Potts, Spin};
use crate::numeric::{Weight, sum};
use crate::random::Source;

/// States of a listed block, which is redrawn by enumeration.
const LISTED_BLOCK_STATES: usize = 1 << 16;

/// Pick a block uniformly and redraw it from μ given the rest.
#[derive(Clone, Debug)]
pub struct BlockDynamics {
    model: Potts,
    cover: Cover,
}

impl BlockDynamics {
    /// Refuses blocks that do not fit or do not cover the model.
    pub fn new(model: Potts, blocks: &Blocks) -> Result<Self> {
        if let Blocks::Listed(blocks) = blocks {
            let small = |block: &Vec<_>| {
                model.q().checked_pow(block.len() as u32).is_some_and(|states| states <= LISTED_BLOCK_STATES)
            };
            ensure!(
                blocks.iter().all(small),
                TooLarge,
                "a listed block has at most {LISTED_BLOCK_STATES} states"
            );
        }
        Ok(Self { cover: blocks.cover(model.graph())?, model })
    }

    /// A uniform block.
    pub(crate) fn pick(&self, source: &mut impl Source) -> Cow<'_, [usize]> {
        let graph = self.model.graph();
        self.cover.block(graph, source.uniform(self.cover.len(graph)))
    }

    /// Redraws a block that was picked.
    pub(crate) fn redraw<S: Source>(&self, block: &[usize], spins: &mut [Spin], source: &mut S) {
        match self.cover.levels() {
            Some(levels) => self.redraw_forest(levels, block, spins, source),
            None => self.redraw_by_listing(block, spins, source),
        }
    }

    /// Redraws any small set of vertices by weighing each of its states.
    fn redraw_by_listing<S: Source>(&self, block: &[usize], spins: &mut [Spin], source: &mut S) {
        let (graph, q) = (self.model.graph(), self.model.q());
        let assign = |spins: &mut [Spin], index: usize| {
            block.iter().fold(index, |rest, &u| {
                spins[u] = rest % q;
                rest / q
            });
        };
        let disagreeing: Vec<usize> = (0..q.pow(block.len() as u32))
            .map(|index| {
                assign(spins, index);
                let counted = |i: usize, v: usize| spins[v] != spins[block[i]] && !block[..i].contains(&v);
                (0..block.len()).map(|i| graph.neighbours(block[i]).filter(|&v| counted(i, v)).count()).sum()
            })
            .collect();
        // Weights are taken against the best state, so that cold ones do not all underflow.
        let (least, w) =
            (disagreeing.iter().copied().min().unwrap_or(0), self.model.coupling().w::<S::Weight>());
        let weights: Vec<_> = disagreeing.iter().map(|count| w.power(count - least)).collect();
        assign(spins, source.weighted(&weights));
    }

    /// Redraws a forest in linear time: each vertex learns the weight of what lies under it, and then
    /// draws its spin given its parent's. `block` is breadth first, and has all of a vertex's children or none.
    fn redraw_forest<S: Source>(&self, levels: &Levels, block: &[usize], spins: &mut [Spin], source: &mut S) {
        let (graph, q) = (self.model.graph(), self.model.q());
        let (p, w): (S::Weight, S::Weight) = (self.model.coupling().p(), self.model.coupling().w());
        // In breadth-first order the parents of successive vertices never move back, so one scan finds them.
        let mut at = 0;
        let parent_at: Vec<_> = block
            .iter()
            .map(|&u| {
                let parent = levels.parent(u)?;
                at += block[at..].iter().take_while(|&&v| levels.rank(v) < levels.rank(parent)).count();
                (block[at] == parent).then_some(at)
            })
            .collect();

        let mut weights = vec![S::Weight::one(); block.len() * q];
        let mut has_children = vec![false; block.len()];
        let mut agreeing = vec![0; q];
        for (i, &u) in block.iter().enumerate().rev() {
            let (above, own) = weights.split_at_mut(i * q);
            let own = &mut own[..q];
            let inside = |v: usize| match levels.parent(u) == Some(v) {
                true => parent_at[i].is_some(),
                false => has_children[i] && graph.pin(v).is_none(),
            };
            agreeing.fill(0);
            graph.neighbours(u).filter(|&v| !inside(v)).for_each(|v| agreeing[spins[v]] += 1);
            let most = agreeing.iter().copied().max().unwrap_or(0);
            own.iter_mut()
                .zip(&agreeing)
                .for_each(|(weight, count)| *weight = w.power(most - count) * &*weight);
            let total = sum(own.iter().cloned());
            own.iter_mut().for_each(|weight| *weight = weight.clone() / &total);
            if let Some(parent) = parent_at[i] {
                has_children[parent] = true;
                let above = &mut above[parent * q..][..q];
                above.iter_mut().zip(&*own).for_each(|(up, weight)| *up = (p.clone() * weight + &w) * &*up);
                let total = sum(above.iter().cloned());
                above.iter_mut().for_each(|up| *up = up.clone() / &total);
            }
        }
        for ((&u, own), parent) in block.iter().zip(weights.chunks_mut(q)).zip(parent_at) {
            if let Some(parent) = parent {
                let others = own.iter_mut().enumerate().filter(|(spin, _)| *spin != spins[block[parent]]);
                others.for_each(|(_, weight)| *weight = w.clone() * &*weight);
            }
            spins[u] = source.weighted(own);
        }
    }
}

impl Step for BlockDynamics {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        self.redraw(&self.pick(source), spins, source);
    }
}
