//! What the program that opens a window hears from it, and may do for it.

use std::error::Error;
use std::path::{Path, PathBuf};

use super::error::ViewerError;
use super::inspect::Inspection;
use crate::import::{ReadOptions, Report};
use crate::session::{Session, Source};

/// Something that has happened in the window.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A file was read.
    Read(Source, Box<Report>),
    /// Something about the scene is worth checking. A file's own warnings are in its report.
    Warned(String),
    /// An item was clicked.
    Picked(Inspection),
    /// A picture, a movie, an export or a session was saved under this absolute path.
    Saved(PathBuf),
    /// This command was put on the clipboard.
    Copied(String),
    /// Something failed, and the window goes on as it was.
    Failed(ViewerError),
    /// The Vulkan validation layer said this. It is told once the device is closed.
    Validation(String),
}

/// The program that opens a window. Every method has a default, which `()` takes.
///
/// All are called on the window's thread. Only [`hear`](Self::hear) may use a [`Remote`](super::Remote).
pub trait Host {
    /// Is told what happens.
    fn hear(&mut self, _event: Event) {}

    /// How to read a file that is opened from within the window.
    fn reading(&self) -> ReadOptions {
        ReadOptions::default()
    }

    /// Whether the window offers to copy a [`command`](Self::command).
    fn has_commands(&self) -> bool {
        false
    }

    /// The command that draws `session` to `output`. What is set on its layers is given by its `changes`.
    ///
    /// # Errors
    /// If there is none.
    fn command(&self, _session: &Session, _output: &Path) -> Result<String, Box<dyn Error + Send + Sync>> {
        Err("this program has no command line".into())
    }

    /// Is given a capture that RenderDoc has written, and says where it is kept.
    ///
    /// # Errors
    /// If it cannot be kept.
    fn keep_capture(&mut self, written: PathBuf) -> Result<PathBuf, Box<dyn Error + Send + Sync>> {
        Ok(written)
    }
}

impl Host for () {}
