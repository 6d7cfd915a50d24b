//! The wired tree is fast at every p.

use super::upper_bound::keeps_to;
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "wired-mixing",
    result: "The wired tree",
    statement: "Wired, at every p and whole q ≥ 2, a step of `rc-sw` loses a share of the entropy that does not fall with the height, \
                and one of `rc-heat-bath` such a share over the number of edges. So they mix in O(log n) and O(n log n) steps. \
                Those bounds are compared with the mixing time on tiny trees, and on tall ones with the lower bound from the gap.",
    rests_on: &["entropy-decay", "edwards-sokal"],
    proves: "`rc-sw` mixes in O(log n) steps and the heat bath in O(n log n), wherever Theorem 4 is proved under `mono`.",
    shows: "No exact mixing time and no lower bound exceeds those bounds.",
    not_shown: "A q that is not whole.",
    listed: || {
        trees(&[
            (2, 24, 2, 0.5, "wired"),
            (2, 24, 2, 1.1, "wired"),
            (2, 24, 3, 1.34, "wired"),
            (2, 24, 3, 3.5, "wired"),
        ])
    },
    deep: || trees(&[(2, 400, 2, 0.7, "wired"), (3, 200, 2, 1.6, "wired"), (2, 200, 5, 2.3, "wired")]),
    drawn: Some(|| complete((2..5usize, Just(0), 2..5usize, betas(0.05, 4.0), Just(Boundary::Wired)))),
    check: |case, _| {
        let model = &case.model;
        assume!(
            matches!(branching(model)?.boundary(), Boundary::Wired | Boundary::Mono)
                && !model.coupling().is_zero()
        );
        every([Chain::ClusterSw, Chain::HEAT_BATH], |chain| {
            keeps_to(model, &chain, at_every_height(model, &chain)?)
        })
    },
    controls: &[("the heat bath, held to the δ of `rc-sw`", |_| {
        let model = Model::tree(2, 12, 2, 0.5, Boundary::Wired)?;
        keeps_to(&model, &Chain::HEAT_BATH, at_every_height(&model, &Chain::ClusterSw)?)
    })],
    ..Claim::PAPER
};
