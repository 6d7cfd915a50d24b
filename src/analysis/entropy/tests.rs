use super::*;
use crate::analysis::Family;
use crate::model::{Coupling, Graph};

fn family(q: usize, beta: f64, boundary: Option<Boundary>) -> Family {
    Family { arity: 2, height: None, q, coupling: Coupling::from_beta(beta).unwrap(), boundary }
}

#[test]
fn under_any_boundary_it_beats_the_route_through_whole_tiles() {
    // That route, with γ = w^(d+1)·((1 − √r₁)/2)^(ℓ−1), gives these at every q.
    for (beta, by_tiles) in
        [(0.3, 0.12004), (0.6, 0.021666), (0.9, 0.0021426), (1.2, 2.2996e-5), (1.3, 1.1615e-6)]
    {
        for q in [2, 3, 10, 1000] {
            assert!(family(q, beta, None).share(&Chain::Sw).unwrap().to_f64() > by_tiles, "{q} {beta}");
        }
    }
    let shares = [1.762, 1.763].map(|beta| family(3, beta, None).share(&Chain::Sw).unwrap().is_zero());
    assert_eq!(shares, [false, true]);
}

#[test]
fn under_mono_there_is_a_share_at_every_temperature() {
    for q in [2, 3] {
        for beta in [0.0, 1e-6, 0.5, 1.0986, 1.3425, 1.8, 3.0, 6.0, 40.0] {
            let [mono, any] = [Some(Boundary::Mono), None].map(|boundary| family(q, beta, boundary));
            let share = mono.share(&Chain::Sw).unwrap();
            assert!(
                share > Wide::ZERO && share * Wide::from(1.0 + 1e-9) >= any.share(&Chain::Sw).unwrap(),
                "{mono}"
            );
        }
    }
}

#[test]
fn a_chain_off_the_tree_is_bounded_by_its_gap_and_by_the_search() {
    let model = Model::new(3, Coupling::from_beta(0.8).unwrap(), Graph::complete(3).unwrap()).unwrap();
    for chain in [Chain::Sw, Chain::Wolff, Chain::GLAUBER, Chain::HEAT_BATH] {
        let EntropyLoss { lower, upper, log_sobolev } = entropy_loss(model.clone(), &chain).unwrap();
        assert!(lower.by == "the gap" && Wide::ZERO < lower.share && lower.share < upper.share, "{chain}");
        assert_eq!(log_sobolev.is_some(), chain != Chain::Wolff);
    }
    let scan = entropy_loss(model, &Chain::Scan).unwrap();
    assert!(scan.lower.share.is_zero() && scan.upper.share < Wide::ONE);
}

#[test]
fn with_no_coupling_glauber_loses_one_vertex_of_n() {
    let EntropyLoss { lower, upper, .. } =
        entropy_loss(Model::tree(2, 1, 2, 0.0, Boundary::Free).unwrap(), &Chain::GLAUBER).unwrap();
    assert!((lower.share.to_f64() - 1.0 / 3.0).abs() < 1e-12 && lower.share < upper.share, "{lower:?}");
}
