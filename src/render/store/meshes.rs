//! The store's calls for layers of mesh instances.

use std::borrow::Borrow;
use std::sync::Arc;

use super::state::Store;
use crate::render::error::{Error, Misuse};
use crate::render::id::LayerId;
use crate::render::meshes::MeshLayer;
use crate::scene::{AttributeInfo, Instance, Items, Mesh, Meshes};

impl Store {
    /// Adds a layer of mesh instances. Animations play by [`Frame::time`](crate::render::Frame::time).
    ///
    /// # Errors
    /// If a mesh or an instance cannot be drawn, or the layer does not fit in the GPU's memory.
    pub fn add_meshes(&mut self, meshes: impl Borrow<Meshes>) -> Result<LayerId, Error> {
        let meshes = meshes.borrow();
        let attributes = summaries(meshes)?;
        let layer = self.upload_meshes(meshes, &attributes)?;
        Ok(self.layers.insert(layer, attributes))
    }

    /// Gives a layer of meshes other meshes and instances. It keeps its id, transform and look.
    ///
    /// # Errors
    /// As for [`add_meshes`](Self::add_meshes), or if the layer or its look does not suit them. It is then as it was.
    pub fn replace_meshes(&mut self, layer: LayerId, meshes: impl Borrow<Meshes>) -> Result<(), Error> {
        let meshes = meshes.borrow();
        self.replace(layer, summaries(meshes)?, |store, attributes| store.upload_meshes(meshes, attributes))
    }

    /// Adds a layer of one mesh and no instances, for a [batch](Self::begin) to fill.
    ///
    /// # Errors
    /// As for [`add_meshes`](Self::add_meshes).
    pub fn add_mesh(&mut self, mesh: impl Into<Arc<Mesh>>) -> Result<LayerId, Error> {
        self.add_meshes(Meshes::new(mesh, Vec::new()))
    }

    /// Replaces one instance, from the next frame on. The cost does not follow the layer's size, and nothing waits for
    /// the GPU. To change most instances in every frame, a [batch](Self::begin) is faster.
    ///
    /// # Errors
    /// If the layer has no instance `id`, or `instance` cannot be drawn.
    pub fn update_instance(&mut self, layer: LayerId, id: usize, instance: Instance) -> Result<(), Error> {
        instance.validate(id)?;
        let meshes = self.layers.change_items::<MeshLayer>(layer)?.items;
        if id >= meshes.count() {
            return Err(Misuse::NoSuchItems { items: id..id.saturating_add(1), count: meshes.count() }.into());
        }
        Ok(meshes.update(&mut self.uploads, id, &instance)?)
    }

    fn upload_meshes(&mut self, meshes: &Meshes, attributes: &[AttributeInfo]) -> Result<MeshLayer, Error> {
        Ok(MeshLayer::new(&mut self.uploads, &self.tuning, meshes, attributes, self.meshes.storage())?)
    }
}

/// Checks `meshes`, and summarizes each of their attributes.
fn summaries(meshes: &Meshes) -> Result<Vec<AttributeInfo>, Error> {
    meshes.validate()?;
    Ok(meshes.summaries())
}
