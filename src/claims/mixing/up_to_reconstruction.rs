//! An expectation of the introduction. `docs/reconstruction.md` has the argument.

use crate::analysis::{Family, proved_by_percolation};
use crate::claims::Verdict;
use crate::claims::prelude::*;
use crate::model::CompleteTree;
use crate::numeric::Figure;
use crate::tree::{Classes, Percolation, TwoColours, gap_from_above};

/// The height from which on the messages are bounded together. By then they have all but converged.
const SETTLED: usize = 20;

pub(super) static CLAIM: Claim = Claim {
    id: "up-to-reconstruction",
    result: "An expectation in the introduction",
    statement: "Wherever the free tree has no reconstruction, SW's gap stays away from 0 under every boundary. For \
                q = 3 this is false. At d = 2 and β = 1.94 the percolation bound rules out reconstruction, and under \
                `repeat:0,1` the gap falls exponentially in the height. It concerns an expectation, and none of the \
                theorems.",
    rests_on: &["all-boundaries", "thresholds"],
    shows: "The gap stays away from 0 on the cases tried.",
    not_shown: "Odd arities, and β between the percolation bound and the two-colour threshold, are left open.",
    expected: Verdict::Refuted,
    listed: || {
        cases(&[(2, 100, 2, 1.75), (2, 100, 3, 1.7), (2, 100, 3, 1.94), (4, 40, 3, 1.24), (2, 50, 4, 2.09)])
    },
    deep: || cases(&[(2, 400, 3, 1.94), (2, 900, 3, 1.85), (6, 100, 3, 0.98)]),
    check: |case, _| {
        let (d, q) = (branching(&case.model)?.arity(), case.model.spins()?);
        assume!(Percolation::free(d, q, case.model.coupling()).dies_out());
        check(&case.model)
    },
    controls: &[("two spins at β = 2, where the free tree does have reconstruction", |_| {
        check(&Model::tree(2, 40, 2, 2.0, Boundary::Free)?)
    })],
    ..Claim::PAPER
};

fn cases(listed: &[(usize, usize, usize, f64)]) -> Result<Vec<Case>> {
    let case = |&(d, h, q, beta)| Ok(Model::tree(d, h, q, beta, Boundary::Repeat(vec![0, 1]))?.into());
    listed.iter().map(case).collect()
}

/// Whether the gap stays away from 0 under every boundary, at the model's d, q and β. Its height only says where
/// the bound from above is put beside the recursion's.
fn check(model: &Model) -> Result<Outcome> {
    let (tree, q, coupling) = (branching(model)?, model.spins()?, model.coupling());
    let (d, height, evidence) = (tree.arity(), tree.height(), Evidence::Certified);
    let Some(levels) = TwoColours::above(SETTLED, d, q, coupling).filter(TwoColours::is_slow) else {
        let every = Family { arity: d, height: None, q, coupling: coupling.clone(), boundary: None };
        let margin = 1.0 - Percolation::any_boundary(d, coupling).offspring().upper().to_f64();
        return Ok(proved_by_percolation(&every)?
            .map_or_else(Outcome::Undecided, |_| Outcome::Holds { evidence, margin }));
    };
    // The closed form holds at every height. The general recursion, which shares none of it, must do no worse.
    let two_colours = model.with_shape(CompleteTree::new(d, height, Boundary::Repeat(vec![0, 1]))?)?;
    let (found, promised) =
        (gap_from_above(&Classes::new(&two_colours)?)?, levels.gap_at_most(height.saturating_sub(SETTLED)));
    if found > promised {
        return Ok(Outcome::Undefined(format!(
            "the recursion gives {found:.4}, but the closed form {promised:.4}"
        )));
    }
    let (rate, found) = (Figure::AtLeast(levels.growth), Figure::AtMost(found));
    let reason = format!(
        "under repeat:0,1 at d = {d}, q = {q}, {coupling} the gap falls like {rate:.4}^(−h) or faster, and is at most {found:.2} at h = {height}"
    );
    Ok(Outcome::Refuted { evidence, reason })
}
