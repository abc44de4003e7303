//! Planes that cut a layer open, and sections through it.

use std::{fmt, str::FromStr};

use glam::{DVec2, DVec3};

use super::camera::Frustum;
use super::error::SceneError;
use super::round::{exponent, rounded};

/// A plane with a front and a back. As a cut, it removes the space in front.
///
/// As text it is `X,Y,Z:NX,NY,NZ`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Any point of it.
    pub point: DVec3,
    /// Points to the front. Its length does not matter.
    pub normal: DVec3,
}

impl Plane {
    /// The plane through `point` whose front `normal` points to.
    pub fn new(point: impl Into<DVec3>, normal: impl Into<DVec3>) -> Self {
        Self { point: point.into(), normal: normal.into() }
    }

    /// The plane that runs along `azimuth`, in degrees clockwise from +Y, and falls by `dip` degrees to the right of that.
    ///
    /// Its front is its upper side. So an upright plane is seen from the front with its azimuth pointing right.
    pub fn from_angles(point: impl Into<DVec3>, azimuth: f64, dip: f64) -> Self {
        let (east, north) = azimuth.to_radians().sin_cos();
        let (level, up) = dip.to_radians().sin_cos();
        // A right angle must give a plane that is exactly along the axes.
        let exact = |value: f64| if value.abs() < 1e-15 { 0.0 } else { value };
        Self::new(point, DVec3::new(north * level, -east * level, up).map(exact))
    }

    /// The azimuth and the dip that [`from_angles`](Self::from_angles) takes. A dip over 90 has the front below.
    pub fn angles(&self) -> [f64; 2] {
        let level = self.normal.truncate().length();
        let azimuth = if level == 0.0 { 0.0 } else { (-self.normal.y).atan2(self.normal.x) };
        [azimuth.to_degrees().rem_euclid(360.0) + 0.0, level.atan2(self.normal.z).to_degrees()]
    }

    /// The normal, of unit length.
    pub fn unit_normal(&self) -> DVec3 {
        (self.normal / self.normal.abs().max_element()).normalize()
    }

    /// How far `point` is in front of it.
    pub fn height(&self, point: DVec3) -> f64 {
        self.unit_normal().dot(point - self.point)
    }

    /// The same plane, `distance` further to the front.
    #[must_use]
    pub fn moved(self, distance: f64) -> Self {
        Self { point: self.point + self.unit_normal() * distance, ..self }
    }

    /// The same plane with its front and back exchanged.
    #[must_use]
    pub fn flipped(self) -> Self {
        Self { normal: DVec3::ZERO - self.normal, ..self }
    }

    /// The plane with each coordinate of its points multiplied by its axis's `factor`, which must be positive.
    #[must_use]
    pub fn scaled(self, factor: DVec3) -> Self {
        Self { point: self.point * factor, normal: self.normal / factor }
    }

    /// Where it is as a cut, in words: "Cut at Z = 250".
    pub fn caption(&self) -> String {
        format!("Cut {}", self.place())
    }

    fn place(&self) -> String {
        let [x, y, z] = self.point.to_array().map(without_noise);
        match self.normal.to_array().map(|part| part != 0.0) {
            [true, false, false] => format!("at X = {x}"),
            [false, true, false] => format!("at Y = {y}"),
            [false, false, true] => format!("at Z = {z}"),
            _ => {
                let upward = if self.normal.z < 0.0 { self.flipped() } else { *self };
                let [azimuth, dip] = upward.angles().map(|angle| rounded(angle, -1));
                format!("through ({x}, {y}, {z}), azimuth {}°, dip {dip}°", azimuth % 360.0)
            }
        }
    }

    fn is_valid(&self) -> bool {
        self.point.is_finite() && self.unit_normal().is_finite()
    }

    fn parse(point: &str, normal: &str) -> Option<Self> {
        Some(Self::new(parse_vector(point)?, parse_vector(normal)?)).filter(Self::is_valid)
    }
}

impl FromStr for Plane {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let help = "write a point and a normal that is not zero, as in 0,0,250:0,0,1";
        let plane = text.split_once(':').and_then(|(point, normal)| Self::parse(point, normal));
        plane.ok_or_else(|| SceneError::bad_text(text, "a plane", help))
    }
}

impl fmt::Display for Plane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { point, normal } = self;
        write!(f, "{},{},{}:{},{},{}", point.x, point.y, point.z, normal.x, normal.y, normal.z)
    }
}

/// A slab that is kept, or a plane alone. Where that lies on a face between two items, it shows the one at its back.
///
/// As text it is `X,Y,Z:NX,NY,NZ`, with `:THICKNESS` unless that is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// The middle of the slab.
    pub plane: Plane,
    /// From one of its faces to the other.
    pub thickness: f64,
}

impl Section {
    /// The slab that reaches half of `thickness` to each side of `plane`.
    pub fn new(plane: Plane, thickness: f64) -> Self {
        Self { plane, thickness }
    }

    /// The same section, `distance` further to the front.
    #[must_use]
    pub fn moved(self, distance: f64) -> Self {
        Self { plane: self.plane.moved(distance), ..self }
    }

    /// The slab with each coordinate of its points multiplied by its axis's `factor`, which must be positive.
    #[must_use]
    pub fn scaled(self, factor: DVec3) -> Self {
        let thickness = self.thickness / (self.plane.unit_normal() / factor).length();
        Self { plane: self.plane.scaled(factor), thickness }
    }

    /// Where it is, in words: "Plan at Z = 250", or "Section through (10, 20, 5), azimuth 45°, dip 90°, 25 thick".
    pub fn caption(&self) -> String {
        let kind = if self.plane.normal.truncate() == DVec2::ZERO { "Plan" } else { "Section" };
        if self.thickness <= 0.0 {
            return format!("{kind} {}", self.plane.place());
        }
        // The slabs of a sweep divide a model evenly, and so have digits without end.
        let short = |value: f64| rounded(value, (exponent(self.thickness) - 4).min(-3));
        let plane = Plane { point: self.plane.point.map(short), ..self.plane };
        format!("{kind} {}, {} thick", plane.place(), short(self.thickness))
    }

    /// The front face and the back face, each as the cut that makes it.
    pub(crate) fn faces(&self) -> [Plane; 2] {
        [self.plane, self.plane.flipped()].map(|plane| plane.moved(self.thickness / 2.0))
    }

    /// Which of those a camera is on the side of. Meshes are traced on that one.
    pub(crate) fn nearer_face(&self, frustum: &Frustum) -> usize {
        let to_eye = if frustum.orthographic { -frustum.forward } else { frustum.eye - self.plane.point };
        usize::from(self.plane.unit_normal().dot(to_eye) < 0.0)
    }

    fn is_valid(&self) -> bool {
        self.plane.is_valid() && (0.0..f64::INFINITY).contains(&self.thickness)
    }
}

/// Reads `X,Y,Z`, all finite.
pub(super) fn parse_vector(text: &str) -> Option<DVec3> {
    let numbers: Vec<f64> = text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
    Some(DVec3::from_array(numbers.try_into().ok()?)).filter(|vector| vector.is_finite())
}

/// `value` to twelve digits, which drops what arithmetic left in its last ones.
pub(crate) fn without_noise(value: f64) -> f64 {
    rounded(value, exponent(value) - 11)
}

impl FromStr for Section {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let parse = |point, normal, thickness: &str| {
            Some(Self::new(Plane::parse(point, normal)?, thickness.trim().parse().ok()?)).filter(Self::is_valid)
        };
        let section = match text.split(':').collect::<Vec<_>>()[..] {
            [point, normal] => parse(point, normal, "0"),
            [point, normal, thickness] => parse(point, normal, thickness),
            _ => None,
        };
        let help = "write a point, a normal that is not zero and perhaps a thickness, as in 0,500,0:0,-1,0:25";
        section.ok_or_else(|| SceneError::bad_text(text, "a section", help))
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plane.fmt(f)?;
        if self.thickness == 0.0 { Ok(()) } else { write!(f, ":{}", self.thickness) }
    }
}

/// The space that a layer's cuts and its section leave. The default is all of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kept {
    section: Option<Section>,
    planes: Vec<Plane>,
}

impl Kept {
    /// The most cuts that a layer can have, beside a section.
    pub const MAX_CUTS: usize = 6;

    pub(super) fn new(cuts: &[Plane], section: Option<Section>) -> Result<Self, SceneError> {
        if cuts.len() > Self::MAX_CUTS {
            let found = cuts.len() as u64;
            return Err(SceneError::TooMany { what: "cuts".into(), found, limit: Self::MAX_CUTS as u64 });
        }
        if !(cuts.iter().all(Plane::is_valid) && section.is_none_or(|section| section.is_valid())) {
            let fault = "a cut or a section needs a finite point, a normal that is not zero, and no negative thickness";
            return Err(SceneError::BadLook(fault.into()));
        }
        let planes = section.iter().flat_map(Section::faces).chain(cuts.iter().copied());
        Ok(Self { section, planes: planes.map(|plane| Plane::new(plane.point, plane.unit_normal())).collect() })
    }

    /// The section, with the thickness that it has for this layer.
    pub fn section(&self) -> Option<Section> {
        self.section
    }

    /// The planes that bound it, with unit normals: a section's front and back, and then the cuts.
    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    /// Whether nothing is cut away.
    pub fn is_all(&self) -> bool {
        self.planes.is_empty()
    }

    /// Whether it lies in one plane.
    pub fn is_flat(&self) -> bool {
        self.section.is_some_and(|section| section.thickness == 0.0)
    }

    /// Whether no plane removes all of the box that reaches `half` from `center` along each axis.
    #[inline]
    pub fn may_meet(&self, center: DVec3, half: DVec3) -> bool {
        self.planes.iter().all(|plane| plane.normal.dot(center - plane.point) <= plane.normal.abs().dot(half))
    }

    /// The ends of what is left of a straight line.
    pub fn part_of(&self, [from, to]: [DVec3; 2]) -> Option<[DVec3; 2]> {
        let mut first = 0.0_f64;
        let mut last = 1.0_f64;
        for plane in &self.planes {
            let [start, end] = [from, to].map(|point| plane.normal.dot(point - plane.point));
            match [start > 0.0, end > 0.0] {
                [true, true] => return None,
                [true, false] => first = first.max(start / (start - end)),
                [false, true] => last = last.min(start / (start - end)),
                [false, false] => {}
            }
        }
        (first <= last).then(|| [from.lerp(to, first), from.lerp(to, last)])
    }
}
