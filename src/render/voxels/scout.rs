//! Tells each ray through thin dust where to start, which spares it a long walk. `voxels/scout.hlsl` says how.

use std::ops::Range;

use glam::UVec2;

use super::page::{Page, PageBinding};
use super::slab::{CellRays, Slab};
use crate::gpu::{Access, Buffer, Commands, Gpu, Result, Set};
use crate::scene::voxels::chunk::{BRICK_SHIFT, CHUNK_SHIFT};
use crate::shaders::Specialization;
use crate::shaders::voxels::scout;

/// A thread takes every so many rows and columns of a voxel's pixels: all where it is far, and an eighth nearer by.
const STRIDES: [u32; 2] = [1, 8];
/// It takes no more than about this many of each, which bounds its work. Voxels that look wider are not scouted.
const THREAD_PIXELS: u32 = 8;
/// With so many bytes of tree for each voxel, most have a leaf to themselves.
const DUST_BYTES: u64 = 6;
/// Through a layer of fewer cells than this, a walk is short anyway.
const THINNEST: u32 = 32;
/// About how many voxels, or places for a brick, can be scouted in the time of one ray's walk.
const ITEMS_PER_RAY: u64 = 4;
/// Fewer workgroups than any device can dispatch.
const MAX_GROUPS: u64 = 1 << 24;

/// Each stride, and the depth from which it will do.
pub(super) fn strides(rays: &CellRays) -> [(u32, f64); 2] {
    STRIDES.map(|stride| (stride, rays.depth_of_width((stride * THREAD_PIXELS).into())))
}

/// The scouting of one page in one slab.
pub(super) struct Scout {
    /// The part of the buffer of starts that the page's pixels lie in.
    bytes: Range<u64>,
    chunks: u32,
    stride: u32,
}

impl Scout {
    /// There is none unless it is worth doing for each of so many `slabs`. `pixels` are the first and one past the last.
    pub fn new(
        page: &Page,
        binding: &PageBinding,
        pixels: [UVec2; 2],
        width: u32,
        slabs: usize,
        stride: u32,
    ) -> Option<Self> {
        let root = &page.tree.root;
        let cells = binding.cells.moved(-page.tree.corner);
        let chunks = (((cells.max - 1) >> CHUNK_SHIFT) - (cells.min >> CHUNK_SHIFT) + 1).as_u64vec3().element_product();
        // Of the threads that a stride adds, nearly all end at once.
        let items = root.count + (chunks << (3 * (CHUNK_SHIFT - BRICK_SHIFT))) * u64::from(stride);
        let rays = (pixels[1] - pixels[0]).as_u64vec2().element_product();
        let is_dust = root.tree_bytes >= DUST_BYTES * root.count && cells.size().min_element() >= THINNEST;
        let row_start = |row: u32| u64::from(row) * u64::from(width) * size_of::<f32>() as u64;
        let can_dispatch = chunks * u64::from(stride.pow(2)) <= MAX_GROUPS;
        (is_dust && can_dispatch && binding.variant.cut_planes == 0 && items * slabs as u64 <= ITEMS_PER_RAY * rays)
            .then(|| Self { bytes: row_start(pixels[0].y)..row_start(pixels[1].y), chunks: chunks as u32, stride })
    }

    /// `variant`, `sets` and `slab` are those of the trace that follows.
    pub fn run(
        &self,
        cmd: &mut Commands,
        starts: &Buffer,
        variant: Specialization,
        sets: &[Set],
        slab: &Slab,
    ) -> Result<()> {
        cmd.barrier(Access::COMPUTE, Access::TRANSFER);
        cmd.fill(&starts.slice(self.bytes.start, self.bytes.end - self.bytes.start), f32::MAX.to_bits());
        cmd.barrier(Access::TRANSFER, Access::COMPUTE);
        cmd.compute_with(&scout::CS_MAIN, (variant, scout::Variant { stride: self.stride }), sets)?
            .push(slab)
            .dispatch_flat(self.chunks * self.stride.pow(2));
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        Ok(())
    }
}

/// A time for each pixel, row by row. It is made on first use, and only grows.
#[derive(Default)]
pub(super) struct Starts(Option<Buffer>);

impl Starts {
    /// There is none for a picture that is too large for one binding.
    pub fn take(&mut self, gpu: &Gpu, [width, height]: [u32; 2]) -> Result<Option<Buffer>> {
        let pixels = width as usize * height as usize;
        let bytes = (pixels * size_of::<f32>()) as u64;
        if bytes > gpu.limits().max_storage_bytes {
            return Ok(None);
        }
        Buffer::at_least::<f32>(gpu, "ray starts", pixels, &mut self.0).map(Some)
    }
}
