//! The boxes of a grid that its other boxes do not bury. `boxes/shell.hlsl` is the other half.

use glam::{UVec3, Vec3};

use super::grid::Grid;
use crate::bindings::boxes::ShellBindings;
use crate::gpu::{Access, Buffer, Commands, Gpu, Result, Set};
use crate::shaders::boxes::page::{self, MASK_WORDS};
use crate::shaders::boxes::shell::{self, FIRST_MASK, THREADS};
use crate::shaders::shader_struct;

/// There is room for the masks of so many clusters, or of one in `SHARE`. Few of a large page's are at its surface.
const LEAST_MASKS: u32 = 1 << 16;
const SHARE: u32 = 5;

type Mask = [u32; MASK_WORDS as usize];

shader_struct! {
    struct GridConstants {
        start: Vec3,
        mask_room: u32,
        size: UVec3,
    }
}

pub(super) struct Shell {
    pub grid: Grid,
    pub masks: Buffer,
    /// Whether it was found after the last change to what passes the look.
    pub is_current: bool,
}

/// What finding a shell reads and writes of its page.
pub(super) struct Hierarchy<'a> {
    /// The frame's set and the page's.
    pub sets: [Set; 2],
    pub variant: page::Variant,
    pub groups: &'a Buffer,
    pub clusters: &'a Buffer,
    pub passing: &'a Buffer,
    pub cluster_count: u32,
}

impl Shell {
    pub fn new(gpu: &Gpu, grid: Grid, clusters: u32) -> Result<Self> {
        let room = FIRST_MASK + clusters.min(LEAST_MASKS).max(clusters / SHARE);
        Ok(Self { grid, masks: Buffer::of::<Mask>(gpu, "shell", room as usize)?, is_current: false })
    }

    /// Notes in a hierarchy that has just been fitted which of its nodes are buried.
    pub fn find(&self, cmd: &mut Commands, hierarchy: &Hierarchy) -> Result<()> {
        let &Hierarchy { sets: [frame, page], variant, groups, clusters, passing, cluster_count } = hierarchy;
        let Grid { start, size, .. } = self.grid;
        // A row is read as two words, wherever it ends.
        let cells = &Buffer::of::<u32>(cmd.gpu(), "filled cells", size.element_product() as usize / 32 + 2)?;
        cmd.barrier(Access::COMPUTE, Access::TRANSFER);
        cmd.fill(&cells.into(), 0);
        cmd.fill(&self.masks.slice(0, size_of::<u32>() as u64), 0);
        cmd.barrier(Access::TRANSFER, Access::COMPUTE);
        let set = cmd.set(ShellBindings { groups, clusters, passing, cells, shell: &self.masks })?;
        let mask_room = (self.masks.size() / size_of::<Mask>() as u64) as u32;
        for shader in [&shell::CS_MARK, &shell::CS_BURY] {
            cmd.compute_with(shader, variant, &[frame, page, set])?
                .push(&GridConstants { start, mask_room, size })
                .dispatch_flat((cluster_count * MASK_WORDS).div_ceil(THREADS));
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        }
        Ok(())
    }
}
