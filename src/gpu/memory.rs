//! Allocating a device's memory, and counting it.

use std::sync::atomic::Ordering;

use ash::{ext, vk};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::{Gpu, GpuError, Memory, Result};

/// Layers leave this many bytes of the GPU's memory, or a third of its limit, for the images of pictures.
const PICTURE_BYTES: u64 = 384 << 20;

pub(super) struct MemoryRequest<'a> {
    pub name: &'a str,
    pub requirements: vk::MemoryRequirements,
    pub memory: Memory,
    /// True for a buffer, false for an image.
    pub linear: bool,
}

/// Memory that frees itself.
pub(super) struct OwnedMemory {
    gpu: Gpu,
    pub allocation: Allocation,
    /// Where it was to be, or else [`Memory::Main`].
    pub memory: Memory,
    counted_bytes: u64,
}

impl Drop for OwnedMemory {
    fn drop(&mut self) {
        self.gpu.0.allocated_bytes.fetch_sub(self.counted_bytes, Ordering::Relaxed);
        // This fails only for an allocation that is not the allocator's own.
        let _ = self.gpu.0.allocator.lock().free(std::mem::take(&mut self.allocation));
    }
}

impl Gpu {
    /// The bytes of buffers and images that are alive in the GPU's own memory, not counting staging and read-back.
    pub fn memory_used(&self) -> u64 {
        self.0.allocated_bytes.load(Ordering::Relaxed)
    }

    /// The bytes of all buffers and images that are alive, those in main memory included.
    pub fn memory_allocated(&self) -> u64 {
        self.0.allocator.lock().generate_report().total_allocated_bytes
    }

    pub(crate) fn has_memory_limit(&self) -> bool {
        self.0.memory_limit != u64::MAX
    }

    /// The bytes of the GPU's own memory that are left, within [its limit](super::GpuOptions::memory_limit).
    pub fn memory_free(&self) -> u64 {
        self.free_in_heaps()[0].min(self.free_within_limit())
    }

    fn free_within_limit(&self) -> u64 {
        self.0.memory_limit.saturating_sub(self.memory_used())
    }

    /// The bytes left in the heaps that hold scenes, and in those that take the rest.
    fn free_in_heaps(&self) -> [u64; 2] {
        let adapter = self.adapter();
        let heaps = &adapter.heaps;
        if !adapter.report.offers(ext::memory_budget::NAME) {
            let overflow = heaps.for_overflow().map(|heap| heaps.bytes_of(heap)).sum();
            return [adapter.memory_bytes.saturating_sub(self.memory_used()), overflow];
        }
        let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
        // SAFETY: the physical device supports the extension.
        unsafe { self.instance().raw().get_physical_device_memory_properties2(adapter.raw(), &mut properties) };
        let free = |heap: usize| budget.heap_budget[heap].saturating_sub(budget.heap_usage[heap]);
        [heaps.for_scenes().map(free).sum(), heaps.for_overflow().map(free).sum()]
    }

    /// Checks that `needed` more bytes would fit in the GPU's own memory and the main memory that it can read, so that
    /// `what` can be refused before any of it is loaded.
    ///
    /// # Errors
    /// [`GpuError::OutOfMemory`], with the bytes needed and the bytes free.
    pub fn check_room(&self, what: &str, needed: u64) -> Result<()> {
        let [own, overflow] = self.free_in_heaps();
        let free = if self.adapter().heaps.are_shared { own } else { own.min(self.free_within_limit()) + overflow };
        if needed > free { Err(GpuError::OutOfMemory { what: what.into(), needed, free }) } else { Ok(()) }
    }

    /// Whether the GPU's own memory has room for so many `bytes` of a layer, and for pictures of it.
    pub(crate) fn has_room_for(&self, bytes: u64) -> bool {
        bytes.saturating_add(PICTURE_BYTES.min(self.0.memory_limit / 3)) <= self.memory_free()
    }

    /// What was meant for the GPU's own memory, and finds no room there, goes to main memory.
    pub(super) fn allocate(&self, request: &MemoryRequest) -> Result<OwnedMemory> {
        let size = request.requirements.size;
        if !matches!(request.memory, Memory::Device | Memory::Unified) {
            return self.allocate_as_asked(request);
        }
        let in_main_memory = || self.allocate_as_asked(&MemoryRequest { memory: Memory::Main, ..*request });
        let within_limit = |used: u64| used.checked_add(size).filter(|&used| used <= self.0.memory_limit);
        if self.0.allocated_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, within_limit).is_err() {
            return in_main_memory();
        }
        match self.allocate_as_asked(request) {
            Ok(mut owned) => {
                owned.counted_bytes = size;
                Ok(owned)
            }
            Err(error) => {
                self.0.allocated_bytes.fetch_sub(size, Ordering::Relaxed);
                if self.adapter().heaps.are_shared { Err(error) } else { in_main_memory() }
            }
        }
    }

    fn allocate_as_asked(&self, request: &MemoryRequest) -> Result<OwnedMemory> {
        let &MemoryRequest { name, requirements, memory, linear } = request;
        // gpu-allocator's own choice of type knows nothing of small heaps, so it is offered one type at a time.
        let allocate_in = |type_bit| {
            self.0.allocator.lock().allocate(&AllocationCreateDesc {
                name,
                requirements: requirements.memory_type_bits(type_bit),
                location: MemoryLocation::Unknown,
                linear,
                allocation_scheme: AllocationScheme::GpuAllocatorManaged,
            })
        };
        let types = self.adapter().heaps.types_for(memory).map(|index| 1 << index);
        let mut types = types.filter(|bit| requirements.memory_type_bits & bit != 0);
        let allocation = types.find_map(|bit| allocate_in(bit).ok()).ok_or_else(|| GpuError::OutOfMemory {
            what: name.into(),
            needed: requirements.size,
            free: self.memory_free(),
        })?;
        Ok(OwnedMemory { gpu: self.clone(), allocation, memory, counted_bytes: 0 })
    }
}
