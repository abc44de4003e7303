//! What is known of an attribute's values as a whole.

use std::sync::Arc;

use super::color::Color;
use super::column::{Column, Encoding, MAX_DECIMALS, Number, Scalar};
use super::per::Per;
use crate::parallel;

/// How many values are sorted to find the range that ignores outliers.
const RANGE_SAMPLES: usize = 1 << 16;
/// The share of values at each end that may be outliers.
const OUTLIER_SHARE: f64 = 0.02;
/// How many equal shares the quantiles divide the values into. Every count up to eight divides it.
const QUANTILE_STEPS: usize = 840;
/// How many rows one task reads.
const BLOCK_ROWS: usize = 1 << 14;
/// So few whole numbers are always codes. Up to `MAX_CODES` are, if each is common.
const FEW_CODES: usize = 8;
const MAX_CODES: usize = 24;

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

/// A summary of an attribute: all that a [`Look`](crate::Look) needs to know about it.
#[derive(Clone, Debug, PartialEq)]
pub struct AttributeInfo {
    /// The attribute's name.
    pub name: String,
    /// How many items lack a value.
    pub missing: u64,
    /// Numbers or categories.
    pub kind: AttributeKind,
    /// The lowest and the highest number with every digit, unless there is none.
    pub extremes: Option<[Number; 2]>,
    /// The distinct numbers, rising, if they are a few whole ones, as rock codes and classes are. Otherwise empty.
    pub codes: Vec<Number>,
    /// How the values are stored on the GPU and in voxels: as narrow as loses nothing.
    pub(crate) encoding: Encoding,
    /// Whether the values came as `f32`, so that a typed 0.1 means the nearest of those.
    pub(crate) is_single: bool,
    /// The numbers at equal steps through a sorted sample, from its first to its last. Empty if there are none.
    pub(crate) quantiles: Arc<[f64]>,
    /// The colours that the first categories have of their own.
    pub(crate) colors: Arc<[Color]>,
    /// Of a mesh, what there is one value for.
    pub(crate) per: Per,
    /// The text of what a look derives it by, if one does. That of a coordinate is its name.
    pub(crate) formula: Option<Arc<str>>,
}

impl AttributeInfo {
    /// The typical range is that of every `rows / RANGE_SAMPLES | 1`th row, counted from the first.
    pub const RANGE_SAMPLES: usize = RANGE_SAMPLES;

    /// The summary of numbers that are yet to come, which will be stored as `scalar`.
    pub(super) fn expected(name: &str, range: [f64; 2], scalar: Scalar) -> Self {
        Self {
            name: name.into(),
            missing: 0,
            kind: AttributeKind::Number { range, typical: range },
            extremes: Some(range.map(Number::from)),
            codes: Vec::new(),
            encoding: Encoding::plain(scalar),
            is_single: scalar == Scalar::F32,
            quantiles: Arc::default(),
            colors: Arc::default(),
            per: Per::Instance,
            formula: None,
        }
    }

    /// What is known of a column without reading its values. It is enough to work out filters and formulas.
    pub(crate) fn outline(name: &str, column: &Column) -> Self {
        let mut info = Self::expected(name, [0.0; 2], column.scalar());
        info.kind = column.labels().map_or(info.kind, |labels| AttributeKind::Category { labels: labels.into() });
        info.formula = column.formula().cloned();
        // At map coordinates the nearest `f32` may be half a metre from a typed bound.
        info.is_single &= !info.is_derived();
        Self { extremes: None, encoding: *column.encoding(), ..info }
    }

    /// The same for numbers that `formula` is yet to give.
    pub(super) fn planned(name: &str, formula: &str, per: Per) -> Self {
        Self { extremes: None, per, formula: Some(formula.into()), ..Self::expected(name, [0.0; 2], Scalar::F64) }
    }

    /// Whether it is known what its categories or codes are, as it is not of an outline of numbers.
    pub(super) fn is_summary(&self) -> bool {
        self.labels().is_some() || self.extremes.is_some()
    }

    /// Whether a look gave the layer this attribute: by a formula, or by naming a coordinate.
    pub fn is_derived(&self) -> bool {
        self.formula.is_some()
    }

    /// Whether it is `x`, `y` or `z` of the centres, or `dx`, `dy` or `dz` of the sizes.
    pub fn is_coordinate(&self) -> bool {
        self.formula.as_deref() == Some(&self.name)
    }

    /// The names of its categories, by code, or `None` if it holds numbers.
    pub fn labels(&self) -> Option<&[String]> {
        match &self.kind {
            AttributeKind::Category { labels } => Some(labels),
            AttributeKind::Number { .. } => None,
        }
    }

    /// One of its values as people read it: the name of a category, or a number with every digit.
    pub fn text(&self, value: Number) -> String {
        let label = self.labels().and_then(|labels| labels.get(value.to_f64() as usize));
        label.cloned().unwrap_or_else(|| value.to_string())
    }

    /// The bytes that one value takes on the GPU.
    pub fn stored_bytes(&self) -> usize {
        self.encoding.scalar.bytes()
    }
}

/// Given the first row of a block and its keys, drops those that do not count.
type Select<'a> = &'a (dyn Fn(usize, &mut Vec<u64>) + Sync);

/// The rows of a column that are summarized.
pub(super) struct Rows<'a> {
    column: &'a Column,
    select: Option<Select<'a>>,
}

/// What one pass finds in one block of rows.
struct Block {
    rows: usize,
    present: usize,
    least: u64,
    most: u64,
    /// The first few distinct keys: one more than `MAX_CODES` if there are too many.
    distinct: Vec<u64>,
}

impl Block {
    fn new(keys: &[u64], encoding: &Encoding) -> Self {
        // Mostly every key is a value, which its two ends show.
        let (least, most) = keys.iter().fold((u64::MAX, 0), |(least, most), &key| (least.min(key), most.max(key)));
        let has_stand_in = encoding.stand_in.is_some_and(|key| (least..=most).contains(&key));
        if encoding.is_present(least) && encoding.is_present(most) && !has_stand_in && !keys.is_empty() {
            let mut distinct = Vec::new();
            if most - least < u64::BITS.into() {
                let seen = keys.iter().fold(0_u64, |seen, key| seen | 1 << (key - least));
                distinct.extend((least..=most).filter(|key| seen >> (key - least) & 1 != 0).take(MAX_CODES + 1));
            } else {
                add_distinct(&mut distinct, keys);
            }
            return Self { rows: keys.len(), present: keys.len(), least, most, distinct };
        }
        let mut block = Self { rows: keys.len(), present: 0, least: u64::MAX, most: 0, distinct: Vec::new() };
        let present = keys.iter().filter(|&&key| encoding.is_present(key));
        for &key in present.clone() {
            block.present += 1;
            block.least = block.least.min(key);
            block.most = block.most.max(key);
        }
        add_distinct(&mut block.distinct, present);
        block
    }
}

fn add_distinct<'a>(distinct: &mut Vec<u64>, keys: impl IntoIterator<Item = &'a u64>) {
    let mut last = None;
    for key in keys {
        if distinct.len() > MAX_CODES {
            return;
        }
        if last.replace(key) != Some(key) && !distinct.contains(key) {
            distinct.push(*key);
        }
    }
}

impl<'a> Rows<'a> {
    pub fn all(column: &'a Column) -> Self {
        Self { column, select: None }
    }

    pub fn selected(column: &'a Column, select: Select<'a>) -> Self {
        Self { column, select: Some(select) }
    }

    pub fn info(&self, name: &str) -> AttributeInfo {
        let own = *self.column.encoding();
        let may_be_codes = self.column.labels().is_none() && (self.select.is_some() || self.has_few_values());
        let summarize = |keys: &mut Vec<u64>, block: usize| {
            self.block_without_gaps(block, may_be_codes)
                .unwrap_or_else(|| Block::new(self.read_block(block, keys), &own))
        };
        let blocks: Vec<Block> = self.each_block(&summarize);
        let present: usize = blocks.iter().map(|block| block.present).sum();
        let missing = blocks.iter().map(|block| block.rows).sum::<usize>() - present;
        let least = blocks.iter().map(|block| block.least).min().and_then(|key| own.value(key));
        let most = blocks.iter().map(|block| block.most).max().and_then(|key| own.value(key));
        let mut info = AttributeInfo { missing: missing as u64, ..AttributeInfo::outline(name, self.column) };
        if let Some(labels) = self.column.labels() {
            // Narrowed with no regard to the codes in use, so that any may be set later.
            let fits = |scalar: &Scalar| (labels.len() + usize::from(missing > 0)) as u64 <= scalar.last_key() + 1;
            let scalar = [Scalar::U8, Scalar::U16].into_iter().find(fits).unwrap_or(Scalar::U32);
            info.encoding = Encoding::codes(scalar, labels.len());
            info.colors = self.column.colors().into();
        } else if let (Some(least), Some(most), 1..) = (least, most, present) {
            let range = [least, most].map(Number::to_f64);
            let mut sample = self.sample(&blocks);
            info.encoding = self.narrowed(range, &sample, missing > 0).unwrap_or(own);
            sample.sort_unstable_by(f64::total_cmp);
            info.kind = AttributeKind::Number { range, typical: typical_range(&sample, range) };
            info.quantiles = quantiles(without_sentinels(&sample));
            info.extremes = Some([least, most]);
            // A few benches at whole heights are still heights.
            if !info.is_coordinate() && may_be_codes {
                info.codes = codes(&blocks, &own, present);
            }
        }
        info
    }

    /// Whether a glance over the whole column leaves it open that its values are codes.
    fn has_few_values(&self) -> bool {
        const GLANCE: usize = 256;
        let rows = (0..self.column.len()).step_by((self.column.len() / GLANCE) | 1);
        let keys = Vec::from_iter(rows.map(|row| self.column.key(row)));
        let mut distinct = Vec::new();
        add_distinct(&mut distinct, keys.iter().filter(|&&key| self.column.encoding().is_present(key)));
        distinct.len() <= MAX_CODES
    }

    /// What `work` makes of each block's number, on all cores. It gets room for keys.
    fn each_block<T: Send>(&self, work: &(dyn Fn(&mut Vec<u64>, usize) -> T + Sync)) -> Vec<T> {
        let blocks = self.column.len().div_ceil(BLOCK_ROWS);
        let parts = parallel::runs(blocks, 1 + blocks / 256, |blocks| {
            let keys = &mut Vec::new();
            Vec::from_iter(blocks.map(|block| work(keys, block)))
        });
        parts.into_iter().flatten().collect()
    }

    /// The keys that count in one block.
    fn read_block<'k>(&self, block: usize, keys: &'k mut Vec<u64>) -> &'k [u64] {
        let first = block * BLOCK_ROWS;
        keys.resize(BLOCK_ROWS.min(self.column.len() - first), 0);
        self.column.read_keys(first, keys);
        self.select.iter().for_each(|select| select(first, keys));
        keys
    }

    /// Calls `visit` with the number and the keys of each block, on all cores.
    fn map_blocks<T: Send>(&self, visit: impl Fn(usize, &[u64]) -> T + Sync) -> Vec<T> {
        self.each_block(&|keys, block| visit(block, self.read_block(block, keys)))
    }

    /// A whole block in which every row counts and has a value. Its values are compared in their own type, and few are
    /// made keys, which is several times quicker.
    fn block_without_gaps(&self, block: usize, may_be_codes: bool) -> Option<Block> {
        const STEP_ROWS: usize = 256;
        let rows = block * BLOCK_ROWS..(block + 1) * BLOCK_ROWS;
        if self.select.is_some() || rows.end > self.column.len() {
            return None;
        }
        let [least, most] = self.column.key_range(rows.clone())?;
        let encoding = self.column.encoding();
        if !encoding.is_present(least) || !encoding.is_present(most) || encoding.stand_in.is_some() {
            return None;
        }
        let mut distinct = Vec::new();
        let mut keys = [0; STEP_ROWS];
        for first in rows.step_by(STEP_ROWS) {
            if !may_be_codes || distinct.len() as u64 > (most - least).min(MAX_CODES as u64) {
                break;
            }
            self.column.read_keys(first, &mut keys);
            add_distinct(&mut distinct, &keys);
        }
        Some(Block { rows: BLOCK_ROWS, present: BLOCK_ROWS, least, most, distinct })
    }

    /// Values from rows at even steps.
    fn sample(&self, blocks: &[Block]) -> Vec<f64> {
        let mut count = 0;
        let mut starts = Vec::with_capacity(blocks.len());
        for block in blocks {
            starts.push(count);
            count += block.rows;
        }
        // An odd stride does not fall into step with the rows of a grid whose sides are even.
        let stride = (count / RANGE_SAMPLES) | 1;
        if self.select.is_none() {
            return (0..count).step_by(stride).filter_map(|row| self.column.get(row)).collect();
        }
        let in_block = |block: usize, keys: &[u64]| -> Vec<f64> {
            let picked = keys.iter().skip(starts[block].next_multiple_of(stride) - starts[block]).step_by(stride);
            picked.filter_map(|&key| self.column.encoding().value(key)).map(Number::to_f64).collect()
        };
        self.map_blocks(in_block).concat()
    }

    /// An encoding that is narrower than the column's own and loses nothing, as 16-bit hundredths are for most grades.
    fn narrowed(&self, range: [f64; 2], sample: &[f64], has_missing: bool) -> Option<Encoding> {
        let own = self.column.encoding();
        if !own.scalar.is_float() {
            let narrowest = Encoding::narrowest(range, own.decimals, has_missing);
            return narrowest.filter(|narrowest| narrowest.scalar.bytes() < own.scalar.bytes());
        }
        let holds_sample = |encoding: &Encoding| sample.iter().all(|&value| encoding.exact_key(value).is_some());
        let holds_all =
            |encoding: &Encoding| !self.map_blocks(|_, keys| are_exact(keys, own, encoding)).contains(&false);
        let integers = (0..=MAX_DECIMALS).filter_map(|decimals| Encoding::narrowest(range, decimals, has_missing));
        let candidates = integers.filter(holds_sample).take(1).chain([Encoding::plain(Scalar::F32)]);
        candidates.filter(|it| it.scalar.bytes() < own.scalar.bytes()).filter(holds_sample).find(holds_all)
    }
}

/// Whether the `keys` of some floats lose nothing in an encoding that holds their range. It has no branch, for speed.
fn are_exact(keys: &[u64], own: &Encoding, to: &Encoding) -> bool {
    /// Adding this leaves no room for a fraction.
    const WHOLE: f64 = (3_u64 << 51) as f64;
    let divisor = to.divisor();
    let is_exact = |key: u64| {
        let value = match own.scalar {
            Scalar::F32 => f32::from_bits(Scalar::F32.bits(key) as u32).into(),
            _ => f64::from_bits(Scalar::F64.bits(key)),
        };
        value == if to.scalar.is_float() { (value as f32).into() } else { (value * divisor + WHOLE - WHOLE) / divisor }
    };
    keys.iter().fold(true, |all, &key| all & (is_exact(key) | !own.is_present(key)))
}

/// The distinct values of all `blocks`, if they look like codes.
fn codes(blocks: &[Block], encoding: &Encoding, present: usize) -> Vec<Number> {
    let mut keys = Vec::new();
    add_distinct(&mut keys, blocks.iter().flat_map(|block| &block.distinct));
    let are_few = keys.len() <= FEW_CODES || (keys.len() <= MAX_CODES && keys.len().pow(2) <= present);
    keys.sort_unstable();
    let whole = |&key: &u64| match encoding.number(key) {
        Number::Whole(value) => Some(Number::Whole(value)),
        float => Some(Number::from(float.to_f64() as i64)).filter(|whole| *whole == float),
    };
    let mut codes = keys.iter().map(whole).collect::<Option<Vec<_>>>().filter(|_| are_few).unwrap_or_default();
    codes.dedup();
    codes
}

fn quantiles(sorted: &[f64]) -> Arc<[f64]> {
    let at = |step: usize| sorted.get(step * sorted.len() / QUANTILE_STEPS).or(sorted.last()).copied();
    (0..=QUANTILE_STEPS).filter_map(at).collect()
}

/// The whole range, less any end that lies further from the bulk of the values than the bulk is wide.
fn typical_range(sorted: &[f64], [min, max]: [f64; 2]) -> [f64; 2] {
    let all = sorted.len();
    let sample = without_sentinels(sorted);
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

/// Drops stand-ins for "no value", such as -1e30, which may be far more common than outliers are.
fn without_sentinels(sorted: &[f64]) -> &[f64] {
    /// How many times larger than the smallest typical magnitude a sentinel is.
    const SENTINEL_RATIO: f64 = 1e9;
    let mut magnitudes: Vec<f64> = sorted.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
    magnitudes.sort_unstable_by(f64::total_cmp);
    let limit = magnitudes.get(magnitudes.len() / 10).map_or(0.0, |size| size.max(1.0) * SENTINEL_RATIO);
    &sorted[sorted.partition_point(|&value| value < -limit)..sorted.partition_point(|&value| value <= limit)]
}
