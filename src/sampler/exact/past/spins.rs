//! A bounding chain for the heat bath on spins (Huber): for each vertex, the set of spins that some run may have there.
//!
//! An update adds Gumbel noise to the logarithm of each spin's weight and takes the largest sum, which draws from the
//! conditional law. A spin stays possible unless another beats it under every choice of the neighbours' spins. This
//! takes any couplings and fields. At q = 2 without frustration it is the monotone coupling, and loses nothing.

use rand::RngExt;
use rand::distr::Open01;

use super::clusters::is_unfrustrated;
use super::coupling::GrandCoupling;
use crate::error::ensure;
use crate::model::{Potts, Spin};
use crate::numeric::larger;
use crate::random::Stream;
use crate::{Result, limits, progress};

/// The heat bath on the free vertices in turn.
#[derive(Clone, Debug)]
pub(super) struct SpinHeatBath {
    potts: Potts,
    /// For each edge, what the logarithm of the weight gains if its ends agree.
    gains: Vec<f64>,
    /// For each vertex and spin, the logarithm of the field's weight.
    fields: Vec<f64>,
}

/// The spins that each vertex may have.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Possible {
    /// For each vertex and spin.
    pub(super) may_have: Vec<bool>,
    /// The spin of each vertex that has only one.
    pub(super) only: Vec<Option<Spin>>,
}

impl Possible {
    /// The state, once the runs have met.
    pub fn spins(self) -> Vec<Spin> {
        self.only.into_iter().flatten().collect()
    }
}

impl SpinHeatBath {
    pub fn new(potts: &Potts) -> Result<Self> {
        let (graph, q) = (potts.graph(), potts.q());
        ensure!(
            graph.vertices().saturating_mul(q * size_of::<f64>()) <= limits::MEMORY / 2,
            TooLarge,
            "a bounding chain on {} vertices with {q} spins needs over {} GiB",
            graph.vertices(),
            limits::MEMORY >> 31
        );
        let gain = |edge| libm::log(potts.w(edge)) * if potts.is_negative(edge) { 1.0 } else { -1.0 };
        Ok(Self {
            potts: potts.clone(),
            gains: (0..graph.edges().len()).map(gain).collect(),
            fields: (0..graph.vertices() * q).map(|i| libm::log(potts.field(i / q, i % q))).collect(),
        })
    }

    /// Whether the bounds are two runs of the chain, which meet about as soon as it mixes.
    pub fn is_monotone(&self) -> bool {
        self.potts.q() == 2 && is_unfrustrated(&self.potts)
    }

    /// Redraws each of `vertices` in turn.
    pub fn redraw(
        &self,
        vertices: impl Iterator<Item = usize>,
        possible: &mut Possible,
        stream: &mut Stream,
    ) {
        let q = self.potts.q();
        let mut uniform = || stream.0.sample::<f64, _>(Open01);
        let (mut least, mut most) = (vec![0.0; q], vec![0.0; q]);
        for (done, u) in vertices.enumerate() {
            least.copy_from_slice(&self.fields[u * q..][..q]);
            if q == 2 {
                // Only the difference of the two noises counts, and that is logistic.
                let point = uniform();
                least[0] += libm::log(point / (1.0 - point));
            } else {
                least.iter_mut().for_each(|sum| *sum -= libm::log(-libm::log(uniform())));
            }
            most.copy_from_slice(&least);
            self.update(u, possible, &mut least, &mut most);
            if done % 4096 == 4095 {
                progress::checkpoint();
            }
        }
    }

    /// Redraws `u`. `least` and `most` come in as the noise, and leave as bounds on each spin's sum.
    #[inline]
    fn update(&self, u: usize, possible: &mut Possible, least: &mut [f64], most: &mut [f64]) {
        let q = self.potts.q();
        // Rounding is monotone and the terms come in a fixed order, so the bounds hold in floating point too.
        for (v, edge) in self.potts.graph().incident(u) {
            let gain = self.gains[edge];
            if let Some(spin) = possible.only[v] {
                least[spin] += gain;
                most[spin] += gain;
            } else {
                let bounds = if gain > 0.0 { &mut *most } else { &mut *least };
                for (bound, &may_have) in bounds.iter_mut().zip(&possible.may_have[v * q..]) {
                    *bound += if may_have { gain } else { 0.0 };
                }
            }
        }
        let to_beat = least.iter().copied().fold(f64::NEG_INFINITY, larger);
        let best = least.iter().position(|&sum| sum == to_beat).unwrap_or(0);
        let may_have = &mut possible.may_have[u * q..][..q];
        for (spin, may_have) in may_have.iter_mut().enumerate() {
            // A tie goes to the first.
            *may_have = most[spin] > to_beat || (most[spin] == to_beat && spin <= best);
        }
        possible.only[u] = (may_have.iter().filter(|&&may_have| may_have).count() == 1).then_some(best);
    }
}

impl GrandCoupling for SpinHeatBath {
    type Bounds = Possible;

    fn updates(&self) -> usize {
        self.potts.graph().free().len() * (self.potts.q() - 1)
    }

    fn everything(&self) -> Possible {
        let only: Vec<_> = (0..self.potts.graph().vertices()).map(|u| self.potts.graph().pin(u)).collect();
        Possible { may_have: vec![true; only.len() * self.potts.q()], only }
    }

    fn sweep(&self, possible: &mut Possible, stream: &mut Stream) {
        self.redraw(self.potts.graph().free().iter().copied(), possible, stream);
    }

    fn has_met(&self, possible: &Possible) -> bool {
        !possible.only.contains(&None)
    }
}
