//! Streams a table's rows through all cores, holding only a few megabytes of its text at a time.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};
use std::ops::Range;

use super::chunk::{Chunk, open_quote};
use super::fields::is_line_end;
use super::layout::Layout;
use super::part::Part;
use crate::import::{Fault, Place};
use crate::memory;
use crate::parallel;

/// The longest line, or record with line breaks in quotes.
pub(super) const MAX_LINE_BYTES: usize = 1 << 20;
/// How much text one task reads: enough to outweigh its overhead, and little enough to stay in the cache.
const CHUNK_BYTES: usize = 1 << 18;
/// How many tasks each core gets between two merges, so that none waits long for the last.
const CHUNKS_PER_CORE: usize = 8;

/// All rows of a table.
#[derive(Debug, Default)]
pub(super) struct Rows {
    pub parts: Vec<Part>,
    pub count: usize,
    /// Each row that is not on the line after the row before it, and its line.
    pub row_lines: Vec<(usize, u64)>,
    /// How many lines among the rows are comments or repeat the header.
    pub skipped: u64,
    /// How much text they took.
    bytes: u64,
    /// The line that comes next.
    line: u64,
    /// The start of a record whose quotes the last chunk left open.
    unfinished: Vec<u8>,
}

/// The length of the whole lines at the start of `text`, which may go on. A final CR may be half of a CRLF.
pub(super) fn whole_lines(text: &[u8]) -> usize {
    let settled = text.strip_suffix(b"\r").unwrap_or(text);
    settled.iter().rposition(|&byte| is_line_end(byte)).map_or(0, |end| end + 1)
}

pub(super) fn long_line(line: u64) -> Fault {
    let cause = format!("the line is longer than {} MiB, which is the limit", MAX_LINE_BYTES >> 20);
    Fault::too_large(cause).at(Place::Line(line))
}

/// Whole lines: enough for all cores.
#[derive(Default)]
struct Batch {
    /// It is used again and again, so only its start may be text.
    room: Vec<u8>,
    /// Where each task's lines are.
    pieces: Vec<Range<usize>>,
}

impl Batch {
    fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.pieces.iter().map(|piece| &self.room[piece.clone()])
    }
}

/// Cuts text into batches.
struct Cutter<R> {
    reader: R,
    /// The start of a line that the last batch did not finish.
    rest: Vec<u8>,
    /// How much text the next batch gets. It grows, so that a small file takes little memory.
    bytes: usize,
    is_done: bool,
    /// Whether the next line is too long.
    is_stuck: bool,
}

impl<R: Read> Cutter<R> {
    /// Puts the next lines in `batch`. There are none at the end, and none from a line that is too long on.
    fn fill(&mut self, batch: &mut Batch) -> Result<(), Fault> {
        batch.pieces.clear();
        while batch.pieces.is_empty() && !self.is_done && !self.is_stuck {
            let room = self.rest.len() + self.bytes;
            if batch.room.len() < room {
                batch.room = vec![0; room + CHUNK_BYTES];
            }
            let mut length = self.rest.len();
            batch.room[..length].copy_from_slice(&self.rest);
            while length < room && !self.is_done {
                let count = match self.reader.read(&mut batch.room[length..room]) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    count => count?,
                };
                self.is_done = count == 0;
                length += count;
            }
            self.bytes = (8 * self.bytes).min(CHUNK_BYTES * CHUNKS_PER_CORE * rayon::current_num_threads());
            self.cut(&batch.room[..length], &mut batch.pieces);
        }
        Ok(())
    }

    fn cut(&mut self, text: &[u8], pieces: &mut Vec<Range<usize>>) {
        let mut start = 0;
        let mut end = 0;
        while end < text.len() && !self.is_stuck {
            end = text.len().min(end + CHUNK_BYTES);
            let lines = if self.is_done && end == text.len() { end - start } else { whole_lines(&text[start..end]) };
            pieces.extend((lines > 0).then_some(start..start + lines));
            start += lines;
            self.is_stuck = end - start > MAX_LINE_BYTES;
        }
        self.rest = text[start..end].to_vec();
    }
}

impl Rows {
    /// Reads up to `max_rows` rows from `reader`, which is at the first. If the text is known to take about so many
    /// `bytes`, the memory for all rows is asked for early.
    pub fn read(reader: impl Read + Send, layout: &Layout, max_rows: usize, bytes: u64) -> Result<Self, Fault> {
        let mut cutter = Cutter { reader, rest: Vec::new(), bytes: CHUNK_BYTES, is_done: false, is_stuck: false };
        let mut rows = Self { parts: Chunk::parse(b"", layout, 0).parts, line: layout.line, ..Self::default() };
        let [mut merged, mut parsed, mut read] = <[Batch; 3]>::default();
        let mut chunks = Vec::new();
        cutter.fill(&mut parsed)?;
        // While one batch is parsed, the one before is merged and the one after is read.
        while (!parsed.pieces.is_empty() || !chunks.is_empty()) && rows.count < max_rows {
            let merge = || rows.merge(chunks, &merged, layout, max_rows).and_then(|()| rows.make_room(bytes));
            let parse = || parallel::each(parsed.texts(), |text| Chunk::parse(text, layout, usize::MAX));
            let (merging, (reading, next)) = rayon::join(merge, || rayon::join(|| cutter.fill(&mut read), parse));
            merging.and(reading)?;
            chunks = next;
            [merged, parsed, read] = [parsed, read, merged];
        }
        match rows.count < max_rows {
            true if !rows.unfinished.is_empty() => Err(open_quote().at(Place::Line(rows.line))),
            true if cutter.is_stuck => Err(long_line(rows.line)),
            _ => Ok(rows),
        }
    }

    /// Makes room for as many rows as text of so many `bytes` will have, if it goes on as it has.
    fn make_room(&mut self, bytes: u64) -> Result<(), Fault> {
        /// Room for one row in so many more saves asking again when the estimate rises.
        const SLACK: usize = 32;
        let expected = (self.count as u128 * u128::from(bytes)).checked_div(self.bytes.into()).unwrap_or(0) as usize;
        let lacking = |rows: usize| self.parts.iter().map(|part| part.bytes_lacking(rows) as u64).sum::<u64>();
        if self.bytes < bytes && lacking(expected) > 0 {
            memory::check(lacking(expected + expected / SLACK))?;
            self.parts.iter_mut().for_each(|part| part.reserve(expected + expected / SLACK));
        }
        Ok(())
    }

    /// Adds the `chunks` that were parsed from `batch`, with a core for each column.
    fn merge(&mut self, chunks: Vec<Chunk>, batch: &Batch, layout: &Layout, max_rows: usize) -> Result<(), Fault> {
        let mut columns: Vec<Vec<(usize, Part)>> = self.parts.iter().map(|_| Vec::new()).collect();
        for (chunk, piece) in chunks.into_iter().zip(&batch.pieces) {
            let before = self.count;
            let parts = self.count_in(chunk, &batch.room[piece.clone()], layout, max_rows)?;
            columns.iter_mut().zip(parts).for_each(|(column, part)| column.push((before, part)));
        }
        let append =
            |(part, column): (&mut Part, Vec<_>)| column.into_iter().for_each(|(rows, more)| part.append(rows, more));
        parallel::each(self.parts.iter_mut().zip(columns), append);
        Ok(())
    }

    /// Counts the rows of a `chunk` that was parsed from `text` on the guess that a record starts there, and gives them.
    fn count_in(
        &mut self,
        mut chunk: Chunk,
        text: &[u8],
        layout: &Layout,
        max_rows: usize,
    ) -> Result<Vec<Part>, Fault> {
        let mut text = Cow::from(text);
        let wanted = max_rows - self.count;
        if !self.unfinished.is_empty() || chunk.rows >= wanted {
            text.to_mut().splice(..0, self.unfinished.drain(..));
            chunk = Chunk::parse(&text, layout, wanted);
        }
        let line = self.line + chunk.lines;
        if let Some(fault) = chunk.fault {
            return Err(fault.at(Place::Line(line)));
        }
        if chunk.rows < wanted {
            self.unfinished = text[chunk.used..].to_vec();
        }
        if self.unfinished.len() > MAX_LINE_BYTES {
            return Err(open_quote().at(Place::Line(line)));
        }
        self.row_lines.extend(chunk.row_lines.iter().map(|(row, line)| (self.count + row, self.line + line)));
        self.count += chunk.rows;
        self.bytes += chunk.used as u64;
        self.skipped += chunk.skipped;
        self.line = line;
        Ok(chunk.parts)
    }
}
