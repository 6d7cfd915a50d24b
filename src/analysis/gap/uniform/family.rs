//! Many complete trees at once.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

use crate::analysis::entropy::share;
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::{Blocks, Boundary, CompleteTree, Coupling, Model};
use crate::numeric::{Rational, Wide, parse_rational};
use crate::tree::Factorisation;
use crate::{Error, Result};

/// The complete trees of one arity, q and coupling: of every height, under every boundary, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    /// d, the number of children of each vertex.
    pub arity: usize,
    /// The height, or `None` for every height.
    pub height: Option<usize>,
    /// The number of spins.
    pub q: usize,
    /// The coupling.
    pub coupling: Coupling,
    /// The boundary, or `None` for every boundary of spins, and `free`. Wirings are not among them.
    pub boundary: Option<Boundary>,
}

impl Family {
    /// The name of every height.
    pub(crate) const ALL: &str = "all";
    /// The name of every boundary.
    pub(crate) const ANY: &str = "any";

    /// The tree of the given height under the given boundary, at this arity, q and coupling.
    pub(crate) fn tree(&self, height: usize, boundary: Boundary) -> Result<Model> {
        Model::new(self.q, self.coupling.clone(), CompleteTree::new(self.arity, height, boundary)?)
    }

    /// Whether every pin has one spin. SW has the same gap under `wired` as then.
    pub(super) fn is_mono(&self) -> bool {
        self.boundary.as_ref().is_some_and(Boundary::is_one_colour)
    }

    /// The share of the relative entropy that a step of `chain` loses on every member, or 0.
    pub(crate) fn share(&self, chain: &Chain) -> Result<Wide> {
        self.check(chain)?;
        let parts =
            Factorisation::complete(self.arity, self.height, self.q, &self.coupling, self.boundary.as_ref());
        Ok(share(&parts, &self.tree(0, Boundary::Mono)?, chain))
    }

    /// Refuses a family that has no member, and a `chain` that does not run on it or has no bound for all heights.
    pub(super) fn check(&self, chain: &Chain) -> Result<()> {
        let boundary = self.boundary.clone().unwrap_or(Boundary::Mono);
        ensure!(
            self.height.is_some() || !matches!(boundary, Boundary::Spins(_)),
            Invalid,
            "a listed boundary fits one height only; repeat it, as in repeat:0,1, or take any"
        );
        ensure!(!matches!(boundary, Boundary::Wiring(_)), Unsupported, "no bound holds under every wiring");
        let member = self.tree(self.height.unwrap_or(usize::from(boundary == Boundary::Free)), boundary)?;
        member.spins()?;
        ensure!(
            !chain.moves_edges() || self.is_mono() || self.boundary == Some(Boundary::Free),
            Unsupported,
            "{chain} does not run under unequal pins; use sw"
        );
        chain.check(&member)?;
        let why = match chain {
            Chain::Sw | Chain::ClusterSw | Chain::Blocks(Blocks::EvenOdd | Blocks::Tiled(_)) => return Ok(()),
            Chain::Wolff | Chain::Scan | Chain::RestrictedSw(Blocks::EvenOdd | Blocks::Tiled(_)) => {
                String::new()
            }
            _ => format!("the gap of {chain} is at most about 1/n; "),
        };
        Err(Error::Unsupported(why + "all heights and any boundary are for sw, rc-sw, even-odd and tiled:L"))
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let height = self.height.map_or("every height".into(), |height| format!("h = {height}"));
        let boundary = self.boundary.as_ref().map_or("every spin boundary".into(), Boundary::to_string);
        write!(f, "d = {}, {height}, {boundary}, q = {}, {}", self.arity, self.q, self.coupling)
    }
}

/// A family as it is saved. `p` is there if the coupling was given by it.
#[derive(Serialize, Deserialize)]
struct Saved {
    arity: usize,
    height: Value,
    boundary: String,
    q: usize,
    beta: f64,
    p: Option<String>,
}

impl Serialize for Family {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved {
            arity: self.arity,
            height: self.height.map_or(json!(Self::ALL), |height| json!(height)),
            boundary: self.boundary.as_ref().map_or(Self::ANY.into(), Boundary::to_string),
            q: self.q,
            beta: self.coupling.beta(),
            p: self.coupling.given_beta().is_none().then(|| self.coupling.p::<Rational>().to_string()),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Family {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { arity, height, boundary, q, beta, p } = Saved::deserialize(deserializer)?;
        let height = (height != Self::ALL).then(|| usize::deserialize(height)).transpose();
        let coupling = p.map_or(Coupling::from_beta(beta), |p| Coupling::from_p(parse_rational("p", &p)?));
        let boundary = (boundary != Self::ANY).then(|| boundary.parse::<Boundary>()).transpose();
        Ok(Self {
            arity,
            height: height.map_err(de::Error::custom)?,
            q,
            coupling: coupling.map_err(de::Error::custom)?,
            boundary: boundary.map_err(de::Error::custom)?,
        })
    }
}
