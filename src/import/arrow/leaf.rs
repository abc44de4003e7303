//! The plain columns inside Arrow's types, and their values.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::{self as arrow, ArrowPrimitiveType};
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field, TimeUnit};

use super::packed::{self, Packing};
use crate::import::numpy::component_name;
use crate::scene::Scalar;

/// The longest list that becomes a column for each entry: a quaternion, or a colour with its alpha.
pub(super) const WIDEST_LIST: i32 = 4;
/// How deep structs are followed.
const MAX_DEPTH: usize = 4;

/// What a column's values become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Nothing but nulls, which goes with any other kind.
    Blank,
    Numbers(Scalar),
    Labels,
}

impl Kind {
    fn of(data_type: &DataType) -> Option<Self> {
        use DataType as Type;
        Some(Self::Numbers(match data_type {
            Type::Null => return Some(Self::Blank),
            Type::Boolean | Type::Utf8 | Type::LargeUtf8 | Type::Utf8View => return Some(Self::Labels),
            Type::Date32 | Type::Date64 => return Some(Self::Labels),
            Type::Dictionary(_, values) if matches!(**values, Type::Dictionary(..)) => return None,
            Type::Dictionary(_, values) => match Self::of(values)? {
                Self::Numbers(_) => Scalar::F64,
                other => return Some(other),
            },
            Type::Int8 => Scalar::I8,
            Type::Int16 => Scalar::I16,
            Type::Int32 => Scalar::I32,
            Type::Int64 => Scalar::I64,
            Type::UInt8 => Scalar::U8,
            Type::UInt16 => Scalar::U16,
            Type::UInt32 => Scalar::U32,
            Type::UInt64 => Scalar::U64,
            Type::Float32 => Scalar::F32,
            Type::Float16 | Type::Float64 | Type::Timestamp(..) | Type::Duration(_) => Scalar::F64,
            Type::Decimal32(..) | Type::Decimal64(..) | Type::Decimal128(..) => Scalar::F64,
            _ => return None,
        }))
    }

    /// The kind that holds both, as when one part of a table has integers and another floats.
    pub fn with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Blank, kind) | (kind, Self::Blank) => Some(kind),
            _ if self == other => Some(self),
            (Self::Numbers(_), Self::Numbers(_)) => Some(Self::Numbers(Scalar::F64)),
            _ => None,
        }
    }
}

/// One plain column: a field, a member of a struct, or one entry of a short list.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    pub name: String,
    /// `None` for a type that is left out.
    pub kind: Option<Kind>,
    pub is_time: bool,
    /// How a type that is left out may yet hold numbers.
    pub packing: Option<Packing>,
    /// The field of the table that it is in.
    pub field: usize,
    /// Which member or entry to take at each step down from there.
    steps: Vec<usize>,
}

impl Leaf {
    /// Those of a table's field with this number.
    pub fn all_of(number: usize, field: &Field) -> Vec<Self> {
        let root = Self {
            name: field.name().clone(),
            kind: None,
            is_time: false,
            packing: None,
            field: number,
            steps: Vec::new(),
        };
        root.within(field.data_type())
    }

    fn within(self, data_type: &DataType) -> Vec<Self> {
        let child = |step: usize, name: &str| Self {
            name: format!("{}_{name}", self.name),
            steps: [&self.steps[..], &[step]].concat(),
            ..self.clone()
        };
        match data_type {
            DataType::Struct(members) if self.steps.len() < MAX_DEPTH => {
                let members = members.iter().enumerate();
                members.flat_map(|(step, member)| child(step, member.name()).within(member.data_type())).collect()
            }
            DataType::FixedSizeList(entry, width @ 1..=WIDEST_LIST) if entry.data_type().is_numeric() => {
                let width = *width as usize;
                (0..width).map(|step| self.part(step, component_name(&self.name, step, width))).collect()
            }
            _ => {
                let is_time = matches!(data_type, DataType::Timestamp(..));
                vec![Self { kind: Kind::of(data_type), is_time, packing: Packing::of(data_type), ..self }]
            }
        }
    }

    /// One of the numbers that each of its values holds.
    pub fn part(&self, step: usize, name: String) -> Self {
        let steps = [&self.steps[..], &[step]].concat();
        Self { name, kind: Some(Kind::Numbers(Scalar::F64)), packing: None, steps, ..*self }
    }

    /// Its values among those of its field, and which rows have none.
    pub fn values(&self, field: &ArrayRef) -> (ArrayRef, Option<NullBuffer>) {
        let mut array = field.clone();
        let mut nulls = array.logical_nulls();
        for &step in &self.steps {
            array = match array.as_struct_opt() {
                Some(members) => members.column(step).clone(),
                None => std::sync::Arc::new(arrow_array::Float64Array::from(packed::part(&array, step))),
            };
            nulls = NullBuffer::union(nulls.as_ref(), array.logical_nulls().as_ref());
        }
        (array, nulls.filter(|nulls| nulls.null_count() > 0))
    }
}

/// Numbers of any type as floats, with times in seconds. What a null row holds means nothing.
pub(super) fn floats(array: &dyn Array) -> Cow<'_, [f64]> {
    fn each<T: ArrowPrimitiveType>(array: &dyn Array, convert: impl Fn(T::Native) -> f64) -> Cow<'_, [f64]> {
        array.as_primitive::<T>().values().iter().copied().map(convert).collect()
    }
    let unscaled = |scale: &i8| {
        let divisor = 10_f64.powi((*scale).into());
        move |value: f64| value / divisor
    };
    match array.data_type() {
        DataType::Float64 => Cow::Borrowed(array.as_primitive::<arrow::Float64Type>().values()),
        DataType::Float32 => each::<arrow::Float32Type>(array, f64::from),
        DataType::Float16 => each::<arrow::Float16Type>(array, f64::from),
        DataType::Int8 => each::<arrow::Int8Type>(array, f64::from),
        DataType::Int16 => each::<arrow::Int16Type>(array, f64::from),
        DataType::Int32 => each::<arrow::Int32Type>(array, f64::from),
        DataType::Int64 => each::<arrow::Int64Type>(array, |value| value as f64),
        DataType::UInt8 => each::<arrow::UInt8Type>(array, f64::from),
        DataType::UInt16 => each::<arrow::UInt16Type>(array, f64::from),
        DataType::UInt32 => each::<arrow::UInt32Type>(array, f64::from),
        DataType::UInt64 => each::<arrow::UInt64Type>(array, |value| value as f64),
        DataType::Decimal32(_, scale) => each::<arrow::Decimal32Type>(array, |value| unscaled(scale)(value.into())),
        DataType::Decimal64(_, scale) => each::<arrow::Decimal64Type>(array, |value| unscaled(scale)(value as f64)),
        DataType::Decimal128(_, scale) => each::<arrow::Decimal128Type>(array, |value| unscaled(scale)(value as f64)),
        DataType::Timestamp(unit, _) | DataType::Duration(unit) => {
            let per_second = match unit {
                TimeUnit::Second => 1.0,
                TimeUnit::Millisecond => 1e3,
                TimeUnit::Microsecond => 1e6,
                TimeUnit::Nanosecond => 1e9,
            };
            array.to_data().buffer::<i64>(0)[..array.len()].iter().map(|&ticks| ticks as f64 / per_second).collect()
        }
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let values = floats(array.as_any_dictionary().values());
            array.as_any_dictionary().normalized_keys().into_iter().map(|key| values[key]).collect()
        }
        _ => vec![f64::NAN; array.len()].into(),
    }
}

/// The label of a row that is not null, in an array of [`Kind::Labels`] that is no dictionary.
pub(super) fn label(array: &dyn Array, row: usize) -> Cow<'_, str> {
    match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::LargeUtf8 => array.as_string::<i64>().value(row).into(),
        DataType::Utf8View => array.as_string_view().value(row).into(),
        DataType::Boolean => if array.as_boolean().value(row) { "true" } else { "false" }.into(),
        DataType::Date32 => day(array.as_primitive::<arrow::Date32Type>().value_as_date(row)),
        DataType::Date64 => day(array.as_primitive::<arrow::Date64Type>().value_as_date(row)),
        _ => "".into(),
    }
}

fn day(date: Option<impl ToString>) -> Cow<'static, str> {
    date.map(|date| date.to_string()).unwrap_or_default().into()
}
