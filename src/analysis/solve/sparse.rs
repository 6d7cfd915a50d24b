//! A uniform tree with many spins and many unequal subtrees. Most spins occur at no pin under a vertex, and those are
//! all alike there, so a message lists only the others.

use super::solution::{SolveMethod, Totals, floor, penalty};
use super::summary::WeightedMoments;
use crate::model::{Model, Spin};
use crate::numeric::Wide;
use crate::sampler::Semiring;
use crate::tree::{Class, Classes};

/// A summary for each spin of one vertex.
#[derive(Clone)]
struct SparseMessage {
    /// In the order of the spins.
    listed: Vec<(Spin, WeightedMoments)>,
    /// For any one of the rest.
    other: WeightedMoments,
}

impl SparseMessage {
    fn at(&self, spin: Spin) -> &WeightedMoments {
        self.listed.binary_search_by_key(&spin, |entry| entry.0).map_or(&self.other, |i| &self.listed[i].1)
    }

    fn times(&self, factor: &Self) -> Self {
        let mut spins: Vec<_> = self.listed.iter().chain(&factor.listed).map(|entry| entry.0).collect();
        spins.sort();
        spins.dedup();
        let listed = spins.into_iter().map(|spin| (spin, self.at(spin).times(factor.at(spin)))).collect();
        Self { listed, other: self.other.times(&factor.other) }
    }

    /// This times `factor` to the power `count`.
    fn times_power(self, factor: &Self, count: usize) -> Self {
        let odd = if count % 2 == 1 { self.times(factor) } else { self };
        if count < 2 { odd } else { odd.times_power(&factor.times(factor), count / 2) }
    }

    /// Sums over this vertex's spin, for each spin of its parent. The edge between them is `agree` or `differ`.
    fn lifted(&self, q: usize, [agree, differ]: [WeightedMoments; 2]) -> Self {
        let join = |a: Option<WeightedMoments>, b: Option<WeightedMoments>| {
            a.into_iter().chain(b).reduce(|a, b| WeightedMoments::union(&[a, b]))
        };
        let lift = |own: &WeightedMoments, rest: Option<WeightedMoments>| {
            rest.map_or(own.times(&agree), |rest| {
                WeightedMoments::union(&[own.times(&agree), rest.times(&differ)])
            })
        };
        // "All spins but one" is a union of those before and those after: a difference would lose digits.
        let unlisted = q - self.listed.len();
        let mut after = vec![self.other.copies(unlisted)];
        self.listed.iter().rev().for_each(|entry| after.push(join(Some(entry.1), after[after.len() - 1])));
        let (mut before, mut listed) = (None, Vec::with_capacity(self.listed.len()));
        for ((spin, own), after) in self.listed.iter().zip(after.into_iter().rev().skip(1)) {
            listed.push((*spin, lift(own, join(before, after))));
            before = join(before, Some(*own));
        }
        Self { listed, other: lift(&self.other, join(before, self.other.copies(unlisted.saturating_sub(1)))) }
    }
}

pub(super) fn by_sparse_recursion(model: &Model, classes: &Classes) -> Totals {
    let (q, one) = (classes.q(), |values| WeightedMoments::of_one(Wide::ONE, values));
    let edge @ [agree, differ] =
        [one([0.0, 1.0, 0.0]), WeightedMoments::of_one(classes.coupling().w(), [0.0, 0.0, penalty(model)])];
    let root = classes.fold(|class: Class, below: &[SparseMessage]| {
        let own = SparseMessage { listed: vec![(0, one([1.0, 0.0, 0.0]))], other: one([0.0; 3]) };
        let with_pins = class.pins().fold(own, |message, (spin, count)| {
            message.times_power(&SparseMessage { listed: vec![(spin, agree)], other: differ }, count)
        });
        let whole = class
            .children()
            .fold(with_pins, |message, (child, count)| message.times_power(&below[child], count));
        if class.depth == 0 { whole } else { whole.lifted(q, edge) }
    });
    let between_pins = edge.into_iter().zip(classes.fixed_edges());
    let root = between_pins.fold(root, |root, (other, count)| {
        root.times_power(&SparseMessage { listed: Vec::new(), other }, count)
    });
    let by_root: Vec<_> = (0..q).map(|spin| *root.at(spin)).collect();
    Totals::of(model, SolveMethod::Recursion, floor(model), &by_root)
}
