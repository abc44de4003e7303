//! The header of a PLY file: its elements, and the properties of each.

use std::collections::HashSet;

use crate::import::error::{Fault, Place};
use crate::import::records::{Kind, Scalar};
use crate::import::text::{decode, quoted};

/// The longest header.
pub(super) const MAX_HEADER_BYTES: u64 = 1 << 20;

pub(super) struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// If it is a list, the type of its length.
    pub length: Option<Scalar>,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The words of each comment.
    pub comments: Vec<Vec<String>>,
    /// The byte that ends a line.
    pub line_end: u8,
    /// Its length in lines, and in bytes.
    pub lines: u64,
    pub bytes: u64,
}

impl Header {
    /// Reads the header that `head` starts with.
    pub fn parse(head: &[u8]) -> Result<Self, Fault> {
        let first_end = head.iter().position(|byte| b"\r\n".contains(byte)).map(|end| &head[end..]);
        let line_end =
            if matches!(first_end, Some([b'\r', next, ..]) if !b"\r\n".contains(next)) { b'\r' } else { b'\n' };
        let mut header =
            Self { encoding: Encoding::Text, elements: Vec::new(), comments: Vec::new(), line_end, lines: 0, bytes: 0 };
        for line in head.split_inclusive(|&byte| byte == line_end) {
            header.lines += 1;
            header.bytes += line.len() as u64;
            let line = decode(line);
            let words: Vec<&str> = line.split_whitespace().collect();
            if matches!(words[..], [word] if word.eq_ignore_ascii_case("end_header")) {
                return header.with_distinct_names();
            }
            if header.lines > 1 && header.add(&words).is_none() {
                let cause = format!("{} does not belong here in a PLY header", quoted(line.trim()));
                return Err(Fault::malformed(cause).at(Place::Line(header.lines)));
            }
        }
        Err(match header.bytes {
            MAX_HEADER_BYTES => {
                Fault::too_large(format!("has a header longer than {} MiB, which is the limit", MAX_HEADER_BYTES >> 20))
            }
            _ => Fault::cut_short("its header has no line \"end_header\""),
        })
    }

    /// Takes in one line, unless it makes no sense.
    fn add(&mut self, words: &[&str]) -> Option<()> {
        let Some((keyword, words)) = words.split_first() else { return Some(()) };
        match (keyword.to_lowercase().as_str(), words) {
            ("format", [encoding, ..]) if self.elements.is_empty() => {
                self.encoding = match encoding.to_lowercase().as_str() {
                    "ascii" => Encoding::Text,
                    "binary_little_endian" => Encoding::LittleEndian,
                    "binary_big_endian" => Encoding::BigEndian,
                    _ => return None,
                };
            }
            ("element", [name, count]) => {
                self.elements.push(Element {
                    name: name.to_lowercase(),
                    count: count.parse().ok()?,
                    properties: Vec::new(),
                });
            }
            ("property", _) => {
                let (length, scalar, name) = match words {
                    ["list", length, scalar, name @ ..] => (Some(self.scalar(length)?), scalar, name),
                    [scalar, name @ ..] => (None, scalar, name),
                    [] => return None,
                };
                let property = Property { name: name.join(" "), scalar: self.scalar(scalar)?, length };
                self.elements.last_mut().filter(|_| !name.is_empty())?.properties.push(property);
            }
            (other, _) if ["comment", "obj_info", "#"].iter().any(|start| other.starts_with(start)) => {
                self.comments.push(words.iter().map(|&word| word.into()).collect());
            }
            _ => return None,
        }
        Some(())
    }

    /// The types of the specification, and those of 16 and 64 bits that writers add.
    fn scalar(&self, name: &str) -> Option<Scalar> {
        let (kind, bytes) = match name.to_lowercase().as_str() {
            "char" | "int8" => (Kind::Signed, 1),
            "uchar" | "uint8" | "bool" => (Kind::Unsigned, 1),
            "short" | "int16" => (Kind::Signed, 2),
            "ushort" | "uint16" => (Kind::Unsigned, 2),
            "int" | "int32" => (Kind::Signed, 4),
            "uint" | "uint32" => (Kind::Unsigned, 4),
            "int64" => (Kind::Signed, 8),
            "uint64" => (Kind::Unsigned, 8),
            "half" | "float16" => (Kind::Float, 2),
            "float" | "float32" => (Kind::Float, 4),
            "double" | "float64" => (Kind::Float, 8),
            _ => return None,
        };
        Some(Scalar { kind, bytes, is_big_endian: self.encoding == Encoding::BigEndian })
    }

    /// Two properties of one name are told apart by number, but two of a coordinate could each be meant.
    fn with_distinct_names(self) -> Result<Self, Fault> {
        for element in &self.elements {
            let mut seen = HashSet::new();
            let mut names = element.properties.iter().map(|property| property.name.as_str());
            if let Some(name) = names.find(|name| ["x", "y", "z"].contains(name) && !seen.insert(*name)) {
                let cause = format!("has a header that declares {} twice", quoted(name));
                return Err(Fault::malformed(cause).help("rename one of the two"));
            }
        }
        Ok(self)
    }

    pub fn element(&self, name: &str) -> Option<usize> {
        self.elements.iter().position(|element| element.name == name)
    }
}
