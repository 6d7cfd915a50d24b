//! Upper bounds for hot models of any size, by path coupling (Bubley and Dyer): if a step shrinks the expected
//! distance between neighbouring states by a factor κ, the total variation is at most nκᵗ.

use super::bound::{Bound, Decay, Side};
use crate::Evidence;
use crate::chain::Chain;
use crate::model::{Blocks, Model, Shape};
use crate::numeric::{Interval, Weight, Wide};

/// At least the most edges at a free vertex.
fn degree(model: &Model) -> Interval {
    match model.shape() {
        Shape::Tree(tree) if tree.is_wired() => Interval::from(&tree.edges()),
        Shape::Tree(tree) => Interval::whole(tree.arity() + 1),
        Shape::Graph(graph) => {
            Interval::whole(graph.free().iter().map(|&u| graph.neighbours(u).len()).max().unwrap_or(0))
        }
    }
}

/// The bound for `chain`, if a step contracts.
pub(super) fn bound(model: &Model, chain: &Chain) -> Option<Bound> {
    let (one, n, degree) = (Interval::one(), Interval::from(&model.free_vertices()), degree(model));
    let (p, w) = (model.coupling().p::<Interval>(), model.coupling().w::<Interval>());
    let positive = |x: Interval| Some(x).filter(|x| x.lower() > Wide::ZERO);
    let [keeps, loses]: [&dyn Fn(Interval) -> [Interval; 2]; 2] = [&|x| [x, one - x], &|x| [one - x, x]];
    let (diameter, factor) = match chain {
        // On shared coins, a disagreement reaches no further than its vertex's percolation cluster, and vanishes
        // if that has no edge.
        Chain::Sw => (n, keeps(degree * p * (one + one / positive(one - (degree - one) * p)?))),
        // Dobrushin's condition: a neighbour moves a vertex's law by at most tanh(β/2).
        Chain::Blocks(Blocks::Sites) => (n, loses((one - degree * p / (one + w)) / n)),
        // With no coupling, a vertex is mixed once it has been in a block. One that has been in no tiled block
        // has had the same block picked each time.
        Chain::Blocks(blocks) | Chain::RestrictedSw(blocks) if model.coupling().is_zero() => match blocks {
            Blocks::Sites | Blocks::Subtrees(_) => (n, loses(one / n)),
            _ => Some(Interval::whole(blocks.ell()? + 1)).map(|count| (count, keeps(one / count)))?,
        },
        // Likewise the edges of a free tree are independent.
        Chain::SingleEdge(_)
            if *chain == Chain::HEAT_BATH && model.height().is_some() && !model.has_pins() =>
        {
            let m = Interval::from(&model.edges());
            (m, loses(one / m))
        }
        _ => return None,
    };
    positive(factor[1])?;
    let decay = Decay::geometric(Side::Upper, diameter.ln(), factor);
    Some(Bound::new(Side::Upper, Evidence::Certified, "path coupling", decay))
}
