//! What is promised of trees past enumeration.

use swtree::analysis::estimate_gap;
use swtree::{Boundary, Chain, Coupling, Embedding, Evidence, Graph, Method, Model, gap, mixing_time, solve};

fn ising(height: usize, beta: f64, boundary: Boundary) -> Model {
    Model::tree(2, height, 2, beta, boundary).unwrap()
}

#[test]
fn the_proof_runs_on_the_known_numbers() {
    let found = gap(&ising(20, 1.2, Boundary::Mono), &Chain::Sw, Method::Bounds, 0).unwrap();
    let proof = found.proof.unwrap();
    assert_eq!(
        format!("{} {:.3} {:.4} {:.2}", proof.ell, proof.vm, proof.gamma, proof.bound()),
        "3 0.0605 0.1508 0.0097"
    );
}

#[test]
fn where_no_route_gives_a_lower_bound_the_bracket_says_why() {
    let found = gap(&ising(60, 3.0, Boundary::Repeat(vec![0, 1])), &Chain::Sw, Method::Bounds, 0).unwrap();
    let note = found.note.unwrap();
    assert_eq!(found.bounds.unwrap().lower().to_f64(), 0.0);
    assert!(note.contains("rounding hides a gap under 1e-9") && note.contains("2(ℓ+1)·VM(ℓ) < 1"), "{note}");
}

#[test]
fn past_the_reach_of_the_compressed_kernel_the_bracket_is_wider_and_says_why() {
    let found =
        gap(&Model::tree(2, 12, 40, 0.3, Boundary::Mono).unwrap(), &Chain::Sw, Method::Bounds, 0).unwrap();
    assert!(found.bounds.unwrap().lower() >= found.proof.unwrap().bound() && found.value.is_none());
    assert!(found.note.unwrap().contains("13 distinct subtrees with 40 spins takes too long"));
}

#[test]
fn a_wired_tree_and_a_listed_one_have_the_bracket_of_mono() {
    let mono = ising(7, 1.4, Boundary::Mono);
    let listed = Model::from(&mono.potts().unwrap());
    let [mono, listed, wired] =
        [(mono, Chain::Sw), (listed, Chain::Sw), (ising(7, 1.4, Boundary::Wired), Chain::ClusterSw)]
            .map(|(model, chain)| gap(&model, &chain, Method::Auto, 0).unwrap().bounds.unwrap());
    assert!(mono == listed && mono == wired && mono.relative_width() < 1e-3, "{mono}, {listed} and {wired}");
}

#[test]
fn an_irregular_tree_of_hundreds_of_vertices_gets_a_narrow_bracket() {
    // Vertex i hangs under an earlier one that a multiplicative hash picks, and the last 100 are pins.
    let edges = (1..400usize).map(|i| [i * 2_654_435_761 % 1009 % i.min(300), i]).collect();
    let pins: Vec<_> = (300..400).map(|pin| (pin, pin % 7 % 2)).collect();
    let model =
        Model::new(2, Coupling::from_beta(0.9).unwrap(), Graph::new(400, edges, &pins).unwrap()).unwrap();
    let bounds = gap(&model, &Chain::Sw, Method::Auto, 0).unwrap().bounds.unwrap();
    assert!(bounds.relative_width() < 0.05, "{bounds}");
}

#[test]
fn log_z_counts_what_rounds_to_nothing_at_each_vertex() {
    // So cold that only single flips count: each of the n vertices costs w³, and the root w².
    let log_z = solve(&ising(200, 40.0, Boundary::Mono), 0).unwrap().log_z.to_f64();
    assert!((log_z / (2f64.powi(201) * (-120f64).exp()) - 1.0).abs() < 1e-12, "{log_z}");
}

#[test]
fn a_path_of_a_million_vertices_is_solved() {
    let path = Model::tree(1, 1_000_000, 2, 20.0, Boundary::Free).unwrap();
    let log_z = solve(&path, 0).unwrap().log_z.to_f64();
    assert!((log_z - 2f64.ln() - 1e6 * (-20f64).exp().ln_1p()).abs() < 1e-10, "{log_z}");
}

#[test]
#[ignore = "slow tier: sampled bounds on 131,071 vertices"]
fn lower_bounds_on_mixing_grow_with_the_height() {
    for boundary in [Boundary::Mono, Boundary::Free, Boundary::Random(3)] {
        let times =
            [5, 16].map(|height| mixing_time(&ising(height, 1.0, boundary.clone()), &Chain::Sw, 0).unwrap());
        assert!(
            times[0].lower < times[1].lower
                && times.iter().all(|time| time.upper.as_ref().is_none_or(|upper| time.lower <= *upper))
        );
    }
}

#[test]
fn the_coupling_bounds_the_wired_heat_bath() {
    let time = mixing_time(&ising(4, 1.0, Boundary::Wired), &Chain::HEAT_BATH, 0).unwrap();
    // Each of the 62 edges must be touched, which takes about 62·ln 62 steps.
    assert!(
        time.evidence == Evidence::Statistical
            && (256..1500).contains(&u32::try_from(time.upper.unwrap()).unwrap())
    );
}

#[test]
fn intervals_cover_the_variational_value() {
    for model in [ising(4, 1.2, Boundary::Mono), Model::tree(3, 2, 3, 0.9, Boundary::Free).unwrap()] {
        // On both trees the variational value is within 0.03% of the gap, and the intervals are 100 times as wide.
        let exact = gap(&model, &Chain::Sw, Method::Bounds, 0).unwrap().bounds.unwrap().upper().to_f64();
        let covers = |seed: &u64| {
            let [low, high] = estimate_gap(&model, &Chain::Sw, Some(16384), *seed).unwrap().interval.unwrap();
            assert!(high - low < 0.1);
            (low..=high).contains(&exact)
        };
        let covered = (0..200).filter(covers).count();
        println!("{covered} of 200 intervals cover on {model}");
        assert!(covered >= 180);
    }
}

#[test]
fn the_slow_boundary_at_full_size() {
    let graph = Model::new(20, Coupling::from_beta(0.097).unwrap(), Graph::complete(64).unwrap()).unwrap();
    let long_stems = Embedding::new(&graph, 2, 10).unwrap();
    assert_eq!(long_stems.height(), 21);
    assert!(
        long_stems.bounds().unwrap().gap_upper().to_f64() <= 1.1e-5
            && long_stems.wired_gap_lower().unwrap().to_f64() >= 0.018
    );

    let theorem =
        Embedding::new(&Embedding::critical_graph(20, 256).unwrap(), 2, 4).unwrap().bounds().unwrap();
    assert!((2.94e-14..=2.95e-14).contains(&theorem.gap_upper().to_f64()));
    assert!((1.40e-20..=1.41e-20).contains(&theorem.heat_bath_gap_upper.to_f64()));
}

#[test]
fn the_embedded_tree_is_slower_to_cross_than_the_wired_one_is_to_settle() {
    let steps =
        Embedding::new(&Embedding::critical_graph(20, 24).unwrap(), 2, 4).unwrap().watch(100_000, 0).unwrap();
    assert!(
        steps.from_empty.min(steps.from_full).unwrap()
            > steps.wired_from_empty.max(steps.wired_from_full).unwrap(),
        "{steps:?}"
    );
}

#[test]
fn lanczos_reaches_a_dense_graph_with_few_states() {
    let model = Model::new(2, Coupling::from_beta(0.3).unwrap(), Graph::complete(9).unwrap()).unwrap();
    let [iterated, certified] = [Method::Lanczos, Method::Certified]
        .map(|method| gap(&model, &Chain::Sw, method, 0).unwrap().value.unwrap());
    assert!((iterated - certified).abs().to_f64() < 1e-10);
}

#[test]
fn a_tile_with_thousands_of_children_is_redrawn_without_underflow() {
    // Each leaf has a pin at 1, so together they hold the root there.
    let (edges, pinned) = ((2..3002).flat_map(|leaf| [[0, leaf], [leaf, 1]]).collect(), [(1, 1)]);
    let model =
        Model::new(3, Coupling::from_beta(1.0).unwrap(), Graph::new(3002, edges, &pinned).unwrap()).unwrap();
    let mut sampler = swtree::Sampler::new(
        &model,
        &"tiled:2".parse().unwrap(),
        1,
        swtree::Start::Mono,
        swtree::Seed::new(0),
    )
    .unwrap();
    sampler.advance(40);
    assert_eq!(sampler.state(0).unwrap()[0], 1);
}
