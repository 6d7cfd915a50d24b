//! Kronecker products, one factor at a time.
//!
//! A *rotation* applies a matrix along the slowest axis of an array and makes that axis the fastest. After
//! one rotation for each factor the axes are back in order, and nothing has been transposed on its own.

use std::ops::Range;

use nalgebra::DMatrix;
use pulp::{Arch, Simd, WithSimd};

use crate::parallel;

/// Doubles in a cache line, and in the widest register.
const LINE: usize = 8;
/// Entries that stay in cache between two factors.
const CACHED: usize = 1 << 14;

/// Vectors as the columns of a matrix: entry i of vector c is `entries[i * stride + c]`.
#[derive(Clone, Copy)]
pub(super) struct ColumnVectors<'a> {
    pub entries: &'a [f64],
    pub stride: usize,
    pub count: usize,
}

impl<'a> ColumnVectors<'a> {
    pub fn new(entries: &'a [f64], count: usize) -> Self {
        Self { entries, stride: count, count }
    }

    /// The entries from `row` down.
    pub fn below(self, row: usize) -> Self {
        Self { entries: &self.entries[row * self.stride..], ..self }
    }

    /// At most `count` of the vectors, from `first` on.
    fn strip(self, first: usize, count: usize) -> Self {
        Self { entries: &self.entries[first..], count: count.min(self.count - first), ..self }
    }
}

/// Where their images go: entry i of image c, times `weight`, is added to `entries[c * stride + i]`, or
/// replaces it.
pub(super) struct Images<'a> {
    pub entries: &'a mut [f64],
    pub stride: usize,
    pub weight: f64,
    pub add: bool,
}

impl<'a> Images<'a> {
    pub fn new(entries: &'a mut [f64], stride: usize) -> Self {
        Self { entries, stride, weight: 1.0, add: false }
    }

    /// The part from entry `i` of image `c` on.
    pub fn from(&mut self, c: usize, i: usize) -> Images<'_> {
        Images { entries: &mut self.entries[c * self.stride + i..], ..*self }
    }

    /// Delivers the first `len` entries of image `c`.
    pub fn put(&mut self, c: usize, len: usize, image: impl Fn(usize) -> f64) {
        for (i, entry) in self.entries[c * self.stride..][..len].iter_mut().enumerate() {
            *entry = self.weight * image(i) + if self.add { *entry } else { 0.0 };
        }
    }
}

/// A buffer that starts on a cache line.
#[derive(Debug, Default)]
struct Aligned(Vec<f64>);

impl Aligned {
    fn zeros(len: usize) -> Self {
        Self(vec![0.0; len + LINE])
    }

    fn range(&self, len: usize) -> Range<usize> {
        let start = self.0.as_ptr().addr().wrapping_neg() / size_of::<f64>() % LINE;
        start..start + len
    }
}

/// Buffers that nested calls borrow and hand back, so that the hot loops never allocate.
#[derive(Debug, Default)]
pub(super) struct BufferPool(Vec<Aligned>);

impl BufferPool {
    /// Lends `work` a buffer of `len` stale entries.
    pub fn lend(&mut self, len: usize, work: impl FnOnce(&mut [f64], &mut Self)) {
        let spare = self.0.pop().filter(|buffer| buffer.0.len() >= len + LINE);
        let mut buffer = spare.unwrap_or_else(|| Aligned::zeros(len));
        let range = buffer.range(len);
        work(&mut buffer.0[range], self);
        self.0.push(buffer);
    }
}

/// A square matrix, known by what it does.
pub(super) trait Rotation: Sync {
    fn states(&self) -> usize;

    fn rotate(&self, x: ColumnVectors, y: Images, pool: &mut BufferPool);
}

/// Writes a rotation out.
pub(super) fn matrix_of(rotation: &impl Rotation) -> DMatrix<f64> {
    let n = rotation.states();
    let (identity, mut matrix) = (DMatrix::identity(n, n), DMatrix::zeros(n, n));
    rotation.rotate(
        ColumnVectors::new(identity.as_slice(), n),
        Images::new(matrix.as_mut_slice(), n),
        &mut BufferPool::default(),
    );
    matrix
}

/// The number of vectors of this length to take at a time.
fn strip_width(states: usize) -> usize {
    (CACHED / states).next_multiple_of(LINE).max(2 * LINE)
}

/// Rotates by the Kronecker product of `factors`, depth first, on one core.
pub(super) fn kronecker(
    mut factors: impl Iterator<Item: Rotation> + Clone,
    x: ColumnVectors,
    mut y: Images,
    pool: &mut BufferPool,
) {
    let Some(first) = factors.next() else {
        return (0..x.count).for_each(|c| y.put(c, 1, |_| x.entries[c]));
    };
    let (n, rest) = (first.states(), factors.clone().map(|factor| factor.states()).product::<usize>());
    if rest == 1 {
        return first.rotate(x, y, pool);
    }
    let width = strip_width(n * rest);
    for start in (0..x.count).step_by(width) {
        let x = x.strip(start, width);
        pool.lend(rest * x.count * n, |half_done, pool| {
            for (k, rows) in half_done.chunks_exact_mut(x.count * n).enumerate() {
                first.rotate(
                    ColumnVectors { stride: rest * x.stride, ..x.below(k) },
                    Images::new(rows, n),
                    pool,
                );
            }
            for c in 0..x.count {
                let columns = ColumnVectors::new(half_done, x.count * n).strip(c * n, n);
                kronecker(factors.clone(), columns, Images { stride: rest, ..y.from(start + c, 0) }, pool);
            }
        });
    }
}

/// Applies the Kronecker product of `factors` to one long vector, breadth first, on all cores.
pub(super) fn kronecker_in_parallel(
    factors: &[impl Rotation],
    x: &[f64],
    mut y: Images,
    pool: &mut BufferPool,
) {
    match factors {
        [] => y.put(0, 1, |_| x[0]),
        [only] => rotate_in_parallel(only, x, y),
        [first, middle @ .., last] => pool.lend(2 * x.len(), |buffers, _| {
            let (mut rotated, mut spare) = buffers.split_at_mut(x.len());
            rotate_in_parallel(first, x, Images::new(rotated, 0));
            for factor in middle {
                rotate_in_parallel(factor, rotated, Images::new(spare, 0));
                std::mem::swap(&mut rotated, &mut spare);
            }
            rotate_in_parallel(last, rotated, y);
        }),
    }
}

fn rotate_in_parallel(factor: &impl Rotation, x: &[f64], Images { entries, weight, add, .. }: Images) {
    let (n, width) = (factor.states(), strip_width(factor.states()));
    let mut strips = Vec::from_iter(entries[..x.len()].chunks_mut(width * n));
    parallel::for_each_with(&mut strips, 1, |index, entries, pool| {
        let strip = ColumnVectors::new(x, x.len() / n).strip(index * width, width);
        factor.rotate(strip, Images { entries, stride: n, weight, add }, pool);
    });
}

/// A matrix, written out column by column. Each column is padded to whole cache lines.
#[derive(Debug)]
pub(super) struct Dense {
    states: usize,
    entries: Aligned,
}

impl Dense {
    pub fn new(matrix: &DMatrix<f64>) -> Self {
        let (n, padded) = (matrix.nrows(), matrix.nrows().next_multiple_of(LINE));
        let mut entries = Aligned::zeros(n * padded);
        let range = entries.range(n * padded);
        for (place, column) in
            entries.0[range].chunks_exact_mut(padded).zip(matrix.as_slice().chunks_exact(n))
        {
            place[..n].copy_from_slice(column);
        }
        Self { states: n, entries }
    }

    pub fn rotate(&self, x: ColumnVectors, y: Images) {
        let (n, padded) = (self.states, self.states.next_multiple_of(LINE));
        Arch::new().dispatch(Multiply { matrix: &self.entries.0[self.entries.range(n * padded)], n, x, y });
    }
}

impl Rotation for &Dense {
    fn states(&self) -> usize {
        self.states
    }

    fn rotate(&self, x: ColumnVectors, y: Images, _: &mut BufferPool) {
        Dense::rotate(self, x, y);
    }
}

struct Multiply<'a> {
    matrix: &'a [f64],
    n: usize,
    x: ColumnVectors<'a>,
    y: Images<'a>,
}

impl WithSimd for Multiply<'_> {
    type Output = ();

    /// Takes the matrix in bands of a few registers, so that a band stays in the first cache.
    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (registers, mut done) = (self.n.div_ceil(S::F64_LANES), 0);
        while done < registers {
            done += match registers - done {
                1 => self.band::<S, 1>(simd, done),
                4 if S::REGISTER_COUNT >= 32 => self.band::<S, 4>(simd, done),
                2 | 4 => self.band::<S, 2>(simd, done),
                _ => self.band::<S, 3>(simd, done),
            };
        }
    }
}

impl Multiply<'_> {
    /// Computes `WIDE` registers of every image, from register `first` on, and returns `WIDE`.
    #[inline(always)]
    fn band<S: Simd, const WIDE: usize>(&mut self, simd: S, first: usize) -> usize {
        let done = match (S::REGISTER_COUNT, WIDE) {
            (..32, _) => 0,
            (_, 4) => self.blocks::<S, WIDE, 6>(simd, first, 0),
            _ => self.blocks::<S, WIDE, 8>(simd, first, 0),
        };
        let done = self.blocks::<S, WIDE, 4>(simd, first, done);
        let done = self.blocks::<S, WIDE, 2>(simd, first, done);
        self.blocks::<S, WIDE, 1>(simd, first, done);
        WIDE
    }

    /// Takes `IMAGES` images at a time from number `c` on, and returns the first that is left.
    #[inline(always)]
    fn blocks<S: Simd, const WIDE: usize, const IMAGES: usize>(
        &mut self,
        simd: S,
        first: usize,
        mut c: usize,
    ) -> usize {
        let (matrix, registers) =
            (S::as_simd_f64s(self.matrix).0, self.n.next_multiple_of(LINE) / S::F64_LANES);
        let (zero, weight) = (simd.splat_f64s(0.0), simd.splat_f64s(self.y.weight));
        let (n, x, y, y_stride, add) = (self.n, self.x, &mut *self.y.entries, self.y.stride, self.y.add);
        while c + IMAGES <= x.count {
            let mut sums = [[zero; WIDE]; IMAGES];
            for (k, column) in matrix.chunks_exact(registers).enumerate() {
                let (column, at) = (&column[first..first + WIDE], k * x.stride + c);
                let x = &x.entries[at..at + IMAGES];
                for (sums, &x) in sums.iter_mut().zip(x) {
                    for (sum, &entries) in sums.iter_mut().zip(column) {
                        *sum = simd.mul_add_e_f64s(simd.splat_f64s(x), entries, *sum);
                    }
                }
            }
            // Scaling into a second array lets the compiler keep the first in registers.
            let mut images = [[zero; WIDE]; IMAGES];
            for (image, &sum) in images.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                *image = simd.mul_f64s(weight, sum);
            }
            for image in &images {
                deliver(simd, image, &mut y[c * y_stride..][first * S::F64_LANES..n], add);
                c += 1;
            }
        }
        c
    }
}

/// Writes or adds `image` to the start of `y`, which may end inside the last register.
#[inline(always)]
fn deliver<S: Simd, const WIDE: usize>(simd: S, image: &[S::f64s; WIDE], y: &mut [f64], add: bool) {
    let (whole, tail) = S::as_mut_simd_f64s(y);
    let (last, others) = (image[WIDE - 1], &image[..WIDE - 1]);
    for (y, &new) in whole[..WIDE - 1].iter_mut().zip(others) {
        *y = if add { simd.add_f64s(*y, new) } else { new };
    }
    match whole.get_mut(WIDE - 1) {
        Some(y) => *y = if add { simd.add_f64s(*y, last) } else { last },
        None if add => simd.partial_store_f64s(tail, simd.add_f64s(simd.partial_load_f64s(tail), last)),
        None => simd.partial_store_f64s(tail, last),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small whole entries, so that every product is exact.
    fn matrix(rows: usize, columns: usize) -> DMatrix<f64> {
        DMatrix::from_fn(rows, columns, |i, j| ((7 * i + 3 * j * j + i * j) % 11) as f64 - 5.0)
    }

    #[test]
    fn rotations_make_the_kronecker_product() {
        for sizes in [&[][..], &[5], &[32], &[81], &[2, 3], &[42, 17], &[9, 2, 27], &[3, 4, 5, 6]] {
            let matrices: Vec<_> = sizes.iter().map(|&n| matrix(n, n)).collect();
            let product =
                matrices.iter().fold(DMatrix::identity(1, 1), |product, next| product.kronecker(next));
            let dense: Vec<_> = matrices.iter().map(Dense::new).collect();
            let (n, x) = (product.nrows(), matrix(product.nrows(), 47));
            let (rows, pool) = (x.transpose(), &mut BufferPool::default());

            let mut y = x.clone();
            let target = Images { weight: 2.0, add: true, ..Images::new(y.as_mut_slice(), n) };
            kronecker(dense.iter(), ColumnVectors::new(rows.as_slice(), 47), target, pool);
            assert_eq!(y, &x + 2.0 * &product * &x, "{sizes:?}");

            let mut y = vec![f64::NAN; n];
            kronecker_in_parallel(&Vec::from_iter(&dense), &x.as_slice()[..n], Images::new(&mut y, 0), pool);
            assert_eq!(y, (&product * x.column(0)).as_slice(), "{sizes:?}");
        }
    }
}
