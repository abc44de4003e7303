//! The line in which a section meets a mesh.

use super::frame::{Draw, MeshFrame};
use crate::bindings::meshes::TraceBindings;
use crate::gpu::{Buffer, Commands, Exceeded, GpuError, Raster, Result, Slice};
use crate::shaders::meshes::trace;

/// Draws the traces of the instances in `list` that `command` draws, if their layer has a section.
pub(super) fn draw_trace(
    cmd: &mut Commands,
    frame: &MeshFrame,
    draw: &Draw,
    list: &Buffer,
    command: &Slice,
) -> Result<()> {
    if !frame.pages[draw.page].layer.is_traced {
        return Ok(());
    }
    let geometry = draw.geometry;
    let bytes = geometry.vertices.size().max(geometry.indices.size());
    let most_bytes = cmd.gpu().limits().max_storage_bytes;
    if bytes > most_bytes {
        return Err(GpuError::Limit(Exceeded::TracedMesh { bytes, limit: most_bytes }));
    }
    let set = cmd.set(TraceBindings { vertices: &geometry.vertices, indices: &geometry.indices, list })?;
    frame.bind_raster(cmd, draw, &Raster::new(&trace::VS_MAIN, &trace::PS_MAIN), Some(set))?;
    cmd.push(&draw.instances.start).draw_indirect(command);
    Ok(())
}
