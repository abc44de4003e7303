//! Why a scene, a technique or a measurement cannot be had.

use crate::gpu::GpuError;
use crate::render;
use crate::scene::SceneError;

/// Why a scene, a technique or a measurement cannot be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LabError {
    /// A name that is not in its list.
    #[error("there is no {what} {name:?}; choose from {}", known.join(", "))]
    Unknown {
        /// What was asked for, such as a technique.
        what: &'static str,
        /// The name given.
        name: String,
        /// The names that exist.
        known: Vec<&'static str>,
    },
    /// Text that should be a count.
    #[error("{0:?} is not a count: write a whole number up to 4.29b, as in 2500, 100k, 1.5m or 1b")]
    BadCount(String),
    /// A technique that the device cannot run, or that has nothing to draw. The text is the reason.
    #[error("{0}")]
    Unsupported(String),
    /// The scene cannot be drawn, or the GPU failed.
    #[error(transparent)]
    Render(#[from] render::Error),
}

impl From<SceneError> for LabError {
    fn from(error: SceneError) -> Self {
        Self::Render(error.into())
    }
}

impl From<GpuError> for LabError {
    fn from(error: GpuError) -> Self {
        Self::Render(error.into())
    }
}
