//! Drawing the layers that no other may hide. They get a surface of their own, which is then laid over the rest.

use super::geometry::{Settled, settle_surface};
use crate::bindings::OnTopBindings;
use crate::gpu::{Access, Commands, Result};
use crate::render::boxes::BoxHistory;
use crate::render::context::{FrameContext, Scenery};
use crate::render::layers::Tier;
use crate::render::store::Store;
use crate::render::surface::{PageTable, Surface};
use crate::shaders::on_top;

/// As [`settle_surface`], but an item of a layer that is on top wins wherever it is. `upper` keeps their surface.
pub(super) fn settle_in_tiers(
    store: &mut Store,
    cmd: &mut Commands,
    context: &FrameContext,
    history: &mut BoxHistory,
    upper: &mut Option<Surface>,
) -> Result<Settled> {
    if !store.layers.has_both_tiers() {
        *upper = None;
        return settle_surface(store, cmd, context, history, PageTable::default());
    }
    let surface = &*match upper {
        Some(surface) => surface,
        none => none.insert(Surface::new(cmd.gpu(), context.surface.size())?),
    };
    let above = FrameContext::new(cmd, Scenery { surface, ..**context })?;
    let mut settle = |cmd: &mut Commands, tier, context, pages: PageTable| {
        store.layers.tier = tier;
        let settled = settle_surface(store, cmd, context, history, pages.continued_in(tier));
        store.layers.tier = Tier::All;
        cmd.barrier(Access::ANY, Access::ANY);
        settled
    };
    surface.clear(cmd, above.set)?;
    let Settled { pages, voxels, .. } = settle(cmd, Tier::Upper, &above, PageTable::default())?;
    let mut settled = settle(cmd, Tier::Lower, context, pages)?;
    settled.voxels.extend(voxels);

    let Surface { depth, page, item, material, .. } = surface;
    let set =
        cmd.set(OnTopBindings { upper_depth: depth, upper_page: page, upper_item: item, upper_material: material })?;
    cmd.pass("lay on top", |cmd| {
        cmd.compute(&on_top::CS_MAIN, &[context.set, set])?.dispatch_pixels(surface.size());
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        Ok(())
    })?;
    Ok(settled)
}
