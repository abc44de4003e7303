//! Layers, with where to look from and how they move.

use crate::scene::{Bounds, Camera, Layer};

/// Layers, with where to look from and how they move.
#[derive(Clone, Default)]
pub struct Scene {
    /// The layers.
    pub layers: Vec<Layer>,
    /// The camera to start with, if not one that frames the layers.
    pub camera: Option<Camera>,
}

impl Scene {
    /// Layers that stand still.
    pub fn new(layers: Vec<Layer>) -> Self {
        Self { layers, camera: None }
    }

    /// The layers of both scenes. Neither's camera would suit them all, so there is none.
    #[must_use]
    pub fn merged(mut self, other: Self) -> Self {
        self.layers.extend(other.layers);
        Self { camera: None, ..self }
    }

    /// The bounds of all layers in the world.
    pub fn bounds(&self) -> Bounds {
        self.layers.iter().map(Layer::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The number of items in all layers.
    pub fn count(&self) -> u64 {
        self.layers.iter().map(|layer| layer.content.count()).sum()
    }
}
