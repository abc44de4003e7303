//! Compressed data, and the limit on what it may unpack to.

use std::io::{self, Read};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;

use super::error::Fault;
use super::source::Source;
use crate::memory;

/// Any file may unpack to this much: a 1024³ grid of `float32`, and its header.
const FREE_BYTES: u64 = (4 << 30) + (1 << 20);
/// A larger one may unpack to so many times its length, which ordinary data stays well within.
const RATIO: u64 = 64;
/// Data that passes both this and the ratio is measured before more memory is taken for it.
const UNMEASURED_BYTES: u64 = 1 << 27;
/// How much is unpacked between two checks of the free memory.
const STEP_BYTES: u64 = 1 << 26;
/// How many times a file may have been compressed or put in an archive.
const MAX_DEPTH: u32 = 3;
/// The largest window that Zstandard's format allows, as a power of two. `zstd --long` asks for more than the default.
const ZSTD_WINDOW_BITS: u32 = 31;
/// The most memory for xz's dictionary, in KiB: twice what `xz -9` asks for.
const XZ_KIB: u32 = 128 << 10;

#[derive(Clone, Copy)]
enum Packing {
    Bzip2,
    Gzip,
    Xz,
    Zstd,
}

fn packing(source: &Source) -> Result<Option<Packing>, Fault> {
    Ok(match source.quiet().head(10)?[..] {
        [b'B', b'Z', b'h', _, ref block @ ..] if block == b"1AY&SY" => Some(Packing::Bzip2),
        [0x1f, 0x8b, ..] => Some(Packing::Gzip),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Packing::Xz),
        // `pzstd` starts with a frame that is to be skipped.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Packing::Zstd),
        _ => None,
    })
}

/// Whether it is compressed with gzip, Zstandard, bzip2 or xz.
pub(super) fn is_packed(source: &Source) -> Result<bool, Fault> {
    Ok(packing(source)?.is_some())
}

/// The content from its start, unpacked as it is read if it is compressed.
pub(super) fn stream(source: &Source) -> Result<Box<dyn Read + Send>, Fault> {
    let file = source.open()?;
    Ok(match packing(source)? {
        None => Box::new(file),
        Some(Packing::Bzip2) => Box::new(MultiBzDecoder::new(file)),
        Some(Packing::Gzip) => Box::new(MultiGzDecoder::new(file)),
        Some(Packing::Xz) => Box::new(from_xz(file)),
        Some(Packing::Zstd) => {
            let mut decoder = zstd::Decoder::with_buffer(file)?;
            decoder.window_log_max(ZSTD_WINDOW_BITS)?;
            Box::new(decoder)
        }
    })
}

pub(super) fn from_xz<R: Read>(packed: R) -> XzReader<R> {
    XzReader::new_mem_limit(packed, true, XZ_KIB)
}

/// Up to `length` bytes from the start of that content.
pub(super) fn head(source: &Source, length: u64) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    stream(source)?.take(length).read_to_end(&mut bytes).map_err(damage)?;
    Ok(bytes)
}

/// All of that content, in memory if it was compressed.
pub(super) fn unpacked(source: &Source) -> Result<Source, Fault> {
    if !is_packed(source)? {
        return Ok(source.clone());
    }
    check_depth(source)?;
    Ok(source.holding(unpack(|| stream(source), source.len)?.into()))
}

/// Refuses to unpack what has been unpacked too often already.
pub(super) fn check_depth(source: &Source) -> Result<(), Fault> {
    match source.depth < MAX_DEPTH {
        true => Ok(()),
        false => Err(Fault::too_large(format!("is packed more than {MAX_DEPTH} times over")).help("unpack it first")),
    }
}

/// The most that data of `packed` bytes may unpack to.
pub(super) fn limit(packed: u64) -> u64 {
    FREE_BYTES.max(packed.saturating_mul(RATIO))
}

/// Refuses data of `packed` bytes that unpacks to a `length` beyond the limit.
pub(super) fn check_limit(length: u64, packed: u64) -> Result<(), Fault> {
    if length > limit(packed) {
        let cause = format!("unpacks to more than {} GiB and {RATIO} times its size, the limit", FREE_BYTES >> 30);
        return Err(Fault::too_large(cause).help("save it without compression"));
    }
    Ok(())
}

/// The same, or beyond the free memory.
pub(super) fn check_length(length: u64, packed: u64) -> Result<(), Fault> {
    check_limit(length, packed)?;
    Ok(memory::check(length)?)
}

/// All that a decoder gives for data of `packed` bytes. `open` makes one at the start, and may be called twice.
pub(super) fn unpack<R: Read>(open: impl Fn() -> Result<R, Fault>, packed: u64) -> Result<Vec<u8>, Fault> {
    let mut decoder = open()?;
    let mut bytes = Vec::new();
    while decoder.by_ref().take(STEP_BYTES).read_to_end(&mut bytes).map_err(damage)? as u64 == STEP_BYTES {
        if bytes.len() as u64 >= UNMEASURED_BYTES.max(packed.saturating_mul(RATIO)) {
            let length = io::copy(&mut decoder.take(limit(packed)), &mut io::sink()).map_err(damage)?;
            let length = length + bytes.len() as u64;
            drop(bytes);
            check_length(length, packed)?;
            let mut whole = Vec::with_capacity(length as usize);
            open()?.take(length).read_to_end(&mut whole).map_err(damage)?;
            return Ok(whole);
        }
        memory::check(bytes.len() as u64)?;
    }
    bytes.shrink_to_fit();
    Ok(bytes)
}

/// Decoders report damage as errors of any kind.
fn damage(error: io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::Other => Fault::damaged(error),
        _ => error.into(),
    }
}
