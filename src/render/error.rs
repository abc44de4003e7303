//! What a renderer can refuse.

use super::LayerId;
use crate::gpu::GpuError;
use crate::scene::SceneError;

/// Why a renderer could not do what was asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene, a look or the camera makes no sense.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The GPU failed, or cannot hold the scene.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The layer was removed.
    #[error("there is no layer {}: it was removed, or belongs to another renderer", .0.index())]
    NoSuchLayer(LayerId),
    /// A call that does not suit the layer or the renderer's state. The text says what would.
    #[error("{0}")]
    Misuse(String),
}
