//! Plain samplers, written apart from the crate's own, in parts that a test can break.

use rand::{Rng, RngExt};
use swtree::audit::{self, Auditee, Request};
use swtree::{Coupling, Graph, Model, Potts, Seed, Spin};

pub fn model(q: usize, beta: f64, edges: &[[usize; 2]], pinned: &[(usize, Spin)]) -> Model {
    let vertices = edges.as_flattened().iter().max().unwrap() + 1;
    let graph = Graph::new(vertices, edges.to_vec(), pinned).unwrap();
    Model::new(q, Coupling::from_beta(beta).unwrap(), graph).unwrap()
}

pub fn torus(side: usize, beta: f64) -> Model {
    let edges =
        (0..side * side).flat_map(|u| [[u, u - u % side + (u + 1) % side], [u, (u + side) % (side * side)]]);
    model(2, beta, &edges.collect::<Vec<_>>(), &[])
}

pub fn p_of(beta: f64) -> f64 {
    1.0 - (-beta).exp()
}

/// Names each vertex's cluster by its least vertex.
pub fn clusters(
    vertices: usize,
    edges: &[[usize; 2]],
    mut open: impl FnMut(usize, usize) -> bool,
) -> Vec<usize> {
    let mut parent: Vec<_> = (0..vertices).collect();
    for &[mut a, mut b] in edges.iter().filter(|&&[a, b]| open(a, b)) {
        while parent[a] != a || parent[b] != b {
            (a, b) = (parent[a], parent[b]);
        }
        parent[a.max(b)] = a.min(b);
    }
    (0..vertices).for_each(|u| parent[u] = parent[parent[u]]);
    parent
}

/// Keeps each agreeing edge with probability `p`.
pub fn percolate(model: &Potts, spins: &[Spin], p: f64, rng: &mut impl Rng) -> Vec<usize> {
    clusters(spins.len(), model.graph().edges(), |a, b| spins[a] == spins[b] && rng.random::<f64>() < p)
}

/// Gives each cluster without a pin the spin that `colour` makes of its least vertex and its old spin.
pub fn recolour(
    model: &Potts,
    spins: &mut [Spin],
    cluster: &[usize],
    mut colour: impl FnMut(usize, Spin) -> Spin,
) {
    let mut new = vec![None; spins.len()];
    model.graph().pinned().for_each(|(u, spin)| new[cluster[u]] = Some(spin));
    for u in 0..spins.len() {
        spins[u] = *new[cluster[u]].get_or_insert_with(|| colour(u, spins[u]));
    }
}

pub fn sw_at(beta: f64, model: &Potts, spins: &mut [Spin], rng: &mut impl Rng) {
    let cluster = percolate(model, spins, p_of(beta), rng);
    recolour(model, spins, &cluster, |_, _| rng.random_range(0..model.q()));
}

pub fn sw(model: &Potts, spins: &mut [Spin], rng: &mut impl Rng) {
    sw_at(model.coupling().beta(), model, spins, rng);
}

/// SW at the β that `slip` makes of the right one.
pub fn sw_with(slip: impl Fn(f64) -> f64) -> impl Auditee {
    audit::from_fn(move |model, spins, rng| sw_at(slip(model.coupling().beta()), model, spins, rng))
}

/// SW in which the request's seed and a run's number give the run's own seed.
pub fn seeded_by(seed: impl Fn(u64, u64) -> u64) -> impl Auditee {
    move |request: &Request| {
        let mut states = request.starts.to_vec();
        for (spins, run) in states.iter_mut().zip(0..) {
            let mut rng = Seed::new(seed(request.seed.into(), run)).rng();
            (0..request.steps).for_each(|_| sw(request.model, spins, &mut rng));
        }
        Ok(states)
    }
}

pub fn any_free(model: &Potts, rng: &mut impl Rng) -> usize {
    model.graph().free()[rng.random_range(0..model.graph().free().len())]
}

pub fn other_spin(model: &Potts, spin: Spin, rng: &mut impl Rng) -> Spin {
    (spin + rng.random_range(1..model.q())) % model.q()
}

/// Gives the cluster of a random vertex another spin, unless it holds a pin.
pub fn wolff(model: &Potts, spins: &mut [Spin], rng: &mut impl Rng) {
    let cluster = percolate(model, spins, model.coupling().p(), rng);
    let chosen = cluster[any_free(model, rng)];
    recolour(model, spins, &cluster, |u, old| if u == chosen { other_spin(model, old, rng) } else { old });
}

/// A spin from the conditional law given the spins `around` it.
pub fn heat_bath(model: &Potts, around: impl Iterator<Item = Spin>, rng: &mut impl Rng) -> Spin {
    let mut weights = vec![1.0; model.q()];
    around.for_each(|spin| weights[spin] /= model.coupling().w::<f64>());
    let mut rest = rng.random::<f64>() * weights.iter().sum::<f64>();
    let passed = weights.iter().take_while(|&weight| {
        rest -= weight;
        rest >= 0.0
    });
    passed.count().min(model.q() - 1)
}

pub fn gibbs_at(u: usize, model: &Potts, spins: &mut [Spin], rng: &mut impl Rng) {
    spins[u] = heat_bath(model, model.graph().neighbours(u).map(|v| spins[v]), rng);
}

pub fn random_gibbs(model: &Potts, spins: &mut [Spin], rng: &mut impl Rng) {
    gibbs_at(any_free(model, rng), model, spins, rng);
}

pub fn gibbs_sweep(model: &Potts, spins: &mut [Spin], rng: &mut impl Rng) {
    model.graph().free().iter().for_each(|&u| gibbs_at(u, model, spins, rng));
}

/// Proposes another spin at `u`.
pub fn metropolis_at(u: usize, model: &Potts, spins: &mut [Spin], rng: &mut impl Rng) {
    let new = other_spin(model, spins[u], rng);
    let agreeing = |spin| model.graph().neighbours(u).filter(|&v| spins[v] == spin).count() as i32;
    if rng.random::<f64>() < model.coupling().w::<f64>().powi(agreeing(spins[u]) - agreeing(new)) {
        spins[u] = new;
    }
}

pub fn random_metropolis(model: &Potts, spins: &mut [Spin], rng: &mut impl Rng) {
    metropolis_at(any_free(model, rng), model, spins, rng);
}
