//! A column of numbers, and the questions that readers ask of one.

use std::ops::Range;

use crate::parallel;
use crate::scene::{Column, Element, Number, Scalar};

/// How many rows one task reads.
const RUN: usize = 1 << 12;

/// The quickest way to the values of a column. A missing one is not finite.
#[derive(Clone, Copy)]
pub(super) enum View<'a> {
    F32(&'a [f32]),
    F64(&'a [f64]),
    /// Doubles in records: their bytes, the stride, and how many there are.
    Strided(&'a [u8], usize, usize),
    /// Singles likewise.
    StridedSingles(&'a [u8], usize, usize),
    Any(&'a Column),
}

impl<'a> View<'a> {
    pub fn of(column: &'a Column) -> Self {
        let floats = column.as_slice().map(Self::F32).or_else(|| column.as_slice().map(Self::F64));
        let (bytes, stride) = column.memory();
        let floats = floats.or(match column.scalar() {
            Scalar::F64 => Some(Self::Strided(bytes, stride, column.len())),
            Scalar::F32 => Some(Self::StridedSingles(bytes, stride, column.len())),
            _ => None,
        });
        floats.filter(|_| column.encoding().stand_in.is_none()).unwrap_or(Self::Any(column))
    }

    #[inline(always)]
    pub fn get(self, row: usize) -> f64 {
        match self {
            Self::F32(values) => values[row].into(),
            Self::F64(values) => values[row],
            Self::Strided(bytes, stride, _) => bytemuck::pod_read_unaligned(&bytes[row * stride..][..8]),
            Self::StridedSingles(bytes, stride, _) => {
                bytemuck::pod_read_unaligned::<f32>(&bytes[row * stride..][..4]).into()
            }
            Self::Any(column) => Self::get_any(column, row),
        }
    }

    #[inline(never)]
    fn get_any(column: &Column, row: usize) -> f64 {
        column.get(row).unwrap_or(f64::NAN)
    }

    pub fn all(self, test: impl Fn(f64) -> bool + Sync) -> bool {
        match self {
            Self::F32(values) => parallel::all(values.len(), |row| test(values[row].into())),
            Self::F64(values) => parallel::all(values.len(), |row| test(values[row])),
            Self::Strided(.., rows) | Self::StridedSingles(.., rows) => parallel::all(rows, |row| test(self.get(row))),
            Self::Any(column) => parallel::all(column.len(), |row| test(Self::get_any(column, row))),
        }
    }
}

/// Numbers, of which those that are not finite are missing. A clone copies nothing.
#[derive(Clone, Debug)]
pub(in crate::import) struct Numbers {
    values: Column,
    is_constant: bool,
}

impl<T: Into<Column>> From<T> for Numbers {
    fn from(values: T) -> Self {
        let values: Column = values.into();
        Self { is_constant: is_constant(&values), values }
    }
}

fn is_constant(values: &Column) -> bool {
    parallel::all(values.len(), |row| values.key(row) == values.key(0))
}

impl Numbers {
    /// One value, `rows` times.
    pub fn repeated(value: f64, rows: usize) -> Self {
        Self { values: Column::repeated(value, rows), is_constant: true }
    }

    /// A column that is known to hold one value.
    pub fn constant_of(values: Column) -> Self {
        Self { values, is_constant: true }
    }

    /// A value for each of `rows`, worked out on all cores.
    pub fn from_fn(rows: usize, value: impl Fn(usize) -> f64 + Send + Sync) -> Self {
        parallel::collect(rows, value).into()
    }

    /// The same entries, of which `values` takes more to be missing.
    pub(super) fn with_values(&self, values: Column) -> Self {
        Self { values, ..*self }
    }

    pub fn values(&self) -> &Column {
        &self.values
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub(super) fn view(&self) -> View<'_> {
        View::of(&self.values)
    }

    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        self.view().get(row)
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> {
        let view = self.view();
        (0..self.len()).map(move |row| view.get(row))
    }

    /// The difference from each row to the next.
    pub fn steps(&self) -> impl Iterator<Item = f64> {
        self.iter().zip(self.iter().skip(1)).map(|(value, next)| next - value)
    }

    /// The value of every row, if they all have the same.
    pub fn constant(&self) -> Option<f64> {
        self.is_constant.then(|| self.values.get(0).unwrap_or(f64::NAN))
    }

    /// The first row that, with its value, fails `test`.
    pub fn first_failing(&self, test: impl Fn(usize, f64) -> bool + Sync) -> Option<usize> {
        let view = self.view();
        parallel::position(self.len(), |row| !test(row, view.get(row)))
    }

    pub fn all(&self, test: impl Fn(f64) -> bool + Sync) -> bool {
        match self.constant() {
            Some(value) => self.len() == 0 || test(value),
            None => self.view().all(test),
        }
    }

    /// Whether every value that is not missing is a whole number.
    pub fn is_whole(&self) -> bool {
        !self.values.scalar().is_float() || self.all(|value| !value.is_finite() || value == (value as i64) as f64)
    }

    /// The values in the narrowest type that loses nothing: floats that are all whole become integers.
    pub fn narrowed(self) -> Column {
        let is_floats = matches!(self.view(), View::F32(_) | View::F64(_));
        let Some([least, most]) = (is_floats && self.is_whole()).then(|| range(&self.values, &[])).flatten() else {
            return self.values;
        };
        let has_missing = !self.all(f64::is_finite);
        let fits = |low: f64, high: f64| least >= low && most + f64::from(has_missing) <= high;
        match () {
            () if fits(0.0, u8::MAX.into()) => self.cast(|value| value as u8, has_missing.then_some(u8::MAX)),
            () if fits(i16::MIN.into(), i16::MAX.into()) => {
                self.cast(|value| value as i16, has_missing.then_some(i16::MAX))
            }
            () if fits(0.0, u16::MAX.into()) => self.cast(|value| value as u16, has_missing.then_some(u16::MAX)),
            () if fits(i32::MIN.into(), i32::MAX.into()) => {
                self.cast(|value| value as i32, has_missing.then_some(i32::MAX))
            }
            () if fits(0.0, u32::MAX.into()) => self.cast(|value| value as u32, has_missing.then_some(u32::MAX)),
            () => self.values,
        }
    }

    fn cast<T: Element + Into<Number>>(&self, cast: impl Fn(f64) -> T + Sync, missing: Option<T>) -> Column {
        let view = self.view();
        let entry = |row: usize| missing.filter(|_| !view.get(row).is_finite()).unwrap_or_else(|| cast(view.get(row)));
        let column = Column::from(parallel::collect(self.len(), entry));
        missing.into_iter().fold(column, Column::with_missing)
    }
}

/// The least and the greatest value of `column` that is none of those to go `without`.
pub(super) fn range(column: &Column, without: &[f64]) -> Option<[f64; 2]> {
    let encoding = column.encoding();
    let without: Vec<u64> = without.iter().map(|&value| encoding.nearest_key(value)).collect();
    let widen = |[least, most]: [u64; 2], [low, high]: [u64; 2]| [least.min(low), most.max(high)];
    let in_run = |rows: Range<usize>| {
        let keys = &mut [0; RUN][..rows.len()];
        column.read_keys(rows.start, keys);
        let counted = keys.iter().filter(|key| encoding.is_present(**key) && !without.contains(key));
        counted.map(|&key| [key; 2]).reduce(widen)
    };
    let runs = parallel::runs(column.len(), RUN, in_run);
    Some(runs.into_iter().flatten().reduce(widen)?.map(|key| encoding.number(key).to_f64()))
}

/// Whether `column` has single precision, so that a typed number is in it as the nearest `f32`.
pub(super) fn is_single(column: &Column) -> bool {
    column.scalar() == Scalar::F32
}
