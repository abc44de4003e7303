//! How a window runs, apart from what it shows.

use std::path::PathBuf;

use crate::gpu::GpuOptions;
use crate::session::{Recent, Techniques};

/// How a window runs, apart from what it shows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewerOptions {
    /// The device.
    pub gpu: GpuOptions,
    /// Closes the window after drawing the scene this many times.
    pub frames: Option<u32>,
    /// Starts with animations standing still.
    pub paused: bool,
    /// Has RenderDoc capture the scene's first frame, and write its captures to this folder.
    pub capture_folder: Option<PathBuf>,
    /// Where recent files are listed, and a copy of the session is kept from which a closed window can be restored.
    pub recent: Option<Recent>,
    /// The file that the session came from, which its user's saving then replaces.
    pub session_file: Option<PathBuf>,
    /// A session file to keep up to date, until the window closes or other files are opened in it.
    pub save_session: Option<PathBuf>,
    /// Makes the window smaller than the session asks for, if it would not fit on the screen.
    pub fits_screen: bool,
    /// The ways to draw that the Performance panel offers.
    pub techniques: Option<&'static dyn Techniques>,
}
