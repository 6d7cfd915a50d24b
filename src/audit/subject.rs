//! A model under audit, with exact samples of its law.

use nalgebra::DMatrix;

use super::message::written;
use super::strengths::Strengths;
use crate::chain::Chain;
use crate::dense::Kernel;
use crate::error::ensure;
use crate::model::{Model, Potts, Spin};
use crate::numeric::{Natural, Wide};
use crate::random::{Seed, Stream};
use crate::sampler::ExactSampler;
use crate::tree::Count;
use crate::{Error, Result, limits};

/// States of a small model: one on which every transition is counted.
pub(super) const SMALL: usize = 128;
/// States of a model whose visits are counted state by state.
const TALLIED: usize = 4096;
/// The nanoseconds that a brisk sampler is reckoned to spend on a vertex or an edge.
const UPDATE_COST: f64 = 10.0;
/// An exact sample that takes more sweeps than this is costly, and is rationed.
const COSTLY: f64 = 16.0;
/// The nanoseconds of exact samples from which moments are estimated, and the least and most samples.
const PILOT: (f64, f64, f64) = (2e7, 10.0, 256.0);
/// Energies that are no multiples of one strength are rounded to this part of the greatest.
const GRAIN: f64 = 1.0 / 16.0;

/// A whole number read off a state, whose mean and variance are known or estimated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tally {
    /// Minus the energy, in the model's [unit](Subject::unit) and up to a constant.
    Energy,
    Satisfied,
    Zeros,
}

/// They are exact where the states are tallied. They steer tests, and no false-alarm rate rests on them.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    pub mean: f64,
    pub variance: f64,
}

pub(super) struct AuditedModel {
    /// The model as it was given.
    pub model: Model,
    /// What the sampler is asked for. It differs from `potts` only while a cause is tried.
    pub asked: Potts,
    /// The law to which the sampler is held.
    pub potts: Potts,
    pub strengths: Strengths,
    /// μ, if its states are few enough to be tallied, and else empty.
    pub law: Vec<f64>,
    /// β times the energy of one step of [`Tally::Energy`].
    pub unit: f64,
    /// Roughly the spins that a sweep of heat bath changes.
    pub changes_per_sweep: f64,
    /// Whether the energy is a count of satisfied edges.
    is_counted: bool,
    sampler: ExactSampler,
    moments: [Moments; 3],
}

impl AuditedModel {
    pub fn new(model: &Model) -> Result<Self> {
        check_size(model.free_vertices().max(model.edges()))?;
        let potts = model.potts()?;
        let entries = if potts.has_fields() { potts.q() * potts.graph().vertices() } else { 0 };
        let most = limits::AUDIT_FIELDS;
        ensure!(entries <= most, TooLarge, "the fields of an audited model list at most {most} numbers");
        let law = match potts.state_count().is_some_and(|states| states <= TALLIED) {
            true => potts.law::<Wide>()?.into_iter().map(Wide::to_f64).collect(),
            false => Vec::new(),
        };
        let strengths = Strengths::of(&potts);
        let strongest = strengths.terms(potts.q()).fold(0.0, f64::max);
        let is_counted = strongest == 0.0
            || !potts.has_fields() && strengths.edges.iter().all(|strength| strength.abs() == strongest);
        let mut subject = Self {
            model: model.clone(),
            asked: potts.clone(),
            sampler: ExactSampler::new(model)?,
            unit: if is_counted { strongest } else { GRAIN * strongest },
            moments: Default::default(),
            changes_per_sweep: 0.0,
            potts,
            strengths,
            law,
            is_counted,
        };
        (subject.moments, subject.changes_per_sweep) = subject.measure();
        // A NaN anywhere in the law shows here, before any comparison can drop it.
        let finite = subject.moments.iter().all(|of| (of.mean + of.variance).is_finite());
        ensure!(finite, Unsupported, "the law of the model ({model}) is past floating point");
        Ok(subject)
    }

    /// The same requests, held to another law.
    pub fn held_to(&self, strengths: &Strengths) -> Result<Self> {
        Ok(Self { asked: self.asked.clone(), ..Self::new(&strengths.model(&self.potts)?)? })
    }

    fn measure(&self) -> ([Moments; 3], f64) {
        let weighed: Vec<_> = if self.law.is_empty() {
            let draws = (PILOT.0 / self.sampler.cost()).clamp(PILOT.1, PILOT.2).floor();
            let pilot = self.sampler.samples(draws as usize, Seed::new(0).named("pilot"));
            pilot.into_iter().map(|spins| (spins, 1.0 / draws)).collect()
        } else {
            self.law.iter().enumerate().map(|(index, &chance)| (self.potts.state(index), chance)).collect()
        };
        // The next spin stands for any other, so that this takes no time in proportion to q.
        let changes = |spins: &[Spin], u: usize| {
            let gain = |spin| self.strengths.gain(&self.potts, u, spin % self.potts.q(), spins);
            1.0 / (1.0 + (gain(spins[u]) - gain(spins[u] + 1)).exp())
        };
        let free = self.potts.graph().free();
        let changes =
            weighed.iter().flat_map(|(spins, p)| free.iter().map(move |&u| p * changes(spins, u))).sum();
        let moments = [Tally::Energy, Tally::Satisfied, Tally::Zeros].map(|tally| {
            let values: Vec<_> =
                weighed.iter().map(|(spins, p)| (self.count(tally, spins) as f64, p)).collect();
            let average = |of: &dyn Fn(f64) -> f64| values.iter().map(|&(x, p)| p * of(x)).sum();
            let mean: f64 = average(&|x| x);
            Moments { mean, variance: average(&|x| (x - mean).powi(2)) }
        });
        (moments, changes)
    }

    pub fn count(&self, tally: Tally, spins: &[Spin]) -> isize {
        let (potts, graph) = (&self.potts, self.potts.graph());
        match tally {
            Tally::Energy if !self.is_counted => {
                (-self.strengths.cost(potts, spins) / self.unit).round() as isize
            }
            Tally::Zeros => Count::Spin0.of(graph, spins).cast_signed(),
            _ if !potts.has_negative() => Count::Agreeing.of(graph, spins).cast_signed(),
            _ => {
                let edges = graph.edges().iter().enumerate();
                edges.map(|(edge, &[a, b])| isize::from(potts.is_satisfied(edge, spins[a], spins[b]))).sum()
            }
        }
    }

    pub fn name(&self, tally: Tally) -> String {
        match tally {
            Tally::Energy if !self.is_counted => "the energy".into(),
            Tally::Zeros => format!("the number of free vertices with spin {}", written(&self.asked, 0)),
            _ if self.potts.has_negative() => "the number of satisfied edges".into(),
            _ => "the number of agreeing edges".into(),
        }
    }

    /// A change of [`Tally::Energy`], as a change of what its [name](Self::name) says.
    pub fn energy_change(&self, change: f64) -> f64 {
        if self.is_counted { change } else { -change * self.unit / self.model.beta() }
    }

    /// The most by which [`Tally::Energy`] can change.
    pub fn energy_range(&self) -> usize {
        match self.is_counted {
            true => self.strengths.edges.len(),
            // Each end is rounded.
            false => (self.strengths.terms(self.potts.q()).sum::<f64>() / self.unit) as usize + 2,
        }
    }

    pub fn moments(&self, tally: Tally) -> Moments {
        self.moments[tally as usize]
    }

    /// Whether an error of a half in β moves the law by over 0.05 in total variation. To first order that
    /// distance is at most βσ/4, where σ is the standard deviation of the energy.
    pub fn depends_on_beta(&self) -> bool {
        self.unit * self.moments(Tally::Energy).variance.sqrt() / 4.0 > 0.05
    }

    /// Vertices and edges: the work of one sweep.
    pub fn size(&self) -> usize {
        size(&self.potts)
    }

    /// Its claim on the steps. A run costs its size and some overhead, and large models get more time: they have the power.
    pub fn weight(&self) -> f64 {
        (if self.law.is_empty() { 3.0 } else { 1.0 }) / (self.size() + 16) as f64
    }

    pub fn is_small(&self) -> bool {
        (1..=SMALL).contains(&self.law.len())
    }

    /// The sweeps that take as long as one exact sample, if they are many.
    pub fn price(&self) -> Option<f64> {
        let sweeps = self.sampler.cost() / (UPDATE_COST * self.size() as f64);
        (sweeps > COSTLY && self.law.is_empty()).then_some(sweeps)
    }

    /// Independent exact samples of μ.
    pub fn draw(&self, count: usize, source: &mut Stream) -> Vec<Vec<Spin>> {
        match self.price() {
            Some(_) => self.sampler.samples(count, rand::Rng::next_u64(&mut source.0)),
            None => (0..count).map(|_| self.sampler.draw(source)).collect(),
        }
    }

    /// The kernel of `chain` on a small model, unless the chain is not defined there, or the edges are too many.
    pub fn kernel(&self, chain: &Chain) -> Result<Option<DMatrix<f64>>> {
        let kernel = match Kernel::<Wide>::of_chain(&self.model, chain) {
            Err(Error::Unsupported(_) | Error::TooLarge(_)) => return Ok(None),
            kernel => kernel?,
        };
        let kernel = DMatrix::from_fn(self.law.len(), self.law.len(), |x, y| kernel.entry(x, y).to_f64());
        ensure!(kernel.sum().is_finite(), Unsupported, "the kernel of {chain} is past floating point");
        Ok(Some(kernel))
    }

    /// The state numbered `index`, as a sampler would list it.
    pub fn show(&self, index: usize) -> String {
        show(&self.asked, &self.potts.state(index))
    }
}

/// Vertices and edges: the work of one sweep.
pub(super) fn size(model: &Potts) -> usize {
    model.graph().vertices() + model.graph().edges().len()
}

/// Refuses a model with `count` free vertices, or edges, if that is too many.
pub(super) fn check_size(count: Natural) -> Result<()> {
    let most = limits::AUDIT_SIZE;
    ensure!(
        count <= most.into(),
        TooLarge,
        "an audited model has at most {most} free vertices and as many edges"
    );
    Ok(())
}

/// A state for a person, as the protocol writes it, and cut short if long.
pub(super) fn show(model: &Potts, spins: &[Spin]) -> String {
    let shown: Vec<_> = spins.iter().take(16).map(|&spin| written(model, spin).to_string()).collect();
    format!("[{}{}]", shown.join(", "), if spins.len() > shown.len() { ", …" } else { "" })
}
