//! What can go wrong in a window.

use std::io;
use std::path::{Path, PathBuf};

use crate::gpu::GpuError;
use crate::import::Plain;
use crate::render;
use crate::session::{CameraListError, DemoError, MovieError, SessionError, SessionFileError};

/// Why a window ended early, or why something that its user asked for could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ViewerError {
    /// There is no display to open a window on.
    #[error("cannot open a window: there is no display")]
    NoDisplay,
    /// The window system failed or refused. The text says how.
    #[error("{0}")]
    Window(String),
    /// The picture would be larger than a window can be.
    #[error("a window may be at most {limit} pixels a side")]
    TooLarge {
        /// The longest side, in pixels.
        limit: u32,
    },
    /// The window has closed, so a [`Remote`](super::Remote) has nothing to change.
    #[error("the window has closed")]
    Closed,
    /// The session cannot be shown, or the GPU failed.
    #[error(transparent)]
    Session(#[from] SessionError),
    /// A session file cannot be read or written.
    #[error(transparent)]
    SessionFile(#[from] SessionFileError),
    /// A movie cannot be written.
    #[error("cannot write the movie: {0}")]
    Movie(#[from] MovieError),
    /// A file is no list of cameras that suit the scene.
    #[error("cannot read {}: {cause}", shown(path))]
    Cameras {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: String,
    },
    /// A camera of the list no longer suits the scene.
    #[error(transparent)]
    Camera(#[from] CameraListError),
    /// A file changed while it was being read again.
    #[error("{} is still being written", shown(.0))]
    BeingWritten(PathBuf),
    /// A file that was read again holds no items.
    #[error("{} holds nothing now", shown(.0))]
    Emptied(PathBuf),
    /// What was typed names no built-in scene.
    #[error(transparent)]
    Demo(#[from] DemoError),
    /// A file cannot be written.
    #[error("cannot write {}: {cause}", shown(path))]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// The thread that loads inputs could not be started, or it panicked.
    #[error("loading failed on a fault in gigacube, or for want of a thread")]
    Loader,
    /// The [`Host`](super::Host) could not do its part.
    #[error("{0}")]
    Host(Box<dyn std::error::Error + Send + Sync>),
}

fn shown(path: &Path) -> String {
    Plain(&path.display().to_string()).to_string()
}

pub(super) type Result<T, E = ViewerError> = std::result::Result<T, E>;

impl From<render::Error> for ViewerError {
    fn from(error: render::Error) -> Self {
        Self::Session(error.into())
    }
}

impl From<GpuError> for ViewerError {
    fn from(error: GpuError) -> Self {
        Self::Session(error.into())
    }
}
