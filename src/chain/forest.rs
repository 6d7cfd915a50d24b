//! The heat bath on a forest, in linear time: each vertex learns the weight of what lies under it, and then draws
//! its spin given its parent's.
//!
//! A block is breadth first, and has all of a vertex's children or none.

use crate::model::{Levels, Potts, Spin};
use crate::numeric::{Product, Weight, sum};
use crate::random::Source;

/// For each vertex of `block`, the place of its parent there.
fn parents_within(levels: &Levels, block: &[usize]) -> Vec<Option<usize>> {
    // In breadth-first order the parents of successive vertices never move back, so one scan finds them.
    let mut at = 0;
    let place = |&u: &usize| {
        let parent = levels.parent(u)?;
        at += block[at..].iter().take_while(|&&v| levels.rank(v) < levels.rank(parent)).count();
        (block[at] == parent).then_some(at)
    };
    block.iter().map(place).collect()
}

/// Redraws `block` on a uniform model, where a count of neighbours stands for their product. With many spins, or in
/// the cold, that is about twice as fast as [`redraw_general`].
pub(super) fn redraw<S: Source>(
    model: &Potts,
    levels: &Levels,
    block: &[usize],
    spins: &mut [Spin],
    source: &mut S,
) {
    let (graph, q, parent_at) = (model.graph(), model.q(), parents_within(levels, block));
    let (p, w): (S::Weight, S::Weight) = (model.coupling().p(), model.coupling().w());
    // Parents come first, so only the vertices up to the last of them need products.
    let parents = parent_at.iter().flatten().max().map_or(0, |last| last + 1);
    let mut products = vec![Product::<S::Weight>::one(); parents * q];
    let mut weights = vec![S::Weight::zero(); block.len() * q];
    let mut has_children = vec![false; block.len()];
    let mut agreeing = vec![0; q];
    for (i, &u) in block.iter().enumerate().rev() {
        let own = &mut weights[i * q..][..q];
        let inside = |v: usize| match levels.parent(u) == Some(v) {
            true => parent_at[i].is_some(),
            false => has_children[i] && graph.pin(v).is_none(),
        };
        agreeing.fill(0);
        graph.neighbours(u).filter(|&v| !inside(v)).for_each(|v| agreeing[spins[v]] += 1);
        let most = agreeing.iter().copied().max().unwrap_or(0);
        if has_children[i] {
            let products = &mut products[i * q..][..q];
            for (product, &count) in products.iter_mut().zip(&agreeing) {
                (count..most).for_each(|_| product.multiply(w.clone()));
            }
            Product::write_in_proportion(products, own);
        } else {
            own.iter_mut().zip(&agreeing).for_each(|(weight, count)| *weight = w.power(most - count));
        }
        normalise(own);
        if let Some(parent) = parent_at[i] {
            has_children[parent] = true;
            let above = products[parent * q..].iter_mut();
            above.zip(&*own).for_each(|(up, weight)| up.multiply(p.clone() * weight + &w));
        }
    }
    for ((&u, own), parent) in block.iter().zip(weights.chunks_mut(q)).zip(parent_at) {
        if let Some(parent) = parent {
            let others = own.iter_mut().enumerate().filter(|(spin, _)| *spin != spins[block[parent]]);
            others.for_each(|(_, weight)| *weight = w.clone() * &*weight);
        }
        spins[u] = source.weighted(own);
    }
}

/// Redraws `block` with any couplings and fields.
pub(super) fn redraw_general<S: Source>(
    model: &Potts,
    levels: &Levels,
    block: &[usize],
    spins: &mut [Spin],
    source: &mut S,
) {
    let (graph, q) = (model.graph(), model.q());
    // The place of each vertex's parent, and the edge to it.
    let edge_to = |u: usize, parent: usize| {
        graph.incident(u).find(|arc| arc.0 == block[parent]).map(|arc| (parent, arc.1))
    };
    let links: Vec<_> =
        block.iter().zip(parents_within(levels, block)).map(|(&u, parent)| edge_to(u, parent?)).collect();

    let mut products = vec![Product::<S::Weight>::one(); block.len() * q];
    let mut weights = vec![S::Weight::zero(); block.len() * q];
    let mut has_children = vec![false; block.len()];
    for (i, &u) in block.iter().enumerate().rev() {
        let is_outside = |v: usize| match levels.parent(u) == Some(v) {
            true => links[i].is_none(),
            false => !has_children[i] || graph.pin(v).is_some(),
        };
        for (spin, product) in products[i * q..][..q].iter_mut().enumerate() {
            weigh_vertex(model, u, spin, spins, is_outside, product);
        }
        let own = &mut weights[i * q..][..q];
        Product::write_in_proportion(&products[i * q..][..q], own);
        normalise(own);
        if let Some((parent, edge)) = links[i] {
            has_children[parent] = true;
            let satisfying =
                if model.is_satisfied(edge, 0, 0) { own.to_vec() } else { sums_of_the_others(own) };
            for (up, share) in products[parent * q..].iter_mut().zip(satisfying) {
                up.multiply(share * model.p::<S::Weight>(edge) + model.w::<S::Weight>(edge));
            }
        }
    }
    for ((&u, own), link) in block.iter().zip(weights.chunks_mut(q)).zip(links) {
        if let Some((parent, edge)) = link {
            let broken = own
                .iter_mut()
                .enumerate()
                .filter(|(spin, _)| !model.is_satisfied(edge, *spin, spins[block[parent]]));
            broken.for_each(|(_, weight)| *weight = model.w::<S::Weight>(edge) * &*weight);
        }
        spins[u] = source.weighted(own);
    }
}

/// Multiplies `product` by the weight of `spin` at `u`: its field, and its edges to the neighbours that `count`.
pub(super) fn weigh_vertex<W: Weight>(
    model: &Potts,
    u: usize,
    spin: Spin,
    spins: &[Spin],
    counts: impl Fn(usize) -> bool,
    product: &mut Product<W>,
) {
    product.multiply(model.field(u, spin));
    for (v, edge) in model.graph().incident(u) {
        if counts(v) && !model.is_satisfied(edge, spin, spins[v]) {
            product.multiply(model.w(edge));
        }
    }
}

#[inline]
fn normalise<W: Weight>(weights: &mut [W]) {
    let total = sum(weights.iter().cloned());
    weights.iter_mut().for_each(|weight| *weight = weight.clone() / &total);
}

/// For each term, the sum of all the others. Subtracting it from the total would lose the small sums.
fn sums_of_the_others<W: Weight>(terms: &[W]) -> Vec<W> {
    let (mut sums, mut before, mut after) = (vec![W::zero(); terms.len()], W::zero(), W::zero());
    for (i, j) in (0..terms.len()).zip((0..terms.len()).rev()) {
        sums[i] = before.clone() + &sums[i];
        sums[j] = after.clone() + &sums[j];
        (before, after) = (before + &terms[i], after + &terms[j]);
    }
    sums
}
