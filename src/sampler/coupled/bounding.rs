//! The bounding chain: every start of SW at once.
//!
//! Each edge keeps the set of pairs (the parent's spin, the child's) that some start may have there. A step is
//! local on a tree, so two passes find exactly the pairs that can follow from any state that fits all the sets.
//! Sets of single spins would forget that neighbours change together, and stall where this does not.

use std::array::from_fn;

use pulp::Arch;

use super::meeting::{Apart, Coupled};
use super::shared::{SharedSource, lanes_of};
use super::walk::Walk;

/// For each spin, the lanes in which something is possible with it.
type Spins<const Q: usize> = [u64; Q];

/// What may lie under a vertex once edges are opened, for each spin that it may have.
#[derive(Clone, Copy, Debug)]
struct Below<const Q: usize> {
    /// Some child or pin can hold it: join it to a pin.
    held: Spins<Q>,
    /// Two children can, or a pin. Then it can be held whatever any one child does.
    twice: Spins<Q>,
    /// It can be that nothing holds it.
    loose: Spins<Q>,
}

impl<const Q: usize> Below<Q> {
    const NOTHING: Self = Self { held: [0; Q], twice: [0; Q], loose: [!0; Q] };
}

/// A vertex and the edge above it.
#[derive(Clone, Copy, Debug)]
struct Cell<const Q: usize> {
    /// By the parent's spin, then its own. The root has a parent of spin 0, and never keeps that edge.
    pairs: [Spins<Q>; Q],
    coin: u64,
    below: Below<Q>,
}

/// What the children of a vertex read on the way down.
#[derive(Clone, Copy, Debug)]
struct Above<const Q: usize> {
    below: Below<Q>,
    /// For each old spin, its new ones if nothing holds it.
    becomes: [Spins<Q>; Q],
}

/// 64 runs of the bounding chain, for at most `Q` spins.
pub struct Bounding<'a, S, const Q: usize> {
    walk: &'a Walk,
    pub(super) shared: S,
    cells: Vec<Cell<Q>>,
    /// Slot k + 1 is the vertex of depth k on the way to the present one.
    path: Vec<Above<Q>>,
}

/// The bytes for each vertex, with room for `spins` spins.
pub const fn bytes(spins: usize) -> usize {
    8 * (spins * spins + 3 * spins + 1)
}

impl<'a, S: SharedSource, const Q: usize> Bounding<'a, S, Q> {
    /// Starts from all the states with `q` spins.
    pub fn new(walk: &'a Walk, q: usize, shared: S) -> Self {
        let any: Spins<Q> = from_fn(|spin| if spin < q { !0 } else { 0 });
        let cell = |parents: usize| Cell {
            pairs: from_fn(|a| if a < parents { any } else { [0; Q] }),
            coin: 0,
            below: Below::NOTHING,
        };
        let mut cells = vec![cell(q); walk.nodes.len()];
        cells[0] = cell(1);
        let path = vec![Above { below: Below::NOTHING, becomes: [[0; Q]; Q] }; walk.height + 2];
        Self { walk, shared, cells, path }
    }

    /// The pass up: tosses the coins, and finds where a vertex can be held and where it can be loose.
    #[inline(always)]
    fn rise(&mut self) {
        self.path.iter_mut().for_each(|slot| slot.below = Below::NOTHING);
        for (i, (cell, node)) in self.cells.iter_mut().zip(&self.walk.nodes).enumerate().rev() {
            let depth = node.depth as usize;
            let below = &mut cell.below;
            *below = std::mem::replace(&mut self.path[depth + 1].below, Below::NOTHING);
            self.shared.bundles(self.walk, i, |spin, kept| {
                below.held[spin] |= kept;
                below.twice[spin] |= kept;
                below.loose[spin] &= !kept;
            });
            cell.coin = if i == 0 { 0 } else { self.shared.edge(i) };
            let parent = &mut self.path[depth].below;
            for (a, own) in cell.pairs.iter().enumerate() {
                let open = cell.coin & own[a];
                let differs = (0..Q).filter(|&b| b != a).fold(0, |any, b| any | own[b]);
                let holds = open & below.held[a];
                parent.twice[a] |= parent.held[a] & holds;
                parent.held[a] |= holds;
                parent.loose[a] &= !cell.coin | differs | open & below.loose[a];
            }
        }
    }

    /// The pass down: draws the spins, and finds the new pairs.
    #[inline(always)]
    fn fall(&mut self) -> Apart {
        let mut apart = Apart::default();
        self.path[0] = Above { below: Below::NOTHING, becomes: [[0; Q]; Q] };
        self.path[0].becomes[0][0] = !0;
        for (i, (cell, node)) in self.cells.iter_mut().zip(&self.walk.nodes).enumerate() {
            let (parent, below) = (&self.path[node.depth as usize], cell.below);
            let planes = self.shared.spin(i);
            let drawn: Spins<Q> =
                from_fn(|spin| if spin >> planes.len() == 0 { lanes_of(spin, planes) } else { 0 });
            let (mut pairs, mut becomes, mut draws) = ([[0; Q]; Q], [[0; Q]; Q], [0; Q]);
            for (a, own) in cell.pairs.iter().enumerate() {
                let open = cell.coin & own[a];
                let holds = open & below.held[a];
                pairs[a][a] |= holds;

                // The parent's new spins, if it had spin a and this child does not hold it.
                let mut above = parent.becomes[a];
                above[a] |= parent.below.twice[a] | parent.below.held[a] & !holds;

                // Under a closed edge the child keeps its spin if held, and otherwise takes its own draw.
                let mut closed = *own;
                closed[a] &= !cell.coin;
                let mut fresh = 0;
                for b in 0..Q {
                    draws[b] |= closed[b] & below.loose[b];
                    fresh |= closed[b] & below.loose[b];
                }
                let alone: Spins<Q> = from_fn(|b| closed[b] & below.held[b] | fresh & drawn[b]);

                for (new, &above) in above.iter().enumerate() {
                    let follows = above & open & below.loose[a];
                    becomes[a][new] |= follows;
                    pairs[new][new] |= follows;
                    pairs[new].iter_mut().zip(alone).for_each(|(pair, alone)| *pair |= above & alone);
                }
            }
            let (mut one, mut several) = (0, 0);
            for b in 0..Q {
                becomes[b].iter_mut().zip(drawn).for_each(|(new, drawn)| *new |= draws[b] & drawn);
                let possible = pairs.iter().fold(0, |any, own| any | own[b]);
                several |= one & possible;
                one |= possible;
            }
            apart.add(several);
            cell.pairs = pairs;
            self.path[node.depth as usize + 1] = Above { below, becomes };
        }
        apart
    }

    /// The lanes in which `node` may have the spin `own` under a parent of spin `parent`.
    #[cfg(test)]
    pub(super) fn allows(&self, node: usize, parent: usize, own: usize) -> u64 {
        self.cells[node].pairs[parent][own]
    }
}

impl<S: SharedSource, const Q: usize> Coupled for Bounding<'_, S, Q> {
    fn step(&mut self) -> Apart {
        Arch::new().dispatch(
            #[inline(always)]
            || {
                self.rise();
                self.fall()
            },
        )
    }
}
