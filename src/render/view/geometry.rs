//! Drawing all layers into one surface.

use crate::gpu::{Commands, Readback, Result};
use crate::render::boxes::{BoxHistory, Phase};
use crate::render::context::FrameContext;
use crate::render::settings::CullMode;
use crate::render::store::Store;
use crate::render::surface::PageTable;
use crate::render::voxels::ShownLayer;

/// What makes sense of a surface that has been settled.
pub(super) struct Settled {
    pub pages: PageTable,
    pub voxel_counts: Option<Readback>,
    /// The layers of voxels that are yet to be blended, or to cast their shadows.
    pub voxels: Vec<ShownLayer>,
}

/// Gives each pixel of the context's surface, which has been cleared, its nearest item. Its pages follow `pages`.
pub(super) fn settle_surface(
    store: &mut Store,
    cmd: &mut Commands,
    context: &FrameContext,
    history: &mut BoxHistory,
    mut pages: PageTable,
) -> Result<Settled> {
    let layers = &mut store.layers;
    store.meshes.draw(cmd, context, layers, &mut pages)?;
    let voxels = store.voxel_renderer.begin(cmd, context, layers, &mut pages)?;
    let mut boxes = store.boxes.begin(cmd, context, layers, history, &mut pages)?;
    boxes.draw_comparison(cmd)?;
    if !context.is_the_suns {
        store.maxima.run(cmd, context, &voxels.shown)?;
    }
    let voxel_counts = voxels.trace(cmd, context)?;
    match context.settings.cull {
        _ if boxes.is_done() => {}
        CullMode::None => cmd.pass("all boxes", |cmd| boxes.draw(cmd, Phase::Everything))?,
        CullMode::Frustum => cmd.pass("boxes in view", |cmd| boxes.draw(cmd, Phase::Frustum))?,
        CullMode::Occlusion if context.settings.freeze_culling => {
            cmd.pass("frozen", |cmd| boxes.draw(cmd, Phase::Frozen))?
        }
        CullMode::Occlusion if boxes.rests() => cmd.pass("boxes in view", |cmd| boxes.draw(cmd, Phase::Frustum))?,
        CullMode::Occlusion => {
            cmd.pass("visible last frame", |cmd| boxes.draw(cmd, Phase::Early))?;
            cmd.pass("depth pyramid", |cmd| context.pyramid.build(cmd, context.set))?;
            cmd.pass("newly visible", |cmd| boxes.draw(cmd, Phase::Late))?;
            boxes.review(cmd)?;
        }
    }
    boxes.draw_lines(cmd)?;
    boxes.resolve(cmd)?;
    voxels.resolve(cmd)?;
    Ok(Settled { pages, voxel_counts, voxels: voxels.shown })
}
