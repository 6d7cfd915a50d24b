//! Where the root remembers its boundary, and where the bounds on that give out.

use crate::analysis::Thresholds;
use crate::claims::prelude::*;
use crate::error::ensure;
use crate::limits;
use crate::model::CompleteTree;
use crate::tree::{Classes, Gibbs, Percolation, sign_kept, variance_mixing};

pub(super) static CLAIM: Claim = Claim {
    id: "thresholds",
    result: "Thresholds",
    statement: "Each value of β that `thresholds` gives is where a quantity stops fading with the height. At β_u it is \
                the root's bias under `mono`. At Kesten-Stigum under `free`, and at the two-colour threshold under \
                `repeat:0,1`, it is the squared correlation of the root with the leaves' count of spin 0 less that of \
                spin 1. At the other two it is the percolation bound on VM(h), for any boundary and for `free`. With H \
                the greatest height in reach, 999 for d = 2, a quantity fades if it more than halves from H/8 to H/2 \
                and from H/4 to H, and stays if it does neither. Where κ = dθ² > 1, VM(ℓ) of free trees is above \
                d(κ − 1)/((d − 1)κ).",
    not_shown: "β within 2% of a threshold, or within 8/H if that is more, where the limit is too slow to see.",
    listed: || {
        // One β in each stretch between the five thresholds of d = 2 and q = 3.
        let betas = [1.3, 1.7, 1.799, 1.9, 2.0, 2.2];
        betas.into_iter().map(|beta| Ok(Model::tree(2, 8, 3, beta, Boundary::Mono)?.into())).collect()
    },
    drawn: Some(|| {
        let near_one = |(d, q, which, percent): (usize, usize, usize, u32)| {
            let threshold = |at: Thresholds| QUANTITIES[which].1(&at).unwrap_or(at.uniqueness());
            let beta = Thresholds::new(d, q).map_or(0.0, threshold) * f64::from(percent) / 100.0;
            (d, 8, q, beta, Boundary::Mono)
        };
        let percents = prop_oneof![50..98u32, 90..98u32, 103..110u32, 103..300u32];
        complete((2..7usize, 2..7usize, 0..QUANTITIES.len(), percents).prop_map(near_one))
    }),
    check: |case, _| check(&case.model, branching(&case.model)?.arity(), case.model.spins()?),
    subject: |case| {
        let d = branching(&case.model).ok()?.arity();
        under(&case.model, tallest(d), Boundary::Mono).ok()
    },
    controls: &[
        ("four spins at β = 1.42, held to the thresholds of three: the root forgets `mono`", |_| {
            check(&Model::tree(2, 8, 4, 1.42, Boundary::Mono)?, 2, 3)
        }),
        ("three spins at β = 1.42, held to the thresholds of four: the root remembers `mono`", |_| {
            check(&Model::tree(2, 8, 3, 1.42, Boundary::Mono)?, 2, 4)
        }),
        ("three spins at β = 1.875, held to the thresholds of six: two colours are already slow", |_| {
            check(&Model::tree(2, 8, 3, 1.875, Boundary::Mono)?, 2, 6)
        }),
    ],
    ..Claim::PAPER
};

/// What a quantity is, its threshold, and its value on a model at a height.
type Quantity = (&'static str, fn(&Thresholds) -> Option<f64>, fn(&Model, usize) -> Result<Wide>);

const QUANTITIES: [Quantity; 5] = [
    (
        "the root's bias under mono",
        |at| Some(at.uniqueness()),
        |model, height| {
            let root =
                Gibbs::<Wide>::new(&Classes::new(&under(model, height, Boundary::Mono)?)?)?.root_marginal();
            Ok(root[0] - root[1])
        },
    ),
    (
        "the percolation bound for any boundary",
        |at| Some(at.percolation()),
        |model, height| {
            Ok(Percolation::any_boundary(branching(model)?.arity(), model.coupling()).reach(height).upper())
        },
    ),
    ("the correlation under repeat:0,1", Thresholds::two_colours, |model, height| {
        sign_kept(&Classes::new(&under(model, height, Boundary::Repeat(vec![0, 1]))?)?)
    }),
    (
        "the percolation bound for the free tree",
        |at| Some(at.no_reconstruction()),
        |model, height| {
            Ok(Percolation::free(branching(model)?.arity(), model.spins()?, model.coupling())
                .reach(height)
                .upper())
        },
    ),
    (
        "the correlation on the free tree",
        |at| Some(at.kesten_stigum()),
        |model, height| sign_kept(&Classes::new(&under(model, height, Boundary::Free)?)?),
    ),
];

fn under(model: &Model, height: usize, boundary: Boundary) -> Result<Model> {
    model.with_shape(CompleteTree::new(branching(model)?.arity(), height, boundary)?)
}

fn tallest(d: usize) -> usize {
    ((limits::LOG2_LEAVES - 1) as f64 / (d as f64).log2()) as usize
}

/// The share of the root's variance that the count of a spin at any depth keeps, if dθ² > 1.
fn kesten_stigum_floor(model: &Model, arity: usize) -> Option<Interval> {
    let (d, one) = (Interval::whole(arity), Interval::one());
    let kappa = d * model.coupling().theta(&Interval::from(model.q())).square();
    one.is_below(&kappa).then(|| d * (kappa - one) / ((d - one) * kappa))
}

/// Holds the model to the thresholds of arity `d` and `q` spins.
fn check(model: &Model, d: usize, q: usize) -> Result<Outcome> {
    ensure!(q <= 1024, TooLarge, "this claim takes at most 1024 spins");
    let (thresholds, beta, top) = (Thresholds::new(d, q)?, model.coupling().beta(), tallest(d));
    let ladders = every(QUANTITIES, |(what, threshold, at)| {
        let Some(threshold) = threshold(&thresholds) else { return Ok(Outcome::Vacuous) };
        assume!((beta / threshold - 1.0).abs() > (8.0 / top as f64).max(0.02));
        every([top / 2, top], |height| {
            // A value of 1e-12 has faded, to the accuracy of the recursion.
            let (late, cut) = (at(model, height)?.to_f64(), at(model, height / 4)?.to_f64() / 2.0 + 1e-12);
            let (small, large, verb, side) =
                if beta < threshold { (late, cut, "fades", "below") } else { (cut, late, "stays", "above") };
            let what = format!("{what} {verb} {side} β = {threshold:.4}");
            Ok(Outcome::measured(Evidence::Numerical, small, large, what))
        })
    })?;
    let floor = every(kesten_stigum_floor(model, d), |floor| {
        let free = Classes::new(&under(model, 3, Boundary::Free)?)?;
        let in_reach = (1..=3).map_while(|ell| variance_mixing(&free, ell, 0.02).ok());
        every(in_reach, |vm| Ok(Outcome::at_most(floor, vm, "VM stays above its floor past Kesten-Stigum")))
    })?;
    Ok(ladders.and(floor))
}
