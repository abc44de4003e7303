//! Loops that run on all cores.
//!
//! A rayon iterator compiles the whole scheduler again for each closure, which with hundreds of loops takes minutes.
//! These give rayon one task behind a reference, and keep the loop within a task inlined.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use rayon::prelude::*;

/// So many cheap items make a task.
const RUN: usize = 1 << 12;

/// Calls `work` with each number below `count`.
pub(crate) fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    /// So many parts at least can be stolen, if there are as many numbers.
    const PARTS: usize = 1 << 10;
    (0..count).into_par_iter().with_max_len(1 + count / PARTS).for_each(work);
}

/// What `work` makes of each of some costly jobs, in their order.
pub(crate) fn each<J: Send, T: Send>(jobs: impl IntoIterator<Item = J>, work: impl Fn(J) -> T + Sync) -> Vec<T> {
    each_of(&mut jobs.into_iter(), &work)
}

fn each_of<J: Send, T: Send>(jobs: &mut dyn Iterator<Item = J>, work: &(dyn Fn(J) -> T + Sync)) -> Vec<T> {
    let mut places = Vec::new();
    for job in jobs {
        places.push(Mutex::new((Some(job), None)));
    }
    for_each(places.len(), &|number| {
        let (job, result) = &mut *places[number].lock();
        *result = job.take().map(work);
    });
    let mut results = Vec::with_capacity(places.len());
    for place in places {
        results.extend(place.into_inner().1);
    }
    results
}

/// The same for jobs that can fail. The error is the first job's that did.
pub(crate) fn try_each<J: Send, T: Send, E: Send>(
    jobs: impl IntoIterator<Item = J>,
    work: impl Fn(J) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    each(jobs, work).into_iter().collect()
}

/// What `work` makes of each stretch of `length` numbers below `count`.
pub(crate) fn runs<T: Send>(count: usize, length: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    each_of(&mut stretches(count, length), &work)
}

fn stretches(count: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(length).map(move |first| first..count.min(first + length))
}

/// Calls `work` with each chunk of `length` values, and the number of its first.
pub(crate) fn for_each_chunk<T: Send>(values: &mut [T], length: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    each_of(&mut values.chunks_mut(length).enumerate(), &|(chunk, values)| work(chunk * length, values));
}

/// Calls `change` with each of `values`, and its number.
pub(crate) fn update<T: Send>(values: &mut [T], change: impl Fn(usize, &mut T) + Sync) {
    for_each_chunk(values, RUN, |first, values| {
        for (index, value) in values.iter_mut().enumerate() {
            change(first + index, value);
        }
    });
}

/// The `value` of each number below `count`.
pub(crate) fn collect<T: Send>(count: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut values = crate::pages::with_capacity(count);
    update(&mut values.spare_capacity_mut()[..count], |index, place| _ = place.write(value(index)));
    // SAFETY: `update` has returned, so it has written so many values.
    unsafe { values.set_len(count) };
    values
}

/// What `convert` makes of each of `values`.
pub(crate) fn map<'a, S: Sync, T: Send>(values: &'a [S], convert: impl Fn(&'a S) -> T + Sync) -> Vec<T> {
    collect(values.len(), |index| convert(&values[index]))
}

/// The `values` of all numbers below `count`, one after another. An `Option` filters them.
pub(crate) fn flat_map<I: IntoIterator<Item: Send>>(count: usize, values: impl Fn(usize) -> I + Sync) -> Vec<I::Item> {
    joined(runs(count, RUN, |run| {
        let mut found = Vec::new();
        for index in run {
            values(index).into_iter().for_each(|value| found.push(value));
        }
        found
    }))
}

fn joined<T>(parts: Vec<Vec<T>>) -> Vec<T> {
    let mut all = crate::pages::with_capacity(parts.iter().map(Vec::len).sum());
    for mut part in parts {
        all.append(&mut part);
    }
    all
}

/// The numbers below `count` that pass `test`, rising.
pub(crate) fn filter(count: usize, test: impl Fn(usize) -> bool + Sync) -> Vec<usize> {
    flat_map(count, |index| test(index).then_some(index))
}

/// How many numbers below `count` pass `test`.
pub(crate) fn count(count: usize, test: impl Fn(usize) -> bool + Sync) -> usize {
    reduce(count, 0, |index| usize::from(test(index)), |a, b| a + b)
}

/// The `value`s of all numbers below `count`, merged in their order. Merging with `nothing` must change nothing.
pub(crate) fn reduce<T: Copy + Send + Sync>(
    count: usize,
    nothing: T,
    value: impl Fn(usize) -> T + Sync,
    merge: impl Fn(T, T) -> T + Sync,
) -> T {
    runs(count, RUN, |run| run.fold(nothing, |all, index| merge(all, value(index)))).into_iter().fold(nothing, &merge)
}

/// The first number below `count` that passes `test`.
pub(crate) fn position(count: usize, test: impl Fn(usize) -> bool + Sync) -> Option<usize> {
    first_in_runs(count, &|mut run| run.find(|&index| test(index)))
}

fn first_in_runs(count: usize, find: &(dyn Fn(Range<usize>) -> Option<usize> + Sync)) -> Option<usize> {
    // Most searches that find anything do so at once, and need no other core.
    find(0..count.min(RUN)).or_else(|| {
        let first = AtomicUsize::new(count);
        for_each(count.saturating_sub(1) / RUN, &|run| {
            let start = (run + 1) * RUN;
            if let Some(found) = find(start..first.load(Relaxed).min(start + RUN)) {
                first.fetch_min(found, Relaxed);
            }
        });
        Some(first.into_inner()).filter(|&first| first < count)
    })
}

pub(crate) fn any(count: usize, test: impl Fn(usize) -> bool + Sync) -> bool {
    position(count, test).is_some()
}

pub(crate) fn all(count: usize, test: impl Fn(usize) -> bool + Sync) -> bool {
    !any(count, |index| !test(index))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loops_keep_the_order_at_any_length() {
        for length in [0, 1, RUN - 1, RUN, RUN + 1, 5 * RUN + 7] {
            assert!(collect(length, |index| index).into_iter().eq(0..length));
            assert!(filter(length, |index| index % 3 == 0).into_iter().eq((0..length).step_by(3)));
            assert_eq!(count(length, |index| index % 2 == 0), length.div_ceil(2));
            assert_eq!(position(length, |index| index + 1 == length), length.checked_sub(1));
            assert_eq!(position(length, |index| index >= RUN + 3), Some(RUN + 3).filter(|&first| first < length));
            assert_eq!(
                try_each(0..length, |job| if job < 2 { Ok(()) } else { Err(job) }).err(),
                (length > 2).then_some(2)
            );
        }
    }
}
