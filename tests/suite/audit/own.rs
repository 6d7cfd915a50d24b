//! The crate's own samplers go through the audit, each as the chain that it is named for.

use swtree::Boundary::{Free, Mono, Random, Wired};
use swtree::audit::{Audit, Request, from_step};
use swtree::chain::{BlockDynamics, RestrictedSw};
use swtree::{Blocks, Chain, Model, Sampler, Seed, SwendsenWang};

fn as_chain(chain: Chain, budget: usize, models: Vec<Model>) -> Audit {
    Audit { models, chain: Some(chain), reversible: true, budget: Some(budget), ..Audit::default() }
}

#[test]
fn the_plain_steps_pass() {
    as_chain(Chain::Sw, 300_000, vec![])
        .run(from_step(|model| Ok(SwendsenWang(model))))
        .unwrap()
        .assert_passed();
    let glauber = from_step(|model| BlockDynamics::new(model, &Blocks::Sites));
    as_chain(Chain::GLAUBER, 300_000, vec![]).run(glauber).unwrap().assert_passed();

    let trees =
        [(1, 3), (2, 2), (4, 3)].map(|(height, q)| Model::tree(2, height, q, 0.8, Random(1)).unwrap());
    for blocks in [Blocks::EvenOdd, Blocks::Tiled(2), Blocks::Subtrees(2)] {
        let sampler = from_step(|model| BlockDynamics::new(model, &blocks));
        as_chain(Chain::Blocks(blocks.clone()), 60_000, trees.to_vec()).run(sampler).unwrap().assert_passed();
        let sampler = from_step(|model| RestrictedSw::new(model, &blocks));
        as_chain(Chain::RestrictedSw(blocks.clone()), 60_000, trees.to_vec())
            .run(sampler)
            .unwrap()
            .assert_passed();
    }
}

/// The fast methods are for complete trees, so each request's graph is traced back to the model given.
fn audit_fast(chain: &Chain, models: &[Model]) {
    let laws: Vec<_> = models.iter().map(|model| model.potts().unwrap()).collect();
    let sampler = |request: &Request| {
        let model = &models[laws.iter().position(|law| law == request.model).unwrap()];
        let mut replicas =
            Sampler::from_states(model, chain, request.starts, Seed::new(request.seed.into()))?;
        replicas.advance(request.steps as u64);
        Ok((0..replicas.replicas()).map(|replica| replicas.state(replica).unwrap()).collect())
    };
    as_chain(chain.clone(), 400_000, models.to_vec()).run(sampler).unwrap().assert_passed();
}

#[test]
fn the_fast_samplers_pass() {
    let trees = [
        (2, 1, 2, 1.2, Mono),
        (2, 1, 3, 0.9, Random(3)),
        (1, 2, 4, 0.7, Free),
        (3, 1, 3, 0.5, Random(4)),
        (2, 0, 10, 0.8, Random(5)),
        (2, 1, 2, 0.6, Wired),
        (2, 5, 2, 1.8, Free),
        (3, 3, 3, 2.0, Random(6)),
        (2, 5, 10, 0.4, Mono),
        (2, 8, 5, 2.2, Random(7)),
    ];
    let models = trees.map(|(d, h, q, beta, boundary)| Model::tree(d, h, q, beta, boundary).unwrap());
    audit_fast(&Chain::Sw, &models);
    audit_fast(&Chain::GLAUBER, &models);
}
