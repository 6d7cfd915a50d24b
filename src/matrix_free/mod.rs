//! The gap without the matrix: each chain as an operator on vectors, and a Krylov iteration on that.
//!
//! Every operator is the kernel in the form √μ(x) P(x,y) / √μ(y), whose entries lie in [0, 1] at any β.
//! `docs/matrix-free.md` describes the methods.

mod bonds;
mod clusters;
mod edge_sets;
mod operator;
mod single_edge;
mod sites;
#[cfg(test)]
mod tests;
mod tiles;
mod tree;
mod written;

use rand::Rng;

use self::bonds::Bonds;
use self::clusters::{VertexSets, Wolff};
use self::edge_sets::{EdgeSets, Merged};
use self::operator::{Cost, Representation};
use self::single_edge::EdgeFlips;
use self::sites::SiteUpdates;
use self::tiles::{Move, Tiles};
use self::tree::{Sectors, Shallow, TreeKernel};
use self::written::ExplicitMatrix;
use crate::chain::Chain;
use crate::dense::NumericalGap;
use crate::error::ensure;
use crate::model::{Blocks, Model};
use crate::numeric::{Arnoldi, Eigenpair, Lanczos, Natural, Noise, Ritz, smaller};
use crate::random::Seed;
use crate::{Error, Result, limits};

/// Models with more free vertices than this are refused unbuilt.
const VERTICES: usize = 64;

/// The quickest operator that fits in memory for a chain on a model.
#[derive(Debug)]
pub(crate) struct Plan {
    method: Box<dyn Representation>,
    cost: Cost,
    is_reversible: bool,
    /// See [`Representations::origin`].
    origin: usize,
}

impl Plan {
    /// A plan for the gap. It allocates nothing large, and refuses a job that would pass [`limits::MEMORY`].
    pub fn new(model: &Model, chain: &Chain) -> Result<Self> {
        Representations::of(model, chain)?.quickest(model, chain, (!chain.is_reversible()).then_some(1))
    }

    /// Likewise for the `count` slowest [`modes`](Self::modes).
    pub fn for_modes(model: &Model, chain: &Chain, count: usize) -> Result<Self> {
        let mut methods = Representations::of(model, chain)?;
        methods.list.retain(|method| method.is_on_states());
        if *chain == Chain::ClusterSw {
            methods = Representations::written(model, chain);
            let instead = "sw has the same eigenvalues but for 0, and reaches further";
            ensure!(
                !methods.list.is_empty(),
                TooLarge,
                "the modes of {chain} need a dense kernel; {instead}"
            );
        } else if *chain == Chain::Sw && model.pinned() != *model {
            methods = Representations::on_spins(model, chain)?;
            methods.list.retain(|method| method.is_on_states());
        }
        methods.quickest(model, chain, Some(count))
    }

    /// A rough running time on two cores, from the sizes alone.
    pub fn seconds(&self) -> f64 {
        self.cost.seconds
    }

    /// The gap to a relative 1e-8, or a refusal where doubles cannot resolve it.
    pub fn gap(&self, seed: Seed) -> Result<NumericalGap> {
        // Inside the thread pool, a parallel pass starts without waking anyone.
        let Ritz { radius, residual, .. } =
            rayon::scope(|_| second_eigenvalue(&*self.method, self.is_reversible, noise(seed)))?;
        Ok(NumericalGap { gap: 1.0 - radius, error: residual })
    }

    /// √μ, and the `count` other eigenpairs of largest modulus, with entries in the order of the states' numbers.
    pub fn modes(&self, count: usize, seed: Seed) -> Result<(Vec<f64>, Vec<Eigenpair>)> {
        let in_order = |vector: Vec<f64>| {
            let vector = if vector.is_empty() { vector } else { self.method.in_order(vector) };
            (0..vector.len()).map(|state| vector[state ^ self.origin]).collect()
        };
        rayon::scope(|_| {
            let operator = self.method.operator()?;
            let problem = Arnoldi {
                deflated: &operator.amplitudes,
                is_symmetric: self.is_reversible,
                noise: noise(seed),
            };
            let pairs = problem.leading(count, operator.apply)?.into_iter();
            let pairs = pairs.map(|pair| Eigenpair {
                real: in_order(pair.real),
                imaginary: in_order(pair.imaginary),
                ..pair
            });
            Ok((in_order(operator.amplitudes), pairs.collect()))
        })
    }
}

/// What fixes the start of an iteration.
pub(crate) fn noise(seed: Seed) -> Noise {
    Noise(seed.rng().next_u64())
}

fn second_eigenvalue(method: &dyn Representation, is_reversible: bool, noise: Noise) -> Result<Ritz> {
    if is_reversible {
        return method.second_eigenvalue(noise);
    }
    let operator = method.operator()?;
    let ritz =
        Arnoldi { deflated: &operator.amplitudes, is_symmetric: false, noise }.radius(operator.apply)?;
    let least = limits::LANCZOS_GAP;
    ensure!(
        1.0 - ritz.radius >= least,
        TooLarge,
        "the gap is below {least:e}, where Arnoldi in doubles loses its digits"
    );
    Ok(ritz)
}

/// The stationary mean of the number of free vertices in Wolff's cluster, in floating point.
pub(crate) fn mean_cluster_size(model: &Model) -> Result<f64> {
    Plan::new(model, &Chain::Wolff)?;
    let wolff = Wolff::new(&Bonds::of(model)?.gauged().0).ok_or_else(|| too_cold(&Chain::Wolff))?;
    Ok(wolff.mean_size())
}

fn too_cold(chain: &Chain) -> Error {
    Error::TooLarge(format!(
        "without its matrix, {chain} needs the weights of all states within a factor e^{} of each other",
        Bonds::WIDEST_RANGE
    ))
}

/// The operators that have the gap of a chain on a model.
#[derive(Default)]
struct Representations {
    list: Vec<Box<dyn Representation>>,
    /// They may have renamed spins at q = 2. The number of a state is then its exclusive or with this.
    origin: usize,
    /// Whether some were left out because their weights would not fit in doubles.
    is_cold: bool,
}

impl Representations {
    fn of(model: &Model, chain: &Chain) -> Result<Self> {
        ensure!(
            model.free_vertices() <= Natural::from(VERTICES),
            TooLarge,
            "the model has over {VERTICES} free vertices, far too many states for Lanczos"
        );
        chain.check(model)?;
        match *chain {
            // `sw` and `rc-sw` share their non-zero spectrum, and through `rc-sw` so do `wired` and `mono`.
            Chain::Sw | Chain::ClusterSw => Self::on_spins(&model.pinned(), &Chain::Sw),
            Chain::SingleEdge(rule) => {
                Ok(Self::default().and(Some(EdgeFlips { model: model.random_cluster()?, rule })))
            }
            _ => Self::on_spins(model, chain),
        }
    }

    fn on_spins(model: &Model, chain: &Chain) -> Result<Self> {
        let (bonds, origin) = Bonds::of(model)?.gauged();
        let none = Self { list: Vec::new(), origin, is_cold: bonds.range() > Bonds::WIDEST_RANGE };
        let tiles = |blocks, rule| Tiles::new(&bonds, &*model.graph()?, blocks, rule);
        let methods = match chain {
            Chain::Sw if bonds.q == 1 => none.and(Merged::new(&bonds)),
            Chain::Sw => {
                (none.and(TreeKernel::new(&bonds)).and(Shallow::new(&bonds)).and(Sectors::new(model)))
                    .and(Merged::new(&bonds))
                    .and(EdgeSets::new(&bonds))
                    .and(VertexSets::new(&bonds))
            }
            Chain::Blocks(Blocks::Sites) => {
                none.and(tiles(&Blocks::Sites, Move::HeatBath)?).and(SiteUpdates::new(&bonds, false))
            }
            Chain::Blocks(blocks) => none.and(tiles(blocks, Move::HeatBath)?),
            Chain::RestrictedSw(blocks) => none.and(tiles(blocks, Move::Sw)?),
            Chain::Wolff => none.and(Wolff::new(&bonds)),
            Chain::Scan => none.and(Some(Tiles::scan(&bonds))).and(SiteUpdates::new(&bonds, true)),
            _ => none,
        };
        Ok(methods.and(ExplicitMatrix::new(model, chain, origin)))
    }

    fn written(model: &Model, chain: &Chain) -> Self {
        Self::default().and(ExplicitMatrix::new(model, chain, 0))
    }

    fn and(mut self, method: Option<impl Representation + 'static>) -> Self {
        self.list.extend(method.map(|method| Box::new(method) as _));
        self
    }

    /// The quickest that fits, for Lanczos or else for Arnoldi's iteration after so many `eigenvalues`.
    fn quickest(self, model: &Model, chain: &Chain, eigenvalues: Option<usize>) -> Result<Plan> {
        let states = chain.state_count(model).map_or(f64::INFINITY, |states| states as f64);
        let cost = |method: &dyn Representation| match (method.cost(), eigenvalues) {
            (cost, None) => cost,
            (Cost { bytes, seconds }, Some(count)) => {
                let (vectors, runs) =
                    (Arnoldi::vectors(count), if count == 1 { 1.0 } else { 3.0 + count as f64 / 3.0 });
                // Each step is also made orthogonal to the basis.
                let seconds = runs * (seconds + 2.0 * Cost::SW_STEPS * 6e-10 * vectors * states);
                Cost { bytes: bytes + 8.0 * (vectors - Lanczos::VECTORS) * states, seconds }
            }
        };
        let costed: Vec<_> = self.list.into_iter().map(|method| (cost(&*method), method)).collect();
        let needed = costed.iter().map(|(cost, _)| cost.bytes).fold(f64::MAX, smaller);
        let fitting = costed.into_iter().filter(|(cost, _)| cost.bytes <= limits::MEMORY as f64);
        match fitting.min_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds)) {
            Some((cost, method)) => {
                Ok(Plan { method, cost, is_reversible: chain.is_reversible(), origin: self.origin })
            }
            None if self.is_cold && states <= limits::LISTED_STATES as f64 => Err(too_cold(chain)),
            None => {
                let name = if eigenvalues.is_some() { "Arnoldi" } else { "Lanczos" };
                let (gibibytes, limit) = (needed / 2f64.powi(30), limits::MEMORY >> 30);
                let needed = match needed {
                    f64::MAX => format!("over {limit} GiB"),
                    _ if gibibytes < 1e6 => format!("{gibibytes:.1} GiB"),
                    _ => "over a million GiB".into(),
                };
                Err(Error::TooLarge(format!(
                    "{name} for {chain} would need {needed} of memory, and the limit is {limit} GiB"
                )))
            }
        }
    }
}
