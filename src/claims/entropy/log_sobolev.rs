//! SW's log-Sobolev constant is of order 1/n.

use super::search::{doubles, fits_doubles};
use crate::analysis::{along_slowest_mode, from_above, log_sobolev};
use crate::claims::prelude::*;
use crate::numeric::{entropy, entropy_noise, smaller};

pub(super) static CLAIM: Claim = Claim {
    id: "log-sobolev",
    result: "Log-Sobolev constant",
    statement: "SW's log-Sobolev constant, the infimum of ⟨f, (I − P)f⟩/Ent(f²), lies between \
                gap·(1 − 2μ_min)/ln(1/μ_min − 1) (gap/2 at μ_min = ½) and 1/ln(1/μ_min). So it is Θ(1/n) wherever the \
                gap is bounded below. On tall trees n times the constant is certified to lie between δ/(2 + ln q + (d + 1)β) and 3/2.",
    rests_on: &["entropy-decay"],
    proves: "Wherever Theorem 1 or Theorem 4 is proved.",
    shows: "The least ratio that a search finds on small trees lies between the proved bounds.",
    listed: || trees(&[(2, 40, 2, 0.6, "repeat:0,1"), (2, 40, 2, 1.2, "mono"), (2, 24, 3, 3.0, "mono")]),
    drawn: Some(|| plain(Models::trees().max_states(27))),
    check: |case, _| match within(&case.model, &Chain::Sw, 128) {
        Ok(()) => check(&case.model, &Chain::Sw, 1.0),
        Err(_) => on_tall_tree(&case.model),
    },
    controls: &[
        ("Glauber in place of SW, against SW's gap", |_| {
            check(&Model::tree(2, 1, 2, 0.2, Boundary::Free)?, &Chain::GLAUBER, 1.0)
        }),
        ("the bounds, tightened just past the tree of height 1", |_| {
            just_past(|factor| check(&ising(1)?, &Chain::Sw, factor))
        }),
    ],
    ..Claim::PAPER
};

/// The least ratio found: from tilts and indicators, then by scaling one value at a time.
fn least_found(kernel: &Kernel<f64>, law: &[f64], mut candidates: Vec<Vec<f64>>) -> f64 {
    let ratio = |f: &[f64]| {
        // Rounding is counted against the witness, so that it is never better than it seems.
        let squares: Vec<_> = f.iter().map(|value| value * value).collect();
        let spread = entropy(law, &squares).sqrt() - entropy_noise(law, &squares);
        if spread <= 0.0 { f64::INFINITY } else { kernel.dirichlet(law, f) / (spread * spread) }
    };
    candidates.extend((0..law.len()).map(|point| (0..law.len()).map(|x| f64::from(x == point)).collect()));
    if candidates.iter().any(|f| ratio(f).is_nan()) {
        return f64::NAN;
    }
    let Some(mut best) = candidates.into_iter().min_by(|f, g| ratio(f).total_cmp(&ratio(g))) else {
        return f64::INFINITY;
    };
    let mut least = ratio(&best);
    for scale in [1e20, 1e3, 8.0, 2.0, 2.0, 1.2, 1.2, 1.05].into_iter().flat_map(|scale| [scale, 1.0 / scale])
    {
        for x in 0..law.len() {
            let mut trial = best.clone();
            trial[x] *= scale;
            let found = ratio(&trial);
            if found < least || found.is_nan() {
                (least, best) = (found, trial);
            }
        }
    }
    least
}

fn on_tall_tree(model: &Model) -> Result<Outcome> {
    let (tree, share) = (branching(model)?, at_every_height(model, &Chain::Sw)?);
    assume!(share > Wide::ZERO && !tree.is_wired() && tree.height() > 0);
    let (upper, n) = (from_above(model, &Chain::Sw)?, Interval::from(&tree.vertices()));
    let has_gap = Outcome::at_most(share.into(), upper.into(), "δ ≤ the gap");
    let scaled = n * log_sobolev(model, &Chain::Sw, Interval::new(share.min(upper), upper))?;
    let (ln_q, beta) = (Interval::from(model.q()).ln(), -model.coupling().w::<Interval>().ln());
    let least =
        Interval::from(share) / (Interval::whole(2) + ln_q + Interval::whole(tree.arity() + 1) * beta);
    Ok(has_gap
        .and(Outcome::at_most(least, scaled.lower().into(), "n times the constant stays away from 0"))
        .and(Outcome::at_most(scaled.upper().into(), 1.5.into(), "n times the constant is bounded")))
}

fn check(model: &Model, chain: &Chain, factor: f64) -> Result<Outcome> {
    let (exact, gap) = (law_of::<Rational>(model, &Chain::Sw)?, gap_of(model, &Chain::Sw)?.lower().to_f64());
    let (law, kernel) =
        (doubles(&exact), Kernel::<Wide>::of_chain(model, chain)?.map(|entry| entry.to_f64()));
    let least = law.iter().copied().fold(1.0, smaller);
    assume!(!model.edges().is_zero() && fits_doubles(model)?);
    let bias = 1.0 - 2.0 * least;
    let lower = gap * if bias < 1e-9 { 0.5 } else { bias / (bias / least).ln_1p() };
    // Ratios near f = 1 are good to about one part in 10⁷.
    let found = least_found(&kernel, &law, along_slowest_mode(model, chain)?);
    Ok(Outcome::measured(
        Evidence::Numerical,
        lower * factor,
        found * (1.0 + 1e-7),
        "the gap's bound ≤ the constant",
    )
    .and(Outcome::measured(
        Evidence::Numerical,
        found * factor,
        -(1.0 + 1e-7) / least.ln(),
        "the constant ≤ 1/ln(1/μ_min)",
    )))
}
