//! Two plain chains with small steps, which set the pace that a right sampler must keep.
//!
//! Where either is stuck, as on a cold model, being stuck is no fault.

use super::subject::AuditedModel;
use crate::chain::{Chain, Step, Wolff};
use crate::model::Spin;
use crate::progress;
use crate::random::{Source, Stream};
use crate::stats::{Alpha, binomial};

/// The steps of a plain chain that K steps of the sampler must match.
pub(super) const PLAIN_STEPS: usize = 20;
/// A goal is fair if each plain chain meets it with this chance.
const CHANCE: f64 = 0.2;
/// Where no spin can change βH by more than this, no state is a deep trap: any spin changes at odds of 1 in 150 or more.
pub(super) const SHALLOW: f64 = 5.0;

pub(super) type PlainStep<'a> = Box<dyn Fn(&mut Vec<Spin>, &mut Stream) + 'a>;

/// Metropolis at one site, and Wolff where it is defined. Each proposes a uniform spin, which may be the old one.
fn chains(subject: &AuditedModel) -> Vec<PlainStep<'_>> {
    let (model, free) = (&subject.potts, subject.potts.graph().free());
    let mut chains: Vec<PlainStep> = vec![Box::new(move |spins, source| {
        let (u, new) = (free[source.uniform(free.len())], source.uniform(model.q()));
        let gain = |spin| subject.strengths.gain(model, u, spin, spins);
        let loss = gain(spins[u]) - gain(new);
        if loss <= 0.0 || source.coin(&(-loss).exp()) {
            spins[u] = new;
        }
    })];
    if Chain::Wolff.check(model.model()).is_ok() {
        let wolff = Wolff(model.clone());
        chains.push(Box::new(move |spins, source| {
            if source.uniform(model.q()) > 0 {
                wolff.step(spins, source);
            }
        }));
    }
    chains
}

/// −ln of a rate. One too small for a double counts as the least that is not.
fn nats(alpha: Alpha) -> f64 {
    -(alpha.value() + f64::from_bits(1)).ln()
}

/// The runs of a trial: a sampler that meets a goal with this `chance` misses it in all of them at a rate of `alpha` at most.
pub(super) fn trial_runs(chance: f64, alpha: Alpha) -> usize {
    (nats(alpha) / -(-chance).ln_1p()).ceil() as usize
}

/// Whether each plain chain is shown, at a rate of `alpha`, to meet a goal with more than its chance. `meets`
/// makes one run.
pub(super) fn is_kept(
    subject: &AuditedModel,
    alpha: Alpha,
    source: &mut Stream,
    meets: impl Fn(&PlainStep, &mut Stream) -> bool,
) -> bool {
    let nats = nats(alpha);
    let runs = (12.0 * nats) as usize + 16;
    chains(subject).iter().all(|step| {
        let mut hits = 0;
        for run in 1..=runs {
            progress::checkpoint();
            hits += usize::from(meets(step, source));
            // Giving up can only excuse. Further hits would not undo a proof, so it may end early too.
            if run >= 16 + 5 * hits {
                return false;
            } else if binomial::ln_upper_tail(runs, CHANCE, hits) <= -nats {
                return true;
            }
        }
        false
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::{Audit, Feature, Request};

    #[test]
    fn both_are_right_samplers() {
        let with = vec![Feature::Negative, Feature::Fields];
        let audit = Audit {
            budget: Some(100_000),
            reversible: true,
            with,
            max_vertices: Some(7),
            ..Audit::default()
        };
        let subjects = audit.subjects().unwrap().0;
        for chain in 0..2 {
            let sampler = |request: &Request| {
                let subject = subjects.iter().find(|subject| subject.potts == *request.model).unwrap();
                let (chains, mut source) = (chains(subject), Stream(request.rng()));
                Ok(request.run(|spins| chains[chain](spins, &mut source)))
            };
            audit.run(sampler).unwrap().assert_passed();
        }
    }
}
