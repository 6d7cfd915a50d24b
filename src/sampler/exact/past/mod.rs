//! Exact samples by coupling from the past, and the choice of the chain to couple.

mod bonds;
mod clusters;
mod coupling;
mod forward;
mod spins;
#[cfg(test)]
mod tests;

use bonds::{GhostLaw, WeightedBond};
use clusters::ClusterColouring;
use coupling::{FromThePast, GrandCoupling};
pub(crate) use forward::AllStarts;
use spins::SpinHeatBath;

use crate::error::ensure;
use crate::model::{Model, Potts, Spin};
use crate::random::{Seed, Source, Stream};
use crate::{Error, Result, limits};

/// Rough nanoseconds of one update, of either chain.
const UPDATE_COST: f64 = 50.0;
/// No chain is worth trying against a method that costs less than this many of its sweeps.
const FEWEST_SWEEPS: u64 = 4;

/// A chain on bonds where there is one, since it mixes fast in the cold too. Otherwise one on spins.
#[derive(Clone, Debug)]
pub(super) struct Past(TriedCoupling);

#[derive(Clone, Debug)]
enum TriedCoupling {
    Bonds(FromThePast<GhostLaw>, ClusterColouring),
    Spins(FromThePast<SpinHeatBath>),
}

impl Past {
    /// Refuses a model on which a trial run does not meet within the limits.
    pub fn new(model: &Model) -> Result<Self> {
        check_size(model)?;
        Self::within(&model.potts()?, f64::INFINITY)
    }

    /// Likewise, if a draw takes less than `cost`.
    pub fn cheaper_than(potts: &Potts, cost: f64) -> Option<Self> {
        let least = FEWEST_SWEEPS as f64 * potts.graph().free().len() as f64 * UPDATE_COST;
        (cost > least).then(|| Self::within(potts, cost).ok())?.filter(|past| past.cost() < cost)
    }

    /// Likewise, if the trial run does.
    pub fn within(potts: &Potts, cost: f64) -> Result<Self> {
        check_size(potts.model())?;
        if let Some((clusters, bonds)) = ClusterColouring::new(potts) {
            return Ok(Self(TriedCoupling::Bonds(
                tried(bonds, limits::MONOTONE_TRIAL, cost, FIRST_ORDER)?,
                clusters,
            )));
        }
        let spins = SpinHeatBath::new(potts)?;
        let (trial, cause) = match spins.is_monotone() {
            true => (limits::MONOTONE_TRIAL, "as happens in the cold when fields or pins pull both ways"),
            false => {
                (limits::BOUNDING_TRIAL, "as happens, except when hot, to couplings or fields that conflict")
            }
        };
        Ok(Self(TriedCoupling::Spins(tried(spins, trial, cost, cause)?)))
    }

    /// Roughly the nanoseconds of one draw.
    pub fn cost(&self) -> f64 {
        match &self.0 {
            TriedCoupling::Bonds(past, _) => past.updates() * UPDATE_COST,
            TriedCoupling::Spins(past) => past.updates() * UPDATE_COST,
        }
    }

    pub fn draw(&self, source: &mut Stream) -> Vec<Spin> {
        let seed = seed_from(source);
        match &self.0 {
            TriedCoupling::Bonds(past, clusters) => {
                clusters.spins(&past.coupling, past.draw(seed).open(), source)
            }
            TriedCoupling::Spins(past) => past.draw(seed).spins(),
        }
    }
}

const FIRST_ORDER: &str = "as happens near a first-order transition";

fn check_size(model: &Model) -> Result<()> {
    ensure!(
        model.vertices() + model.edges() <= limits::COUPLED_SIZE.into(),
        TooLarge,
        "coupling from the past takes at most {} vertices and edges together",
        limits::COUPLED_SIZE
    );
    Ok(())
}

/// Tries `coupling` for so many `updates` or `sweeps`, whichever is more, or until it has passed `cost`.
fn tried<C: GrandCoupling>(
    coupling: C,
    (updates, sweeps): (usize, usize),
    cost: f64,
    cause: &str,
) -> Result<FromThePast<C>> {
    let each = coupling.updates().max(1);
    let patience = (updates / each).max(sweeps).min((cost / UPDATE_COST / each as f64) as usize);
    FromThePast::tried(coupling, patience as u64).ok_or_else(|| {
        Error::TooLarge(format!(
            "the runs of coupling from the past had not met after {patience} sweeps, {cause}"
        ))
    })
}

/// A seed for the whole past of one draw.
fn seed_from(source: &mut Stream) -> Seed {
    let mut word = || source.uniform(u32::MAX as usize) as u64;
    let [a, b] = [(); 2].map(|()| word() << 32 | word());
    Seed::new(a).child(b)
}

/// Exact samples of a random-cluster law, whose q need not be whole.
#[derive(Clone, Debug)]
pub(in crate::sampler) struct ExactEdgeSets(FromThePast<GhostLaw>);

impl ExactEdgeSets {
    /// q must be at least 1.
    pub fn new(model: &Model) -> Result<Self> {
        check_size(model)?;
        let law = model.random_cluster()?;
        let (q, p, w) = (law.q::<f64>(), law.coupling().p(), law.coupling().w());
        let bonds =
            law.graph().edges().iter().map(|ends| WeightedBond { ends: ends.map(|end| end as u32), p, w });
        let bonds = GhostLaw::new(law.graph().vertices(), bonds.collect(), vec![1.0, q]);
        tried(bonds, limits::MONOTONE_TRIAL, f64::INFINITY, FIRST_ORDER).map(Self)
    }

    /// Whether each edge is open.
    pub fn draw(&self, source: &mut Stream) -> Vec<bool> {
        self.0.draw(seed_from(source)).open().collect()
    }
}
