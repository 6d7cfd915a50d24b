//! Affine arithmetic (Comba and Stolfi, 1993), with its own rounding errors.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// No result here takes more than a few dozen roundings, each of a relative 2⁻⁵³. This covers 256.
pub const ROUNDING: f64 = 1.0 / (1u64 << 45) as f64;
/// Covers products that underflow.
const UNDERFLOW: f64 = 1e-60;
/// The coordinates of a box: one for the temperature, and one for each pinned spin.
const COORDINATES: usize = 1 + super::grid::SPINS;

/// A function on the box [−1, 1]ⁿ, which at each x lies within `error` of `centre + Σ slopes[i]·x[i]`.
///
/// Unlike an interval, it knows that x − x is 0, so its error falls with the square of the box's width.
/// What cannot be enclosed becomes NaN, which fails every comparison.
#[derive(Clone, Copy, Debug)]
pub struct Affine {
    centre: f64,
    slopes: [f64; COORDINATES],
    error: f64,
}

impl Affine {
    /// A constant.
    pub const fn of(value: f64) -> Self {
        Self { centre: value, slopes: [0.0; COORDINATES], error: 0.0 }
    }

    /// Anything from `lo` to `hi`.
    pub fn between(lo: f64, hi: f64) -> Self {
        Self { error: (hi - lo).abs() / 2.0, ..Self::of((lo + hi) / 2.0) }.rounded(lo.abs() + hi.abs())
    }

    /// A coordinate of the box, which runs from `lo` to `hi`.
    pub fn coordinate(index: usize, lo: f64, hi: f64) -> Self {
        let Self { centre, error, .. } = Self::between(lo, hi);
        Self { slopes: from_fn(|i| if i == index { error } else { 0.0 }), ..Self::of(centre) }
    }

    /// A lower bound on the box.
    pub fn lo(self) -> f64 {
        -(-self).hi()
    }

    /// An upper bound on the box.
    pub fn hi(self) -> f64 {
        self.centre + self.rounded(self.size()).radius()
    }

    /// The root, wherever the function is not negative.
    pub fn sqrt(self) -> Self {
        // For any k > 0, √x = (x/k + k)/2 − (√x − k)²/2k, and |√x − k| ≤ |x − k²|/k.
        let k = Self::of(self.centre.max(self.radius()).max(UNDERFLOW).sqrt());
        let inverse = k.recip();
        let off = Self::of((self - k * k).size()) * inverse;
        (self * inverse + k - Self::between(0.0, (off * off * inverse).hi())) * Self::of(0.5)
    }

    /// The reciprocal of a positive function.
    fn recip(self) -> Self {
        // For any k, 1/x = k + k(1 − kx) + (1 − kx)²/x.
        let k = Self::of(1.0 / self.centre);
        let off = Self::of(1.0) - k * self;
        let rest = if self.lo() > 0.0 { off.size() * off.size() / self.lo() } else { f64::NAN };
        k + k * off + Self::between(0.0, rest)
    }

    fn spread(self) -> f64 {
        self.slopes.iter().map(|slope| slope.abs()).sum()
    }

    fn radius(self) -> f64 {
        self.spread() + self.error
    }

    fn size(self) -> f64 {
        self.centre.abs() + self.radius()
    }

    /// Adds the rounding errors of arithmetic on numbers of this size.
    fn rounded(self, size: f64) -> Self {
        Self { error: self.error + (ROUNDING * size + UNDERFLOW), ..self }
    }
}

impl Add for Affine {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let slopes = from_fn(|i| self.slopes[i] + other.slopes[i]);
        Self { centre: self.centre + other.centre, slopes, error: self.error + other.error }
            .rounded(self.size() + other.size())
    }
}

impl Mul for Affine {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (x, y) = (self.centre, other.centre);
        let slopes = from_fn(|i| x * other.slopes[i] + y * self.slopes[i]);
        let error = x.abs() * other.error + y.abs() * self.error + self.radius() * other.radius();
        Self { centre: x * y, slopes, error }.rounded(self.size() * other.size())
    }
}

impl Neg for Affine {
    type Output = Self;

    fn neg(self) -> Self {
        Self { centre: -self.centre, slopes: self.slopes.map(f64::neg), ..self }
    }
}

impl Sub for Affine {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Div for Affine {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.mul(other.recip())
    }
}

/// A symmetric matrix of such functions, as the rows of its lower triangle.
#[derive(Clone, Debug)]
pub struct Form(Vec<Vec<Affine>>);

impl Form {
    /// The matrix with these entries. Only those with j ≤ i are read.
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> Affine) -> Self {
        Self((0..size).map(|i| (0..=i).map(|j| entry(i, j)).collect()).collect())
    }

    /// One entry.
    pub fn at(&self, i: usize, j: usize) -> Affine {
        self.0[i.max(j)][i.min(j)]
    }

    /// The matrix of xᵀM⁻¹y for x and y in `vectors`, if this matrix M is positive definite on the whole box.
    pub fn inverse_on(&self, vectors: &[Vec<Affine>]) -> Option<Self> {
        // Gaussian elimination of M, bordered by the vectors. M is positive definite if every pivot is positive.
        let (size, mut rows) = (self.0.len(), self.0.clone());
        for vector in vectors {
            let mut row = vector.clone();
            row.resize(rows.len() + 1, Affine::of(0.0));
            rows.push(row);
        }
        for k in 0..size {
            let inverse = (rows[k][k].lo() > 0.0).then(|| rows[k][k].recip())?;
            let column = Vec::from_iter(rows[k + 1..].iter().map(|row| row[k]));
            for row in &mut rows[k + 1..] {
                let factor = row[k] * inverse;
                for (entry, &other) in row[k + 1..].iter_mut().zip(&column) {
                    *entry = *entry - factor * other;
                }
            }
        }
        Some(Self::new(vectors.len(), |i, j| -rows[size + i][size + j]))
    }

    /// Whether it is positive definite on the whole box.
    pub fn is_positive(&self) -> bool {
        self.inverse_on(&[]).is_some()
    }
}
