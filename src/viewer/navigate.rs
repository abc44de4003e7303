//! Moving the camera. Every move is in proportion to a distance in the scene, so none depends on the scene's units.

use glam::{DQuat, DVec2, DVec3};

use crate::scene::Lens;
use crate::{Bounds, Camera};

/// The steepest that turning takes the view axis, in radians. Straight up or down it would lose its heading.
const MAX_PITCH: f64 = 89.9_f64.to_radians();
/// The nearest and the furthest that zooming goes, as shares of the scene's diagonal.
const ZOOM_RANGE: [f64; 2] = [1e-7, 1e3];
/// The slowest flight, in scene diagonals a second.
const MIN_SPEED: f64 = 1e-3;

/// A camera, and what its moves are measured against. Z stays up.
#[derive(Clone, Copy, Debug)]
pub struct Navigator {
    /// Where the moves have left it.
    pub camera: Camera,
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// All that could be shown.
    pub scene: Bounds,
    /// The point that turning, panning and zooming hold under the cursor.
    pub anchor: DVec3,
    /// The field of view in degrees, which an orthographic camera goes back to.
    fov: f64,
}

impl Navigator {
    /// Starts from `camera`, anchored on its target.
    pub fn new(camera: Camera, size: [u32; 2], scene: Bounds) -> Self {
        let fov = if let Lens::Perspective { fov } = camera.lens { fov } else { Camera::DEFAULT_FOV };
        Self { camera, size, scene, anchor: camera.target, fov }
    }

    /// Whether rays are parallel.
    pub fn is_orthographic(&self) -> bool {
        matches!(self.camera.lens, Lens::Orthographic { .. })
    }

    /// Where `point` is in the picture, in pixels, unless it is behind the eye.
    pub fn pixel_of(&self, point: DVec3) -> Option<DVec2> {
        let [right, up, forward] = self.camera.axes();
        let offset = point - self.camera.eye;
        let across = DVec2::new(offset.dot(right), -offset.dot(up)) / self.pixel_size(offset.dot(forward));
        (offset.dot(forward) > 0.0).then(|| self.picture() / 2.0 + across)
    }

    /// The width of a pixel at `point`, in world units.
    pub fn pixel_size_at(&self, point: DVec3) -> f64 {
        self.pixel_size(self.depth_of(point))
    }

    /// Anchors on the point that the cursor is over. The camera stays as it is, so a click costs no samples.
    pub fn aim_at(&mut self, point: DVec3) {
        self.anchor = if self.depth_of(point) > self.nearest() { point } else { self.camera.target };
    }

    /// Anchors for a cursor that is over nothing: on the middle of what is `shown` if that is in the picture, or else
    /// on the target.
    pub fn aim_at_middle(&mut self, shown: Bounds) {
        let is_in_picture = |pixel: DVec2| pixel.cmpge(DVec2::ZERO).all() && pixel.cmple(self.picture()).all();
        let middle = Some(shown.center()).filter(|&middle| self.pixel_of(middle).is_some_and(is_in_picture));
        self.aim_at(middle.unwrap_or(self.camera.target));
    }

    /// Turns the scene about the anchor as if dragged by `pixels`: half a turn for the picture's height.
    pub fn orbit(&mut self, pixels: DVec2) {
        self.focus();
        self.turn(self.anchor, pixels * std::f64::consts::PI / self.picture().y);
    }

    /// Turns the head, with the eye in place.
    pub fn look(&mut self, pixels: DVec2) {
        let pivot = if self.is_orthographic() { self.camera.target } else { self.camera.eye };
        self.turn(pivot, pixels * 2.0 * self.fov.to_radians() / self.picture().y);
    }

    /// Moves sideways, so that the anchor moves by `pixels`.
    pub fn pan(&mut self, pixels: DVec2) {
        self.focus();
        let [right, up, _] = self.camera.axes();
        self.shift((up * pixels.y - right * pixels.x) * self.pixel_size(self.depth_of(self.anchor)));
    }

    /// Makes what is at the anchor's depth `factor` times as large, about a `pixel` that stays in place.
    pub fn zoom(&mut self, factor: f64, pixel: DVec2) {
        self.focus();
        let [right, up, forward] = self.camera.axes();
        let depth = self.depth_of(self.anchor);
        let across = (pixel - self.picture() / 2.0) * self.pixel_size(depth);
        let sideways = right * across.x - up * across.y;
        let reach = if let Lens::Orthographic { height } = self.camera.lens { height } else { depth };
        let scale =
            (reach / factor).clamp(self.nearest().min(reach), (ZOOM_RANGE[1] * self.diagonal()).max(reach)) / reach;
        self.shift(sideways * (1.0 - scale));
        match &mut self.camera.lens {
            Lens::Orthographic { height } => *height *= scale,
            _ => self.camera.eye += forward * depth * (1.0 - scale),
        }
    }

    /// Flies right, up the world's Z and forward. One unit is the distance to the target.
    pub fn fly(&mut self, way: DVec3) {
        let [right, _, forward] = self.camera.axes();
        let level = right * way.x + DVec3::Z * way.y;
        match &mut self.camera.lens {
            Lens::Orthographic { height } => {
                let step = level * *height;
                self.anchor = self.camera.target;
                self.zoom(way.z.exp(), self.picture() / 2.0);
                self.shift(step);
                self.stand_back();
            }
            _ => {
                let speed = self.depth_of(self.camera.target).max(MIN_SPEED * self.diagonal());
                self.shift((level + forward * way.z) * speed);
            }
        }
        self.anchor = self.camera.target;
    }

    /// Brings the anchor to the middle of the picture.
    pub fn center_on_anchor(&mut self) {
        self.focus();
        self.shift(self.anchor - self.camera.target);
    }

    /// Changes to a camera that has the same kind of lens.
    pub fn place(&mut self, camera: Camera) {
        self.camera = camera;
        self.anchor = camera.target;
        self.stand_back();
    }

    /// Changes the projection. What is at the target keeps its size.
    pub fn toggle_orthographic(&mut self) {
        let spread = 2.0 * (self.fov.to_radians() / 2.0).tan();
        if let Lens::Orthographic { height } = self.camera.lens {
            self.camera.eye = self.camera.target - self.camera.axes()[2] * height / spread;
            self.camera.lens = Lens::Perspective { fov: self.fov };
        } else {
            self.camera.lens = Lens::Orthographic { height: spread * self.depth_of(self.camera.target) };
            self.stand_back();
        }
        self.anchor = self.camera.target;
    }

    /// Moves the target along the view axis to the anchor's depth, which then sets the pace of flying.
    fn focus(&mut self) {
        self.aim_at(self.anchor);
        self.camera.target = self.camera.eye + self.camera.axes()[2] * self.depth_of(self.anchor);
    }

    fn turn(&mut self, pivot: DVec3, angles: DVec2) {
        // A camera that came with a roll is levelled, since its own up would tilt with every turn.
        self.camera.up = DVec3::Z;
        let [right, _, forward] = self.camera.axes();
        let pitch = forward.z.clamp(-1.0, 1.0).asin();
        let tilt = (pitch - angles.y).clamp(-MAX_PITCH, MAX_PITCH) - pitch;
        let rotation = DQuat::from_rotation_z(-angles.x) * DQuat::from_axis_angle(right, tilt);
        for point in [&mut self.camera.eye, &mut self.camera.target] {
            *point = pivot + rotation * (*point - pivot);
        }
        self.stand_back();
    }

    fn shift(&mut self, step: DVec3) {
        self.camera.eye += step;
        self.camera.target += step;
    }

    /// Parallel rays start in the eye's plane, which would cut into the scene if it were not kept behind it.
    fn stand_back(&mut self) {
        if self.is_orthographic() && !self.scene.is_empty() {
            let forward = self.camera.axes()[2];
            let behind = (self.camera.target - self.scene.center()).dot(forward).max(0.0) + self.diagonal();
            self.camera.eye = self.camera.target - forward * behind;
        }
    }

    fn picture(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from))
    }

    fn depth_of(&self, point: DVec3) -> f64 {
        (point - self.camera.eye).dot(self.camera.axes()[2])
    }

    /// The width of a pixel in world units, at some depth.
    fn pixel_size(&self, depth: f64) -> f64 {
        let height = match self.camera.lens {
            Lens::Orthographic { height } => height,
            _ => 2.0 * depth * (self.fov.to_radians() / 2.0).tan(),
        };
        height / self.picture().y
    }

    fn diagonal(&self) -> f64 {
        Some(self.scene.size().length()).filter(|length| length.is_normal()).unwrap_or(1.0)
    }

    /// Any nearer, and the eye and the target would round to one point.
    fn nearest(&self) -> f64 {
        (ZOOM_RANGE[0] * self.diagonal()).max(self.camera.eye.abs().max_element() * 1e-11)
    }
}

/// A `camera` that was placed for a 16:9 picture, moved back so that a narrower one shows as large an area.
pub fn backed_off(camera: Camera, [width, height]: [u32; 2]) -> Camera {
    let narrowing = 16.0 / 9.0 * f64::from(height) / f64::from(width);
    Camera { eye: camera.target + (camera.eye - camera.target) * narrowing.max(1.0).sqrt(), ..camera }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::StandardView;

    const SIZE: [u32; 2] = [800, 600];

    /// Both projections of a cube `width` wide, anchored on a point off its centre.
    fn navigators(width: f64) -> [Navigator; 2] {
        let scene = Bounds::new(DVec3::splat(7.0 * width), DVec3::splat(8.0 * width));
        [false, true].map(|orthographic| {
            let mut navigator = Navigator::new(Camera::framing(scene), SIZE, scene);
            if orthographic {
                navigator.toggle_orthographic();
            }
            navigator.aim_at(DVec3::new(8.0, 7.2, 7.9) * width);
            navigator
        })
    }

    fn frame_from(navigator: &mut Navigator, view: StandardView) {
        let turned = Camera::look_at(view.toward_eye(), DVec3::ZERO).with_lens(navigator.camera.lens);
        navigator.place(turned.fit(navigator.scene, 4.0 / 3.0));
    }

    /// Where `point` is, checked against the ray that the renderer casts there.
    fn pixel(navigator: &Navigator, point: DVec3) -> DVec2 {
        let pixel = navigator.pixel_of(point).unwrap();
        let on_ray = navigator.camera.frustum(SIZE).unwrap().ray(pixel).at(navigator.depth_of(point));
        assert!(on_ray.distance(point) < 1e-9 * navigator.diagonal());
        pixel
    }

    #[test]
    fn orbit_and_zoom_hold_the_anchor_under_the_cursor_and_pan_carries_it() {
        for mut navigator in navigators(1.0) {
            let anchor = navigator.anchor;
            let beside = navigator.scene.center();
            let start = pixel(&navigator, anchor);
            let before = pixel(&navigator, beside);
            navigator.orbit(DVec2::new(140.0, -60.0));
            assert!(pixel(&navigator, anchor).distance(start) < 1e-6);
            assert!(pixel(&navigator, beside).distance(before) > 20.0);

            let size = navigator.pixel_size(navigator.depth_of(anchor));
            navigator.zoom(4.0, start);
            assert!(pixel(&navigator, anchor).distance(start) < 1e-6);
            assert!((size / navigator.pixel_size(navigator.depth_of(anchor)) - 4.0).abs() < 1e-9);

            navigator.pan(DVec2::new(-30.0, 50.0));
            assert!(pixel(&navigator, anchor).distance(start + DVec2::new(-30.0, 50.0)) < 1e-6);
        }
    }

    #[test]
    fn near_side_follows_the_drag() {
        let [mut navigator, _] = navigators(1.0);
        frame_from(&mut navigator, StandardView::Front);
        let near_side = navigator.scene.center() - DVec3::Y * 0.5;
        navigator.orbit(DVec2::new(20.0, 20.0));
        assert!(pixel(&navigator, near_side).cmpgt(DVec2::new(405.0, 305.0)).all());
    }

    #[test]
    fn moves_are_alike_in_a_scene_one_unit_wide_and_a_million_wide() {
        let corners = |mut navigator: Navigator| {
            navigator.orbit(DVec2::new(90.0, 35.0));
            navigator.zoom(0.7, DVec2::new(100.0, 500.0));
            navigator.pan(DVec2::new(12.0, -80.0));
            navigator.fly(DVec3::new(0.1, -0.05, 0.2));
            navigator.look(DVec2::new(15.0, 5.0));
            navigator.toggle_orthographic();
            navigator.scene.corners().map(|corner| pixel(&navigator, corner))
        };
        for (small, large) in navigators(1.0).map(corners).into_iter().zip(navigators(1e6).map(corners)) {
            assert!(small.iter().zip(large).all(|(small, large)| small.distance(large) < 1e-5));
        }
    }

    #[test]
    fn no_amount_of_zooming_or_turning_breaks_the_camera() {
        for (mut navigator, factor) in navigators(1e6).into_iter().flat_map(|it| [(it, 10.0), (it, 0.1)]) {
            frame_from(&mut navigator, StandardView::Top);
            for _ in 0..400 {
                navigator.zoom(factor, DVec2::new(400.0, 300.0));
                navigator.orbit(DVec2::new(3.0, 900.0));
                assert!(navigator.camera.frustum(SIZE).unwrap().up.z > 0.0);
            }
        }
    }

    #[test]
    fn orthographic_eye_never_cuts_into_the_scene() {
        let [mut navigator, _] = navigators(1.0);
        navigator.zoom(100.0, pixel(&navigator, navigator.anchor));
        navigator.toggle_orthographic();
        for _ in 0..12 {
            assert!(navigator.scene.corners().iter().all(|&corner| navigator.depth_of(corner) > 0.0));
            navigator.orbit(DVec2::new(100.0, 0.0));
        }
    }
}
