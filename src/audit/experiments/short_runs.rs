//! Whether runs that start from the Gibbs law end in it.
//!
//! Where states are few their visits are counted. On every model, bets are placed on the change of a few
//! statistics over a run, whose mean is 0 for any right sampler, reversible or not.

use super::{Batch, Experiment, FEWEST_RUNS, Pools, Stride, USUAL_STRIDE};
use crate::audit::Test;
use crate::audit::client::{Client, Fault, Tested, chance, count, share};
use crate::audit::subject::{AuditedModel, Tally};
use crate::model::Spin;
use crate::stats::betting::Wealth;
use crate::stats::{Alpha, Bet, multinomial};

const UNEVEN: &str = "the model favours no spin, but the sampler does: look for a bias such as `byte % q`";
const STUCK: &str =
    "the model favours no spin, but the samples do: are the runs too short to leave one phase?";
const SEEDING: &str = "runs fail when each has a request of its own: the first draws after seeding are poor";

/// A whole number read off a state.
#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    Energy,
    AgreeingWithPins,
    Zeros,
    Sum,
    Commonest,
}

use Statistic::{AgreeingWithPins, Commonest, Energy, Sum, Zeros};

const STATISTICS: [Statistic; 5] = [Energy, AgreeingWithPins, Zeros, Sum, Commonest];

impl Statistic {
    fn name(self, subject: &AuditedModel) -> String {
        match self {
            Energy => subject.name(Tally::Energy),
            AgreeingWithPins => "the number of agreeing edges at pinned vertices".into(),
            Zeros => subject.name(Tally::Zeros),
            Sum if subject.model.is_ising() => "the number of vertices with spin 1".into(),
            Sum => "the sum of the spins".into(),
            Commonest => "the number of vertices with the commonest spin".into(),
        }
    }

    fn of(
        self,
        subject: &AuditedModel,
        spins: &[Spin],
        pin_edges: &[[usize; 2]],
        tally: &mut [usize],
    ) -> isize {
        match self {
            Energy => subject.count(Tally::Energy, spins),
            AgreeingWithPins => pin_edges.iter().map(|&[a, b]| isize::from(spins[a] == spins[b])).sum(),
            Zeros => subject.count(Tally::Zeros, spins),
            Sum => spins.iter().sum::<usize>().cast_signed(),
            Commonest => {
                spins.iter().for_each(|&spin| tally[spin] += 1);
                spins.iter().map(|&spin| std::mem::take(&mut tally[spin])).max().unwrap_or(0).cast_signed()
            }
        }
    }

    /// The range to which it is cut. Any function of the state keeps its mean, and on a large model a narrow
    /// range allows far higher stakes.
    fn window(self, subject: &AuditedModel) -> [isize; 2] {
        let moments = match self {
            Energy => subject.moments(Tally::Energy),
            Zeros => subject.moments(Tally::Zeros),
            _ => return [0, isize::MAX],
        };
        let reach = 4.0 * moments.variance.sqrt() + 8.0;
        [moments.mean - reach, moments.mean + reach].map(|end| end.round() as isize)
    }

    /// The most that it can change, and the unit in which models are pooled. In units of 1/β, a relative
    /// error ε in β gives the energy a [drift](Wealth::drift) of ε/2 on every model. Spins count for
    /// less in a cold model, whose large clusters add noise.
    fn bound_and_unit(self, subject: &AuditedModel, pin_edges: usize) -> (usize, f64) {
        let (q, free) = (subject.potts.q(), subject.potts.graph().free().len());
        let strongest = subject.strengths.edges.iter().fold(0.0, |most, strength| strength.abs().max(most));
        let w = (-strongest).exp();
        match self {
            Energy => (subject.energy_range(), subject.unit),
            AgreeingWithPins => (pin_edges, strongest),
            Zeros | Commonest => (free, w),
            Sum => (free * (q - 1), w / q as f64),
        }
    }
}

/// The bets on each statistic, of one experiment or of all together.
#[derive(Default)]
pub(in crate::audit) struct Bets {
    wealth: [Wealth; STATISTICS.len()],
    pub runs: usize,
    /// The free spins in all those runs.
    pub spins: usize,
}

impl Bets {
    pub fn standing(&self) -> Vec<Bet> {
        self.wealth.iter().map(Wealth::standing).collect()
    }

    /// The relative error in β that pooled bets, at this rate, catch 99 times in 100, to first order.
    pub fn beta_sensitivity(&self, alpha: Alpha) -> f64 {
        2.0 * self.wealth[Energy as usize].detectable_drift(alpha.split(STATISTICS.len()))
    }
}

/// Runs of one length on one model.
pub(in crate::audit) struct ShortRuns<'a> {
    subject: &'a AuditedModel,
    stride: Stride,
    /// Whether each run has a request, and so a seed, to itself.
    is_seeded: bool,
    takes_starts: bool,
    visits: Vec<usize>,
    bets: Bets,
    /// The sum of the changes in each statistic, uncut.
    changes: [f64; STATISTICS.len()],
}

impl<'a> ShortRuns<'a> {
    pub fn new(subject: &'a AuditedModel, steps: usize, takes_starts: bool) -> Self {
        let (stride, visits, (bets, changes)) =
            (Stride::new(steps), vec![0; subject.law.len()], Default::default());
        Self { subject, stride, is_seeded: false, takes_starts, visits, bets, changes }
    }

    /// Single steps that have a request each.
    pub fn seeded(subject: &'a AuditedModel, takes_starts: bool) -> Self {
        Self { is_seeded: true, ..Self::new(subject, 1, takes_starts) }
    }

    fn observe(&mut self, starts: &[Vec<Spin>], ends: &[Vec<Spin>], pool: &mut Bets) {
        let (model, graph) = (&self.subject.potts, self.subject.potts.graph());
        for bets in [&mut self.bets, pool] {
            bets.runs += ends.len();
            bets.spins += ends.len() * graph.free().len();
        }
        if !self.visits.is_empty() {
            ends.iter().for_each(|end| self.visits[model.index(end)] += 1);
        }
        let at_pin = |ends: &[usize; 2]| ends.iter().any(|&u| graph.pin(u).is_some());
        let pin_edges: Vec<_> = graph.edges().iter().copied().filter(at_pin).collect();
        let mut tally = vec![0; model.q()];
        for (i, statistic) in STATISTICS.into_iter().enumerate() {
            let mut of = |spins| statistic.of(self.subject, spins, &pin_edges, &mut tally);
            let ([low, high], mut changes) = (statistic.window(self.subject), Vec::new());
            for (start, end) in starts.iter().zip(ends) {
                let (before, after) = (of(start), of(end));
                self.changes[i] += (after - before) as f64;
                changes.push(after.clamp(low, high) - before.clamp(low, high));
            }
            changes.retain(|&change| change != 0);
            changes.sort_unstable();
            let (bound, unit) = statistic.bound_and_unit(self.subject, pin_edges.len());
            let bound = bound.min(high.abs_diff(low));
            for equal in changes.chunk_by(isize::eq) {
                self.bets.wealth[i].settle(equal[0] as f64, equal.len(), bound as f64);
                pool.wealth[i].settle(unit * equal[0] as f64, equal.len(), unit * bound as f64);
            }
        }
    }

    /// What a right sampler does, and what this one did, if the bet on `statistic` has won, or else that on the visits.
    fn words(&self, statistic: Option<Statistic>) -> (String, String) {
        let (subject, runs) = (self.subject, self.bets.runs);
        let Some(statistic) = statistic else {
            let state = multinomial::worst_cell(&self.visits, &subject.law);
            let expected =
                format!("state {} has probability {}", subject.show(state), chance(subject.law[state]));
            return (expected, format!("it came in {}", share(self.visits[state], runs)));
        };
        let (name, change) = (statistic.name(subject), self.changes[statistic as usize] / runs as f64);
        let change = if statistic == Energy { subject.energy_change(change) } else { change };
        match self.takes_starts {
            true => (
                format!("{name} keeps its mean"),
                format!("it changed by {change:+.4} on average in {runs} runs"),
            ),
            false => (
                format!("{name} has the mean that it has in exact samples"),
                format!("it differed by {change:+.4} on average in {runs} pairs"),
            ),
        }
    }
}

impl Experiment for ShortRuns<'_> {
    fn batch(&self, client: &Client) -> Option<Batch> {
        let (runs, steps, price) = (self.bets.runs, self.stride.steps, client.price(self.subject));
        // Seeds that follow each other would show a weakness of seeding that random ones do not.
        let requests = (runs / 4).max(1).min(client.seeds.scattered(client.form.runs.unwrap_or(1)));
        match self.is_seeded {
            // So many requests of one run each cost what one run of so many steps does.
            true => (requests > 0).then_some(Batch { runs: 1, steps: requests, price: price * requests }),
            false => Some(Batch { runs: client.doubling(self.subject, runs, steps), steps, price }),
        }
    }

    fn run(&mut self, client: &mut Client, batch: Batch, pools: &mut Pools) -> Tested {
        let (subject, steps) = (self.subject, self.stride.steps);
        let (starts, mut ends) = (client.draw(subject, batch.runs * batch.steps / steps), Vec::new());
        for request in starts.chunks(batch.runs) {
            ends.append(&mut client.ask(subject, steps, request)?);
        }
        self.observe(&starts, &ends, if self.is_seeded { &mut pools.seeded } else { &mut pools.short });
        if steps >= USUAL_STRIDE {
            self.stride.observe(subject, &starts, &ends);
            self.stride.adapt(subject);
        }
        Ok(())
    }

    fn bets(&self) -> Vec<Bet> {
        let visits =
            (!self.visits.is_empty()).then(|| multinomial::standing(&self.visits, &self.subject.law));
        self.bets.standing().into_iter().chain(visits).collect()
    }

    fn fault(&self, bet: usize) -> Fault {
        let (subject, steps, statistic) = (self.subject, self.stride.steps, STATISTICS.get(bet).copied());
        let (mut expected, seen) = self.words(statistic);
        if self.takes_starts {
            expected = format!("{} after a sample of the Gibbs law, {expected}", count(steps));
        }
        let fault = Fault::new(Test::Stationarity, subject, steps, expected, seen);
        match statistic {
            _ if self.is_seeded => Fault { is_seeded: true, ..fault.hinting(Some(SEEDING)) },
            Some(Zeros | Sum) if !subject.model.has_pins() && !subject.potts.has_fields() => {
                fault.hinting(Some(if self.takes_starts { UNEVEN } else { STUCK }))
            }
            _ => fault,
        }
    }

    fn need(&self) -> f64 {
        if self.bets.runs < FEWEST_RUNS {
            f64::INFINITY
        } else {
            self.stride.steps.div_ceil(USUAL_STRIDE) as f64
        }
    }
}
