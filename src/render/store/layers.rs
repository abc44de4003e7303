//! What can be done to a layer of any kind.

use glam::DAffine3;

use super::state::Store;
use crate::render::error::Error;
use crate::render::id::LayerId;
use crate::render::layers::{Change, Items};
use crate::render::look::GpuLook;
use crate::scene::{AttributeInfo, Bounds, Content, Layer, Look, SceneError};

impl Store {
    /// Adds a layer of any kind, with its transform, its look, and the attributes that the look [derives](Layer::derive).
    ///
    /// # Errors
    /// If the layer makes no sense or does not fit. The store is then as it was.
    pub fn add_layer(&mut self, layer: &Layer) -> Result<LayerId, Error> {
        let layer = layer.derived(&[])?;
        let id = match &layer.content {
            Content::Boxes(boxes) => self.add_boxes(boxes)?,
            Content::Voxels(voxels) => self.add_voxels(voxels)?,
            Content::Meshes(meshes) => self.add_meshes(meshes)?,
        };
        let mut place = || {
            self.set_transform(id, layer.transform)?;
            self.set_look(id, layer.look.clone())?;
            self.set_visible(id, layer.visible)
        };
        place().map(|()| id).inspect_err(|_| self.layers.take_back())
    }

    /// Removes a layer. Its memory is freed once the frames that draw it have finished.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn remove(&mut self, layer: LayerId) -> Result<(), Error> {
        self.layers.remove(layer)
    }

    /// The layers, in the order they were added.
    pub fn layers(&self) -> impl Iterator<Item = LayerId> {
        self.layers.iter().map(|(id, _)| id)
    }

    /// The bounds of the visible layers in the world, whatever their filters.
    pub fn bounds(&self) -> Bounds {
        self.layers.bounds()
    }

    /// A number that grows with every change to the layers, for telling whether a new frame is needed.
    pub fn revision(&self) -> u64 {
        self.layers.revision
    }

    /// Whether a visible layer plays an animation, so that the picture changes with the frame's time.
    pub fn is_animated(&self) -> bool {
        self.layers.iter().any(|(_, layer)| layer.visible && layer.items.is_animated())
    }

    /// Whether anything shows through the items of a visible layer. Finding a pixel's item then takes several passes.
    pub fn is_translucent(&self) -> bool {
        self.layers.iter().any(|(_, layer)| layer.visible && layer.items.is_translucent(&layer.gpu_look))
    }

    /// Whether translucent boxes or meshes are visible, whose picture is grainy until it has many samples.
    pub fn is_noisy(&self) -> bool {
        self.layers.iter().any(|(_, layer)| layer.visible && layer.items.is_noisy(&layer.gpu_look))
    }

    /// Whether all that is visible is voxels that absorb, whose picture gains little from a second sample.
    pub fn is_fog(&self) -> bool {
        self.layers.iter().all(|(_, layer)| !layer.visible || layer.items.is_fog(&layer.gpu_look))
    }

    /// A summary of each of a layer's attributes.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn attributes(&self, layer: LayerId) -> Result<&[AttributeInfo], Error> {
        Ok(&self.layers.get(layer)?.attributes)
    }

    /// Whether a layer is shown.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn is_visible(&self, layer: LayerId) -> Result<bool, Error> {
        Ok(self.layers.get(layer)?.visible)
    }

    /// Shows or hides a layer.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn set_visible(&mut self, layer: LayerId, visible: bool) -> Result<(), Error> {
        if self.is_visible(layer)? != visible {
            self.layers.change(layer)?.visible = visible;
        }
        Ok(())
    }

    /// Places a layer in the world. The transform may scale, shear and mirror.
    ///
    /// # Errors
    /// If there is no such layer, or the transform cannot be inverted.
    pub fn set_transform(&mut self, layer: LayerId, transform: DAffine3) -> Result<(), Error> {
        if !(transform.is_finite() && transform.inverse().is_finite()) {
            return Err(SceneError::BadTransform.into());
        }
        if self.layers.get(layer)?.transform == transform {
            return Ok(());
        }
        let layer = self.layers.change(layer)?;
        if layer.look.clip.is_some() {
            layer.items.refilter(self.uploads.gpu(), &layer.gpu_look, Change::Transform)?;
        }
        layer.transform = transform;
        Ok(())
    }

    /// A layer's colouring, filters and clip box.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn look(&self, layer: LayerId) -> Result<&Look, Error> {
        Ok(&self.layers.get(layer)?.look)
    }

    /// Sets a layer's colouring, filters and clip box. They show in the next frame, and nothing is uploaded per item.
    ///
    /// # Errors
    /// If there is no such layer, or the look does not suit its attributes. The old look then stays.
    pub fn set_look(&mut self, layer: LayerId, look: Look) -> Result<(), Error> {
        if *self.look(layer)? == look {
            return Ok(());
        }
        let attributes = &self.layers.get(layer)?.attributes;
        let new = GpuLook::new(&mut self.uploads, look.resolve(attributes)?, attributes)?;
        let layer = self.layers.change(layer)?;
        let old = &layer.gpu_look.resolved;
        if new.resolved.tests != old.tests || new.resolved.programs != old.programs {
            layer.items.refilter(self.uploads.gpu(), &new, Change::Filters)?;
        } else if new.clip() != layer.gpu_look.clip() {
            layer.items.refilter(self.uploads.gpu(), &new, Change::Clip)?;
        }
        if new.resolved.kept != layer.gpu_look.resolved.kept {
            layer.items.recut();
        }
        layer.look = look;
        layer.gpu_look = new;
        Ok(())
    }

    /// How many of a layer's items pass its filters and clip box. `None` until a frame with that look has finished.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn passing_count(&self, layer: LayerId) -> Result<Option<u64>, Error> {
        let layer = self.layers.get(layer)?;
        Ok(layer.items.passing_count(&layer.gpu_look))
    }

    /// Gives a layer the items that `upload` makes, which have these `attributes`, unless its look does not suit them.
    pub(super) fn replace<T: Items>(
        &mut self,
        layer: LayerId,
        attributes: Vec<AttributeInfo>,
        upload: impl FnOnce(&mut Self, &[AttributeInfo]) -> Result<T, Error>,
    ) -> Result<(), Error> {
        self.layers.items::<T>(layer)?;
        let resolved = self.look(layer)?.resolve(&attributes)?;
        let mut items = upload(self, &attributes)?;
        let look = GpuLook::new(&mut self.uploads, resolved, &attributes)?;
        items.refilter(self.gpu(), &look, Change::Filters)?;
        let layer = self.layers.change(layer)?;
        layer.items = Box::new(items);
        layer.attributes = attributes;
        layer.gpu_look = look;
        Ok(())
    }
}
