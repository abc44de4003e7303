//! The logical device: ours, or an application's.

use std::ffi::CString;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use parking_lot::Mutex;

use super::heaps::BLOCK_BYTES;
use super::objects::Objects;
use super::saved_pipelines::SavedPipelines;
use super::{Adapter, Context, Features, GpuError, Instance, Limits, Result, ValidationLog};

/// How to choose and set up a device.
#[derive(Clone, Debug, Default)]
pub struct GpuOptions {
    /// A device's index, or part of its name. By default, the best that is usable.
    pub device: Option<String>,
    /// Turns on the validation layer, with synchronization checks. See [`Gpu::validation_log`].
    pub validation: bool,
    /// Uses only what every supported device has, whatever this one offers.
    pub minimal: bool,
    /// Has the driver keep its figures for each shader. See [`Gpu::shader_statistics`].
    pub shader_statistics: bool,
    /// The most bytes of the GPU's own memory to use. What is beyond that, or beyond the driver's budget, lies in main
    /// memory and is read from there.
    pub memory_limit: Option<u64>,
}

/// An application's own Vulkan objects, for [`Gpu::adopt`].
#[derive(Clone)]
pub struct SharedDevice {
    /// The loader.
    pub entry: ash::Entry,
    /// An instance for Vulkan 1.2 or later.
    pub instance: ash::Instance,
    /// Whether the instance has `VK_EXT_debug_utils`, so that objects get names and passes get markers.
    pub debug_utils: bool,
    /// The physical device. To do without one of its `features`, turn it off before asking what it needs.
    pub adapter: Adapter,
    /// A device that was created with what the adapter [needs](Adapter::needs).
    pub device: ash::Device,
    /// The family of `queue`: one of the adapter's [usable ones](Adapter::usable_queue_families).
    pub queue_family: u32,
    /// The queue that frames are submitted to.
    pub queue: vk::Queue,
}

impl fmt::Debug for SharedDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("SharedDevice");
        fields.field("adapter", &self.adapter.name).field("device", &self.device.handle()).finish_non_exhaustive()
    }
}

/// A Vulkan device and one queue. Clones share them.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Device>);

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu").field("adapter", &self.adapter().name).finish_non_exhaustive()
    }
}

pub(super) struct Device {
    pub raw: ash::Device,
    pub rendering: khr::dynamic_rendering::Device,
    pub debug: Option<ext::debug_utils::Device>,
    pub queue: Mutex<vk::Queue>,
    pub objects: Mutex<Objects>,
    pub saved_pipelines: SavedPipelines,
    pub allocator: ManuallyDrop<Mutex<Allocator>>,
    pub allocated_bytes: AtomicU64,
    pub memory_limit: u64,
    pub owned: bool,
    /// Whether the CPU may write the memory that shaders read fastest.
    pub unified_memory: bool,
    queue_family: u32,
    adapter: Adapter,
    instance: Arc<Instance>,
}

impl Gpu {
    /// Starts Vulkan and opens a device, for pictures with no window.
    ///
    /// # Errors
    /// If there is no Vulkan, no usable device, or no validation layer when one is asked for.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        Self::open(Instance::new(options.validation)?, options, None)
    }

    /// Opens a device of `instance` that can present to `surface`, if one is given.
    pub(super) fn open(instance: Arc<Instance>, options: &GpuOptions, surface: Option<vk::SurfaceKHR>) -> Result<Self> {
        let mut adapters = instance.adapters()?;
        for adapter in adapters.iter_mut().filter(|adapter| adapter.rejection.is_none()) {
            adapter.rejection = match queue_family_of(&instance, adapter, surface) {
                Ok(Some(_)) => None,
                Ok(None) => Some("it cannot present to this window".into()),
                Err(error) => Some(error.to_string()),
            };
        }
        let mut adapter = Adapter::choose(adapters, options.device.as_deref())?;
        if options.minimal {
            adapter.reduce_to_floor();
        }
        adapter.shader_statistics =
            options.shader_statistics && adapter.report.offers(khr::pipeline_executable_properties::NAME);
        let queue_family = queue_family_of(&instance, &adapter, surface)?.unwrap_or_default();
        let raw = create_device(&instance, &adapter, queue_family, surface.is_some())?;
        // SAFETY: the device was created with this one queue.
        let queue = unsafe { raw.get_device_queue(queue_family, 0) };
        let mut device = Device::new(instance, adapter, raw, queue_family, queue)?;
        device.owned = true;
        device.memory_limit = options.memory_limit.unwrap_or(u64::MAX);
        device.unified_memory &= !options.minimal;
        Ok(Self(Arc::new(device)))
    }

    /// Whether the library opened it, and so may submit work and wait whenever it likes.
    pub(crate) fn is_owned(&self) -> bool {
        self.0.owned
    }

    /// Uses an application's own device.
    ///
    /// The library submits to the queue, or waits for it, only in calls that say so, and when a renderer with
    /// unfinished frames is dropped.
    ///
    /// # Errors
    /// If the device lacks something that is needed.
    ///
    /// # Safety
    /// The objects must be as their fields describe, and outlive this `Gpu` and all that is made from it. No other
    /// thread may use the queue while the library does.
    pub unsafe fn adopt(shared: SharedDevice) -> Result<Self> {
        let adapter = Adapter::choose(vec![shared.adapter], None)?;
        let begin_rendering = c"vkCmdBeginRenderingKHR".as_ptr();
        // SAFETY: the caller vouches for the instance and the device.
        if unsafe { shared.instance.get_device_proc_addr(shared.device.handle(), begin_rendering) }.is_none() {
            return Err(GpuError::ExtensionNotEnabled);
        }
        if !adapter.usable_queue_families().any(|family| family == shared.queue_family) {
            return Err(GpuError::WrongQueueFamily(shared.queue_family));
        }
        let instance = Instance::shared(shared.entry, shared.instance, shared.debug_utils);
        Ok(Self(Arc::new(Device::new(instance, adapter, shared.device, shared.queue_family, shared.queue)?)))
    }

    /// The physical device, with the features and limits in use.
    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }

    /// The instance.
    pub fn instance(&self) -> &Instance {
        &self.0.instance
    }

    /// The device's handle and functions.
    pub fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    /// The family of the queue.
    pub fn queue_family(&self) -> u32 {
        self.0.queue_family
    }

    /// Runs `use_queue` while no other thread of this library uses the queue.
    pub fn with_queue<T>(&self, use_queue: impl FnOnce(vk::Queue) -> T) -> T {
        use_queue(*self.0.queue.lock())
    }

    /// What the validation layer has reported.
    pub fn validation_log(&self) -> ValidationLog {
        self.0.instance.validation_log()
    }

    /// Waits until the queue has run all that was submitted.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn wait_idle(&self) -> Result<()> {
        // SAFETY: the lock gives this thread the queue.
        self.with_queue(|queue| unsafe { self.raw().queue_wait_idle(queue) }).to("wait for the GPU")
    }

    pub(crate) fn features(&self) -> Features {
        self.adapter().features
    }

    pub(crate) fn limits(&self) -> Limits {
        self.adapter().limits
    }

    /// Gives an object the name that debuggers and validation messages show.
    pub(super) fn name(&self, object: impl vk::Handle, name: &str) {
        if let (Some(debug), Ok(name)) = (&self.0.debug, CString::new(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
            // SAFETY: callers name an object of this device that they have just made. A missing name harms nothing.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }
}

/// The first usable queue family that can present to `surface`, if one is given.
fn queue_family_of(instance: &Instance, adapter: &Adapter, surface: Option<vk::SurfaceKHR>) -> Result<Option<u32>> {
    let Some(surface) = surface else { return Ok(adapter.usable_queue_families().next()) };
    let functions = khr::surface::Instance::new(instance.entry(), instance.raw());
    for family in adapter.usable_queue_families() {
        // SAFETY: the surface and the device are this instance's, and the family exists.
        let presents = unsafe { functions.get_physical_device_surface_support(adapter.raw(), family, surface) };
        if presents.to("ask whether a device can present")? && adapter.report.offers(khr::swapchain::NAME) {
            return Ok(Some(family));
        }
    }
    Ok(None)
}

fn create_device(instance: &Instance, adapter: &Adapter, queue_family: u32, presents: bool) -> Result<ash::Device> {
    let mut needs = adapter.needs();
    needs.extensions.extend(presents.then_some(khr::swapchain::NAME));
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    let info = needs.enable(vk::DeviceCreateInfo::default().queue_create_infos(&queues));
    // SAFETY: the adapter offers all that is enabled, and all that `info` points to outlives the call.
    unsafe { instance.raw().create_device(adapter.raw(), &info, None) }.to("open the device")
}

impl Device {
    fn new(
        instance: Arc<Instance>,
        adapter: Adapter,
        raw: ash::Device,
        queue_family: u32,
        queue: vk::Queue,
    ) -> Result<Self> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw().clone(),
            device: raw.clone(),
            physical_device: adapter.raw(),
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES / 2),
        });
        // It fails only for a null physical device.
        let allocator = allocator.map_err(|_| vk::Result::ERROR_INITIALIZATION_FAILED).to("set up its memory")?;
        Ok(Self {
            rendering: khr::dynamic_rendering::Device::new(instance.raw(), &raw),
            debug: instance.has_debug_utils().then(|| ext::debug_utils::Device::new(instance.raw(), &raw)),
            queue: Mutex::new(queue),
            objects: Mutex::default(),
            // A pipeline that was not compiled in this run may have no statistics.
            saved_pipelines: match adapter.shader_statistics {
                true => SavedPipelines::default(),
                false => SavedPipelines::load(&raw, &adapter.report),
            },
            memory_limit: u64::MAX,
            owned: false,
            unified_memory: adapter.heaps.are_shared,
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            allocated_bytes: AtomicU64::new(0),
            raw,
            queue_family,
            adapter,
            instance,
        })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: all that uses the device holds a `Gpu` until the GPU is done with it, so nothing is left or running.
        unsafe {
            self.objects.get_mut().destroy(&self.raw);
            self.saved_pipelines.save_and_destroy(&self.raw);
            ManuallyDrop::drop(&mut self.allocator);
            if self.owned {
                self.raw.destroy_device(None);
            }
        }
    }
}
