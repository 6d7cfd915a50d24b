//! VM under every boundary at once. If an edge keeps at most η of a variance, VM(ℓ) is at most the chance that
//! percolation at η reaches depth ℓ. Parts 1 and 2 of `docs/entropy.md` prove that.

use super::excess::compounded;
use crate::model::Coupling;
use crate::numeric::{Interval, Weight};

/// Bond percolation on a tree of arity at most d.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Percolation {
    d: usize,
    /// The chance that an edge is open.
    eta: Interval,
}

impl Percolation {
    /// For every boundary and every q: η = tanh²(β/2).
    pub fn any_boundary(d: usize, coupling: &Coupling) -> Self {
        Self { d, eta: coupling.dobrushin().square() }
    }

    /// For the free boundary, where the rows of the step down are exactly θ apart.
    pub fn free(d: usize, q: usize, coupling: &Coupling) -> Self {
        Self { d, eta: coupling.dobrushin() * coupling.theta(&Interval::whole(q)) }
    }

    /// dη, the mean number of open edges under a vertex. VM(ℓ) is at most its ℓ-th power.
    pub fn offspring(&self) -> Interval {
        Interval::whole(self.d) * self.eta
    }

    /// Whether dη is surely below 1.
    pub fn dies_out(&self) -> bool {
        self.offspring().is_below(&Interval::one())
    }

    /// Encloses the chances of reaching depths 0, 1, 2, ….
    pub fn reaches(self) -> impl Iterator<Item = Interval> {
        let chances = Interval::zero().hull(Interval::one());
        // Each end is mapped alone, so that widths do not compound.
        let at = move |below| -compounded(-(self.eta * Interval::from(below)), self.d);
        std::iter::successors(Some(Interval::one()), move |below| {
            Some(Interval::new(at(below.lower()).lower(), at(below.upper()).upper()).meet(chances))
        })
    }

    /// Encloses the chance of reaching `depth`.
    pub fn reach(self, depth: usize) -> Interval {
        self.reaches().nth(depth).unwrap_or(Interval::one())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Models, search};
    use crate::numeric::{Wide, ratio};
    use crate::tree::{Classes, variance_mixing};

    #[test]
    fn the_chances_are_those_of_a_branching_process() {
        // At w = 1/3 an edge is open with chance 1/4.
        let coupling = Coupling::from_p(ratio(2, 3)).unwrap();
        let percolation = Percolation::any_boundary(2, &coupling);
        for (depth, chance) in [ratio(1, 1), ratio(7, 16), ratio(847, 4096)].iter().enumerate() {
            assert!(percolation.reach(depth).contains(chance));
        }
        assert!(percolation.reach(5000).relative_width() < 1e-10);
        // At w = 1/7 and q = 3, the free tree's is 1/2.
        assert!(Percolation::free(2, 3, &Coupling::from_p(ratio(6, 7)).unwrap()).eta.contains(&ratio(1, 2)));
    }

    #[test]
    fn it_bounds_vm_on_irregular_trees_with_pins_anywhere() {
        let bounded = |(model, ell): &(crate::model::Model, usize)| {
            let classes = Classes::new(model)?;
            let children = classes.iter().map(|class| class.children().map(|child| child.1).sum());
            let d = children.max().unwrap_or(1);
            let percolation = match model.has_pins() {
                true => Percolation::any_boundary(d, model.coupling()),
                false => Percolation::free(d, classes.q(), model.coupling()),
            };
            let (vm, bound): (Wide, _) =
                (variance_mixing(&classes, *ell, 1.0)?.lower(), percolation.reach(*ell));
            Ok(vm <= bound.upper())
        };
        assert_eq!(search((Models::trees().min_height(1), 1..4usize), 500, 0, bounded), Ok(None));
    }
}
