//! Coupling from the past (Propp and Wilson).
//!
//! Every start is run from some sweep in the past up to the present, on shared random choices. If all arrive at one
//! state, so would a chain that had run for ever, and that state is an exact sample. If not, the runs begin further
//! back, and meet the *same* choices when they come to the sweeps that were tried before.

use crate::progress;
use crate::random::{Seed, Stream};

/// Updates between reports of progress.
const WORTH_A_REPORT: usize = 1 << 20;
/// Trial runs are repeated, for a better mean, until they are this many.
const TRIALS: u64 = 8;
/// They also stop at this many updates, which take a millisecond or two.
const TRIAL_UPDATES: usize = 1 << 15;

/// A chain whose runs from all starts can be followed at once.
pub(super) trait GrandCoupling {
    /// A set of states that holds every run.
    type Bounds;

    /// The updates of one sweep.
    fn updates(&self) -> usize;

    /// The set of all states.
    fn everything(&self) -> Self::Bounds;

    /// Moves every state in `bounds` by one sweep. What it takes from `stream` must not depend on `bounds`.
    fn sweep(&self, bounds: &mut Self::Bounds, stream: &mut Stream);

    /// Whether one state is left.
    fn has_met(&self, bounds: &Self::Bounds) -> bool;
}

/// The random choices of the sweep that ends `ago` sweeps before the present.
pub(super) fn choices(seed: Seed, ago: u64) -> Stream {
    let mut stream = seed.stream();
    stream.0.set_stream(ago);
    stream
}

/// A coupling that has been seen to meet.
#[derive(Clone, Debug)]
pub(super) struct FromThePast<C> {
    pub coupling: C,
    /// How far back a draw looks first. No sample depends on it, but only the time that it takes.
    pub sweeps: u64,
}

impl<C: GrandCoupling> FromThePast<C> {
    /// Makes trial runs, on choices of their own, and gives up if the first has not met after `patience` sweeps.
    ///
    /// This is the only place that gives up. A draw that did would favour the states that are quick to reach.
    pub fn tried(coupling: C, patience: u64) -> Option<Self> {
        let (mut trials, mut total) = (0, 0);
        while trials < TRIALS && (total as usize) * coupling.updates() < TRIAL_UPDATES {
            let (mut bounds, mut stream) = (coupling.everything(), Seed::new(trials).named("trial").stream());
            let met = (1..=patience).find(|&sweeps| {
                report(&coupling, sweeps, || format!("trying the coupling: sweep {sweeps}"));
                coupling.sweep(&mut bounds, &mut stream);
                coupling.has_met(&bounds)
            });
            total += met.or((trials > 0).then_some(patience))?;
            trials += 1;
        }
        // A little further back than the mean, since a run that falls short is wasted.
        Some(Self { coupling, sweeps: (4 * total).div_ceil(3 * trials) })
    }

    /// About the updates of one draw.
    pub fn updates(&self) -> f64 {
        1.4 * self.sweeps as f64 * self.coupling.updates() as f64
    }

    /// The one state at which all runs arrive, on the choices that `seed` gives to every sweep of the past.
    pub fn draw(&self, seed: Seed) -> C::Bounds {
        let mut sweeps = self.sweeps;
        loop {
            let mut bounds = self.coupling.everything();
            for ago in (0..sweeps).rev() {
                report(&self.coupling, ago + 1, || format!("from {sweeps} sweeps in the past: {ago} to go"));
                self.coupling.sweep(&mut bounds, &mut choices(seed, ago));
            }
            if self.coupling.has_met(&bounds) {
                return bounds;
            }
            sweeps *= 2;
        }
    }
}

fn report(coupling: &impl GrandCoupling, sweep: u64, line: impl FnOnce() -> String) {
    if sweep.is_multiple_of(WORTH_A_REPORT.div_ceil(coupling.updates().max(1)) as u64) {
        progress::report(line);
    }
}
