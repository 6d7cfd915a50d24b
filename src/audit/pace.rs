//! Two plain chains with small steps, which set the pace that a right sampler must keep.
//!
//! Where either is stuck, as on a cold model, being stuck is no fault.

use crate::model::{Potts, Spin};
use crate::random::{Source, Stream};

pub(super) type PlainStep = fn(&Potts, &mut [Spin], &mut Stream);

/// The cheaper comes first.
pub(super) const CHAINS: [PlainStep; 2] = [one_site, one_cluster];

/// A uniform free vertex and a uniform spin.
fn propose(model: &Potts, source: &mut Stream) -> (usize, Spin) {
    let free = model.graph().free();
    (free[source.uniform(free.len())], source.uniform(model.q()))
}

/// Metropolis.
fn one_site(model: &Potts, spins: &mut [Spin], source: &mut Stream) {
    let (u, new) = propose(model, source);
    let agreeing = |spin| model.graph().neighbours(u).filter(|&v| spins[v] == spin).count() as f64;
    let loss = agreeing(spins[u]) - agreeing(new);
    if loss <= 0.0 || source.coin(&(-model.coupling().beta() * loss).exp()) {
        spins[u] = new;
    }
}

/// Wolff. A cluster that reaches a pin stays as it was.
fn one_cluster(model: &Potts, spins: &mut [Spin], source: &mut Stream) {
    let ((first, new), graph, p) = (propose(model, source), model.graph(), model.coupling().p::<f64>());
    let old = std::mem::replace(&mut spins[first], new);
    let (mut cluster, mut done) = (vec![first], usize::from(new == old));
    while let Some(&u) = cluster.get(done) {
        done += 1;
        for v in graph.neighbours(u) {
            if spins[v] == old && source.coin(&p) {
                if graph.pin(v).is_some() {
                    return cluster.iter().for_each(|&member| spins[member] = old);
                }
                spins[v] = new;
                cluster.push(v);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::{Audit, Request};

    #[test]
    fn both_are_right_samplers() {
        for step in CHAINS {
            let sampler = |request: &Request| {
                let mut source = Stream(request.rng());
                Ok(request.run(|spins| step(request.model, spins, &mut source)))
            };
            let audit = Audit { budget: Some(300_000), reversible: true, ..Audit::default() };
            audit.run(sampler).unwrap().assert_passed();
        }
    }
}
