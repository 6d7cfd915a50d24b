//! The built-in chains, by name.

use std::fmt;
use std::str::FromStr;

use super::{BlockDynamics, ClusterSw, EdgeRule, RestrictedSw, SingleEdge, Step, SwendsenWang};
use crate::error::ensure;
use crate::model::{Blocks, Levels, Model, Potts, RandomCluster, Spin};
use crate::numeric::{Interval, Rational};
use crate::random::Source;
use crate::{Error, Result};

/// A built-in chain. It parses from, and prints as, its name on the command line.
///
/// ```
/// use swtree::{Blocks, Chain};
///
/// assert_eq!("tiled:2".parse(), Ok(Chain::Blocks(Blocks::Tiled(2))));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chain {
    /// `sw`: Swendsen-Wang on spins.
    Sw,
    /// `glauber`, `even-odd`, `tiled:ℓ` and `subtree:ℓ`: heat-bath block dynamics.
    Blocks(Blocks),
    /// `sw:glauber`, `sw:tiled:ℓ` and so on: SW restricted to a block.
    RestrictedSw(Blocks),
    /// `rc-sw`: Swendsen-Wang on edge sets.
    ClusterSw,
    /// `rc-heat-bath` and `rc-single-bond`.
    SingleEdge(EdgeRule),
}

impl Chain {
    /// `glauber`.
    pub const GLAUBER: Self = Self::Blocks(Blocks::Sites);
    /// `rc-heat-bath`.
    pub const HEAT_BATH: Self = Self::SingleEdge(EdgeRule::HeatBath);
    /// `rc-single-bond`.
    pub const SINGLE_BOND: Self = Self::SingleEdge(EdgeRule::SingleBond);

    /// Whether the states are edge sets rather than spins.
    pub fn moves_edges(&self) -> bool {
        matches!(self, Self::ClusterSw | Self::SingleEdge(_))
    }

    /// The number of states on `model`, if it fits a `usize`. Nothing is built.
    pub fn state_count(&self, model: &Model) -> Option<usize> {
        if self.moves_edges() { model.edge_states() } else { model.spin_states() }
    }

    /// The number of states on `model` as a power, for a message.
    pub(crate) fn describe_states(&self, model: &Model) -> String {
        let (base, exponent) = if self.moves_edges() {
            (2.into(), model.edges())
        } else {
            (model.q().clone(), model.free_vertices())
        };
        match u32::try_from(&exponent) {
            Ok(exponent) => format!("{base}^{exponent}"),
            Err(_) => format!("{base}^({:.3})", Interval::from(&exponent).upper()),
        }
    }

    /// Refuses a model outside this chain's standing hypotheses, without building a complete tree.
    pub fn check(&self, model: &Model) -> Result<()> {
        if self.moves_edges() {
            ensure!(!model.coupling().is_zero(), Unsupported, "{self} needs p > 0");
            ensure!(!model.edges().is_zero(), Unsupported, "{self} needs an edge");
            match model.complete_tree() {
                Some(tree) => {
                    RandomCluster::check_pins(tree.pins(model.spins().unwrap_or(1), 0..tree.period()))?
                }
                None => RandomCluster::check_pins(model.graph()?.pinned().map(|pin| pin.1))?,
            }
        } else {
            model.spins()?;
        }
        match self {
            Self::ClusterSw => ensure!(model.q().is_int(), Unsupported, "rc-sw needs a whole q"),
            Self::SingleEdge(EdgeRule::SingleBond) => {
                ensure!(*model.q() >= Rational::ONE, Unsupported, "rc-single-bond needs q of at least 1");
            }
            Self::Blocks(blocks) | Self::RestrictedSw(blocks) if *blocks != Blocks::Sites => {
                if let Some(ell) = blocks.ell() {
                    Blocks::check_ell(ell)?;
                    model.height().ok_or_else(Levels::refusal)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// This chain's step on spins.
    pub(crate) fn on_spins(&self, model: Potts) -> Result<SpinChain> {
        match self {
            Self::Sw => Ok(SpinChain::Sw(SwendsenWang(model))),
            Self::Blocks(blocks) => BlockDynamics::new(model, blocks).map(SpinChain::Blocks),
            Self::RestrictedSw(blocks) => RestrictedSw::new(model, blocks).map(SpinChain::Restricted),
            _ => Err(Error::Unsupported(format!("{self} moves edge sets, not spins"))),
        }
    }

    /// This chain's step on edge sets.
    pub(crate) fn on_edges(&self, model: RandomCluster) -> Result<EdgeChain> {
        match self {
            Self::ClusterSw => ClusterSw::new(model).map(EdgeChain::Sw),
            Self::SingleEdge(rule) => SingleEdge::new(model, *rule).map(EdgeChain::Single),
            _ => Err(Error::Unsupported(format!("{self} moves spins, not edge sets"))),
        }
    }
}

impl FromStr for Chain {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_lowercase();
        let blocks = |words: &[&str]| match words {
            ["glauber"] => Some(Blocks::Sites),
            ["even-odd"] => Some(Blocks::EvenOdd),
            ["tiled", ell] => ell.parse().ok().map(Blocks::Tiled),
            ["subtree", ell] => ell.parse().ok().map(Blocks::Subtrees),
            _ => None,
        };
        let chain = match &name.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            ["sw"] => Some(Self::Sw),
            ["rc-sw"] => Some(Self::ClusterSw),
            ["rc-heat-bath"] => Some(Self::HEAT_BATH),
            ["rc-single-bond"] => Some(Self::SINGLE_BOND),
            ["sw", rest @ ..] => blocks(rest).map(Self::RestrictedSw),
            words => blocks(words).map(Self::Blocks),
        };
        chain.ok_or_else(|| {
            Error::Invalid(format!(
                "unknown chain {text:?}; the chains are sw, glauber, even-odd, tiled:L, subtree:L, \
                 sw:BLOCKS (such as sw:tiled:2), rc-sw, rc-heat-bath and rc-single-bond"
            ))
        })
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sw => f.write_str("sw"),
            Self::Blocks(blocks) => write!(f, "{blocks}"),
            Self::RestrictedSw(blocks) => write!(f, "sw:{blocks}"),
            Self::ClusterSw => f.write_str("rc-sw"),
            Self::SingleEdge(EdgeRule::HeatBath) => f.write_str("rc-heat-bath"),
            Self::SingleEdge(EdgeRule::SingleBond) => f.write_str("rc-single-bond"),
        }
    }
}

/// The step of any built-in chain on spins.
#[derive(Clone, Debug)]
pub(crate) enum SpinChain {
    Sw(SwendsenWang),
    Blocks(BlockDynamics),
    Restricted(RestrictedSw),
}

impl Step for SpinChain {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        match self {
            Self::Sw(chain) => chain.step(spins, source),
            Self::Blocks(chain) => chain.step(spins, source),
            Self::Restricted(chain) => chain.step(spins, source),
        }
    }
}

/// The step of any built-in chain on edge sets.
#[derive(Clone, Debug)]
pub(crate) enum EdgeChain {
    Sw(ClusterSw),
    Single(SingleEdge),
}

impl Step for EdgeChain {
    type State = Vec<bool>;

    fn step<S: Source>(&self, open: &mut Vec<bool>, source: &mut S) {
        match self {
            Self::Sw(chain) => chain.step(open, source),
            Self::Single(chain) => chain.step(open, source),
        }
    }
}
