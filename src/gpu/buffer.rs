//! Buffers.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;

use super::memory::{MemoryRequest, OwnedMemory};
use super::serial::next_serial;
use super::{Context, Gpu, Memory, Result};

/// A shared handle to a buffer that can be put to any use.
#[derive(Clone)]
pub(crate) struct Buffer(pub(super) Arc<OwnedBuffer>);

pub(super) struct OwnedBuffer {
    gpu: Gpu,
    pub serial: u64,
    raw: vk::Buffer,
    size: u64,
    memory: Option<OwnedMemory>,
}

impl Buffer {
    /// Every device accepts bindings at multiples of this many bytes.
    pub const ALIGNMENT: u64 = 256;

    /// A buffer of undefined content. An empty one gets a few bytes, since Vulkan has none.
    pub fn new(gpu: &Gpu, name: &str, size: u64, memory: Memory) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let size = size.max(1).next_multiple_of(16);
        let usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::INDEX_BUFFER | Usage::VERTEX_BUFFER;
        let usage = usage | Usage::INDIRECT_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // SAFETY: the size is not zero.
        let raw = unsafe { gpu.raw().create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None) };
        let mut buffer = OwnedBuffer {
            gpu: gpu.clone(),
            serial: next_serial(),
            raw: raw.to("create a buffer")?,
            size,
            memory: None,
        };
        gpu.name(buffer.raw, name);

        // SAFETY: the buffer is this device's.
        let mut requirements = unsafe { gpu.raw().get_buffer_memory_requirements(buffer.raw) };
        // Mapped memory is viewed as slices of vectors.
        requirements.alignment = requirements.alignment.max(64);
        let owned = gpu.allocate(&MemoryRequest { name, requirements, memory, linear: true })?;
        let allocation = &buffer.memory.insert(owned).allocation;
        // SAFETY: the memory was allocated for this buffer, and lives as long.
        unsafe { gpu.raw().bind_buffer_memory(buffer.raw, allocation.memory(), allocation.offset()) }
            .to("bind a buffer's memory")?;
        Ok(Self(Arc::new(buffer)))
    }

    /// A device buffer of undefined content, with room for `count` values.
    pub fn of<T>(gpu: &Gpu, name: &str, count: usize) -> Result<Self> {
        Self::new(gpu, name, count as u64 * size_of::<T>() as u64, Memory::Device)
    }

    /// The same, unless `kept` holds one that is large enough. `kept` then has it for the next call.
    pub fn at_least<T>(gpu: &Gpu, name: &str, count: usize, kept: &mut Option<Self>) -> Result<Self> {
        let buffer = match kept.take().filter(|buffer| buffer.size() >= count as u64 * size_of::<T>() as u64) {
            Some(buffer) => buffer,
            None => Self::of::<T>(gpu, name, count)?,
        };
        Ok(kept.insert(buffer).clone())
    }

    pub fn raw(&self) -> vk::Buffer {
        self.0.raw
    }

    /// The size in bytes, which may be a little more than was asked for.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// `size` bytes from `offset`, which must be inside the buffer.
    pub fn slice(&self, offset: u64, size: u64) -> Slice {
        assert!(offset + size <= self.size(), "{size} bytes at {offset} are not inside a buffer of {}", self.size());
        Slice { buffer: self.clone(), offset, size }
    }

    /// Whether the CPU writes its first contents in place, with no staging.
    pub(super) fn is_written_in_place(&self) -> bool {
        let is_mapped = |owned: &OwnedMemory| owned.allocation.mapped_ptr().is_some();
        self.0.memory.as_ref().is_some_and(|owned| owned.memory != Memory::Device && is_mapped(owned))
    }

    /// Whether no other handle exists, so that the GPU is not using the buffer.
    pub(super) fn is_unshared(&mut self) -> bool {
        Arc::get_mut(&mut self.0).is_some()
    }
}

impl Drop for OwnedBuffer {
    fn drop(&mut self) {
        // SAFETY: commands that use the buffer hold a handle to it until they have run.
        unsafe { self.gpu.raw().destroy_buffer(self.raw, None) };
    }
}

/// Some bytes of a buffer.
#[derive(Clone)]
pub(crate) struct Slice {
    pub(super) buffer: Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Slice {
    /// The values numbered `range`, of a slice that holds `T`s.
    pub fn values<T>(&self, range: std::ops::Range<u32>) -> Self {
        let [start, end] = [range.start, range.end].map(|index| u64::from(index) * size_of::<T>() as u64);
        assert!(start <= end && end <= self.size);
        self.buffer.slice(self.offset + start, end - start)
    }

    /// The slice's place in the CPU's address space. Mapped memory is always coherent, so nothing is flushed.
    pub(super) fn mapped(&self) -> NonNull<[u8]> {
        let start = self.buffer.0.memory.as_ref().and_then(|memory| memory.allocation.mapped_ptr());
        let start = start.expect("only buffers in mapped memory are written or read by the CPU").cast::<u8>();
        // SAFETY: `Buffer::slice` checked that the offset is inside the buffer.
        NonNull::slice_from_raw_parts(unsafe { start.add(self.offset as usize) }, self.size as usize)
    }
}

impl From<&Buffer> for Slice {
    fn from(buffer: &Buffer) -> Self {
        buffer.slice(0, buffer.size())
    }
}
