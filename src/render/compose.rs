//! Drawing the finished picture into an application's own images.

use ash::vk;
use glam::{DMat4, DVec4, Vec4};

use super::projection::Projection;
use super::surface::Surface;
use crate::bindings::ComposeBindings;
use crate::gpu::{Access, Attachment, Attachments, Commands, Image, Raster, Result};
use crate::scene::Color;
use crate::shaders::{compose, shader_struct};

shader_struct! {
    struct ComposeConstants {
        to_depth: Vec4,
        far_depth: f32,
        background: u32,
        _padding: [u32; 2],
    }
}

/// An application's images: one sample a pixel, and at least as large as the frame.
///
/// They stay in their layouts. The frame puts barriers before and after its draw.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// A view of a colour attachment.
    pub view: vk::ImageView,
    /// Its format. An sRGB or floating-point format is given linear light, and any other sRGB values.
    pub format: vk::Format,
    /// Its layout: one that can be drawn to.
    pub layout: vk::ImageLayout,
    /// Leaves the pixels that show nothing as they are, and blends a translucent scene over them.
    pub keep_background: bool,
    /// The depth attachment through which the application's geometry and the layers hide each other.
    pub depth: Option<DepthTarget>,
}

impl Target {
    /// Whether an image of this format is given linear light, and not sRGB values.
    pub fn holds_linear_light(format: vk::Format) -> bool {
        use vk::Format as F;
        let encoding = [F::R8G8B8A8_SRGB, F::B8G8R8A8_SRGB, F::A8B8G8R8_SRGB_PACK32, F::R8G8B8_SRGB, F::B8G8R8_SRGB];
        let floating = [F::R16G16B16A16_SFLOAT, F::R32G32B32A32_SFLOAT, F::B10G11R11_UFLOAT_PACK32];
        encoding.contains(&format) || floating.contains(&format)
    }
}

/// An application's depth attachment, and its convention.
#[derive(Clone, Copy, Debug)]
pub struct DepthTarget {
    /// A view of a depth attachment.
    pub view: vk::ImageView,
    /// Its format.
    pub format: vk::Format,
    /// Its layout: one that can be drawn to.
    pub layout: vk::ImageLayout,
    /// The projection whose depths it holds, as for [`Camera::from_matrices`](crate::Camera::from_matrices).
    /// It says whether nearer is less or greater.
    pub projection: DMat4,
}

/// A finished picture.
pub(super) struct Source<'a> {
    pub picture: &'a Image,
    pub background: Color,
    pub is_translucent: bool,
}

/// # Safety
/// `target` must be as its fields describe, and live until the commands have run.
pub(super) unsafe fn draw(
    cmd: &mut Commands,
    view: &Projection,
    surface: &Surface,
    source: Source,
    target: &Target,
) -> Result<()> {
    let Source { picture, background, is_translucent } = source;
    let blends = is_translucent && target.keep_background;
    // Our depth gives a distance, and that gives theirs. Both steps are ratios of linear functions, so one does it.
    let projection = target.depth.map_or(DMat4::IDENTITY, |depth| depth.projection);
    let slope = -projection.z_axis;
    let offset = projection.w_axis;
    let [a, b, c, d] = view.distance_from_depth();
    let to_depth = DVec4::new(
        slope.z * a + offset.z * c,
        slope.z * b + offset.z * d,
        slope.w * a + offset.w * c,
        slope.w * b + offset.w * d,
    );
    let nearer_is_less = slope.z * offset.w > offset.z * slope.w;
    let constants = ComposeConstants {
        to_depth: to_depth.as_vec4(),
        far_depth: u8::from(nearer_is_less).into(),
        background: background.to_bits(),
        _padding: [0; 2],
    };
    let depth_test = if nearer_is_less { vk::CompareOp::LESS_OR_EQUAL } else { vk::CompareOp::GREATER_OR_EQUAL };
    let raster = Raster { depth_test, blends, ..Raster::new(&compose::VS_MAIN, &compose::PS_MAIN) }.with_variant(
        compose::Variant {
            linear_target: Target::holds_linear_light(target.format),
            keep_background: target.keep_background,
            orthographic: view.frustum.orthographic,
            blends,
        },
    );

    // SAFETY: the caller's promise.
    let (color, depth) = unsafe {
        let depth = target.depth.map(|depth| Attachment::foreign(depth.view, depth.format, depth.layout));
        (Attachment::foreign(target.view, target.format, target.layout), depth)
    };
    let set = cmd.set(ComposeBindings { picture, surface_depth: &surface.depth })?;
    cmd.barrier(Access::ANY, Access::DRAW);
    cmd.render(&Attachments { colors: &[color], depth, size: picture.size() }, |cmd| {
        let triangle = vk::DrawIndirectCommand { vertex_count: 3, instance_count: 1, ..Default::default() };
        cmd.raster(&raster, &[set])?.push(&constants).draw(triangle);
        Ok(())
    })?;
    cmd.barrier(Access::DRAW, Access::ANY);
    Ok(())
}
