//! Running coupled copies until they meet.

use crate::progress;

/// Runs are not judged hopeless before this many steps, nor before their cap over `GRACE_DIVISOR`: the first steps say
/// little of the later rate of decay.
const GRACE_STEPS: usize = 64;
const GRACE_DIVISOR: usize = 16;

/// Where the copies still differ after a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Apart {
    pub lanes: u64,
    /// The vertices, in all lanes together.
    pub vertices: u64,
}

impl Apart {
    #[inline(always)]
    pub fn add(&mut self, lanes: u64) {
        self.lanes |= lanes;
        self.vertices += u64::from(lanes.count_ones());
    }
}

/// 64 independent runs of some copies that stay together once they have met.
pub(super) trait Coupled {
    fn step(&mut self) -> Apart;
}

/// The step at which each run met, if it did within `cap` steps. Runs that are clearly not going to are given up
/// sooner, which can only make a time look longer.
pub(super) fn meet(mut runs: impl Coupled, cap: usize) -> [Option<u64>; 64] {
    let (mut times, mut before) = ([None; 64], f64::INFINITY);
    for step in 1..=cap {
        let Apart { lanes, vertices } = runs.step();
        for (lane, time) in times.iter_mut().enumerate() {
            *time = time.or((lanes >> lane & 1 == 0).then_some(step as u64));
        }
        progress::report(|| format!("coupling: step {step}, {} vertices of a run differ", vertices / 64));
        let mut hopeless = false;
        if step.is_power_of_two() {
            // The steps that are still needed, at the rate of decay since half as many.
            let now = (vertices as f64).ln();
            let needed = (step / 2) as f64 * (now + 1.0) / (before - now).max(0.0);
            (hopeless, before) =
                (step >= (cap / GRACE_DIVISOR).max(GRACE_STEPS) && needed > 2.0 * cap as f64, now);
        }
        if lanes == 0 || hopeless {
            break;
        }
    }
    times
}
