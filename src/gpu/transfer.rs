//! Copies, fills and read-backs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;
use bytemuck::Pod;

use super::image::whole_image;
use super::{Access, Buffer, Commands, Gpu, Image, Memory, Result, Slice};

const READING: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const WRITING: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

/// Data on its way back from the GPU.
pub(crate) struct Readback {
    slice: Slice,
    arrived: Arc<AtomicBool>,
}

impl Readback {
    /// Whether the frame that asked for it is known to have finished.
    pub fn has_arrived(&self) -> bool {
        self.arrived.load(Ordering::Acquire)
    }

    /// The data, once the frame that asked for it is known to have finished.
    pub fn get<T: Pod>(&self) -> Option<&[T]> {
        // SAFETY: the GPU has written the bytes, and no pool gives their buffer out while this holds it.
        self.has_arrived().then(|| bytemuck::cast_slice(unsafe { self.slice.mapped().as_ref() }))
    }
}

/// Buffers that serve one read-back after another. Memory that both sides see takes milliseconds to allocate.
#[derive(Default)]
pub(crate) struct ReadbackPool(Vec<Buffer>);

impl ReadbackPool {
    fn take(&mut self, gpu: &Gpu, size: u64) -> Result<Slice> {
        let is_free = |buffer: &mut Buffer| buffer.is_unshared() && (size..=2 * size).contains(&buffer.size());
        if let Some(free) = self.0.iter_mut().position(is_free) {
            return Ok(self.0[free].slice(0, size));
        }
        self.0.retain_mut(|buffer| !buffer.is_unshared());
        let buffer = Buffer::new(gpu, "read-back", size, Memory::Readback)?;
        self.0.push(buffer.clone());
        Ok(buffer.slice(0, size))
    }
}

impl Commands {
    /// Copies `from` to the start of `to`.
    pub(crate) fn copy(&mut self, from: &Slice, to: &Slice) {
        assert!(from.size <= to.size);
        let source = self.use_slice(from);
        let destination = self.use_slice(to);
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.size };
        if from.size > 0 {
            // SAFETY: both slices are inside their buffers, which are kept.
            unsafe { self.gpu.raw().cmd_copy_buffer(self.raw, source, destination, &[region]) };
        }
    }

    /// Sets every word of `slice`.
    pub(crate) fn fill(&mut self, slice: &Slice, word: u32) {
        let buffer = self.use_slice(slice);
        // SAFETY: the slice is inside its buffer, which is kept.
        unsafe { self.gpu.raw().cmd_fill_buffer(self.raw, buffer, slice.offset, slice.size, word) };
    }

    /// Sets colour images to zeros, once all earlier use is over, and puts them in their layouts.
    pub(crate) fn clear(&mut self, images: &[&Image]) {
        self.overwrite(images, |cmd, image| {
            let zeros = vk::ClearColorValue::default();
            let range = whole_image(image.format());
            // SAFETY: the image is kept, and in this layout.
            unsafe { cmd.gpu.raw().cmd_clear_color_image(cmd.raw, image.raw(), WRITING, &zeros, &[range]) };
        });
    }

    /// Fills a colour image, as far as the tightly packed rows in `from` reach, and puts it in its layout.
    pub(crate) fn copy_to_image(&mut self, from: &Slice, texel_bytes: u64, image: &Image) {
        let [width, height] = image.size();
        let texels = from.size / texel_bytes;
        assert!((1..=u64::from(width) * u64::from(height)).contains(&texels));
        let rows = (texels / u64::from(width)) as u32;
        let rest = (texels % u64::from(width)) as u32;
        let last_row = image_region(from, [0, rows], [rest, 1])
            .buffer_offset(from.offset + from.size - u64::from(rest) * texel_bytes);
        let regions = [(rows > 0).then(|| image_region(from, [0; 2], [width, rows])), (rest > 0).then_some(last_row)];
        let regions: Vec<_> = regions.into_iter().flatten().collect();
        self.overwrite(&[image], |cmd, image| {
            let buffer = cmd.use_slice(from);
            // SAFETY: the regions are inside the slice and the image. Both are kept, and the image is in this layout.
            unsafe { cmd.gpu.raw().cmd_copy_buffer_to_image(cmd.raw, buffer, image.raw(), WRITING, &regions) };
        });
    }

    fn overwrite(&mut self, images: &[&Image], write: impl Fn(&mut Self, &Image)) {
        self.change_layouts(images, |_| [vk::ImageLayout::UNDEFINED, WRITING]);
        images.iter().for_each(|image| write(self, image));
        self.change_layouts(images, |image| [WRITING, image.layout()]);
    }

    /// Reads `slice` back, after all that was recorded before.
    pub(crate) fn read(&mut self, slice: &Slice) -> Result<Readback> {
        self.read_in(&mut ReadbackPool::default(), slice)
    }

    /// The same, into a buffer of `pool`.
    pub(crate) fn read_in(&mut self, pool: &mut ReadbackPool, slice: &Slice) -> Result<Readback> {
        self.read_with(pool, slice.size, |cmd, to| cmd.copy(slice, to))
    }

    /// Reads back `size` texels from `corner` of a colour image whose texels are `T`s, after all recorded before.
    pub(crate) fn read_image<T: Pod>(&mut self, image: &Image, corner: [u32; 2], size: [u32; 2]) -> Result<Readback> {
        self.read_image_in::<T>(&mut ReadbackPool::default(), image, [corner, size])
    }

    /// The same, into a buffer of `pool`.
    pub(crate) fn read_image_in<T: Pod>(
        &mut self,
        pool: &mut ReadbackPool,
        image: &Image,
        [corner, size]: [[u32; 2]; 2],
    ) -> Result<Readback> {
        assert!((0..2).all(|axis| corner[axis] + size[axis] <= image.size()[axis]));
        self.read_with(pool, u64::from(size[0]) * u64::from(size[1]) * size_of::<T>() as u64, |cmd, to| {
            let buffer = cmd.use_slice(to);
            let region = image_region(to, corner, size);
            cmd.change_layouts(&[image], |image| [image.layout(), READING]);
            // SAFETY: the region is inside the image, and the buffer was made to hold it.
            unsafe { cmd.gpu.raw().cmd_copy_image_to_buffer(cmd.raw, image.raw(), READING, buffer, &[region]) };
            cmd.change_layouts(&[image], |image| [READING, image.layout()]);
        })
    }

    fn read_with(
        &mut self,
        pool: &mut ReadbackPool,
        size: u64,
        copy: impl FnOnce(&mut Self, &Slice),
    ) -> Result<Readback> {
        let slice = pool.take(&self.gpu, size)?;
        self.barrier(Access::ANY, Access::TRANSFER);
        copy(self, &slice);
        self.barrier(Access::TRANSFER, Access::HOST);
        Ok(Readback { slice, arrived: self.arena.finished.clone() })
    }
}

fn image_region(slice: &Slice, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .buffer_offset(slice.offset)
        .image_subresource(
            vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1),
        )
        .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: 0 })
        .image_extent(vk::Extent3D { width, height, depth: 1 })
}
