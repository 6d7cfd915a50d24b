//! SW on a free tree, where each edge agrees or not by a two-state chain of its own, which keeps p(1 − 1/q) of
//! its start a step. Given which edges agree, one step makes the spins uniform.

use super::bound::{Bound, Decay, Side, exp};
use crate::Evidence;
use crate::model::Model;
use crate::numeric::{Interval, Weight, Wide};
use crate::sampler::Start;

/// With H² the squared Hellinger distance of one edge and B = (1 − H²)^m, the product of m edges has total
/// variation between 1 − B and √(1 − B²).
pub(super) fn bounds(tree: &Model, start: Option<Start>) -> [Bound; 2] {
    let (zero, one, q) = (Interval::zero(), Interval::one(), Interval::from(tree.q()));
    let (m, coupling) = (Interval::from(&tree.edges()), tree.coupling());
    let (against, memory) = ((q - one) * coupling.w::<Interval>(), coupling.p::<Interval>() * (q - one) / q);
    // The chances that an edge agrees and that it differs.
    let law = [one / (one + against), against / (one + against)];
    let starts = match start {
        None => vec![[one, zero], [zero, one]],
        Some(Start::Random) => vec![[one / q, (q - one) / q]],
        Some(_) => vec![[one, zero]],
    };
    let hellinger = move |steps: usize| {
        let kept = memory.power(steps);
        let from = |start: &[Interval; 2]| {
            let shift = kept * (start[0] * law[1] - start[1] * law[0]);
            let part = |i: usize| shift / ((kept * start[i] + (one - kept) * law[i]).sqrt() + law[i].sqrt());
            (part(0).square() + part(1).square()) / Interval::whole(2)
        };
        starts.iter().map(from).fold(zero, Interval::max)
    };
    let own = hellinger.clone();
    let lower = move |steps| {
        let total = Interval::from((m * own(steps)).lower().max(Wide::ZERO));
        (one - exp(-total)).max(total / (one + total)).lower()
    };
    let upper = move |steps| {
        let (edge, twice) = (Interval::from(hellinger(steps).upper()), m + m);
        let close = edge.upper() < Wide::from(0.5);
        let square = if close { one - exp(-twice * edge / (one - edge)) } else { one };
        if steps == 0 { Wide::ONE } else { square.min(twice * edge).sqrt().upper() }
    };
    let bound =
        |side, at| Bound::new(side, Evidence::Certified, "the independent edges", Decay::Stepwise(at));
    [bound(Side::Lower, Box::new(lower)), bound(Side::Upper, Box::new(upper))]
}
