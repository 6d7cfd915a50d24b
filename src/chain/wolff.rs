//! Wolff's single-cluster update.

use super::built_in::{BuiltIn, Eigenvalues};
use super::{Step, Sweep, cluster};
use crate::Result;
use crate::model::{Model, Potts, Spin};
use crate::numeric::{Product, Weight};
use crate::random::Source;

/// Pick a free vertex uniformly and grow its cluster as SW would. Unless that reaches a pin, propose to shift it by
/// a uniform k ≠ 0 modulo q, and accept by Metropolis on the fields.
///
/// It is reversible and not positive: a cold Ising model flips back and forth whole. A negative coupling needs
/// q = 2, and otherwise the step panics.
#[derive(Clone, Debug)]
pub struct Wolff(pub Potts);

impl BuiltIn for Wolff {
    type Parameter = ();
    type Law = Potts;

    const NAMES: &[&str] = &["wolff"];
    const EIGENVALUES: Eigenvalues = Eigenvalues::Real;

    fn parse(words: &[&str]) -> Option<()> {
        (words == Self::NAMES).then_some(())
    }

    fn check((): &(), model: &Model) -> Result<()> {
        cluster::check(model)
    }

    fn sweep((): &(), _: &Model) -> Result<Sweep> {
        Ok(Sweep::Clusters)
    }

    fn build((): &(), law: Potts) -> Result<Self> {
        cluster::check(law.model()).map(|()| Self(law))
    }
}

impl Wolff {
    /// The cluster of a uniform free vertex, or `None` as soon as it reaches a pin.
    fn grow(&self, spins: &mut [Spin], source: &mut impl Source) -> Option<Vec<usize>> {
        let (graph, q) = (self.0.graph(), self.0.q());
        let mut members = vec![graph.free()[source.uniform(graph.free().len())]];
        // Members are marked by adding q to their spins, so a step takes time in proportion to its cluster.
        spins[members[0]] += q;
        let (mut done, mut is_pinned) = (0, false);
        while done < members.len() && !is_pinned {
            let u = members[done];
            for (v, edge) in graph.incident(u) {
                if spins[v] < q && cluster::opens(&self.0, edge, [spins[u] - q, spins[v]], source) {
                    is_pinned = graph.pin(v).is_some();
                    if is_pinned {
                        break;
                    }
                    spins[v] += q;
                    members.push(v);
                }
            }
            done += 1;
        }
        members.iter().for_each(|&u| spins[u] -= q);
        (!is_pinned).then_some(members)
    }

    /// True with probability min(1, the fields' weight after the shift over that before).
    pub(crate) fn accepts<S: Source>(
        &self,
        members: impl Iterator<Item = (usize, Spin)> + Clone,
        shift: usize,
        source: &mut S,
    ) -> bool {
        let products = [0, shift].map(|shift| cluster::fields(&self.0, members.clone(), shift));
        let mut weights = [S::Weight::zero(), S::Weight::zero()];
        Product::write_in_proportion(&products, &mut weights);
        let [before, after] = weights;
        // A near tie is told by the sign of the difference, which is exact in rationals.
        let loss = before - &after;
        loss.approx().is_negative() || source.odds(&after, &loss)
    }
}

impl Step for Wolff {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        self.0.graph().check_state(spins);
        let Some(members) = self.grow(spins, source) else { return };
        let shift = 1 + source.uniform(self.0.q() - 1);
        if !self.0.has_fields() || self.accepts(members.iter().map(|&u| (u, spins[u])), shift, source) {
            members.iter().for_each(|&u| spins[u] = cluster::shifted(spins[u], shift, self.0.q()));
        }
    }
}
