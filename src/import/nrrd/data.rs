//! Where the values of an NRRD array are, and in what encoding.

use std::io::BufRead;

use super::header::Header;
use crate::import::grid::Stored;
use crate::import::records::{Scalar, check_promise};
use crate::import::spelt::take_numbers;
use crate::import::text::quoted;
use crate::import::{Fault, Source, unpack};
use crate::memory;

/// The most files that hold one array.
const MAX_FILES: usize = 1 << 16;
/// The widest number in a pattern of names.
const MAX_DIGITS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Raw,
    Packed,
    Text,
    Hex,
}

/// Finds all `count` values: after the header, or in the files that it names.
pub(super) fn find(source: &Source, header: &Header, count: usize) -> Result<Stored, Fault> {
    let Some(names) = header.get("data file", |text| file_names(text, header))? else {
        return in_file(source.clone(), header.bytes, header, count);
    };
    if let [name] = &names[..] {
        return in_file(source.beside(name)?, 0, header, count);
    }
    if !count.is_multiple_of(names.len()) {
        return Err(Fault::malformed(format!("names {} files, which cannot share {count} values", names.len())));
    }
    let mut scalar = header.scalar()?;
    memory::check((count * scalar.bytes) as u64)?;
    let mut all = Vec::with_capacity(count * scalar.bytes);
    for name in &names {
        let part = in_file(source.beside(name)?, 0, header, count / names.len())?;
        let plain = if part.is_packed { unpack::unpacked(&part.source)? } else { part.source };
        check_promise(part.count, "values in each file", scalar.bytes, plain.len.saturating_sub(part.start))?;
        all.extend_from_slice(&plain.bytes(part.start, part.count * scalar.bytes as u64)?);
        scalar = part.scalar;
    }
    Ok(Stored { source: source.holding(all.into()), is_packed: false, start: 0, scalar, count: count as u64 })
}

/// Reads one name, `LIST`, or a pattern with its first number, its last and the step.
fn file_names(text: &str, header: &Header) -> Option<Vec<String>> {
    let names = match text.split_whitespace().collect::<Vec<_>>()[..] {
        ["LIST"] | ["LIST", _] => header.listed_files.clone(),
        [pattern, first, last, step, ..] if pattern.contains('%') => {
            let (before, rest) = pattern.split_once('%')?;
            let (width, after) = rest.split_once('d')?;
            let width = format!("0{width}").parse().ok().filter(|&width| width <= MAX_DIGITS)?;
            let [first, last, step] = [first, last, step].map(|number| number.parse::<i32>().ok().map(i64::from));
            let [first, last, step] = [first?, last?, step?];
            let numbers = (0..=(last - first).checked_div(step)?).map(|index| first + index * step);
            numbers.take(MAX_FILES + 1).map(|number| format!("{before}{number:0width$}{after}")).collect()
        }
        _ => vec![text.into()],
    };
    (1..=MAX_FILES).contains(&names.len()).then_some(names)
}

/// Finds `count` values that follow the byte `start` of one file.
fn in_file(source: Source, mut start: u64, header: &Header, count: usize) -> Result<Stored, Fault> {
    let encoding = match header.require("encoding", |name| Some(name.to_lowercase()))?.as_str() {
        "raw" => Encoding::Raw,
        "bz2" | "bzip2" | "gz" | "gzip" | "zstd" => Encoding::Packed,
        "txt" | "text" | "ascii" => Encoding::Text,
        "hex" => Encoding::Hex,
        other => {
            return Err(Fault::unsupported(format!("has the encoding {}", quoted(other))).help("save it with gzip"));
        }
    };
    let mut scalar = header.scalar()?;
    if encoding != Encoding::Text && scalar.bytes > 1 {
        let is_big = |name: &str| ["little", "big"].iter().position(|own| name.eq_ignore_ascii_case(own));
        scalar.is_big_endian = header.require("endian", is_big)? == 1;
    }
    let mut lines = source.open_at(start)?;
    for _ in 0..header.get("line skip", |text| text.parse::<u64>().ok())?.unwrap_or(0) {
        match lines.skip_until(b'\n')? {
            0 => return Err(Fault::cut_short("it ends among the lines that it skips")),
            length => start += length as u64,
        }
    }

    let length = (count * scalar.bytes) as u64;
    let rest = |start: u64| source.bytes(start.min(source.len), source.len.saturating_sub(start));
    // A skip of −1 says that the data is the end of the file.
    let skip = header.get("byte skip", |text| text.parse::<i64>().ok().filter(|&skip| skip >= -1))?.unwrap_or(0);
    let (data, start) = match (encoding, u64::try_from(skip).ok()) {
        (Encoding::Raw, Some(skip)) => (source.clone(), start + skip),
        (Encoding::Raw, None) => (source.clone(), source.len.saturating_sub(length).max(start)),
        (Encoding::Packed, skip) => {
            let packed = if start == 0 { source.clone() } else { source.holding(rest(start)?) };
            if !unpack::is_packed(&packed)? {
                return Err(Fault::damaged("its header promises compressed data, and none follows"));
            }
            if let Some(start) = skip {
                return Ok(Stored { source: packed, is_packed: true, start, scalar, count: count as u64 });
            }
            let plain = unpack::unpacked(&packed)?;
            let start = plain.len.saturating_sub(length);
            (plain, start)
        }
        (Encoding::Text, skip) => {
            let text = rest(start + skip.unwrap_or(0))?;
            (source.holding(take_numbers(&mut &text[..], count, Scalar { is_big_endian: false, ..scalar })?), 0)
        }
        (Encoding::Hex, skip) => (source.holding(from_hex(&rest(start + skip.unwrap_or(0))?)?.into()), 0),
    };
    Ok(Stored { source: data, is_packed: false, start, scalar, count: count as u64 })
}

fn from_hex(text: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut digits = text.iter().filter(|byte| !byte.is_ascii_whitespace()).map(|&byte| char::from(byte).to_digit(16));
    let bytes =
        std::iter::from_fn(|| Some(digits.next()?.zip(digits.next()?).map(|(high, low)| (16 * high + low) as u8)));
    bytes.collect::<Option<_>>().ok_or_else(|| Fault::damaged("its data is not all hexadecimal"))
}
