//! Text between commas. Each number has the fewest digits that give the same double, and a missing value is an empty cell.

use std::io::{self, Write};

use super::field::Field;
use super::pieces::write_rows;
use crate::scene::Number;
use crate::scene::spreadsheet::cell;

pub(super) fn write(fields: &[Field], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", fields.iter().map(|field| cell(&field.name, ',')).collect::<Vec<_>>().join(","))?;
    let labels = fields.iter().map(|field| Some(field.values.labels()?.iter().map(|label| cell(label, ',')).collect()));
    let labels: Vec<Option<Vec<_>>> = labels.collect();
    write_rows(out, fields[0].values.len(), |row, line| {
        let mut digits = zmij::Buffer::new();
        for (field, labels) in fields.iter().zip(&labels) {
            match (field.values.value(row), labels) {
                (Some(code), Some(labels)) => line.extend(labels[code.to_f64() as usize].as_bytes()),
                // A vector takes all that it is given.
                (Some(Number::Whole(whole)), None) => drop(write!(line, "{whole}")),
                (Some(float), None) => {
                    line.extend(digits.format_finite(float.to_f64()).trim_end_matches(".0").as_bytes())
                }
                (None, _) => {}
            }
            line.push(b',');
        }
        line.pop();
        line.push(b'\n');
    })
}
