//! The three steps of `docs/proof.md` on standard messages: merge, lift and root. The letters are that page's.

use super::affine::{Affine, Form, ROUNDING};
use super::certificate::Summary;
use super::grid::{Range, Region};
use super::statement::Statement;

const ZERO: Affine = Affine::of(0.0);
const ONE: Affine = Affine::of(1.0);
/// A smaller tilt could underflow in a merge.
const LEAST_TILT: f64 = 1e-30;

/// What a summary lets the rest of the tree feel at one spin. A message with smaller responses is dominated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Responses {
    /// T, the squared length of the tilt.
    pub tilt: f64,
    /// h, with the top frozen.
    pub frozen: f64,
    /// H, with the top free.
    pub free: f64,
}

impl Responses {
    /// Inequalities M1 to M3: the first in which these exceed `bound`.
    pub fn exceed(&self, bound: &Self) -> Option<&'static str> {
        first_failure([
            (self.tilt <= bound.tilt, "M1, on the tilt"),
            (self.frozen <= bound.frozen, "M2, with the top frozen"),
            (self.free <= bound.free, "M3, with the top free"),
        ])
    }
}

fn first_failure(checks: [(bool, &'static str); 3]) -> Option<&'static str> {
    checks.into_iter().find(|(holds, _)| !holds).map(|(_, name)| name)
}

/// An admissible summary at one spin, with what the steps need of it, each rounded to the safe side.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// As the certificate has it.
    pub summary: Summary,
    /// Lower bounds on its responses.
    pub responses: Responses,
    /// Lower bounds on λ − ζ and on κu.
    room: f64,
    relief: f64,
    /// An upper bound on ζ.
    zeta: f64,
}

/// The spins, how many of them pins may have, and the bound λ on the second eigenvalue.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    pub q: usize,
    pub pinned: usize,
    pub lambda: Affine,
}

impl Steps {
    /// With λ = 1 − gap.
    pub fn of(statement: &Statement) -> Self {
        let [above, below] = [statement.gap.0, statement.gap.1].map(|n| Affine::between(n as f64, n as f64));
        Self { q: statement.q, pinned: statement.pinned(), lambda: ONE - above / below }
    }

    /// The block of a summary, if that satisfies inequality A.
    pub fn block(&self, summary: Summary) -> Option<Block> {
        let [tilt, u, pi] = summary.map(Affine::of);
        let (zeta, relief) = (tilt + u + pi, u - u / Affine::of(self.q as f64));
        let room = self.lambda - zeta;
        let responses =
            Responses { tilt: summary[0], frozen: (tilt / room).lo(), free: (tilt / (room + relief)).lo() };
        let is_admissible =
            summary[0] > LEAST_TILT && summary[1] >= 0.0 && summary[2] >= 0.0 && room.lo() > 0.0;
        let (room, relief, zeta) = (room.lo(), relief.lo().max(0.0), zeta.hi());
        is_admissible.then_some(Block { summary, responses, room, relief, zeta })
    }

    /// Upper bounds on the responses of a merge at one spin, for all c² and c′² in these ranges.
    ///
    /// This is the inner loop, so it is in plain doubles. Sums, products and quotients of positive numbers have a
    /// small relative error, and so has the difference of two exact ones.
    pub fn merge(lambda: f64, (x, xs): (&Block, Range), (y, ys): (&Block, Range)) -> Responses {
        let (t, t2) = (x.summary[0], y.summary[0]);
        // Positive by inequality A, which keeps both ζ under λ < 1.
        let both = t * t2 / (lambda - (x.zeta * y.zeta).next_up());
        let rates = [
            [t, t2, t * t2],
            [t / x.room, t2 / y.room, both],
            [t / (x.room + x.relief * ys[0]), t2 / (y.room + y.relief * xs[0]), both],
        ];
        let mut most = [0f64; 3];
        for (c, c2) in [(xs[0], ys[0]), (xs[0], ys[1]), (xs[1], ys[0]), (xs[1], ys[1])] {
            let weights = [(1.0 - c) * c2, c * (1.0 - c2), (1.0 - c) * (1.0 - c2)];
            let total = weights[0] + weights[1] + weights[2];
            // Where neither top can be pinned there is no tilt.
            let scale = if total > 0.0 { (1.0 + ROUNDING) / total } else { 0.0 };
            for (most, rate) in most.iter_mut().zip(rates) {
                *most =
                    most.max((weights[0] * rate[0] + weights[1] * rate[1] + weights[2] * rate[2]) * scale);
            }
        }
        Responses { tilt: most[0], frozen: most[1], free: most[2] }
    }

    /// The standard message of these blocks, for every vacuum in the region.
    pub fn message(&self, region: &Region, blocks: &[Block]) -> Message {
        let (q, size) = (self.q, self.q + self.pinned);
        let (mut c, mut s) = (vec![ONE; q], vec![ZERO; q]);
        for (a, &range) in region.vacuum.iter().enumerate() {
            (c[a], s[a]) = roots(1 + a, range);
        }
        // ψ_a is proportional to 1/c_a, and so to the product of the others, which stays finite in the cold.
        let others = |a| (0..q).filter(|&b| b != a).fold(ONE, |product, b| product * c[b]);
        let scale = ONE / (0..q).fold(ZERO, |sum, a| sum + others(a) * others(a)).sqrt();
        let root_phi = others(0) * c[0] * scale;

        // State a < q is the ground of spin a, and state q + a is its tilt.
        let summaries = Vec::from_iter(blocks.iter().map(|block| block.summary.map(Affine::of)));
        let tau = Vec::from_iter(summaries.iter().map(|summary| summary[0].sqrt()));
        let vector = |ground: &dyn Fn(usize) -> Affine, tilt: &dyn Fn(usize) -> Affine| {
            Vec::from_iter((0..q).map(ground).chain((0..self.pinned).map(tilt)))
        };
        let psi = vector(&|a| others(a) * scale, &|_| ZERO);
        let b = vector(&|a| c[a], &|a| s[a] * tau[a]);
        let r = vector(&|a| s[a], &|a| -c[a] * tau[a]);
        let u = vector(&|_| ZERO, &|a| summaries[a][1]);
        let pi = vector(&|_| ZERO, &|a| summaries[a][2]);
        let share = ONE / Affine::of(q as f64);
        let rest = Form::new(size, |i, j| {
            b[i] * b[j] * share - psi[i] * psi[j]
                + only(i % q == j % q, || r[i] * r[j])
                + only(i == j, || pi[i] + u[i] * share)
        });
        Message { steps: *self, s, tau, root_phi, psi, b, u, pi, rest }
    }
}

/// √x and √(1 − x) for x in a range. The second is the coordinate, since x may reach 1, where its root is steep.
fn roots(index: usize, [lo, hi]: Range) -> (Affine, Affine) {
    let end = |x| (ONE - Affine::of(x)).sqrt();
    let coordinate = Affine::coordinate(index, end(hi).lo(), end(lo).hi());
    ((ONE - coordinate * coordinate).sqrt(), coordinate)
}

fn only(condition: bool, value: impl FnOnce() -> Affine) -> Affine {
    if condition { value() } else { ZERO }
}

/// A standard message, over a region. Vectors are indexed by its states, and state i has the spin i mod q.
pub struct Message {
    steps: Steps,
    s: Vec<Affine>,
    tau: Vec<Affine>,
    root_phi: Affine,
    psi: Vec<Affine>,
    b: Vec<Affine>,
    u: Vec<Affine>,
    pi: Vec<Affine>,
    /// S° = S − ψψᵀ.
    rest: Form,
}

/// The vacuum and the responses of a lifted message. The free responses of different spins interact.
pub struct Lifted {
    pub vacuum: Vec<Range>,
    pub tilt: Vec<f64>,
    pub frozen: Vec<f64>,
    pub free: Form,
}

impl Message {
    /// Inequality R: as a whole tree, its second eigenvalue is under λ.
    pub fn is_fast(&self) -> bool {
        Form::new(self.psi.len(), |i, j| only(i == j, || self.steps.lambda) - self.rest.at(i, j))
            .is_positive()
    }

    /// Its lift, if that satisfies inequality L0.
    pub fn lift(&self, region: &Region) -> Option<Lifted> {
        let Self { steps: Steps { q, pinned, lambda }, ref s, ref psi, .. } = *self;
        let (size, share) = (psi.len(), ONE / Affine::of(q as f64));
        let (root_w, root_p) = roots(0, region.w);
        let p = root_p * root_p;
        let w = ONE - p;
        // The odds α′/α = √(pφ/w) are 0/0 at w = 0, where the cold lemma bounds them.
        let odds = match region.is_cold {
            true => Affine::between(0.0, 2.0 * root_w.hi()),
            false => root_p * self.root_phi / root_w,
        };
        let alpha = ONE / (ONE + odds * odds).sqrt();
        let alpha2 = odds * alpha;

        // New state x has the new top's spin x / size, and the old state x % size under it.
        let states = || (0..q * size).map(|x| (x / size, x % size));
        let agrees = |(a, i): (usize, usize)| a == i % q;
        let l = Vec::from_iter(states().map(|x| if agrees(x) { root_w } else { ONE }));
        let n =
            Vec::from_iter(states().zip(&l).map(|((a, i), &l)| {
                alpha2 * l * psi[i] - only(agrees((a, i)), || alpha * root_p * self.b[i])
            }));
        let kept = |x: usize, y: usize, old: &[Affine]| {
            only(x == y && agrees((x / size, x % size)), || p * old[x % size])
        };
        let u = Form::new(q * size, |x, y| {
            l[x] * l[y] * self.rest.at(x % size, y % size) + n[x] * n[y] + kept(x, y, &self.u)
        });
        // λ − P⊥, which is diagonal.
        let room = |x, y| only(x == y, || lambda) - kept(x, y, &self.pi);

        let (mut vacuum, mut tilt, mut frozen, mut tilts) = (vec![], vec![], vec![], vec![]);
        for a in 0..pinned {
            let (m, first) = (w + p * psi[a] * psi[a], a * size);
            let along = alpha * s[a] * root_p / m.sqrt();
            let t = Vec::from_iter((0..size).map(|i| {
                along * l[first + i] * (psi[a] * psi[i] - only(i == a, || ONE))
                    + only(i == q + a, || alpha2 * m.sqrt() / psi[a] * self.tau[a])
            }));
            let unpinned = (w + p * self.root_phi * self.root_phi) / m;
            vacuum.push([unpinned.lo(), unpinned.hi()]);
            tilt.push(t.iter().fold(ZERO, |sum, &t| sum + t * t).hi());
            let z =
                Form::new(size, |i, j| room(first + i, first + j) - u.at(first + i, first + j) - t[i] * t[j]);
            frozen.push(z.inverse_on(std::slice::from_ref(&t))?.at(0, 0).hi());
            tilts.push(Vec::from_iter(states().map(|(spin, i)| only(spin == a, || t[i]))));
        }
        let whole = Form::new(q * size, |x, y| {
            let a = x / size;
            room(x, y) - u.at(x, y) * share - only(a < pinned && a == y / size, || tilts[a][x] * tilts[a][y])
        });
        Some(Lifted { vacuum, tilt, frozen, free: whole.inverse_on(&tilts)? })
    }
}

impl Lifted {
    /// Inequalities L1 to L3: the first in which it exceeds the summary of these blocks.
    pub fn exceeds(&self, blocks: &[Block]) -> Option<&'static str> {
        let (spins, bound) = (0..blocks.len(), |a: usize| blocks[a].responses);
        let spare =
            Form::new(blocks.len(), |a, b| only(a == b, || Affine::of(bound(a).free)) - self.free.at(a, b));
        first_failure([
            (spins.clone().all(|a| self.tilt[a] <= bound(a).tilt), "L1, on the tilt"),
            (spins.clone().all(|a| self.frozen[a] <= bound(a).frozen), "L2, with the top frozen"),
            (spare.is_positive(), "L3, with the top free"),
        ])
    }
}
