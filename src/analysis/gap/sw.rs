//! The bracket on SW's gap on a tree: each side is the best that any certified route gives.

use super::bracket::{Sides, sw_from_below};
use super::uniform::{Family, uniform_gap};
use super::{certified, formula, smallest_equal};
use crate::chain::Chain;
use crate::error::{ensure, within_reach};
use crate::model::{Boundary, Model};
use crate::numeric::{Figure, Interval, Wide};
use crate::tree::compressed::{self, Effort};
use crate::tree::{Classes, gap_from_above};
use crate::{Error, Result};

/// What a bracket gets unless a ratio is asked for. Most trees come far inside this one.
pub(super) const USUAL: Effort = Effort { ratio: 1.05, seconds: 80.0, refining: 8.0, polishing: 2.0 };

/// The effort for a bracket whose ends are to be within `ratio`.
pub(super) fn asked(ratio: f64) -> Result<Effort> {
    ensure!(
        (1.000_001..=1e3).contains(&ratio),
        Invalid,
        "a width is the upper bound over the lower, from 1.000001 to 1000, such as 1.01; not {ratio:?}"
    );
    Ok(Effort { ratio, seconds: 240.0, refining: 240.0, polishing: 2.0 })
}

/// The test functions and then the compressed kernel, which starts from their bound; and what held either back.
fn by_kernel(tree: &Model, classes: &Classes, effort: Effort) -> Result<(Interval, Vec<String>)> {
    let mut obstacles = Vec::new();
    let mut past_limit = |error| match error {
        Error::TooLarge(why) => {
            obstacles.push(why);
            Ok(())
        }
        other => Err(other),
    };
    let upper = gap_from_above(classes).or_else(|error| past_limit(error).map(|()| Wide::ONE))?;
    let bounds = compressed::bracket(classes, upper, effort).or_else(|error| {
        past_limit(error)?;
        let mono = tree.complete_tree().filter(|tree| *tree.boundary() == Boundary::Mono);
        let at_every_height = |arity| {
            let (q, coupling) = (classes.q(), tree.coupling().clone());
            uniform_gap(
                &Family { arity, height: None, q, coupling, boundary: Some(Boundary::Mono) },
                &Chain::Sw,
            )
        };
        let bound = mono.map(|tree| within_reach(at_every_height(tree.arity()))).transpose()?.flatten();
        Interval::between(bound.map_or(Wide::ZERO, |bound| bound.lower()), upper)
    })?;
    Ok((bounds, obstacles))
}

/// The gap itself, where it is known at no cost.
fn outright(tree: &Model) -> Option<Interval> {
    let is_independent = tree.coupling().is_zero().then(|| Wide::ONE.into());
    is_independent.or_else(|| formula(tree, &Chain::Sw).ok()?.bounds)
}

pub(super) fn bracket(tree: &Model, effort: Effort) -> Result<Sides> {
    let classes = Classes::new(tree)?;
    let (proof, found) = crate::parallel::join(
        || sw_from_below(&classes),
        || outright(tree).map_or_else(|| by_kernel(tree, &classes, effort), |gap| Ok((gap, Vec::new()))),
    );
    let (proof, (bounds, mut obstacles)) = (proof?, found?);
    let lower = bounds.lower().max(proof.as_ref().map_or(Wide::ZERO, |proof| proof.bound()));
    let mut sides = Sides { lower, upper: bounds.upper(), proof: proof.clone().ok(), notes: Vec::new() };

    let is_wide = |sides: &Sides| sides.upper > sides.lower * Wide::from(effort.ratio);
    if is_wide(&sides) && smallest_equal(tree, &Chain::Sw).2.is_some() {
        let dense = within_reach(certified(tree, &Chain::Sw))?.and_then(|gap| gap.bounds).unwrap_or(bounds);
        (sides.lower, sides.upper) = (sides.lower.max(dense.lower()), sides.upper.min(dense.upper()));
    }
    if is_wide(&sides) {
        if sides.upper < compressed::LEAST_GAP.into() {
            obstacles.push(format!(
                "rounding hides a gap under {:e} from the compressed kernel",
                compressed::LEAST_GAP
            ));
        } else if obstacles.is_empty() {
            let advice = if effort == USUAL { ", and asking for a width spends more" } else { "" };
            obstacles.push(format!("the compressed kernel needs more states than the time allowed{advice}"));
        }
        obstacles.extend(
            proof.err().filter(|_| lower == Wide::ZERO).map(|why| format!("in the paper's proof {why}")),
        );
        let width = match lower > Wide::ZERO {
            true => format!("the ends are a factor {:.3} apart", Figure::AtMost(sides.upper / sides.lower)),
            false => "the lower bound is 0".into(),
        };
        sides.notes.push(format!("{width} because {}", obstacles.join("; ")));
    }
    Ok(sides)
}
