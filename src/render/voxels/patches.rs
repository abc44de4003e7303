//! Drawing many layers that look small side by side. On the surface itself, each would have to wait for the last.

use glam::UVec2;

use super::in_view::PageInView;
use super::resolve::Painting;
use super::slab::Slab;
use crate::bindings::voxels::{LayBindings, PatchBindings};
use crate::gpu::{Access, Buffer, Commands, Gpu, Result, Slice};
use crate::render::context::FrameContext;
use crate::shaders::voxels::page::GROUP_SIDE;
use crate::shaders::voxels::{lay, patch, search};
use crate::shaders::{Specialization, shader_struct};

/// The most pixels of the patches that are laid together.
const BATCH_PIXELS: u32 = 1 << 20;

shader_struct! {
    struct PatchPixel {
        id: UVec2,
        material: UVec2,
        depth: u32,
        _padding: u32,
    }
}

shader_struct! {
    struct PatchPlace {
        first_pixel: UVec2,
        size: UVec2,
        start: u32,
        _padding: u32,
    }
}

shader_struct! {
    struct LayConstants {
        first_pixel: UVec2,
        patch_count: u32,
    }
}

/// A page's own picture of itself.
pub(super) struct Patch {
    painting: Painting,
    variant: Specialization,
    /// The masks of what passes the filters, if there are any.
    shown: Option<Buffer>,
    slab: Slab,
    first_pixel: UVec2,
    /// In whole workgroups, which also makes each patch start where it can be bound.
    size: UVec2,
}

impl Patch {
    pub fn suits(page: &PageInView, most_pixels: u32) -> bool {
        size_of_patch(page).as_u64vec2().element_product() <= most_pixels.min(BATCH_PIXELS).into()
    }

    /// `slab` must hold all of the page.
    pub fn new(painting: Painting, in_view: &PageInView, slab: Slab) -> Self {
        let PageInView { page, binding, pixels: [first_pixel, _], .. } = *in_view;
        let shown = page.filter.solid_masks().cloned();
        let variant = (painting.variant, binding.variant).into();
        let size = size_of_patch(in_view);
        let mut slab = slab.for_page(page.tree.corner, first_pixel);
        slab.row_pixels = size.x;
        Self { painting, variant, shown, slab, first_pixel, size }
    }

    fn pixels(&self) -> u32 {
        self.size.element_product()
    }

    fn draw(&self, cmd: &mut Commands, frame: &FrameContext, counts: Option<&Buffer>, pixels: &Slice) -> Result<()> {
        let Painting { sets: [of_frame, of_page, of_look], ref colors, .. } = self.painting;
        let shown = self.shown.as_ref().unwrap_or(&frame.blanks.buffer);
        let search = search::Variant { filtered: self.shown.is_some(), counted: counts.is_some() };
        let own = cmd.set(PatchBindings { colors, shown, counts: counts.unwrap_or(&frame.blanks.unused), pixels })?;
        cmd.compute_with(&patch::CS_MAIN, (self.variant, search), &[of_frame, of_page, of_look, own])?
            .push(&self.slab)
            .dispatch((self.size / GROUP_SIDE).into());
        Ok(())
    }
}

fn size_of_patch(page: &PageInView) -> UVec2 {
    UVec2::from(page.groups()) * GROUP_SIDE
}

/// The patches of one frame, and the buffer that they are drawn in.
pub(super) struct Patches {
    all: Vec<Patch>,
    pixels: Buffer,
}

impl Patches {
    /// There are none if `all` is empty. `room` keeps the buffer from frame to frame.
    pub fn new(gpu: &Gpu, all: Vec<Patch>, room: &mut Option<Buffer>) -> Result<Option<Self>> {
        if all.is_empty() {
            return Ok(None);
        }
        let count = all.iter().fold(0, |sum, patch| (sum + patch.pixels()).min(BATCH_PIXELS)).next_power_of_two();
        let pixels = Buffer::at_least::<PatchPixel>(gpu, "voxel patches", count as usize, room)?;
        Ok(Some(Self { all, pixels }))
    }

    /// Settles all of the surface where a patch has the nearest voxel. The work is added to `counts`.
    pub fn draw(&self, cmd: &mut Commands, frame: &FrameContext, counts: Option<&Buffer>) -> Result<()> {
        let mut waiting = self.all.iter().peekable();
        while waiting.peek().is_some() {
            let mut places = Vec::new();
            let mut start = 0;
            while places.len() < lay::MAX_PATCHES as usize
                && let Some(patch) = waiting.next_if(|patch| start + patch.pixels() <= BATCH_PIXELS)
            {
                let end = start + patch.pixels();
                patch.draw(cmd, frame, counts, &Slice::from(&self.pixels).values::<PatchPixel>(start..end))?;
                places.push(PatchPlace { first_pixel: patch.first_pixel, size: patch.size, start, _padding: 0 });
                start = end;
            }
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
            self.lay(cmd, frame, &places)?;
            cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::DRAW);
        }
        Ok(())
    }

    fn lay(&self, cmd: &mut Commands, frame: &FrameContext, places: &[PatchPlace]) -> Result<()> {
        let first_pixel = places.iter().map(|place| place.first_pixel).fold(UVec2::MAX, UVec2::min);
        let end = places.iter().map(|place| place.first_pixel + place.size).fold(first_pixel, UVec2::max);
        let listed = cmd.transient(places)?;
        let own = cmd.set(LayBindings { places: &listed, pixels: &self.pixels })?;
        cmd.compute(&lay::CS_MAIN, &[frame.set, own])?
            .push(&LayConstants { first_pixel, patch_count: places.len() as u32 })
            .dispatch_pixels((end - first_pixel).into());
        Ok(())
    }
}
