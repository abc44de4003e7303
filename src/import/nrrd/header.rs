//! The fields of an NRRD header.

use std::collections::HashMap;
use std::str::FromStr;

use glam::DVec3;

use crate::import::records::{Kind, Scalar};
use crate::import::spelt::{all_numbers, check_line_ends};
use crate::import::text::{decode, quoted};
use crate::import::{Fault, Place};

/// The longest header.
pub(super) const MAX_HEADER_BYTES: u64 = 1 << 20;

pub(super) struct Header {
    /// By name in lower case and without spaces: the line and the value.
    fields: HashMap<String, (u64, String)>,
    /// What the writer added as `key:=value`.
    pub pairs: HashMap<String, String>,
    /// The lines after `data file: LIST`.
    pub listed_files: Vec<String>,
    /// Its length, with the blank line that ends it.
    pub bytes: u64,
}

impl Header {
    pub fn parse(start: &[u8]) -> Result<Self, Fault> {
        check_line_ends(start)?;
        let mut header = Self { fields: HashMap::new(), pairs: HashMap::new(), listed_files: Vec::new(), bytes: 0 };
        for (number, line) in (1..).zip(start.split_inclusive(|&byte| byte == b'\n')) {
            header.bytes += line.len() as u64;
            let line = decode(line.trim_ascii());
            let is_list = header.text("data file").is_some_and(|name| name.split(' ').next() == Some("LIST"));
            match line.split_once(':') {
                _ if line.is_empty() => return Ok(header),
                _ if is_list => header.listed_files.push(line),
                _ if number == 1 || line.starts_with('#') => {}
                Some((key, value)) => match value.strip_prefix('=') {
                    Some(value) => drop(header.pairs.insert(key.into(), value.into())),
                    None => drop(header.fields.insert(key_of(key), (number, value.trim().into()))),
                },
                None => {
                    let fault = Fault::malformed(format!("{} is no field of a header", quoted(&line)));
                    return Err(fault
                        .at(Place::Line(number))
                        .help("write `field: value`, and a blank line before the data"));
                }
            }
        }
        if header.bytes >= MAX_HEADER_BYTES {
            return Err(Fault::too_large(format!("has a header of more than {MAX_HEADER_BYTES} bytes, the limit")));
        }
        Ok(header)
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(&key_of(field)).map(|(_, value)| value.as_str())
    }

    /// What `parse` makes of a field, if it is there. It is an error that `parse` makes nothing of it.
    pub fn get<T>(&self, field: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>, Fault> {
        let Some((line, value)) = self.fields.get(&key_of(field)) else { return Ok(None) };
        let fault =
            || Fault::malformed(format!("the field \"{field}\" cannot be {}", quoted(value))).at(Place::Line(*line));
        parse(value).map(Some).ok_or_else(fault)
    }

    pub fn require<T>(&self, field: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, Fault> {
        self.get(field, parse)?.ok_or_else(|| Fault::malformed(format!("lacks the field \"{field}\" in its header")))
    }

    /// A field that has a value for each of so many `axes`.
    pub fn per_axis<T: FromStr>(&self, field: &str, axes: usize) -> Result<Option<Vec<T>>, Fault> {
        self.get(field, |text| all_numbers(&text.to_lowercase()).filter(|values| values.len() == axes))
    }

    /// The type of a value, as if it were little-endian.
    pub fn scalar(&self) -> Result<Scalar, Fault> {
        self.require("type", |name| {
            let (kind, bytes) = match key_of(name).trim_end_matches("_t") {
                "signedchar" | "char" | "int8" => (Kind::Signed, 1),
                "uchar" | "unsignedchar" | "uint8" => (Kind::Unsigned, 1),
                "short" | "shortint" | "signedshort" | "signedshortint" | "int16" => (Kind::Signed, 2),
                "ushort" | "unsignedshort" | "unsignedshortint" | "uint16" => (Kind::Unsigned, 2),
                "int" | "signedint" | "int32" => (Kind::Signed, 4),
                "uint" | "unsignedint" | "uint32" => (Kind::Unsigned, 4),
                "longlong" | "longlongint" | "signedlonglong" | "signedlonglongint" | "int64" => (Kind::Signed, 8),
                "ulonglong" | "unsignedlonglong" | "unsignedlonglongint" | "uint64" => (Kind::Unsigned, 8),
                "float" => (Kind::Float, 4),
                "double" => (Kind::Float, 8),
                _ => return None,
            };
            Some(Scalar::little(kind, bytes))
        })
    }
}

fn key_of(name: &str) -> String {
    name.to_lowercase().replace(' ', "")
}

/// Reads a list such as `none (1,0,0) (0, 1, 0)`. `none` is zero, and components beyond three are dropped.
pub(super) fn vectors(mut text: &str) -> Option<Vec<DVec3>> {
    let mut vectors = Vec::new();
    while !text.is_empty() {
        let (inside, rest) = match text.strip_prefix("none") {
            Some(rest) => ("0", rest),
            None => text.strip_prefix('(')?.split_once(')')?,
        };
        let parts: Vec<f64> = inside.split(',').map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
        // Some writers spell `none` as NaNs.
        vectors
            .push([0, 1, 2].map(|axis| parts.get(axis).copied().filter(|part| !part.is_nan()).unwrap_or(0.0)).into());
        text = rest.trim_start();
    }
    Some(vectors)
}
