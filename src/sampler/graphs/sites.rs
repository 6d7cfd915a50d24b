//! `glauber` and `scan`, with any couplings and fields.

use std::array::from_fn;

use foldhash::HashMap;

use super::quads::Quads;
use super::replica::{Counted, SpinKernel};
use super::source::{BatchSource, Digits};
use super::sparse::fits_doubles;
use crate::model::Potts;
use crate::numeric::Weight;

/// The most spins that are quicker to weigh one by one than by their neighbours.
pub(super) const FEW_SPINS: usize = 6;

/// A way to draw the spin of a vertex given its neighbours'.
pub trait Rule<W>: Send + Sync {
    type Scratch: Default + Send + Sync;

    fn new(potts: &Potts, quads: &Quads) -> Self;

    /// The new spin of `u`, and what that adds to the agreeing edges.
    fn draw(
        &self,
        quads: &Quads,
        spins: &[u16],
        u: usize,
        digits: Digits,
        scratch: &mut Self::Scratch,
        source: &mut impl BatchSource<Weight = W>,
    ) -> (u16, isize);
}

pub struct Sites<R> {
    quads: Quads,
    rule: R,
    /// The number of free vertices.
    free: usize,
    /// Whether a step takes every vertex in turn, and not a uniform one.
    is_scan: bool,
}

impl<R> Sites<R> {
    /// None unless the odds at every vertex fit a double.
    pub fn new<W>(potts: &Potts, is_scan: bool) -> Option<Self>
    where
        R: Rule<W>,
    {
        let free = potts.graph().free();
        let quads = free.iter().all(|&u| fits_doubles(potts, u)).then(|| Quads::new(potts))?;
        Some(Self { rule: R::new(potts, &quads), quads, free: free.len(), is_scan })
    }

    /// Makes so many `updates`: of the vertices in order, or of uniform ones.
    fn redraw<const IN_ORDER: bool, W>(
        &self,
        state: &mut Counted<u16>,
        scratch: &mut R::Scratch,
        source: &mut impl BatchSource<Weight = W>,
        updates: u64,
    ) where
        R: Rule<W>,
    {
        let (spins, mut agreeing, mut spin0) = (&mut state.spins[..], state.agreeing, state.spin0);
        for update in 0..updates {
            let (u, digits) =
                if IN_ORDER { (update as usize, source.pick(1).1) } else { source.pick(self.free) };
            let (new, gain) = self.rule.draw(&self.quads, spins, u, digits, scratch, source);
            let old = std::mem::replace(&mut spins[u], new);
            (agreeing, spin0) =
                (agreeing.wrapping_add_signed(gain), spin0 + usize::from(new == 0) - usize::from(old == 0));
        }
        (state.agreeing, state.spin0) = (agreeing, spin0);
    }
}

impl<W: Weight, R: Rule<W>> SpinKernel<W> for Sites<R> {
    type Cell = u16;
    type Scratch = R::Scratch;

    fn advance(
        &self,
        state: &mut Counted<u16>,
        scratch: &mut R::Scratch,
        source: &mut impl BatchSource<Weight = W>,
        steps: u64,
    ) {
        match self.is_scan {
            true => (0..steps).for_each(|_| self.redraw::<true, _>(state, scratch, source, self.free as u64)),
            false => self.redraw::<false, _>(state, scratch, source, steps),
        }
    }

    fn place(&self, vertex: usize) -> usize {
        self.quads.places[vertex] as usize
    }
}

/// At q = 2 the odds of spin 1 are a product, with one entry of a table for each quad.
pub struct TwoSpins<W> {
    /// The table of each quad.
    tables: Vec<u32>,
    /// For each choice of four spins: a factor of the odds, and the neighbours with spin 1 less those with spin 0. A
    /// uniform model has at most ten tables.
    entries: Vec<[(W, isize); 16]>,
}

impl<W: Weight> Rule<W> for TwoSpins<W> {
    type Scratch = ();

    fn new(potts: &Potts, quads: &Quads) -> Self {
        let entry = |i: usize, spins: usize| {
            let field =
                quads.owner(i).map_or_else(W::one, |u| potts.field::<W>(u, 1) / potts.field::<W>(u, 0));
            quads.edges(i).iter().enumerate().fold((field, 0), |(odds, balance), (slot, &edge)| {
                let (spin, w) = (spins >> slot & 1, potts.w::<W>(edge as usize));
                let odds = if potts.is_satisfied(edge as usize, 1, spin) { odds / w } else { odds * w };
                (odds, balance + 2 * spin as isize - 1)
            })
        };
        let (mut known, mut entries) = (HashMap::default(), Vec::new());
        let table = |i: usize| {
            *known.entry(quads.terms(potts, i)).or_insert_with(|| {
                entries.push(from_fn(|spins| entry(i, spins)));
                entries.len() as u32 - 1
            })
        };
        Self { tables: (0..quads.all.len()).map(table).collect(), entries }
    }

    #[inline(always)]
    fn draw(
        &self,
        quads: &Quads,
        spins: &[u16],
        u: usize,
        digits: Digits,
        (): &mut (),
        source: &mut impl BatchSource<Weight = W>,
    ) -> (u16, isize) {
        let entry = |at: usize| {
            let around =
                quads.all[at].around(u).iter().rev().fold(0, |all, &v| 2 * all + usize::from(spins[v]));
            &self.entries[self.tables[at] as usize][around % 16]
        };
        let mut at = quads.first(u);
        let (mut odds, mut balance) = entry(at).clone();
        while quads.all[at].next != 0 {
            at = quads.all[at].next as usize;
            let more = entry(at);
            (odds, balance) = (odds * &more.0, balance + more.1);
        }
        let new = source.weighted_from(digits, &[W::one(), odds]);
        (new as u16, (new as isize - spins[u] as isize) * balance)
    }
}

/// At any q, each neighbour multiplies the weight of its own spin by 1 + v.
///
/// In a ferromagnet with no field every spin starts at 1 and a neighbour only adds. So the draw is a uniform spin at the
/// weight q, or the spin of a neighbour at the weight that it added, and its cost does not grow with q.
pub struct ManySpins<W> {
    potts: Potts,
    /// For each quad, the factor 1 + v of each slot; or v, if the draw is by neighbours.
    factors: Vec<[W; 4]>,
    is_by_neighbours: bool,
}

/// Work space for [`ManySpins`].
pub struct Weights<W> {
    of_spins: Vec<W>,
    /// The weight q, and then what each slot added.
    added: Vec<W>,
    /// The spin in each slot.
    around: Vec<[u16; 4]>,
}

impl<W> Default for Weights<W> {
    fn default() -> Self {
        Self { of_spins: Vec::new(), added: Vec::new(), around: Vec::new() }
    }
}

impl<W: Weight> Rule<W> for ManySpins<W> {
    type Scratch = Weights<W>;

    fn new(potts: &Potts, quads: &Quads) -> Self {
        let is_by_neighbours = potts.q() > FEW_SPINS && !potts.has_fields() && !potts.has_negative();
        let factor = |edge: Option<&u32>| match edge.map(|&edge| edge as usize) {
            None => W::whole(usize::from(!is_by_neighbours)),
            Some(edge) if is_by_neighbours => potts.p::<W>(edge) / potts.w::<W>(edge),
            Some(edge) if potts.is_negative(edge) => potts.w(edge),
            Some(edge) => W::one() / potts.w::<W>(edge),
        };
        let factors =
            (0..quads.all.len()).map(|i| from_fn(|slot| factor(quads.edges(i).get(slot)))).collect();
        Self { potts: potts.clone(), factors, is_by_neighbours }
    }

    #[inline(always)]
    fn draw(
        &self,
        quads: &Quads,
        spins: &[u16],
        u: usize,
        digits: Digits,
        scratch: &mut Weights<W>,
        source: &mut impl BatchSource<Weight = W>,
    ) -> (u16, isize) {
        let (Weights { of_spins, added, around }, q) = (scratch, self.potts.q());
        let first = quads.first(u);
        let (quad, old) = (&quads.all[first], spins[u]);
        let gain = |around: &[u16], empty: usize, new: u16| {
            let with = |spin: u16| around.iter().map(|&other| isize::from(other == spin)).sum::<isize>();
            // An empty slot has the old spin.
            with(new) - with(old) + empty as isize * isize::from(new != old)
        };
        if self.is_by_neighbours && quad.next == 0 {
            // The same as below, in registers.
            let (around, v) = (quad.around(u).map(|v| spins[v]), &self.factors[first]);
            let added = |slot: usize| {
                (0..slot).fold(v[slot].clone(), |added, j| {
                    added * (W::one() + W::whole(usize::from(around[j] == around[slot])) * &v[j])
                })
            };
            let choice = source.weighted_from(digits, &[W::whole(q), added(0), added(1), added(2), added(3)]);
            let new = [source.uniform(q) as u16, around[0], around[1], around[2], around[3]][choice];
            return (new, gain(&around, 4 - usize::from(quad.len), new));
        }
        of_spins.resize(q, W::one());
        if !self.is_by_neighbours {
            let vertex = self.potts.graph().free()[u];
            of_spins
                .iter_mut()
                .enumerate()
                .for_each(|(spin, weight)| *weight = self.potts.field(vertex, spin));
        }
        added.clear();
        added.push(W::whole(q));
        around.clear();
        let (mut at, mut empty) = (Some(first), 0);
        while let Some(i) = at {
            let quad = &quads.all[i];
            let four = quad.around(u).map(|v| spins[v]);
            for (&spin, factor) in four.iter().zip(&self.factors[i]) {
                let weight = &mut of_spins[usize::from(spin)];
                let product = weight.clone() * factor;
                if self.is_by_neighbours {
                    *weight = product.clone() + &*weight;
                    added.push(product);
                } else {
                    *weight = product;
                }
            }
            around.push(four);
            (at, empty) = ((quad.next != 0).then_some(quad.next as usize), empty + 4 - usize::from(quad.len));
        }
        let around = around.as_flattened();
        let new = match self.is_by_neighbours {
            true => {
                around.iter().for_each(|&spin| of_spins[usize::from(spin)] = W::one());
                source
                    .weighted_from(digits, added)
                    .checked_sub(1)
                    .map_or_else(|| source.uniform(q) as u16, |slot| around[slot])
            }
            false => source.weighted_from(digits, of_spins) as u16,
        };
        (new, gain(around, empty, new))
    }
}
