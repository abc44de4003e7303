//! Writing rows in order, while all cores encode those that follow.

use std::io::{self, Write};
use std::ops::Range;

use crate::parallel;

/// How many rows one task encodes.
const PIECE_ROWS: usize = 1 << 12;

/// Writes what `encode` appends for each of so many `rows`.
pub(super) fn write_rows(
    out: &mut dyn Write,
    rows: usize,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    write_pieces(out, rows, &|rows, piece| rows.for_each(|row| encode(row, piece)))
}

type Encode<'a> = &'a (dyn Fn(Range<usize>, &mut Vec<u8>) + Sync);

/// The same, where `encode` fills an empty piece with a run of them.
pub(super) fn write_pieces(out: &mut dyn Write, rows: usize, encode: Encode) -> io::Result<()> {
    let mut ready = vec![Vec::new(); 8 * rayon::current_num_threads()];
    let mut next = ready.clone();
    for first in (0..rows).step_by(PIECE_ROWS * ready.len()) {
        let fill = |(number, piece): (usize, &mut Vec<u8>)| {
            let start = first + number * PIECE_ROWS;
            piece.clear();
            if start < rows {
                encode(start..rows.min(start + PIECE_ROWS), piece);
            }
        };
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| drop(parallel::each(next.iter_mut().enumerate(), fill)));
            ready.iter().try_for_each(|piece| out.write_all(piece))
        })?;
        std::mem::swap(&mut ready, &mut next);
    }
    ready.iter().try_for_each(|piece| out.write_all(piece))
}
