//! What an audit asks of a sampler, and the adapters for steps written in Rust.

use rand_chacha::ChaCha8Rng;

use crate::Result;
use crate::chain::Step;
use crate::model::{Potts, Spin};
use crate::random::{Seed, Stream};

/// Asks for `steps` steps from each of `starts`, independently.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The law to sample.
    pub model: &'a Potts,
    /// The steps of each run.
    pub steps: usize,
    /// Run i may be seeded with `seed + i`: that neither overflows nor meets another request's range.
    pub seed: u32,
    /// The first state of each run. A state lists every vertex, pinned ones too.
    pub starts: &'a [Vec<Spin>],
}

/// Anything that can be audited: a [`Process`](super::Process), a step wrapped by [`from_fn`] or
/// [`from_step`], or a closure that answers whole requests.
pub trait Auditee {
    /// The last state of each run, in the order of the starts.
    fn answer(&mut self, request: &Request) -> Result<Vec<Vec<Spin>>>;
}

impl<F: FnMut(&Request) -> Result<Vec<Vec<Spin>>>> Auditee for F {
    fn answer(&mut self, request: &Request) -> Result<Vec<Vec<Spin>>> {
        self(request)
    }
}

impl Request<'_> {
    /// The generator that this request's seed stands for.
    pub fn rng(&self) -> ChaCha8Rng {
        Seed::new(self.seed.into()).rng()
    }

    /// Applies `step` as often as asked to each start in turn.
    pub fn run(&self, mut step: impl FnMut(&mut Vec<Spin>)) -> Vec<Vec<Spin>> {
        let mut states = self.starts.to_vec();
        states.iter_mut().for_each(|spins| (0..self.steps).for_each(|_| step(spins)));
        states
    }

    /// Says what is wrong with an answer of the wrong shape.
    pub(super) fn check_shape(&self, states: &[Vec<Spin>]) -> Result<(), String> {
        let (starts, vertices) = (self.starts.len(), self.model.graph().vertices());
        match states.iter().find(|state| state.len() != vertices) {
            _ if states.len() != starts => {
                Err(format!("answered a request for {starts} state(s) with {}", states.len()))
            }
            Some(state) => Err(format!(
                "answered with a state of length {}; a state lists all {vertices} vertices, pinned ones too",
                state.len()
            )),
            None => Ok(()),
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
