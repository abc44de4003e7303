//! Placing a camera so that some boxes closely fill a part of its picture.

use glam::{DVec2, DVec3};

use super::bounds::Bounds;
use super::camera::{Camera, Lens};

/// The share of the free area's width and height that the boxes may fill.
const FILL: f64 = 0.92;
/// The nearest that the eye comes to any box, as a share of the diagonal of them all.
const LEAST_DISTANCE: f64 = 0.05;

/// What a camera that keeps its direction must take in. Boxes are added one by one, in any order and on any thread.
///
/// Each edge of the picture is a plane through the eye, whose slope is known. Only how far the boxes reach across each
/// of the four is kept, and that places the eye.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    camera: Camera,
    /// The corners of the area to fill, from the middle of the picture, right and up, in half heights of the picture.
    area: [DVec2; 2],
    /// The outward normals of the left, right, bottom, top and near planes.
    normals: [DVec3; 5],
    /// How far the boxes reach along each.
    reach: [f64; 5],
    /// The depth of the box that reaches that far.
    depths: [f64; 5],
    bounds: Bounds,
}

impl Fit {
    /// Nothing to show yet, in a picture of `size` pixels. `free` has the top left and bottom right of what to fill.
    pub fn new(camera: Camera, size: [u32; 2], free: [[u32; 2]; 2]) -> Self {
        let size = DVec2::from(size.map(f64::from));
        let place = |pixel: [u32; 2]| (2.0 * DVec2::from(pixel.map(f64::from)) - size) / size.y * DVec2::new(1.0, -1.0);
        let [top_left, bottom_right] = free.map(place);
        let middle = (top_left + bottom_right) / 2.0;
        let half = FILL * (top_left - middle).abs();
        let area = [middle - half, middle + half];

        let [right, up, forward] = camera.axes();
        let [low, high] = area.map(|corner| corner * slope(camera.lens));
        let normals =
            [forward * low.x - right, right - forward * high.x, forward * low.y - up, up - forward * high.y, -forward];
        Self { camera, area, normals, reach: [f64::NEG_INFINITY; 5], depths: [0.0; 5], bounds: Bounds::EMPTY }
    }

    /// Takes in the box that reaches `half` from `center` along each axis of the world.
    #[inline]
    #[must_use]
    pub fn including(mut self, center: DVec3, half: DVec3) -> Self {
        for (plane, normal) in self.normals.into_iter().enumerate() {
            self.extend(plane, normal.dot(center) + normal.abs().dot(half), -self.normals[4].dot(center));
        }
        self.bounds = self.bounds.union(Bounds::around(center, half));
        self
    }

    /// A test of whether a box that reaches no more than `half` from a centre would change nothing.
    pub(crate) fn already_holds(&self, half: DVec3) -> impl Fn(DVec3) -> bool + use<> {
        let normals = self.normals;
        let reach: [f64; 5] = std::array::from_fn(|plane| self.reach[plane] - normals[plane].abs().dot(half));
        let inner = self.bounds.grown(-half);
        move |center| {
            (0..reach.len()).fold(inner.contains(center), |all, at| all & (normals[at].dot(center) <= reach[at]))
        }
    }

    /// Takes in all that `other` has, which must have been made from the same [`new`](Self::new).
    #[must_use]
    pub fn union(mut self, other: Self) -> Self {
        (0..self.reach.len()).for_each(|plane| self.extend(plane, other.reach[plane], other.depths[plane]));
        Self { bounds: self.bounds.union(other.bounds), ..self }
    }

    #[inline]
    fn extend(&mut self, plane: usize, reach: f64, depth: f64) {
        if reach > self.reach[plane] {
            self.reach[plane] = reach;
            self.depths[plane] = depth;
        }
    }

    /// The bounds of what it has taken in.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The camera that shows it all, as large as fits. An orthographic lens gets the height that does.
    pub fn camera(&self) -> Camera {
        match self.camera.lens {
            Lens::Orthographic { .. } if self.has_extent() => {
                let height = 2.0 * (self.span() / (self.area[1] - self.area[0])).max_element();
                self.parallel(height.max(self.bounds.size().length() * 1e-3))
            }
            _ => self.camera_with_own_lens(),
        }
    }

    /// The same, but an orthographic lens keeps its height.
    pub fn camera_with_own_lens(&self) -> Camera {
        match self.camera.lens {
            Lens::Perspective { .. } if self.has_extent() => self.perspective(),
            Lens::Orthographic { height } if self.has_extent() => self.parallel(height),
            lens => self.camera.fit(self.bounds, 1.0).with_lens(lens),
        }
    }

    fn has_extent(&self) -> bool {
        !self.bounds.is_empty() && self.bounds.size() != DVec3::ZERO
    }

    /// The distance between the left and right planes, and between the bottom and top, at the origin's depth.
    fn span(&self) -> DVec2 {
        let [left, right, bottom, top, _] = self.reach;
        DVec2::new(left + right, bottom + top)
    }

    /// What lies midway between those.
    fn middle(&self) -> DVec2 {
        let [left, right, bottom, top, _] = self.reach;
        DVec2::new(right - left, top - bottom) / 2.0
    }

    fn perspective(&self) -> Camera {
        let [low, high] = self.area.map(|corner| corner * slope(self.camera.lens));
        // Two opposite planes meet at this depth. From the further back of the two, the other axis has room to spare.
        let depth = (-self.span() / (high - low)).min_element();
        let depth = depth.min(-self.reach[4] - LEAST_DISTANCE * self.bounds.size().length());
        // A gap looks larger the nearer it is, so each side gets of that room in proportion to its distance.
        let spare = -depth * (high - low) - self.span();
        let [left, right, bottom, top, _] = self.depths.map(|own| own - depth);
        let shift = spare * (0.5 - DVec2::new(left / (left + right), bottom / (bottom + top)));
        self.at(self.middle() + shift + depth * (low + high) / 2.0, depth, self.camera.lens)
    }

    fn parallel(&self, height: f64) -> Camera {
        // What is too large for the free area is better partly under the legend than partly out of the picture.
        let spare = (self.area[0].abs().max(self.area[1].abs()) * height / 2.0 - self.span() / 2.0).max(DVec2::ZERO);
        let shift = ((self.area[0] + self.area[1]) * height / 4.0).clamp(-spare, spare);
        let depth = self.camera.axes()[2].dot(self.bounds.center()) - self.bounds.size().length();
        self.at(self.middle() - shift, depth, Lens::Orthographic { height })
    }

    /// The camera whose eye has these coordinates along its own axes. Its target is as deep as the middle of the boxes.
    fn at(&self, across: DVec2, depth: f64, lens: Lens) -> Camera {
        let [right, up, forward] = self.camera.axes();
        let eye = right * across.x + up * across.y + forward * depth;
        let distance = forward.dot(self.bounds.center() - eye).max(-self.reach[4] - depth);
        Camera { eye, target: eye + forward * distance, lens, ..self.camera }
    }
}

/// How far the top of the picture is from the view axis for each unit of depth.
fn slope(lens: Lens) -> f64 {
    if let Lens::Perspective { fov } = lens { (fov.to_radians() / 2.0).tan() } else { 0.0 }
}
