//! A page's boxes on their way to the GPU: sorted, and coded where that saves room.

use std::ops::Range;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::codes::{Marks, SizeCodes};
use super::gpu_sort::{GpuSorted, SortRoom};
use super::grid::Grid;
use super::offsets::Offsets;
use super::sort::{Entry, Sorter};
use crate::gpu::{Result, Uploads};
use crate::render::settings::Tuning;
use crate::scene::bulk::spread;
use crate::scene::{Boxes, PerBox};
use crate::shaders::boxes::clusters::CLUSTER_SIZE;
use crate::shaders::boxes::sort::PROBES;

const CLUSTER: usize = CLUSTER_SIZE as usize;

/// A measure of the mean shadow of a box of this size. That of any convex body follows its surface.
pub(super) fn shadow(size: DVec3) -> f64 {
    size.dot(size.yzx())
}

pub(super) struct Arranged<'a> {
    pub offsets: Offsets<'a>,
    pub slots: Slots<'a>,
    /// Whether the page is sorted, and large enough to gain from codes and coarse centres.
    pub is_large: bool,
    pub marks: Option<Marks>,
    pub size_codes: Option<SizeCodes>,
    pub grid: Option<Grid>,
}

/// Which box is in which slot.
pub(super) enum Slots<'a> {
    AsGiven,
    OnHost(&'a [Entry]),
    OnGpu(Box<GpuSorted>),
}

impl<'a> Arranged<'a> {
    /// The boxes of `range`, sorted into clusters if there is a `sorter`, as there must be for gaps. If there is `room`,
    /// the GPU sorts them there.
    pub fn new(
        uploads: &mut Uploads,
        tuning: &Tuning,
        boxes: &'a Boxes,
        range: Range<usize>,
        sorter: Option<&'a mut Sorter>,
        room: Option<SortRoom>,
    ) -> Result<Self> {
        let items = range.len();
        let has_gaps = boxes.centers.has_gaps();
        let offsets = Offsets::new(&boxes.centers, range.clone());
        let sorter = sorter.filter(|_| has_gaps || items > CLUSTER);
        let is_large = sorter.is_some() && items > tuning.plain_page_boxes as usize;
        let is_coded = is_large && boxes.len() > tuning.uncoded_layer_boxes as usize;
        let gaps = if is_large || room.is_some() { offsets.least_gaps() } else { DVec3::ZERO };
        let cell = Grid::cell_of(boxes, gaps).filter(|_| is_large);
        let marks = (is_coded || cell.is_some()).then(|| Marks::new(&offsets, gaps)).flatten();
        let grid = marks.as_ref().zip(cell).and_then(|(marks, cell)| Grid::new(marks, cell, items));
        let marks = marks.filter(|_| is_coded);
        let slots = match (sorter, room) {
            (None, _) => Slots::AsGiven,
            (Some(sorter), None) => {
                Slots::OnHost(sorter.sort(items, has_gaps, &|items, visit| offsets.entries(items, visit)))
            }
            (_, Some(room)) => {
                Slots::OnGpu(GpuSorted::new(uploads, room, &offsets, marks.as_ref(), gaps.as_vec3())?.into())
            }
        };
        let size_codes = match &boxes.sizes {
            PerBox::Each(sizes) if is_coded => SizeCodes::new(&sizes[range]),
            _ => None,
        };
        Ok(Self { offsets, slots, is_large, marks, size_codes, grid })
    }

    /// The number of slots. It is zero if all of the boxes are gaps.
    pub fn count(&self) -> usize {
        if let Slots::OnHost(entries) = self.slots { entries.len() } else { self.offsets.rows.len() }
    }

    /// The rounded centre in a slot that the host knows. The last cluster is filled up with copies of the last one.
    pub fn center_by_slot(&self) -> impl Fn(usize) -> Vec3 + Sync {
        let last = self.count() - 1;
        let offsets = &self.offsets;
        let entries = if let Slots::OnHost(entries) = self.slots { entries } else { &[] };
        move |slot| entries.get(slot.min(last)).map_or_else(|| offsets.parts(slot.min(last))[0], |entry| entry.center)
    }

    /// How many boxes a ray through the page meets, on average, if none reaches further than `box_reach`.
    pub fn overlap(&self, boxes: &Boxes, box_reach: DVec3) -> f32 {
        const SAMPLES: usize = 256;
        let Offsets { rows, center_bounds, .. } = &self.offsets;
        let sizes = spread(rows.len(), SAMPLES).map(|item| boxes.sizes.get(rows.start + item));
        let mean = sizes.map(|size| shadow(size.into())).filter(|area| area.is_finite()).sum::<f64>()
            / SAMPLES.min(rows.len()) as f64;
        (self.count() as f64 * mean / shadow(center_bounds.grown(box_reach).size())) as f32
    }

    /// The clusters in which, by the look of a few, many boxes have one centre. Two that are equal may be chance, so it
    /// takes a fourth of them.
    pub fn crowded(&self) -> Vec<u32> {
        const FEW: usize = PROBES as usize;
        if let Slots::OnGpu(sorted) = &self.slots {
            return sorted.crowded.clone();
        }
        let center = self.center_by_slot();
        let is_crowded = |&cluster: &u32| {
            let first = cluster as usize * CLUSTER;
            let length = CLUSTER.min(self.count() - first);
            let probes: [Vec3; FEW] = std::array::from_fn(|probe| center(first + probe * length / FEW));
            let repeats = (1..FEW).filter(|&probe| probes[..probe].contains(&probes[probe])).count();
            length >= FEW && repeats >= FEW / 4
        };
        (0..self.count().div_ceil(CLUSTER) as u32).filter(is_crowded).collect()
    }
}
