//! The shadows of voxels, each traced from its pixel to the sun.

use bytemuck::Zeroable;
use glam::{DVec3, UVec2};

use super::shown::{Medium, Outputs, ShownLayer, SunRays};
use super::slab::Slab;
use crate::bindings::voxels::{ShadowBindings, TracerBindings};
use crate::gpu::{Access, Commands, Result};
use crate::render::context::FrameContext;
use crate::render::light::Receivers;
use crate::shaders::Specialization;
use crate::shaders::voxels::page::GROUP_SIDE;
use crate::shaders::voxels::{dim, search, shadow};

impl ShownLayer {
    /// Dims the sunlight of `receivers` by what lies on their way `toward_sun`. A maximum casts no shadow.
    pub fn cast_shadow(
        &self,
        cmd: &mut Commands,
        frame: &FrameContext,
        receivers: &Receivers,
        toward_sun: DVec3,
    ) -> Result<()> {
        if self.is_max || self.pages.is_empty() {
            return Ok(());
        }
        let sun = self.sun_rays(frame, toward_sun, receivers.has_normals);
        let size = frame.surface.size();
        if self.has_solids {
            let rays = cmd.uniform(&sun)?;
            let own = cmd.set(ShadowBindings { rays: &rays, sunlight: &receivers.sunlight })?;
            for page in &self.pages {
                let shown = page.solids.as_ref().unwrap_or(&frame.blanks.buffer);
                let masks =
                    cmd.set(TracerBindings { shown, counts: &frame.blanks.unused, starts: &frame.blanks.unused })?;
                let variant = (page.variant, search::Variant { filtered: page.solids.is_some(), counted: false });
                cmd.compute_with(&shadow::CS_MAIN, variant, &[receivers.set, page.set, masks, own])?
                    .dispatch(size.map(|pixels| pixels.div_ceil(GROUP_SIDE)));
                cmd.barrier(Access::COMPUTE, Access::COMPUTE);
            }
        }
        for matter in 0..self.matters.len() {
            let outputs = Outputs { image: &receivers.sunlight, lists: None };
            for crossing in self.crossings(cmd, frame, (matter, Medium { sun, ..self.medium(matter) }), outputs)? {
                let shader = (&dim::CS_MAIN, Specialization::NONE);
                crossing.run(cmd, receivers.set, shader, Slab::zeroed(), [UVec2::ZERO, size.into()])?;
            }
        }
        Ok(())
    }

    fn sun_rays(&self, frame: &FrameContext, toward_sun: DVec3, has_normals: bool) -> SunRays {
        let to_cells = self.to_world.inverse();
        let eye = to_cells.transform_point3(frame.view.middle_ray().origin);
        // Near the eye, where pixels are smallest, the numbers are then small too.
        let base = eye.round().clamp(self.cells.min.as_dvec3(), self.cells.max.as_dvec3());
        let direction = to_cells.transform_vector3(toward_sun);
        let mut rays = SunRays {
            to_cells: [0, 1, 2].map(|axis| to_cells.matrix3.row(axis).extend((eye - base)[axis]).as_vec4()),
            base: base.as_ivec3(),
            unit: direction.length_recip() as f32,
            direction: direction.normalize().as_vec3(),
            has_normals: has_normals.into(),
            ..SunRays::zeroed()
        };
        for (row, plane) in rays.planes.iter_mut().zip(&self.planes) {
            let gradient = self.to_world.matrix3.transpose() * plane.normal;
            let height = plane.normal.dot(self.to_world.transform_point3(base) - plane.point);
            *row = (gradient.extend(height) / gradient.length()).as_vec4();
        }
        rays
    }
}
