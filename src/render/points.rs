//! The depth of points that are drawn as boxes.

use glam::DVec3;

use super::readback::SurfaceData;
use crate::parallel;
use crate::scene::{Camera, Content, Layer};

impl SurfaceData {
    /// Gives each pixel that shows a box of `layer`, which is numbered `number` in the ids, the depth of that box's centre.
    ///
    /// A point cloud is drawn as cubes, whose near faces are not where its points are. `camera` must be the frame's.
    pub fn use_point_depths(&mut self, number: usize, layer: &Layer, camera: &Camera) {
        let [_, _, forward] = camera.axes();
        parallel::update(&mut self.depths, |pixel, depth| {
            let own = self.ids[pixel]
                .filter(|id| id.layer == number)
                .and_then(|id| point_depth(layer, id.item, camera.eye, forward));
            *depth = own.unwrap_or(*depth);
        });
    }
}

/// How far the centre of a layer's box lies beyond `eye`, along `forward`.
#[inline]
pub(crate) fn point_depth(layer: &Layer, item: u64, eye: DVec3, forward: DVec3) -> Option<f32> {
    let Content::Boxes(boxes) = &layer.content else { return None };
    let point = (item < boxes.len() as u64).then(|| boxes.centers.get(item as usize))?;
    Some((layer.transform.transform_point3(point) - eye).dot(forward) as f32)
}
