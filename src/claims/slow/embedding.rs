//! The tree imitates G while no stem is open.

use super::joint::{embed, embeddings, two_states, two_states_inside};
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "embedding",
    result: "Theorem 6",
    statement: "On the tree, given that no stem is wholly open in the edge set between them, two successive stationary SW \
                states of G's vertices have exactly the joint law that they have on G. Some stem is open with chance at \
                most ε = m·q·θ^k.",
    rests_on: &["series-law"],
    not_shown: "Subtrees without a wired vertex are factored out, not enumerated.",
    drawn: Some(|| embeddings(Models::clusters().whole_q().max_edges(3).max_states(81), 12)),
    check: |case, _| check(case, true),
    subject: |case| embed(case).ok()?.core().ok(),
    controls: &[("the same law without the condition on the stems", |_| {
        check(&Case { stem: Some(2), ..Model::tree(2, 1, 2, 1.2, Boundary::Free)?.into() }, false)
    })],
    ..Claim::PAPER
};

fn check(case: &Case, conditioned: bool) -> Result<Outcome> {
    case.model.spins()?;
    let embedding = embed(case)?;
    let (core, frame) = (embedding.core()?, embedding.frame());
    let (m, k, first) = (frame.links, frame.stem, frame.path_edges());
    let some_stem_open =
        |set: usize| (0..m).any(|stem| (0..k).all(|edge| set >> (first + stem * k + edge) & 1 == 1));
    let expected = two_states(embedding.embedded())?;
    let inside = two_states_inside(embedding.embedded(), &core, |set| !(conditioned && some_stem_open(set)))?;
    let law = core.random_cluster()?.law::<Rational>()?.into_iter().enumerate();
    let leaked = sum(law.filter(|(set, _)| some_stem_open(*set)).map(|(_, mass)| mass));
    Ok(Outcome::identity(inside == expected, "two states have G's joint law").and(Outcome::identity(
        leaked <= frame.leak(core.coupling(), core.q()),
        "some stem is open with chance at most ε",
    )))
}
