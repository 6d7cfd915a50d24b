//! One vertex at a time, or a whole level at once.

use crate::claims::prelude::*;
use crate::exact::{Joint, level_joints};
use crate::recursion::{Classes, variance_mixing};

pub(super) static CLAIM: Claim = Claim {
    id: "vm-pvm",
    result: "Theorem 1",
    statement: "VM(ℓ) = PVM(ℓ). PVM comes from the joint law of each whole level, by enumeration; its walk is the \
                Kronecker product of the vertices' walks, in rationals, and its value meets VM by recursion.",
    rests_on: &["gvm-product"],
    drawn: Some(|| with_ell(Models::trees().min_height(1).max_states(128))),
    check: |case, _| every(ells(case), |ell| check(&case.model, &case.model, ell)),
    controls: &[("VM with w off by one part in a million", |_| {
        check(&nudged(&ising(2)?, 1_000_000)?, &ising(2)?, 1)
    })],
    ..Claim::USUAL
};

fn check(for_vm: &Model, for_pvm: &Model, ell: usize) -> Result<Outcome> {
    within(for_pvm, &Chain::Sw, 1024)?;
    let levels = level_joints(&for_pvm.potts()?, ell)?;
    let pvm = pvm(&levels);
    let vm = variance_mixing(&Classes::new(for_vm)?, ell, 10.0)?;
    let factorises = every(&levels, |level| {
        let of_vertices = Kernel::in_parallel(level.by_vertex(&for_vm.potts()?)?.iter().map(Joint::walk));
        Ok(Outcome::identity(
            level.joint.walk() == of_vertices,
            format_args!("the walk of level {:?} factorises", level.top),
        ))
    })?;
    Ok(Outcome::equal(vm, pvm, format_args!("VM({ell}) = PVM({ell})")).unless_refuted().and(factorises))
}
