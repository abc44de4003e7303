//! Taking the noise out of a translucent picture that has few samples.

use glam::{UVec2, Vec4};

use crate::bindings::light::SmoothBindings;
use crate::gpu::{Access, Commands, Result};
use crate::shaders::light::smooth;
use crate::shaders::shader_struct;

/// The side of the blur's cells in pixels, and the most samples at which it is used. Each cell then holds 16 to 63.
/// With more, the picture is their plain mean.
const CELLS: [(u32, u32); 3] = [(4, 3), (2, 15), (1, 63)];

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
    let Some((cell, _)) = CELLS.into_iter().find(|&(_, most)| samples <= most) else { return Ok(()) };
    let size = images.picture.size();
    let constants = SmoothConstants { background, size: size.into(), samples: samples as f32, _padding: 0 };
    cmd.discard(&[images.coarse_veils]);
    let set = cmd.set(images)?;
    cmd.pass("smooth", |cmd| {
        let reduce = (cell > 1).then(|| (&smooth::CS_REDUCE, size.map(|side| side.div_ceil(cell))));
        for (shader, threads) in reduce.into_iter().chain([(&smooth::CS_MAIN, size)]) {
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
            cmd.compute_with(shader, smooth::Variant { cell }, &[set])?.push(&constants).dispatch_pixels(threads);
        }
        Ok(())
    })
}
