//! Wolff's kernel: a sum over the set of free vertices that the cluster turns out to be.
//!
//! A set is the cluster if it holds the first vertex, its open edges connect it, and those that leave it for other
//! free vertices are closed.

use super::patches::{IndexedPatches, PatchIndex, subsums};
use crate::dense::Kernel;
use crate::model::{Potts, Spin};
use crate::numeric::{Constant, Rational, Weight, Wide, sum};
use crate::{Result, parallel};

/// Each set that can be the cluster in `state`: its patch, and its chance with no edge to a pin open.
fn clusters<W: Weight>(patches: &IndexedPatches<W>, state: &[(usize, Spin)]) -> Vec<(PatchIndex, W)> {
    let sets =
        subsums(0, state.iter().map(|&member| patches.single(member))).into_iter().zip(patches.closed(state));
    let possible = sets.enumerate().filter(|(_, (patch, _))| !patches.connected[*patch].is_zero());
    let chance = |(set, (patch, closed)): (usize, (PatchIndex, W))| {
        let holds_the_first = W::whole(set.count_ones() as usize) / W::whole(state.len());
        (patch, holds_the_first * closed * &patches.connected[patch])
    };
    possible.map(chance).collect()
}

/// The chances that Metropolis accepts a shift, and that it rejects it.
fn metropolis<W: Weight>(patches: &IndexedPatches<W>, patch: PatchIndex, shift: usize) -> [W; 2] {
    let ratio = patches.fields::<W>(patch, shift) / patches.fields::<W>(patch, 0);
    let ratio_is =
        |low: f64, high: f64| Wide::from(low) < ratio.approx() && ratio.approx() < Wide::from(high);
    if ratio_is(1e-300, 0.99) {
        return [ratio.clone(), W::one() - ratio];
    }
    // Near a tie, only rationals know the side and keep the digits of the difference. They also cannot underflow.
    let [before, after] = match ratio_is(1.01, 1e300) {
        true => return [W::one(), W::zero()],
        false => [0, shift].map(|shift| patches.fields::<Rational>(patch, shift)),
    };
    if after >= before {
        return [W::one(), W::zero()];
    }
    let ratio = after / before;
    [ratio.clone(), Rational::ONE - ratio].map(|chance| Constant::new(chance).get())
}

pub(super) fn kernel<W: Weight>(model: &Potts) -> Result<Kernel<W>> {
    let (patches, q, n) = (IndexedPatches::<W>::new(model)?, model.q(), model.graph().free().len());
    let each = W::one() / W::whole(q - 1);
    // For each patch that can be a cluster, the weight of each shift. Shift 0 gathers the pins and the rejections.
    let moves = patches.tabulate(Vec::new(), |patch, _| {
        let mut moves = Vec::new();
        if !patches.connected[patch].is_zero() {
            moves.push(patches.pinned(patch));
            for shift in 1..q {
                let [accepts, rejects] = if model.has_fields() {
                    metropolis(&patches, patch, shift)
                } else {
                    [W::one(), W::zero()]
                };
                moves[0] = rejects * &each + &moves[0];
                moves.push(accepts * &each);
            }
        }
        moves
    });
    Ok(Kernel::from_row_fn(model.states()?.count(), |x, row| {
        for (patch, chance) in clusters(&patches, &patches.state(x)) {
            let number = |shift: usize| -> usize {
                patches.members(patch).map(|(i, spin)| (spin + shift) % q * q.pow((n - 1 - i) as u32)).sum()
            };
            let rest = x - number(0);
            for (shift, weight) in moves[patch].iter().enumerate() {
                let entry = &mut row[rest + number(shift)];
                *entry = chance.clone() * weight + &*entry;
            }
        }
    }))
}

/// The stationary mean of the number of free vertices in the cluster. It does not grow through a pin.
pub(super) fn mean_size<W: Weight>(model: &Potts) -> Result<W> {
    let (patches, law) = (IndexedPatches::<W>::new(model)?, model.law::<W>()?);
    let size = |(patch, chance): (PatchIndex, W)| {
        chance * (W::one() + patches.pinned(patch)) * W::whole(patches.members(patch).count())
    };
    let in_state =
        |(x, mass): (usize, &W)| sum(clusters(&patches, &patches.state(x)).into_iter().map(size)) * mass;
    Ok(sum(parallel::map(law.iter().enumerate(), in_state)))
}
