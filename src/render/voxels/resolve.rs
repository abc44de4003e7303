//! Giving voxels their normals and colours. `voxels/paint.hlsli` is the other half.

use glam::UVec2;

use super::in_view::PageInView;
use super::layer::VoxelLayer;
use crate::bindings::voxels::ResolveBindings;
use crate::gpu::{Access, Buffer, Commands, Result, Set};
use crate::render::context::FrameContext;
use crate::render::look::GpuLook;
use crate::render::settings::Shading;
use crate::scene::Paint;
use crate::shaders::voxels::{page, paint, resolve};
use crate::shaders::{Specialization, shader_struct};

shader_struct! {
    struct VoxelResolveConstants {
        first_pixel: UVec2,
    }
}

/// What a shader needs to colour one page.
pub(super) struct Painting {
    /// Of the frame, the page and the look.
    pub sets: [Set; 3],
    pub variant: Specialization,
    /// The shared colour, or the palette.
    pub colors: Buffer,
}

impl Painting {
    pub fn new(
        cmd: &mut Commands,
        context: &FrameContext,
        layer: &VoxelLayer,
        look: &GpuLook,
        page: &PageInView,
    ) -> Result<Self> {
        let table = look.colors.as_ref();
        let bound = table.unwrap_or(&context.blanks.table).bind(cmd, &page.page.buffers.records)?;
        let coloring = match (table, &layer.voxels.material().paint) {
            (Some(_), _) => paint::COLOR_BY_ATTRIBUTE,
            _ if look.solid.is_some() => paint::SHARED_COLOR,
            (None, Paint::Shared(_)) => paint::SHARED_COLOR,
            (None, Paint::Palette(_)) => paint::PALETTE,
            (None, Paint::Rgb) => paint::OWN_COLORS,
        };
        let gradient = look.resolved.volume.gradient && context.settings.shading != Shading::Flat;
        let of_page = page::Variant { turned_clip: false, ..page.binding.variant };
        Ok(Self {
            sets: [context.set, page.binding.set, bound.set],
            variant: (of_page, paint::Variant { coloring, gradient }, bound.variant).into(),
            colors: look.solid.as_ref().unwrap_or(&layer.own_colors).clone(),
        })
    }
}

/// The colouring of the pixels that one page has won.
pub(super) struct Resolve {
    painting: Painting,
    first_pixel: UVec2,
    groups: [u32; 2],
}

impl Resolve {
    pub fn new(painting: Painting, page: &PageInView) -> Self {
        Self { painting, first_pixel: page.pixels[0], groups: page.groups() }
    }

    pub fn run(&self, cmd: &mut Commands) -> Result<()> {
        let Painting { sets: [of_frame, of_page, of_look], variant, ref colors } = self.painting;
        let own = cmd.set(ResolveBindings { colors })?;
        cmd.compute_with(&resolve::CS_MAIN, variant, &[of_frame, of_page, of_look, own])?
            .push(&VoxelResolveConstants { first_pixel: self.first_pixel })
            .dispatch(self.groups);
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        Ok(())
    }
}
