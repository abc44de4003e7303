//! Binary PLY, with a vertex for each item. It has no strings, so a category is a code, which a comment names.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::field::Field;
use super::records::{Cell, write_records};
use crate::import::ply::names::ENCODED_NAMES;
use crate::scene::{Number, Scalar};

/// A name in a header is one word of ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

pub(super) fn write(fields: &[Field], out: &mut dyn Write) -> io::Result<()> {
    let word = |text| utf8_percent_encode(text, ESCAPED);
    let scalars: Vec<Scalar> = fields.iter().map(scalar_of).collect();
    let rows = fields[0].values.len();
    writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment {ENCODED_NAMES}")?;
    for field in fields {
        for (code, label) in field.values.labels().into_iter().flatten().enumerate() {
            writeln!(out, "comment category {} {code} {}", word(&field.name), word(label))?;
        }
    }
    writeln!(out, "element vertex {rows}")?;
    for (field, scalar) in fields.iter().zip(&scalars) {
        writeln!(out, "property {} {}", type_name(*scalar), word(&field.name))?;
    }
    writeln!(out, "end_header")?;
    write_records(out, fields, &scalars.into_iter().map(Cell::Number).collect::<Vec<_>>())
}

/// Few readers know integers of 64 bits, so they are written only where nothing else holds the values.
fn scalar_of(field: &Field) -> Scalar {
    let holds = |test: fn(Number) -> bool| !field.any(|value| value.is_some_and(|value| !test(value)));
    match field.binary_scalar() {
        _ if field.values.labels().is_some() => Scalar::I32,
        Scalar::I64 | Scalar::U64 if holds(|value| value.to_f64().abs() <= i32::MAX.into()) => Scalar::I32,
        Scalar::I64 | Scalar::U64 if holds(|value| value == value.to_f64().into()) => Scalar::F64,
        scalar => scalar,
    }
}

fn type_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::U8 => "uchar",
        Scalar::I8 => "char",
        Scalar::U16 => "ushort",
        Scalar::I16 => "short",
        Scalar::U32 => "uint",
        Scalar::I32 => "int",
        Scalar::U64 => "uint64",
        Scalar::I64 => "int64",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}
