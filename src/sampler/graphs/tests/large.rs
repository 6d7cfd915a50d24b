//! The kernels on graphs of hundreds of vertices, where not every branch can be taken.

use super::{any_state, graph, run};
use crate::model::{Blocks, Coupling, Hamiltonian, Lattice, Levels, Model, Potts, Terms, UnionFind};
use crate::numeric::{Rational, sum};
use crate::random::{Branches, Seed, Source, outcomes};
use crate::sampler::graphs::quads::Quads;
use crate::sampler::graphs::source::{BatchSource, Digits, set_bits};
use crate::sampler::graphs::*;
use crate::sampler::search::TwoSidedSearch;

/// Models with many words of edges, long cycles, and a tree with scrambled numbers.
fn large_models(q: usize) -> Vec<Model> {
    let mut stream = Seed::new(3).stream();
    let name = |u: usize| u * 37 % 301;
    let tree: Vec<_> = (1..301).map(|u| [name(stream.uniform(u.min(250))), name(u)]).collect();
    let pins: Vec<_> = (250..301).map(|u| (name(u), 0)).collect();
    let random: Vec<_> = (0..400).map(|_| [(); 2].map(|()| stream.uniform(301))).collect();
    let lattice = |name: &str| {
        Model::new(q, Coupling::from_beta(0.8).unwrap(), name.parse::<Lattice>().unwrap()).unwrap()
    };
    vec![
        graph(q, 301, &tree, &pins),
        graph(q, 301, &random, &pins[..3]),
        lattice("square:19x14"),
        lattice("cubic:5x4x6"),
    ]
}

/// Opens given edges, picks a given vertex, and shifts each cluster by one more than a vertex of its own.
struct Fixed<'a>(&'a [bool], usize);

impl Source for Fixed<'_> {
    type Weight = f64;

    fn uniform(&mut self, _: usize) -> usize {
        std::mem::take(&mut self.1)
    }

    fn weighted(&mut self, _: &[f64]) -> usize {
        unreachable!("only edges are weighed")
    }
}

impl BatchSource for Fixed<'_> {
    fn thin(&mut self, _: &Potts, lanes: &mut [u64], edge: impl Fn(usize) -> usize) {
        for (i, word) in lanes.iter_mut().enumerate() {
            *word = set_bits(*word).map(|bit| u64::from(self.0[edge(64 * i + bit)]) << bit).sum();
        }
    }

    fn thin_four(&mut self, _: &Potts, lanes: u64, edge: impl Fn(usize) -> usize) -> u64 {
        set_bits(lanes).map(|bit| u64::from(self.0[edge(bit)]) << bit).sum()
    }

    fn fill(&mut self, _: usize, spins: &mut [u16]) {
        spins.iter_mut().zip(1..).for_each(|(spin, shift)| *spin = shift);
    }
}

#[test]
fn on_large_graphs_the_clusters_are_those_of_a_union_find() {
    for (model, chance) in
        large_models(1000).iter().flat_map(|model| [0.25, 0.5, 0.8].map(|chance| (model, chance)))
    {
        let (potts, law, mut stream) =
            (model.potts().unwrap(), model.random_cluster().unwrap(), Seed::new(0).stream());
        let (graph, start) = (potts.graph(), potts.state(0));
        let open: Vec<_> = graph.edges().iter().map(|_| stream.coin(&chance)).collect();
        let mut sets = UnionFind::of(
            graph.vertices(),
            graph.edges().iter().zip(&open).filter(|edge| *edge.1).map(|edge| *edge.0),
        );
        let names: Vec<_> = (0..graph.vertices()).map(|u| sets.find(u)).collect();
        let is_pinned = |u: usize| graph.pinned().any(|(pin, _)| names[pin] == names[u]);

        let sw = Clusters::new(potts.clone(), Levels::new(graph).ok().as_ref());
        let spins = run(&sw, graph, &start, &mut Fixed(&open, 0), 1);
        for (u, &spin) in spins.iter().enumerate() {
            let alike = (0..spins.len()).all(|v| (spins[v] == spin) == (names[v] == names[u]));
            assert!(if is_pinned(u) { spin == 0 } else { spin > 0 && alike }, "vertex {u} of {model}");
        }

        // Vertices that share a quad share the numbers of its edges, so here the spins decide and every coin is heads.
        let start: Vec<_> = (0..spins.len())
            .map(|u| graph.pin(u).unwrap_or(if stream.coin(&chance) { 0 } else { 999 }))
            .collect();
        let mut sets =
            UnionFind::of(spins.len(), graph.edges().iter().copied().filter(|&[a, b]| start[a] == start[b]));
        let (wolff, heads) = (OneCluster::new(&potts).unwrap(), vec![true; open.len()]);
        for (place, &first) in graph.free().iter().enumerate().step_by(17) {
            let inside: Vec<_> = (0..spins.len()).map(|u| sets.find(u) == sets.find(first)).collect();
            let moves = graph.pinned().all(|(pin, _)| !inside[pin]);
            let moved: Vec<_> = start
                .iter()
                .zip(inside)
                .map(|(spin, inside)| (spin + usize::from(inside && moves)) % 1000)
                .collect();
            assert!(
                run(&wolff, graph, &start, &mut Fixed(&heads, place), 1) == moved,
                "from vertex {first} of {model}"
            );
        }

        let mut search = TwoSidedSearch::default();
        for (edge, &[a, b]) in law.graph().edges().iter().enumerate().step_by(3) {
            let mut sets = law.clusters(|other| open[other] && other != edge);
            assert_eq!(
                search.bypasses(&law, &open, edge),
                sets.find(a) == sets.find(b),
                "edge {edge} of {model}"
            );
        }
    }
}

/// Work space is all that a step could carry over wrongly, and the exact tests start with none.
#[test]
fn used_work_space_changes_no_step() {
    fn assert_same(kernel: &impl SpinKernel<f64>, potts: &Potts) {
        let (graph, start) = (potts.graph(), any_state(potts, 0));
        let [mut first, mut second] =
            [(); 2].map(|()| BatchStream::new(BatchStream::coin_of(potts), Seed::new(0)));
        let used = run(kernel, graph, &start, &mut first, 40);
        assert!(
            used != start
                && used == (0..40).fold(start, |state, _| run(kernel, graph, &state, &mut second, 1))
        );
    }
    for potts in large_models(7).iter().map(|model| model.potts().unwrap()) {
        let levels = Levels::new(potts.graph()).ok();
        assert_same(&Clusters::new(potts.clone(), levels.as_ref()), &potts);
        assert_same(&OneCluster::new(&potts).unwrap(), &potts);
        assert_same(&Sites::<ManySpins<_>>::new(&potts, false).unwrap(), &potts);
        let blocks = if levels.is_some() { Blocks::Tiled(3) } else { Blocks::Sites };
        assert_same(&HeatBath::new(&potts, &blocks, false).unwrap(), &potts);
    }
}

/// Picks a given vertex, and leaves every other choice to the branches.
struct At<'a>(usize, &'a mut Branches<Rational>);

impl Source for At<'_> {
    type Weight = Rational;

    fn uniform(&mut self, n: usize) -> usize {
        self.1.uniform(n)
    }

    fn weighted(&mut self, weights: &[Rational]) -> usize {
        self.1.weighted(weights)
    }
}

impl BatchSource for At<'_> {
    fn pick(&mut self, n: usize) -> (usize, Digits) {
        assert!(self.0 < n);
        (self.0, self.1.pick(1).1)
    }
}

/// The models of the exact tests are too small for their vertices to share quads.
#[test]
fn vertices_that_share_quads_draw_from_their_own_laws() {
    fn assert_own(kernel: &impl SpinKernel<Rational>, potts: &Potts) {
        let (start, mut weights) = (any_state(potts, 0), vec![Rational::ZERO; potts.q()]);
        for u in (0..start.len()).step_by(7) {
            let law = outcomes::<Rational, _>(|source| {
                run(kernel, potts.graph(), &start, &mut At(u, source), 1)[u]
            });
            potts.conditional(u, &start, &mut weights);
            let total = sum(weights.iter().cloned());
            assert_eq!(
                law,
                Ok(weights.iter().map(|weight| weight / &total).enumerate().collect()),
                "vertex {u}"
            );
        }
    }
    for (q, sign) in [(2, -1.0), (3, -1.0), (7, 1.0)] {
        let lattice =
            Model::new(q, Coupling::from_beta(0.5).unwrap(), "triangular:14x15".parse::<Lattice>().unwrap())
                .unwrap();
        let couplings =
            Terms::Each((0..630).map(|edge| if edge % 6 == 1 { 2.0 * sign } else { 1.0 }).collect());
        let fields = Terms::Each((0..210 * q).map(|i| f64::from(sign < 0.0 && i % (5 * q) == 1)).collect());
        let potts = lattice
            .with_hamiltonian(Hamiltonian { ising: false, couplings, fields })
            .unwrap()
            .potts()
            .unwrap();
        assert!(Quads::new(&potts).all.len() < 106);
        match q {
            2 => assert_own(&Sites::<TwoSpins<_>>::new(&potts, false).unwrap(), &potts),
            _ => assert_own(&Sites::<ManySpins<_>>::new(&potts, false).unwrap(), &potts),
        }
    }
}
