//! Writing rows in order, while all cores encode them.

use std::io::{self, Write};

use crate::parallel;

/// How many rows one task encodes.
const PIECE_ROWS: usize = 1 << 13;

/// Writes what `encode` appends for each of so many `rows`.
pub(super) fn write_rows(
    out: &mut dyn Write,
    rows: usize,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let mut pieces = vec![Vec::new(); 4 * rayon::current_num_threads()];
    for first in (0..rows).step_by(PIECE_ROWS * pieces.len()) {
        parallel::each(pieces.iter_mut().enumerate(), |(number, piece)| {
            piece.clear();
            (first + number * PIECE_ROWS..rows).take(PIECE_ROWS).for_each(|row| encode(row, piece));
        });
        pieces.iter().try_for_each(|piece| out.write_all(piece))?;
    }
    Ok(())
}
