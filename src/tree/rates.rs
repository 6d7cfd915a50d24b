//! How fast a vertex is forgotten by the spins under it, as rates of hypercontractivity. `docs/entropy.md` has the
//! proofs, in parts 1 and 2.

use crate::model::Coupling;
use crate::numeric::{Interval, Weight, Wide};

/// The exponents t at which rates are kept apart: 32 in each doubling, from 2^10 down to 2^−5. A coarser grid loses
/// that much at every level.
const EXPONENTS: std::ops::RangeInclusive<i32> = -320..=160;
const EXPONENTS_A_DOUBLING: f64 = 32.0;
/// The terms of the sum that stands for ∫K.
const TERMS: usize = 1024;

/// ‖E[h(X) | Y]‖_(1+t) ≤ ‖h‖_(1+rt) for every law of X, every h ≥ 0 and every t up to 1/x.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rate {
    pub x: Wide,
    pub r: Wide,
}

impl Rate {
    /// A rate for every t. For variances, VM(ℓ) is one.
    pub fn at_every_exponent(r: Wide) -> Self {
        Self { x: Wide::ZERO, r }
    }

    /// κ: a share of the entropy that the tiles of `ell` levels see, if this is the rate across `ell` levels.
    pub fn tile_share(self, ell: usize) -> Wide {
        if self.r.is_zero() {
            return Wide::ONE;
        }
        let best = (self.r * (Wide::ONE - self.r) / Wide::whole(ell)).sqrt() - self.r;
        let [x, r] = [self.x.max(best), self.r].map(Interval::from);
        (x * ((Interval::one() - r) / (x + r) - Interval::whole(ell))).lower().max(Wide::ZERO)
    }
}

/// The rates of one channel, by rising x. The first has x = 0.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rates(Vec<Rate>);

/// K: how far apart two rows of the step down can be, if the message (`ratio`, 1, …, 1) is scaled by factors from y to 1.
fn distance(q: usize, v: Interval, ratio: Interval, y: Interval) -> Interval {
    let (one, others) = (Interval::one(), Interval::whole(q - 2));
    let c = one / (one + others * y);
    let (a, b) = (one + v, one + v * c);
    let odds = (b / a).sqrt().max((ratio * y / (others + one)).min(y * (ratio + others) * b / a));
    odds * v * (one + c + v * c) / ((one + odds * a) * (odds + b))
}

impl Rates {
    /// An edge under any pins.
    pub fn edge(coupling: &Coupling) -> Self {
        Self(vec![Rate::at_every_exponent(coupling.dobrushin().square().upper().min(Wide::ONE))])
    }

    /// An edge whose lower end has a message (R, 1, …, 1), with R at least `ratio`.
    pub fn one_colour_edge(q: usize, coupling: &Coupling, ratio: Wide) -> Self {
        let (gamma, cap) = (coupling.dobrushin(), Interval::whole(2) * -coupling.w::<Interval>().ln());
        let Rate { r: any, .. } = Self::edge(coupling).0[0];
        if coupling.is_zero() {
            return Self::edge(coupling);
        }
        // About the spread by which ∫K has reached its cap of 2β.
        let reach = ratio.ln() + (q as f64).ln() + 2.0 * coupling.beta().max(2.0) + 1.0;
        let fall = Interval::from(libm::exp(-reach / TERMS as f64).max(f64::MIN_POSITIVE));
        let step = -fall.ln();

        // For each stretch of u, its start and the most that Φ(u)/u is up to its end. The last has no end.
        let (mut y, mut total, mut slopes) = (Interval::one(), Interval::zero(), Vec::<[Wide; 2]>::new());
        for term in 0..=TERMS {
            y = y * fall;
            total = total + distance(q, coupling.v(), ratio.into(), y);
            let start = Interval::whole(term) * step;
            let mean = if term < TERMS { (total / Interval::whole(term + 1)).upper() } else { Wide::ONE };
            let slope = if term > 0 { mean.min((cap / start).upper()) } else { mean };
            slopes.push([start.lower(), slopes.last().map_or(slope, |last| last[1].max(slope))]);
        }
        let grid = EXPONENTS.map(|k| Wide::from(libm::exp2(f64::from(k) / EXPONENTS_A_DOUBLING)));
        let rate = |x: Wide| {
            let is_reached =
                |stretch: &[Wide; 2]| (Interval::from(stretch[0]) * Interval::from(x)).lower() <= cap.upper();
            let slope = slopes[slopes.partition_point(is_reached).max(1) - 1][1];
            Rate { x, r: (gamma * Interval::from(slope)).upper().min(any) }
        };
        Self(std::iter::once(Wide::ZERO).chain(grid).map(rate).collect())
    }

    /// The rate up to t = 1/x.
    pub fn at(&self, x: Interval) -> Interval {
        self.0[self.0.partition_point(|rate| rate.x <= x.lower()).max(1) - 1].r.into()
    }

    /// The rates that `rule` makes of each x and r.
    fn map(&self, rule: impl Fn(Interval, Interval) -> Interval) -> Self {
        let new = |&Rate { x, r }: &Rate| Rate { x, r: rule(x.into(), r.into()).upper().min(Wide::ONE) };
        Self(self.0.iter().map(new).collect())
    }

    /// This channel, with `edge` before it.
    fn after(&self, edge: &Self) -> Self {
        self.map(|x, r| r * edge.at(x / r))
    }

    /// This channel and an independent one together.
    fn beside(&self, other: &Self) -> Self {
        self.map(|x, r| r + (Interval::one() - r) * other.at((x + r) / (Interval::one() - r)))
    }

    /// `count` ≥ 1 independent copies together.
    fn copies(&self, count: usize) -> Self {
        if count == 1 {
            return self.clone();
        }
        let half = self.copies(count / 2);
        if count % 2 == 1 { self.beside(&half.beside(&half)) } else { half.beside(&half) }
    }

    /// With these rates on every edge and at most `arity` children a vertex, the rates across 1, 2, … levels.
    pub fn by_distance(&self, arity: usize) -> impl Iterator<Item = Self> {
        let next = move |below: &Self| below.after(self).copies(arity.max(1));
        std::iter::successors(Some(next(&self.map(|_, _| Interval::one()))), move |below| Some(next(below)))
    }

    pub fn iter(&self) -> impl Iterator<Item = Rate> {
        self.0.iter().copied()
    }

    /// An upper bound on the share of a variance that the channel keeps.
    pub fn variance_kept(&self) -> Wide {
        self.iter().map(|rate| rate.r).fold(Wide::ONE, Wide::min)
    }

    /// Likewise of an entropy.
    pub fn entropy_kept(&self) -> Wide {
        self.map(|x, r| (x + r) / (x + Interval::one())).variance_kept()
    }

    /// κ at the best exponent.
    pub fn tile_share(&self, ell: usize) -> Wide {
        self.iter().map(|rate| rate.tile_share(ell)).fold(Wide::ZERO, Wide::max)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::search;
    use crate::numeric::ratio;
    use crate::tree::Percolation;

    #[test]
    fn under_any_pins_the_rates_are_the_chances_of_percolation() {
        let coupling = Coupling::from_p(ratio(2, 3)).unwrap();
        for arity in 1..8 {
            for (rates, ell) in Rates::edge(&coupling).by_distance(arity).zip(1..40) {
                let (rate, chance) =
                    (rates.variance_kept(), Percolation::any_boundary(arity, &coupling).reach(ell));
                assert!(
                    chance.lower() <= rate && rate < chance.upper() * Wide::from(1.0 + 1e-9),
                    "{arity} {ell}"
                );
            }
        }
    }

    #[test]
    fn the_share_of_the_tiles_has_its_closed_form() {
        let share = |r: f64, ell| Rate::at_every_exponent(r.into()).tile_share(ell).to_f64();
        assert!((share(0.1, 4) - (0.9f64.sqrt() - 0.4f64.sqrt()).powi(2)).abs() < 1e-12);
        assert_eq!([share(0.0, 9), share(0.25, 3), share(0.9, 3), share(1.0, 1)], [1.0, 0.0, 0.0, 0.0]);
        // Held to t ≤ 2, it is (1 − r)/(1 + rt) − ℓ/t there.
        let held = Rate { x: 0.5.into(), r: 0.01.into() }.tile_share(1).to_f64();
        assert!((held - (0.99 / 1.02 - 0.5)).abs() < 1e-12);
    }

    /// The norms themselves, for random laws of the parent and random functions, far from constant ones too.
    #[test]
    fn an_edge_under_one_colour_has_its_rates() {
        type Trial = (Vec<f64>, Vec<f64>, f64);
        let logs = || prop::collection::vec(-8.0..8.0f64, 5);
        let cases =
            (2..6usize, 0.05..5.0f64, 0.0..8.0f64, prop::collection::vec((logs(), logs(), 0.0..1.0f64), 12));
        let holds = |(q, beta, ln_ratio, trials): &(usize, f64, f64, Vec<Trial>)| {
            let rates = Rates::one_colour_edge(*q, &Coupling::from_beta(*beta)?, ln_ratio.exp().into());
            let fits = |(field, h, size): &Trial, rate: Rate| {
                let ln_mass =
                    |x: usize, y: usize| field[x] + f64::from(y == 0) * ln_ratio + f64::from(x == y) * beta;
                let mean = |of: &dyn Fn(usize, usize) -> f64| {
                    let cells =
                        (0..q * q).map(|cell| (ln_mass(cell / q, cell % q).exp(), of(cell / q, cell % q)));
                    cells.clone().map(|cell| cell.0 * cell.1).sum::<f64>()
                        / cells.map(|cell| cell.0).sum::<f64>()
                };
                let (t, h) = (rate.x.to_f64().recip(), |x: usize| (h[x] * size.powi(3)).exp());
                let given =
                    |y| mean(&|x, own| f64::from(own == y) * h(x)) / mean(&|_, own| f64::from(own == y));
                let (given, s) = (Vec::from_iter((0..*q).map(given)), 1.0 + rate.r.to_f64() * t);
                mean(&|_, y| given[y].powf(1.0 + t)).ln() / (1.0 + t)
                    <= mean(&|x, _| h(x).powf(s)).ln() / s + 1e-12
            };
            let moderate = || rates.iter().filter(|rate| rate.x > 0.02.into()).step_by(16);
            Ok(trials.iter().all(|trial| moderate().all(|rate| fits(trial, rate))))
        };
        assert_eq!(search(cases, 60, 0, holds), Ok(None));
    }

    /// The largest distance of two rows over the corners and a grid of the factors, which is attained.
    #[test]
    fn the_distance_of_two_rows_is_the_largest_that_any_factors_give() {
        for (v, ratio, y) in
            [(1.0, 1.0, 0.9), (6.0, 40.0, 0.8), (6.0, 40.0, 0.2), (20.0, 300.0, 0.01), (3.0, 2.0, 0.5)]
        {
            let factor = |step: usize| f64::powf(y, (step % 21) as f64 / 20.0);
            let apart = |code: usize| {
                let m = [ratio * factor(code), factor(code / 21), factor(code / 441)];
                let row = |x: usize, at: usize| {
                    m[at] * (1.0 + v * f64::from(x == at)) / (m[0] + m[1] + m[2] + v * m[x])
                };
                let between =
                    |x, other| (0..3).map(|at| (row(x, at) - row(other, at)).abs()).sum::<f64>() / 2.0;
                between(0, 1).max(between(0, 2)).max(between(1, 2))
            };
            let found = (0..21usize.pow(3)).map(apart).fold(0.0, f64::max);
            let bound = distance(3, v.into(), ratio.into(), y.into()).upper().to_f64();
            assert!(found <= bound && bound < 1.25 * found, "{v} {ratio} {y}: {found} against {bound}");
        }
    }
}
