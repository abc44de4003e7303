//! Where points and lines of the world are in the picture.

use epaint::{Pos2, Rect, pos2};
use glam::{DVec2, DVec3};

use crate::scene::{Camera, Frustum};

pub(super) struct Sight {
    pub camera: Camera,
    pub frustum: Frustum,
}

impl Sight {
    /// The pixel's column and row, both times the third number, which is the depth in perspective and else one.
    fn homogeneous(&self, point: DVec3) -> DVec3 {
        let Frustum { eye, right, up, forward, min, max, orthographic, .. } = self.frustum;
        let offset = point - eye;
        let weight = if orthographic { 1.0 } else { offset.dot(forward) };
        let across = DVec2::new(offset.dot(right), offset.dot(up)) - DVec2::new(min.x, max.y) * weight;
        (across / self.frustum.pixel_step()).extend(weight)
    }

    /// Where a point that is in front of the eye appears.
    pub fn pixel(&self, point: DVec3) -> Pos2 {
        let at = self.homogeneous(point);
        pos2((at.x / at.z) as f32, (at.y / at.z) as f32)
    }

    /// The ends of the part of a line that appears inside `area`.
    pub fn clip(&self, [from, to]: [DVec3; 2], area: Rect) -> Option<[DVec3; 2]> {
        let [left, top, right, bottom] = [area.min.x, area.min.y, area.max.x, area.max.y].map(f64::from);
        let near = if self.frustum.orthographic { 0.0 } else { self.frustum.near };
        // Each is positive on the inner side of one plane, and changes evenly along the line.
        let [first, last] = [from, to].map(|point| {
            let DVec3 { x, y, z } = self.homogeneous(point);
            [x - left * z, right * z - x, y - top * z, bottom * z - y, z - near]
        });
        let mut kept = [0.0_f64, 1.0];
        for (first, last) in first.into_iter().zip(last) {
            match (first >= 0.0, last >= 0.0) {
                _ if !(first - last).is_finite() => return None,
                (false, false) => return None,
                (false, true) => kept[0] = kept[0].max(first / (first - last)),
                (true, false) => kept[1] = kept[1].min(first / (first - last)),
                (true, true) => {}
            }
        }
        (kept[0] <= kept[1]).then(|| kept.map(|share| from + (to - from) * share))
    }

    /// The point at `pixel` in the plane that faces the camera and holds `anchor`.
    pub fn point(&self, pixel: Pos2, anchor: DVec3) -> DVec3 {
        let depth = (anchor - self.frustum.eye).dot(self.frustum.forward);
        self.frustum.ray(DVec2::new(pixel.x.into(), pixel.y.into())).at(depth)
    }
}
