//! Which bounds are worth their cost for a question.

use std::ops::Range;

use super::bound::Decay;
use super::distinguish::Runs;
use super::{
    Bound, Counts, Found, Mixing, Side, contraction, free, from_meetings, from_share, islands, locality,
    moments, spectral,
};
use crate::analysis::entropy::share_on;
use crate::chain::Chain;
use crate::dense::Powers;
use crate::error::{ensure, within_reach};
use crate::model::{Boundary, CompleteTree, Model};
use crate::numeric::{Interval, Natural, Rational, Weight, Wide};
use crate::random::Seed;
use crate::sampler::{AllStarts, Couplings, Start, coupling_time};
use crate::stats::Alpha;
use crate::tree::Tree;
use crate::{Error, Evidence, Result, limits, progress};

/// The rough nanoseconds after which one run of the bounding chain on a graph is given up.
const MEETING_WORK: f64 = 2e8;

/// The runs of a coupling off the uniform tree.
const RUNS: usize = 128;

/// The false alarms of one sampled bound. An answer has at most three: counts, all starts, and one start.
fn alpha() -> Alpha {
    Alpha::RUN.split(3)
}

/// The states of a dense kernel that `start` is uniform on.
pub(super) fn states_of(chain: &Chain, start: Start, states: usize) -> Range<usize> {
    match (start, chain.moves_edges()) {
        (Start::Mono, false) | (Start::Empty, _) => 0..1,
        (Start::Mono, true) | (Start::Wrong, _) => states - 1..states,
        (Start::Random | Start::Gibbs, _) => 0..states,
    }
}

/// The same question about SW on the spins of a pinned or free tree.
struct OnTree {
    tree: Model,
    /// None is the worst start.
    start: Option<Start>,
    /// The steps by which a lower and an upper bound on the tree move. No lower one holds if the start has no
    /// counterpart there.
    delays: (Option<isize>, isize),
    /// If the starts go by other names on the tree, what its random one is called here.
    random: Option<Start>,
}

impl OnTree {
    fn new(&Mixing { model, chain, start, .. }: &Mixing) -> Option<Self> {
        let tree = Model::clone(&*Tree::for_sw(model)?);
        let (start, delays, random) = match (chain, start) {
            (Chain::Sw, _) if tree == *model => (start, (Some(0), 0), None),
            // Wired spins are `mono` ones turned by the boundary's spin, which one step makes uniform.
            (Chain::Sw, Some(Start::Wrong)) => (Some(Start::Mono), (Some(0), 0), Some(Start::Random)),
            (Chain::Sw, _) => (start, (Some(0), 0), Some(Start::Random)),
            // Edges and spins alternate, and no half step increases the distance.
            (Chain::ClusterSw, None) => (None, (Some(-1), 1), Some(Start::Empty)),
            (Chain::ClusterSw, Some(Start::Empty)) => (Some(Start::Random), (Some(0), 1), Some(Start::Empty)),
            (Chain::ClusterSw, Some(Start::Mono))
                if tree.complete_tree().is_some_and(|tree| tree.has_alike_levels()) =>
            {
                (start, (Some(0), 1), Some(Start::Empty))
            }
            (Chain::ClusterSw, _) => (None, (None, 1), Some(Start::Empty)),
            _ => return None,
        };
        Some(Self { tree, start, delays, random })
    }

    fn carried(&self, bound: Bound) -> Option<Bound> {
        let delay = if bound.side == Side::Lower { self.delays.0? } else { self.delays.1 };
        Some(bound.delayed(delay))
    }
}

impl Found {
    /// Adds the bounds that apply, cheap ones first, until the answer is settled.
    pub fn gather(&mut self, question: &Mixing) -> Result<()> {
        let (&Mixing { model, chain, start, seed }, on_tree) = (question, OnTree::new(question));
        if start == Some(Start::Gibbs) {
            let decay = Decay::listed(Side::Upper, vec![0.0]);
            self.bounds.push(Bound::new(Side::Upper, Evidence::Exact, "stationarity", decay));
        }
        if self.is_settled() {
            return Ok(());
        }
        self.bounds.extend(at_the_start(question).into_iter().chain(contraction::bound(model, chain)));
        let share = share_on(model, chain)?;
        self.bounds.extend(from_share(model, chain, share)?);
        if let Some(on_tree) = &on_tree {
            self.add_tree(on_tree, seed)?;
        }
        if *chain == Chain::HEAT_BATH && *model.q() >= Rational::ONE && !self.is_settled() {
            self.add_heat_bath(model, seed)?;
        }
        if self.is_settled() {
            return Ok(());
        }

        self.add_gap(question, on_tree, share)?;
        let has_bracket = chain.is_positive() && Tree::for_sw(model).is_some();
        if !has_bracket && self.dense.is_none() {
            self.add_runs(question)?;
        }
        let says_something =
            self.bounds.iter().any(|bound| bound.side == Side::Upper || !bound.at(1).is_zero());
        ensure!(
            says_something || self.dense.is_some() || has_bracket,
            TooLarge,
            "{chain} has {} states here, and no bound on its mixing time is in reach{}. It is exact up to {} \
             states, and bounded for sw on a uniform tree of any height",
            chain.describe_states(model),
            self.notes.iter().map(|note| format!("; {note}")).collect::<String>(),
            limits::DENSE_STATES
        );
        Ok(())
    }

    fn add_gap(
        &mut self,
        &Mixing { model, chain, start, .. }: &Mixing,
        on_tree: Option<OnTree>,
        share: Wide,
    ) -> Result<()> {
        // Both sides of a gap take long on a tall tree, and cannot beat an upper bound that is under their scale.
        let is_low = |upper: Natural| {
            spectral::ln_scale(model, chain).is_ok_and(|scale| Interval::from(&upper).upper() < scale.lower())
        };
        let from_gap = match on_tree.filter(|_| self.best_time(Side::Upper).0.is_some_and(is_low)) {
            // The slow mode tells nothing of a given start, and no more than a gap as small as the share would.
            Some(_)
                if start.is_some() || spectral::at_least(share).is_some_and(|most| self.covers(&most)) =>
            {
                Vec::new()
            }
            Some(on_tree) => spectral::from_slow_mode(&on_tree.tree, &Chain::Sw)?.into_iter().collect(),
            None => spectral::from_gap(model, chain)?,
        };
        self.bounds.extend(from_gap.into_iter().filter(|bound| start.is_none() || bound.side == Side::Upper));
        Ok(())
    }

    /// The sampled bounds that need no tree.
    fn add_runs(&mut self, &Mixing { model, chain, start, seed }: &Mixing) -> Result<()> {
        let lower = Runs::new(model, chain)
            .and_then(|runs| runs.bounds(start, seed.named("counts"), alpha(), &mut self.notes));
        match lower {
            Err(Error::TooLarge(why)) => self.notes.push(why),
            bounds => self.bounds.extend(bounds?),
        }
        if let Some(all) = within_reach(AllStarts::new(model, chain))?.flatten() {
            let meeting = |seed| Ok(all.meeting(seed, MEETING_WORK));
            let times = after_a_trial(
                meeting,
                seed.named("all starts"),
                "the bounding chain had not met when it was given up".into(),
            );
            let bound = self.met("the bounding chain", times, true)?;
            self.bounds.extend(bound);
        }
        Ok(())
    }

    fn add_tree(&mut self, on_tree: &OnTree, seed: Seed) -> Result<()> {
        let OnTree { tree, start, delays, random } = on_tree;
        let carried = |bounds: Vec<Bound>| bounds.into_iter().filter_map(|bound| on_tree.carried(bound));
        if !tree.has_pins() {
            self.bounds.extend(carried(free::bounds(tree, *start).into()));
            return Ok(());
        }
        self.bounds.extend(carried(contraction::bound(tree, &Chain::Sw).into_iter().collect()));
        // The tree can have far fewer states than the model.
        if let (Some(delay), Some(_), false) = (delays.0, random, self.is_settled())
            && let Some(powers) = within_reach(Powers::new(tree, &Chain::Sw))?
        {
            let states = start.map(|start| states_of(&Chain::Sw, start, powers.states()));
            self.add_powers(&powers, states, Some([delay, delays.1]));
        }
        if self.is_settled() {
            return Ok(());
        }

        let mut hardest = Start::Wrong;
        match Counts::new(tree).and_then(|counts| counts.watch_from(*start, seed.named("counts"), alpha())) {
            Ok(watched) => {
                if let Some(far) = watched.iter().find(|runs| runs.settled.is_infinite()) {
                    self.notes
                        .push(format!("the counts were still far when given up, after {} steps", far.steps));
                }
                hardest = watched[0].start;
                self.bounds.extend(carried(watched.into_iter().map(|runs| runs.bound).collect()));
            }
            Err(Error::TooLarge(why)) => {
                self.bounds
                    .extend(carried(within_reach(moments::bound(tree, *start))?.into_iter().collect()));
                self.notes.push(format!("{why}, so the lower bound can be less than that of a shorter tree"));
            }
            Err(error) => return Err(error),
        }
        if start.is_none() {
            self.bounds
                .extend(carried(locality::bound(tree).into_iter().chain(islands::bound(tree)).collect()));
        }
        if self.is_settled() {
            return Ok(());
        }

        let couplings = |name| Couplings { tree, runs: None, seed: seed.named(name) };
        let all = self.met("the bounding chain", couplings("all starts").of_all_starts(), true)?;
        let is_enough = all.as_ref().is_some_and(|bound| bound.time(self.eps()).is_some()) && start.is_none();
        self.bounds.extend(carried(all.into_iter().collect()));
        if !is_enough {
            let own = start.unwrap_or(if random.is_some() { Start::Random } else { hardest });
            let times = couplings("one start").with_a_sample(own);
            let one = self
                .met("the coupling with an exact sample", times, false)?
                .and_then(|one| on_tree.carried(one));
            match start {
                Some(_) => self.bounds.extend(one),
                None => self.one_start = one.map(|bound| (random.unwrap_or(own), bound)),
            }
        }
        Ok(())
    }

    /// The bound that a coupling's meeting `times` give, or else a note on why they give none.
    fn met(&mut self, name: &str, times: Result<Vec<Option<u64>>>, of_all: bool) -> Result<Option<Bound>> {
        let times = match times {
            Err(Error::TooLarge(why)) => {
                self.notes.push(why);
                return Ok(None);
            }
            times => times?,
        };
        let (met, runs) = (times.iter().flatten().count(), times.len());
        let bound = from_meetings(name, &times, of_all, alpha());
        if met < runs {
            self.notes.push(format!("{name} met in {met} of {runs} runs before it was given up"));
        } else if !of_all && self.best_time(Side::Upper).0.is_none() && bound.time(self.eps()).is_none() {
            self.notes.push(format!("{runs} runs of {name} are too few to show so small a distance"));
        }
        Ok((met > 0).then_some(bound))
    }

    fn add_heat_bath(&mut self, model: &Model, seed: Seed) -> Result<()> {
        let m = Interval::from(&model.edges()).upper().to_f64();
        let is_fast = |tree: &CompleteTree| matches!(tree.boundary(), Boundary::Wired | Boundary::Mono);
        let cap = if model.complete_tree().is_some_and(is_fast) { 2e7 } else { 1e8 / m };
        let meeting = |seed| coupling_time(model, seed, cap as u64);
        let refusal = format!("the monotone coupling does not meet within {} steps", cap as u64);
        // Every edge must be touched, which takes m ln m steps.
        let times = if m * m.ln() < cap {
            after_a_trial(meeting, seed, refusal)
        } else {
            Err(Error::TooLarge(refusal))
        };
        let bound = self.met("the monotone coupling", times, true)?;
        self.bounds.extend(bound);
        Ok(())
    }
}

/// The meeting times of [`RUNS`] runs. One more goes first, so that a coupling that never meets costs only that one.
fn after_a_trial(
    meeting: impl Fn(Seed) -> Result<Option<u64>> + Sync,
    seed: Seed,
    refusal: String,
) -> Result<Vec<Option<u64>>> {
    meeting(seed.named("trial"))?.ok_or(Error::TooLarge(refusal))?;
    progress::report(|| format!("coupling all starts, {RUNS} times"));
    crate::parallel::map(0..RUNS, |run| meeting(seed.child(run as u64))).into_iter().collect()
}

/// One of N states has a mass of at most 1/N, and at β = 0 each has.
fn at_the_start(&Mixing { model, chain, start, .. }: &Mixing) -> Option<Bound> {
    let states = Interval::whole(chain.state_count(model).unwrap_or(usize::MAX).min(1 << 50));
    let decay =
        Decay::listed(Side::Lower, vec![(Interval::one() - Interval::one() / states).lower().to_f64()]);
    start
        .is_none_or(|start| start != Start::Random && model.is_uniform() && model.coupling().is_zero())
        .then(|| Bound::new(Side::Lower, Evidence::Certified, "the distance at the start", decay))
}
