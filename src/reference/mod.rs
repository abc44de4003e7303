//! An exact ray caster on the CPU, which says what every picture must show. It shares no maths with the shaders.
//!
//! A pixel shows the nearest box or voxel that the ray through its centre *enters* beyond the near plane, or the
//! nearest triangle, from either side. So a box that contains the eye is not drawn. Ties go to the lowest id.
//!
//! ```
//! use gigacube::reference::Reference;
//! use gigacube::scene::{Boxes, Camera, Content, Layer};
//!
//! let layers = [Layer::new("cube", Content::Boxes(Boxes::new(vec![[0.0; 3]])))];
//! let frustum = Camera::look_at([0.0, -3.0, 0.0], [0.0; 3]).frustum([9, 9])?;
//! let hits = Reference::new(&layers)?.trace(&frustum, &[[4, 4], [0, 0]]);
//! assert_eq!(hits[0].map(|hit| hit.depth), Some(2.5));
//! assert_eq!(hits[1], None);
//! # Ok::<(), gigacube::scene::SceneError>(())
//! ```

mod boxes;
mod judge;
mod meshes;
mod rays;
mod style;
#[cfg(test)]
mod tests;
mod voxels;

use glam::{DAffine3, DVec2, DVec3};

pub use judge::{Tolerance, Verdict, WrongPixel, all_pixels, spread_pixels};
use rays::{LayerRays, Rays};
use style::Style;

use crate::scene::{Color, Content, Frustum, ItemId, Layer, Ray, SceneError};

/// Where a ray meets an item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The item.
    pub id: ItemId,
    /// The distance along the view axis.
    pub depth: f64,
    /// The unit normal in the world, on the side that the ray came from.
    pub normal: DVec3,
    /// The item's colour before lighting.
    pub color: Color,
}

/// A [`Hit`] in one layer's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
struct LocalHit {
    item: u64,
    depth: f64,
    /// Of any length but zero.
    normal: DVec3,
    color: Color,
}

/// Casts rays at one kind of content, in the content's own coordinates. An affine map leaves depths as they are.
trait Caster: Sync {
    /// Offers `rays` every hit on a shown item that may be a ray's nearest.
    fn cast(&self, rays: &LayerRays);

    /// The depth at which `ray` meets `item` beyond `near`, if there is such an item and it is shown.
    fn depth_of(&self, item: u64, ray: &Ray, near: f64) -> Option<f64>;
}

struct PlacedLayer<'a> {
    caster: Box<dyn Caster + 'a>,
    transform: DAffine3,
    visible: bool,
}

/// A scene, ready for rays. It borrows the layers, and an id's layer is a position among them.
///
/// Each query reads every box once, on all cores, and builds nothing for it. So ask for many pixels at a time.
pub struct Reference<'a> {
    layers: Vec<PlacedLayer<'a>>,
}

impl<'a> Reference<'a> {
    /// Prepares `layers`, with their animations at the start.
    ///
    /// # Errors
    /// If a layer's content, look or transform cannot be drawn.
    pub fn new(layers: &'a [Layer]) -> Result<Self, SceneError> {
        Self::at_time(layers, 0.0)
    }

    /// Prepares `layers`, with their animations `time` seconds in.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn at_time(layers: &'a [Layer], time: f64) -> Result<Self, SceneError> {
        let place = |layer: &'a Layer| {
            if !layer.transform.inverse().is_finite() {
                return Err(SceneError::Invalid(format!("the transform of layer {:?} has no inverse", layer.name)));
            }
            let caster: Box<dyn Caster> = match &layer.content {
                Content::Boxes(content) => Box::new(boxes::BoxCaster::new(content, layer)?),
                Content::Meshes(content) => Box::new(meshes::MeshCaster::new(content, layer, time)?),
                Content::Voxels(content) => Box::new(voxels::VoxelCaster::new(content, layer)?),
            };
            Ok(PlacedLayer { caster, transform: layer.transform, visible: layer.visible })
        };
        Ok(Self { layers: layers.iter().map(place).collect::<Result<_, _>>()? })
    }

    /// What the ray through the centre of each of `pixels` meets. A pixel is its column and row from the top left.
    pub fn trace(&self, frustum: &Frustum, pixels: &[[u32; 2]]) -> Vec<Option<Hit>> {
        self.trace_around(frustum, pixels, &[DVec2::ZERO])
    }

    /// What every pixel shows, top row first.
    pub fn picture(&self, frustum: &Frustum) -> Vec<Option<Hit>> {
        self.trace(frustum, &all_pixels(frustum.size))
    }

    /// For each pixel in turn, the nearest hit at each of `offsets` from its centre.
    fn trace_around(&self, frustum: &Frustum, pixels: &[[u32; 2]], offsets: &[DVec2]) -> Vec<Option<Hit>> {
        let rays = Rays::new(frustum, pixels, offsets);
        if !pixels.is_empty() {
            for (number, layer) in self.layers.iter().enumerate().filter(|(_, layer)| layer.visible) {
                layer.caster.cast(&rays.in_layer(number, &layer.transform));
            }
        }
        rays.into_nearest()
    }

    /// The depth at which a ray of the world meets one item.
    fn depth_of(&self, id: ItemId, ray: &Ray, near: f64) -> Option<f64> {
        let layer = self.layers.get(id.layer).filter(|layer| layer.visible)?;
        layer.caster.depth_of(id.item, &rays::transformed(ray, &layer.transform.inverse()), near)
    }
}
