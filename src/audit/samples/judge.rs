//! From the record of the rows to a verdict.

use super::fit::Curve;
use super::plan::{Direction, Probe, Scheme};
use super::record::Record;
use super::scores::column;
use super::wording::{self, Fit, Scored};
use super::{SampleAudit, SampleFinding, SampleReport, SampleTest, Validity, phase, rows};
use crate::Evidence;
use crate::audit::Verdict;
use crate::stats::series::{Batches, Series};
use crate::stats::{Alpha, bennett, least, student_95};

/// A batch lasts this many times the run's memory, and a test by batch means needs this many batches.
const BATCH: f64 = 5.0;
const FEWEST_BATCHES: usize = 8;
/// After this many times its memory, a run has surely moved on.
const LONG: f64 = 64.0;
/// A run that has redrawn its spins fewer times than this may not have left its start.
const FEWEST_REDRAWS: f64 = 4.0;
/// A run whose energy is the same in this many rows is not on its way anywhere.
const FROZEN: usize = 256;
/// A pass must be able to catch this relative error in β, or, when β is near 0, this change in the log weight of an edge.
const GROSS: [f64; 2] = [0.5, 0.1];
/// The standard normal's 99% point.
const NORMAL_99: f64 = 2.3264;

/// A sum of scores, with all that its test needs.
struct Score {
    subject: Scored,
    sum: f64,
    /// The sum of the conditional variances.
    variance: f64,
    /// No term is larger.
    bound: f64,
    /// The terms fall into this many groups, each of independent terms.
    groups: f64,
    /// For a run with enough batches: by how much its correlations raise the variance, and the batches.
    run: Option<(f64, Batches)>,
}

impl Score {
    /// The lesser of two p-values. The first holds at any sample size. The second, for a run, needs both Student's test
    /// and Bennett's bound at the raised variance: the one allows for correlation, and the other for rare events.
    fn ln_tail(&self, sum: f64) -> f64 {
        let bound = |groups| bennett::ln_tail(sum, self.variance, self.bound, groups);
        let Some((inflation, batches)) = self.run else { return bound(self.groups) };
        let by_batches = match bound(inflation) {
            0.0 => 0.0,
            ln_p => ln_p.max(batches.ln_tail(sum)),
        };
        least([((), bound(self.groups)), ((), by_batches)]).map_or(0.0, |least| least.1) + 2f64.ln()
    }

    /// The most that correlations are taken to raise the variance by.
    fn inflation(&self) -> f64 {
        self.run.map_or(self.groups, |run| run.0.min(self.groups))
    }

    /// The mean of the sum that would be rejected 99 times in 100, by the normal approximation.
    fn detectable(&self, alpha: Alpha) -> Option<f64> {
        let deviation = (self.inflation() * self.variance).sqrt();
        let sums = std::iter::successors(Some(deviation.max(self.bound)), |sum| Some(sum * 1.02));
        Some(sums.take(1000).find(|&sum| alpha.rejects(self.ln_tail(sum)))? + NORMAL_99 * deviation)
    }
}

/// The rows between two independent draws of an event, if it changed so often. Each draw changes it with a chance of
/// twice its variance, and draws at the rate r make correlations that sum to 2/r − 1.
fn memory_of(variance: f64, changes: f64) -> f64 {
    (4.0 * variance / (changes + 1.0) - 1.0).max(1.0)
}

struct Judge<'a> {
    record: &'a Record<'a>,
    plan: &'a Scheme,
    /// The first row after the burn-in, and the rows from there on.
    start: usize,
    rows: usize,
    /// The rows that count as one independent row, for the local scores of a run. `None` for independent rows.
    memory: Option<f64>,
    /// A fifth each goes to β, to the other sums over many vertices, to the probes, to independence, and to the phase.
    alpha: Alpha,
}

impl Judge<'_> {
    /// `colours` counts the groups of independent terms within a row, and `memory` is this score's own.
    fn score(&self, subject: Scored, series: &Series, variance: f64, colours: usize, memory: f64) -> Score {
        let run = self.memory.and_then(|shared| {
            let memory = memory.max(shared);
            let batches = series.batches((BATCH * memory).max(series.rows as f64 / 256.0), FEWEST_BATCHES)?;
            // The two ends of an edge count it twice.
            let floor = colours.min(2) as f64 * memory;
            Some((floor.max(batches.variance / variance), batches))
        });
        let is_energy =
            matches!(subject, Scored::All(Direction::Beta | Direction::Couplings | Direction::Fields));
        let groups = colours * if self.memory.is_some() { series.rows.max(1) } else { 1 };
        let bound = if is_energy { self.plan.bound } else { 1.0 };
        Score { subject, sum: series.total(), variance, bound, groups: groups as f64, run }
    }

    fn direction(&self, index: usize) -> Score {
        let [scores, variances] = column::score(index).map(|column| self.record.series(column, self.start));
        self.score(
            Scored::All(self.plan.directions[index]),
            &scores,
            variances.total(),
            self.plan.colours,
            1.0,
        )
    }

    fn seam(&self, axis: usize, probes: &[usize]) -> Option<Score> {
        let probes = probes.iter().map(|&index| self.record.probe(index, self.start));
        let [scores, variances, changes] =
            probes.reduce(|[a, b, c], [x, y, z]| [a.plus(x), b.plus(y), c.plus(z)])?;
        let memory = memory_of(variances.total(), changes.total());
        // Each of the two faces has its own colours.
        Some(self.score(Scored::Seam(axis), &scores, variances.total(), 2 * self.plan.colours, memory))
    }

    fn probe(&self, index: usize) -> Score {
        let (probe, [scores, variances, changes]) =
            (self.plan.probes[index], self.record.probe(index, self.start));
        let ends = if matches!(probe, Probe::Pair(..)) { 2 } else { 1 };
        self.score(
            Scored::One(probe),
            &scores,
            variances.total(),
            ends,
            memory_of(variances.total(), changes.total()),
        )
    }

    /// The scores that are rejected, with the one that would gain the most likelihood first. Of the probes, only one.
    fn rejected(&self, beta: Score) -> Vec<Score> {
        let seams = self.plan.seams.iter().filter_map(|(axis, probes)| self.seam(*axis, probes));
        let sums: Vec<_> =
            (1..self.plan.directions.len()).map(|index| self.direction(index)).chain(seams).collect();
        let rejects = |tests| move |score: &Score| self.alpha.split(tests).rejects(score.ln_tail(score.sum));
        let gain = |score: &Score| score.sum * score.sum / score.variance;
        let probes = (0..self.plan.probes.len())
            .map(|index| self.probe(index))
            .filter(rejects(self.plan.probes.len()));
        let (tests, worst) = (sums.len(), probes.max_by(|a, b| gain(a).total_cmp(&gain(b))));
        let mut all: Vec<_> = Some(beta)
            .filter(rejects(1))
            .into_iter()
            .chain(sums.into_iter().filter(rejects(tests)))
            .chain(worst)
            .collect();
        // Among near ties the earlier, which is the plainer, stays ahead.
        let best = all.iter().map(gain).fold(0.0, f64::max);
        all.sort_by_key(|score| gain(score) < 0.9 * best);
        all
    }

    fn dependence(&self) -> Option<SampleFinding> {
        let (rows, alpha) = (&self.record.remembered, self.alpha.split(2));
        // A run may well stay put, or undo a move.
        let gap = self.memory.map_or(1, |memory| (LONG * memory).min(rows.len() as f64) as usize);
        let repeat = rows::repeat(rows, gap, self.plan.colours).filter(|found| alpha.rejects(found.1));
        let lingering =
            || rows::lingering(rows).filter(|found| self.memory.is_none() && alpha.rejects(found.1));
        let repeat = repeat.map(|(rows, _)| wording::repeat(rows));
        repeat.or_else(|| lingering().map(|((count, crossings), _)| wording::lingering(count, crossings)))
    }

    fn fit(&self, beta: &Score, curve: &Curve) -> Option<Fit> {
        let point = curve.solve(beta.sum)?;
        let (variance, degrees) = match (self.memory, beta.run) {
            (Some(memory), Some((_, batches))) => (
                (self.plan.colours.min(2) as f64 * memory * point.variance).max(batches.variance),
                batches.degrees,
            ),
            _ => (beta.groups * point.variance, 1 << 16),
        };
        let reach =
            student_95(degrees) * (variance + self.memory.unwrap_or(1.0) * point.noise).sqrt() / point.slope;
        // So wide an interval means that next to no spin went against its neighbours.
        (reach < 2.0).then(|| Fit { beta: point.beta / self.plan.unit, reach: reach / self.plan.unit })
    }

    /// The error in β for gains, of either sign, that would have been caught 99 times in 100.
    fn sensitivity(&self, beta: &Score, curve: &Curve) -> Option<f64> {
        let error = |sum| Some((curve.solve(sum)?.beta - self.plan.beta()).abs());
        let sum = beta.detectable(self.alpha)?;
        Some(error(sum)?.max(error(-sum)?))
    }
}

/// How a run moves, from the changes between its rows.
struct Motion {
    /// The times that it has redrawn a typical spin or pair.
    redraws: f64,
    memory: f64,
    /// A probe that never changed, and the changes that independent draws would have made.
    stuck: Option<(Probe, f64)>,
}

impl Motion {
    fn of(record: &Record, start: usize, score_time: Option<f64>) -> Self {
        let totals = column::MOTION.map(|columns| columns.map(|column| record.series(column, start).total()));
        let pooled =
            totals.iter().map(|&[variance, changes]| memory_of(variance, changes)).fold(1.0, f64::max);
        let rows = (record.rows - start) as f64;
        let moving = totals.iter().filter(|totals| totals[0] > 0.0);
        let redraws =
            moving.map(|[variance, changes]| rows * (changes + 1.0) / (2.0 * variance)).fold(rows, f64::min);
        // A few slow places among quick ones add a lasting offset to a sum, which no batch shows.
        let (mut weighted, mut stuck) = ([0.0, f64::MIN_POSITIVE], None::<(Probe, f64)>);
        for (index, &probe) in record.plan.probes.iter().enumerate() {
            let [_, variance, changes] = record.probe(index, start).map(|series| series.total());
            weighted = [weighted[0] + variance * memory_of(variance, changes), weighted[1] + variance];
            if changes == 0.0 && 2.0 * variance > stuck.map_or(LONG * pooled, |stuck| stuck.1) {
                stuck = Some((probe, 2.0 * variance));
            }
        }
        Self {
            redraws,
            memory: pooled.max(weighted[0] / weighted[1]).max(2.0 * score_time.unwrap_or(0.0)),
            stuck,
        }
    }
}

pub(super) fn judge(audit: &SampleAudit, record: &Record, mut notes: Vec<String>) -> SampleReport {
    let plan = record.plan;
    let start = if audit.independent { 0 } else { record.series(column::GAIN, 0).burn_in() };
    let [energy_time, spin_time, score_time] = record.times(start);
    let motion = (!audit.independent).then(|| Motion::of(record, start, score_time));
    let memory = motion.as_ref().map(|motion| motion.memory);
    let judge = Judge { record, plan, start, rows: record.rows - start, memory, alpha: audit.alpha.split(5) };
    let (rows, beta) = (judge.rows as f64, judge.direction(0));
    let curve = record.neighbourhoods.curve(plan.beta(), start, rows * plan.graph.free().len() as f64);
    let (fit, sensitivity) = (judge.fit(&beta, &curve), judge.sensitivity(&beta, &curve));

    // While a run relaxes, the score of β sums to about its change of energy times its memory.
    let drift = record.series(column::GAIN, start).drift().abs();
    let spread = (2.0 * beta.variance / rows).sqrt().max(plan.bound);
    let relaxing = memory.filter(|memory| drift > spread * (rows / memory).sqrt().max(4.0));
    let is_still = motion.as_ref().is_some_and(|motion| motion.redraws < FEWEST_REDRAWS);
    let is_frozen = energy_time.is_none() && judge.rows >= FROZEN;
    let rejected = match relaxing {
        _ if is_still && !is_frozen => Vec::new(),
        Some(memory) => {
            let unexplained = (beta.sum.abs() - 2.0 * memory * drift).max(0.0);
            Vec::from_iter(judge.alpha.rejects(beta.ln_tail(unexplained)).then_some(beta))
        }
        None => judge.rejected(beta),
    };
    let of_law =
        rejected.iter().map(|score| wording::score(plan, score.subject, score.sum, score.variance, fit));
    let invalid = record.moved_pin.map(|[row, vertex, spin]| wording::moved_pin(plan, row, vertex, spin));
    // Rows of a colder law repeat themselves too, though they are not all equal.
    let is_colder =
        rejected.first().is_some_and(|it| matches!(it.subject, Scored::All(Direction::Beta)) && it.sum > 0.0)
            && record.remembered.windows(2).any(|pair| pair[0].key != pair[1].key);
    let mut findings = Vec::from_iter(judge.dependence().into_iter().chain(of_law));
    if is_colder {
        findings.sort_by_key(|finding| finding.test == SampleTest::Independence);
    }
    findings.splice(..0, invalid);
    let kept = record.remembered.get(start..).unwrap_or_default();
    let is_settled = findings.is_empty() && relaxing.is_none() && !is_still;
    let compared = is_settled.then(|| phase::compare(plan, kept, audit.independent, judge.alpha)).flatten();
    let is_compared = compared.is_some();
    findings.extend(compared.flatten());
    let symmetry =
        "the rows keep to one of several symmetric phases, so they are right only up to that symmetry";
    notes.extend((findings.is_empty() && phase::breaks_symmetry(plan, kept)).then(|| symmetry.into()));
    wording::settle_causes(plan, &mut findings);

    let has_power = sensitivity.is_some_and(|error| error <= (GROSS[0] * plan.beta()).max(GROSS[1]));
    let ignores_beta =
        plan.edge_gains.iter().all(|&gain| gain == 0.0) && !plan.model.hamiltonian().has_fields();
    let doubts = [
        is_still.then(|| "the run hardly moves; save more sweeps, or further apart, and if it has frozen, see that β is not taken for a temperature".into()),
        relaxing.map(|_| "the energy is still drifting after the burn-in; run for longer".into()),
        motion.and_then(|motion| motion.stuck).map(|(probe, due)| wording::stuck(probe, due)),
        (!has_power && (!ignores_beta || rows < 1000.0))
            .then(|| "too few spins went against their neighbours, or too few rows are independent, to be sure of catching an error of 50% in β".into()),
    ];
    let doubt = doubts.into_iter().flatten().next().filter(|_| findings.is_empty());
    let verdict = Verdict::new(!findings.is_empty(), doubt.as_deref());
    notes.extend(wording::notes(record, audit.independent, rows, [energy_time, spin_time]));
    let subjects = plan.directions.iter().map(|&direction| Scored::All(direction));
    let subjects = subjects.chain(plan.seams.iter().map(|seam| Scored::Seam(seam.0)));
    let mut tests: Vec<_> =
        subjects.chain(plan.probes.iter().map(|&probe| Scored::One(probe))).map(Scored::test).collect();
    tests.extend([SampleTest::Validity, SampleTest::Independence]);
    tests.extend(is_compared.then_some(SampleTest::Phase));
    tests.sort_unstable();
    tests.dedup();
    SampleReport {
        verdict,
        doubt,
        findings,
        alpha: audit.alpha.value(),
        evidence: Evidence::Statistical,
        validity: if audit.independent { Validity::FiniteSample } else { Validity::Asymptotic },
        samples: record.rows,
        burn_in: start,
        vertices: plan.graph.vertices(),
        beta: plan.model.beta(),
        beta_fit: fit.map(|fit| fit.beta),
        beta_interval: fit.map(|fit| [fit.beta - fit.reach, fit.beta + fit.reach]),
        beta_sensitivity: sensitivity
            .map(|error| error / plan.beta())
            .filter(|&error| verdict == Verdict::Pass && error <= GROSS[0]),
        autocorrelation_time: energy_time,
        magnetisation_time: spin_time,
        tests,
        notes,
        cannot_see: if is_compared { wording::RARE_PHASES } else { wording::ALL_PHASES },
    }
}
