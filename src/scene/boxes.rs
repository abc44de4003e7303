//! A set of boxes, stored as one stream for each property.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec3, Quat, Vec3};

use super::attribute::Attribute;
use super::bounds::Bounds;
use super::centers::{Centers, MAX_MAGNITUDE};
use super::color::Color;
use super::column::Column;
use super::error::SceneError;
use super::like::Like;
use super::round::as_typed;
use super::summary::AttributeInfo;
use crate::parallel;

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

    /// The same, unless there is no such box.
    #[inline]
    fn try_get(&self, index: usize) -> Option<T> {
        match self {
            Self::Shared(value) => Some(*value),
            Self::Each(values) => values.get(index).copied(),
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

    fn check_each(
        &self,
        centers: &Centers,
        is_good: impl Fn(T) -> bool + Sync,
        fault: impl Fn(T) -> String,
    ) -> Result<(), SceneError> {
        let is_gap = |index| matches!(self, Self::Each(_)) && centers.is_gap(index);
        let values = self.as_slice();
        match parallel::position(values.len(), |index| !is_good(values[index]) && !is_gap(index)) {
            Some(index) => Err(SceneError::BadBox { index, fault: fault(self.get(index)) }),
            None => Ok(()),
        }
    }
}

impl<T, U: Like<T>> FromIterator<U> for PerBox<T> {
    fn from_iter<I: IntoIterator<Item = U>>(values: I) -> Self {
        Self::Each(values.into_iter().map(Like::convert).collect())
    }
}

/// Boxes, each with a centre, and a size, rotation and colour of its own or shared.
///
/// Each list may be a `Vec`, a slice or an array, of `glam`'s types or of plain arrays such as `[f32; 3]`.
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
    /// The same along each axis, where a file gave more digits than `sizes` holds. Only sums and exports read them, and
    /// only where they round to `sizes`.
    pub precise_sizes: Option<[Column; 3]>,
    /// Rotations about each box's centre.
    pub rotations: PerBox<Quat>,
    /// The colours shown unless a [`Look`](super::Look) colours by an attribute.
    pub colors: PerBox<Color>,
    /// Values to colour and filter by.
    pub attributes: Vec<Attribute>,
    /// Whether they are [lines](Self::lines).
    pub are_lines: bool,
}

impl Boxes {
    /// Grey unit cubes at `centers`.
    pub fn new(centers: impl Into<Centers>) -> Self {
        Self {
            centers: centers.into(),
            sizes: PerBox::Shared(Vec3::ONE),
            precise_sizes: None,
            rotations: PerBox::Shared(Quat::IDENTITY),
            colors: PerBox::Shared(Color::DEFAULT),
            attributes: Vec::new(),
            are_lines: false,
        }
    }

    /// Gives all boxes one size.
    #[must_use]
    pub fn size(self, size: impl Into<Vec3>) -> Self {
        Self { sizes: PerBox::Shared(size.into()), ..self }
    }

    /// Gives each box a size.
    #[must_use]
    pub fn sizes(self, sizes: impl IntoIterator<Item: Like<Vec3>>) -> Self {
        Self { sizes: sizes.into_iter().collect(), ..self }
    }

    /// Turns all boxes alike, each about its own centre.
    #[must_use]
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotations: PerBox::Shared(rotation), ..self }
    }

    /// Gives each box a rotation.
    #[must_use]
    pub fn rotations(self, rotations: impl IntoIterator<Item: Like<Quat>>) -> Self {
        Self { rotations: rotations.into_iter().collect(), ..self }
    }

    /// Gives all boxes one colour.
    #[must_use]
    pub fn color(self, color: impl Into<Color>) -> Self {
        Self { colors: PerBox::Shared(color.into()), ..self }
    }

    /// Gives each box a colour.
    #[must_use]
    pub fn colors(self, colors: impl IntoIterator<Item: Like<Color>>) -> Self {
        Self { colors: colors.into_iter().collect(), ..self }
    }

    /// Adds a named value for each box.
    #[must_use]
    pub fn attribute(mut self, name: impl Into<String>, values: impl Into<Column>) -> Self {
        self.attributes.push(Attribute::new(name, values));
        self
    }

    /// Also draws each box's own X axis as a line two pixels wide, so that it stays visible however thin or far it is.
    #[must_use]
    pub fn lines(self) -> Self {
        Self { are_lines: true, ..self }
    }

    /// Takes each box whose centre is NaN for a gap, which is never drawn. The boxes after it keep their ids.
    #[must_use]
    pub fn with_gaps(self) -> Self {
        Self { centers: self.centers.with_gaps(), ..self }
    }

    /// A copy of the boxes in these `rows`, which rise.
    #[cfg(feature = "import")]
    pub(crate) fn gathered(&self, rows: &[i64]) -> Self {
        fn pick<T: Copy + Send + Sync>(values: &PerBox<T>, rows: &[i64]) -> PerBox<T> {
            match values {
                PerBox::Shared(value) => PerBox::Shared(*value),
                PerBox::Each(values) => PerBox::Each(parallel::map(rows, |&row| values[row as usize])),
            }
        }
        if rows.len() == self.len() {
            return self.clone();
        }
        let gather = |values: &Column| values.gather(rows.len(), |row| rows[row] as usize);
        let is_whole = |edges: &&[Column; 3]| edges.iter().all(|edges| edges.len() == self.len());
        Self {
            centers: Centers::from_axes(self.centers.axes().each_ref().map(gather)),
            sizes: pick(&self.sizes, rows),
            precise_sizes: self.precise_sizes.as_ref().filter(is_whole).map(|edges| edges.each_ref().map(gather)),
            rotations: pick(&self.rotations, rows),
            colors: pick(&self.colors, rows),
            attributes: self.attributes.iter().map(|it| Attribute::new(&it.name, gather(&it.values))).collect(),
            are_lines: self.are_lines,
        }
    }

    /// The number of boxes that are no [gaps](Self::with_gaps).
    pub fn count(&self) -> usize {
        match self.centers.has_gaps() {
            true => parallel::count(self.len(), |index| !self.centers.is_gap(index)),
            false => self.len(),
        }
    }

    /// A summary of each attribute, in which [gaps](Self::with_gaps) do not count.
    pub fn summaries(&self) -> Vec<AttributeInfo> {
        self.summaries_from(0)
    }

    /// The same for the attributes from number `first` on.
    pub(crate) fn summaries_from(&self, first: usize) -> Vec<AttributeInfo> {
        let summary = |attribute: &Attribute| {
            let all = attribute.info();
            if !self.centers.has_gaps() {
                return all;
            }
            // The gaps' values are stored with the rest, so the encoding must hold them too.
            AttributeInfo { encoding: all.encoding, ..attribute.info_of(|row| !self.centers.is_gap(row)) }
        };
        self.attributes[first..].iter().map(summary).collect()
    }

    /// The number of boxes, gaps included.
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

    /// One box's size with every digit that is known. Single precision would put a volume out by a part in ten million.
    #[inline]
    pub(crate) fn precise_size(&self, index: usize) -> DVec3 {
        let size = self.sizes.get(index);
        let edge = |axis: usize| {
            let given = self.precise_sizes.as_ref().and_then(|edges| edges[axis].get(index));
            given.filter(|&edge| edge as f32 == size[axis]).unwrap_or_else(|| as_typed(size[axis]))
        };
        DVec3::new(edge(0), edge(1), edge(2))
    }

    /// One box's rotation, of unit length to double precision. A box that lacks one is not turned.
    pub fn unit_rotation(&self, index: usize) -> DQuat {
        self.rotations.try_get(index).map_or(DQuat::IDENTITY, |rotation| rotation.as_dquat().normalize())
    }

    /// The bounds of one box's outer faces. They are empty if there is no such box, or it cannot be drawn.
    #[inline]
    pub fn box_bounds(&self, index: usize) -> Bounds {
        let bounds = Bounds::around(self.centers.get(index), self.reach(index));
        if bounds.size().is_finite() && !bounds.is_empty() { bounds } else { Bounds::EMPTY }
    }

    /// How far one box reaches from its centre along each axis.
    #[inline]
    fn reach(&self, index: usize) -> DVec3 {
        let half = self.sizes.try_get(index).unwrap_or(Vec3::NAN).as_dvec3() * 0.5;
        if self.is_rotated() { DMat3::from_quat(self.unit_rotation(index)).abs() * half } else { half }
    }

    /// How far any of the boxes in `range` reaches from its centre along each axis.
    pub(crate) fn reach_of(&self, range: Range<usize>) -> DVec3 {
        let reach = |index| if self.centers.is_gap(index) { DVec3::ZERO } else { self.reach(index) };
        match (&self.sizes, &self.rotations) {
            (PerBox::Shared(_), PerBox::Shared(_)) => self.reach(0),
            _ => Bounds::union_of(range, |index| Bounds::around(DVec3::ZERO, reach(index))).max,
        }
    }

    /// The most that a box in `range` is longer than it is wide: its longest edge over its next longest.
    pub(crate) fn slenderness_of(&self, range: Range<usize>) -> f32 {
        let slenderness = |size: &Vec3| {
            let middle = size.x.min(size.y).max(size.x.max(size.y).min(size.z));
            if middle > 0.0 { size.max_element() / middle } else { 1.0 }
        };
        match &self.sizes {
            PerBox::Shared(size) => slenderness(size),
            PerBox::Each(sizes) => {
                parallel::reduce(range.len(), 1.0, |index| slenderness(&sizes[range.start + index]), f32::max)
            }
        }
    }

    /// The bounds of the outer faces. Boxes that [cannot be drawn](Self::validate) are left out.
    pub fn bounds(&self) -> Bounds {
        let is_uniform = matches!((&self.sizes, &self.rotations), (PerBox::Shared(_), PerBox::Shared(_)));
        match is_uniform.then(|| self.reach(0)).filter(|reach| reach.is_finite() && reach.min_element() >= 0.0) {
            Some(reach) => self.centers.bounds().grown(reach),
            None => Bounds::union_of(0..self.len(), |index| self.box_bounds(index)),
        }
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
            &self.centers,
            |size| size.cmpge(Vec3::ZERO).all() && size.cmple(Vec3::splat(MAX_MAGNITUDE as f32)).all(),
            |size| format!("the size {size}, which is negative, not finite or beyond {MAX_MAGNITUDE:e}"),
        );
        let rotations = self.rotations.check_each(
            &self.centers,
            |rotation| rotation.length_squared().is_normal(),
            |rotation| format!("the rotation {rotation}, which is zero or not finite"),
        );
        let faults = [self.centers.validate(0), sizes, rotations].into_iter().filter_map(Result::err);
        let first = faults.min_by_key(|fault| if let SceneError::BadBox { index, .. } = fault { *index } else { 0 });
        first.map_or(Ok(()), Err)
    }
}
