//! `--capture`: a RenderDoc capture, in a file of the user's choosing.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use gigacube::gpu::{Capture, Gpu};

use crate::output::Outputs;

/// Has the Vulkan loader load RenderDoc, which it does only by this variable.
///
/// # Safety
/// No other thread may be running.
pub unsafe fn load_renderdoc() {
    // SAFETY: the caller's promise.
    unsafe { std::env::set_var(Capture::VARIABLE, "1") };
}

/// Captures what `draw` submits, and adds the capture to `outputs` as `path`.
pub fn record<T>(gpu: &Gpu, path: &Path, outputs: &mut Outputs, draw: impl FnOnce() -> Result<T>) -> Result<T> {
    // RenderDoc chooses the file's name itself.
    let folder = tempfile::tempdir().context("cannot make a temporary folder for the capture")?;
    let capture = Capture::start(gpu, Some(folder.path()))?;
    let drawn = draw()?;
    let written = capture.finish()?;
    outputs.add(path, |file| Ok(io::copy(&mut File::open(written)?, file).map(drop)?))?;
    Ok(drawn)
}
