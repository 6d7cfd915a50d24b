//! Work shared among threads.
//!
//! All of it goes through one function that is not generic, so rayon is compiled once and not for every closure.
//! Results keep the order of their items, and so never depend on the number of threads.

use std::sync::{Mutex, PoisonError};

/// Calls `work` on each item. An item costs a lock, so it should be worth a microsecond or more.
pub(crate) fn for_each<I: Iterator + Send>(items: I, work: impl Fn(I::Item) + Sync) {
    let workers = items.size_hint().1.unwrap_or(usize::MAX).min(threads());
    let items = Mutex::new(items);
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    on_threads(workers, &|| std::iter::from_fn(next).for_each(&work));
}

/// The result of `work` on each item.
pub(crate) fn map<I: ExactSizeIterator + Send, T: Send>(
    items: I,
    work: impl Fn(I::Item) -> T + Sync,
) -> Vec<T> {
    let mut results = Vec::new();
    results.resize_with(items.len(), || None);
    for_each(results.iter_mut().zip(items), |(result, item)| *result = Some(work(item)));
    results.into_iter().flatten().collect()
}

/// The threads that the current job has.
pub(crate) fn threads() -> usize {
    rayon::current_num_threads()
}

#[inline(never)]
fn on_threads(count: usize, work: &(dyn Fn() + Sync)) {
    match count {
        0 | 1 => work(),
        _ => _ = rayon::join(|| on_threads(count / 2, work), || on_threads(count - count / 2, work)),
    }
}
