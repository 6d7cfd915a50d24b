//! The heat bath on a forest of a ferromagnet, at a cost that does not grow with q.
//!
//! In belief propagation, all spins that no neighbour of a subtree has get the same weight. Take that as 1. A message is
//! then the list of the few other spins, each with its excess over 1, which is positive and takes no subtraction.

use super::replica::Counted;
use super::source::BatchSource;
use crate::model::{Potts, Spin};
use crate::numeric::{CLEAR_OF_UNDERFLOW, Weight};

/// Members of a block whose room a replica keeps between calls, so that small blocks never allocate.
const KEPT_MEMBERS: usize = 256;

/// Whether the odds between any two spins at `vertex` lie well inside the range of a double.
pub fn fits_doubles(potts: &Potts, vertex: usize) -> bool {
    let field = (0..if potts.has_fields() { potts.q() } else { 0 })
        .map(|spin| potts.field(vertex, spin))
        .fold(1.0, f64::min);
    potts.graph().incident(vertex).fold(field, |least, (_, edge)| least * potts.w::<f64>(edge))
        > CLEAR_OF_UNDERFLOW
}

/// A vertex of the block.
#[derive(Clone, Debug)]
struct Member<W> {
    /// Its list, in [`Messages::spins`] and [`Messages::excess`].
    list: [u32; 2],
    /// Its parent, if that is in the block, and otherwise itself.
    parent: u32,
    /// p/w of the edge to the parent, or 0.
    v: W,
    /// What turns its excess into that of its message to the parent.
    scale: W,
}

/// Work space.
#[derive(Clone, Debug)]
pub struct Messages<W> {
    members: Vec<Member<W>>,
    spins: Vec<Spin>,
    excess: Vec<W>,
    /// The excess of each spin at the vertex in hand. It is 0 between vertices.
    dense: Vec<W>,
    weights: Vec<W>,
}

impl<W> Default for Messages<W> {
    fn default() -> Self {
        let (members, spins, excess, dense, weights) = Default::default();
        Self { members, spins, excess, dense, weights }
    }
}

impl<W: Weight> Messages<W> {
    /// Gives back the room that a large block took, which is too much for each of many replicas to keep.
    pub fn shrink(&mut self) {
        if self.members.capacity() > KEPT_MEMBERS {
            *self = Self::default();
        }
    }

    /// Multiplies the weight of `spin` by 1 + `more`.
    #[inline(always)]
    fn add(&mut self, spin: Spin, more: W) {
        let own = &mut self.dense[spin];
        if own.is_zero() {
            self.spins.push(spin);
        }
        *own = own.clone() * &more + &*own + more;
    }

    /// Redraws `block`, in which parents come before their children. The couplings must not be negative, there must be
    /// no field, and each vertex must [fit](fits_doubles).
    #[inline]
    pub fn redraw(
        &mut self,
        potts: &Potts,
        block: &[usize],
        state: &mut Counted,
        source: &mut impl BatchSource<Weight = W>,
    ) {
        let (graph, q) = (potts.graph(), potts.q());
        // A member is marked by q and its place.
        block.iter().zip(q..).for_each(|(&u, mark)| state.set(graph, u, mark));
        self.dense.resize(q, W::zero());
        self.members.clear();
        self.spins.clear();
        self.excess.clear();
        for (place, &u) in block.iter().enumerate().rev() {
            let (first, mut parent, mut up) = (self.spins.len(), u, W::zero());
            for (neighbour, edge) in graph.incident(u) {
                let (spin, v) = (state.spins[neighbour], potts.p::<W>(edge) / potts.w::<W>(edge));
                match spin.checked_sub(q) {
                    None => self.add(spin, v),
                    Some(other) if other < place => (parent, up) = (neighbour, v),
                    Some(child) => {
                        let Member { list: [from, to], scale, .. } =
                            self.members[block.len() - 1 - child].clone();
                        (from as usize..to as usize)
                            .for_each(|i| self.add(self.spins[i], scale.clone() * &self.excess[i]));
                    }
                }
            }
            let mut total = W::whole(q);
            for &spin in &self.spins[first..] {
                // A spin is listed again while its excess is 0, and the later entries are then left with nothing.
                let excess = std::mem::replace(&mut self.dense[spin], W::zero());
                total = total + &excess;
                self.excess.push(excess);
            }
            // The parent's spin s gets the weight total + v·(1 + excess of s).
            let scale = up.clone() / (total + &up);
            self.members.push(Member {
                list: [first as u32, self.spins.len() as u32],
                parent: parent as u32,
                v: up,
                scale,
            });
        }
        for (&u, member) in block.iter().zip(self.members.iter().rev()) {
            // Edwards and Sokal: copy the parent over an open edge, or else draw from the own weights, 1 + excess.
            let (list, above) =
                (member.list[0] as usize..member.list[1] as usize, state.spins[member.parent as usize]);
            let (spins, excess) = (&self.spins[list.clone()], &self.excess[list]);
            let of_parent = spins.iter().zip(excess).fold(W::one(), |weight, (&spin, excess)| {
                weight + W::whole(usize::from(spin == above)) * excess
            });
            self.weights.clear();
            self.weights.extend([W::whole(q), of_parent * &member.v]);
            self.weights.extend_from_slice(excess);
            let spin = match source.weighted(&self.weights) {
                0 => source.uniform(q),
                1 => above,
                listed => spins[listed - 2],
            };
            state.set(graph, u, spin);
        }
    }
}
