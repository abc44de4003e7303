//! The text in formats with a header: its lines and words, and numbers of a declared type.

use bytes::Bytes;

use super::Fault;
use super::records::{Kind, Scalar, check_promise};
use super::text::{decode, quoted};
use crate::memory;

/// Refuses a header whose lines end in a carriage return alone, as these formats' own programs do.
pub(super) fn check_line_ends(start: &[u8]) -> Result<(), Fault> {
    match memchr::memchr2(b'\r', b'\n', start).map(|end| &start[end..]) {
        Some([b'\r', next, ..]) if !b"\r\n".contains(next) => {
            Err(Fault::malformed("ends its lines with a carriage return alone").help("save it with LF or CRLF"))
        }
        _ => Ok(()),
    }
}

/// Takes the next word from `text`. It is empty at the end.
pub(super) fn take_word<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let rest = text.trim_ascii_start();
    let (word, rest) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
    *text = rest;
    word
}

/// Takes `count` numbers from `text`, and gives their bytes in the type `scalar`, little-endian.
pub(super) fn take_numbers(text: &mut &[u8], count: usize, scalar: Scalar) -> Result<Bytes, Fault> {
    check_promise(count as u64, "values", 2, text.len() as u64 + 1)?;
    memory::check((count * scalar.bytes) as u64)?;
    let mut numbers = vec![0; count * scalar.bytes];
    for (found, number) in numbers.chunks_exact_mut(scalar.bytes).enumerate() {
        let word = take_word(text);
        if word.is_empty() {
            return Err(Fault::cut_short(format!("its header promises {count} values, and it has {found}")));
        }
        let bits = parse(word.strip_suffix(b",").unwrap_or(word), scalar).ok_or_else(|| {
            let cause =
                format!("holds {} as value {found} of {count}, which is no number of its type", quoted(&decode(word)));
            Fault::malformed(cause).help("correct the value, or the count or the type before it")
        })?;
        number.copy_from_slice(&bits.to_le_bytes()[..scalar.bytes]);
    }
    Ok(numbers.into())
}

fn parse(word: &[u8], scalar: Scalar) -> Option<u64> {
    let float = || fast_float2::parse::<f64, _>(word).ok();
    if scalar.kind == Kind::Float {
        return scalar.narrowed(float()?.to_bits());
    }
    let whole = str::from_utf8(word).ok()?.parse::<i128>().ok();
    let whole = whole.or_else(|| float().filter(|value| value.fract() == 0.0).map(|value| value as i128))?;
    scalar.narrowed(if scalar.kind == Kind::Signed {
        i64::try_from(whole).ok()? as u64
    } else {
        whole.try_into().ok()?
    })
}

/// All the numbers in `text`, if it holds nothing else.
pub(super) fn all_numbers<T: std::str::FromStr>(text: &str) -> Option<Vec<T>> {
    text.split_whitespace().map(|word| word.parse().ok()).collect()
}
