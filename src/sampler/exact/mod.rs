//! Exact samples of the Gibbs law, and the choice of a method. `docs/exact-samples.md` has the methods and their reach.

mod elimination;
mod order;
mod past;
mod recursion;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use elimination::Conditionals;
pub(crate) use elimination::{Elimination, Factors, Semiring};
pub(crate) use past::AllStarts;
pub(super) use past::ExactEdgeSets;
use past::Past;
pub(super) use recursion::Recursion;

use crate::error::ensure;
use crate::model::{Model, Spin};
use crate::numeric::Natural;
use crate::random::{Seed, Stream};
use crate::tree::Tree;
use crate::{Error, Result, limits, parallel, progress};

/// The draws over which the cost of preparing a method is spread, when methods are compared.
const DRAWS: f64 = 1000.0;
/// Rough nanoseconds to draw one vertex from a table.
const VERTEX_COST: f64 = 30.0;
/// Rough nanoseconds for one term of an elimination.
const TERM_COST: f64 = 15.0;

/// Rough nanoseconds of a trial run from the past, within which a start that was not asked for must meet.
const QUICK_COST: f64 = 1.5e9;
/// Likewise for the starts of all replicas together.
const ALL_QUICK_COST: f64 = 2e10;
/// The most vertices and edges together for such a trial. Near a transition an update searches far, so on a larger
/// graph even the few sweeps within that cost take most of a minute.
const QUICK_SIZE: usize = 1 << 18;

/// How exact samples are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ExactMethod {
    /// From the root down, on a uniform tree of any size, plain or `wired`.
    Recursion,
    /// Variable elimination, on a graph of small width with any couplings and fields.
    Elimination,
    /// Coupling from the past: on a ferromagnet of any size, and on any other system that is hot enough.
    FromThePast,
}

impl fmt::Display for ExactMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Recursion => "the tree recursion",
            Self::Elimination => "variable elimination",
            Self::FromThePast => "coupling from the past",
        })
    }
}

#[derive(Clone)]
enum Draws {
    Recursion(Recursion),
    Elimination(Conditionals),
    FromThePast(Past),
}

/// Independent samples of a model's Gibbs law, with no bias but the rounding of each probability to a double.
///
/// ```
/// use swtree::model::Lattice;
/// use swtree::sampler::{ExactMethod, ExactSampler};
/// use swtree::{Coupling, Model};
///
/// let torus = Model::new(3, Coupling::from_beta(1.0)?, "square:16".parse::<Lattice>()?)?;
/// let sampler = ExactSampler::new(&torus)?;
/// assert_eq!(sampler.method(), ExactMethod::FromThePast);
/// assert!(sampler.samples(10, 0).iter().all(|spins| spins.len() == 256));
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Clone)]
pub struct ExactSampler {
    draws: Draws,
    vertices: usize,
    model: Model,
}

impl ExactSampler {
    /// Prepares the method that costs least. The choice depends on the model alone.
    ///
    /// # Errors
    /// If the graph is too wide to eliminate, and trial runs of coupling from the past do not meet.
    pub fn new(model: &Model) -> Result<Self> {
        let vertices = Self::check(model)?;
        if Self::is_by_recursion(model) {
            return Self::by(model, ExactMethod::Recursion);
        }
        let draws = match Conditionals::plan(model) {
            Ok(plan) => {
                let cost = plan.terms() * TERM_COST / DRAWS + vertices as f64 * VERTEX_COST;
                match Past::cheaper_than(plan.potts(), cost) {
                    Some(past) => Draws::FromThePast(past),
                    None => Draws::Elimination(Conditionals::new(plan)?),
                }
            }
            Err(wide) => Draws::FromThePast(Past::new(model).map_err(|slow| {
                Error::TooLarge(format!("exact samples are out of reach: {wide}; {slow}"))
            })?),
        };
        Ok(Self { draws, vertices, model: model.clone() })
    }

    /// Prepares `method`, whatever it costs.
    ///
    /// # Errors
    /// If the method does not reach the model.
    pub fn by(model: &Model, method: ExactMethod) -> Result<Self> {
        let vertices = Self::check(model)?;
        let draws = match method {
            ExactMethod::Recursion => Draws::Recursion(Recursion::new(model)?),
            ExactMethod::Elimination => Draws::Elimination(Conditionals::new(Conditionals::plan(model)?)?),
            ExactMethod::FromThePast => Draws::FromThePast(Past::new(model)?),
        };
        Ok(Self { draws, vertices, model: model.clone() })
    }

    /// Refuses a model on which one draw would take over some seconds, or `count` of them over a minute.
    pub(crate) fn check_quick(model: &Model, count: usize) -> Result<()> {
        let is_quick = model.spins().is_err()
            || Self::is_by_recursion(model)
            || Conditionals::plan(model).is_ok()
            || (model.vertices() + model.edges() <= QUICK_SIZE.into()
                && Past::within(&model.potts()?, QUICK_COST.min(ALL_QUICK_COST / count as f64)).is_ok());
        ensure!(
            is_quick,
            TooLarge,
            "exact samples are slow or out of reach here; ask for the `gibbs` start to try for longer"
        );
        Ok(())
    }

    pub(super) fn is_by_recursion(model: &Model) -> bool {
        Tree::of(&model.pinned()).is_ok()
    }

    /// The length of a state, if one can be held.
    fn check(model: &Model) -> Result<usize> {
        model.spins()?;
        let most = limits::MEMORY / size_of::<Spin>();
        ensure!(model.vertices() <= Natural::from(most), TooLarge, "a state lists at most {most} vertices");
        Ok(model.vertices().try_into().unwrap_or(most))
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The method in use.
    pub fn method(&self) -> ExactMethod {
        match self.draws {
            Draws::Recursion(_) => ExactMethod::Recursion,
            Draws::Elimination(_) => ExactMethod::Elimination,
            Draws::FromThePast(_) => ExactMethod::FromThePast,
        }
    }

    /// Roughly the nanoseconds of one draw. It comes from counting the work, and is the same on every machine.
    pub fn cost(&self) -> f64 {
        let past = if let Draws::FromThePast(past) = &self.draws { past.cost() } else { 0.0 };
        past + self.vertices as f64 * VERTEX_COST
    }

    /// One sample: the spin of every vertex, pinned ones too. It never gives up, which would bias it.
    pub fn draw(&self, source: &mut Stream) -> Vec<Spin> {
        match &self.draws {
            Draws::Recursion(recursion) => recursion.draw(source),
            Draws::Elimination(conditionals) => conditionals.draw(source),
            Draws::FromThePast(past) => past.draw(source),
        }
    }

    /// `count` samples, drawn in parallel. The i-th depends on `seed` and i alone.
    pub fn samples(&self, count: usize, seed: impl Into<Seed>) -> Vec<Vec<Spin>> {
        self.numbered(0..count, seed.into())
    }

    pub(super) fn numbered(&self, numbers: Range<usize>, seed: Seed) -> Vec<Vec<Spin>> {
        let draw = |i: usize| {
            progress::checkpoint();
            self.draw(&mut seed.child(i as u64).stream())
        };
        parallel::tabulate(numbers.len(), 1, |i| draw(numbers.start + i))
    }
}

impl fmt::Debug for ExactSampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExactSampler").field("method", &self.method()).finish_non_exhaustive()
    }
}
