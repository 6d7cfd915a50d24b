//! What the tests of the kernels share: small models, and steps whose counts are checked.

mod choices;
mod large;
mod laws;

use super::SpinKernel;
use super::replica::Counted;
use super::source::BatchSource;
use crate::model::{Coupling, Graph, Hamiltonian, Model, Potts, Spin, Terms};
use crate::numeric::{Weight, ratio};
use crate::random::{Branches, Seed, Source};

impl<W: Weight> BatchSource for Branches<W> {}

/// A state of `potts` with uniform spins.
fn any_state(potts: &Potts, seed: u64) -> Vec<Spin> {
    let (graph, mut stream) = (potts.graph(), Seed::new(seed).stream());
    (0..graph.vertices()).map(|u| graph.pin(u).unwrap_or_else(|| stream.uniform(potts.q()))).collect()
}

/// The state that `kernel` has made, whose counts must be right.
fn checked<W: Weight, K: SpinKernel<W>>(kernel: &K, graph: &Graph, state: &Counted<K::Cell>) -> Vec<Spin> {
    let counted = Counted::new(graph, (0..graph.vertices()).map(|u| kernel.read(state, u)).collect());
    assert_eq!([state.agreeing, state.spin0], [counted.agreeing, counted.spin0], "{graph:?}");
    counted.spins
}

/// Where `steps` steps of `kernel` lead from `start`, with new work space.
fn run<W: Weight>(
    kernel: &impl SpinKernel<W>,
    graph: &Graph,
    start: &[Spin],
    source: &mut impl BatchSource<Weight = W>,
    steps: u64,
) -> Vec<Spin> {
    let mut state = kernel.write(graph, start.to_vec());
    kernel.advance(&mut state, &mut Default::default(), source, steps);
    checked(kernel, graph, &state)
}

fn graph(q: usize, vertices: usize, edges: &[[usize; 2]], pins: &[(usize, Spin)]) -> Model {
    Model::new(q, Coupling::from_p(ratio(3, 5)).unwrap(), Graph::new(vertices, edges.to_vec(), pins).unwrap())
        .unwrap()
}

fn with_couplings(model: Model, couplings: &[f64]) -> Model {
    model
        .with_hamiltonian(Hamiltonian { couplings: Terms::Each(couplings.to_vec()), ..Hamiltonian::POTTS })
        .unwrap()
}
