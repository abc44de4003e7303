//! Named values, one for each item, that colour and filter a layer.

use rayon::prelude::*;

use super::SceneError;

/// How many values are sorted to find the range that ignores outliers.
const RANGE_SAMPLES: usize = 1 << 16;
/// The share of values at each end that may be outliers.
const OUTLIER_SHARE: f64 = 0.02;
/// Category codes travel as `f32`, which counts exactly up to here.
const MAX_CATEGORIES: usize = 1 << 24;

/// The values of an [`Attribute`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers. One that is not finite is missing.
    F32(Vec<f32>),
    /// Numbers. One that is not finite is missing.
    F64(Vec<f64>),
    /// Names from a list.
    Categories {
        /// For each item, an index into `labels`, or [`Values::MISSING_CODE`].
        codes: Vec<u32>,
        /// The distinct names.
        labels: Vec<String>,
    },
}

impl Values {
    /// The code of an item that has no category.
    pub const MISSING_CODE: u32 = u32::MAX;

    /// The number of items.
    pub fn len(&self) -> usize {
        match self {
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
            Self::Categories { codes, .. } => codes.len(),
        }
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// An item's number or category code, unless it is missing.
    ///
    /// # Panics
    /// If there is no such item.
    #[inline]
    pub fn get(&self, item: usize) -> Option<f64> {
        match self {
            Self::F32(values) => Some(f64::from(values[item])).filter(|value| value.is_finite()),
            Self::F64(values) => Some(values[item]).filter(|value| value.is_finite()),
            Self::Categories { codes, labels } => ((codes[item] as usize) < labels.len()).then(|| codes[item].into()),
        }
    }

    /// The values of the items that are `kept`, in order.
    pub(super) fn select(&self, kept: &(impl Fn(usize) -> bool + Sync)) -> Self {
        fn select<T: Copy + Send + Sync>(values: &[T], kept: &(impl Fn(usize) -> bool + Sync)) -> Vec<T> {
            values.par_iter().enumerate().filter_map(|(item, &value)| kept(item).then_some(value)).collect()
        }
        match self {
            Self::F32(values) => Self::F32(select(values, kept)),
            Self::F64(values) => Self::F64(select(values, kept)),
            Self::Categories { codes, labels } => {
                Self::Categories { codes: select(codes, kept), labels: labels.clone() }
            }
        }
    }
}

impl From<Vec<f32>> for Values {
    fn from(values: Vec<f32>) -> Self {
        Self::F32(values)
    }
}

impl From<Vec<f64>> for Values {
    fn from(values: Vec<f64>) -> Self {
        Self::F64(values)
    }
}

/// A named value for each item of a layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    /// What looks and filters call it.
    pub name: String,
    /// One value for each item, in the caller's order.
    pub values: Values,
}

impl Attribute {
    /// Names some values.
    pub fn new(name: impl Into<String>, values: impl Into<Values>) -> Self {
        Self { name: name.into(), values: values.into() }
    }

    /// Checks that there is a value for each of `count` items.
    pub fn validate(&self, count: usize) -> Result<(), SceneError> {
        if self.values.len() != count {
            return Err(SceneError::Length { what: self.name.clone(), expected: count, found: self.values.len() });
        }
        match &self.values {
            Values::Categories { labels, .. } if labels.len() > MAX_CATEGORIES => Err(SceneError::Invalid(format!(
                "attribute {:?} has {} categories, and the limit is {MAX_CATEGORIES}",
                self.name,
                labels.len()
            ))),
            _ => Ok(()),
        }
    }

    /// Summarizes the values, on all cores.
    pub fn info(&self) -> AttributeInfo {
        let none = || (0, f64::INFINITY, f64::NEG_INFINITY);
        let (present, min, max) = (0..self.values.len())
            .into_par_iter()
            .filter_map(|item| self.values.get(item))
            .fold(none, |(count, min, max), value| (count + 1, min.min(value), max.max(value)))
            .reduce(none, |a, b| (a.0 + b.0, a.1.min(b.1), a.2.max(b.2)));
        let kind = match &self.values {
            Values::Categories { labels, .. } => AttributeKind::Category { labels: labels.clone() },
            _ if present == 0 => AttributeKind::Number { range: [0.0; 2], typical: [0.0; 2] },
            _ => AttributeKind::Number { range: [min, max], typical: self.typical_range([min, max]) },
        };
        AttributeInfo { name: self.name.clone(), missing: (self.values.len() - present) as u64, kind }
    }

    /// The whole range, less any end that lies further from the bulk of the values than the bulk is wide.
    fn typical_range(&self, [min, max]: [f64; 2]) -> [f64; 2] {
        // An odd stride does not fall into step with the rows of a grid whose sides are even.
        let stride = (self.values.len() / RANGE_SAMPLES) | 1;
        let mut sample: Vec<f64> = (0..self.values.len()).step_by(stride).filter_map(|i| self.values.get(i)).collect();
        sample.sort_unstable_by(f64::total_cmp);
        let all = sample.len();
        let sample = without_sentinels(without_nines(&sample));
        let [min, max] = match sample {
            [low, .., high] if sample.len() < all => [*low, *high],
            _ => [min, max],
        };
        let cut = (sample.len() as f64 * OUTLIER_SHARE) as usize;
        match sample[cut..sample.len() - cut] {
            [low, .., high] if low < high => {
                let width = high - low;
                [if low - min > width { low } else { min }, if max - high > width { high } else { max }]
            }
            _ => [min, max],
        }
    }
}

/// Drops the row of nines that mining and logging programs write for "no value", if no real value comes near it.
fn without_nines(sorted: &[f64]) -> &[f64] {
    const NINES: [f64; 6] = [-99.0, -999.0, -999.25, -9999.0, -99999.0, -999_999.0];
    let Some(&lowest) = sorted.first().filter(|lowest| NINES.contains(lowest)) else { return sorted };
    let rest = &sorted[sorted.partition_point(|&value| value == lowest)..];
    if rest.first().is_some_and(|&next| next > lowest / 2.0) { rest } else { sorted }
}

/// Drops stand-ins for "no value", such as -1e30, which may be far more common than outliers are.
fn without_sentinels(sorted: &[f64]) -> &[f64] {
    /// How many times larger than the smallest typical magnitude a sentinel is.
    const SENTINEL_RATIO: f64 = 1e9;
    let mut magnitudes: Vec<f64> = sorted.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
    magnitudes.sort_unstable_by(f64::total_cmp);
    let limit = magnitudes.get(magnitudes.len() / 10).map_or(0.0, |size| size.max(1.0) * SENTINEL_RATIO);
    &sorted[sorted.partition_point(|&value| value < -limit)..sorted.partition_point(|&value| value <= limit)]
}

/// What kind of values an attribute holds.
#[derive(Clone, Debug, PartialEq)]
pub enum AttributeKind {
    /// Numbers.
    Number {
        /// The lowest and highest value, or zeros if all are missing.
        range: [f64; 2],
        /// The range without outliers, which a colour map spans by default.
        typical: [f64; 2],
    },
    /// Names from a list.
    Category {
        /// The names, indexed by code.
        labels: Vec<String>,
    },
}

/// A summary of an attribute: all that a [`Look`](super::Look) needs to know about it.
#[derive(Clone, Debug, PartialEq)]
pub struct AttributeInfo {
    /// The attribute's name.
    pub name: String,
    /// How many items lack a value.
    pub missing: u64,
    /// Numbers or categories.
    pub kind: AttributeKind,
}

impl AttributeInfo {
    /// The `f32` by which filters and colour maps know a value: NaN if it is missing.
    ///
    /// Values that are large beside their spread, such as timestamps, are measured from the low end of their range.
    #[inline]
    pub fn key(&self, value: Option<f64>) -> f32 {
        value.map_or(f32::NAN, |value| ((value - self.key_origin()) as f32).clamp(f32::MIN, f32::MAX))
    }

    /// The value that has this [key](Self::key), to the key's precision, unless it is missing.
    pub fn value(&self, key: f32) -> Option<f64> {
        (!key.is_nan()).then(|| f64::from(key) + self.key_origin())
    }

    #[inline]
    fn key_origin(&self) -> f64 {
        match self.kind {
            AttributeKind::Number { typical: [low, high], .. } if low.abs() > 64.0 * (high - low) => low,
            _ => 0.0,
        }
    }
}
