//! Passes over long vectors. Their sums follow a fixed order, so no result depends on the number of threads or on
//! the width of the registers.

use pulp::Arch;

use crate::parallel;

/// Entries that are worth a task of their own.
pub(crate) const GRAIN: usize = 1 << 14;
/// Rows of a dense matrix that are worth a task of their own.
pub(crate) const ROWS_A_TASK: usize = 64;
/// Sums that run side by side, so that the compiler can put them in one register.
const LANES: usize = 8;
/// Entries of a stretch: 4 KiB, so that those of several vectors share the first cache.
const CACHED: usize = 512;

/// Runs `work` with the widest registers of this machine. Only what is inlined into it gains, so mark it
/// `#[inline(always)]`. The bound matters: a closure that may be called twice is called through a shim that is not.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(work)
}

/// The inner product, on one core.
pub(crate) fn dot(x: &[f64], y: &[f64]) -> f64 {
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    let sums = vectorised(
        #[inline(always)]
        || x.iter().zip(y).fold([0.0; LANES], |sums, (x, y)| std::array::from_fn(|i| sums[i] + x[i] * y[i])),
    );
    x_rest.iter().zip(y_rest).map(|(x, y)| x * y).chain(sums).sum()
}

/// Applies a square matrix that is listed row by row.
pub(crate) fn multiply(entries: &[f64], x: &[f64], image: &mut [f64]) {
    parallel::for_each_mut(image, ROWS_A_TASK, |i, image| {
        *image = dot(&entries[i * x.len()..][..x.len()], x)
    });
}

/// Cuts `entries` into stretches that stay in the first cache, and hands each to `visit` with the index of its start,
/// counted from `first`. What `visit` returns is added up pairwise, which keeps the sums accurate.
pub(crate) fn stretches<const N: usize>(
    entries: &mut [f64],
    first: usize,
    visit: &(impl Fn(usize, &mut [f64]) -> [f64; N] + Sync),
) -> [f64; N] {
    let len = entries.len();
    if len <= CACHED {
        return visit(first, entries);
    }
    let half = (len / 2).next_multiple_of(LANES);
    let (low, high) = entries.split_at_mut(half);
    let (mut low, mut high) = (|| stretches(low, first, visit), || stretches(high, first + half, visit));
    let (low, high) = if len > GRAIN { parallel::join(low, high) } else { (low(), high()) };
    std::array::from_fn(|k| low[k] + high[k])
}

/// Likewise an entry at a time.
pub(crate) fn sweep<const N: usize>(
    entries: &mut [f64],
    first: usize,
    visit: &(impl Fn(usize, &mut f64) -> [f64; N] + Sync),
) -> [f64; N] {
    let add = |a: [f64; N], b: [f64; N]| std::array::from_fn(|k| a[k] + b[k]);
    stretches(entries, first, &|first, entries| {
        entries.iter_mut().zip(first..).map(|(entry, i)| visit(i, entry)).fold([0.0; N], add)
    })
}
