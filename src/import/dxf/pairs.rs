//! What a DXF file is made of: values, each after a code that says what it is.

use std::ops::RangeInclusive;

use glam::DVec3;

use crate::import::text::{decode, quoted};
use crate::import::words::{self, Lines};
use crate::import::{Fault, Place};

pub(super) const BINARY_SIGNATURE: &[u8] = b"AutoCAD Binary DXF\r\n\x1a\0";
const COMMENT: u16 = 999;

/// How a value is stored in a binary file. In either kind of file, it tells which values are numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    Text,
    /// A byte of length, and so many more.
    Chunk,
    Float,
    /// Of so many bytes.
    Integer(usize),
}

fn storage(code: u16) -> Storage {
    match code {
        10..=59 | 110..=149 | 210..=239 | 460..=469 | 1010..=1059 => Storage::Float,
        60..=79 | 170..=179 | 270..=289 | 370..=389 | 400..=409 | 1060..=1070 => Storage::Integer(2),
        90..=99 | 420..=429 | 440..=459 | 1071 => Storage::Integer(4),
        160..=169 => Storage::Integer(8),
        290..=299 => Storage::Integer(1),
        310..=319 | 1004 => Storage::Chunk,
        _ => Storage::Text,
    }
}

/// One value, which is decoded only if it is asked for.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub code: u16,
    pub bytes: &'a [u8],
    place: Place,
}

impl Pair<'_> {
    pub fn number(&self) -> Result<f64, Fault> {
        let value = match (self.place, storage(self.code), self.bytes) {
            (Place::Line(_), ..) => words::number(self.bytes).map_err(|fault| fault.at(self.place))?,
            (_, Storage::Float, bytes) => bytes.try_into().map_or(f64::NAN, f64::from_le_bytes),
            (_, _, &[low, high]) => i16::from_le_bytes([low, high]).into(),
            (_, _, bytes) => bytes.try_into().map_or(0, i32::from_le_bytes).into(),
        };
        if value.is_finite() { Ok(value) } else { Err(Fault::malformed("a number is not finite").at(self.place)) }
    }
}

/// A place in a file, from which it can be read on any number of times.
#[derive(Clone)]
pub(super) enum Pairs<'a> {
    Text(Lines<'a>),
    Binary { file: &'a [u8], at: usize },
}

impl<'a> Pairs<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        match file.starts_with(BINARY_SIGNATURE) {
            true => Self::Binary { file, at: BINARY_SIGNATURE.len() },
            false => Self::Text(Lines::new(file)),
        }
    }

    pub fn bytes_left(&self) -> usize {
        match self {
            Self::Text(lines) => lines.rest.len(),
            Self::Binary { file, at } => file.len() - at,
        }
    }

    fn next(&mut self) -> Result<Option<Pair<'a>>, Fault> {
        match self {
            Self::Text(lines) => {
                let Some(line) = lines.find(|line| !line.is_empty()) else { return Ok(None) };
                let code = str::from_utf8(line).ok().and_then(|line| line.parse().ok()).ok_or_else(|| {
                    let fault = Fault::malformed(format!("{} stands where a group code should", quoted(&decode(line))));
                    fault.at(Place::Line(lines.number)).help("copy or export the file again")
                })?;
                Ok(lines.next().map(|bytes| Pair { code, bytes, place: Place::Line(lines.number) }))
            }
            Self::Binary { file, at } => Ok(binary_pair(file, at)),
        }
    }

    /// Reads the next record into `record`, and tells whether there was one.
    pub fn read(&mut self, record: &mut Record<'a>) -> Result<bool, Fault> {
        record.pairs.clear();
        record.kind = loop {
            match self.next()? {
                Some(Pair { code: 0, bytes, .. }) => break bytes,
                Some(_) => {}
                None => return Ok(false),
            }
        };
        // Nothing after the end counts, and old programs put a mark of their own there.
        while record.kind != b"EOF" {
            let mut ahead = self.clone();
            let Some(pair) = ahead.next()?.filter(|pair| pair.code != 0) else { break };
            record.pairs.extend((pair.code != COMMENT).then_some(pair));
            *self = ahead;
        }
        Ok(true)
    }
}

fn binary_pair<'a>(file: &'a [u8], at: &mut usize) -> Option<Pair<'a>> {
    // The first code is zero. Before release 13 a code had one byte, or else two after a byte of 255.
    let has_wide_codes = file.get(BINARY_SIGNATURE.len() + 1) == Some(&0);
    let (code, rest) = match (has_wide_codes, &file[*at..]) {
        (true, [low, high, rest @ ..]) | (false, [u8::MAX, low, high, rest @ ..]) => {
            (u16::from_le_bytes([*low, *high]), rest)
        }
        (false, [code, rest @ ..]) => ((*code).into(), rest),
        _ => return None,
    };
    let (length, terminator) = match storage(code) {
        Storage::Text => (memchr::memchr(0, rest)?, 1),
        Storage::Chunk => (1 + usize::from(*rest.first()?), 0),
        Storage::Float => (size_of::<f64>(), 0),
        Storage::Integer(bytes) => (bytes, 0),
    };
    let pair = Pair { code, bytes: rest.get(..length)?, place: Place::Byte(*at as u64) };
    *at = file.len() - rest.len() + length + terminator;
    Some(pair)
}

/// An entity, or an entry of a table: its kind, and the values up to the next.
#[derive(Clone, Default)]
pub(super) struct Record<'a> {
    pub kind: &'a [u8],
    pub pairs: Vec<Pair<'a>>,
}

impl<'a> Record<'a> {
    pub fn find(&self, code: u16) -> Option<&Pair<'a>> {
        self.pairs.iter().find(|pair| pair.code == code)
    }

    pub fn text(&self, code: u16) -> &'a [u8] {
        self.find(code).map_or(&[], |pair| pair.bytes)
    }

    pub fn number_or(&self, code: u16, default: f64) -> Result<f64, Fault> {
        self.find(code).map_or(Ok(default), Pair::number)
    }

    pub fn number(&self, code: u16) -> Result<f64, Fault> {
        self.number_or(code, 0.0)
    }

    pub fn integer(&self, code: u16) -> Result<i32, Fault> {
        Ok(self.number(code)? as i32)
    }

    /// The point whose X has this code. Its Y and Z have the codes 10 and 20 higher.
    pub fn point(&self, code: u16) -> Result<DVec3, Fault> {
        Ok(DVec3::new(self.number(code)?, self.number(code + 10)?, self.number(code + 20)?))
    }

    /// Every number with one of these codes, in order.
    pub fn numbers(&self, codes: RangeInclusive<u16>) -> Result<Vec<f64>, Fault> {
        self.pairs.iter().filter(|pair| codes.contains(&pair.code)).map(Pair::number).collect()
    }

    /// The values of each point whose X has this code, up to the next point's.
    pub fn each_point(&self, code: u16) -> impl Iterator<Item = Self> {
        let runs = self.pairs.chunk_by(move |_, next| next.code != code).filter(move |run| run[0].code == code);
        runs.map(|run| Self { kind: self.kind, pairs: run.into() })
    }
}
