//! That no part of a cell, and no pair of cells, is passed over.

use super::affine::Form;
use super::message::Lifted;
use super::*;

static SPARE: AtomicUsize = AtomicUsize::new(usize::MAX);

/// Tables at q = 2 and λ = 0.9, in which each of these cells has a roomy summary.
fn induction(trees: &str, w: Range, ratio: f64, tables: &[Vec<Vec<u32>>]) -> Induction<'static> {
    let row = |index: &Vec<u32>| (index.clone(), vec![[0.6, 0.0, 0.29]; index.len()]);
    let statement = Statement::parse(tables.len(), 2, trees, "1", "0.1").unwrap();
    let tables = tables.iter().map(|table| table.iter().map(row).collect()).collect();
    Induction::new(&statement, &Slab { w, ratio, tables }, &SPARE).unwrap()
}

fn lift(induction: &Induction, index: Index, summary: [f64; 3]) -> Result<(), String> {
    let (mut table, blocks) =
        (Table::default(), vec![induction.steps.block(summary).unwrap(); induction.steps.pinned]);
    table.insert(&induction.grid, 2, index, blocks);
    induction.lift_by_halves(&table.cells[0], &induction.grid.region(2, index), HALVINGS)
}

#[test]
fn a_lift_needs_every_cell_that_some_temperature_and_vacuum_reach() {
    let (w, ratio) = ([0.3, 0.4], 0.98f64);
    let landing = |w: f64, c: f64| ((w * (1.0 + c) + (1.0 - w) * c) / (1.0 + w * c)).log(ratio) as u32;
    let reached = landing(w[1], ratio.powi(60))..=landing(w[0], ratio.powi(62));
    assert!(reached.clone().count() > 5);
    for missing in 10..50 {
        let first = (0..70).filter(|&i| i != missing).map(|i| vec![i]).collect();
        let lifted = lift(&induction("mono", w, ratio, &[first, Vec::new()]), [60, 0, 0], [0.01; 3]);
        assert_eq!(lifted.is_err(), reached.contains(&missing), "{missing}: {lifted:?}");
    }
}

#[test]
fn a_message_that_is_fast_as_a_root_may_be_slow_under_a_top_frozen_at_its_rare_spin() {
    let lifted =
        lift(&induction("any", [0.01, 0.0101], 0.95, &[vec![], vec![]]), [170, 0, 0], [0.05, 0.0, 0.0]);
    assert_eq!(lifted, Err("fails inequality L0, once lifted".into()));
}

#[test]
fn the_free_responses_of_two_spins_are_bounded_together() {
    let blocks = [induction("any", [0.3, 0.4], 0.9, &[vec![]]).steps.block([0.3, 0.0, 0.0]).unwrap(); 2];
    let lifted = |between| {
        let free = Form::new(2, |a, b| Affine::of(if a == b { 0.4 } else { between }));
        Lifted { vacuum: Vec::new(), tilt: vec![0.1; 2], frozen: vec![0.1; 2], free }
    };
    assert_eq!([0.09, -0.11].map(|between| lifted(between).exceeds(&blocks).is_some()), [false, true]);
}

#[test]
fn each_cell_meets_each_child_that_can_come_next() {
    let pairs = |induction: &Induction, k: usize| {
        let partners =
            |cell| induction.tables[0].partners(k, cell).iter().map(|child| child.index[0]).collect();
        induction.tables[k - 1].cells.iter().map(partners).collect::<Vec<Vec<_>>>()
    };
    let cells = |indices: &[u32], spins| Vec::from_iter(indices.iter().map(|&i| vec![i; spins]));
    let [mono, any] = [("mono", 1), ("any", 2)].map(|(trees, spins)| {
        induction(trees, [0.3, 0.4], 0.9, &[cells(&[1, 2], spins), cells(&[2, 3, 4], spins), Vec::new()])
    });
    assert_eq!([pairs(&mono, 1), pairs(&mono, 2)], [vec![vec![1], vec![2]], vec![vec![1], vec![], vec![2]]]);
    assert_eq!([pairs(&any, 1), pairs(&any, 2)], [vec![vec![1, 2], vec![2]], vec![vec![1, 2]; 3]]);
}

#[test]
fn a_cold_cell_holds_all_that_the_lemma_allows() {
    let region =
        induction("mono", [0.0, 0.125f64.next_down()], 0.0, &[vec![], vec![]]).grid.region(2, [0; 3]);
    assert!(region.is_cold && region.vacuum[0][0] == 0.0 && region.vacuum[0][1] >= 0.0625);
}
