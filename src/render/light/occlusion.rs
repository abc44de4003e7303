//! Ambient occlusion from the surface's depth, at half the picture's width and height.

use ash::vk;
use glam::{IVec2, Vec2};

use crate::bindings::light::{BlurBindings, HorizonsBindings};
use crate::gpu::{Access, Commands, Gpu, Image, Result};
use crate::render::context::FrameContext;
use crate::shaders::light::{blur, horizons};
use crate::shaders::shader_struct;

shader_struct! {
    struct HorizonConstants {
        shift: Vec2,
    }
}

shader_struct! {
    struct BlurConstants {
        axis: IVec2,
    }
}

pub(super) struct Occlusion {
    /// `light/cells.hlsli` describes them.
    pub cells: Image,
    half_blurred: Image,
}

impl Occlusion {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let size = size.map(|side| side.div_ceil(2));
        let image = |name| Image::new(gpu, name, vk::Format::R32_UINT, size, vk::ImageUsageFlags::STORAGE);
        Ok(Self { cells: image("ambient occlusion")?, half_blurred: image("half-blurred ambient occlusion")? })
    }

    /// Fills `cells`, and ends with a barrier. A `noisy` surface may show translucent items.
    pub fn run(&self, cmd: &mut Commands, frame: &FrameContext, noisy: bool) -> Result<()> {
        let orthographic = frame.view.frustum.orthographic;
        let groups = |group_side: u32| self.cells.size().map(|side| side.div_ceil(group_side));
        cmd.discard(&[&self.half_blurred]);

        let set = cmd.set(HorizonsBindings { cells: &self.cells })?;
        cmd.compute_with(&horizons::CS_MAIN, horizons::Variant { orthographic, noisy }, &[frame.set, set])?
            .push(&HorizonConstants { shift: frame.sample.pattern_shift() })
            .dispatch(groups(horizons::GROUP_SIDE));
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);

        let across = BlurBindings { source: &self.cells, blurred: &self.half_blurred };
        let down = BlurBindings { source: &self.half_blurred, blurred: &self.cells };
        for (axis, images) in [(IVec2::X, across), (IVec2::Y, down)] {
            let set = cmd.set(images)?;
            cmd.compute_with(&blur::CS_MAIN, blur::Variant { orthographic }, &[frame.set, set])?
                .push(&BlurConstants { axis })
                .dispatch(groups(blur::GROUP_SIDE));
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        }
        Ok(())
    }
}
