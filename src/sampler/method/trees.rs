//! The methods for uniform complete trees, which build no graph.

use std::sync::Arc;

use super::{Groups, Job, Prepare, SPIN_BYTES, check_memory};
use crate::Result;
use crate::chain::EdgeRule;
use crate::sampler::bonds::{EdgeOdds, TreeConnectivity, TreeEdges};
use crate::sampler::glauber::{Glauber, HeatBathTable};
use crate::sampler::group::Observation;
use crate::sampler::heap::Heap;
use crate::sampler::start::{EdgeStart, SpinStart, Start};
use crate::sampler::words::Packing;

impl Job<'_> {
    fn check_plan(&self, plan: &Packing) -> Result<()> {
        let each = plan.bytes().saturating_add(plan.replicas * size_of::<Observation>());
        check_memory(self.replicas.div_ceil(plan.replicas), each, plan.start_bytes())
    }

    pub(super) fn by_words(&self, plan: &Packing, start: Prepare) -> Result<Groups> {
        self.check_plan(plan)?;
        let start = start()?;
        Ok(self.build(plan.replicas, 200 + self.n * plan.replicas / 4, |replicas, seed| {
            plan.build(&start, replicas, seed)
        }))
    }

    pub(super) fn edges_by_words(&self, plan: &Packing, start: Start) -> Result<Groups> {
        self.check_plan(plan)?;
        let start = EdgeStart::new(self.model, start)?;
        Ok(self.build(plan.replicas, 200 + self.m * plan.replicas / 4, |replicas, seed| {
            let (mut tree, mut stream) =
                (plan.build(&SpinStart::All(0), replicas.clone(), seed), seed.stream());
            tree.start_edges(replicas.len(), || start.state(self.m, &mut stream));
            tree
        }))
    }

    pub(super) fn by_table(&self, heap: Heap, q: usize, cells: usize, start: Prepare) -> Result<Groups> {
        check_memory(self.replicas, cells, self.n.saturating_mul(SPIN_BYTES).saturating_add(cells))?;
        let (start, table) = (start()?, Arc::new(HeatBathTable::new(heap, q, cells)));
        Ok(self.build(1, 5, |replicas, seed| {
            Glauber::new(
                table.clone(),
                &start.state(replicas.start, self.n, &mut seed.stream()),
                seed.child(0).bulk(),
            )
        }))
    }

    pub(super) fn by_routes(&self, heap: Heap, rule: EdgeRule, start: Start) -> Result<Groups> {
        check_memory(self.replicas, TreeConnectivity::bytes(heap), self.n.saturating_mul(SPIN_BYTES))?;
        let (start, odds) = (EdgeStart::new(self.model, start)?, EdgeOdds::new(self.model, rule)?);
        Ok(self.build(1, 30, |_, seed| {
            let mut stream = seed.stream();
            TreeEdges::new(heap, odds, start.state(self.m, &mut stream), stream)
        }))
    }
}
