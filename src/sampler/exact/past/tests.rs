//! Coupling from the past is right if the chain keeps the law, the bounds hold every run, and the sample is where a
//! run from the far past ends. Each is tested apart, and then the whole against enumeration.

use std::collections::BTreeMap;

use super::bonds::Open;
use super::coupling::choices;
use super::spins::Possible;
use super::*;
use crate::model::{Coupling, Graph, Hamiltonian, Models, Terms, UnionFind, search};
use crate::numeric::{Rational, Wide, ratio, sum};
use crate::random::outcomes;
use crate::sampler::exact::tests::{is_rejected, lattice, with};
use crate::stats::{Alpha, multinomial};

/// A triangle whose vertex 0 has an edge to a pin.
fn triangle(q: usize, couplings: [f64; 4], fields: Vec<f64>, pin: Spin) -> Model {
    let graph = Graph::new(4, vec![[0, 1], [1, 2], [2, 0], [0, 3]], &[(3, pin)]).unwrap();
    let (couplings, fields) = (Terms::Each(couplings.into()), Terms::Each(fields));
    let model = Model::new(q, Coupling::from_beta(1.0).unwrap(), graph).unwrap();
    model.with_hamiltonian(Hamiltonian { ising: false, couplings, fields }).unwrap()
}

/// Ferromagnets in disguise, with ghosts of several sizes.
fn with_ghosts() -> [Model; 3] {
    [
        triangle(3, [0.9, 0.5, 1.2, 0.7], vec![0., 0., 0., 0.4, -0.3, 0.4, 0.2, 0., 0.9, 0., 0., 0.], 2),
        triangle(2, [-0.9, -0.5, 1.2, -0.7], vec![0., 0., 0.4, 0., 0., 0.6, 0., 0.], 0),
        with(lattice("chain:3", 4, 1.1), 1.0, -0.5),
    ]
}

fn settled(open: &[bool]) -> Vec<Open> {
    open.iter().map(|&open| if open { Open::Both } else { Open::Neither }).collect()
}

/// Whether the law of the bonds, from its definition, is kept by each update and gives the Gibbs law on spins.
fn is_exact(model: &Model) -> Result<bool> {
    let potts = model.potts()?;
    let Some((clusters, bonds)) = ClusterColouring::rounded_by::<Rational, _>(&potts, |x| x) else {
        return Ok(true);
    };
    let (n, m) = (bonds.vertices(), bonds.bonds.len());
    if m > 7 {
        return Ok(true);
    }
    let weight = |open: &Vec<bool>| {
        let ends = || bonds.bonds.iter().zip(open).filter(|x| *x.1).map(|x| x.0.ends.map(|end| end as usize));
        let mut sets = UnionFind::of(n, ends().filter(|ends| ends[1] < n));
        let mut narrowest: BTreeMap<_, _> = (0..n).map(|u| (sets.find(u), bonds.weights.len() - 1)).collect();
        for [u, ghost] in ends().filter(|ends| ends[1] >= n) {
            narrowest.entry(sets.find(u)).and_modify(|least| *least = (ghost - n).min(*least));
        }
        let of_bonds = bonds.bonds.iter().zip(open).map(|(bond, &open)| if open { &bond.p } else { &bond.w });
        of_bonds.chain(narrowest.values().map(|&k| &bonds.weights[k])).fold(Rational::ONE, |all, x| all * x)
    };
    let sets: Vec<Vec<_>> =
        (0..1 << m).map(|set| (0..m).map(|bond| set >> bond & 1 == 1).collect()).collect();
    let weights: Vec<_> = sets.iter().map(weight).collect();
    let total = sum(weights.iter().cloned());
    let mut is_kept = true;
    for bond in 0..m {
        let after = outcomes(|source| {
            let mut runs = bonds.runs(settled(&sets[source.weighted(&weights)]));
            bonds.update(bond, &mut runs, source);
            runs.open
        })?;
        is_kept &= sets.iter().zip(&weights).all(|(set, weight)| after[&settled(set)] == weight / &total);
    }
    let spins = outcomes(|source| {
        clusters.spins(&bonds, sets[source.weighted(&weights)].clone().into_iter(), source)
    })?;
    Ok(is_kept && spins.into_iter().eq(potts.states()?.zip(potts.law()?)))
}

#[test]
fn the_chain_on_bonds_keeps_a_law_that_colours_to_gibbs() {
    for model in with_ghosts() {
        assert!(
            ClusterColouring::new(&model.potts().unwrap()).is_some_and(|found| found.1.bonds.len() <= 7),
            "{model}"
        );
        assert_eq!(is_exact(&model), Ok(true), "{model}");
    }
    for models in [Models::graphs(), Models::systems()] {
        assert_eq!(search(models.max_states(27).max_edges(4), 30, 0, is_exact), Ok(None));
    }
}

#[test]
fn bonds_take_just_the_models_that_a_gauge_makes_ferromagnetic() {
    let takes =
        |name, q, j, h| ClusterColouring::new(&with(lattice(name, q, 1.0), j, h).potts().unwrap()).is_some();
    assert!(takes("square:4", 2, -1.0, 0.0) && takes("square:5", 3, 1.0, -0.2));
    assert!(!takes("square:5", 2, -1.0, 0.0) && !takes("square:4", 3, -1.0, 0.0));
    assert!(!takes("square:4", 2, -1.0, 0.2));
}

/// Whether runs from `starts` stay within the bounds, and, from the far past, end at the sample.
fn holds_every_run<C: GrandCoupling>(
    coupling: C,
    start: impl Fn(&C, &mut Stream) -> C::Bounds,
    holds: impl Fn(&C::Bounds, &C::Bounds) -> bool,
) -> bool {
    let past = FromThePast { coupling, sweeps: 1 };
    (0..12).map(Seed::new).all(|seed| {
        let mut runs: Vec<_> = (0..3).map(|i| start(&past.coupling, &mut seed.child(i).stream())).collect();
        let (mut bounds, mut is_held) = (past.coupling.everything(), true);
        for ago in (0..200).rev() {
            runs.iter_mut()
                .chain([&mut bounds])
                .for_each(|run| past.coupling.sweep(run, &mut choices(seed, ago)));
            is_held &= runs.iter().all(|run| past.coupling.has_met(run) && holds(&bounds, run));
        }
        is_held && past.coupling.has_met(&bounds) && holds(&past.draw(seed), &runs[0])
    })
}

#[test]
fn the_bounds_hold_every_run_and_a_sample_is_where_they_end() {
    let larger = [lattice("square:4", 2, 0.88), with(lattice("open square:4", 3, 1.0), 1.0, -0.3)];
    for model in with_ghosts().into_iter().chain(larger) {
        let start = |bonds: &GhostLaw, source: &mut Stream| {
            bonds.runs(settled(&bonds.bonds.iter().map(|_| source.coin(&0.5)).collect::<Vec<_>>()))
        };
        let bonds = ClusterColouring::new(&model.potts().unwrap()).unwrap().1;
        let is_held = holds_every_run(bonds, start, |bounds, run| {
            bounds.open.iter().zip(&run.open).all(|(bound, open)| *bound == Open::Upper || bound == open)
        });
        assert!(is_held, "{model}");
    }
    for model in conflicting() {
        let (potts, q) = (model.potts().unwrap(), model.spins().unwrap());
        let start = |_: &SpinHeatBath, source: &mut Stream| {
            let spins = potts.state(source.uniform(potts.state_count().unwrap()));
            let may_have = spins.iter().flat_map(|&own| (0..q).map(move |spin| spin == own)).collect();
            Possible { may_have, only: spins.into_iter().map(Some).collect() }
        };
        let is_held = holds_every_run(SpinHeatBath::new(&potts).unwrap(), start, |bounds, run| {
            run.clone().spins().into_iter().enumerate().all(|(u, spin)| bounds.may_have[u * q + spin])
        });
        assert!(is_held, "{model}");
    }
}

/// Models that only the chain on spins takes.
fn conflicting() -> [Model; 3] {
    [
        triangle(2, [0.9, 1.5, 1.2, 0.7], vec![0., 0., 0., 0.4, 0.3, 0., 0., 0.], 0),
        triangle(2, [0.9, -1.5, 1.2, 0.7], vec![0.; 8], 1),
        triangle(3, [0.9, -0.8, 1.2, -0.7], vec![0., 0., 0., 0.4, -0.3, 0., 0.2, 0.9, 0., 0., 0., 0.], 2),
    ]
}

#[test]
fn samples_follow_the_law() {
    for (i, model) in with_ghosts().into_iter().chain(conflicting()).enumerate() {
        let (past, mut source) = (Past::new(&model).unwrap(), Seed::new(0).stream());
        assert_eq!(matches!(past.0, TriedCoupling::Bonds(..)), i < 3);
        let samples: Vec<_> = (0..8000).map(|_| past.draw(&mut source)).collect();
        assert!(!is_rejected(&model, &samples), "{model}");
        assert!(is_rejected(&model.with_beta(1.3 * model.beta()).unwrap(), &samples), "{model}");
    }
}

#[test]
fn the_known_mistakes_would_show() {
    // Two spins that seldom move apart, pulled opposite ways: how soon the runs meet says much about where.
    let model = &triangle(2, [3.0, 0.0, 0.0, 3.0], vec![0., 0., 0., 3., 0., 0., 0., 0.], 0);
    let past = FromThePast { coupling: SpinHeatBath::new(&model.potts().unwrap()).unwrap(), sweeps: 1 };
    let run = |sweeps: u64, stream: &mut Stream| {
        let mut bounds = past.coupling.everything();
        (0..sweeps).for_each(|_| past.coupling.sweep(&mut bounds, stream));
        past.coupling.has_met(&bounds).then(|| bounds.spins())
    };
    let is_biased = |draw: &dyn Fn(Seed) -> Option<Vec<Spin>>| {
        is_rejected(model, &(0..20_000).map(Seed::new).filter_map(draw).collect::<Vec<_>>())
    };
    assert!(!is_biased(&|seed| Some(past.draw(seed).spins())));
    let with_fresh_choices = |seed: Seed| (0..).find_map(|k| run(1 << k, &mut seed.child(k).stream()));
    let forward = |seed: Seed| (1..).find_map(|sweeps| run(sweeps, &mut seed.stream()));
    let impatient = |seed: Seed| run(1, &mut seed.stream());
    assert_eq!([is_biased(&with_fresh_choices), is_biased(&forward), is_biased(&impatient)], [true; 3]);
}

#[test]
fn edge_sets_follow_the_law_at_a_real_q() {
    let graph = Graph::new(4, vec![[0, 1], [1, 2], [2, 0], [2, 3], [1, 1]], &[(0, 0), (3, 0)]).unwrap();
    let at = |q| Model::new(q, Coupling::from_beta(0.9).unwrap(), graph.clone()).unwrap();
    let (sets, mut source) = (ExactEdgeSets::new(&at(ratio(5, 2))).unwrap(), Seed::new(0).stream());
    let mut counts = [0; 32];
    let index = |open: Vec<bool>| open.iter().rev().fold(0, |index, &open| 2 * index + usize::from(open));
    (0..10_000).for_each(|_| counts[index(sets.draw(&mut source))] += 1);
    let is_rejected_at = |q| {
        let law: Vec<_> = at(q).random_cluster().unwrap().law::<Wide>().unwrap();
        let law: Vec<_> = law.iter().map(|mass| mass.to_f64()).collect();
        Alpha::RUN.split(1000).rejects(multinomial::standing(&counts, &law).ln_tail)
    };
    assert_eq!([ratio(5, 2), ratio(7, 4)].map(is_rejected_at), [false, true]);
}
