//! Enclosures hold the truth, and are narrow.

use proptest::prelude::*;

use crate::numeric::{Rational, exp_to_double};
use crate::proof::Temperatures;
use crate::proof::checker::affine::{Affine, Form};
use crate::proof::checker::grid::Grid;
use crate::proof::checker::weights;

fn exact(x: f64) -> Rational {
    Rational::try_from(x).unwrap()
}

proptest! {
    #[test]
    fn an_expression_is_enclosed_at_every_point_of_its_box(
        lo in 0.01..3.0f64, digits in 0..17, share in prop_oneof![Just(0.0), Just(1.0), 0.0..1.0f64], k in -2.0..2.0f64,
    ) {
        let hi = lo * (1.0 + 0.5 * 0.1f64.powi(digits));
        let (x, at) = (Affine::coordinate(1, lo, hi), exact(lo) + (exact(hi) - exact(lo)) * exact(share));
        let holds = |found: Affine, truth: Rational| exact(found.lo()) <= truth && truth <= exact(found.hi());
        prop_assert!(holds(x * (Affine::of(k) - x), &at * (exact(k) - &at)));
        prop_assert!(holds((Affine::of(k) + x) / x, (exact(k) + &at) / &at));
        prop_assert!(holds(Affine::of(lo) + Affine::of(k), exact(lo) + exact(k)));
        prop_assert!(holds(Affine::of(lo) * Affine::of(k), exact(lo) * exact(k)));
        // What is left when the slopes cancel is the error term alone.
        prop_assert!(holds((x * x).sqrt() - x, Rational::ZERO) && holds(Affine::of(1.0) / x * x, Rational::ONE));
        let root = (x - Affine::of(lo)).sqrt();
        prop_assert!(root.lo() <= 0.0 && exact(root.hi()).sqr() >= exact(hi) - exact(lo));
    }

    #[test]
    fn a_weight_is_enclosed_narrowly(beta in 0.0..100.0f64) {
        let ([lo, hi], w) = (weights(Temperatures { from: beta, to: Some(beta) }), exp_to_double(-beta));
        prop_assert!(lo <= w.next_down().max(0.0) && w <= hi && hi - lo < 1e-4 * w + 1e-55);
    }

    #[test]
    fn the_cover_of_a_range_leaves_out_none_of_it(ratio in 0.5..0.99f64, lo in 0.1..1.0f64, share in 0.0..1.0f64) {
        let (grid, hi) = (Grid::new(1, 1, [0.1, 0.2], ratio), lo + (1.0 - lo) * share);
        let cells = Vec::from_iter(grid.cover(&[[lo, hi]]).unwrap().map(|index| index[0] as usize));
        let (first, last) = (cells[0], cells[cells.len() - 1]);
        prop_assert!(cells.iter().copied().eq(first..=last));
        prop_assert!(exact(ratio).pow(last as isize + 1) <= exact(lo) && exact(hi) <= exact(ratio).pow(first as isize));
    }

    #[test]
    fn a_cell_holds_the_products_of_its_children(ratio in 0.9..0.99f64, i in 0..9u32, j in 0..9u32) {
        let grid = Grid::new(2, 1, [0.1, 0.2], ratio);
        let [lo, hi] = grid.range(2, i + j).map(exact);
        prop_assert!(lo <= exact(ratio).pow((i + j + 2) as isize) && exact(ratio).pow((i + j) as isize) <= hi);
    }
}

#[test]
fn halves_make_up_their_region() {
    let region = Grid::new(2, 2, [0.3, 0.31], 0.9).region(2, [1, 4, 0]);
    let [low, high] = region.halves();
    let side = (0..2).find(|&a| low.vacuum[a] != region.vacuum[a]).unwrap();
    assert_eq!([low.vacuum[side][0], high.vacuum[side][1]], region.vacuum[side]);
    assert_eq!(low.vacuum[side][1], high.vacuum[side][0]);
    assert!(
        [low, high].iter().all(|half| half.w == region.w && half.vacuum[1 - side] == region.vacuum[1 - side])
    );
}

#[test]
fn what_is_not_enclosed_is_not_positive() {
    let (one, x) = (Affine::of(1.0), Affine::coordinate(0, -0.1, 1.0));
    let is_positive = |off: Affine| Form::new(2, |i, j| if i == j { one } else { off }).is_positive();
    assert!(is_positive(x * Affine::of(0.5)) && !is_positive(x) && !is_positive(one / x * Affine::of(1e-9)));
    assert!(Grid::new(1, 1, [0.1, 0.2], 0.9).cover(&[[f64::NAN, 0.5]]).is_none());
}
