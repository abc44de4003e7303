//! Writes a column's values straight to their rows, as each core decodes them.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use parking_lot::Mutex;

use super::leaf;
use crate::import::columns::Labels;
use crate::scene::{Column, Element, Number};

/// A type that a column of numbers is kept in.
pub(super) trait Value: Element + ArrowNativeType + Into<Number> {
    /// What a null becomes.
    const MISSING: Self;
}

macro_rules! values {
    ($missing:ident: $($type:ty),+) => { $(impl Value for $type { const MISSING: Self = <$type>::$missing; })+ };
}
values!(NAN: f32, f64);
values!(MIN: i8, i16, i32, i64);
values!(MAX: u8, u16, u32, u64);

/// Compares bits, so that NaN is itself.
fn are_same<T: Value>(a: &[T], b: &[T]) -> bool {
    bytemuck::cast_slice::<T, u8>(a) == bytemuck::cast_slice::<T, u8>(b)
}

/// The rows that one piece of a table has in a column of numbers.
///
/// Nothing is written while they all have one value, so that a column of one block size takes no memory.
pub(super) struct NumberRows<'a, T> {
    rows: &'a mut [T],
    done: usize,
    /// The value of all rows so far, if they are not written.
    pub constant: Option<T>,
    pub has_nulls: bool,
    /// Whether a row that is not null holds what stands for one.
    pub has_look_alike: bool,
}

impl<'a, T: Value> NumberRows<'a, T> {
    pub fn new(rows: &'a mut [T]) -> Self {
        Self { rows, done: 0, constant: None, has_nulls: false, has_look_alike: false }
    }

    /// Adds the next rows, for which there must be room.
    pub fn push(&mut self, values: &[T], nulls: Option<&NullBuffer>) {
        let Some(&first) = values.first() else { return };
        if !T::SCALAR.is_float() && values.contains(&T::MISSING) {
            let is_look_alike = |row: usize| values[row] == T::MISSING && nulls.is_none_or(|nulls| nulls.is_valid(row));
            self.has_look_alike |= (0..values.len()).any(is_look_alike);
        }
        let goes_on = self.constant.map_or(self.done == 0, |constant| are_same(&[constant], &[first]));
        if goes_on && nulls.is_none() && are_same(&values[1..], &values[..values.len() - 1]) {
            self.constant = Some(first);
        } else {
            self.write_constant();
            let rows = &mut self.rows[self.done..][..values.len()];
            rows.copy_from_slice(values);
            if let Some(nulls) = nulls {
                self.has_nulls = true;
                (!nulls.inner()).set_indices().for_each(|row| rows[row] = T::MISSING);
            }
        }
        self.done += values.len();
    }

    /// Writes the rows that were put off.
    pub fn write_constant(&mut self) {
        if let Some(constant) = self.constant.take() {
            self.rows[..self.done].fill(constant);
        }
    }

    /// The one value of all `pieces`, if they have one.
    pub fn shared(pieces: &[Self]) -> Option<T> {
        let first = pieces.first()?.constant?;
        pieces.iter().all(|piece| piece.constant.is_some_and(|own| are_same(&[own], &[first]))).then_some(first)
    }
}

/// The rows that one piece of a table has in a column of categories.
pub(super) struct LabelRows<'a> {
    rows: &'a mut [u32],
    /// The codes of all pieces.
    shared: &'a Mutex<Labels>,
    /// Those that this piece has met, which need no lock.
    known: HashMap<Box<str>, u32>,
    /// The dictionary of the last rows, and the codes of the entries that they used.
    dictionary: Option<(ArrayRef, Vec<u32>)>,
}

/// Marks an entry of a dictionary that no row has used yet.
const UNUSED: u32 = Column::MISSING_CODE - 1;

impl<'a> LabelRows<'a> {
    pub fn new(rows: &'a mut [u32], shared: &'a Mutex<Labels>) -> Self {
        Self { rows, shared, known: HashMap::new(), dictionary: None }
    }

    /// Adds the next rows, for which there must be room.
    pub fn push(&mut self, array: &dyn Array, nulls: Option<&NullBuffer>) {
        let (rows, rest) = std::mem::take(&mut self.rows).split_at_mut(array.len());
        self.rows = rest;
        if nulls.is_some_and(|nulls| nulls.null_count() == rows.len()) || rows.is_empty() {
            return rows.fill(Column::MISSING_CODE);
        }
        if let Some(coded) = array.as_dictionary_opt::<Int32Type>() {
            self.look_up(coded.values(), coded.keys().values().iter().map(|&key| key as usize), nulls, rows);
        } else if let Some(coded) = array.as_any_dictionary_opt() {
            self.look_up(coded.values(), coded.normalized_keys().into_iter(), nulls, rows);
        } else {
            // Neighbouring rows mostly agree, which saves the hash.
            let mut recent = ("".into(), Column::MISSING_CODE);
            for (row, code) in rows.iter_mut().enumerate() {
                let is_null = nulls.is_some_and(|nulls| nulls.is_null(row));
                let label = if is_null { "".into() } else { leaf::label(array, row) };
                if label != recent.0 {
                    recent.1 = self.code_of(&label);
                    recent.0 = label;
                }
                *code = recent.1;
            }
        }
    }

    fn look_up(
        &mut self,
        entries: &ArrayRef,
        keys: impl Iterator<Item = usize>,
        nulls: Option<&NullBuffer>,
        rows: &mut [u32],
    ) {
        let is_same = |last: &ArrayRef| Arc::ptr_eq(last, entries) || last.to_data().ptr_eq(&entries.to_data());
        let last = self.dictionary.take().filter(|(last, _)| is_same(last));
        let mut codes = last.map_or_else(|| vec![UNUSED; entries.len()], |(_, codes)| codes);
        for (row, (code, key)) in rows.iter_mut().zip(keys).enumerate() {
            *code = match codes.get_mut(key).filter(|_| nulls.is_none_or(|nulls| nulls.is_valid(row))) {
                Some(entry) if *entry == UNUSED => {
                    *entry = self.code_of(&leaf::label(entries, key));
                    *entry
                }
                Some(entry) => *entry,
                None => Column::MISSING_CODE,
            };
        }
        self.dictionary = Some((entries.clone(), codes));
    }

    fn code_of(&mut self, label: &str) -> u32 {
        match self.known.get(label) {
            Some(&code) => code,
            None if label.is_empty() => Column::MISSING_CODE,
            None => *self.known.entry(label.into()).or_insert(self.shared.lock().code_of(label.as_bytes())),
        }
    }
}
