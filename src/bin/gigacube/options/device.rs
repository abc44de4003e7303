//! Which GPU to use, and how.

use anyhow::{Result, bail};
use clap::Args;
use gigacube::gpu::{Gpu, GpuOptions};

use crate::console;
use crate::shell::CommandLine;

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// A device's number in `gigacube devices`, or part of its name [default: the best that is usable]
    #[arg(long, value_name = "INDEX|NAME")]
    pub device: Option<String>,
    /// Use at most this much of the GPU's own memory, as in 6GB or 200MB. The rest of a scene lies in main memory
    #[arg(long, value_name = "SIZE", value_parser = gigacube::gpu::parse_bytes)]
    pub gpu_memory: Option<u64>,
    /// Run under the Vulkan validation layer, and fail if it is missing or reports anything
    #[arg(long)]
    pub validation: bool,
    /// Use only what every supported device has, whatever this one offers
    #[arg(long)]
    pub minimal_device: bool,
}

impl DeviceOptions {
    pub fn gpu_options(&self) -> GpuOptions {
        GpuOptions {
            device: self.device.clone(),
            validation: self.validation,
            minimal: self.minimal_device,
            memory_limit: self.gpu_memory,
            ..GpuOptions::default()
        }
    }

    /// Runs `work` on the device, and fails if the validation layer has anything to say once the device is closed.
    pub fn with_gpu<T>(&self, work: impl FnOnce(&Gpu) -> Result<T>) -> Result<T> {
        let gpu = Gpu::new(&self.gpu_options())?;
        let log = gpu.validation_log();
        let result = work(&gpu);
        drop(gpu);
        let validated = check_validation(log.take());
        result.and_then(|value| validated.map(|()| value))
    }

    pub fn write(&self, line: &mut CommandLine) {
        line.values("device", &self.device).flag("validation", self.validation);
        line.values("gpu-memory", self.gpu_memory).flag("minimal-device", self.minimal_device);
    }
}

/// Prints what the validation layer has reported, and fails if there is anything.
pub fn check_validation(messages: Vec<String>) -> Result<()> {
    messages.iter().for_each(|message| console::say(format_args!("validation: {message}")));
    if !messages.is_empty() {
        bail!("the validation layer reported the {} messages above", messages.len());
    }
    Ok(())
}
