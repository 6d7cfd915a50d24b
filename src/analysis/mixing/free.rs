//! SW on a free tree, where each edge agrees or not by a two-state chain of its own.

use crate::Evidence;
use crate::exact::MixingTime;
use crate::model::Model;
use crate::numeric::{Interval, Weight, Wide};

/// Brackets the mixing time of independent edges that each keep `memory` of their start a step. For SW
/// that is p(1 − 1/q); given which edges agree, one step makes the spins uniform.
///
/// With H² the squared Hellinger distance of one edge, the product of m edges has total variation
/// between 1 − (1 − H²)^m and √(2mH²).
pub(crate) fn free_tree_bracket(model: &Model, memory: Interval) -> MixingTime {
    let (one, m, coupling) = (Interval::one(), Interval::from(&model.edges()), model.coupling());
    let against = (Interval::from(model.q()) - one) * coupling.w::<Interval>();
    let law = [one / (one + against), against / (one + against)];
    let hellinger = |steps: usize| {
        let kept = memory.power(steps);
        let from = |[own, other]: [Interval; 2]| {
            let roots =
                [(own + kept * other).sqrt() + own.sqrt(), (other * (one - kept)).sqrt() + other.sqrt()];
            ((kept * other / roots[0]).square() + (kept * other / roots[1]).square()) / Interval::whole(2)
        };
        m * from(law).max(from([law[1], law[0]]))
    };
    let first = |holds: &dyn Fn(Interval) -> bool| {
        let mut high =
            std::iter::successors(Some(1usize), |t| Some(2 * t)).take(48).find(|&t| holds(hellinger(t)))?;
        let mut low = high / 2;
        while high - low > 1 {
            let middle = low.midpoint(high);
            *if holds(hellinger(middle)) { &mut high } else { &mut low } = middle;
        }
        Some(high)
    };
    let far = (Interval::whole(4) / Interval::whole(3)).ln();
    MixingTime {
        lower: first(&|distance| !far.is_below(&distance)).unwrap_or(1).into(),
        upper: first(&|distance| distance.upper() <= Wide::from(1.0 / 32.0)).map(Into::into),
        evidence: Evidence::Certified,
    }
}
