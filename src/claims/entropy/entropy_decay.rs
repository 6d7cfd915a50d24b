//! A factorisation over spins and edges makes SW contract entropy.

use super::search::{
    along_slowest_mode, doubles, fits_doubles, found_at_most, is_negligible, partition, unless_lopsided,
};
use crate::claims::foundations::edwards_sokal::joint;
use crate::claims::prelude::*;
use crate::exact::mixing_time_of;
use crate::numeric::{Contraction, entropy, entropy_noise};

pub(super) static CLAIM: Claim = Claim {
    id: "entropy-decay",
    result: "Theorem 2",
    statement: "Let C be the best constant in Ent F ≤ C·(E Ent(F | spins) + E Ent(F | edges)) on the joint space. An SW \
                step multiplies relative entropy by at most 1 − 1/C, the modified log-Sobolev constant is at least 1/C, \
                and the mixing time is at most ⌈C·ln(8·ln(1/μ_min))⌉.",
    rests_on: &["edwards-sokal", "even-odd-entropy"],
    not_shown: "C is known from below only, and on tiny trees.",
    drawn: Some(|| plain(Models::trees().max_states(16).max_edges(5))),
    check: |case, _| unless_lopsided(&case.model, check(&case.model, 1.0)?),
    controls: &[("the bounds, tightened just past the tree of height 1", |_| {
        just_past(|factor| check(&ising(1)?, factor))
    })],
    ..Claim::USUAL
};

fn check(model: &Model, factor: f64) -> Result<Outcome> {
    within(model, &Chain::Sw, 64)?;
    crate::error::ensure!(
        model.edge_states().is_some_and(|sets| sets <= 256),
        TooLarge,
        "this claim takes at most 8 edges"
    );
    let gap = gap_of(model, &Chain::Sw)?.lower().to_f64();
    // Where one step forgets all, as on a loop, no function keeps any entropy and the search has no witness.
    assume!(fits_doubles(model)? && !is_negligible(gap) && !is_negligible(1.0 - gap));
    let (kernel, law) =
        (Kernel::<Rational>::of_chain(model, &Chain::Sw)?, doubles(&law_of(model, &Chain::Sw)?));
    let kernel = kernel.map(|entry| entry.to_f64().value());
    let step = (0..law.len()).map(|x| kernel.row(x).iter().copied().enumerate().collect()).collect();
    let (contraction, f) =
        Contraction::new(law.clone(), vec![step]).search(along_slowest_mode(model, &Chain::Sw)?);

    let joint = joint(&model.potts()?)?;
    let cells = joint
        .mass()
        .iter()
        .enumerate()
        .flat_map(|(x, row)| doubles(row).into_iter().enumerate().map(move |(set, mass)| (x, set, mass)));
    let cells: Vec<_> = cells.filter(|cell| cell.2 > 0.0).collect();
    let views = vec![partition(cells.iter().map(|cell| cell.0)), partition(cells.iter().map(|cell| cell.1))];
    // The function that SW contracts least is a candidate, or the search could miss what bounds it.
    let hints = vec![cells.iter().map(|cell| f[cell.0]).collect()];
    let inverse_c = 2.0 - Contraction::new(cells.iter().map(|cell| cell.2).collect(), views).search(hints).0;

    let f: Vec<_> = f.iter().map(|value| largest([*value, 1e-300])).collect();
    let production =
        kernel.pairs().map(|(x, y)| law[x] * kernel.entry(x, y) * (f[x] - f[y]) * (f[x] / f[y]).ln() / 2.0);
    // Rounding is counted against the witness, so that a constant f refutes nothing.
    let spread = largest([entropy(&law, &f).sqrt() - entropy_noise(&law, &f)]).powi(2);
    let least = law.iter().copied().fold(1.0, f64::min);
    let time = Interval::from(&mixing_time_of(model, &Chain::Sw)?.lower).upper().to_f64();
    Ok(found_at_most(contraction * factor, 1.0 - inverse_c, "a step keeps at most 1 − 1/C of the entropy")
        .and(found_at_most(
            inverse_c * factor,
            production.sum::<f64>() / spread,
            "the modified log-Sobolev constant ≥ 1/C",
        ))
        .and(found_at_most(
            (time - 1.0) * factor,
            (8.0 * -least.ln()).ln() / inverse_c,
            "the mixing time ≤ ⌈C ln(8 ln(1/μ_min))⌉",
        )))
}
