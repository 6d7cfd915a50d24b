//! The monotone coupling of `rc-heat-bath`.

use super::bonds::TreeConnectivity;
use super::heap::Heap;
use super::method::check_memory;
use super::search::TwoSidedSearch;
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::{Model, RandomCluster};
use crate::numeric::{Constant, Rational, Weight};
use crate::random::{Seed, Source};
use crate::{Result, progress};

/// Steps between reports of progress.
const REPORT_EVERY: u64 = 1 << 24;

/// An edge set that knows which ends are joined.
enum EdgeSet {
    Tree(TreeConnectivity),
    Graph(Box<RandomCluster>, Vec<bool>, TwoSidedSearch),
}

impl EdgeSet {
    /// Redraws `edge`, given whether it `opens` when its ends are apart and when they are joined.
    /// Returns whether it was open, and whether it is.
    fn redraw(&mut self, edge: usize, opens: [bool; 2]) -> [bool; 2] {
        match self {
            Self::Tree(bonds) => {
                let (was, is) = (bonds.is_open(edge), opens[0] || (opens[1] && bonds.bypasses(edge)));
                bonds.set(edge, is);
                [was, is]
            }
            Self::Graph(model, open, search) => {
                let is = opens[0] || (opens[1] && search.bypasses(model, open, edge));
                [std::mem::replace(&mut open[edge], is), is]
            }
        }
    }
}

/// The steps until the empty and full starts of `rc-heat-bath` meet under shared edges and uniforms, or
/// none if that takes more than `cap`. For q ≥ 1 every other start is squeezed between those two.
pub(crate) fn coupling_time(model: &Model, seed: Seed, cap: u64) -> Result<Option<u64>> {
    Chain::HEAT_BATH.check(model)?;
    ensure!(*model.q() >= Rational::ONE, Unsupported, "rc-heat-bath is monotone only for q of at least 1");
    let m = model.edges().try_into().unwrap_or(usize::MAX);
    let extremes = match Heap::of(model) {
        Some(heap) => {
            check_memory(1, TreeConnectivity::bytes(heap).saturating_mul(2), 0)?;
            [false, true].map(|open| EdgeSet::Tree(TreeConnectivity::new(heap, vec![open; m])))
        }
        None => {
            let cluster = model.random_cluster()?;
            [false, true]
                .map(|open| EdgeSet::Graph(cluster.clone().into(), vec![open; m], TwoSidedSearch::default()))
        }
    };
    Ok(meet(model, extremes, m, &mut seed.stream(), cap))
}

fn meet<S: Source>(model: &Model, mut sets: [EdgeSet; 2], m: usize, source: &mut S, cap: u64) -> Option<u64> {
    let (p, w) = (model.coupling().p(), model.coupling().w());
    // A uniform below p is also below p/(p + qw) at odds of 1 to (q − 1)w.
    let excess = Constant::new((model.q() - Rational::ONE) * model.coupling().w::<Rational>()).get();
    let mut differing = m;
    for step in 1..=cap {
        let (edge, if_joined) = (source.uniform(m), source.odds(&p, &w));
        let opens = [if_joined && source.odds(&Weight::one(), &excess), if_joined];
        let [low, high] = sets.each_mut().map(|set| set.redraw(edge, opens));
        differing = differing + usize::from(low[1] != high[1]) - usize::from(low[0] != high[0]);
        if differing == 0 {
            return Some(step);
        }
        if step.is_multiple_of(REPORT_EVERY) {
            progress::report(|| format!("coupling: step {step}, {differing} edges differ"));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Boundary, Coupling, Graph, Shape};
    use crate::numeric::ratio;
    use crate::random::outcomes;

    #[test]
    fn a_triangle_meets_with_the_exact_chance() {
        let (p, q) = (ratio(3, 5), ratio(5, 2));
        let model =
            Model::new(q.clone(), Coupling::from_p(p.clone()).unwrap(), Graph::complete(3).unwrap()).unwrap();
        let cluster = model.random_cluster().unwrap();
        let sets = || {
            [false, true]
                .map(|open| EdgeSet::Graph(cluster.clone().into(), vec![open; 3], TwoSidedSearch::default()))
        };
        let law = outcomes::<Rational, _>(|source| meet(&model, sets(), 3, source, 3)).unwrap();
        // Three steps must take each edge once. The first agrees if both open it or neither does. Once one has
        // closed, all ends are apart; else the second is like the first, and the third agrees anyway.
        let (both, neither) = (&p / (&p + q * (Rational::ONE - &p)), Rational::ONE - p);
        assert_eq!(law[&Some(3)], ratio(2, 9) * (&neither + &both * (&neither + &both)));
        assert_eq!(law.len(), 2);
    }

    #[test]
    fn a_tree_meets_when_its_built_graph_does() {
        for boundary in [Boundary::Wired, Boundary::Mono, Boundary::Free] {
            let model = Model::tree(2, 4, 3, 1.2, boundary).unwrap();
            let built = model.with_shape(Shape::Graph(model.graph().unwrap())).unwrap();
            for seed in (0..20).map(Seed::new) {
                let time = coupling_time(&model, seed, u64::MAX).unwrap().unwrap();
                assert_eq!(coupling_time(&built, seed, time), Ok(Some(time)));
                assert_eq!(coupling_time(&model, seed, time - 1), Ok(None));
            }
        }
    }

    #[test]
    fn q_below_1_and_huge_trees_are_refused() {
        let model = Model::new(ratio(1, 2), Coupling::from_beta(1.0).unwrap(), Graph::complete(3).unwrap());
        assert!(coupling_time(&model.unwrap(), Seed::new(0), 9).is_err());
        assert!(
            coupling_time(&Model::tree(2, 99, 2, 1.0, Boundary::Wired).unwrap(), Seed::new(0), 9).is_err()
        );
    }
}
