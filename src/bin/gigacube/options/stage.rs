//! What `view` and `render` share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use gigacube::session::Session;

use super::device::DeviceOptions;
use super::session::SessionOptions;

#[derive(Args, Debug)]
pub struct StageOptions {
    /// Write the inputs and all that is set to a file, which is then an INPUT itself
    #[arg(long, value_name = "FILE.gigacube", value_parser = PathBufValueParser::new().try_map(session_path))]
    pub save_session: Option<PathBuf>,
    /// Write a RenderDoc capture of a frame. In the viewer that is the first, and then the present one at each F9
    #[arg(long, value_name = "FILE.rdc", conflicts_with = "validation")]
    pub capture: Option<PathBuf>,
    #[command(flatten)]
    pub session: SessionOptions,
    #[command(flatten)]
    pub device: DeviceOptions,
}

impl StageOptions {
    /// The files that these options have written.
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.save_session.iter().chain(&self.capture)
    }
}

fn session_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    if Session::is_file_name(&path) {
        Ok(path)
    } else {
        Err("a session is known by its name, so end that in .gigacube")
    }
}
