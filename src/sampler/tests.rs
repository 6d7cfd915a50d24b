//! The samplers through their one interface.

use std::collections::BTreeMap;

use super::testing::{allocations, level_counts_of, observation_of, on_threads};
use super::{Observation, Sampler, Start, Values};
use crate::Error;
use crate::chain::{Chain, Step};
use crate::model::{Boundary, CompleteTree, Coupling, Graph, Hamiltonian, Lattice, Model, Spin, Terms};
use crate::numeric::ratio;
use crate::random::{Seed, outcomes};

fn chain(name: &str) -> Chain {
    name.parse().unwrap()
}

/// One small model for each way of starting and stepping.
fn small_models() -> Vec<Model> {
    let graph = |edges: &[[usize; 2]], pins: &[(usize, Spin)]| {
        Model::new(2, Coupling::from_beta(0.9).unwrap(), Graph::new(5, edges.to_vec(), pins).unwrap())
    };
    let models = [
        Model::tree(2, 1, 3, 1.2, Boundary::Mono),
        Model::tree(2, 1, 3, 1.2, Boundary::Free),
        Model::tree(2, 1, 3, 0.8, Boundary::Spins(vec![0, 1, 2, 2])),
        Model::tree(1, 2, 2, 1.2, Boundary::Spins(vec![1])),
        Model::tree(2, 1, 2, 1.2, Boundary::Wired),
        Model::tree(3, 0, 2, 1.2, Boundary::Wiring(vec![vec![0, 2]])),
        graph(&[[0, 3], [3, 1], [3, 2], [1, 4], [0, 4]], &[(0, 1), (4, 1)]),
        graph(&[[0, 1], [1, 2], [2, 0], [2, 3], [3, 3], [3, 4]], &[(4, 0)]),
    ];
    models.map(Result::unwrap).into()
}

/// Systems on which no method for uniform couplings may run, a complete tree among them.
fn general_models() -> Vec<Model> {
    let listed = |count: usize| Terms::Each((0..count).map(|i| (i * 7 % 5) as f64 / 2.0 - 0.75).collect());
    let (tree, potts) =
        (Model::tree(2, 1, 2, 0.9, Boundary::Spins(vec![0, 1, 1, 1])).unwrap(), Hamiltonian::POTTS);
    let ring =
        Model::new(3, Coupling::from_beta(0.9).unwrap(), "chain:3".parse::<Lattice>().unwrap()).unwrap();
    let models = [
        tree.with_hamiltonian(Hamiltonian { couplings: listed(6), ..Hamiltonian::ISING }),
        tree.with_hamiltonian(Hamiltonian {
            couplings: Terms::Same(-1.0),
            fields: Terms::Same(0.5),
            ..Hamiltonian::ISING
        }),
        tree.with_hamiltonian(Hamiltonian { fields: Terms::Same(-0.5), ..potts.clone() }),
        ring.with_hamiltonian(Hamiltonian { fields: listed(9), ..potts.clone() }),
        ring.with_hamiltonian(Hamiltonian { couplings: Terms::Each(vec![0.5, 1.0, 2.0]), ..potts }),
    ];
    models.map(Result::unwrap).into()
}

/// Each count is within Chernoff's bound of its chance, which a right sampler breaks once in 10¹² cells.
fn assert_law<T: Ord + std::fmt::Debug>(draws: impl Iterator<Item = T>, law: &BTreeMap<T, f64>, what: &str) {
    let mut counts = BTreeMap::new();
    draws.for_each(|draw| *counts.entry(draw).or_insert(0.0) += 1.0);
    assert!(counts.keys().all(|state| law.contains_key(state)), "{what}");
    let total: f64 = counts.values().sum();
    for (state, &chance) in law {
        let share = counts.get(state).unwrap_or(&0.0) / total;
        let term = |a: f64, b: f64| if a == 0.0 { 0.0 } else { a * (a / b).ln() };
        let divergence = term(share, chance) + term(1.0 - share, 1.0 - chance);
        assert!(total * divergence < 2e12f64.ln(), "{what}: {state:?} has {share}, not {chance}");
    }
}

const DRAWS: usize = 20_000;

#[test]
fn observations_are_those_of_the_states() {
    let larger =
        [(2, 5, 10), (3, 3, 2), (4, 2, 20)].map(|(d, h, q)| Model::tree(d, h, q, 1.0, Boundary::Random(2)));
    let mut counts = vec![7];
    for model in small_models().into_iter().chain(general_models()).chain(larger.map(Result::unwrap)) {
        let (graph, potts) = (model.graph().unwrap(), model.potts().unwrap());
        for name in [
            "sw",
            "glauber",
            "wolff",
            "scan",
            "sw:subtree:2",
            "tiled:2",
            "subtree:2",
            "sw:even-odd",
            "rc-sw",
            "rc-heat-bath",
            "rc-single-bond",
        ] {
            for replicas in [1, 70].into_iter().filter(|_| chain(name).check(&model).is_ok()) {
                let mut sampler =
                    Sampler::new(&model, &chain(name), replicas, Start::Random, Seed::new(0)).unwrap();
                for steps in [0, 1, 5] {
                    sampler.advance(steps);
                    sampler.level_counts(&mut counts);
                    let (mut expected, energies) = (Vec::new(), sampler.energies().to_vec());
                    for (replica, seen) in sampler.observe().to_vec().into_iter().enumerate() {
                        let observation = match (sampler.state(replica), sampler.open(replica)) {
                            (Some(spins), None) => {
                                assert!(
                                    (energies[replica] - potts.energy(&spins)).abs() < 1e-12,
                                    "{name} on {model}"
                                );
                                let spins: Vec<_> = graph.free().iter().map(|&u| spins[u]).collect();
                                expected.extend(level_counts_of(&graph, &spins));
                                observation_of(&graph, &spins)
                            }
                            (None, Some(open)) => {
                                Observation::Edges { open_edges: open.into_iter().map(u64::from).sum() }
                            }
                            _ => panic!("{name} has spins or edges"),
                        };
                        assert_eq!(seen, observation, "{name} on {model}");
                    }
                    assert_eq!(counts, expected, "{name} on {model}");
                }
                assert_eq!((sampler.state(replicas), sampler.open(replicas)), (None, None));
            }
        }
    }
}

#[test]
fn a_step_from_a_given_state_follows_the_plain_kernel() {
    let models = [small_models(), general_models()].concat();
    let cases = models.iter().flat_map(|model| ["sw", "glauber"].map(|name| (model, name)));
    for (model, name) in cases.chain([0, 8, 11].map(|i| (&models[i], "wolff"))) {
        let potts = model.potts().unwrap();
        let (plain, states) = (chain(name).on_spins(potts.clone()).unwrap(), [0, 5].map(|i| potts.state(i)));
        let starts: Vec<_> = (0..2 * DRAWS).map(|i| states[i % 2].clone()).collect();
        let mut sampler = Sampler::from_states(model, &chain(name), &starts, Seed::new(0)).unwrap();
        assert_eq!(sampler.state(65).as_ref(), Some(&starts[1]));
        sampler.step();
        for (first, state) in states.iter().enumerate() {
            let law = outcomes(|source| {
                let mut spins = state.clone();
                plain.step(&mut spins, source);
                spins
            });
            let draws = (first..2 * DRAWS).step_by(2).filter_map(|replica| sampler.state(replica));
            assert_law(draws, &law.unwrap(), &format!("{name} on {model}"));
        }
    }
}

#[test]
fn gibbs_and_random_starts_have_their_laws() {
    let fractions =
        [(ratio(5, 2), Boundary::Wired), (ratio(1, 2), Boundary::Free), (ratio(1, 1), Boundary::Mono)];
    let fractions = fractions.map(|(q, boundary)| {
        Model::new(q, Coupling::from_beta(1.0).unwrap(), CompleteTree::new(2, 1, boundary).unwrap()).unwrap()
    });
    for model in small_models().into_iter().chain(fractions) {
        for name in
            ["sw", "glauber", "rc-heat-bath"].into_iter().filter(|name| chain(name).check(&model).is_ok())
        {
            for start in [Start::Gibbs, Start::Random] {
                let sampler = Sampler::new(&model, &chain(name), DRAWS, start, Seed::new(0)).unwrap();
                let (law, draws): (Vec<f64>, Vec<usize>) = if chain(name).moves_edges() {
                    let index = |open: Vec<bool>| {
                        open.into_iter().rev().fold(0, |set, open| 2 * set + usize::from(open))
                    };
                    (
                        model.random_cluster().unwrap().law().unwrap(),
                        (0..DRAWS).filter_map(|i| sampler.open(i)).map(index).collect(),
                    )
                } else {
                    let potts = model.potts().unwrap();
                    let index = |spins: Vec<Spin>| potts.index(&spins);
                    (potts.law().unwrap(), (0..DRAWS).filter_map(|i| sampler.state(i)).map(index).collect())
                };
                let chances = law
                    .iter()
                    .map(|&gibbs| if start == Start::Gibbs { gibbs } else { 1.0 / law.len() as f64 });
                assert_law(
                    draws.into_iter(),
                    &chances.enumerate().collect(),
                    &format!("{start:?} for {name} on {model}"),
                );
            }
        }
    }
}

#[test]
fn the_default_start_is_exact_where_that_is_quick() {
    let note = |lattice: &str| {
        let model = Model::new(2, Coupling::from_beta(0.5).unwrap(), lattice.parse::<Lattice>().unwrap());
        Sampler::with_default_start(&model.unwrap(), &Chain::Sw, 1, 0).unwrap().note().map(String::from)
    };
    assert_eq!(note("square:32"), None);
    assert!(note("square:300").unwrap().contains("not stationary"));
}

#[test]
fn fixed_starts_are_what_they_say() {
    let model = Model::tree(2, 1, 3, 1.0, Boundary::Mono).unwrap();
    let sampler = |name, start| Sampler::new(&model, &chain(name), 1, start, Seed::new(0)).unwrap();
    for name in ["sw", "glauber", "even-odd"] {
        assert_eq!(sampler(name, Start::Mono).state(0), Some(vec![0; 7]));
    }
    assert_eq!(sampler("rc-sw", Start::Mono).open(0), Some(vec![true; 6]));
    assert_eq!(sampler("rc-heat-bath", Start::Empty).open(0), Some(vec![false; 6]));
}

#[test]
fn a_state_lists_every_vertex_and_starts_a_sampler() {
    for model in small_models() {
        let sampler = Sampler::new(&model, &Chain::Sw, 1, Start::Random, Seed::new(0)).unwrap();
        let (graph, state) = (model.graph().unwrap(), sampler.state(0).unwrap());
        assert!(state.len() == graph.vertices() && graph.pinned().all(|(u, pin)| state[u] == pin), "{model}");
        let again = Sampler::from_states(&model, &Chain::GLAUBER, std::slice::from_ref(&state), Seed::new(0));
        assert_eq!(again.unwrap().state(0), Some(state));
    }
}

#[test]
fn a_record_is_what_the_steps_show_one_by_one() {
    let many = Model::tree(2, 1, 200, 1.0, Boundary::Random(1)).unwrap();
    for (model, name) in [(&general_models()[0], "wolff"), (&many, "sw"), (&small_models()[0], "rc-sw")] {
        let [mut recorded, mut stepped] =
            [(); 2].map(|()| Sampler::new(model, &chain(name), 2, Start::Random, 5).unwrap());
        let trace = recorded.record(7, 3, true).unwrap();
        let (mut rows, mut energies, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for steps in [0, 3, 3] {
            stepped.advance(steps);
            energies.extend_from_slice(stepped.energies());
            for replica in 0..2 {
                let shown = |spin: Spin| if model.is_ising() { [-1, 1][spin] } else { spin as i32 };
                rows.extend(stepped.state(replica).into_iter().flatten().map(shown));
                rows.extend(stepped.open(replica).into_iter().flatten().map(i32::from));
                counts.push(match stepped.observe()[replica] {
                    Observation::Spins { agreeing_edges: edges, .. }
                    | Observation::Edges { open_edges: edges } => edges,
                });
            }
        }
        let values = match trace.states.unwrap().values {
            Values::Narrow(values) => values.into_iter().map(i32::from).collect(),
            Values::Wide(values) => values,
        };
        assert_eq!((trace.steps, trace.energy, values), (vec![0, 3, 6], energies, rows), "{name}");
        assert_eq!([trace.agreeing_edges, trace.open_edges].concat(), counts, "{name}");
        assert!(matches!(recorded.record(1, 0, false), Err(Error::Invalid(_))));
        assert!(matches!(recorded.record(u64::MAX, 1, false), Err(Error::TooLarge(_))));
    }
    let mut large =
        Sampler::new(&Model::tree(2, 15, 2, 1.0, Boundary::Mono).unwrap(), &Chain::Sw, 1, Start::Mono, 0)
            .unwrap();
    assert!(matches!(large.record(100_000, 1, true), Err(Error::TooLarge(_))));
}

#[test]
fn only_the_seed_decides() {
    let model = Model::tree(2, 7, 3, 1.2, Boundary::Mono).unwrap();
    for (name, steps) in
        [("sw", 20), ("glauber", 2000), ("subtree:2", 50), ("rc-sw", 4), ("rc-heat-bath", 500)]
    {
        let run = |threads: usize, seed: u64, first: u64| {
            on_threads(threads, || {
                let mut sampler =
                    Sampler::new(&model, &chain(name), 130, Start::Gibbs, Seed::new(seed)).unwrap();
                (0..first).for_each(|_| sampler.step());
                sampler.advance(steps - first);
                (0..130).map(|replica| (sampler.state(replica), sampler.open(replica))).collect::<Vec<_>>()
            })
        };
        let states = run(1, 0, 0);
        assert!(states == run(2, 0, 3) && states != run(1, 1, 0), "{name}");
        assert_eq!(states.iter().collect::<std::collections::HashSet<_>>().len(), 130, "{name}");
    }
}

#[test]
fn cold_models_and_long_paths_run() {
    let frozen = |n: u64, m: u64| Observation::Spins { agreeing_edges: m, spin0_vertices: n, root_spin: 0 };
    let n = 1_000_000;
    for (name, replicas) in [("sw", 1), ("sw", 4), ("glauber", 1), ("tiled:3", 1)] {
        let path = Model::tree(1, n - 1, 2, 40.0, Boundary::Mono).unwrap();
        let cold = Model::tree(2, 9, 3, 700.0, Boundary::Mono).unwrap();
        for (model, start, expected) in
            [(path, Start::Mono, frozen(n as u64, n as u64)), (cold, Start::Gibbs, frozen(1023, 2046))]
        {
            let mut sampler = Sampler::new(&model, &chain(name), replicas, start, Seed::new(0)).unwrap();
            sampler.advance(2);
            assert_eq!(sampler.observe()[0], expected, "{name} on {model}");
        }
    }
}

#[test]
fn what_cannot_run_is_refused() {
    let (small, seed) = (Model::tree(2, 1, 2, 1.0, Boundary::Mono).unwrap(), Seed::new(0));
    for name in ["sw", "glauber", "tiled:2", "sw:glauber", "rc-sw", "rc-heat-bath"] {
        for (d, h, replicas) in [(2, 40, 1), (2, 63, 64), (3, 600, 1), (2, 1, usize::MAX), (2, 20, 1 << 20)] {
            let model = Model::tree(d, h, 2, 1.0, Boundary::Mono).unwrap();
            let refusal = Sampler::new(&model, &chain(name), replicas, Start::Gibbs, seed);
            assert!(matches!(refusal, Err(Error::TooLarge(_))), "{name} on {model}");
        }
        assert!(matches!(Sampler::new(&small, &chain(name), 0, Start::Mono, seed), Err(Error::Invalid(_))));
    }
    assert!(matches!(Sampler::new(&small, &Chain::Sw, 1, Start::Empty, seed), Err(Error::Unsupported(_))));
    let dense =
        Model::new(crate::numeric::ratio(1, 2), small.coupling().clone(), Graph::complete(30).unwrap())
            .unwrap();
    let refusal = Sampler::new(&dense, &chain("rc-heat-bath"), 1, Start::Gibbs, seed);
    assert!(matches!(refusal, Err(Error::TooLarge(_))));
    for starts in [vec![], vec![vec![0; 3]], vec![vec![0; 7], vec![0, 2, 0, 0, 0, 0, 0]], vec![vec![1; 7]]] {
        assert!(matches!(Sampler::from_states(&small, &Chain::Sw, &starts, seed), Err(Error::Invalid(_))));
    }
    assert!(Sampler::from_states(&small, &Chain::ClusterSw, &[vec![0; 7]], seed).is_err());
}

#[test]
fn a_fast_step_allocates_nothing() {
    for (name, h, replicas) in [("sw", 19, 1), ("sw", 4, 100), ("glauber", 8, 2), ("rc-heat-bath", 8, 2)] {
        on_threads(1, || {
            let model = Model::tree(2, h, 3, 1.2, Boundary::Mono).unwrap();
            let at_first = allocations();
            let mut sampler =
                Sampler::new(&model, &chain(name), replicas, Start::Mono, Seed::new(0)).unwrap();
            let once_built = allocations();
            for _ in 0..20 {
                sampler.step();
                sampler.observe();
            }
            assert!(at_first < once_built && once_built == allocations(), "{name}");
        });
    }
}
