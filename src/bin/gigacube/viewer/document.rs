//! What the window shows: some inputs, loaded into a renderer of their own.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use gigacube::lab::{LoadedScene, Scene};
use gigacube::scene::ItemId;
use gigacube::{Gpu, Renderer};

use super::looks::Looks;
use super::watch::Watch;
use crate::input::Input;
use crate::options::ReadingOptions;

pub struct Document {
    pub inputs: Vec<Input>,
    pub reading: ReadingOptions,
    pub loaded: LoadedScene,
    pub looks: Looks,
    /// How each file was read.
    pub reports: Vec<String>,
    /// What the files' owner should check.
    pub warnings: Vec<String>,
    /// Set when a file has changed on disk.
    pub is_stale: Arc<AtomicBool>,
    pub _watch: Option<Watch>,
}

impl Document {
    pub fn empty(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            inputs: Vec::new(),
            reading: ReadingOptions::default(),
            loaded: LoadedScene::new(Renderer::new(gpu)?, Scene::default())?,
            looks: Looks::new(&[])?,
            reports: Vec::new(),
            warnings: Vec::new(),
            is_stale: Arc::default(),
            _watch: None,
        })
    }

    /// Gives the renderer what the panels have set. What has not changed costs nothing.
    pub fn apply_looks(&mut self) -> Result<()> {
        let LoadedScene { scene, renderer, ids, .. } = &mut self.loaded;
        for (number, (layer, &id)) in scene.layers.iter_mut().zip(&*ids).enumerate() {
            (layer.look, layer.visible) = (self.looks.look(number), self.looks.layers[number].visible);
            renderer.set_look(id, layer.look.clone())?;
            renderer.set_visible(id, layer.visible)?;
        }
        Ok(())
    }

    /// How many of a layer's items pass its filters and the clip box, once the GPU has counted them.
    pub fn passing(&self, layer: usize) -> Option<u64> {
        self.loaded.renderer.passing_count(*self.loaded.ids.get(layer)?).ok().flatten()
    }

    /// An item that the renderer names, by its layer's place in the scene.
    pub fn in_scene(&self, id: ItemId) -> Option<ItemId> {
        self.loaded.ids.iter().position(|layer| layer.index() == id.layer).map(|layer| ItemId { layer, ..id })
    }

    pub fn is_animated(&self) -> bool {
        let is_moved = self.loaded.scene.motions.iter().any(|motion| self.looks.layers[motion.0].visible);
        is_moved || self.loaded.renderer.is_animated()
    }
}

/// The inputs' names, without their folders.
pub fn title(inputs: &[Input]) -> String {
    let name = |input: &Input| match input.path().and_then(|path| path.file_name()) {
        Some(name) => name.display().to_string(),
        None => input.to_string(),
    };
    gigacube::import::Plain(&inputs.iter().map(name).collect::<Vec<_>>().join(", ")).to_string()
}
