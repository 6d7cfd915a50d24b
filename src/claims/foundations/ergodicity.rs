//! Irreducible and aperiodic.

use crate::claims::broken;
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "ergodicity",
    result: "Definitions",
    statement: "Every chain is irreducible and aperiodic.",
    drawn: Some(|| for_every_chain(32)),
    check: |case, _| {
        every(chains(case, 256, 5)?, |chain| Ok(is_ergodic(&Kernel::of_chain(&case.model, &chain)?, &chain)))
    },
    controls: &[
        ("Metropolis at β = 0, which has period 2", |_| {
            Ok(is_ergodic(&broken::metropolis(&Model::tree(2, 1, 2, 0.0, Boundary::Mono)?)?, &"Metropolis"))
        }),
        ("a chain that never moves", |_| Ok(is_ergodic(&Kernel::idle(2), &"the idle chain"))),
    ],
    ..Claim::USUAL
};

fn is_ergodic(kernel: &Kernel<Rational>, name: &dyn std::fmt::Display) -> Outcome {
    Outcome::exactly(kernel.check_ergodic().err().map(|cause| format!("{name}: {cause}")))
}
