//! The recursions on tilted laws and on blocks, against enumeration.

use nalgebra::DMatrix;
use proptest::prelude::*;

use super::{Classes, Markov, block_gap_from_above};
use crate::chain::Chain;
use crate::dense::Kernel;
use crate::model::{Blocks, Boundary, Levels, Model, Models, Potts, Spin, search};
use crate::numeric::{entropy, least_ratio};

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-7 * b.abs() + 1e-13
}

fn mild(models: Models) -> impl Strategy<Value = Model> {
    models.prop_filter("too cold", |model| {
        Classes::new(model).is_ok_and(|classes| Markov::gibbs(&classes).is_ok())
    })
}

fn tilts() -> impl Strategy<Value = Vec<[f64; 2]>> {
    prop::collection::vec([-2.0..2.0, -2.0..2.0], 12)
}

/// The density of the tilted law against μ, state by state.
fn density(potts: &Potts, tilt: &[[f64; 2]]) -> crate::Result<Vec<f64>> {
    let (graph, levels) = (potts.graph(), Levels::new(potts.graph())?);
    let ln_f = |spins: Vec<Spin>| {
        let of = |depth: usize, u: usize| {
            let down = graph.neighbours(u).filter(|&v| Some(v) != levels.parent(u) && spins[v] == spins[u]);
            tilt[depth][0] * f64::from(spins[u] == 0) + tilt[depth][1] * down.count() as f64
        };
        let level = |depth| levels.at_depth(depth).iter().map(|&u| of(depth, u)).sum::<f64>();
        (0..=levels.height()).map(level).sum::<f64>()
    };
    let f: Vec<_> = potts.states()?.map(|spins| ln_f(spins).exp()).collect();
    let mean: f64 = f.iter().zip(potts.law::<f64>()?).map(|(f, mass)| f * mass).sum();
    Ok(f.iter().map(|f| f / mean).collect())
}

fn applied(kernel: &Kernel<f64>, f: &[f64]) -> Vec<f64> {
    (0..f.len()).map(|x| kernel.row(x).iter().zip(f).map(|(chance, f)| chance * f).sum()).collect()
}

#[test]
fn entropies_of_tilts() {
    let agree = |(model, tilt): &(Model, Vec<[f64; 2]>)| {
        let (potts, classes) = (model.potts()?, Classes::new(model)?);
        let (law, f, gibbs) = (potts.law::<f64>()?, density(&potts, tilt)?, Markov::gibbs(&classes)?);
        let mut local = 0.0;
        for block in Blocks::EvenOdd.list(potts.graph())? {
            let rest: Vec<_> = potts.graph().free().iter().copied().filter(|u| !block.contains(u)).collect();
            let outside: Vec<_> = potts.states()?.map(|spins| potts.number(&rest, &spins)).collect();
            for class in 0..potts.q().pow(rest.len() as u32) {
                let (part, f): (Vec<_>, Vec<_>) =
                    (0..law.len()).filter(|&x| outside[x] == class).map(|x| (law[x], f[x])).unzip();
                let mass: f64 = part.iter().sum();
                local += mass * entropy(&Vec::from_iter(part.iter().map(|own| own / mass)), &f);
            }
        }
        let kept = entropy(&law, &applied(&Kernel::of_chain(model, &Chain::Sw)?, &f));
        let tilted = gibbs.tilted(tilt);
        let projected = tilted.after_sw().entropy(&gibbs);
        Ok(close(tilted.entropy(&gibbs), entropy(&law, &f))
            && close(tilted.local_entropy(&gibbs), local)
            && (projected < kept || close(projected, kept)))
    };
    assert_eq!(search((mild(Models::trees().max_states(128)), tilts()), 300, 0, agree), Ok(None));
}

#[test]
fn a_step_from_a_tilt_is_seen_through_the_pairs_along_its_edges() {
    let shapes = prop::sample::select(vec![[2, 2, 2], [2, 1, 3], [3, 1, 3], [1, 4, 3], [2, 0, 4]]);
    let boundaries =
        prop_oneof![Just(Boundary::Free), Just(Boundary::Mono), (0..99u64).prop_map(Boundary::Random)];
    let agree = |([d, h, q], beta, boundary, tilt): &([usize; 3], f64, Boundary, Vec<[f64; 2]>)| {
        let model = Model::tree(*d, *h, *q, *beta, boundary.clone())?;
        let (potts, classes) = (model.potts()?, Classes::new(&model)?);
        let (law, f, gibbs) = (potts.law::<f64>()?, density(&potts, tilt)?, Markov::gibbs(&classes)?);
        let (moved, tilted) = (applied(&Kernel::of_chain(&model, &Chain::Sw)?, &f), gibbs.tilted(tilt));
        let after: Vec<_> = law.iter().zip(&moved).map(|(mass, density)| mass * density).collect();
        let states: Vec<_> = potts.states()?.collect();
        // Vertices with equal subtrees share one law given the parent, which is that of their pairs pooled.
        let mut pooled = std::collections::BTreeMap::<_, [Vec<f64>; 2]>::new();
        for depth in 0..=*h {
            let first: usize = (0..depth).map(|above| d.pow(above as u32)).sum();
            for u in first..first + d.pow(depth as u32) {
                let pairs = pooled.entry((depth, classes.member(depth, u - first)));
                let [own, base] = pairs.or_insert([vec![0.0; q * q], vec![0.0; q * q]]);
                for (x, spins) in states.iter().enumerate() {
                    let pair = spins[u] + q * u.checked_sub(1).map_or(0, |u| spins[u / d]);
                    (own[pair], base[pair]) = (own[pair] + after[x], base[pair] + law[x]);
                }
            }
        }
        let rows = pooled.values().flat_map(|[own, base]| own.chunks(*q).zip(base.chunks(*q)));
        let given_parents = rows.filter(|row| row.1[0] > 0.0).map(|(own, base)| {
            entropy(
                &Vec::from_iter(base.iter().map(|mass| mass / base.iter().sum::<f64>())),
                &Vec::from_iter(own.iter().zip(base).map(|(own, base)| own / base)),
            ) * base.iter().sum::<f64>()
        });
        Ok(close(tilted.after_sw().entropy(&gibbs), given_parents.sum()))
    };
    assert_eq!(search((shapes, 0.0..4.0, boundaries, tilts()), 100, 0, agree), Ok(None));
}

#[test]
fn a_tall_free_tree_keeps_a_small_entropy() {
    // Tilting the root alone gives the entropy of its own spin, whatever hangs under it.
    let classes = Classes::new(&Model::tree(2, 78, 2, 3.0, Boundary::Free).unwrap()).unwrap();
    let (gibbs, mut tilt) = (Markov::gibbs(&classes).unwrap(), [[0.0; 2]; 79]);
    tilt[0][0] = 3f64.ln();
    let (tilted, expected) = (gibbs.tilted(&tilt), entropy(&[0.5, 0.5], &[1.5, 0.5]));
    assert!((tilted.entropy(&gibbs) / expected - 1.0).abs() < 1e-6);
    // And a step of SW colours the root anew.
    assert!(tilted.after_sw().entropy(&gibbs) < 1e-6);
}

#[test]
fn the_bound_on_block_gaps_is_above_the_gap_and_near_the_best_count() {
    let agree = |(model, ell, is_tiled): &(Model, usize, bool)| {
        let (potts, blocks) =
            (model.potts()?, if *is_tiled { Blocks::Tiled(*ell) } else { Blocks::Subtrees(*ell) });
        let (levels, law) = (Levels::new(potts.graph())?, potts.law::<f64>()?);
        let states: Vec<_> = potts.states()?.collect();
        let counts = DMatrix::from_fn(law.len(), levels.height() + 1, |x, depth| {
            levels.at_depth(depth).iter().filter(|&&u| states[x][u] == 0).count() as f64
        });
        let form = |chance: &dyn Fn(usize, usize) -> f64| {
            let mut form = DMatrix::zeros(counts.ncols(), counts.ncols());
            for (x, y) in (0..law.len()).flat_map(|x| (0..law.len()).map(move |y| (x, y))) {
                let change = counts.row(x) - counts.row(y);
                form += change.transpose() * &change * (law[x] * chance(x, y) / 2.0);
            }
            form
        };
        let kernel = Kernel::<f64>::of_chain(model, &Chain::Blocks(blocks.clone()))?;
        let (dirichlet, covariance) = (form(&|x, y| *kernel.entry(x, y)), form(&|_, y| law[y]));
        let best = least_ratio(&dirichlet, &covariance).unwrap();
        let ratio = best.dot(&(&dirichlet * &best)) / best.dot(&(&covariance * &best));
        let scaled = ratio * blocks.list(potts.graph())?.len() as f64;
        let found = block_gap_from_above(&Classes::new(model)?, &blocks)?;
        let count = blocks.list(potts.graph())?.len();
        let gap = crate::dense::gap_of(model, &Chain::Blocks(blocks))?.lower().to_f64() * count as f64;
        // A regression on counts loses what is not linear in them, and what tells a level's vertices apart.
        let is_near = model
            .complete_tree()
            .is_none_or(|tree| !tree.has_alike_levels() || found.to_f64() < 1.25 * scaled);
        Ok(gap * (1.0 - 1e-12) <= found.to_f64() && is_near)
    };
    let models =
        mild(Models::trees().max_states(128)).prop_filter("cold", |model| model.coupling().beta() < 4.0);
    assert_eq!(search((models, 1..4usize, any::<bool>()), 200, 0, agree), Ok(None));
}
