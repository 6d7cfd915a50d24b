//! The weights of clusters on a general system, from which the kernels of SW and Wolff are summed.
//!
//! A *patch* is a set of free vertices with a spin on each. Which edges inside it are satisfied, and which of those
//! to pins, depends on nothing else. So each weight is tabulated once over the (q + 1)ⁿ patches, whatever the number
//! of edges. An open edge weighs v = p/w, against 1 for a closed one.

use crate::model::{Potts, Spin};
use crate::numeric::{Weight, product, sum};
use crate::{Result, limits, parallel, progress};

/// Patches that are worth a task of their own, since most are only looked at and passed over.
const PATCHES_A_TASK: usize = 4096;

/// A patch as a number in base q + 1. Digit i is 0 if free vertex i is absent, and else 1 more than its spin.
/// Disjoint patches add.
pub(super) type PatchIndex = usize;

/// The weight of "some edge is open" on two disjoint sets of edges together.
fn either<W: Weight>(a: W, b: &W) -> W {
    a.clone() * b + a + b
}

/// Every sum of some of `terms`, each added to `first`.
pub(super) fn subsums(first: usize, terms: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut sums = vec![first];
    for term in terms {
        (0..sums.len()).for_each(|i| sums.push(sums[i] + term));
    }
    sums
}

pub(super) struct IndexedPatches<'a, W> {
    model: &'a Potts,
    /// The weight of "some edge between these two free vertices is open", where they differ and where they agree.
    links: Vec<Vec<[W; 2]>>,
    /// The same for the edges from a free vertex to the pins, by its spin.
    pins: Vec<Vec<W>>,
    /// For each patch, the weight of the open sets inside it that connect it.
    pub connected: Vec<W>,
}

impl<'a, W: Weight> IndexedPatches<'a, W> {
    pub fn new(model: &'a Potts) -> Result<Self> {
        model.state_count_within(limits::DENSE_STATES)?;
        let (graph, q, free) = (model.graph(), model.q(), model.graph().free());
        let mut links = vec![vec![[W::zero(), W::zero()]; free.len()]; free.len()];
        let mut pins = vec![vec![W::zero(); q]; free.len()];
        for (i, &u) in free.iter().enumerate() {
            for (other, edge) in graph.incident(u) {
                let (weights, spin) = match graph.pin(other) {
                    Some(spin) => (&mut pins[i][..], spin),
                    None => (&mut links[i][free.partition_point(|&earlier| earlier < other)][..], 1),
                };
                let v = model.p::<W>(edge) / model.w::<W>(edge);
                let satisfied =
                    weights.iter_mut().enumerate().filter(|(own, _)| model.is_satisfied(edge, *own, spin));
                satisfied.for_each(|(_, weight)| *weight = either(v.clone(), weight));
            }
        }
        let mut patches = Self { model, links, pins, connected: Vec::new() };
        patches.connected = patches.weigh_connected();
        Ok(patches)
    }

    /// Without its first vertex, a connected patch falls into connected parts that are each tied to that vertex.
    /// The part with the second vertex is split off, and what remains is again connected.
    fn weigh_connected(&self) -> Vec<W> {
        // For each patch: its weight, and that of the ways in which the first vertex alone is split off.
        let table = self.tabulate([W::zero(), W::zero()], |patch, smaller| {
            let members: Vec<_> = self.members(patch).collect();
            let [(i, spin), others @ ..] = &members[..] else { unreachable!("the patch is not empty") };
            let Some(&second) = others.first() else { return [W::one(), W::zero()] };
            let first = self.single((*i, *spin));
            let tied = others
                .iter()
                .fold(W::zero(), |tied, &(j, other)| either(tied, self.link((*i, *spin), (j, other))));
            let hanging = tied * &smaller[patch - first][0];
            let mut parts =
                subsums(self.single(second), others[1..].iter().map(|&member| self.single(member)));
            parts.pop();
            let split = sum_of_products(
                parts.iter().map(|part| [&smaller[first + part][1], &smaller[patch - part][0]]),
            );
            [split + &hanging, hanging]
        });
        table.into_iter().map(|[connected, _]| connected).collect()
    }

    /// A value for each patch, from those of smaller patches.
    pub fn tabulate<T: Clone + Send + Sync>(
        &self,
        empty: T,
        value: impl Fn(PatchIndex, &[T]) -> T + Sync,
    ) -> Vec<T> {
        let mut table = vec![empty; self.count()];
        for size in 1..=self.links.len() {
            progress::report(|| format!("weighing clusters of {size} vertices"));
            let values = parallel::map((0..table.len()).step_by(PATCHES_A_TASK), |first| {
                let patches = first..table.len().min(first + PATCHES_A_TASK);
                let of_size = patches.filter(|&patch| self.members(patch).count() == size);
                Vec::from_iter(of_size.map(|patch| (patch, value(patch, &table))))
            });
            values.into_iter().flatten().for_each(|(patch, value)| table[patch] = value);
        }
        table
    }

    pub fn count(&self) -> usize {
        (self.model.q() + 1).pow(self.links.len() as u32)
    }

    /// The patch of one free vertex, by its place among them, and its spin.
    pub fn single(&self, (i, spin): (usize, Spin)) -> PatchIndex {
        (spin + 1) * (self.model.q() + 1).pow(i as u32)
    }

    pub fn members(&self, patch: PatchIndex) -> impl Iterator<Item = (usize, Spin)> + Clone + use<W> {
        let base = self.model.q() + 1;
        let rests =
            std::iter::successors(Some(patch), move |rest| Some(rest / base)).take_while(|&rest| rest > 0);
        rests.enumerate().filter_map(move |(i, rest)| Some((i, (rest % base).checked_sub(1)?)))
    }

    /// The free vertices with their spins in state `x`.
    pub fn state(&self, x: usize) -> Vec<(usize, Spin)> {
        let spins = self.model.state(x);
        self.model.graph().free().iter().map(|&u| spins[u]).enumerate().collect()
    }

    fn link(&self, (i, spin): (usize, Spin), (j, other): (usize, Spin)) -> &W {
        &self.links[i][j][usize::from(spin == other)]
    }

    /// The weight of "some edge from the patch to a pin is open".
    pub fn pinned(&self, patch: PatchIndex) -> W {
        self.members(patch).fold(W::zero(), |some, (i, spin)| either(some, &self.pins[i][spin]))
    }

    /// For each set of free vertices, a bit each: the chance in `state` that every edge that touches it is closed.
    pub fn closed(&self, state: &[(usize, Spin)]) -> Vec<W> {
        let none = |some: &W| W::one() / (W::one() + some);
        let mut closed = vec![W::one()];
        for &(i, spin) in state {
            // Vertex i adds its edges to the pins, to later vertices, and to the earlier ones outside the set.
            let later = state[i + 1..].iter().map(|&other| none(self.link((i, spin), other)));
            let mut added = vec![product(later) * none(&self.pins[i][spin])];
            for &other in &state[..i] {
                let factor = none(self.link((i, spin), other));
                (0..added.len()).for_each(|set| added.push(added[set].clone() * &factor));
            }
            let with_vertex: Vec<_> =
                added.into_iter().rev().zip(&closed).map(|(added, closed)| added * closed).collect();
            closed.extend(with_vertex);
        }
        closed
    }

    /// The weight that the fields give the patch after a shift, in any type.
    pub fn fields<V: Weight>(&self, patch: PatchIndex, shift: usize) -> V {
        let (free, q) = (self.model.graph().free(), self.model.q());
        product(self.members(patch).map(|(i, spin)| self.model.field(free[i], (spin + shift) % q)))
    }
}

/// Σ a·b, where most pairs have a zero.
pub(super) fn sum_of_products<'a, W: Weight + 'a>(pairs: impl Iterator<Item = [&'a W; 2]>) -> W {
    sum(pairs.filter(|[a, b]| !a.is_zero() && !b.is_zero()).map(|[a, b]| a.clone() * b))
}
