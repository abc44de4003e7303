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
    sorts: bool,
    /// The least between two coordinates on each axis, if they have been measured.
    gaps: Option<DVec3>,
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
    /// The boxes of `range`, as they are given. They get codes only if they are to be sorted.
    pub fn new(tuning: &Tuning, boxes: &'a Boxes, range: Range<usize>, sorts: bool) -> Self {
        let items = range.len();
        let offsets = Offsets::new(&boxes.centers, range.clone());
        let sorts = sorts && (boxes.centers.has_gaps() || items > CLUSTER);
        let is_large = sorts && items > tuning.plain_page_boxes as usize;
        let is_coded = is_large && boxes.len() > tuning.uncoded_layer_boxes as usize;
        let gaps = is_large.then(|| offsets.least_gaps());
        let cell = gaps.and_then(|gaps| Grid::cell_of(boxes, gaps));
        let marks = gaps.filter(|_| is_coded || cell.is_some()).and_then(|gaps| Marks::new(&offsets, gaps));
        let grid = marks.as_ref().zip(cell).and_then(|(marks, cell)| Grid::new(marks, cell, items));
        let marks = marks.filter(|_| is_coded);
        let size_codes = match &boxes.sizes {
            PerBox::Each(sizes) if is_coded => SizeCodes::new(&sizes[range]),
            _ => None,
        };
        Self { offsets, slots: Slots::AsGiven, sorts, gaps, is_large, marks, size_codes, grid }
    }

    /// Sorts them into clusters if they are to be, as they must for gaps. If there is `room`, the GPU does it there,
    /// and the cores do other work `meanwhile`.
    pub fn sort(
        &mut self,
        uploads: &mut Uploads,
        sorter: &'a mut Sorter,
        room: Option<SortRoom>,
        meanwhile: impl FnOnce() + Send,
    ) -> Result<()> {
        let offsets = &self.offsets;
        self.slots = match room {
            _ if !self.sorts => Slots::AsGiven,
            None => {
                let source = |items, visit: &mut dyn FnMut(&[Entry])| offsets.entries(items, visit);
                Slots::OnHost(sorter.sort(offsets.rows.len(), offsets.centers.has_gaps(), &source))
            }
            Some(room) => {
                let gaps = self.gaps.unwrap_or_else(|| offsets.least_gaps()).as_vec3();
                Slots::OnGpu(GpuSorted::new(uploads, room, offsets, self.marks.as_ref(), gaps, meanwhile)?.into())
            }
        };
        Ok(())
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
