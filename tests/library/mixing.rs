//! Mixing times and their curves.

use swtree::{Boundary, Chain, Evidence, Interval, Method, Model, Wide, gap, mixing_time};

#[test]
fn sw_mixes_in_one_step_at_beta_0_whatever_the_size() {
    for boundary in [Boundary::Mono, Boundary::Free, Boundary::Wired, Boundary::Repeat(vec![0, 1])] {
        let time = mixing_time(&Model::tree(2, 100, 3, 0.0, boundary).unwrap(), &Chain::Sw, 0).unwrap();
        assert_eq!((time.steps(), time.evidence), (Some(&1u8.into()), Evidence::Certified));
    }
    // Each step keeps 6e-12 of the 2^101 disagreements.
    let warm = mixing_time(&Model::tree(2, 100, 2, 1e-12, Boundary::Mono).unwrap(), &Chain::Sw, 0).unwrap();
    assert_eq!(warm.upper, Some(3u8.into()));
}

#[test]
fn cold_chains_with_many_wells_are_exact() {
    // The edge has q wells, equally far apart, so the distance is (1 − 1/q)·e^(−gap·t).
    let edge = Model::tree(1, 1, 5, 700.0, Boundary::Free).unwrap();
    let steps = Interval::from(mixing_time(&edge, &Chain::GLAUBER, 0).unwrap().steps().unwrap());
    let rate = gap(&edge, &Chain::GLAUBER, Method::Certified, 0).unwrap().bounds.unwrap().midpoint();
    assert!((steps.midpoint() * rate / Wide::from(3.2f64.ln()) - Wide::ONE).abs() < Wide::from(1e-9));

    // From a separate program, which squares the whole matrix in 230 bits.
    let tree = Model::tree(2, 2, 2, 30.0, Boundary::Free).unwrap();
    assert_eq!(
        mixing_time(&tree, &Chain::GLAUBER, 0).unwrap().steps(),
        Some(&153_108_082_575_197_048_597_949_777_u128.into())
    );
}
