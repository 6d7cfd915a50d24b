//! Wolff's update, with no branch on a spin or a coin.

use super::quads::Quads;
use super::replica::{Counted, SpinKernel};
use super::source::BatchSource;
use crate::chain::Wolff;
use crate::model::Potts;
use crate::numeric::Weight;

/// Added to the spins of the cluster.
const MARK: u16 = 1 << 15;

pub struct OneCluster {
    plain: Wolff,
    quads: Quads,
}

impl OneCluster {
    /// None if a cell has no room for the mark.
    pub fn new(potts: &Potts) -> Option<Self> {
        (potts.q() <= MARK.into()).then(|| Self { quads: Quads::new(potts), plain: Wolff(potts.clone()) })
    }

    /// Grows the cluster breadth first. Each member is shifted as it leaves the queue, which keeps the counts; a step
    /// that is refused takes that back.
    #[inline(always)]
    fn step(&self, state: &mut Counted<u16>, queue: &mut [u32], source: &mut impl BatchSource) {
        let (potts, spins, quads) = (&self.plain.0, &mut state.spins[..], &self.quads.all[..]);
        let (q, free) = (potts.q() as u16, potts.graph().free());
        let (first, shift) = (source.uniform(free.len()), 1 + source.uniform(potts.q() - 1) as u16);
        let shifted = |spin: u16, shift: u16| (spin + shift).min((spin + shift).wrapping_sub(q));
        let (mut agreeing, mut spin0, mut done, mut size, mut pins) = (state.agreeing, state.spin0, 0, 1, 0);
        (queue[0], spins[first]) = (first as u32, spins[first] + MARK);
        while done < size && pins == 0 {
            let u = queue[done] as usize;
            let old = spins[u] % MARK;
            let (new, mut at) = (shifted(old, shift), self.quads.first(u));
            loop {
                let (quad, around) = (quads[at], quads[at].around(u));
                // The four cells side by side in a word, and each answer in the top bit of its cell.
                let cells = around.iter().rev().fold(0, |cells, &v| cells << 16 | u64::from(spins[v]));
                let [same, like_new] =
                    [old, new].map(|spin| !((cells ^ (u64::from(spin) * LOW) | TOP) - LOW) & TOP);
                agreeing = agreeing + usize::from(4 - quad.len) + count(like_new) - count(same);
                let asked = (gather(same) ^ u64::from(quad.negative)) & gather(!cells & TOP);
                let open = source.thin_four(potts, asked, |slot| self.quads.edges(at)[slot] as usize);
                pins |= open & u64::from(quad.pinned);
                let (ahead, marked) = (&mut queue[size..size + 4], cells | open.wrapping_mul(SCATTER) & TOP);
                let mut added = 0;
                for (slot, v) in around.into_iter().enumerate() {
                    (ahead[added % 4], spins[v]) = (v as u32, (marked >> (16 * slot)) as u16);
                    added += (open >> slot & 1) as usize;
                }
                (size, at) = (size + added, quad.next as usize);
                if at == 0 {
                    break;
                }
            }
            spins[u] = new + MARK;
            spin0 = spin0 + usize::from(new == 0) - usize::from(old == 0);
            done += 1;
        }
        queue[..size].iter().for_each(|&u| spins[u as usize] -= MARK);
        let members = queue[..done].iter().map(|&u| u as usize);
        let before = members.clone().map(|u| (free[u], shifted(spins[u], q - shift).into()));
        if pins == 0 && (!potts.has_fields() || self.plain.accepts(before, shift.into(), source)) {
            (state.agreeing, state.spin0) = (agreeing, spin0);
        } else {
            members.for_each(|u| spins[u] = shifted(spins[u], q - shift));
        }
    }
}

/// The lowest and the top bit of each of four cells.
const LOW: u64 = 0x0001_0001_0001_0001;
const TOP: u64 = LOW << 15;
/// The factor that takes bit i of four to the top of cell i.
const SCATTER: u64 = 1 << 15 | 1 << 30 | 1 << 45 | 1 << 60;

/// The top bits of four cells, side by side.
#[inline(always)]
fn gather(tops: u64) -> u64 {
    tops.wrapping_mul(SCATTER >> 15) >> 60
}

/// Their number. The plainest processor has no instruction that counts bits.
#[inline(always)]
fn count(tops: u64) -> usize {
    ((tops >> 15).wrapping_mul(LOW) >> 48) as usize
}

impl<W: Weight> SpinKernel<W> for OneCluster {
    type Cell = u16;
    type Scratch = Vec<u32>;

    fn advance(
        &self,
        state: &mut Counted<u16>,
        queue: &mut Vec<u32>,
        source: &mut impl BatchSource<Weight = W>,
        steps: u64,
    ) {
        queue.resize(state.spins.len() + 4, 0);
        (0..steps).for_each(|_| self.step(state, queue, source));
    }

    fn place(&self, vertex: usize) -> usize {
        self.quads.places[vertex] as usize
    }
}
