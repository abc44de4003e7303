//! Sorting boxes so that each cluster, and each group of clusters, is compact.
//!
//! Boxes are cut across their longest side into slabs of equal count, and so is each slab, again and again. Unlike runs
//! along a space-filling curve, the parts do not overlap, and an outlier costs the others no resolution.
//!
//! One cutting is a counting sort into thin bins, and then an exact selection within each bin that a cut falls in.

use std::ops::Range;

use glam::{Vec3, Vec3A};
use parking_lot::Mutex;

use crate::parallel;
use crate::scene::bulk::spread;
use crate::shaders::boxes::clusters::{CLUSTER_SIZE, GROUP_CLUSTERS};

const CLUSTER: usize = CLUSTER_SIZE as usize;
const GROUP: usize = CLUSTER * GROUP_CLUSTERS as usize;
/// How many centres are looked at to find the longest side.
const SAMPLES: usize = 48;
/// More slabs at once would save passes, but follow uneven data less closely.
const MAX_SLABS: usize = 16;
const BINS: usize = 256;
/// The boxes that one core counts and moves at a time.
const TASK_BOXES: usize = 1 << 18;

/// A box's centre and its number in the caller's order.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub center: Vec3,
    pub item: u32,
}

/// Keeps its memory from page to page, since touching new memory costs as much as a pass over it.
#[derive(Default)]
pub(super) struct Sorter {
    entries: Vec<Entry>,
    spares: Spares,
}

/// Calls a function with the entries that have some numbers, a run at a time.
pub(super) type Source<'a> = &'a (dyn Fn(Range<usize>, &mut dyn FnMut(&[Entry])) + Sync);

impl Sorter {
    /// The `count` entries of `source`, in the order of their slots. With `has_gaps`, less those that are not finite.
    pub fn sort(&mut self, count: usize, has_gaps: bool, source: Source) -> &[Entry] {
        if has_gaps || count <= GROUP {
            self.entries.clear();
            source(0..count, &mut |run| self.entries.extend(run.iter().filter(|entry| entry.center.is_finite())));
            self.spares.sort(&mut self.entries);
            return &self.entries;
        }
        if self.entries.len() < count {
            self.entries = crate::pages::zeroed(count);
        }
        let entries = &mut self.entries[..count];
        let cutting = Cutting::new(entries, source);
        self.spares.sort_slabs(entries, 0, &cutting, &cutting.places);
        entries
    }
}

/// Room to move entries out of.
#[derive(Default)]
struct Spares(Mutex<Vec<Vec<Entry>>>);

impl Spares {
    fn sort(&self, entries: &mut [Entry]) {
        if entries.len() <= CLUSTER {
            return;
        }
        // The allocator itself keeps small blocks for the next use.
        let is_large = entries.len() > GROUP;
        let mut spare = if is_large { self.0.lock().pop().unwrap_or_default() } else { Vec::new() };
        spare.clear();
        spare.extend_from_slice(entries);
        let cutting = Cutting::new(entries, &|range, visit| visit(&spare[range]));
        if is_large {
            self.0.lock().push(spare);
        }
        self.sort_slabs(entries, 0, &cutting, &cutting.places);
    }

    /// Makes the cuts at `places` exact, and sorts what lies between. `entries` start at `first` among those that were binned.
    fn sort_slabs(&self, entries: &mut [Entry], first: usize, cutting: &Cutting, places: &[usize]) {
        let (before, [place, after @ ..]) = places.split_at(places.len() / 2) else { return self.sort(entries) };
        let bin = cutting.starts.partition_point(|start| start <= place) - 1;
        let start = cutting.starts[bin].max(first) - first;
        let end = (cutting.starts[bin + 1] - first).min(entries.len());
        select(&mut entries[start..end], cutting.axis, place - first - start);
        let is_shared = entries.len() > GROUP;
        let (low, high) = entries.split_at_mut(place - first);
        let mut sort_low = || self.sort_slabs(low, first, cutting, before);
        let mut sort_high = || self.sort_slabs(high, *place, cutting, after);
        if is_shared {
            rayon::join(sort_low, sort_high);
        } else {
            sort_low();
            sort_high();
        }
    }
}

/// Some entries in bins along one axis, and where they are to be cut.
struct Cutting {
    axis: usize,
    /// Where each bin starts, and the last one ends.
    starts: [usize; BINS + 1],
    places: Vec<usize>,
}

impl Cutting {
    /// Fills `entries` with those that `source` gives, bin by bin.
    fn new(entries: &mut [Entry], source: Source) -> Self {
        let mut low = Vec3A::INFINITY;
        let mut high = Vec3A::NEG_INFINITY;
        for index in spread(entries.len(), SAMPLES) {
            source(index..index + 1, &mut |run| {
                low = low.min(run[0].center.into());
                high = high.max(run[0].center.into());
            });
        }
        let axis = (high - low).max_position();
        let start = low[axis];
        let scale = (BINS - 1) as f32 / (high[axis] - start);
        // The outermost bins take what the sample missed. From 2²³ on a float has no fraction, so its low bits count.
        let bin_of = move |entry: &Entry| {
            let bin = (bytemuck::cast_ref::<Entry, [f32; 4]>(entry)[axis % 4] - start) * scale;
            let bin = if bin > 0.0 { bin } else { 0.0 };
            usize::from((if bin < 255.0 { bin } else { 255.0 } + 8_388_608.0).to_bits() as u8)
        };

        let unit = if entries.len() > GROUP { GROUP } else { CLUSTER };
        let parts = entries.len().div_ceil(unit);
        let slabs = slabs_for(high - low, parts);
        let places = (1..slabs).map(|slab| parts * slab / slabs * unit).collect();
        Self { axis, starts: distribute(entries, source, bin_of), places }
    }
}

/// So many slabs across the longest side that `parts` equal parts of a box of this size can be about cubes.
fn slabs_for(size: Vec3A, parts: usize) -> usize {
    let mut sides = size.as_dvec3().to_array();
    sides.sort_unstable_by(f64::total_cmp);
    let [short, middle, long] = sides;
    let share = long / parts as f64;
    // A box that is thinner than its parts would be is cut along two of its axes only, or one.
    let edge = share.max((share * middle).sqrt()).max((share * middle * short).cbrt());
    ((long / edge).round() as usize).clamp(2, MAX_SLABS.min(parts))
}

/// A counting sort. It gives where each bin starts.
fn distribute(
    entries: &mut [Entry],
    source: Source,
    bin_of: impl Fn(&Entry) -> usize + Copy + Sync,
) -> [usize; BINS + 1] {
    let total = entries.len();
    let of_task = |task: usize| task * TASK_BOXES..total.min((task + 1) * TASK_BOXES);
    let count = |task: usize| {
        // Neighbours often share a bin, and would wait for each other at a single counter.
        let mut counts = [[0_u32; 4]; BINS];
        source(of_task(task), &mut |run| {
            run.iter().enumerate().for_each(|(index, entry)| counts[bin_of(entry)][index % 4] += 1);
        });
        counts.map(|counts| counts.iter().sum::<u32>() as usize)
    };
    let mut starts = [0; BINS + 1];
    if total <= TASK_BOXES {
        let counts = count(0);
        (0..BINS).for_each(|bin| starts[bin + 1] = starts[bin] + counts[bin]);
        let mut next = starts;
        source(of_task(0), &mut |run| scatter(run, entries, &mut next, bin_of));
        return starts;
    }

    let counts = parallel::each(0..total.div_ceil(TASK_BOXES), count);
    // Each task gets a stretch of each bin to itself.
    let mut stretches: Vec<Vec<_>> = counts.iter().map(|_| Vec::with_capacity(BINS)).collect();
    let mut rest = entries;
    for bin in 0..BINS {
        for (stretches, counts) in stretches.iter_mut().zip(&counts) {
            stretches.push(rest.split_off_mut(..counts[bin]).unwrap_or_default().iter_mut());
        }
        starts[bin + 1] = total - rest.len();
    }
    parallel::each(stretches.into_iter().enumerate(), |(task, mut stretches)| {
        source(of_task(task), &mut |run| {
            for entry in run {
                if let Some(place) = stretches[bin_of(entry)].next() {
                    *place = *entry;
                }
            }
        });
    });
    starts
}

fn scatter(run: &[Entry], entries: &mut [Entry], next: &mut [usize; BINS + 1], bin_of: impl Fn(&Entry) -> usize) {
    for entry in run {
        let place = &mut next[bin_of(entry)];
        entries[*place] = *entry;
        *place += 1;
    }
}

/// Puts the `rank` entries that are lowest on `axis` first.
///
/// On a grid a cut falls within a sheet of equal coordinates. The next axis decides there, which cuts the sheet
/// cleanly where chance would leave both parts spread over all of it.
fn select(entries: &mut [Entry], axis: usize, rank: usize) {
    fn on<const AXIS: usize>(entries: &mut [Entry], rank: usize) {
        let key = |entry: &Entry| {
            let ordered = |value: f32| value.to_bits() ^ ((value.to_bits() as i32 >> 31) as u32 | 1 << 31);
            u64::from(ordered(entry.center[AXIS])) << 32 | u64::from(ordered(entry.center[(AXIS + 1) % 3]))
        };
        entries.select_nth_unstable_by_key(rank, key);
    }
    if (1..entries.len()).contains(&rank) {
        [on::<0>, on::<1>, on::<2>][axis](entries, rank);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Bounds, demo};

    #[test]
    fn clusters_hardly_overlap_and_keep_every_box() {
        for boxes in [demo::cloud(500_001), demo::blocks(300_000)] {
            let centers: Vec<_> = boxes.centers.iter().map(|center| center.as_vec3()).collect();
            let unsorted: Vec<_> = (0..).zip(&centers).map(|(item, &center)| Entry { center, item }).collect();
            let mut entries =
                Sorter::default().sort(centers.len(), false, &|range, visit| visit(&unsorted[range])).to_vec();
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
