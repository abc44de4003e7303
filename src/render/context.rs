//! What every pass of a frame may need.

use std::cell::Cell;

use glam::{DAffine3, UVec2, UVec4, Vec2};

use super::look::{BoundTable, Table};
use super::projection::{LayerView, Projection};
use super::pyramid::Pyramid;
use super::sample::Sample;
use super::settings::Settings;
use super::surface::Surface;
use crate::bindings::common::FrameBindings;
use crate::gpu::{Access, Attachment, Attachments, Buffer, Commands, Image, Result, Set, Uploads};
use crate::shaders::common::frame::MAX_PYRAMID_LEVELS;
use crate::shaders::shader_struct;

shader_struct! {
    struct FrameConstants {
        world: LayerView,
        size: UVec2,
        half_size: Vec2,
        pyramid_levels: [UVec4; MAX_PYRAMID_LEVELS as usize],
        pixel_slack: f32,
        run_place: u32,
        run_shift: u32,
        run_start: u32,
    }
}

/// What fills the slots that a variant of a shader never touches.
#[derive(Clone)]
pub(crate) struct Blanks {
    pub buffer: Buffer,
    /// For slots that shaders could write, which must not seem to race with those that they read.
    pub unused: Buffer,
    pub table: Table,
    /// The filter that keeps what is not zero.
    pub nonzero: Table,
}

impl Blanks {
    pub fn new(uploads: &mut Uploads) -> Result<Self> {
        Ok(Self {
            buffer: uploads.filled("blank", 16, 0)?,
            unused: uploads.filled("unused", 16, 0)?,
            table: Table::none(uploads)?,
            nonzero: Table::nonzero(uploads)?,
        })
    }

    /// The look's set for a pass that looks nothing up.
    pub fn no_look(&self, cmd: &mut Commands) -> Result<BoundTable> {
        self.table.bind(cmd, &self.buffer)
    }
}

/// What one sample of a picture is drawn with.
#[derive(Clone, Copy)]
pub(crate) struct Scenery<'a> {
    pub view: Projection,
    pub time: f64,
    pub settings: &'a Settings,
    pub sample: Sample,
    pub surface: &'a Surface,
    pub pyramid: &'a Pyramid,
    /// A word for each pixel, which passes may use until shading makes it the picture.
    pub scratch: &'a Image,
    pub blanks: &'a Blanks,
    /// Whether what was visible in the last frame is a good guess at what is now.
    pub has_history: bool,
    /// While translucent items are peeled off in order, what is known of each pixel.
    pub tallies: Option<&'a Buffer>,
    /// Whether this is a view from the sun, which needs only the depths of boxes and meshes.
    pub is_the_suns: bool,
}

/// The same, bound for shaders.
pub(crate) struct FrameContext<'a> {
    scenery: Scenery<'a>,
    /// Set 0, as `common/frame.hlsli` declares it.
    pub set: Set,
    raster_depth_cleared: Cell<bool>,
}

impl<'a> std::ops::Deref for FrameContext<'a> {
    type Target = Scenery<'a>;

    fn deref(&self) -> &Scenery<'a> {
        &self.scenery
    }
}

impl<'a> FrameContext<'a> {
    pub fn new(cmd: &mut Commands, scenery: Scenery<'a>) -> Result<Self> {
        let Scenery { surface, pyramid, .. } = scenery;
        let size = UVec2::from(surface.size());
        let snapping = 0.5_f32.powi(cmd.gpu().limits().subpixel_bits as i32);
        let run = scenery.sample.run();
        let constants = cmd.uniform(&FrameConstants {
            world: scenery.view.for_layer(&DAffine3::IDENTITY),
            size,
            half_size: size.as_vec2() / 2.0,
            pyramid_levels: pyramid.levels,
            pixel_slack: snapping + size.max_element() as f32 * 4.0 * f32::EPSILON,
            run_place: scenery.sample.index - run.start,
            run_shift: run.len().ilog2(),
            run_start: run.start,
        })?;
        let set = cmd.set(FrameBindings {
            frame: &constants,
            surface_depth: &surface.depth,
            surface_page: &surface.page,
            surface_item: &surface.item,
            surface_material: &surface.material,
            pyramid: &pyramid.buffer,
            tallies: scenery.tallies.unwrap_or(&scenery.blanks.unused),
        })?;
        Ok(Self { scenery, set, raster_depth_cleared: Cell::new(false) })
    }

    /// A render pass whose pixel shaders return `SurfaceOutput`, followed by a barrier.
    ///
    /// It tests only against other draws, so it must come before anything that settles the surface from compute.
    pub fn draw_in_order(&self, cmd: &mut Commands, record: impl FnOnce(&mut Commands) -> Result<()>) -> Result<()> {
        let Surface { depth, page, item, material, .. } = self.surface;
        self.draw_to(cmd, &[depth, page, item, material].map(Attachment::new), record)
    }

    /// A render pass over `colors` and the frame's depth attachment, followed by a barrier.
    pub fn draw_to(
        &self,
        cmd: &mut Commands,
        colors: &[Attachment],
        record: impl FnOnce(&mut Commands) -> Result<()>,
    ) -> Result<()> {
        // A frame that rasterizes nothing never pays for the clear.
        let depth = Attachment::new(&self.surface.raster_depth).cleared(!self.raster_depth_cleared.replace(true));
        cmd.render(&Attachments { colors, depth: Some(depth), size: self.surface.size() }, record)?;
        cmd.barrier(Access::DRAW, Access::DRAW | Access::COMPUTE);
        Ok(())
    }
}
