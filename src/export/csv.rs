//! Text between commas. Each number has the fewest digits that give the same double, and a missing value is an empty cell.

use std::io::{self, Write};

use super::field::Field;
use super::pieces::write_pieces;
use crate::scene::Number;
use crate::scene::spreadsheet::cell;

pub(super) fn write(fields: &[Field], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", fields.iter().map(|field| cell(&field.name, ',')).collect::<Vec<_>>().join(","))?;
    let labels = fields.iter().map(|field| Some(field.values.labels()?.iter().map(|label| cell(label, ',')).collect()));
    let labels: Vec<Option<Vec<_>>> = labels.collect();
    write_pieces(out, fields[0].values.len(), &|rows, text| {
        let keys: Vec<_> = fields.iter().map(|field| field.keys(rows.clone())).collect();
        // Where each cell of the last row is. In a grid most equal the one above, and copying is quicker than formatting.
        let mut cells_above = vec![0..0; fields.len()];
        for row in 0..rows.len() {
            for (((field, labels), keys), above) in fields.iter().zip(&labels).zip(&keys).zip(&mut cells_above) {
                let start = text.len();
                match (field.values.encoding().value(keys[row]), labels) {
                    _ if row > 0 && keys[row] == keys[row - 1] => text.extend_from_within(above.clone()),
                    (Some(code), Some(labels)) => text.extend_from_slice(labels[code.to_f64() as usize].as_bytes()),
                    (Some(number), None) => push_number(number, text),
                    (None, _) => {}
                }
                *above = start..text.len();
                text.push(b',');
            }
            text.pop();
            text.push(b'\n');
        }
    })
}

#[inline]
fn push_number(number: Number, text: &mut Vec<u8>) {
    /// Up to here a double holds every integer, and is written with no exponent.
    const SHORT: u128 = 1_000_000_000_000_000;
    match number {
        // A vector takes all that it is given.
        Number::Whole(long) if long.unsigned_abs() >= SHORT => drop(write!(text, "{long}")),
        _ => {
            let mut buffer = zmij::Buffer::new();
            let digits = buffer.format_finite(number.to_f64()).as_bytes();
            text.extend_from_slice(digits.strip_suffix(b".0").unwrap_or(digits));
        }
    }
}
