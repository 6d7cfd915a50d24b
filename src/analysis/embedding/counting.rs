//! The random-cluster weights of a complete graph, as exponential generating functions. Every term is positive.

use crate::numeric::{Weight, sum};
use crate::progress;

/// The next coefficient of exp(A), given its earlier ones. `parts[j]` is j times A's coefficient.
fn next_of_exp<W: Weight>(parts: &[W], so_far: &[W]) -> W {
    progress::checkpoint();
    sum(parts[1..].iter().zip(so_far.iter().rev()).map(|(part, rest)| part.clone() * rest))
        / W::whole(so_far.len())
}

/// For k up to `n`, the weight of the connected graphs on k vertices at `v` an edge, over (k − 1)!.
pub(super) fn connected<W: Weight>(v: &W, n: usize) -> Vec<W> {
    // A connected graph on k + 1 vertices is one vertex, and connected parts that are each tied to it by some open edge.
    let (mut ties, mut tied, mut hanging) = (W::zero(), vec![W::zero()], vec![W::one()]);
    for k in 1..n {
        ties = ties.clone() * v + v + ties;
        tied.push(ties.clone() * &hanging[k - 1]);
        hanging.push(next_of_exp(&tied, &hanging));
    }
    [vec![W::zero()], hanging].concat()
}

/// For k up to `n`, the weight of the graphs on k vertices whose components are among `connected` and weigh `each`
/// apiece, over k!.
pub(super) fn graphs<W: Weight>(connected: &[W], each: &W, n: usize) -> Vec<W> {
    let parts: Vec<_> = connected.iter().map(|part| each.clone() * part).collect();
    let mut graphs = vec![W::one()];
    (0..n).for_each(|_| graphs.push(next_of_exp(&parts, &graphs)));
    graphs
}
