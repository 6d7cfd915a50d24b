//! A model of small width, by one variable elimination.

use super::solution::{SolveMethod, Totals};
use super::summary::WeightedMoments;
use crate::Result;
use crate::model::{Model, Potts, Spin};
use crate::numeric::Wide;
use crate::sampler::{Elimination, Factors};

impl Factors<WeightedMoments> for Potts {
    fn vertex(&self, u: usize) -> impl Fn(Spin) -> WeightedMoments {
        let (hamiltonian, is_free) = (self.model().hamiltonian(), self.graph().pin(u).is_none());
        let least = hamiltonian.least_vertex_energy(self.q(), u);
        move |spin| {
            let excess = hamiltonian.vertex_energy(self.q(), u, spin) - least;
            WeightedMoments::of_one(self.field(u, spin), [f64::from(is_free && spin == 0), 0.0, excess])
        }
    }

    fn edge(&self, edge: usize, spins @ [a, b]: [Spin; 2]) -> WeightedMoments {
        let hamiltonian = self.model().hamiltonian();
        let excess =
            if self.is_satisfied(edge, a, b) { 0.0 } else { hamiltonian.penalty(hamiltonian.coupling(edge)) };
        WeightedMoments::of_one(Factors::<Wide>::edge(self, edge, spins), [0.0, f64::from(a == b), excess])
    }
}

pub(super) fn by_elimination(model: &Model) -> Result<Totals> {
    let elimination = Elimination::new(model)?;
    let potts = elimination.potts();
    Ok(Totals::of(model, SolveMethod::Elimination, potts.energy_floor().into(), &elimination.sums(potts)?))
}
