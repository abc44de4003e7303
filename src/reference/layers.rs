//! Rays against all layers of a scene.

use std::fmt;

use glam::{DAffine3, DVec2, DVec4};

use super::hit::Hit;
use super::pixels::all_pixels;
use super::rays::{self, Caster, Rays};
use super::stack::{Stack, chosen};
use super::{boxes, meshes, voxels};
use crate::scene::{Color, Content, Frustum, ItemId, Layer, Ray, SceneError};

struct PlacedLayer<'a> {
    caster: Box<dyn Caster + 'a>,
    transform: DAffine3,
    visible: bool,
    on_top: bool,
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
                return Err(SceneError::BadTransform);
            }
            let caster: Box<dyn Caster> = match &layer.content {
                Content::Boxes(content) => Box::new(boxes::BoxCaster::new(content, layer)?),
                Content::Meshes(content) => Box::new(meshes::MeshCaster::new(content, layer, time)?),
                Content::Voxels(content) => Box::new(voxels::VoxelCaster::new(content, layer)?),
            };
            Ok(PlacedLayer { caster, transform: layer.transform, visible: layer.visible, on_top: layer.look.on_top })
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

    /// The linear light that the ray through the centre of each of `pixels` gathers, unlit, and how much it is stopped.
    pub fn blend(&self, frustum: &Frustum, pixels: &[[u32; 2]]) -> Vec<DVec4> {
        let blend = |on_top| self.cast(frustum, pixels, &[DVec2::ZERO], on_top).finish(Stack::blend);
        if !self.has_any_on_top() {
            return blend(false);
        }
        std::iter::zip(blend(true), blend(false)).map(|(upper, lower)| upper + lower * (1.0 - upper.w)).collect()
    }

    /// The flat picture, top row first: the exact [blend](Self::blend) of each pixel, over `background`.
    pub fn colors(&self, frustum: &Frustum, background: Color) -> Vec<Color> {
        let behind = background.to_linear().extend(1.0) * background.alpha();
        let color = |blend: DVec4| match blend + behind * (1.0 - blend.w) {
            sum if sum.w > 0.0 => Color::from_linear(sum.truncate() / sum.w).with_alpha(sum.w),
            _ => background,
        };
        self.blend(frustum, &all_pixels(frustum.size)).into_iter().map(color).collect()
    }

    /// For each pixel in turn, the hit that stands for the ray at each of `offsets` from its centre.
    pub(super) fn trace_around(&self, frustum: &Frustum, pixels: &[[u32; 2]], offsets: &[DVec2]) -> Vec<Option<Hit>> {
        let cast = |on_top| self.cast(frustum, pixels, offsets, on_top);
        if !self.has_any_on_top() {
            return cast(false).finish(|stack| chosen(stack.candidates()));
        }
        let [upper, lower] = [true, false].map(|on_top| cast(on_top).finish(Stack::candidates));
        std::iter::zip(upper, lower).map(|(upper, lower)| chosen(upper.into_iter().chain(lower))).collect()
    }

    fn has_any_on_top(&self) -> bool {
        self.layers.iter().any(|layer| layer.visible && layer.on_top)
    }

    /// Casts rays at the layers that are `on_top`, or at the others.
    fn cast<'f>(&self, frustum: &'f Frustum, pixels: &[[u32; 2]], offsets: &[DVec2], on_top: bool) -> Rays<'f> {
        let rays = Rays::new(frustum, pixels, offsets);
        if !pixels.is_empty() {
            let layers = self.layers.iter().enumerate();
            for (number, layer) in layers.filter(|(_, layer)| layer.visible && layer.on_top == on_top) {
                layer.caster.cast(&rays.in_layer(number, &layer.transform));
            }
        }
        rays
    }

    /// The depth at which a ray of the world meets one item.
    pub(super) fn depth_of(&self, id: ItemId, frustum: &Frustum, ray: &Ray) -> Option<f64> {
        let layer = self.layers.get(id.layer).filter(|layer| layer.visible)?;
        let body = layer.caster.depth_of(id.item, &rays::transformed(ray, &layer.transform.inverse()), frustum.near);
        body.into_iter().chain(layer.caster.line_depth_of(id.item, frustum, ray)).reduce(f64::min)
    }
}

impl fmt::Debug for Reference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reference").field("layers", &self.layers.len()).finish_non_exhaustive()
    }
}
