//! Keeps a page's second set of masks, and its count of what is shown, up to date with its voxels and its look.

use std::collections::BTreeMap;

use glam::{IVec3, UVec2};

use super::memory::Block;
use super::page::{Page, PageBinding};
use crate::bindings::voxels::FilterBindings;
use crate::gpu::{Access, Buffer, Commands, Readback, Result, Slice};
use crate::render::context::FrameContext;
use crate::render::expression::Entries;
use crate::render::look::{BoundTable, GpuFilter};
use crate::scene::Material;
use crate::scene::voxels::chunk::CHUNK_SHIFT;
use crate::shaders::voxels::{filter, page, tree::ROOT};
use crate::shaders::{Shader, shader_struct};

/// The most nodes whose children one dispatch takes, which keeps their list within any device's binding.
pub(super) const FAMILIES_PER_DISPATCH: usize = 1 << 20;

shader_struct! {
    pub(super) struct Siblings {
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
        value_offset: u32,
        value_stride: u32,
    }
}

impl Siblings {
    fn new(mask: u64, link: u32, corner: IVec3) -> Self {
        Self { corner, link, mask: bytemuck::cast(mask), _padding: UVec2::ZERO }
    }
}

/// The children of `blocks` and then the root, by the shift of their parents, and so from the bricks up.
pub(super) fn families_by_level<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> BTreeMap<u32, Vec<Siblings>> {
    let mut levels = BTreeMap::from([(u32::MAX, vec![Siblings::new(1, ROOT, IVec3::ZERO)])]);
    for block in blocks {
        block.families(&mut |family| {
            levels.entry(family.shift).or_default().push(Siblings::new(family.mask, family.link, IVec3::ZERO));
        });
    }
    for families in levels.values_mut() {
        families.sort_unstable_by_key(|family| family.link);
        families.dedup_by_key(|family| family.link);
    }
    levels
}

/// What filtering a page needs of a frame.
pub(super) struct Filtering<'a> {
    pub frame: &'a FrameContext<'a>,
    pub binding: &'a PageBinding,
    pub material: &'a Material,
    pub tests: &'a [GpuFilter],
    pub records: &'a Buffer,
}

/// One dispatch of `filter.hlsl`.
struct Job<'a> {
    shader: &'static Shader,
    families: &'a [Siblings],
    masks: Option<&'a Buffer>,
    /// Whether the masks are to be read.
    is_filtered: bool,
    test: Option<&'a BoundTest>,
    counts: Option<&'a Slice>,
}

/// A filter's table, and where its values are.
struct BoundTest {
    table: BoundTable,
    offset: usize,
    stride: usize,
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
        let tests = self.tests.iter().map(|test| self.bind(cmd, test)).collect::<Result<Vec<_>>>()?;
        for (shift, families) in &families_by_level(blocks) {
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
                for (number, test) in tests.iter().enumerate() {
                    self.run(
                        cmd,
                        &Job { shader: &filter::CS_BRICKS, is_filtered: number > 0, test: Some(test), ..job },
                    )?;
                }
            }
        }
        Ok(())
    }

    fn bind(&self, cmd: &mut Commands, test: &GpuFilter) -> Result<BoundTest> {
        let record_bytes = self.material.record_bytes();
        let in_record = |attribute| [self.material.value_offset(attribute), record_bytes];
        let entries = |attribute| Entries { buffer: self.records, in_record: Some(in_record(attribute)) };
        let table = test.bind(cmd, self.records.size() as usize / record_bytes, entries)?;
        let [offset, stride] = if test.program.is_some() { [0, 1] } else { in_record(test.attribute) };
        Ok(BoundTest { table, offset, stride })
    }

    fn count(&self, cmd: &mut Commands, page: &Page) -> Result<(u64, Vec<Readback>)> {
        let masks = page.filter.masks.as_ref();
        let cells = self.binding.cells;
        let mut known = 0;
        let mut families = Vec::new();
        let mut reads = Vec::new();
        for (corner, subtree) in page.tree.pieces() {
            let bounds = subtree.bounds.moved(corner);
            if masks.is_none() && !self.binding.variant.turned_clip && cells.holds(bounds) {
                known += subtree.count;
            } else if !bounds.intersection(cells).is_empty() {
                page.layout.block(subtree).families(&mut |family| {
                    if family.shift == CHUNK_SHIFT {
                        families.push(Siblings::new(
                            family.mask,
                            family.link,
                            corner + family.corner - page.tree.corner,
                        ));
                    }
                });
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
        let blanks = self.frame.blanks;
        let table = job.test.map_or_else(|| blanks.table.bind(cmd, self.records), |test| Ok(test.table))?;
        let families = cmd.transient(job.families)?;
        let set = cmd.set(FilterBindings {
            families: &families,
            shown: job.masks.unwrap_or(&blanks.buffer),
            counts: job.counts.unwrap_or(&Slice::from(&blanks.buffer)),
        })?;
        let constants = FilterConstants {
            family_count: job.families.len() as u32,
            record_bytes: self.material.record_bytes() as u32,
            value_offset: job.test.map_or(0, |test| test.offset as u32),
            value_stride: job.test.map_or(0, |test| test.stride as u32),
        };
        let of_page =
            page::Variant { turned_clip: self.binding.variant.turned_clip && job.counts.is_some(), cut_planes: 0 };
        let variant = (of_page, filter::Variant { filtered: job.is_filtered }, table.variant);
        cmd.compute_with(job.shader, variant, &[self.frame.set, self.binding.set, table.set, set])?
            .push(&constants)
            .dispatch_flat(constants.family_count);
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        Ok(())
    }
}
