//! The two random-cluster chains that update one edge at a time.

use super::built_in::{BuiltIn, Eigenvalues};
use super::{Step, Sweep};
use crate::Result;
use crate::error::ensure;
use crate::model::{Model, RandomCluster};
use crate::numeric::{Rational, Weight};
use crate::random::Source;

/// How the chosen edge is redrawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeRule {
    /// Open with probability p if the ends are joined without the edge, else p/(p + q(1−p)).
    HeatBath,
    /// Open with probability p if the ends are joined, the edge itself included, else p/q.
    SingleBond,
}

impl EdgeRule {
    fn check(self, q: &Rational) -> Result<()> {
        ensure!(
            self == Self::HeatBath || *q >= Rational::ONE,
            Unsupported,
            "rc-single-bond needs q of at least 1"
        );
        Ok(())
    }

    /// The weight of "closed" against p for "open", given whether the edge's ends count as joined.
    #[inline]
    pub(crate) fn against<W: Weight>(self, model: &RandomCluster, joined: bool) -> W {
        let (q, w) = (model.q::<W>(), model.coupling().w::<W>());
        match self {
            _ if joined => w,
            Self::HeatBath => q * w,
            Self::SingleBond => q - W::one() + w,
        }
    }
}

/// Pick an edge uniformly and redraw it by an [`EdgeRule`].
#[derive(Clone, Debug)]
pub struct SingleEdge {
    model: RandomCluster,
    rule: EdgeRule,
}

impl SingleEdge {
    /// Refuses a model without edges, and the single-bond rule below q = 1.
    pub fn new(model: RandomCluster, rule: EdgeRule) -> Result<Self> {
        ensure!(model.edges() > 0, Unsupported, "a single-edge chain needs an edge");
        rule.check(&model.q())?;
        Ok(Self { model, rule })
    }
}

impl BuiltIn for SingleEdge {
    type Parameter = EdgeRule;
    type Law = RandomCluster;

    const NAMES: &[&str] = &["rc-heat-bath", "rc-single-bond"];
    const EIGENVALUES: Eigenvalues = Eigenvalues::Positive;

    fn parse(words: &[&str]) -> Option<EdgeRule> {
        let rules = [EdgeRule::HeatBath, EdgeRule::SingleBond];
        rules.into_iter().find(|rule| words == [Self::name(rule)])
    }

    fn name(rule: &EdgeRule) -> String {
        Self::NAMES[*rule as usize].into()
    }

    fn check(rule: &EdgeRule, model: &Model) -> Result<()> {
        rule.check(model.q())
    }

    fn sweep(_: &EdgeRule, model: &Model) -> Result<Sweep> {
        Ok(Sweep::Steps(model.edges().into()))
    }

    fn build(rule: &EdgeRule, law: RandomCluster) -> Result<Self> {
        Self::new(law, *rule)
    }
}

impl Step for SingleEdge {
    type State = Vec<bool>;

    fn step<S: Source>(&self, open: &mut Vec<bool>, source: &mut S) {
        self.model.check_state(open);
        let chosen = source.uniform(open.len());
        let counts = |edge: usize| open[edge] && (edge != chosen || self.rule == EdgeRule::SingleBond);
        let mut clusters = self.model.clusters(counts);
        let [a, b] = self.model.graph().edges()[chosen];
        let against = self.rule.against(&self.model, clusters.find(a) == clusters.find(b));
        open[chosen] = source.odds(&self.model.coupling().p(), &against);
    }
}
