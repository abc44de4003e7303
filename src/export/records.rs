//! Rows as binary records of one length.

use std::io::{self, Write};

use super::field::Field;
use super::pieces::write_pieces;
use crate::scene::Scalar;

/// How a field's values are written.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    /// A number, or the code of a category.
    Number(Scalar),
    /// A category's name, padded with zeros to so many characters of four bytes.
    Text(usize),
}

impl Cell {
    fn bytes(self) -> usize {
        match self {
            Self::Number(scalar) => scalar.bytes(),
            Self::Text(length) => length * size_of::<char>(),
        }
    }
}

/// Writes a record for each row, with one of `cells` for each of `fields`.
pub(super) fn write_records(out: &mut dyn Write, fields: &[Field], cells: &[Cell]) -> io::Result<()> {
    let stride: usize = cells.iter().map(|cell| cell.bytes()).sum();
    write_pieces(out, fields[0].values.len(), &|rows, records| {
        records.resize(rows.len() * stride, 0);
        let mut offset = 0;
        for (field, &cell) in fields.iter().zip(cells) {
            let places = records[offset..].chunks_mut(stride);
            match cell {
                Cell::Number(scalar) => {
                    let put = [put::<1>, put::<2>, put::<4>, put::<8>][scalar.bytes().ilog2() as usize];
                    put(&field.bits(rows.clone(), scalar), places);
                }
                Cell::Text(_) => {
                    for (row, place) in rows.clone().zip(places) {
                        let characters = field.values.label(row).unwrap_or_default().chars();
                        characters.zip(place.as_chunks_mut().0).for_each(|(it, to)| *to = u32::from(it).to_le_bytes());
                    }
                }
            }
            offset += cell.bytes();
        }
    })
}

fn put<const BYTES: usize>(bits: &[u64], places: std::slice::ChunksMut<u8>) {
    bits.iter().zip(places).for_each(|(bits, place)| place[..BYTES].copy_from_slice(&bits.to_le_bytes()[..BYTES]));
}
