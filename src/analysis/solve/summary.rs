//! Weights that carry means and variances with them through sums and products.

use super::solution::{ROUNDING, Rounded, SolveMethod, Statistics, Totals};
use crate::model::Model;
use crate::numeric::{Interval, Weight, Wide};
use crate::sampler::Semiring;

/// What is known of a set of states, under their Gibbs weights. No part is a difference of large sums, so the cold
/// costs no digits.
#[derive(Clone, Copy)]
pub(super) struct WeightedMoments {
    /// The weight of the heaviest state.
    heaviest: Wide,
    /// That of all the others, over it.
    others: Wide,
    lightest: Wide,
    /// Of the vertices with spin 0, the agreeing edges, and the energy above its floor.
    means: [Wide; 3],
    /// Of the first two.
    variances: [Wide; 2],
}

impl WeightedMoments {
    /// Of one state, with its spins 0, its agreeing edges and its energy above the floor.
    pub fn of_one(weight: Wide, values: [f64; 3]) -> Self {
        let (means, variances) = (values.map(Wide::from), [Wide::ZERO; 2]);
        Self { heaviest: weight, others: Wide::ZERO, lightest: weight, means, variances }
    }

    fn weight(&self) -> Wide {
        self.heaviest * (Wide::ONE + self.others)
    }

    /// The union of `count` sets like this one.
    pub fn copies(&self, count: usize) -> Option<Self> {
        let more = Wide::whole(count.checked_sub(1)?);
        Some(Self { others: self.others + more * (Wide::ONE + self.others), ..*self })
    }

    /// The union of two sets, by the law of total variance.
    #[inline]
    fn join(&self, other: &Self) -> Self {
        let (top, rest) = if other.heaviest > self.heaviest { (other, self) } else { (self, other) };
        let (own, added) = (Wide::ONE + top.others, rest.weight() / top.heaviest);
        let [stays, moves] = [own, added].map(|part| part / (own + added));
        let gaps: [_; 3] = std::array::from_fn(|i| rest.means[i] - top.means[i]);
        // From the nearer of the two means, so that a small mean is never a difference of large ones.
        let mean = |i: usize| match moves < stays {
            true => top.means[i] + moves * gaps[i],
            false => rest.means[i] - stays * gaps[i],
        };
        let variance =
            |i: usize| stays * top.variances[i] + moves * (rest.variances[i] + stays * gaps[i] * gaps[i]);
        Self {
            heaviest: top.heaviest,
            others: top.others + added,
            lightest: top.lightest.min(rest.lightest),
            means: std::array::from_fn(mean),
            variances: std::array::from_fn(variance),
        }
    }
}

impl Semiring for WeightedMoments {
    /// The two parts are independent, so means and variances add.
    #[inline]
    fn times(&self, other: &Self) -> Self {
        Self {
            heaviest: self.heaviest * other.heaviest,
            others: self.others + other.others + self.others * other.others,
            lightest: self.lightest * other.lightest,
            means: std::array::from_fn(|i| self.means[i] + other.means[i]),
            variances: std::array::from_fn(|i| self.variances[i] + other.variances[i]),
        }
    }

    #[inline]
    fn union(sets: &[Self]) -> Self {
        sets[1..].iter().fold(sets[0], |all, set| all.join(set))
    }
}

impl Totals {
    /// From the summary of the states with each spin at the first free vertex.
    pub(super) fn of(model: &Model, method: SolveMethod, floor: Wide, by_root: &[WeightedMoments]) -> Self {
        let all = WeightedMoments::union(by_root);
        // A vertex or an edge adds a few roundings, where a level of the recursion adds some 50.
        let size = Interval::from(&(model.vertices() + model.edges() + by_root.len())).upper().to_f64();
        let relative_error = ROUNDING * (1.0 + size / 8.0);
        let statistics = |i: usize| {
            let mean = Rounded { value: all.means[i], error: all.means[i] * Wide::from(relative_error) };
            Statistics::new(mean, all.variances[i], &[])
        };
        Self {
            method,
            floor,
            excess: all.means[2],
            log_weight: [all.heaviest.ln().into(), all.others.ln_1p()],
            log_least_mass: Wide::from((all.lightest / all.heaviest).ln()) - all.others.ln_1p(),
            root_marginal: by_root.iter().map(|part| part.weight() / all.weight()).collect(),
            spin0: statistics(0),
            agreeing: statistics(1),
            relative_error,
        }
    }
}
