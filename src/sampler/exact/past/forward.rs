//! The bounding chain run forward. That gives no sample, but the time at which all starts have met bounds mixing.

use super::coupling::GrandCoupling;
use super::spins::SpinHeatBath;
use super::{UPDATE_COST, check_size};
use crate::chain::Chain;
use crate::model::Model;
use crate::random::{Seed, Source};
use crate::{Result, progress};

/// All starts of `glauber` or `scan` at once, on shared random choices.
#[derive(Debug)]
pub(crate) struct AllStarts {
    spins: SpinHeatBath,
    free: Vec<usize>,
    is_in_order: bool,
}

impl AllStarts {
    /// `None` for any other chain.
    pub fn new(model: &Model, chain: &Chain) -> Result<Option<Self>> {
        if ![Chain::GLAUBER, Chain::Scan].contains(chain) {
            return Ok(None);
        }
        check_size(model)?;
        let potts = model.potts()?;
        Ok(Some(Self {
            spins: SpinHeatBath::new(&potts)?,
            free: potts.graph().free().to_vec(),
            is_in_order: *chain == Chain::Scan,
        }))
    }

    /// A step by which all have met, unless that takes over so many rough `nanoseconds`.
    pub fn meeting(&self, seed: Seed, nanoseconds: f64) -> Option<u64> {
        let (mut possible, mut noise, mut picks) =
            (self.spins.everything(), seed.child(0).stream(), seed.child(1).stream());
        let (n, sweeps) = (self.free.len(), nanoseconds / (UPDATE_COST * self.spins.updates() as f64));
        // Looking reads every vertex, so Glauber is looked at only eight times a sweep.
        let (steps, last) = if self.is_in_order { (1, sweeps) } else { (n.div_ceil(8), sweeps * n as f64) };
        (steps as u64..=last as u64).step_by(steps).find(|_| {
            match self.is_in_order {
                true => self.spins.sweep(&mut possible, &mut noise),
                false => self.spins.redraw(
                    (0..steps).map(|_| self.free[picks.uniform(n)]),
                    &mut possible,
                    &mut noise,
                ),
            }
            progress::checkpoint();
            self.spins.has_met(&possible)
        })
    }
}
