//! The experiments of an audit. Each makes one kind of run on one model, and bets on the outcomes.
//!
//! Every bet is fair, or worse, if the sampler is right. Its wealth is then an e-process: by Ville's inequality it ever
//! reaches 1/α with a chance of at most α, however the runs are scheduled and whenever the audit stops.

mod goals;
mod independence;
mod long_runs;
mod moves;
mod plain;
mod short_runs;
mod starts;
mod whole_law;

pub(super) use goals::{Goals, Progress};
pub(super) use independence::Independence;
pub(super) use long_runs::LongRuns;
pub(super) use moves::{Balance, NamedKernel, Transitions};
pub(super) use short_runs::ShortRuns;
pub(super) use whole_law::WholeLaw;

use super::client::{Client, Fault, Tested};
use super::subject::AuditedModel;
use crate::model::Spin;
use crate::stats::Bet;

/// The runs that the default budget grants an experiment, whatever they cost. With fewer, no bet could win.
const FEWEST_RUNS: usize = 32;
/// A stride that has to grow past this is one of small steps, which need more than their share to show as much.
const USUAL_STRIDE: usize = 8;

/// The next runs of an experiment.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    pub runs: usize,
    /// The sampler's steps in each.
    pub steps: usize,
    /// The steps that take as long as drawing the start of one.
    pub price: usize,
}

pub(super) trait Experiment {
    /// As a rule it doubles the runs so far. There is none once all is settled.
    fn batch(&self, client: &Client) -> Option<Batch>;

    fn run(&mut self, client: &mut Client, batch: Batch, pools: &mut Pools) -> Tested;

    /// They share the experiment's false-alarm rate equally.
    fn bets(&self) -> Vec<Bet>;

    /// What it means that the bet with this number has won.
    fn fault(&self, bet: usize) -> Fault;

    /// How many times its share of the default budget it needs.
    fn need(&self) -> f64 {
        1.0
    }

    /// Whether it comes before all others, and even past a budget that was given.
    fn is_urgent(&self) -> bool {
        false
    }

    /// What it has left in doubt, if it was cut short.
    fn doubt(&self) -> Option<&'static str> {
        None
    }

    fn progress(&self) -> Option<Progress> {
        None
    }
}

/// The bets of all models together, which see an error too small for any one. They are numbered as each model's own.
#[derive(Default)]
pub(super) struct Pools {
    pub short: short_runs::Bets,
    /// A fault of seeding would be lost among the runs that share a request.
    pub seeded: short_runs::Bets,
    pub long: long_runs::Bets,
}

/// The steps that change about as many spins as a sweep, as far as past runs tell.
#[derive(Clone, Copy)]
struct Stride {
    steps: usize,
    /// The spins that strides of this length have changed, and that as many sweeps would have.
    changed: usize,
    due: f64,
}

impl Stride {
    fn new(steps: usize) -> Self {
        Self { steps, changed: 0, due: 0.0 }
    }

    fn observe(&mut self, subject: &AuditedModel, starts: &[Vec<Spin>], ends: &[Vec<Spin>]) {
        let spins = starts.iter().zip(ends).flat_map(|(start, end)| start.iter().zip(end));
        self.changed += spins.filter(|(before, after)| before != after).count();
        self.due += starts.len() as f64 * subject.changes_per_sweep;
    }

    /// Only between batches: a length that depended on the run itself would bias its end.
    fn adapt(&mut self, subject: &AuditedModel) {
        let shortfall = self.due / (self.changed + 1) as f64;
        if shortfall >= 2.0 {
            let most = subject.potts.graph().vertices().next_power_of_two().max(USUAL_STRIDE);
            *self = Self::new((self.steps << (shortfall as usize).ilog2()).min(most));
        }
    }
}
