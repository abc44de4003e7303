//! Which of a device's heaps and types of memory serve which use.

use ash::vk::{self, MemoryPropertyFlags as Flags};

/// Small buffers and images share blocks of this many bytes, or half as many where the CPU sees them.
pub(super) const BLOCK_BYTES: u64 = 64 << 20;

/// What memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    /// Where shaders read fastest.
    Device,
    /// The same, and mapped. Only for a device whose memory is the CPU's.
    Unified,
    /// Main memory, for what the device has no room for. Shaders read it over the bus. It is mapped, where it can be.
    Main,
    /// Mapped, for the CPU to write and the next frames to read.
    Upload,
    /// Mapped, for a whole layer on its way to the device. It takes none of the room that the layer needs there.
    Bulk,
    /// Mapped and cached, for the CPU to read.
    Readback,
}

/// A device's memory.
#[derive(Clone, Debug)]
pub(super) struct Heaps {
    memory: vk::PhysicalDeviceMemoryProperties,
    /// Whether it is all the CPU's. The heap that such a device calls local may be a small carve-out, and no faster.
    pub are_shared: bool,
    /// The largest local heap.
    main: usize,
}

impl Heaps {
    pub fn new(memory: vk::PhysicalDeviceMemoryProperties, are_shared: bool) -> Self {
        let heaps = memory.memory_heaps_as_slice().iter().enumerate().rev();
        let local = heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let main = local.max_by_key(|(_, heap)| heap.size).map_or(0, |(index, _)| index);
        Self { memory, are_shared, main }
    }

    /// The heaps that hold scenes.
    pub fn for_scenes(&self) -> impl Iterator<Item = usize> {
        (0..self.memory.memory_heap_count as usize).filter(|&heap| self.are_shared || heap == self.main)
    }

    /// The heaps of main memory that take what those have no room for.
    pub fn for_overflow(&self) -> impl Iterator<Item = usize> {
        let is_local = |heap: usize| self.memory.memory_heaps[heap].flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        (0..self.memory.memory_heap_count as usize).filter(move |&heap| !self.are_shared && !is_local(heap))
    }

    /// The bytes of one heap.
    pub fn bytes_of(&self, heap: usize) -> u64 {
        self.memory.memory_heaps[heap].size
    }

    /// The bytes of the heaps that hold scenes.
    pub fn scene_bytes(&self) -> u64 {
        self.for_scenes().map(|heap| self.bytes_of(heap)).sum()
    }

    /// The memory types that may serve a use, from the best. The next is tried when one is full.
    pub fn types_for(&self, memory: Memory) -> impl Iterator<Item = u32> + use<> {
        let types = (0..).zip(self.memory.memory_types_as_slice());
        let mut ranked: Vec<_> = types.filter_map(|(index, kind)| Some((self.faults(memory, kind)?, index))).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, index)| index)
    }

    /// What speaks against a type for a use, from the gravest, or `None` if it will not do.
    fn faults(&self, memory: Memory, kind: &vk::MemoryType) -> Option<[bool; 3]> {
        let has = |flags| kind.property_flags.contains(flags);
        let is_local = has(Flags::DEVICE_LOCAL);
        let is_cached = has(Flags::HOST_CACHED);
        let is_main = kind.heap_index as usize == self.main;
        // Without resizable BAR, the CPU sees 256 MiB of a card, which the driver and the application need too.
        let is_window = is_local && !is_main && !self.are_shared;
        let is_mappable = has(Flags::HOST_VISIBLE | Flags::HOST_COHERENT);
        // The other flags mark memory that is protected, lazy, or in need of an extension.
        let ordinary = Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
        let holds_a_block = self.memory.memory_heaps[kind.heap_index as usize].size >= BLOCK_BYTES;
        if is_window || !ordinary.contains(kind.property_flags) || !holds_a_block {
            return None;
        }
        match memory {
            Memory::Device => (is_local || self.are_shared).then_some([!is_local, !is_main, is_mappable]),
            Memory::Unified | Memory::Upload => is_mappable.then_some([!is_local, !is_main, false]),
            Memory::Main if has(Flags::HOST_VISIBLE) && !is_mappable => None,
            Memory::Main => (!is_local || self.are_shared).then_some([!is_mappable, is_local, false]),
            Memory::Bulk => is_mappable.then_some([is_local, false, false]),
            Memory::Readback => is_mappable.then_some([!is_cached, is_local, false]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOCAL: Flags = Flags::DEVICE_LOCAL;
    const MAPPED: Flags = Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());
    const CACHED: Flags = Flags::from_raw(MAPPED.as_raw() | Flags::HOST_CACHED.as_raw());
    const BAR: Flags = Flags::from_raw(MAPPED.as_raw() | LOCAL.as_raw());

    /// Heaps of so many MiB, and types with their heaps.
    fn heaps(sizes: &[u64], types: &[(Flags, u32)], are_shared: bool) -> Heaps {
        let mut memory = vk::PhysicalDeviceMemoryProperties {
            memory_heap_count: sizes.len() as u32,
            memory_type_count: types.len() as u32,
            ..Default::default()
        };
        for (index, &(property_flags, heap_index)) in types.iter().enumerate() {
            memory.memory_types[index] = vk::MemoryType { property_flags, heap_index };
            let heap = &mut memory.memory_heaps[heap_index as usize];
            heap.size = sizes[heap_index as usize] << 20;
            heap.flags = vk::MemoryHeapFlags::from_raw(property_flags.contains(LOCAL).into());
        }
        Heaps::new(memory, are_shared)
    }

    fn types(heaps: &Heaps, memory: Memory) -> Vec<u32> {
        heaps.types_for(memory).collect()
    }

    #[test]
    fn card_without_resizable_bar_leaves_its_small_heap_alone() {
        let card = heaps(&[8000, 16000, 256], &[(LOCAL, 0), (MAPPED, 1), (BAR, 2), (CACHED, 1)], false);
        assert_eq!(card.scene_bytes(), 8000 << 20);
        assert_eq!(types(&card, Memory::Device), [0]);
        assert_eq!(types(&card, Memory::Upload), [1, 3]);
        assert_eq!(types(&card, Memory::Bulk), [1, 3]);
        assert_eq!(types(&card, Memory::Readback), [3, 1]);
        assert_eq!(types(&card, Memory::Main), [1, 3]);
    }

    #[test]
    fn card_with_resizable_bar_takes_frames_directly_and_stages_layers_in_main_memory() {
        let needs_extension = LOCAL | Flags::DEVICE_COHERENT_AMD;
        let kinds = [(LOCAL, 0), (MAPPED, 1), (BAR, 0), (CACHED, 1), (needs_extension, 0)];
        let card = heaps(&[8000, 16000], &kinds, false);
        assert_eq!(card.scene_bytes(), 8000 << 20);
        assert_eq!(types(&card, Memory::Device), [0, 2]);
        assert_eq!(types(&card, Memory::Upload), [2, 1, 3]);
        assert_eq!(types(&card, Memory::Bulk), [1, 3, 2]);
    }

    #[test]
    fn apu_goes_on_from_its_carve_out_into_main_memory() {
        let kinds = [(LOCAL, 0), (MAPPED, 1), (BAR, 2), (CACHED, 1)];
        let apu = heaps(&[256, 7680, 256], &kinds, true);
        assert_eq!(apu.scene_bytes(), 8192 << 20);
        assert_eq!(types(&apu, Memory::Device), [0, 2, 1, 3]);
        assert_eq!(types(&apu, Memory::Unified), [2, 1, 3]);
        assert_eq!(types(&heaps(&[16, 7680, 16], &kinds, true), Memory::Device), [1, 3]);
    }
}
