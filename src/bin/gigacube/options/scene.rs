//! What is drawn, from where and on what: the options that `view`, `render` and `bench` all take.

use anyhow::Result;
use clap::Args;
use gigacube::lab::LoadedScene;
use gigacube::render::Frame;
use gigacube::{Bounds, Renderer};

use super::{CameraOptions, CommandLine, DeviceOptions, LookOptions, ReadingOptions};
use crate::input::{self, Input};

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct SceneOptions {
    #[command(flatten)]
    pub camera: CameraOptions,
    #[command(flatten)]
    pub reading: ReadingOptions,
    #[command(flatten)]
    pub look: LookOptions,
    #[command(flatten)]
    pub device: DeviceOptions,
}

impl SceneOptions {
    /// Reads or generates `inputs`, loads them into `renderer` with their looks, and gives the first frame.
    pub fn load(&self, inputs: &[Input], renderer: Renderer) -> Result<(LoadedScene, Frame)> {
        let mut scene = input::load(inputs, &self.reading, renderer.gpu())?;
        self.look.apply(&mut scene.layers)?;
        let own = scene.camera.filter(|_| self.camera.view.is_none());
        // Exact bounds read every item, so they are found only if the scene is to be framed.
        let bounds = if own.is_none() { scene.bounds() } else { Bounds::EMPTY };
        let frame = Frame::new(self.camera.camera(own, bounds)?, self.camera.size());
        Ok((LoadedScene::new(renderer, scene)?, frame.at(self.camera.time.unwrap_or(0.0))))
    }

    pub fn write(&self, line: &mut CommandLine) {
        self.reading.write(line);
        self.look.write(line);
        self.camera.write(line);
        self.device.write(line);
    }
}
