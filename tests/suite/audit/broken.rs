//! The catalogue of broken samplers. Each is caught by the test that should catch it, at the default budget.

use rand::{Rng, RngExt};
use swtree::audit::Test::{Forgetting, Independence, Kernel, Reversibility, Stationarity, Validity};
use swtree::audit::{Audit, Auditee, Finding, Request, Test, from_fn};
use swtree::{Chain, Seed};

use crate::audit::samplers::*;

#[track_caller]
fn caught_in(audit: Audit, test: Test, cause: &str, mut sampler: impl Auditee) -> Finding {
    let report = audit.run(|request: &Request| sampler.answer(request)).unwrap();
    println!("{report}\n  and {} steps more", report.diagnosis_steps);
    let finding = report.finding.expect("a finding");
    assert_eq!(finding.test, test);
    assert!(finding.cause.as_deref().unwrap_or("").contains(cause));
    let again = finding.replay.run(sampler).unwrap().finding.expect("a finding on replay");
    assert_eq!((again.test, &again.model, &again.seen), (test, &finding.model, &finding.seen));
    finding
}

#[track_caller]
fn caught(test: Test, cause: &str, sampler: impl Auditee) -> Finding {
    caught_in(Audit::default(), test, cause, sampler)
}

fn as_sw() -> Audit {
    Audit { chain: Some(Chain::Sw), ..Audit::default() }
}

#[test]
fn spins_out_of_range_and_moved_pins() {
    let numbered_from = |first: isize, gap: isize| {
        from_fn(move |model, spins, rng| {
            spins
                .iter_mut()
                .for_each(|spin| *spin = (first + gap * rng.random_range(0..2i8) as isize) as usize);
            model.graph().pinned().for_each(|(u, pin)| spins[u] = pin);
        })
    };
    caught(Validity, "±1", numbered_from(-1, 2));
    caught(Validity, "from 1 to q", numbered_from(1, 1));
    let moves_pins =
        from_fn(|model, spins, rng| (0..spins.len()).for_each(|u| gibbs_at(u, model, spins, rng)));
    assert_eq!(caught(Validity, "pinned vertex", moves_pins).model.spin_states(), Some(2));
}

#[test]
fn beta_in_another_convention() {
    let finding = caught(Stationarity, "β = 1.80, twice the 0.90 asked for", sw_with(|beta| 2.0 * beta));
    assert_eq!(finding.model.spin_states(), Some(2));
    assert!(Audit::default().run(sw_with(|beta| 2.0 * beta)).unwrap().steps < 200_000);
    caught(Stationarity, "half the", sw_with(|beta| beta / 2.0));
    caught(Stationarity, "not e^(−β)", sw_with(|beta| -p_of(beta).ln()));
    caught(Stationarity, "not a temperature", sw_with(|beta| 1.0 / beta));
    caught(Stationarity, "no effect", sw_with(|_| 0.0));
    caught(Stationarity, "times the", sw_with(|beta| 1.3 * beta));
}

#[test]
fn beta_off_by_two_percent() {
    caught(Stationarity, "too high", sw_with(|beta| 1.02 * beta));
}

#[test]
fn the_boundary_at_half_weight() {
    let sampler = from_fn(|model, spins, rng| {
        let (graph, beta) = (model.graph(), model.coupling().beta());
        let p = |a, b| p_of(if graph.pin(a).or(graph.pin(b)).is_some() { beta / 2.0 } else { beta });
        let cluster =
            clusters(spins.len(), graph.edges(), |a, b| spins[a] == spins[b] && rng.random_bool(p(a, b)));
        recolour(model, spins, &cluster, |_, _| rng.random_range(0..model.q()));
    });
    assert_eq!(caught(Stationarity, "half their weight", sampler).model.spin_states(), Some(2));
}

#[test]
fn a_pinned_cluster_is_recoloured() {
    let sampler = from_fn(|model, spins, rng| {
        let cluster = percolate(model, spins, model.coupling().p(), rng);
        let colours: Vec<_> = spins.iter().map(|_| rng.random_range(0..model.q())).collect();
        model.graph().free().iter().for_each(|&u| spins[u] = colours[cluster[u]]);
    });
    caught(Stationarity, "holds a pin is recoloured", sampler);
}

#[test]
fn neighbours_are_left_out() {
    let keeping = |kept: usize, sweep: bool| {
        from_fn(move |model, spins, rng| {
            let chosen = [any_free(model, rng)];
            for &u in if sweep { model.graph().free() } else { &chosen } {
                spins[u] = heat_bath(model, model.graph().neighbours(u).take(kept).map(|v| spins[v]), rng);
            }
        })
    };
    caught(Stationarity, "no other β", keeping(3, false));
    caught(Stationarity, "no other β", keeping(8, true));
    // On a star a sweep hides the fault, since it redraws the leaves after the centre.
    let unpinned = Audit { pinned: false, ..Audit::default() };
    caught_in(unpinned, Stationarity, "many cycles", keeping(3, true));
}

#[test]
fn an_open_boundary_is_taken_as_periodic() {
    let sampler = from_fn(|model, spins, rng| {
        let last = spins.len() - 1;
        let edges: Vec<_> =
            model.graph().edges().iter().copied().chain((last > 1).then_some([0, last])).collect();
        let p = model.coupling().p();
        let cluster = clusters(spins.len(), &edges, |a, b| spins[a] == spins[b] && rng.random_bool(p));
        recolour(model, spins, &cluster, |_, _| rng.random_range(0..model.q()));
    });
    assert_eq!(caught(Stationarity, "no other β", sampler).model.graph().unwrap().vertices(), 3);
}

#[test]
fn all_sites_are_updated_at_once() {
    let sampler = from_fn(|model, spins, rng| {
        let old = spins.to_vec();
        for &u in model.graph().free() {
            spins[u] = heat_bath(model, model.graph().neighbours(u).map(|v| old[v]), rng);
        }
    });
    caught(Stationarity, "no other β", sampler);
}

#[test]
fn bonds_are_not_cleared_between_steps() {
    let sampler = |request: &Request| {
        let (model, mut rng, mut states) = (request.model, request.rng(), request.starts.to_vec());
        for spins in &mut states {
            let mut open = vec![false; model.graph().edges().len()];
            for _ in 0..request.steps {
                let mut bonds = open.iter_mut();
                let cluster = clusters(spins.len(), model.graph().edges(), |a, b| {
                    let bond = bonds.next().unwrap();
                    *bond |= spins[a] == spins[b] && rng.random_bool(model.coupling().p());
                    *bond
                });
                recolour(model, spins, &cluster, |_, _| rng.random_range(0..model.q()));
            }
        }
        Ok(states)
    };
    caught(Stationarity, "carried from step to step", sampler);
}

fn with_modulo_bias() -> impl Auditee {
    from_fn(|model, spins, rng| {
        let cluster = percolate(model, spins, model.coupling().p(), rng);
        recolour(model, spins, &cluster, |_, _| usize::from(rng.random::<u8>()) % model.q());
    })
}

#[test]
fn spins_are_drawn_with_modulo_bias() {
    caught(Stationarity, "byte % q", with_modulo_bias());
}

#[test]
#[ignore = "slow: a calibration"]
fn three_spins_are_drawn_with_a_bias_of_86_against_85() {
    caught_in(Audit { q: vec![3], ..Audit::default() }, Stationarity, "", with_modulo_bias());
}

#[test]
fn vertex_numbers_are_kept_in_a_byte() {
    let sampler = from_fn(|model, spins, rng| {
        let edges: Vec<_> = model.graph().edges().iter().map(|ends| ends.map(|u| u % 256)).collect();
        let p = model.coupling().p();
        let cluster = clusters(spins.len(), &edges, |a, b| spins[a] == spins[b] && rng.random_bool(p));
        recolour(model, spins, &cluster, |_, _| rng.random_range(0..model.q()));
    });
    assert!(caught(Stationarity, "", sampler).model.graph().unwrap().vertices() > 256);
}

/// SW whose first step after each seeding gives every cluster the same spin.
fn poor_first_draws(seeded_for_each_run: bool) -> impl Auditee {
    move |request: &Request| {
        let (model, mut rng, mut done) = (request.model, request.rng(), 0);
        Ok(request.run(|spins| {
            let fresh = if seeded_for_each_run { done % request.steps == 0 } else { done == 0 };
            let (cluster, first) = (percolate(model, spins, model.coupling().p(), &mut rng), rng.next_u32());
            recolour(
                model,
                spins,
                &cluster,
                |_, _| if fresh { first } else { rng.next_u32() } as usize % model.q(),
            );
            done += 1;
        }))
    }
}

#[test]
fn the_first_draws_after_seeding_are_dependent() {
    caught(Stationarity, "first step of a run", poor_first_draws(true));
    caught(Stationarity, "first draws after seeding", poor_first_draws(false));
}

/// Gibbs sweeps that take their first two proposals after seeding, as those of dwave-samplers 1.8.0 do.
fn first_proposals_are_taken(request: &Request) -> swtree::Result<Vec<Vec<usize>>> {
    let (model, mut rng, mut proposals) = (request.model, request.rng(), 0);
    Ok(request.run(|spins| {
        for &u in model.graph().free() {
            proposals += 1;
            match proposals {
                ..=2 => spins[u] = other_spin(model, spins[u], &mut rng),
                _ => gibbs_at(u, model, spins, &mut rng),
            }
        }
    }))
}

#[test]
fn the_first_proposals_after_seeding_are_always_taken() {
    for (q, pinned) in [(&[][..], true), (&[2], true), (&[2], false), (&[3], true), (&[5], false)] {
        let audit = Audit { q: q.to_vec(), pinned, ..Audit::default() };
        caught_in(audit, Stationarity, "first draws after seeding", first_proposals_are_taken);
    }
    let small = Audit { q: vec![2], budget: Some(100_000), ..Audit::default() };
    caught_in(small, Stationarity, "first draws after seeding", first_proposals_are_taken);
}

#[test]
fn streams_are_shared_only_on_one_kind_of_model() {
    let kinds: [fn(&swtree::Graph) -> bool; 3] = [
        |graph| graph.vertices() < 10 && graph.pinned().count() > 0,
        |graph| graph.vertices() < 10 && graph.pinned().count() == 0,
        |graph| graph.vertices() > 100,
    ];
    for is_hit in kinds {
        let sampler = |request: &Request| {
            seeded_by(|seed, run| seed + if is_hit(request.model.graph()) { 0 } else { run }).answer(request)
        };
        caught_in(Audit { q: vec![2], ..Audit::default() }, Independence, "share random numbers", sampler);
    }
}

#[test]
fn random_streams_are_shared() {
    caught(Independence, "runs share random numbers", seeded_by(|seed, _| seed));
    caught(Independence, "threads or blocks", seeded_by(|seed, run| seed + run % 171));
    caught(Independence, "seed is not used", seeded_by(|_, run| run));
    caught(Stationarity, "reset for every run", seeded_by(|_, _| 42));
}

#[test]
fn runs_share_their_bonds_but_not_their_colours() {
    let sampler = |request: &Request| {
        let (model, mut rng, mut done) = (request.model, request.rng(), 0);
        Ok(request.run(|spins| {
            let mut bonds = Seed::new(request.seed.into()).child((done % request.steps) as u64).rng();
            let cluster = percolate(model, spins, model.coupling().p(), &mut bonds);
            recolour(model, spins, &cluster, |_, _| rng.random_range(0..model.q()));
            done += 1;
        }))
    };
    caught(Independence, "runs share random numbers", sampler);
}

#[test]
fn nothing_moves() {
    let finding = caught(Forgetting, "no single step ever changed", from_fn(|_, _, _| {}));
    assert!(finding.seen.ends_with("reducible, periodic, or slower than 200 steps"));
}

#[test]
fn the_number_of_steps_is_ignored() {
    let sampler = |request: &Request| from_fn(random_gibbs).answer(&Request { steps: 1, ..*request });
    caught(Forgetting, "honoured", sampler);
}

#[test]
fn a_metropolis_sweep_in_a_fixed_order_is_reducible() {
    let sweep = || {
        from_fn(|model, spins, rng| {
            model.graph().free().iter().for_each(|&u| metropolis_at(u, model, spins, rng))
        })
    };
    caught(Forgetting, "never to", sweep());
    let ring = model(2, 1.2, &[[0, 1], [1, 2], [2, 0]], &[]);
    caught_in(Audit { models: vec![ring], ..Audit::default() }, Forgetting, "never to", sweep());
}

#[test]
fn flips_keep_or_alternate_the_parity() {
    let hot = || Audit { models: vec![model(2, 0.0, &[[0, 1]], &[])], ..Audit::default() };
    let flips = |count| {
        from_fn(move |model, spins, rng| (0..count).for_each(|_| random_metropolis(model, spins, rng)))
    };
    caught_in(hot(), Forgetting, "only 2 of 4 states", flips(2));
    caught_in(hot(), Forgetting, "periodically", flips(1));
}

#[test]
fn a_recolouring_keeps_each_spins_parity() {
    let sampler = from_fn(|model, spins, rng| {
        let (q, cluster) = (model.q(), percolate(model, spins, model.coupling().p(), rng));
        let stride = if q % 4 == 0 { 2 } else { 1 };
        recolour(model, spins, &cluster, |_, old| (old + stride * rng.random_range(0..q)) % q);
    });
    assert_eq!(caught(Forgetting, "only 4 of 16 states", sampler).model.spins(), Ok(4));
}

#[test]
fn right_samplers_that_are_not_what_was_asked_for() {
    let one_cluster = from_fn(|model, spins, rng| {
        let cluster = percolate(model, spins, model.coupling().p(), rng);
        let chosen = cluster[any_free(model, rng)];
        recolour(
            model,
            spins,
            &cluster,
            |u, old| if u == chosen { rng.random_range(0..model.q()) } else { old },
        );
    });
    caught_in(as_sw(), Kernel, "not sw", one_cluster);
    let twice = from_fn(|model, spins, rng| (0..2).for_each(|_| sw(model, spins, rng)));
    caught_in(as_sw(), Kernel, "not sw", twice);
    let reversible = Audit { reversible: true, ..Audit::default() };
    caught_in(reversible, Reversibility, "fixed order", from_fn(gibbs_sweep));
}

#[test]
fn opposite_pins_are_summed_into_one_field() {
    let sampler = || {
        from_fn(|model, spins, rng| {
            let graph = model.graph();
            let pins = |u: usize, spin| graph.neighbours(u).filter(|&v| graph.pin(v) == Some(spin)).count();
            let cancelled = |u: usize| pins(u, 0) == pins(u, 1);
            let counts =
                |a, b| !(graph.pin(a).is_some() && cancelled(b) || graph.pin(b).is_some() && cancelled(a));
            let open = |a: usize, b: usize| {
                spins[a] == spins[b] && counts(a, b) && rng.random_bool(model.coupling().p())
            };
            let cluster = clusters(spins.len(), graph.edges(), open);
            recolour(model, spins, &cluster, |_, _| rng.random_range(0..model.q()));
        })
    };
    Audit { q: vec![2], budget: Some(200_000), ..Audit::default() }.run(sampler()).unwrap().assert_passed();
    caught_in(Audit { q: vec![2], ..as_sw() }, Kernel, "not sw", sampler());
    caught_in(Audit { q: vec![3], ..Audit::default() }, Stationarity, "", sampler());
}
