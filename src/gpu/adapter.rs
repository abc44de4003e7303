//! What a physical device offers, and why it may not do.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use super::{GpuError, Image, Result};

/// The most storage buffers that one of our shaders is given.
const STORAGE_BUFFERS: u32 = 16;
/// The most storage images that one of our shaders is given.
const STORAGE_IMAGES: u32 = 8;
/// PCI and Khronos ids of Imagination, Apple, Arm, Broadcom and Qualcomm.
const TILING_VENDORS: [u32; 5] = [0x1010, 0x106b, 0x13b5, 0x14e4, 0x5143];

/// The kind of a device, from the most wanted to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceClass {
    /// A card with its own memory.
    Discrete,
    /// A GPU that shares the CPU's memory.
    Integrated,
    /// A virtual or unknown device.
    Other,
    /// A driver that draws on the CPU.
    Cpu,
}

/// What is used where a device offers it, and done without where it does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Features {
    /// `drawIndirectCount` and `multiDrawIndirect`.
    pub draw_count: bool,
    /// `geometryShader`, for one comparison technique.
    pub geometry_shader: bool,
    /// `pipelineStatisticsQuery`, to count vertex invocations.
    pub pipeline_statistics: bool,
    /// `fullDrawIndexUint32`, for the largest static index buffers.
    pub full_index_range: bool,
}

/// The limits that shape how work is split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The most bytes of one storage buffer.
    pub max_storage_bytes: u64,
    /// The most bytes of one uniform binding.
    pub max_uniform_bytes: u32,
    /// The longest side of a picture, in pixels.
    pub max_image_side: u32,
    /// The largest index of an indexed draw.
    pub max_index: u32,
    /// The bits of sub-pixel precision that the rasterizer snaps vertices to.
    pub subpixel_bits: u32,
    /// Whether the GPU stores a render pass's vertex output, which must then be bounded.
    pub tile_based: bool,
}

/// A physical device.
#[derive(Clone, Debug)]
pub struct Adapter {
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The newest Vulkan it supports: major, minor and patch.
    pub vulkan_version: [u32; 3],
    /// Its kind.
    pub class: DeviceClass,
    /// The size of its largest heap of local memory, in bytes.
    pub memory_bytes: u64,
    /// What it offers beyond the floor.
    pub features: Features,
    /// Its limits.
    pub limits: Limits,
    /// Why it cannot be used, if so.
    pub rejection: Option<String>,
    pub(super) handle: vk::PhysicalDevice,
    pub(super) heap: usize,
    /// Whether pipelines are built to keep the driver's statistics.
    pub(super) shader_statistics: bool,
    pub(super) timestamp_period_ns: f64,
    pub(super) queue_families: Vec<vk::QueueFamilyProperties>,
    extensions: Vec<vk::ExtensionProperties>,
}

impl Adapter {
    /// Asks a physical device what it offers.
    ///
    /// # Safety
    /// `handle` must belong to `instance`, which must have been created for Vulkan 1.2 or later.
    pub unsafe fn query(instance: &ash::Instance, handle: vk::PhysicalDevice) -> Self {
        let mut vulkan11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut vulkan12 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut features12 = vk::PhysicalDeviceVulkan12Features::default();
        // SAFETY: the caller vouches for the handle. Structures of Vulkan 1.2 go only to a device that has it.
        let (properties, features, memory, queue_families, extensions, depth) = unsafe {
            let properties = instance.get_physical_device_properties(handle);
            if properties.api_version >= vk::API_VERSION_1_2 {
                let mut all =
                    vk::PhysicalDeviceProperties2::default().push_next(&mut vulkan11).push_next(&mut vulkan12);
                instance.get_physical_device_properties2(handle, &mut all);
                let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut features12);
                instance.get_physical_device_features2(handle, &mut all);
            }
            (
                properties,
                instance.get_physical_device_features(handle),
                instance.get_physical_device_memory_properties(handle),
                instance.get_physical_device_queue_family_properties(handle),
                instance.enumerate_device_extension_properties(handle).unwrap_or_default(),
                instance.get_physical_device_format_properties(handle, Image::DEPTH_FORMAT).optimal_tiling_features,
            )
        };
        let text = |name: std::result::Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
        let heaps = memory.memory_heaps_as_slice().iter().enumerate();
        let local_heaps = heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let (heap, memory_bytes) =
            local_heaps.map(|(i, heap)| (i, heap.size)).max_by_key(|it| it.1).unwrap_or_default();
        let (version, limits) = (properties.api_version, properties.limits);
        let mut adapter = Self {
            name: text(properties.device_name_as_c_str()),
            driver: format!("{} {}", text(vulkan12.driver_name_as_c_str()), text(vulkan12.driver_info_as_c_str())),
            vulkan_version: [vk::api_version_major, vk::api_version_minor, vk::api_version_patch].map(|of| of(version)),
            class: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceClass::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceClass::Integrated,
                vk::PhysicalDeviceType::CPU => DeviceClass::Cpu,
                _ => DeviceClass::Other,
            },
            memory_bytes,
            features: Features {
                draw_count: features12.draw_indirect_count & features.multi_draw_indirect == vk::TRUE,
                geometry_shader: features.geometry_shader == vk::TRUE,
                pipeline_statistics: features.pipeline_statistics_query == vk::TRUE,
                full_index_range: features.full_draw_index_uint32 == vk::TRUE,
            },
            limits: Limits {
                max_storage_bytes: u64::from(limits.max_storage_buffer_range).min(vulkan11.max_memory_allocation_size),
                max_uniform_bytes: limits.max_uniform_buffer_range,
                max_image_side: limits
                    .max_image_dimension2_d
                    .min(limits.max_framebuffer_width)
                    .min(limits.max_framebuffer_height),
                max_index: limits.max_draw_indexed_index_value,
                subpixel_bits: limits.sub_pixel_precision_bits,
                tile_based: TILING_VENDORS.contains(&properties.vendor_id),
            },
            rejection: None,
            handle,
            heap,
            shader_statistics: false,
            timestamp_period_ns: limits.timestamp_period.into(),
            queue_families,
            extensions,
        };
        let needs = [
            (version >= vk::API_VERSION_1_2, "Vulkan 1.2"),
            (adapter.offers(khr::dynamic_rendering::NAME), "VK_KHR_dynamic_rendering"),
            (adapter.offers(khr::synchronization2::NAME), "VK_KHR_synchronization2"),
            (features.fragment_stores_and_atomics == vk::TRUE, "fragmentStoresAndAtomics"),
            (limits.max_per_stage_descriptor_storage_buffers >= STORAGE_BUFFERS, "16 storage buffers a stage"),
            (limits.max_per_stage_descriptor_storage_images >= STORAGE_IMAGES, "8 storage images a stage"),
            (limits.max_fragment_combined_output_resources >= STORAGE_BUFFERS + STORAGE_IMAGES, "24 outputs a pixel"),
            (depth.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT), "32-bit float depth"),
            (adapter.usable_queue_families().next().is_some(), "a queue for both graphics and compute"),
        ];
        let lacks: Vec<_> = needs.into_iter().filter(|need| !need.0).map(|need| need.1).collect();
        adapter.rejection = (!lacks.is_empty()).then(|| format!("it lacks {}", lacks.join(", ")));
        adapter
    }

    /// The physical device's handle.
    pub fn raw(&self) -> vk::PhysicalDevice {
        self.handle
    }

    /// The queue families that can draw and compute.
    pub fn usable_queue_families(&self) -> impl Iterator<Item = u32> {
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        (0..).zip(&self.queue_families).filter(move |(_, family)| family.queue_flags.contains(needed)).map(|it| it.0)
    }

    pub(super) fn offers(&self, name: &CStr) -> bool {
        self.extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
    }

    pub(super) fn reports_budget(&self) -> bool {
        self.offers(ext::memory_budget::NAME)
    }

    /// Forgets all that the device offers beyond what every supported device does.
    pub(super) fn reduce_to_floor(&mut self) {
        self.features = Features::default();
        self.limits = Limits {
            max_storage_bytes: 128 << 20,
            max_uniform_bytes: 16 << 10,
            max_index: (1 << 24) - 1,
            tile_based: true,
            ..self.limits
        };
    }

    /// The best usable adapter: of all, or of those that `wanted` names by index or by part of the name.
    ///
    /// # Errors
    /// If there is none. The text gives the reason for each adapter.
    pub fn choose(adapters: Vec<Self>, wanted: Option<&str>) -> Result<Self> {
        let matches = |index: usize, adapter: &Self| match wanted.map(|text| (text, text.parse::<usize>())) {
            Some((_, Ok(number))) if number < adapters.len() => number == index,
            Some((text, Ok(_))) if text.len() < 3 => false,
            Some((text, _)) => adapter.name.to_lowercase().contains(&text.to_lowercase()),
            None => true,
        };
        let candidates =
            adapters.iter().enumerate().filter(|(i, adapter)| adapter.rejection.is_none() && matches(*i, adapter));
        let best = candidates.min_by_key(|(_, adapter)| (adapter.class, std::cmp::Reverse(adapter.memory_bytes)));
        best.map(|(_, adapter)| adapter.clone()).ok_or_else(|| {
            let line = |(index, adapter): (usize, &Self)| {
                format!("\n  {index}: {}: {}", adapter.name, adapter.rejection.as_deref().unwrap_or("usable"))
            };
            let found: String = adapters.iter().enumerate().map(line).collect();
            GpuError::NoDevice(match wanted {
                Some(text) => format!("no usable Vulkan device matches {text:?}{found}"),
                None => format!("there is no usable Vulkan device{found}\n  help: Mesa's lavapipe needs no GPU"),
            })
        })
    }
}
