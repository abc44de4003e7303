//! Opening a window.

use super::app;
use super::error::{Result, ViewerError};
use super::host::Host;
use super::options::ViewerOptions;
use super::remote::Remote;
use crate::session::{Session, Source};

/// The longest side of a picture that a window may be asked for, in pixels.
const MAX_SIDE: u32 = 16_000;

/// Shows boxes, voxels, meshes, a layer or a scene in a window, until it is closed. Gives the session as it was left.
///
/// # Errors
/// As for [`Viewer::run`].
pub fn show(source: impl Into<Source>) -> Result<Session> {
    Viewer::new(Session::of([source])).run()
}

/// A window that is yet to be opened. `examples/window.rs` has one whose boxes move.
#[derive(Debug)]
pub struct Viewer {
    /// How it runs.
    pub options: ViewerOptions,
    remote: Remote,
}

impl Viewer {
    /// A window that will show `session`. If that has a size, it is the picture's, and the side panel is added to it.
    pub fn new(session: Session) -> Self {
        Self { options: ViewerOptions::default(), remote: Remote::new(session) }
    }

    /// What changes the session from other threads.
    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    /// Opens the window, and waits until it is closed. Gives the session as it was left.
    ///
    /// A program may open one window after another, all from the same thread. On macOS that must be the main thread.
    ///
    /// # Errors
    /// If there is no display or no usable GPU, if the session cannot be shown at the start, or if the device is lost.
    pub fn run(self) -> Result<Session> {
        self.run_with(&mut ())
    }

    /// The same, for a `host` that hears what happens.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_with(self, host: &mut dyn Host) -> Result<Session> {
        let is_too_large = self.remote.0.session.lock().size.iter().flatten().any(|&side| side > MAX_SIDE);
        if is_too_large && !self.options.fits_screen {
            return Err(ViewerError::TooLarge { limit: MAX_SIDE });
        }
        app::run(&self.options, &self.remote, host)?;
        Ok(self.remote.0.session.lock().clone())
    }
}

/// However it ends, the threads that feed it find out.
impl Drop for Viewer {
    fn drop(&mut self) {
        self.remote.close();
    }
}
