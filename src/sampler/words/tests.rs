//! The word-parallel step against the plain one on the same coins, and against itself on other machines.

use std::collections::BTreeMap;

use pulp::Arch;

use super::dice::{Dice, FairDice};
use super::tree::PackedTree;
use super::{Irregular, Nodes, Odds, Packing};
use crate::chain::{ClusterSw, Step, SwendsenWang};
use crate::model::{Boundary, Coupling, Graph, Levels, Model, Spin};
use crate::random::{Seed, Source, archs};
use crate::sampler::group::{Observation, ReplicaGroup};
use crate::sampler::heap::{Heap, first_at};
use crate::sampler::start::{SpinStart, Start, with_pins};
use crate::sampler::testing::{Replay, level_counts_of, observation_of, on_threads};

/// Fair dice that remember the last rows they were asked about, and their answers.
struct Recorder {
    dice: FairDice,
    edges: [Vec<u64>; 2],
    bundles: BTreeMap<usize, [Vec<u64>; 2]>,
    tops: Vec<u64>,
    colours: Vec<Vec<u64>>,
}

impl Recorder {
    fn new(dice: FairDice) -> Self {
        let (edges, bundles, tops, colours) = Default::default();
        Self { dice, edges, bundles, tops, colours }
    }
}

impl Dice for Recorder {
    fn keep_edges(&mut self, arch: Arch, lanes: &mut [u64]) {
        let asked = lanes.to_vec();
        self.dice.keep_edges(arch, lanes);
        self.edges = [asked, lanes.to_vec()];
    }

    fn keep_bundles(&mut self, arch: Arch, bundle: usize, lanes: &mut [u64]) {
        let asked = lanes.to_vec();
        self.dice.keep_bundles(arch, bundle, lanes);
        self.bundles.insert(bundle, [asked, lanes.to_vec()]);
    }

    fn recolour(&mut self, arch: Arch, lanes: &[u64], spins: &mut [u64], stride: usize) {
        self.dice.recolour(arch, lanes, spins, stride);
        (self.tops, self.colours) = (lanes.to_vec(), spins.chunks(stride).map(<[u64]>::to_vec).collect());
    }
}

/// What the last step of `tree` chose for one replica.
fn replay(tree: &PackedTree<Recorder>, heap: Heap, replica: usize) -> Replay {
    let bit = |row: &[u64], lane: usize| row.get(lane / 64).is_some_and(|word| word >> (lane % 64) & 1 == 1);
    let (d, mut coins, mut colours) = (heap.arity, vec![None; heap.edges + 1], vec![None; heap.edges + 1]);
    for forest in tree.forests() {
        let (layout, dice) = (&forest.layout, &forest.dice);
        layout.visit(0..layout.levels.len(), |run| {
            let depth = layout.depth + run.level;
            for (lane, position) in run.lanes().zip(run.positions.clone()) {
                let (u, lane) = (first_at(d, depth) + position, lane + replica);
                let place = 64 * layout.levels[run.level].words.start + lane;
                coins[u] = bit(&dice.edges[0], place).then(|| bit(&dice.edges[1], place));
                let colour =
                    dice.colours.iter().rev().fold(0, |spin, plane| 2 * spin + Spin::from(bit(plane, place)));
                colours[u] = bit(&dice.tops, place).then_some(colour);
                if let Some(bundles) = forest.bundles.as_ref().filter(|_| depth == heap.height) {
                    let tossed = bundles.agreeing().zip(dice.bundles.values());
                    let each = tossed.filter(|(_, [asked, _])| bit(asked, lane));
                    let each = each.flat_map(|((size, _), [_, kept])| vec![Some(bit(kept, lane)); size]);
                    each.enumerate().for_each(|(i, coin)| coins[d * u + 1 + i] = coin);
                }
            }
        });
    }
    Replay { coins: coins.into_iter().flatten().collect(), colours: colours.into_iter().flatten().collect() }
}

fn plan(model: &Model, replicas: usize, slab: usize) -> Packing<'_> {
    Packing {
        replicas,
        slab,
        ..Packing::new(Heap::of(model).unwrap(), model.spins().unwrap(), 64, false).unwrap()
    }
}

fn recorded(plan: &Packing, start: &SpinStart) -> PackedTree<Recorder> {
    let dice = |seed: Seed| Recorder::new(FairDice(plan.odds.clone(), seed.bulk()));
    plan.build_with(start, 0..plan.replicas, Seed::new(0), dice)
}

const CUTS: [(usize, usize); 4] = [(1, 1 << 18), (1, 512), (64, 1 << 18), (64, 4096)];

fn models(shapes: &[(usize, usize)]) -> Vec<Model> {
    let boundaries = [Boundary::Mono, Boundary::Free, Boundary::Random(7)];
    let cases = shapes.iter().flat_map(|&shape| boundaries.clone().map(|boundary| (shape, boundary)));
    let models = cases.flat_map(|((d, h), boundary)| {
        [2, 3, 4, 7, 10, 33].map(|q| Model::tree(d, h, q, 1.5, boundary.clone()))
    });
    models.map(Result::unwrap).collect()
}

#[test]
fn the_plain_step_goes_the_same_way_on_the_same_coins() {
    let mut most_slabs = 0;
    for model in models(&[(1, 0), (1, 9), (2, 0), (2, 1), (2, 9), (3, 6), (5, 3), (11, 2), (70, 1)]) {
        let (potts, heap) = (model.potts().unwrap(), Heap::of(&model).unwrap());
        for (replicas, slab) in CUTS {
            let plan = plan(&model, replicas, slab);
            let start =
                SpinStart::new(&model, if slab == 512 { Start::Gibbs } else { Start::Random }).unwrap();
            let mut tree = recorded(&plan, &start);
            most_slabs = most_slabs.max(tree.forests().count());
            for replica in [0, 37, 63, 9].map(|replica| replica % replicas) {
                let mut spins = with_pins(potts.graph(), tree.free_spins(replica).unwrap());
                tree.advance(1);
                let mut choices = replay(&tree, heap, replica);
                SwendsenWang(potts.clone()).step(&mut spins, &mut choices);
                assert_eq!(choices, Replay::default(), "{model}");
                spins.truncate(heap.vertices);
                assert!(
                    tree.free_spins(replica).unwrap() == spins,
                    "{model}, {replicas} replicas, slabs of {slab}"
                );

                let mut seen = vec![Observation::Edges { open_edges: 0 }; replicas];
                let mut counts = vec![0; replicas * 2 * (heap.height + 1)];
                tree.observe(&mut seen);
                tree.level_counts(&mut counts);
                assert_eq!(seen[replica], observation_of(potts.graph(), &spins), "{model}");
                let counts = counts.chunks(counts.len() / replicas).nth(replica).unwrap();
                assert_eq!(counts, level_counts_of(potts.graph(), &spins), "{model}");
            }
        }
    }
    assert!(most_slabs > 3);
}

const SHAPES: [(usize, usize, usize); 5] = [(1, 4, 2), (2, 0, 3), (2, 9, 2), (3, 5, 10), (70, 1, 3)];

#[test]
fn a_wired_tree_less_its_wired_spin_goes_the_way_of_mono() {
    for ((d, h, q), (replicas, slab)) in SHAPES.into_iter().flat_map(|shape| CUTS.map(|cut| (shape, cut))) {
        let [model, mono] =
            [Boundary::Wired, Boundary::Mono].map(|boundary| Model::tree(d, h, q, 1.5, boundary).unwrap());
        let (graph, plain) = (model.graph().unwrap(), SwendsenWang(mono.potts().unwrap()));
        let mut tree = recorded(&plan(&model, replicas, slab), &SpinStart::Random(q));
        let less_wired = |mut spins: Vec<Spin>| {
            let wired = spins.pop().unwrap();
            with_pins(plain.0.graph(), spins.iter().map(|spin| (spin + q - wired) % q).collect())
        };
        for replica in [0, 37, 63, 9].map(|replica| replica % replicas) {
            let mut seen = vec![Observation::Edges { open_edges: 0 }; replicas];
            let before = tree.free_spins(replica).unwrap();
            tree.observe(&mut seen);
            assert_eq!(seen[replica], observation_of(&graph, &before), "{model}");
            tree.advance(1);
            let (mut spins, mut choices) =
                (less_wired(before), replay(&tree, Heap::of(&mono).unwrap(), replica));
            plain.step(&mut spins, &mut choices);
            assert!(
                choices == Replay::default() && spins == less_wired(tree.free_spins(replica).unwrap()),
                "{model}"
            );
        }
    }
}

#[test]
fn the_plain_step_on_edges_goes_the_same_way_on_the_same_coins() {
    let boundaries = [Boundary::Wired, Boundary::Free, Boundary::Repeat(vec![1])];
    let models = SHAPES
        .iter()
        .flat_map(|&(d, h, q)| boundaries.clone().map(|boundary| Model::tree(d, h, q, 1.5, boundary)));
    for model in models.map(Result::unwrap).filter(|model| !model.edges().is_zero()) {
        let (law, heap, mut stream) =
            (model.random_cluster().unwrap(), Heap::of(&model).unwrap(), Seed::new(1).stream());
        let on_edges = Packing::new(heap, model.spins().unwrap(), 64, true).unwrap();
        for (replicas, slab) in CUTS {
            let mut tree = recorded(&Packing { replicas, slab, ..on_edges.clone() }, &SpinStart::All(0));
            let starts: Vec<Vec<_>> =
                (0..replicas).map(|_| (0..heap.edges).map(|_| stream.coin(&0.6)).collect()).collect();
            let mut next = starts.iter().cloned();
            tree.start_edges(replicas, || next.next().unwrap());
            assert!(tree.open(replicas - 1).as_ref() == starts.last());
            for replica in [0, 37, 63].map(|replica| replica % replicas) {
                let mut open = tree.open(replica).unwrap();
                tree.advance(1);
                let (mut choices, mut clusters) =
                    (replay(&tree, heap, replica), law.clusters(|edge| open[edge]));
                // Only differences of colours matter, so the words give the boundary's cluster 0 and draw nothing for it.
                if law.graph().vertices() > heap.vertices {
                    let wired = clusters.find(heap.vertices);
                    choices.colours.insert((0..wired).filter(|&u| clusters.find(u) == u).count(), 0);
                }
                ClusterSw::new(law.clone()).unwrap().step(&mut open, &mut choices);
                let mut seen = vec![Observation::Edges { open_edges: 0 }; replicas];
                tree.observe(&mut seen);
                assert_eq!(
                    seen[replica],
                    Observation::Edges { open_edges: open.iter().map(|&open| u64::from(open)).sum() }
                );
                assert!(choices == Replay::default() && tree.open(replica) == Some(open), "{model}");
            }
        }
    }
}

#[test]
fn the_plain_step_goes_the_same_way_on_an_irregular_tree() {
    for (q, n) in [(2, 300), (3, 1), (10, 90)] {
        // Vertices breadth first and edges in the order of their lanes, so that the plain step asks in that order.
        let mut stream = Seed::new(0).stream();
        let mut parents = [
            (1..n).map(|u| stream.uniform(u)).collect::<Vec<_>>(),
            (0..n).map(|_| stream.uniform(n)).collect(),
        ];
        parents.iter_mut().for_each(|parents| parents.sort_unstable());
        let edges: Vec<_> =
            parents.concat().into_iter().zip(1..).map(|(parent, u)| [parent, u]).chain([[n, n]]).collect();
        let pins: Vec<_> = (n..2 * n).map(|u| (u, stream.uniform(q))).collect();
        let model =
            Model::new(q, Coupling::from_beta(1.5).unwrap(), Graph::new(2 * n, edges, &pins).unwrap())
                .unwrap();
        let plain = SwendsenWang(model.potts().unwrap());
        let (graph, dice) =
            (plain.0.graph(), FairDice(Odds::new(q, model.coupling(), []), Seed::new(1).bulk()));
        let starts = (0..64).map(|replica| SpinStart::Random(q).state(replica, n, &mut stream));
        let nodes = Nodes::new(graph, &Levels::new(graph).unwrap());
        let mut tree = Irregular::new(nodes.into(), q, starts, Recorder::new(dice));
        for replica in [0, 37, 63, 9] {
            let mut spins = with_pins(graph, tree.free_spins(replica).unwrap());
            tree.advance(1);
            let (dice, bit) = (&tree.dice, |word: u64| word >> replica & 1 == 1);
            let coins =
                dice.edges[0].iter().zip(&dice.edges[1]).filter(|pair| bit(*pair.0)).map(|pair| bit(*pair.1));
            let colour = |u: usize| {
                dice.colours.iter().rev().fold(0, |spin, plane| 2 * spin + Spin::from(bit(plane[u])))
            };
            let mut choices = Replay {
                coins: coins.collect(),
                colours: (0..n).filter(|&u| bit(dice.tops[u])).map(colour).collect(),
            };
            plain.step(&mut spins, &mut choices);
            assert!(
                choices == Replay::default() && spins[..n] == tree.free_spins(replica).unwrap(),
                "{model}"
            );
        }
    }
}

#[test]
fn threads_and_vector_widths_change_no_bit() {
    for model in models(&[(2, 12), (3, 7)]) {
        let start = SpinStart::new(&model, Start::Gibbs).unwrap();
        let run = |arch: Arch, threads: usize| {
            on_threads(threads, || {
                let mut tree = Packing { arch, ..plan(&model, 1, 1024) }.build(&start, 0..1, Seed::new(3));
                let mut seen = [Observation::Edges { open_edges: 0 }];
                tree.advance(4);
                tree.observe(&mut seen);
                (tree.free_spins(0), seen)
            })
        };
        let portable = run(Arch::Scalar, 1);
        assert!(archs().into_iter().all(|arch| run(arch, 2) == portable), "{model}");
    }
}

#[test]
fn slabs_share_no_randomness() {
    let model = Model::tree(2, 12, 2, 0.0, Boundary::Free).unwrap();
    let mut tree = plan(&model, 1, 1024).build(&SpinStart::Random(2), 0..1, Seed::new(0));
    for _ in 0..2 {
        let roots =
            tree.forests().skip(1).map(|slab| (0..64).map(|lane| slab.spin(0, lane)).collect::<Vec<_>>());
        assert_eq!(roots.collect::<std::collections::HashSet<_>>().len(), 8);
        tree.advance(1);
    }
}

#[test]
fn a_gibbs_start_crosses_the_cut() {
    // So cold a free tree has one spin throughout, which each replica draws for itself.
    let model = Model::tree(3, 5, 5, 700.0, Boundary::Free).unwrap();
    let tree =
        plan(&model, 64, 1024).build(&SpinStart::new(&model, Start::Gibbs).unwrap(), 0..64, Seed::new(0));
    let states: Vec<_> = (0..64).map(|replica| tree.free_spins(replica).unwrap()).collect();
    assert!(states.iter().all(|spins| spins.iter().all(|&spin| spin == spins[0])));
    assert!(states.iter().any(|spins| spins[0] != states[0][0]));
}
