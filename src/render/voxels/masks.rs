//! A page's second set of masks, which lack all that the filters hide, and its count of what is shown.

use super::memory::BlockKey;
use crate::gpu::{Buffer, Gpu, Memory, Readback, Result};

#[derive(Default)]
pub(super) struct PageFilter {
    /// As large as the tree's buffer. There is none without a filter.
    pub masks: Option<Buffer>,
    /// The blocks whose masks are out of date, or `None` if all are.
    pub touched: Option<Vec<BlockKey>>,
    /// How many voxels are shown: those that the CPU counted, and the GPU's sums of the rest.
    pub count: Option<(u64, Vec<Readback>)>,
    /// One for each of the layer's matters, and whether they are up to date.
    pub guides: Vec<Guide>,
    pub is_guided: bool,
}

/// What lets rays skip the voxels that cannot change their pixel. `voxels/guide.hlsl` describes it.
pub(super) struct Guide {
    pub words: Buffer,
    /// The masks of the opaque voxels that pass the filters, if there may be any.
    pub solids: Option<Buffer>,
}

impl PageFilter {
    /// A buffer for the masks of `tree`, if they are `wanted`.
    pub fn masks_for(&self, gpu: &Gpu, tree: &Buffer, wanted: bool) -> Result<Option<Buffer>> {
        let kept = self.masks.clone().filter(|masks| masks.size() == tree.size());
        wanted
            .then(|| kept.map_or_else(|| Buffer::new(gpu, "shown voxels", tree.size(), Memory::Device), Ok))
            .transpose()
    }

    pub fn use_masks(&mut self, masks: Option<Buffer>) {
        if masks.as_ref().map(Buffer::raw) != self.masks.as_ref().map(Buffer::raw) {
            self.touch_all();
        }
        self.masks = masks;
    }

    pub fn touch(&mut self, blocks: Vec<BlockKey>) {
        self.touched.iter_mut().for_each(|touched| touched.extend(&blocks));
        self.is_guided = false;
        self.forget_count();
    }

    pub fn touch_all(&mut self) {
        self.touched = None;
        self.is_guided = false;
        self.count = None;
    }

    /// The masks of the voxels that stop rays, unless all do.
    pub fn solid_masks(&self) -> Option<&Buffer> {
        self.guides.first().and_then(|guide| guide.solids.as_ref()).or(self.masks.as_ref())
    }

    pub fn forget_count(&mut self) {
        self.count = None;
    }

    pub fn count(&self) -> Option<u64> {
        let (known, reads) = self.count.as_ref()?;
        let sum = |read: &Readback| Some(read.get::<u32>()?.iter().map(|&count| u64::from(count)).sum::<u64>());
        Some(known + reads.iter().map(sum).sum::<Option<u64>>()?)
    }
}
