//! Functions of a state that are never negative, and whose mean under the Gibbs law is at most 1: e-values.
//!
//! The local ones rest on the identities of Callen and of Schwinger and Dyson: a function of a spin, less its
//! conditional mean given the neighbours, has mean 0. On vertices of which no two are neighbours these residuals r are
//! conditionally independent, so Π (1 + λr) has mean 1, for any λ that depends only on the other vertices.
//!
//! Where Z is known, so are the [moments](super::moments) of the energy. They are the sharper near a critical point.

use super::moments::Moments;
use super::torus;
use crate::audit::colouring::colour_classes;
use crate::audit::subject::AuditedModel;
use crate::model::{LatticeKind, Spin};

/// The standard deviation aimed at in a local e-value. More gains faster from each exact start, and is noisier.
const TILT: f64 = 0.7;
/// The most that one vertex can take off its factor of 1.
const LARGEST_LOSS: f64 = 0.9;

/// What an e-value watches. Each has two: one grows if it is too high, and the other if it is too low.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Identity {
    /// Minus the energy of each spin among its neighbours.
    LocalEnergy,
    /// Whether each spin is 0.
    LocalZeros,
    /// Minus the energy of the state.
    Energy,
    /// Its variance: the specific heat.
    Variance,
}

pub(super) const IDENTITIES: [Identity; 4] =
    [Identity::LocalEnergy, Identity::LocalZeros, Identity::Energy, Identity::Variance];

/// The e-values of one state, or their sums over several.
pub(super) type Reading = [[f64; 2]; IDENTITIES.len()];

/// They are known for the Ising ferromagnet on a square torus.
fn moments(subject: &AuditedModel) -> Option<Moments> {
    let potts = &subject.potts;
    let lattice = potts.model().lattice().filter(|_| potts.q() == 2 && potts.is_uniform())?;
    match (lattice.kind(), lattice.sides(), lattice.is_periodic()) {
        (LatticeKind::Square, &[m, n], true) if m.min(n) >= 2 => {
            Moments::new(|factor| torus::ln_partition([m, n], factor * subject.strengths.edges[0]))
        }
        _ => None,
    }
}

/// A function of one spin, less its conditional mean.
#[derive(Clone, Copy)]
struct Residual {
    value: f64,
    variance: f64,
    /// The most that it could have been, either way.
    bound: f64,
}

pub(super) struct Identities<'a> {
    subject: &'a AuditedModel,
    /// The free vertices, in sets that hold no two neighbours.
    classes: Vec<Vec<usize>>,
    moments: Option<Moments>,
    /// Room for the gain and the weight of each spin at a vertex, and for the residuals of a class.
    spins: Vec<(f64, f64)>,
    residuals: Vec<[Residual; 2]>,
}

impl<'a> Identities<'a> {
    pub fn new(subject: &'a AuditedModel) -> Self {
        let (classes, moments) = (colour_classes(subject.potts.graph()), moments(subject));
        Self { subject, classes, moments, spins: vec![(0.0, 0.0); subject.potts.q()], residuals: Vec::new() }
    }

    /// Adds the e-values of `state` to `total`. A local one is a mean over the classes, by their sizes.
    pub fn read(&mut self, state: &[Spin], total: &mut Reading) {
        let Self { subject, classes, moments, spins, residuals } = self;
        for class in classes {
            let share = class.len() as f64 / subject.potts.graph().free().len() as f64;
            residuals.clear();
            residuals.extend(class.iter().map(|&u| residuals_at(subject, u, state, spins)));
            for identity in 0..2 {
                let all = || residuals.iter().map(|pair| pair[identity]).filter(|it| it.bound > 0.0);
                let stake = TILT / all().map(|residual| residual.variance).sum::<f64>().sqrt();
                let (mut up, mut down) = (1.0, 1.0);
                for Residual { value, bound, .. } in all() {
                    let stake = if stake * bound < LARGEST_LOSS { stake } else { LARGEST_LOSS / bound };
                    up *= 1.0 + stake * value;
                    down *= 1.0 - stake * value;
                }
                total[identity][0] += share * up.min(CEILING);
                total[identity][1] += share * down.min(CEILING);
            }
        }
        let cost = || subject.strengths.cost(&subject.potts, state);
        let values = moments.as_ref().map_or([[1.0; 2]; 2], |moments| moments.e_values(cost()));
        let sums = total[Identity::Energy as usize..].as_flattened_mut();
        sums.iter_mut().zip(values.as_flattened()).for_each(|(sum, value)| *sum += value);
    }

    /// The variance of βH for each vertex, where it is known.
    pub fn specific_heat(&self) -> Option<f64> {
        Some(self.moments.as_ref()?.deviation.powi(2) / self.subject.potts.graph().vertices() as f64)
    }

    /// Roughly the standard deviation of an e-value of one state.
    pub fn tilt(&self, identity: Identity) -> f64 {
        let moment = (identity as usize).checked_sub(Identity::Energy as usize);
        self.moments.as_ref().zip(moment).map_or(TILT, |(moments, moment)| moments.tilts()[moment])
    }
}

/// An e-value may always be lowered. This keeps sums of squares finite under a gross fault.
const CEILING: f64 = 1e30;

/// The residuals of the two local identities at `u`.
fn residuals_at(subject: &AuditedModel, u: usize, state: &[Spin], spins: &mut [(f64, f64)]) -> [Residual; 2] {
    let (potts, strengths) = (&subject.potts, &subject.strengths);
    for (spin, (gain, _)) in spins.iter_mut().enumerate() {
        *gain = strengths.gain(potts, u, spin, state);
    }
    let (low, high) = spins.iter().fold((f64::MAX, f64::MIN), |(low, high), &(gain, _)| {
        (if gain < low { gain } else { low }, if gain > high { gain } else { high })
    });
    let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for (gain, weight) in spins.iter_mut() {
        *gain -= high;
        *weight = if *gain == 0.0 { 1.0 } else { gain.exp() };
        total += *weight;
        sum += *weight * *gain;
        squares += *weight * *gain * *gain;
    }
    let (mean, zero) = (sum / total, spins[0].1 / total);
    [
        Residual {
            value: spins[state[u]].0 - mean,
            variance: squares / total - mean * mean,
            bound: high - low,
        },
        Residual { value: f64::from(state[u] == 0) - zero, variance: zero * (1.0 - zero), bound: 1.0 },
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Coupling, Lattice, Model, Models, search};

    /// The mean of each e-value of `model` under the law of `other`.
    fn means(model: &Model, other: &Model) -> [[f64; 2]; 4] {
        let (subject, law) = (AuditedModel::new(model).unwrap(), AuditedModel::new(other).unwrap().law);
        let (mut identities, mut means) = (Identities::new(&subject), [[0.0; 2]; 4]);
        for (index, chance) in law.iter().enumerate() {
            let mut reading = Reading::default();
            identities.read(&subject.potts.state(index), &mut reading);
            for (mean, value) in means.as_flattened_mut().iter_mut().zip(reading.as_flattened()) {
                assert!(*value >= 0.0);
                *mean += chance * value;
            }
        }
        means
    }

    fn has_mean_one(model: &Model) -> bool {
        means(model, model).as_flattened().iter().all(|mean| (mean - 1.0).abs() < 1e-10)
    }

    #[test]
    fn every_e_value_has_mean_one_on_random_systems() {
        assert_eq!(
            search(Models::systems().max_states(256), 100, 0, |model| Ok(has_mean_one(model))),
            Ok(None)
        );
    }

    #[test]
    fn on_a_torus_the_moments_are_fair_bets_and_the_energies_tell_a_colder_law() {
        let at = |beta| Model::new(2, Coupling::from_beta(beta)?, "square:3x4".parse::<Lattice>()?);
        for beta in [0.5, 0.8, 1.1] {
            let (right, colder) = (at(beta).unwrap(), at(beta + 0.05).unwrap());
            let fair = means(&right, &right);
            assert!(fair[2..].as_flattened().iter().all(|mean| (0.999..1.0).contains(mean)), "{fair:?}");
            let [local, _, whole, _] = means(&right, &colder);
            assert!(
                [local, whole].iter().all(|[up, down]| *up > 1.005 && *down < 0.995),
                "{local:?} {whole:?}"
            );
        }
    }
}
