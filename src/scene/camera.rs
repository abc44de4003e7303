//! Where the picture is taken from.

use glam::{DMat3, DMat4, DQuat, DVec2, DVec3};

use super::{Bounds, SceneError};

/// The default near plane, as a share of the distance to the target.
const NEAR_SHARE: f64 = 1e-6;
/// A target further than this, in world units, gives a direction more than it gives a scale.
const FAR_TARGET: f64 = 1000.0;
/// How much wider than the scene a fitted picture is.
const FIT_MARGIN: f64 = 1.08;

/// How a camera projects.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lens {
    /// A centred perspective with square pixels.
    Perspective {
        /// The vertical field of view in degrees.
        fov: f64,
    },
    /// A centred parallel projection with square pixels, whose rays start in the eye's plane.
    Orthographic {
        /// The picture's height in world units.
        height: f64,
    },
    /// Any projection, given by the picture's edges along the camera's right and up axes.
    OffAxis {
        /// The left and bottom edges: at unit distance in perspective, and in world units otherwise.
        min: DVec2,
        /// The right and top edges.
        max: DVec2,
        /// Whether rays are parallel.
        orthographic: bool,
    },
}

/// A usual direction to look from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StandardView {
    /// Down Z, with Y up.
    Top,
    /// Along +Y.
    Front,
    /// Along −X.
    Side,
    /// From above the front right corner.
    Iso,
    /// Squarely at the front of a session's section, or else of its last cut.
    Section,
}

impl StandardView {
    /// The unit vector from the target toward the eye. Only a session knows a section's, so that is the front's here.
    pub fn toward_eye(self) -> DVec3 {
        match self {
            Self::Top => DVec3::Z,
            Self::Front | Self::Section => DVec3::NEG_Y,
            Self::Side => DVec3::X,
            Self::Iso => DVec3::new(0.8, -1.0, 0.75).normalize(),
        }
    }
}

/// A point of view.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Camera {
    /// Where the camera is.
    pub eye: DVec3,
    /// The point it looks at.
    pub target: DVec3,
    /// What is up in the picture. Looking along it, Y is up instead.
    pub up: DVec3,
    /// The projection.
    pub lens: Lens,
    /// The distance of the near plane. The default is too close to notice.
    pub near: Option<f64>,
}

impl Camera {
    /// The default vertical field of view in degrees.
    pub const DEFAULT_FOV: f64 = 60.0;

    /// A perspective camera with Z up.
    pub fn look_at(eye: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        let lens = Lens::Perspective { fov: Self::DEFAULT_FOV };
        Self { eye: eye.into(), target: target.into(), up: DVec3::Z, lens, near: None }
    }

    /// Shows all of `bounds` from above a corner, in any picture that is at least as wide as it is tall.
    pub fn framing(bounds: Bounds) -> Self {
        Self::look_at(StandardView::Iso.toward_eye(), DVec3::ZERO).fit(bounds, 1.0)
    }

    /// The camera of an application's own matrices.
    ///
    /// `view` turns, moves and may mirror the world so that the camera looks down −Z. `projection` leads to Vulkan's
    /// clip space, with Y down and depth from 0 to 1 in either direction. It may be off-axis. Its far plane is ignored.
    ///
    /// # Errors
    /// If `view` scales or shears, or `projection` looks down +Z, is oblique or cannot be inverted.
    pub fn from_matrices(view: DMat4, projection: DMat4) -> Result<Self, SceneError> {
        let turn = DMat3::from_mat4(view);
        let is_rigid = (turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-4) && view.w_axis.is_finite();
        require(
            is_rigid,
            "a view matrix must be finite, and must not scale or shear: put that in a layer's transform",
        )?;
        let x = projection.x_axis;
        let y = projection.y_axis;
        let is_upright =
            [x.y, x.z, x.w, y.x, y.z, y.w].iter().all(|term| term.abs() <= 1e-6 * x.x.abs().min(y.y.abs()));
        require(
            is_upright && projection.determinant().is_normal(),
            "a projection must be invertible, and not oblique or turned",
        )?;
        require(
            projection.z_axis.w <= 0.0,
            "a projection must look down -Z: negate its third column and the view's third row",
        )?;

        let world_from_view = view.inverse();
        let view_from_clip = projection.inverse();
        let unproject = |x, y, z| view_from_clip.project_point3(DVec3::new(x, y, z));
        let orthographic = projection.z_axis.w == 0.0;
        // The camera's own right follows from its other axes, and is the view's left if that mirrors.
        let handedness = DVec2::new(turn.determinant().signum(), 1.0);
        let edge = |x, y| {
            let point = unproject(x, y, 0.5);
            handedness * point.truncate() / if orthographic { 1.0 } else { -point.z }
        };
        // An infinite far plane comes back infinite, or huge with either sign.
        let distances = [0.0, 1.0].map(|depth| -unproject(0.0, 0.0, depth).z);
        let near = distances.into_iter().filter(|&distance| orthographic || distance > 0.0).fold(f64::MAX, f64::min);
        let eye = world_from_view.w_axis.truncate();
        Ok(Self {
            eye,
            target: eye - world_from_view.z_axis.truncate() * FAR_TARGET,
            up: world_from_view.y_axis.truncate(),
            lens: Lens::OffAxis { min: edge(-1.0, 1.0), max: edge(1.0, -1.0), orthographic },
            near: Some(near),
        })
    }

    /// The camera of a calibration, as OpenCV has it: X is right, Y down and Z forward, and pixel centres are at integers.
    ///
    /// `intrinsics` is the matrix K of a picture `size` pixels wide and tall. Like all of glam's, it is made of columns.
    ///
    /// # Errors
    /// If K has a skew or a focal length that is not positive, or `camera_to_world` does more than turn and move.
    pub fn from_intrinsics(intrinsics: DMat3, camera_to_world: DMat4, size: [u32; 2]) -> Result<Self, SceneError> {
        let focal = DVec2::new(intrinsics.x_axis.x, intrinsics.y_axis.y);
        let principal = intrinsics.z_axis.truncate();
        let plain = DMat3::from_cols(DVec3::X * focal.x, DVec3::Y * focal.y, principal.extend(1.0));
        require(
            focal.min_element() > 0.0 && intrinsics.abs_diff_eq(plain, 1e-6),
            "intrinsics must have the rows [fx, 0, cx], [0, fy, cy] and [0, 0, 1], with fx and fy above zero",
        )?;
        let turn = DMat3::from_mat4(camera_to_world);
        let is_rigid = (turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-2) && turn.determinant() > 0.0;
        require(
            is_rigid && camera_to_world.is_finite() && camera_to_world.row(3).abs_diff_eq(glam::DVec4::W, 1e-6),
            "a pose must only turn and move: a rotation, the position in the last column, and the last row 0, 0, 0, 1",
        )?;
        let edge = |x: f64, y: f64| (DVec2::new(x, y) - 0.5 - principal) / focal * DVec2::new(1.0, -1.0);
        let [width, height] = size.map(f64::from);
        let eye = camera_to_world.w_axis.truncate();
        let camera = Self {
            eye,
            target: eye + turn.z_axis * FAR_TARGET,
            up: -turn.y_axis,
            lens: Lens::OffAxis { min: edge(0.0, height), max: edge(width, 0.0), orthographic: false },
            near: None,
        };
        camera.frustum(size).map(|_| camera)
    }

    /// The same camera, leaning `degrees` to its right about its view axis. The horizon then rises on the right.
    #[must_use]
    pub fn rolled(self, degrees: f64) -> Self {
        let [right, up, _] = self.axes();
        let (sine, cosine) = degrees.to_radians().sin_cos();
        Self { up: up * cosine + right * sine, ..self }
    }

    /// The same camera, carried `degrees` about the vertical through `pivot`, counter-clockwise seen from above.
    #[must_use]
    pub fn orbited(self, pivot: DVec3, degrees: f64) -> Self {
        if degrees == 0.0 {
            return self;
        }
        let turn = DQuat::from_rotation_z(degrees.to_radians());
        let [eye, target] = [self.eye, self.target].map(|point| pivot + turn * (point - pivot));
        Self { eye, target, up: turn * self.axes()[1], ..self }
    }

    /// The same camera with another projection.
    #[must_use]
    pub fn with_lens(self, lens: Lens) -> Self {
        Self { lens, ..self }
    }

    /// Keeps the direction, and moves so that `bounds` fill a picture whose width over height is `aspect`.
    ///
    /// An orthographic lens also gets the height that fits.
    #[must_use]
    pub fn fit(self, bounds: Bounds, aspect: f64) -> Self {
        let bounds = match bounds {
            _ if bounds.is_empty() => Bounds::around(DVec3::ZERO, DVec3::ONE),
            _ if bounds.size() == DVec3::ZERO => bounds.grown(DVec3::ONE),
            _ => bounds,
        };
        let [right, up, forward] = self.axes();
        let target = bounds.center();
        let radius = bounds.size().length() / 2.0;
        let corners = bounds.corners().map(|corner| corner - target);
        let half_height = |corner: DVec3| FIT_MARGIN * corner.dot(up).abs().max(corner.dot(right).abs() / aspect);
        let largest = |of: &dyn Fn(DVec3) -> f64| corners.into_iter().map(of).fold(radius * 1e-3, f64::max);
        let (distance, lens) = match self.lens {
            Lens::Perspective { fov } => {
                let slope = (fov.to_radians() / 2.0).tan();
                (largest(&|corner| half_height(corner) / slope - corner.dot(forward)), self.lens)
            }
            Lens::Orthographic { .. } => (2.0 * radius, Lens::Orthographic { height: 2.0 * largest(&half_height) }),
            Lens::OffAxis { .. } => (2.0 * radius, self.lens),
        };
        Self { eye: target - forward * distance, target, lens, ..self }
    }

    /// Whether it gives a plan or an upright section: its rays are parallel, and either vertical or level.
    pub fn is_square(&self) -> bool {
        let [right, _, forward] = self.axes();
        let is_parallel = matches!(self.lens, Lens::Orthographic { .. } | Lens::OffAxis { orthographic: true, .. });
        is_parallel && right.z.abs() < 1e-6 && (forward.z.abs() < 1e-6 || forward.truncate().length() < 1e-6)
    }

    /// The unit vectors right, up and forward.
    pub fn axes(&self) -> [DVec3; 3] {
        let forward = (self.target - self.eye).normalize();
        let right = [self.up.normalize_or_zero(), DVec3::Y, DVec3::Z]
            .into_iter()
            .map(|up| forward.cross(up))
            .find(|right| right.length() > 1e-9)
            .unwrap_or(DVec3::NAN)
            .normalize();
        [right, right.cross(forward), forward]
    }

    /// The rays of a picture `size` pixels wide and tall.
    ///
    /// # Errors
    /// If the picture is empty, the eye is at the target, or the lens or near plane makes no sense.
    pub fn frustum(&self, size: [u32; 2]) -> Result<Frustum, SceneError> {
        require(size[0] > 0 && size[1] > 0, "a picture needs at least one pixel")?;
        let [right, up, forward] = self.axes();
        require(up.is_finite(), "the camera's eye and target must be finite and different")?;
        let shape = DVec2::new(f64::from(size[0]) / f64::from(size[1]), 1.0);
        let (min, max, orthographic) = match self.lens {
            Lens::Perspective { fov } => {
                require(fov > 0.0 && fov < 180.0, "the field of view must be between 0 and 180 degrees")?;
                let half = shape * (fov.to_radians() / 2.0).tan();
                (-half, half, false)
            }
            Lens::Orthographic { height } => {
                require(height > 0.0, "an orthographic camera's height must be positive")?;
                (-shape * height / 2.0, shape * height / 2.0, true)
            }
            Lens::OffAxis { min, max, orthographic } => (min, max, orthographic),
        };
        require((max - min).element_product().is_normal(), "the lens must show a finite area")?;
        let close = NEAR_SHARE * self.eye.distance(self.target).min(FAR_TARGET);
        let near = self.near.unwrap_or(if orthographic { 0.0 } else { close });
        require(near.is_finite() && (orthographic || near > 0.0), "the near plane must be in front of the eye")?;
        Ok(Frustum { eye: self.eye, right, up, forward, min, max, orthographic, near, size })
    }
}

fn require(holds: bool, fault: &str) -> Result<(), SceneError> {
    holds.then_some(()).ok_or_else(|| SceneError::BadCamera(fault.into()))
}

/// A camera worked out for one picture size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Where the camera is.
    pub eye: DVec3,
    /// The unit vector toward the picture's right.
    pub right: DVec3,
    /// The unit vector toward the picture's top.
    pub up: DVec3,
    /// The unit view axis. Depth is measured along it.
    pub forward: DVec3,
    /// The left and bottom edges: at unit depth in perspective, and in world units otherwise.
    pub min: DVec2,
    /// The right and top edges.
    pub max: DVec2,
    /// Whether rays are parallel.
    pub orthographic: bool,
    /// The depth of the near plane.
    pub near: f64,
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
}

impl Frustum {
    /// How far one pixel rightward and downward goes along the right and up axes.
    pub fn pixel_step(&self) -> DVec2 {
        (self.max - self.min) / DVec2::new(self.size[0].into(), -f64::from(self.size[1]))
    }

    /// The ray through a point of the picture, in pixels from its top left corner: centres are at halves.
    pub fn ray(&self, pixel: DVec2) -> Ray {
        let at = DVec2::new(self.min.x, self.max.y) + pixel * self.pixel_step();
        let across = self.right * at.x + self.up * at.y;
        if self.orthographic {
            Ray { origin: self.eye + across, direction: self.forward }
        } else {
            Ray { origin: self.eye, direction: self.forward + across }
        }
    }

    /// The same frustum with every ray moved by `pixels`, as for one sample of an anti-aliased picture.
    #[must_use]
    pub fn jittered(&self, pixels: DVec2) -> Self {
        let shift = pixels * self.pixel_step();
        Self { min: self.min + shift, max: self.max + shift, ..*self }
    }
}

/// A ray whose point at `t` is `origin + t * direction`. For a camera's ray, `t` is the depth along the view axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// The point at zero.
    pub origin: DVec3,
    /// The step for each unit of `t`. Its length need not be one.
    pub direction: DVec3,
}

impl Ray {
    /// The point at `t`.
    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.direction * t
    }
}
