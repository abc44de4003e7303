//! One column of an exported table, and its bytes in formats that can mark no missing integer.

use std::ops::Range;

use crate::parallel;
use crate::scene::{Attribute, Column, Number, Scalar};

pub(super) struct Field {
    pub name: String,
    pub values: Column,
    /// Whether its numbers are written as doubles, however they are held.
    is_double: bool,
}

impl From<&Attribute> for Field {
    fn from(attribute: &Attribute) -> Self {
        Self::new(&attribute.name, attribute.values.clone())
    }
}

impl Field {
    pub fn new(name: &str, values: impl Into<Column>) -> Self {
        Self { name: name.into(), values: values.into(), is_double: false }
    }

    pub fn of_doubles(name: &str, values: &Column) -> Self {
        Self { is_double: true, ..Self::new(name, values.clone()) }
    }

    /// The type that its numbers came in. Decimals that were packed into integers are doubles again.
    pub fn own_scalar(&self) -> Scalar {
        if self.is_double || self.values.encoding().decimals > 0 { Scalar::F64 } else { self.values.scalar() }
    }

    /// The same, unless that is an integer and a value is missing, which takes a NaN.
    ///
    /// Integers beyond 2^53 stay integers even then, since a double would change them. A missing one is the greatest.
    pub fn binary_scalar(&self) -> Scalar {
        let own = self.own_scalar();
        let is_too_long = |value: Option<Number>| value.is_some_and(|value| value != value.to_f64().into());
        if !own.is_float() && self.any(|value| value.is_none()) && !self.any(is_too_long) { Scalar::F64 } else { own }
    }

    pub fn any(&self, test: impl Fn(Option<Number>) -> bool + Sync) -> bool {
        parallel::any(self.values.len(), |row| test(self.values.value(row)))
    }

    pub fn keys(&self, rows: Range<usize>) -> Vec<u64> {
        let mut keys = vec![0; rows.len()];
        self.values.read_keys(rows.start, &mut keys);
        keys
    }

    /// Each row's number, or the code of its category, in the low bits as a `scalar` that holds it.
    pub fn bits(&self, rows: Range<usize>, scalar: Scalar) -> Vec<u64> {
        if !scalar.is_float() {
            let whole = |key| match self.values.encoding().value(key) {
                Some(Number::Whole(whole)) => whole as u64,
                _ => scalar.bits(scalar.last_key()),
            };
            return self.keys(rows).into_iter().map(whole).collect();
        }
        let mut bits = vec![0; rows.len()];
        self.values.read_numbers(rows.start, bytemuck::cast_slice_mut(&mut bits));
        if scalar == Scalar::F32 {
            bits.iter_mut().for_each(|bits| *bits = (f64::from_bits(*bits) as f32).to_bits().into());
        }
        bits
    }
}
