//! What the models on which a sampler fails have in common.

use crate::audit::Feature;
use crate::audit::subject::AuditedModel;

type Trait = fn(&AuditedModel) -> bool;

/// What a model may have, and what to look at if only such models fail.
const TRAITS: [(Trait, &str, &str); 10] = [
    (|it| Feature::Parallel.is_in(&it.potts), "parallel edges", "; a periodic side of 2 has them"),
    (
        |it| sides(it).iter().any(|side| side % 2 == 1),
        "an odd side",
        "; a periodic checkerboard needs even sides",
    ),
    (
        |it| sides(it).windows(2).any(|pair| pair[0] != pair[1]),
        "unequal sides",
        "; site (x, y) is vertex x + Lx·y",
    ),
    (|it| Feature::Negative.is_in(&it.potts), "negative couplings", ""),
    (
        |it| Feature::Couplings.is_in(&it.potts),
        "couplings that differ by edge",
        "; is each read at the right index?",
    ),
    (|it| Feature::Field.is_in(&it.potts), "a field", ""),
    (
        |it| Feature::Fields.is_in(&it.potts),
        "fields that differ by vertex",
        "; is each read at the right index?",
    ),
    (|it| degree(it) > 127, "a vertex of degree over 127", "; is a sum held in a byte?"),
    (|it| it.model.has_pins(), "pins", ""),
    (|it| it.potts.q() > 2, "q over 2", ""),
];

fn sides(subject: &AuditedModel) -> &[usize] {
    subject.model.lattice().map_or(&[], |lattice| lattice.sides())
}

fn degree(subject: &AuditedModel) -> usize {
    let graph = subject.potts.graph();
    graph.free().iter().map(|&u| graph.neighbours(u).len()).max().unwrap_or(0)
}

/// The trait that every failing model has, and that the fewest others do. A third of those with it must fail.
pub(super) fn describe(models: &[(&AuditedModel, bool)]) -> Option<String> {
    let vertices = |subject: &AuditedModel| subject.potts.graph().vertices();
    let failing = || models.iter().filter(|(_, fails)| *fails).map(|(subject, _)| *subject);
    let (smallest, failures) = (failing().map(vertices).min()?, failing().count());
    let is_large = |subject: &AuditedModel| vertices(subject) >= smallest;
    let large = format!("{smallest} vertices or more");
    let traits =
        TRAITS.iter().map(|(has, what, advice)| (has as &dyn Fn(&AuditedModel) -> bool, *what, *advice));
    // A few small models may pass any faulty sampler, so size is named only from some size on.
    let size = (smallest >= 16).then_some((&is_large as _, large.as_str(), "; what changes at large sizes?"));
    let shared = traits.chain(size).filter(|(has, ..)| failing().all(has));
    let counted =
        shared.map(|(has, what, advice)| (models.iter().filter(|it| has(it.0)).count(), what, advice));
    let (having, what, advice) = counted.min_by_key(|it| it.0)?;
    let others = models.len() - having;
    (others > 0 && 3 * failures >= having).then(|| {
        format!("it shows on {failures} of the {having} models with {what}, and on none of the {others} others{advice}")
    })
}
