//! The closed forms of merge, lift and root against plain matrices, built as section 1 of the proof defines them.

use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;

use crate::proof::checker::affine::Affine;
use crate::proof::checker::grid::Region;
use crate::proof::checker::message::{Block, Steps};

/// Above every eigenvalue of an admissible message, so that all responses exist, whatever is drawn.
const LAMBDA: f64 = 1.2;

/// P and U, on blocks of one size. A spin without pins gets a second state too, on which both are 0.
struct Plain {
    q: usize,
    p: DMatrix<f64>,
    u: DMatrix<f64>,
}

/// At one spin: c², and the summary.
type Spin = (f64, [f64; 3]);

impl Plain {
    fn standard(q: usize, spins: &[Spin]) -> Self {
        let (mut p, mut u, mut b) =
            (DMatrix::zeros(2 * q, 2 * q), DMatrix::zeros(2 * q, 2 * q), DVector::zeros(2 * q));
        for a in 0..q {
            let (unpinned, [tilt, own, pi]) = spins.get(a).copied().unwrap_or((1.0, [0.0; 3]));
            let (c, s, e, f) = (unpinned.sqrt(), (1.0 - unpinned).sqrt(), 2 * a, 2 * a + 1);
            let mut r = DVector::zeros(2 * q);
            (b[e], b[f], r[e], r[f]) = (c, s * tilt.sqrt(), s, -c * tilt.sqrt());
            p += &r * r.transpose();
            p[(f, f)] += pi;
            u[(f, f)] = own;
        }
        Self { q, p, u: u + &b * b.transpose() }
    }

    fn size(&self) -> usize {
        self.u.nrows() / self.q
    }

    fn s(&self) -> DMatrix<f64> {
        &self.p + &self.u / self.q as f64
    }

    fn z(&self) -> DMatrix<f64> {
        &self.p + self.u.map_with_location(|i, j, u| if i / self.size() == j / self.size() { u } else { 0.0 })
    }

    fn merged(&self, other: &Self) -> Self {
        let first = |x: usize| x / 2;
        let second = |x: usize| x / 4 * 2 + x % 2;
        let product = |a: &DMatrix<f64>, b: &DMatrix<f64>| {
            DMatrix::from_fn(4 * self.q, 4 * self.q, |x, y| {
                a[(first(x), first(y))] * b[(second(x), second(y))]
            })
        };
        Self {
            q: self.q,
            p: product(&self.p, &other.z()) + product(&self.u, &other.p),
            u: product(&self.u, &other.u),
        }
    }

    fn lifted(&self, w: f64) -> Self {
        let (old, s) = (2 * self.q, self.s());
        let agrees = |x: usize| x / old == x % old / 2;
        let closed = |x| if agrees(x) { w.sqrt() } else { 1.0 };
        let open = |m: &DMatrix<f64>, x, y| {
            if agrees(x) && agrees(y) { (1.0 - w) * m[(x % old, y % old)] } else { 0.0 }
        };
        let n = self.q * old;
        let u = DMatrix::from_fn(n, n, |x, y| {
            closed(x) * closed(y) * s[(x % old, y % old)] + open(&self.u, x, y)
        });
        Self { q: self.q, p: DMatrix::from_fn(n, n, |x, y| open(&self.p, x, y)), u }
    }

    /// c², T and h at each pinned spin, and the matrix of H. The ground is found as the top eigenvector of Z.
    fn responses(&self, pinned: usize) -> (Vec<[f64; 3]>, DMatrix<f64>) {
        let (n, z, size) = (self.u.nrows(), self.z(), self.size());
        let (mut found, mut tilts, mut b) = (Vec::new(), DMatrix::zeros(n, pinned), DVector::zeros(n));
        let mut rest = self.s();
        for a in 0..self.q {
            let own = |m: &DMatrix<f64>| {
                m.map_with_location(|i, j, x| if i / size == a && j / size == a { x } else { 0.0 })
            };
            let power = (0..14).fold(own(&z), |power, _| (&power * &power).normalize());
            let e = (power * DVector::from_element(n, 1.0)).normalize();
            let unpinned = e.dot(&(&self.u * &e));
            let part = own(&self.u) * &e / unpinned.sqrt();
            b += &part;
            if a < pinned {
                let t = (part - &e * unpinned.sqrt()) / (1.0 - unpinned).sqrt();
                let r = &e * (1.0 - unpinned).sqrt() - &t * unpinned.sqrt();
                rest += &t * t.transpose() - &r * r.transpose();
                let y = DMatrix::identity(n, n) * LAMBDA - own(&z) + &e * e.transpose();
                found.push([unpinned, t.norm_squared(), t.dot(&y.lu().solve(&t).unwrap())]);
                tilts.set_column(a, &t);
            }
        }
        let x = DMatrix::identity(n, n) * LAMBDA - rest + &b * b.transpose() / self.q as f64;
        (found, tilts.transpose() * x.lu().solve(&tilts).unwrap())
    }
}

fn spins() -> impl Strategy<Value = Vec<Spin>> {
    prop::collection::vec((0.1..0.99f64, [0.01..0.2f64, 0.0..0.2f64, 0.0..0.2f64]), 3)
}

fn steps() -> impl Strategy<Value = Steps> {
    let steps = |(q, pinned)| Steps { q, pinned, lambda: Affine::of(LAMBDA) };
    prop::sample::select(vec![(2, 1), (2, 2), (3, 1), (3, 3), (4, 1)]).prop_map(steps)
}

fn blocks(steps: &Steps, spins: &[Spin]) -> Vec<Block> {
    spins.iter().map(|spin| steps.block(spin.1).unwrap()).collect()
}

/// A box of this relative width, with the given point at one of its corners.
fn region(w: f64, spins: &[Spin], width: f64) -> Region {
    Region {
        w: [w, w * (1.0 + width)],
        vacuum: spins.iter().map(|it| [it.0 * (1.0 - width), it.0]).collect(),
        is_cold: false,
    }
}

/// The oracle's own rounding.
const NOISE: f64 = 1e-10;

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_lift_is_enclosed_and_at_a_point_it_is_exact(steps in steps(), spins in spins(), w in 0.3..0.95f64) {
        let spins = &spins[..steps.pinned];
        let (truth, free) = Plain::standard(steps.q, spins).lifted(w).responses(steps.pinned);
        for (width, slack) in [(0.0, 1e-7), (0.002, 0.05)] {
            let region = region(w, spins, width);
            let lifted = steps.message(&region, &blocks(&steps, spins)).lift(&region).unwrap();
            let is_just_over = |bound: f64, truth: f64| (-NOISE..slack).contains(&(bound - truth));
            for (a, &[unpinned, tilt, frozen]) in truth.iter().enumerate() {
                prop_assert!(is_just_over(lifted.vacuum[a][1], unpinned) && is_just_over(unpinned, lifted.vacuum[a][0]));
                prop_assert!(is_just_over(lifted.tilt[a], tilt), "{} {tilt}", lifted.tilt[a]);
prop_assert!(is_just_over(lifted.frozen[a], frozen), "{} {frozen}", lifted.frozen[a]);
                for b in 0..steps.pinned {
                    let found = lifted.free.at(a, b);
                    prop_assert!(is_just_over(found.hi(), free[(a, b)]) && is_just_over(free[(a, b)], found.lo()));
                }
            }
        }
    }

    #[test]
    fn a_merge_is_bounded_closely_over_its_box(steps in steps(), x in spins(), y in spins(), corner in 0..5usize) {
        let (x, y) = (&x[..steps.pinned], &y[..steps.pinned]);
        let (truth, free) = Plain::standard(steps.q, x).merged(&Plain::standard(steps.q, y)).responses(steps.pinned);
        let range = |c: f64, is_top: bool| match corner {
            4 => [c, c],
            _ if is_top => [0.9 * c, c],
            _ => [c, (1.1 * c).min(1.0)],
        };
        for (a, (left, right)) in blocks(&steps, x).iter().zip(&blocks(&steps, y)).enumerate() {
            let found = Steps::merge(LAMBDA, (left, range(x[a].0, corner < 2)), (right, range(y[a].0, corner % 2 == 0)));
            let excess = [found.tilt - truth[a][1], found.frozen - truth[a][2], found.free - free[(a, a)]];
            prop_assert!(excess.iter().all(|&excess| excess > -NOISE), "{excess:?}");
            prop_assert!(corner < 4 || (excess[0] < NOISE && excess[1] < NOISE && excess[2] < 0.03), "{excess:?}");
            prop_assert!((0..a).all(|b| free[(a, b)].abs() < NOISE));
        }
    }

    #[test]
    fn the_root_is_fast_just_above_its_second_eigenvalue(steps in steps(), spins in spins()) {
        let spins = &spins[..steps.pinned];
        let mut eigenvalues = Vec::from(Plain::standard(steps.q, spins).s().symmetric_eigenvalues().data);
        eigenvalues.sort_by(|x, y| y.total_cmp(x));
        let is_fast = |lambda| {
            Steps { lambda: Affine::of(lambda), ..steps }.message(&region(0.5, spins, 0.0), &blocks(&steps, spins)).is_fast()
        };
        prop_assert!(is_fast(eigenvalues[1] + 1e-6) && !is_fast(eigenvalues[1] - 1e-6));
    }

    #[test]
    fn in_the_cold_a_lift_is_enclosed_whatever_its_odds(w in 1e-4..0.03f64, share in 0.01..1.0f64, spins in spins()) {
        let steps = Steps { q: 2, pinned: 1, lambda: Affine::of(LAMBDA) };
        let spins = [(4.0 * w * w * share, spins[0].1)];
        let (truth, free) = Plain::standard(2, &spins).lifted(w).responses(1);
        let region = Region { w: [0.0, w], vacuum: vec![[0.0, 4.0 * w * w]], is_cold: true };
        let lifted = steps.message(&region, &blocks(&steps, &spins)).lift(&region).unwrap();
        prop_assert!(truth[0][0] <= 2.0 * w && truth[0][1] <= lifted.tilt[0] && truth[0][2] <= lifted.frozen[0]);
        prop_assert!(free[(0, 0)] <= lifted.free.at(0, 0).hi());
    }
}
