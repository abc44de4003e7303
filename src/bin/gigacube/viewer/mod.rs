//! `gigacube view`: a window.
//!
//! [`app`] runs the event loop, and [`screen`] turns each round of events into a frame. The [`interface`] lays out the
//! [`panels`] and reads the [`keys`] and the [`pointer`], all of which change the [`state`].

mod app;
mod backlog;
mod clip;
mod document;
mod export;
mod inspect;
mod interface;
mod keys;
mod loader;
mod looks;
mod navigate;
mod notices;
mod painter;
mod panels;
mod pointer;
mod screen;
mod state;
mod steering;
mod tally;
mod watch;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;

use crate::input::{self, Input};
use crate::options::{DrawingOptions, PictureOptions, SceneOptions, WrongCall};
use crate::output;

/// The longest side of a picture that a window may be asked for, in pixels.
const MAX_SIDE: u32 = 16_000;

#[derive(Args, Debug)]
pub struct View {
    /// Files, or demo:NAME[:COUNT]
    #[arg(value_name = "INPUT", default_value = "demo:showcase")]
    inputs: Vec<Input>,
    /// Close the window after drawing the scene this many times
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Write a RenderDoc capture of the scene's first frame, and of the present one each time that F9 is pressed
    #[arg(long, value_name = "FILE.rdc", conflicts_with = "validation")]
    pub capture: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    drawing: DrawingOptions,
}

impl View {
    pub fn run(self) -> Result<()> {
        // What can be told at once needs no window to flash up for it.
        output::check(&self.capture, self.inputs.iter().filter_map(Input::path))?;
        input::check(&self.inputs, &self.scene.reading, None)?;
        if self.scene.camera.size().iter().any(|&side| side > MAX_SIDE) {
            bail!(WrongCall(format!("a window may be at most {MAX_SIDE} pixels a side: give a smaller --size")));
        }
        for path in self.inputs.iter().filter_map(Input::path) {
            path.metadata().with_context(|| format!("cannot open {path:?}"))?;
        }
        app::run(self)
    }
}
