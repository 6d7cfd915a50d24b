//! Whether runs that start from the Gibbs law end in it.
//!
//! Where states are few their visits are counted. On every model, bets are placed on the change of a few
//! statistics over a run, whose mean is 0 for any right sampler, reversible or not.

use super::Test;
use super::client::{Fault, Tested, chance, count, share};
use super::subject::{Subject, Tally};
use crate::model::{Potts, Spin};
use crate::stats::betting::Wealth;
use crate::stats::{Alpha, least, multinomial};

const UNEVEN: &str = "the model favours no spin, but the sampler does: look for a bias such as `byte % q`";
const SEEDING: &str = "runs fail when each has a request of its own: the first draws after seeding are poor";

/// A whole number read off a state.
#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    Agreeing,
    AgreeingWithPins,
    Zeros,
    Sum,
    Commonest,
}

use Statistic::{Agreeing, AgreeingWithPins, Commonest, Sum, Zeros};

const STATISTICS: [Statistic; 5] = [Agreeing, AgreeingWithPins, Zeros, Sum, Commonest];

impl Statistic {
    fn name(self) -> &'static str {
        match self {
            Agreeing => Tally::Agreeing.name(),
            AgreeingWithPins => "the number of agreeing edges at pinned vertices",
            Zeros => Tally::Zeros.name(),
            Sum => "the sum of the spins",
            Commonest => "the number of vertices with the commonest spin",
        }
    }

    fn of(self, model: &Potts, spins: &[Spin], pin_edges: &[[usize; 2]], tally: &mut [usize]) -> usize {
        match self {
            Agreeing => Tally::Agreeing.of(model, spins),
            AgreeingWithPins => pin_edges.iter().filter(|&&[a, b]| spins[a] == spins[b]).count(),
            Zeros => Tally::Zeros.of(model, spins),
            Sum => spins.iter().sum(),
            Commonest => {
                spins.iter().for_each(|&spin| tally[spin] += 1);
                spins.iter().map(|&spin| std::mem::take(&mut tally[spin])).max().unwrap_or(0)
            }
        }
    }

    /// The range to which it is cut. Any function of the state keeps its mean, and on a large model a narrow
    /// range allows far higher stakes.
    fn window(self, subject: &Subject) -> [isize; 2] {
        let moments = match self {
            Agreeing => subject.moments(Tally::Agreeing),
            Zeros => subject.moments(Tally::Zeros),
            _ => return [0, isize::MAX],
        };
        let reach = 4.0 * moments.variance.sqrt() + 8.0;
        [moments.mean - reach, moments.mean + reach].map(|end| end.round() as isize)
    }

    /// The most that it can change, and the unit in which models are pooled. In units of β, a relative
    /// error ε in β gives the agreeing edges a [drift](Wealth::drift) of ε/2 on every model. Spins count for
    /// less in a cold model, whose large clusters add noise.
    fn bound_and_unit(self, model: &Potts, pin_edges: usize) -> (usize, f64) {
        let (free, beta, w) = (model.graph().free().len(), model.coupling().beta(), model.coupling().w());
        match self {
            Agreeing => (model.graph().edges().len(), beta),
            AgreeingWithPins => (pin_edges, beta),
            Zeros | Commonest => (free, w),
            Sum => (free * (model.q() - 1), w / model.q() as f64),
        }
    }
}

/// The bets of all models together, which see an error too small for any one.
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
        2.0 * self.0[Agreeing as usize].detectable_drift(alpha.split(STATISTICS.len()))
    }
}

/// Runs of one length on one model.
pub(super) struct Series<'a> {
    subject: &'a Subject,
    pub steps: usize,
    /// Whether each run has a request, and so a seed, to itself.
    pub alone: bool,
    pub runs: usize,
    visits: Vec<usize>,
    bets: [Wealth; STATISTICS.len()],
    /// The sum of the changes in each statistic, uncut, and of their squares.
    changes: [[f64; 2]; STATISTICS.len()],
}

impl<'a> Series<'a> {
    pub fn new(subject: &'a Subject, steps: usize, alone: bool) -> Self {
        let visits = vec![0; subject.law.len()];
        Self { subject, steps, alone, runs: 0, visits, bets: Default::default(), changes: Default::default() }
    }

    /// Takes in runs whose starts were independent samples of μ.
    pub fn observe(&mut self, starts: &[Vec<Spin>], ends: &[Vec<Spin>], pool: &mut Pool) {
        let (model, graph) = (&self.subject.potts, self.subject.potts.graph());
        self.runs += ends.len();
        if !self.visits.is_empty() {
            ends.iter().for_each(|end| self.visits[model.index(end)] += 1);
        }
        let at_pin = |ends: &[usize; 2]| ends.iter().any(|&u| graph.pin(u).is_some());
        let pin_edges: Vec<_> = graph.edges().iter().copied().filter(at_pin).collect();
        let mut tally = vec![0; model.q()];
        for (i, statistic) in STATISTICS.into_iter().enumerate() {
            let mut of = |spins| statistic.of(model, spins, &pin_edges, &mut tally).cast_signed();
            let ([low, high], mut changes) = (statistic.window(self.subject), Vec::new());
            for (start, end) in starts.iter().zip(ends) {
                let (before, after) = (of(start), of(end));
                self.changes[i][0] += (after - before) as f64;
                self.changes[i][1] += ((after - before) as f64).powi(2);
                changes.push(after.clamp(low, high) - before.clamp(low, high));
            }
            changes.retain(|&change| change != 0);
            changes.sort_unstable();
            let (bound, unit) = statistic.bound_and_unit(model, pin_edges.len());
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
        let beta = self.subject.potts.coupling().beta();
        rejected.map_or(Ok(()), |i| Err(self.drifted(i, 2.0 * self.bets[i].drift() / beta).into()))
    }

    /// `error` is the relative error in β that would explain the drift of a count of edges.
    fn drifted(&self, i: usize, error: f64) -> Fault {
        let [change, square] = self.changes[i].map(|sum| sum / self.runs as f64);
        let seen = format!("it changed by {change:+.4} on average in {} runs", self.runs);
        let fault = self.fault(&format!("{} keeps its mean", STATISTICS[i].name()), seen);
        match STATISTICS[i] {
            _ if self.alone => fault,
            // The estimate is of first order, so the drift must be small beside the noise.
            Agreeing if error.abs() < 0.25 && change * change < 0.25 * square => {
                let (size, way) = (100.0 * error.abs(), if error > 0.0 { "high" } else { "low" });
                let hint = format!("the edges drift as if β were about {size:.1}% too {way}");
                Fault { beta_error: Some(error), ..fault.hinting(Some(hint)) }
            }
            Zeros | Sum if !self.subject.model.has_pins() => fault.hinting(Some(UNEVEN)),
            _ => fault,
        }
    }

    fn fault(&self, expected: &str, seen: String) -> Fault {
        let expected = format!("{} after a sample of the Gibbs law, {expected}", count(self.steps));
        let fault = Fault::new(Test::Stationarity, self.subject, self.steps, expected, seen);
        fault.hinting(self.alone.then_some(SEEDING))
    }
}
