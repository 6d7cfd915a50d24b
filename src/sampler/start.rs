//! The states that replicas start from.

use std::sync::Arc;

use super::exact::{ExactEdgeSets, ExactSampler, Recursion};
use super::heap::Heap;
use crate::chain::Chain;
use crate::error::{ensure, from_name};
use crate::model::{Graph, Model, Potts, RandomCluster, Spin};
use crate::numeric::{Rational, Wide};
use crate::random::{Source, Stream};
use crate::{Error, Result, limits};

/// Edge sets that are quicker to list than to draw by coupling from the past.
const FEW_EDGE_SETS: usize = 1 << 12;

/// Where each replica of a [`Sampler`](super::Sampler) starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Start {
    /// An exact sample of the stationary law, wherever an [`ExactSampler`] reaches.
    Gibbs,
    /// Spin 0 on every free vertex, or every edge open.
    Mono,
    /// A uniform spin on each free vertex, or a fair coin for each edge.
    Random,
    /// No edge open. Chains on spins refuse it.
    Empty,
    /// The last spin, q − 1, on every free vertex: all wrong under `mono`. Chains on edges refuse it.
    Wrong,
}

impl Start {
    /// Refuses a start that `chain` does not have.
    pub(crate) fn check(self, chain: &Chain) -> Result<()> {
        match self {
            Self::Empty | Self::Wrong if chain.moves_edges() == (self == Self::Wrong) => Err(self.refusal()),
            _ => Ok(()),
        }
    }

    fn refusal(self) -> Error {
        let chains = if self == Self::Empty { "the rc-* chains have an" } else { "chains on spins have a" };
        Error::Unsupported(format!("only {chains} {self} start"))
    }
}

from_name!(Start, "start");

/// A law on `0..len` that is drawn from in logarithmic time: a heap of the weights under each node.
#[derive(Debug)]
pub(super) struct Listed(Vec<f64>);

impl Listed {
    fn new(law: &[Wide]) -> Self {
        let mut sums = vec![0.0; law.len()];
        sums.extend(law.iter().map(|chance| chance.to_f64()));
        (1..law.len()).rev().for_each(|node| sums[node] = sums[2 * node] + sums[2 * node + 1]);
        Self(sums)
    }

    fn draw(&self, source: &mut Stream) -> usize {
        let (len, mut node) = (self.0.len() / 2, 1);
        while node < len {
            node = 2 * node + usize::from(source.odds(&self.0[2 * node + 1], &self.0[2 * node]));
        }
        node - len
    }
}

/// A start for spins, prepared for one model.
#[derive(Debug)]
pub(super) enum SpinStart<'a> {
    All(Spin),
    Random(usize),
    /// The spins of the free vertices of each replica.
    Given(&'a [Vec<Spin>]),
    /// Gibbs on a uniform tree, which need not be built.
    Tree(Box<Recursion>),
    /// Gibbs on any other model.
    Exact(Box<ExactSampler>, Arc<Graph>),
}

impl<'a> SpinStart<'a> {
    pub fn new(model: &Model, start: Start) -> Result<Self> {
        match start {
            Start::Gibbs => Self::gibbs(model),
            Start::Mono => Ok(Self::All(0)),
            Start::Wrong => Ok(Self::All(model.spins()? - 1)),
            Start::Random => model.spins().map(Self::Random),
            Start::Empty => Err(start.refusal()),
        }
    }

    fn gibbs(model: &Model) -> Result<Self> {
        match ExactSampler::is_by_recursion(model) {
            true => Recursion::new(model).map(|tree| Self::Tree(tree.into())),
            false => Ok(Self::Exact(ExactSampler::new(model)?.into(), model.graph()?)),
        }
    }

    /// The spin of one `vertex` of a complete tree, which is at a depth and position.
    #[inline]
    pub fn on_tree(
        &self,
        replica: usize,
        vertex: usize,
        [depth, position]: [usize; 2],
        parent: impl FnOnce() -> Option<Spin>,
        source: &mut Stream,
    ) -> Spin {
        match self {
            Self::All(spin) => *spin,
            Self::Random(q) => source.uniform(*q),
            Self::Given(states) => states[replica][vertex],
            Self::Tree(tree) => tree.vertex_by_vertex().draw(depth, position, parent(), source),
            Self::Exact(..) => unreachable!("a uniform tree is drawn by its recursion"),
        }
    }

    /// The spins of the `n` free vertices.
    pub fn state(&self, replica: usize, n: usize, source: &mut Stream) -> Vec<Spin> {
        match self {
            Self::All(spin) => vec![*spin; n],
            Self::Random(q) => (0..n).map(|_| source.uniform(*q)).collect(),
            Self::Given(states) => states[replica].clone(),
            Self::Tree(tree) => tree.draw_free(source),
            Self::Exact(sampler, graph) => {
                let spins = sampler.draw(source);
                graph.free().iter().map(|&u| spins[u]).collect()
            }
        }
    }
}

/// A start for edge sets, prepared for one model.
#[derive(Debug)]
pub(super) enum EdgeStart<'a> {
    All(bool),
    /// Each edge is open at these odds, whatever the others are.
    Percolation([f64; 2]),
    /// Edwards and Sokal: Gibbs spins, and then each agreeing edge at the odds of p to w.
    OverHeap(SpinStart<'a>, Heap<'a>),
    OverGraph(SpinStart<'a>, Box<Potts>),
    Listed(Listed, Box<RandomCluster>),
    FromThePast(ExactEdgeSets),
}

impl<'a> EdgeStart<'a> {
    pub fn new(model: &'a Model, start: Start) -> Result<Self> {
        match start {
            Start::Gibbs => Self::gibbs(model),
            Start::Mono => Ok(Self::All(true)),
            Start::Random => Ok(Self::Percolation([1.0; 2])),
            Start::Empty => Ok(Self::All(false)),
            Start::Wrong => Err(start.refusal()),
        }
    }

    fn gibbs(model: &'a Model) -> Result<Self> {
        if *model.q() == Rational::ONE || (model.height().is_some() && !model.has_pins()) {
            let (p, closed) =
                (model.coupling().p::<Rational>(), model.coupling().w::<Rational>() * model.q());
            let total = &p + &closed;
            return Ok(Self::Percolation([p, closed].map(|side| (side / &total).to_f64().value())));
        }
        if model.spins().is_ok() {
            let spins = SpinStart::gibbs(model)?;
            return Ok(match Heap::of(model) {
                Some(heap) => Self::OverHeap(spins, heap),
                None => Self::OverGraph(spins, model.potts()?.into()),
            });
        }
        let at_most = |limit| model.edge_states().is_some_and(|states| states <= limit);
        if *model.q() > Rational::ONE && !at_most(FEW_EDGE_SETS) {
            return ExactEdgeSets::new(model).map(Self::FromThePast);
        }
        ensure!(
            at_most(limits::LISTED_STATES),
            TooLarge,
            "at q below 1 an exact Gibbs start needs a free tree or at most {} edge sets",
            limits::LISTED_STATES
        );
        let cluster = model.random_cluster()?;
        Ok(Self::Listed(Listed::new(&cluster.law()?), cluster.into()))
    }

    /// Which of the `m` edges are open.
    pub fn state(&self, m: usize, source: &mut Stream) -> Vec<bool> {
        match self {
            Self::All(open) => vec![*open; m],
            Self::Percolation([yes, no]) => (0..m).map(|_| source.odds(yes, no)).collect(),
            Self::OverHeap(start, heap) => {
                let (n, coupling) = (heap.vertices, heap.model.coupling());
                let mut spins = start.state(0, n + usize::from(heap.tree.is_wired()), source);
                spins.extend(heap.tree.pins(heap.model.spins().unwrap_or(1), 0..1));
                let agrees = |edge: usize| spins[edge / heap.arity] == spins[n.min(edge + 1)];
                (0..m).map(|edge| agrees(edge) && source.odds(&coupling.p(), &coupling.w())).collect()
            }
            Self::OverGraph(start, potts) => {
                let (graph, p, w) = (potts.graph(), potts.coupling().p(), potts.coupling().w());
                let spins = with_pins(graph, start.state(0, graph.free().len(), source));
                graph.edges().iter().map(|&[a, b]| spins[a] == spins[b] && source.odds(&p, &w)).collect()
            }
            Self::Listed(law, cluster) => cluster.state(law.draw(source)),
            Self::FromThePast(sets) => sets.draw(source),
        }
    }
}

/// The spin of every vertex, from those of the free ones.
pub(super) fn with_pins(graph: &Graph, free: Vec<Spin>) -> Vec<Spin> {
    let mut free = free.into_iter();
    (0..graph.vertices()).filter_map(|u| graph.pin(u).or_else(|| free.next())).collect()
}
