//! The methods that build the graph. A kernel that would not fit in memory gives way to a plainer one.

use std::sync::Arc;

use super::{Groups, Job, Prepare, SPIN_BYTES, check_memory};
use crate::Result;
use crate::chain::{Chain, RestrictedSw};
use crate::model::{Blocks, Hamiltonian, Levels, Potts, Shape};
use crate::sampler::graphs::{
    BatchStream, ClusterEdges, Clusters, EdgeKernel, EdgeReplica, HeatBath, ManySpins, OneCluster, OneEdge,
    PlainKernel, Replica, Restricted, Shared, Sites, SpinKernel, TwoSpins,
};
use crate::sampler::heap::first_at;
use crate::sampler::start::{EdgeStart, Start};
use crate::sampler::words::{Coin, FEW, FairDice, Irregular, Nodes, Odds};

/// Bytes for each edge of a built graph, with its levels and a plain step's work space.
const GRAPH_BYTES: usize = 56;

impl Job<'_> {
    /// Refuses a graph that would not fit, with `shared` more bytes for each vertex or edge, and `each` more in every
    /// group of `size` replicas.
    fn check_graph(&self, shared: usize, each: usize, size: usize) -> Result<()> {
        let items = usize::try_from(self.model.vertices()).unwrap_or(usize::MAX).max(self.m);
        check_memory(
            self.replicas.div_ceil(size),
            items.saturating_mul(each),
            items.saturating_mul(GRAPH_BYTES + shared),
        )
    }

    pub(super) fn spins_on_graph(&self, start: Prepare) -> Result<Groups> {
        // Blocks list their vertices, tile by tile.
        let has_blocks =
            matches!(self.chain, Chain::Blocks(it) | Chain::RestrictedSw(it) if *it != Blocks::Sites);
        self.check_graph(if has_blocks { 128 } else { 32 }, 1, 64)?;
        let potts = self.model.potts()?;
        let levels = self.model.height().and_then(|_| Levels::new(potts.graph()).ok());
        let built = Built { job: self, potts, levels, start };
        match self.chain {
            Chain::Sw => built.sw(),
            Chain::Wolff => built.wolff(),
            Chain::Scan | Chain::Blocks(Blocks::Sites) => built.sites(),
            Chain::Blocks(blocks) => built.heat_bath(blocks),
            Chain::RestrictedSw(blocks) => built.restricted(blocks),
            _ => built.plain(),
        }
    }

    pub(super) fn edges_on_graph(&self, start: Start) -> Result<Groups> {
        self.check_graph(GRAPH_BYTES, 18, 1)?;
        let start = EdgeStart::new(self.model, start)?;
        Ok(match self.chain {
            Chain::SingleEdge(rule) => {
                self.by_edge_kernel(OneEdge::new(self.model.random_cluster()?, *rule), None, 200, &start)
            }
            Chain::ClusterSw if self.model.spins().is_ok() => {
                let kernel = ClusterEdges::new(self.model)?;
                let coin = kernel.coin();
                self.by_edge_kernel(kernel, coin, 100 + 4 * self.m, &start)
            }
            chain => self.by_edge_kernel(
                chain.on_edges(self.model.random_cluster()?)?,
                None,
                100 + 10 * self.m,
                &start,
            ),
        })
    }

    fn by_edge_kernel<K: EdgeKernel + 'static>(
        &self,
        kernel: K,
        coin: Option<Coin>,
        cost: usize,
        start: &EdgeStart,
    ) -> Groups {
        let kernel = Arc::new(kernel);
        self.build(1, cost, |_, seed| {
            EdgeReplica::new(
                kernel.clone(),
                start.state(self.m, &mut seed.stream()),
                BatchStream::new(coin.clone(), seed.child(0)),
            )
        })
    }
}

/// A job on spins, with its graph.
struct Built<'a, 's> {
    job: &'a Job<'a>,
    potts: Potts,
    /// Those of the graph, if it is a tree.
    levels: Option<Levels>,
    start: Prepare<'s>,
}

impl Built<'_, '_> {
    fn sw(self) -> Result<Groups> {
        let (job, potts) = (self.job, &self.potts);
        if let Some(levels) = self.levels.as_ref().filter(|_| potts.is_uniform() && job.replicas >= FEW) {
            return self.side_by_side(levels);
        }
        let weighed = if potts.has_fields() { potts.q() } else { 0 };
        if job.check_graph(44 + 16 * weighed, 9, 1).is_err() {
            return self.plain();
        }
        let kernel = Clusters::new(potts.clone(), self.levels.as_ref());
        self.run(kernel, 50 + 3 * job.m + 5 * weighed * job.n)
    }

    fn side_by_side(&self, levels: &Levels) -> Result<Groups> {
        let (job, q) = (self.job, self.potts.q());
        job.check_graph(16, Irregular::<FairDice>::bytes(q), 64)?;
        let (start, nodes) = ((self.start)()?, Arc::new(Nodes::new(self.potts.graph(), levels)));
        let odds = Odds::new(q, self.potts.coupling(), []);
        Ok(job.build(64, 200 + 10 * job.m, |replicas, seed| {
            let mut stream = seed.stream();
            let starts = replicas.map(|replica| start.state(replica, job.n, &mut stream));
            Irregular::new(nodes.clone(), q, starts, FairDice(odds.clone(), seed.child(0).bulk()))
        }))
    }

    fn wolff(self) -> Result<Groups> {
        let cost = 50 + 2 * self.job.m;
        match self.job.check_graph(48, 6, 1).ok().and_then(|()| OneCluster::new(&self.potts)) {
            Some(kernel) => self.run(kernel, cost),
            None => self.plain(),
        }
    }

    fn sites(self) -> Result<Groups> {
        let (job, potts, q) = (self.job, &self.potts, self.potts.q());
        let is_scan = *job.chain == Chain::Scan;
        let updates = if is_scan { job.n } else { 1 };
        // Where the terms are listed, each vertex may need a table of its own.
        let Hamiltonian { couplings, fields, .. } = job.model.hamiltonian();
        let table_bytes = if couplings.values().len() + fields.values().len() > 2 { 448 } else { 64 };
        if q == 2
            && job.check_graph(table_bytes, 2, 1).is_ok()
            && let Some(kernel) = Sites::<TwoSpins<f64>>::new(potts, is_scan)
        {
            return self.run(kernel, 6 * updates);
        }
        if job.check_graph(96, 2, 1).and(check_memory(job.replicas, 8 * q, 0)).is_ok()
            && let Some(kernel) = Sites::<ManySpins<f64>>::new(potts, is_scan)
        {
            let weighed = if potts.has_fields() || potts.has_negative() { q } else { 0 };
            return self.run(kernel, (15 + 2 * weighed) * updates);
        }
        self.heat_bath(&Blocks::Sites)
    }

    fn heat_bath(self, blocks: &Blocks) -> Result<Groups> {
        let (job, q, [mean, most]) = (self.job, self.potts.q(), self.sizes(blocks));
        let is_scan = *job.chain == Chain::Scan;
        let kernel = HeatBath::new(&self.potts, blocks, is_scan)?;
        // What a redraw holds for each vertex of its block, and the nanoseconds that it takes for one.
        let (bytes, time) = match kernel.is_dense() {
            true => (8 * q, 15 * q),
            false => (32 + 32 * q.min(blocks.ell().unwrap_or(1)), 30),
        };
        let vertices = self.potts.graph().vertices();
        check_memory(
            job.replicas,
            vertices * SPIN_BYTES + 8 * q,
            vertices.max(job.m) * GRAPH_BYTES + most * bytes,
        )?;
        self.run(kernel, time * if is_scan { job.n } else { mean })
    }

    fn restricted(self, blocks: &Blocks) -> Result<Groups> {
        self.job.check_graph(0, SPIN_BYTES, 1)?;
        let kernel = Restricted(self.potts.clone(), RestrictedSw::new(self.potts.clone(), blocks)?);
        let cost = 100 + 40 * self.sizes(blocks)[0];
        self.run(kernel, cost)
    }

    fn plain(self) -> Result<Groups> {
        self.job.check_graph(0, SPIN_BYTES, 1)?;
        let kernel = PlainKernel(self.potts.clone(), self.job.chain.on_spins(self.potts.clone())?);
        let cost = 150 + 30 * self.job.m;
        self.run(kernel, cost)
    }

    /// About the mean and the most vertices in one of `blocks`.
    fn sizes(&self, blocks: &Blocks) -> [usize; 2] {
        let n = self.job.n;
        match (blocks, self.job.model.shape()) {
            (Blocks::Sites | Blocks::Listed(_), _) => [1, 1],
            // A vertex lies in at most ℓ of the n blocks.
            (Blocks::Subtrees(ell), Shape::Tree(tree)) => [*ell, n.min(first_at(tree.arity(), *ell))],
            (Blocks::Subtrees(ell), _) => [*ell, n],
            _ => [n, n],
        }
    }

    /// Starts the replicas of `kernel`, whose step takes roughly `cost` nanoseconds.
    fn run<K: SpinKernel<f64> + 'static>(self, kernel: K, cost: usize) -> Result<Groups> {
        let (job, start, shared) = (self.job, (self.start)()?, Shared::new(kernel, self.potts, self.levels));
        Ok(job.build(1, cost, |replicas, seed| {
            let spins = start.state(replicas.start, job.n, &mut seed.stream());
            Replica::new(shared.clone(), spins, seed.child(0))
        }))
    }
}
