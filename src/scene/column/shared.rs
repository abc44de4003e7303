//! A typed, strided view of shared memory.

use std::{fmt, ops::Range, sync::Arc};

use bytes::Bytes;

use super::encoding::{Element, Encoding, Scalar, typed};
use super::number::Number;
use crate::parallel;
use crate::scene::color::Color;
use crate::scene::error::SceneError;

/// How many rows one task writes.
const RUN: usize = 1 << 12;

/// A number or a category for each item.
///
/// A column keeps the type that it is given, and shares its memory: a clone copies nothing, and neither does making one
/// from a `Vec`, a mapped file or a field of interleaved records. A float that is not finite is a missing value.
///
/// ```
/// use gigacube::scene::Column;
///
/// let grades = Column::from(vec![3_i16, -99, 7]).with_missing(-99);
/// assert_eq!([grades.get(0), grades.get(1)], [Some(3.0), None]);
/// let rocks = Column::categories(vec![1_u8, 0], ["air", "ore"]);
/// assert_eq!(rocks.label(0), Some("ore"));
/// ```
#[derive(Clone)]
pub struct Column {
    /// They start at the first entry.
    bytes: Bytes,
    stride: usize,
    len: usize,
    encoding: Encoding,
    labels: Option<Arc<[String]>>,
    /// One for each label, if its categories have colours of their own.
    colors: Option<Arc<[Color]>>,
    /// The text of what a look derived it by, if one did.
    formula: Option<Arc<str>>,
}

impl Column {
    /// The `u32` code of an item that has no category. Any other code that has no label is missing too.
    pub const MISSING_CODE: u32 = u32::MAX;

    /// `len` entries of `bytes`, the first at `offset` and the others `stride` bytes apart. They need no alignment.
    ///
    /// `Bytes::from_owner` makes `bytes` of a mapped file or of any other owner of memory that does not change.
    ///
    /// # Errors
    /// If the last entry is not inside `bytes`.
    pub fn strided(bytes: Bytes, scalar: Scalar, offset: usize, stride: usize, len: usize) -> Result<Self, SceneError> {
        let span = len.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(scalar.bytes()));
        let needed = if len == 0 { 0 } else { offset.saturating_add(span) };
        if needed > bytes.len() {
            return Err(SceneError::ShortBuffer { needed, found: bytes.len() });
        }
        Ok(Self::of_bytes(bytes.slice(offset.min(bytes.len())..), Encoding::plain(scalar), stride, len))
    }

    /// One value, `len` times, stored once.
    pub fn repeated<T: Element>(value: T, len: usize) -> Self {
        Self { stride: 0, len, ..vec![value].into() }
    }

    /// Names from a list. Each of `codes` is a position among `labels`, and one that is not is missing.
    pub fn categories(codes: impl Into<Self>, labels: impl IntoIterator<Item: Into<String>>) -> Self {
        let labels: Arc<[String]> = labels.into_iter().map(Into::into).collect();
        let mut codes = codes.into();
        if codes.encoding != Encoding::plain(codes.scalar()) || codes.scalar().is_float() {
            let code = |row| codes.get(row).filter(|code| *code >= 0.0 && code.fract() == 0.0).map(|code| code as u32);
            let whole: Vec<u32> = (0..codes.len).map(|row| code(row).unwrap_or(Self::MISSING_CODE)).collect();
            codes = whole.into();
        }
        Self { encoding: Encoding::codes(codes.scalar(), labels.len()), labels: Some(labels), ..codes }
    }

    /// Gives its categories the colours that they have unless a look gives others, in the order of the labels.
    #[must_use]
    pub fn with_colors(self, colors: impl IntoIterator<Item: Into<Color>>) -> Self {
        Self { colors: Some(colors.into_iter().map(Into::into).collect()), ..self }
    }

    pub(in crate::scene) fn colors(&self) -> &[Color] {
        self.colors.as_deref().unwrap_or_default()
    }

    /// `bytes` must hold the entries.
    pub(in crate::scene) fn of_bytes(bytes: Bytes, encoding: Encoding, stride: usize, len: usize) -> Self {
        Self { bytes, stride, len, encoding, labels: None, colors: None, formula: None }
    }

    pub(in crate::scene) fn derived_by(self, formula: Option<Arc<str>>) -> Self {
        Self { formula, ..self }
    }

    pub(in crate::scene) fn formula(&self) -> Option<&Arc<str>> {
        self.formula.as_ref()
    }

    /// Takes every entry that equals `stand_in`, such as −99, for a missing value. Only a second call copies anything.
    #[must_use]
    pub fn with_missing(self, stand_in: impl Into<Number>) -> Self {
        let scalar = self.scalar();
        let stand_in = stand_in.into();
        let key = match scalar.is_float() {
            true => Some(self.encoding.nearest_key(stand_in.to_f64())),
            false => u64::try_from(self.encoding.first_key_where(0, |number| number >= stand_in)).ok(),
        };
        let is_wanted = |key: &u64| self.encoding.value(*key).is_some_and(|it| scalar.is_float() || it == stand_in);
        let Some(key) = key.filter(is_wanted) else { return self };
        // A float has a zero of each sign, and so two keys to one stand-in.
        let twin = (scalar.is_float() && stand_in.to_f64() == 0.0).then(|| key ^ scalar.last_key());
        let encoding = Encoding { stand_in: self.encoding.stand_in.or(Some(key)), ..self.encoding };
        let is_other =
            |row: usize| [Some(key), twin].contains(&Some(self.key(row))) && encoding.is_present(self.key(row));
        let is_alone = self.encoding.stand_in.is_none() && twin.is_none();
        if is_alone || !parallel::any(self.len, is_other) {
            return Self { encoding, ..self };
        }
        let merged = |row: usize| encoding.stand_in.filter(|_| is_other(row)).unwrap_or(self.key(row));
        Self { encoding, ..self.with_keys(self.len, merged) }
    }

    /// A new column of `len` entries, each a copy of the one at the row that `source` gives.
    ///
    /// # Panics
    /// If there is no such row.
    #[must_use]
    pub fn gather(&self, len: usize, source: impl Fn(usize) -> usize + Sync) -> Self {
        self.with_keys(len, |row| self.key(source(row)))
    }

    fn with_keys(&self, len: usize, key: impl Fn(usize) -> u64 + Sync) -> Self {
        let scalar = self.scalar();
        let mut bytes = vec![0; len * scalar.bytes()];
        parallel::for_each_chunk(&mut bytes, RUN * scalar.bytes(), |first, bytes| {
            let entries = (first / scalar.bytes()..).zip(bytes.chunks_exact_mut(scalar.bytes()));
            entries.for_each(|(row, entry)| scalar.write_key(key(row), entry));
        });
        Self { bytes: bytes.into(), stride: scalar.bytes(), len, ..self.clone() }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The type of its entries.
    pub fn scalar(&self) -> Scalar {
        self.encoding.scalar
    }

    /// The names of its categories, by code, or `None` if it holds numbers.
    pub fn labels(&self) -> Option<&[String]> {
        self.labels.as_deref()
    }

    /// The entries as they are stored, stand-ins included, if they are `T`s that lie side by side and are aligned.
    pub fn as_slice<T: Element>(&self) -> Option<&[T]> {
        let is_plain = self.scalar() == T::SCALAR && self.encoding.decimals == 0 && self.stride == size_of::<T>();
        bytemuck::try_cast_slice(self.bytes.get(..self.len * self.stride).filter(|_| is_plain)?).ok()
    }

    /// An item's number or category code, with every digit. `None` if it is missing, or there is no such item.
    #[inline]
    pub fn value(&self, item: usize) -> Option<Number> {
        (item < self.len).then(|| self.encoding.value(self.key(item)))?
    }

    /// The nearest `f64` to an item's [value](Self::value).
    #[inline]
    pub fn get(&self, item: usize) -> Option<f64> {
        self.value(item).map(Number::to_f64)
    }

    /// The name of an item's category, if it has one.
    pub fn label(&self, item: usize) -> Option<&str> {
        Some(&self.labels()?[self.get(item)? as usize])
    }

    /// Every item's [`get`](Self::get), in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<f64>> {
        (0..self.len).map(|item| self.get(item))
    }

    pub(crate) fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The memory from the first entry on, and the distance between entries.
    pub(crate) fn memory(&self) -> (&[u8], usize) {
        (&self.bytes, self.stride)
    }

    #[inline]
    pub(crate) fn key(&self, item: usize) -> u64 {
        assert!(item < self.len, "there is no item {item} among {}", self.len);
        self.scalar().read_key(&self.bytes[item * self.stride..])
    }

    /// Fills `keys` with those of the items from `first` on.
    pub(crate) fn read_keys(&self, first: usize, keys: &mut [u64]) {
        fn read<T: Element>(bytes: &[u8], stride: usize, keys: &mut [u64]) {
            if stride == size_of::<T>() {
                keys.iter_mut().zip(bytes.chunks_exact(size_of::<T>())).for_each(|(key, entry)| {
                    *key = T::SCALAR.read_key(entry);
                });
            } else {
                keys.iter_mut().enumerate().for_each(|(row, key)| *key = T::SCALAR.read_key(&bytes[row * stride..]));
            }
        }
        typed!(self.scalar(), read(&self.bytes[first * self.stride..], self.stride, keys));
    }

    /// Fills `numbers` with the [`get`](Self::get) of the items from `first` on, and with NaN for a missing value.
    pub(crate) fn read_numbers(&self, first: usize, numbers: &mut [f64]) {
        fn decode<T: Element>(encoding: &Encoding, keys: &mut [u64]) {
            // With the type a constant, the loop has no branch on it.
            let encoding = Encoding { scalar: T::SCALAR, ..*encoding };
            for key in keys {
                *key = encoding.value(*key).map_or(f64::NAN, Number::to_f64).to_bits();
            }
        }
        let keys = bytemuck::cast_slice_mut(numbers);
        self.read_keys(first, keys);
        typed!(self.scalar(), decode(&self.encoding, keys));
    }

    /// The least and the greatest key among `items`, if they lie so that vector instructions can find them, and none is NaN.
    pub(in crate::scene) fn key_range(&self, items: Range<usize>) -> Option<[u64; 2]> {
        const LANES: usize = 16;
        fn ends<T: Element + PartialOrd>(column: &Column, items: Range<usize>) -> Option<[u64; 2]> {
            let key = |value: &T| T::SCALAR.read_key(bytemuck::bytes_of(value));
            let values = &column.as_slice::<T>()?[items];
            // The compiler may reorder integers by itself.
            if !T::SCALAR.is_float() {
                let widen = |(least, most): (T, T), &value: &T| {
                    (if value < least { value } else { least }, if value > most { value } else { most })
                };
                let (least, most) = values.iter().fold((*values.first()?, *values.first()?), widen);
                return Some([key(&least), key(&most)]);
            }
            let (runs @ [first, ..], []) = values.as_chunks::<LANES>() else { return None };
            let [mut least, mut most] = [*first; 2];
            let mut has_nan = [false; LANES];
            for run in runs {
                for (lane, &value) in run.iter().enumerate() {
                    least[lane] = if value < least[lane] { value } else { least[lane] };
                    most[lane] = if value > most[lane] { value } else { most[lane] };
                    has_nan[lane] |= value.partial_cmp(&value).is_none();
                }
            }
            Some([least.iter().map(key).min()?, most.iter().map(key).max()?]).filter(|_| !has_nan.contains(&true))
        }
        typed!(self.scalar(), ends(self, items))
    }

    /// The items from `first` on, with no copy.
    #[cfg(feature = "import")]
    pub(crate) fn starting_at(&self, first: usize) -> Self {
        let bytes = self.bytes.slice(first.saturating_mul(self.stride).min(self.bytes.len())..);
        Self { bytes, len: self.len.saturating_sub(first), ..self.clone() }
    }

    /// Other entries, side by side, that mean what these do.
    #[cfg(feature = "import")]
    pub(crate) fn with_entries(&self, entries: Vec<u8>) -> Self {
        let stride = self.scalar().bytes();
        Self { len: entries.len() / stride, bytes: entries.into(), stride, ..self.clone() }
    }

    /// The same values side by side, if they are a small part of long records. Each pass over them would read those whole.
    #[cfg(feature = "import")]
    pub(crate) fn packed(&self) -> Self {
        const SMALL_PART: usize = 8;
        let width = self.scalar().bytes();
        if self.stride < SMALL_PART * width {
            return self.clone();
        }
        let mut entries = crate::pages::zeroed(self.len * width);
        self.write_as(&self.encoding, 0, &mut entries);
        self.with_entries(entries)
    }

    /// Fills `bytes`, on all cores, with the items from `first` on in an encoding that holds them. It reads none.
    pub(crate) fn write_as(&self, encoding: &Encoding, first: usize, bytes: &mut [u8]) {
        fn gather<T>(from: &[u8], stride: usize, to: &mut [u8]) {
            if stride == size_of::<T>() {
                return to.copy_from_slice(&from[..to.len()]);
            }
            for (row, entry) in to.chunks_exact_mut(size_of::<T>()).enumerate() {
                entry.copy_from_slice(&from[row * stride..][..size_of::<T>()]);
            }
        }
        let width = encoding.scalar.bytes();
        parallel::for_each_chunk(bytes, RUN * width, |start, bytes| {
            let first = first + start / width;
            if *encoding == self.encoding {
                return typed!(self.scalar(), gather(&self.bytes[first * self.stride..], self.stride, bytes));
            }
            let keys = &mut [0; RUN][..bytes.len() / width];
            self.read_keys(first, keys);
            for (&key, entry) in keys.iter().zip(bytes.chunks_exact_mut(width)) {
                encoding.scalar.write_key(encoding.key_from(&self.encoding, key), entry);
            }
        });
    }
}

/// The memory of `values`, with no copy.
pub(in crate::scene) fn shared_bytes<T: bytemuck::Pod + Send>(values: Vec<T>) -> Bytes {
    struct Owner<T>(Vec<T>);
    impl<T: bytemuck::Pod> AsRef<[u8]> for Owner<T> {
        fn as_ref(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    }
    Bytes::from_owner(Owner(values))
}

impl<T: Element> From<Vec<T>> for Column {
    fn from(values: Vec<T>) -> Self {
        let len = values.len();
        Self::of_bytes(shared_bytes(values), Encoding::plain(T::SCALAR), size_of::<T>(), len)
    }
}

impl<T: Element, const N: usize> From<[T; N]> for Column {
    fn from(values: [T; N]) -> Self {
        values.to_vec().into()
    }
}

impl<T: Element> From<&[T]> for Column {
    fn from(values: &[T]) -> Self {
        values.to_vec().into()
    }
}

impl<T: Element> From<&Vec<T>> for Column {
    fn from(values: &Vec<T>) -> Self {
        values.clone().into()
    }
}

impl<T: Element, const N: usize> From<&[T; N]> for Column {
    fn from(values: &[T; N]) -> Self {
        values.to_vec().into()
    }
}

impl<T: Element> FromIterator<T> for Column {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

/// Columns are equal if their values and labels are, however they are stored.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len
            && self.labels == other.labels
            && (0..self.len).all(|item| self.value(item) == other.value(item))
    }
}

/// Shows the type, the length and the first few values.
impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first: Vec<_> = self.iter().take(8).collect();
        let mut out = f.debug_struct("Column");
        out.field("scalar", &self.scalar()).field("len", &self.len).field("first", &first);
        out.field("categories", &self.labels().map(<[String]>::len)).finish()
    }
}
