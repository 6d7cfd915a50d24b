//! A right sampler passes by default, whatever its step is.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use swtree::Seed;
use swtree::audit::{Audit, Feature, Report, Test};
use swtree::stats::Alpha;

use crate::audit::samplers::model;
use crate::audit::systems::*;
use crate::share::share;

/// What is done at a site.
#[derive(Clone, Copy, Debug)]
enum Update {
    HeatBath,
    /// It may propose the old spin, and so never cycles.
    Metropolis,
    Cluster,
}

/// The sites of a step. A pinned one is passed over.
#[derive(Clone, Copy, Debug)]
enum Sites {
    AnyFree,
    Any,
    /// Step t has place t in an order of all vertices, or of the free ones. The number fixes the order, and 0 is theirs.
    InTurn(u64),
    FreeInTurn(u64),
    Sweep(u64),
}

#[derive(Clone, Debug)]
enum Move {
    At(Update, Sites),
    Sw,
    Lazy(Box<Move>),
    Mixture(Box<[Move; 2]>),
    Product(Box<[Move; 2]>),
}

impl Move {
    fn random(depth: usize, rng: &mut ChaCha8Rng) -> Self {
        let (update, order) = (
            [Update::HeatBath, Update::Metropolis, Update::Cluster][rng.random_range(0..3)],
            rng.random_range(0..4),
        );
        match rng.random_range(0..if depth == 0 { 6 } else { 12 }) {
            0 => Self::At(update, Sites::AnyFree),
            1 => Self::At(update, Sites::Any),
            2 => Self::At(update, Sites::InTurn(order)),
            3 => Self::At(update, Sites::FreeInTurn(order)),
            // A sweep of clusters would take too long to test.
            4 => Self::At([Update::HeatBath, Update::Metropolis][order as usize % 2], Sites::Sweep(order)),
            5 => Self::Sw,
            6 | 7 => Self::Lazy(Box::new(Self::random(0, rng))),
            8 | 9 => Self::Mixture(Box::new([0, 1].map(|_| Self::random(depth - 1, rng)))),
            _ => Self::Product(Box::new([0, 1].map(|_| Self::random(depth - 1, rng)))),
        }
    }

    fn step(
        &self,
        system: &System,
        orders: &[[Vec<usize>; 2]],
        t: usize,
        spins: &mut [usize],
        rng: &mut ChaCha8Rng,
    ) {
        let (update, sites) = match self {
            Self::At(update, sites) => (update, sites),
            Self::Sw => return sw(system, spins, rng),
            Self::Lazy(_) if rng.random() => return,
            Self::Lazy(inner) => return inner.step(system, orders, t, spins, rng),
            Self::Mixture(both) => return both[rng.random_range(0..2)].step(system, orders, t, spins, rng),
            Self::Product(both) => return both.iter().for_each(|it| it.step(system, orders, t, spins, rng)),
        };
        let (order, is_free, place) = match *sites {
            Sites::AnyFree => (0, true, Some(rng.random_range(0..system.free.len()))),
            Sites::Any => (0, false, Some(rng.random_range(0..spins.len()))),
            Sites::InTurn(order) => (order, false, Some(t % spins.len())),
            Sites::FreeInTurn(order) => (order, true, Some(t % system.free.len())),
            Sites::Sweep(order) => (order, true, None),
        };
        let all = &orders[order as usize][usize::from(is_free)];
        for &u in
            place.map_or(&all[..], |at| &all[at..=at]).iter().filter(|u| system.free.binary_search(u).is_ok())
        {
            match update {
                Update::HeatBath => spins[u] = system.heat_bath(u, spins, rng),
                Update::Metropolis if rng.random_range(0..system.q) == 0 => {}
                Update::Metropolis => spins[u] = system.metropolis(u, spins, rng),
                Update::Cluster => system.shift_cluster_of(u, spins, rng),
            }
        }
    }

    fn audit(&self, audit: &Audit) -> Report {
        audit_of(audit, |message| {
            let orders = [0, 1, 2, 3].map(|order| {
                let mut all = Vec::from_iter(0..message.vertices);
                match order {
                    0 => {}
                    1 => all.reverse(),
                    2 => all.sort_by_key(|u| u % 2),
                    _ => all.shuffle(&mut Seed::new(0).rng()),
                }
                let free = all
                    .iter()
                    .copied()
                    .filter(|&u| message.pinned.binary_search_by_key(&u, |pin| pin.0).is_err());
                [all.clone(), free.collect()]
            });
            reply(message, |system, spins, steps, rng| {
                (0..steps).for_each(|t| self.step(system, &orders, t, spins, rng))
            })
        })
    }
}

#[test]
fn a_step_may_fall_on_a_pin_or_have_its_place_in_a_fixed_order() {
    for step in [
        Move::At(Update::HeatBath, Sites::Any),
        Move::At(Update::Cluster, Sites::Any),
        Move::At(Update::HeatBath, Sites::FreeInTurn(0)),
    ] {
        let report = step.audit(&Audit::default());
        assert!(report.passed(), "{step:?}: {report}");
    }
}

/// If all the leaves of a vertex are given their unlikely spins, it follows them, and then they rightly stay.
#[test]
fn a_vertex_may_follow_its_leaves() {
    let edges = Vec::from_iter((1..520).map(|u| [(u - 1) / 3, u]));
    for seed in 0..8 {
        let audit = Audit {
            models: vec![model(2, 5.0, &edges, &[])],
            skip: vec![Test::Stationarity],
            seed,
            ..Audit::default()
        };
        Move::At(Update::HeatBath, Sites::InTurn(3)).audit(&audit).assert_passed();
    }
}

/// No run could see a rate of 1e-6 exceeded, but one of 0.1 can be. The runs are the same at both rates, and what does
/// not pass at the larger must at the smaller. `SWTREE_CASES` sets the seeds.
#[test]
#[ignore = "takes half an hour"]
fn random_right_samplers_keep_the_false_alarm_rate_at_the_default_budget() {
    let is_alarm = |&&seed: &&u64| {
        let step = Move::random(2, &mut Seed::new(seed).named("sampler").rng());
        let audit = match seed % 4 {
            0 => ising("square:2,3,4,6"),
            1 => Audit { with: Feature::ALL.to_vec(), max_vertices: Some(65), ..Audit::default() },
            _ => Audit::default(),
        };
        let at = |alpha| step.audit(&Audit { seed, alpha, ..audit.clone() });
        let loose = at(Alpha::new(0.1).unwrap());
        if !loose.passed() {
            println!("seed {seed}, {step:?}: {loose}");
            at(Alpha::RUN).assert_passed();
        }
        !loose.passed()
    };
    let seeds = share(0..std::env::var("SWTREE_CASES").map_or(1000, |cases| cases.parse().unwrap()));
    let alarms = seeds.par_iter().filter(is_alarm).count();
    println!("{alarms} false alarms in {} seeds", seeds.len());
    assert!(10 * alarms <= seeds.len());
}
