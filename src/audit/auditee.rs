//! What an audit asks of a sampler, and the adapters for steps written in Rust.

use rand_chacha::ChaCha8Rng;

use super::Feature;
use crate::chain::Step;
use crate::model::{Potts, Spin};
use crate::random::{Seed, Stream};
use crate::{Error, Result};

/// Asks for `steps` steps from each of `starts`, independently, or else for `runs` independent samples.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The law to sample. In Rust spins are always `0..q`: in the Ising convention, spin 1 is +1.
    pub model: &'a Potts,
    /// The steps of each run.
    pub steps: usize,
    /// Run i may be seeded with `seed + i`: that neither overflows nor meets another request's range.
    pub seed: u32,
    /// The first state of each run. A state lists every vertex, pinned ones too.
    pub starts: &'a [Vec<Spin>],
    /// For a sampler that takes no start, the number of samples. `starts` is then empty.
    pub runs: Option<usize>,
    /// What any model of this audit may have, whether or not this one does.
    pub with: &'a [Feature],
}

/// What the requests of an audit hold and ask for, whatever their model.
#[derive(Clone, Default)]
pub(super) struct RequestForm {
    pub with: Vec<Feature>,
    pub energies: bool,
    /// For a sampler that takes no start, the `steps` of every request. The audit then treats a sample as one step
    /// of a chain that ignores its state, from a start that it keeps to itself.
    pub burn_in: Option<usize>,
    /// The runs of every request, if the sampler wants them fixed.
    pub runs: Option<usize>,
}

/// Anything that can be audited: a [`Process`](super::Process), a step wrapped by [`from_fn`] or
/// [`from_step`], or a closure that answers whole requests.
pub trait Auditee {
    /// The last state of each run, in the order of the starts.
    fn answer(&mut self, request: &Request) -> Result<Vec<Vec<Spin>>>;

    /// Those states, and the energy H that the sampler reports for each. See [`with_energies`].
    fn answer_with_energies(&mut self, _request: &Request) -> Result<(Vec<Vec<Spin>>, Vec<f64>)> {
        Err(Error::Unsupported("this sampler reports no energies; wrap it in `with_energies`".into()))
    }
}

impl<F: FnMut(&Request) -> Result<Vec<Vec<Spin>>>> Auditee for F {
    fn answer(&mut self, request: &Request) -> Result<Vec<Vec<Spin>>> {
        self(request)
    }
}

impl<'a> Request<'a> {
    /// A request for runs from `starts`.
    pub fn new(model: &'a Potts, steps: usize, seed: u32, starts: &'a [Vec<Spin>]) -> Self {
        Self { model, steps, seed, starts, runs: None, with: &[] }
    }

    /// The generator that this request's seed stands for.
    pub fn rng(&self) -> ChaCha8Rng {
        Seed::new(self.seed.into()).rng()
    }

    /// Applies `step` as often as asked to each start in turn. Without starts, runs begin with every free spin 0.
    pub fn run(&self, mut step: impl FnMut(&mut Vec<Spin>)) -> Vec<Vec<Spin>> {
        let mut states = self.runs.map_or_else(|| self.starts.to_vec(), |n| vec![self.model.state(0); n]);
        states.iter_mut().for_each(|spins| (0..self.steps).for_each(|_| step(spins)));
        states
    }

    /// The number of states in an answer.
    pub(super) fn len(&self) -> usize {
        self.runs.unwrap_or(self.starts.len())
    }

    /// Says what is wrong with an answer of the wrong shape.
    pub(super) fn check_shape(&self, states: &[Vec<Spin>], energies: Option<&[f64]>) -> Result<(), String> {
        let (runs, vertices) = (self.len(), self.model.graph().vertices());
        if states.len() != runs {
            Err(format!("answered a request for {runs} state(s) with {}", states.len()))
        } else if let Some(state) = states.iter().find(|state| state.len() != vertices) {
            Err(format!(
                "answered with a state of length {}; a state lists all {vertices} vertices, pinned ones too",
                state.len()
            ))
        } else if let Some(energies) = energies.filter(|energies| energies.len() != runs) {
            Err(format!("answered with {} energies for {runs} state(s)", energies.len()))
        } else {
            Ok(())
        }
    }
}

/// The sampler whose step is a function of a model, a state and an ordinary [`rand::Rng`].
pub fn from_fn(mut step: impl FnMut(&Potts, &mut [Spin], &mut ChaCha8Rng)) -> impl Auditee {
    move |request: &Request| {
        let mut rng = request.rng();
        Ok(request.run(|spins| step(request.model, spins, &mut rng)))
    }
}

/// The sampler that runs the [`Step`] which `build` makes for each model.
pub fn from_step<C: Step<State = Vec<Spin>>>(mut build: impl FnMut(Potts) -> Result<C>) -> impl Auditee {
    move |request: &Request| {
        let (chain, mut source) = (build(request.model.clone())?, Stream(request.rng()));
        Ok(request.run(|spins| chain.step(spins, &mut source)))
    }
}

/// `sampler`, with the function by which it computes the energy of a state.
pub fn with_energies(sampler: impl Auditee, energy: impl FnMut(&Potts, &[Spin]) -> f64) -> impl Auditee {
    WithEnergies(sampler, energy)
}

struct WithEnergies<A, F>(A, F);

impl<A: Auditee, F: FnMut(&Potts, &[Spin]) -> f64> Auditee for WithEnergies<A, F> {
    fn answer(&mut self, request: &Request) -> Result<Vec<Vec<Spin>>> {
        self.0.answer(request)
    }

    fn answer_with_energies(&mut self, request: &Request) -> Result<(Vec<Vec<Spin>>, Vec<f64>)> {
        let states = self.0.answer(request)?;
        let energies = states.iter().map(|spins| self.1(request.model, spins)).collect();
        Ok((states, energies))
    }
}
