//! What can go wrong with a GPU.

use ash::vk;

/// A failure of Vulkan or of the device.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The Vulkan loader is missing or too old, or finds no driver.
    #[error("cannot start Vulkan: {0}\n  help: install a Vulkan 1.2 driver; Mesa's lavapipe needs no GPU")]
    NoVulkan(String),
    /// Validation was asked for, and the layer cannot be loaded.
    #[error("the Vulkan validation layer is not installed\n  help: install vulkan-validationlayers or the Vulkan SDK")]
    NoValidationLayer,
    /// A capture was asked for, and RenderDoc is not loaded.
    #[error("RenderDoc is not loaded\n  help: install it, and start from it or with ENABLE_VULKAN_RENDERDOC_CAPTURE=1")]
    NoRenderDoc,
    /// RenderDoc is loaded, and a capture failed for this reason.
    #[error("RenderDoc could not capture: {0}")]
    Capture(&'static str),
    /// No device will do. The text gives the reason for each.
    #[error("{0}")]
    NoDevice(String),
    /// Something does not fit in the GPU's memory.
    #[error("{what} needs {needed} bytes of GPU memory, and {free} bytes are free")]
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
    Limit(String),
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
