//! Detailed balance.

use crate::claims::broken;
use crate::claims::prelude::*;

pub(super) static CLAIM: Claim = Claim {
    id: "reversibility",
    result: "Definitions",
    statement: "Every chain is reversible: μ(x)P(x,y) = μ(y)P(y,x), in rationals.",
    drawn: Some(|| prop_oneof![12 => for_every_chain(32), 1 => for_every_chain(128)].boxed()),
    check: |case, _| {
        every(chains(case, 256, 6)?, |chain| {
            Ok(balances(&Kernel::of_chain(&case.model, &chain)?, &law_of(&case.model, &chain)?, &chain))
        })
    },
    controls: &[("a sweep in a fixed order, which is stationary", |_| {
        Ok(balances(&broken::sweep(&ising(1)?)?, &ising(1)?.potts()?.law()?, &"the sweep"))
    })],
    ..Claim::USUAL
};

fn balances(kernel: &Kernel<Rational>, law: &[Rational], name: &dyn std::fmt::Display) -> Outcome {
    Outcome::exactly(
        kernel.irreversible(law).map(|(x, y)| format!("{name} is out of balance between states {x} and {y}")),
    )
}
