//! A page's guides, by which rays skip all that cannot change their pixel. `voxels/guide.hlsl` describes them.

use super::filter::{FAMILIES_PER_DISPATCH, families_by_level};
use super::masks::Guide;
use super::matter::{Matter, Substance};
use super::page::{Page, PageBinding};
use crate::bindings::voxels::GuideBindings;
use crate::gpu::{Access, Buffer, Commands, Memory, Result};
use crate::render::context::FrameContext;
use crate::scene::voxels::chunk::CHUNK_SHIFT;
use crate::shaders::shader_struct;
use crate::shaders::voxels::guide;

shader_struct! {
    struct GuideConstants {
        substance: Substance,
        family_count: u32,
    }
}

/// Works out the guide of `page` through `matter`. The page's filters must be up to date.
///
/// With `ranks`, it serves to find maxima. An `old` guide gives its buffers.
pub(super) fn build(
    cmd: &mut Commands,
    frame: &FrameContext,
    (page, binding): (&Page, &PageBinding),
    matter: &Matter,
    ranks: bool,
    old: Option<Guide>,
) -> Result<Guide> {
    let size = page.buffers.tree.size();
    let like_tree = |name: &str, old: Option<Buffer>| match old.filter(|old| old.size() == size) {
        Some(old) => Ok(old),
        None => Buffer::new(cmd.gpu(), name, size, Memory::Device),
    };
    let (words, solids) = old.map(|old| (old.words, old.solids)).unzip();
    let made = Guide {
        words: like_tree("voxel guide", words)?,
        solids: matter.has_solids.then(|| like_tree("opaque voxels", solids.flatten())).transpose()?,
    };
    let blanks = frame.blanks;
    let look = matter.colors.as_ref().unwrap_or(&blanks.table).bind(cmd, &page.buffers.records)?;
    let variant = (matter.variant, guide::Variant { ranks, has_solids: matter.has_solids }, look.variant);
    for (shift, families) in families_by_level(page.layout.blocks.values()) {
        for families in families.chunks(FAMILIES_PER_DISPATCH) {
            let constants = GuideConstants { substance: matter.substance, family_count: families.len() as u32 };
            let families = cmd.transient(families)?;
            let set = cmd.set(GuideBindings {
                families: &families,
                table: &matter.table,
                shown: page.filter.masks.as_ref().unwrap_or(&blanks.buffer),
                guide: &made.words,
                solids: made.solids.as_ref().unwrap_or(&blanks.unused),
            })?;
            let shader = if shift > CHUNK_SHIFT { &guide::CS_NODES } else { &guide::CS_BRICKS };
            cmd.compute_with(shader, variant, &[frame.set, binding.set, look.set, set])?
                .push(&constants)
                .dispatch_flat(constants.family_count);
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        }
    }
    Ok(made)
}
