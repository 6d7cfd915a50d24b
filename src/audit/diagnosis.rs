//! Guesses why a sampler does not keep the Gibbs law, by finding the law that it does keep.
//!
//! The verdict is in before this runs, so its rules of thumb cannot raise a false alarm.

use nalgebra::{DMatrix, DVector};

use super::client::{Client, Fault, Tested};
use super::subject::Subject;
use super::transitions::Transitions;

/// The most runs on each model.
const RUNS: usize = 12_000;
/// The most states of a model that is used, and the most models besides the one that failed.
const WITNESSES: (usize, usize) = (32, 4);

/// The β that a sampler really uses, given the one asked for: between free vertices, and at pinned ones.
type Effective<'a> = &'a dyn Fn(f64) -> [f64; 2];

type Slip = fn(f64) -> f64;

/// Slips that turn β into another β, on every edge. `{}` stands for the β asked for.
const SLIPS: [(Slip, &str); 7] = [
    (|beta| 2.0 * beta, "twice the {} asked for: an Ising coupling is β/2, and each edge counts once"),
    (
        |beta| beta / 2.0,
        "half the {} asked for: p is 1 − e^(−β), which is 1 − e^(−2J) for an Ising coupling J",
    ),
    (|beta| -(-(-beta).exp()).ln_1p(), "not the {} asked for: p is 1 − e^(−β), not e^(−β)"),
    (|beta| 1.0 / beta, "the inverse of the {} asked for: β is not a temperature"),
    (|beta| -beta, "minus the {} asked for: the energy has the wrong sign"),
    (|beta| beta.exp().ln_1p(), "not the {} asked for: p is 1 − e^(−β), not 1/(1 + e^(−β))"),
    (|_| 0.0, "not the {} asked for: edges have no effect"),
];

/// Slips that scale β at pinned vertices only.
const PIN_SLIPS: [(f64, &str); 4] = [
    (0.0, "they are ignored, or a cluster that holds a pin is recoloured"),
    (0.5, "they have half their weight"),
    (2.0, "they have twice their weight"),
    (-1.0, "their field has the wrong sign"),
];

/// The likely cause of `fault`, from about `budget` more runs.
pub(super) fn explain(
    client: &mut Client,
    subjects: &[Subject],
    fault: &Fault,
    budget: usize,
) -> Tested<Option<String>> {
    let (culprit, others): (Vec<_>, Vec<_>) = subjects
        .iter()
        .filter(|subject| subject.is_small())
        .partition(|subject| subject.model == fault.model);
    let others =
        others.into_iter().rev().filter(|subject| subject.law.len() <= WITNESSES.0).take(WITNESSES.1);
    let witnesses: Vec<_> = culprit.into_iter().chain(others).collect();
    let Some(&first) = witnesses.first() else { return Ok(None) };
    let runs = RUNS.min(budget / witnesses.len());
    let mut measure = |subject, steps| -> Tested<Transitions> {
        let mut moves = Transitions::new(subject, steps);
        moves.explore(client, runs).map(|()| moves)
    };
    let single = witnesses.iter().map(|subject| measure(subject, 1)).collect::<Tested<Vec<_>>>()?;
    let right = |moves: &[Transitions]| fits(moves, &|beta| [beta; 2]);

    let mut rows = single.iter().flat_map(|moves| &moves.counts);
    let cause = if right(&single) {
        let refuted = |error: f64| !fits(&single, &|beta| [beta * (1.0 + error); 2]);
        let unexplained = fault.hint.is_none() || fault.beta_error.is_some_and(refuted);
        if fault.steps > 1 && !right(&[measure(first, fault.steps)?]) {
            "one step is right, and several are not: something is carried from step to step"
        } else if first.model != fault.model && unexplained {
            "the small models look right, so look at what they lack: size, high degrees or many cycles"
        } else {
            return Ok(None);
        }
    } else if rows.all(|row| row.iter().filter(|&&count| count > 0).count() <= 1) {
        "each start always leads to the same state: is the generator reset for every run?"
    } else if let Some(cause) = fit(&single, fault.model.coupling().beta()) {
        return Ok(Some(cause));
    } else if !right(&single[..1]) && right(&[measure(first, 8)?]) {
        "the first step of a run is wrong, and later ones make up for it: look at seeding and set-up"
    } else {
        "no other β explains it, so look at the update itself"
    };
    Ok(Some(cause.into()))
}

/// Names the slip that fits the moves, or else the factor on β that does.
fn fit(moves: &[Transitions], asked: f64) -> Option<String> {
    let best = |family: &dyn Fn(f64, f64) -> [f64; 2]| {
        let factors = (-200..=500).map(|hundredths| f64::from(hundredths) / 100.0);
        let misfits = factors.map(|factor| (factor, misfit(moves, &|beta| family(factor, beta))));
        misfits.fold((1.0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
    };
    let (all, pins) = (best(&|factor, beta| [factor * beta; 2]), best(&|factor, beta| [beta, factor * beta]));
    // A slip is named unless a free factor beats it by five standard errors: rare moves make heavy tails.
    let named =
        |effective: Effective| fits(moves, effective) && misfit(moves, effective) <= all.1.min(pins.1) + 25.0;
    let at_pins = |factor: f64| {
        format!("edges at pinned vertices behave like β = {:.2}, not {asked:.2}", factor * asked)
    };
    if let Some((slip, why)) = SLIPS.iter().find(|(slip, _)| named(&|beta| [slip(beta); 2])) {
        Some(format!("behaves like β = {:.2}, {}", slip(asked), why.replace("{}", &format!("{asked:.2}"))))
    } else if let Some((factor, why)) =
        PIN_SLIPS.iter().find(|(factor, _)| named(&|beta| [beta, factor * beta]))
    {
        Some(format!("{}: {why}", at_pins(*factor)))
    } else if named(&|beta| [all.0 * beta; 2]) {
        Some(format!(
            "behaves like β = {:.2}, about {:.2} times the {asked:.2} asked for",
            all.0 * asked,
            all.0
        ))
    } else {
        named(&|beta| [beta, pins.0 * beta]).then(|| at_pins(pins.0))
    }
}

/// Whether the misfit is within five standard deviations of a χ² with a degree for each state.
fn fits(moves: &[Transitions], effective: Effective) -> bool {
    let states = moves.iter().map(|moves| moves.counts.len()).sum::<usize>() as f64;
    misfit(moves, effective) <= states + 5.0 * (2.0 * states).sqrt()
}

/// How far the moves are from keeping the law ν at the effective β: the χ² of νP − ν.
fn misfit(moves: &[Transitions], effective: Effective) -> f64 {
    let of_model = |moves: &Transitions| {
        let (law, kernel) = (tilted(moves.subject, effective), moves.estimate());
        let runs = DVector::from_fn(law.len(), |x, _| moves.counts[x].iter().sum::<usize>().max(1) as f64);
        // Each row of P is an independent multinomial, and enters with the weight ν(x).
        let weights = law.component_mul(&law).component_div(&runs);
        let weighed = DMatrix::from_fn(law.len(), law.len(), |y, x| weights[x] * kernel[(x, y)]);
        // One run's worth of doubt in each entry, for moves that were never seen.
        let variances = weighed.column_sum().add_scalar(weights.component_div(&runs).sum());
        let covariance = DMatrix::from_diagonal(&variances) - weighed * &kernel;
        let residual = kernel.tr_mul(&law) - law;
        covariance.cholesky().map_or(f64::INFINITY, |factor| factor.solve(&residual).dot(&residual))
    };
    // A law that cannot be computed, such as that of 1/β at β = 0, fits nothing.
    Some(moves.iter().map(of_model).sum::<f64>()).filter(|misfit| !misfit.is_nan()).unwrap_or(f64::INFINITY)
}

/// The Gibbs law at the effective β, which may be negative.
fn tilted(subject: &Subject, effective: Effective) -> DVector<f64> {
    let (model, graph) = (&subject.potts, subject.potts.graph());
    let betas = effective(model.coupling().beta());
    let energy = |index: usize| -> f64 {
        let spins = model.state(index);
        let cut = graph.edges().iter().filter(|&&[a, b]| spins[a] != spins[b]);
        cut.map(|ends| betas[usize::from(ends.iter().any(|&u| graph.pin(u).is_some()))]).sum()
    };
    let energies = DVector::from_fn(subject.law.len(), |index, _| energy(index));
    let weights = (-&energies).add_scalar(energies.min()).map(f64::exp);
    weights.unscale(weights.sum())
}
