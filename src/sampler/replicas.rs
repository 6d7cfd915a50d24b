//! Independent replicas of a chain.

use std::fmt;

use super::ExactSampler;
use super::group::{Observation, ReplicaGroup};
use super::method::{Groups, Job};
use super::pins::Pins;
use super::start::{SpinStart, Start};
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::{Model, Spin};
use crate::random::Seed;
use crate::{Result, parallel, progress};

/// Nanoseconds of work that repay waking a thread.
const WORTH_A_THREAD: u64 = 50_000;

/// Independent replicas of a chain on a model. The seed fixes every state, whatever the threads or the
/// processor, and however the steps are split among calls.
///
/// ```
/// use swtree::{Boundary, Chain, Model, Observation, Sampler, Start};
///
/// let model = Model::tree(2, 15, 3, 1.2, Boundary::Mono)?;
/// let mut sampler = Sampler::new(&model, &Chain::Sw, 4, Start::Gibbs, 0)?;
/// sampler.advance(10);
/// let state = sampler.state(3).unwrap();
/// assert!(matches!(sampler.observe()[3], Observation::Spins { root_spin, .. } if root_spin == state[0]));
/// # Ok::<(), swtree::Error>(())
/// ```
pub struct Sampler {
    groups: Groups,
    pins: Box<Pins>,
    moves_edges: bool,
    /// The level counts of one replica.
    counts: usize,
    observations: Vec<Observation>,
    energies: Vec<f64>,
    note: Option<String>,
}

impl Sampler {
    /// Starts `replicas` copies of `chain`, each from its own draw of `start`.
    ///
    /// # Errors
    /// If the chain or the start does not apply to the model, or the replicas would not fit in memory.
    pub fn new(
        model: &Model,
        chain: &Chain,
        replicas: usize,
        start: Start,
        seed: impl Into<Seed>,
    ) -> Result<Self> {
        let job = Job::new(model, chain, replicas, seed.into())?;
        let groups = match chain.moves_edges() {
            true => job.on_edges(start)?,
            false => job.on_spins(&|| SpinStart::new(model, start))?,
        };
        Ok(Self::of(&job, groups, Pins::new(model)))
    }

    /// Starts from exact samples where they take seconds at most, and otherwise at random, as its [`note`](Self::note) then says.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_default_start(
        model: &Model,
        chain: &Chain,
        replicas: usize,
        seed: impl Into<Seed>,
    ) -> Result<Self> {
        let seed = seed.into();
        ExactSampler::check_quick(model, replicas)
            .and_then(|()| Self::new(model, chain, replicas, Start::Gibbs, seed))
            .or_else(|why| {
                let note = Some(format!("starting at random, so early steps are not stationary ({why})"));
                Ok(Self { note, ..Self::new(model, chain, replicas, Start::Random, seed)? })
            })
    }

    /// Starts a replica of a chain on spins from each of `starts`, which list every vertex, pinned ones too.
    ///
    /// # Errors
    /// As [`new`](Self::new), and if a start is not a state of the model.
    pub fn from_states(
        model: &Model,
        chain: &Chain,
        starts: &[Vec<Spin>],
        seed: impl Into<Seed>,
    ) -> Result<Self> {
        ensure!(!chain.moves_edges(), Unsupported, "{chain} moves edge sets, not spins");
        let (job, pins) = (Job::new(model, chain, starts.len(), seed.into())?, Pins::new(model));
        let free = pins.remove(starts)?;
        Ok(Self::of(&job, job.on_spins(&|| Ok(SpinStart::Given(&free)))?, pins))
    }

    fn of(job: &Job, groups: Groups, pins: Pins) -> Self {
        let moves_edges = job.chain.moves_edges();
        let height = if moves_edges { None } else { job.model.height() };
        Self {
            groups,
            pins: pins.into(),
            moves_edges,
            counts: height.map_or(0, |h| 2 * (h + 1)),
            observations: vec![Observation::Edges { open_edges: 0 }; job.replicas],
            energies: Vec::new(),
            note: None,
        }
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.pins.model
    }

    /// Whether the states are edge sets rather than spins.
    pub fn moves_edges(&self) -> bool {
        self.moves_edges
    }

    /// What a reader of the samples must know, if anything.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// The number of replicas.
    pub fn replicas(&self) -> usize {
        self.observations.len()
    }

    /// Moves every replica by one step.
    #[inline]
    pub fn step(&mut self) {
        self.run(1);
    }

    /// Moves every replica by `steps` steps. This is faster than as many calls of [`step`](Self::step).
    pub fn advance(&mut self, steps: u64) {
        let (batch, mut left) = (self.groups.steps_between_reports, steps);
        while left > batch {
            self.run(batch);
            left -= batch;
            progress::report(|| format!("step {} of {steps}", steps - left));
        }
        self.run(left);
    }

    /// The steps that take some hundredths of a second, observed. It decides nothing but when to report and to flush.
    pub(crate) fn steps_between_reports(&self) -> u64 {
        self.groups.steps_between_reports
    }

    #[inline]
    fn run(&mut self, steps: u64) {
        if let [group] = &mut self.groups.all[..] {
            return group.advance(steps);
        }
        let least = WORTH_A_THREAD.div_ceil((steps * self.groups.cost).max(1));
        parallel::for_each_mut(&mut self.groups.all, least as usize, |_, group| group.advance(steps));
    }

    /// The present observation of each replica. The steps keep these counts, so no state is read.
    #[inline]
    pub fn observe(&mut self) -> &[Observation] {
        for (group, out) in self.groups.all.iter().zip(self.observations.chunks_mut(self.groups.size)) {
            group.observe(out);
        }
        &self.observations
    }

    /// The present energy H of each replica, in the model's convention; none if the chain moves edge sets. Where
    /// couplings or fields are listed one by one this reads every state, and otherwise only the counts.
    pub fn energies(&mut self) -> &[f64] {
        self.observe();
        let mut energies = std::mem::take(&mut self.energies);
        energies.clear();
        for (replica, seen) in self.observations.iter().enumerate() {
            if let Observation::Spins { agreeing_edges, spin0_vertices, .. } = *seen {
                energies.push(
                    self.pins.energy(agreeing_edges, spin0_vertices, || {
                        self.free_spins(replica).unwrap_or_default()
                    }),
                );
            }
        }
        self.energies = energies;
        &self.energies
    }

    /// Replaces `out` by 2(h + 1) numbers for each replica in turn: for each depth the free vertices with
    /// spin 0, and then for each depth the agreeing edges that go down from it, to children and to pins.
    ///
    /// `out` is left empty unless the chain moves spins on a tree.
    pub fn level_counts(&mut self, out: &mut Vec<u64>) {
        out.clear();
        out.resize(self.counts * self.replicas(), 0);
        for (group, out) in
            self.groups.all.iter().zip(out.chunks_mut((self.counts * self.groups.size).max(1)))
        {
            group.level_counts(out);
        }
    }

    /// The state of `replica`: the spin of every vertex of [`Model::graph`], pinned ones too. None if the chain moves
    /// edge sets, if there is no such replica, or if the list would be larger than
    /// [`limits::MEMORY`](crate::limits::MEMORY).
    pub fn state(&self, replica: usize) -> Option<Vec<Spin>> {
        self.pins.add(self.free_spins(replica)?).ok()
    }

    fn free_spins(&self, replica: usize) -> Option<Vec<Spin>> {
        self.pins.vertices().ok()?;
        self.group(replica).filter(|_| !self.moves_edges)?.free_spins(replica % self.groups.size)
    }

    /// Whether each edge of `replica` is open. None if the chain moves spins, or there is no such replica.
    pub fn open(&self, replica: usize) -> Option<Vec<bool>> {
        self.group(replica).filter(|_| self.moves_edges)?.open(replica % self.groups.size)
    }

    fn group(&self, replica: usize) -> Option<&dyn ReplicaGroup> {
        (replica < self.replicas()).then(|| &*self.groups.all[replica / self.groups.size])
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("replicas", &self.replicas()).finish_non_exhaustive()
    }
}
