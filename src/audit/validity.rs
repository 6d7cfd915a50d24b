//! What can be tested of one state alone: that it is a state of the model, and has the energy reported for it.

use super::message::written;
use super::subject::{show, size};
use crate::model::{Potts, Spin};

/// The error allowed however few the terms are, as a part of Σ|J| + Σ|h|: an energy may be printed to six digits.
const PRINTED: f64 = 1e-5;

/// If `spins` is no state of `model`: what was expected, what was seen, and the likely cause.
pub(super) fn invalid(model: &Potts, spins: &[Spin]) -> Option<(String, String, &'static str)> {
    let (q, graph, ising) = (model.q(), model.graph(), model.model().is_ising());
    let u = (0..spins.len()).find(|&u| spins[u] >= q || graph.pin(u).is_some_and(|pin| pin != spins[u]))?;
    let expected = match graph.pin(u) {
        Some(pin) => format!("vertex {u} is pinned, and keeps spin {}", written(model, pin)),
        None if ising => "every spin is −1 or +1".into(),
        None => format!("every spin lies between 0 and {}", q - 1),
    };
    let spin = written(model, spins[u]);
    let hint = match spin {
        _ if spins[u] < q => "a pinned vertex is updated, alone or with its cluster",
        0 if ising => "the Ising convention has spins −1 and +1, not 0 and 1",
        -1 => "spins are numbered from 0, so s = ±1 is (s + 1)/2; or ask for ±1 with `ising`",
        _ if spins[u] == q && !ising => "spins are numbered from 0 to q − 1, not from 1 to q",
        _ => "look for a spin that is never set, or for arithmetic on spins that does not wrap round",
    };
    Some((expected, format!("vertex {u} has spin {spin} in {}", show(model, spins)), hint))
}

/// The error allowed in an energy of `model`.
pub(super) fn slack(model: &Potts) -> f64 {
    let (graph, hamiltonian) = (model.graph(), model.model().hamiltonian());
    let edges: f64 = (0..graph.edges().len()).map(|edge| hamiltonian.coupling(edge).abs()).sum();
    let strongest = hamiltonian.fields.values().iter().fold(0.0, |most, field| field.abs().max(most));
    // Each addition in single precision may round off 2⁻²⁴ of the sum so far.
    let summed = size(model) as f64 * f64::from(f32::EPSILON) / 2.0;
    summed.max(PRINTED) * (edges + strongest * graph.vertices() as f64)
}

/// What was expected and what was seen, if one of the `reported` energies is not that of its state.
pub(super) fn wrong_energy(
    model: &Potts,
    states: &[Vec<Spin>],
    reported: &[f64],
) -> Option<(String, String)> {
    let slack = reported.first().map(|_| slack(model))?;
    let mut energies =
        states.iter().zip(reported).map(|(state, reported)| (state, model.energy(state), reported));
    let (state, right, reported) =
        energies.find(|(_, right, reported)| reported.is_nan() || (*reported - right).abs() > slack)?;
    Some((
        format!("state {} has energy {right}", show(model, state)),
        format!("the sampler reported {reported}"),
    ))
}
