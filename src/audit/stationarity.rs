//! Whether runs that start from the Gibbs law end in it.
//!
//! Where states are few their visits are counted. On every model, bets are placed on the change of a few
//! statistics over a run, whose mean is 0 for any right sampler, reversible or not.

use super::Test;
use super::client::{Client, Fault, Tested, chance, count, share};
use super::subject::{AuditedModel, Tally};
use crate::model::Spin;
use crate::stats::betting::Wealth;
use crate::stats::{Alpha, least, multinomial};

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

/// The bets of all models together.
#[derive(Default)]
pub(super) struct Pool([Wealth; STATISTICS.len()]);

impl Pool {
    /// Blames the series that gave the most evidence.
    pub fn test<'a>(&self, series: impl Iterator<Item = &'a Series<'a>>, alpha: Alpha) -> Tested {
        let rejected =
            self.0.iter().position(|wealth| alpha.split(STATISTICS.len()).rejects(wealth.ln_tail()));
        let Some(i) = rejected else { return Ok(()) };
        least(series.map(|series| (series, series.bets[i].ln_tail()))).map_or(Ok(()), |(series, _)| {
            let mut fault = series.drifted(i, 2.0 * self.0[i].drift());
            fault.seen += ", and the evidence is that of all runs together";
            Err(fault.into())
        })
    }

    /// The relative error in β that [`test`](Self::test) catches 99 times in 100, to first order.
    pub fn beta_sensitivity(&self, alpha: Alpha) -> f64 {
        2.0 * self.0[Energy as usize].detectable_drift(alpha.split(STATISTICS.len()))
    }
}

/// Runs of one length on one model.
pub(super) struct Series<'a> {
    subject: &'a AuditedModel,
    pub steps: usize,
    /// Whether each run has a request, and so a seed, to itself.
    pub alone: bool,
    pub runs: usize,
    takes_starts: bool,
    visits: Vec<usize>,
    bets: [Wealth; STATISTICS.len()],
    /// The sum of the changes in each statistic, uncut, and of their squares.
    changes: [[f64; 2]; STATISTICS.len()],
}

impl<'a> Series<'a> {
    pub fn new(subject: &'a AuditedModel, steps: usize, alone: bool) -> Self {
        let visits = vec![0; subject.law.len()];
        let (bets, changes) = Default::default();
        Self { subject, steps, alone, runs: 0, takes_starts: true, visits, bets, changes }
    }

    /// Makes `runs` more runs from exact samples, and also hands each batch of starts and ends to `observe`.
    pub fn extend(
        &mut self,
        client: &mut Client,
        runs: usize,
        pool: &mut Pool,
        mut observe: impl FnMut(&[Vec<Spin>], &[Vec<Spin>]),
    ) -> Tested {
        let (subject, capacity) = (self.subject, client.capacity(&self.subject.potts, self.steps));
        self.takes_starts = client.form.burn_in.is_none();
        for done in (0..runs).step_by(capacity) {
            let starts = client.draw(subject, capacity.min(runs - done));
            let mut ends = Vec::with_capacity(starts.len());
            for request in starts.chunks(if self.alone { 1 } else { capacity }) {
                ends.append(&mut client.ask(subject, self.steps, request)?);
            }
            self.observe(&starts, &ends, pool);
            observe(&starts, &ends);
        }
        Ok(())
    }

    /// The part of a tally's variance that a run renews, once some run has changed it.
    pub fn renewal(&self, tally: Tally) -> Option<f64> {
        let variance = self.subject.moments(tally).variance;
        let squares = self.changes[if tally == Tally::Zeros { Zeros } else { Energy } as usize][1];
        (squares > 0.0 && variance > 0.0).then(|| squares / self.runs as f64 / (2.0 * variance))
    }

    /// The largest departure seen, roughly in standard errors. It is no evidence.
    pub fn score(&self) -> f64 {
        let law = &self.subject.law;
        let visits = if law.is_empty() { 0.0 } else { -2.0 * multinomial::ln_tail(&self.visits, law) };
        // A p-value is about e^(−z²/2)/z.
        let drifts = self.changes.iter().map(|[sum, squares]| sum * sum / squares.max(1.0));
        drifts.fold(visits + 2.0, f64::max).sqrt()
    }

    fn observe(&mut self, starts: &[Vec<Spin>], ends: &[Vec<Spin>], pool: &mut Pool) {
        let (model, graph) = (&self.subject.potts, self.subject.potts.graph());
        self.runs += ends.len();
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
                self.changes[i][0] += (after - before) as f64;
                self.changes[i][1] += ((after - before) as f64).powi(2);
                changes.push(after.clamp(low, high) - before.clamp(low, high));
            }
            changes.retain(|&change| change != 0);
            changes.sort_unstable();
            let (bound, unit) = statistic.bound_and_unit(self.subject, pin_edges.len());
            let bound = bound.min(high.abs_diff(low));
            for equal in changes.chunk_by(isize::eq) {
                self.bets[i].settle(equal[0] as f64, equal.len(), bound as f64);
                pool.0[i].settle(unit * equal[0] as f64, equal.len(), unit * bound as f64);
            }
        }
    }

    /// `alpha` covers one look at the data.
    pub fn test(&self, alpha: Alpha) -> Tested {
        let (alpha, law) = (alpha.split(STATISTICS.len() + 1), &self.subject.law);
        if !law.is_empty() && alpha.rejects(multinomial::ln_tail(&self.visits, law)) {
            let (state, _) = multinomial::worst_cell(&self.visits, law);
            let expected =
                format!("state {} has probability {}", self.subject.show(state), chance(law[state]));
            let seen = format!("it came in {}", share(self.visits[state], self.runs));
            return Err(self.fault(&expected, seen).into());
        }
        let rejected = self.bets.iter().position(|wealth| alpha.rejects(wealth.ln_tail()));
        rejected
            .map_or(Ok(()), |i| Err(self.drifted(i, 2.0 * self.bets[i].drift() / self.subject.unit).into()))
    }

    /// `error` is the relative error in β that would explain a drift of the energy.
    fn drifted(&self, i: usize, error: f64) -> Fault {
        let (subject, statistic, runs) = (self.subject, STATISTICS[i], self.runs);
        let change = self.changes[i][0] / runs as f64;
        let change = if statistic == Energy { subject.energy_change(change) } else { change };
        let name = statistic.name(subject);
        let fault = match self.takes_starts {
            true => self.fault(
                &format!("{name} keeps its mean"),
                format!("it changed by {change:+.4} on average in {runs} runs"),
            ),
            false => self.fault(
                &format!("{name} has the mean that it has in exact samples"),
                format!("it differed by {change:+.4} on average in {runs} pairs"),
            ),
        };
        match statistic {
            _ if self.alone => fault,
            Energy => Fault { beta_error: Some(error), ..fault },
            Zeros | Sum if !subject.model.has_pins() && !subject.potts.has_fields() => {
                fault.hinting(Some(if self.takes_starts { UNEVEN } else { STUCK }))
            }
            _ => fault,
        }
    }

    fn fault(&self, expected: &str, seen: String) -> Fault {
        let expected = match self.takes_starts {
            true => format!("{} after a sample of the Gibbs law, {expected}", count(self.steps)),
            false => expected.into(),
        };
        let fault = Fault::new(Test::Stationarity, self.subject, self.steps, expected, seen);
        Fault { is_alone: self.alone, ..fault.hinting(self.alone.then_some(SEEDING)) }
    }
}
