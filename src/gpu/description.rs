//! Pipelines and samplers as plain values, from which they are built and by which they are found again.

use ash::vk;

use crate::shaders::{Shader, Specialization};

const MAX_COLORS: usize = 4;

/// One vertex buffer. Its attributes lie one after another, and take the next free locations.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct VertexStream {
    pub stride: u32,
    pub rate: vk::VertexInputRate,
    /// Each attribute's format and offset.
    pub attributes: &'static [(vk::Format, u32)],
}

/// A graphics pipeline, less the formats, which come from the render pass that it is bound in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Raster {
    /// Its file gives the descriptor sets of all stages.
    pub vertex: &'static Shader,
    pub geometry: Option<&'static Shader>,
    pub pixel: &'static Shader,
    pub constants: Specialization,
    pub topology: vk::PrimitiveTopology,
    /// A front face is counter-clockwise in the picture.
    pub cull: vk::CullModeFlags,
    pub depth_test: vk::CompareOp,
    pub depth_write: bool,
    /// 1 moves depths toward the eye, in reversed Z, by more than snapping and rounding can. -1 moves them away.
    pub depth_bias: i8,
    /// Whether colours, which have their alpha multiplied in, go over what the attachments hold.
    pub blends: bool,
    pub streams: &'static [VertexStream],
}

impl Raster {
    /// Triangles seen from both sides, with no vertex buffer. In reversed Z the nearer, or else the earlier, wins.
    pub const fn new(vertex: &'static Shader, pixel: &'static Shader) -> Self {
        Self {
            vertex,
            geometry: None,
            pixel,
            constants: Specialization::NONE,
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            cull: vk::CullModeFlags::NONE,
            depth_test: vk::CompareOp::GREATER,
            depth_write: true,
            depth_bias: 0,
            blends: false,
            streams: &[],
        }
    }

    /// The same pipeline with values for its specialization constants.
    pub fn with_variant(self, variant: impl Into<Specialization>) -> Self {
        Self { constants: variant.into(), ..self }
    }
}

/// The formats of a render pass. `UNDEFINED` is no attachment.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Formats {
    pub colors: [vk::Format; MAX_COLORS],
    pub depth: vk::Format,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Description {
    Compute(&'static Shader, Specialization),
    Raster(Raster, Formats),
}

impl Description {
    pub fn first_shader(&self) -> &'static Shader {
        match self {
            Self::Compute(shader, _) => shader,
            Self::Raster(raster, _) => raster.vertex,
        }
    }

    /// A layout declares no more push constants than are read, since AMD and NVIDIA keep small layouts in registers.
    pub fn push_bytes(&self) -> u32 {
        match self {
            Self::Compute(shader, _) => shader.push_bytes,
            Self::Raster(Raster { vertex, geometry, pixel, .. }, _) => {
                vertex.push_bytes.max(pixel.push_bytes).max(geometry.map_or(0, |shader| shader.push_bytes))
            }
        }
    }
}

/// How a sampler reads. From afar it always blends texels and levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    /// Across and down.
    pub wrap: [vk::SamplerAddressMode; 2],
    pub magnify: vk::Filter,
}

impl Sampling {
    pub const SMOOTH: Self = Self { wrap: [vk::SamplerAddressMode::REPEAT; 2], magnify: vk::Filter::LINEAR };
}
