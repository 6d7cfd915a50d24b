//! A lower bound that grows linearly with the height: Hayes and Sinclair's argument, with numbers. Leaves that are far
//! apart each remember their start, and the count of those that do tells step t from μ. Part 8 of `docs/entropy.md`
//! has the proof.

use super::bound::{Bound, Decay, Side, exp};
use super::free;
use crate::Evidence;
use crate::model::{Boundary, CompleteTree, Model};
use crate::numeric::{Interval, Weight, Wide, powers};
use crate::tree::Tree;

/// The z that are tried in the closed form: so many, evenly spaced in (0, 1).
const TILTS: usize = 64;

/// What is sure of a leaf, and of the spin that most of its pins have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    /// F, a lower bound on the mass of the other spins.
    pub others: Interval,
    /// ρ₀, a lower bound on the autocorrelation of having that spin.
    pub memory: Interval,
}

impl Leaf {
    pub fn new(model: &Model, tree: &CompleteTree) -> Self {
        let (one, q, coupling) = (Interval::one(), Interval::from(model.q()), model.coupling());
        let (p, w) = (coupling.p::<Interval>(), coupling.w::<Interval>());
        let share = |odds: Interval| odds / (one + odds);
        let memory = match tree.boundary() {
            Boundary::Mono => (q - one) / q * p.max(one - w.power(tree.arity())),
            _ => p * share((q - one) * w),
        };
        Self { others: share((q - one) * w.power(tree.arity() + 1)), memory }
    }

    /// The a and b of t_mix(¼) ≥ (h − a)/b, at about the z with the least b.
    pub fn line(self, model: &Model, arity: usize) -> [Interval; 2] {
        let Self { others, memory } = self;
        let (p, w, ln_d) =
            (model.coupling().p::<Interval>(), model.coupling().w::<Interval>(), Interval::whole(arity).ln());
        let at = |step: usize| {
            let z = Interval::whole(step) / Interval::whole(TILTS + 1);
            // ln(1/λ) = ln(1 + u), which is at least u/(1 + u) where the logarithm has no digits left.
            let u = w * (Interval::one() - z) / p;
            let fall = Interval::from((Interval::one() + u).ln().max(u / (Interval::one() + u)).lower());
            [
                (Interval::whole(4) / others).ln() / fall
                    + (Interval::whole(8) / others.square()).ln() / ln_d,
                -(z * memory).ln() / fall - Interval::whole(2) * memory.ln() / ln_d,
            ]
        };
        (2..=TILTS)
            .map(at)
            .fold(at(1), |best, next| if next[1].upper() < best[1].upper() { next } else { best })
    }
}

/// The chances that a difference has come down `edges` edges after 0, 1, 2, … steps: that so many coins are
/// kept before as many are not.
pub(crate) fn arrivals(edges: usize, [p, w]: [Interval; 2]) -> impl Iterator<Item = Interval> {
    (0..).scan((Interval::zero(), p.power(edges)), move |(total, term), halts| {
        let so_far = *total;
        (*total, *term) =
            (so_far + *term, *term * w * Interval::whole(edges + halts) / Interval::whole(halts + 1));
        Some(so_far)
    })
}

/// The bound for the worst start of SW on a complete tree with pins.
pub(super) fn bound(model: &Model) -> Option<Bound> {
    let tree = model.complete_tree().filter(|tree| tree.arity() > 1 && model.has_pins())?;
    let (Leaf { others: mut favour, memory }, coupling) = (Leaf::new(model, tree), model.coupling());
    let (odds, two) = ([coupling.p::<Interval>(), coupling.w()], Interval::whole(2));
    let widths = powers(&Interval::whole(tree.arity()), tree.height());
    // For each k: N, how far the rest of the tree can move m under μ, and the arrivals.
    let cut = |(&subtrees, edges)| (subtrees, odds[0].power(edges), arrivals(edges, odds));
    let mut cuts: Vec<_> = widths.iter().rev().zip(1..).map(cut).collect();
    let distances = std::iter::from_fn(|| {
        let exponents = cuts.iter_mut().filter_map(|(subtrees, moved, arrivals)| {
            let apart = (favour - *moved - arrivals.next()?).lower().max(Wide::ZERO);
            Some((*subtrees * Interval::from(apart).square() / two).lower())
        });
        // Hoeffding's inequality, on each side of the midpoint.
        let distance = Interval::one() - two * exp((-exponents.fold(Wide::ZERO, Wide::max)).into());
        favour = favour * memory;
        (distance.lower() > Wide::ZERO).then(|| distance.lower().to_f64())
    });
    let decay = Decay::listed(Side::Lower, distances.collect());
    Some(Bound::new(Side::Lower, Evidence::Certified, "leaves too far apart to interact", decay))
}

/// The certified lower bound that grows with the height, on a tree with pins or without.
pub(crate) fn from_distance(model: &Model) -> Option<Bound> {
    let tree = Tree::for_sw(model)?;
    if tree.has_pins() { bound(&tree) } else { free::bounds(&tree, None).into_iter().next() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::Chain;
    use crate::stats::binomial;

    #[test]
    fn arrivals_are_binomial_tails() {
        for (steps, chance) in arrivals(30, [0.75.into(), 0.25.into()]).enumerate().take(20) {
            let tail = binomial::ln_upper_tail(29 + steps, 0.75, 30).exp();
            assert!((chance.midpoint().to_f64() - tail).abs() <= 1e-10 * tail, "{steps}");
        }
    }

    #[test]
    fn the_bound_is_linear_in_the_height_and_under_the_upper_one() {
        let time = |bound: Option<Bound>| usize::try_from(bound.unwrap().time(0.25.into()).unwrap()).unwrap();
        for boundary in [Boundary::Mono, Boundary::Repeat(vec![0, 1])] {
            let model = |height, beta| Model::tree(2, height, 2, beta, boundary.clone()).unwrap();
            let [low, middle, high] = [250, 500, 1000].map(|height| time(bound(&model(height, 1.2))));
            assert!(low >= 10 && (high - middle).abs_diff(2 * (middle - low)) <= 3, "{low} {middle} {high}");
            let hot = model(1000, 1e-6);
            let (lower, upper) =
                (time(bound(&hot)), time(super::super::contraction::bound(&hot, &Chain::Sw)));
            assert!(lower <= upper && upper < 3 * lower, "{lower} {upper}");
        }
    }
}
