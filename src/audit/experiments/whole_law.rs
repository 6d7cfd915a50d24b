//! Forgetting on a small, warm model: after T steps, and after T + 1, the law is near μ from any start.
//!
//! Then no event is likelier than its Gibbs chance and the slack, and a bet on it at those odds is no better than fair.
//! Long runs are dear, so single steps predict the start that is remembered best, and the event that shows it.

use nalgebra::DMatrix;

use super::plain::PLAIN_STEPS;
use super::{Batch, Experiment, FEWEST_RUNS, Pools, Transitions};
use crate::Result;
use crate::audit::client::{Client, Fault, Tested, chance, count, share};
use crate::audit::subject::AuditedModel;
use crate::audit::{Setting, Test};
use crate::chain::Chain;
use crate::stats::Bet;
use crate::stats::e_values::Bettors;

/// The distance from μ, in total variation, within which a start counts as forgotten.
const SLACK: f64 = 0.05;
/// T is K times the first of these at which the plain chains forget five times as well as that.
const MULTIPLES: [usize; 4] = [1, 2, 4, 8];
/// The single steps that go with a run of each length.
const SINGLE_STEPS: usize = 256;

/// A start, and the states that are too likely some steps after it.
#[derive(Clone, Default)]
struct Aim {
    start: usize,
    event: Vec<usize>,
    distance: f64,
}

impl Aim {
    fn new(subject: &AuditedModel, start: usize, chance: impl Fn(usize) -> f64) -> Self {
        let excess = |y: usize| chance(y) - subject.law[y];
        let event = Vec::from_iter((0..subject.law.len()).filter(|&y| excess(y) > 0.0));
        Self { start, distance: event.iter().map(|&y| excess(y)).sum(), event }
    }

    /// The worst start of the kernel `power`, or the start `kept` if that is nearly as bad.
    fn worst(subject: &AuditedModel, power: &DMatrix<f64>, kept: usize) -> Self {
        let aims = (0..subject.law.len()).map(|x| Self::new(subject, x, |y| power[(x, y)]));
        let merit = |aim: &Self| aim.distance + if aim.start == kept { SLACK / 10.0 } else { 0.0 };
        aims.max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or_default()
    }

    fn mass(&self, subject: &AuditedModel) -> f64 {
        self.event.iter().map(|&y| subject.law[y]).sum()
    }
}

/// The bets on events of one kind, and how the last of them fared.
#[derive(Default)]
struct Wager {
    bettors: Bettors,
    aim: Aim,
    hits: usize,
    runs: usize,
}

pub(in crate::audit) struct WholeLaw<'a> {
    single: Transitions<'a>,
    /// The runs of T steps, and of T + 1.
    long: [Transitions<'a>; 2],
    /// For each length, on the event that single steps predict, and on the one that earlier long runs do: a long run
    /// need not be a string of single steps.
    wagers: [[Wager; 2]; 2],
    runs: usize,
}

impl<'a> WholeLaw<'a> {
    /// There is none unless the model is small, and so warm that a random site and a random cluster both forget.
    pub fn new(subject: &'a AuditedModel, mix_steps: usize) -> Result<Option<Self>> {
        let (graph, states) = (subject.potts.graph(), subject.law.len());
        let (free, mut multiple) =
            (graph.free().len() as f64 / graph.vertices() as f64, subject.is_small().then_some(1));
        for (chain, rate) in
            [(Chain::GLAUBER, free), (Chain::Wolff, free * (1.0 - 1.0 / subject.potts.q() as f64))]
        {
            if let Some(least) = multiple.filter(|_| chain.check(&subject.model).is_ok()) {
                let kernel = subject
                    .kernel(&chain)?
                    .map(|it| it * rate + DMatrix::identity(states, states) * (1.0 - rate));
                let distance = |steps| {
                    kernel.as_ref().map(|it| Aim::worst(subject, &it.pow(steps as u32), states).distance)
                };
                let forgets =
                    |&m: &usize| m >= least && distance(m * PLAIN_STEPS).is_some_and(|it| it <= SLACK / 5.0);
                multiple = MULTIPLES.into_iter().find(forgets);
            }
        }
        Ok(multiple.map(|multiple| Self {
            single: Transitions::new(subject, 1),
            long: [0, 1].map(|more| Transitions::new(subject, multiple * mix_steps + more)),
            wagers: Default::default(),
            runs: 0,
        }))
    }
}

impl Experiment for WholeLaw<'_> {
    fn batch(&self, client: &Client) -> Option<Batch> {
        let steps = self.long[0].steps;
        Some(Batch {
            runs: client.doubling(self.single.subject, self.runs, steps),
            steps: 2 * steps + 1 + SINGLE_STEPS,
            price: 0,
        })
    }

    fn run(&mut self, client: &mut Client, Batch { runs, .. }: Batch, _: &mut Pools) -> Tested {
        self.single.explore(client, runs * SINGLE_STEPS)?;
        let (subject, kernel) = (self.single.subject, self.single.estimate());
        for (long, wagers) in self.long.iter_mut().zip(&mut self.wagers) {
            let predicted = Aim::worst(subject, &kernel.pow(long.steps as u32), wagers[0].aim.start);
            let (start, seen) = (predicted.start, long.estimate());
            let learnt = Aim::new(subject, start, |y| seen[(start, y)]);
            let ends = long.run(client, &vec![subject.potts.state(start); runs])?;
            for (wager, aim) in
                wagers.iter_mut().zip([predicted, learnt]).filter(|(_, aim)| !aim.event.is_empty())
            {
                let (is_hit, odds) = (|end: &usize| aim.event.contains(end), aim.mass(subject) + SLACK);
                ends.iter().for_each(|end| wager.bettors.settle(f64::from(is_hit(end)) / odds, 1));
                (wager.hits, wager.runs, wager.aim) =
                    (ends.iter().filter(|end| is_hit(end)).count(), runs, aim);
            }
        }
        self.runs += runs;
        Ok(())
    }

    fn bets(&self) -> Vec<Bet> {
        self.wagers.as_flattened().iter().map(|wager| wager.bettors.standing()).collect()
    }

    fn fault(&self, bet: usize) -> Fault {
        let (subject, steps, wagers) = (self.single.subject, self.long[bet / 2].steps, &self.wagers[bet / 2]);
        let Wager { aim, hits, runs, .. } = &wagers[bet % 2];
        let (after, from, to) = (count(steps), subject.show(aim.start), list(subject, &aim.event));
        let expected =
            format!("{after} from {from}, the chance of {to} is {} ± {SLACK}", chance(aim.mass(subject)));
        let why = format!("reducible, periodic, or slower than {} steps", self.long[0].steps);
        let seen = format!("it came in the last {}, so the chain is {why}", share(*hits, *runs));
        let hint = explain(
            subject,
            &self.single.estimate(),
            &wagers[0].aim,
            *hits as f64 / *runs as f64 - aim.mass(subject),
        );
        Fault::new(Test::Forgetting, subject, steps, expected, seen).hinting(Some(hint))
    }

    fn need(&self) -> f64 {
        if self.doubt().is_some() { f64::INFINITY } else { 1.0 }
    }

    fn doubt(&self) -> Option<&'static str> {
        // Each counts twice, for its two lengths.
        (2 * self.runs < FEWEST_RUNS).then_some("enough long runs to test the whole law")
    }
}

fn list(subject: &AuditedModel, states: &[usize]) -> String {
    let shown = states.iter().take(4).map(|&y| subject.show(y));
    let rest = (states.len() > 4).then(|| format!("{} more", states.len() - 4));
    shown.chain(rest).collect::<Vec<_>>().join(" or ")
}

/// Reads the kind of fault off the single steps that were seen. `excess` is by how much the event was too common.
fn explain(
    subject: &AuditedModel,
    kernel: &DMatrix<f64>,
    &Aim { start, distance, .. }: &Aim,
    excess: f64,
) -> String {
    let states = kernel.nrows();
    let moving = 1.0 - kernel.trace() / states as f64;
    let reach = (DMatrix::identity(states, states) + kernel.map(f64::ceil)).pow(states as u32);
    let missed: Vec<_> = (0..states).filter(|&y| reach[(start, y)] == 0.0).collect();
    // By Wielandt's bound, an ergodic chain can by then be anywhere.
    let periodic = kernel.pow((states * states) as u32).row(start).min() == 0.0;
    let slow = format!("if the chain is only slow, raise {}", Setting::MixSteps.quoted());
    match missed.first() {
        _ if 2.0 * distance < excess => "single steps would have forgotten it: is `steps` honoured?".into(),
        // Rare moves may not all have been seen.
        _ if moving < 0.05 => format!("only {:.2}% of steps change the state; {slow}", 100.0 * moving),
        Some(&y) => {
            let (from, to, reached) = (subject.show(start), subject.show(y), states - missed.len());
            format!("the steps seen lead from {from} to only {reached} of {states} states, and never to {to}")
        }
        None if periodic => "the steps seen reach every state, but periodically".into(),
        None => format!("single steps reach every state; {slow}"),
    }
}
