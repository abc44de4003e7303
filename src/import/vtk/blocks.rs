//! The binary data of an XML file: in base64 or raw, whole or as compressed blocks.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use bytes::Bytes;
use flate2::bufread::ZlibDecoder;

use crate::import::records::{Scalar, check_promise};
use crate::import::text::quoted;
use crate::import::{Fault, unpack};
use crate::memory;
use crate::parallel;

#[derive(Clone, Copy)]
pub(super) enum Compressor {
    Zlib,
    Lz4,
    Lzma,
}

impl Compressor {
    pub fn named(name: &str) -> Result<Option<Self>, Fault> {
        match name {
            "" => Ok(None),
            "vtkZLibDataCompressor" => Ok(Some(Self::Zlib)),
            "vtkLZ4DataCompressor" => Ok(Some(Self::Lz4)),
            "vtkLZMADataCompressor" => Ok(Some(Self::Lzma)),
            _ => Err(Fault::unsupported(format!("is compressed by {}", quoted(name))).help("save it with ZLib or LZ4")),
        }
    }

    /// It makes no more bytes than this of one.
    fn max_ratio(self) -> u64 {
        match self {
            Self::Zlib | Self::Lz4 => 1032,
            Self::Lzma => 8192,
        }
    }

    /// Fills `block` with all that `packed` holds.
    fn unpack(self, packed: &[u8], block: &mut [u8]) -> Result<(), Fault> {
        let fits = match self {
            Self::Zlib => fills(ZlibDecoder::new(packed), block),
            Self::Lzma => fills(unpack::from_xz(packed), block),
            Self::Lz4 => lz4_flex::block::decompress_into(packed, block).is_ok_and(|length| length == block.len()),
        };
        if fits { Ok(()) } else { Err(Fault::damaged("a block of its data does not unpack")) }
    }
}

fn fills(mut decoder: impl Read, block: &mut [u8]) -> bool {
    // Reading on compares the checksum.
    decoder.read_exact(block).is_ok() && decoder.read(&mut [0]).is_ok_and(|more| more == 0)
}

/// Decodes base64. An array's header may be padded by itself, and lines may be broken anywhere.
pub(super) fn from_base64(text: &[u8]) -> Result<Bytes, Fault> {
    memory::check(2 * text.len() as u64)?;
    let mut text = text.trim_ascii();
    let joined: Vec<u8>;
    if memchr::memchr3(b'\n', b' ', b'\t', text).is_some() {
        joined = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        text = &joined;
    }
    let mut bytes = Vec::with_capacity(text.len() / 4 * 3 + 3);
    while !text.is_empty() {
        let end = memchr::memchr(b'=', text).unwrap_or(text.len());
        STANDARD_NO_PAD.decode_vec(&text[..end], &mut bytes).map_err(|_| Fault::damaged("its data is not base64"))?;
        text = text.get(end + 1..).unwrap_or_default();
    }
    Ok(bytes.into())
}

/// The content of the array that starts `data`. Its header is of numbers of the type `word`.
pub(super) fn content(data: &Bytes, word: Scalar, compressor: Option<Compressor>) -> Result<Bytes, Fault> {
    let header = |index: usize| {
        let bytes = data.get(index * word.bytes..(index + 1) * word.bytes);
        bytes.map(|bytes| word.bits(bytes)).ok_or_else(|| Fault::cut_short("it ends before the length of an array"))
    };
    let Some(compressor) = compressor else {
        let length = header(0)?;
        check_promise(length, "bytes", 1, (data.len() - word.bytes) as u64)?;
        return Ok(data.slice(word.bytes..word.bytes + length as usize));
    };
    // The count of blocks, the length of each, that of the last unless it is full, and each one's packed length.
    let count = header(0)?;
    if count == 0 {
        return Ok(Bytes::new());
    }
    check_promise(count.saturating_add(3), "lengths", word.bytes, data.len() as u64)?;
    let full = header(1)?;
    let last = Some(header(2)?).filter(|&last| last != 0).unwrap_or(full);
    let mut rest = &data[(count as usize + 3) * word.bytes..];
    let take = |block: usize| {
        let packed = rest.split_off(..header(3 + block)? as usize);
        packed.ok_or_else(|| Fault::cut_short("it ends in the middle of an array"))
    };
    let blocks: Vec<&[u8]> = (0..count as usize).map(take).collect::<Result<_, _>>()?;
    let packed = blocks.iter().map(|block| block.len() as u64).sum::<u64>();
    let length = full.saturating_mul(count - 1).saturating_add(last);
    if full == 0 || last > full || length > packed * compressor.max_ratio() {
        return Err(Fault::damaged("the lengths of its blocks do not fit together"));
    }
    unpack::check_length(length, packed)?;
    let mut content = memory::zeroed(length as usize);
    parallel::try_each(content.chunks_mut(full as usize).zip(blocks), |(block, packed)| {
        compressor.unpack(packed, block)
    })?;
    Ok(content.into())
}
