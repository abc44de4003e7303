//! How much of the sun reaches what a picture shows.

use glam::{DVec2, DVec3};

use super::layers::Reference;
use super::rays::center_of;
use crate::scene::{Camera, Frustum, Sun};

/// How far off its face a point asks, as a share of its depth. It is far above `f64` rounding.
const LIFT: f64 = 1e-7;

impl Reference<'_> {
    /// The share of the light from the middle of `sun` that reaches the item at each of `pixels`, if there is one.
    ///
    /// A face that is turned away gets none. Each pixel reads every box, so this is for small scenes.
    pub fn sunlight(&self, frustum: &Frustum, pixels: &[[u32; 2]], sun: Sun) -> Vec<Option<f64>> {
        let [right, up, forward] = Camera::look_at(DVec3::ZERO, sun.direction()).axes();
        let [min, max] = [DVec2::NEG_ONE, DVec2::ONE];
        let from = |eye| Frustum { eye, right, up, forward, min, max, orthographic: true, near: 0.0, size: [1; 2] };
        let hits = self.trace(frustum, pixels);
        let lit = pixels.iter().zip(hits).map(|(&pixel, hit)| {
            let hit = hit?;
            let point = frustum.ray(center_of(pixel)).at(hit.depth) + hit.normal * LIFT * hit.depth.abs();
            Some(if hit.normal.dot(forward) > 0.0 { 1.0 - self.blend(&from(point), &[[0; 2]])[0].w } else { 0.0 })
        });
        lit.collect()
    }
}
