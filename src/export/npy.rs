//! A NumPy array of records. Categories are strings, and a missing one is empty.

use std::io::{self, Write};

use super::field::Field;
use super::pieces::write_rows;
use crate::scene::Scalar;

/// The magic string and version 2.0, which the header's length follows in four bytes.
const START: &[u8] = b"\x93NUMPY\x02\x00";
/// The records start at a multiple of this.
const ALIGNMENT: usize = 64;

enum Type {
    Number(Scalar),
    /// So many characters of four bytes.
    Text(usize),
}

pub(super) fn write(fields: &[Field], out: &mut dyn Write) -> io::Result<()> {
    let type_of = |field: &Field| match field.values.labels() {
        Some(labels) => Type::Text(labels.iter().map(|label| label.chars().count()).fold(1, usize::max)),
        None => Type::Number(field.binary_scalar()),
    };
    let types: Vec<Type> = fields.iter().map(type_of).collect();
    let described = |(field, of): (&Field, &Type)| format!("('{}', '<{}'), ", escaped(&field.name), type_name(of));
    let description: String = fields.iter().zip(&types).map(described).collect();
    let rows = fields[0].values.len();
    let header = format!("{{'descr': [{description}], 'fortran_order': False, 'shape': ({rows},), }}");
    let before = START.len() + size_of::<u32>();
    let length = (before + header.len() + 1).next_multiple_of(ALIGNMENT) - before;
    out.write_all(START)?;
    out.write_all(&(length as u32).to_le_bytes())?;
    writeln!(out, "{header}{}", " ".repeat(length - header.len() - 1))?;
    write_rows(out, rows, |row, record| {
        for (field, of) in fields.iter().zip(&types) {
            match *of {
                Type::Number(scalar) => field.push(row, scalar, record),
                Type::Text(length) => {
                    let padded = field.values.label(row).unwrap_or_default().chars().chain(std::iter::repeat('\0'));
                    record.extend(padded.take(length).flat_map(|character| u32::from(character).to_le_bytes()));
                }
            }
        }
    })
}

fn type_name(of: &Type) -> String {
    match *of {
        Type::Text(length) => format!("U{length}"),
        Type::Number(scalar) if scalar.is_float() => format!("f{}", scalar.bytes()),
        Type::Number(scalar) => format!("{}{}", if scalar.is_signed() { 'i' } else { 'u' }, scalar.bytes()),
    }
}

/// What stands between the quotes of a Python string, in ASCII.
fn escaped(name: &str) -> String {
    let escape = |character: char| match character {
        ' '..='~' if !matches!(character, '\'' | '\\') => character.to_string(),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    name.chars().map(escape).collect()
}
