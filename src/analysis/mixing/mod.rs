//! Mixing times: exact where the kernel fits, and otherwise every bound that applies.

#[allow(dead_code, reason = "curves are to read the rest")]
mod bound;
mod contraction;
mod free;
mod statistic;

pub(crate) use free::free_tree_bracket;
use rayon::prelude::*;
pub(crate) use statistic::SampledRun;

use super::{as_spin_tree, gap};
use crate::chain::Chain;
use crate::error::{ensure, within_reach};
use crate::exact::{Goal, MixingTime, Powers};
use crate::model::{Boundary, Model};
use crate::numeric::{Interval, Natural, Rational, Weight, Wide};
use crate::random::Seed;
use crate::sampler::coupling_time;
use crate::stats::{Alpha, binomial};
use crate::{Evidence, Result, progress};

/// The least whole number that is at least `bound`, or 0.
fn ceiling(bound: Wide) -> Natural {
    bound.to_rational().ceil().try_into().unwrap_or_default()
}

/// An upper bound on ln(1/μ_min) that needs only the model's size.
fn ln_inverse_least_mass(model: &Model, chain: &Chain) -> Interval {
    let (q, coupling) = (Interval::from(model.q()), model.coupling());
    let (p, w, m) = (coupling.p::<Interval>(), coupling.w::<Interval>(), Interval::from(&model.edges()));
    match chain.moves_edges() {
        // Given all the others, an edge takes either state with at least this chance.
        true => -(p.min(w).min(p.min(q * w) / (p + q * w))).ln() * m,
        false => Interval::from(&model.free_vertices()) * q.ln() - w.ln() * m,
    }
}

/// (1/gap − 1) ln 2 ≤ mixing time ≤ ⌈ln(4/μ_min)/gap⌉, if the gap has rigorous bounds in reach.
pub(crate) fn mixing_from_gap(model: &Model, chain: &Chain) -> Result<Option<MixingTime>> {
    let Some(gap) = gap::rigorous(model, chain)?.and_then(|gap| gap.bounds) else { return Ok(None) };
    // The bounds are written out in full, so a gap below 2^(−100000) gives none.
    if gap.upper().exponent() < -100_000 {
        return Ok(None);
    }
    let (one, ln_2) = (Interval::one(), Interval::whole(2).ln());
    let upper = (ln_inverse_least_mass(model, chain) + ln_2 + ln_2) / Interval::from(gap.lower());
    Ok(Some(MixingTime {
        lower: ceiling(((one / Interval::from(gap.upper()) - one) * ln_2).lower()),
        upper: (upper.is_finite() && upper.upper().exponent() < 200_000).then(|| ceiling(upper.upper())),
        evidence: Evidence::Certified,
    }))
}

/// A time by which the empty and full starts of the heat bath have met with chance 3/4, if one is found
/// within `cap` steps. It is wrong with chance at most `alpha`. `meeting` runs one coupling.
pub(crate) fn coupling_bound(
    meeting: impl Fn(Seed) -> Result<Option<u64>> + Sync,
    seed: Seed,
    alpha: Alpha,
) -> Result<Option<u64>> {
    const RUNS: usize = 128;
    // One run first, so that a coupling that never meets costs only that one.
    if meeting(seed.named("trial"))?.is_none() {
        return Ok(None);
    }
    let run = |index: usize| {
        progress::report(|| format!("coupling the empty and full starts, {RUNS} times"));
        Ok(meeting(seed.child(index as u64))?.unwrap_or(u64::MAX))
    };
    let mut times: Vec<_> = (0..RUNS).into_par_iter().map(run).collect::<Result<_>>()?;
    times.sort_unstable();
    // That many runs would hardly all have met before the true 3/4 quantile.
    let rank = (1..=RUNS).find(|&rank| alpha.rejects(binomial::ln_upper_tail(RUNS, 0.75, rank)));
    Ok(rank.map(|rank| times[rank - 1]).filter(|&time| time < u64::MAX))
}

/// The bounds for SW on the spins of a tree that do not come from its gap.
fn sw_on_tree(tree: &Model, seed: Seed) -> Result<MixingTime> {
    if !tree.has_pins() {
        let theta =
            tree.coupling().p::<Interval>() * (Interval::one() - Interval::one() / Interval::from(tree.q()));
        return Ok(free_tree_bracket(tree, theta));
    }
    let (lower, evidence) = statistic::lower_bound(tree, seed)?;
    Ok(MixingTime { lower: lower.into(), upper: None, evidence })
}

/// The mixing time of `chain` on `model`, or bounds on it. Only sampled bounds use the seed, and they
/// are wrong with chance at most 1e-6.
pub fn mixing_time(model: &Model, chain: &Chain, seed: u64) -> Result<MixingTime> {
    Ok(explained_mixing_time(model, chain, seed)?.0)
}

impl MixingTime {
    /// Takes whichever bounds of `other` are better, and with them its evidence.
    fn combine(&mut self, other: Self) {
        let raises = other.lower > self.lower;
        let lowers = other.upper.is_some() && (self.upper.is_none() || other.upper < self.upper);
        if raises || lowers {
            self.evidence = self.evidence.min(other.evidence);
        }
        if raises {
            self.lower = other.lower;
        }
        if lowers {
            self.upper = other.upper;
        }
    }
}

/// Also says why a dense kernel left only a bracket.
pub(crate) fn explained_mixing_time(
    model: &Model,
    chain: &Chain,
    seed: u64,
) -> Result<(MixingTime, Option<String>)> {
    chain.check(model)?;
    let unknown = MixingTime { lower: Natural::ONE, upper: None, evidence: Evidence::Certified };
    let dense = within_reach(Powers::new(model, chain))?.map(|powers| powers.time(&Goal::default()));
    let (mut known, why) = dense.transpose()?.unwrap_or((unknown.clone(), None));
    if let Some(bound) = contraction::bound(model, chain).filter(|_| known.steps().is_none()) {
        known.combine(MixingTime { upper: bound.time(0.25.into()), ..unknown });
    }
    if known.steps().is_some() {
        return Ok((known, None));
    }
    mixing_from_gap(model, chain)?.into_iter().for_each(|bracket| known.combine(bracket));
    let (seed, tree) = (Seed::new(seed), as_spin_tree(model));
    if let Some(tree) = tree.as_ref().filter(|_| matches!(chain, Chain::Sw | Chain::ClusterSw)) {
        // SW on edges is half a step from SW on spins, so their mixing times are within 1; and the spins
        // of a wired tree are half a step from its edges.
        let apart = Natural::from(if chain.moves_edges() { 1u8 } else { 2 * u8::from(tree != model) });
        if let Some(MixingTime { lower, upper, evidence }) = within_reach(sw_on_tree(tree, seed))? {
            let lower = lower.max(apart.clone()) - &apart;
            known.combine(MixingTime { lower, upper: upper.map(|upper| upper + apart), evidence });
        }
    }
    if *chain == Chain::HEAT_BATH && *model.q() >= Rational::ONE {
        let m = Interval::from(&model.edges()).upper().to_f64();
        let on_tree = model
            .complete_tree()
            .is_some_and(|tree| matches!(tree.boundary(), Boundary::Wired | Boundary::Mono));
        let cap = if on_tree { 2e7 } else { 1e8 / m };
        // Every edge must be touched, which takes m ln m steps.
        if m * m.ln() < cap {
            let bound = coupling_bound(|seed| coupling_time(model, seed, cap as u64), seed, Alpha::RUN)?;
            known.combine(MixingTime {
                lower: Natural::ZERO,
                upper: bound.map(Natural::from),
                evidence: Evidence::Statistical,
            });
        }
    }
    let states = chain.describe_states(model);
    ensure!(
        known.upper.is_some() || !known.lower.is_one() || tree.is_some(),
        TooLarge,
        "{chain} has {states} states here, too many for a dense kernel, and no bound applies to this graph"
    );
    Ok((known, why))
}
