//! The bounding chain and the coupled copies against the plain step, on the same coins and spins.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::meeting::{Apart, Coupled};
use super::shared::SharedSource;
use super::*;
use crate::chain::{Chain, Step, SwendsenWang};
use crate::dense::Kernel;
use crate::model::{Boundary, Levels, Models, Potts, Spin, UnionFind, search};
use crate::random::Source;
use crate::sampler::start::with_pins;
use crate::sampler::testing::{Replay, on_threads};
use crate::stats::{Alpha, binomial};

/// The choices of one step, written out for each node. Any bits will do, so every coin is a fair one.
#[derive(Clone)]
struct Written {
    sizes: Vec<usize>,
    edges: Vec<u64>,
    /// A coin for the first, second, … edge to the pins of any one spin, and how many have been read.
    pins: Vec<(Vec<u64>, usize)>,
    spins: Vec<Vec<u64>>,
}

impl Written {
    fn new(walk: &Walk, potts: &Potts, seed: Seed) -> Self {
        let (mut source, graph) = (seed.stream(), potts.graph());
        let degrees = walk.nodes.iter().map(|node| graph.neighbours(graph.free()[node.place as usize]).len());
        let pins = degrees.map(|degree| ((0..degree).map(|_| source.0.next_u64()).collect(), 0)).collect();
        let edges = walk.nodes.iter().map(|_| source.0.next_u64() | source.0.next_u64()).collect();
        let spin = |_| {
            let drawn: Vec<_> = (0..64).map(|_| source.uniform(potts.q()) as u64).collect();
            (0..planes(potts.q()))
                .map(|bit| (0..64).map(|lane| (drawn[lane] >> bit & 1) << lane).sum())
                .collect()
        };
        Self { sizes: walk.sizes.clone(), edges, pins, spins: walk.nodes.iter().map(spin).collect() }
    }

    /// The plain step from `free`, on the choices of one lane.
    fn follow(&self, walk: &Walk, potts: &Potts, lane: usize, free: &[Spin]) -> Vec<Spin> {
        let (graph, bit) = (potts.graph(), |word: u64| word >> lane & 1 == 1);
        let (mut spins, mut node_of) = (with_pins(graph, free.to_vec()), vec![None; graph.vertices()]);
        walk.nodes
            .iter()
            .enumerate()
            .for_each(|(i, node)| node_of[graph.free()[node.place as usize]] = Some(i));
        // Set 0 is the pins, and set i + 1 is node i. The top of a cluster is its first node.
        let (mut choices, mut clusters, mut used) =
            (Replay::default(), UnionFind::new(free.len() + 1), vec![0; free.len()]);
        for &[a, b] in graph.edges().iter().filter(|&&[a, b]| spins[a] == spins[b]) {
            let (upper, Some(lower)) = (node_of[a].min(node_of[b]), node_of[a].max(node_of[b])) else {
                continue;
            };
            let coin = bit(if upper.is_some() { self.edges[lower] } else { self.pins[lower].0[used[lower]] });
            used[lower] += usize::from(upper.is_none());
            choices.coins.push_back(coin);
            if coin {
                clusters.join(upper.map_or(0, |i| i + 1), lower + 1);
            }
        }
        let mut seen = BTreeSet::from([0]);
        let tops = graph.free().iter().map(|&u| clusters.find(node_of[u].unwrap() + 1));
        for top in tops.filter(|&top| seen.insert(top)) {
            choices.colours.push_back(
                self.spins[top - 1].iter().rev().fold(0, |spin, &plane| 2 * spin + Spin::from(bit(plane))),
            );
        }
        SwendsenWang(potts.clone()).step(&mut spins, &mut choices);
        assert_eq!(choices, Replay::default());
        graph.free().iter().map(|&u| spins[u]).collect()
    }
}

impl SharedSource for Written {
    fn edge(&mut self, node: usize) -> u64 {
        self.edges[node]
    }

    fn pins(&mut self, node: usize, size: usize) -> u64 {
        let (coins, read) = &mut self.pins[node];
        *read += self.sizes[size];
        coins[*read - self.sizes[size]..*read].iter().fold(0, |any, coin| any | coin)
    }

    fn spin(&mut self, node: usize) -> &[u64] {
        &self.spins[node]
    }
}

/// For each node in turn, its parent's spin and its own.
fn pairs_of(walk: &Walk, potts: &Potts, levels: &Levels, free: &[Spin]) -> Vec<(usize, Spin, Spin)> {
    let (graph, spins) = (potts.graph(), with_pins(potts.graph(), free.to_vec()));
    let vertices = walk.nodes.iter().map(|node| graph.free()[node.place as usize]);
    vertices.enumerate().map(|(i, u)| (i, levels.parent(u).map_or(0, |v| spins[v]), spins[u])).collect()
}

/// Whether each step gives exactly the pairs that the plain step reaches from the states that fit the sets. Those
/// include every true trajectory, so this says that the sets hold them all, and that no such sets are smaller.
fn is_exact<const Q: usize>(model: &Model) -> Result<bool> {
    let (walk, potts) = (Walk::new(model)?, model.potts()?);
    let (graph, levels) = (potts.graph(), Levels::new(potts.graph())?);
    let states: Vec<Vec<_>> =
        potts.states()?.map(|spins| graph.free().iter().map(|&u| spins[u]).collect()).collect();
    let pairs = |free: &[Spin]| pairs_of(&walk, &potts, &levels, free);
    let mut chain = Bounding::<_, Q>::new(&walk, potts.q(), Written::new(&walk, &potts, Seed::new(0)));
    let mut fitting = [0, 31, 63].map(|lane| (lane, states.clone()));
    for step in 0..5 {
        chain.shared = Written::new(&walk, &potts, Seed::new(step));
        let apart = chain.step();
        for (lane, fitting) in &mut fitting {
            let allows = |&(i, a, b): &(usize, Spin, Spin)| chain.allows(i, a, b) >> *lane & 1 == 1;
            let next = fitting.iter().map(|free| chain.shared.follow(&walk, &potts, *lane, free));
            let reached: BTreeSet<_> = next.flat_map(|free| pairs(&free)).collect();
            let all = (0..walk.nodes.len() * Q * Q).map(|at| (at / (Q * Q), at / Q % Q, at % Q));
            *fitting = states.iter().filter(|free| pairs(free).iter().all(allows)).cloned().collect();
            let met = apart.lanes >> *lane & 1 == 0;
            if reached != all.filter(allows).collect() || met != (fitting.len() == 1) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

#[test]
fn the_sets_are_exactly_what_the_plain_step_can_reach() {
    let exact = |model: &Model| match model.spins()? {
        2 => is_exact::<2>(model),
        3 => Ok(is_exact::<3>(model)? && is_exact::<6>(model)?),
        4 => is_exact::<4>(model),
        _ => is_exact::<20>(model),
    };
    assert_eq!(search(Models::trees().max_states(256), 150, 0, exact), Ok(None));
}

#[test]
fn the_sets_hold_true_trajectories_on_tall_trees_and_the_copies_are_those() {
    let boundaries = [Boundary::Mono, Boundary::Free, Boundary::Random(5), Boundary::Repeat(vec![0, 1, 1])];
    let shapes = [(1, 40, 2), (2, 6, 2), (2, 5, 3), (3, 3, 5), (9, 1, 3)];
    let complete = shapes
        .iter()
        .flat_map(|&(d, h, q)| boundaries.clone().map(|b| Model::tree(d, h, q, 1.0, b).unwrap()));
    let holds = |model: &Model| {
        let (walk, potts, mut source) = (Walk::new(model)?, model.potts()?, Seed::new(1).stream());
        let (levels, n, q) = (Levels::new(potts.graph())?, walk.nodes.len(), potts.q());
        let shared = |step| Written::new(&walk, &potts, Seed::new(step));
        let mut chain = Bounding::<_, 20>::new(&walk, q, shared(0));
        // Starts from ordered to disordered.
        let mut lanes = 0..;
        let mut runs = SwLanes::new(&walk, q, shared(0), || {
            let lane = lanes.next().unwrap();
            (0..n).map(|_| if source.uniform(56) + 8 < lane { source.uniform(q) } else { lane % q }).collect()
        });
        let mut states: Vec<_> = (0..64).map(|lane| runs.state(lane)).collect();
        Ok((0..12).all(|step| {
            (chain.shared, runs.shared) = (shared(step), shared(step));
            chain.step();
            runs.step();
            states.iter_mut().enumerate().all(|(lane, state)| {
                *state = runs.shared.follow(&walk, &potts, lane, state);
                let held = |(i, a, b)| chain.allows(i, a, b) >> lane & 1 == 1;
                *state == runs.state(lane) && pairs_of(&walk, &potts, &levels, state).into_iter().all(held)
            })
        }))
    };
    complete.for_each(|model| assert_eq!(holds(&model), Ok(true), "{model}"));
    assert_eq!(search(Models::trees().max_states(1 << 12).boxed(), 30, 0, holds), Ok(None));
}

#[test]
fn fair_luck_gives_the_kernel_of_sw() {
    // The leaves have bundles of 1 and 4, of 2 and 3, and of 1, 2 and 2 edges.
    let boundary = Boundary::Repeat(vec![0, 1, 1, 1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 2, 2]);
    let model = Model::tree(5, 1, 3, 0.5, boundary).unwrap();
    let (walk, potts) = (Walk::new(&model).unwrap(), model.potts().unwrap());
    let (start, groups) = (vec![1, 1, 0, 2, 0, 1], 2000);
    let mut runs =
        SwLanes::new(&walk, 3, SharedStream::new(&walk, 3, model.coupling(), Seed::new(0)), || start.clone());
    let mut counts = [[0; 9]; 6];
    for _ in 0..groups {
        runs = SwLanes::new(&walk, 3, runs.shared, || start.clone());
        runs.step();
        for state in (0..64).map(|lane| runs.state(lane)) {
            (0..6).for_each(|u| counts[u][3 * state[0] + state[u]] += 1);
        }
    }
    let (kernel, mut chances) = (Kernel::<f64>::of_chain(&model, &Chain::Sw).unwrap(), [[0.0; 9]; 6]);
    let row = kernel.row(start.iter().fold(0, |index, spin| 3 * index + spin));
    for (state, chance) in potts.states().unwrap().zip(row) {
        (0..6).for_each(|u| chances[u][3 * state[0] + state[u]] += chance);
    }
    for (&count, &chance) in counts.as_flattened().iter().zip(chances.as_flattened()) {
        assert!(
            !Alpha::RUN.split(5400).rejects(binomial::ln_tail(64 * groups, chance, count)),
            "{count}, {chance}"
        );
    }
}

#[test]
fn runs_are_fixed_by_the_seed_and_differ_between_groups() {
    let tree = Model::tree(2, 5, 3, 1.0, Boundary::Random(2)).unwrap();
    let couplings = Couplings { tree: &tree, runs: Some(192), seed: Seed::new(4) };
    let both = || [couplings.of_all_starts().unwrap(), couplings.with_a_sample(Start::Wrong).unwrap()];
    let found = on_threads(1, both);
    assert_eq!(found, on_threads(3, both));
    for times in found {
        assert!(times.iter().all(Option::is_some) && times[..64] != times[64..128]);
    }
}

#[test]
fn runs_that_stall_are_given_up_and_slow_ones_are_not() {
    struct Decaying<'a>(f64, f64, &'a mut usize);
    impl Coupled for Decaying<'_> {
        fn step(&mut self) -> Apart {
            (self.0, *self.2) = (self.0 * self.1, *self.2 + 1);
            Apart { lanes: u64::from(self.0 >= 1.0), vertices: self.0 as u64 }
        }
    }
    let (mut stalled, mut slow) = (0, 0);
    assert_eq!(meet(Decaying(1e6, 1.0, &mut stalled), 4096)[..2], [None, Some(1)]);
    assert_eq!(meet(Decaying(1e6, 0.996, &mut slow), 4096)[0], Some(3447));
    assert_eq!((stalled, slow), (256, 3447));
}
