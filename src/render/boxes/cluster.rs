//! Sorting boxes so that each cluster, and each group of clusters, is compact.
//!
//! Boxes are split at the median of their longest side, again and again. Unlike runs along a space-filling curve, the
//! parts do not overlap, and an outlier costs the others no resolution.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use crate::shaders::boxes::page::{CLUSTER_SIZE, GROUP_CLUSTERS};

const CLUSTER: usize = CLUSTER_SIZE as usize;
const GROUP: usize = CLUSTER * GROUP_CLUSTERS as usize;
/// How many centres are looked at to find the longest side.
const SAMPLES: usize = 64;
/// Parts of more boxes than this are partitioned on all cores.
const PARALLEL_BOXES: usize = 1 << 21;

/// A box's centre and its number in the caller's order.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub center: Vec3,
    pub item: u32,
}

pub(super) fn sort(entries: &mut [Entry]) {
    if entries.len() <= CLUSTER {
        return;
    }
    let unit = if entries.len() > GROUP { GROUP } else { CLUSTER };
    let middle = entries.len().div_ceil(unit) / 2 * unit;
    let axis = longest_axis(entries);
    let unsettled = if entries.len() > PARALLEL_BOXES { narrow_down(entries, axis, middle) } else { 0..entries.len() };
    select(&mut entries[unsettled.clone()], axis, middle - unsettled.start);
    let (low, high) = entries.split_at_mut(middle);
    if unit == GROUP {
        rayon::join(|| sort(low), || sort(high));
    } else {
        sort(low);
        sort(high);
    }
}

/// Where each item is among `entries`.
pub(super) fn slots_by_item(entries: &[Entry]) -> Vec<u32> {
    let slots: Vec<_> = entries.par_iter().map(|_| AtomicU32::new(0)).collect();
    entries.par_iter().enumerate().for_each(|(slot, entry)| slots[entry.item as usize].store(slot as u32, Relaxed));
    slots.into_iter().map(AtomicU32::into_inner).collect()
}

/// `count` of the entries, picked so as not to fall into step with the rows of a grid.
fn sample(entries: &[Entry], count: usize) -> impl Iterator<Item = Vec3> {
    let golden_step = |index: usize| (index as u32).wrapping_mul(0x9e37_79b9) as usize;
    (0..count).map(move |index| entries[(golden_step(index) * entries.len()) >> 32].center)
}

fn longest_axis(entries: &[Entry]) -> usize {
    let widen = |(low, high): (Vec3A, Vec3A), center: Vec3| (low.min(center.into()), high.max(center.into()));
    let (low, high) = sample(entries, SAMPLES).fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), widen);
    (high - low).max_position()
}

/// Puts the `rank` entries that are lowest on `axis` first.
///
/// On a grid the median falls within a sheet of equal coordinates. The next axis decides there, which cuts the sheet
/// cleanly where chance would leave both parts spread over all of it.
fn select(entries: &mut [Entry], axis: usize, rank: usize) {
    fn on<const AXIS: usize>(entries: &mut [Entry], rank: usize) {
        let key = |entry: &Entry| {
            let ordered = |value: f32| value.to_bits() ^ ((value.to_bits() as i32 >> 31) as u32 | 1 << 31);
            u64::from(ordered(entry.center[AXIS])) << 32 | u64::from(ordered(entry.center[(AXIS + 1) % 3]))
        };
        entries.select_nth_unstable_by_key(rank, key);
    }
    if rank < entries.len() {
        [on::<0>, on::<1>, on::<2>][axis](entries, rank);
    }
}

/// Does most of a selection on all cores, and gives the range around `rank` that is still to be settled.
fn narrow_down(entries: &mut [Entry], axis: usize, rank: usize) -> std::ops::Range<usize> {
    const PIVOT_SAMPLES: usize = 1 << 14;
    /// Six standard deviations of a sample's rank.
    const MARGIN: usize = 384;
    let mut values: Vec<f32> = sample(entries, PIVOT_SAMPLES).map(|center| center[axis]).collect();
    values.sort_unstable_by(f32::total_cmp);
    let expected = rank * PIVOT_SAMPLES / entries.len();
    let (low, high) = (values[expected.saturating_sub(MARGIN)], values[(expected + MARGIN).min(PIVOT_SAMPLES - 1)]);
    let start = partition(entries, &|entry| entry.center[axis] < low);
    let end = start + partition(&mut entries[start..], &|entry| entry.center[axis] <= high);
    if (start..=end).contains(&rank) { start..end } else { 0..entries.len() }
}

/// Puts the entries that are `wanted` first, and counts them.
fn partition(entries: &mut [Entry], wanted: &(impl Fn(&Entry) -> bool + Sync)) -> usize {
    if entries.len() <= PARALLEL_BOXES / 2 {
        // Swapping always, and advancing or not, has no branch to mispredict.
        return (0..entries.len()).fold(0, |count, index| {
            entries.swap(count, index);
            count + usize::from(wanted(&entries[count]))
        });
    }
    let (left, right) = entries.split_at_mut(entries.len() / 2);
    let (in_left, in_right) = rayon::join(|| partition(left, wanted), || partition(right, wanted));
    let misplaced = in_right.min(left.len() - in_left);
    let (unwanted, wanted) = (&mut left[in_left..][..misplaced], &mut right[in_right - misplaced..in_right]);
    unwanted.par_chunks_mut(GROUP).zip(wanted.par_chunks_mut(GROUP)).for_each(|(a, b)| a.swap_with_slice(b));
    in_left + in_right
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Bounds, Centers, demo};

    #[test]
    fn clusters_hardly_overlap_and_keep_every_box() {
        // Enough boxes for the partition on all cores.
        for boxes in [demo::cloud(2_300_001), demo::blocks(300_000)] {
            let Centers::F32(centers) = boxes.centers else { unreachable!() };
            let mut entries: Vec<_> = (0..).zip(&centers).map(|(item, &center)| Entry { center, item }).collect();
            sort(&mut entries);
            let volume = |cluster: &[Entry]| {
                cluster.iter().map(|entry| entry.center.as_dvec3()).collect::<Bounds>().size().element_product()
            };
            let total: f64 = entries.chunks(CLUSTER).map(volume).sum();
            assert!(total < 1.05e9, "the clusters of a cube of 1e9 fill {total:e}");
            entries.sort_unstable_by_key(|entry| entry.item);
            assert!(entries.iter().map(|entry| entry.center).eq(centers));
        }
    }
}
