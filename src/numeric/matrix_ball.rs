//! Matrices of doubles that carry a bound on their own error.

use std::ops::{Add, Mul, Range, Sub};

use nalgebra::DMatrix;

use super::cholesky::{Cholesky, roundings};
use super::{Interval, Symmetric, Wide};

/// Entries below this count as error, which keeps slow subnormals out of the sums.
const NEGLIGIBLE: f64 = 1e-60;
/// Covers every entry that is dropped as negligible or underflows, in a matrix that fits in memory.
const DROPPED: f64 = 1e-50;

/// The matrices within `radius` of `centre` in the Frobenius norm, which bounds the spectral norm.
/// A NaN anywhere ends up in the radius, and then nothing can be proved of the ball.
#[derive(Clone, Debug)]
pub(crate) struct MatrixBall {
    centre: DMatrix<f64>,
    /// The norm of the centre, as rounded.
    norm: f64,
    radius: f64,
}

impl MatrixBall {
    /// `centre` has had one rounding an entry, on top of an error of `radius`. The factor makes up for the
    /// rounding in the norms and in the formula for that radius.
    fn rounded(mut centre: DMatrix<f64>, radius: f64) -> Self {
        centre.apply(|entry| *entry = if entry.abs() < NEGLIGIBLE { 0.0 } else { *entry });
        let norm = centre.norm();
        Self { centre, norm, radius: 1.0001 * (radius + roundings(1) * norm) + DROPPED }
    }

    /// The matrix with these entries, given column by column.
    pub fn enclosing(rows: usize, entries: &[Interval]) -> Self {
        let centre: Vec<_> = entries.iter().map(|entry| entry.midpoint().to_f64()).collect();
        let error = |(&entry, &centre): (&Interval, &f64)| {
            (entry - Interval::from(centre)).magnitude().to_f64().powi(2)
        };
        let radius = entries.iter().zip(&centre).map(error).sum::<f64>().sqrt();
        Self::rounded(DMatrix::from_vec(rows, entries.len() / rows, centre), radius)
    }

    pub fn identity(n: usize) -> Self {
        DMatrix::identity(n, n).into()
    }

    /// The matrix with each block at its place, a row and a column, and 0 elsewhere. Blocks must not overlap.
    pub fn assembled(shape: [usize; 2], blocks: impl IntoIterator<Item = ([usize; 2], Self)>) -> Self {
        let (mut centre, mut squares) = (DMatrix::zeros(shape[0], shape[1]), 0.0);
        for (place, block) in blocks {
            centre.view_mut(place.into(), block.centre.shape()).copy_from(&block.centre);
            squares += block.radius.powi(2);
        }
        Self::rounded(centre, squares.sqrt())
    }

    pub fn block_diagonal(blocks: impl IntoIterator<Item = Self>) -> Self {
        let mut end = [0, 0];
        let place = |block: Self| {
            let next = [end[0] + block.centre.nrows(), end[1] + block.centre.ncols()];
            (std::mem::replace(&mut end, next), block)
        };
        let blocks: Vec<_> = blocks.into_iter().map(place).collect();
        Self::assembled(end, blocks)
    }

    pub fn centre(&self) -> &DMatrix<f64> {
        &self.centre
    }

    pub fn radius(&self) -> f64 {
        self.radius
    }

    pub fn block(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        Self::rounded(self.centre.view_range(rows, columns).into(), self.radius)
    }

    pub fn transposed(&self) -> Self {
        Self { centre: self.centre.transpose(), ..*self }
    }

    /// The error that the radii of two factors give to a product.
    fn product_radius(&self, other: &Self) -> f64 {
        self.norm * other.radius + self.radius * (other.norm + other.radius)
    }

    pub fn scaled(&self, factor: Interval) -> Self {
        let factor = Self::enclosing(1, &[factor]);
        Self::rounded(&self.centre * factor.centre[0], self.product_radius(&factor))
    }

    /// The matrix with some `rows`, and then some `columns`, multiplied by a `factor` between 0 and 1.
    pub fn damped(&self, rows: Range<usize>, columns: Range<usize>, factor: Interval) -> Self {
        let (factor, mut centre) = (Self::enclosing(1, &[factor]), self.centre.clone());
        centre.rows_range_mut(rows).scale_mut(factor.centre[0]);
        centre.columns_range_mut(columns).scale_mut(factor.centre[0]);
        Self::rounded(
            centre,
            self.radius + (factor.radius * (2.0 + factor.radius) + roundings(2)) * self.norm,
        )
    }

    pub fn kronecker(&self, other: &Self) -> Self {
        Self::rounded(self.centre.kronecker(&other.centre), self.product_radius(other))
    }

    /// AAᵀ.
    pub fn gram(&self) -> Self {
        self * &self.transposed()
    }

    /// ABAᵀ.
    pub fn around(&self, inner: &Self) -> Self {
        &(self * inner) * &self.transposed()
    }

    /// The matrix divided by a bound on its spectral norm, which is close to 1 if its columns are about orthonormal.
    pub fn contracted(&self) -> Self {
        // ‖A‖² ≤ 1 + ‖AᵀA − I‖, and a number above 1 is above its square root.
        let excess = &self.transposed().gram() - &Self::identity(self.centre.ncols());
        let bound = Interval::from(1.0) + Interval::from(1.0001 * (excess.norm + excess.radius));
        self.scaled(Interval::from(1.0) / Interval::from(bound.upper()))
    }

    /// How far a symmetric matrix in the ball can be from the centre's lower triangle, mirrored.
    fn symmetric_radius(&self) -> f64 {
        1.5 * self.radius
    }

    /// Whether every symmetric matrix in the ball is sure to be positive definite.
    pub fn is_positive(&self) -> bool {
        let (n, mut lowered) = (self.centre.nrows(), self.centre.clone());
        // Room for the factorisation's error, which is checked once it is known.
        let room = 2.0 * roundings(n + 2) * self.centre.diagonal().abs().sum() + DROPPED;
        let shift = 1.0001 * (self.symmetric_radius() + room);
        (0..n).for_each(|i| lowered[(i, i)] -= shift);
        let lost = roundings(1) * lowered.diagonal().abs().sum();
        Cholesky::new(lowered).is_some_and(|factor| factor.error() + lost < room)
    }

    /// Encloses the largest eigenvalue of every symmetric matrix in the ball.
    pub fn top_eigenvalue(&self) -> Interval {
        let centre = Symmetric::new(self.centre.nrows(), Wide::ONE, |i, j| self.centre[(i, j)].into());
        centre.top().value + Interval::around(Wide::ZERO, self.symmetric_radius().into())
    }
}

impl From<DMatrix<f64>> for MatrixBall {
    fn from(matrix: DMatrix<f64>) -> Self {
        Self::rounded(matrix, 0.0)
    }
}

impl Add for &MatrixBall {
    type Output = MatrixBall;
    fn add(self, other: Self) -> MatrixBall {
        MatrixBall::rounded(&self.centre + &other.centre, self.radius + other.radius)
    }
}

impl Sub for &MatrixBall {
    type Output = MatrixBall;
    fn sub(self, other: Self) -> MatrixBall {
        MatrixBall::rounded(&self.centre - &other.centre, self.radius + other.radius)
    }
}

impl Mul for &MatrixBall {
    type Output = MatrixBall;
    /// An entry of a product is off by at most γₙ times that of |A||B|, in whatever order it is summed.
    fn mul(self, other: Self) -> MatrixBall {
        let summing = roundings(self.centre.ncols()) * self.norm * other.norm;
        MatrixBall::rounded(&self.centre * &other.centre, self.product_radius(other) + summing)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::numeric::{Rational, Weight, ratio, sum};

    type Exact = DMatrix<Rational>;

    fn product(a: &Exact, b: &Exact) -> Exact {
        Exact::from_fn(a.nrows(), b.ncols(), |i, j| sum((0..a.ncols()).map(|k| &a[(i, k)] * &b[(k, j)])))
    }

    fn holds(ball: &MatrixBall, exact: &Exact) -> bool {
        let rational = |x: f64| Wide::from(x).to_rational();
        let squares =
            ball.centre.iter().zip(exact).map(|(&centre, exact)| (exact - rational(centre)).power(2));
        sum(squares) <= rational(ball.radius).power(2)
    }

    /// A matrix, and a ball that holds it: exactly, within a rounding, or at the edge of a wide one.
    fn enclosed() -> impl Strategy<Value = (Exact, MatrixBall)> {
        let kind = prop_oneof![Just((1u64 << 40, 0.0)), Just((3u64.pow(25), 0.0)), Just((1 << 40, 1e-3))];
        (prop::collection::vec(-1i64 << 42..1 << 42, 16), kind).prop_map(|(entries, (denominator, width))| {
            let exact =
                Exact::from_iterator(4, 4, entries.into_iter().map(|entry| ratio(entry, denominator)));
            let widened =
                |entry| Interval::from(entry).hull(Interval::from(entry) * Interval::from(1.0 + width));
            let ball = MatrixBall::enclosing(4, &exact.iter().map(widened).collect::<Vec<_>>());
            (exact, ball)
        })
    }

    proptest! {
        #[test]
        fn every_operation_holds_the_exact_result((a, x) in enclosed(), (b, y) in enclosed()) {
            let (third, wide) = (ratio(1, 3), Interval::from(&ratio(1, 3)).hull(0.334.into()));
            prop_assert!(holds(&x, &a) && holds(&x.block(1..3, 0..3), &a.view_range(1..3, 0..3).into()));
            prop_assert!(holds(&(&x + &y), &a.zip_map(&b, |a, b| a + b)));
            prop_assert!(holds(&(&x - &y), &a.zip_map(&b, |a, b| a - b)));
            prop_assert!(holds(&(&x * &y), &product(&a, &b)));
            prop_assert!(holds(&x.scaled(wide), &a.map(|a| a * &third)));
            let damped = a.map_with_location(|i, j, a| a * third.power(usize::from(i < 3) + usize::from(j > 0)));
            prop_assert!(holds(&x.damped(0..3, 1..4, wide), &damped));
            let kronecker = Exact::from_fn(16, 16, |i, j| &a[(i / 4, j / 4)] * &b[(i % 4, j % 4)]);
            prop_assert!(holds(&x.kronecker(&y), &kronecker));
            let block = |i: usize, j: usize| [&a, &b][i / 4][(i % 4, j % 4)].clone() * Rational::from(u8::from(i / 4 == j / 4));
            prop_assert!(holds(&MatrixBall::block_diagonal([x.clone(), y]), &Exact::from_fn(8, 8, block)));
            prop_assert!(x.contracted().centre.singular_values().max() <= 1.0);
        }

        #[test]
        fn a_singular_matrix_is_never_positive(entries in prop::collection::vec(-1000..1000i32, 30 * 29)) {
            // Whole numbers, so that the matrix is exact and only the factorisation rounds.
            let factor = DMatrix::from_iterator(30, 29, entries.into_iter().map(f64::from));
            let singular = MatrixBall { radius: 0.0, ..(&factor * factor.transpose()).into() };
            prop_assert!(!singular.is_positive());
            prop_assert!((&singular + &MatrixBall::identity(30).scaled(1e-3.into())).is_positive());
        }
    }

    #[test]
    fn a_long_sum_is_held_when_its_terms_cancel() {
        let row = MatrixBall { radius: 0.0, ..DMatrix::from_row_slice(1, 3, &[1.0, 1e-17, -1.0]).into() };
        let ones = MatrixBall { radius: 0.0, ..DMatrix::repeat(3, 1, 1.0).into() };
        assert!(holds(&(&row * &ones), &Exact::repeat(1, 1, Wide::from(1e-17).to_rational())));
    }

    #[test]
    fn what_the_radius_or_a_nan_could_hide_is_not_ruled_out() {
        let unsure = MatrixBall::enclosing(1, &[Interval::new((-0.1).into(), 1.0.into())]);
        assert!(!unsure.is_positive() && unsure.top_eigenvalue().contains(&ratio(1, 1)));
        let broken = MatrixBall::from(DMatrix::from_row_slice(2, 2, &[1.0, f64::NAN, 0.0, 1.0]));
        assert!(!broken.is_positive() && !broken.top_eigenvalue().is_finite());
    }
}
