//! The indirect draw of one page's large boxes.

use ash::vk;

use super::lists::Lists;
use super::phase::Phase;
use super::stage::{CommandConstants, DrawSets, Stage};
use crate::gpu::{Access, Commands, DrawCommand, Raster, Result, Set, Slice};
use crate::render::context::FrameContext;
use crate::shaders::boxes::{commands, disputes, draw, lists};
use crate::shaders::{Specialization, shader_struct};

/// Fills the depth attachment, a little too far away.
const OCCLUDE: Raster = Raster { depth_bias: -1, ..Raster::new(&draw::VS_OCCLUDE, &draw::PS_OCCLUDE) };
/// Settles the fragments that are not clearly behind it. One pipeline for all passes gives the very same depths.
const SETTLE: Raster = Raster {
    depth_test: vk::CompareOp::GREATER_OR_EQUAL,
    depth_write: false,
    depth_bias: 1,
    ..Raster::new(&draw::VS_MAIN, &draw::PS_MAIN)
};

shader_struct! {
    struct DrawConstants {
        step: u32,
        render_pass: u32,
    }
}

impl Stage {
    /// Draws the large boxes, if they are the rasterizer's. The splat must be done.
    pub(super) fn rasterize(
        &self,
        cmd: &mut Commands,
        frame: &FrameContext,
        lists: &Lists,
        phase: Phase,
    ) -> Result<()> {
        let Some(DrawSets { visible, disputed }) = self.draw_sets else { return Ok(()) };
        let draw = |cmd: &mut Commands, name, raster, list, step| {
            cmd.pass(name, |cmd| self.draw_list(cmd, frame, lists, raster, list, step))
        };
        if disputed.is_some() {
            cmd.barrier(Access::COMPUTE | Access::PIXEL, Access::TRANSFER);
            cmd.fill(&frame.pyramid.spare_levels(), 0);
            cmd.barrier(Access::TRANSFER, Access::COMPUTE | Access::PIXEL);
            draw(cmd, "draw once", SETTLE, visible, draw::CLAIM_STEP)?;
            cmd.pass("find disputes", |cmd| self.find_disputes(cmd, phase))?;
        } else {
            draw(cmd, "draw occluders", OCCLUDE, visible, 0)?;
        }
        draw(cmd, "draw depth", SETTLE, disputed.unwrap_or(visible), draw::DEPTH_STEP)?;
        draw(cmd, "draw ids", SETTLE, disputed.unwrap_or(visible), draw::ID_STEP)
    }

    fn find_disputes(&self, cmd: &mut Commands, phase: Phase) -> Result<()> {
        for (shader, dispatch) in
            [(&disputes::CS_CHECK, commands::CHECK_DISPATCH), (&disputes::CS_LIST, commands::LIST_DISPATCH)]
        {
            self.bind(cmd, shader, Specialization::NONE, phase)?.dispatch_indirect(&self.dispatch(dispatch));
            cmd.barrier(Access::COMPUTE | Access::INDIRECT | Access::VERTEX, Access::COMPUTE);
        }
        self.write_draws(cmd, phase, lists::DISPUTED)
    }

    fn draw_list(
        &self,
        cmd: &mut Commands,
        frame: &FrameContext,
        lists: &Lists,
        raster: Raster,
        list: Set,
        step: u32,
    ) -> Result<()> {
        let CommandConstants { passes, pass_batches, page_batches, .. } = self.commands;
        let draw_count = cmd.gpu().features().draw_count;
        let claims = self.draw_sets.as_ref().is_some_and(|sets| sets.disputed.is_some());
        let raster = raster.with_variant((self.binding.variant, draw::Variant { draw_count, claims }));
        let draws = |batches| Slice::from(&lists.draws).values::<DrawCommand>(batches);
        for pass in 0..passes {
            frame.draw_to(cmd, &[], |cmd| {
                cmd.raster(&raster, &[frame.set, self.binding.set, list])?
                    .push(&DrawConstants { step, render_pass: pass })
                    .indices(&(&lists.indices).into(), vk::IndexType::UINT16);
                if draw_count {
                    let end = if pass + 1 == passes { page_batches } else { (pass + 1) * pass_batches };
                    let count = Slice::from(&lists.draw_counts).values::<u32>(pass..pass + 1);
                    cmd.draw_indexed_indirect_count(&draws(pass * pass_batches..end), &count);
                } else {
                    cmd.draw_indexed_indirect(&draws(pass..pass + 1));
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
