//! Layers, with where to look from and how they move: on the CPU, and loaded into a renderer.

use std::sync::Arc;

use super::{Kind, LabError};
use crate::gpu::FrameTiming;
use crate::reference::{Reference, Tolerance, Verdict};
use crate::render::{Error, Frame, LayerId, Renderer, Tuning};
use crate::scene::{Bounds, Camera, Content, ItemId, Layer, Legend};

/// Moves one layer's items through the renderer's public calls, as an application would.
pub trait Motion: Send + Sync {
    /// Adds the layer that it will move. Its transform and look are set afterwards.
    ///
    /// # Errors
    /// If the renderer refuses.
    fn add(&self, renderer: &mut Renderer, layer: &Layer) -> Result<LayerId, Error> {
        renderer.add_layer(layer)
    }

    /// Has the next frame show the layer at `time` seconds.
    ///
    /// # Errors
    /// If the renderer refuses.
    fn advance(&self, renderer: &mut Renderer, layer: LayerId, time: f64) -> Result<(), Error>;

    /// What the layer held in the last frame, which was at `time` seconds, for the reference to judge it by.
    ///
    /// # Errors
    /// If the items must be read back, and that fails.
    fn content(&self, renderer: &mut Renderer, layer: LayerId, time: f64) -> Result<Content, Error>;
}

/// Layers, with where to look from and how they move.
#[derive(Clone, Default)]
pub struct Scene {
    /// The layers.
    pub layers: Vec<Layer>,
    /// The camera to start with, if not one that frames the layers.
    pub camera: Option<Camera>,
    /// What moves some of the layers, each with its layer's position.
    pub motions: Vec<(usize, Arc<dyn Motion>)>,
}

impl Scene {
    /// Layers that nothing moves.
    pub fn new(layers: Vec<Layer>) -> Self {
        Self { layers, ..Self::default() }
    }

    /// Has `motion` move the last layer.
    #[must_use]
    pub fn moved_by(mut self, motion: impl Motion + 'static) -> Self {
        self.motions.push((self.layers.len().saturating_sub(1), Arc::new(motion)));
        self
    }

    /// The layers of both scenes. Neither's camera would suit them all, so there is none.
    #[must_use]
    pub fn merged(mut self, other: Self) -> Self {
        let first = self.layers.len();
        self.motions.extend(other.motions.into_iter().map(|(layer, motion)| (first + layer, motion)));
        self.layers.extend(other.layers);
        Self { camera: None, ..self }
    }

    /// The bounds of the visible layers in the world.
    pub fn bounds(&self) -> Bounds {
        self.layers.iter().filter(|layer| layer.visible).map(Layer::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The number of items in all layers.
    pub fn count(&self) -> u64 {
        self.layers.iter().map(|layer| layer.content.count()).sum()
    }

    /// Whether any layer is of this kind.
    pub fn holds(&self, kind: Kind) -> bool {
        self.layers.iter().any(|layer| Kind::of(&layer.content) == kind)
    }

    pub(super) fn add_to(&self, renderer: &mut Renderer, number: usize) -> Result<LayerId, Error> {
        let layer = &self.layers[number];
        let Some(motion) = self.motion_of(number) else { return renderer.add_layer(layer) };
        let id = motion.add(renderer, layer)?;
        renderer.set_transform(id, layer.transform)?;
        renderer.set_visible(id, layer.visible)?;
        renderer.set_look(id, layer.look.clone()).map(|()| id)
    }

    fn motion_of(&self, layer: usize) -> Option<&dyn Motion> {
        self.motions.iter().find(|moved| moved.0 == layer).map(|moved| &*moved.1)
    }
}

/// A scene, and a renderer that holds it.
pub struct LoadedScene {
    /// The scene. A change to it does not reach the renderer.
    pub scene: Scene,
    /// The renderer.
    pub renderer: Renderer,
    /// The renderer's name for each of the scene's layers.
    pub ids: Vec<LayerId>,
    /// The tuning that [`select`](Self::select) starts from.
    pub tuning: Tuning,
}

impl LoadedScene {
    /// Adds every layer of `scene` to `renderer`.
    ///
    /// # Errors
    /// If a layer makes no sense or does not fit.
    pub fn new(mut renderer: Renderer, scene: Scene) -> Result<Self, LabError> {
        let ids =
            (0..scene.layers.len()).map(|number| scene.add_to(&mut renderer, number)).collect::<Result<_, _>>()?;
        Ok(Self { tuning: renderer.settings().tuning, scene, renderer, ids })
    }

    /// Moves the layers to where they are at `time` seconds.
    ///
    /// # Errors
    /// If the renderer refuses.
    pub fn advance(&mut self, time: f64) -> Result<(), LabError> {
        for (number, &id) in self.ids.iter().enumerate() {
            self.scene.motion_of(number).map_or(Ok(()), |motion| motion.advance(&mut self.renderer, id, time))?;
        }
        Ok(())
    }

    /// Moves the layers to the frame's time, and submits the frame.
    ///
    /// # Errors
    /// If the frame makes no sense, or the GPU fails.
    pub fn render(&mut self, frame: &Frame) -> Result<(), LabError> {
        self.advance(frame.time)?;
        self.renderer.render(frame)?;
        Ok(())
    }

    /// What the colours of the visible layers mean, with the looks that the renderer has for them now.
    ///
    /// # Errors
    /// If a layer was removed from the renderer.
    pub fn legend(&self) -> Result<Legend, LabError> {
        let mut legend = Legend::default();
        for (layer, &id) in self.scene.layers.iter().zip(&self.ids) {
            let stored = self.renderer.layer(id)?;
            if stored.visible {
                legend.add(&layer.name, &stored.look, &stored.attributes)?;
            }
        }
        Ok(legend)
    }

    /// The tolerance for the frame that cost `timing`: the rasterizer's, unless it is known to have drawn nothing.
    pub fn tolerance(&self, timing: &FrameTiming) -> Tolerance {
        let subpixel_bits = self.renderer.gpu().adapter().limits.subpixel_bits;
        match timing.vertex_invocations.unwrap_or(timing.draw_calls) {
            0 => Tolerance::Rays,
            _ => Tolerance::Rasterizer { subpixel_bits },
        }
    }

    /// The id at each pixel of the last frame, with layers numbered as in the scene.
    ///
    /// # Errors
    /// If no frame was drawn, or the GPU fails.
    pub fn read_ids(&mut self) -> Result<Vec<Option<ItemId>>, LabError> {
        let mut ids = self.renderer.read_surface()?.ids;
        for id in ids.iter_mut().flatten() {
            id.layer = self.ids.iter().position(|layer| layer.index() == id.layer).unwrap_or(usize::MAX);
        }
        Ok(ids)
    }

    /// The reference for the last frame, which was at `time` seconds. The scene's moving layers are left as they were then.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn reference(&mut self, time: f64) -> Result<Reference<'_>, LabError> {
        for (number, &id) in self.ids.iter().enumerate() {
            if let Some(motion) = self.scene.motion_of(number) {
                self.scene.layers[number].content = motion.content(&mut self.renderer, id, time)?;
            }
        }
        Ok(Reference::at_time(&self.scene.layers, time)?)
    }

    /// Judges some `pixels` of the last frame, which was `frame`.
    ///
    /// # Errors
    /// If no frame was drawn, or the GPU fails.
    pub fn judge(&mut self, frame: &Frame, pixels: &[[u32; 2]], tolerance: Tolerance) -> Result<Verdict, LabError> {
        let (ids, frustum) = (self.read_ids()?, frame.camera.frustum(frame.size)?);
        let shown = |[x, y]: [u32; 2]| ids.get(y as usize * frame.size[0] as usize + x as usize).copied().flatten();
        Ok(self.reference(frame.time)?.judge(&frustum, pixels, shown, tolerance))
    }
}
