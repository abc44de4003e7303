//! The lines along boxes that [are lines](crate::Boxes::lines). No culling comes first, since they are few.

use super::page::PageBinding;
use crate::bindings::boxes::LinesBindings;
use crate::gpu::{Access, Commands, Result};
use crate::render::context::FrameContext;
use crate::shaders::boxes::lines::{self, LINE_THREADS};
use crate::shaders::boxes::page;
use crate::shaders::shader_struct;

/// Where lines are few they are long, and share about this many threads.
const THREADS: u32 = 1 << 16;

shader_struct! {
    struct LineConstants {
        team_shift: u32,
        settles_ids: u32,
    }
}

/// Draws them twice, for the reason that `boxes/settle.hlsli` gives.
pub(super) fn draw(cmd: &mut Commands, frame: &FrameContext, page: &PageBinding) -> Result<()> {
    let set = cmd.set(LinesBindings { passing: &page.passing })?;
    let team_shift = (THREADS / page.count.max(1)).clamp(1, LINE_THREADS).ilog2();
    let variant = page::Variant { by_spans: false, ..page.variant };
    for settles_ids in [0, 1] {
        cmd.barrier(Access::COMPUTE | Access::PIXEL, Access::COMPUTE);
        cmd.compute_with(&lines::CS_MAIN, variant, &[frame.set, page.set, set])?
            .push(&LineConstants { team_shift, settles_ids })
            .dispatch_flat((page.count << team_shift).div_ceil(LINE_THREADS));
    }
    cmd.barrier(Access::COMPUTE, Access::COMPUTE);
    Ok(())
}
