//! The depth pyramid that occlusion culling tests against.

use glam::{UVec2, UVec4};

use crate::gpu::{Access, Buffer, Commands, Gpu, Result, Set, Slice};
use crate::shaders::common::frame::{FINEST_SPARE_LEVEL, MAX_PYRAMID_LEVELS};
use crate::shaders::{pyramid, shader_struct};

/// A test reads up to 4x4 texels, so a level this small serves any rectangle.
const TOP_SIDE: u32 = 3;

shader_struct! {
    struct PyramidStep {
        level: u32,
    }
}

pub(crate) struct Pyramid {
    pub buffer: Buffer,
    /// For each level: where it starts in `buffer`, its width and height, and where a spare one of its size starts.
    pub levels: [UVec4; MAX_PYRAMID_LEVELS as usize],
    count: usize,
}

impl Pyramid {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let mut texels = 0;
        let mut sides = UVec2::from(size);
        let mut levels: [UVec4; _] = std::array::from_fn(|_| {
            let start = texels;
            sides = (sides + 1) / 2;
            texels += sides.element_product();
            UVec4::new(start, sides.x, sides.y, 0)
        });
        let unused = levels[FINEST_SPARE_LEVEL as usize].x;
        levels.iter_mut().for_each(|level| level.w = texels + level.x - unused);
        texels += texels - unused;
        let count = 1 + levels.iter().take_while(|level| level.y.max(level.z) > TOP_SIDE).count();
        Ok(Self { buffer: Buffer::of::<u32>(gpu, "depth pyramid", texels as usize)?, levels, count })
    }

    /// The levels that passes may borrow.
    pub fn spare_levels(&self) -> Slice {
        let start = 4 * u64::from(self.levels[FINEST_SPARE_LEVEL as usize].w);
        self.buffer.slice(start, self.buffer.size() - start)
    }

    /// Builds every level from the surface's depth, two at a time.
    pub fn build(&self, cmd: &mut Commands, frame_set: Set) -> Result<()> {
        for level in (0..self.count).step_by(2) {
            let coarser = self.levels[level + 1];
            cmd.compute_with(&pyramid::CS_MAIN, pyramid::Variant { from_surface: level == 0 }, &[frame_set])?
                .push(&PyramidStep { level: level as u32 })
                .dispatch([coarser.y, coarser.z].map(|side| side.div_ceil(pyramid::GROUP_SIDE)));
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        }
        Ok(())
    }
}
