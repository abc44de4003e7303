//! Why a layer cannot be exported.

use std::io;
use std::path::PathBuf;

use crate::scene::SceneError;

/// Why a layer cannot be exported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The layer holds meshes, or its look does not suit it.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A file's name does not say which format to write.
    #[error("cannot tell a format from the name {0:?}: end it in .csv, .parquet, .npy, .ply, .vtu or .glb")]
    UnknownFormat(PathBuf),
    /// The layer's transform skews its items, which a centre, a size and a rotation cannot describe.
    #[error("the layer is skewed, so its items are no boxes: export it as .vtu or .glb")]
    Skewed,
    /// The file would be larger than its format allows.
    #[error("the outer faces take {0} bytes, and a .glb file holds at most 4 GiB: filter or clip the layer")]
    TooLarge(u64),
    /// Writing failed.
    #[error(transparent)]
    Write(#[from] io::Error),
}
