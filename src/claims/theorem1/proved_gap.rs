//! The shipped certificates, and their theorems against the gap itself.

use proptest::prelude::{any, prop};

use crate::claims::prelude::*;
use crate::model::Graph;
use crate::proof::{self, Certificate, Statement, Trees};
use crate::tree::compressed::{self, Effort};

/// States up to which a tree is tiny, and its gap comes from the dense kernel.
const STATES: usize = 256;
/// A bracket need only be narrower than the room that the theorems leave.
const EFFORT: Effort = Effort { ratio: 1.08, seconds: 30.0, refining: 0.0, polishing: 0.0 };

pub(super) static CLAIM: Claim = Claim {
    id: "proved-gap",
    result: "Theorem 1",
    statement: "Each certificate in `fixtures/proofs/` is verified. On a tree that one of them covers, gap(`sw`), found \
                from the dense or the compressed kernel, is at least the gap that it proves.",
    certificates: proof::shipped,
    listed: || {
        trees(&[
            (2, 40, 2, 1.22, "mono"),
            (2, 24, 3, 1.38, "mono"),
            (3, 24, 2, 0.8, "mono"),
            (2, 16, 2, 1.2, "repeat:0,1"),
        ])
    },
    drawn: Some(|| {
        let mono = complete((2..4usize, 0..2usize, 2..4usize, betas(0.05, 8.0), Just(Boundary::Mono)));
        let growth = prop::collection::vec(
            (any::<prop::sample::Index>(), prop::option::weighted(0.6, 0..2usize)),
            1..12,
        );
        let pinned = (growth, betas(0.05, 1.2)).prop_filter_map("too large", |(growth, beta)| {
            let (mut open, mut edges, mut pins) = (vec![0; 3], Vec::new(), Vec::new());
            for (child, (place, pin)) in (1..).zip(growth) {
                let Some(place) = (!open.is_empty()).then(|| place.index(open.len())) else { break };
                edges.push([open.swap_remove(place), child]);
                match pin {
                    Some(spin) => pins.push((child, spin)),
                    None => open.extend([child; 2]),
                }
            }
            let graph = Graph::new(edges.len() + 1, edges, &pins).ok()?;
            let model = Model::new(2, crate::model::Coupling::from_beta(beta).ok()?, graph).ok()?;
            (model.spin_states()? <= 64).then_some(model)
        });
        prop_oneof![mono, plain(pinned)].boxed()
    }),
    check: |case, _| check(&case.model, &Chain::Sw),
    controls: &[
        ("Glauber in place of SW", |_| check(&ising(2)?, &Chain::GLAUBER)),
        ("the first certificate, with its gap raised to 0.38, just past the truth", |_| {
            let raised = Certificate::from_json(&proof::shipped()[0].to_json().replacen("1/3", "19/50", 1))?;
            Ok(Outcome::exactly(raised.verify().err().map(|rejection| rejection.to_string())))
        }),
    ],
    ..Claim::PAPER
};

fn covers(statement: &Statement, model: &Model) -> Result<bool> {
    let Statement { arity, q, boundary, beta, .. } = *statement;
    let fits = match (boundary, model.complete_tree()) {
        (Trees::Mono, tree) => {
            tree.is_some_and(|tree| tree.arity() == arity && *tree.boundary() == Boundary::Mono)
        }
        (Trees::Any, _) if model.height().is_none() => false,
        (Trees::Any, Some(tree)) => tree.arity() <= arity,
        // Rooted at a leaf or a pin, each free vertex has a parent and its children.
        (Trees::Any, None) => {
            let graph = model.graph()?;
            let degree = |u| graph.edges().iter().flatten().filter(|&end| end == u).count();
            graph.free().iter().all(|u| degree(u) <= arity + 1)
        }
    };
    Ok(fits && model.spins()? == q && (beta.from..=beta.to.unwrap_or(f64::MAX)).contains(&model.beta()))
}

fn check(model: &Model, chain: &Chain) -> Result<Outcome> {
    let mut proved = Rational::ZERO;
    for statement in proof::shipped().iter().map(Certificate::statement) {
        if covers(statement, model)? {
            proved = proved.max(statement.gap());
        }
    }
    assume!(proved > Rational::ZERO);
    let is_tiny = within(model, chain, STATES).is_ok();
    let gap = if is_tiny { gap_of(model, chain)? } else { compressed::bracket_of(model, EFFORT)? };
    let outcome = Outcome::at_most(Interval::from(&proved), gap, format!("{proved} ≤ gap({chain})"));
    Ok(if is_tiny { outcome.aside() } else { outcome })
}
