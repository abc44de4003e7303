//! The full look: sun, sky, ambient occlusion and edges, averaged over the samples of a still picture.

mod occlusion;
mod smooth;
mod sun;

use ash::vk;
use glam::{Vec3, Vec4};

use super::context::FrameContext;
use super::settings::Shading;
use crate::bindings::light::{AccumulateBindings, SmoothBindings};
use crate::gpu::{Commands, Gpu, Image, Result};
use crate::shaders::light::accumulate;
use crate::shaders::shader_struct;
use occlusion::Occlusion;
pub(super) use sun::{Cascade, Receivers, cascades, map_side, toward_disc, toward_sun};

shader_struct! {
    struct LightConstants {
        toward_sun: Vec3,
        earlier_samples: u32,
        background: Vec4,
    }
}

/// What a sample holds beside the opaque items of its surface.
#[derive(Clone, Copy)]
pub(super) struct Blend<'a> {
    /// Whether some items are there only by chance.
    pub is_noisy: bool,
    /// The linear light of the volumes in front of the surface and their opacity, as four floats that shaders can sample.
    pub haze: Option<&'a Image>,
    /// The share of the sun that reaches each pixel of the surface, as a float, if there are shadows.
    pub sunlight: Option<&'a Image>,
    /// Whether the picture may be looked at before the next sample.
    pub is_shown: bool,
}

pub(super) struct Light {
    /// It has the picture's size only once it is used.
    occlusion: Occlusion,
    /// It has the picture's size only once samples are added up.
    sums: Image,
    /// The part of `sums` that translucent items won. It has the picture's size only once there are some.
    veils: Image,
    /// Half as wide and high.
    coarse_veils: Image,
    /// Stands in for an image that a sample lacks.
    blank: Image,
}

impl Light {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            occlusion: Occlusion::new(gpu, [1; 2])?,
            sums: sums(gpu, [1; 2])?,
            veils: sums(gpu, [1; 2])?,
            coarse_veils: sums(gpu, [1; 2])?,
            blank: sums(gpu, [1; 2])?,
        })
    }

    /// Lights the frame's surface as one more sample, and writes the mean of all so far to `picture`.
    pub fn run(&mut self, cmd: &mut Commands, frame: &FrameContext, blend: Blend, picture: &Image) -> Result<()> {
        let settings = frame.settings;
        let frustum = frame.view.frustum;
        let sample = frame.sample;
        let is_occluded = settings.shading == Shading::Full && settings.ambient_occlusion;
        let accumulates = sample.count > 1 || blend.is_noisy;
        if sample.is_first() {
            if is_occluded && self.occlusion.cells.size() != picture.size().map(|side| side.div_ceil(2)) {
                self.occlusion = Occlusion::new(cmd.gpu(), picture.size())?;
            }
            if accumulates && self.sums.size() != picture.size() {
                self.sums = sums(cmd.gpu(), picture.size())?;
            }
            if blend.is_noisy && self.veils.size() != picture.size() {
                self.coarse_veils = sums(cmd.gpu(), picture.size().map(|side| side.div_ceil(2)))?;
                self.veils = sums(cmd.gpu(), picture.size())?;
            }
            cmd.discard(&[&self.sums, &self.veils, &self.blank, &self.occlusion.cells]);
        }
        if is_occluded {
            cmd.pass("ambient occlusion", |cmd| self.occlusion.run(cmd, frame, blend.is_noisy))?;
        }
        let background_alpha = if sample.keeps_background { 0.0 } else { settings.background.alpha() };
        let constants = LightConstants {
            toward_sun: toward_sun(frame).as_vec3(),
            earlier_samples: sample.index,
            background: settings.background.to_linear().extend(background_alpha).as_vec4(),
        };
        let variant = accumulate::Variant {
            orthographic: frustum.orthographic,
            ambient_occlusion: settings.ambient_occlusion,
            edges: settings.edges,
            accumulate: accumulates,
            shading: match settings.shading {
                Shading::Full => accumulate::FULL,
                Shading::Faces => accumulate::FACES,
                Shading::Flat => accumulate::FLAT,
            },
            noisy: blend.is_noisy,
            hazy: blend.haze.is_some(),
            shadows: blend.sunlight.is_some(),
        };
        let Self { occlusion, sums, veils, coarse_veils, .. } = &*self;
        let haze = blend.haze.unwrap_or(&self.blank);
        let sunlight = blend.sunlight.unwrap_or(&self.blank);
        let set = cmd.set(AccumulateBindings { picture, cells: &occlusion.cells, sums, veils, haze, sunlight })?;
        cmd.pass("light", |cmd| {
            cmd.compute_with(&accumulate::CS_MAIN, variant, &[frame.set, set])?
                .push(&constants)
                .dispatch(picture.size().map(|side| side.div_ceil(accumulate::GROUP_SIDE)));
            Ok(())
        })?;
        // A finished flat picture is for measuring, and stays the plain mean.
        if blend.is_noisy && blend.is_shown && !(settings.shading == Shading::Flat && sample.is_last()) {
            smooth::run(
                cmd,
                SmoothBindings { picture, sums, veils, coarse_veils },
                sample.index + 1,
                constants.background,
            )?;
        }
        Ok(())
    }
}

fn sums(gpu: &Gpu, size: [u32; 2]) -> Result<Image> {
    let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
    Image::new(gpu, "sample sums", vk::Format::R32G32B32A32_SFLOAT, size, usage)
}
