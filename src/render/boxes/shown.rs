//! One page as a frame draws it.

use glam::{DAffine3, UVec2};

use super::history::PageHistory;
use super::layer::BoxLayer;
use super::page::{Page, PageBinding};
use super::veil::longest_unit;
use crate::render::context::FrameContext;
use crate::render::look::GpuLook;
use crate::render::settings::CullMode;
use crate::shaders::boxes::lists::MAX_SPLAT_PIXELS;

/// A box that reaches this many times further than the camera looks has corners too far off to place its edges by.
const HUGE: f64 = 30.0;
/// A page is open if a ray through it meets no more boxes than this, on average.
const OPEN: f32 = 4.0;

pub(super) struct PageDraw<'a> {
    pub page: &'a Page,
    pub binding: PageBinding,
    pub history: PageHistory,
    pub look: &'a GpuLook,
    pub cover: Cover,
}

/// What the pages of one layer share.
pub(super) struct ShownLayer<'a> {
    pub boxes: &'a BoxLayer,
    pub transform: &'a DAffine3,
    pub look: &'a GpuLook,
    /// Whether the frame has many layers of boxes.
    pub is_among_many: bool,
}

/// How a page can show in the picture.
pub(super) struct Cover {
    /// Whether the splat and the rasterizer would put edges in the wrong place, or the rasterizer would hide what shows
    /// through, so that spans must draw every box.
    pub by_spans: bool,
    /// Whether any box could be too large for the splat.
    pub has_large: bool,
    /// Whether the splat takes those all the same, in larger teams.
    pub splats_large: bool,
    /// Whether its boxes hide so little of each other that the rasterizer draws them in one pass.
    pub is_drawn_once: bool,
    /// Whether it is one of many small pages, for which a second phase and render passes cost more than they save.
    pub is_small: bool,
    /// Whether its buried boxes are left out.
    pub is_hollow: bool,
    /// The corner and the size of the part of the picture that the page can cover.
    pub pixels: [UVec2; 2],
}

impl Cover {
    /// Whether any render pass must be recorded.
    pub fn rasterizes(&self) -> bool {
        self.has_large && !self.by_spans && !self.splats_large
    }

    pub fn new(frame: &FrameContext, layer: &ShownLayer, page: &Page) -> Self {
        let &ShownLayer { boxes, transform, look, is_among_many } = layer;
        let bounds = page.bounds().transformed(transform);
        let radius = (transform.matrix3.abs() * page.box_reach).length();
        let side = frame.view.largest_pixels(radius, bounds) + 1.0;
        let sizes_are_known = !boxes.gpu_written || page.sizes.buffer().is_none();
        let fits_splat =
            sizes_are_known && side * side <= frame.settings.tuning.splat_pixels.min(MAX_SPLAT_PIXELS).into();
        let may_stray = boxes.gpu_written || boxes.are_lines;
        let pixels = if may_stray { [UVec2::ZERO, frame.surface.size().into()] } else { frame.view.pixels_of(bounds) };
        let is_plain = frame.view.suits_single_precision(page.bounds(), transform, page.is_turned())
            && radius <= HUGE * frame.view.scale()
            && !page.has_needles();
        let tuning = &frame.settings.tuning;
        let is_small = is_among_many && page.count <= tuning.small_page_boxes;
        let splats_large = !fits_splat && tuning.splat_pixels > 0 && (tuning.rasterizes_large == 0 || is_small);
        // A cut face is none of the three that the rasterizer draws, and a cut or translucent box hides less than they do.
        let is_open = !look.resolved.kept.is_all() || page.veil.lets_through();
        let by_spans = (!is_plain && tuning.splat_pixels > 0) || (is_open && !fits_splat && !splats_large);
        let is_drawn_once = !fits_splat && page.count >= tuning.once_drawn_boxes && page.overlap <= OPEN;
        // A buried box whose depth tied with its neighbour's could win the pixel.
        let is_deep_enough = || {
            page.sizes.shared().min_element() / longest_unit(&transform.inverse())
                > frame.view.depth_step(bounds) as f32
        };
        let is_hollow = page.shell.as_ref().is_some_and(|shell| shell.is_current)
            && frame.settings.cull == CullMode::Occlusion
            && !page.veil.lets_through()
            && is_deep_enough();
        Self { by_spans, is_drawn_once, has_large: !fits_splat, splats_large, is_small, is_hollow, pixels }
    }
}
