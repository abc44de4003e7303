//! Where boxes are.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};

use super::bounds::Bounds;
use super::column::{Column, Element, Encoding, Number, Scalar, shared_bytes};
use super::error::SceneError;
use crate::parallel;

/// The largest coordinate or edge length. Products of two still fit the `f32` that the GPU works in.
pub(super) const MAX_MAGNITUDE: f64 = 1e18;

/// So many centres are read at a time. They fit the first-level cache.
const RUN: usize = 1 << 10;
/// The bounds of each stretch of so many centres are kept.
const STRETCH: usize = 1 << 16;

/// A type that holds X, Y and Z, and nothing else.
pub trait Point: bytemuck::Pod + Send {
    /// The type of each.
    type Coordinate: Element;
}

impl Point for Vec3 {
    type Coordinate = f32;
}

impl Point for DVec3 {
    type Coordinate = f64;
}

impl<T: Element> Point for [T; 3] {
    type Coordinate = T;
}

/// The centres of some boxes: a [`Column`] for each axis, at the precision that they came in. A clone copies nothing.
#[derive(Clone, Debug)]
pub struct Centers {
    axes: [Column; 3],
    /// The type of the coordinates, if they are floats that follow each other as X, Y, Z, X and so on.
    interleaved: Option<Scalar>,
    /// For each axis, whether its entries are floats that stand for themselves.
    are_floats: [bool; 3],
    is_single: bool,
    has_gaps: bool,
    /// That of each stretch. One pass serves every check and every question of bounds, for all clones.
    surveys: Arc<OnceLock<Vec<Survey>>>,
}

/// What one look at some centres finds.
#[derive(Clone, Copy, Debug)]
struct Survey {
    /// Of those that are finite.
    bounds: Bounds,
    are_finite: bool,
    /// Whether `f32` holds every coordinate.
    is_single: bool,
}

impl Centers {
    /// The centres that have these X, Y and Z. Nothing is copied.
    pub fn from_axes(axes: [Column; 3]) -> Self {
        let centers = Self::of_columns(axes);
        let is_single = centers.are_all_f32() || centers.surveys().iter().all(|survey| survey.is_single);
        Self { is_single, ..centers }
    }

    fn are_all_f32(&self) -> bool {
        self.axes.iter().all(|axis| axis.scalar() == Scalar::F32)
    }

    fn of_columns(axes: [Column; 3]) -> Self {
        let scalar = axes[0].scalar();
        let start = axes[0].memory().0.as_ptr().addr();
        let is_in_place = |(number, axis): (usize, &Column)| {
            let (bytes, stride) = axis.memory();
            *axis.encoding() == Encoding::plain(scalar)
                && axis.len() == axes[0].len()
                && stride == 3 * scalar.bytes()
                && bytes.as_ptr().addr() == start + number * scalar.bytes()
                && axes[0].memory().0.len() >= axis.len() * stride
        };
        let interleaved = (scalar.is_float() && axes.iter().enumerate().all(is_in_place)).then_some(scalar);
        let are_floats =
            axes.each_ref().map(|axis| axis.scalar().is_float() && *axis.encoding() == Encoding::plain(axis.scalar()));
        let is_single = scalar == Scalar::F32 || scalar.bytes() < 4;
        Self { axes, interleaved, are_floats, is_single, has_gaps: false, surveys: Arc::default() }
    }

    /// Takes a centre that lacks a coordinate for a gap: a box that keeps its id, and is never drawn.
    #[must_use]
    pub fn with_gaps(self) -> Self {
        Self { has_gaps: self.surveys().iter().any(|survey| !survey.are_finite), ..self }
    }

    /// X, Y and Z.
    pub fn axes(&self) -> &[Column; 3] {
        &self.axes
    }

    /// The number of centres, gaps included.
    pub fn len(&self) -> usize {
        self.axes[0].len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `f32` is known to hold every coordinate, so that the GPU needs no second part.
    pub fn is_single(&self) -> bool {
        self.is_single
    }

    /// Whether any is a [gap](Self::with_gaps).
    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    /// Whether this one is a [gap](Self::with_gaps).
    #[inline]
    pub fn is_gap(&self, index: usize) -> bool {
        self.has_gaps && !self.get(index).is_finite()
    }

    /// One centre. It is not finite if a coordinate is missing, or there is no such centre.
    #[inline]
    pub fn get(&self, index: usize) -> DVec3 {
        let bytes = self.axes[0].memory().0;
        match self.interleaved.filter(|_| index < self.len()) {
            Some(Scalar::F32) => bytemuck::pod_read_unaligned::<Vec3>(&bytes[index * 12..][..12]).as_dvec3(),
            Some(_) => bytemuck::pod_read_unaligned(&bytes[index * 24..][..24]),
            None => DVec3::new(self.coordinate(0, index), self.coordinate(1, index), self.coordinate(2, index)),
        }
    }

    #[inline]
    fn coordinate(&self, axis: usize, index: usize) -> f64 {
        let column = &self.axes[axis];
        if !self.are_floats[axis] || index >= column.len() {
            return column.get(index).unwrap_or(f64::NAN);
        }
        let (bytes, stride) = column.memory();
        match column.scalar() {
            Scalar::F32 => bytemuck::pod_read_unaligned::<f32>(&bytes[index * stride..][..4]).into(),
            _ => bytemuck::pod_read_unaligned(&bytes[index * stride..][..8]),
        }
    }

    /// The bytes of the centres of `rows`, if those are `Vec3`s.
    pub(crate) fn singles(&self, rows: Range<usize>) -> Option<&[u8]> {
        let bytes = || &self.axes[0].memory().0[rows.start * size_of::<Vec3>()..rows.end * size_of::<Vec3>()];
        (self.interleaved == Some(Scalar::F32)).then(bytes)
    }

    /// Calls `visit` with the centres of `rows`, a run at a time, and the number of each run's first.
    pub(crate) fn visit(&self, rows: Range<usize>, visit: &mut dyn FnMut(usize, &[DVec3])) {
        let mut room = vec![DVec3::ZERO; RUN.min(rows.len())];
        for first in rows.clone().step_by(RUN) {
            let run = &mut room[..RUN.min(rows.end - first)];
            self.read(first, run);
            visit(first, run);
        }
    }

    /// Fills `run` with the centres from `first` on.
    fn read(&self, first: usize, run: &mut [DVec3]) {
        fn floats<T: bytemuck::Pod + Into<f64>>(axes: &[Column; 3], first: usize, run: &mut [DVec3]) {
            let [x, y, z] = axes.each_ref().map(Column::memory);
            let get = |(bytes, stride): (&[u8], usize), row: usize| -> f64 {
                bytemuck::pod_read_unaligned::<T>(&bytes[row * stride..row * stride + size_of::<T>()]).into()
            };
            (first..).zip(run).for_each(|(row, center)| *center = DVec3::new(get(x, row), get(y, row), get(z, row)));
        }
        let scalar = self.axes[0].scalar();
        let is_alike = |axis: &Column| axis.scalar() == scalar && first + run.len() <= axis.len();
        match (self.are_floats == [true; 3] && self.axes.iter().all(is_alike), scalar) {
            (true, Scalar::F32) if self.interleaved.is_some() => {
                let singles = self.axes[0].memory().0[first * size_of::<Vec3>()..].as_chunks().0;
                let coordinates = bytemuck::cast_slice_mut::<_, f64>(run).iter_mut();
                coordinates
                    .zip(singles)
                    .for_each(|(coordinate, &bytes)| *coordinate = f32::from_le_bytes(bytes).into());
            }
            (true, Scalar::F32) => floats::<f32>(&self.axes, first, run),
            (true, _) => floats::<f64>(&self.axes, first, run),
            (false, _) => (0..3).for_each(|axis| self.read_axis(axis, first, run)),
        }
    }

    fn read_axis(&self, axis: usize, first: usize, run: &mut [DVec3]) {
        let column = &self.axes[axis];
        let (within, beyond) = run.split_at_mut(run.len().min(column.len().saturating_sub(first)));
        let keys = &mut [0; RUN][..within.len()];
        column.read_keys(first.min(column.len().saturating_sub(1)), keys);
        let value = |key: u64| column.encoding().value(key).map_or(f64::NAN, Number::to_f64);
        within.iter_mut().zip(keys).for_each(|(center, key)| center.as_mut()[axis] = value(*key));
        beyond.iter_mut().for_each(|center| center.as_mut()[axis] = f64::NAN);
    }

    /// What `work` makes of each stretch of `rows`, on all cores.
    pub(crate) fn map_stretches<T: Send>(rows: Range<usize>, work: &(dyn Fn(Range<usize>) -> T + Sync)) -> Vec<T> {
        parallel::runs(rows.len(), STRETCH, |run| work(rows.start + run.start..rows.start + run.end))
    }

    fn survey(&self, rows: Range<usize>) -> Survey {
        let mut survey = Survey { bounds: Bounds::EMPTY, are_finite: true, is_single: true };
        let fits = |center: &DVec3| (center.as_vec3().as_dvec3().cmpeq(*center) | center.is_nan_mask()).all();
        self.visit(rows, &mut |_, run| {
            survey.is_single = survey.is_single && (self.are_all_f32() || run.iter().all(fits));
            let bounds = finite_bounds(run).unwrap_or_else(|| {
                survey.are_finite = false;
                run.iter().copied().filter(|center| center.is_finite()).collect()
            });
            survey.bounds = survey.bounds.union(bounds);
        });
        survey
    }

    fn surveys(&self) -> &[Survey] {
        if let Some(surveys) = self.surveys.get() {
            return surveys;
        }
        // Not inside the lock: a core that waits for the others takes on other work, which might ask too.
        let surveys = Self::map_stretches(0..self.len(), &|rows| self.survey(rows));
        self.surveys.get_or_init(|| surveys)
    }

    /// Every centre, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = DVec3> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The extent of the centres that are finite.
    pub fn bounds(&self) -> Bounds {
        self.bounds_of(0..self.len())
    }

    pub(crate) fn bounds_of(&self, range: Range<usize>) -> Bounds {
        let of_stretch = |(first, survey): (usize, &Survey)| {
            let whole = first..self.len().min(first + STRETCH);
            let part = whole.start.max(range.start)..whole.end.min(range.end);
            if part == whole { survey.bounds } else { self.survey(part).bounds }
        };
        let stretches = (0..).step_by(STRETCH).zip(self.surveys());
        stretches
            .take(range.end.div_ceil(STRETCH))
            .skip(range.start / STRETCH)
            .map(of_stretch)
            .fold(Bounds::EMPTY, Bounds::union)
    }

    /// Checks that every centre can be drawn, or is a gap. An error counts boxes from `first`.
    pub(crate) fn validate(&self, first: usize) -> Result<(), SceneError> {
        if let Some(axis) = self.axes.iter().position(|axis| axis.len() != self.len()) {
            let what = ["x", "y", "z"][axis].into();
            return Err(SceneError::Length { what, expected: self.len(), found: self.axes[axis].len() });
        }
        let is_good = |survey: &Survey| {
            let Bounds { min, max } = survey.bounds;
            (survey.are_finite || self.has_gaps) && (-min).max(max).max_element() <= MAX_MAGNITUDE
        };
        if self.surveys().iter().all(is_good) {
            return Ok(());
        }
        let is_bad =
            |index: usize| !self.get(index).abs().cmple(DVec3::splat(MAX_MAGNITUDE)).all() && !self.is_gap(index);
        match parallel::position(self.len(), is_bad) {
            Some(index) => Err(SceneError::BadBox {
                index: first + index,
                fault: format!("the centre {}, which is not finite or is beyond {MAX_MAGNITUDE:e}", self.get(index)),
            }),
            None => Ok(()),
        }
    }
}

/// The bounds of `centers`, if all are finite. Two at a time fill whole vector registers.
fn finite_bounds(centers: &[DVec3]) -> Option<Bounds> {
    const LANES: usize = 6;
    let (pairs, odd) = centers.as_chunks::<2>();
    let mut least = [f64::INFINITY; LANES];
    let mut most = [f64::NEG_INFINITY; LANES];
    let mut sums = [0.0; LANES];
    for pair in bytemuck::cast_slice::<_, [f64; LANES]>(pairs) {
        for (lane, &value) in pair.iter().enumerate() {
            least[lane] = if least[lane] < value { least[lane] } else { value };
            most[lane] = if most[lane] > value { most[lane] } else { value };
            // This is NaN unless the value is finite.
            sums[lane] += 0.0 * value;
        }
    }
    let [least, most] = [least, most].map(bytemuck::cast::<_, [DVec3; 2]>);
    let bounds = Bounds { min: least[0].min(least[1]), max: most[0].max(most[1]) };
    (sums == [0.0; LANES] && odd.iter().all(|center| center.is_finite()))
        .then(|| odd.iter().copied().fold(bounds, Bounds::including))
}

/// Centres are equal if their coordinates are, however they are stored.
impl PartialEq for Centers {
    fn eq(&self, other: &Self) -> bool {
        self.axes == other.axes && self.has_gaps == other.has_gaps
    }
}

impl<P: Point> From<Vec<P>> for Centers {
    fn from(points: Vec<P>) -> Self {
        let len = points.len();
        let bytes = shared_bytes(points);
        let scalar = P::Coordinate::SCALAR;
        let axis = |number: usize| {
            let start = bytes.len().min(number * scalar.bytes());
            Column::of_bytes(bytes.slice(start..), Encoding::plain(scalar), size_of::<P>(), len)
        };
        Self::of_columns([0, 1, 2].map(axis))
    }
}

impl<P: Point, const N: usize> From<[P; N]> for Centers {
    fn from(points: [P; N]) -> Self {
        points.to_vec().into()
    }
}

impl<P: Point> From<&[P]> for Centers {
    fn from(points: &[P]) -> Self {
        points.to_vec().into()
    }
}

impl<P: Point> From<&Vec<P>> for Centers {
    fn from(points: &Vec<P>) -> Self {
        points.clone().into()
    }
}

impl<P: Point, const N: usize> From<&[P; N]> for Centers {
    fn from(points: &[P; N]) -> Self {
        points.to_vec().into()
    }
}

impl<P: Point> FromIterator<P> for Centers {
    fn from_iter<I: IntoIterator<Item = P>>(points: I) -> Self {
        Vec::from_iter(points).into()
    }
}
