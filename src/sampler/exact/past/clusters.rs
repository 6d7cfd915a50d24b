//! A ferromagnet as bonds and ghosts (Edwards and Sokal), and the way back to spins.
//!
//! Edges to pins count as fields. The fields must all rank the spins in one order, ties aside. Then the weights at a
//! vertex are a product of steps down that order, and each step is a bond to the ghost that allows the spins above it.

use std::cmp::Ordering;

use super::bonds::{GhostLaw, WeightedBond};
use crate::model::{Potts, Spin, UnionFind};
use crate::numeric::{Weight, Wide};
use crate::progress;
use crate::random::Source;
use crate::sampler::exact::elimination::Factors;

/// What gives spins to the clusters of a set of open bonds.
#[derive(Clone, Debug)]
pub(super) struct ClusterColouring {
    potts: Potts,
    /// The vertices whose two spins are swapped to make every edge ferromagnetic: a change of gauge.
    is_swapped: Vec<bool>,
    /// The spins, from the one that the fields favour most.
    ranked: Vec<Spin>,
    /// How many of them each ghost allows.
    allowed: Vec<usize>,
}

impl ClusterColouring {
    /// The bonds of `potts`, unless it is frustrated or its fields and pins rank the spins in different orders.
    pub fn new(potts: &Potts) -> Option<(Self, GhostLaw)> {
        Self::rounded_by(potts, Wide::to_f64)
    }

    pub(super) fn rounded_by<V: Weight + PartialOrd, W: Weight>(
        potts: &Potts,
        round: impl Fn(V) -> W,
    ) -> Option<(Self, GhostLaw<W>)> {
        let (graph, q) = (potts.graph(), potts.q());
        let is_swapped = gauge::<V>(potts)?;
        let fields = || {
            let with_field = graph.free().iter().filter_map(|&u| Some((u, field::<V>(potts, u)?)));
            with_field.map(|(u, mut weights)| {
                progress::checkpoint();
                if is_swapped[u] {
                    weights.reverse();
                }
                (u, weights)
            })
        };
        // Each vertex splits the ties that those before it left. If any order suits them all, this one does.
        let (mut ranked, mut ties): (Vec<Spin>, _) = ((0..q).collect(), vec![0, q]);
        for (_, weights) in fields() {
            for tie in ties.windows(2) {
                ranked[tie[0]..tie[1]]
                    .sort_by(|&a, &b| weights[b].partial_cmp(&weights[a]).unwrap_or(Ordering::Equal));
            }
            ranked.is_sorted_by(|&a, &b| weights[a] >= weights[b]).then_some(())?;
            ties.extend((1..q).filter(|&k| weights[ranked[k - 1]] > weights[ranked[k]]));
            ties.sort_unstable();
            ties.dedup();
        }
        let mut allowed = [&[1], &ties[1..]].concat();
        allowed.dedup();

        let bond = |ends: [usize; 2], p: V, w: V| {
            let total = p.clone() + &w;
            WeightedBond { ends: ends.map(|end| end as u32), p: round(p / &total), w: round(w / &total) }
        };
        let inner = graph.edges().iter().enumerate().filter(|&(edge, &ends)| couples(potts, edge, ends));
        let mut bonds: Vec<_> = inner.map(|(edge, &ends)| bond(ends, potts.p(edge), potts.w(edge))).collect();
        for (u, weights) in fields() {
            for (ghost, &k) in allowed.iter().enumerate().filter(|ghost| *ghost.1 < q) {
                let (above, below) = (&weights[ranked[k - 1]], &weights[ranked[k]]);
                if above > below {
                    bonds.push(bond([u, graph.vertices() + ghost], above.clone() - below, below.clone()));
                }
            }
        }
        let bonds = GhostLaw::new(graph.vertices(), bonds, allowed.iter().map(|&k| W::whole(k)).collect());
        Some((Self { potts: potts.clone(), is_swapped, ranked, allowed }, bonds))
    }

    /// Gives each cluster of the `open` bonds a uniform spin among those that its ghosts allow.
    pub fn spins<W, S: Source>(
        &self,
        bonds: &GhostLaw<W>,
        open: impl Iterator<Item = bool>,
        source: &mut S,
    ) -> Vec<Spin> {
        let (graph, n) = (self.potts.graph(), self.potts.graph().vertices());
        let open = bonds.bonds.iter().zip(open).filter(|bond| bond.1);
        let (inner, to_ghosts): (Vec<_>, Vec<_>) =
            open.map(|bond| bond.0.ends.map(|end| end as usize)).partition(|ends| ends[1] < n);
        let (mut clusters, mut choices) = (UnionFind::of(n, inner), vec![self.potts.q(); n]);
        for [u, ghost] in to_ghosts {
            let choices = &mut choices[clusters.find(u)];
            *choices = self.allowed[ghost - n].min(*choices);
        }
        let mut spins = self.potts.state(0);
        for &u in graph.free() {
            let least = clusters.find(u);
            spins[u] = if least == u { self.ranked[source.uniform(choices[u])] } else { spins[least] };
        }
        graph.free().iter().for_each(|&u| spins[u] ^= usize::from(self.is_swapped[u]));
        spins
    }
}

/// Whether `edge` makes two free spins depend on each other.
fn couples(potts: &Potts, edge: usize, [a, b]: [usize; 2]) -> bool {
    a != b && potts.graph().pin(a).or(potts.graph().pin(b)).is_none() && !potts.p::<Wide>(edge).is_zero()
}

/// The weight of each spin at `u` from its field and its pinned neighbours, if it has either.
fn field<V: Weight>(potts: &Potts, u: usize) -> Option<Vec<V>> {
    let pins = || potts.graph().incident(u).filter_map(|(v, edge)| Some((edge, potts.graph().pin(v)?)));
    let weight = |spin| {
        pins().fold(potts.field::<V>(u, spin), |weight, (edge, pin)| {
            weight * Factors::<V>::edge(potts, edge, [spin, pin])
        })
    };
    (potts.has_fields() || pins().next().is_some()).then(|| (0..potts.q()).map(weight).collect())
}

/// Whether swapping the two spins at some vertices, or at none, makes every edge between free vertices ferromagnetic.
pub(super) fn is_unfrustrated(potts: &Potts) -> bool {
    gauge::<Wide>(potts).is_some()
}

/// The vertices at which to do so. At q = 2 each component is turned so that its first field favours spin 0.
fn gauge<V: Weight + PartialOrd>(potts: &Potts) -> Option<Vec<bool>> {
    let graph = potts.graph();
    let (mut is_swapped, mut is_seen) = (vec![false; graph.vertices()], vec![false; graph.vertices()]);
    let mut component = Vec::new();
    for &first in graph.free() {
        if std::mem::replace(&mut is_seen[first], true) {
            continue;
        }
        component.clear();
        component.push(first);
        let mut done = 0;
        while let Some(&u) = component.get(done) {
            for (v, edge) in graph.incident(u).filter(|&(v, edge)| couples(potts, edge, [u, v])) {
                let is_negative = potts.is_negative(edge);
                if !std::mem::replace(&mut is_seen[v], true) {
                    is_swapped[v] = is_swapped[u] != is_negative;
                    component.push(v);
                }
                ((is_swapped[u] != is_swapped[v]) == is_negative && (potts.q() == 2 || !is_negative))
                    .then_some(())?;
            }
            done += 1;
        }
        let favours_one = |&u: &usize| {
            let weights = field::<V>(potts, u).filter(|weights| weights[0] != weights[1])?;
            Some((weights[1] > weights[0]) != is_swapped[u])
        };
        if potts.q() == 2 && component.iter().find_map(favours_one) == Some(true) {
            component.iter().for_each(|&u| is_swapped[u] ^= true);
        }
    }
    Some(is_swapped)
}
