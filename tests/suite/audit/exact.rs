//! The exact audit, on a single-site step with a choice of faults.

use swtree::audit::{ExactAudit, Feature, Test};
use swtree::{Chain, Constant, Error, Potts, Source, Spin, Step, SwendsenWang, Weight, ratio};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    CoinOffBy1e12,
    FixedOrder,
    KeepsParity,
    OutOfRange,
    RejectionLoop,
}

/// Metropolis with a uniform proposal, and a coin for each edge that the move would cut.
struct Metropolis(Potts, Fault);

impl Step for Metropolis {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        let Self(model, fault) = self;
        let (free, q) = (model.graph().free(), model.q());
        let sites = if *fault == Fault::FixedOrder { free } else { &free[source.uniform(free.len())..][..1] };
        for &u in sites {
            let new = match fault {
                Fault::KeepsParity if q % 2 == 0 => (spins[u] + 2 * source.uniform(q)) % q,
                Fault::OutOfRange => source.uniform(q + 1),
                Fault::RejectionLoop => {
                    std::iter::repeat_with(|| source.uniform(q + 1)).find(|&s| s < q).unwrap()
                }
                _ => source.uniform(q),
            };
            let agreeing = |spin| model.graph().neighbours(u).filter(|&v| spins[v] == spin).count();
            let mut accept =
                model.coupling().w::<S::Weight>().power(agreeing(spins[u]).saturating_sub(agreeing(new)));
            if *fault == Fault::CoinOffBy1e12 && agreeing(new) < agreeing(spins[u]) {
                accept = accept * Constant::new(ratio(999_999_999_999, 1_000_000_000_000)).get::<S::Weight>();
            }
            if source.coin(&accept) {
                spins[u] = new;
            }
        }
    }
}

fn failure(audit: &ExactAudit, fault: Fault) -> Option<(Test, usize)> {
    let found = audit.run(|model| Ok(Metropolis(model, fault))).unwrap()?;
    println!("{found}");
    Some((found.test, found.model.spin_states().unwrap()))
}

#[test]
fn each_fault_fails_its_own_test_on_a_smallest_model() {
    let plain = ExactAudit::default();
    let reversible = ExactAudit { reversible: true, ..plain.clone() };
    let glauber = ExactAudit { chain: Some(Chain::GLAUBER), ..plain.clone() };
    assert_eq!(failure(&reversible, Fault::None), None);
    assert_eq!(failure(&plain, Fault::FixedOrder), None);
    assert_eq!(failure(&plain, Fault::CoinOffBy1e12), Some((Test::Stationarity, 2)));
    assert_eq!(failure(&plain, Fault::OutOfRange), Some((Test::Validity, 2)));
    assert_eq!(failure(&plain, Fault::KeepsParity), Some((Test::Ergodicity, 2)));
    assert_eq!(failure(&reversible, Fault::FixedOrder), Some((Test::Reversibility, 4)));
    assert_eq!(failure(&glauber, Fault::None), Some((Test::Kernel, 2)));
}

#[test]
fn sw_has_its_own_kernel() {
    let audit = ExactAudit { reversible: true, chain: Some(Chain::Sw), ..ExactAudit::default() };
    audit.assert_passes(|model| Ok(SwendsenWang(model)));
}

#[test]
#[should_panic(expected = "stationarity")]
fn the_assertion_fails_on_a_fault() {
    ExactAudit::default().assert_passes(|model| Ok(Metropolis(model, Fault::CoinOffBy1e12)));
}

#[test]
fn an_audit_that_could_check_nothing_is_an_error() {
    let audit = ExactAudit::default();
    let looping = audit.run(|model| Ok(Metropolis(model, Fault::RejectionLoop)));
    assert!(matches!(looping, Err(Error::RejectionLoop(_))));
    let only = |q| {
        audit.run(|model| match model.q() == q {
            true => Ok(Metropolis(model, Fault::None)),
            false => Err(Error::Unsupported("another q".into())),
        })
    };
    assert_eq!(only(2), Ok(None));
    assert_eq!(only(99), Err(Error::Unsupported("the audit checked no model: another q".into())));
}

/// Heat bath at one site of any system. With the flag, it leaves the fields out.
struct General(Potts, bool);

impl Step for General {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        let (model, graph) = (&self.0, self.0.graph());
        let u = graph.free()[source.uniform(graph.free().len())];
        let weight = |spin| {
            let broken = graph.incident(u).filter(|&(v, edge)| !model.is_satisfied(edge, spin, spins[v]));
            let field = if self.1 { S::Weight::one() } else { model.field(u, spin) };
            broken.fold(field, |weight, (_, edge)| weight * model.w::<S::Weight>(edge))
        };
        spins[u] = source.weighted(&(0..model.q()).map(weight).collect::<Vec<_>>());
    }
}

#[test]
fn lattices_and_features_are_audited_exactly() {
    let graphs = ExactAudit { cases: 30, ..ExactAudit::default() };
    let rings = ExactAudit { lattices: Some("chain:2,3".parse().unwrap()), ising: true, ..graphs.clone() };
    for plain in [graphs, rings] {
        let with = |features: &[Feature]| ExactAudit { with: features.to_vec(), ..plain.clone() };
        with(&Feature::ALL).assert_passes(|model| Ok(General(model, false)));
        with(&[Feature::Negative]).assert_passes(|model| Ok(General(model, true)));
        let found = with(&[Feature::Field]).run(|model| Ok(General(model, true))).unwrap().unwrap();
        assert!(found.test == Test::Stationarity && found.model.is_ising() == plain.ising, "{found}");
        assert_eq!(
            failure(&with(&[Feature::Negative]), Fault::None).map(|it| it.0),
            Some(Test::Stationarity)
        );
    }
}

#[test]
fn energies_and_samples_without_starts_are_audited_exactly() {
    let audit = ExactAudit { cases: 20, ..ExactAudit::default() };
    let test =
        |audit: ExactAudit| audit.run(|model| Ok(General(model, false))).unwrap().map(|found| found.test);
    let energies = |energy| ExactAudit { energies: Some(energy), ..audit.clone() };
    assert_eq!(test(energies(|model, spins| model.disagreeing(spins) as f64)), None);
    assert_eq!(test(energies(|model, spins| 2.0 * model.disagreeing(spins) as f64)), Some(Test::Energy));
    // One redraw is an exact sample of one vertex, and of no more.
    let alone = ExactAudit { starts: false, ..audit.clone() };
    assert_eq!(test(ExactAudit { max_vertices: Some(1), ..alone.clone() }), None);
    assert_eq!(test(alone), Some(Test::Forgetting));
}
