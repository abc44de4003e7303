//! The library's errors as Python's ordinary exceptions.

use std::fmt::Display;
use std::io;
use std::path::Path;

use gigacube::gpu::GpuError;
use gigacube::import::{FaultKind, ImportError};
use gigacube::scene::SceneError;
use gigacube::session::{CameraListError, DemoError, MovieError, SessionError, SessionFileError, SessionFileFault};
use gigacube::viewer::ViewerError;
use pyo3::PyErr;
use pyo3::exceptions::{PyIndexError, PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};

/// An exception that is yet to be raised. Making one needs no GIL.
#[derive(Debug)]
pub struct Failure(pub PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn value(message: impl Display) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }

    pub fn wrong_type(message: impl Display) -> Self {
        Self(PyTypeError::new_err(message.to_string()))
    }

    pub fn runtime(message: impl Display) -> Self {
        Self(PyRuntimeError::new_err(message.to_string()))
    }

    /// The `OSError` of that kind, such as `FileNotFoundError`.
    pub fn io(kind: io::ErrorKind, message: impl Display) -> Self {
        Self(io::Error::new(kind, message.to_string()).into())
    }

    pub fn unwritten(path: &Path, cause: &io::Error) -> Self {
        Self::io(cause.kind(), format!("cannot write {path:?}: {cause}"))
    }

    pub fn removed() -> Self {
        Self::value("the layer has been removed")
    }

    fn memory(message: impl Display) -> Self {
        Self(PyMemoryError::new_err(message.to_string()))
    }
}

macro_rules! value_errors {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::value(error)
            }
        }
    )*};
}
value_errors!(SceneError, DemoError, CameraListError, serde_json::Error, arrow_schema::ArrowError);

impl From<GpuError> for Failure {
    fn from(error: GpuError) -> Self {
        match error {
            GpuError::OutOfMemory { .. } => Self::memory(error),
            GpuError::Limit(_) => Self::value(error),
            _ => Self::runtime(error),
        }
    }
}

impl From<gigacube::Error> for Failure {
    fn from(error: gigacube::Error) -> Self {
        match error {
            gigacube::Error::Gpu(error) => error.into(),
            _ => Self::value(error),
        }
    }
}

impl From<ImportError> for Failure {
    fn from(error: ImportError) -> Self {
        match error.fault.kind {
            FaultKind::Io(kind) => Self::io(kind, error),
            _ => Self::value(error),
        }
    }
}

impl From<MovieError> for Failure {
    fn from(error: MovieError) -> Self {
        match &error {
            MovieError::Io(cause) => Self::io(cause.kind(), &error),
            MovieError::NoFfmpeg | MovieError::Ffmpeg(_) => Self::runtime(error),
            _ => Self::value(error),
        }
    }
}

impl From<SessionFileError> for Failure {
    fn from(error: SessionFileError) -> Self {
        match &error.fault {
            SessionFileFault::Read(cause) | SessionFileFault::Write(cause) => Self::io(cause.kind(), &error),
            _ => Self::value(error),
        }
    }
}

impl From<SessionError> for Failure {
    fn from(error: SessionError) -> Self {
        match error {
            SessionError::Import(error) => error.into(),
            SessionError::Render(error) => error.into(),
            SessionError::OutOfMemory { .. } => Self::memory(error),
            SessionError::NoSuchLayer { .. } => Self(PyIndexError::new_err(error.to_string())),
            SessionError::NeedsColor { .. } => Self::value(format!("{error}\n  help: call color_by first")),
            _ => Self::value(error),
        }
    }
}

impl From<ViewerError> for Failure {
    fn from(error: ViewerError) -> Self {
        match error {
            ViewerError::Session(error) => error.into(),
            ViewerError::NoDisplay => Self::runtime(format!("{error}\n  help: render() needs none")),
            ViewerError::TooLarge { .. } => Self::value(error),
            _ => Self::runtime(error),
        }
    }
}
