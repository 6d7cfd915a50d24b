//! Vertices that are never updated, as when a loop stops one short.
//!
//! Such a sampler keeps the Gibbs law, and moves every count. So the vertices that no run was seen to change are each
//! given their least likely spin, which a right sampler soon takes away.

use super::client::{Client, Fault, Tested, count};
use super::pace::{self, PLAIN_STEPS, SHALLOW};
use super::subject::AuditedModel;
use super::{Setting, Test};
use crate::model::Spin;
use crate::stats::{Alpha, least};

/// If the plain chains keep their [pace](pace::is_kept), the sampler must change a vertex with this chance.
const CHANCE: f64 = 0.5;
/// The least K. Then the sampler has ten times the steps of the plain chains, which is what earns that chance.
const LEAST_STEPS: usize = 10 * PLAIN_STEPS;
/// A first run is this many times as long as those of a trial, so that a right sampler seldom gets one.
const SCREEN: usize = 3;

/// Seeks a vertex among `still` that the sampler cannot change. Returns how many were left in doubt at `limit`.
///
/// Only the first run heeds the limit. A vertex that stays put throughout goes to trial whatever the budget.
pub(super) fn test(
    client: &mut Client,
    subject: &AuditedModel,
    still: &[usize],
    (mix_steps, limit): (usize, usize),
    alpha: Alpha,
) -> Tested<usize> {
    // A spin that is held more firmly may rightly never move, once its neighbours have followed it.
    let is_loose = |&u: &usize| subject.strengths.steepness(&subject.potts, u) <= SHALLOW;
    let mut still: Vec<_> = still.iter().copied().filter(is_loose).collect();
    if still.is_empty() {
        return Ok(0);
    }
    // In this many turns, Metropolis at a random site visits each vertex about once.
    let turns = subject.potts.graph().free().len().div_ceil(PLAIN_STEPS);
    let (turn, sample) = (mix_steps.max(LEAST_STEPS), client.draw(subject, 1).remove(0));
    let (wanted, room) = (SCREEN * turns * turn, limit.saturating_sub(client.steps));
    let start = unsettled(subject, sample.clone(), &still);
    watch(client, subject, vec![start], (wanted.min(room), turn), &mut still)?;
    let Some(&u) = still.last().filter(|_| wanted <= room) else { return Ok(still.len()) };

    let (start, alpha) = (unsettled(subject, sample, &[u]), alpha.split(2));
    let is_fair = pace::is_kept(subject, alpha, client.source(), |step, source| {
        let mut spins = start.clone();
        (0..turns).any(|_| {
            (0..PLAIN_STEPS).for_each(|_| step(&mut spins, source));
            spins[u] != start[u]
        })
    });
    if !is_fair {
        return Ok(0);
    }
    let (runs, mut suspect) = (pace::trial_runs(CHANCE, alpha), vec![u]);
    watch(client, subject, vec![start; runs], (turns * turn, turn), &mut suspect)?;
    if suspect.is_empty() { Ok(0) } else { Err(fault(subject, &still, runs, turns * turn).into()) }
}

/// `spins`, with each of `vertices` in turn given the spin that is least likely among its neighbours.
fn unsettled(subject: &AuditedModel, mut spins: Vec<Spin>, vertices: &[usize]) -> Vec<Spin> {
    for &u in vertices {
        let gains = (0..subject.potts.q())
            .map(|spin| (spin, subject.strengths.gain(&subject.potts, u, spin, &spins)));
        spins[u] = least(gains).map_or(0, |worst| worst.0);
    }
    spins
}

/// Runs from `states` for `steps` steps, and drops each vertex from `still` that is seen to change. The readings are
/// ever further apart, up to a `turn`.
fn watch(
    client: &mut Client,
    subject: &AuditedModel,
    mut states: Vec<Vec<Spin>>,
    (steps, turn): (usize, usize),
    still: &mut Vec<usize>,
) -> Tested {
    let mut done = 0;
    while done < steps && !still.is_empty() {
        let stride = done.clamp(1, turn).min(steps - done);
        for starts in states.chunks_mut(client.capacity(&subject.potts, stride)) {
            let mut ends = client.ask(subject, stride, starts)?;
            keep_still(still, starts, &ends);
            starts.swap_with_slice(&mut ends);
        }
        done += stride;
    }
    Ok(())
}

/// Keeps the vertices that none of these runs has changed.
pub(super) fn keep_still(still: &mut Vec<usize>, starts: &[Vec<Spin>], ends: &[Vec<Spin>]) {
    still.retain(|&u| starts.iter().zip(ends).all(|(start, end)| start[u] == end[u]));
}

/// The last of `still` has failed its trial.
fn fault(subject: &AuditedModel, still: &[usize], runs: usize, steps: usize) -> Fault {
    let (first, last) = (still[0], still[still.len() - 1]);
    let expected = format!("vertex {last} soon leaves the spin that is least likely among its neighbours");
    let seen = format!("it kept that spin throughout {runs} runs of {}", count(steps));
    let which = match still.len() {
        1 => format!("vertex {last} is"),
        many => format!("{many} vertices, from {first} to {last}, are"),
    };
    let hint = format!(
        "{which} never updated: does a loop stop short, or a random site miss part of the range? If the chain is \
         only slow, raise {}",
        Setting::MixSteps.quoted()
    );
    Fault::new(Test::Forgetting, subject, steps, expected, seen).hinting(Some(hint))
}
