//! The draws of the instances that culling left to the rasterizer.

use ash::vk;

use super::cull::Culling;
use super::frame::{Draw, INSTANCE_STREAMS, MeshFrame};
use super::placement::Placement;
use super::shape::Geometry;
use super::trace::draw_trace;
use crate::bindings::meshes::{DrawFetchingBindings, DrawWiresBindings};
use crate::gpu::{Buffer, Commands, DrawCommand, Raster, Result, Slice};
use crate::render::settings::CullMode;
use crate::shaders::meshes::{draw, draw_fetching, draw_wires};

pub(super) fn draw(cmd: &mut Commands, frame: &MeshFrame, draws: &[Draw], culling: &Culling) -> Result<()> {
    frame.render(cmd, draws, |cmd, position, draw| {
        let Some(page) = &culling.pages[draw.page] else { return draw_whole(cmd, frame, draw) };
        let list = &page.list;
        let position = page.place_of(position);
        let command = page.commands.values::<DrawCommand>(position..position + 1);
        if frame.pages[draw.page].layer.is_wireframe() {
            let Geometry { vertices, indices, .. } = &**draw.geometry;
            let set = cmd.set(DrawWiresBindings { vertices, indices, list })?;
            frame.bind(cmd, draw, &draw_wires::VS_MAIN, &[], Some(set))?;
            cmd.push(&draw.instances.start).draw_indirect(&command);
        } else {
            bind_list(cmd, frame, draw, list)?;
            cmd.draw_indexed_indirect(&command);
        }
        draw_trace(cmd, frame, draw, list, &command)
    })
}

/// Draws every instance of `draw` from its placement, unless its layer is out of view.
fn draw_whole(cmd: &mut Commands, frame: &MeshFrame, draw: &Draw) -> Result<()> {
    let page = &frame.pages[draw.page];
    if page.layer.is_out_of_view && frame.context.settings.cull != CullMode::None {
        return Ok(());
    }
    let set = cmd.set(DrawFetchingBindings { vertices: &draw.geometry.vertices, list: &page.placements })?;
    let raster = Raster::new(&draw_fetching::VS_MAIN, &draw::PS_MAIN);
    frame.bind_raster(cmd, draw, &raster.with_variant(draw_fetching::Variant { unculled: true }), Some(set))?;
    cmd.push(&draw.instances.start).draw_indexed(vk::DrawIndexedIndirectCommand {
        index_count: draw.indices.len() as u32,
        instance_count: draw.instances.len() as u32,
        first_index: draw.indices.start,
        ..Default::default()
    });
    Ok(())
}

fn bind_list(cmd: &mut Commands, frame: &MeshFrame, draw: &Draw, list: &Buffer) -> Result<()> {
    if frame.fetches(cmd.gpu(), draw) {
        let set = cmd.set(DrawFetchingBindings { vertices: &draw.geometry.vertices, list })?;
        frame.bind(cmd, draw, &draw_fetching::VS_MAIN, &[], Some(set))?;
        cmd.push(&draw.instances.start);
    } else {
        frame.bind(cmd, draw, &draw::VS_MAIN, INSTANCE_STREAMS, None)?;
        cmd.vertices(1, &Slice::from(list).values::<Placement>(draw.instances.clone()));
    }
    Ok(())
}
