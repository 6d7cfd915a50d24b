//! SW's kernel with any couplings and fields.
//!
//! A cluster moves as one, so the sum over open sets is a product over the classes of vertices that σ' shifts alike.
//! Each factor sums over the partitions of its class into clusters.

use super::patches::{IndexedPatches, subsums, sum_of_products};
use crate::Result;
use crate::dense::Kernel;
use crate::model::Potts;
use crate::numeric::{Weight, product, sum};

pub(super) fn kernel<W: Weight>(model: &Potts) -> Result<Kernel<W>> {
    let (patches, q) = (IndexedPatches::<W>::new(model)?, model.q());
    let totals = patches.tabulate(W::one(), |patch, _| match patches.connected[patch].is_zero() {
        true => W::one(),
        false => sum((0..q).map(|shift| patches.fields(patch, shift))),
    });
    let table = |shift: usize| {
        // A cluster draws this shift by its fields. One that is tied to a pin stays.
        let cluster = patches.tabulate(W::zero(), |patch, _| {
            if patches.connected[patch].is_zero() {
                return W::zero();
            }
            let stays = if shift == 0 { patches.pinned(patch) } else { W::zero() };
            (patches.fields::<W>(patch, shift) / &totals[patch] + stays) * &patches.connected[patch]
        });
        patches.tabulate(W::one(), |patch, smaller| {
            let mut singles = patches.members(patch).map(|member| patches.single(member));
            let parts = subsums(singles.next().unwrap_or(0), singles);
            sum_of_products(parts.iter().map(|&part| [&cluster[part], &smaller[patch - part]]))
        })
    };
    let tables: Vec<_> = (0..q).map(table).collect();
    let states: Vec<_> = (0..model.states()?.count()).map(|x| patches.state(x)).collect();
    Ok(Kernel::from_row_fn(states.len(), |x, row| {
        let closed = patches.closed(&states[x]).pop().unwrap_or_else(W::one);
        let singles: Vec<_> = states[x].iter().map(|&member| patches.single(member)).collect();
        let mut classes: Vec<(usize, usize)> = Vec::new();
        for (entry, after) in row.iter_mut().zip(&states) {
            classes.clear();
            for (&(i, old), &(_, new)) in states[x].iter().zip(after) {
                let shift = if new < old { new + q - old } else { new - old };
                match classes.iter_mut().find(|class| class.0 == shift) {
                    Some(class) => class.1 += singles[i],
                    None => classes.push((shift, singles[i])),
                }
            }
            *entry = product(classes.iter().map(|&(shift, patch)| tables[shift][patch].clone())) * &closed;
        }
    }))
}
