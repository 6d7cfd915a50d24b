//! A call that is given a short state, or a vertex or number out of range, never answers.

use std::panic::{AssertUnwindSafe, catch_unwind};

use swtree::chain::{BlockDynamics, ClusterSw, EdgeRule, RestrictedSw, SingleEdge};
use swtree::dense::Joint;
use swtree::{
    Blocks, Boundary, Chain, Count, Kernel, Model, Rational, Sampler, Seed, Source, Start, Step,
    SwendsenWang, mean, outcomes,
};

macro_rules! assert_panics {
    ($($call:expr),+ $(,)?) => {
        $(assert!(catch_unwind(AssertUnwindSafe(|| { let _ = $call; })).is_err(), "{} answered", stringify!($call));)+
    };
}

/// Three free vertices, four pinned ones, six edges and eight states.
fn model() -> Model {
    Model::tree(2, 1, 2, 1.0, Boundary::Mono).unwrap()
}

#[test]
fn states_and_vertices_are_checked() {
    let (potts, cluster) = (model().potts().unwrap(), model().random_cluster().unwrap());
    assert_eq!((potts.index(&potts.state(7)), cluster.state(63)), (7, vec![true; 6]));
    assert_panics!(
        potts.state(8),
        cluster.state(64),
        potts.index(&[0; 3]),
        potts.index(&[0; 8]),
        potts.index(&[0, 0, 2, 0, 0, 0, 0]),
        potts.disagreeing(&[0; 6]),
        potts.graph().agreeing(&[0; 8]),
        potts.graph().pin(7),
        potts.graph().neighbours(7),
        Blocks::tiles(potts.graph(), &[7]),
    );
    let large = Model::tree(2, 6, 2, 1.0, Boundary::Free).unwrap().potts().unwrap();
    assert_eq!(large.index(&large.state(usize::MAX)), usize::MAX);
    assert_panics!(large.index(&[1; 127]));
}

#[test]
fn a_step_takes_only_a_whole_state() {
    let (potts, cluster, mut stream) =
        (model().potts().unwrap(), model().random_cluster().unwrap(), Seed::new(0).stream());
    for len in [0, 3, 8] {
        assert_panics!(
            SwendsenWang(potts.clone()).step(&mut vec![0; len], &mut stream),
            RestrictedSw::new(potts.clone(), &Blocks::Sites).unwrap().step(&mut vec![0; len], &mut stream),
            BlockDynamics::new(potts.clone(), &Blocks::Sites).unwrap().step(&mut vec![0; len], &mut stream),
            ClusterSw::new(cluster.clone()).unwrap().step(&mut vec![false; len], &mut stream),
            SingleEdge::new(cluster.clone(), EdgeRule::HeatBath)
                .unwrap()
                .step(&mut vec![false; len], &mut stream),
        );
    }
}

#[test]
fn a_kernel_takes_only_a_whole_law() {
    let kernel = Kernel::<Rational>::of_chain(&model(), &Chain::Sw).unwrap();
    let law = model().potts().unwrap().law::<Rational>().unwrap();
    assert_eq!(kernel.unbalanced(&law), None);
    for wrong in [&[], &law[1..], &[&law[..], &law[..]].concat()] {
        assert_panics!(
            kernel.unbalanced(wrong),
            kernel.irreversible(wrong),
            kernel.is_positive(wrong),
            kernel.push(wrong),
            kernel.dirichlet(wrong, &law),
            kernel.dirichlet(&law, wrong),
        );
    }
    let larger = Kernel::of_chain(&model(), &Chain::HEAT_BATH).unwrap();
    assert_panics!(
        kernel.then(&larger),
        larger.then(&kernel),
        kernel.row(8),
        kernel.entry(0, 8),
        kernel.row(1 << 61)
    );
}

#[test]
fn calls_that_can_refuse_do() {
    let (model, count) = (model(), Count::Spin0.at(1));
    assert!(mean(&model, Some(&[0; 7]), &count).is_ok());
    for state in [vec![], vec![0; 2], vec![0; 8], vec![2; 3], vec![2; 7]] {
        assert!(mean(&model, Some(&state), &count).is_err(), "{state:?}");
        assert!(Sampler::from_states(&model, &Chain::Sw, &[state], Seed::new(0)).is_err());
    }
    assert!(Joint::of_spins(&model.potts().unwrap(), &[0], &[7]).is_err());
    assert!(BlockDynamics::new(model.potts().unwrap(), &Blocks::Listed(vec![vec![0, 1, 2, 7]])).is_err());
    let sampler = Sampler::new(&model, &Chain::Sw, 2, Start::Mono, Seed::new(0)).unwrap();
    assert!(sampler.state(1).is_some() && sampler.state(2).is_none());
}

#[test]
fn a_choice_needs_sound_weights() {
    let mut stream = Seed::new(0).stream();
    let unsound: [&[f64]; 6] =
        [&[], &[0.0], &[0.0, 0.0], &[1.0, f64::NAN], &[2.0, -1.0, 2.0], &[1.0, f64::INFINITY]];
    for weights in unsound {
        assert_panics!(stream.weighted(weights));
        assert!(outcomes::<f64, _>(|source| source.weighted(weights)).is_err(), "{weights:?}");
    }
    assert_panics!(stream.uniform(0), stream.coin(&f64::NAN), stream.odds(&1.0, &f64::NAN));
}
