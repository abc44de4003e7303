//! Checks each length in a LAS or LAZ file against the file's own, before a library allocates by it.

use std::io::{Read, Seek, SeekFrom};

use laz::laszip::ChunkTable;
use laz::{LazItemType, LazVlr};

use crate::import::columns::MAX_ROWS;
use crate::import::records::check_promise;
use crate::import::{Fault, Source};

/// The most that one compressed chunk may unpack to. The usual chunk of 50,000 points takes 2 MB.
const MAX_CHUNK_BYTES: u64 = 1 << 29;
/// Where an extended variable-length record gives its length.
const EXTENDED_LENGTH_OFFSET: u64 = 20;
/// The bit of the point format that marks compression.
const COMPRESSED: u8 = 0x80;

/// The header, once all that it promises is known to be there.
pub(super) fn checked_header(source: &Source) -> Result<las::Header, Fault> {
    let mut file = source.open()?;
    let raw = las::raw::Header::read_from(&mut file)?;
    let count = raw.large_file.map_or(0, |large| large.number_of_point_records).max(raw.number_of_point_records.into());
    let (start, stride) = (u64::from(raw.offset_to_point_data), usize::from(raw.point_data_record_length).max(1));
    check_promise(start, "bytes before the points", 1, source.len)?;
    if raw.point_data_record_format & COMPRESSED == 0 {
        check_promise(count, "points", stride, source.len - start)?;
    }
    if count > MAX_ROWS as u64 {
        return Err(Fault::too_large(format!("has {count} points, and the limit is {MAX_ROWS}")));
    }
    if let Some(records) = raw.evlr {
        let offset = records.start_of_first_evlr.saturating_add(EXTENDED_LENGTH_OFFSET);
        check_promise(
            u64::from_le_bytes(bytes_at(&mut file, offset, source.len)?),
            "bytes of metadata",
            1,
            source.len,
        )?;
    }
    file.rewind()?;
    let header = las::Header::new(&mut file)?;
    if header.point_format().is_compressed {
        check_chunks(&mut file, &header, start, source.len)?;
    }
    Ok(header)
}

fn bytes_at<const N: usize>(file: &mut (impl Read + Seek), offset: u64, length: u64) -> Result<[u8; N], Fault> {
    check_promise(offset.saturating_add(N as u64), "bytes", 1, length)?;
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Checks the compressed points, which start at `start` in a file of `length` bytes.
fn check_chunks(file: &mut (impl Read + Seek), header: &las::Header, start: u64, length: u64) -> Result<(), Fault> {
    let (vlr, stride) = (header.laz_vlr()?, u64::from(header.point_format().len()));
    let damaged = |what: &str| Err(Fault::malformed(format!("is damaged: {what}")));
    let own_items = laz::LazItemRecordBuilder::default_for_point_format_id(
        header.point_format().to_u8()? & 0x3f,
        header.point_format().extra_bytes,
    )?;
    let layout = |items: &[laz::LazItem]| items.iter().map(|item| (item.item_type(), item.size())).collect::<Vec<_>>();
    if layout(vlr.items()) != layout(&own_items) {
        return damaged("its compressed records are not those of its point format");
    }
    // A writer that could not go back puts the table's offset at the end.
    let table_start = match i64::from_le_bytes(bytes_at(file, start, length)?) {
        offset if offset > start as i64 => offset as u64,
        _ => u64::from_le_bytes(bytes_at(file, length - 8, length)?),
    };
    let chunks = u32::from_le_bytes(bytes_at(file, table_start.saturating_add(4), length)?);
    check_promise(chunks.saturating_sub(1).into(), "chunks", stride as usize, length)?;
    file.seek(SeekFrom::Start(start))?;
    let table = ChunkTable::read_from(&mut *file, &vlr)?;

    let (mut offset, mut points) = (start + ChunkTable::OFFSET_SIZE as u64, 0);
    for chunk in table.as_ref() {
        if chunk.point_count > MAX_CHUNK_BYTES / stride {
            let cause = format!(
                "has a chunk of {} points; the limit is {} MiB unpacked",
                chunk.point_count,
                MAX_CHUNK_BYTES >> 20
            );
            return Err(Fault::too_large(cause).help("compress it again with the usual chunk size"));
        }
        check_promise(offset.saturating_add(chunk.byte_count), "bytes", 1, length)?;
        // After a chunk's first point and its count come the lengths of its layers, if it has any.
        let layers = if chunk.byte_count > 0 { layer_count(&vlr) } else { 0 };
        let mut layer_bytes = 0;
        for layer in 0..layers {
            layer_bytes += u64::from(u32::from_le_bytes(bytes_at(file, offset + stride + 4 + 4 * layer, length)?));
        }
        if layer_bytes > chunk.byte_count {
            return damaged("a chunk's layers are longer than the chunk");
        }
        (offset, points) = (offset + chunk.byte_count, points + chunk.point_count);
    }
    check_promise(header.number_of_points(), "points", 1, points)
}

/// How many separately compressed streams each chunk has, from point format 6 on.
fn layer_count(vlr: &LazVlr) -> u64 {
    let layers = |item: &laz::LazItem| match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGBNIR14 => 2,
        LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
        LazItemType::Byte14(count) => count.into(),
        _ => 0,
    };
    vlr.items().iter().map(layers).sum()
}
