//! Heat-bath block dynamics: Glauber, even-odd, tiled and subtree blocks.

use std::borrow::Cow;

use super::Step;
use crate::Result;
use crate::error::ensure;
use crate::model::{Blocks, Cover, Levels, Potts, Spin};
use crate::numeric::{Product, Weight, sum};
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

        // Parents come first, so only the vertices up to the last of them need products.
        let parents = parent_at.iter().flatten().max().map_or(0, |last| last + 1);
        let mut products = vec![Product::<S::Weight>::one(); parents * q];
        let mut weights = vec![S::Weight::zero(); block.len() * q];
        let mut has_children = vec![false; block.len()];
        let mut agreeing = vec![0; q];
        for (i, &u) in block.iter().enumerate().rev() {
            let own = &mut weights[i * q..][..q];
            let inside = |v: usize| match levels.parent(u) == Some(v) {
                true => parent_at[i].is_some(),
                false => has_children[i] && graph.pin(v).is_none(),
            };
            agreeing.fill(0);
            graph.neighbours(u).filter(|&v| !inside(v)).for_each(|v| agreeing[spins[v]] += 1);
            let most = agreeing.iter().copied().max().unwrap_or(0);
            if has_children[i] {
                let products = &mut products[i * q..][..q];
                for (product, &count) in products.iter_mut().zip(&agreeing) {
                    (count..most).for_each(|_| product.multiply(w.clone()));
                }
                Product::write_in_proportion(products, own);
            } else {
                own.iter_mut().zip(&agreeing).for_each(|(weight, count)| *weight = w.power(most - count));
            }
            let total = sum(own.iter().cloned());
            own.iter_mut().for_each(|weight| *weight = weight.clone() / &total);
            if let Some(parent) = parent_at[i] {
                has_children[parent] = true;
                let above = products[parent * q..].iter_mut();
                above.zip(&*own).for_each(|(up, weight)| up.multiply(p.clone() * weight + &w));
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
        self.model.graph().check_state(spins);
        self.redraw(&self.pick(source), spins, source);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Boundary, Coupling, Graph, Model};
    use crate::numeric::Wide;
    use crate::random::outcomes;

    #[test]
    fn doubles_keep_a_spin_that_some_neighbours_make_unlikely_and_others_likely() {
        // The root's children pull it one way and then the other, or its pins pull against its children.
        let halves = Boundary::Spins((0..16).map(|position| position / 8).collect());
        let edges = vec![[0, 1], [0, 2], [1, 3], [1, 4], [2, 5], [2, 6], [0, 7], [0, 8]];
        let graph = Graph::new(9, edges, &[(3, 0), (4, 0), (5, 0), (6, 0), (7, 1), (8, 1)]).unwrap();
        for beta in [1.0, 50.0, 400.0, 700.0] {
            let irregular = Model::new(2, Coupling::from_beta(beta).unwrap(), graph.clone());
            for model in [Model::tree(4, 1, 2, beta, halves.clone()), irregular] {
                let potts = model.unwrap().potts().unwrap();
                let chain = BlockDynamics::new(potts.clone(), &Blocks::Subtrees(2)).unwrap();
                let drawn = outcomes::<f64, _>(|source| {
                    let mut spins = potts.state(0);
                    chain.redraw(potts.graph().free(), &mut spins, source);
                    potts.index(&spins)
                });
                let (drawn, law) = (drawn.unwrap(), potts.law::<Wide>().unwrap());
                for (x, mass) in law.iter().enumerate() {
                    assert!(
                        (drawn.get(&x).unwrap_or(&0.0) - mass.to_f64()).abs() < 1e-12,
                        "state {x} at β = {beta}"
                    );
                }
            }
        }
    }
}
