//! What can go wrong with a GPU.

use ash::vk;

/// What to install where there is no Vulkan, or no device that will do.
const INSTALL_DRIVER: &str = if cfg!(windows) {
    "install the current graphics driver from Intel, AMD or NVIDIA, which includes Vulkan"
} else if cfg!(target_os = "macos") {
    "install MoltenVK, with `brew install molten-vk` or as part of the Vulkan SDK"
} else {
    "install the Vulkan loader and a driver: on Debian and Ubuntu, libvulkan1 and mesa-vulkan-drivers, \
     whose lavapipe needs no GPU"
};

/// A failure of Vulkan or of the device.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The Vulkan loader is not installed.
    #[error("cannot start Vulkan: it is not installed\n  help: {INSTALL_DRIVER}")]
    NoLoader,
    /// The loader is too old, or finds no driver that starts.
    #[error("cannot start Vulkan: {0}\n  help: {INSTALL_DRIVER}")]
    NoDriver(vk::Result),
    /// Validation was asked for, and the layer cannot be loaded.
    #[error("the Vulkan validation layer is not installed\n  help: install vulkan-validationlayers or the Vulkan SDK")]
    NoValidationLayer,
    /// A capture was asked for, and RenderDoc is not loaded.
    #[error("RenderDoc is not loaded\n  help: install it, and start from it or with ENABLE_VULKAN_RENDERDOC_CAPTURE=1")]
    NoRenderDoc,
    /// RenderDoc is loaded, and a capture failed.
    #[error("RenderDoc could not capture: {0}")]
    Capture(CaptureFault),
    /// No device will do.
    #[error("{}", no_device(wanted.as_deref(), found))]
    NoDevice {
        /// The index or the part of a name that was asked for.
        wanted: Option<String>,
        /// Each device's name, and why it cannot be used, if so.
        found: Vec<(String, Option<String>)>,
    },
    /// An application's device was created without an extension that is needed.
    #[error(
        "the device was created without an extension\n  help: enable all of Adapter::needs().extensions, also on Vulkan 1.3"
    )]
    ExtensionNotEnabled,
    /// An application's queue is of this family, which cannot both draw and compute.
    #[error("queue family {0} cannot both draw and compute\n  help: use one of Adapter::usable_queue_families()")]
    WrongQueueFamily(u32),
    /// A window cannot be drawn to.
    #[error("cannot draw to the window: {0}")]
    Window(WindowFault),
    /// Something does not fit in the GPU's memory.
    #[error("{what} needs {needed} bytes of GPU memory, and {}", shortage(*needed, *free))]
    OutOfMemory {
        /// What was to be stored.
        what: String,
        /// Its size in bytes.
        needed: u64,
        /// The bytes that the driver says are left.
        free: u64,
    },
    /// Something exceeds a limit of the device other than its memory.
    #[error("{0}")]
    Limit(Exceeded),
    /// Meshes were stored for another comparison technique than the one that is to draw them.
    #[error("a mesh technique must be chosen before its layers are added")]
    StoredForOtherTechnique,
    /// The GPU stopped working, and all that it held is gone.
    #[error("the GPU was lost, by a driver reset or because it was removed\n  help: start again")]
    DeviceLost,
    /// Any other failed call.
    #[error("Vulkan could not {action}: {result}")]
    Vulkan {
        /// What was being done.
        action: &'static str,
        /// What Vulkan answered.
        result: vk::Result,
    },
}

/// Which limit something exceeds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum Exceeded {
    #[error("{name} is {}x{}, and this GPU's limit is {limit} a side", size[0], size[1])]
    ImageSide { name: String, size: [u32; 2], limit: u32 },
    #[error(
        "a shader needs {bytes} bytes in one buffer, and this GPU's limit is {limit}\n  help: draw a smaller picture or scene"
    )]
    BufferBytes { bytes: u64, limit: u64 },
    #[error("there is room for only {limit} {name}: send so many as a batch")]
    Slots { name: &'static str, limit: usize },
    #[error("a mesh has {vertices} vertices, and this GPU's limit is {limit}")]
    MeshVertices { vertices: usize, limit: u64 },
    #[error(
        "a mesh takes {bytes} bytes, and this GPU traces at most {limit} on a section: leave it uncut, or split it"
    )]
    TracedMesh { bytes: u64, limit: u64 },
    #[error(
        "attribute {name:?} takes {bytes} bytes, and this GPU's limit is {limit}: share the meshes among several layers"
    )]
    MeshAttribute { name: String, bytes: u64, limit: u64 },
    #[error(
        "{voxels} neighbouring voxels of {bytes_each} bytes each do not fit this GPU's bindings of {limit} bytes: give \
         them fewer attributes"
    )]
    VoxelRecords { voxels: u64, bytes_each: usize, limit: u64 },
    #[error("a scene may have at most {limit} layers and pages")]
    Pages { limit: usize },
}

/// Why RenderDoc could not capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureFault {
    /// It takes one capture at a time.
    #[error("another capture is running")]
    Busy,
    /// It takes paths as UTF-8.
    #[error("its folder's name is not UTF-8")]
    FolderNotUtf8,
    /// It could not capture this device, or could not write.
    #[error("it wrote no file; its log says why")]
    NoFile,
}

/// Why a window cannot be drawn to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WindowFault {
    /// It is closed or suspended, or of a kind that has no raw handle.
    #[error("it gives no handle")]
    NoHandle,
    /// The drivers lack the surface extension of its window system.
    #[error("no Vulkan driver supports its window system")]
    NoDriver,
    /// Pictures are in sRGB.
    #[error("it offers no sRGB format")]
    NoFormat,
}

fn no_device(wanted: Option<&str>, found: &[(String, Option<String>)]) -> String {
    let lines = found
        .iter()
        .enumerate()
        .map(|(index, (name, rejection))| format!("\n  {index}: {name}: {}", rejection.as_deref().unwrap_or("usable")));
    let lines: String = lines.collect();
    match wanted {
        Some(text) => format!("no usable Vulkan device matches {text:?}{lines}"),
        None => format!("there is no usable Vulkan device{lines}\n  help: {INSTALL_DRIVER}"),
    }
}

fn shortage(needed: u64, free: u64) -> String {
    if needed > free {
        format!("{free} bytes are free")
    } else {
        "the driver could not give them\n  help: close other programs, or draw a smaller picture or scene".into()
    }
}

pub(crate) type Result<T> = std::result::Result<T, GpuError>;

/// Says what a failed Vulkan call was for.
pub(crate) trait Context<T> {
    fn to(self, action: &'static str) -> Result<T>;
}

impl<T> Context<T> for ash::prelude::VkResult<T> {
    fn to(self, action: &'static str) -> Result<T> {
        self.map_err(|result| match result {
            vk::Result::ERROR_DEVICE_LOST => GpuError::DeviceLost,
            _ => GpuError::Vulkan { action, result },
        })
    }
}
