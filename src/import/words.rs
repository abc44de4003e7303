//! The lines, words and numbers of a format that is text.

use std::io::Read;

use super::error::Fault;
use super::source::Source;
use super::text::{decode, quoted};
use crate::memory;

/// All of a file's text, which is then in memory along with about as much that is made of it.
pub(super) fn read_text(source: &Source) -> Result<Vec<u8>, Fault> {
    memory::check(source.len.saturating_mul(2))?;
    let mut text = Vec::with_capacity(source.len as usize);
    source.open_text()?.read_to_end(&mut text)?;
    Ok(text)
}

/// Lines with any line end, and without the space around them.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    pub rest: &'a [u8],
    /// Of the last line that was given, counted from one.
    pub number: u64,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, number: 0 }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        if self.rest.is_empty() {
            return None;
        }
        let (line, rest) = self.rest.split_at(memchr::memchr2(b'\r', b'\n', self.rest).unwrap_or(self.rest.len()));
        // Text that was converted for Windows twice has two carriage returns.
        self.rest = match rest {
            [b'\r', b'\r', b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [_, rest @ ..] => rest,
            [] => rest,
        };
        self.number += 1;
        Some(line.trim_ascii())
    }
}

/// The words of a line.
pub(super) fn split(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// The number that a word spells. Exporters that follow the system's language write a decimal comma.
#[inline]
pub(super) fn number(word: &[u8]) -> Result<f64, Fault> {
    let with_comma = |_| fast_float2::parse(decode(word).replacen(',', ".", 1));
    fast_float2::parse(word).or_else(with_comma).map_err(|_| {
        let what = if word.is_empty() {
            "a number is missing".into()
        } else {
            format!("{} is not a number", quoted(&decode(word)))
        };
        Fault::malformed(what).help("correct the line, or export the file again")
    })
}

/// The next three words as a point.
#[inline]
pub(super) fn point<'a>(words: &mut impl Iterator<Item = &'a [u8]>) -> Result<glam::DVec3, Fault> {
    let mut next = || number(words.next().unwrap_or_default());
    Ok(glam::DVec3::new(next()?, next()?, next()?))
}
