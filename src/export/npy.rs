//! A NumPy array of records. Categories are strings, and a missing one is empty.

use std::io::{self, Write};

use super::field::Field;
use super::records::{Cell, write_records};

/// The magic string and version 2.0, which the header's length follows in four bytes.
const START: &[u8] = b"\x93NUMPY\x02\x00";
/// The records start at a multiple of this.
const ALIGNMENT: usize = 64;

pub(super) fn write(fields: &[Field], out: &mut dyn Write) -> io::Result<()> {
    let type_of = |field: &Field| match field.values.labels() {
        Some(labels) => Cell::Text(labels.iter().map(|label| label.chars().count()).fold(1, usize::max)),
        None => Cell::Number(field.binary_scalar()),
    };
    let types: Vec<Cell> = fields.iter().map(type_of).collect();
    let described = |(field, of): (&Field, &Cell)| format!("('{}', '<{}'), ", escaped(&field.name), type_name(of));
    let description: String = fields.iter().zip(&types).map(described).collect();
    let rows = fields[0].values.len();
    let header = format!("{{'descr': [{description}], 'fortran_order': False, 'shape': ({rows},), }}");
    let before = START.len() + size_of::<u32>();
    let length = (before + header.len() + 1).next_multiple_of(ALIGNMENT) - before;
    out.write_all(START)?;
    out.write_all(&(length as u32).to_le_bytes())?;
    writeln!(out, "{header}{}", " ".repeat(length - header.len() - 1))?;
    write_records(out, fields, &types)
}

fn type_name(of: &Cell) -> String {
    match *of {
        Cell::Text(length) => format!("U{length}"),
        Cell::Number(scalar) if scalar.is_float() => format!("f{}", scalar.bytes()),
        Cell::Number(scalar) => format!("{}{}", if scalar.is_signed() { 'i' } else { 'u' }, scalar.bytes()),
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
