//! Volumes that follow each other in a file, plain or compressed.

use std::io::{self, Read};

use super::dense::{Dense, Keep, skip};
use super::layout::GridLayout;
use crate::import::records::{Field, Scalar, check_promise};
use crate::import::{Fault, Source, unpack};

/// All the numbers of a file.
pub(in crate::import) struct Stored {
    pub source: Source,
    pub is_packed: bool,
    /// The bytes before the first, when unpacked.
    pub start: u64,
    pub scalar: Scalar,
    pub count: u64,
}

impl Stored {
    /// The filled cells of the grid whose lowest cell has the number `first`.
    pub fn read(&self, first: usize, layout: GridLayout, empty: f64) -> Result<Dense, Fault> {
        let field = Field::new("", 0, self.scalar);
        let bytes = |count: u64| count.saturating_mul(self.scalar.bytes as u64);
        let before = self.start.saturating_add(bytes(first as u64));
        if !self.is_packed {
            check_promise(self.count, "values", self.scalar.bytes, self.source.len.saturating_sub(self.start))?;
            return Dense::stream(&mut self.source.open_at(before)?, &field, layout, Keep::all_but(empty));
        }
        let length = self.start.saturating_add(bytes(self.count));
        unpack::check_limit(length, self.source.len)?;
        let mut reader = unpack::stream(&self.source)?.take(length + 1);
        skip(&mut reader, before)?;
        let dense = Dense::stream(&mut reader, &field, layout, Keep::all_but(empty))?;
        // The checksum is at the very end.
        io::copy(&mut reader, &mut io::sink())?;
        if reader.limit() > 1 { Err(io::Error::from(io::ErrorKind::UnexpectedEof).into()) } else { Ok(dense) }
    }
}

/// The number of values in an array of these `sides`.
pub(in crate::import) fn count_of(sides: impl IntoIterator<Item = usize>) -> Result<usize, Fault> {
    /// Any such count times the size of a value is still an `isize`.
    const MOST: usize = isize::MAX as usize / 16;
    let count =
        sides.into_iter().try_fold(1_usize, |count, side| count.checked_mul(side).filter(|&count| count <= MOST));
    count.ok_or_else(|| Fault::cut_short("its header promises more values than any file holds"))
}
