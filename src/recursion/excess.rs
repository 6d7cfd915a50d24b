//! The Gibbs messages of a tree whose boundary favours some spins equally, at every height at once.
//!
//! Such a message is 1 + ε on each of the k favoured spins and 1 on the others, and ε is its *excess*. A level up
//! it is F(ε) = (1 + vε/(v + q + kε))^d − 1. Since F increases, the excess is monotone in the height, and it never
//! falls past a point x with F(x) ≥ x.

use crate::model::Coupling;
use crate::numeric::{Interval, Weight, Wide};

/// The excess of the message at the top of a subtree, as a function of the subtree's height.
#[derive(Clone, Debug)]
pub(crate) struct Excess {
    d: usize,
    q: usize,
    favoured: usize,
    v: Interval,
}

/// (1 + x)^n − 1, with no cancellation at small x.
fn compounded(x: Interval, n: usize) -> Interval {
    if n == 0 {
        return Interval::zero();
    }
    let join = |a: Interval, b: Interval| a + b + a * b;
    let half = compounded(x, n / 2);
    if n % 2 == 1 { join(join(half, half), x) } else { join(half, half) }
}

impl Excess {
    /// Under `mono`, where it is m(0)/m(another spin) − 1.
    pub fn mono(d: usize, q: usize, coupling: &Coupling) -> Self {
        Self { d, q, favoured: 1, v: coupling.v() }
    }

    /// Encloses F over `excess`. Each end is mapped alone, so that widths do not compound.
    pub fn next(&self, excess: Interval) -> Interval {
        let at = |x: Wide| {
            let x = Interval::from(x);
            let rest = self.v + Interval::whole(self.q) + Interval::whole(self.favoured) * x;
            compounded(self.v * x / rest, self.d)
        };
        Interval::new(at(excess.lower()).lower(), at(excess.upper()).upper())
    }

    /// Encloses the excess at heights 0, 1, 2, …. A leaf has d/k pins of each favoured spin.
    pub fn by_height(&self) -> impl Iterator<Item = Interval> {
        std::iter::successors(Some(compounded(self.v, self.d / self.favoured)), |&below| {
            Some(self.next(below))
        })
    }

    /// The largest x found up to `most` that surely has F(x) ≥ x. An excess of `most` or more stays at least x.
    fn floor(&self, most: Wide) -> Wide {
        let [d, q, k] = [self.d, self.q, self.favoured].map(Wide::whole);
        let v = self.v.midpoint();
        let (mut floor, mut low, mut high) = (Wide::ZERO, Wide::ZERO, most);
        for _ in 0..64 {
            let x = (low + high) * Wide::from(0.5);
            let image = self.next(x.into()).lower();
            if image >= x {
                floor = x;
            }
            // F is convex and then concave, so F(x)/x has one peak. Left of it, the floor can only lie further right.
            let rest = v + q + k * x;
            let slope = d * (Wide::ONE + image) * v * (v + q) / (rest * (rest + v * x));
            if image >= x || slope * x > image { low = x } else { high = x }
        }
        floor
    }

    /// An interval that holds the excess at `height` and at every greater height. F maps it into itself.
    ///
    /// It takes `height` steps at most, and its lower end is the limit but for rounding.
    pub fn from_height(&self, height: usize) -> Interval {
        // A pin has an infinite excess, so under `mono` the excess falls. Stop once rounding hides the fall.
        let mut most = Wide::from(f64::INFINITY);
        for excess in self.by_height().take(height.saturating_add(1)) {
            if excess.upper() >= most {
                break;
            }
            most = excess.upper();
        }
        Interval::new(self.floor(most), most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Boundary, Model};
    use crate::numeric::{Ball, Enclosure, ratio};
    use crate::recursion::{Classes, Gibbs};

    fn mono(d: usize, q: usize, beta: f64) -> Excess {
        Excess::mono(d, q, &Coupling::from_beta(beta).unwrap())
    }

    #[test]
    fn the_interval_holds_the_message_of_every_taller_subtree() {
        // β_u is 1.0986 at d = q = 2, and 1.3425 at d = 2 and q = 3.
        let betas = [0.0, 0.3, 1.0986, 1.2, 1.342, 1.343, 2.5, 40.0];
        for (d, q) in [(1, 2), (2, 2), (2, 3), (3, 10), (5, 4)] {
            for beta in betas {
                let classes = Classes::new(&Model::tree(d, 60, q, beta, Boundary::Mono).unwrap()).unwrap();
                let gibbs = Gibbs::<Ball<1200>>::new(&classes).unwrap();
                let truth = |height: usize| {
                    let message = gibbs.message(60 - height, 0);
                    (message[0].clone() / &message[1] - Ball::one()).enclosure()
                };
                for first in [0, 1, 7, 40] {
                    let held = mono(d, q, beta).from_height(first);
                    assert!(
                        (first..=60).all(|height| held.overlaps(&truth(height))),
                        "{d} {q} {beta}: {held}"
                    );
                    assert!(held.upper() <= truth(first).upper() * Wide::from(1.0 + 1e-11), "{d} {q} {beta}");
                }
            }
        }
    }

    #[test]
    fn the_lower_end_is_the_limit() {
        // At d = 2 the limit is y² − 1, for the larger root of y² − vy + q − 1. Here v = 3, and then 2.83.
        let limit = Excess::mono(2, 3, &Coupling::from_v(&ratio(3, 1)).unwrap()).from_height(usize::MAX);
        assert!(limit.contains(&ratio(3, 1)) && limit.relative_width() < 1e-12, "{limit}");
        let barely = Excess::mono(2, 3, &Coupling::from_v(&ratio(283, 100)).unwrap()).from_height(0);
        let y = (2.83 + (2.83f64 * 2.83 - 8.0).sqrt()) / 2.0;
        assert!((barely.lower().to_f64() - (y * y - 1.0)).abs() < 1e-10, "{barely}");

        let unique = mono(2, 2, 1.0).from_height(5000);
        assert!(unique.lower().is_zero() && unique.upper() < Wide::from(1e-170), "{unique}");
        assert!(mono(1 << 20, 1 << 16, 700.0).from_height(5000).relative_width() < 1e-8);
    }
}
