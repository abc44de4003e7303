//! A page's boxes on their way to the GPU: sorted, and coded where that saves room.

use std::ops::Range;

use glam::{DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::codes::{CenterCodes, Offsets, SizeCodes};
use super::sort::{Entry, Sorter, spread};
use crate::render::projection::split;
use crate::render::settings::Tuning;
use crate::scene::{Bounds, Boxes, Centers, PerBox};
use crate::shaders::boxes::page::CLUSTER_SIZE;

const CLUSTER: usize = CLUSTER_SIZE as usize;

pub(super) struct Arranged<'a> {
    centers: &'a Centers,
    pub range: Range<usize>,
    pub origin: DVec3,
    pub center_bounds: Bounds,
    /// In the order of their slots. There are none if the boxes stay in the caller's order.
    pub entries: &'a [Entry],
    pub center_codes: Option<CenterCodes>,
    pub size_codes: Option<SizeCodes>,
}

impl<'a> Arranged<'a> {
    /// The boxes of `range`, sorted into clusters if there is a `sorter`, as there must be for gaps.
    pub fn new(boxes: &'a Boxes, range: Range<usize>, sorter: Option<&'a mut Sorter>, tuning: &Tuning) -> Self {
        let centers = &boxes.centers;
        let center_bounds = centers.bounds_of(range.clone());
        // Single-precision centres are exact as they are. So are a grid's, measured from a round number.
        let origin =
            if centers.is_single() { DVec3::ZERO } else { middle_of(centers, range.clone(), center_bounds).round() };
        let mut page =
            Self { centers, range, origin, center_bounds, entries: &[], center_codes: None, size_codes: None };
        let items = page.range.len();
        if let Some(sorter) = sorter.filter(|_| centers.has_gaps() || items > CLUSTER) {
            let first_row = page.range.start;
            let source = |items: Range<usize>, visit: &mut dyn FnMut(&[Entry])| {
                let mut entries = Vec::new();
                centers.visit(first_row + items.start..first_row + items.end, &mut |first, run| {
                    let numbered = ((first - first_row) as u32..).zip(run);
                    entries.clear();
                    entries.extend(numbered.map(|(item, &center)| Entry { center: (center - origin).as_vec3(), item }));
                    visit(&entries);
                });
            };
            page.entries = sorter.sort(items, centers.has_gaps(), &source);
        }
        if page.entries.len() > tuning.plain_page_boxes as usize {
            let bounds = Bounds::new(center_bounds.min - origin, center_bounds.max - origin);
            page.center_codes =
                CenterCodes::new(page.entries, &Offsets { centers, rows: page.range.clone(), origin, bounds });
            if let PerBox::Each(sizes) = &boxes.sizes {
                page.size_codes = SizeCodes::new(&sizes[page.range.clone()]);
            }
        }
        page
    }

    #[inline]
    fn offset(&self, item: usize) -> DVec3 {
        self.centers.get(self.range.start + item) - self.origin
    }

    /// An item's centre from the origin, as a rounded part and the rest.
    #[inline]
    pub fn parts(&self, item: usize) -> [Vec3; 2] {
        split(self.offset(item))
    }

    /// The number of slots. It is zero if all of the boxes are gaps.
    pub fn count(&self) -> usize {
        if self.centers.has_gaps() { self.entries.len() } else { self.range.len() }
    }

    /// The rounded centre in a slot. The last cluster is filled up with copies of the last one.
    #[inline]
    pub fn center(&self, slot: usize) -> Vec3 {
        let slot = slot.min(self.count() - 1);
        self.entries.get(slot).map_or_else(|| self.parts(slot)[0], |entry| entry.center)
    }

    /// Whether any centre loses something in rounding.
    pub fn is_inexact(&self) -> bool {
        let has_residual = |item: usize| self.parts(item)[1].abs().cmpgt(Vec3::ZERO).any();
        !self.centers.is_single() && (0..self.range.len()).into_par_iter().any(has_residual)
    }

    /// How many boxes a ray through the page meets, on average, if none reaches further than `box_reach`.
    pub fn overlap(&self, boxes: &Boxes, box_reach: DVec3) -> f32 {
        const SAMPLES: usize = 256;
        // A convex body's mean shadow follows its surface.
        let surface = |size: DVec3| size.dot(size.yzx());
        let sizes = spread(self.range.len(), SAMPLES).map(|item| boxes.sizes.get(self.range.start + item));
        let mean = sizes.map(|size| surface(size.into())).filter(|area| area.is_finite()).sum::<f64>() / SAMPLES as f64;
        (self.count() as f64 * mean / surface(self.center_bounds.grown(box_reach).size())) as f32
    }

    /// The clusters in which, by the look of a few, many boxes have one centre.
    pub fn crowded(&self) -> Vec<u32> {
        /// So many boxes are looked at. Two that are equal may be chance, so it takes a fourth of them.
        const PROBES: usize = 8;
        let is_crowded = |&cluster: &u32| {
            let first = cluster as usize * CLUSTER;
            let length = CLUSTER.min(self.count() - first);
            let probes: [Vec3; PROBES] = std::array::from_fn(|probe| self.center(first + probe * length / PROBES));
            let repeats = (1..PROBES).filter(|&probe| probes[..probe].contains(&probes[probe])).count();
            length >= PROBES && repeats >= PROBES / 4
        };
        (0..self.count().div_ceil(CLUSTER) as u32).into_par_iter().with_min_len(1 << 10).filter(is_crowded).collect()
    }
}

/// The middle of some centres, which lie in `bounds`. A few strays, such as one at zero among map coordinates, do not
/// count: measured from halfway to them, all others would lose their last bits.
fn middle_of(centers: &Centers, range: Range<usize>, bounds: Bounds) -> DVec3 {
    const SAMPLES: usize = 255;
    let sample = range.clone().step_by((range.len() / SAMPLES) | 1).map(|item| centers.get(item));
    let sample: Vec<DVec3> = sample.filter(|center| center.is_finite()).collect();
    let quartiles = |axis: usize| {
        let mut values: Vec<f64> = sample.iter().map(|center| center[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        [1, 2, 3].map(|quarter| values.get(values.len() * quarter / 4).copied().unwrap_or(bounds.center()[axis]))
    };
    let by_axis = [0, 1, 2].map(quartiles);
    let [low, median, high] = [0, 1, 2].map(|quarter| DVec3::from_array(by_axis.map(|axis| axis[quarter])));
    if median.distance(bounds.center()) > 16.0 * low.distance(high) { median } else { bounds.center() }
}
