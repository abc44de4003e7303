//! A file that all cores read at once. One core copies from the system's cache no faster than the others parse.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use crate::parallel;

/// What one core reads at a time.
const PIECE_BYTES: usize = 1 << 20;

pub(super) struct WideFile(pub File);

impl Read for WideFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.len() < 2 * PIECE_BYTES {
            return self.0.read(buffer);
        }
        let start = self.0.stream_position()?;
        let read = |(number, piece): (usize, &mut [u8])| read_at(&self.0, piece, start + (number * PIECE_BYTES) as u64);
        let counts = parallel::try_each(buffer.chunks_mut(PIECE_BYTES).enumerate(), read)?;
        // What follows a short piece would leave a hole.
        let whole = counts.iter().take_while(|&&count| count == PIECE_BYTES).count();
        let count = whole * PIECE_BYTES + counts.get(whole).unwrap_or(&0);
        self.0.seek(SeekFrom::Start(start + count as u64))?;
        Ok(count)
    }
}

impl Seek for WideFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

fn read_at(file: &File, buffer: &mut [u8], start: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, start);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, start);
}
