//! The layers of a renderer, and what can be done to one of any kind.

use glam::DAffine3;

use super::boxes::{BoxLayer, BoxOrder};
use super::meshes::MeshLayer;
use super::voxels::VoxelLayer;
use super::{Error, Renderer};
use crate::scene::{AttributeInfo, Bounds, Content, Layer, Look, SceneError};

/// Names a layer of one [`Renderer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LayerId(usize);

impl LayerId {
    /// The layer's number, as in [`ItemId::layer`](crate::scene::ItemId::layer): how many were added before it.
    pub fn index(self) -> usize {
        self.0
    }
}

/// What a layer holds on the GPU.
pub(crate) enum Stored {
    Boxes(BoxLayer),
    Voxels(VoxelLayer),
    Meshes(MeshLayer),
}

pub(crate) struct StoredLayer {
    pub stored: Stored,
    pub transform: DAffine3,
    pub visible: bool,
    pub look: Look,
    pub attributes: Vec<AttributeInfo>,
}

impl StoredLayer {
    pub fn bounds(&self) -> Bounds {
        let own = match &self.stored {
            Stored::Boxes(boxes) => boxes.bounds(),
            Stored::Voxels(layer) => layer.voxels.bounds(),
            Stored::Meshes(meshes) => meshes.bounds(),
        };
        own.transformed(&self.transform)
    }
}

impl Renderer {
    /// Adds a layer of any kind, with its transform and its look. Of boxes, the renderer keeps only a summary.
    ///
    /// # Errors
    /// If the layer makes no sense or does not fit. The renderer is then as it was.
    pub fn add_layer(&mut self, layer: &Layer) -> Result<LayerId, Error> {
        let id = match &layer.content {
            Content::Boxes(boxes) => self.add_boxes_in(boxes, BoxOrder::Clustered)?,
            Content::Voxels(voxels) => self.add_voxels(voxels)?,
            Content::Meshes(meshes) => self.add_meshes(meshes)?,
        };
        let placed = self.set_transform(id, layer.transform).and_then(|()| self.set_look(id, layer.look.clone()));
        placed.and_then(|()| self.set_visible(id, layer.visible)).map(|()| id).inspect_err(|_| {
            self.layers.remove(&id);
            self.layers_added -= 1;
        })
    }

    pub(super) fn insert(&mut self, stored: Stored, attributes: Vec<AttributeInfo>) -> LayerId {
        let id = LayerId(self.layers_added);
        self.layers_added += 1;
        self.revision += 1;
        let (transform, look) = Default::default();
        self.layers.insert(id, StoredLayer { stored, transform, visible: true, look, attributes });
        id
    }

    /// Removes a layer. Its memory is freed once the frames that draw it have finished.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn remove(&mut self, layer: LayerId) -> Result<(), Error> {
        self.revision += 1;
        self.layers.remove(&layer).map(drop).ok_or(Error::NoSuchLayer(layer))
    }

    /// The layers, in the order they were added.
    pub fn layers(&self) -> impl Iterator<Item = LayerId> {
        self.layers.keys().copied()
    }

    /// The bounds of the visible layers in the world, whatever their filters.
    pub fn bounds(&self) -> Bounds {
        self.layers.values().filter(|layer| layer.visible).map(StoredLayer::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// A summary of each of a layer's attributes.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn attributes(&self, layer: LayerId) -> Result<&[AttributeInfo], Error> {
        Ok(&self.layer(layer)?.attributes)
    }

    /// Shows or hides a layer.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn set_visible(&mut self, layer: LayerId, visible: bool) -> Result<(), Error> {
        let changed = std::mem::replace(&mut self.layer_mut(layer)?.visible, visible) != visible;
        self.revision += u64::from(changed);
        Ok(())
    }

    /// Places a layer in the world. The transform may scale, shear and mirror.
    ///
    /// # Errors
    /// If there is no such layer, or the transform cannot be inverted.
    pub fn set_transform(&mut self, layer: LayerId, transform: DAffine3) -> Result<(), Error> {
        if !(transform.is_finite() && transform.inverse().is_finite()) {
            return Err(
                SceneError::Invalid("a layer's transform must be finite, and must not flatten it".into()).into()
            );
        }
        let changed = std::mem::replace(&mut self.layer_mut(layer)?.transform, transform) != transform;
        self.revision += u64::from(changed);
        Ok(())
    }

    /// Sets a layer's colouring, filters and clip box. They show in the next frame, and nothing is uploaded per box.
    ///
    /// # Errors
    /// If there is no such layer, or the look does not suit its attributes. The old look then stays.
    pub fn set_look(&mut self, layer: LayerId, look: Look) -> Result<(), Error> {
        let layer = self.layers.get_mut(&layer).ok_or(Error::NoSuchLayer(layer))?;
        if layer.look == look {
            return Ok(());
        }
        let resolved = look.resolve(&layer.attributes)?;
        match &mut layer.stored {
            Stored::Boxes(boxes) => boxes.set_look(&mut self.uploads, resolved)?,
            Stored::Voxels(voxels) => voxels.set_look(&mut self.uploads, resolved)?,
            Stored::Meshes(meshes) => meshes.set_clip(resolved.clip),
        }
        layer.look = look;
        self.revision += 1;
        Ok(())
    }

    /// How many of a layer's items pass its filters and clip box. `None` until a frame with that look has finished.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn passing_count(&self, layer: LayerId) -> Result<Option<u64>, Error> {
        let layer = self.layer(layer)?;
        Ok(match &layer.stored {
            Stored::Boxes(boxes) => boxes.passing_count(),
            Stored::Voxels(voxels) => voxels.passing_count(),
            Stored::Meshes(meshes) => meshes.passing_count(&layer.transform),
        })
    }

    pub(crate) fn layer(&self, layer: LayerId) -> Result<&StoredLayer, Error> {
        self.layers.get(&layer).ok_or(Error::NoSuchLayer(layer))
    }

    fn layer_mut(&mut self, layer: LayerId) -> Result<&mut StoredLayer, Error> {
        self.layers.get_mut(&layer).ok_or(Error::NoSuchLayer(layer))
    }
}
