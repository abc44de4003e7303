//! A layer of boxes on the GPU, in pages.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::arrange::Arranged;
use super::changes::Edits;
use super::edit::BoxWriter;
use super::gpu_sort::SortRoom;
use super::page::{Node, Page};
use super::sort::Sorter;
use crate::gpu::{Gpu, Result, Uploads};
use crate::render::layers::{Change, Items};
use crate::render::look::GpuLook;
use crate::render::settings::Tuning;
use crate::scene::{AttributeInfo, Bounds, Boxes, Color, PerBox};
use crate::shaders::boxes::clusters::CLUSTER_SIZE;
use crate::shaders::boxes::page::MASK_WORDS;

/// The work lists are as long as the largest page, so more would cost memory and save little time.
const MAX_PAGE_BOXES: u64 = 1 << 27;
/// About what every frame reads of a box: its coarse centre, or its codes.
const HOT_BYTES: u64 = 3;
/// The nodes, masks, history and list entry of one cluster, in bytes.
const CLUSTER_BYTES: u64 = size_of::<Node>() as u64 + 2 * 4 * MASK_WORDS as u64 + 2 * 4;

/// How a layer's boxes lie in GPU memory. Ids and updates are in the caller's order either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BoxOrder {
    /// Sorted into compact clusters, which culls best. For boxes that stay about where they are.
    #[default]
    Clustered,
    /// As given, which costs no sorting. For boxes that all move, or that the GPU writes.
    Caller,
}

pub(crate) struct BoxLayer {
    /// There is none for a stretch of nothing but gaps.
    pub(super) pages: Vec<Page>,
    /// The number of items, gaps included.
    pub(super) len: usize,
    pub order: BoxOrder,
    pub(super) are_lines: bool,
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
        let value_bytes = infos.iter().map(AttributeInfo::stored_bytes).sum();
        let needed = Self::gpu_bytes(uploads.gpu(), tuning, boxes, value_bytes, boxes.len() as u64);
        uploads.gpu().check_room(&format!("a layer of {} boxes", boxes.len()), needed)?;

        // Pages of equal size keep the work lists short.
        let page_boxes = boxes.len().div_ceil(boxes.len().div_ceil(page_boxes).max(1)).max(1);
        let sorts = order == BoxOrder::Clustered;
        let mut sorter = Sorter::default();
        let gpu = &uploads.gpu().clone();
        let is_for_gpu = sorts && !boxes.centers.has_gaps() && page_boxes >= tuning.gpu_sorted_boxes as usize;
        let room = |free_bytes| if is_for_gpu { SortRoom::new(gpu, page_boxes, free_bytes) } else { Ok(None) };
        let range_from = |first: usize| first..boxes.len().min(first + page_boxes);
        let arrange = |first| Arranged::new(tuning, boxes, range_from(first), sorts);
        let look_ahead = |first| (first < boxes.len()).then(|| arrange(first));
        // Taking memory and giving it back is slower than sorting, so all pages use the same if the layer fits beside it.
        let (lasting_room, mut next) = rayon::join(|| room(needed), || look_ahead(0));
        let lasting_room = lasting_room?;
        let mut pages = Vec::new();
        for first in (0..boxes.len()).step_by(page_boxes) {
            let range = range_from(first);
            let later = (boxes.len() - range.end) as u64;
            let clusters = ((boxes.len() - first) as u64).div_ceil(CLUSTER_SIZE.into());
            let later_bytes = later * HOT_BYTES + clusters * CLUSTER_BYTES + list_bytes(page_boxes as u64);
            // What the sort writes for the page takes the place of the second copy.
            let room = lasting_room
                .clone()
                .map_or_else(|| room(later_bytes + 3 * range.len() as u64), |room| Ok(Some(room)))?;
            let mut arranged = next.take().unwrap_or_else(|| arrange(first));
            arranged.sort(uploads, &mut sorter, room, || next = look_ahead(range.end))?;
            if arranged.count() > 0 {
                pages.push(Page::new(uploads, tuning, boxes, infos, arranged, later_bytes)?);
            }
        }
        Ok(Self { pages, len: boxes.len(), order, are_lines: boxes.are_lines, writer: None, gpu_written: false })
    }

    pub(super) fn of_page(page: Page) -> Self {
        let len = page.items().end;
        Self { pages: vec![page], len, order: BoxOrder::Clustered, are_lines: false, writer: None, gpu_written: false }
    }

    /// The GPU memory, at most, for `count` boxes with the streams of `like` and `value_bytes` of attributes each.
    pub fn gpu_bytes(gpu: &Gpu, tuning: &Tuning, like: &Boxes, value_bytes: usize, count: u64) -> u64 {
        fn bytes<T>(stream: &PerBox<T>) -> usize {
            if matches!(stream, PerBox::Each(_)) { size_of::<T>() } else { 0 }
        }
        let centers = size_of::<Vec3>() * if like.centers.is_single() { 1 } else { 2 };
        let streams = bytes::<Vec3>(&like.sizes) + bytes::<Quat>(&like.rotations) + bytes::<Color>(&like.colors);
        let per_box = centers + HOT_BYTES as usize + size_of::<u32>() + streams + value_bytes;
        let lists = list_bytes(count.min(page_boxes(gpu, tuning) as u64));
        count.saturating_mul(per_box as u64).saturating_add(count.div_ceil(CLUSTER_SIZE.into()) * CLUSTER_BYTES + lists)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn pages_mut(&mut self) -> &mut [Page] {
        &mut self.pages
    }

    /// The first of `items` that the layer has, and that is a gap.
    pub fn first_gap(&self, items: Range<usize>) -> Option<usize> {
        if self.pages.iter().map(|page| page.count as usize).sum::<usize>() == self.len {
            return None;
        }
        let page_of = |item: usize| self.pages.iter().find(|page| page.items().contains(&item));
        (items.start..items.end.min(self.len)).find(|&item| page_of(item).is_none_or(|page| page.is_gap(item)))
    }

    /// Has `writer` write the boxes in the next frame. They will lie in `bounds`.
    pub fn hand_to_gpu(&mut self, bounds: Bounds, writer: BoxWriter) {
        self.pages.iter_mut().for_each(|page| page.hand_to_gpu(bounds));
        self.writer = Some(writer);
        self.gpu_written = true;
    }
}

impl Items for BoxLayer {
    fn kind() -> &'static str {
        "boxes"
    }

    fn bounds(&self) -> Bounds {
        self.pages.iter().map(Page::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    fn refilter(&mut self, gpu: &Gpu, look: &GpuLook, change: Change) -> Result<()> {
        let mask = |page: &Page| match &page.passing {
            _ if !look.resolved.hides_any() && page.crowded.is_empty() => Ok(None),
            Some(mask) => Ok(Some(mask.clone())),
            None => page.words_by_cluster(gpu, "passing boxes", MASK_WORDS).map(Some),
        };
        let masks = self.pages.iter().map(mask).collect::<Result<Vec<_>>>()?;
        for (page, mask) in self.pages.iter_mut().zip(masks) {
            page.passing = mask;
            page.counted_groups = None;
            page.epoch += u64::from(change != Change::Transform);
            page.edits.touch_all();
        }
        Ok(())
    }

    /// What was visible would leave all that a moved cut lays open to the late phase, with nothing to hide it.
    fn recut(&mut self) {
        self.pages.iter_mut().for_each(|page| page.epoch += 1);
    }

    fn is_noisy(&self, look: &GpuLook) -> bool {
        self.pages.iter().any(|page| page.veil.recipe_for(&look.resolved, page.shared_color()).is_translucent())
    }

    fn passing_count(&self, look: &GpuLook) -> Option<u64> {
        let in_page = |page: &Page| match look.resolved.hides_any() {
            false => Some(u64::from(page.count)),
            true => {
                let groups = page.counted_groups.as_ref().filter(|_| page.edits == Edits::default())?.get::<Node>()?;
                Some(groups.iter().map(|group| u64::from(group.count)).sum())
            }
        };
        self.pages.iter().map(in_page).sum()
    }
}

/// The two work lists, for a page of so many boxes.
fn list_bytes(boxes: u64) -> u64 {
    2 * size_of::<u32>() as u64 * boxes
}

/// The most boxes in a page: as many as fit a binding of the widest stream.
pub(super) fn page_boxes(gpu: &Gpu, tuning: &Tuning) -> usize {
    let most = MAX_PAGE_BOXES.min(gpu.limits().max_storage_bytes / size_of::<Quat>() as u64);
    u64::from(tuning.page_boxes).clamp(1, most / u64::from(CLUSTER_SIZE) * u64::from(CLUSTER_SIZE)) as usize
}
