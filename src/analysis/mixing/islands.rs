//! A lower bound for the cold, where distant leaves give little. Some small subtree keeps a wrong spin for long, and
//! under μ none has one. Part 9 of `docs/entropy.md` has the proof.

use super::bound::{Bound, Decay, Side, exp};
use crate::Evidence;
use crate::model::Model;
use crate::numeric::{Interval, Weight, Wide, powers};

/// The most pins under an island. A larger one is all but sure to break in a step.
const PINS: usize = 1 << 32;

/// The bound for the worst start of SW on a complete tree whose pins have one spin.
pub(super) fn bound(model: &Model) -> Option<Bound> {
    let tree = model.complete_tree().filter(|tree| tree.arity() > 1 && tree.boundary().is_one_colour())?;
    let (d, q, one) = (tree.arity(), Interval::from(model.q()), Interval::one());
    let (p, w) = (model.coupling().p::<Interval>(), model.coupling().w::<Interval>());
    let pins = std::iter::successors(Some(d), |pins| pins.checked_mul(d).filter(|&pins| pins <= PINS));
    let widths = powers(&Interval::whole(d), tree.height());
    // For each height k < h: N·rᵗ, r, and N·s.
    let size = |(&islands, pins): (&Interval, usize)| {
        let lasts = w * (one - one / q) * (p + w / q).power((pins - d) / (d - 1));
        (islands, lasts, islands * (q - one) * w.power(pins - 1))
    };
    let mut sizes: Vec<_> = widths[1..].iter().rev().zip(pins).map(size).collect();
    let distances = std::iter::from_fn(|| {
        let each = sizes.iter_mut().map(|(left, lasts, under_mu)| {
            (one - exp(-std::mem::replace(left, *left * *lasts)) - *under_mu).lower()
        });
        let distance = each.fold(Wide::ZERO, Wide::max);
        (distance > f64::EPSILON.into()).then(|| distance.to_f64())
    });
    let decay = Decay::listed(Side::Lower, distances.collect());
    Some(Bound::new(Side::Lower, Evidence::Certified, "islands of a wrong spin", decay))
}

#[cfg(test)]
mod tests {
    use super::super::tests::{assert_holds, exact};
    use super::*;
    use crate::chain::Chain;
    use crate::model::Boundary;

    #[test]
    fn it_holds_the_exact_curve() {
        for (d, height, q) in [(2, 1, 2), (2, 2, 2), (3, 1, 3), (6, 1, 2)] {
            for beta in [0.0, 0.7, 1.5, 3.0, 8.0] {
                let model = Model::tree(d, height, q, beta, Boundary::Repeat(vec![1])).unwrap();
                let found = bound(&model).unwrap();
                assert_holds(&found, &exact(&model, &Chain::Sw, None).unwrap(), "islands");
                assert!(beta < 3.0 || found.at(0) > 0.5.into());
            }
        }
    }

    /// The times come from the page's formula, in logarithms of doubles.
    #[test]
    fn in_the_cold_it_is_linear_in_the_height() {
        let time = |height| {
            let found = bound(&Model::tree(2, height, 2, 6.0, Boundary::Mono).unwrap());
            usize::try_from(found.unwrap().time(0.25.into()).unwrap()).unwrap()
        };
        assert_eq!([250, 500, 1000].map(time), [26, 51, 101]);
    }
}
