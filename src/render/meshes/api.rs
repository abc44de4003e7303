//! The renderer's calls for layers of mesh instances.

use std::borrow::Borrow;
use std::sync::Arc;

use super::MeshLayer;
use crate::gpu::Uploads;
use crate::render::layers::Stored;
use crate::render::{Error, LayerId, Renderer};
use crate::scene::{Instance, Mesh, Meshes};

impl Renderer {
    /// Adds a layer of mesh instances. Animations play by [`Frame::time`](crate::render::Frame::time).
    ///
    /// # Errors
    /// If a mesh or an instance cannot be drawn, or the layer does not fit in the GPU's memory.
    pub fn add_meshes(&mut self, meshes: impl Borrow<Meshes>) -> Result<LayerId, Error> {
        let layer = self.upload_meshes(meshes.borrow())?;
        Ok(self.insert(Stored::Meshes(layer), Vec::new()))
    }

    /// Gives a layer of meshes other meshes and instances. It keeps its id, transform and look.
    ///
    /// # Errors
    /// As for [`add_meshes`](Self::add_meshes), or if it is no layer of meshes. The old meshes then stay.
    pub fn replace_meshes(&mut self, layer: LayerId, meshes: impl Borrow<Meshes>) -> Result<(), Error> {
        let mut new = self.upload_meshes(meshes.borrow())?;
        let (old, _) = self.mesh_layer(layer)?;
        new.set_clip(old.clip);
        *old = new;
        Ok(())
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
        match self.mesh_layer(layer)? {
            (meshes, uploads) if id < meshes.count() => Ok(meshes.update(uploads, id, &instance)?),
            _ => Err(Error::Misuse(format!("layer {} has no mesh instance {id}", layer.index()))),
        }
    }

    /// Whether a visible layer plays an animation, so that the picture changes with the frame's time.
    pub fn is_animated(&self) -> bool {
        self.layers
            .values()
            .any(|layer| matches!(&layer.stored, Stored::Meshes(meshes) if layer.visible && meshes.is_animated()))
    }

    fn upload_meshes(&mut self, meshes: &Meshes) -> Result<MeshLayer, Error> {
        meshes.validate()?;
        Ok(MeshLayer::new(&mut self.uploads, &self.settings.tuning, meshes, self.meshes.storage())?)
    }

    /// A layer of meshes, which is about to change.
    fn mesh_layer(&mut self, layer: LayerId) -> Result<(&mut MeshLayer, &mut Uploads), Error> {
        self.revision += 1;
        match &mut self.layers.get_mut(&layer).ok_or(Error::NoSuchLayer(layer))?.stored {
            Stored::Meshes(meshes) => Ok((meshes, &mut self.uploads)),
            _ => Err(Error::Misuse(format!("layer {} does not hold meshes", layer.index()))),
        }
    }
}
