//! A scene in a renderer.

use std::fmt;
use std::ops::Range;

use glam::DAffine3;

use super::scene::Scene;
use crate::render::{Error, Frame, LayerId, Renderer, SurfaceData, Tuning};
use crate::scene::derive::Plan;
use crate::scene::{Content, ItemId, Layer, Look};

/// A scene, and a renderer that holds it.
pub struct LoadedScene {
    /// The scene. A change to it does not reach the renderer.
    pub scene: Scene,
    /// The renderer.
    pub renderer: Renderer,
    /// The renderer's name for each of the scene's layers.
    pub ids: Vec<LayerId>,
    /// The tuning that a change of technique starts from.
    pub tuning: Tuning,
}

impl LoadedScene {
    /// Adds every layer of `scene` to `renderer`.
    ///
    /// # Errors
    /// If a layer makes no sense or does not fit.
    pub fn new(renderer: Renderer, scene: Scene) -> Result<Self, Error> {
        let mut loaded = Self::empty(renderer);
        loaded.scene.camera = scene.camera;
        loaded.splice(0..0, scene)?;
        Ok(loaded)
    }

    /// No layers yet.
    pub fn empty(renderer: Renderer) -> Self {
        Self { tuning: renderer.settings().tuning, scene: Scene::default(), renderer, ids: Vec::new() }
    }

    /// Puts the layers of `new` in place of the `old` ones.
    ///
    /// # Errors
    /// If a layer makes no sense or does not fit. All is then as it was.
    ///
    /// # Panics
    /// If there are no such old layers.
    pub fn splice(&mut self, old: Range<usize>, mut new: Scene) -> Result<(), Error> {
        let is_still = new.motions.is_empty() && self.scene.motion_of(old.start).is_none();
        if old.len() == 1 && new.layers.len() == 1 && is_still && self.refill(old.start, &new.layers[0]).is_ok() {
            let layer = &mut self.scene.layers[old.start];
            let Layer { name, content, transform, .. } = new.layers.remove(0);
            *layer = Layer { name, content, transform, look: std::mem::take(&mut layer.look), visible: layer.visible };
            return Ok(());
        }
        let mut ids = Vec::new();
        for number in 0..new.layers.len() {
            match new.add_to(&mut self.renderer, number) {
                Ok(id) => ids.push(id),
                Err(error) => return ids.into_iter().try_for_each(|id| self.renderer.remove(id)).and(Err(error)),
            }
        }
        let motions = &mut self.scene.motions;
        motions.retain(|motion| !old.contains(&motion.0));
        for (layer, _) in motions.iter_mut().filter(|motion| motion.0 >= old.end) {
            *layer = *layer - old.len() + ids.len();
        }
        motions.extend(new.motions.into_iter().map(|(layer, motion)| (old.start + layer, motion)));
        self.scene.layers.splice(old.clone(), new.layers);
        self.ids.splice(old, ids).try_for_each(|id| self.renderer.remove(id))
    }

    /// Gives a layer other items of its kind. It keeps its id, and of voxels only what has changed is sent.
    fn refill(&mut self, number: usize, new: &Layer) -> Result<(), Error> {
        let id = self.ids[number];
        self.renderer.set_transform(id, new.transform)?;
        let refilled = match &new.content {
            Content::Boxes(boxes) => self.renderer.replace_boxes(id, boxes),
            Content::Voxels(voxels) => self.renderer.replace_voxels(id, voxels),
            Content::Meshes(meshes) => self.renderer.replace_meshes(id, meshes),
        };
        refilled.or_else(|error| self.renderer.set_transform(id, self.scene.layers[number].transform).and(Err(error)))
    }

    /// Sets a layer's look and visibility, in the scene and in the renderer.
    ///
    /// # Errors
    /// If the look does not suit the layer.
    ///
    /// # Panics
    /// If there is no such layer.
    pub fn set(&mut self, number: usize, look: Look, visible: bool) -> Result<(), Error> {
        self.renderer.set_look(self.ids[number], look.clone())?;
        self.renderer.set_visible(self.ids[number], visible)?;
        let layer = &mut self.scene.layers[number];
        layer.look = look;
        layer.visible = visible;
        Ok(())
    }

    /// Gives a layer the attributes of `plan`, with coordinates by `transform`. If any changes, its look must be set again.
    pub(super) fn derive(&mut self, number: usize, plan: &Plan, transform: &DAffine3) -> Result<(), Error> {
        let id = self.ids[number];
        let stored = self.renderer.attributes(id)?;
        let content = &self.scene.layers[number].content;
        if plan.is_met_by(stored) && plan.is_met_by(&content.outlines()) {
            return Ok(());
        }
        let kept = plan.kept(stored);
        let mut content = content.clone();
        plan.apply(&mut content, transform)?;
        self.set(number, Look::default(), self.scene.layers[number].visible)?;
        match &content {
            Content::Boxes(boxes) => self.renderer.store_mut().replace_box_attributes(id, boxes, kept)?,
            Content::Voxels(voxels) => self.renderer.replace_voxels(id, voxels)?,
            Content::Meshes(meshes) => self.renderer.replace_meshes(id, meshes)?,
        }
        self.scene.layers[number].content = content;
        Ok(())
    }

    /// Sets a layer's transform, in the scene and in the renderer.
    ///
    /// # Errors
    /// If it cannot be inverted.
    ///
    /// # Panics
    /// If there is no such layer.
    pub fn place(&mut self, number: usize, transform: DAffine3) -> Result<(), Error> {
        self.renderer.set_transform(self.ids[number], transform)?;
        self.scene.layers[number].transform = transform;
        Ok(())
    }

    /// An item that the renderer names, by its layer's place in the scene.
    pub fn in_scene(&self, id: ItemId) -> Option<ItemId> {
        self.ids.iter().position(|layer| layer.index() == id.layer).map(|layer| ItemId { layer, ..id })
    }

    /// Moves the layers to where they are at `time` seconds.
    ///
    /// # Errors
    /// If the renderer refuses.
    pub fn advance(&mut self, time: f64) -> Result<(), Error> {
        for (number, &id) in self.ids.iter().enumerate() {
            self.scene.motion_of(number).map_or(Ok(()), |motion| motion.advance(&mut self.renderer, id, time))?;
        }
        Ok(())
    }

    /// Moves the layers to the frame's time, and submits the frame.
    ///
    /// # Errors
    /// If the frame makes no sense, or the GPU fails.
    pub fn render(&mut self, frame: &Frame) -> Result<(), Error> {
        self.advance(frame.time)?;
        self.renderer.render(frame)?;
        Ok(())
    }

    /// The ids and depths of the last frame, with layers numbered as in the scene.
    ///
    /// # Errors
    /// If no frame was drawn, or the GPU fails.
    pub fn read_surface(&mut self) -> Result<SurfaceData, Error> {
        let mut surface = self.renderer.read_surface()?;
        for id in surface.ids.iter_mut().flatten() {
            id.layer = self.in_scene(*id).map_or(usize::MAX, |id| id.layer);
        }
        Ok(surface)
    }

    /// Only the ids.
    ///
    /// # Errors
    /// As for [`read_surface`](Self::read_surface).
    pub fn read_ids(&mut self) -> Result<Vec<Option<ItemId>>, Error> {
        Ok(self.read_surface()?.ids)
    }
}

impl fmt::Debug for LoadedScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadedScene").field("scene", &self.scene).field("ids", &self.ids).finish_non_exhaustive()
    }
}
