//! Which pages of a layer a picture may show, and where.

use glam::UVec2;

use super::layer::VoxelLayer;
use super::page::{Page, PageBinding};
use super::slab::CellRays;
use crate::shaders::voxels::page::GROUP_SIDE;

/// A page that may show in the picture.
pub(super) struct PageInView<'a> {
    pub page: &'a Page,
    pub binding: &'a PageBinding,
    /// The first pixel, and one past the last.
    pub pixels: [UVec2; 2],
    nearest: f64,
}

impl PageInView<'_> {
    pub fn groups(&self) -> [u32; 2] {
        (self.pixels[1] - self.pixels[0]).to_array().map(|pixels| pixels.div_ceil(GROUP_SIDE))
    }
}

/// Nearest first.
pub(super) fn pages_in_view<'a>(
    rays: &CellRays,
    layer: &'a VoxelLayer,
    bindings: &'a [PageBinding],
) -> Vec<PageInView<'a>> {
    let in_view = |(page, binding): (&'a Page, &'a PageBinding)| {
        let cells = Some(binding.cells).filter(|cells| !cells.is_empty())?;
        Some(PageInView { page, binding, pixels: rays.pixels(cells)?, nearest: rays.depths(cells)[0] })
    };
    let mut pages: Vec<_> = layer.pages.iter().zip(bindings).filter_map(in_view).collect();
    pages.sort_by(|a, b| {
        a.nearest.total_cmp(&b.nearest).then(a.page.tree.corner.to_array().cmp(&b.page.tree.corner.to_array()))
    });
    pages
}
