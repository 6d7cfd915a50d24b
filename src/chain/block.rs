//! Heat-bath block dynamics: Glauber, even-odd, tiled and subtree blocks.

use std::borrow::Cow;

use super::built_in::{BuiltIn, Eigenvalues};
use super::{Step, Sweep, forest};
use crate::Result;
use crate::error::ensure;
use crate::model::{Blocks, Cover, Levels, Model, Potts, Shape, Spin};
use crate::numeric::{Natural, Product, Rational, Weight};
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
            Some(levels) if self.model.is_uniform() => {
                forest::redraw(&self.model, levels, block, spins, source)
            }
            Some(levels) => forest::redraw_general(&self.model, levels, block, spins, source),
            None if self.model.is_uniform() => self.redraw_by_counting(block, spins, source),
            None => self.redraw_by_weighing(block, spins, source),
        }
    }

    /// Redraws any small set of vertices of a uniform model, by counting the broken edges of each of its states.
    fn redraw_by_counting<S: Source>(&self, block: &[usize], spins: &mut [Spin], source: &mut S) {
        let (graph, q) = (self.model.graph(), self.model.q());
        let disagreeing: Vec<usize> = (0..q.pow(block.len() as u32))
            .map(|index| {
                assign(block, q, index, spins);
                let counted = |i: usize, v: usize| spins[v] != spins[block[i]] && !block[..i].contains(&v);
                (0..block.len()).map(|i| graph.neighbours(block[i]).filter(|&v| counted(i, v)).count()).sum()
            })
            .collect();
        // Weights are taken against the best state, so that cold ones do not all underflow.
        let (least, w) =
            (disagreeing.iter().copied().min().unwrap_or(0), self.model.coupling().w::<S::Weight>());
        let weights: Vec<_> = disagreeing.iter().map(|count| w.power(count - least)).collect();
        assign(block, q, source.weighted(&weights), spins);
    }

    /// The same on a general system, where weights are products of many different factors.
    fn redraw_by_weighing<S: Source>(&self, block: &[usize], spins: &mut [Spin], source: &mut S) {
        let (model, q) = (&self.model, self.model.q());
        let mut weights = vec![S::Weight::zero(); q.pow(block.len() as u32)];
        if let [u] = *block {
            model.conditional(u, spins, &mut weights);
        } else {
            let weigh = |index| {
                assign(block, q, index, spins);
                let mut product = Product::one();
                for (i, &u) in block.iter().enumerate() {
                    forest::weigh_vertex(
                        model,
                        u,
                        spins[u],
                        spins,
                        |v| !block[..i].contains(&v),
                        &mut product,
                    );
                }
                product
            };
            let products: Vec<_> = (0..weights.len()).map(weigh).collect();
            Product::write_in_proportion(&products, &mut weights);
        }
        assign(block, q, source.weighted(&weights), spins);
    }
}

/// Gives `block` the digits of `index` in base q.
#[inline]
fn assign(block: &[usize], q: usize, index: usize, spins: &mut [Spin]) {
    block.iter().fold(index, |rest, &u| {
        spins[u] = rest % q;
        rest / q
    });
}

impl BuiltIn for BlockDynamics {
    type Parameter = Blocks;
    type Law = Potts;

    const NAMES: &[&str] = &["glauber", "even-odd", "tiled:L", "subtree:L"];
    const EIGENVALUES: Eigenvalues = Eigenvalues::Positive;

    fn parse(words: &[&str]) -> Option<Blocks> {
        match words {
            ["glauber"] => Some(Blocks::Sites),
            ["even-odd"] => Some(Blocks::EvenOdd),
            ["tiled", ell] => ell.parse().ok().map(Blocks::Tiled),
            ["subtree", ell] => ell.parse().ok().map(Blocks::Subtrees),
            _ => None,
        }
    }

    fn name(blocks: &Blocks) -> String {
        blocks.to_string()
    }

    fn check(blocks: &Blocks, model: &Model) -> Result<()> {
        if let Some(ell) = blocks.ell().filter(|_| *blocks != Blocks::Sites) {
            Blocks::check_ell(ell)?;
            model.height().ok_or_else(Levels::refusal)?;
        }
        Ok(())
    }

    fn sweep(blocks: &Blocks, model: &Model) -> Result<Sweep> {
        let n = model.free_vertices();
        // The number of blocks, and the sum of their sizes.
        let (count, size): (Natural, Natural) = match (blocks, model.shape()) {
            (Blocks::Sites, _) => (n.clone(), n.clone()),
            (Blocks::EvenOdd, _) => (2u8.into(), n.clone()),
            (Blocks::Tiled(ell), _) => ((ell + 1).into(), &n * ell),
            // A vertex lies in the block of its j-th ancestor, j < ℓ, unless it is among the top j levels.
            (Blocks::Subtrees(ell), Shape::Tree(tree)) => {
                let tops = std::iter::successors(Some(Natural::ZERO), |top| Some(top * tree.arity() + 1u8));
                (n.clone(), tops.take(*ell).take_while(|top| *top < n).map(|top| &n - top).sum())
            }
            _ => {
                let graph = model.graph()?;
                let cover = blocks.cover(&graph)?;
                let sizes = (0..cover.len(&graph)).map(|i| cover.block(&graph, i).len());
                (sizes.len().into(), sizes.sum::<usize>().into())
            }
        };
        Ok(Sweep::Steps(Rational::from(n * count) / Rational::from(size)))
    }

    fn build(blocks: &Blocks, law: Potts) -> Result<Self> {
        Self::new(law, blocks)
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
