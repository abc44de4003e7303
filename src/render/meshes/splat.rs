//! Drawing in compute the instances whose triangles look small. `meshes/splat.hlsl` says how.

use glam::UVec4;

use super::cull::Culling;
use super::frame::{Draw, MeshFrame};
use super::shape::Geometry;
use crate::bindings::meshes::SplatBindings;
use crate::gpu::{Access, Commands, Result};
use crate::shaders::meshes::splat;
use crate::shaders::shader_struct;

shader_struct! {
    struct MeshSplatConstants {
        first: u32,
        first_index: u32,
        triangles: u32,
        draw: u32,
        settles_ids: u32,
    }
}

/// Draws the small instances that `culling` listed last.
pub(super) fn draw(cmd: &mut Commands, frame: &MeshFrame, draws: &[Draw], culling: &Culling) -> Result<()> {
    for (position, draw) in draws.iter().enumerate() {
        let Some(page) = culling.pages[draw.page].as_ref().filter(|_| frame.small_below(cmd.gpu(), draw) > 0.0) else {
            continue;
        };
        let Geometry { vertices, indices, .. } = &**draw.geometry;
        let own = cmd.set(SplatBindings { vertices, indices, list: &page.list, splats: &page.splats })?;
        let (variant, [of_frame, of_mesh, of_look]) = frame.mesh_sets(cmd, draw)?;
        let place = page.place_of(position);
        let [by_triangle, by_pixel] = [2 * place, 2 * place + 1].map(|at| page.splats.values::<UVec4>(at..at + 1));
        for (name, shader, settles_ids, dispatch) in [
            ("splat depth", &splat::CS_SETTLE, 0, &by_triangle),
            ("splat ids", &splat::CS_SETTLE, 1, &by_triangle),
            ("paint", &splat::CS_PAINT, 0, &by_pixel),
        ] {
            let constants = MeshSplatConstants {
                first: draw.instances.start,
                first_index: draw.indices.start,
                triangles: draw.indices.len() as u32 / 3,
                draw: place,
                settles_ids,
            };
            cmd.pass(name, |cmd| {
                cmd.compute_with(shader, variant, &[of_frame, of_mesh, of_look, own])?
                    .push(&constants)
                    .dispatch_indirect(dispatch);
                cmd.barrier(Access::COMPUTE | Access::INDIRECT, Access::COMPUTE | Access::PIXEL);
                Ok(())
            })?;
        }
    }
    Ok(())
}
