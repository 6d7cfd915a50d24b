//! Every operator against the dense kernel, and past its reach against the others.

use super::*;
use crate::dense::{Kernel, gap_of, law_of, numerical_gap_of, steps_per_sweep};
use crate::model::{Boundary, Graph, Hamiltonian, Lattice, LatticeKind, Models, Terms, search};
use crate::numeric::Wide;

fn methods(model: &Model, chain: &Chain) -> Result<Vec<Box<dyn Representation>>> {
    Ok(Representations::of(model, chain)?.list)
}

fn gap(model: &Model, chain: &Chain) -> Result<f64> {
    Ok(Plan::new(model, chain)?.gap(Seed::new(0))?.gap)
}

/// Whether `method` finds `truth` to a relative 1e-8, or rightly refuses it as too small.
fn finds(method: &dyn Representation, truth: f64) -> bool {
    match method.second_eigenvalue(Noise(0)) {
        Ok(ritz) => (1.0 - ritz.radius - truth).abs() <= 1e-8 * truth,
        Err(error) => matches!(error, Error::TooLarge(_)) && truth < limits::LANCZOS_GAP,
    }
}

/// Whether each operator for `chain` that takes at most a moment agrees with the dense kernel.
fn agrees(model: &Model, chain: &Chain) -> Result<bool> {
    Ok(compare(model, chain)?.0)
}

/// Likewise, and whether the operators had to give a gap, where a refusal would not do.
fn compare(model: &Model, chain: &Chain) -> Result<(bool, bool)> {
    if chain.check(model).is_err() {
        return Ok((Plan::new(model, chain).is_err(), false));
    }
    let truth = gap_of(model, chain)?.value().expect("the enclosure is narrow").to_f64();
    let mut quick = methods(model, chain)?;
    quick.retain(|method| method.cost().seconds < 0.1);
    Ok((
        !quick.is_empty() && quick.iter().all(|method| finds(&**method, truth)),
        truth >= limits::LANCZOS_GAP,
    ))
}

fn agree_on(models: Models, cases: usize, names: &[&str]) {
    for (name, seed) in names.iter().zip(0..) {
        let (chain, mut answered) = (name.parse().unwrap(), 0);
        let holds = |model: &Model| {
            let (agrees, had_to_answer) = compare(model, &chain)?;
            answered += usize::from(had_to_answer);
            Ok(agrees)
        };
        assert_eq!(search(models, cases, seed, holds), Ok(None), "{name}");
        assert!(4 * answered >= cases, "{name} had to answer only {answered} of {cases} cases");
    }
}

#[test]
fn sw_agrees_with_the_dense_kernel() {
    agree_on(Models::trees().max_states(128), 150, &["sw"]);
    agree_on(Models::graphs(), 150, &["sw"]);
}

#[test]
fn block_chains_agree_with_the_dense_kernel() {
    agree_on(Models::graphs(), 60, &["glauber", "sw:glauber", "even-odd"]);
    agree_on(Models::trees(), 40, &["tiled:2", "subtree:2", "sw:even-odd", "sw:tiled:2", "sw:subtree:3"]);
}

#[test]
fn listed_blocks_agree_with_the_dense_kernel() {
    let holds = |model: &Model| {
        let free = model.graph()?.free().to_vec();
        let (ahead, behind) = (free[..free.len().div_ceil(2)].to_vec(), free[1..].iter().rev().copied());
        let blocks = Blocks::Listed(vec![ahead, vec![], behind.collect()]);
        Ok(agrees(model, &Chain::Blocks(blocks.clone()))? && agrees(model, &Chain::RestrictedSw(blocks))?)
    };
    assert_eq!(search(Models::graphs(), 60, 0, holds), Ok(None));
}

#[test]
fn edge_chains_agree_with_the_dense_kernel() {
    agree_on(Models::clusters(), 80, &["rc-heat-bath", "rc-single-bond", "rc-sw"]);
    agree_on(Models::clusters().whole_q(), 80, &["rc-sw"]);
}

/// How far each operator on the states is from the dense kernel, on a random vector, and whose it is.
fn errors_of_action(model: &Model, chain: &Chain) -> Result<Vec<(String, f64)>> {
    let (kernel, law) = (Kernel::<Wide>::of_chain(model, chain)?, law_of::<Wide>(model, chain)?);
    let Representations { mut list, origin, .. } = Representations::on_spins(model, chain)?;
    list.retain(|method| method.is_on_states() && method.cost().bytes < 1e7);
    let error = |method: &dyn Representation| {
        let (x, mut y, mut operator) =
            (Noise(0).vector(law.len()), vec![f64::NAN; law.len()], method.operator()?);
        (operator.apply)(&x, &mut y);
        let [x, y, roots] = [x, y, operator.amplitudes].map(|vector| method.in_order(vector));
        let in_row = |row: usize| {
            let entry =
                |column: usize| (*kernel.entry(row, column) * (law[row] / law[column]).sqrt()).to_f64();
            let image: f64 = (0..x.len()).map(|column| entry(column) * x[column ^ origin]).sum();
            (image - y[row ^ origin]).abs() + (roots[row ^ origin] - law[row].sqrt().to_f64()).abs()
        };
        let name = format!("{method:?}").chars().take_while(char::is_ascii_alphabetic).collect();
        Ok((name, (0..x.len()).map(in_row).fold(0.0, crate::numeric::larger)))
    };
    list.iter().map(|method| error(&**method)).collect()
}

#[test]
fn every_operator_acts_as_the_dense_kernel_on_general_systems() {
    let expected: [(&str, &[&str]); 5] = [
        ("sw", &["TreeKernel", "EdgeSets", "VertexSets"]),
        ("wolff", &["Wolff"]),
        ("scan", &["Tiles", "SiteUpdates"]),
        ("glauber", &["Tiles", "SiteUpdates"]),
        ("sw:glauber", &["Tiles"]),
    ];
    for (name, operators) in expected {
        let (chain, mut seen) = (name.parse::<Chain>().unwrap(), Vec::new());
        for models in [Models::systems(), Models::graphs()] {
            let holds = |model: &Model| {
                let errors =
                    if chain.check(model).is_ok() { errors_of_action(model, &chain)? } else { Vec::new() };
                seen.extend(errors.iter().map(|error| error.0.clone()));
                Ok(errors.iter().all(|error| error.1 < 1e-12))
            };
            assert_eq!(search(models, 80, 0, holds), Ok(None), "{name}");
        }
        for operator in operators {
            assert!(seen.iter().filter(|name| name == operator).count() >= 15, "{operator} for {name}");
        }
    }
}

fn lattice(kind: LatticeKind, sides: &[usize], q: usize, beta: f64, couplings: Terms, field: f64) -> Model {
    let model = Model::tree(1, 0, q, beta, Boundary::Free).unwrap();
    let hamiltonian = Hamiltonian { ising: false, couplings, fields: Terms::Same(field) };
    model.with_shape(Lattice::new(kind, sides, true).unwrap()).unwrap().with_hamiltonian(hamiltonian).unwrap()
}

/// Random systems are too small to fill the lanes, and are seldom frustrated.
#[test]
fn the_operators_act_as_the_dense_kernel_on_frustrated_and_larger_systems() {
    let mixed =
        |edges: usize| Terms::Each((0..edges).map(|edge| [1.0, -0.7, 0.4, 1.3, -1.1][edge % 5]).collect());
    for field in [0.0, 0.3] {
        for model in [
            lattice(LatticeKind::Square, &[2, 4], 2, 0.8, mixed(16), field),
            lattice(LatticeKind::Square, &[2, 4], 2, 0.8, Terms::Same(-1.0), field),
            lattice(LatticeKind::Chain, &[7], 2, 0.5, Terms::Same(-1.0), field),
            lattice(LatticeKind::Chain, &[5], 3, 1.1, Terms::Same(0.9), field),
            lattice(LatticeKind::Square, &[2, 2], 4, 25.0, Terms::Same(1.0), field),
        ] {
            for chain in [Chain::Sw, Chain::Wolff, Chain::Scan] {
                let errors = errors_of_action(&model, &chain).unwrap();
                assert!(
                    errors.len() >= 2 && errors.iter().all(|error| error.1 < 1e-12),
                    "{chain} on {model}: {errors:?}"
                );
            }
        }
    }
}

#[test]
fn gaps_of_general_systems_agree_with_the_dense_kernel() {
    agree_on(Models::systems(), 60, &["sw", "wolff", "glauber"]);
    let mut answered = 0;
    let holds = |model: &Model| {
        let truth = numerical_gap_of(model, &Chain::Scan)?;
        let Some(found) = crate::error::within_reach(Plan::new(model, &Chain::Scan)?.gap(Seed::new(0)))?
        else {
            return Ok(truth.gap < limits::LANCZOS_GAP);
        };
        answered += usize::from(found.error + truth.error < 1e-8 * truth.gap);
        Ok((found.gap - truth.gap).abs() <= 1e-8 * truth.gap + found.error + truth.error)
    };
    assert_eq!(search(Models::systems(), 60, 0, holds), Ok(None));
    assert!(answered >= 40, "only {answered} of 60 scans got an accurate gap");
}

#[test]
fn the_mean_cluster_agrees_with_the_dense_sum() {
    let holds = |model: &Model| {
        let (Ok(steps), Ok(size)) = (steps_per_sweep(model, &Chain::Wolff), mean_cluster_size(model)) else {
            return Ok(Chain::Wolff.check(model).is_err() || Bonds::of(model)?.range() > Bonds::WIDEST_RANGE);
        };
        Ok((steps.midpoint().to_f64() * size / model.graph()?.free().len() as f64 - 1.0).abs() < 1e-12)
    };
    assert_eq!(search(Models::systems(), 60, 0, holds), Ok(None));
}

/// Long vectors are split among tasks, which the small systems above are not.
#[test]
fn the_operators_act_alike_past_the_dense_kernel() {
    for (n, q) in [(15, 2), (9, 3)] {
        let model = lattice(LatticeKind::Chain, &[n], q, 0.7, Terms::Same(1.0), 0.2);
        for chain in [Chain::GLAUBER, Chain::Scan] {
            let image = |method: &dyn Representation| {
                let (x, mut y) = (Noise(0).vector(q.pow(n as u32)), vec![0.0; q.pow(n as u32)]);
                (method.operator().unwrap().apply)(&x, &mut y);
                y
            };
            let images: Vec<_> =
                methods(&model, &chain).unwrap().iter().map(|method| image(&**method)).collect();
            assert!(
                images[0].iter().zip(&images[1]).all(|(a, b)| (a - b).abs() < 1e-13),
                "{chain} on {model}"
            );
        }
    }
}

#[test]
fn the_extremes_of_beta_agree_with_the_dense_kernel() {
    for beta in [0.0, 1e-300, 1e-7, 40.0, 700.0, 745.0] {
        for boundary in ["mono", "wired", "free", "0,0,0,1", "0,1,1,2"] {
            let model = Model::tree(2, 1, 3, beta, boundary.parse().unwrap()).unwrap();
            for name in ["sw", "glauber", "sw:tiled:2", "rc-sw", "rc-heat-bath", "rc-single-bond"] {
                assert_eq!(agrees(&model, &name.parse().unwrap()), Ok(true), "{name} on {model}");
            }
        }
    }
}

#[test]
fn gaps_just_above_the_limit_keep_their_digits() {
    let model = Model::tree(2, 1, 2, 12.9, Boundary::Free).unwrap();
    assert!(gap(&model, &Chain::GLAUBER).unwrap() < 2.0 * limits::LANCZOS_GAP);
    assert_eq!(agrees(&model, &Chain::GLAUBER), Ok(true));
}

#[test]
fn the_operators_for_sw_agree_on_larger_trees() {
    let mut answered = 0;
    let holds = |model: &Model| {
        let mut all = methods(model, &Chain::Sw)?;
        // Sums over sets of vertices take seconds on the largest of these.
        all.retain(|method| method.cost().seconds < 0.1 || !format!("{method:?}").starts_with("VertexSets"));
        let truth = all[0].second_eigenvalue(Noise(1)).map(|ritz| 1.0 - ritz.radius);
        answered += usize::from(truth.is_ok());
        // Where the first refuses, so must the rest.
        let truth = truth.unwrap_or(0.0);
        Ok(all.len() >= 2 && all[1..].iter().all(|method| finds(&**method, truth)))
    };
    assert_eq!(search(Models::trees().max_states(1 << 15).max_edges(16), 60, 0, holds), Ok(None));
    assert!(answered >= 45, "only {answered} of 60 trees got a gap");
}

#[test]
fn sw_restricted_to_everything_is_sw() {
    let ring =
        Graph::new(10, (0..10).map(|u| [u, (u + 1) % 10]).chain([[2, 6]]).collect(), &[(0, 1)]).unwrap();
    let model = Model::tree(1, 0, 2, 0.8, Boundary::Free).unwrap().with_shape(ring).unwrap();
    let whole = Chain::RestrictedSw(Blocks::Listed(vec![(1..10).collect()]));
    assert!((gap(&model, &whole).unwrap() - gap(&model, &Chain::Sw).unwrap()).abs() < 1e-12);
}

#[test]
fn known_gaps_past_the_dense_kernel() {
    let free = 1.0 - (1.0 - (-1.2f64).exp()) * (1.0 - 1.0 / 1000.0);
    for (height, q, beta, boundary, truth) in [
        (3, 2, 1.5, "0,1,1,0,1,0,0,1,1,1,0,1,0,1,1,0", 0.06876594697680694),
        (3, 2, 0.4, "0,0,1,1,1,1,1,0,1,0,0,1,0,1,1,0", 0.6516482330908002),
        (2, 6, 2.2, "5,3,4,1,3,0,5,3", 0.04776108429313508),
        (3, 2, 1.2, "mono", 0.4547872604701727),
        (3, 2, 1.2, "wired", 0.4547872604701727),
        (3, 1000, 1.2, "free", free),
    ] {
        let model = Model::tree(2, height, q, beta, boundary.parse().unwrap()).unwrap();
        assert!((gap(&model, &Chain::Sw).unwrap() / truth - 1.0).abs() < 1e-10, "{model}");
    }
}

#[test]
#[ignore = "2³¹ states: half a CPU-minute"]
fn the_ising_tree_of_height_four() {
    let model = Model::tree(2, 4, 2, 1.2, Boundary::Mono).unwrap();
    assert!((gap(&model, &Chain::Sw).unwrap() / 0.44189616119194264 - 1.0).abs() < 1e-10);
}

#[test]
fn the_thread_count_changes_no_bit() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for (arity, height, boundary, name) in [
        (2, 3, "random:1", "sw"),
        (1, 15, "mono", "sw"),
        (2, 3, "mono", "even-odd"),
        (3, 1, "free", "rc-heat-bath"),
    ] {
        let model = Model::tree(arity, height, 2, 0.9, boundary.parse().unwrap()).unwrap();
        let run = || Plan::new(&model, &name.parse().unwrap()).unwrap().gap(Seed::new(7)).unwrap();
        assert_eq!(pool(1).install(run), pool(3).install(run));
    }
}

#[test]
fn the_thread_count_changes_no_bit_on_lattices() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for (chain, sides) in [(Chain::Sw, [3, 3]), (Chain::Wolff, [3, 3]), (Chain::Scan, [3, 4])] {
        let model = lattice(LatticeKind::Triangular, &sides, 2, 0.3, Terms::Same(1.0), 0.2);
        let run = || Plan::new(&model, &chain).unwrap().gap(Seed::new(7)).unwrap();
        assert_eq!(pool(1).install(run), pool(3).install(run));
    }
}

#[test]
fn plans_know_what_fits() {
    let plan = |arity, height, q, boundary: &str, name: &str| {
        Plan::new(&Model::tree(arity, height, q, 1.2, boundary.parse()?)?, &name.parse()?)
            .map(|plan| plan.seconds())
    };
    for name in ["sw", "glauber", "sw:tiled:2", "rc-sw", "rc-heat-bath"] {
        for (arity, height, q) in
            [(2, 1000, 2), (2, 5, 2), (2, 4, 3), (1, 40, 2), (1, 1 << 24, 2), (60, 1, 9)]
        {
            assert!(
                matches!(plan(arity, height, q, "mono", name), Err(Error::TooLarge(_))),
                "{name} {height}"
            );
        }
    }
    assert!(matches!(plan(2, 4, 2, "random:1", "sw"), Err(Error::TooLarge(_))));
    assert!(matches!(plan(2, 2, 2, "random:1", "rc-sw"), Err(Error::Unsupported(_))));
    assert!(plan(4, 2, 2, "random:1", "sw").unwrap() < 5.0);
    assert!((10.0..60.0).contains(&plan(2, 3, 3, "random:1", "sw").unwrap()));
    assert!((10.0..60.0).contains(&plan(2, 4, 2, "mono", "sw").unwrap()));
}

/// The estimates decide what is refused, and what `auto` takes, so a change in them should be seen.
#[test]
fn the_costs_of_typical_jobs() {
    let jobs = [
        (2, 3, 2, "mono", "sw"),
        (2, 4, 2, "mono", "sw"),
        (2, 3, 3, "random:1", "sw"),
        (4, 2, 2, "random:1", "sw"),
        (1, 19, 2, "free", "sw"),
        (2, 3, 3, "mono", "glauber"),
        (2, 3, 2, "random:1", "tiled:2"),
        (2, 3, 3, "mono", "sw:even-odd"),
        (2, 3, 2, "mono", "sw:subtree:3"),
        (2, 3, 3, "free", "sw:tiled:3"),
        (2, 2, 3, "wired", "rc-heat-bath"),
    ];
    let line = |(d, h, q, boundary, chain): (usize, usize, usize, &str, &str)| {
        let model = Model::tree(d, h, q, 1.0, boundary.parse().unwrap()).unwrap();
        let costs = methods(&model, &chain.parse().unwrap()).unwrap().into_iter().map(|method| method.cost());
        let costs: Vec<_> =
            costs.map(|cost| format!("{:.6e} bytes, {:.6e} s", cost.bytes, cost.seconds)).collect();
        format!("{chain} on {model}: {}\n", costs.join("; "))
    };
    insta::assert_snapshot!("costs", jobs.map(line).concat());
}
