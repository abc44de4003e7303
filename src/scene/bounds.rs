//! Axis-aligned bounds.

use std::{fmt, ops::Range, str::FromStr};

use glam::{BVec3, DAffine3, DVec3};

use super::SceneError;
use crate::parallel;

/// An axis-aligned box that includes its faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// Holds nothing, and changes nothing in a [`union`](Self::union).
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
    /// Holds everything, and changes nothing in an [`intersection`](Self::intersection).
    pub const ALL: Self = Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

    /// The bounds from `min` to `max`.
    pub fn new(min: impl Into<DVec3>, max: impl Into<DVec3>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The bounds that reach `half` from `center` on each axis.
    pub fn around(center: DVec3, half: DVec3) -> Self {
        Self { min: center - half, max: center + half }
    }

    /// Whether no point is inside.
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle point.
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The edge lengths.
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// Whether `point` is inside or on a face.
    pub fn contains(&self, point: DVec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    /// The smallest bounds that also hold `point`.
    #[must_use]
    pub fn including(self, point: DVec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// The smallest bounds that hold both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The smallest bounds that hold those of every item in `items`, found on all cores.
    pub(crate) fn union_of(items: Range<usize>, bounds_of: impl Fn(usize) -> Self + Send + Sync) -> Self {
        parallel::reduce(items.len(), Self::EMPTY, |item| bounds_of(items.start + item), Self::union)
    }

    /// What both hold.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The bounds with every face moved outward by `margin`.
    #[must_use]
    pub fn grown(self, margin: DVec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The bounds with each coordinate multiplied by its axis's `factor`, which must be positive.
    #[must_use]
    pub fn scaled(self, factor: DVec3) -> Self {
        Self { min: self.min * factor, max: self.max * factor }
    }

    /// The eight corners. Bits 0, 1 and 2 of the index choose the high side of X, Y and Z.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// The two ends of each of the twelve edges.
    pub fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> + use<> {
        let corners = self.corners();
        let pairs = (0..8).flat_map(|from| [1, 2, 4].map(|axis| [from, from | axis]));
        pairs.filter(|[from, to]| from != to).map(move |ends| ends.map(|end| corners[end]))
    }

    /// The bounds of these bounds under `transform`.
    #[must_use]
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        self.corners().into_iter().map(|corner| transform.transform_point3(corner)).collect()
    }
}

impl FromIterator<DVec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = DVec3>>(points: I) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }
}

/// Reads `X0,Y0,Z0,X1,Y1,Z1`: any two opposite corners, which may be infinite.
impl FromStr for Bounds {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| !number.is_nan());
        let numbers: Option<Vec<f64>> = text.split(',').map(number).collect();
        let invalid = || SceneError::bad_text(text, "a box", "write six numbers, X0,Y0,Z0,X1,Y1,Z1");
        let numbers = numbers.filter(|numbers| numbers.len() == 6).ok_or_else(invalid)?;
        Ok(numbers.chunks(3).map(DVec3::from_slice).collect())
    }
}

/// Writes the lowest corner and then the highest, as six numbers between commas.
impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { min, max } = self;
        write!(f, "{},{},{},{},{},{}", min.x, min.y, min.z, max.x, max.y, max.z)
    }
}
