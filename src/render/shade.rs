//! From the surface to the picture.

use ash::vk;

use super::context::FrameContext;
use super::light::{Blend, Light};
use super::settings::Shading;
use crate::bindings::ShadeBindings;
use crate::gpu::{Commands, Gpu, Image, Result};
use crate::shaders::{shade, shader_struct};

shader_struct! {
    struct ShadeConstants {
        background: u32,
    }
}

pub(super) struct Shade {
    /// sRGB bytes packed in one word, with red lowest.
    pub picture: Image,
    /// Kept only while samples are added up or blended.
    light: Option<Light>,
}

impl Shade {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_SRC;
        Ok(Self { picture: Image::new(gpu, "picture", vk::Format::R32_UINT, size, usage)?, light: None })
    }

    pub fn run(&mut self, cmd: &mut Commands, frame: &FrameContext, blend: Blend) -> Result<()> {
        cmd.discard(&[&self.picture]);
        if frame.settings.shading == Shading::Full || blend.is_noisy || blend.haze.is_some() {
            let light = match &mut self.light {
                Some(light) => light,
                none => none.insert(Light::new(cmd.gpu())?),
            };
            return light.run(cmd, frame, blend, &self.picture);
        }
        self.light = None;
        let set = cmd.set(ShadeBindings { picture: &self.picture })?;
        cmd.compute_with(
            &shade::CS_MAIN,
            shade::Variant { lit: frame.settings.shading != Shading::Flat },
            &[frame.set, set],
        )?
        .push(&ShadeConstants { background: frame.settings.background.to_bits() })
        .dispatch_pixels(self.picture.size());
        Ok(())
    }
}
