//! The indirect draws of the instances that culling left to the rasterizer.

use super::cull::Culling;
use super::frame::{Draw, INSTANCE_STREAMS, MeshFrame};
use super::placement::Placement;
use super::shape::Geometry;
use super::trace::draw_trace;
use crate::bindings::meshes::{DrawFetchingBindings, DrawWiresBindings};
use crate::gpu::{Buffer, Commands, DrawCommand, Result, Slice};
use crate::shaders::meshes::{draw, draw_fetching, draw_wires};

pub(super) fn draw(cmd: &mut Commands, frame: &MeshFrame, draws: &[Draw], culling: &Culling) -> Result<()> {
    frame.render(cmd, draws, |cmd, position, draw| {
        let page = &culling.pages[draw.page];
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

fn bind_list(cmd: &mut Commands, frame: &MeshFrame, draw: &Draw, list: &Buffer) -> Result<()> {
    let vertices = &draw.geometry.vertices;
    if frame.context.settings.tuning.mesh_fetches != 0 && vertices.size() <= cmd.gpu().limits().max_storage_bytes {
        let set = cmd.set(DrawFetchingBindings { vertices, list })?;
        frame.bind(cmd, draw, &draw_fetching::VS_MAIN, &[], Some(set))?;
        cmd.push(&draw.instances.start);
    } else {
        frame.bind(cmd, draw, &draw::VS_MAIN, INSTANCE_STREAMS, None)?;
        cmd.vertices(1, &Slice::from(list).values::<Placement>(draw.instances.clone()));
    }
    Ok(())
}
