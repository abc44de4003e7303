//! Taking the noise out of a translucent picture that has few samples.

use glam::{UVec2, Vec4};

use crate::bindings::light::SmoothBindings;
use crate::gpu::{Access, Commands, Result};
use crate::shaders::light::smooth;
use crate::shaders::shader_struct;

/// The blur's radius in pixels, and the most samples at which it is used. With more, the picture is their plain mean.
const RADII: [(u32, u32); 2] = [(2, 15), (1, 63)];

shader_struct! {
    struct SmoothConstants {
        background: Vec4,
        size: UVec2,
        samples: f32,
        _padding: u32,
    }
}

/// Writes the picture anew from the sums of so many `samples`, unless they are enough.
pub(super) fn run(cmd: &mut Commands, images: SmoothBindings, samples: u32, background: Vec4) -> Result<()> {
    let Some((radius, _)) = RADII.into_iter().find(|&(_, most)| samples <= most) else { return Ok(()) };
    let size = images.picture.size();
    let set = cmd.set(images)?;
    cmd.pass("smooth", |cmd| {
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        cmd.compute_with(&smooth::CS_MAIN, smooth::Variant { radius }, &[set])?
            .push(&SmoothConstants { background, size: size.into(), samples: samples as f32, _padding: 0 })
            .dispatch_pixels(size);
        Ok(())
    })
}
