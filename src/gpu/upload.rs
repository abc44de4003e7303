//! Data that waits in staging memory for the next frame to copy it, so that no change waits for the GPU.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use ash::vk;
use bytemuck::Pod;

use super::staging::Staging;
use super::{Access, Buffer, Commands, Errands, Gpu, Image, Memory, Result, Slice};
use crate::parallel::for_each_chunk;

/// A large buffer is staged in pieces of this many bytes. On a queue of our own, each is sent while the next is written.
const PIECE_BYTES: usize = 32 << 20;
/// Fewer values than this are not worth another thread.
const VALUES_PER_TASK: usize = 1 << 14;
const BYTES_PER_TASK: usize = 1 << 18;
/// A buffer of fewer bytes is not worth moving to main memory.
const SMALL_BYTES: u64 = 256 << 10;

pub(crate) struct Uploads {
    gpu: Gpu,
    /// For changes, and for what shaders read where it is.
    staging: Staging,
    /// For the first contents of buffers and images.
    bulk: Staging,
    /// The first contents of buffers. Nothing uses them yet, so these may be copied at any time.
    fresh: Vec<(Slice, Slice)>,
    fills: Vec<(Buffer, u32)>,
    textures: Vec<(Slice, Image)>,
    /// Changes, which must be copied in order and between frames.
    edits: Vec<(Slice, Slice)>,
    /// See [`leaving`](Self::leaving).
    left_bytes: Option<u64>,
}

/// [`Uploads`] whose new buffers give way to others.
pub(crate) struct Leaving<'a>(&'a mut Uploads);

impl Deref for Leaving<'_> {
    type Target = Uploads;

    fn deref(&self) -> &Uploads {
        self.0
    }
}

impl DerefMut for Leaving<'_> {
    fn deref_mut(&mut self) -> &mut Uploads {
        self.0
    }
}

impl Drop for Leaving<'_> {
    fn drop(&mut self) {
        self.0.left_bytes = None;
    }
}

impl Uploads {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            staging: Staging::new(gpu, Memory::Upload),
            bulk: Staging::new(gpu, Memory::Bulk),
            fresh: Vec::new(),
            fills: Vec::new(),
            textures: Vec::new(),
            edits: Vec::new(),
            left_bytes: None,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// For buffers of which a frame reads little. They go to main memory unless, beside room for pictures, so many
    /// `bytes` of the GPU's own stay free.
    pub fn leaving(&mut self, bytes: u64) -> Leaving<'_> {
        self.left_bytes = Some(bytes);
        Leaving(self)
    }

    /// A device buffer that will hold `values`.
    pub fn buffer<T: Pod>(&mut self, name: &str, values: &[T]) -> Result<Buffer> {
        let buffer = self.unfilled::<T>(name, values.len())?;
        self.fill(&buffer, 0, values)?;
        Ok(buffer)
    }

    /// A device buffer that will hold `count` values, made on all cores.
    pub fn buffer_with<T: Pod + Send>(
        &mut self,
        name: &str,
        count: usize,
        value: impl Fn(usize) -> T + Sync,
    ) -> Result<Buffer> {
        self.buffer_in_pieces(name, count, |first, values: &mut [T]| {
            for_each_chunk(values, VALUES_PER_TASK, |start, values| {
                (first + start..).zip(values).for_each(|(index, place)| *place = value(index));
            });
        })
    }

    /// A device buffer that will hold `count` values. `fill` writes a piece, given the number of its first value.
    pub fn buffer_in_pieces<T: Pod>(
        &mut self,
        name: &str,
        count: usize,
        fill: impl Fn(usize, &mut [T]),
    ) -> Result<Buffer> {
        let buffer = self.unfilled::<T>(name, count)?;
        self.fill_with(&buffer, count, fill)?;
        Ok(buffer)
    }

    /// A device buffer with room for `count` values.
    pub fn unfilled<T>(&mut self, name: &str, count: usize) -> Result<Buffer> {
        let bytes = (count * size_of::<T>()) as u64;
        let memory = match self.left_bytes.filter(|_| bytes >= SMALL_BYTES) {
            Some(left) if !self.gpu.has_room_for(bytes + left) => Memory::Main,
            _ if self.gpu.0.unified_memory => Memory::Unified,
            _ => Memory::Device,
        };
        Buffer::new(&self.gpu, name, bytes, memory)
    }

    /// Gives a buffer that no frame has used, and no errand is using, its values from number `first` on.
    pub fn fill<T: Pod>(&mut self, buffer: &Buffer, first: usize, values: &[T]) -> Result<()> {
        let from: &[u8] = bytemuck::cast_slice(values);
        self.fill_in_pieces(&buffer.slice((first * size_of::<T>()) as u64, from.len() as u64), 1, &|first, piece| {
            for_each_chunk(piece, BYTES_PER_TASK, |start, to| to.copy_from_slice(&from[first + start..][..to.len()]));
        })
    }

    /// The same for its first `count` values. `fill` writes a piece, given the number of its first value.
    pub fn fill_with<T: Pod>(&mut self, buffer: &Buffer, count: usize, fill: impl Fn(usize, &mut [T])) -> Result<()> {
        let fill = |first, bytes: &mut [u8]| fill(first / size_of::<T>(), bytemuck::cast_slice_mut(bytes));
        self.fill_in_pieces(&buffer.slice(0, (count * size_of::<T>()) as u64), size_of::<T>(), &fill)
    }

    /// `fill` gets whole values of `value_bytes`, and the number of their first byte.
    fn fill_in_pieces(&mut self, to: &Slice, value_bytes: usize, fill: &dyn Fn(usize, &mut [u8])) -> Result<()> {
        if to.buffer.is_written_in_place() {
            // SAFETY: the callers know that nothing else uses its memory.
            fill(0, unsafe { to.mapped().as_mut() });
            return Ok(());
        }
        let piece = PIECE_BYTES / value_bytes * value_bytes;
        let mut errands = None;
        for first in (0..to.size as usize).step_by(piece) {
            let staged = self.bulk.write(piece.min(to.size as usize - first), |bytes| fill(first, bytes))?;
            self.fresh.push((staged.clone(), to.buffer.slice(to.offset + first as u64, staged.size)));
            if self.gpu.is_owned() && self.fresh.iter().map(|copy| copy.0.size).sum::<u64>() >= piece as u64 {
                let errands = match &mut errands {
                    Some(errands) => errands,
                    None => errands.insert(Errands::new(&self.gpu)?),
                };
                self.send_new(errands)?;
            }
        }
        errands.map_or(Ok(()), |mut errands| errands.wait())
    }

    /// Sends the first contents of buffers now, and not with the next frame.
    pub fn send_new(&mut self, errands: &mut Errands) -> Result<()> {
        errands.send(|cmd| {
            self.fresh.iter().for_each(|(staged, to)| cmd.copy(staged, to));
            Ok(())
        })?;
        // Only now, so that after a failure the next frame still fills the other layers' buffers.
        self.fresh.clear();
        Ok(())
    }

    /// The first `count` values of a buffer that an errand has written. This waits for the GPU.
    pub fn read<T: Pod>(&mut self, buffer: &Buffer, count: usize) -> Result<Vec<T>> {
        let read = Errands::new(&self.gpu)?.run(|cmd| cmd.read(&buffer.slice(0, (count * size_of::<T>()) as u64)))?;
        Ok(read.get().unwrap_or_default().to_vec())
    }

    /// A device buffer of `count` words that the GPU will set to `word`.
    pub fn filled(&mut self, name: &str, count: usize, word: u32) -> Result<Buffer> {
        let buffer = Buffer::of::<u32>(&self.gpu, name, count)?;
        self.fills.push((buffer.clone(), word));
        Ok(buffer)
    }

    /// An image for shaders to sample or load, that will hold `texels`, one for each texel of `format`.
    pub fn texture<T: Pod>(&mut self, name: &str, format: vk::Format, size: [u32; 2], texels: &[T]) -> Result<Image> {
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        self.fill_image(Image::new(&self.gpu, name, format, size, usage)?, texels)
    }

    /// An image for shaders to sample, that will hold `texels` of four sRGB bytes each, and all its smaller levels.
    pub fn color_texture<T: Pod>(&mut self, name: &str, size: [u32; 2], texels: &[T]) -> Result<Image> {
        use vk::ImageUsageFlags as Usage;
        let usage = Usage::SAMPLED | Usage::TRANSFER_DST | Usage::TRANSFER_SRC;
        let levels = size[0].max(size[1]).ilog2() + 1;
        self.fill_image(Image::with_levels(&self.gpu, name, vk::Format::R8G8B8A8_SRGB, size, usage, levels)?, texels)
    }

    fn fill_image<T: Pod>(&mut self, image: Image, texels: &[T]) -> Result<Image> {
        assert_eq!(texels.len(), image.size()[0] as usize * image.size()[1] as usize);
        let staged = self.bulk.write(texels.len(), |staged| staged.copy_from_slice(texels))?;
        self.textures.push((staged, image.clone()));
        Ok(image)
    }

    /// Replaces the values of `buffer` from number `first` on. Frames already recorded see the old ones.
    pub fn write<T: Pod>(&mut self, buffer: &Buffer, first: usize, values: &[T]) -> Result<()> {
        self.write_with(buffer, first, values.len(), |staged| staged.copy_from_slice(values))
    }

    /// The same, with `fill` writing `count` values straight to staging memory, which it must not read.
    pub fn write_with<T: Pod>(
        &mut self,
        buffer: &Buffer,
        first: usize,
        count: usize,
        fill: impl FnOnce(&mut [T]),
    ) -> Result<()> {
        if count > 0 {
            let staged = self.stage(count, fill)?;
            self.edits.push((staged.clone(), buffer.slice((first * size_of::<T>()) as u64, staged.size)));
        }
        Ok(())
    }

    /// A device buffer of `size` bytes that will start with all that `old` holds, waiting changes included.
    pub fn grown(&mut self, old: &Buffer, name: &str, size: u64) -> Result<Buffer> {
        let new = Buffer::new(&self.gpu, name, size.max(old.size()), Memory::Device)?;
        self.edits.push((old.into(), new.slice(0, old.size())));
        Ok(new)
    }

    /// Has `fill` write `count` values, at least one, for a later frame's shaders to read where they are.
    pub fn stage<T: Pod>(&mut self, count: usize, fill: impl FnOnce(&mut [T])) -> Result<Slice> {
        self.staging.write(count, fill)
    }

    /// Replaces the bytes of `buffer` from `offset` on with those that were `staged`, and says how many they are.
    pub fn write_staged(&mut self, buffer: &Buffer, offset: u64, staged: Slice) -> u64 {
        let size = staged.size;
        self.edits.push((staged, buffer.slice(offset, size)));
        size
    }

    /// Drops the waiting copies to `buffer`, so that replacing its content with no frame between piles up nothing.
    pub fn forget(&mut self, buffer: &Buffer) {
        self.fresh.retain(|(_, to)| to.buffer.raw() != buffer.raw());
        self.edits.retain(|(_, to)| to.buffer.raw() != buffer.raw());
    }

    /// Records all waiting copies. The caller puts barriers before and after.
    pub fn record(&mut self, cmd: &mut Commands) {
        let copies = self.fresh.iter().chain(&self.edits).map(|copy| &copy.0);
        cmd.timing.uploaded_bytes += copies.chain(self.textures.iter().map(|it| &it.0)).map(|it| it.size).sum::<u64>();
        if !self.fills.is_empty() {
            self.fills.drain(..).for_each(|(buffer, word)| cmd.fill(&(&buffer).into(), word));
            cmd.barrier(Access::TRANSFER, Access::TRANSFER);
        }
        for (staged, image) in self.textures.drain(..) {
            let [width, height] = image.size().map(u64::from);
            cmd.copy_to_image(&staged, staged.size / (width * height), &image);
            cmd.fill_levels(&image);
        }
        // The ranges written since the last barrier, by buffer and start. They never overlap.
        let mut written: BTreeMap<(vk::Buffer, u64), u64> = BTreeMap::new();
        for (staged, to) in self.fresh.drain(..).chain(self.edits.drain(..)) {
            let was_written = |slice: &Slice| {
                let before_end = (slice.buffer.raw(), 0)..(slice.buffer.raw(), slice.offset + slice.size);
                written.range(before_end).next_back().is_some_and(|(_, &end)| end > slice.offset)
            };
            if was_written(&staged) || was_written(&to) {
                cmd.barrier(Access::TRANSFER, Access::TRANSFER);
                written.clear();
            }
            written.insert((to.buffer.raw(), to.offset), to.offset + to.size);
            cmd.copy(&staged, &to);
        }
        self.staging.trim();
        self.bulk.trim();
    }
}
