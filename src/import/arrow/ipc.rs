//! Arrow IPC, as a file (which is also Feather) or as a stream. Its batches are read and unpacked on all cores.

use std::sync::Arc;

use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{FileDecoder, read_footer_length};
use arrow_ipc::{Block, Message, MessageHeader, MetadataVersion, root_as_footer, root_as_message};
use arrow_schema::SchemaRef;

use super::table::{Batch, Piece};
use crate::import::start::Start;
use crate::import::{Fault, Source, unpack};
use crate::parallel;

pub(super) const SIGNATURE: &[u8] = b"ARROW1";
/// The footer's length and the signature.
const TRAILER_BYTES: u64 = 10;
/// What comes before the length of each message's description.
const CONTINUATION: [u8; 4] = [0xff; 4];
const PREFIX_BYTES: u64 = 8;

/// A stream has no signature, but starts with a message.
pub(in crate::import) fn is_stream(start: &Start) -> bool {
    let length =
        start.bytes.strip_prefix(&CONTINUATION).and_then(<[u8]>::first_chunk).map(|own| i32::from_le_bytes(*own));
    length.is_some_and(|length| (1..1 << 24).contains(&length) && length % 8 == 0)
}

/// A file's record batches, and how to decode them.
struct Contents {
    schema: SchemaRef,
    version: MetadataVersion,
    /// Each dictionary comes before the batches that use it.
    blocks: Vec<(MessageHeader, Block)>,
}

/// The record batches of a file.
pub(super) fn pieces(source: &Source) -> Result<Vec<Box<dyn Piece>>, Fault> {
    let source = &source.quiet();
    let is_file = source.head(SIGNATURE.len() as u64)? == SIGNATURE;
    let Contents { schema, version, blocks } = if is_file { list_file(source) } else { list_stream(source) }?;
    let mut decoder = FileDecoder::new(schema, version);
    let lengths = blocks.iter().map(|(_, block)| length_of(block)).fold(0, u64::saturating_add);
    if lengths > source.len {
        return Err(Fault::damaged("its batches are longer than it is"));
    }
    crate::memory::check(lengths)?;
    let fetch = |(_, block): &(MessageHeader, Block)| {
        Ok(Buffer::from(stretch(source, block.offset() as u64, length_of(block))?))
    };
    let buffers: Vec<Buffer> = parallel::try_each::<_, _, Fault>(&blocks, fetch)?;
    let unpacked = blocks.iter().zip(&buffers).map(|((_, block), buffer)| unpacked_bytes(block, buffer));
    unpack::check_length(unpacked.flatten().fold(0, u64::saturating_add), source.len)?;

    let mut pieces = Vec::new();
    let messages: Vec<_> = blocks.into_iter().zip(buffers).collect();
    for run in messages.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
        if run[0].0.0 == MessageHeader::DictionaryBatch {
            run.iter()
                .try_for_each(|((_, block), buffer)| decoder.read_dictionary(block, buffer))
                .map_err(Fault::damaged)?;
        } else {
            let batches = parallel::try_each(run, |((_, block), buffer)| decoder.read_record_batch(block, buffer));
            let batches = batches.map_err(Fault::damaged)?;
            pieces.extend(batches.into_iter().flatten().map(|batch| Batch::boxed(batch, Some(&source.path))));
        }
    }
    Ok(pieces)
}

/// The columns of a file that is no stream.
pub(super) fn schema(source: &Source) -> Result<SchemaRef, Fault> {
    Ok(list_file(&source.quiet())?.schema)
}

fn list_file(source: &Source) -> Result<Contents, Fault> {
    let end = source.len.saturating_sub(TRAILER_BYTES);
    let trailer = stretch(source, end, TRAILER_BYTES)?;
    let length = trailer.first_chunk().and_then(|trailer| read_footer_length(*trailer).ok());
    let length = length.ok_or_else(|| Fault::cut_short("it does not end as an Arrow file does"))? as u64;
    let bytes = stretch(source, end.saturating_sub(length), length)?;
    let footer = root_as_footer(&bytes).map_err(|_| Fault::damaged("its footer cannot be read"))?;
    let dictionaries =
        footer.dictionaries().into_iter().flatten().map(|block| (MessageHeader::DictionaryBatch, *block));
    let batches = footer.recordBatches().into_iter().flatten().map(|block| (MessageHeader::RecordBatch, *block));
    Ok(Contents {
        schema: convert(footer.schema())?,
        version: footer.version(),
        blocks: dictionaries.chain(batches).collect(),
    })
}

fn list_stream(source: &Source) -> Result<Contents, Fault> {
    let mut contents: Option<Contents> = None;
    let mut at = 0;
    while at < source.len {
        let prefix = stretch(source, at, PREFIX_BYTES)?;
        let length = match prefix.strip_prefix(&CONTINUATION).and_then(<[u8]>::first_chunk) {
            Some([0, 0, 0, 0]) => break,
            Some(length) => PREFIX_BYTES + u64::from(u32::from_le_bytes(*length)),
            None if at == 0 => return Err(Fault::malformed("does not start as a Parquet or an Arrow file does")),
            None => return Err(Fault::damaged("a message does not start where the last one ends")),
        };
        let bytes = stretch(source, at, length)?;
        let message = message_in(&bytes).ok_or_else(|| Fault::damaged("a message cannot be read"))?;
        let block = Block::new(at as i64, length as i32, message.bodyLength());
        match &mut contents {
            Some(contents) => contents.blocks.push((message.header_type(), block)),
            None => {
                let schema = convert(message.header_as_schema())?;
                contents = Some(Contents { schema, version: message.version(), blocks: Vec::new() });
            }
        }
        at = at.saturating_add(length_of(&block));
    }
    contents.filter(|_| at <= source.len).ok_or_else(|| Fault::cut_short("it ends in the middle of its data"))
}

fn convert(schema: Option<arrow_ipc::Schema>) -> Result<SchemaRef, Fault> {
    let schema = schema.ok_or_else(|| Fault::damaged("it does not name its columns"))?;
    if !schema.endianness().equals_to_target_endianness() {
        return Err(Fault::unsupported("has its bytes in another order than this machine").help("save it as Parquet"));
    }
    Ok(Arc::new(try_fb_to_schema(schema).map_err(Fault::damaged)?))
}

fn length_of(block: &Block) -> u64 {
    (block.metaDataLength() as u64).saturating_add(block.bodyLength() as u64)
}

/// Some bytes whose place the file itself gives.
fn stretch(source: &Source, start: u64, length: u64) -> Result<bytes::Bytes, Fault> {
    match start.saturating_add(length) <= source.len {
        true => source.bytes(start, length),
        false => Err(Fault::cut_short("it ends in the middle of its data")),
    }
}

/// The description that a block starts with. Before Arrow 0.15 it had a shorter prefix.
fn message_in(block: &[u8]) -> Option<Message<'_>> {
    root_as_message(block.strip_prefix(&CONTINUATION).unwrap_or(block).get(size_of::<i32>()..)?).ok()
}

/// What the buffers of a block unpack to, if they are compressed: each starts with its length.
fn unpacked_bytes(block: &Block, bytes: &[u8]) -> Option<u64> {
    let message = message_in(bytes)?;
    let batch = message.header_as_record_batch().or_else(|| message.header_as_dictionary_batch()?.data())?;
    batch.compression()?;
    let body = bytes.get(block.metaDataLength() as usize..)?;
    let length = |buffer: &arrow_ipc::Buffer| {
        let start = body.get(buffer.offset() as usize..).filter(|_| buffer.length() > 0)?.first_chunk()?;
        u64::try_from(i64::from_le_bytes(*start)).ok()
    };
    Some(batch.buffers()?.iter().filter_map(length).fold(0, u64::saturating_add))
}
