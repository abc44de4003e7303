//! The camera as shaders see it: worked out in `f64`, for each layer's own space, and relative to the eye.

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec3, Vec4};

use crate::scene::{Bounds, Frustum, Ray};
use crate::shaders::boxes::lines::LINE_LIFT;
use crate::shaders::shader_struct;

/// How far single precision can misplace a point, for each unit of its distance from the eye.
const ROUNDING: f64 = 2.5e-7;
/// Distances that differ by this share are told apart, however they were rounded.
const SURE_STEP: f64 = 16.0 * ROUNDING;
/// How far from a pixel's centre a picture may look, in pixels.
const TOLERANCE: f64 = 1.0 / 1024.0;
/// An orthographic view that is deeper than the first of these, in diagonals of its picture, spreads its even depths over
/// only the second.
const DEEP_VIEW: [f64; 2] = [64.0, 8.0];

shader_struct! {
    /// `common/view.hlsli` describes the fields.
    pub(crate) struct LayerView {
        pub to_x: Vec4,
        pub to_y: Vec4,
        pub to_z: Vec4,
        pub to_w: Vec4,
        pub eye_high: Vec3,
        pub near: f32,
        pub eye_low: Vec3,
        pub pixel_scale: f32,
        pub forward: Vec3,
        pub depth_offset: f32,
        pub across: Vec3,
        pub depth_slope: f32,
        pub across_x: Vec3,
        pub handedness: f32,
        pub across_y: Vec3,
        pub orthographic: u32,
        pub normal_x: Vec4,
        pub normal_y: Vec4,
        pub normal_z: Vec4,
        pub middle_high: Vec4,
        pub middle_low: Vec4,
    }
}

/// A position as a rounded part and the rest.
#[inline]
pub(crate) fn split(position: DVec3) -> [Vec3; 2] {
    let high = position.as_vec3();
    [high, (position - high.as_dvec3()).as_vec3()]
}

/// A frustum, and the depths that it gives a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Projection {
    pub frustum: Frustum,
    /// The distances that have depth 1 and depth 0, before `bend_depth` in the shaders. In perspective, the near plane and infinity.
    range: [f64; 2],
    /// How far along its axis the eye is moved for the shaders. Zero in perspective.
    pub shift: f64,
    /// How far the point that is looked at is from the eye.
    pub focus_distance: f64,
    /// The least and the greatest distance of the scene.
    scene: [f64; 2],
    /// Whether some of the scene is beyond the depths that fall evenly.
    is_deep: bool,
}

impl Projection {
    /// `focus` is a point that is looked at, near which an orthographic view is most precise. `rasterized` holds all
    /// of the scene that only the rasterizer can draw, whose depths must fall evenly.
    pub fn new(frustum: Frustum, focus: DVec3, scene: Bounds, rasterized: Bounds) -> Self {
        let focus_distance = frustum.eye.distance(focus);
        if !frustum.orthographic {
            let scene = distances(&frustum, if scene.is_empty() { Bounds::new(focus, focus) } else { scene });
            return Self {
                frustum,
                range: [frustum.near, f64::INFINITY],
                shift: 0.0,
                focus_distance,
                scene,
                is_deep: false,
            };
        }
        let scene = if scene.is_empty() { Bounds::around(focus, DVec3::ONE) } else { scene };
        let [nearest, furthest] = distances_in_view(&frustum, scene);
        let diagonal = (frustum.max - frustum.min).length();
        let is_deep = furthest - nearest.max(frustum.near) > DEEP_VIEW[0] * diagonal;
        let furthest = match is_deep {
            true if rasterized.is_empty() => nearest.max(frustum.near) + DEEP_VIEW[1] * diagonal,
            true => distances_in_view(&frustum, rasterized)[1].max(nearest.max(frustum.near) + DEEP_VIEW[1] * diagonal),
            false => furthest,
        };
        let margin = 0.01 * (furthest - nearest.max(frustum.near - DEEP_VIEW[0] * diagonal)).max(diagonal);
        // Lines are drawn a little nearer than they are.
        let margin = margin.max(2.0 * f64::from(LINE_LIFT) * frustum.pixel_step().x.abs());
        let start = frustum.near.max(nearest - margin);
        // Nothing is in the far half of the range, unless it is deep, so that a relative slack on depth is an absolute one too.
        let span = furthest.max(start) + margin - start;
        let shift = (focus - frustum.eye).dot(frustum.forward).clamp(start, start + span);
        Self {
            frustum,
            range: [start, start + 2.0 * span],
            shift,
            focus_distance,
            scene: distances(&frustum, scene),
            is_deep,
        }
    }

    /// The part of the picture that has this corner and size, with the same depths.
    pub fn cropped(&self, corner: UVec2, size: UVec2) -> Self {
        let whole = self.frustum;
        let at = |pixel: UVec2| DVec2::new(whole.min.x, whole.max.y) + pixel.as_dvec2() * whole.pixel_step();
        let first = at(corner);
        let end = at(corner + size);
        let frustum = Frustum { min: first.with_y(end.y), max: end.with_y(first.y), size: size.into(), ..whole };
        Self { frustum, ..*self }
    }

    /// The distance along the view axis of a pixel whose depth is not 0.
    #[inline]
    pub fn distance(&self, depth: f32) -> f64 {
        let [a, b, c, d] = self.distance_from_depth();
        let depth = f64::from(depth);
        let depth = if self.frustum.orthographic && depth < 0.5 { 1.0 - 0.25 / depth } else { depth };
        (a * depth + b) / (c * depth + d)
    }

    /// `[a, b, c, d]` such that a distance is `(a * depth + b) / (c * depth + d)`, for a depth that is not bent.
    pub fn distance_from_depth(&self) -> [f64; 4] {
        let [near, far] = self.range;
        if self.frustum.orthographic { [near - far, far, 0.0, 1.0] } else { [0.0, near, 1.0, 0.0] }
    }

    /// The camera for a layer whose stored positions `to_world` takes to the world.
    pub fn for_layer(&self, to_world: &DAffine3) -> LayerView {
        let Frustum { eye, right, up, forward, orthographic, .. } = self.frustum;
        let step = self.frustum.pixel_step();
        let middle = (self.frustum.min + self.frustum.max) / 2.0;
        let across = right * middle.x + up * middle.y;
        let to_layer = to_world.matrix3.inverse();
        let row = |world: DVec3, constant: f64| (to_world.matrix3.transpose() * world).extend(constant).as_vec4();
        let direction = |world: DVec3| (to_layer * world).as_vec3();

        let [near, far] = self.range.map(|distance| distance - self.shift);
        let (depth_offset, depth_slope) =
            if orthographic { (far / (far - near), -1.0 / (far - near)) } else { (0.0, 0.0) };
        // Parallel rays lose nothing if the eye moves to the middle of the picture. Others lean toward it.
        let (eye, across, lean) = match orthographic {
            true => (eye + forward * self.shift + across, DVec3::ZERO, DVec2::ZERO),
            false => (eye, across, middle),
        };
        let [eye_high, eye_low] = split(to_layer * (eye - to_world.translation));
        let [middle_high, middle_low] = split(to_layer * (forward + across)).map(|part| part.extend(0.0));
        let determinant = to_world.matrix3.determinant();
        // Scaled to keep normals near unit length, whatever the layer's scale.
        let [normal_x, normal_y, normal_z] =
            [0, 1, 2].map(|axis| (to_layer.col(axis) * determinant.abs().cbrt()).extend(0.0).as_vec4());
        LayerView {
            to_x: row((right - forward * lean.x) / step.x, 0.0),
            to_y: row((up - forward * lean.y) / step.y, 0.0),
            to_z: if orthographic { row(forward * depth_slope, depth_offset) } else { row(DVec3::ZERO, near) },
            to_w: if orthographic { Vec4::W } else { row(forward, 0.0) },
            eye_high,
            near: near as f32,
            eye_low,
            pixel_scale: (determinant.abs().cbrt() / step.y.abs()) as f32,
            forward: direction(forward),
            depth_offset: depth_offset as f32,
            across: direction(across),
            depth_slope: depth_slope as f32,
            across_x: direction(right * step.x),
            handedness: (-determinant * step.x * step.y).signum() as f32,
            across_y: direction(up * step.y),
            orthographic: orthographic.into(),
            normal_x,
            normal_y,
            normal_z,
            middle_high,
            middle_low,
        }
    }

    /// The first pixel and the size of a rectangle that holds all that is inside `bounds`. It may be empty.
    pub fn pixels_of(&self, bounds: Bounds) -> [UVec2; 2] {
        let Frustum { eye, right, up, forward, min, max, orthographic, near, size } = self.frustum;
        if !orthographic && distances(&self.frustum, bounds)[0] <= near {
            return [UVec2::ZERO, size.into()];
        }
        let pixel = |corner: DVec3| {
            let offset = corner - eye;
            let at =
                DVec2::new(offset.dot(right), offset.dot(up)) / if orthographic { 1.0 } else { offset.dot(forward) };
            ((at - DVec2::new(min.x, max.y)) / self.frustum.pixel_step()).extend(0.0)
        };
        let covered: Bounds = bounds.corners().into_iter().map(pixel).collect();
        let [first, end] = [covered.min - 2.0, covered.max + 2.0].map(|at| at.truncate().as_uvec2().min(size.into()));
        [first, end - first]
    }

    /// False only if nothing inside `bounds` is in the picture.
    pub fn may_show(&self, bounds: Bounds) -> bool {
        distances(&self.frustum, bounds)[1] >= self.frustum.near && self.pixels_of(bounds)[1].min_element() > 0
    }

    /// Whether single precision puts every point of `bounds`, in a layer with this `transform`, within the tolerance of
    /// its place in the picture. `is_turned` says that the layer's items have axes of their own.
    pub fn suits_single_precision(&self, bounds: Bounds, transform: &DAffine3, is_turned: bool) -> bool {
        let Frustum { eye, forward, orthographic, .. } = self.frustum;
        let pixel = self.frustum.pixel_step().abs().min_element();
        if !orthographic {
            return ROUNDING <= TOLERANCE * pixel;
        }
        // Each of the layer's axes is rounded by itself, and what is lost along the view moves nothing in the picture.
        let eye = transform.inverse().transform_point3(eye + forward * self.shift);
        let reach = (bounds.min - eye).abs().max((bounds.max - eye).abs());
        let across = |axis: usize| {
            let edge = transform.matrix3.col(axis) * reach[axis];
            if is_turned { edge.length() } else { edge.reject_from_normalized(forward).length() }
        };
        // Only what is in the picture counts, and that lies no further out than the picture's edge and the scene's depth.
        let seen = (self.frustum.max - self.frustum.min).length() / 2.0 + (self.range[1] - self.range[0]) / 2.0;
        !self.is_deep && ROUNDING * (0..3).map(across).fold(0.0, f64::max).min(seen) <= TOLERANCE * pixel
    }

    /// Whether this is a perspective whose pixels are wide enough for distances from the eye in single precision.
    pub fn is_wide_lens(&self) -> bool {
        !self.frustum.orthographic && ROUNDING <= TOLERANCE * self.frustum.pixel_step().abs().min_element()
    }

    /// The ray through the middle of the picture, with distances as shaders count them.
    pub fn middle_ray(&self) -> Ray {
        let ray = self.frustum.ray(DVec2::from(self.frustum.size.map(f64::from)) / 2.0);
        Ray { origin: ray.at(self.shift), ..ray }
    }

    /// The nearest to a `distance` along that ray, or else to the focus, at which some of the scene can be seen.
    pub fn among_layers(&self, distance: Option<f64>) -> f64 {
        let distance = distance.map_or(self.focus_distance, |distance| distance + self.shift);
        distance.min(self.scene[1]).max(self.scene[0]).max(self.frustum.near) - self.shift
    }

    /// The least and the greatest distance beyond the near plane at which the picture may show some of `bounds`.
    pub fn depths_of(&self, bounds: Bounds) -> [f64; 2] {
        let distances = if self.frustum.orthographic { distances_in_view } else { distances };
        let [nearest, furthest] = distances(&self.frustum, bounds);
        [nearest.max(self.frustum.near), furthest]
    }

    /// Two points of `bounds` that are this far apart along a ray surely get different depths.
    pub fn depth_step(&self, bounds: Bounds) -> f64 {
        let [start, end] = self.range;
        let furthest = distances(&self.frustum, bounds)[1];
        if !self.frustum.orthographic {
            let widest = self.frustum.min.abs().max(self.frustum.max.abs()).extend(1.0).length();
            return SURE_STEP * furthest * widest;
        }
        SURE_STEP * (end - start).max(furthest - start)
    }

    /// How large the things are that the camera is looking at.
    pub fn scale(&self) -> f64 {
        if self.frustum.orthographic { (self.frustum.max - self.frustum.min).length() } else { self.focus_distance }
    }

    /// The most pixels across that a sphere of `radius` can look anywhere inside `bounds`.
    pub fn largest_pixels(&self, radius: f64, bounds: Bounds) -> f64 {
        let pixels = 2.0 * radius / self.frustum.pixel_step().abs().min_element();
        if self.frustum.orthographic {
            return pixels;
        }
        // Perspective stretches what is near the edge of the picture.
        let stretch = self.frustum.min.abs().max(self.frustum.max.abs()).max_element().hypot(1.0);
        pixels * stretch / distances(&self.frustum, bounds)[0].max(0.0)
    }
}

/// The same as [`distances`] for the part of `bounds` that an orthographic picture shows, which may be far shallower.
fn distances_in_view(frustum: &Frustum, bounds: Bounds) -> [f64; 2] {
    let middle = (frustum.min + frustum.max) / 2.0;
    let half = (frustum.max - frustum.min).abs() / 2.0;
    let start = frustum.eye + frustum.right * middle.x + frustum.up * middle.y;
    // The picture meets the bounds where its middle ray meets the bounds grown by the picture.
    let grown = bounds.grown(frustum.right.abs() * half.x + frustum.up.abs() * half.y);
    let [mut nearest, mut furthest] = distances(frustum, bounds);
    for axis in (0..3).filter(|&axis| frustum.forward[axis] != 0.0) {
        let [a, b] = [grown.min, grown.max].map(|face| (face[axis] - start[axis]) / frustum.forward[axis]);
        nearest = nearest.max(a.min(b));
        furthest = furthest.min(a.max(b));
    }
    if nearest <= furthest { [nearest, furthest] } else { distances(frustum, bounds) }
}

/// The least and the greatest distance of `bounds` along the view axis.
fn distances(frustum: &Frustum, bounds: Bounds) -> [f64; 2] {
    let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - frustum.eye) * frustum.forward);
    [low.min(high).element_sum(), low.max(high).element_sum()]
}
