//! A layer of boxes on the GPU: its pages and its look.

use glam::{DAffine3, Quat, Vec3};
use rayon::prelude::*;

use super::BoxOrder;
use super::edit::{BoxWriter, Edits};
use super::page::{Arranged, Node, Page};
use crate::gpu::{Buffer, Gpu, Result, Uploads};
use crate::render::Tuning;
use crate::render::color_table::GpuColorTable;
use crate::scene::{AttributeInfo, Bounds, Boxes, Centers, Color, PerBox, ResolvedLook};
use crate::shaders::boxes::page::{CLUSTER_SIZE, MASK_WORDS};

/// The work lists are as long as the largest page, so more would cost memory and save little time.
const MAX_PAGE_BOXES: u64 = 1 << 27;
/// Pages are sorted this many at a time, which keeps all cores busy without a sorted copy of the whole layer.
const PAGES_AT_ONCE: usize = 4;
/// The nodes, masks, history and list entry of one cluster, in bytes.
const CLUSTER_BYTES: u64 = size_of::<Node>() as u64 + 2 * 4 * MASK_WORDS as u64 + 2 * 4;

pub(crate) struct BoxLayer {
    pub(super) pages: Vec<Page>,
    pub(super) order: BoxOrder,
    pub(super) look: ResolvedLook,
    pub(super) color_table: Option<GpuColorTable>,
    /// The transform under which the clip box was last applied.
    pub(super) clipped_under: DAffine3,
    /// Records the caller's commands that write the boxes in the next frame.
    pub(super) writer: Option<BoxWriter>,
    /// Whether the CPU knows the boxes' places and sizes only by the caller's word.
    pub(super) gpu_written: bool,
}

impl BoxLayer {
    /// `boxes` must be valid, and `infos` must describe its attributes.
    pub fn new(
        uploads: &mut Uploads,
        tuning: &Tuning,
        boxes: &Boxes,
        infos: &[AttributeInfo],
        order: BoxOrder,
    ) -> Result<Self> {
        let page_boxes = page_boxes(uploads.gpu(), tuning);
        let needed = gpu_bytes(boxes, boxes.len() as u64, page_boxes as u64);
        uploads.gpu().check_room(&format!("a layer of {} boxes", boxes.len()), needed)?;

        // Pages of equal size keep the work lists short.
        let page_boxes = boxes.len().div_ceil(boxes.len().div_ceil(page_boxes).max(1)).max(1);
        let ranges: Vec<_> =
            (0..boxes.len()).step_by(page_boxes).map(|at| at..boxes.len().min(at + page_boxes)).collect();
        let mut pages = Vec::new();
        for ranges in ranges.chunks(PAGES_AT_ONCE) {
            let arrange = |range: &std::ops::Range<usize>| {
                Arranged::new(&boxes.centers, range.clone(), order == BoxOrder::Clustered)
            };
            for arranged in ranges.par_iter().map(arrange).collect::<Vec<_>>() {
                pages.push(Page::new(uploads, boxes, infos, arranged)?);
            }
        }
        let (look, clipped_under) = Default::default();
        Ok(Self { pages, order, look, color_table: None, clipped_under, writer: None, gpu_written: false })
    }

    pub fn count(&self) -> usize {
        self.pages.last().map_or(0, |page| page.first + page.count as usize)
    }

    pub fn bounds(&self) -> Bounds {
        self.pages.iter().map(Page::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    pub fn set_look(&mut self, uploads: &mut Uploads, look: ResolvedLook) -> Result<()> {
        let color_table = look.colors.as_ref().map(|table| GpuColorTable::new(uploads, table)).transpose()?;
        if (&look.tests, look.clip) != (&self.look.tests, self.look.clip) {
            let mask = |page: &Page| match &page.passing {
                _ if look.tests.is_empty() && look.clip.is_none() => Ok(None),
                Some(mask) => Ok(Some(mask.clone())),
                None => Buffer::new(uploads.gpu(), "passing boxes", page.seen_boxes.size(), crate::gpu::Memory::Device)
                    .map(Some),
            };
            let masks = self.pages.iter().map(mask).collect::<Result<Vec<_>>>()?;
            for (page, mask) in self.pages.iter_mut().zip(masks) {
                (page.passing, page.counted_groups, page.has_history) = (mask, None, false);
                page.edits.touch_all();
            }
        }
        (self.look, self.color_table) = (look, color_table);
        Ok(())
    }

    pub fn passing_count(&self) -> Option<u64> {
        let in_page = |page: &Page| match page.passing {
            None => Some(u64::from(page.count)),
            Some(_) => {
                let groups = page.counted_groups.as_ref().filter(|_| page.edits == Edits::default())?.get::<Node>()?;
                Some(groups.iter().map(|group| u64::from(group.count)).sum())
            }
        };
        self.pages.iter().map(in_page).sum()
    }
}

/// The most boxes in a page: as many as fit a binding of the widest stream.
pub(super) fn page_boxes(gpu: &Gpu, tuning: &Tuning) -> usize {
    let most = MAX_PAGE_BOXES.min(gpu.limits().max_storage_bytes / size_of::<Quat>() as u64);
    u64::from(tuning.page_boxes).clamp(1, most / u64::from(CLUSTER_SIZE) * u64::from(CLUSTER_SIZE)) as usize
}

/// The GPU memory for `count` boxes with the streams of `like`, at most.
pub(super) fn gpu_bytes(like: &Boxes, count: u64, page_boxes: u64) -> u64 {
    fn bytes<T>(stream: &PerBox<T>) -> usize {
        if matches!(stream, PerBox::Each(_)) { size_of::<T>() } else { 0 }
    }
    let centers = size_of::<Vec3>() * if matches!(like.centers, Centers::F64(_)) { 2 } else { 1 };
    let words = size_of::<u32>() * (1 + like.attributes.len());
    let per_box =
        centers + words + bytes::<Vec3>(&like.sizes) + bytes::<Quat>(&like.rotations) + bytes::<Color>(&like.colors);
    let lists = 2 * size_of::<u32>() as u64 * count.min(page_boxes);
    count.saturating_mul(per_box as u64).saturating_add(count.div_ceil(CLUSTER_SIZE.into()) * CLUSTER_BYTES + lists)
}
