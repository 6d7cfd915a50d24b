//! The single-edge chains: the mean over the edges of a 2 × 2 kernel on each pair of sets that differ there.

use super::bonds::End;
use super::edge_sets::component_counts;
use super::operator::{Cost, Operator, Representation, entries};
use crate::chain::EdgeRule;
use crate::model::RandomCluster;
use crate::numeric::{Lanczos, Wide};
use crate::{Result, parallel};

/// Sets that take all their edges in turn, while they are in cache.
const CHUNK: usize = 1 << 10;

#[derive(Debug)]
pub(super) struct EdgeFlips {
    pub model: RandomCluster,
    pub rule: EdgeRule,
}

impl EdgeFlips {
    /// The symmetrised kernel of an edge whose ends are, or are not, `joined` without it: for a closed and
    /// an open edge, the weights of staying and of flipping.
    fn kernel(&self, joined: bool) -> [[f64; 2]; 2] {
        let odds = |joined| {
            let (p, against) =
                (self.model.coupling().p::<Wide>(), self.rule.against::<Wide>(&self.model, joined));
            [against, p].map(|weight| (weight / (p + against)).to_f64())
        };
        let ([rest, open], [close, stay]) = (odds(joined), odds(joined || self.rule == EdgeRule::SingleBond));
        let flip = open.sqrt() * close.sqrt();
        [[rest, flip], [stay, flip]]
    }
}

impl Representation for EdgeFlips {
    fn cost(&self) -> Cost {
        let edges = self.model.edges() as f64;
        let seconds = Cost::local_steps(edges) * edges.exp2() * (edges + 4.0) * 4e-10;
        Cost { bytes: (8.0 * Lanczos::VECTORS + 1.0) * edges.exp2(), seconds }
    }

    fn operator(&self) -> Result<Operator<'_>> {
        let edges: Vec<_> = self.model.graph().edges().iter().map(|ends| ends.map(End::Free)).collect();
        let components = component_counts(&edges);
        let (ln_v, ln_q) = (self.model.coupling().v::<Wide>().ln(), self.model.q::<f64>().ln());
        let log_weight = |set: usize, count: u8| ln_v * f64::from(set.count_ones()) + ln_q * f64::from(count);
        let log_weights = entries(&components, log_weight);

        let kernels = [false, true].map(|joined| self.kernel(joined));
        let kernel = move |x: &[f64], y: &mut [f64]| {
            parallel::for_each_chunk(y, CHUNK, |first, y| {
                y.fill(0.0);
                for edge in 0..edges.len() {
                    for (sum, set) in y.iter_mut().zip(first..) {
                        let other = set ^ (1 << edge);
                        let joined = components[set] == components[other];
                        let [stay, flip] = kernels[usize::from(joined)][set >> edge & 1];
                        *sum += stay * x[set] + flip * x[other];
                    }
                }
                y.iter_mut().for_each(|sum| *sum /= edges.len() as f64);
            });
        };
        Ok(Operator::new(log_weights, kernel))
    }
}
