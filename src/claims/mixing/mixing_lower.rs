//! Theorem 3: SW needs log n steps.

use super::upper_bound::time;
use crate::analysis::{Leaf, arrivals, from_distance};
use crate::claims::prelude::*;
use crate::model::{CompleteTree, Coupling, Graph};

/// States up to which the steps of the proof are checked, and the steps of the chain over which they are.
const STATES: usize = 128;
const STEPS: usize = 3;

pub(super) static CLAIM: Claim = Claim {
    id: "mixing-lower",
    result: "Theorem 3",
    statement: "For every β > 0 and every boundary, `sw` needs (h − a)/b steps, where a and b depend on d, q and β alone. On tiny trees \
                the steps of the proof are checked against the kernel, in rationals: a leaf has the spin of its pins with chance \
                m ≤ 1 − F and autocorrelation ρ ≥ ρ₀; after t steps from that spin it has it with chance at least m + (1 − m)ρᵗ; \
                and a pinned parent of the root changes that chance by at most that of h + 1 kept coins before t others, and \
                changes m by at most p^(h+1). On tall trees the line lies under the bound that `mix` gives.",
    rests_on: &["positivity"],
    proves: "For every d ≥ 2, q and β > 0, under any boundary of spins or none.",
    shows: "Each step of that proof holds exactly on small trees.",
    not_shown: "A good constant in the cold under a mixed boundary, where the proved bound gains under e^(−β) steps a level.",
    listed: || {
        let exact = Model::tree(2, 2, 2, 1.0, Boundary::Repeat(vec![0, 1]))?
            .uniform_at(Coupling::from_p(ratio(1, 2))?);
        let tall = trees(&[
            (2, 200, 2, 0.01, "mono"),
            (2, 200, 2, 1.2, "repeat:0,1,1"),
            (2, 200, 3, 1.2, "repeat:0,1"),
            (2, 200, 3, 2.0, "free"),
            (3, 400, 2, 2.0, "mono"),
            (2, 1000, 2, 3.0, "mono"),
        ])?;
        Ok([vec![exact.into()], tall].concat())
    },
    drawn: Some(|| {
        let tree = |((d, q), tenths, boundary)| {
            Model::new(q, Coupling::from_p(ratio(tenths, 10)).ok()?, CompleteTree::new(d, 1, boundary).ok()?)
                .ok()
        };
        let shapes = proptest::sample::select(vec![(2, 2usize), (2, 2), (3, 2), (2, 3)]);
        let pins = prop_oneof![1 => Just(Boundary::Mono), 4 => (0..1000u64).prop_map(Boundary::Random)];
        plain((shapes, 1..10i64, pins).prop_filter_map("no such tree", tree))
    }),
    check: |case, _| {
        let (model, tree) = (&case.model, branching(&case.model)?);
        assume!(!tree.is_wired() && !model.coupling().is_zero());
        match within(model, &Chain::Sw, STATES) {
            Ok(()) if model.has_pins() => steps(model, &Chain::Sw, model),
            _ => line(model, model),
        }
    },
    controls: &[
        ("a β so small that SW mixes in a few steps, held to the line of β = 1.2", |_| {
            let model = Model::tree(2, 400, 2, 1e-15, Boundary::Free)?;
            line(&model, &model.with_beta(1.2)?)
        }),
        ("`scan` in place of SW, under which a leaf forgets at once", |_| {
            steps(&ising(1)?, &Chain::Scan, &ising(1)?)
        }),
        ("a tree at β = 1.2, held to the bounds of β = 0.2", |_| {
            steps(&ising(1)?, &Chain::Sw, &ising(1)?.with_beta(0.2)?)
        }),
    ],
    ..Claim::PAPER
};

fn line(model: &Model, held_to: &Model) -> Result<Outcome> {
    let tree = branching(held_to)?;
    let [a, b] = Leaf::new(held_to, tree).line(held_to, tree.arity());
    let steps = (Interval::whole(tree.height()) - a) / b;
    assume!(Interval::one().is_below(&steps));
    Ok(Outcome::at_most(
        steps,
        time(from_distance(model)).unwrap_or_default(),
        "(h − a)/b is under the certified bound",
    ))
}

/// The law of `model`, and for each of 0, 1, … steps the mean of `f` from each start.
fn means(model: &Model, chain: &Chain, f: &[Rational]) -> Result<(Vec<Rational>, Vec<Vec<Rational>>)> {
    let kernel = Kernel::<Rational>::of_chain(model, chain)?;
    let step = |f: &Vec<Rational>| Some((0..f.len()).map(|x| mean(kernel.row(x), f)).collect());
    Ok((law_of(model, chain)?, std::iter::successors(Some(f.to_vec()), step).take(STEPS + 1).collect()))
}

fn mean(law: &[Rational], f: &[Rational]) -> Rational {
    sum(law.iter().zip(f).map(|(mass, value)| mass * value))
}

fn steps(model: &Model, chain: &Chain, held_to: &Model) -> Result<Outcome> {
    let (potts, tree) = (model.potts()?, branching(model)?);
    let (graph, leaf) = (potts.graph(), potts.graph().free().len() - 1);
    let pins = |spin: &usize| graph.neighbours(leaf).filter(|&v| graph.pin(v) == Some(*spin)).count();
    let spin = (0..potts.q()).max_by_key(pins).unwrap_or(0);
    let on: Vec<Rational> = potts.states()?.map(|spins| u8::from(spins[leaf] == spin).into()).collect();

    let (law, alone) = means(model, chain, &on)?;
    let (m, Leaf { others, memory }) = (mean(&law, &on), Leaf::new(held_to, tree));
    let start: Vec<_> = law.iter().zip(&on).map(|(mass, on)| mass * on / &m).collect();
    let favour = |steps: usize| (mean(&start, &alone[steps]) - &m) / (Rational::ONE - &m);
    let remembers = Outcome::at_most(others, Interval::from(&(Rational::ONE - &m)), "1 − m ≥ F")
        .and(Outcome::at_most(memory, Interval::from(&favour(1)), "ρ ≥ ρ₀"))
        .and(Outcome::identity(
            (2..=STEPS).all(|t| favour(t) >= favour(1).power(t)),
            "the leaf remembers ρᵗ",
        ));

    let (edges, odds) = (tree.height() + 1, [held_to.coupling().p::<Interval>(), held_to.coupling().w()]);
    let apart = |a: &Rational, b: &Rational| Interval::from(Interval::from(&(a - b)).magnitude());
    let comes_late = every(0..potts.q(), |parent| {
        let links = graph.edges().iter().copied().chain([[0, graph.vertices()]]).collect();
        let pins: Vec<_> = graph.pinned().chain([(graph.vertices(), parent)]).collect();
        let (law, hung) =
            means(&model.with_shape(Graph::new(graph.vertices() + 1, links, &pins)?)?, chain, &on)?;
        let moved = every((0..=STEPS).zip(arrivals(edges, odds)).skip(1), |(t, arrival)| {
            let most = largest_enclosed(hung[t].iter().zip(&alone[t]).map(|(a, b)| apart(a, b)));
            Ok(Outcome::at_most(most, arrival, "the parent acts only through kept coins"))
        })?;
        Ok(moved.and(Outcome::at_most(
            apart(&mean(&law, &on), &m),
            odds[0].power(edges),
            "the parent moves m by p^(h+1)",
        )))
    })?;
    Ok(remembers.and(comes_late))
}
