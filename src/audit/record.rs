//! All that is gathered on one model, and how its steps are shared among the kinds of run.

use nalgebra::DMatrix;

use super::client::{Client, Tested};
use super::long_runs::{Bets, LongRuns, Schedule};
use super::stationarity::{Pool, Series};
use super::stillness::keep_still;
use super::subject::{AuditedModel, Tally};
use super::transitions::Transitions;
use crate::model::Spin;
use crate::stats::Alpha;

/// The lengths of short runs from μ, each with its part of their steps.
const LENGTHS: [(usize, f64); 3] = [(1, 0.76), (2, 0.12), (8, 0.12)];
/// The part of a small model's steps that start from uniform states.
const EXPLORED: f64 = 0.2;
/// The part of a large model's steps that go to long runs, on a graph and on a lattice. Where exact samples are
/// rationed, they also get what the short runs leave.
const LONG: (f64, f64) = (0.2, 0.75);
/// The costly samples that a model gets: at least the first, and at most the second times the root of its steps.
const STARTS: (f64, f64) = (48.0, 8.0);
/// Long runs wait until this many can be made together, each with this many readings.
const FEWEST_LONG: usize = 16;
/// The steps between readings: the least, those for a sampler that has not been measured, and the most.
const STRIDES: (usize, usize, usize) = (4, 8, 256);
/// A sampler moves whole clusters if one step renews this part of the magnetisation. At a critical point those are the
/// samplers that show the flaws of a generator, so by default they run this many times as long there.
const CLUSTERS: (f64, usize) = (0.5, 4);

/// The steps that a model should have had by the end of a round.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub batched: f64,
    /// Those that have a request each.
    pub alone: f64,
    /// The part of the whole budget that this is.
    pub part: f64,
    /// Whether a step of a long run may count for less than one.
    pub is_elastic: bool,
}

/// The bets of all models together, which see an error too small for any one.
#[derive(Default)]
pub(super) struct Pools {
    /// The runs in batches, and those alone: a fault of seeding would be lost among the former.
    pub short: [Pool; 2],
    pub long: Bets,
}

pub(super) struct Record<'a> {
    pub subject: &'a AuditedModel,
    /// Each with its part of the steps. The first has single steps, in batches.
    series: Vec<(Series<'a>, f64)>,
    pub long: Option<LongRuns<'a>>,
    /// The steps that the long runs have counted as.
    long_steps: usize,
    /// Single steps from μ.
    pub balance: Transitions<'a>,
    /// Runs of one step and of two, from any start.
    pub moves: [Transitions<'a>; 2],
    explored: usize,
    /// The free vertices that no short run has changed.
    pub still: Vec<usize>,
    /// The kernel that is required, if any.
    pub kernel: Option<DMatrix<f64>>,
    takes_starts: bool,
}

impl<'a> Record<'a> {
    /// `alpha` is the false-alarm rate of the long runs.
    pub fn new(subject: &'a AuditedModel, takes_starts: bool, alpha: Alpha) -> Self {
        let long = LongRuns::new(subject, alpha);
        let rest = match (&long, subject.model.lattice()) {
            (Some(_), Some(_)) if takes_starts => 1.0 - LONG.1,
            (Some(_), _) => 1.0 - LONG.0,
            _ if subject.is_small() && takes_starts => 1.0 - EXPLORED,
            _ => 1.0,
        };
        let lengths = if takes_starts { &LENGTHS[..] } else { &[(1, 1.0)] };
        let batched = lengths.iter().map(|&(steps, part)| (Series::new(subject, steps, false), part * rest));
        Self {
            subject,
            series: batched.chain([(Series::new(subject, 1, true), 1.0)]).collect(),
            long,
            long_steps: 0,
            balance: Transitions::new(subject, 1),
            moves: [1, 2].map(|steps| Transitions::new(subject, steps)),
            explored: 0,
            still: subject.potts.graph().free().to_vec(),
            kernel: None,
            takes_starts,
        }
    }

    pub fn series(&self) -> impl Iterator<Item = &Series<'a>> {
        self.series.iter().map(|(series, _)| series)
    }

    /// The runs from μ so far.
    pub fn runs(&self) -> usize {
        self.series().map(|series| series.runs).chain(self.long.as_ref().map(|long| long.runs)).sum()
    }

    /// The part of a tally's variance that one step renews. Each series may have had only a run or two, which can
    /// change little by chance, and longer runs can only understate it. So the largest estimate is taken.
    fn renewal(&self, tally: Tally) -> Option<f64> {
        self.series().filter_map(|series| Some(series.renewal(tally)? / series.steps as f64)).reduce(f64::max)
    }

    /// Brings the steps spent on this model up to its `share`.
    pub fn gather(&mut self, client: &mut Client, share: Share, pools: &mut Pools) -> Tested {
        let subject = self.subject;
        // The least bias that long runs can show falls as the root of their steps, and the starts that they need to
        // show it grow as its inverse. Costly samples get no more than that, nor over half the sampler's own time.
        let starts = subject.price().map_or(f64::INFINITY, |price| {
            let starts = (share.batched / (2.0 * price)).min(STARTS.1 * share.batched.sqrt());
            starts.max(STARTS.0 * share.part.min(1.0))
        });
        let ration = starts / self.series.len() as f64;
        let wanted = |(series, part): &(Series, f64)| {
            let steps = part * if series.alone { share.alone } else { share.batched };
            (steps / series.steps as f64).min(ration) as usize
        };
        let wanted: Vec<_> = self.series.iter().map(wanted).collect();
        let batched = self.series().zip(&wanted).filter(|(series, _)| !series.alone);
        let short: usize = batched.map(|(series, &runs)| series.steps * runs.max(series.runs)).sum();
        // The long runs are planned first, since they share their starts with the short ones.
        let long = self.plan((share.batched as usize).saturating_sub(short), starts as usize, share);

        let mut spare = Vec::new();
        for ((series, _), runs) in self.series.iter_mut().zip(wanted) {
            let (steps, alone, pool) =
                (series.steps, series.alone, &mut pools.short[usize::from(series.alone)]);
            series.extend(client, runs.saturating_sub(series.runs), pool, |starts, ends| {
                let counted = self.moves.iter_mut().chain([&mut self.balance]);
                let counted = counted.filter(|moves| moves.steps == steps && !alone);
                counted.for_each(|moves| moves.observe(starts, ends));
                keep_still(&mut self.still, starts, ends);
                if self.takes_starts && subject.price().is_some() {
                    keep(&mut spare, starts, long.map_or(0, |(runs, _)| runs));
                }
            })?;
        }
        if let Some((long_runs, long)) = self.long.as_mut().zip(long) {
            long_runs.extend(client, long, &mut spare, &mut pools.long)?;
        }
        if subject.is_small() && self.takes_starts {
            let runs = ((share.batched * EXPLORED) as usize).saturating_sub(self.explored);
            self.moves[0].explore(client, runs)?;
            self.explored += runs;
        }
        Ok(())
    }

    /// Where exact starts are rationed, a few tiny steps from each show next to nothing. This adds short runs that
    /// renew half of the energy.
    pub fn add_fuller_runs(&mut self, client: &mut Client, pools: &mut Pools) -> Tested {
        let (subject, renewal) = (self.subject, self.renewal(Tally::Energy));
        let steps = renewal.map_or(0, |renewal| (0.5 / renewal) as usize).min(subject.size());
        if subject.price().is_some() && steps > STRIDES.1 {
            let mut series = Series::new(subject, steps, false);
            series.extend(client, STARTS.0 as usize, &mut pools.short[0], |_, _| {})?;
            self.series.push((series, 0.0));
        }
        Ok(())
    }

    /// The long runs that bring their steps up to `steps`, and their number up to at most `starts`.
    fn plan(&mut self, steps: usize, starts: usize, share: Share) -> Option<(usize, Schedule)> {
        let (steps, starts) =
            (steps.saturating_sub(self.long_steps), starts.saturating_sub(self.long.as_ref()?.runs));
        if !self.takes_starts {
            self.long_steps += steps;
            return Some((steps, Schedule { readings: 1, stride: 1 }));
        }
        // Readings are far enough apart for the energy to be renewed, as far as the steps allow.
        let renewed = self.renewal(Tally::Energy).map_or(STRIDES.1, |renewal| (2.0 / renewal) as usize);
        let stride = renewed.clamp(STRIDES.0, STRIDES.2).next_power_of_two();
        let is_sensitive = self.long.as_ref()?.is_critical() && self.renewal(Tally::Zeros) > Some(CLUSTERS.0);
        let (stride, stretch) = match is_sensitive {
            // Such a flaw ties each step to the last, and a reading cuts that tie: another run's steps come between.
            true => (stride.max(STRIDES.1), CLUSTERS.1),
            // A reading never counts as more steps than for a sampler of sweeps.
            false => (stride, (stride / STRIDES.1).max(1)),
        };
        let stretch = if share.is_elastic { stretch } else { 1 };
        let stride = stride.min(steps * stretch / (4 * FEWEST_LONG)).max(1);
        let readings = steps * stretch / stride;
        let runs = (readings / FEWEST_LONG).max(readings.min(FEWEST_LONG)).min(starts);
        let is_due = runs.min(readings / FEWEST_LONG) >= FEWEST_LONG || share.part >= 1.0 && runs > 0;
        let schedule = is_due.then(|| Schedule { readings: readings / runs, stride })?;
        self.long_steps += (runs * schedule.steps()).div_ceil(stretch);
        Some((runs, schedule))
    }

    /// Whether the sampler keeps this model's law through about `steps` steps, as a test of its own.
    pub fn examine(client: &mut Client, subject: &AuditedModel, steps: usize, alpha: Alpha) -> Tested {
        let parts = [1.0 / 16.0, 0.25, 1.0];
        let mut record = Record::new(subject, client.form.burn_in.is_none(), alpha.split(2));
        let alpha = alpha.split(2 * parts.len() * LENGTHS.len());
        parts.into_iter().try_for_each(|part| {
            let share = Share { batched: part * steps as f64, alone: 0.0, part, is_elastic: false };
            record.gather(client, share, &mut Pools::default())?;
            record.series().try_for_each(|series| series.test(alpha))
        })
    }
}

/// Adds `starts` to `spare`, until it has `most`.
fn keep(spare: &mut Vec<Vec<Spin>>, starts: &[Vec<Spin>], most: usize) {
    spare.extend(starts.iter().take(most.saturating_sub(spare.len())).cloned());
}
