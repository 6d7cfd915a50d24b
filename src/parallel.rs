//! Work shared among threads.
//!
//! All of it goes through one function that is not generic, so rayon is compiled once and not for every closure.
//! Results keep the order of their items, and so never depend on the number of threads.

use std::sync::{Mutex, PoisonError};

/// Enough chunks that threads end together even if items differ in cost, and few enough that a chunk costs nothing.
const CHUNKS_A_THREAD: usize = 64;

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

/// Calls `work` on each chunk of `len` items, with the index of its first. The slice is halved again and again, so
/// a chunk costs no lock, and a thread tends to keep the same part in its cache from one call to the next.
pub(crate) fn for_each_chunk<T: Send>(items: &mut [T], len: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    halve(items, 0, len.max(1), &work);
}

/// Calls `work` on each item, with its index. Fewer than `least` items are not worth a thread.
#[inline]
pub(crate) fn for_each_mut<T: Send>(items: &mut [T], least: usize, work: impl Fn(usize, &mut T) + Sync) {
    for_each_with(items, least, |i, item, ()| work(i, item));
}

/// Likewise, with work space that passes from item to item. No result may depend on what is left in it.
#[inline]
pub(crate) fn for_each_with<T: Send, S: Default>(
    items: &mut [T],
    least: usize,
    work: impl Fn(usize, &mut T, &mut S) + Sync,
) {
    let in_turn = |first, items: &mut [T]| {
        let mut scratch = S::default();
        items.iter_mut().zip(first..).for_each(|(item, i)| work(i, item, &mut scratch));
    };
    if items.len() / 2 < least || threads() == 1 {
        in_turn(0, items);
    } else {
        // A power of two, so that even a few chunks share out evenly.
        let chunks = 1 << (items.len() / least.max(1)).clamp(1, CHUNKS_A_THREAD * threads()).ilog2();
        for_each_chunk(items, items.len().div_ceil(chunks), in_turn);
    }
}

/// The result of `work` on each index below `len`. Fewer than `least` are not worth a thread.
pub(crate) fn tabulate<T: Send>(len: usize, least: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut results = Vec::new();
    results.resize_with(len, || None);
    for_each_mut(&mut results, least, |i, result| *result = Some(work(i)));
    results.into_iter().flatten().collect()
}

/// The results of two pieces of work, which may run side by side.
pub(crate) fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    let (mut a, mut b, mut left, mut right) = (Some(a), Some(b), None, None);
    both(&mut || left = a.take().map(|a| a()), &mut || right = b.take().map(|b| b()));
    left.zip(right).expect("both have run")
}

/// The threads that the current job has.
pub(crate) fn threads() -> usize {
    rayon::current_num_threads()
}

#[inline(never)]
fn on_threads(count: usize, work: &(dyn Fn() + Sync)) {
    match count {
        0 | 1 => work(),
        _ => both(&mut || on_threads(count / 2, work), &mut || on_threads(count - count / 2, work)),
    }
}

fn halve<T: Send>(items: &mut [T], first: usize, len: usize, work: &(dyn Fn(usize, &mut [T]) + Sync)) {
    match items.len().div_ceil(len) {
        0 => {}
        1 => work(first, items),
        chunks => {
            let half = chunks / 2 * len;
            let (low, high) = items.split_at_mut(half);
            both(&mut || halve(low, first, len, work), &mut || halve(high, first + half, len, work));
        }
    }
}

#[inline(never)]
fn both(a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
    rayon::join(a, b);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Monitor;

    #[test]
    fn every_item_is_visited_once_at_its_own_index_on_any_threads() {
        let job = || {
            for (len, size) in
                [0, 1, 2, 7, 64, 1000].into_iter().flat_map(|len| [1, 3, 64].map(|size| (len, size)))
            {
                let indices = Vec::from_iter(0..len);
                assert_eq!(map(0..len, |i| i), indices);
                assert_eq!(tabulate(len, size, |i| i), indices);
                let mut visits = vec![0; len];
                for_each_chunk(&mut visits, size, |first, chunk| {
                    assert_eq!((first % size, chunk.len()), (0, size.min(len - first)));
                    chunk.iter_mut().zip(first..).for_each(|(visit, i)| *visit += i);
                });
                assert_eq!(visits, indices);
            }
            Ok(join(|| 1, || "two"))
        };
        for threads in [1, 2, 5] {
            assert_eq!(Monitor::new().threads(threads).run(job), Ok((1, "two")));
        }
    }
}
