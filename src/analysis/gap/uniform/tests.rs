use proptest::prelude::*;

use super::proof::TileGaps;
use super::*;
use crate::dense::gap_of;
use crate::model::{Blocks, Coupling, Model, search};
use crate::numeric::Interval;
use crate::tree::compressed::{Effort, bracket_of};
use crate::tree::{Classes, gap_from_above, variance_mixing};

fn family(arity: usize, q: usize, beta: f64, boundary: Option<Boundary>) -> Family {
    Family { arity, height: None, q, coupling: Coupling::from_beta(beta).unwrap(), boundary }
}

/// The gap's upper end: that of its enclosure on a small tree, and otherwise the test function's.
fn gap_at_most(model: &Model) -> Wide {
    match model.spin_states().is_some_and(|states| states <= 256) {
        true => gap_of(model, &Chain::Sw).unwrap().upper(),
        false => gap_from_above(&Classes::new(model).unwrap()).unwrap(),
    }
}

/// Checks the bound, and each of its ingredients, against the family's members under `boundaries`.
fn check(family: &Family, boundaries: &[Boundary]) -> Gap {
    let found = uniform_gap(family, &Chain::Sw).unwrap();
    assert!(found.lower() > Wide::ZERO && found.note.is_none(), "{family}: {found:?}");
    for boundary in boundaries {
        let tallest = if matches!(boundary, Boundary::Random(_)) { 4 } else { 30 };
        for height in [0, 1, 2, 3, 4, 9, 30].into_iter().filter(|&height| height <= tallest) {
            let model = family.tree(height, boundary.clone()).unwrap();
            assert!(found.lower() <= gap_at_most(&model), "{model}");
            if let Some(proof) = found.proof.filter(|proof| proof.ell <= 3) {
                let vm = variance_mixing(&Classes::new(&model).unwrap(), proof.ell, 100.0).unwrap();
                assert!(vm.lower() <= proof.vm, "{model}");
            }
        }
    }
    found
}

#[test]
fn under_mono_it_is_below_the_gap_at_each_height_and_every_temperature() {
    for (d, q, beta) in
        [(2, 2, 0.3), (2, 2, 1.0986), (2, 2, 1.8), (2, 2, 5.0), (2, 3, 1.2), (3, 2, 0.8), (1, 3, 1.5)]
    {
        let found = check(&family(d, q, beta, Some(Boundary::Mono)), &[Boundary::Mono]);
        assert_eq!(found.route, Some(if d == 1 { Route::Formula } else { Route::Certificate }));
        assert!(d == 1 || found.proof.unwrap().bound() < found.lower());
        if q == 2 && beta == 1.8 {
            let wired = uniform_gap(&family(d, q, beta, Some(Boundary::Wired)), &Chain::ClusterSw).unwrap();
            assert_eq!(found, wired);
        }
    }
}

#[test]
fn under_mono_the_proof_is_that_of_a_tall_tree() {
    let mono = family(2, 2, 1.2, Some(Boundary::Mono));
    let found =
        proof::by_messages(&mono, &TileGaps::new(&mono).unwrap()).unwrap().unwrap().1.proof().unwrap();
    let classes = Classes::new(&mono.tree(300, Boundary::Mono).unwrap()).unwrap();
    let tall = crate::analysis::sw_from_below(&classes).unwrap().unwrap();
    let ratio = (found.bound() / tall.bound()).to_f64();
    assert!(found.ell == tall.ell && (0.99..=1.0 + 1e-9).contains(&ratio), "{found:?} against {tall:?}");
}

#[test]
fn under_any_boundary_it_is_below_the_gap_of_each() {
    let repeats = [vec![0], vec![0, 1], vec![0, 0, 1, 1], vec![0, 1, 1]].map(Boundary::Repeat);
    let boundaries = [&repeats[..], &[Boundary::Free, Boundary::Random(1), Boundary::Random(2)]].concat();
    for (d, q, beta) in [(2, 2, 0.1), (2, 2, 1.0), (2, 3, 1.76), (3, 2, 0.6), (1, 4, 2.0)] {
        check(&family(d, q, beta, None), &boundaries);
    }
}

#[test]
fn a_level_costs_a_tile_no_more_than_its_factor() {
    let shapes = prop::sample::select(vec![(1, 6, 2), (1, 3, 3), (2, 2, 2), (2, 1, 4), (3, 1, 3), (5, 1, 2)]);
    let bounded = |&((d, height, q), tenths, seed): &((usize, usize, usize), u32, u64)| {
        let any = family(d, q, f64::from(tenths) / 10.0, None);
        let tiles = TileGaps::new(&any)?;
        let peeled = Interval::from(tiles.at(height)) * tiles.per_level;
        let gap = gap_of(&any.tree(height, Boundary::Random(seed))?, &Chain::Sw)?.upper();
        Ok(peeled.lower() <= gap && tiles.at(height + 1) <= gap)
    };
    assert_eq!(search((shapes, 0..60u32, 0..100u64), 12, 0, bounded), Ok(None));
}

#[test]
fn the_factor_of_a_level_is_attained_by_two_blocks_on_a_free_ising_edge() {
    let any = family(1, 2, 1.3, None);
    let blocks = gap_of(&any.tree(1, Boundary::Free).unwrap(), &Chain::GLAUBER).unwrap();
    assert!(TileGaps::new(&any).unwrap().per_level.overlaps(&blocks));
}

#[test]
fn a_given_height_always_has_a_bound() {
    let cold = Family { height: Some(2), ..family(2, 2, 3.0, None) };
    let found = uniform_gap(&cold, &Chain::Sw).unwrap();
    let gaps = (0..256usize).map(|bits| {
        gap_at_most(&cold.tree(2, Boundary::Spins((0..8).map(|i| bits >> i & 1).collect())).unwrap())
    });
    assert_eq!(found.route, Some(Route::Tile));
    assert!(Wide::ZERO < found.lower() && found.lower() <= gaps.fold(Wide::ONE, Wide::min));
}

#[test]
fn block_dynamics_are_bounded_too() {
    for (chain, beta) in
        [(Blocks::EvenOdd, 0.6), (Blocks::Tiled(2), 0.8)].map(|(blocks, beta)| (Chain::Blocks(blocks), beta))
    {
        for boundary in [None, Some(Boundary::Mono), Some(Boundary::Free)] {
            let trees = family(2, 2, beta, boundary.clone());
            let lower = uniform_gap(&trees, &chain).unwrap().lower();
            for height in 0..3 {
                let model =
                    trees.tree(height, boundary.clone().unwrap_or(Boundary::Repeat(vec![0, 1]))).unwrap();
                assert!(Wide::ZERO < lower && lower <= gap_of(&model, &chain).unwrap().upper(), "{model}");
            }
        }
    }
}

#[test]
fn where_there_is_no_bound_it_says_why() {
    for (q, beta, reason) in
        [(3, 1.8, "needs β < 1.762747"), (3, 1.94, "does tend to 0"), (2, 1.762_74, "tiles of over")]
    {
        let found = uniform_gap(&family(2, q, beta, None), &Chain::Sw).unwrap();
        assert!(found.lower() == Wide::ZERO && found.note.as_ref().unwrap().contains(reason), "{found:?}");
    }
    let any = family(2, 2, 1.0, None);
    for chain in [Chain::GLAUBER, Chain::ClusterSw, Chain::HEAT_BATH] {
        assert!(matches!(uniform_gap(&any, &chain), Err(Error::Unsupported(_))));
    }
    for boundary in [Boundary::Spins(vec![0, 1]), Boundary::Repeat(vec![0, 2]), Boundary::Repeat(vec![])] {
        let listed = Family { boundary: Some(boundary), ..any.clone() };
        assert!(matches!(uniform_gap(&listed, &Chain::Sw), Err(Error::Invalid(_))));
    }
}

#[test]
fn under_mono_it_is_near_the_least_gap() {
    for (d, q, beta) in [(2, 2, 1.2), (2, 2, 0.6), (2, 2, 4.0), (2, 3, 1.6), (1, 2, 1.0)] {
        let mono = family(d, q, beta, Some(Boundary::Mono));
        let bound = uniform_gap(&mono, &Chain::Sw).unwrap().lower();
        let upper = |height| {
            let once =
                Effort { ratio: 2.0, seconds: 0.5 + 0.02 * height as f64, refining: 0.0, polishing: 0.0 };
            bracket_of(&mono.tree(height, Boundary::Mono).unwrap(), once).unwrap().upper()
        };
        let least = [0, 1, 2, 5, 12, 80].map(upper).into_iter().fold(Wide::ONE, Wide::min);
        assert!(bound <= least && least < bound * Wide::from(1.06), "{bound} and {least} for {mono}");
    }
}
