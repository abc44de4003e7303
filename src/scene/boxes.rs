//! A set of boxes, stored as one stream for each property.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec3, Quat, Vec3};
use rayon::prelude::*;

use super::{Attribute, Bounds, Color, SceneError, Values};

/// The largest coordinate or edge length. Products of two still fit the `f32` that the GPU works in.
const MAX_MAGNITUDE: f64 = 1e18;

/// The centres of some boxes, at the precision they came in.
#[derive(Clone, Debug, PartialEq)]
pub enum Centers {
    /// Single precision, which takes half the memory.
    F32(Vec<Vec3>),
    /// Double precision, for map coordinates.
    F64(Vec<DVec3>),
}

impl Centers {
    /// The number of centres.
    pub fn len(&self) -> usize {
        match self {
            Self::F32(centers) => centers.len(),
            Self::F64(centers) => centers.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One centre.
    ///
    /// # Panics
    /// If there is no such centre.
    #[inline]
    pub fn get(&self, index: usize) -> DVec3 {
        match self {
            Self::F32(centers) => centers[index].as_dvec3(),
            Self::F64(centers) => centers[index],
        }
    }

    /// The extent of the centres.
    pub fn bounds(&self) -> Bounds {
        self.bounds_of(0..self.len())
    }

    pub(crate) fn bounds_of(&self, range: Range<usize>) -> Bounds {
        union_of(range, |index| Bounds::around(self.get(index), DVec3::ZERO))
    }

    /// Checks that every centre can be drawn. An error counts boxes from `first`.
    pub(crate) fn validate(&self, first: usize) -> Result<(), SceneError> {
        let is_bad = |&index: &usize| !self.get(index).abs().cmple(DVec3::splat(MAX_MAGNITUDE)).all();
        match (0..self.len()).into_par_iter().find_first(is_bad) {
            Some(index) => Err(SceneError::BadBox {
                index: first + index,
                fault: format!("the centre {}, which is not finite or is beyond {MAX_MAGNITUDE:e}", self.get(index)),
            }),
            None => Ok(()),
        }
    }
}

impl From<Vec<Vec3>> for Centers {
    fn from(centers: Vec<Vec3>) -> Self {
        Self::F32(centers)
    }
}

impl From<Vec<DVec3>> for Centers {
    fn from(centers: Vec<DVec3>) -> Self {
        Self::F64(centers)
    }
}

impl From<Vec<[f64; 3]>> for Centers {
    fn from(centers: Vec<[f64; 3]>) -> Self {
        Self::F64(bytemuck::cast_vec(centers))
    }
}

/// A property that boxes share, or that each has for itself.
#[derive(Clone, Debug, PartialEq)]
pub enum PerBox<T> {
    /// One value for all, stored once.
    Shared(T),
    /// One value for each box.
    Each(Vec<T>),
}

impl<T: Copy + Sync> PerBox<T> {
    /// The value of one box.
    ///
    /// # Panics
    /// If each box has a value and there is no such box.
    #[inline]
    pub fn get(&self, index: usize) -> T {
        match self {
            Self::Shared(value) => *value,
            Self::Each(values) => values[index],
        }
    }

    /// The stored values: one, or one for each box.
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::Shared(value) => std::slice::from_ref(value),
            Self::Each(values) => values,
        }
    }

    fn check_length(&self, what: &str, expected: usize) -> Result<(), SceneError> {
        match self {
            Self::Each(values) if values.len() != expected => {
                Err(SceneError::Length { what: what.into(), expected, found: values.len() })
            }
            _ => Ok(()),
        }
    }

    fn check_each(&self, is_good: impl Fn(T) -> bool + Sync, fault: impl Fn(T) -> String) -> Result<(), SceneError> {
        match self.as_slice().par_iter().position_first(|&value| !is_good(value)) {
            Some(index) => Err(SceneError::BadBox { index, fault: fault(self.get(index)) }),
            None => Ok(()),
        }
    }
}

/// Boxes, each with a centre, and a size, rotation and colour of its own or shared.
///
/// ```
/// use gigacube::Boxes;
///
/// let blocks = Boxes::new(vec![[5.0, 5.0, 2.5], [15.0, 5.0, 2.5]])
///     .size([10.0, 10.0, 5.0])
///     .attribute("grade", vec![0.4, 2.1]);
/// assert_eq!(blocks.bounds().max.x, 20.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Boxes {
    /// The centres. Their order gives the boxes their ids.
    pub centers: Centers,
    /// Full edge lengths, along each box's own axes. A box may be flat.
    pub sizes: PerBox<Vec3>,
    /// Rotations about each box's centre.
    pub rotations: PerBox<Quat>,
    /// The colours shown unless a [`Look`](super::Look) colours by an attribute.
    pub colors: PerBox<Color>,
    /// Values to colour and filter by.
    pub attributes: Vec<Attribute>,
}

impl Boxes {
    /// Grey unit cubes at `centers`.
    pub fn new(centers: impl Into<Centers>) -> Self {
        Self {
            centers: centers.into(),
            sizes: PerBox::Shared(Vec3::ONE),
            rotations: PerBox::Shared(Quat::IDENTITY),
            colors: PerBox::Shared(Color::DEFAULT),
            attributes: Vec::new(),
        }
    }

    /// Gives all boxes one size.
    #[must_use]
    pub fn size(self, size: impl Into<Vec3>) -> Self {
        Self { sizes: PerBox::Shared(size.into()), ..self }
    }

    /// Gives each box a size.
    #[must_use]
    pub fn sizes(self, sizes: impl Into<Vec<Vec3>>) -> Self {
        Self { sizes: PerBox::Each(sizes.into()), ..self }
    }

    /// Turns all boxes alike, each about its own centre.
    #[must_use]
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotations: PerBox::Shared(rotation), ..self }
    }

    /// Gives each box a rotation.
    #[must_use]
    pub fn rotations(self, rotations: impl Into<Vec<Quat>>) -> Self {
        Self { rotations: PerBox::Each(rotations.into()), ..self }
    }

    /// Gives all boxes one colour.
    #[must_use]
    pub fn color(self, color: impl Into<Color>) -> Self {
        Self { colors: PerBox::Shared(color.into()), ..self }
    }

    /// Gives each box a colour.
    #[must_use]
    pub fn colors(self, colors: impl Into<Vec<Color>>) -> Self {
        Self { colors: PerBox::Each(colors.into()), ..self }
    }

    /// Adds a named value for each box.
    #[must_use]
    pub fn attribute(mut self, name: impl Into<String>, values: impl Into<Values>) -> Self {
        self.attributes.push(Attribute::new(name, values));
        self
    }

    /// The number of boxes.
    pub fn len(&self) -> usize {
        self.centers.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.centers.is_empty()
    }

    /// Whether any box may be turned.
    pub fn is_rotated(&self) -> bool {
        self.rotations != PerBox::Shared(Quat::IDENTITY)
    }

    /// One box's rotation, of unit length to double precision.
    pub fn unit_rotation(&self, index: usize) -> DQuat {
        self.rotations.get(index).as_dquat().normalize()
    }

    /// The bounds of one box's outer faces.
    pub fn box_bounds(&self, index: usize) -> Bounds {
        Bounds::around(self.centers.get(index), self.reach(index))
    }

    /// How far one box reaches from its centre along each axis.
    fn reach(&self, index: usize) -> DVec3 {
        let half = self.sizes.get(index).as_dvec3() * 0.5;
        if self.is_rotated() { DMat3::from_quat(self.unit_rotation(index)).abs() * half } else { half }
    }

    /// How far any of the boxes in `range` reaches from its centre along each axis.
    pub(crate) fn reach_of(&self, range: Range<usize>) -> DVec3 {
        match (&self.sizes, &self.rotations) {
            (PerBox::Shared(_), PerBox::Shared(_)) => self.reach(0),
            _ => union_of(range, |index| Bounds::around(DVec3::ZERO, self.reach(index))).max,
        }
    }

    /// The bounds of the outer faces. The streams must have [valid](Self::validate) lengths.
    pub fn bounds(&self) -> Bounds {
        union_of(0..self.len(), |index| self.box_bounds(index))
    }

    /// Checks that every stream has the right length and that every box can be drawn.
    ///
    /// # Errors
    /// Names the first box that is not finite, has a negative size, or has a zero quaternion.
    pub fn validate(&self) -> Result<(), SceneError> {
        self.sizes.check_length("size", self.len())?;
        self.rotations.check_length("rotation", self.len())?;
        self.colors.check_length("color", self.len())?;
        self.attributes.iter().try_for_each(|attribute| attribute.validate(self.len()))?;
        let sizes = self.sizes.check_each(
            |size| size.cmpge(Vec3::ZERO).all() && size.cmple(Vec3::splat(MAX_MAGNITUDE as f32)).all(),
            |size| format!("the size {size}, which is negative, not finite or beyond {MAX_MAGNITUDE:e}"),
        );
        let rotations = self.rotations.check_each(
            |rotation| rotation.length_squared().is_normal(),
            |rotation| format!("the rotation {rotation}, which is zero or not finite"),
        );
        let faults = [self.centers.validate(0), sizes, rotations].into_iter().filter_map(Result::err);
        let first = faults.min_by_key(|fault| if let SceneError::BadBox { index, .. } = fault { *index } else { 0 });
        first.map_or(Ok(()), Err)
    }
}

fn union_of(range: Range<usize>, bounds_of: impl Fn(usize) -> Bounds + Send + Sync) -> Bounds {
    range.into_par_iter().with_min_len(1 << 14).map(bounds_of).reduce(|| Bounds::EMPTY, Bounds::union)
}
