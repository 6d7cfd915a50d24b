//! The law νP, one SW step after a [`Markov`] law ν.
//!
//! νP is not Markov. The Markov law π with the same pairs along edges is found exactly, and since μ is Markov too,
//! KL(νP ‖ μ) = KL(π ‖ μ) + KL(νP ‖ π) (Chow and Liu). The last term takes samples.

use super::markov::{Markov, downward, normalise};
use super::{Class, Classes};
use crate::model::Spin;

/// Weights of a cluster's being free of pins, and pinned. Both are kept, as either may be tiny.
#[derive(Clone, Copy, Debug, Default)]
struct Cluster {
    loose: f64,
    pinned: f64,
}

impl Cluster {
    /// A vertex with `spin`, and its own edges to pins.
    fn alone(classes: &Classes, class: Class, spin: Spin) -> Self {
        let (p, w) = (classes.coupling().p::<f64>(), classes.coupling().w::<f64>());
        Self { loose: 1.0, pinned: 0.0 }.joined(Self { loose: w, pinned: p }, class.pins_at(spin))
    }

    /// Together with `count` independent copies of `part`.
    fn joined(self, part: Self, count: usize) -> Self {
        (0..count).fold(self, |all, _| Self {
            loose: all.loose * part.loose,
            pinned: all.loose * part.pinned + all.pinned * part.total(),
        })
    }

    fn total(self) -> f64 {
        self.loose + self.pinned
    }

    fn over(self, scale: f64) -> Self {
        Self { loose: self.loose / scale, pinned: self.pinned / scale }
    }

    /// The weight of ending with spin `new`, from `old`.
    fn ends(self, old: Spin, new: Spin, q: usize) -> f64 {
        self.loose / q as f64 + if old == new { self.pinned } else { 0.0 }
    }
}

impl<'a> Markov<'a> {
    /// For a vertex whose parent has `spin`: the chance that the edge between them opens, and for each spin of the
    /// vertex that it has that spin and the edge stays closed.
    fn bond(&self, depth: usize, index: usize, spin: Spin) -> (f64, impl Iterator<Item = f64> + Clone) {
        let (law, coupling) = (self.law(depth, index, spin), self.classes.coupling());
        let w = coupling.w::<f64>();
        let closed =
            law.iter().enumerate().map(move |(own, mass)| if own == spin { mass * w } else { *mass });
        (coupling.p::<f64>() * law[spin], closed)
    }

    /// π, the Markov law nearest to νP.
    pub fn after_sw(&self) -> Markov<'a> {
        let (classes, q) = (self.classes, self.classes.q());
        let at = |depth: usize, index: usize| classes.id(depth, index) * q;
        // By class and old spin: whether a pin holds its cluster from below, and what it adds to its parent's.
        let mut below = vec![Cluster::default(); classes.len() * q];
        let mut adds = below.clone();
        for class in classes.iter() {
            for spin in 0..q {
                let join =
                    |all: Cluster, (child, count)| all.joined(adds[at(class.depth + 1, child) + spin], count);
                // A total that is off 1 by rounding would be off by d times as much a level up.
                let own = class.children().fold(Cluster::alone(classes, class, spin), join);
                let own = own.over(own.total());
                let (open, closed) = self.bond(class.depth, class.index, spin);
                let place = at(class.depth, class.index) + spin;
                below[place] = own;
                adds[place] =
                    Cluster { loose: closed.sum::<f64>() + open * own.loose, pinned: open * own.pinned };
            }
        }

        // The mean number of vertices by class and old spin, and by whether a pin holds them from above.
        let mut above = vec![Cluster::default(); classes.len() * q];
        // The mean number by class, parent's new spin and own new spin.
        let mut pairs = vec![0.0; classes.len() * q * q];
        for (spin, &mass) in self.law(0, 0, 0).iter().enumerate() {
            above[at(0, 0) + spin].loose = mass;
            (0..q).for_each(|new| {
                pairs[at(0, 0) * q + new] += mass * below[at(0, 0) + spin].ends(spin, new, q)
            });
        }
        for (class, spin) in downward(classes).flat_map(|class| (0..q).map(move |spin| (class, spin))) {
            let depth = class.depth + 1;
            let own =
                above[at(class.depth, class.index) + spin].joined(Cluster::alone(classes, class, spin), 1);
            for (child, copies) in class.children() {
                let parent = class.children().fold(own, |all, (sibling, count)| {
                    all.joined(adds[at(depth, sibling) + spin], count - usize::from(sibling == child))
                });
                let (first, (open, closed)) = (at(depth, child), self.bond(depth, child, spin));
                let (open, closed) = (open * copies as f64, closed.map(|mass| mass * copies as f64));
                above[first + spin].loose += open * parent.loose;
                above[first + spin].pinned += open * parent.pinned;
                closed
                    .clone()
                    .enumerate()
                    .for_each(|(old, mass)| above[first + old].loose += mass * parent.total());
                let together = parent.joined(below[first + spin], 1);
                for new in 0..q {
                    let ends = closed
                        .clone()
                        .enumerate()
                        .map(|(old, mass)| mass * below[first + old].ends(old, new, q));
                    let apart: f64 = ends.sum();
                    (0..q).for_each(|upper| {
                        pairs[(first + upper) * q + new] += parent.ends(spin, upper, q) * apart
                    });
                    pairs[(first + new) * q + new] += open * together.ends(spin, new, q);
                }
            }
        }
        let arrivals = pairs.chunks_mut(q).map(normalise).collect();
        Markov { classes, laws: pairs, arrivals }
    }
}
