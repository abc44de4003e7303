//! The thin Vulkan layer.
//!
//! Buffers and images are shared handles. [`Commands`] keeps a handle to all that it records until it is told that the
//! GPU is done, so dropping one is always safe and never waits.

mod adapter;
mod appender;
mod arena;
mod barrier;
mod bindings;
mod buffer;
mod bytes;
mod capture;
mod commands;
mod demands;
mod description;
mod descriptors;
mod device;
mod draw;
mod errands;
mod error;
mod heaps;
mod image;
mod instance;
mod levels;
mod loader;
mod memory;
#[cfg(all(test, target_os = "linux"))]
mod metal;
mod needs;
mod objects;
mod pipeline;
mod replay;
mod report;
mod sampler;
mod saved_pipelines;
mod secondary;
mod serial;
mod slot_pool;
mod staging;
mod statistics;
mod submit;
#[cfg(feature = "window")]
mod swapchain;
mod timeline;
mod timing;
mod transfer;
mod upload;

pub use adapter::{Adapter, DeviceClass, Features, Limits};
pub use bytes::{BadBytes, parse_bytes};
pub use capture::Capture;
pub use commands::Commands;
pub use device::{Gpu, GpuOptions, SharedDevice};
pub use error::{CaptureFault, Exceeded, GpuError, WindowFault};
pub use instance::{Instance, ValidationLog};
pub use needs::DeviceNeeds;
pub use statistics::ShaderStatistics;
pub use submit::Submitter;
#[cfg(feature = "window")]
pub use swapchain::{Swapchain, WindowFrame};
pub use timing::{FrameId, FrameTiming, PassTime};

pub(crate) use appender::Appender;
pub(crate) use barrier::Access;
pub(crate) use bindings::{Binding, Bindings, Region};
pub(crate) use buffer::{Buffer, Slice};
pub(crate) use description::{Raster, Sampling, VertexStream};
pub(crate) use descriptors::Set;
pub(crate) use draw::{Attachment, Attachments, DrawCommand};
pub(crate) use errands::Errands;
pub(crate) use error::{Context, Result};
pub(crate) use heaps::Memory;
pub(crate) use image::Image;
pub(crate) use slot_pool::SlotPool;
pub(crate) use timeline::Timeline;
pub(crate) use transfer::{Readback, ReadbackPool};
pub(crate) use upload::Uploads;
