//! Faults that have been reported of real samplers, and others of their kinds, on lattices and general systems.

use std::process::Command;
use std::time::Duration;

use rand::RngExt;
use rand::seq::SliceRandom;
use swtree::audit::Feature::{Couplings, Field, Fields, Negative, Parallel, Ties};
use swtree::audit::Test::{Energy, Forgetting, Independence, Stationarity, Validity};
use swtree::audit::{self, Audit, Feature, Finding, Message, Process, Reply, Report, Test};
use swtree::model::{Hamiltonian, Lattice, Terms};
use swtree::{Coupling, Model, Seed};

use crate::audit::systems::*;
use crate::compiled::SAMPLER;
use crate::share::share;

const CRITICAL: f64 = 0.440_686_793_509_771_5;

#[track_caller]
fn found(report: Report, test: Test, cause: &str) -> Finding {
    println!("{report}\n  and {} steps more", report.diagnosis_steps);
    let finding = report.finding.expect("a finding");
    assert!(finding.test == test && finding.cause.as_deref().unwrap_or("").contains(cause));
    finding
}

fn on(lattice: &str, beta: f64, coupling: f64) -> Audit {
    let model =
        Model::new(2, Coupling::from_beta(beta).unwrap(), lattice.parse::<Lattice>().unwrap()).unwrap();
    let model =
        model.with_hamiltonian(Hamiltonian { couplings: Terms::Same(coupling), ..Hamiltonian::ISING });
    Audit { models: vec![model.unwrap()], ..Audit::default() }
}

fn small(with: &[Feature]) -> Audit {
    Audit {
        ising: true,
        with: with.to_vec(),
        max_vertices: Some(12),
        budget: Some(200_000),
        ..Audit::default()
    }
}

/// Heat bath, on the request as `misread` leaves it.
fn misreading(audit: &Audit, misread: impl Fn(&mut Message)) -> Report {
    audit_of(audit, |message| {
        let mut message = message.clone();
        misread(&mut message);
        reply(&message, stepping(heat_bath))
    })
}

fn fields<'a>(message: &'a mut Message) -> &'a mut Vec<f64> {
    let Some(audit::Fields::Ising(fields)) = &mut message.fields else { panic!("no Ising fields") };
    fields
}

#[test]
fn the_starts_are_returned_untouched() {
    for audit in [on("square:4", CRITICAL, 1.0), ising("square:2,3,4")] {
        found(audit_step(&audit, |_, _, _| {}), Forgetting, "ever");
    }
}

#[test]
fn the_first_two_proposals_after_seeding_are_always_accepted() {
    let answer = |message: &Message| {
        let proposals = std::cell::Cell::new(0);
        reply(message, |system, spins, steps, rng| {
            for &u in (0..steps).flat_map(|_| &system.free) {
                proposals.set(proposals.get() + 1);
                spins[u] = if proposals.get() <= 2 { 1 - spins[u] } else { system.heat_bath(u, spins, rng) };
            }
        })
    };
    for audit in [small(&[]), Audit { pinned: false, ..small(&[Field]) }, ising("square:2,3,4")] {
        found(audit_of(&audit, answer), Stationarity, "first draws after seeding");
    }
}

#[test]
fn a_metropolis_sweep_in_a_fixed_order_is_reducible() {
    let sweep: Step =
        |system, spins, rng| (0..spins.len()).for_each(|u| spins[u] = system.metropolis(u, spins, rng));
    found(audit_step(&on("chain:6", 0.6, 1.0), sweep), Forgetting, "");
    found(audit_step(&on("square:3", CRITICAL, 1.0), sweep), Forgetting, "trap");
    found(audit_step(&ising("square:3,5"), sweep), Forgetting, "trap");
}

#[test]
fn a_table_of_flip_chances_is_indexed_by_the_neighbours_sum() {
    let tabled: Step = |system, spins, rng| {
        for _ in 0..spins.len() + rng.random_range(0..2) {
            let u = system.any_free(rng);
            let sum: i32 =
                system.around[u].iter().map(|&(v, _)| if spins[v] == spins[u] { 1 } else { -1 }).sum();
            if sum <= 0 || rng.random::<f64>() < (-system.strengths[0] * f64::from(sum)).exp() {
                spins[u] = 1 - spins[u];
            }
        }
    };
    found(audit_step(&on("square:4", 0.4, -1.0), tabled), Stationarity, "no effect");
    let audit = Audit { with: vec![Negative], ..ising("square:2,3,4") };
    found(audit_step(&audit, tabled), Stationarity, "negative couplings have no effect");
}

#[test]
fn a_doubled_periodic_bond_is_kept_once() {
    let once = |message: &mut Message| {
        let key = |edge: usize| message.edges[edge].map(|u| 1u128 << u).iter().sum::<u128>();
        let is_first = |edge| (0..edge).all(|earlier| key(earlier) != key(edge));
        message.couplings = Some((0..message.edges.len()).map(|edge| f64::from(is_first(edge))).collect());
    };
    for audit in [ising("square:2,3,4"), small(&[Parallel])] {
        let finding = found(misreading(&audit, once), Stationarity, "parallel edges count once");
        assert!(!finding.cause.unwrap().contains("half"));
    }
    // On this model alone, the two are the same law.
    let cause = found(misreading(&on("square:2", 0.4, 1.0), once), Stationarity, "; or else ").cause.unwrap();
    assert!(cause.contains("parallel edges") && cause.contains("half the"));
}

#[test]
fn a_sum_of_spins_is_held_in_a_signed_byte() {
    let wrapping: Step = |system, spins, rng| {
        for &u in &system.free {
            let sum =
                system.around[u].iter().fold(0i8, |sum, &(v, _)| sum.wrapping_add(2 * spins[v] as i8 - 1));
            spins[u] = usize::from(
                rng.random::<f64>() * (1.0 + (-system.strengths[0] * f64::from(sum)).exp()) < 1.0,
            );
        }
    };
    for pinned in [true, false] {
        let audit = Audit { ising: true, pinned, budget: Some(300_000), ..Audit::default() };
        found(audit_step(&audit, wrapping), Stationarity, "degree over 127");
    }
}

/// Metropolis at 1 + n/`per` distinct sites at once.
fn at_once(per: usize, system: &System, spins: &mut [usize], rng: &mut rand_chacha::ChaCha8Rng) {
    let sites = rand::seq::index::sample(rng, spins.len(), 1 + spins.len() / per);
    let new: Vec<_> = sites.iter().map(|u| (u, system.metropolis(u, spins, rng))).collect();
    new.into_iter().for_each(|(u, spin)| spins[u] = spin);
}

#[test]
fn on_large_lattices_several_sites_are_updated_at_once() {
    let sweep: Step = |system, spins, rng| {
        let per = if spins.len() < 100 { usize::MAX } else { 5 };
        (0..(spins.len().min(per) + rng.random_range(0..2))).for_each(|_| at_once(per, system, spins, rng));
    };
    found(
        audit_step(&Audit { budget: Some(100_000), ..ising("square:4,5,10") }, sweep),
        Stationarity,
        "100 vertices or more",
    );
}

#[test]
#[ignore = "takes a few minutes"]
fn one_site_in_a_hundred_is_updated_at_once() {
    let sweep: Step = |system, spins, rng| {
        (0..spins.len() / (1 + spins.len() / 100) + rng.random_range(0..2))
            .for_each(|_| at_once(100, system, spins, rng));
    };
    found(audit_step(&ising("square"), sweep), Stationarity, "");
    let is_caught = |&seed: &u64| {
        let step: Step = |system, spins, rng| at_once(100, system, spins, rng);
        audit_step(&Audit { seed, ..ising("square:16") }, step).finding.is_some()
    };
    assert!(share(0..10).iter().all(is_caught));
}

#[test]
fn some_sites_are_never_updated() {
    fn sweep_of_first(count: usize, system: &System, spins: &mut [usize], rng: &mut rand_chacha::ChaCha8Rng) {
        (0..count).for_each(|u| spins[u] = system.heat_bath(u, spins, rng));
    }
    let but_a_row: Step = |system, spins, rng| sweep_of_first(spins.len() - 4, system, spins, rng);
    let up_to_63: Step = |system, spins, rng| sweep_of_first(spins.len().min(63), system, spins, rng);
    for (sizes, step, cause) in [
        ("square:4", but_a_row, "4 vertices, from 12 to 15, are never updated"),
        ("square:4,8", up_to_63, "vertex 63 is never updated"),
    ] {
        found(audit_step(&Audit { budget: Some(60_000), ..ising(sizes) }, step), Forgetting, cause);
    }
}

#[test]
fn a_periodic_boundary_is_left_open() {
    let open = |message: &mut Message| {
        message.couplings = Some(message.edges.iter().map(|[from, to]| f64::from(from < to)).collect());
    };
    found(misreading(&ising("square:3,4"), open), Stationarity, "the boundary is open");
}

#[test]
fn a_lattice_is_helical_or_transposed() {
    type Next = fn(usize) -> usize;
    let (helical, transposed): (Next, Next) = (|u| (u + 1) % 36, |u| u / 6 * 6 + (u + 1) % 6);
    for (lattice, n, next, cause) in
        [("square:6", 36, helical, "helical"), ("square:4x6", 24, transposed, "the other order")]
    {
        let edges: Vec<_> = (0..n).flat_map(|u| [[u, next(u)], [u, (u + 6) % n]]).collect();
        let report = audit_of(&on(lattice, 0.4, 1.0), |message| {
            let mut message = message.clone();
            message.edges = &edges;
            reply(&message, stepping(heat_bath))
        });
        found(report, Stationarity, cause);
    }
}

#[test]
fn a_checkerboard_meets_an_odd_side() {
    found(audit_step(&ising("square:2,3,4,5"), checkerboard), Stationarity, "with an odd side");
}

#[test]
fn energies_are_wrong_and_the_formula_is_named() {
    let audit = Audit { energies: true, with: vec![Field], ..ising("square:2,3,4") };
    type Energy = fn(&Message, &[i64]) -> f64;
    let slips: [(Energy, &str); 7] = [
        (|message, state| 2.0 * energy(message, state), "twice the true ones, a factor of 2"),
        (|message, state| energy(message, state) / 2.0, "half the true ones, a factor of 0.5"),
        (|message, state| energy(message, state) / 4.0, "a factor of 0.25"),
        (|message, state| energy(message, state) / state.len() as f64, "divided by the number of vertices"),
        (|message, state| energy(message, state) + state.len() as f64, "off by a constant, which is 4 here"),
        (
            |message, state| energy(message, &state.iter().map(|s| -s).collect::<Vec<_>>()),
            "field with the wrong sign",
        ),
        (|message, state| energy(message, state).powi(2), "no common formula"),
    ];
    for (slip, cause) in slips {
        let report = audit_of(&audit, |message| {
            let Reply { states, .. } = reply(message, stepping(heat_bath));
            Reply { energies: Some(states.iter().map(|state| slip(message, state)).collect()), states }
        });
        found(report, Energy, cause);
    }
}

#[test]
#[ignore = "takes half a minute"]
fn wolff_draws_from_a_shift_register() {
    let mut command = Command::new(&*SAMPLER);
    command.arg("r250");
    let torus =
        Model::new(2, Coupling::from_beta(2.0 * CRITICAL).unwrap(), "square:16".parse::<Lattice>().unwrap());
    let audit = Audit { models: vec![torus.unwrap()], ..Audit::default() };
    let report = audit.run(Process::spawn(command, Duration::from_secs(60)).unwrap()).unwrap();
    assert!(found(report, Stationarity, "random number generator").seen.contains("too low"));
}

#[test]
fn tempering_sets_every_rung_to_the_start() {
    let audit = on("square:3", CRITICAL, 1.0);
    found(audit_of(&audit, |message| reply(message, tempering(0))), Stationarity, "tempering");
}

#[test]
fn fields_are_misread() {
    let audit = small(&[Field, Fields]);
    let report = misreading(&audit, |message| fields(message).iter_mut().for_each(|h| *h = -*h));
    found(report, Stationarity, "the field has the wrong sign");
    let without_beta = |message: &mut Message| {
        let beta = message.beta;
        fields(message).iter_mut().for_each(|h| *h /= beta);
    };
    found(misreading(&audit, without_beta), Stationarity, "the field is not multiplied by β");
    found(misreading(&audit, |message| fields(message).rotate_left(1)), Stationarity, "the next vertex's");
    // With no small model, the guesses are tried on the large one.
    let audit = Audit { with: vec![Field], budget: Some(50_000), ..ising("square:4") };
    found(misreading(&audit, without_beta), Stationarity, "the field is not multiplied by β");
}

#[test]
fn couplings_are_misread() {
    let audit = small(&[Negative, Couplings]);
    let changed =
        |change: fn(&mut Vec<f64>)| misreading(&audit, |message| change(message.couplings.as_mut().unwrap()));
    found(changed(|all| all.iter_mut().for_each(|j| *j = j.abs())), Stationarity, "without their sign");
    found(changed(|all| all.rotate_right(1)), Stationarity, "wrong index: the previous edge's");
    found(changed(|all| all.sort_by(|a, b| b.total_cmp(a))), Stationarity, "right index?");
}

#[test]
fn an_error_in_beta_is_named_only_if_it_fits() {
    let (audit, graphs) = (Audit { budget: Some(40_000), ..on("square:4", CRITICAL, 1.0) }, small(&[]));
    found(misreading(&audit, |message| message.beta *= 1.1), Stationarity, "% too high");
    // Wolff clusters until n spins have flipped: large clusters end a sweep, so ordered states are favoured.
    let cut_off: Step = |system, spins, rng| {
        let mut flipped = 0;
        for _ in 0..1000 {
            let old = spins.to_vec();
            wolff(system, spins, rng);
            flipped += old.iter().zip(&*spins).filter(|(a, b)| a != b).count();
            if flipped >= system.free.len() {
                break;
            }
        }
    };
    for audit in [audit, Audit { max_vertices: Some(4), pinned: false, ..graphs }] {
        let cause = found(audit_step(&audit, cut_off), Stationarity, "").cause.unwrap_or_default();
        assert!(!cause.contains("behaves") && !cause.contains("boundary"), "{cause}");
    }
}

#[test]
fn spins_of_0_and_1_are_refused_in_the_ising_convention() {
    let report =
        audit_of(&small(&[]), |message| Reply { states: vec![vec![0; message.vertices]], energies: None });
    assert!(found(report, Validity, "not 0 and 1").seen.contains("[0, 0]"));
}

#[test]
fn samples_without_starts_are_too_hot_stuck_or_dependent() {
    let audit = Audit { starts: false, mix_steps: 20, ..ising("square:2,4") };
    found(misreading(&audit, |message| message.beta /= 2.0), Stationarity, "half the");
    let cold = Audit { starts: false, mix_steps: 20, ..on("square:6", 0.8, 1.0) };
    found(audit_step(&cold, heat_bath), Stationarity, "leave one phase");
    let one_chain = audit_of(&audit, |message| {
        let last = std::cell::RefCell::new(vec![0; message.vertices]);
        reply(message, |system, spins, _, rng| {
            heat_bath(system, &mut last.borrow_mut(), rng);
            spins.copy_from_slice(&last.borrow());
        })
    });
    found(one_chain, Independence, "one leaks into the next");
    let same_seed = audit_of(&audit, |message| {
        reply(message, |system, spins, steps, _| {
            stepping(heat_bath)(system, spins, steps, &mut Seed::new(1).rng())
        })
    });
    found(same_seed, Independence, "the same seed");
    let brief = Audit { mix_steps: 1, ..audit };
    found(audit_step(&brief, heat_bath), Stationarity, "`mix_steps`");
}

#[test]
fn moves_are_accepted_by_the_energy_per_spin() {
    for audit in [small(&[]), ising("square:2,3,4")] {
        found(
            misreading(&audit, |message| message.beta /= message.vertices as f64),
            Stationarity,
            "a factor of 1/n",
        );
    }
}

#[test]
fn metropolis_over_all_sites_takes_every_tie() {
    let shuffled: Step = |system, spins, rng| {
        let mut order = system.free.clone();
        order.shuffle(rng);
        order.into_iter().for_each(|u| spins[u] = system.metropolis(u, spins, rng));
    };
    audit_step(&small(&[]), shuffled).assert_passed();
    for audit in [small(&[Ties]), Audit { with: vec![Ties], ..ising("square:4") }] {
        found(audit_step(&audit, shuffled), Forgetting, "");
    }
}

#[test]
fn energies_may_be_summed_in_single_precision_but_may_not_lack_an_edge() {
    let mut audit = Audit { energies: true, budget: Some(2000), ..on("square:32", 0.2, 1.0) };
    let in_field = Hamiltonian { fields: Terms::Same(0.1), ..Hamiltonian::ISING };
    audit.models[0] = audit.models[0].with_beta(0.6).unwrap().with_hamiltonian(in_field).unwrap();
    let skipping = |skipped: usize| {
        audit_of(&audit, |message| {
            let Reply { states, .. } = reply(message, stepping(heat_bath));
            let energy = |state: &Vec<i64>| {
                let edges = message.edges[skipped..].iter().map(|&[a, b]| (state[a] * state[b]) as f32);
                f64::from(
                    edges
                        .chain(state.iter().map(|&spin| 0.1 * spin as f32))
                        .fold(0.0, |sum, term| sum - term),
                )
            };
            Reply { energies: Some(states.iter().map(energy).collect()), states }
        })
    };
    assert_eq!(skipping(0).finding, None);
    found(skipping(1), Energy, "");
}
