//! The compressed points of a LAZ file. Each length is checked against the file's own before `laz` allocates by it.

use std::io::{Cursor, Read, Seek, SeekFrom};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::record::{RecordDecompressor, SequentialPointRecordDecompressor};
use laz::{LasZipError, LazItem, LazItemRecordBuilder, LazItemType, LazVlr};

use super::header::{COMPRESSION, Header, read_at};
use crate::import::error::Fault;
use crate::import::error::guarded;
use crate::import::records::{BLOCK_BYTES, check_promise};
use crate::import::source::Source;
use crate::memory;

/// The most that one chunk may unpack to. The usual chunk of 50,000 points takes 2 MB.
const MAX_CHUNK_BYTES: u64 = 1 << 29;
/// The chunks follow the offset of their table.
const OFFSET_BYTES: u64 = ChunkTable::OFFSET_SIZE as u64;

impl From<LasZipError> for Fault {
    fn from(error: LasZipError) -> Self {
        match error {
            LasZipError::IoError(error) => error.into(),
            error => damaged(error),
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::malformed(format!("is damaged: {cause}"))
}

/// The chunks of a file, in order, each with its true number of points.
pub(super) struct Chunks<'a> {
    source: &'a Source,
    vlr: LazVlr,
    /// Where the first starts.
    start: u64,
    stride: u64,
    entries: Vec<ChunkTableEntry>,
}

impl<'a> Chunks<'a> {
    pub fn find(source: &'a Source, header: &Header) -> Result<Self, Fault> {
        let description = header.records(COMPRESSION).next();
        let vlr = LazVlr::from_buffer(description.ok_or_else(|| damaged("it does not say how it is compressed"))?)?;
        let own_items = LazItemRecordBuilder::default_for_point_format_id(header.format, header.extra_bytes() as u16)?;
        let layout = |items: &[LazItem]| items.iter().map(|item| (item.item_type(), item.size())).collect::<Vec<_>>();
        if layout(vlr.items()) != layout(&own_items) {
            return Err(damaged("its compressed records are not those of its point format"));
        }
        let start = header.points.start + OFFSET_BYTES;
        let mut chunks = Self { source, vlr, start, stride: header.stride as u64, entries: Vec::new() };
        let file = &mut source.open()?;
        chunks.entries = match (chunks.read_table(file), header.count) {
            (table, 1..) => chunks.trimmed(file, table?, header.count)?,
            (Ok(table), 0) if chunks.vlr.uses_variable_size_chunks() => chunks.trimmed(file, table, u64::MAX)?,
            (Ok(table), 0) => chunks.recover(file, start + table.iter().map(|chunk| chunk.byte_count).sum::<u64>())?,
            (Err(_), 0) => chunks.recover(file, header.points.end)?,
        };
        check_promise(header.count, "points", 1, chunks.count())?;
        Ok(chunks)
    }

    /// The number of points.
    pub fn count(&self) -> u64 {
        self.entries.iter().map(|chunk| chunk.point_count).sum()
    }

    /// Gives `take` the records of all points, a few chunks at a time.
    pub fn decompress(&self, mut take: impl FnMut(&[u8])) -> Result<(), Fault> {
        let mut file = self.source.open_at(self.start)?;
        let largest = self.entries.iter().map(|chunk| chunk.point_count * self.stride).fold(1, u64::max);
        let to_fill_cores = rayon::current_num_threads().min((MAX_CHUNK_BYTES / largest) as usize);
        let mut packed = Vec::new();
        let mut records = Vec::new();
        for batch in self.entries.chunks(to_fill_cores.max(BLOCK_BYTES / largest as usize).max(1)) {
            let packed_bytes: u64 = batch.iter().map(|chunk| chunk.byte_count).sum();
            let record_bytes: u64 = batch.iter().map(|chunk| chunk.point_count * self.stride).sum();
            memory::check((packed_bytes + record_bytes).saturating_sub((packed.len() + records.len()) as u64))?;
            packed.resize(packed_bytes as usize, 0);
            records.resize(record_bytes as usize, 0);
            file.read_exact(&mut packed)?;
            guarded(|| Ok(laz::par_decompress(&packed, &mut records, &self.vlr, batch)?))?;
            take(&records);
        }
        Ok(())
    }

    fn read_table(&self, file: &mut (impl Read + Seek)) -> Result<Vec<ChunkTableEntry>, Fault> {
        let length = self.source.len;
        let own_offset = self.start - OFFSET_BYTES;
        // A writer that could not go back puts the table's offset at the end.
        let table_start = match read_at::<i64>(file, own_offset, length)? {
            offset if offset > own_offset as i64 => offset as u64,
            _ => read_at(file, length - OFFSET_BYTES, length)?,
        };
        let count: u32 = read_at(file, table_start.saturating_add(4), length)?;
        check_promise(count.saturating_sub(1).into(), "chunks", self.stride as usize, length)?;
        file.seek(SeekFrom::Start(own_offset))?;
        let table = guarded(|| Ok(ChunkTable::read_from(&mut *file, &self.vlr)?))?.as_ref().to_vec();
        let end = table.iter().map(|chunk| chunk.byte_count).fold(self.start, u64::saturating_add);
        check_promise(end, "bytes", 1, length)?;
        Ok(table)
    }

    /// The chunks that hold the first `count` points. A table of equal chunks counts its last as full.
    fn trimmed(
        &self,
        file: &mut (impl Read + Seek),
        mut table: Vec<ChunkTableEntry>,
        mut count: u64,
    ) -> Result<Vec<ChunkTableEntry>, Fault> {
        let mut offset = self.start;
        table.retain(|chunk| chunk.byte_count > 0);
        for chunk in &mut table {
            chunk.point_count = chunk.point_count.min(count);
            count -= chunk.point_count;
            self.check_size(chunk.point_count)?;
            if self.layer_count() > 0 && self.layered_chunk(file, offset)?.byte_count > chunk.byte_count {
                return Err(damaged("a chunk's layers are longer than the chunk"));
            }
            offset += chunk.byte_count;
        }
        table.truncate(table.iter().rposition(|chunk| chunk.point_count > 0).map_or(0, |last| last + 1));
        Ok(table)
    }

    /// The chunks before `end`, found by going through them, for a file whose writer never counted its points.
    fn recover(&self, file: &mut (impl Read + Seek), end: u64) -> Result<Vec<ChunkTableEntry>, Fault> {
        let mut entries = Vec::new();
        let mut offset = self.start;
        while offset + self.stride < end {
            let found = match self.layer_count() {
                0 => Some(self.decoded_chunk(file, offset, end)?),
                _ => self.layered_chunk(file, offset).ok(),
            };
            let Some(chunk) = found.filter(|chunk| chunk.point_count > 0 && offset + chunk.byte_count <= end) else {
                break;
            };
            self.check_size(chunk.point_count)?;
            offset += chunk.byte_count;
            entries.push(chunk);
        }
        Ok(entries)
    }

    /// From point format 6 on, a chunk's first point is followed by its count and the lengths of its layers.
    fn layered_chunk(&self, file: &mut (impl Read + Seek), offset: u64) -> Result<ChunkTableEntry, Fault> {
        let point_count = read_at::<u32>(file, offset + self.stride, self.source.len)?.into();
        let mut lengths = vec![0_u32; self.layer_count()];
        file.read_exact(bytemuck::cast_slice_mut(&mut lengths))?;
        let layers: u64 = lengths.iter().map(|&length| 4 + u64::from(length)).sum();
        Ok(ChunkTableEntry { point_count, byte_count: self.stride + 4 + layers })
    }

    /// An older chunk does not say how long it is: it ends when it is full, or with the point that takes its last byte.
    fn decoded_chunk(&self, file: &mut (impl Read + Seek), offset: u64, end: u64) -> Result<ChunkTableEntry, Fault> {
        let full = u64::from(self.vlr.chunk_size());
        self.check_size(full)?;
        let longest = (end - offset).min(2 * (full + 1) * self.stride);
        memory::check(longest)?;
        let mut bytes = vec![0; longest as usize];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes)?;
        let mut decoder = SequentialPointRecordDecompressor::new(Cursor::new(bytes));
        decoder.set_fields_from(self.vlr.items())?;
        let mut record = vec![0; self.stride as usize];
        let mut chunk = ChunkTableEntry::default();
        guarded(|| {
            while chunk.point_count < full && chunk.byte_count < longest && decoder.decompress_next(&mut record).is_ok()
            {
                chunk.point_count += 1;
                chunk.byte_count = decoder.get().position();
            }
            Ok(chunk)
        })
    }

    fn check_size(&self, points: u64) -> Result<(), Fault> {
        if points <= MAX_CHUNK_BYTES / self.stride {
            return Ok(());
        }
        let cause = format!("has a chunk of {points} points; the limit is {} MiB unpacked", MAX_CHUNK_BYTES >> 20);
        Err(Fault::too_large(cause).help("compress it again with the usual chunk size"))
    }

    /// How many separately compressed streams each chunk has, from point format 6 on.
    fn layer_count(&self) -> usize {
        let layers = |item: &LazItem| match item.item_type() {
            LazItemType::Point14 => 9,
            LazItemType::RGBNIR14 => 2,
            LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
            LazItemType::Byte14(count) => count.into(),
            _ => 0,
        };
        self.vlr.items().iter().map(layers).sum()
    }
}
