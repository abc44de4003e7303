//! Keeps a page's second set of masks, and its count of what is shown, up to date with its voxels and its look.

use std::collections::BTreeMap;

use glam::{IVec3, UVec2};

use super::memory::{Block, BlockKey};
use super::page::{Page, PageBinding};
use crate::gpu::{Access, Binding, Buffer, Commands, Gpu, Memory, Readback, Result, Set, Shader, Slice};
use crate::scene::voxels::chunk::CHUNK_SHIFT;
use crate::scene::{Material, ValueTest};
use crate::shaders::shader_struct;
use crate::shaders::voxels::{filter, tree::ROOT};

/// The most nodes whose children one dispatch takes, which keeps their list within any device's binding.
const FAMILIES_PER_DISPATCH: usize = 1 << 20;

shader_struct! {
    struct Siblings {
        corner: IVec3,
        link: u32,
        mask: UVec2,
        _padding: UVec2,
    }
}

shader_struct! {
    struct FilterConstants {
        family_count: u32,

        record_bytes: u32,
        key_offset: u32,
        range_count: u32,
        negate: u32,
    }
}

impl Siblings {
    fn new(mask: u64, link: u32, corner: IVec3) -> Self {
        Self { corner, link, mask: bytemuck::cast(mask), _padding: UVec2::ZERO }
    }
}

#[derive(Default)]
pub(super) struct PageFilter {
    /// As large as the tree's buffer. There is none without a filter.
    pub masks: Option<Buffer>,
    /// The blocks whose masks are out of date, or `None` if all are.
    touched: Option<Vec<BlockKey>>,
    /// How many voxels are shown: those that the CPU counted, and the GPU's sums of the rest.
    count: Option<(u64, Vec<Readback>)>,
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
        self.forget_count();
    }

    pub fn touch_all(&mut self) {
        (self.touched, self.count) = (None, None);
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

/// What filtering a page needs of a frame.
pub(super) struct Filtering<'a> {
    pub frame_set: Set,
    pub binding: &'a PageBinding,
    pub material: &'a Material,
    pub tests: &'a [ValueTest],
    pub blank: &'a Buffer,
}

/// One dispatch of `filter.hlsl`.
struct Job<'a> {
    shader: &'static Shader,
    families: &'a [Siblings],
    masks: Option<&'a Buffer>,
    /// Whether the masks are to be read.
    is_filtered: bool,
    test: Option<&'a ValueTest>,
    counts: Option<&'a Slice>,
}

impl Filtering<'_> {
    pub fn bring_up_to_date(&self, cmd: &mut Commands, page: &mut Page) -> Result<()> {
        if page.filter.count.is_none() {
            cmd.pass("filter voxels", |cmd| {
                self.mask(cmd, page)?;
                page.filter.count = Some(self.count(cmd, page)?);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Works out the masks of the touched blocks, from the chunks up.
    fn mask(&self, cmd: &mut Commands, page: &mut Page) -> Result<()> {
        let Some(masks) = &page.filter.masks else { return Ok(()) };
        let blocks: Vec<&Block> = match page.filter.touched.replace(Vec::new()) {
            Some(keys) if keys.is_empty() => return Ok(()),
            Some(keys) => keys.iter().filter_map(|key| page.layout.blocks.get(key)).collect(),
            None => page.layout.blocks.values().collect(),
        };
        let mut levels = BTreeMap::from([(u32::MAX, vec![Siblings::new(1, ROOT, IVec3::ZERO)])]);
        for block in blocks {
            levels.entry(block.shift).or_default().push(Siblings::new(
                block.subtree.mask,
                block.words.start,
                IVec3::ZERO,
            ));
        }
        for (shift, families) in &mut levels {
            families.sort_unstable_by_key(|family| family.link);
            families.dedup_by_key(|family| family.link);
            for families in families.chunks(FAMILIES_PER_DISPATCH) {
                let job = Job {
                    shader: &filter::CS_NODES,
                    families,
                    masks: Some(masks),
                    is_filtered: true,
                    test: None,
                    counts: None,
                };
                if *shift > CHUNK_SHIFT {
                    self.run(cmd, &job)?;
                    continue;
                }
                for (number, test) in self.tests.iter().enumerate() {
                    self.run(
                        cmd,
                        &Job { shader: &filter::CS_BRICKS, is_filtered: number > 0, test: Some(test), ..job },
                    )?;
                }
            }
        }
        Ok(())
    }

    fn count(&self, cmd: &mut Commands, page: &Page) -> Result<(u64, Vec<Readback>)> {
        let (masks, cells) = (page.filter.masks.as_ref(), self.binding.cells);
        let (mut known, mut families, mut reads) = (0, Vec::new(), Vec::new());
        for (corner, subtree, _) in page.tree.chunks() {
            let bounds = subtree.bounds.moved(corner);
            if masks.is_none() && !self.binding.turned_clip && cells.holds(bounds) {
                known += subtree.count;
            } else if !bounds.intersection(cells).is_empty() {
                families.push(Siblings::new(subtree.mask, page.layout.link(subtree), corner - page.tree.corner));
            }
        }
        for families in families.chunks(FAMILIES_PER_DISPATCH) {
            let sums = families.len().div_ceil(filter::FAMILIES_PER_COUNT as usize);
            let counts = Slice::from(&Buffer::of::<u32>(cmd.gpu(), "shown voxel counts", sums)?);
            cmd.fill(&counts, 0);
            cmd.barrier(Access::TRANSFER, Access::COMPUTE);
            let is_filtered = masks.is_some();
            self.run(
                cmd,
                &Job { shader: &filter::CS_COUNT, families, masks, is_filtered, test: None, counts: Some(&counts) },
            )?;
            reads.push(cmd.read(&counts)?);
        }
        Ok((known, reads))
    }

    fn run(&self, cmd: &mut Commands, job: &Job) -> Result<()> {
        let ranges = job.test.map_or(&[][..], |test| &test.ranges);
        let constants = FilterConstants {
            family_count: job.families.len() as u32,

            record_bytes: self.material.record_bytes() as u32,
            key_offset: job.test.map_or(0, |test| self.material.key_offset(test.attribute) as u32),
            range_count: ranges.len() as u32,
            negate: job.test.is_some_and(|test| test.negate).into(),
        };
        let slices = [
            cmd.transient(job.families)?,
            job.masks.unwrap_or(self.blank).into(),
            job.counts.cloned().unwrap_or(self.blank.into()),
            if ranges.is_empty() { self.blank.into() } else { cmd.transient(ranges)? },
        ];
        let set = cmd.set(&slices.map(Binding::Storage))?;
        let variant = [self.binding.turned_clip && job.counts.is_some(), job.is_filtered].map(u32::from);
        cmd.compute_with(job.shader, &variant, &[self.frame_set, self.binding.set, set])?
            .push(&constants)
            .dispatch_flat(constants.family_count);
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        Ok(())
    }
}
