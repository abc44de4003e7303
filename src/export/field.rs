//! One column of an exported table, and its bytes in formats that can mark no missing integer.

use crate::parallel;
use crate::scene::{Attribute, Column, Number, Scalar};

pub(super) struct Field {
    pub name: String,
    pub values: Column,
}

impl From<&Attribute> for Field {
    fn from(attribute: &Attribute) -> Self {
        Self::new(&attribute.name, attribute.values.clone())
    }
}

impl Field {
    pub fn new(name: &str, values: impl Into<Column>) -> Self {
        Self { name: name.into(), values: values.into() }
    }

    /// The type that its numbers came in. Decimals that were packed into integers are doubles again.
    pub fn own_scalar(&self) -> Scalar {
        if self.values.encoding().decimals > 0 { Scalar::F64 } else { self.values.scalar() }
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

    /// Appends a row's number, or the code of its category, as a little-endian `scalar` that holds it.
    #[inline]
    pub fn push(&self, row: usize, scalar: Scalar, bytes: &mut Vec<u8>) {
        match (scalar, self.values.value(row)) {
            (Scalar::F64, value) => bytes.extend(value.map_or(f64::NAN, Number::to_f64).to_le_bytes()),
            (Scalar::F32, value) => bytes.extend((value.map_or(f64::NAN, Number::to_f64) as f32).to_le_bytes()),
            (_, Some(Number::Whole(whole))) => bytes.extend_from_slice(&whole.to_le_bytes()[..scalar.bytes()]),
            _ => bytes.extend_from_slice(&scalar.bits(scalar.last_key()).to_le_bytes()[..scalar.bytes()]),
        }
    }
}
