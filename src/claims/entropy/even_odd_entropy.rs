//! Entropy factorises over the even and the odd levels.

use super::search::{
    along_slowest_mode, doubles, fits_doubles, found_at_most, is_negligible, partition, unless_lopsided,
};
use crate::claims::prelude::*;
use crate::numeric::Contraction;
use crate::recursion::{Classes, entropy_mixing};

pub(super) static CLAIM: Claim = Claim {
    id: "even-odd-entropy",
    result: "Theorem 2",
    statement: "Ent f ≤ C·(E Ent_even f + E Ent_odd f). The best C found is at least 1/(2·gap(`even-odd`)). Where \
                EM(1) ≤ 1/8 it levels off with height, by this rule: on a path, the last two levels add less than \
                half of what levels 2 and 3 added.",
    rests_on: &["em-parallel"],
    not_shown: "C is known from below only, and the ladder of heights is of paths up to 8 vertices.",
    listed: || {
        [Boundary::Free, Boundary::Mono]
            .map(|boundary| Ok(Model::tree(1, 7, 2, 0.6, boundary)?.into()))
            .into_iter()
            .collect()
    },
    drawn: Some(|| plain(Models::trees().min_height(1).max_states(32))),
    check: |case, _| unless_lopsided(&case.model, check(&case.model, 1.0)?),
    controls: &[
        ("the gap's bound, raised just past the tree of height 1", |_| {
            just_past(|factor| check(&ising(1)?, factor))
        }),
        ("a constant that grows with the height", |_| levels_off(7, |height| Ok(1.0 + 0.01 * height as f64))),
    ],
    ..Claim::USUAL
};

/// The largest (Ent E[f | even] + Ent E[f | odd])/Ent f found, which is 2 − 1/C.
fn kept(model: &Model) -> Result<f64> {
    let potts = model.potts()?;
    let view = |block: &Vec<usize>| Ok(partition(potts.states()?.map(|spins| potts.number(block, &spins))));
    let views = Blocks::EvenOdd.list(potts.graph())?.iter().map(view).collect::<Result<_>>()?;
    let hints = along_slowest_mode(model, &Chain::Blocks(Blocks::EvenOdd))?;
    Ok(Contraction::new(doubles(&potts.law()?), views).search(hints).0)
}

fn levels_off(height: usize, constant: impl Fn(usize) -> Result<f64>) -> Result<Outcome> {
    let (early, late) = (constant(3)? - constant(1)?, constant(height)? - constant(height - 2)?);
    Ok(found_at_most(
        late,
        early / 2.0,
        "the last two levels add less than half of what levels 2 and 3 added",
    ))
}

fn check(model: &Model, factor: f64) -> Result<Outcome> {
    within(model, &Chain::Blocks(Blocks::EvenOdd), 512)?;
    let gap = gap_of(model, &Chain::Blocks(Blocks::EvenOdd))?.upper().to_f64();
    assume!(fits_doubles(model)? && !is_negligible(gap) && model.height() > Some(0));
    let from_gap =
        found_at_most(2.0 * (1.0 - gap) * factor, kept(model)?, "C ≥ 1/(2·gap), as 2(1 − gap) ≤ 2 − 1/C");
    match model.complete_tree().filter(|tree| tree.is_even() && tree.height() >= 7) {
        Some(tree) if entropy_mixing(&Classes::new(model)?, 1, 10.0)? <= Wide::from(0.125) => Ok(from_gap
            .and(levels_off(tree.height(), |height| Ok(1.0 / (2.0 - kept(&at_height(model, height)?)?)))?)),
        _ => Ok(from_gap),
    }
}
