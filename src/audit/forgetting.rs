//! Whether the start is forgotten within K steps, and within K + 1.
//!
//! Long runs are dear, so they are aimed: the counts of single steps predict the start that is remembered
//! best and the event that shows it. Only fresh runs are evidence.

use nalgebra::DMatrix;

use super::client::{Client, Fault, Tested, chance, count, share};
use super::subject::AuditedModel;
use super::transitions::Transitions;
use super::{Setting, Test};
use crate::Result;
use crate::chain::Chain;
use crate::stats::{Alpha, binomial};

/// The distance from μ, in total variation, within which a start counts as forgotten.
const SLACK: f64 = 0.05;
/// The fewest runs of each length in a trial: enough to expose a chain that is held in half of μ.
pub(super) const RUNS: usize = 64;

/// The steps of one run of each length.
pub(super) fn cost(mix_steps: usize) -> usize {
    2 * mix_steps + 1
}

/// The steps of the smallest trial.
pub(super) fn trial(mix_steps: usize) -> usize {
    RUNS * cost(mix_steps)
}

/// Whether the model is small, and so warm that `glauber` and `sw` both forget their start with much to
/// spare: five times as well as is asked, in half the steps or in 100. A field or frustration can slow `wolff` alone,
/// so off the paper's models it must do so too. Where no cluster chain is defined, `glauber` decides.
pub(super) fn applies(subject: &AuditedModel, mix_steps: usize) -> Result<bool> {
    let chains = [Chain::GLAUBER, Chain::Sw, Chain::Wolff];
    let required = &chains[..if subject.model.is_uniform() { 2 } else { 3 }];
    let mut is_warm = subject.is_small();
    for chain in required.iter().filter(|chain| chain.check(&subject.model).is_ok()) {
        let forgets = |kernel| Aim::new(subject, &kernel, (mix_steps / 2).max(100)).distance <= SLACK / 5.0;
        is_warm = is_warm && subject.kernel(chain)?.is_some_and(forgets);
    }
    Ok(is_warm)
}

/// The start from which a kernel is farthest from μ after some steps.
pub(super) struct Aim {
    start: usize,
    /// The states that are then too likely.
    event: Vec<usize>,
    pub distance: f64,
}

impl Aim {
    pub fn new(subject: &AuditedModel, kernel: &DMatrix<f64>, steps: usize) -> Self {
        let (power, law) = (kernel.pow(steps as u32), &subject.law);
        let excess = |x: usize| (0..law.len()).map(|y| (power[(x, y)] - law[y]).max(0.0)).sum::<f64>();
        let start = (0..law.len()).max_by(|&a, &b| excess(a).total_cmp(&excess(b))).unwrap_or(0);
        let event = (0..law.len()).filter(|&y| power[(start, y)] > law[y]).collect();
        Self { start, event, distance: excess(start) }
    }
}

/// Makes `runs` runs of each length. `moves` holds single steps.
pub(super) fn test(
    client: &mut Client,
    moves: &Transitions,
    mix_steps: usize,
    runs: usize,
    alpha: Alpha,
) -> Tested {
    let (subject, kernel) = (moves.subject, moves.estimate());
    let (model, law) = (&subject.potts, &subject.law);
    for steps in [mix_steps, mix_steps + 1] {
        let (aim, mut ends) = (Aim::new(subject, &kernel, steps), Vec::new());
        let observe = |_: &[_], batch: &[Vec<_>]| ends.extend(batch.iter().map(|end| model.index(end)));
        client.run(subject, (runs, steps), |_| model.state(aim.start), observe)?;

        // A long run need not be a string of single steps, so a second event is learnt from the first runs.
        let (early, late) = ends.split_at(runs / 4);
        let visits = |y: usize| early.iter().filter(|&&end| end == y).count() as f64;
        let learnt = (0..law.len()).filter(|&y| visits(y) > law[y] * early.len() as f64).collect();
        for (event, ends) in [(&aim.event, &ends[..]), (&learnt, late)] {
            let mass: f64 = event.iter().map(|&y| law[y]).sum();
            let hits = ends.iter().filter(|end| event.contains(end)).count();
            if alpha.split(4).rejects(binomial::ln_upper_tail(ends.len(), mass + SLACK, hits)) {
                let (after, from, to) = (count(steps), subject.show(aim.start), list(subject, event));
                let expected =
                    format!("{after} from {from}, the chance of {to} is {} ± {SLACK}", chance(mass));
                let why = format!("reducible, periodic, or slower than {mix_steps} steps");
                let seen = format!("{}, so the chain is {why}", share(hits, ends.len()));
                let fault = Fault::new(Test::Forgetting, subject, steps, expected, seen);
                return Err(fault.hinting(Some(explain(subject, &kernel, &aim))).into());
            }
        }
    }
    Ok(())
}

fn list(subject: &AuditedModel, states: &[usize]) -> String {
    let shown = states.iter().take(4).map(|&y| subject.show(y));
    let rest = (states.len() > 4).then(|| format!("{} more", states.len() - 4));
    shown.chain(rest).collect::<Vec<_>>().join(" or ")
}

/// Reads the kind of fault off the single steps that were seen.
fn explain(subject: &AuditedModel, kernel: &DMatrix<f64>, &Aim { start, distance, .. }: &Aim) -> String {
    let states = kernel.nrows();
    let moving = 1.0 - kernel.trace() / states as f64;
    let reach = (DMatrix::identity(states, states) + kernel.map(f64::ceil)).pow(states as u32);
    let missed: Vec<_> = (0..states).filter(|&y| reach[(start, y)] == 0.0).collect();
    // By Wielandt's bound, an ergodic chain can by then be anywhere.
    let periodic = kernel.pow((states * states) as u32).row(start).min() == 0.0;
    let slow = format!("if the chain is only slow, raise {}", Setting::MixSteps.quoted());
    match missed.first() {
        _ if moving == 0.0 => "no single step ever changed the state".into(),
        // Rare moves may not all have been seen.
        _ if moving < 0.05 => format!("only {:.2}% of steps change the state; {slow}", 100.0 * moving),
        Some(&y) => {
            let (from, to, reached) = (subject.show(start), subject.show(y), states - missed.len());
            format!("the steps seen lead from {from} to only {reached} of {states} states, and never to {to}")
        }
        None if periodic => "the steps seen reach every state, but periodically".into(),
        None if distance < SLACK => "single steps would have forgotten it: is `steps` honoured?".into(),
        None => format!("single steps reach every state; {slow}"),
    }
}
